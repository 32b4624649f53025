//! Mirrors the finished half, paints it and cuts it into meshes.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::bones::MIRROR;
use super::cage::{Face, Primitive};
use crate::geometry::Graph;
use crate::outfit::{MM, Material, Mesh, Morph};
use crate::rig::{MorphSlot, Skeleton, Skin, Weights};

/// A crease is darkened by this many times its depth, as a painter would shade it.
const CREASE_SHADE: f32 = 1.1;
/// The most that a crease is darkened, as a share of its colour.
const DEEPEST_SHADE: f32 = 0.35;

/// A morph target that moves no point of a node this far is left off the node. A larger value would
/// open the seam at the neck.
const MIN_MORPH: f32 = 0.02 * MM;

/// The positions and normals of a half, at rest or under one morph target.
pub(super) struct HalfShape {
    pub points: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

/// The left half of a subdivided body.
pub(super) struct HalfMesh<'a> {
    pub shape: HalfShape,
    pub morphs: Vec<(String, HalfShape)>,
    pub quads: &'a [Face],
    pub graph: Graph,
    pub weights: Vec<Weights>,
    /// The bone on the other side for each middle and left bone.
    pub opposites: Vec<usize>,
    /// How far each point's colour goes toward `flush_colour`.
    pub flush: Vec<f32>,
    pub paints: Vec<Vec4>,
    pub flush_colour: Vec4,
    pub brow_colour: Vec4,
}

/// A point of the half, on one side, in one paint. Paints meet at a clean edge because each has
/// vertices of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Vertex {
    point: usize,
    is_right: bool,
    paint: usize,
}

impl Vertex {
    /// This vertex's position or normal, given those of the left half.
    fn of(self, half: &[Vec3]) -> Vec3 {
        if self.is_right { half[self.point] * MIRROR } else { half[self.point] }
    }
}

