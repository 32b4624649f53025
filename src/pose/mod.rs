//! The one way a surface is posed: morph, skin, then billow. Everything after sees only the result.
//! Wrinkles follow from the same pose, but are drawn and move nothing.

pub(crate) mod batch;
mod billow;
mod folds;
mod matrices;
mod wrinkles;

use glam::{Affine3A, Vec3};

use crate::outfit::{Mesh, Piece, Surface};
use crate::rig::{Pose, Skeleton};
pub use folds::default_wrinkle_maps;
pub use wrinkles::{Channels, Wrinkles, fade};

/// Each welded point of a body or piece, in the posed world.
pub fn points(surface: &Surface, pose: &Pose) -> Vec<Vec3> {
    let mut points = surface.skinned(pose);
    if let Some(billow) = &surface.billow {
        billow::swell(billow, &surface.skin, &surface.palette(pose), pose, &mut points);
    }
    points
}

/// Each vertex of one mesh, in the posed world. A piece's own bones are left still: see [`piece_vertices`].
pub fn vertices(mesh: &Mesh, pose: &Pose) -> Vec<Vec3> {
    vertices_by(mesh, &Vec::from_iter(mesh.skin.palette(pose)), pose)
}

/// Each vertex of the mesh at this index in a worn piece, in a [pose of its outfit](crate::outfit::Body::pose).
pub fn piece_vertices(piece: &Piece, mesh: usize, pose: &Pose) -> Vec<Vec3> {
    vertices_by(&piece.meshes()[mesh], &Vec::from_iter(piece.palette(mesh, pose)), pose)
}

fn vertices_by(mesh: &Mesh, palette: &[Affine3A], pose: &Pose) -> Vec<Vec3> {
    let mut vertices = mesh.skinned_by(palette, pose);
    if let Some(billow) = &mesh.billow {
        billow::swell(billow, &mesh.skin, palette, pose, &mut vertices);
    }
    vertices
}

/// The points of a surface whose bones a pose mirrors, by a negative scale. Their triangles wind the
/// other way in that pose. Nearly always there are none.
pub(crate) fn mirrored_points(surface: &Surface, skeleton: &Skeleton, pose: &Pose) -> Vec<usize> {
    let rest = skeleton.rest();
    let is_left_handed =
        |pose: &Pose, bone: usize| pose.world_from_bone[bone].matrix3.determinant() < 0.0;
    let is_mirrored = |bone: usize| is_left_handed(pose, bone) != is_left_handed(rest, bone);
    if !surface.skin.joints.iter().any(|joint| is_mirrored(joint.bone)) {
        return Vec::new();
    }
    (0..surface.point_count()).filter(|&point| is_mirrored(surface.main_bone(point))).collect()
}
