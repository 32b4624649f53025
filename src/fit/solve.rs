//! Moving pieces out, round by round, until nothing pokes in any frame.

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;

use super::demands::Demands;
use super::draft::Draft;
use super::lean::lean;
use super::scan::{Poke, Scan, Trial};
use super::stuck::{failures, faults};
use crate::Result;
use crate::outfit::MM;
use crate::rig::Weights;

/// The first round also takes cloth this near the skin for a poke: it would be one in a clip that
/// the piece was not fitted to.
const NEAR_MISS: f32 = 0.8 * MM;
const MOST_ROUNDS: usize = 16;
/// Shape alone gets this many rounds. If the piece still fails, its weights are tuned as well.
const SHAPE_ROUNDS: usize = 2;
/// A round gains when it cuts the score by this share. After the first number of rounds in a row
/// that do not, a failing piece has its weights leaned and any other is done; after the second, all are.
const REAL_GAIN: f32 = 0.05;
const PATIENCE: usize = 2;
const LAST_PATIENCE: usize = 9;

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
    let undone =
        solvers.iter_mut().zip(&mut *drafts).map(|(solver, draft)| solver.restore_best(draft));
    if undone.filter(|&is_undone| is_undone).count() > 0 {
        trial.scan(drafts, 0.0)
    } else {
        Ok(scans)
    }
}

/// One piece's solve. A round that makes things worse is undone in the end, but the next still
/// starts from what it found.
struct Solver {
    demands: Demands,
    may_reweigh: bool,
    /// Rounds since one gained.
    misses: usize,
    best_nodes: Vec<Vec3A>,
    best_weights: Vec<Weights>,
    best_failures: Vec<Poke>,
    /// How many asks there were then.
    best_asks: usize,
    /// Whether it failed, and its score.
    best: (bool, f32),
}

impl Solver {
    fn new(trial: &Trial, demands: Demands, draft: &Draft, scan: &Scan, may_reweigh: bool) -> Self {
        let (best_nodes, best_weights) = (demands.swell.nodes.clone(), draft.weights.clone());
        Self {
            demands,
            may_reweigh,
            misses: 0,
            best_nodes,
            best_weights,
            best_failures: failures(trial, scan),
            best_asks: 0,
            best: (scan.fails, scan.score),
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
        let reweighs = self.may_reweigh && self.best.0;
        if !scan.needs_work || self.misses >= if reweighs { LAST_PATIENCE } else { PATIENCE } {
            return false;
        }
        if reweighs && self.misses % (PATIENCE + 1) == PATIENCE {
            // Pushing got nowhere, so this starts again from the best, a step further each time.
            self.restore_best(draft);
            self.demands.forget_since(self.best_asks);
            self.demands.drop_for(trial.outfit.body(), &skin_points(&self.best_failures));
            for _ in 0..=self.misses / (PATIENCE + 1) {
                lean(trial, draft, &self.best_failures);
            }
            return true;
        }
        self.demands.add(trial, draft, scan, near_miss);
        if reweighs && round >= SHAPE_ROUNDS {
            self.demands.tune_weights(trial, draft);
        }
        self.demands.meet(trial, draft);
        true
    }

    fn judge(&mut self, trial: &Trial, draft: &Draft, scan: &Scan) {
        let has_gained = (scan.fails, scan.score) < (self.best.0, (1.0 - REAL_GAIN) * self.best.1);
        self.misses = if has_gained || !scan.needs_work { 0 } else { self.misses + 1 };
        // When nothing is left to do, the round stands even if another piece's move has raised its score.
        if (scan.fails, scan.score) < self.best || !scan.needs_work {
            self.keep(trial, draft, scan);
        }
    }

    fn keep(&mut self, trial: &Trial, draft: &Draft, scan: &Scan) {
        self.best = (scan.fails, scan.score);
        (self.best_failures, self.best_asks) = (failures(trial, scan), self.demands.count());
        self.best_nodes.clone_from(&self.demands.swell.nodes);
        self.best_weights.clone_from(&draft.weights);
    }

    /// False if the draft is at its best already.
    fn restore_best(&mut self, draft: &mut Draft) -> bool {
        let swell = &mut self.demands.swell;
        let differs = swell.nodes != self.best_nodes || draft.weights != self.best_weights;
        swell.nodes.clone_from(&self.best_nodes);
        draft.weights.clone_from(&self.best_weights);
        swell.apply(draft);
        differs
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
