//! Changing pieces' shapes and weights, round by round, until nothing pokes and nothing is spoilt.
//!
//! All the pieces are solved together, because moving one changes what comes through another. Each
//! has its own [`Solver`], and a round goes like this:
//!
//! 1. Scan. The check runs over the key poses, and each poke becomes one of the piece's [`Contacts`].
//! 2. Watch. [`Spoiling`] finds the edges that the change so far has stretched or creased.
//! 3. Lower the [`Energy`] of those two, plus that of the change itself.
//!
//! After a few rounds every pose is scanned. That judges the rounds, and the poses that still fail
//! join the key poses. A round can make things worse, so each piece ends as it was when judged best.

mod contacts;
mod energy;
mod spoiling;
mod weight_field;

use std::collections::BTreeSet;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use self::contacts::Contacts;
use self::energy::{Change, Energy};
use self::spoiling::Spoiling;
use self::weight_field::WeightField;
use super::displacement::DisplacementSolver;
use super::posing::Posable;
use super::scan::{FitContext, Scan};
use super::stuck::faults;
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::outfit::MM;
use crate::rig::Weights;

pub(super) fn knob(name: &str, usual: f32) -> f32 {
    std::env::var(format!("K_{name}")).map_or(usual, |text| text.parse().unwrap())
}

/// The first round also takes cloth this near the skin for a poke: it would be one in a clip that
/// the piece was not fitted to.
const NEAR_MISS: f32 = 0.8 * MM;
/// Every pose is scanned after this many rounds, or sooner if the key poses are clean.
const ROUNDS_PER_JUDGING: usize = 3;
/// A bound on the judgings, for a piece that keeps gaining a little.
const MAX_JUDGINGS: usize = 8;
/// Shape alone gets this many rounds, as a piece's weights matter in clips that it is not fitted to.
const SHAPE_ROUNDS: usize = 1;
/// A judging is a gain when it cuts the best score by this share.
const REAL_GAIN: f32 = 0.15;
/// A piece that fails is left after this many judgings in a row with no gain, and one that passes after one.
const PATIENCE: usize = 2;
/// A fit that stretches or creases more than this share of a piece's edges in one pose has spoilt it.
const MAX_SPOILT_SHARE: f32 = 0.01;
/// Edges are held harder from this share, which leaves room for the poses between the key poses.
const AIMED_SPOILT_SHARE: f32 = 0.007;
/// The stiffness with which edges are held at first, and at most. It doubles in each round that leaves too
/// many spoilt.
const FIRST_LIMIT_WEIGHT: f32 = 100.0;
const MAX_LIMIT_WEIGHT: f32 = 6400.0;

