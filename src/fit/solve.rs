//! Moving pieces out, round by round, until nothing pokes in any frame.
//!
//! All the pieces are solved together, because moving one changes what comes through another. Each
//! has its own [`Solver`], and a round goes like this:
//!
//! 1. Scan. The check runs over every pose, and keeps the worst poke of each place through each
//!    face.
//! 2. Constrain. Each poke becomes a [`PoseConstraint`]: in that pose, that face must get past that
//!    place. The constraints of earlier rounds stay in the [`ConstraintSet`].
//! 3. Tune. If shape alone has failed, weight is shifted between bones to meet the constraints.
//! 4. Move. The piece takes the smallest, smoothest outward movement that meets the constraints.
//!
//! A constraint is linear only while the same face stays behind the same place, so a round can bare
//! new skin, and can make things worse. The next round still starts from what it found, but the
//! best round is kept as a [`Snapshot`] and the piece goes back to that in the end.
//!
//! The [`Schedule`] decides from the scores whether a piece goes on, starts again another way, or
//! waits. The rounds end when every piece waits. Last, whatever was moved for a point that is still
//! bare is taken back, so that a piece does not bulge for nothing.

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;

use super::blend::blend_toward_skin_weights;
use super::constraint::PoseConstraint;
use super::constraint_set::ConstraintSet;
use super::scan::{FitContext, Poke, Scan};
use super::schedule::{Action, Schedule, Standing};
use super::stuck::{failures, faults};
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::check::Kind;
use crate::outfit::MM;
use crate::rig::Weights;

/// The first round also takes cloth this near the skin for a poke: it would be one in a clip that
/// the piece was not fitted to.
const NEAR_MISS: f32 = 0.8 * MM;
/// A bound on the rounds, for a piece that keeps gaining a little. It leaves room for every
/// attempt.
const MAX_ROUNDS: usize = 64;

/// Solves the working pieces together, given their `scans` with no clearance, and returns their
/// last scans. No point moves further than `cap` metres, and weights change only if `may_reweigh`
/// is set.
pub(super) fn solve(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    scans: Vec<Scan>,
    cap: f32,
    may_reweigh: bool,
) -> Result<Vec<Scan>> {
    if !scans.iter().any(|scan| scan.needs_work) {
        return Ok(scans);
    }
    let mut solvers: Vec<Solver> = (working_pieces.par_iter().zip(&scans))
        .map(|(working, scan)| Solver::new(context, working, scan, cap, may_reweigh))
        .collect();

    let mut near_miss = NEAR_MISS * context.outfit.body().scale();
    let mut scans = context.scan(working_pieces, near_miss)?;
    for round in 0..MAX_ROUNDS {
        context.progress.advance(1)?;
        let changed: Vec<bool> = (solvers.par_iter_mut().zip(&mut *working_pieces).zip(&scans))
            .map(|((solver, working), scan)| solver.step(context, working, scan, round, near_miss))
            .collect::<Result<_>>()?;
        // The first scan counted near misses, so it is never the one to return.
        if !changed.contains(&true) && near_miss == 0.0 {
            break;
        }
        near_miss = 0.0;
        scans = context.scan(working_pieces, near_miss)?;
        for ((solver, working), scan) in solvers.iter_mut().zip(&*working_pieces).zip(&scans) {
            solver.judge(context, working, scan);
        }
    }
    scans = restore_best(context, working_pieces, &mut solvers, scans)?;

    // What was moved for a point that is still bare is taken back, unless that bares more.
    let stuck: Vec<usize> = scans.iter().map(|scan| faults(context, scan).len()).collect();
    if stuck.iter().any(|&count| count > 0) {
        for ((solver, working), scan) in solvers.iter_mut().zip(&mut *working_pieces).zip(&scans) {
            solver.give_up_on_faults(context, working, scan);
        }
        scans = context.scan(working_pieces, 0.0)?;
        for (own, solver) in solvers.iter_mut().enumerate() {
            if stuck[own] > 0 && faults(context, &scans[own]).len() <= stuck[own] {
                solver.keep_as_best(context, &working_pieces[own], &scans[own]);
            }
        }
        scans = restore_best(context, working_pieces, &mut solvers, scans)?;
    }
    Ok(scans)
}

/// Puts each piece back as it was at its best, and returns scans that are true of the result.
fn restore_best(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    solvers: &mut [Solver],
    scans: Vec<Scan>,
) -> Result<Vec<Scan>> {
    let mut has_changed = false;
    for (solver, working) in solvers.iter_mut().zip(&mut *working_pieces) {
        has_changed |= solver.best.restore(&mut solver.constraint_set, working);
    }
    if has_changed { context.scan(working_pieces, 0.0) } else { Ok(scans) }
}

