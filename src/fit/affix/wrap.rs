//! Wrapping one body's skin round another's, whatever their topology, rig and rest pose.
//!
//! The old skin is put on the new skeleton limb by limb, which brings elbow to elbow and knee to knee. It is
//! then drawn to the new skin by iterated closest points, as a membrane that starts stiff and goes slack
//! (after Amberg et al., 2007). Shape cannot show how far skin has slid along itself, but a texture can: two
//! bodies of one family keep one UV layout however they are thinned or subdivided, and then that decides.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::Result;
use crate::fit::field::Field;
use crate::fit::membrane::{MIN_TRUST, Membrane};
use crate::geometry::{Bvh, area_normal, blend, corners, point_normals, smooth_ramp};
use crate::outfit::{Body, MM, Mesh};
use crate::rig::PieceRig;

/// The membrane's pull in each round. At first it bends over a limb's length, and at last over a finger's width.
const PULLS: [f32; 9] = [64.0, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25];
/// The new skin is looked for this far off, which is from a thin waist to a very fat one.
const REACH: f32 = 200.0 * MM;
/// Skin is matched wholly where the cosine between the two normals is above the first value, and not at all
/// below the second: the inside of an arm is near the ribs but faces them.
const MATCHED_COSINES: [f32; 2] = [0.7, 0.1];
/// A UV is on the other body's layout if it is within this of a face there, about two texels.
const MAX_UV_MISS: f32 = 0.002;
/// That face counts only if it is this near to where shape puts the point. Muscle and fat slide skin less far.
const MAX_SLIDE: f32 = 120.0 * MM;
/// Two bodies have one layout if this share of the points is found so. Unrelated layouts share a few percent.
const MIN_SHARED_LAYOUT: f32 = 0.9;

/// Where each point of the `old` skin lies on the `new`.
pub(super) fn wrapped(old: &Body, new: &Body) -> Result<Vec<Vec3>> {
    let skin = old.surface();
    let stretched = (new.anatomy()).and_then(|anatomy| {
        PieceRig::stretched(old.skeleton(), old.anatomy(), new.skeleton(), anatomy)
    });
    let rig = stretched.unwrap_or_else(|| new.rig_of_piece(old.model()));
    let carriers = rig.carriers(old.skeleton(), new.skeleton());
    let on_new_bones = |point: usize| {
        let weights = skin.weights(point);
        let carried = |(bone, weight): (usize, f32)| {
            Some(carriers[bone]?.1.transform_point3(skin.points()[point]) * weight)
        };
        let (bone, _) = carriers[skin.main_bone(point)]?;
        Some((weights.iter().map(carried).sum::<Option<Vec3>>()?, new.limb_of_bone(bone)))
    };
    let placed: Option<(Vec<Vec3>, Vec<usize>)> =
        (0..skin.point_count()).map(on_new_bones).collect();
    let (start, limbs) = placed.ok_or_else(|| {
        new.model().error(format!(
            "shares neither its topology nor its bones with {}, and they are not both humanoids, \
             so nothing can be carried from one to the other",
            old.name()
        ))
    })?;

    let field = Field::new(skin, skin.normals().to_vec(), old.scale(), None);
    let mut points = start.clone();
    for pull in PULLS {
        let normals = point_normals(&points, skin.triangles());
        let matched = |point: usize| {
            let found = nearest_alike(new, points[point], normals[point], limbs[point]);
            let (position, trust) = found.unwrap_or((points[point], 0.0));
            (Vec3A::from(position - start[point]), trust.max(MIN_TRUST))
        };
        let (moves, trust): (Vec<Vec3A>, Vec<f32>) =
            (0..points.len()).into_par_iter().map(matched).unzip();
        let nodes = Membrane::new(&field, &trust, pull).at_nodes(moves.into_iter());
        for (point, at) in points.iter_mut().enumerate() {
            *at = start[point] + field.movement(&nodes, point);
        }
    }
    Ok(by_texture(old, new, &points).unwrap_or(points))
}

/// Where each point of the `old` skin lies on the `new` by its UV, if the two have one layout. A point's
/// place `by_shape` tells apart the islands that share texels, and stands in where the layouts differ.
fn by_texture(old: &Body, new: &Body, by_shape: &[Vec3]) -> Option<Vec<Vec3>> {
    let on_texture = |mesh: &Mesh, vertex: usize| Some(mesh.uvs.get(vertex)?.extend(0.0));
    let mut uvs = Vec::new();
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for (index, mesh) in new.meshes().iter().enumerate().filter(|(_, mesh)| !mesh.uvs.is_empty()) {
        let points = new.surface().points_of_mesh(index);
        let first = uvs.len() as u32;
        let faces = mesh.triangles.iter().filter(|_| !points.is_empty());
        triangles.extend(faces.map(|face| face.map(|vertex| first + vertex)));
        uvs.extend((0..points.len()).filter_map(|vertex| on_texture(mesh, vertex)));
        positions.extend(points.iter().map(|&point| new.surface().points()[point as usize]));
    }
    let texture = Bvh::new(&uvs, &triangles);
    let max_slide = MAX_SLIDE * new.scale();
    let mut found = vec![None; by_shape.len()];
    for (index, mesh) in old.meshes().iter().enumerate() {
        for (vertex, &point) in old.surface().points_of_mesh(index).iter().enumerate() {
            let is_near = |face: usize| {
                let face = corners(&positions, triangles[face]);
                face.iter().any(|corner| corner.distance(by_shape[point as usize]) < max_slide)
            };
            let uv = on_texture(mesh, vertex);
            if let Some(hit) = uv.and_then(|uv| texture.closest_where(uv, MAX_UV_MISS, is_near)) {
                found[point as usize] =
                    Some(blend(&positions, triangles[hit.face], hit.barycentric));
            }
        }
    }
    let share = found.iter().flatten().count() as f32 / found.len() as f32;
    let either = found.iter().zip(by_shape).map(|(found, &by_shape)| found.unwrap_or(by_shape));
    (share >= MIN_SHARED_LAYOUT).then(|| either.collect())
}

/// The nearest place on a body's skin that faces as `normal` does and is on no other limb than this one, and
/// how far it can be trusted to be the same place.
fn nearest_alike(body: &Body, at: Vec3, normal: Vec3, limb: usize) -> Option<(Vec3, f32)> {
    let skin = body.surface();
    let is_alike = |face: usize| {
        let triangle = skin.triangles()[face];
        area_normal(corners(skin.points(), triangle)).dot(normal) > 0.0
            && body.are_limbs_related(body.limb_of_point(triangle[0] as usize), limb)
    };
    let hit = skin.bvh().closest_where(at, REACH * body.scale(), is_alike)?;
    Some((hit.position, smooth_ramp(MATCHED_COSINES, skin.normal_at(&hit).dot(normal))))
}
