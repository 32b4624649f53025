//! What makes a verdict say less than it seems to.

use super::options::{DEFAULT_EXCUSED_CLIPS, matches_clip};
use super::{Checker, Parts, PieceReport, Sweep};
use crate::Progress;
use crate::formats::matches_pattern;
use crate::outfit::{ClipId, Stuff};
use crate::warning::{Warning, WarningKind};

/// Cutting weights to four is not tried if no point loses more than this share of its weight, which
/// moves cloth by a millimetre or two.
const NEGLIGIBLE_WEIGHT: f32 = 0.02;

impl Checker {
    /// Why an outfit that passes is not green, leaving aside its spots.
    pub(super) fn concerns(&self, sweeps: &[&Sweep], warnings: &[Warning]) -> Vec<String> {
        let body = self.outfit.body();
        let mut concerns = Vec::new();
        let is_of_clips = !self.scope.is_of_one_pose;
        let is_judged = |clip: ClipId| clip != ClipId::Rest && !self.is_excused(clip);
        if is_of_clips && !body.clip_ids().any(is_judged) {
            concerns.push("only the rest pose was judged");
        } else if is_of_clips && sweeps.len() <= body.clips().len() {
            concerns.push("some clips were not checked");
        }
        if self.options.parts != Parts::ALL {
            concerns.push("part of the rule was not checked");
        }
        concerns.extend(warnings.iter().filter_map(|warning| match warning.kind {
            WarningKind::AllSkin => Some("a piece was taken for skin, and not checked"),
            WarningKind::FourWeights => Some("it fails with four weights a vertex"),
            WarningKind::UnsurePlacing => Some("a piece may not be placed where it belongs"),
            _ => None,
        }));
        concerns.dedup();
        concerns.into_iter().map(str::to_owned).collect()
    }

    /// The warnings of a check, given the reports on its `pieces` and whether it `is_complete`.
    pub(super) fn warnings(&self, pieces: &[PieceReport], is_complete: bool) -> Vec<Warning> {
        let body = self.outfit.body();
        let mut warnings = Vec::new();
        if body.clips().is_empty() {
            let message = format!("{} has no clips, so only the rest pose is checked", body.name());
            let remedy = match body.anatomy() {
                Some(_) => "add its own with --clip-file, or the built-in ones with --test-clips",
                None => "add some with --clip-file; --test-clips needs a humanoid",
            };
            warnings.push(Warning::new(WarningKind::NoClips, message).with_remedy(remedy));
        }
        for (index, piece) in self.outfit.pieces().iter().enumerate() {
            let name = &piece.name;
            if let Some(error) = self.stray(index) {
                warnings.push(Warning::from_error(WarningKind::NotOnBody, &error));
            }
            let is_checked = !piece.surface().triangles().is_empty()
                || piece.surface().is_outline(0)
                || !piece.wear.replaces.is_empty();
            if !is_checked && piece.wear.stuff != Stuff::Held {
                let message =
                    format!("{name} is all skin by its materials' names, so it is not checked");
                warnings.push(Warning::new(WarningKind::AllSkin, message));
            }
            if piece.wear.unsure_placing {
                let message = format!(
                    "placing is unsure of {name}, which seems modelled in a pose or fits no slot well"
                );
                let remedy = "look at it; any --move, --turn or --scale says that you have";
                warnings
                    .push(Warning::new(WarningKind::UnsurePlacing, message).with_remedy(remedy));
            }
            let has_mask = piece.wear.mask.is_some();
            if has_mask && !piece.wear.sheer && self.outfit.mask_of(index).is_none() {
                let message = format!("{name} has a mask made on another body, which is ignored");
                let warning = Warning::new(WarningKind::MaskOfOtherBody, message);
                warnings.push(warning.with_remedy("fit it again"));
            } else if self.is_judged_masked(index) && !has_mask {
                let message = format!("{name} has no mask to be judged with");
                let warning = Warning::new(WarningKind::NoMask, message);
                warnings.push(warning.with_remedy("`muslin fit --mask-only` makes one"));
            }
        }
        let turned = body.surface().turned_triangles;
        if turned > 0 {
            let message = format!(
                "{turned} triangles of its skin face inward, and are checked as facing out"
            );
            warnings.push(body.model().warning(WarningKind::InsideOut, message));
        }
        for PieceReport { name, may_replace, .. } in
            pieces.iter().filter(|piece| !piece.may_replace.is_empty())
        {
            let flags: Vec<String> =
                may_replace.iter().map(|part| format!("--replaces \"{name}={part}\"")).collect();
            let message =
                format!("{name} seems made to replace the body's {}", may_replace.join(" and "));
            let remedy = format!("if the game hides that under it, give {}", flags.join(" "));
            warnings.push(Warning::new(WarningKind::MayReplace, message).with_remedy(remedy));
        }
        if is_complete && self.options.parts.cloth && self.scope.pieces.is_empty() {
            warnings.extend(self.four_weight_warnings(pieces));
        }
        warnings.extend(self.unmatched_patterns());
        warnings
    }

