//! Changing pieces' shapes and weights, round by round, until nothing pokes and nothing is spoilt.
//!
//! The pieces of one layer are solved together. Each has its own [`Solver`], and a round goes like this:
//!
//! 1. Each poke of the last scan becomes one of the piece's [`Contacts`], and [`Spoiling`] finds the edges
//!    that the change so far has stretched or creased.
//! 2. The [`Energy`] of those two, plus that of the change itself, is lowered. The weights that it ends
//!    with are kept, and the least movement that meets the contacts with them is then solved for exactly.
//! 3. The check runs over every pose, and judges the round.
//!
//! A contact holds only near where the round began, so a round can make things worse. It is then taken
//! back. The pokes that it made stay on as contacts, and the next round is damped, as Levenberg and
//! Marquardt damp theirs.

mod contacts;
mod energy;
mod weight_field;

use std::collections::BTreeSet;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use self::contacts::Contacts;
use self::energy::{Change, Energy};
use self::weight_field::WeightField;
use super::demand::Demand;
use super::displacement::DisplacementSolver;
use super::posing::Posable;
use super::scan::{FitContext, NEAR_MISS, Scan};
use super::spoiling::{Harm, MAX_SPOILT_SHARE, Spoiling};
use super::stuck::faults;
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::rig::Weights;

/// A bound on the rounds, for a piece that keeps gaining a little.
const MAX_ROUNDS: usize = 30;
/// Shape alone gets this many rounds, as a piece's weights matter in clips that it is not fitted to.
const SHAPE_ROUNDS: usize = 1;
/// What it adds to a score that the piece fails, and that it has any fault: as much as thirty faults, and three.
const FAILURE_COST: f32 = 3000.0;
const FIRST_FAULT_COST: f32 = 300.0;
/// A round is a gain when it cuts the best score by this share.
const REAL_GAIN: f32 = 0.1;
/// A piece with faults is left after this many rounds in a row with no gain, and one with none after this many.
const PATIENCE: usize = 6;
const CLEAN_PATIENCE: usize = 1;
/// A round is taken back once it multiplies the best score by this. A smaller rise is often on the way down.
const SETBACK: f32 = 2.0;
/// A best score counts as at least this there, about five faults: a few more are no sign of a bad step.
const MIN_SETBACK_SCORE: f32 = 500.0;
/// The damping after the first setback, against 1 for the energy's own curvature. Each further setback
/// multiplies it by the factor, and each gain divides it.
const FIRST_DAMPING: f32 = 0.003;
const DAMPING_FACTOR: f32 = 3.0;
/// Edges are held harder from this share, which leaves room for the poses between the key poses.
const AIMED_SPOILT_SHARE: f32 = 0.007;
/// The stiffness with which edges are held at first, and at most. It doubles in each round that leaves too
/// many spoilt.
const FIRST_LIMIT_WEIGHT: f32 = 20.0;
const MAX_LIMIT_WEIGHT: f32 = 6400.0;

/// Solves the working pieces together, and returns their last scans. No point moves further than `cap` metres,
/// and weights change only if `may_reweigh` is set.
pub(super) fn solve(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    cap: f32,
    may_reweigh: bool,
) -> Result<Vec<Scan>> {
    let scans = context.scan_every_pose(working_pieces)?;
    if !scans.iter().any(|scan| scan.needs_work)
        && !working_pieces.iter().any(WorkingPiece::is_reweighed)
    {
        return Ok(scans);
    }
    let near_miss = NEAR_MISS * context.outfit.body().scale();
    let near_misses = context.scan_key_poses(working_pieces, near_miss)?;
    let mut solvers: Vec<Solver> = (working_pieces.par_iter().zip(scans).zip(&near_misses))
        .map(|((working, scan), near_misses)| {
            let mut solver = Solver::new(context, working, scan, cap, may_reweigh);
            solver.contacts.add(context, working, near_misses);
            solver
        })
        .collect();

    for _ in 0..MAX_ROUNDS {
        context.progress.advance(1)?;
        if !play_round(context, working_pieces, &mut solvers)? {
            break;
        }
    }
    for (solver, working) in solvers.iter_mut().zip(&mut *working_pieces) {
        solver.go_back(working);
    }
    let mut scans = settled_scans(context, working_pieces, &solvers)?;

    // What was moved for a point that is still bare is taken back, unless that bares more.
    let stuck_in = |scan: &Scan| if scan.fails { faults(context, scan).len() } else { 0 };
    let stuck: Vec<usize> = scans.iter().map(stuck_in).collect();
    if stuck.iter().any(|&count| count > 0) {
        for (own, solver) in solvers.iter_mut().enumerate().filter(|&(own, _)| stuck[own] > 0) {
            solver.give_up_on_faults(context, &mut working_pieces[own], &scans[own]);
        }
        let eased = context.scan_every_pose(working_pieces)?;
        for (own, solver) in solvers.iter_mut().enumerate() {
            let is_no_worse = faults(context, &eased[own]).len() <= stuck[own]
                && solver.spoilt_share <= MAX_SPOILT_SHARE;
            solver.scan = eased[own].clone();
            if is_no_worse {
                solver.keep_as_best(&working_pieces[own]);
            }
            solver.go_back(&mut working_pieces[own]);
        }
        scans = settled_scans(context, working_pieces, &solvers)?;
    }
    Ok(scans)
}

