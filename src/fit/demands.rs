//! What one piece's pokes ask of it, and the shape and weights that answer. The asks are kept from
//! round to round, or what one round covered the next would bare again.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};

use super::draft::Draft;
use super::scan::{Poke, Scan, Trial};
use super::swell::{Demand, Push, Swell};
use super::weigh::difference;
use crate::check::Kind;
use crate::geometry::{PointGrid, Triangle, blend, closest_shares, corners};
use crate::outfit::{Body, MM};
use crate::rig::Weights;

/// Where a face is put, outside the point that came through it.
const CLEARANCE: f32 = 2.0 * MM;
/// The springs on a skin point, on an area sample and on a lower layer. Skin matters most.
const POINT_WEIGHT: f32 = 300.0;
const SAMPLE_WEIGHT: f32 = 60.0;
const LAYER_WEIGHT: f32 = 40.0;

/// Weights are tuned for what shape leaves more than this short of its clearance.
const TUNED_SHORTFALL: f32 = 1.5 * MM;
/// Weights are no use where shifting all of them would move the face less than this.
const LEAST_LEVERAGE: f32 = 15.0 * MM;
/// The most that one ask shifts a weight in one pass, and the passes in a round.
const MOST_SHIFT: f32 = 0.03;
const TUNING_PASSES: usize = 12;
/// Tuning changes no more than this share of a point's weights. Past it, cloth passes by leaving its limb.
const MOST_DRIFT: f32 = 0.8;
/// Points this near a tuned one, such as its inner wall, are tuned with it.
const TUNED_TOGETHER: f32 = 14.0 * MM;

/// In one pose, a place on a face must reach `level` along `direction`.
struct Ask {
    pose: usize,
    face: Triangle,
    shares: Vec3,
    direction: Vec3,
    level: f32,
    weight: f32,
    kind: Kind,
    /// The skin point it is for; none for a lower layer's.
    point: Option<usize>,
}

pub(super) struct Demands {
    pub swell: Swell,
    asks: Vec<Ask>,
    untuned: Vec<Weights>,
    /// For each bone of the draft, the body's bone that carries it, and that bone's inverse at rest.
    carriers: Vec<(usize, Affine3A)>,
}

impl Demands {
    pub fn new(body: &Body, draft: &Draft, cap: f32) -> Self {
        let (own, rest) = (&draft.start.model().skeleton, &body.skeleton().rest().world_from_bone);
        let carrier =
            |bone: usize| own.lineage(bone).find(|&above| above < rest.len()).unwrap_or(0);
        let bones = (0..rest.len()).chain((rest.len()..own.bones().len()).map(carrier));
        let carriers = bones.map(|bone| (bone, rest[bone].inverse())).collect();
        Self {
            swell: Swell::new(body, draft, cap),
            asks: Vec::new(),
            untuned: draft.weights.clone(),
            carriers,
        }
    }

    /// Adds an ask for each poke of a scan made with this `near_miss`.
    pub fn add(&mut self, trial: &Trial, draft: &Draft, scan: &Scan, near_miss: f32) {
        let (own_points, points) =
            (draft.own_points(&trial.outfit.pieces()[draft.index]), draft.points());
        let clearance = CLEARANCE * trial.outfit.body().scale() - near_miss;
        for &Poke { finding, pose } in scan.pokes.values() {
            let triangles = trial.outfit.pieces()[draft.index].surface().triangles();
            let face = corners(&own_points, triangles[finding.face as usize]);
            let posed = self.posed(trial, draft, &points, pose, face).map(|corner| corner.1);
            let shares = closest_shares(posed, finding.position - finding.normal * finding.behind);
            let Push { direction, distance, is_grazing } =
                Push::past(posed, finding.normal, finding.behind, clearance);
            let weight = match finding.kind {
                Kind::Skin => POINT_WEIGHT,
                Kind::Area => SAMPLE_WEIGHT,
                Kind::Layer if !is_grazing => LAYER_WEIGHT,
                _ => continue,
            };
            let level = blend(&posed, [0, 1, 2], shares).dot(direction) + distance;
            let point = finding.lower.is_none().then_some(finding.point);
            self.asks.push(Ask {
                pose,
                face,
                shares,
                direction,
                level,
                weight,
                kind: finding.kind,
                point,
            });
        }
    }

    pub fn count(&self) -> usize {
        self.asks.len()
    }

    pub fn forget_since(&mut self, count: usize) {
        self.asks.truncate(count);
    }

    /// Drops the asks for these skin points, and for the area in the triangles round them.
    pub fn drop_for(&mut self, body: &Body, skin_points: &BTreeSet<usize>) {
        let is_beside =
            |point| body.surface().graph().around(point).any(|near| skin_points.contains(&near));
        self.asks.retain(|ask| {
            !ask.point.is_some_and(|point| {
                skin_points.contains(&point) || ask.kind == Kind::Area && is_beside(point)
            })
        });
    }

