//! The one way a surface is posed: morph, then skin. Everything after sees only the result.

pub(crate) mod batch;

use glam::Vec3;

use crate::outfit::{Mesh, Surface};
use crate::rig::Pose;

/// Each welded point of a body or piece, in the posed world.
pub fn points(surface: &Surface, pose: &Pose) -> Vec<Vec3> {
    surface.skinned(pose)
}

/// Each vertex of one mesh, in the posed world.
pub fn vertices(mesh: &Mesh, pose: &Pose) -> Vec<Vec3> {
    mesh.skinned(pose)
}
