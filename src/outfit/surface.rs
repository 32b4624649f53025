//! Several meshes welded into one set of points, as the check and the fit see them.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};

use super::facing::{outline_shells, turn_outward};
use super::mesh::{add_offsets, skin_in_place};
use super::{Billow, MM, Mesh, Opacity, Stop};
use crate::geometry::{Bvh, Graph, Hinge, Hit, blend, hinges, point_normals, weld};
use crate::rig::{Joint, Pose, Skeleton, Skin, Weights};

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
    /// The morph targets of each mesh in turn.
    pub(crate) morphs: Vec<SurfaceMorph>,
    /// The joints of all the meshes, and each point's weights.
    pub(crate) skin: Skin,
    /// For each joint, the bone that only its piece has and that moves it, if any.
    movers: Vec<Option<usize>>,
    /// Where each such bone is in a pose of the [full rig](super::FullRig); empty until the piece is worn.
    pub(super) pose_indices: Vec<usize>,
    pub(crate) billow: Option<Billow>,
    /// None if every triangle is opaque.
    pub(crate) opacity: Option<Arc<Opacity>>,
    /// For each mesh, whether it was left out as an outline shell; empty if none was looked for.
    is_outline: Vec<bool>,
    /// How many triangles of skin were inside out, and are wound the other way here.
    pub(crate) turned_triangles: usize,
    bvh: OnceLock<Bvh>,
    graph: OnceLock<Graph>,
    hinges: OnceLock<Vec<Hinge>>,
}

/// One mesh's morph target, over the run of points that the mesh added to a surface. Holding only
/// that run keeps the memory at targets times points, however many meshes there are.
#[derive(Debug, Clone)]
pub(crate) struct SurfaceMorph {
    pub name: String,
    /// The skeleton's morph slot that drives the target. With none its weight stays at `rest`.
    slot: Option<usize>,
    rest: f32,
    /// The point that the first of `offsets` moves.
    pub first_point: usize,
    /// Each point's offset at weight 1, in the mesh's space.
    pub offsets: Vec<Vec3>,
}

impl SurfaceMorph {
    pub fn weight(&self, pose: &Pose) -> f32 {
        self.slot.map_or(self.rest, |slot| pose.morphs[slot])
    }

    /// The offset of any point of the surface at weight 1; zero for another mesh's point.
    pub fn offset(&self, point: usize) -> Vec3 {
        let own = point.checked_sub(self.first_point).and_then(|index| self.offsets.get(index));
        own.copied().unwrap_or(Vec3::ZERO)
    }
}

impl Surface {
    /// Welds all of some meshes. They are bound to `skeleton`, on a body of this `scale`.
    pub(crate) fn new(meshes: &[Mesh], skeleton: &Skeleton, scale: f32) -> Self {
        Self::welded(meshes, &[], |_| true, skeleton, scale)
    }

    /// Welds the meshes of a piece that `is_worn` accepts, less any outline shell. `movers` has the
    /// piece's own bone, if any, for each joint of each mesh.
    pub(super) fn of_worn(
        meshes: &[Mesh],
        movers: &[Vec<Option<usize>>],
        is_worn: impl Fn(&Mesh) -> bool,
        skeleton: &Skeleton,
        scale: f32,
    ) -> Self {
        let is_outline = outline_shells(meshes, skeleton.rest(), scale);
        let includes = |mesh: usize| !is_outline[mesh] && is_worn(&meshes[mesh]);
        Self::welded(meshes, movers, includes, skeleton, scale).with_opacity(meshes, is_outline)
    }

    /// Welds a body's meshes, less any outline shell, and turns outward what is inside out.
    pub(super) fn of_skin(meshes: &[Mesh], skeleton: &Skeleton, scale: f32) -> Self {
        let mut is_outline = outline_shells(meshes, skeleton.rest(), scale);
        if !is_outline.contains(&false) {
            is_outline.fill(false);
        }
        let mut skin = Self::welded(meshes, &[], |mesh| !is_outline[mesh], skeleton, scale);
        let bvh = Bvh::new(&skin.points, &skin.triangles);
        skin.turned_triangles = turn_outward(&skin.points, &mut skin.triangles, &bvh, scale);
        if skin.turned_triangles == 0 {
            skin.bvh = bvh.into();
        } else {
            skin.normals = point_normals(&skin.points, &skin.triangles);
        }
        skin.with_opacity(meshes, is_outline)
    }

    fn with_opacity(self, meshes: &[Mesh], is_outline: Vec<bool>) -> Self {
        let opacity = Opacity::new(meshes, &self.point_of_vertex, &self.triangles);
        Self { opacity: opacity.map(Arc::new), is_outline, ..self }
    }