/// Plays one round for every piece that has work to do. Returns false if none has.
fn play_round(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    solvers: &mut [Solver],
) -> Result<bool> {
    let plays: Vec<bool> = solvers.iter().map(Solver::has_work).collect();
    // A piece that was put back changes what comes through the others, which may give them work.
    let changed: Vec<bool> =
        solvers.iter().zip(&plays).map(|(solver, &plays)| plays || solver.has_gone_back).collect();
    let changes = changed.iter().filter(|&&has_changed| has_changed).count();
    if !plays.contains(&true) && (changes == 0 || solvers.len() == 1) {
        return Ok(false);
    }
    (solvers.par_iter_mut().zip(&mut *working_pieces).zip(&plays))
        .filter(|&(_, &plays)| plays)
        .for_each(|((solver, working), _)| solver.step(context, working));
    let scans = context.scan_every_pose(working_pieces)?;
    for (solver, working) in solvers.iter().zip(&*working_pieces) {
        solver.spoiling.add_worst_pose(context, working);
    }
    let context = &*context;
    (solvers.par_iter_mut().zip(working_pieces).zip(scans).enumerate()).for_each(
        |(own, ((solver, working), scan))| {
            solver.has_gone_back = false;
            solver.is_best_outdated |= changes > usize::from(changed[own]);
            if plays[own] {
                solver.judge(context, working, scan);
            } else {
                solver.take_note(working, scan);
            }
        },
    );
    Ok(true)
}

/// Puts the pieces on as they are, and returns scans that are true of them.
fn settled_scans(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    solvers: &[Solver],
) -> Result<Vec<Scan>> {
    if solvers.len() > 1 && solvers.iter().any(|solver| solver.has_gone_back) {
        return context.scan_every_pose(working_pieces);
    }
    context.wear(working_pieces)?;
    Ok(solvers.iter().map(|solver| solver.scan.clone()).collect())
}

/// How well a piece does. Less is better, and each field outranks those after it.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Standing {
    /// The share of the edges that are spoilt, or [`MAX_SPOILT_SHARE`] if it is no more than that.
    spoilt_share: f32,
    /// The scan's score, with more for failing and for having any fault at all.
    score: f32,
}

impl Standing {
    fn of(scan: &Scan, spoilt_share: f32) -> Self {
        let extra = FAILURE_COST * f32::from(scan.fails)
            + FIRST_FAULT_COST * f32::from(scan.has_faults)
            + FAILURE_COST * f32::from(scan.is_torn);
        Self { spoilt_share: spoilt_share.max(MAX_SPOILT_SHARE), score: scan.score + extra }
    }
}

/// A working piece as it was after some round.
struct Snapshot {
    change: Change,
    moves: Vec<Vec3>,
    weights: Vec<Weights>,
    scan: Scan,
    spoilt_share: f32,
}

