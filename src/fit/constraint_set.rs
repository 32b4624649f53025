//! The constraints that one piece's pokes put on it, and the shape and weights that meet them.
//! Constraints are kept from round to round, or what one round covered the next would bare again.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};

use super::constraint::{Aim, Carrier, PoseConstraint, Posing};
use super::displacement::{DisplacementSolver, NodeConstraint, Push};
use super::scan::{FitContext, Poke, Scan};
use super::tune::Tuner;
use super::working_piece::WorkingPiece;
use crate::check::Kind;
use crate::geometry::{Triangle, blend, closest_barycentric, corners};
use crate::outfit::{Body, MM, SurfaceMorph};
use crate::rig::Weights;

/// How far outside the point that came through it a face is put.
const CLEARANCE: f32 = 2.0 * MM;
/// How much further a face is put for [`Aim::Further`].
const FURTHER_CLEARANCE: f32 = 3.0 * MM;
/// For [`Aim::Nearest`], the face behind is too aslant once it is this many times further off.
const ASLANT_RATIO: f32 = 1.5;
/// The springs on a skin point, on an area sample and on a lower layer. Skin matters most.
const POINT_WEIGHT: f32 = 300.0;
const SAMPLE_WEIGHT: f32 = 60.0;
const LAYER_WEIGHT: f32 = 40.0;

/// One piece's constraints, and the solver that moves the piece to meet them.
pub(super) struct ConstraintSet {
    pub displacement: DisplacementSolver,
    pub constraints: Vec<PoseConstraint>,
    /// The weights that tuning stays near.
    pub untuned: Vec<Weights>,
    /// One for each bone of the working piece.
    carriers: Vec<Carrier>,
}

/// One face of a working piece in one pose.
struct PosedFace {
    /// Each corner's matrix from the world at rest to the posed world.
    matrices: [Affine3A; 3],
    corners: [Vec3; 3],
}

impl ConstraintSet {
    /// An empty set for a piece that may move up to `cap` metres from where it is now.
    pub fn new(body: &Body, working: &WorkingPiece, cap: f32) -> Self {
        let own = &working.start.model().skeleton;
        let rest = &body.skeleton().rest().world_from_bone;
        let carrier =
            |bone: usize| own.lineage(bone).find(|&above| above < rest.len()).unwrap_or(0);
        let bones = (0..rest.len()).chain((rest.len()..own.bones().len()).map(carrier));
        let carriers =
            bones.map(|bone| Carrier { bone, bone_from_rest: rest[bone].inverse() }).collect();
        Self {
            displacement: DisplacementSolver::new(body, working, cap),
            constraints: Vec::new(),
            untuned: working.weights.clone(),
            carriers,
        }
    }

