//! The verdict and its figures, as `muslin check --json` prints them.

use serde::{Deserialize, Serialize};

use super::rule::UNDER;
use super::{Checker, Spot, Sweep, Tally};
use crate::Error;
use crate::outfit::{MM, Stuff};
use crate::warning::{Warning, WarningKind, as_lines};

/// What a report calls the rest pose.
pub const REST_NAME: &str = crate::outfit::REST_NAME;

const VERSION: u32 = 1;

/// The result of a check. Lengths are on the body checked, already scaled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub version: u32,
    pub passed: bool,
    pub body: String,
    pub scale: f32,
    pub limit_mm: f32,
    pub area_limit_cm2: f32,
    pub skin_points: usize,
    /// The skin points that are under a piece at rest.
    pub under_points: usize,
    /// The whole outfit: the rest pose, then each clip.
    pub clips: Vec<ClipReport>,
    pub pieces: Vec<PieceReport>,
    /// Those that fail first, and the worst of those first.
    pub spots: Vec<Spot>,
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
    pub name: String,
    pub passed: bool,
    /// Whether the verdict counts only the skin that the masks leave drawn.
    pub judged_masked: bool,
    /// 0 is next to the skin. None if neither layers nor holes were checked.
    pub layer: Option<u8>,
    pub triangles: usize,
    pub clips: Vec<ClipReport>,
}

/// One clip's figures. Counts are summed over its frames.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ClipReport {
    pub name: String,
    pub frames: usize,
    /// Whether it is shown but fails nothing.
    pub excused: bool,
    /// Proud points at any depth.
    pub proud: u64,
    pub faults: u64,
    pub contacts: u64,
    /// The deepest fault; 0 with none.
    pub worst_mm: f32,
    /// The frame with the deepest proud point, or with none the most area.
    pub worst_frame: usize,
    /// The most skin showing in one frame.
    pub area_cm2: f32,
    pub mean_area_cm2: f32,
    pub layer_faults: u64,
    pub layer_worst_mm: f32,
    pub holes: u64,
    /// What is left of `faults` and `area_cm2` with masks on.
    pub masked_faults: u64,
    pub masked_area_cm2: f32,
}

pub(crate) fn rounded(value: f32, decimals: i32) -> f32 {
    let steps = 10_f64.powi(decimals);
    // Adding zero turns a negative zero into a plain one.
    ((f64::from(value) * steps).round() / steps) as f32 + 0.0
}

impl Checker {
    /// The report on whichever clips have been swept, given in any order.
    pub fn report<'a>(&self, sweeps: impl IntoIterator<Item = &'a Sweep>) -> Report {
        let mut sweeps: Vec<&Sweep> = sweeps.into_iter().collect();
        sweeps.sort_by_key(|sweep| sweep.clip);
        let body = self.outfit.body();
        let worn = self.outfit.pieces();
        let spots = self.spots(&sweeps);
        let clips = |pieces: std::ops::Range<usize>| {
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
            pieces,
            spots,
            warnings: as_lines(&warning_details),
            warning_details,
        }
    }

    pub(super) fn is_excused(&self, clip: Option<usize>) -> bool {
        clip.is_some_and(|clip| self.options.excuses(&self.outfit.body().clips()[clip].name))
    }

    fn clip_report(&self, sweep: &Sweep, pieces: std::ops::Range<usize>) -> ClipReport {
        let frames = || sweep.frames.iter().map(|tallies| &tallies[pieces.clone()]);
        let total =
            |count: fn(&Tally) -> u32| frames().flatten().map(|t| u64::from(count(t))).sum();
        let most =
            |figure: &dyn Fn(&[Tally]) -> f32| rounded(frames().map(figure).fold(0.0, f32::max), 2);
        let deepest =
            |frame: &[Tally], depth: fn(&Tally) -> f32| frame.iter().map(depth).fold(0.0, f32::max);
        let area = |frame: &[Tally]| frame.iter().map(|tally| tally.area_cm2).sum::<f32>();
        let badness = |frame: &[Tally]| (deepest(frame, |tally| tally.deepest_mm), area(frame));
        let worst_frame = (frames().map(badness).enumerate())
            .reduce(|worst, next| if next.1 > worst.1 { next } else { worst });
        let faults = total(|tally| tally.faults);
        let clips = self.outfit.body().clips();
        ClipReport {
            name: sweep.clip.map_or(REST_NAME, |clip| &clips[clip].name).to_owned(),
            frames: sweep.frames.len(),
            excused: self.is_excused(sweep.clip),
            proud: total(|tally| tally.proud),
            faults,
            contacts: total(|tally| tally.contacts),
            worst_mm: if faults > 0 { most(&|frame| badness(frame).0) } else { 0.0 },
            worst_frame: worst_frame.map_or(0, |worst| worst.0),
            area_cm2: most(&area),
            mean_area_cm2: rounded(frames().map(area).sum::<f32>() / sweep.frames.len() as f32, 2),
            layer_faults: total(|tally| tally.layer_faults),
            layer_worst_mm: most(&|frame| deepest(frame, |tally| tally.layer_worst_mm)),
            holes: total(|tally| tally.holes),
            masked_faults: total(|tally| tally.masked_faults),
            masked_area_cm2: most(&|frame| frame.iter().map(|tally| tally.masked_area_cm2).sum()),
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
        (!points.is_empty() && !points.iter().any(is_near)).then(|| {
            piece.model().error(format!(
                "is nowhere within {:.0} mm of {}, so there is nothing to check; if it is unrigged \
                 or in another unit, `muslin fit` places it",
                reach / MM,
                body.name()
            ))
        })
    }

    fn warnings(&self) -> Vec<Warning> {
        let body = self.outfit.body();
        let mut warnings = Vec::new();
        if body.clips().is_empty() {
            let message = format!("{} has no clips, so only the rest pose is checked", body.name());
            warnings.push(Warning::new(WarningKind::NoClips, message));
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
        warnings
    }
}
