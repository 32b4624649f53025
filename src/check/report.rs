//! The verdict and its figures, as `muslin check --json` prints them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::options::{DEFAULT_EXCUSED_CLIPS, matches_clip};
use super::rule::UNDER;
use super::{Checker, Spot, Sweep, Tally, rounded};
use crate::Error;
use crate::formats::matches_pattern;
use crate::outfit::{ClipId, ClipSource, MM, Stuff, at_levels};
use crate::warning::{Warning, WarningKind, as_lines};

/// What a report calls the rest pose.
pub const REST_NAME: &str = crate::outfit::REST_NAME;

/// The version of the report's JSON format.
const VERSION: u32 = 1;

/// The result of a check. Lengths are on the body checked, already scaled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON format.
    pub version: u32,
    /// Whether every piece passed.
    pub passed: bool,
    /// The body's name.
    pub body: String,
    /// The body's height at rest over 1.8 m.
    pub scale: f32,
    /// The depth past which a proud point is a fault, on this body.
    pub limit_mm: f32,
    /// The most skin that may show through one piece in one pose, on this body.
    pub area_limit_cm2: f32,
    /// How many points the skin has, after welding.
    pub skin_points: usize,
    /// How many of the skin's points are under a piece at rest.
    pub under_points: usize,
    /// The figures of the whole outfit: for the rest pose, and then for each clip.
    pub clips: Vec<ClipReport>,
    /// Whether each file's clips play as authored or were retargeted.
    #[serde(default)]
    pub(crate) clip_sources: Vec<ClipSource>,
    /// Each piece's verdict and figures, in the outfit's order.
    pub pieces: Vec<PieceReport>,
    /// Every spot. Those that fail come first, then they go by kind, and then the worst first.
    pub spots: Vec<Spot>,
    /// The level of detail that the figures are of, if the outfit has levels. In a report on
    /// several, that is the failing level with the deepest fault, or else the finest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
    /// The report on each level of detail, finest first, if several were checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Report>,
    /// Why the verdict may say less than it seems to.
    pub warnings: Vec<String>,
    /// The same warnings, each with its kind and its file.
    #[serde(default)]
    pub(crate) warning_details: Vec<Warning>,
}

impl Report {
    /// Puts the warnings that came before the check, such as those of loading, ahead of its own.
    pub(crate) fn prepend_warnings(&mut self, earlier: &[Warning]) {
        let own = std::mem::take(&mut self.warning_details);
        for warning in earlier.iter().cloned().chain(own) {
            if !self.warning_details.contains(&warning) {
                self.warning_details.push(warning);
            }
        }
        self.warnings = as_lines(&self.warning_details);
    }
}

/// One piece's part of a [`Report`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PieceReport {
    /// The piece's name in the outfit.
    pub name: String,
    /// Whether the piece is on the body and has no spot that fails.
    pub passed: bool,
    /// Whether the verdict counts only the skin that the masks leave drawn.
    pub judged_masked: bool,
    /// The piece's layer, where 0 is next to the skin. None if neither layers nor holes were
    /// checked.
    pub layer: Option<u8>,
    /// How many triangles the piece has, with masks off.
    pub triangles: usize,
    /// The outfit's level of detail that the piece's figures are of, chosen as [`Report::lod`] is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
    /// The piece's own figures: for the rest pose, and then for each clip.
    pub clips: Vec<ClipReport>,
}

/// One clip's figures. Counts are summed over its frames.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ClipReport {
    /// The clip's name, or [`REST_NAME`].
    pub name: String,
    /// How many frames were checked.
    pub frames: usize,
    /// Whether the clip is shown but fails nothing.
    pub excused: bool,
    /// Proud points at any depth.
    pub proud: u64,
    /// Proud points past the limit.
    pub faults: u64,
    /// Points past the limit that pass through a piece without failing it.
    pub contacts: u64,
    /// The deepest fault; 0 with none.
    pub worst_mm: f32,
    /// The frame with the deepest proud point, or if there is none, with the most area.
    pub worst_frame: usize,
    /// The most skin showing in one frame.
    pub area_cm2: f32,
    /// The skin showing in an average frame.
    pub mean_area_cm2: f32,
    /// Points of lower pieces that show through higher ones, past the limit.
    pub layer_faults: u64,
    /// The deepest of the `layer_faults`; 0 with none.
    pub layer_worst_mm: f32,
    /// Masked points that can be seen.
    pub holes: u64,
    /// What is left of `faults` with masks on.
    pub masked_faults: u64,
    /// What is left of `area_cm2` with masks on.
    pub masked_area_cm2: f32,
}

