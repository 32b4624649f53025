//! Darning: a search for the weights that cure the last few faults of a piece, where the solve could not.
//!
//! The solve changes weights smoothly, a palm's width at a time, which is what keeps a skirt whole. A crotch or
//! an armpit folds within a finger's width. There, a round of darning turns each poke into a constraint, shifts
//! weight between bones node by node, and moves the cloth as little as then meets the constraints. That finds
//! only the nearest answer, so the [`Schedule`] starts again in several ways. The result is kept only if it passes.

mod blend;
mod constraints;
mod schedule;
mod tune;

use glam::Vec3A;
use rayon::prelude::*;

use self::blend::blend_toward_skin_weights;
use self::constraints::Constraints;
use self::schedule::{Action, Schedule, Standing};
use self::tune::Tuner;
use super::displacement::DisplacementSolver;
use super::scan::{FitContext, Poke, Scan};
use super::spoiling::{MAX_SPOILT_SHARE, Spoiling};
use super::stuck::{failures, faults};
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::check::Kind;
use crate::rig::Weights;

/// With more faults than this a piece is wrong in more than a crease, and darning would only tear it.
const MAX_FAULTS: usize = 10;
/// Darning may spoil this share of a piece's edges. It is more than the solve may, since what it creases lies
/// in the fold that it cures, and the other choice is skin that shows.
const MAX_DARNED_SPOILT_SHARE: f32 = 2.0 * MAX_SPOILT_SHARE;
/// A bound on the rounds, for a piece that keeps gaining a little. It leaves room for every attempt.
const MAX_ROUNDS: usize = 64;

/// Darns those of the `solved` pieces that fail by a few faults, and brings their `scans` up to date. `unsolved`
/// is the same pieces before the solve, and no point ends further than `cap` metres from there.
pub(super) fn darn(
    context: &mut FitContext,
    unsolved: &[WorkingPiece],
    solved: &mut [WorkingPiece],
    scans: &mut Vec<Scan>,
    cap: f32,
) -> Result<()> {
    let is_darned = |(working, scan): (&WorkingPiece, &Scan)| {
        scan.fails
            && !scan.is_torn
            && !working.is_rigid()
            && faults(context, scan).len() <= MAX_FAULTS
    };
    let darned: Vec<bool> = solved.iter().zip(&*scans).map(is_darned).collect();
    if !darned.contains(&true) {
        return Ok(());
    }

    // Darning starts from the solve's weights but not its shape, which was pushed out for what stayed bare.
    let mut pieces = solved.to_vec();
    for own in (0..pieces.len()).filter(|&own| darned[own]) {
        pieces[own].moves.clone_from(&unsolved[own].moves);
    }
    let now = search(context, unsolved, &mut pieces, cap, true)?;
    let is_no_worse =
        |(before, now): (&Scan, &Scan)| !now.fails || before.fails && now.score <= before.score;
    let is_cured = |(before, now): (&Scan, &Scan)| before.fails && !now.fails;
    if scans.iter().zip(&now).all(is_no_worse) && scans.iter().zip(&now).any(is_cured) {
        solved.clone_from_slice(&pieces);
        *scans = now;
    }
    context.wear(solved)
}

/// Darns pieces that the kit grew, which seldom need the solve: their cloth follows the skin already, with the skin's
/// own weights, so that whatever comes through does so in a fold. Returns their scans.
pub(super) fn darn_grown(
    context: &mut FitContext,
    pieces: &mut [WorkingPiece],
    cap: f32,
) -> Result<Vec<Scan>> {
    let as_grown = pieces.to_vec();
    context.as_for_grown(|context| search(context, &as_grown, pieces, cap, false))
}

/// Plays rounds until every piece waits, leaves each at its best, and returns scans that are true of that.
fn search(
    context: &mut FitContext,
    unsolved: &[WorkingPiece],
    pieces: &mut [WorkingPiece],
    cap: f32,
    is_brought: bool,
) -> Result<Vec<Scan>> {
    let mut scans = context.scan_every_pose(pieces)?;
    if !scans.iter().any(|scan| scan.needs_work) {
        return Ok(scans);
    }
    let mut darners: Vec<Darner> = (pieces.par_iter().zip(unsolved).zip(&scans))
        .map(|((working, unsolved), scan)| {
            Darner::new(context, unsolved, working, scan, cap, is_brought)
        })
        .collect();
    scans = context.scan_for_near_misses(pieces)?;
    for round in 0..MAX_ROUNDS {
        context.progress.advance(0)?;
        let changed: Vec<bool> = (darners.par_iter_mut().zip(&mut *pieces).zip(&scans))
            .map(|((darner, working), scan)| darner.step(context, working, scan, round))
            .collect::<Result<_>>()?;
        // The first scan counted near misses, so it is never the one to return.
        if !changed.contains(&true) && round > 0 {
            break;
        }
        scans = context.scan_every_pose(pieces)?;
        for ((darner, working), scan) in darners.iter_mut().zip(&*pieces).zip(&scans) {
            darner.judge(context, working, scan);
        }
    }
    let mut has_gone_back = false;
    for (darner, working) in darners.iter_mut().zip(&mut *pieces) {
        let last_resort = darner.last_resort.take().filter(|_| darner.best.standing.fails);
        let best = last_resort.unwrap_or_else(|| darner.best.clone());
        has_gone_back |= best.nodes != darner.displacement.nodes || best.weights != working.weights;
        darner.go_back(&best, working);
    }
    if has_gone_back { context.scan_every_pose(pieces) } else { Ok(scans) }
}

