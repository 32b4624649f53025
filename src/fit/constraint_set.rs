//! What one piece's pokes ask of it, and the shape and weights that answer. The asks are kept from
//! round to round, or what one round covered the next would bare again.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};

use super::displacement::{DisplacementSolver, NodeConstraint, Push};
use super::scan::{FitContext, Poke, Scan};
use super::tune::Tuner;
use super::working_piece::WorkingPiece;
use crate::check::Kind;
use crate::geometry::{Triangle, blend, closest_barycentric, corners};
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
pub(super) struct PoseConstraint {
    pub pose: usize,
    pub face: Triangle,
    /// What morph targets add to its corners in that pose.
    morphed: [Vec3; 3],
    pub barycentric: Vec3,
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

pub(super) struct ConstraintSet {
    pub displacement: DisplacementSolver,
    pub constraints: Vec<PoseConstraint>,
    /// The weights that tuning stays near.
    pub untuned: Vec<Weights>,
    /// For each bone of the draft, the body's bone that carries it, and that bone's inverse at rest.
    carriers: Vec<(usize, Affine3A)>,
}

impl ConstraintSet {
    pub fn new(body: &Body, working: &WorkingPiece, cap: f32) -> Self {
        let own = &working.start.model().skeleton;
        let rest = &body.skeleton().rest().world_from_bone;
        let carrier =
            |bone: usize| own.lineage(bone).find(|&above| above < rest.len()).unwrap_or(0);
        let bones = (0..rest.len()).chain((rest.len()..own.bones().len()).map(carrier));
        let carriers = bones.map(|bone| (bone, rest[bone].inverse())).collect();
        Self {
            displacement: DisplacementSolver::new(body, working, cap),
            constraints: Vec::new(),
            untuned: working.weights.clone(),
            carriers,
        }
    }

