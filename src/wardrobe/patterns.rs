//! Warning of patterns in a body's TOML file that match nothing, and so are likely slips.

use super::{BodySource, Wardrobe};
use crate::formats::matches_pattern;
use crate::outfit::Body;
use crate::warning::{Warning, WarningKind};

impl Wardrobe {
    /// A warning for each pattern in a body's `skip` that names no piece and no style.
    pub(super) fn unmatched_skips(&self) -> Vec<Warning> {
        let pieces = self.pieces.iter().map(|piece| piece.name.as_str());
        let names: Vec<&str> =
            pieces.chain(self.styles().iter().map(|style| style.name())).collect();
        let of_body =
            |body: &BodySource| unmatched(body, &body.settings.skip, &names, "piece to skip");
        self.bodies.iter().flat_map(of_body).collect()
    }

    /// A warning for each pattern in a body's own `exempt_bones` that names none of its bones. The
    /// wardrobe's patterns are for all its bodies, so they need not match on each.
    pub(super) fn unmatched_exemptions(&self, source: &BodySource, body: &Body) -> Vec<Warning> {
        let names: Vec<&str> =
            body.skeleton().bones().iter().map(|bone| bone.name.as_str()).collect();
        unmatched(source, &source.settings.exempt_bones, &names, "bone to exempt")
    }
}

fn unmatched(body: &BodySource, patterns: &[String], names: &[&str], what: &str) -> Vec<Warning> {
    let is_unmatched = |pattern: &&String| !names.iter().any(|name| matches_pattern(pattern, name));
    let warning = |pattern| {
        let message = format!("\"{pattern}\" matches no {what}");
        Warning::about(WarningKind::UnmatchedPattern, body.path().with_extension("toml"), message)
    };
    patterns.iter().filter(is_unmatched).map(warning).collect()
}
