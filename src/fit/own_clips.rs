//! Keeping a piece's own clips, such as a cape's flutter, when the piece moves to another skeleton.
//!
//! The fit never plays these clips. It only hands them on, so that the written piece still has
//! them.

use glam::{Quat, Vec4};

use crate::Result;
use crate::outfit::{Body, Model};
use crate::rig::{Clip, Interpolation, MorphSlot, PieceRig, Skeleton, Target, Track, Transform};
use crate::warning::WarningKind;

/// A scale whose axes differ by less than this share is uniform but for rounding.
const UNIFORM_SCALE_TOLERANCE: f32 = 1e-3;

/// Where a joint that only the piece has went in the new skeleton.
#[derive(Debug, Clone, Copy)]
pub(super) struct OwnBone {
    /// Its index in the new skeleton.
    pub index: usize,
    /// The plain nodes that were between it and the joint above, as one transform. They are now
    /// part of the bone's own.
    pub folded: Transform,
}

/// Gives `model`, which has just been made from `source` on a new skeleton, the clips of `source`.
/// Their meshes are the same, in the same order.
///
/// `body` is the body whose bones the new skeleton starts with, and how the source's sit on them, or
/// none if the piece is now rigid and has no bones. `own_bones` says where each of the source's other joints went. A clip that
/// loses a track is named in the model's warnings.
pub(super) fn keep_clips(
    source: &Model,
    body: Option<(&Body, &PieceRig)>,
    own_bones: &[Option<OwnBone>],
    model: &mut Model,
) -> Result<()> {
    let new_slots = keep_animated_slots(source, model)?;
    if source.clips.is_empty() {
        return Ok(());
    }
    let matches = body.map_or(&[][..], |(_, rig)| &rig.matches);
    for clip in &source.clips {
        let mut tracks = Vec::new();
        let mut on_body = Vec::new();
        let mut has_lost = false;
        for track in &clip.tracks {
            let moved = match track.target {
                Target::Morph(slot) => {
                    let slot = new_slots.get(slot).copied().flatten();
                    slot.map(|slot| Track { target: Target::Morph(slot), ..track.clone() })
                }
                Target::Translation(bone) | Target::Rotation(bone) | Target::Scale(bone) => {
                    let own = own_bones.get(bone).copied().flatten();
                    if own.is_none() && matches.get(bone).is_some_and(Option::is_some) {
                        on_body.push(track.clone());
                        continue;
                    }
                    own.and_then(|own| on_own_bone(track, own))
                }
            };
            has_lost |= moved.is_none();
            tracks.extend(moved);
        }

        // The body's bones may have other lengths or axes than the piece's namesakes, so these
        // tracks are bound as those of a clip file are.
        let with_tracks =
            |tracks| Clip { name: clip.name.clone(), duration: clip.duration, tracks };
        if let Some((body, _)) = body.filter(|_| !on_body.is_empty()) {
            match body.bind_clips(&[with_tracks(on_body)], &source.skeleton).clips.pop() {
                Some(bound) => tracks.extend(bound.tracks),
                None => has_lost = true,
            }
        }

        if has_lost {
            let outcome = if tracks.is_empty() { "is left out" } else { "loses some tracks" };
            let message = format!(
                "clip \"{}\" {outcome}, as it moves what the fitted piece does not keep",
                clip.name
            );
            model.warnings.push(model.warning(WarningKind::File, message).to_string());
        }
        if !tracks.is_empty() {
            model.clips.push(with_tracks(tracks));
        }
    }
    Ok(())
}

/// Gives the model's skeleton a morph slot for each of the source's that a clip drives, and leaves
/// every other target without one. Returns the new index of each of the source's slots.
fn keep_animated_slots(source: &Model, model: &mut Model) -> Result<Vec<Option<usize>>> {
    let is_animated = |&slot: &usize| {
        source
            .clips
            .iter()
            .flat_map(|clip| &clip.tracks)
            .any(|track| track.target == Target::Morph(slot))
    };
    let mut slots = Vec::new();
    let mut new_slots = vec![None; source.skeleton.morphs().len()];
    for (mesh, old_mesh) in model.meshes.iter_mut().zip(&source.meshes) {
        for (morph, old_morph) in mesh.morphs.iter_mut().zip(&old_mesh.morphs) {
            morph.slot = old_morph.slot.filter(is_animated).map(|old_slot| {
                *new_slots[old_slot].get_or_insert_with(|| {
                    slots.push(MorphSlot { name: morph.name.clone(), bone: 0, rest: morph.rest });
                    slots.len() - 1
                })
            });
        }
    }
    if !slots.is_empty() {
        model.skeleton = Skeleton::new(model.skeleton.bones().to_vec(), slots)?;
    }
    Ok(new_slots)
}

/// A bone's track on the new skeleton, with the folded nodes worked into each key. None if those
/// nodes stretch unevenly, since that would shear the bone and no track can.
fn on_own_bone(track: &Track, bone: OwnBone) -> Option<Track> {
    let Transform { translation, rotation, scale } = bone.folded;
    if scale.max_element() - scale.min_element() > UNIFORM_SCALE_TOLERANCE * scale.max_element() {
        return None;
    }
    let mut moved = track.clone();
    moved.target = match track.target {
        Target::Translation(_) => Target::Translation(bone.index),
        Target::Rotation(_) => Target::Rotation(bone.index),
        Target::Scale(_) => Target::Scale(bone.index),
        Target::Morph(_) => return None,
    };
    for (index, value) in moved.values.iter_mut().enumerate() {
        // A spline's tangents are rates of change, so they turn and scale but do not shift.
        let is_tangent = track.interpolation == Interpolation::CubicSpline && index % 3 != 1;
        *value = match track.target {
            Target::Rotation(_) => Vec4::from(rotation * Quat::from_vec4(*value)),
            Target::Scale(_) => *value * scale.extend(0.0),
            _ if is_tangent => (rotation * (scale * value.truncate())).extend(0.0),
            _ => (rotation * (scale * value.truncate()) + translation).extend(0.0),
        };
    }
    Some(moved)
}
