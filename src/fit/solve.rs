//! Moving pieces out, round by round, until nothing pokes in any frame.

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;

use super::blend::blend_toward_skin_weights;
use super::constraint_set::{Aim, ConstraintSet, PoseConstraint};
use super::scan::{FAULT_COST, FitContext, Poke, Scan};
use super::stuck::{failures, faults};
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::check::Kind;
use crate::outfit::MM;
use crate::rig::Weights;

/// The first round also takes cloth this near the skin for a poke: it would be one in a clip that
/// the piece was not fitted to.
const NEAR_MISS: f32 = 0.8 * MM;
const MAX_ROUNDS: usize = 64;
/// Shape alone gets this many rounds. If the piece still fails, its weights are tuned as well.
const SHAPE_ROUNDS: usize = 2;
/// Tuning finds only the nearest answer, so it is tried in several ways until one passes: with the
/// weights first leaned this far toward the failing skin's, and with this aim.
const ATTEMPTS: [(f32, Aim); 6] = [
    (0.0, Aim::Further),
    (0.6, Aim::Nearest),
    (0.0, Aim::Nearest),
    (0.6, Aim::Further),
    (0.3, Aim::Nearest),
    (0.9, Aim::Nearest),
];
/// With more faults than this a piece is wrong all over, and gets only the first two attempts.
const FEW_FAULTS: usize = 20;
/// A round gains when it cuts its attempt's score by this share.
const REAL_GAIN: f32 = 0.05;
/// After this many rounds in a row that do not gain, a piece that passes is done; and after the
/// second number, one that fails starts its next attempt.
const PATIENCE: usize = 2;
const TUNING_PATIENCE: usize = 3;
/// Below this score, that of ten faults, an attempt is nearly there and gets twice the patience.
const NEARLY_THERE: f32 = 10.0 * FAULT_COST;

/// Solves the drafts together, given their exact `scans`, and returns their last. `cap` is in
/// metres. Weights change only if it `may_reweigh`.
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
    let body = context.outfit.body().clone();
    let new = |(working, scan): (&WorkingPiece, &Scan)| {
        Solver::new(
            context,
            ConstraintSet::new(&body, working, cap),
            working,
            scan,
            may_reweigh && !working.is_rigid(),
        )
    };
    let mut solvers: Vec<Solver> = working_pieces.par_iter().zip(&scans).map(new).collect();

    let mut near_miss = NEAR_MISS * body.scale();
    let mut scans = context.scan(working_pieces, near_miss)?;
    for round in 0..MAX_ROUNDS {
        context.progress.advance(1)?;
        let each = solvers.par_iter_mut().zip(&mut *working_pieces).zip(&scans);
        let changed = each
            .map(|((solver, working), scan)| solver.step(context, working, scan, round, near_miss));
        if changed.filter(|&has_changed| has_changed).count() == 0 && near_miss == 0.0 {
            break;
        }
        near_miss = 0.0;
        scans = context.scan(working_pieces, near_miss)?;
        solvers
            .iter_mut()
            .zip(&*working_pieces)
            .zip(&scans)
            .for_each(|((solver, working), scan)| solver.judge(context, working, scan));
    }
    scans = undo_what_did_not_help(context, working_pieces, &mut solvers, scans)?;

    // What was moved for a point that is still bare is taken back, unless that bares more.
    let stuck: Vec<usize> = scans.iter().map(|scan| faults(context, scan).len()).collect();
    if stuck.iter().any(|&count| count > 0) {
        for ((solver, working), scan) in solvers.iter_mut().zip(&mut *working_pieces).zip(&scans) {
            solver.give_up(context, working, scan);
        }
        scans = context.scan(working_pieces, 0.0)?;
        for (own, solver) in solvers.iter_mut().enumerate() {
            if stuck[own] > 0 && faults(context, &scans[own]).len() <= stuck[own] {
                solver.keep(context, &working_pieces[own], &scans[own]);
            }
        }
        scans = undo_what_did_not_help(context, working_pieces, &mut solvers, scans)?;
    }
    Ok(scans)
}

fn undo_what_did_not_help(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    solvers: &mut [Solver],
    scans: Vec<Scan>,
) -> Result<Vec<Scan>> {
    let undone = solvers
        .iter_mut()
        .zip(&mut *working_pieces)
        .map(|(solver, working)| solver.best.restore(&mut solver.constraint_set, working));
    if undone.filter(|&is_undone| is_undone).count() > 0 {
        context.scan(working_pieces, 0.0)
    } else {
        Ok(scans)
    }
}

/// Whether a draft fails, and its score. Less is better.
type Standing = (bool, f32);

