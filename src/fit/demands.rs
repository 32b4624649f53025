//! What one piece's pokes ask of it, and the shape and weights that answer. The asks are kept from
//! round to round, or what one round covered the next would bare again.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};

use super::draft::Draft;
use super::scan::{Poke, Scan, Trial};
use super::swell::{Demand, Push, Swell};
use super::tune::Tuner;
use crate::check::Kind;
use crate::geometry::{Triangle, blend, closest_shares, corners};
use crate::outfit::{Body, MM, Morph};
use crate::rig::{Pose, Weights};

/// Where a face is put, outside the point that came through it.
const CLEARANCE: f32 = 2.0 * MM;
/// How much further, for [`Aim::Further`].
const INSISTENCE: f32 = 3.0 * MM;
/// For [`Aim::Nearest`], the face behind is too aslant once it is this many times further off.
const ASLANT: f32 = 1.5;
/// The springs on a skin point, on an area sample and on a lower layer. Skin matters most.
const POINT_WEIGHT: f32 = 300.0;
const SAMPLE_WEIGHT: f32 = 60.0;
const LAYER_WEIGHT: f32 = 40.0;

/// What is asked for a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// That the face behind it come past it.
    Behind,
    /// And some way further. In a crease each face that is cleared leaves the next one behind the
    /// point, and a longer step takes its neighbours along.
    Further,
    /// The same, but of the nearest face if the ray back runs along the cloth and meets it far off.
    Nearest,
}

/// In one pose, a place on a face must reach `level` along `direction`.
#[derive(Clone)]
pub(super) struct Ask {
    pub pose: usize,
    pub face: Triangle,
    /// What morph targets add to its corners in that pose.
    morphed: [Vec3; 3],
    pub shares: Vec3,
    pub direction: Vec3,
    level: f32,
    pub weight: f32,
    kind: Kind,
    /// The skin point it is for; none for a lower layer's.
    pub point: Option<usize>,
    /// Whether it is for something that fails the piece in the latest scan.
    pub is_urgent: bool,
}

/// How each bone of a draft carries it from rest into each pose.
pub(super) struct Posing<'a> {
    pub poses: &'a [Pose],
    carriers: &'a [(usize, Affine3A)],
}

impl Posing<'_> {
    pub fn of_bone(&self, pose: usize, bone: usize) -> Affine3A {
        let (carrier, from_rest) = self.carriers[bone];
        self.poses[pose].world_from_bone[carrier] * from_rest
    }
}

pub(super) struct Demands {
    pub swell: Swell,
    pub asks: Vec<Ask>,
    /// The weights that tuning stays near.
    pub untuned: Vec<Weights>,
    /// For each bone of the draft, the body's bone that carries it, and that bone's inverse at rest.
    carriers: Vec<(usize, Affine3A)>,
}