/// Solves the working pieces together, given their `scans` in the key poses, and returns their last scans
/// in every pose. No point moves further than `cap` metres, and weights change only if `may_reweigh` is set.
pub(super) fn solve(
    context: &mut FitContext,
    working_pieces: &mut [WorkingPiece],
    scans: &[Scan],
    cap: f32,
    may_reweigh: bool,
) -> Result<Vec<Scan>> {
    let mut solvers: Vec<Solver> = (working_pieces.par_iter())
        .map(|working| Solver::new(context, working, cap, may_reweigh))
        .collect();
    let near_miss = NEAR_MISS * context.outfit.body().scale();
    let near_misses = context.scan_key_poses(working_pieces, near_miss)?;
    let mut scans: Vec<Scan> = (scans.iter().zip(near_misses))
        .map(|(scan, near)| Scan { pokes: near.pokes, clearance: near.clearance, ..scan.clone() })
        .collect();

    for judging in 0..knob("JUDGINGS", MAX_JUDGINGS as f32) as usize {
        let rounds = knob("ROUNDS", ROUNDS_PER_JUDGING as f32) as usize;
        for round in 1..=rounds {
            context.progress.advance(1)?;
            (solvers.par_iter_mut().zip(&mut *working_pieces).zip(&scans))
                .filter(|((solver, _), scan)| solver.has_work(scan))
                .for_each(|((solver, working), scan)| solver.step(context, working, scan));
            if round == rounds {
                break;
            }
            scans = context.scan_key_poses(working_pieces, 0.0)?;
            if !solvers.iter().zip(&scans).any(|(solver, scan)| solver.has_work(scan)) {
                break;
            }
        }
        scans = context.scan_every_pose(working_pieces)?;
        for ((solver, working), scan) in solvers.iter_mut().zip(&*working_pieces).zip(&scans) {
            solver.judge(context, working, scan);
            if knob("LOG", 0.0) > 0.0 { eprintln!("judging {judging}: score {:.0} fails {} faults {} spoilt {:.1} keys {}", scan.score, scan.fails, faults(context, scan).len(), solver.spoilt_share * 1000.0, context.keys.indices().len()); }
        }
        if !solvers.iter().zip(&scans).any(|(solver, scan)| solver.has_work(scan)) {
            break;
        }
    }
    scans = restore_best(context, working_pieces, &mut solvers, scans)?;

    // What was moved for a point that is still bare is taken back, unless that bares more.
    let stuck: Vec<usize> = scans.iter().map(|scan| faults(context, scan).len()).collect();
    if stuck.iter().any(|&count| count > 0) {
        for ((solver, working), scan) in solvers.iter_mut().zip(&mut *working_pieces).zip(&scans) {
            solver.give_up_on_faults(context, working, scan);
        }
        let eased = context.scan_every_pose(working_pieces)?;
        for (own, solver) in solvers.iter_mut().enumerate() {
            let is_spoilt = solver.spoilt_share > MAX_SPOILT_SHARE;
            if stuck[own] > 0 && faults(context, &eased[own]).len() <= stuck[own] && !is_spoilt {
                solver.keep_as_best(&working_pieces[own], &eased[own]);
            }
        }
        scans = restore_best(context, working_pieces, &mut solvers, eased)?;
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
        let Some(best) = &solver.best else { continue };
        has_changed |= working.moves != best.moves || working.weights != best.weights;
        working.moves.clone_from(&best.moves);
        working.weights.clone_from(&best.weights);
        solver.change.clone_from(&best.change);
        solver.change.channels.resize(solver.weight_field.channel_count(), 0.0);
    }
    match &*solvers {
        _ if !has_changed => Ok(scans),
        // A lone piece's scan depends on no other that has changed since.
        [Solver { best: Some(best), .. }] => {
            context.wear(working_pieces)?;
            Ok(vec![best.scan.clone()])
        }
        _ => context.scan_every_pose(working_pieces),
    }
}

/// How well a piece does. Less is better, and each field outranks those after it.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Standing {
    /// The share of the edges that are spoilt, or [`MAX_SPOILT_SHARE`] if it is no more than that.
    spoilt_share: f32,
    fails: bool,
    score: f32,
}

/// A working piece as it was at some judging.
struct Snapshot {
    change: Change,
    moves: Vec<Vec3>,
    weights: Vec<Weights>,
    scan: Scan,
    standing: Standing,
}

/// One piece's solve.
struct Solver {
    displacement: DisplacementSolver,
    /// It has no channels until shape alone has failed.
    weight_field: WeightField,
    change: Change,
    contacts: Contacts,
    spoiling: Spoiling,
    /// The share of the edges that the change spoils, in the worst key pose.
    spoilt_share: f32,
    /// The stiffness with which edges are held to their limits.
    limit_weight: f32,
    may_reweigh: bool,
    rounds: usize,
    /// How many more judgings without a gain the piece is given.
    patience: usize,
    best: Option<Snapshot>,
}

impl Solver {
    fn new(context: &FitContext, working: &WorkingPiece, cap: f32, may_reweigh: bool) -> Self {
        let displacement = DisplacementSolver::new(context.outfit.body(), working, cap);
        let cloth = Posable::new(context, working);
        let mut spoiling = Spoiling::new(context, working);
        Self {
            change: Change { nodes: displacement.nodes.clone(), channels: Vec::new() },
            displacement,
            weight_field: WeightField::fixed(&cloth),
            contacts: Contacts::new(working),
            spoilt_share: spoiling.measure(context, &cloth),
            spoiling,
            limit_weight: knob("LIMIT", FIRST_LIMIT_WEIGHT),
            may_reweigh: may_reweigh && !working.is_rigid(),
            rounds: 0,
            patience: PATIENCE,
            best: None,
        }
    }

    fn has_work(&self, scan: &Scan) -> bool {
        self.patience > 0 && (scan.needs_work || self.spoilt_share > AIMED_SPOILT_SHARE)
    }

