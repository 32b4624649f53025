//! Moving pieces out, round by round, until nothing pokes in any frame.

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;

use super::demands::{Aim, Ask, Demands};
use super::draft::Draft;
use super::lean::lean;
use super::scan::{FAULT_COST, Poke, Scan, Trial};
use super::stuck::{failures, faults};
use crate::Result;
use crate::check::Kind;
use crate::outfit::MM;
use crate::rig::Weights;

/// The first round also takes cloth this near the skin for a poke: it would be one in a clip that
/// the piece was not fitted to.
const NEAR_MISS: f32 = 0.8 * MM;
const MOST_ROUNDS: usize = 64;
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
    trial: &mut Trial,
    drafts: &mut [Draft],
    scans: Vec<Scan>,
    cap: f32,
    may_reweigh: bool,
) -> Result<Vec<Scan>> {
    if !scans.iter().any(|scan| scan.needs_work) {
        return Ok(scans);
    }
    let body = trial.outfit.body().clone();
    let new = |(draft, scan): (&Draft, &Scan)| {
        Solver::new(
            trial,
            Demands::new(&body, draft, cap),
            draft,
            scan,
            may_reweigh && !draft.is_rigid(),
        )
    };
    let mut solvers: Vec<Solver> = drafts.par_iter().zip(&scans).map(new).collect();

    let mut near_miss = NEAR_MISS * body.scale();
    let mut scans = trial.scan(drafts, near_miss)?;
    for round in 0..MOST_ROUNDS {
        trial.progress.advance(1)?;
        let each = solvers.par_iter_mut().zip(&mut *drafts).zip(&scans);
        let changed =
            each.map(|((solver, draft), scan)| solver.step(trial, draft, scan, round, near_miss));
        if changed.filter(|&has_changed| has_changed).count() == 0 && near_miss == 0.0 {
            break;
        }
        near_miss = 0.0;
        scans = trial.scan(drafts, near_miss)?;
        solvers
            .iter_mut()
            .zip(&*drafts)
            .zip(&scans)
            .for_each(|((solver, draft), scan)| solver.judge(trial, draft, scan));
    }
    scans = undo_what_did_not_help(trial, drafts, &mut solvers, scans)?;

    // What was moved for a point that is still bare is taken back, unless that bares more.
    let stuck: Vec<usize> = scans.iter().map(|scan| faults(trial, scan).len()).collect();
    if stuck.iter().any(|&count| count > 0) {
        for ((solver, draft), scan) in solvers.iter_mut().zip(&mut *drafts).zip(&scans) {
            solver.give_up(trial, draft, scan);
        }
        scans = trial.scan(drafts, 0.0)?;
        for (own, solver) in solvers.iter_mut().enumerate() {
            if stuck[own] > 0 && faults(trial, &scans[own]).len() <= stuck[own] {
                solver.keep(trial, &drafts[own], &scans[own]);
            }
        }
        scans = undo_what_did_not_help(trial, drafts, &mut solvers, scans)?;
    }
    Ok(scans)
}

fn undo_what_did_not_help(
    trial: &mut Trial,
    drafts: &mut [Draft],
    solvers: &mut [Solver],
    scans: Vec<Scan>,
) -> Result<Vec<Scan>> {
    let undone = solvers
        .iter_mut()
        .zip(&mut *drafts)
        .map(|(solver, draft)| solver.best.restore(&mut solver.demands, draft));
    if undone.filter(|&is_undone| is_undone).count() > 0 {
        trial.scan(drafts, 0.0)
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
    asks: Vec<Ask>,
    standing: Standing,
}

impl Snapshot {
    fn new(trial: &Trial, demands: &Demands, draft: &Draft, scan: &Scan) -> Self {
        Self {
            nodes: demands.swell.nodes.clone(),
            weights: draft.weights.clone(),
            failures: failures(trial, scan),
            asks: demands.asks.clone(),
            standing: (scan.fails, scan.score),
        }
    }

    /// False if the draft was so already.
    fn restore(&self, demands: &mut Demands, draft: &mut Draft) -> bool {
        let differs = demands.swell.nodes != self.nodes || draft.weights != self.weights;
        demands.swell.nodes.clone_from(&self.nodes);
        demands.asks.clone_from(&self.asks);
        draft.weights.clone_from(&self.weights);
        demands.swell.apply(draft);
        differs
    }
}

/// One piece's solve. A round that makes things worse is undone in the end, but the next still
/// starts from what it found.
struct Solver {
    demands: Demands,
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
    fn new(trial: &Trial, demands: Demands, draft: &Draft, scan: &Scan, may_reweigh: bool) -> Self {
        let best = Snapshot::new(trial, &demands, draft, scan);
        let to_beat = best.standing;
        Self {
            demands,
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
        trial: &Trial,
        draft: &mut Draft,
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
            return self.start_again(trial, draft);
        }
        let aim = if persists { ATTEMPTS[self.attempt].1 } else { Aim::Behind };
        self.demands.add(trial, draft, scan, near_miss, aim);
        if persists && self.may_reweigh && !std::mem::take(&mut self.is_fresh) {
            self.demands.tune_weights(trial, draft);
        }
        self.demands.meet(trial, draft);
        true
    }

    /// Begins the next attempt, if there is one.
    fn start_again(&mut self, trial: &Trial, draft: &mut Draft) -> bool {
        let faults =
            self.best.failures.iter().filter(|poke| poke.finding.kind == Kind::Skin).count();
        let is_open = |&next: &usize| {
            (self.may_reweigh || ATTEMPTS[next].0 == 0.0) && (next == 1 || faults <= FEW_FAULTS)
        };
        let next = (self.attempt + 1..ATTEMPTS.len()).find(is_open);
        let (Some(shaped), Some(next)) = (&self.shaped, next) else {
            return false;
        };
        shaped.restore(&mut self.demands, draft);
        self.is_fresh = true;
        if self.may_reweigh {
            lean(trial, draft, &shaped.failures, ATTEMPTS[next].0);
        }
        self.demands.drop_for(trial.outfit.body(), &skin_points(&shaped.failures));
        self.demands.untuned.clone_from(&draft.weights);
        self.attempt = next;
        self.to_beat = (true, f32::INFINITY);
        self.misses = 0;
        true
    }

    fn judge(&mut self, trial: &Trial, draft: &Draft, scan: &Scan) {
        let standing = (scan.fails, scan.score);
        if standing < (self.to_beat.0, (1.0 - REAL_GAIN) * self.to_beat.1) || !scan.needs_work {
            self.to_beat = standing;
            self.misses = 0;
        } else {
            self.misses += 1;
        }
        // When nothing is left to do, the round stands even if another piece's move has raised its score.
        if standing < self.best.standing || !scan.needs_work {
            self.keep(trial, draft, scan);
        }
    }

    fn keep(&mut self, trial: &Trial, draft: &Draft, scan: &Scan) {
        self.best = Snapshot::new(trial, &self.demands, draft, scan);
    }

    fn give_up(&mut self, trial: &Trial, draft: &mut Draft, scan: &Scan) {
        let points = skin_points(&faults(trial, scan));
        if !points.is_empty() {
            self.demands.drop_for(trial.outfit.body(), &points);
            self.demands.swell.nodes.fill(Vec3A::ZERO);
            self.demands.swell.apply(draft);
            self.demands.meet(trial, draft);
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