/// A working piece as it was after some round.
#[derive(Clone)]
struct Snapshot {
    /// The movement of each node of the piece's field.
    nodes: Vec<Vec3A>,
    weights: Vec<Weights>,
    /// The pokes that failed the piece.
    failures: Vec<Poke>,
    constraints: Constraints,
    standing: Standing,
}

/// One piece's darning.
struct Darner {
    displacement: DisplacementSolver,
    constraints: Constraints,
    /// The weights that tuning stays near.
    untuned: Vec<Weights>,
    schedule: Schedule,
    /// None for a piece that has no artist's weights to spoil.
    spoiling: Option<Spoiling>,
    /// The best round so far.
    best: Snapshot,
    /// The first round that passed by dragging an edge out. It is kept only if no other passes.
    last_resort: Option<Snapshot>,
    /// The best that shape alone did, once that has failed. Each later attempt starts here.
    best_by_shape: Option<Snapshot>,
}

impl Darner {
    fn new(
        context: &FitContext,
        unsolved: &WorkingPiece,
        working: &WorkingPiece,
        scan: &Scan,
        cap: f32,
        is_brought: bool,
    ) -> Self {
        let moves = working.moves.iter().zip(&unsolved.moves);
        let moved = moves.map(|(now, before)| now.distance(*before)).fold(0.0, f32::max);
        let displacement =
            DisplacementSolver::new(context.outfit.body(), working, (cap - moved).max(0.0));
        let best = Snapshot {
            nodes: displacement.nodes.clone(),
            weights: working.weights.clone(),
            failures: failures(context, scan),
            constraints: Constraints::default(),
            standing: Standing { fails: scan.fails, score: scan.score },
        };
        Self {
            displacement,
            constraints: Constraints::default(),
            untuned: working.weights.clone(),
            schedule: Schedule::new(best.standing, !working.is_rigid()),
            spoiling: is_brought.then(|| Spoiling::new(context, unsolved)),
            best,
            last_resort: None,
            best_by_shape: None,
        }
    }

    /// Plays one round for the piece, given its latest scan. Returns false if there was nothing to try.
    fn step(
        &mut self,
        context: &FitContext,
        working: &mut WorkingPiece,
        scan: &Scan,
        round: usize,
    ) -> Result<bool> {
        if !scan.needs_work && !self.best.standing.fails {
            return Ok(false);
        }

        // Decide what to do from the best round so far. The latest may have been a step back.
        let faults = self.best.failures.iter().filter(|poke| poke.finding.kind == Kind::Skin);
        let action = self.schedule.decide(round, self.best.standing.fails, faults.count());

        // Before any weight is tuned, remember the place that later attempts start from.
        if self.schedule.has_shape_failed() && self.best_by_shape.is_none() {
            self.best_by_shape = Some(self.best.clone());
        }

        match action {
            Action::Wait => return Ok(false),
            Action::Restart { blend_share } => self.restart(context, working, blend_share)?,
            Action::Push { aim, tunes_weights } => {
                // Moving comes last, as it is exact only for the weights that it was worked out with.
                self.constraints.add(context, working, scan, aim);
                if tunes_weights {
                    let constraints = &self.constraints.all;
                    let tuner = Tuner { context, constraints, untuned: &self.untuned };
                    tuner.tune(self.displacement.field(), working);
                }
                self.constraints.meet(context, &mut self.displacement, working);
            }
        }
        Ok(true)
    }

    /// Begins another attempt from the best that shape alone did.
    fn restart(
        &mut self,
        context: &FitContext,
        working: &mut WorkingPiece,
        blend_share: f32,
    ) -> Result<()> {
        let start = self.best_by_shape.as_ref().unwrap_or(&self.best).clone();
        self.go_back(&start, working);
        if self.schedule.may_reweigh() {
            blend_toward_skin_weights(context, working, &start.failures, blend_share)?;
        }
        // The constraints for the points that failed led nowhere, so those points start afresh.
        self.constraints.drop_for(context.outfit.body(), &start.failures);
        self.untuned.clone_from(&working.weights);
        Ok(())
    }

    /// Takes in the scan that follows a round.
    fn judge(&mut self, context: &mut FitContext, working: &WorkingPiece, scan: &Scan) {
        let measure = |spoiling: &mut Spoiling| spoiling.measure_with_worst_pose(context, working);
        let harm = self.spoiling.as_mut().map(measure).unwrap_or_default();
        let is_spoilt = harm.is_torn || harm.spoilt_share > MAX_DARNED_SPOILT_SHARE;
        let standing = Standing { fails: scan.fails, score: scan.score };
        let snapshot = || Snapshot {
            nodes: self.displacement.nodes.clone(),
            weights: working.weights.clone(),
            failures: failures(context, scan),
            constraints: self.constraints.clone(),
            standing,
        };
        let is_dragged_to_pass = harm.is_dragged && !scan.fails && self.best.standing.fails;
        if is_dragged_to_pass && !is_spoilt {
            self.last_resort.get_or_insert_with(snapshot);
        }
        if is_spoilt || is_dragged_to_pass {
            return self.schedule.record(Standing { fails: true, score: f32::INFINITY }, true);
        }
        self.schedule.record(standing, scan.needs_work);
        // When nothing is left to do, the round stands even if another piece's move has raised its score.
        if standing < self.best.standing || !scan.needs_work {
            self.best = snapshot();
        }
    }

    /// Puts the piece and its constraints back as they were.
    fn go_back(&mut self, snapshot: &Snapshot, working: &mut WorkingPiece) {
        self.displacement.nodes.clone_from(&snapshot.nodes);
        self.displacement.apply(working);
        self.constraints.clone_from(&snapshot.constraints);
        working.weights.clone_from(&snapshot.weights);
    }
}