    /// A warning for each piece that passes, but would fail in an engine that keeps four weights.
    fn four_weight_warnings(&self, pieces: &[PieceReport]) -> Vec<Warning> {
        if !pieces.iter().any(|piece| piece.passed) {
            return Vec::new();
        }
        // The check is parallel, so it is not run inside the lock.
        let failing = self.failing_with_four_weights.get().cloned().unwrap_or_else(|| {
            let cut = self.outfit.cut_to_four_weights(NEGLIGIBLE_WEIGHT);
            let report =
                cut.and_then(|cut| super::check(&cut, &self.options, &Progress::default()).ok());
            let of_pieces = report.iter().flat_map(|report| &report.pieces).enumerate();
            of_pieces.filter(|(_, piece)| !piece.passed).map(|(index, _)| index).collect()
        });
        let warn = |&piece: &usize| {
            let message = "passes with all its weights, but fails once they are cut to four a vertex, as \
                           many engines do";
            let warning =
                self.outfit.pieces()[piece].model().warning(WarningKind::FourWeights, message);
            warning.with_remedy("`muslin fit` writes it with four")
        };
        let failing = self.failing_with_four_weights.get_or_init(|| failing);
        failing.iter().filter(|&&piece| pieces[piece].passed).map(warn).collect()
    }

    /// A warning for each of the options' patterns that matches nothing, and so is likely a slip.
    /// The default excuse is no slip, and the empty pattern is how one asks for no excuses.
    fn unmatched_patterns(&self) -> Vec<Warning> {
        let body = self.outfit.body();
        let mut warnings = Vec::new();
        let mut warn = |message: String| {
            let warning = Warning::new(WarningKind::UnmatchedPattern, message);
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        };
        let name = body.name();
        for pattern in &self.options.excused_clips {
            let is_users = !pattern.is_empty() && pattern != DEFAULT_EXCUSED_CLIPS;
            if is_users && !body.clip_ids().any(|clip| matches_clip(pattern, body, clip)) {
                warn(format!("no clip of {name} matches \"{pattern}\", so it excuses nothing"));
            }
        }
        for pattern in &self.options.exempt_bones {
            if !body.skeleton().bones().iter().any(|bone| matches_pattern(pattern, &bone.name)) {
                warn(format!("no bone of {name} matches \"{pattern}\", so it exempts nothing"));
            }
        }
        for pattern in self.outfit.pieces().iter().flat_map(|piece| &piece.wear.replaces) {
            if !self.outfit.whole_body().meshes().iter().any(|mesh| mesh.is_named_by(pattern)) {
                warn(format!(
                    "no mesh or material of {name} matches \"{pattern}\", so it is not replaced"
                ));
            }
        }
        warnings
    }
}
