//! A brought mesh, as its folder and settings say it is worn, before any fit.

use glam::{Affine3A, Mat3, Vec3};

use super::sources::Made;
use super::{PieceSource, Wardrobe};
use crate::fit::{Placement, place, roll};
use crate::geometry::Bounds;
use crate::outfit::{Body, Carry, Model, Piece, Slot, Stuff};
use crate::rig::Region;
use crate::{Error, Result, formats};

pub(super) fn placed(
    wardrobe: &Wardrobe,
    body: &Body,
    source: &PieceSource,
    warnings: &mut Vec<String>,
) -> Result<Piece> {
    let Made::Brought(_, settings) = &source.made else {
        return Err(Error::file(&source.path, "is no mesh"));
    };
    let mut model = formats::read(&source.path)?;
    settings.unit.unwrap_or_default().convert(&mut model)?;
    warnings.append(&mut model.warnings);
    let slot = wardrobe.settings.default_slot(&source.folder);
    let stuff_of_slot = match slot.map(|slot| slot.name) {
        Some("weapon") => Some(Stuff::Held),
        Some("hair" | "beard") => Some(Stuff::Hair),
        _ => None,
    };
    let wear = &mut model.wear;
    wear.places = source.places.clone();
    wear.mask = None;
    wear.stuff = settings.stuff.or(stuff_of_slot).unwrap_or(wear.stuff);
    wear.judge = settings.judge.unwrap_or(wear.judge);
    wear.looseness = settings.looseness.unwrap_or(wear.looseness);
    wear.sheer |= settings.sheer;
    wear.skin_word = settings.skin.clone().or(wear.skin_word.take());
    wear.exempt_bones.extend_from_slice(&settings.exempt_bones);

    let is_drawn_to_size = settings.drawn_at.is_some();
    let placement = Placement {
        slot: slot.map(|slot| slot.name.to_owned()),
        rigid: settings.carry.map_or(wear.stuff == Stuff::Held, |carry| carry != Carry::Skinned),
        mirror: settings
            .carry
            .map_or(is_drawn_to_size && slot.is_some_and(|it| it.paired), |it| it == Carry::Paired),
        ..Placement::default()
    };
    if let Some(size) = settings.drawn_at {
        let cause = "has drawn_at, so its slot needs `like` in wardrobe.toml";
        hang(&mut model, body, slot.ok_or_else(|| Error::file(&source.path, cause))?, size.into())?;
    }
    let piece = Piece::new(body, model)?;
    let mut piece = if piece.is_rigged() && !placement.rigid && !placement.mirror {
        warnings.extend_from_slice(piece.warnings());
        piece
    } else {
        Piece::new(body, place(body, piece.model(), &placement)?)?
    };
    let rolled =
        roll(body, &piece, settings.roll).map_err(|cause| Error::file(&source.path, cause));
    if let Some(rolled) = rolled? {
        piece = Piece::new(body, rolled)?;
    }
    piece.wear.places.clone_from(&source.places);
    Ok(piece)
}

/// Hangs a mesh that was modelled round the origin on its slot's bone, scaled on each axis by the
/// slot's size over the size it was drawn at.
fn hang(model: &mut Model, body: &Body, slot: &Slot, drawn_at: Vec3) -> Result<()> {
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
        (0..skin.point_count()).filter(is_inside).map(|it| skin.points()[it]).collect();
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
