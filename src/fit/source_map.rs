//! Where a place on a piece's source mesh has gone, now that the piece is on a body.
//!
//! A brush stroke is stored by its places on the mesh as the artist's file has it. Those mean the same
//! whatever body the piece is carried to and however it is placed or let out, and they still lie on a mesh
//! that is exported again with other vertices.

use std::sync::{Arc, OnceLock};

use glam::{Mat3, Vec3};

use crate::geometry::{Bvh, Triangle, area_normal, blend, corners};
use crate::outfit::{Body, Mesh, Model, Piece};
use crate::rig::Pose;

/// One set of triangles in two shapes: as the file has them, and as they are worn at rest.
#[derive(Debug, Clone)]
pub(crate) struct SourceMap {
    triangles: Arc<[Triangle]>,
    /// How many vertices each mesh has, by which another shape of the same meshes is known.
    vertex_counts: Vec<usize>,
    source: Arc<Shape>,
    worn: Arc<Shape>,
}

#[derive(Debug)]
struct Shape {
    vertices: Vec<Vec3>,
    /// The tree, and the square root of the area. Most pieces are never brushed, so both wait until then.
    measured: OnceLock<(Bvh, f32)>,
}

impl Shape {
    fn new(vertices: Vec<Vec3>) -> Arc<Self> {
        Arc::new(Self { vertices, measured: OnceLock::new() })
    }

    fn of(meshes: &[Mesh], rest: &Pose) -> Arc<Self> {
        Self::new(meshes.iter().flat_map(|mesh| mesh.skinned(rest)).collect())
    }

    fn measured(&self, triangles: &[Triangle]) -> &(Bvh, f32) {
        self.measured.get_or_init(|| {
            let area = |&face: &Triangle| area_normal(corners(&self.vertices, face)).length();
            (Bvh::new(&self.vertices, triangles), triangles.iter().map(area).sum::<f32>().sqrt())
        })
    }

    /// The axes of a face: along its first edge, across it, and out of it.
    fn axes(&self, face: Triangle) -> Mat3 {
        let [a, b, c] = corners(&self.vertices, face);
        let along = (b - a).normalize_or_zero();
        let normal = area_normal([a, b, c]).normalize_or_zero();
        Mat3::from_cols(along, normal.cross(along), normal)
    }
}

impl SourceMap {
    /// The map of a model that is still as its file has it.
    pub fn of_model(model: &Model) -> Self {
        Self::of_meshes(&model.meshes, model.skeleton.rest())
    }

    /// A map that takes a piece, as it is now, for the source.
    pub fn of_piece(body: &Body, piece: &Piece) -> Self {
        Self::of_meshes(piece.meshes(), body.skeleton().rest())
    }

    /// The map of a grown piece. It has no file, so its source is itself on a body 1.8 m tall.
    pub fn of_grown(body: &Body, piece: &Piece) -> Self {
        let map = Self::of_piece(body, piece);
        let source = Shape::new(map.worn.vertices.iter().map(|at| at / body.scale()).collect());
        Self { source, ..map }
    }

    fn of_meshes(meshes: &[Mesh], rest: &Pose) -> Self {
        let mut triangles = Vec::new();
        let mut first = 0;
        for mesh in meshes {
            triangles.extend(mesh.triangles.iter().map(|face| face.map(|vertex| first + vertex)));
            first += mesh.positions.len() as u32;
        }
        let shape = Shape::of(meshes, rest);
        Self {
            triangles: triangles.into(),
            vertex_counts: meshes.iter().map(|mesh| mesh.positions.len()).collect(),
            source: shape.clone(),
            worn: shape,
        }
    }

    /// The map once the vertices have moved to where a piece has them. It stays as it is if the piece has
    /// other vertices, though meshes that were added after its own do no harm.
    pub fn following(self, body: &Body, piece: &Piece) -> Self {
        self.following_meshes(piece.meshes(), body.skeleton().rest())
    }

    /// As [`following`](Self::following), for a model that is not yet bound.
    pub fn following_model(self, model: &Model) -> Self {
        self.following_meshes(&model.meshes, model.skeleton.rest())
    }

    fn following_meshes(self, meshes: &[Mesh], rest: &Pose) -> Self {
        let own = &meshes[..meshes.len().min(self.vertex_counts.len())];
        if own.iter().map(|mesh| mesh.positions.len()).eq(self.vertex_counts.iter().copied()) {
            Self { worn: Shape::of(own, rest), ..self }
        } else {
            self
        }
    }

    /// The map over the vertices of a model that has been thinned, and has not moved.
    pub fn over_thinned(&self, model: &Model) -> Self {
        let map = Self::of_model(model);
        let source = Shape::new(map.worn.vertices.iter().map(|&at| self.to_source(at)).collect());
        Self { source, ..map }
    }

    /// Does now the slow part of the first use of the map.
    pub fn prepare(&self) {
        self.source.measured(&self.triangles);
        self.worn.measured(&self.triangles);
    }

    pub fn to_worn(&self, in_source: Vec3) -> Vec3 {
        self.carry(in_source, &self.source, &self.worn)
    }

    pub fn to_source(&self, worn: Vec3) -> Vec3 {
        self.carry(worn, &self.worn, &self.source)
    }

    /// A position that is off the mesh, as the skin under it is, keeps its offset from the nearest face.
    fn carry(&self, position: Vec3, from: &Shape, to: &Shape) -> Vec3 {
        let (bvh, from_size) = from.measured(&self.triangles);
        let (_, to_size) = to.measured(&self.triangles);
        let Some(hit) = bvh.closest(position, f32::INFINITY) else { return position };
        let face = self.triangles[hit.face];
        let offset = from.axes(face).transpose() * (position - hit.position);
        let scale = to_size / from_size.max(f32::MIN_POSITIVE);
        blend(&to.vertices, face, hit.barycentric) + to.axes(face) * offset * scale
    }
}
