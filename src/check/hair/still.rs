//! The top of a head moves as one with its bone, and so does hair that rides it. What holds there
//! at rest holds in any pose in which no other skin comes up that high, and needs no ray.

use glam::{Affine3A, Vec3};

use crate::outfit::{MM, Surface};
use crate::rig::Pose;

/// A point that is within this distance of where the head alone would carry it has not moved.
/// Skinning rounds by about this much, which is far less than any tolerance of the rule.
const UNMOVED_TOLERANCE: f32 = 0.02 * MM;

/// A head's bone, and where it is at rest.
#[derive(Default)]
pub(super) struct HeadBone {
    pub index: usize,
    pub at_rest: Affine3A,
}

impl HeadBone {
    /// Takes the world at rest to where the head carries it in a pose.
    pub fn motion(&self, pose: &Pose) -> Affine3A {
        pose.world_from_bone[self.index] * self.at_rest.inverse()
    }

    /// The height at rest above which a surface, posed as `points`, has moved with the head alone.
    pub fn still_above(&self, surface: &Surface, points: &[Vec3], pose: &Pose) -> f32 {
        let back = self.motion(pose).inverse();
        let carried: Vec<Vec3> = points.iter().map(|&at| back.transform_point3(at)).collect();
        let rest = surface.points();
        let has_moved = |&point: &u32| {
            !carried[point as usize].abs_diff_eq(rest[point as usize], UNMOVED_TOLERANCE)
        };
        let moved = surface.triangles().iter().filter(|face| face.iter().any(has_moved));
        let height = |&point: &u32| carried[point as usize].y.max(rest[point as usize].y);
        moved.flatten().map(height).fold(f32::MIN, f32::max)
    }
}