impl Checker {
    /// The report on whichever clips have been swept, given in any order.
    pub fn report<'a>(&self, sweeps: impl IntoIterator<Item = &'a Sweep>) -> Report {
        let mut sweeps: Vec<&Sweep> = sweeps.into_iter().collect();
        sweeps.sort_by_key(|sweep| sweep.clip);
        let body = self.outfit.body();
        let worn = self.outfit.pieces();
        let spots = self.spots(&sweeps);
        let clips = |pieces: Range<usize>| {
            sweeps.iter().map(|sweep| self.clip_report(sweep, pieces.clone())).collect()
        };
        let pieces: Vec<PieceReport> = (worn.iter().enumerate())
            .map(|(index, piece)| PieceReport {
                name: piece.name.clone(),
                passed: self.stray(index).is_none()
                    && !spots.iter().any(|spot| spot.fails && spot.piece == piece.name),
                judged_masked: self.is_judged_masked(index),
                layer: self.layers.as_ref().map(|layers| layers.numbers[index]),
                triangles: piece.model().triangle_count(),
                lod: self.outfit.level(),
                clips: clips(index..index + 1),
            })
            .collect();
        let skin_points = body.surface().point_count();
        let warning_details = self.warnings();
        Report {
            version: VERSION,
            passed: pieces.iter().all(|piece| piece.passed),
            body: body.name().to_owned(),
            scale: rounded(body.scale(), 5),
            limit_mm: rounded(self.limit_mm(), 2),
            area_limit_cm2: rounded(self.area_limit_cm2(), 2),
            skin_points,
            under_points: (0..skin_points).filter(|&point| self.is_under(point)).count(),
            clips: clips(0..worn.len()),
            clip_sources: body.clip_sources(),
            pieces,
            spots,
            lod: self.outfit.level(),
            levels: Vec::new(),
            warnings: as_lines(&warning_details),
            warning_details,
        }
    }

    /// One clip's figures, over a range of the outfit's pieces.
    fn clip_report(&self, sweep: &Sweep, pieces: Range<usize>) -> ClipReport {
        let frames = || sweep.frames.iter().map(|tallies| &tallies[pieces.clone()]);
        let total =
            |count: fn(&Tally) -> u32| frames().flatten().map(|t| u64::from(count(t))).sum();
        let highest =
            |figure: &dyn Fn(&[Tally]) -> f32| rounded(frames().map(figure).fold(0.0, f32::max), 2);
        let deepest =
            |frame: &[Tally], depth: fn(&Tally) -> f32| frame.iter().map(depth).fold(0.0, f32::max);
        let area = |frame: &[Tally]| frame.iter().map(|tally| tally.area_cm2).sum::<f32>();
        let badness = |frame: &[Tally]| (deepest(frame, |tally| tally.deepest_mm), area(frame));
        // Frames are ranked by depth and then by area, and a tie goes to the earlier one.
        let worst_frame = frames()
            .map(badness)
            .enumerate()
            .reduce(|worst, next| if next.1 > worst.1 { next } else { worst });
        let faults = total(|tally| tally.faults);
        let clip = ClipId::from(sweep.clip);
        ClipReport {
            name: self.outfit.body().clip_name(clip).to_owned(),
            frames: sweep.frames.len(),
            excused: self.is_excused(clip),
            proud: total(|tally| tally.proud),
            faults,
            contacts: total(|tally| tally.contacts),
            worst_mm: if faults > 0 { highest(&|frame| badness(frame).0) } else { 0.0 },
            worst_frame: worst_frame.map_or(0, |(frame, _)| frame),
            area_cm2: highest(&area),
            mean_area_cm2: rounded(frames().map(area).sum::<f32>() / sweep.frames.len() as f32, 2),
            layer_faults: total(|tally| tally.layer_faults),
            layer_worst_mm: highest(&|frame| deepest(frame, |tally| tally.layer_worst_mm)),
            holes: total(|tally| tally.holes),
            masked_faults: total(|tally| tally.masked_faults),
            masked_area_cm2: highest(&|frame| {
                frame.iter().map(|tally| tally.masked_area_cm2).sum()
            }),
        }
    }

    /// The error for a piece that is nowhere near the body, and so would pass for lack of anything
    /// to find.
    pub(crate) fn stray(&self, index: usize) -> Option<Error> {
        let body = self.outfit.body();
        let piece = &self.outfit.pieces()[index];
        let reach = UNDER * body.scale();
        let points = piece.surface().points();
        let is_near = |&point| body.surface().bvh().closest(point, reach).is_some();
        let at_level = at_levels(self.outfit.level());
        (!points.is_empty() && !points.iter().any(is_near)).then(|| {
            piece.model().error(format!(
                "is nowhere within {:.0} mm of {}{at_level}, so there is nothing to check; if it is unrigged \
                 or in another unit, `muslin fit` places it",
                reach / MM,
                body.name()
            ))
        })
    }

    /// Everything that makes the verdict say less than it seems to.
    fn warnings(&self) -> Vec<Warning> {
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
            if piece.surface().triangles().is_empty() && piece.wear.stuff != Stuff::Held {
                let message =
                    format!("{name} is all skin by its materials' names, so it is not checked");
                warnings.push(Warning::new(WarningKind::AllSkin, message));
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
        warnings.extend(self.unmatched_patterns());
        warnings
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
        warnings
    }
}
