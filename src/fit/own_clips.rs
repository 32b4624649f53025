//! Keeping a piece's own clips, such as a cape's flutter, when the piece moves to another skeleton.

use crate::outfit::{Body, Model, OwnBone};
use crate::rig::{Clip, MorphSlot, PieceRig, Target, Track};
use crate::warning::WarningKind;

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
) {
    let new_slots = keep_animated_slots(source, model);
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
                    own.and_then(|own| track.moved_to(own.index, own.folded))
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
}

/// Gives the model's skeleton a morph slot for each of the source's that a clip drives, and leaves
/// every other target without one. Returns the new index of each of the source's slots.
fn keep_animated_slots(source: &Model, model: &mut Model) -> Vec<Option<usize>> {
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
        model.skeleton = model.skeleton.with_morphs(slots);
    }
    new_slots
}