    /// Welds the meshes whose indices `includes` accepts.
    fn welded(
        meshes: &[Mesh],
        movers: &[Vec<Option<usize>>],
        includes: impl Fn(usize) -> bool,
        skeleton: &Skeleton,
        scale: f32,
    ) -> Self {
        let rest = skeleton.rest();
        let included = (0..meshes.len()).filter(|&mesh| includes(mesh));
        let vertices: Vec<Vec3> = included.flat_map(|mesh| meshes[mesh].skinned(rest)).collect();
        let welded = weld(&vertices, WELD_TOLERANCE * scale);

        let mut surface = Self::default();
        let mut start = 0;
        for (index, mesh) in meshes.iter().enumerate() {
            let count = if includes(index) { mesh.positions.len() } else { 0 };
            let points = &welded[start..start + count];
            if count > 0 {
                let movers = movers.get(index).map_or(&[][..], Vec::as_slice);
                let joints = surface.add_joints(mesh, movers);
                surface.append(mesh, &joints, points, &vertices[start..]);
            }
            surface.point_of_vertex.push(points.to_vec());
            start += count;
        }
        surface.drop_repeated_triangles();
        surface.normals = point_normals(&surface.points, &surface.triangles);
        surface
    }

    /// Returns the index here of each of a mesh's joints. Meshes share those that are alike.
    fn add_joints(&mut self, mesh: &Mesh, movers: &[Option<usize>]) -> Vec<usize> {
        let add = |(index, joint): (usize, &Joint)| {
            let mover = movers.get(index).copied().flatten();
            let mut known = self.skin.joints.iter().zip(&self.movers);
            known.position(|known| known == (joint, &mover)).unwrap_or_else(|| {
                self.skin.joints.push(*joint);
                self.movers.push(mover);
                self.movers.len() - 1
            })
        };
        mesh.skin.joints.iter().enumerate().map(add).collect()
    }

