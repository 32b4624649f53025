//! Moving pieces out, round by round, until nothing pokes in any frame.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::draft::Draft;
use super::scan::{Poke, Scan, Trial};
use super::swell::{Demand, Push, Swell};
use crate::Result;
use crate::check::Kind;
use crate::geometry::closest_shares;
use crate::outfit::MM;

/// Where a face is put, outside the point that came through it.
const CLEARANCE: f32 = 2.5 * MM;
/// The first rounds also take cloth this near the skin for a poke: it would be one in a clip that
/// the piece was not fitted to.
const NEAR_MISS: f32 = 1.0 * MM;
const NEAR_MISS_ROUNDS: usize = 3;
const EXACT_ROUNDS: usize = 8;
/// After this many rounds in a row that did not help, no more are tried.
const PATIENCE: usize = 3;
/// The springs on a skin point, on an area sample and on a lower layer. Skin matters most.
const POINT_WEIGHT: f32 = 150.0;
const SAMPLE_WEIGHT: f32 = 40.0;
const LAYER_WEIGHT: f32 = 20.0;

/// One piece's solve.
struct Solver {
    swell: Swell,
    /// Each with the skin point it is for. They are kept from round to round, or what one round
    /// covered the next would bare again.
    demands: Vec<(Option<usize>, Demand)>,
    /// Skin points that nothing more is asked for.
    given_up: BTreeSet<usize>,
}

/// Solves the drafts together, given their exact `scans`, and returns their last. `cap` is in metres.
pub(super) fn solve(
    trial: &mut Trial,
    drafts: &mut [Draft],
    scans: Vec<Scan>,
    cap: f32,
) -> Result<Vec<Scan>> {
    if scans.iter().all(|scan| scan.pokes.is_empty()) {
        return Ok(scans);
    }
    let body = trial.outfit.body().clone();
    let new_solver = |draft: &Draft| Solver {
        swell: Swell::new(&body, draft, cap),
        demands: Vec::new(),
        given_up: BTreeSet::new(),
    };
    let solvers = drafts.par_iter().map(new_solver).collect();
    let mut solve = Solve { trial, drafts, solvers };
    let unmoved = solve.nodes();

    solve.rounds(NEAR_MISS * body.scale(), NEAR_MISS_ROUNDS)?;
    let mut last = solve.rounds(0.0, EXACT_ROUNDS)?;
    if solve.give_up_on_faults(&last) {
        last = solve.rounds(0.0, EXACT_ROUNDS / 2)?;
    }
    if total(&last) > total(&scans) {
        solve.restore(unmoved)?;
        return Ok(scans);
    }
    Ok(last)
}

fn total(scans: &[Scan]) -> f32 {
    scans.iter().map(|scan| scan.score).sum()
}

struct Solve<'a, 'b> {
    trial: &'a mut Trial<'b>,
    drafts: &'a mut [Draft],
    solvers: Vec<Solver>,
}

impl Solve<'_, '_> {
    /// Leaves the drafts as the best round had them, and returns its scans. A round that made
    /// things worse is undone, but what it found still informs the next.
    fn rounds(&mut self, near_miss: f32, most: usize) -> Result<Vec<Scan>> {
        let mut scans = self.trial.scan(self.drafts, near_miss)?;
        let (mut best, mut misses) = ((self.nodes(), scans.clone()), 0);
        for _ in 0..most {
            self.trial.progress.advance(1)?;
            let trial = &*self.trial;
            let each = self.solvers.par_iter_mut().zip(&mut *self.drafts).zip(&scans);
            let moved =
                each.map(|((solver, draft), scan)| solver.answer(trial, draft, scan, near_miss));
            if moved.filter(|&has_moved| has_moved).count() == 0 {
                break;
            }
            scans = self.trial.scan(self.drafts, near_miss)?;
            if total(&scans) < total(&best.1) {
                (best, misses) = ((self.nodes(), scans.clone()), 0);
            } else {
                misses += 1;
            }
            if misses == PATIENCE {
                break;
            }
        }
        if misses > 0 {
            self.restore(best.0)?;
        }
        Ok(best.1)
    }