    /// Adds a constraint for each poke of a scan. The scan took cloth within `near_miss` metres of
    /// the skin for a poke, so its findings stand that far off the skin already.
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
        for constraint in &mut self.constraints {
            constraint.is_urgent = false;
        }
        for &Poke { finding, pose } in scan.pokes.values() {
            // Choose the face to push.
            let is_fault = finding.kind == Kind::Skin && finding.depth_mm > context.limit_mm();
            let nearer = finding.nearest_face.filter(|_| {
                is_fault
                    && aim == Aim::Nearest
                    && finding.behind > ASLANT_RATIO * finding.depth_mm * MM
            });
            let face = corners(&own_points, triangles[nearer.unwrap_or(finding.face) as usize]);
            let posed = self.posed(context, working, &points, pose, face).corners;

            // Choose the place on that face, and which way and how far it must go.
            let (barycentric, push) = if nearer.is_some() {
                let barycentric = closest_barycentric(posed, finding.position);
                let place = blend(&posed, [0, 1, 2], barycentric);
                (barycentric, Push::through(place, finding.position, clearance))
            } else {
                let more =
                    if is_fault && aim != Aim::Behind { FURTHER_CLEARANCE * scale } else { 0.0 };
                let barycentric =
                    closest_barycentric(posed, finding.position - finding.normal * finding.behind);
                (barycentric, Push::past(posed, finding.normal, finding.behind, clearance + more))
            };
            let Push { direction, distance, is_grazing } = push;
            let weight = match finding.kind {
                Kind::Skin => POINT_WEIGHT,
                Kind::Area => SAMPLE_WEIGHT,
                Kind::Layer | Kind::LayerArea if !is_grazing => LAYER_WEIGHT,
                _ => continue,
            };
            let level = blend(&posed, [0, 1, 2], barycentric).dot(direction) + distance;
            let kind = finding.kind;
            let point = finding.lower.is_none().then_some(finding.point);
            let is_urgent = match kind {
                Kind::Area => scan.fails_on_area,
                Kind::LayerArea => scan.fails_on_layer_area,
                Kind::Layer => context.rule.fail_layers && finding.depth_mm > context.limit_mm(),
                _ => is_fault,
            };
            self.constraints.push(PoseConstraint {
                pose,
                face,
                morph_offsets: morph_offsets(context, working, pose, face),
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

    /// Drops the constraints for these skin points, and for the area in the triangles round them.
    pub fn drop_for(&mut self, body: &Body, skin_points: &BTreeSet<usize>) {
        let is_beside =
            |point| body.surface().graph().around(point).any(|near| skin_points.contains(&near));
        self.constraints.retain(|constraint| {
            !constraint.point.is_some_and(|point| {
                skin_points.contains(&point) || constraint.kind == Kind::Area && is_beside(point)
            })
        });
    }

    /// Moves the working piece to meet the constraints, with the weights that it has now.
    pub fn meet(&mut self, context: &FitContext, working: &mut WorkingPiece) {
        let points = working.points();
        let on_nodes = |constraint: &PoseConstraint| {
            let posed = self.posed(context, working, &points, constraint.pose, constraint.face);
            // Each corner's bones turn the push back to rest in their own way.
            let pulls = [0, 1, 2].map(|corner| {
                posed.matrices[corner].matrix3.transpose()
                    * constraint.direction
                    * constraint.barycentric[corner]
            });
            let shortfall = constraint.shortfall(posed.corners);
            self.displacement.constraint(constraint.face, pulls, shortfall, constraint.weight)
        };
        let constraints: Vec<NodeConstraint> =
            self.constraints.iter().filter_map(on_nodes).collect();
        self.displacement.meet(&Vec::from_iter(&constraints), working);
    }

    /// Shifts the working piece's weights to meet the constraints that its shape does not.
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

    /// A face in one pose, given the piece's `points` at rest.
    fn posed(
        &self,
        context: &FitContext,
        working: &WorkingPiece,
        points: &[Vec3],
        pose: usize,
        face: Triangle,
    ) -> PosedFace {
        let matrices = face.map(|point| {
            if working.is_rigid() {
                working.surface().skin.posing(&context.poses[pose], point as usize)
            } else {
                working.weights[point as usize]
                    .blend(|bone| self.posing(context).of_bone(pose, bone))
            }
        });
        let offsets = morph_offsets(context, working, pose, face);
        let corners = [0, 1, 2].map(|corner| {
            matrices[corner].transform_point3(points[face[corner] as usize] + offsets[corner])
        });
        PosedFace { matrices, corners }
    }
}

/// How far morph targets move a face's corners from their places at rest, before skinning.
fn morph_offsets(
    context: &FitContext,
    working: &WorkingPiece,
    pose: usize,
    face: Triangle,
) -> [Vec3; 3] {
    let rest = &context.poses[0];
    let pose = &context.poses[pose];
    face.map(|point| {
        let offset = |morph: &SurfaceMorph| {
            morph.offset(point as usize) * (morph.weight(pose) - morph.weight(rest))
        };
        working.surface().morphs.iter().map(offset).sum()
    })
}
