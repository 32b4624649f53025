//! Meshes that face inward: skin that is inside out by accident, and outline shells that are by design.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{MM, Mesh};
use crate::geometry::{Bvh, Graph, Triangle, area_normal, corners};
use crate::rig::{Pose, words};

/// This many of a patch's triangles vote on which way it faces.
const VOTERS: usize = 32;

/// A ray starts this far off its own triangle, on a 1.8 m body.
const LIFT: f32 = 0.1 * MM;

/// An outline shell stands no further than this off what it outlines, on a 1.8 m body.
const MAX_OUTLINE_WIDTH: f32 = 25.0 * MM;
/// At least this share of an outline shell lies over another mesh. The rest is lost in creases.
const MIN_OUTLINING_SHARE: f32 = 0.85;

/// Winds each patch of skin so that it faces the open air, and returns how many triangles were turned.
/// A patch stays as it is unless its back is plainly what can be seen, so the inside of a mouth and
/// the card of an eyelash are left alone. `bvh` is over the triangles as they come.
pub(super) fn turn_outward(
    points: &[Vec3],
    triangles: &mut [Triangle],
    bvh: &Bvh,
    scale: f32,
) -> usize {
    let mut turned = 0;
    for patch in patches_wound_alike(triangles) {
        let escaping = |side: f32| {
            let escapes = |face: &&usize| {
                let (centre, normal) = centre_and_normal(points, triangles[**face]);
                let direction = side * normal;
                direction != Vec3::ZERO
                    && bvh
                        .ray(centre + direction * LIFT * scale, direction, f32::INFINITY)
                        .is_none()
            };
            patch.iter().step_by(patch.len().div_ceil(VOTERS)).filter(escapes).count()
        };
        let backs = escaping(-1.0);
        if backs > 0 && backs > 2 * escaping(1.0) {
            turned += patch.len();
            for face in patch {
                triangles[face].swap(1, 2);
            }
        }
    }
    turned
}

/// The connected sets of triangles in which neighbours run their shared edge in opposite ways.
fn patches_wound_alike(triangles: &[Triangle]) -> Vec<Vec<usize>> {
    let mut face_with_edge: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    face_with_edge.reserve(3 * triangles.len());
    let mut neighbours = Vec::new();
    for (&[a, b, c], face) in triangles.iter().zip(0..) {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            neighbours.extend(face_with_edge.get(&[to, from]).map(|&other| [face, other]));
            face_with_edge.insert([from, to], face);
        }
    }
    Graph::of_edges(triangles.len(), neighbours).islands(|_| true)
}

fn centre_and_normal(points: &[Vec3], triangle: Triangle) -> (Vec3, Vec3) {
    let face = corners(points, triangle);
    (face.iter().sum::<Vec3>() / 3.0, area_normal(face).normalize_or_zero())
}

/// For each of a model's meshes, whether it is an outline shell: a slightly larger copy of others,
/// turned inside out, of which an engine draws only the far side. It covers nothing.
pub(super) fn outline_shells(meshes: &[Mesh], rest: &Pose, scale: f32) -> Vec<bool> {
    let is_shell = |(index, mesh): (usize, &Mesh)| {
        let is_named = |name: &str| words(name).iter().any(|word| word.starts_with("outline"));
        let is_so_named = is_named(&mesh.name) || is_named(&mesh.material.name);
        if mesh.material.double_sided || meshes.len() == 1 && !is_so_named {
            return false;
        }
        let vertices = mesh.skinned(rest);
        let others = meshes.iter().enumerate().filter(|&(other, _)| other != index);
        faces_inward(&vertices, &mesh.triangles)
            && (is_so_named
                || lies_over(&vertices, mesh, others.map(|(_, other)| other), rest, scale))
    };
    meshes.iter().enumerate().map(is_shell).collect()
}

/// Whether the volume that some triangles hold is negative.
fn faces_inward(vertices: &[Vec3], triangles: &[Triangle]) -> bool {
    let middle = vertices.iter().sum::<Vec3>() / vertices.len() as f32;
    let cone = |&triangle: &Triangle| {
        let face = corners(vertices, triangle);
        area_normal(face).dot(face[0] - middle)
    };
    triangles.iter().map(cone).sum::<f32>() < 0.0
}

/// Whether a mesh, whose `vertices` are at rest, looks at the outside of others from close by. A
/// lining does not: it is back to back with its cloth.
fn lies_over<'a>(
    vertices: &[Vec3],
    mesh: &Mesh,
    others: impl Iterator<Item = &'a Mesh>,
    rest: &Pose,
    scale: f32,
) -> bool {
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    for other in others {
        let first = points.len() as u32;
        triangles.extend(other.triangles.iter().map(|face| face.map(|vertex| first + vertex)));
        points.extend(other.skinned(rest));
    }
    let bvh = Bvh::new(&points, &triangles);
    let meets_an_outside = |triangle: &&Triangle| {
        let (centre, normal) = centre_and_normal(vertices, **triangle);
        let hit = bvh.ray(centre, normal, MAX_OUTLINE_WIDTH * scale);
        hit.is_some_and(|hit| area_normal(corners(&points, triangles[hit.face])).dot(normal) < 0.0)
    };
    let voters = mesh.triangles.iter().step_by(mesh.triangles.len() / VOTERS + 1);
    voters.clone().filter(meets_an_outside).count() as f32
        >= MIN_OUTLINING_SHARE * voters.len() as f32
}
