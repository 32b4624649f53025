//! The one way a surface is posed: morph, skin, then billow. Everything after sees only the result.
//! Wrinkles follow from the same pose, but are drawn and move nothing.

pub(crate) mod batch;
mod billow;
mod folds;
mod matrices;
mod wrinkles;

use glam::Vec3;

use crate::outfit::{Mesh, Surface};
use crate::rig::Pose;
pub use folds::default_wrinkle_maps;
pub use wrinkles::{Channels, Wrinkles, fade};

/// Each welded point of a body or piece, in the posed world.
pub fn points(surface: &Surface, pose: &Pose) -> Vec<Vec3> {
    let mut points = surface.skinned(pose);
    if let Some(billow) = &surface.billow {
        billow::swell(billow, &surface.skin, pose, &mut points);
    }
    points
}

/// Each vertex of one mesh, in the posed world.
pub fn vertices(mesh: &Mesh, pose: &Pose) -> Vec<Vec3> {
    let mut vertices = mesh.skinned(pose);
    if let Some(billow) = &mesh.billow {
        billow::swell(billow, &mesh.skin, pose, &mut vertices);
    }
    vertices
}
