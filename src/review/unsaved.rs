//! What would be lost if a document were dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::document::Document;
use super::ids::{PieceId, PieceOnBody};
use crate::assemble::PieceSettings;
use crate::kit::SLIDERS;

/// One thing that is not saved. It is shown as a line of the question that quitting asks.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Unsaved {
    Sliders(PieceId),
    Strokes(PieceId),
    /// Any of a piece's settings but its sliders and its strokes.
    Settings(PieceId),
    Fit(PieceOnBody),
    AcceptedSpots(PieceOnBody),
    /// How a body's file is read, by the body's name.
    BodySettings(String),
    Rule,
    Poses,
    Notes,
    /// What is open and worn, which is worth asking about only in a review that has a file.
    Outfit,
}

impl Unsaved {
    /// The piece that the work is on, if it is on one.
    pub fn piece(&self) -> Option<&PieceId> {
        match self {
            Self::Sliders(piece) | Self::Strokes(piece) | Self::Settings(piece) => Some(piece),
            Self::Fit(on_body) | Self::AcceptedSpots(on_body) => Some(&on_body.piece),
            Self::BodySettings(_) | Self::Rule | Self::Poses | Self::Notes | Self::Outfit => None,
        }
    }
}

impl Document {
    /// What this document holds that `saved` does not. `has_file` says whether `saved` is a review
    /// on disk; without one, only work that took an eye or a wait counts, so that opening some files
    /// and quitting asks nothing.
    pub fn unsaved_since(&self, saved: &Self, has_file: bool) -> Vec<Unsaved> {
        let mut unsaved = Vec::new();
        for piece in differing(&self.settings, &saved.settings, has_file) {
            let now = self.settings_of(piece);
            let then = saved.settings_of(piece);
            if SLIDERS.iter().any(|slider| now.slider(slider.key) != then.slider(slider.key)) {
                unsaved.push(Unsaved::Sliders(piece.clone()));
            }
            if now.strokes != then.strokes {
                unsaved.push(Unsaved::Strokes(piece.clone()));
            }
            if without_sliders(now.without_strokes()) != without_sliders(then.without_strokes()) {
                unsaved.push(Unsaved::Settings(piece.clone()));
            }
        }
        unsaved.extend(differing(&self.fits, &saved.fits, has_file).cloned().map(Unsaved::Fit));
        let accepted = differing(&self.accepted, &saved.accepted, has_file);
        unsaved.extend(accepted.cloned().map(Unsaved::AcceptedSpots));
        let bodies = differing(&self.body_settings, &saved.body_settings, has_file);
        unsaved.extend(bodies.map(|file| Unsaved::BodySettings(crate::formats::stem(file))));
        if self.rule != saved.rule {
            unsaved.push(Unsaved::Rule);
        }
        if self.poses != saved.poses {
            unsaved.push(Unsaved::Poses);
        }
        if self.notes != saved.notes {
            unsaved.push(Unsaved::Notes);
        }
        let outfit_only = Self {
            poses: saved.poses.clone(),
            notes: saved.notes.clone(),
            settings: saved.settings.clone(),
            fits: saved.fits.clone(),
            accepted: saved.accepted.clone(),
            body_settings: saved.body_settings.clone(),
            rule: saved.rule.clone(),
            ..self.clone()
        };
        if has_file && outfit_only != *saved {
            unsaved.push(Unsaved::Outfit);
        }
        unsaved
    }
}

/// The keys whose values differ. One that only `then` has counts if `counts_removals`.
fn differing<'a, K: Ord, V: PartialEq>(
    now: &'a BTreeMap<K, V>,
    then: &'a BTreeMap<K, V>,
    counts_removals: bool,
) -> impl Iterator<Item = &'a K> {
    let keys: BTreeSet<&K> = now.keys().chain(then.keys().filter(|_| counts_removals)).collect();
    keys.into_iter().filter(|key| now.get(key) != then.get(key))
}

fn without_sliders(mut settings: PieceSettings) -> PieceSettings {
    for slider in &SLIDERS {
        if settings.slider(slider.key).is_some() {
            settings.set_slider(slider.key, None);
        }
    }
    settings
}

impl fmt::Display for Unsaved {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sliders(piece) => write!(formatter, "{}: its sliders", piece.name()),
            Self::Strokes(piece) => write!(formatter, "{}: its brush strokes", piece.name()),
            Self::Settings(piece) => write!(formatter, "{}: its settings", piece.name()),
            Self::Fit(PieceOnBody { body, piece }) => {
                write!(formatter, "{}: its fit on {}", piece.name(), body.name())
            }
            Self::AcceptedSpots(PieceOnBody { body, piece }) => {
                write!(formatter, "{}: its accepted spots on {}", piece.name(), body.name())
            }
            Self::BodySettings(body) => write!(formatter, "{body}: how its file is read"),
            Self::Rule => {
                formatter.write_str("The rule: its limits, excused clips or exempt bones")
            }
            Self::Poses => formatter.write_str("The poses that were kept"),
            Self::Notes => formatter.write_str("The notes"),
            Self::Outfit => formatter.write_str("What is open and worn"),
        }
    }
}