    /// Adds one mesh, given the index here of each of its joints, the point of each of its vertices,
    /// and their positions at rest.
    fn append(
        &mut self,
        mesh: &Mesh,
        joint_of: &[usize],
        point_of_vertex: &[u32],
        at_rest: &[Vec3],
    ) {
        // Points are numbered as their first vertices come, so the mesh's new points are one run.
        let first_point = self.points.len();
        let mut first_vertices = Vec::new();
        for (vertex, &point) in point_of_vertex.iter().enumerate() {
            if point as usize == self.points.len() {
                first_vertices.push(vertex);
                self.points.push(at_rest[vertex]);
                self.unposed.push(mesh.positions[vertex]);
                self.skin.weights.push(mesh.skin.weights[vertex].renumbered(|j| joint_of[j]));
            }
        }
        for morph in &mesh.morphs {
            self.morphs.push(SurfaceMorph {
                name: morph.name.clone(),
                slot: morph.slot,
                rest: morph.rest,
                first_point,
                offsets: first_vertices.iter().map(|&vertex| morph.positions[vertex]).collect(),
            });
        }

        // Welding collapses a triangle whose corners were closer than the tolerance.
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

    /// The number of points, after welding.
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

    /// Indices of points, with no triangle repeated or collapsed.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The point of each vertex of one of the meshes; empty if that mesh is no part of the surface.
    pub fn points_of_mesh(&self, mesh: usize) -> &[u32] {
        &self.point_of_vertex[mesh]
    }

    /// The points of the meshes from this index on.
    pub(super) fn points_from_mesh(&self, first: usize) -> impl Iterator<Item = usize> {
        self.point_of_vertex.iter().skip(first).flatten().map(|&point| point as usize)
    }

    /// Whether one of the meshes was left out because it is an outline shell.
    pub(crate) fn is_outline(&self, mesh: usize) -> bool {
        self.is_outline.get(mesh) == Some(&true)
    }

    /// Whether a ray that meets a triangle at this place is stopped.
    pub(crate) fn stops(&self, face: usize, barycentric: Vec3, stop: Stop) -> bool {
        self.opacity.as_ref().is_none_or(|opacity| opacity.stops(face, barycentric, stop))
    }

    /// Whether a triangle is opaque all over.
    pub(crate) fn is_opaque(&self, face: usize) -> bool {
        self.stops(face, Vec3::X, Stop::OpaqueFace)
    }

    /// A point's weights over the body's bones.
    pub fn weights(&self, point: usize) -> Weights {
        self.skin.bone_weights(point)
    }

    /// A point's weights over the bones of the full rig, with its piece's own among them.
    pub(crate) fn full_weights(&self, point: usize) -> Weights {
        self.skin.weights[point].renumbered(|joint| self.mover(joint))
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

    /// Every edge, with the triangles on either side.
    pub(crate) fn hinges(&self) -> &[Hinge] {
        self.hinges.get_or_init(|| hinges(&self.triangles))
    }

    /// The same surface with each point's weights cut to the four heaviest, or none if that loses no
    /// more than `negligible` of any point's weight.
    pub(super) fn cut_to_four_weights(&self, negligible: f32) -> Option<Self> {
        let loses = |weights: &Weights| {
            weights.iter().len() > 4 && weights.difference(&weights.four()) > negligible
        };
        self.skin.weights.iter().any(loses).then(|| {
            let mut cut = self.clone();
            cut.skin.weights = self.skin.weights.iter().map(Weights::four).collect();
            cut
        })
    }

    /// The same points and triangles, with another pose as their rest.
    pub(super) fn resting_in(&self, rest: &Pose) -> Self {
        let points = self.skinned(rest);
        let normals = point_normals(&points, &self.triangles);
        Self { points, normals, bvh: OnceLock::new(), ..self.clone() }
    }

    /// Each point in the world, morphed and then skinned.
    pub(crate) fn skinned(&self, pose: &Pose) -> Vec<Vec3> {
        let mut points = self.unposed.clone();
        for morph in &self.morphs {
            add_offsets(&mut points[morph.first_point..], &morph.offsets, morph.weight(pose));
        }
        skin_in_place(&mut points, &self.skin, &self.palette(pose));
        points
    }

    /// The bone of the full rig that moves a joint: one of its piece's own, or else its bone on the body.
    pub(crate) fn mover(&self, joint: usize) -> usize {
        self.pose_index(self.movers[joint]).unwrap_or(self.skin.joints[joint].bone)
    }

    /// Each joint's matrix from its mesh's space to the posed world.
    pub(crate) fn palette(&self, pose: &Pose) -> Vec<Affine3A> {
        let joints = self.skin.joints.iter().zip(&self.movers);
        joints.map(|(joint, &mover)| self.world_from_mesh(joint, mover, pose)).collect()
    }

    /// One joint's matrix, given the one of its piece's own bones that moves it.
    pub(super) fn world_from_mesh(
        &self,
        joint: &Joint,
        mover: Option<usize>,
        pose: &Pose,
    ) -> Affine3A {
        let own = self.pose_index(mover).and_then(|index| pose.world_from_bone.get(index));
        *own.unwrap_or(&pose.world_from_bone[joint.bone]) * joint.bone_from_mesh
    }

    fn pose_index(&self, mover: Option<usize>) -> Option<usize> {
        self.pose_indices.get(mover?).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outfit::Morph;
    use crate::rig::{Bone, MorphSlot, Transform};

    #[test]
    fn a_target_on_many_meshes_holds_one_offset_for_each_point() {
        let root =
            Bone { name: "root".into(), parent: None, rest: Transform::IDENTITY, is_joint: true };
        let slot = MorphSlot { name: "lift".into(), bone: 0, rest: 0.0 };
        let skeleton = Skeleton::new(vec![root], vec![slot]).unwrap();
        // Mesh `n` is a triangle `n` metres forward, which the target lifts by `n` metres.
        let mesh = |n: u8| Mesh {
            positions: [Vec3::ZERO, Vec3::X, Vec3::Y].map(|at| at.with_z(n.into())).to_vec(),
            triangles: vec![[0, 1, 2]],
            skin: Skin::rigid(0, 3),
            morphs: vec![Morph {
                name: "lift".into(),
                slot: Some(0),
                rest: 0.0,
                positions: vec![Vec3::Y * f32::from(n); 3],
                normals: Vec::new(),
            }],
            ..Mesh::default()
        };
        let surface = Surface::new(&Vec::from_iter((0..20).map(mesh)), &skeleton, 1.0);
        assert_eq!(surface.morphs.iter().map(|morph| morph.offsets.len()).sum::<usize>(), 60);

        let lifted = Pose { morphs: vec![0.5], ..skeleton.rest().clone() };
        for (posed, rest) in surface.skinned(&lifted).into_iter().zip(surface.points()) {
            assert_eq!(posed - rest, Vec3::Y * rest.z * 0.5);
        }
        assert_eq!([5, 6, 9].map(|point| surface.morphs[2].offset(point).y), [0.0, 2.0, 0.0]);
    }
}
