//! Putting the rule to the pieces being fitted, in every pose they are fitted to.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::working_piece::WorkingPiece;
use crate::check::{self, Checker, Finding, Kind, Parts, Site};
use crate::geometry::lanes::LANES;
use crate::outfit::{MM, Outfit};
use crate::rig::Pose;
use crate::{Progress, Result};

/// What counts in a piece's score, against 1 for a proud point: a fault at the limit, a square
/// centimetre of skin, a lower layer through it at the limit, and a folded face.
pub(super) const FAULT_COST: f32 = 100.0;
const AREA_COST: f32 = 1.0;
const LAYER_COST: f32 = 0.5;
const FOLD_COST: f32 = 100.0;

/// Skin showing is left alone up to this share of the area limit: chasing the last sample in a
/// crease costs rounds and moves cloth for nothing that can be seen.
const SPECK: f32 = 0.2;

/// The outfit, the rule and the poses that a fit answers to.
pub(super) struct FitContext<'a> {
    /// With each piece as it was last scanned.
    pub outfit: Outfit,
    pub rule: check::Options,
    /// The rest pose, then every frame of every clip that is not excused.
    pub poses: Vec<Pose>,
    /// The clip and frame of each pose.
    pub moments: Vec<(Option<usize>, usize)>,
    pub progress: &'a Progress,
}

/// A finding, and the index of the pose it is in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Poke {
    pub finding: Finding,
    pub pose: usize,
}

/// What comes through one piece.
#[derive(Debug, Clone, Default)]
pub(super) struct Scan {
    /// The worst poke of each place through each face.
    pub pokes: BTreeMap<(Option<usize>, Site, u32), Poke>,
    /// Zero when nothing comes through.
    pub score: f32,
    pub pokes_at_rest: bool,
    /// Whether any pose has a fault, of the skin or a layer, or more than a speck of skin showing.
    pub needs_work: bool,
    /// Whether more skin than the limit shows in any pose.
    pub fails_on_area: bool,
    /// Whether it would fail the rule.
    pub fails: bool,
}

pub(super) fn total_score(scans: &[Scan]) -> f32 {
    scans.iter().map(|scan| scan.score).sum()
}

impl Scan {
    fn add(&mut self, poke: Poke) {
        let Finding { lower, site, face, depth_mm, .. } = poke.finding;
        let worst = self.pokes.entry((lower, site, face)).or_insert(poke);
        if depth_mm > worst.finding.depth_mm {
            *worst = poke;
        }
    }
}

impl<'a> FitContext<'a> {
    pub fn new(outfit: Outfit, rule: &check::Options, progress: &'a Progress) -> Self {
        let body = outfit.body();
        let mut moments = vec![(None, 0)];
        for (index, clip) in
            body.clips().iter().enumerate().filter(|(_, clip)| !rule.excuses(&clip.name))
        {
            moments.extend((0..clip.frames()).map(|frame| (Some(index), frame)));
        }
        let pose = |&(clip, frame): &(Option<usize>, usize)| match clip {
            Some(clip) => body.clips()[clip].pose(body.skeleton(), frame),
            None => body.skeleton().rest().clone(),
        };
        let mut rule = rule.clone();
        rule.parts = Parts { holes: false, ..rule.parts };
        Self { poses: moments.par_iter().map(pose).collect(), moments, outfit, rule, progress }
    }

    pub fn limit_mm(&self) -> f32 {
        self.rule.limit_mm * self.outfit.body().scale()
    }

    pub fn wear(&mut self, working_pieces: &[WorkingPiece]) -> Result<()> {
        let body = self.outfit.body().clone();
        let pieces: Result<Vec<_>> =
            working_pieces.par_iter().map(|working| working.piece(&body)).collect();
        for (working, piece) in working_pieces.iter().zip(pieces?) {
            self.outfit.replace(working.index, piece);
        }
        Ok(())
    }

    /// Puts the drafts on and scans each. With a `clearance`, in metres, cloth that is nearer to
    /// the skin than that counts as a poke.
    pub fn scan(&mut self, working_pieces: &[WorkingPiece], clearance: f32) -> Result<Vec<Scan>> {
        self.wear(working_pieces)?;
        self.rule.focus = working_pieces.iter().map(|working| working.index).collect();
        let mut checker = Checker::new(&self.outfit, &self.rule)?;
        checker.demand_clearance(clearance);
        let scale = self.outfit.body().scale();
        let limit_mm = self.limit_mm().max(f32::EPSILON);
        let cost = |finding: &Finding| {
            let depth = (finding.depth_mm - clearance / MM).max(0.0) / limit_mm;
            match finding.kind {
                Kind::Skin if depth > 1.0 => FAULT_COST * depth,
                Kind::Skin => 1.0 + depth,
                Kind::Layer if depth > 1.0 && self.rule.fail_layers => FAULT_COST * depth / 2.0,
                Kind::Layer => LAYER_COST * depth.min(2.0),
                _ => AREA_COST * finding.area_cm2 / (scale * scale),
            }
        };
        let scan_batch = |found: &mut [Vec<Finding>; LANES], (batch, poses): (usize, &[Pose])| {
            self.progress.advance(0)?;
            checker.examine(&poses.iter().collect::<Vec<_>>(), found);
            let mut scans = vec![Scan::default(); working_pieces.len()];
            for (found, pose) in found.iter().zip(batch * LANES..) {
                let mut areas = vec![0.0; working_pieces.len()];
                for &finding in
                    found.iter().filter(|f| f.is_drawn || !checker.is_judged_masked(f.piece))
                {
                    if let Some(own) =
                        working_pieces.iter().position(|working| working.index == finding.piece)
                    {
                        scans[own].score += cost(&finding);
                        scans[own].pokes_at_rest |= pose == 0;
                        areas[own] += finding.area_cm2;
                        let counts = finding.kind == Kind::Skin
                            || finding.kind == Kind::Layer && self.rule.fail_layers;
                        scans[own].fails |= counts && finding.depth_mm > limit_mm;
                        scans[own].fails_on_area |= areas[own] > checker.area_limit_cm2();
                        scans[own].needs_work |= areas[own] > SPECK * checker.area_limit_cm2()
                            || finding.kind != Kind::Area && finding.depth_mm > limit_mm;
                        scans[own].add(Poke { finding, pose });
                    }
                }
            }
            Ok(scans)
        };
        let folds = |working: &WorkingPiece| FOLD_COST * working.flipped().len() as f32;
        let mut scans: Vec<Scan> = working_pieces
            .iter()
            .map(|working| Scan { score: folds(working), ..Scan::default() })
            .collect();
        // Joined in order, so that the sums do not depend on the threads; a stretch at a time, so
        // that memory does not grow with the clips.
        const BATCHES_AT_ONCE: usize = 64;
        let batches: Vec<(usize, &[Pose])> = self.poses.chunks(LANES).enumerate().collect();
        for stretch in batches.chunks(BATCHES_AT_ONCE) {
            let parts: Result<Vec<Vec<Scan>>> =
                stretch.par_iter().copied().map_init(Default::default, scan_batch).collect();
            for part in parts? {
                for (scan, part) in scans.iter_mut().zip(part) {
                    scan.score += part.score;
                    scan.pokes_at_rest |= part.pokes_at_rest;
                    scan.needs_work |= part.needs_work;
                    scan.fails_on_area |= part.fails_on_area;
                    scan.fails |= part.fails || part.fails_on_area;
                    part.pokes.into_values().for_each(|poke| scan.add(poke));
                }
            }
        }
        Ok(scans)
    }
}