/// A working piece as it was after some round.
#[derive(Clone)]
struct Snapshot {
    /// The movement of each node of the piece's field.
    nodes: Vec<Vec3A>,
    weights: Vec<Weights>,
    /// The pokes that failed the piece.
    failures: Vec<Poke>,
    constraints: Vec<PoseConstraint>,
    standing: Standing,
}

impl Snapshot {
    fn new(
        context: &FitContext,
        constraint_set: &ConstraintSet,
        working: &WorkingPiece,
        scan: &Scan,
    ) -> Self {
        Self {
            nodes: constraint_set.displacement.nodes.clone(),
            weights: working.weights.clone(),
            failures: failures(context, scan),
            constraints: constraint_set.constraints.clone(),
            standing: standing(scan),
        }
    }

    /// Puts the piece and its constraints back, and returns whether that changed the piece.
    fn restore(&self, constraint_set: &mut ConstraintSet, working: &mut WorkingPiece) -> bool {
        let differs =
            constraint_set.displacement.nodes != self.nodes || working.weights != self.weights;
        constraint_set.displacement.nodes.clone_from(&self.nodes);
        constraint_set.constraints.clone_from(&self.constraints);
        working.weights.clone_from(&self.weights);
        constraint_set.displacement.apply(working);
        differs
    }
}

/// One piece's solve.
struct Solver {
    constraint_set: ConstraintSet,
    schedule: Schedule,
    /// The best round so far.
    best: Snapshot,
    /// The best that shape alone did, once that has failed. Each later attempt starts here.
    best_by_shape: Option<Snapshot>,
}

impl Solver {
    fn new(
        context: &FitContext,
        working: &WorkingPiece,
        scan: &Scan,
        cap: f32,
        may_reweigh: bool,
    ) -> Self {
        let constraint_set = ConstraintSet::new(context.outfit.body(), working, cap);
        let best = Snapshot::new(context, &constraint_set, working, scan);
        let schedule = Schedule::new(best.standing, may_reweigh && !working.is_rigid());
        Self { constraint_set, schedule, best, best_by_shape: None }
    }

    /// Plays one round for the piece, given its latest scan and that scan's `near_miss`. Returns
    /// false if there was nothing to try.
    fn step(
        &mut self,
        context: &FitContext,
        working: &mut WorkingPiece,
        scan: &Scan,
        round: usize,
        near_miss: f32,
    ) -> Result<bool> {
        if !scan.needs_work {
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
                // Constrain, tune and move. Moving comes last, as it is exact only for the weights
                // that it was worked out with.
                self.constraint_set.add(context, working, scan, near_miss, aim);
                if tunes_weights {
                    self.constraint_set.tune_weights(context, working);
                }
                self.constraint_set.meet(context, working);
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
        let start = self.best_by_shape.as_ref().unwrap_or(&self.best);
        start.restore(&mut self.constraint_set, working);
        if self.schedule.may_reweigh() {
            blend_toward_skin_weights(context, working, &start.failures, blend_share)?;
        }
        // The constraints for the points that failed led nowhere, so those points start afresh.
        self.constraint_set.drop_for(context.outfit.body(), &skin_points(&start.failures));
        self.constraint_set.untuned.clone_from(&working.weights);
        Ok(())
    }

    /// Takes in the scan that follows a round.
    fn judge(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan) {
        self.schedule.record(standing(scan), scan.needs_work);
        // When nothing is left to do, the round stands even if another piece's move has raised its
        // score.
        if standing(scan) < self.best.standing || !scan.needs_work {
            self.keep_as_best(context, working, scan);
        }
    }

    fn keep_as_best(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan) {
        self.best = Snapshot::new(context, &self.constraint_set, working, scan);
    }

    /// Solves again from no movement, without the constraints for the points that are still faults.
    fn give_up_on_faults(&mut self, context: &FitContext, working: &mut WorkingPiece, scan: &Scan) {
        let points = skin_points(&faults(context, scan));
        if !points.is_empty() {
            self.constraint_set.drop_for(context.outfit.body(), &points);
            self.constraint_set.displacement.nodes.fill(Vec3A::ZERO);
            self.constraint_set.displacement.apply(working);
            self.constraint_set.meet(context, working);
        }
    }
}

fn standing(scan: &Scan) -> Standing {
    Standing { fails: scan.fails, score: scan.score }
}

/// The points of those pokes that are of the skin, and not of a lower layer.
fn skin_points(pokes: &[Poke]) -> BTreeSet<usize> {
    pokes
        .iter()
        .filter(|poke| poke.finding.lower.is_none())
        .map(|poke| poke.finding.point)
        .collect()
}
