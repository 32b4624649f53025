//! Vertices and triangles with one material, as they are drawn.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{Billow, Material};
use crate::rig::{Pose, Skeleton, Skin, Weights};

/// One morph target of a mesh.
#[derive(Debug, Clone, PartialEq)]
pub struct Morph {
    /// The target's name. A piece's target follows the body's target of the same name.
    pub name: String,
    /// The skeleton's morph slot that drives the target. With none its weight stays at `rest`.
    pub slot: Option<usize>,
    /// The target's weight at rest.
    pub rest: f32,
    /// The offset of each vertex at weight 1, in the mesh's space.
    pub positions: Vec<Vec3>,
    /// The offset of each vertex's normal at weight 1; may be empty.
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
    /// Each vertex in the mesh's own space, before morphing and skinning.
    pub positions: Vec<Vec3>,
    /// Each vertex's unit normal.
    pub normals: Vec<Vec3>,
    /// Each vertex's tangent, with its handedness in `w`; may be empty.
    pub tangents: Vec<Vec4>,
    /// Each vertex's texture coordinates; may be empty.
    pub uvs: Vec<Vec2>,
    /// Each vertex's colour in linear RGBA; may be empty.
    pub colours: Vec<Vec4>,
    /// Indices of vertices, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The joints that move the vertices, and each vertex's weights.
    pub skin: Skin,
    /// Whether the file gives the mesh weights. If not, `skin` is rigid on the mesh's node.
    pub is_skinned: bool,
    /// The body bone that this side of a fitted rigid piece rides.
    pub rides: Option<String>,
    /// The morph targets, also known as blend shapes.
    pub morphs: Vec<Morph>,
    /// How the vertices swell in a pose. Only the bound meshes of a loose piece have one.
    pub billow: Option<Arc<Billow>>,
    /// What the mesh looks like.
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
        self.skinned_by(&Vec::from_iter(self.skin.palette(pose)), pose)
    }

    /// Does what [`skinned`](Self::skinned) does, given each joint's matrix.
    pub(crate) fn skinned_by(&self, palette: &[Affine3A], pose: &Pose) -> Vec<Vec3> {
        let mut vertices = self.positions.clone();
        for morph in &self.morphs {
            add_offsets(&mut vertices, &morph.positions, morph.weight(pose));
        }
        skin_in_place(&mut vertices, &self.skin, palette);
        vertices
    }

    /// What is wrong with the mesh, if its lists disagree with each other or with its skeleton. The
    /// readers never make such a mesh, but its fields are public.
    pub(crate) fn defect(&self, skeleton: &Skeleton) -> Option<&'static str> {
        let count = self.positions.len();
        let is_whole_or_empty = |length: usize| length == count || length == 0;
        let optional =
            [self.normals.len(), self.tangents.len(), self.uvs.len(), self.colours.len()];
        let is_whole_morph = |morph: &Morph| {
            morph.positions.len() == count && is_whole_or_empty(morph.normals.len())
        };
        if self.skin.weights.len() != count
            || !optional.into_iter().all(is_whole_or_empty)
            || !self.morphs.iter().all(is_whole_morph)
        {
            return Some("its per-vertex lists differ in length");
        }
        if self.triangles.as_flattened().iter().any(|&vertex| vertex as usize >= count) {
            return Some("a triangle's corner is out of range");
        }
        let joints = &self.skin.joints;
        let mut weighted = self.skin.weights.iter().flat_map(Weights::iter);
        if count > 0 && joints.is_empty()
            || joints.iter().any(|joint| joint.bone >= skeleton.bones().len())
            || weighted.any(|(joint, _)| joint >= joints.len())
        {
            return Some("a joint is out of range");
        }
        let offsets = self.morphs.iter().flat_map(|morph| &morph.positions);
        if !self.positions.iter().chain(offsets).all(|at| at.is_finite()) {
            return Some("a position is NaN or infinite");
        }
        None
    }
}

/// Adds a morph target's offsets, at a weight, to as many positions as there are offsets.
pub(super) fn add_offsets(positions: &mut [Vec3], offsets: &[Vec3], weight: f32) {
    if weight != 0.0 {
        for (at, &offset) in positions.iter_mut().zip(offsets) {
            *at += offset * weight;
        }
    }
}

/// Takes each position from its mesh's space to the posed world.
pub(super) fn skin_in_place(positions: &mut [Vec3], skin: &Skin, palette: &[Affine3A]) {
    for (vertex, at) in positions.iter_mut().enumerate() {
        *at = skin.world_from_vertex(palette, vertex).transform_point3(*at);
    }
}