    /// Moves the draft to meet the asks, with the weights it has now.
    pub fn meet(&mut self, trial: &Trial, draft: &mut Draft) {
        let points = draft.points();
        let demand = |ask: &Ask| {
            let posed = self.posed(trial, draft, &points, ask.pose, ask.face);
            // Each corner's bones turn the push back to rest in their own way.
            let pulls =
                [0, 1, 2].map(|i| posed[i].0.matrix3.transpose() * ask.direction * ask.shares[i]);
            self.swell.demand(ask.face, pulls, ask.shortfall(&posed), ask.weight)
        };
        let demands: Vec<Demand> = self.asks.iter().filter_map(demand).collect();
        self.swell.meet(&demands.iter().collect::<Vec<_>>(), draft);
    }

    /// Shifts weight between the bones of the cloth and of the skin under it, as little as meets
    /// the asks that shape could not. With its position fixed, a posed point is linear in its weights.
    pub fn tune_weights(&self, trial: &Trial, draft: &mut Draft) {
        let (body, points) = (trial.outfit.body(), draft.points());
        let reach = TUNED_TOGETHER * body.scale();
        let near = PointGrid::new(reach, &points);
        for _ in 0..TUNING_PASSES {
            for ask in &self.asks {
                let posed = self.posed(trial, draft, &points, ask.pose, ask.face);
                let shortfall = ask.shortfall(&posed);
                if shortfall < TUNED_SHORTFALL * body.scale() {
                    continue;
                }
                let of_skin =
                    ask.point.map(|point| body.surface().weights(point)).unwrap_or_default();
                let slopes = [0, 1, 2]
                    .map(|i| self.slopes(trial, ask, i, &draft.weights, &of_skin, &points));
                let leverage: f32 = slopes.iter().flatten().map(|slope| slope.1 * slope.1).sum();
                if leverage.sqrt() < LEAST_LEVERAGE * body.scale() {
                    continue;
                }
                let step = (shortfall / leverage).min(MOST_SHIFT / leverage.sqrt());
                for (&corner, slopes) in ask.face.iter().zip(&slopes) {
                    near.for_each_near(points[corner as usize], |point, distance| {
                        let (weights, step) =
                            (&mut draft.weights[point as usize], step * (1.0 - distance / reach));
                        let others = weights
                            .iter()
                            .filter(|pair| slopes.iter().all(|slope| slope.0 != pair.0));
                        let shifted = slopes
                            .iter()
                            .map(|&(bone, slope)| (bone, weights.on(bone) + step * slope));
                        let tuned = Weights::new(shifted.chain(others)).four();
                        let drift = |weights| difference(weights, &self.untuned[point as usize]);
                        if drift(&tuned) <= MOST_DRIFT.max(drift(weights)) {
                            *weights = tuned;
                        }
                    });
                }
            }
        }
    }

    /// For one corner, how much nearer each bone would bring an ask than the corner's bones do on average.
    fn slopes(
        &self,
        trial: &Trial,
        ask: &Ask,
        corner: usize,
        weights: &[Weights],
        of_skin: &Weights,
        points: &[Vec3],
    ) -> Vec<(usize, f32)> {
        let point = ask.face[corner] as usize;
        let height = |bone: usize| {
            self.posing(trial, ask.pose, bone).transform_point3(points[point]).dot(ask.direction)
        };
        let now: f32 = weights[point].iter().map(|(bone, weight)| weight * height(bone)).sum();
        let new = of_skin
            .iter()
            .filter(|&(bone, _)| weights[point].on(bone) == 0.0 && height(bone) > now);
        let mut slopes: Vec<(usize, f32)> =
            weights[point].iter().chain(new).map(|(bone, _)| (bone, height(bone))).collect();
        let mean = slopes.iter().map(|slope| slope.1).sum::<f32>() / slopes.len() as f32;
        slopes.iter_mut().for_each(|slope| slope.1 = (slope.1 - mean) * ask.shares[corner]);
        slopes
    }

    fn posing(&self, trial: &Trial, pose: usize, bone: usize) -> Affine3A {
        let (carrier, from_rest) = self.carriers[bone];
        trial.poses[pose].world_from_bone[carrier] * from_rest
    }

    /// Each corner's matrix from rest, and where that takes it.
    fn posed(
        &self,
        trial: &Trial,
        draft: &Draft,
        points: &[Vec3],
        pose: usize,
        face: Triangle,
    ) -> [(Affine3A, Vec3); 3] {
        face.map(|point| {
            let point = point as usize;
            let matrix = match draft.is_rigid() {
                true => draft.surface().skin.posing(&trial.poses[pose], point),
                false => draft.weights[point].blend(|bone| self.posing(trial, pose, bone)),
            };
            (matrix, matrix.transform_point3(points[point]))
        })
    }
}

impl Ask {
    fn shortfall(&self, posed: &[(Affine3A, Vec3); 3]) -> f32 {
        self.level - (0..3).map(|i| posed[i].1.dot(self.direction) * self.shares[i]).sum::<f32>()
    }
}