/// One piece's solve.
struct Solver {
    displacement: DisplacementSolver,
    /// It has no channels until shape alone has failed.
    weight_field: WeightField,
    change: Change,
    contacts: Contacts,
    spoiling: Spoiling,
    /// The scan of the piece as it is now.
    scan: Scan,
    /// The share of the edges that the change spoils, in the worst key pose.
    spoilt_share: f32,
    /// The stiffness with which edges are held to their limits.
    limit_weight: f32,
    damping: f32,
    may_reweigh: bool,
    rounds: usize,
    rounds_without_gain: usize,
    best: Snapshot,
    /// Whether another piece has changed since the best was scanned.
    is_best_outdated: bool,
    /// Whether the piece has been put back to its best since the last scan.
    has_gone_back: bool,
}

impl Solver {
    fn new(
        context: &FitContext,
        working: &WorkingPiece,
        mut scan: Scan,
        cap: f32,
        may_reweigh: bool,
    ) -> Self {
        let displacement = DisplacementSolver::new(context.outfit.body(), working, cap);
        let cloth = Posable::new(context, working);
        let mut spoiling = Spoiling::new(context, working);
        let Harm { spoilt_share, is_torn, .. } = spoiling.measure(context, &cloth);
        scan.note_tear(is_torn);
        let change = Change { nodes: displacement.nodes.clone(), channels: Vec::new() };
        Self {
            best: Snapshot {
                change: change.clone(),
                moves: working.moves.clone(),
                weights: working.weights.clone(),
                scan: scan.clone(),
                spoilt_share,
            },
            change,
            displacement,
            weight_field: WeightField::fixed(&cloth),
            contacts: Contacts::new(working, &scan),
            spoiling,
            scan,
            spoilt_share,
            limit_weight: FIRST_LIMIT_WEIGHT,
            damping: 0.0,
            may_reweigh: may_reweigh && !working.is_rigid(),
            rounds: 0,
            rounds_without_gain: 0,
            is_best_outdated: false,
            has_gone_back: false,
        }
    }

    fn has_work(&self) -> bool {
        let is_spoilt = self.spoilt_share > MAX_SPOILT_SHARE;
        let patience =
            if self.best.scan.is_faulty() || is_spoilt { PATIENCE } else { CLEAN_PATIENCE };
        self.rounds_without_gain < patience && (self.scan.needs_work || is_spoilt)
    }

    /// Changes the piece to meet its latest scan.
    fn step(&mut self, context: &FitContext, working: &mut WorkingPiece) {
        let is_spoiling = self.spoilt_share > AIMED_SPOILT_SHARE;
        // Under masks, weights come before shape: that is what changes the piece least.
        let has_shape_failed =
            self.scan.is_faulty() && (self.rounds >= SHAPE_ROUNDS || context.rule.masked);
        if self.may_reweigh && self.change.channels.is_empty() && (is_spoiling || has_shape_failed)
        {
            let small_islands = &self.displacement.field().small_islands;
            self.weight_field = WeightField::new(context, working, small_islands);
            self.change.channels = vec![0.0; self.weight_field.channel_count()];
        }
        self.rounds += 1;
        self.contacts.add(context, working, &self.scan);
        self.lower_energy(context, working, self.damping);
    }

    /// Takes in the scan that follows a round, and takes the round back if it did much harm.
    fn judge(&mut self, context: &FitContext, working: &mut WorkingPiece, scan: Scan) {
        self.scan = scan;
        let harm = self.spoiling.measure(context, &Posable::new(context, working));
        self.spoilt_share = harm.spoilt_share;
        self.scan.note_tear(harm.is_torn);
        if harm.spoilt_share > AIMED_SPOILT_SHARE || harm.is_torn {
            self.limit_weight = (2.0 * self.limit_weight).min(MAX_LIMIT_WEIGHT);
        }
        let now = Standing::of(&self.scan, self.spoilt_share);
        let best = Standing::of(&self.best.scan, self.best.spoilt_share);
        let is_gain =
            now < Standing { score: best.score - REAL_GAIN * self.best.scan.score, ..best };
        self.rounds_without_gain = if is_gain { 0 } else { self.rounds_without_gain + 1 };
        if is_gain {
            self.damping /= DAMPING_FACTOR;
        }

        // Once the layers under it have moved, only the skin tells whether a piece has got worse.
        let skin_standing =
            |standing: Standing, scan: &Scan| (standing.spoilt_share, scan.skin_cost);
        let is_as_good = self.is_best_outdated
            && skin_standing(now, &self.scan) <= skin_standing(best, &self.best.scan);
        let is_done = !self.scan.needs_work && self.spoilt_share <= MAX_SPOILT_SHARE;
        if now < best || is_as_good || is_done {
            self.keep_as_best(working);
        } else if self.scan.score > SETBACK * self.best.scan.score.max(MIN_SETBACK_SCORE)
            && now.spoilt_share >= best.spoilt_share
        {
            self.contacts.add(context, working, &self.scan);
            self.damping = (DAMPING_FACTOR * self.damping).max(FIRST_DAMPING);
            self.go_back(working);
        } else if !self.has_work() {
            self.go_back(working);
        }
    }

