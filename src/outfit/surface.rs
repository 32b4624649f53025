//! Several meshes welded into one set of points, as the check and the fit see them.

use std::sync::OnceLock;

use glam::Vec3;

use super::mesh::morph_and_skin;
use super::{Billow, MM, Mesh, Morph};
use crate::geometry::{Bvh, Graph, Hit, blend, point_normals, weld};
use crate::rig::{Pose, Skeleton, Skin, Weights};

/// Vertices this close are one point, so that a UV seam cannot split a result.
const WELD_TOLERANCE: f32 = 0.1 * MM;

/// Welded points and the triangles between them. A point moves as its first vertex does.
#[derive(Debug, Clone, Default)]
pub struct Surface {
    points: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// For each mesh, each vertex's point; empty for a mesh that was left out.
    point_of_vertex: Vec<Vec<u32>>,
    /// The points before morphing and skinning, each in its own mesh's space.
    pub(crate) unposed: Vec<Vec3>,
    pub(crate) morphs: Vec<Morph>,
    pub(crate) skin: Skin,
    pub(crate) billow: Option<Billow>,
    bvh: OnceLock<Bvh>,
    graph: OnceLock<Graph>,
}

impl Surface {
    /// Welds the meshes that `includes`, which are bound to `skeleton`, on a body of this `scale`.
    pub(crate) fn new(
        meshes: &[Mesh],
        includes: impl Fn(&Mesh) -> bool,
        skeleton: &Skeleton,
        scale: f32,
    ) -> Self {
        let rest = skeleton.rest();
        let included = meshes.iter().filter(|mesh| includes(mesh));
        let vertices: Vec<Vec3> = included.flat_map(|mesh| mesh.skinned(rest)).collect();
        let welded = weld(&vertices, WELD_TOLERANCE * scale);

        let mut surface = Self::default();
        let mut start = 0;
        for mesh in meshes {
            let count = if includes(mesh) { mesh.positions.len() } else { 0 };
            let points = &welded[start..start + count];
            if count > 0 {
                surface.append(mesh, points, &vertices[start..]);
            }
            surface.point_of_vertex.push(points.to_vec());
            start += count;
        }
        for morph in &mut surface.morphs {
            morph.positions.resize(surface.points.len(), Vec3::ZERO);
        }
        surface.drop_repeated_triangles();
        surface.normals = point_normals(&surface.points, &surface.triangles);
        surface
    }

    fn append(&mut self, mesh: &Mesh, point_of_vertex: &[u32], at_rest: &[Vec3]) {
        let joints = &mut self.skin.joints;
        let joint_of: Vec<usize> = (mesh.skin.joints.iter())
            .map(|joint| {
                joints.iter().position(|known| known == joint).unwrap_or_else(|| {
                    joints.push(*joint);
                    joints.len() - 1
                })
            })
            .collect();
        let first_point = self.points.len();
        let mut firsts = Vec::new();
        for (vertex, &point) in point_of_vertex.iter().enumerate() {
            if point as usize == self.points.len() {
                firsts.push(vertex);
                self.points.push(at_rest[vertex]);
                self.unposed.push(mesh.positions[vertex]);
                self.skin.weights.push(mesh.skin.weights[vertex].renumbered(|j| joint_of[j]));
            }
        }
        for morph in &mesh.morphs {
            let mut positions = vec![Vec3::ZERO; first_point];
            positions.extend(firsts.iter().map(|&vertex| morph.positions[vertex]));
            let name = morph.name.clone();
            let normals = Vec::new();
            self.morphs.push(Morph { name, positions, normals, ..*morph });
        }
        let welded = mesh.triangles.iter().map(|face| face.map(|v| point_of_vertex[v as usize]));
        self.triangles.extend(welded.filter(|&[a, b, c]| a != b && b != c && c != a));
    }

    /// A repeated triangle would count its area twice, and a reversed one would cancel its normal.
    fn drop_repeated_triangles(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        seen.reserve(self.triangles.len());
        self.triangles.retain(|&triangle| {
            let mut key = triangle;
            key.sort_unstable();
            seen.insert(key)
        });
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }

    /// Each point in the body's world at rest.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Area-weighted unit normals at rest.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The point of each vertex of one of the meshes; empty if that mesh is no part of the surface.
    pub fn points_of_mesh(&self, mesh: usize) -> &[u32] {
        &self.point_of_vertex[mesh]
    }

    /// A point's weights over the body's bones.
    pub fn weights(&self, point: usize) -> Weights {
        self.skin.bone_weights(point)
    }

    /// The bone that moves a point most.
    pub fn main_bone(&self, point: usize) -> usize {
        self.skin.weights[point].heaviest().map_or(0, |joint| self.skin.joints[joint].bone)
    }

    /// The bone weights at a place found in [`bvh`](Self::bvh).
    pub(crate) fn weights_at(&self, hit: &Hit) -> Weights {
        let corners = self.triangles[hit.face].map(|point| self.weights(point as usize));
        Weights::mix(corners.iter().zip(hit.barycentric.to_array()))
    }

    /// The smooth normal at a place found in [`bvh`](Self::bvh).
    pub(crate) fn normal_at(&self, hit: &Hit) -> Vec3 {
        blend(&self.normals, self.triangles[hit.face], hit.barycentric).normalize_or_zero()
    }

    /// The corner nearest a place found in [`bvh`](Self::bvh).
    pub(crate) fn point_at(&self, hit: &Hit) -> usize {
        self.triangles[hit.face][hit.barycentric.max_position()] as usize
    }

    /// The triangles at rest, for rays and closest points.
    pub(crate) fn bvh(&self) -> &Bvh {
        self.bvh.get_or_init(|| Bvh::new(&self.points, &self.triangles))
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::of_triangles(self.points.len(), &self.triangles))
    }

    /// Each point in the world, morphed and then skinned.
    pub(crate) fn skinned(&self, pose: &Pose) -> Vec<Vec3> {
        morph_and_skin(&self.unposed, &self.morphs, &self.skin, pose)
    }
}