    /// Plays one round for the piece, given its latest scan.
    fn step(&mut self, context: &FitContext, working: &mut WorkingPiece, scan: &Scan) {
        let is_spoiling = self.spoilt_share > knob("AIM", AIMED_SPOILT_SHARE);
        if self.may_reweigh
            && self.change.channels.is_empty()
            && (is_spoiling || scan.fails && (self.rounds >= SHAPE_ROUNDS || context.rule.masked))
        {
            let small_islands = &self.displacement.field().small_islands;
            self.weight_field = WeightField::new(context, working, small_islands);
            self.change.channels = vec![0.0; self.weight_field.channel_count()];
        }
        if is_spoiling && self.rounds > 0 {
            self.limit_weight = (2.0 * self.limit_weight).min(knob("MAXLIMIT", MAX_LIMIT_WEIGHT));
        }
        self.rounds += 1;
        self.contacts.add(context, working, &Posable::new(context, working), scan);
        if knob("LOG", 0.0) > 0.0 { eprint!("  score {:.0} faults {} spoilt {:.1}", scan.score, faults(context, scan).len(), self.spoilt_share * 1000.0); }
        for _ in 0..knob("INNER", 1.0) as usize {
        self.lower_energy(context, working);
        }
    }

    fn lower_energy(&mut self, context: &FitContext, working: &mut WorkingPiece) {
        let start = std::time::Instant::now();
        let scale = context.outfit.body().scale();
        let cloth = Posable::new(context, working);
        let demands = self.contacts.demands(&cloth, scale);
        let limits = self.spoiling.limits(scale);
        let fields = (&self.displacement, &self.weight_field);
        Energy::new(context, &cloth, fields, (&demands, &limits), self.limit_weight)
            .lower(&mut self.change);
        self.displacement.clamp(&mut self.change.nodes);
        self.displacement.nodes.clone_from(&self.change.nodes);
        self.displacement.apply(working);
        self.weight_field.apply(&self.change.channels, working);
        let mid = start.elapsed();
        self.spoilt_share = self.spoiling.measure(context, &Posable::new(context, working));
        if knob("LOG", 0.0) > 0.0 { eprintln!(" | demands {} limits {} weight {} nodes {} channels {} {:.0?} {:.0?}", demands.len(), limits.len(), self.limit_weight, self.change.nodes.len(), self.change.channels.len(), mid, start.elapsed() - mid); }
    }

    fn standing(&self, scan: &Scan) -> Standing {
        let spoilt_share = self.spoilt_share.max(MAX_SPOILT_SHARE);
        Standing { spoilt_share, fails: scan.fails, score: scan.score }
    }

    /// Takes in a scan of every pose.
    fn judge(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan) {
        // That scan may have added key poses.
        self.spoilt_share = self.spoiling.measure(context, &Posable::new(context, working));
        let standing = self.standing(scan);
        let best = self.best.as_ref().map(|best| best.standing);
        let is_gain = best
            .is_none_or(|best| standing < Standing { score: (1.0 - REAL_GAIN) * best.score, ..best });
        let is_done = !scan.needs_work && self.spoilt_share <= MAX_SPOILT_SHARE;
        self.patience = match (is_gain || is_done, scan.fails) {
            (true, _) => PATIENCE,
            (false, true) => self.patience.saturating_sub(1),
            (false, false) => 0,
        };
        // When nothing is left to do, the piece stands even if another's move has raised its score.
        if is_done || best.is_none_or(|best| standing < best) {
            self.keep_as_best(working, scan);
        }
    }

    fn keep_as_best(&mut self, working: &WorkingPiece, scan: &Scan) {
        self.best = Some(Snapshot {
            change: self.change.clone(),
            moves: working.moves.clone(),
            weights: working.weights.clone(),
            scan: scan.clone(),
            standing: self.standing(scan),
        });
    }

    /// Solves again from no movement, without the contacts of the points that are still faults.
    fn give_up_on_faults(&mut self, context: &FitContext, working: &mut WorkingPiece, scan: &Scan) {
        let faults = faults(context, scan);
        let points: BTreeSet<usize> = faults.iter().map(|poke| poke.finding.point).collect();
        if !points.is_empty() {
            self.contacts.drop_for(context.outfit.body(), &points);
            self.change.nodes.fill(Vec3A::ZERO);
            self.lower_energy(context, working);
        }
    }
}
