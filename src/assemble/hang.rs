//! Hanging a rigid mesh that was modelled round the origin on a slot's bone.

use glam::{Affine3A, Mat3, Vec3};

use crate::Result;
use crate::geometry::Bounds;
use crate::outfit::{Body, Carry, Model, Slot};
use crate::rig::Region;

/// Hangs a mesh that was modelled round the origin on its slot's bone, scaled on each axis by the
/// slot's size over the size it was drawn at.
pub(super) fn hang_on_slot(
    model: &mut Model,
    body: &Body,
    slot: &Slot,
    drawn_at: Vec3,
) -> Result<()> {
    if drawn_at.min_element() <= 0.0 {
        return Err(model.error("its drawn_at must be three lengths above 0"));
    }
    let (bone, world_from_unit_box) = slot_box(body, slot)?;
    let world_from_file = world_from_unit_box * Affine3A::from_scale(drawn_at.recip());
    for mesh in &mut model.meshes {
        for joint in &mut mesh.skin.joints {
            let file_from_bone = model.skeleton.rest().world_from_bone[joint.bone];
            joint.bone_from_mesh =
                file_from_bone.inverse() * world_from_file * file_from_bone * joint.bone_from_mesh;
        }
        mesh.is_skinned = false;
        mesh.rides = Some(body.skeleton().bones()[bone].name.clone());
    }
    model.wear.carry = Carry::Rigid;
    Ok(())
}

/// The slot's bone, the left of a pair, and the box round its skin: Y up the limb or the trunk, and
/// Z forward.
fn slot_box(body: &Body, slot: &Slot) -> Result<(usize, Affine3A)> {
    let humanoid = body.humanoid()?;
    let skin = body.surface();
    let bone = slot.bones(humanoid)[0];
    let regions = humanoid.regions(body.skeleton());
    let is_inside =
        |&point: &usize| regions[skin.main_bone(point)] == (slot.regions[0], regions[bone].1);
    let points: Vec<Vec3> =
        (0..skin.point_count()).filter(is_inside).map(|point| skin.points()[point]).collect();
    if points.is_empty() {
        return Err(body.model().error(format!("has no skin in the slot {}", slot.name)));
    }
    let along_limb = body.skeleton().rest().position(bone) - Bounds::of(points.clone()).centre();
    let is_limb = regions[bone].1.is_some() && slot.regions[0] != Region::Foot;
    let up = if is_limb { along_limb.normalize_or(humanoid.up) } else { humanoid.up };
    let forward = humanoid.forward.reject_from(up).normalize_or(up.any_orthonormal_vector());
    let axes = Mat3::from_cols(up.cross(forward), up, forward);
    let bounds = Bounds::of(points.iter().map(|&point| axes.transpose() * point));
    let matrix = axes * Mat3::from_diagonal(bounds.size());
    Ok((bone, Affine3A::from_mat3_translation(matrix, axes * bounds.centre())))
}