    /// Takes in a scan after a round in which only other pieces changed.
    fn take_note(&mut self, working: &WorkingPiece, mut scan: Scan) {
        scan.note_tear(self.scan.is_torn);
        if scan.is_faulty() && !self.scan.is_faulty() || scan.fails && !self.scan.fails {
            self.rounds_without_gain = 0;
        }
        self.scan = scan;
        self.keep_as_best(working);
    }

    /// Puts the piece back as it was at its best.
    fn go_back(&mut self, working: &mut WorkingPiece) {
        let best = &self.best;
        self.has_gone_back |= working.moves != best.moves || working.weights != best.weights;
        working.moves.clone_from(&best.moves);
        working.weights.clone_from(&best.weights);
        self.change.clone_from(&best.change);
        self.change.channels.resize(self.weight_field.channel_count(), 0.0);
        self.scan = best.scan.clone();
        self.spoilt_share = best.spoilt_share;
    }

    fn lower_energy(&mut self, context: &FitContext, working: &mut WorkingPiece, damping: f32) {
        let scale = context.outfit.body().scale();
        let cloth = Posable::new(context, working);
        let demands = self.contacts.demands(&cloth, scale);
        let limits = self.spoiling.limits(scale);
        let fields = (&self.displacement, &self.weight_field);
        let is_reweighing = !self.change.channels.is_empty();
        if is_reweighing {
            Energy::new(context, &cloth, fields, (&demands, &limits), self.limit_weight)
                .lower(&mut self.change, damping);
            self.displacement.clamp(&mut self.change.nodes);
            self.weight_field.apply(&self.change.channels, working);
        }
        self.displacement.nodes.clone_from(&self.change.nodes);
        self.displacement.apply(working);

        // The search stops short of the least energy, and what it leaves is cloth that stands off for nothing.
        // The exact solve knows nothing of damping or of edges, though, so it would undo what those hold back.
        let is_held_back = damping > 0.0 || self.limit_weight > FIRST_LIMIT_WEIGHT;
        if is_reweighing && is_held_back {
            return;
        }
        let cloth = Posable::new(context, working);
        let on_nodes = |demand: &Demand| demand.on_nodes(&cloth, &self.displacement);
        let constraints = Vec::from_iter(demands.iter().filter_map(on_nodes));
        self.displacement.meet(&Vec::from_iter(&constraints), working);
        self.change.nodes.clone_from(&self.displacement.nodes);
    }

    fn keep_as_best(&mut self, working: &WorkingPiece) {
        self.is_best_outdated = false;
        self.best = Snapshot {
            change: self.change.clone(),
            moves: working.moves.clone(),
            weights: working.weights.clone(),
            scan: self.scan.clone(),
            spoilt_share: self.spoilt_share,
        };
    }

    /// Solves again from no movement, without the contacts of the points that are still faults.
    fn give_up_on_faults(&mut self, context: &FitContext, working: &mut WorkingPiece, scan: &Scan) {
        let faults = faults(context, scan);
        let points: BTreeSet<usize> = faults.iter().map(|poke| poke.finding.point).collect();
        self.contacts.drop_for(context.outfit.body(), &points);
        self.change.nodes.fill(Vec3A::ZERO);
        self.lower_energy(context, working, 0.0);
        self.spoilt_share =
            self.spoiling.measure(context, &Posable::new(context, working)).spoilt_share;
    }
}
