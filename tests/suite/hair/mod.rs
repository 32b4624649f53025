//! Scalps, styles, the rule for hair, wearing it, and sets in a wardrobe.

mod corpus;
mod rule;
mod scalp;
mod sets;
mod styles;
mod wearing;

use muslin::Progress;
use muslin::check::{self, Kind, Report};
use muslin::kit::hair::Style;
use muslin::outfit::{Body, Landmarks, Model, Outfit, Piece, Scalp};

fn scalp_of(heads: &[&Body]) -> Scalp {
    Scalp::measure(heads, &Landmarks::new()).unwrap()
}

fn grown(style: &str, scalp: &Scalp) -> Model {
    Style::built_in(style).unwrap().grow(scalp).unwrap()
}

fn wearing(body: &Body, models: impl IntoIterator<Item = Model>) -> Outfit {
    let mut outfit = Outfit::new(body.clone());
    for model in models {
        outfit.add(Piece::new(body, model).unwrap());
    }
    outfit
}

fn checked(body: &Body, models: impl IntoIterator<Item = Model>) -> Report {
    check::check(&wearing(body, models), &check::Options::default(), &Progress::default()).unwrap()
}

/// The kinds of the spots that fail, each once.
fn failures(report: &Report) -> Vec<Kind> {
    let kinds = report.spots.iter().filter(|spot| spot.fails).map(|spot| spot.kind);
    kinds.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The same body with only the named clips.
fn only_in(body: &Body, clips: &[&str]) -> Body {
    let mut body = body.clone();
    body.retain_clips(|clip| clips.contains(&clip.name.as_str()));
    body
}
