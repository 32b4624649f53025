//! Vertices and triangles with one material, as they are drawn.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{Billow, Material};
use crate::rig::{Pose, Skin};

/// One morph target of a mesh.
#[derive(Debug, Clone, PartialEq)]
pub struct Morph {
    pub name: String,
    /// The skeleton's morph slot that drives it. With none it stays at `rest`.
    pub slot: Option<usize>,
    pub rest: f32,
    /// The offset of each vertex at weight 1, in the mesh's space.
    pub positions: Vec<Vec3>,
    /// The same for normals; may be empty.
    pub normals: Vec<Vec3>,
}

impl Morph {
    pub(crate) fn weight(&self, pose: &Pose) -> f32 {
        self.slot.map_or(self.rest, |slot| pose.morphs[slot])
    }
}

/// One glTF primitive on one node. Each per-vertex list is as long as `positions`, or is empty
/// where it says it may be.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mesh {
    /// The node's name, shared by all its primitives.
    pub name: String,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// May be empty.
    pub tangents: Vec<Vec4>,
    /// May be empty.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA; may be empty.
    pub colours: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
    pub skin: Skin,
    /// Whether the file gives it weights. If not, `skin` is rigid on the mesh's node.
    pub is_skinned: bool,
    /// The body bone that this side of a fitted rigid piece rides.
    pub rides: Option<String>,
    pub morphs: Vec<Morph>,
    /// Only on the bound meshes of a loose piece.
    pub billow: Option<Arc<Billow>>,
    pub material: Arc<Material>,
    /// The node and primitive it came from in the model's [`Source`](super::Source).
    pub origin: Option<(usize, usize)>,
}

impl Mesh {
    /// The matrix that takes each vertex to the posed world.
    pub(crate) fn world_from_vertices(&self, pose: &Pose) -> Vec<Affine3A> {
        let palette: Vec<Affine3A> = self.skin.palette(pose).collect();
        (0..self.positions.len()).map(|v| self.skin.world_from_vertex(&palette, v)).collect()
    }

    /// Each vertex in the world, morphed and then skinned.
    pub(crate) fn skinned(&self, pose: &Pose) -> Vec<Vec3> {
        morph_and_skin(&self.positions, &self.morphs, &self.skin, pose)
    }
}

pub(super) fn morph_and_skin(
    positions: &[Vec3],
    morphs: &[Morph],
    skin: &Skin,
    pose: &Pose,
) -> Vec<Vec3> {
    let mut moved = positions.to_vec();
    for morph in morphs.iter().filter(|morph| morph.weight(pose) != 0.0) {
        let weight = morph.weight(pose);
        moved.iter_mut().zip(&morph.positions).for_each(|(at, &offset)| *at += offset * weight);
    }
    let palette: Vec<Affine3A> = skin.palette(pose).collect();
    for (vertex, at) in moved.iter_mut().enumerate() {
        *at = skin.world_from_vertex(&palette, vertex).transform_point3(*at);
    }
    moved
}
