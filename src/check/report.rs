//! The verdict and its figures, as `muslin check --json` prints them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Checker, Spot, Sweep, Tally, Verdict, rounded};
use crate::outfit::{ClipId, ClipSource, OwnMotion};
use crate::warning::{Warning, as_lines};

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
    /// The worst of the pieces' verdicts.
    #[serde(default)]
    pub verdict: Verdict,
    /// Why the verdict cannot be green whatever the spots are, such as that there were no clips.
    #[serde(default)]
    pub concerns: Vec<String>,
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
    /// Every spot. Those that fail come first, then those to look at, and of each the one that shows most.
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
    /// A sentence for each piece that has bones of its own, which says what moved them.
    pub(crate) fn own_bones(&self) -> impl Iterator<Item = String> {
        let sentence = |piece: &PieceReport| {
            Some(format!("{} has {}", piece.name, piece.own_bones.as_ref()?.words()))
        };
        self.pieces.iter().filter_map(sentence)
    }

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
    /// Red unless it passed, and amber if it has a spot to look at or the report has a concern.
    #[serde(default)]
    pub verdict: Verdict,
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
    /// The body's meshes or materials that the piece seems made to [replace](crate::outfit::Wear::replaces).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_replace: Vec<String>,
    /// What moved the piece's own bones, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) own_bones: Option<OwnMotion>,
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
    /// The most of lower pieces showing through higher ones in one frame.
    pub layer_area_cm2: f32,
    /// The most edges that are stretched further than the skin beneath, in one frame.
    pub stretched: u64,
    /// The most edges that are folded more sharply than the skin beneath, in one frame.
    pub creased: u64,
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
        let mut pieces: Vec<PieceReport> = (worn.iter().enumerate())
            .map(|(index, piece)| PieceReport {
                name: piece.name.clone(),
                passed: self.stray(index).is_none()
                    && !spots.iter().any(|spot| spot.fails && spot.piece == piece.name),
                verdict: Verdict::Green,
                judged_masked: self.is_judged_masked(index),
                layer: self.layers.as_ref().map(|layers| layers.numbers[index]),
                triangles: piece.model().triangle_count(),
                lod: self.outfit.level(),
                own_bones: self.outfit.own_motion(index),
                may_replace: self.seems_to_replace(index),
                clips: clips(index..index + 1),
            })
            .collect();
        let skin_points = body.surface().point_count();
        let warning_details = self.warnings(&pieces, sweeps.len() > body.clips().len());
        let concerns = self.concerns(&sweeps, &warning_details);
        for piece in &mut pieces {
            let is_amber = |spot: &Spot| spot.verdict == Verdict::Amber && spot.piece == piece.name;
            piece.verdict =
                Verdict::of(!piece.passed, !concerns.is_empty() || spots.iter().any(is_amber));
        }
        Report {
            version: VERSION,
            passed: pieces.iter().all(|piece| piece.passed),
            verdict: pieces.iter().map(|piece| piece.verdict).max().unwrap_or_default(),
            concerns,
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
        let most = |count: fn(&Tally) -> u32| {
            frames()
                .map(|frame| frame.iter().map(|tally| u64::from(count(tally))).sum())
                .max()
                .unwrap_or(0)
        };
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
            layer_area_cm2: highest(&|frame| frame.iter().map(|tally| tally.layer_area_cm2).sum()),
            stretched: most(|tally| tally.stretched),
            creased: most(|tally| tally.creased),
        }
    }
}