impl Demands {
    pub fn new(body: &Body, draft: &Draft, cap: f32) -> Self {
        let own = &draft.start.model().skeleton;
        let rest = &body.skeleton().rest().world_from_bone;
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
    pub fn add(&mut self, trial: &Trial, draft: &Draft, scan: &Scan, near_miss: f32, aim: Aim) {
        let own_points = draft.own_points(&trial.outfit.pieces()[draft.index]);
        let points = draft.points();
        let scale = trial.outfit.body().scale();
        let triangles = trial.outfit.pieces()[draft.index].surface().triangles();
        let clearance = CLEARANCE * scale - near_miss;
        self.asks.iter_mut().for_each(|ask| ask.is_urgent = false);
        for &Poke { finding, pose } in scan.pokes.values() {
            let is_fault = finding.kind == Kind::Skin && finding.depth_mm > trial.limit_mm();
            let nearer = finding.nearest_face.filter(|_| {
                is_fault && aim == Aim::Nearest && finding.behind > ASLANT * finding.depth_mm * MM
            });
            let face = corners(&own_points, triangles[nearer.unwrap_or(finding.face) as usize]);
            let posed = self.posed(trial, draft, &points, pose, face).map(|corner| corner.1);
            let (shares, push) = if nearer.is_some() {
                let shares = closest_shares(posed, finding.position);
                (
                    shares,
                    Push::through(blend(&posed, [0, 1, 2], shares), finding.position, clearance),
                )
            } else {
                let more = if is_fault && aim != Aim::Behind { INSISTENCE * scale } else { 0.0 };
                let shares =
                    closest_shares(posed, finding.position - finding.normal * finding.behind);
                (shares, Push::past(posed, finding.normal, finding.behind, clearance + more))
            };
            let Push { direction, distance, is_grazing } = push;
            let weight = match finding.kind {
                Kind::Skin => POINT_WEIGHT,
                Kind::Area => SAMPLE_WEIGHT,
                Kind::Layer if !is_grazing => LAYER_WEIGHT,
                _ => continue,
            };
            let level = blend(&posed, [0, 1, 2], shares).dot(direction) + distance;
            let kind = finding.kind;
            let point = finding.lower.is_none().then_some(finding.point);
            let is_urgent = match kind {
                Kind::Area => scan.fails_on_area,
                Kind::Layer => trial.rule.fail_layers && finding.depth_mm > trial.limit_mm(),
                _ => is_fault,
            };
            let morphed = morphed(trial, draft, pose, face);
            self.asks.push(Ask {
                pose,
                face,
                morphed,
                shares,
                direction,
                level,
                weight,
                kind,
                point,
                is_urgent,
            });
        }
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

    /// Shifts the draft's weights to meet the asks that its shape does not.
    pub fn tune_weights(&self, trial: &Trial, draft: &mut Draft) {
        let body = trial.outfit.body();
        let tuner = Tuner {
            asks: &self.asks,
            posing: &self.posing(trial),
            skin: body.surface(),
            points: &draft.points(),
            untuned: &self.untuned,
            scale: body.scale(),
        };
        tuner.tune(self.swell.field(), &mut draft.weights);
    }

    fn posing<'a>(&'a self, trial: &'a Trial) -> Posing<'a> {
        Posing { poses: &trial.poses, carriers: &self.carriers }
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
        let morphed = morphed(trial, draft, pose, face);
        [0, 1, 2].map(|corner| {
            let point = face[corner] as usize;
            let matrix = match draft.is_rigid() {
                true => draft.surface().skin.posing(&trial.poses[pose], point),
                false => draft.weights[point].blend(|bone| self.posing(trial).of_bone(pose, bone)),
            };
            (matrix, matrix.transform_point3(points[point] + morphed[corner]))
        })
    }
}

/// How far a face's corners are from their places at rest before they are skinned.
fn morphed(trial: &Trial, draft: &Draft, pose: usize, face: Triangle) -> [Vec3; 3] {
    let rest = &trial.poses[0];
    let pose = &trial.poses[pose];
    face.map(|point| {
        let offset = |morph: &Morph| {
            morph.positions[point as usize] * (morph.weight(pose) - morph.weight(rest))
        };
        draft.surface().morphs.iter().map(offset).sum()
    })
}

impl Ask {
    /// For a skinned draft with these weights and points.
    pub fn shortfall_with(&self, posing: &Posing, weights: &[Weights], points: &[Vec3]) -> f32 {
        self.shortfall(&[0, 1, 2].map(|corner| {
            let point = self.face[corner] as usize;
            let matrix = weights[point].blend(|bone| posing.of_bone(self.pose, bone));
            (matrix, matrix.transform_point3(points[point] + self.morphed[corner]))
        }))
    }

    fn shortfall(&self, posed: &[(Affine3A, Vec3); 3]) -> f32 {
        self.level - (0..3).map(|i| posed[i].1.dot(self.direction) * self.shares[i]).sum::<f32>()
    }
}