/// A draft as it was after some round.
#[derive(Clone)]
struct Snapshot {
    nodes: Vec<Vec3A>,
    weights: Vec<Weights>,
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
            standing: (scan.fails, scan.score),
        }
    }

    /// False if the draft was so already.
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

/// One piece's solve. A round that makes things worse is undone in the end, but the next still
/// starts from what it found.
struct Solver {
    constraint_set: ConstraintSet,
    may_reweigh: bool,
    best: Snapshot,
    /// The best that shape alone did, once that has failed. Each attempt at weights starts here.
    shaped: Option<Snapshot>,
    /// Which of [`ATTEMPTS`] is being tried, the best it has done, and the rounds since it gained.
    attempt: usize,
    to_beat: Standing,
    misses: usize,
    /// An attempt has just begun. Its first round is for shape alone, which may now be enough.
    is_fresh: bool,
}

impl Solver {
    fn new(
        context: &FitContext,
        constraint_set: ConstraintSet,
        working: &WorkingPiece,
        scan: &Scan,
        may_reweigh: bool,
    ) -> Self {
        let best = Snapshot::new(context, &constraint_set, working, scan);
        let to_beat = best.standing;
        Self {
            constraint_set,
            may_reweigh,
            best,
            shaped: None,
            attempt: 0,
            to_beat,
            misses: 0,
            is_fresh: false,
        }
    }

    /// Changes the draft for its pokes. False if there is nothing more to try.
    fn step(
        &mut self,
        context: &FitContext,
        working: &mut WorkingPiece,
        scan: &Scan,
        round: usize,
        near_miss: f32,
    ) -> bool {
        let fails = self.best.standing.0;
        if !scan.needs_work || !fails && self.misses >= PATIENCE {
            return false;
        }
        let persists = fails && round >= SHAPE_ROUNDS;
        if persists && self.shaped.is_none() {
            self.shaped = Some(self.best.clone());
            self.misses = 0;
        }
        let patience = TUNING_PATIENCE * if self.to_beat.1 < NEARLY_THERE { 2 } else { 1 };
        if persists && self.misses >= patience {
            return self.start_again(context, working);
        }
        let aim = if persists { ATTEMPTS[self.attempt].1 } else { Aim::Behind };
        self.constraint_set.add(context, working, scan, near_miss, aim);
        if persists && self.may_reweigh && !std::mem::take(&mut self.is_fresh) {
            self.constraint_set.tune_weights(context, working);
        }
        self.constraint_set.meet(context, working);
        true
    }

    /// Begins the next attempt, if there is one.
    fn start_again(&mut self, context: &FitContext, working: &mut WorkingPiece) -> bool {
        let faults =
            self.best.failures.iter().filter(|poke| poke.finding.kind == Kind::Skin).count();
        let is_open = |&next: &usize| {
            (self.may_reweigh || ATTEMPTS[next].0 == 0.0) && (next == 1 || faults <= FEW_FAULTS)
        };
        let next = (self.attempt + 1..ATTEMPTS.len()).find(is_open);
        let (Some(shaped), Some(next)) = (&self.shaped, next) else {
            return false;
        };
        shaped.restore(&mut self.constraint_set, working);
        self.is_fresh = true;
        if self.may_reweigh {
            blend_toward_skin_weights(context, working, &shaped.failures, ATTEMPTS[next].0);
        }
        self.constraint_set.drop_for(context.outfit.body(), &skin_points(&shaped.failures));
        self.constraint_set.untuned.clone_from(&working.weights);
        self.attempt = next;
        self.to_beat = (true, f32::INFINITY);
        self.misses = 0;
        true
    }

    fn judge(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan) {
        let standing = (scan.fails, scan.score);
        if standing < (self.to_beat.0, (1.0 - REAL_GAIN) * self.to_beat.1) || !scan.needs_work {
            self.to_beat = standing;
            self.misses = 0;
        } else {
            self.misses += 1;
        }
        // When nothing is left to do, the round stands even if another piece's move has raised its score.
        if standing < self.best.standing || !scan.needs_work {
            self.keep(context, working, scan);
        }
    }

    fn keep(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan) {
        self.best = Snapshot::new(context, &self.constraint_set, working, scan);
    }

    fn give_up(&mut self, context: &FitContext, working: &mut WorkingPiece, scan: &Scan) {
        let points = skin_points(&faults(context, scan));
        if !points.is_empty() {
            self.constraint_set.drop_for(context.outfit.body(), &points);
            self.constraint_set.displacement.nodes.fill(Vec3A::ZERO);
            self.constraint_set.displacement.apply(working);
            self.constraint_set.meet(context, working);
        }
    }
}

fn skin_points(pokes: &[Poke]) -> BTreeSet<usize> {
    pokes
        .iter()
        .filter(|poke| poke.finding.lower.is_none())
        .map(|poke| poke.finding.point)
        .collect()
}
