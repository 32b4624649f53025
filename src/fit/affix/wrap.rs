//! Wrapping one body's skin round another's, whatever their topology, rig and rest pose.
//!
//! The old skin is put on the new skeleton limb by limb, which brings elbow to elbow and knee to knee. It is
//! then drawn to the new skin by iterated closest points, as a membrane that starts stiff and goes slack
//! (after Amberg et al., 2007).

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::Result;
use crate::fit::field::Field;
use crate::fit::membrane::{MIN_TRUST, Membrane};
use crate::geometry::{area_normal, corners, point_normals, smooth_ramp};
use crate::outfit::{Body, MM};
use crate::rig::PieceRig;

/// The membrane's pull in each round. At first it bends over a limb's length, and at last over a finger's width.
const PULLS: [f32; 9] = [64.0, 32.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25];
/// The new skin is looked for this far off, which is from a thin waist to a very fat one.
const REACH: f32 = 200.0 * MM;
/// Skin is matched wholly where the cosine between the two normals is above the first value, and not at all
/// below the second: the inside of an arm is near the ribs but faces them.
const MATCHED_COSINES: [f32; 2] = [0.7, 0.1];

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
    Ok(points)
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