impl HalfMesh<'_> {
    /// Takes another half's points below the neck, so that this head meets that body exactly.
    pub fn weld_to(&mut self, body: &Self) {
        let below = self.quads.iter().filter(|quad| quad.primitive == Primitive::Body);
        let targets =
            self.morphs.iter_mut().zip(&body.morphs).map(|((_, own), (_, its))| (own, its));
        for (own, its) in targets.chain([(&mut self.shape, &body.shape)]) {
            for &point in below.clone().flat_map(|quad| &quad.corners) {
                own.points[point] = its.points[point];
                own.normals[point] = its.normals[point];
            }
        }
    }

    /// The primitives of one node, which will be bone number `holder`. Its morph targets are added
    /// to `slots`.
    pub fn meshes(
        &self,
        node: &str,
        primitives: &[Primitive],
        rig: &Skeleton,
        holder: usize,
        slots: &mut Vec<MorphSlot>,
    ) -> Vec<Mesh> {
        let quads = self.quads.iter().filter(|quad| primitives.contains(&quad.primitive));
        let mut morphs = Vec::new();
        for (name, shape) in &self.morphs {
            let moves = |&at: &usize| shape.points[at].distance(self.shape.points[at]) > MIN_MORPH;
            if quads.clone().flat_map(|quad| &quad.corners).any(moves) {
                morphs.push((slots.len(), name, shape));
                slots.push(MorphSlot { name: name.clone(), bone: holder, rest: 0.0 });
            }
        }
        let mesh = |&primitive: &Primitive| {
            let (vertices, triangles) = self.triangulate(primitive);
            let offsets = |from: &[Vec3], to: &[Vec3]| -> Vec<Vec3> {
                vertices.iter().map(|vertex| vertex.of(to) - vertex.of(from)).collect()
            };
            let morph = |&(slot, name, shape): &(usize, &String, &HalfShape)| Morph {
                name: name.clone(),
                slot: Some(slot),
                rest: 0.0,
                positions: offsets(&self.shape.points, &shape.points),
                normals: offsets(&self.shape.normals, &shape.normals),
            };
            let weights: Vec<Weights> = vertices.iter().map(|&v| self.weights_of(v)).collect();
            Mesh {
                name: node.to_owned(),
                positions: vertices.iter().map(|vertex| vertex.of(&self.shape.points)).collect(),
                normals: vertices.iter().map(|vertex| vertex.of(&self.shape.normals)).collect(),
                colours: vertices.iter().map(|&vertex| self.colour(vertex, primitive)).collect(),
                uvs: vertices.iter().map(|v| front_view(v.of(&self.shape.points))).collect(),
                triangles,
                skin: Skin::at_rest(rig, &weights),
                is_skinned: true,
                morphs: morphs.iter().map(morph).collect(),
                material: Arc::new(self.material(primitive)),
                ..Mesh::default()
            }
        };
        primitives.iter().map(mesh).collect()
    }

    /// The vertices and triangles of both sides of a primitive. Each quad is split on its shorter
    /// diagonal.
    fn triangulate(&self, primitive: Primitive) -> (Vec<Vertex>, Vec<[u32; 3]>) {
        let points = &self.shape.points;
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        let mut indices: FxHashMap<Vertex, u32> = FxHashMap::default();
        for is_right in [false, true] {
            for quad in self.quads.iter().filter(|quad| quad.primitive == primitive) {
                let colour = self.paints[quad.paint];
                let paint = self.paints.iter().position(|&same| same == colour).unwrap_or(0);
                let [a, b, c, d] = [0, 1, 2, 3].map(|corner| {
                    let point = quad.corners[corner];
                    let vertex =
                        Vertex { point, is_right: is_right && points[point].x != 0.0, paint };
                    *indices.entry(vertex).or_insert_with(|| {
                        vertices.push(vertex);
                        vertices.len() as u32 - 1
                    })
                });
                let span = |from: usize, to: usize| {
                    points[quad.corners[from]].distance(points[quad.corners[to]])
                };
                let pair = if span(0, 2) <= span(1, 3) {
                    [[a, b, c], [a, c, d]]
                } else {
                    [[a, b, d], [b, c, d]]
                };
                triangles
                    .extend(pair.map(|[a, b, c]| if is_right { [a, c, b] } else { [a, b, c] }));
            }
        }
        (vertices, triangles)
    }

    fn weights_of(&self, vertex: Vertex) -> Weights {
        let left = &self.weights[vertex.point];
        if vertex.is_right { left.renumbered(|bone| self.opposites[bone]) } else { left.clone() }
    }

    fn colour(&self, Vertex { point, paint, .. }: Vertex, primitive: Primitive) -> Vec4 {
        match primitive {
            Primitive::Brows => Vec4::ONE,
            Primitive::Eyes => self.paints[paint],
            Primitive::Body | Primitive::Head => {
                let flush = if paint == 0 { self.flush[point].clamp(0.0, 1.0) } else { 0.0 };
                let shade = (self.crease(point) * CREASE_SHADE).clamp(0.0, DEEPEST_SHADE);
                // Shadow on skin is warm: it loses less red than green or blue.
                let lit = Vec4::ONE - Vec4::new(0.85, 1.0, 1.0, 0.0) * shade;
                self.paints[paint].lerp(self.flush_colour, flush) * lit
            }
        }
    }

    /// How deep in a crease a point lies: the mean sine of the angle at which its neighbours rise
    /// above it.
    fn crease(&self, point: usize) -> f32 {
        let HalfShape { points, normals } = &self.shape;
        let mut rise = 0.0;
        let mut count = 0.0;
        for near in self.graph.around(point) {
            // A point on the midline has each neighbour off the midline again in the mirror.
            let copies = if points[point].x == 0.0 && points[near].x != 0.0 { 2.0 } else { 1.0 };
            rise += copies * (points[near] - points[point]).normalize_or_zero().dot(normals[point]);
            count += copies;
        }
        rise / count
    }

    fn material(&self, primitive: Primitive) -> Material {
        let (name, base_colour, roughness) = match primitive {
            Primitive::Body | Primitive::Head => ("Skin", Vec4::ONE, 0.7),
            Primitive::Eyes => ("Eyes", Vec4::ONE, 0.25),
            Primitive::Brows => ("Brows", self.brow_colour, 0.8),
        };
        Material { name: name.to_owned(), base_colour, roughness, ..Material::default() }
    }
}

/// A place's UV. The cast has no textures, but Godot warns of morph targets on a mesh with no UVs.
fn front_view(at: Vec3) -> Vec2 {
    Vec2::new(1.0 + at.x, 2.0 - at.y) / 2.0
}