    /// Adds an ask for each poke of a scan made with this `near_miss`.
    pub fn add(
        &mut self,
        context: &FitContext,
        working: &WorkingPiece,
        scan: &Scan,
        near_miss: f32,
        aim: Aim,
    ) {
        let own_points = working.point_map_from(&context.outfit.pieces()[working.index]);
        let points = working.points();
        let scale = context.outfit.body().scale();
        let triangles = context.outfit.pieces()[working.index].surface().triangles();
        let clearance = CLEARANCE * scale - near_miss;
        self.constraints.iter_mut().for_each(|constraint| constraint.is_urgent = false);
        for &Poke { finding, pose } in scan.pokes.values() {
            let is_fault = finding.kind == Kind::Skin && finding.depth_mm > context.limit_mm();
            let nearer = finding.nearest_face.filter(|_| {
                is_fault && aim == Aim::Nearest && finding.behind > ASLANT * finding.depth_mm * MM
            });
            let face = corners(&own_points, triangles[nearer.unwrap_or(finding.face) as usize]);
            let posed = self.posed(context, working, &points, pose, face).map(|corner| corner.1);
            let (barycentric, push) = if nearer.is_some() {
                let barycentric = closest_barycentric(posed, finding.position);
                (
                    barycentric,
                    Push::through(
                        blend(&posed, [0, 1, 2], barycentric),
                        finding.position,
                        clearance,
                    ),
                )
            } else {
                let more = if is_fault && aim != Aim::Behind { INSISTENCE * scale } else { 0.0 };
                let barycentric =
                    closest_barycentric(posed, finding.position - finding.normal * finding.behind);
                (barycentric, Push::past(posed, finding.normal, finding.behind, clearance + more))
            };
            let Push { direction, distance, is_grazing } = push;
            let weight = match finding.kind {
                Kind::Skin => POINT_WEIGHT,
                Kind::Area => SAMPLE_WEIGHT,
                Kind::Layer if !is_grazing => LAYER_WEIGHT,
                _ => continue,
            };
            let level = blend(&posed, [0, 1, 2], barycentric).dot(direction) + distance;
            let kind = finding.kind;
            let point = finding.lower.is_none().then_some(finding.point);
            let is_urgent = match kind {
                Kind::Area => scan.fails_on_area,
                Kind::Layer => context.rule.fail_layers && finding.depth_mm > context.limit_mm(),
                _ => is_fault,
            };
            let morphed = morphed(context, working, pose, face);
            self.constraints.push(PoseConstraint {
                pose,
                face,
                morphed,
                barycentric,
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
        self.constraints.retain(|constraint| {
            !constraint.point.is_some_and(|point| {
                skin_points.contains(&point) || constraint.kind == Kind::Area && is_beside(point)
            })
        });
    }

    /// Moves the draft to meet the asks, with the weights it has now.
    pub fn meet(&mut self, context: &FitContext, working: &mut WorkingPiece) {
        let points = working.points();
        let demand = |constraint: &PoseConstraint| {
            let posed = self.posed(context, working, &points, constraint.pose, constraint.face);
            // Each corner's bones turn the push back to rest in their own way.
            let pulls = [0, 1, 2].map(|i| {
                posed[i].0.matrix3.transpose() * constraint.direction * constraint.barycentric[i]
            });
            self.displacement.demand(
                constraint.face,
                pulls,
                constraint.shortfall(&posed),
                constraint.weight,
            )
        };
        let demands: Vec<NodeConstraint> = self.constraints.iter().filter_map(demand).collect();
        self.displacement.meet(&demands.iter().collect::<Vec<_>>(), working);
    }

    /// Shifts the draft's weights to meet the asks that its shape does not.
    pub fn tune_weights(&self, context: &FitContext, working: &mut WorkingPiece) {
        let body = context.outfit.body();
        let tuner = Tuner {
            constraints: &self.constraints,
            posing: &self.posing(context),
            skin: body.surface(),
            points: &working.points(),
            untuned: &self.untuned,
            scale: body.scale(),
        };
        tuner.tune(self.displacement.field(), &mut working.weights);
    }

    fn posing<'a>(&'a self, context: &'a FitContext) -> Posing<'a> {
        Posing { poses: &context.poses, carriers: &self.carriers }
    }

    /// Each corner's matrix from rest, and where that takes it.
    fn posed(
        &self,
        context: &FitContext,
        working: &WorkingPiece,
        points: &[Vec3],
        pose: usize,
        face: Triangle,
    ) -> [(Affine3A, Vec3); 3] {
        let morphed = morphed(context, working, pose, face);
        [0, 1, 2].map(|corner| {
            let point = face[corner] as usize;
            let matrix = match working.is_rigid() {
                true => working.surface().skin.posing(&context.poses[pose], point),
                false => {
                    working.weights[point].blend(|bone| self.posing(context).of_bone(pose, bone))
                }
            };
            (matrix, matrix.transform_point3(points[point] + morphed[corner]))
        })
    }
}

/// How far a face's corners are from their places at rest before they are skinned.
fn morphed(context: &FitContext, working: &WorkingPiece, pose: usize, face: Triangle) -> [Vec3; 3] {
    let rest = &context.poses[0];
    let pose = &context.poses[pose];
    face.map(|point| {
        let offset = |morph: &Morph| {
            morph.positions[point as usize] * (morph.weight(pose) - morph.weight(rest))
        };
        working.surface().morphs.iter().map(offset).sum()
    })
}

impl PoseConstraint {
    /// For a skinned draft with these weights and points.
    pub fn shortfall_with(&self, posing: &Posing, weights: &[Weights], points: &[Vec3]) -> f32 {
        self.shortfall(&[0, 1, 2].map(|corner| {
            let point = self.face[corner] as usize;
            let matrix = weights[point].blend(|bone| posing.of_bone(self.pose, bone));
            (matrix, matrix.transform_point3(points[point] + self.morphed[corner]))
        }))
    }

    fn shortfall(&self, posed: &[(Affine3A, Vec3); 3]) -> f32 {
        self.level
            - (0..3).map(|i| posed[i].1.dot(self.direction) * self.barycentric[i]).sum::<f32>()
    }
}