    /// Takes back whatever was moved for the points that are still faults. False if there are none.
    fn give_up_on_faults(&mut self, scans: &[Scan]) -> bool {
        let limit_mm = self.trial.limit_mm();
        let mut any = false;
        for ((solver, draft), scan) in self.solvers.iter_mut().zip(&mut *self.drafts).zip(scans) {
            let findings = scan.pokes.values().map(|poke| poke.finding);
            let faults =
                findings.filter(|found| found.kind == Kind::Skin && found.depth_mm > limit_mm);
            solver.given_up = faults.map(|fault| fault.point).collect();
            if !solver.given_up.is_empty() {
                let given_up = &solver.given_up;
                solver
                    .demands
                    .retain(|(point, _)| !point.is_some_and(|point| given_up.contains(&point)));
                solver.swell.nodes.fill(Vec3A::ZERO);
                solver.meet(draft);
                any = true;
            }
        }
        any
    }

    fn nodes(&self) -> Vec<Vec<Vec3A>> {
        self.solvers.iter().map(|solver| solver.swell.nodes.clone()).collect()
    }

    fn restore(&mut self, nodes: Vec<Vec<Vec3A>>) -> Result<()> {
        for ((solver, draft), nodes) in self.solvers.iter_mut().zip(&mut *self.drafts).zip(nodes) {
            solver.swell.nodes = nodes;
            solver.swell.apply(draft);
        }
        self.trial.wear(self.drafts)
    }
}

impl Solver {
    /// Adds a demand for each poke and meets them all. False if there was none to add.
    fn answer(&mut self, trial: &Trial, draft: &mut Draft, scan: &Scan, near_miss: f32) -> bool {
        let own_points = draft.own_points(&trial.outfit.pieces()[draft.index]);
        let clearance = CLEARANCE * trial.outfit.body().scale() - near_miss;
        let before = self.demands.len();
        for poke in scan.pokes.values() {
            let point = poke.finding.lower.is_none().then_some(poke.finding.point);
            if !point.is_some_and(|point| self.given_up.contains(&point)) {
                let demand = self.demand(trial, poke, &own_points, clearance);
                self.demands.extend(demand.map(|demand| (point, demand)));
            }
        }
        let has_more = self.demands.len() > before;
        if has_more {
            self.meet(draft);
        }
        has_more
    }

    fn meet(&mut self, draft: &mut Draft) {
        let demands: Vec<&Demand> = self.demands.iter().map(|pair| &pair.1).collect();
        self.swell.meet(&demands, draft);
    }

    fn demand(
        &self,
        trial: &Trial,
        poke: &Poke,
        own_points: &[u32],
        clearance: f32,
    ) -> Option<Demand> {
        let (finding, pose) = (&poke.finding, &trial.poses[poke.pose]);
        let surface = trial.outfit.pieces()[finding.piece].surface();
        let triangle = surface.triangles()[finding.face as usize];
        let posing: [Affine3A; 3] = triangle.map(|point| surface.skin.posing(pose, point as usize));
        let face =
            [0, 1, 2].map(|i| posing[i].transform_point3(surface.points()[triangle[i] as usize]));
        let shares = closest_shares(face, finding.position - finding.normal * finding.behind);
        let push = Push::past(face, finding.normal, finding.behind, clearance);
        // Each corner's bones turn the push back to rest in their own way.
        let pulls: [Vec3; 3] =
            [0, 1, 2].map(|i| posing[i].matrix3.transpose() * push.direction * shares[i]);
        let weight = match finding.kind {
            Kind::Skin => POINT_WEIGHT,
            Kind::Area => SAMPLE_WEIGHT,
            _ => LAYER_WEIGHT,
        };
        self.swell.demand(
            triangle.map(|point| own_points[point as usize]),
            pulls,
            push.distance,
            weight,
        )
    }
}
