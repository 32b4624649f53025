//! What one poke asks of a piece: that a place on one face get past it, in one pose.

use glam::{Affine3A, Vec3};

use crate::check::Kind;
use crate::geometry::Triangle;
use crate::rig::{Pose, Weights};

/// Which face is pushed past a fault, and how far.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Push the face behind the fault just past it.
    Behind,
    /// Push that face some way further. In a crease each face that is cleared leaves the next one
    /// behind the point, and a longer step takes its neighbours along.
    Further,
    /// Push the nearest face if the ray back runs along the cloth and meets it far off, and
    /// otherwise do as `Further` does.
    Nearest,
}

/// In one pose, a place on a face must reach `level` along `direction`.
#[derive(Clone)]
pub(super) struct PoseConstraint {
    /// The pose's index among those that the piece is fitted to.
    pub pose: usize,
    /// The face's corners, as points of the working piece.
    pub face: Triangle,
    /// What morph targets add to the corners in that pose, before skinning.
    pub morph_offsets: [Vec3; 3],
    /// The place on the face.
    pub barycentric: Vec3,
    /// A unit direction in the posed world.
    pub direction: Vec3,
    /// The least that the dot product of the place and `direction` may be, in metres.
    pub level: f32,
    /// The stiffness of the spring that stands for the constraint.
    pub weight: f32,
    /// What came through the face.
    pub kind: Kind,
    /// The skin point that came through; none for a point of a lower layer.
    pub point: Option<usize>,
    /// Whether the poke fails the piece in the latest scan.
    pub is_urgent: bool,
}

impl PoseConstraint {
    /// How many metres short of its level the place is, given the face's corners in the pose. It is
    /// negative once the constraint is met.
    pub fn shortfall(&self, corners: [Vec3; 3]) -> f32 {
        let heights =
            (0..3).map(|corner| corners[corner].dot(self.direction) * self.barycentric[corner]);
        self.level - heights.sum::<f32>()
    }

    /// The [`shortfall`](Self::shortfall) of a skinned piece with these weights and points at rest.
    pub fn shortfall_with(&self, posing: &Posing, weights: &[Weights], points: &[Vec3]) -> f32 {
        self.shortfall([0, 1, 2].map(|corner| {
            let point = self.face[corner] as usize;
            let matrix = weights[point].blend(|bone| posing.of_bone(self.pose, bone));
            matrix.transform_point3(points[point] + self.morph_offsets[corner])
        }))
    }
}

/// The bone of the body that moves one bone of a working piece. That is the bone itself, unless
/// only the piece has it.
#[derive(Clone, Copy)]
pub(super) struct Carrier {
    pub bone: usize,
    /// The inverse of that bone's matrix at rest.
    pub bone_from_rest: Affine3A,
}

/// How each bone of a working piece carries it from rest into each pose.
pub(super) struct Posing<'a> {
    pub poses: &'a [Pose],
    /// One for each bone of the piece.
    pub carriers: &'a [Carrier],
}

impl Posing<'_> {
    /// The matrix from the world at rest to the posed world, for what rides one bone.
    pub fn of_bone(&self, pose: usize, bone: usize) -> Affine3A {
        let carrier = self.carriers[bone];
        self.poses[pose].world_from_bone[carrier.bone] * carrier.bone_from_rest
    }
}
