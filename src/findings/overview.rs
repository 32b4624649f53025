//! Every clip at a glance: its verdict, and how bad each of its frames is.

use crate::check::{Checker, Report, SpotVerdicts, Sweep, Tally, Verdict};
use crate::outfit::ClipId;

/// Spoilt cloth is counted in edges, which have no limit of their own. This many make half as much heat as a
/// fault, and no number makes as much.
const HALF_HEAT_EDGES: f32 = 100.0;

/// One clip, or the rest pose, as a strip of heat.
#[derive(Debug, Clone)]
pub(crate) struct ClipHeat {
    pub clip: ClipId,
    pub name: String,
    /// Green if the clip is excused.
    pub verdict: Verdict,
    pub is_excused: bool,
    /// For each frame, the worst that any piece shows, in multiples of the limit that it is nearest to.
    pub frames: Vec<f32>,
}

impl ClipHeat {
    /// The first of the hottest frames.
    pub fn worst_frame(&self) -> usize {
        self.frames.iter().position(|&heat| heat == self.peak()).unwrap_or(0)
    }

    pub fn peak(&self) -> f32 {
        self.frames.iter().copied().fold(0.0, f32::max)
    }

    /// The clip's verdict in a word or two.
    pub fn words(&self) -> &'static str {
        match self.verdict {
            _ if self.is_excused => "excused",
            Verdict::Amber => "to look at",
            verdict => verdict.words(),
        }
    }
}

/// A strip for each of the sweeps that a report was made of. The worst comes first, and the excused last.
pub(crate) fn overview<'a>(
    checker: &Checker,
    report: &Report,
    sweeps: impl IntoIterator<Item = &'a Sweep>,
) -> Vec<ClipHeat> {
    let spots = SpotVerdicts::new(&report.spots);
    let of_sweep = |sweep: &Sweep| {
        let clip = ClipId::from(sweep.clip);
        let name = checker.outfit().body().clip_name(clip).to_owned();
        let is_excused = checker.is_excused(clip);
        let worst_here = report.spots.iter().filter(|spot| spot.clip == name && !is_excused);
        let verdict =
            worst_here.map(|spot| spot.verdict).fold(spots.of_sweep(checker, sweep), Verdict::max);
        let of_frame = |tallies: &Vec<Tally>| {
            tallies
                .iter()
                .enumerate()
                .map(|(piece, tally)| heat(checker, piece, tally))
                .fold(0.0, f32::max)
        };
        ClipHeat {
            clip,
            name,
            verdict,
            is_excused,
            frames: sweep.frames.iter().map(of_frame).collect(),
        }
    };
    let mut strips: Vec<ClipHeat> = sweeps.into_iter().map(of_sweep).collect();
    strips.sort_by(|a, b| {
        let by_standing = (a.is_excused, b.verdict).cmp(&(b.is_excused, a.verdict));
        by_standing.then(b.peak().total_cmp(&a.peak())).then(a.clip.cmp(&b.clip))
    });
    strips
}

fn heat(checker: &Checker, piece: usize, tally: &Tally) -> f32 {
    let (faults, area_cm2) = match checker.is_judged_masked(piece) {
        true => (tally.masked_faults, tally.masked_area_cm2),
        false => (tally.faults, tally.area_cm2),
    };
    let spoilt = (tally.stretched + tally.creased) as f32;
    // A limit of 0 makes anything at all infinitely hot, and nothing NaN, which `max` passes over.
    let figures = [
        if faults > 0 { tally.deepest_mm / checker.limit_mm() } else { 0.0 },
        area_cm2 / checker.area_limit_cm2(),
        tally.layer_area_cm2 / checker.area_limit_cm2(),
        f32::from(tally.holes > 0),
        spoilt / (spoilt + HALF_HEAT_EDGES),
    ];
    figures.into_iter().fold(0.0, f32::max)
}
