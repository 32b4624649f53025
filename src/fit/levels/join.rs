//! Putting the levels of a piece, which were fitted as models of their own, back into one.

use crate::Result;
use crate::outfit::Model;
use crate::rig::{Bone, Clip, MorphSlot, Skeleton, Target};

pub(super) struct Joined {
    pub model: Model,
    /// Where each of the model's meshes came from.
    pub sources: Vec<MeshSource>,
}

pub(super) struct MeshSource {
    /// The index of the model among those that were joined.
    pub model: usize,
    pub mesh: usize,
}

/// The first of some models, with the meshes and clips of the others. A mesh that is drawn at every
/// level is in all of them, and is taken from the first.
pub(super) fn join(mut models: Vec<Model>) -> Result<Joined> {
    let mut whole = models.remove(0);
    let mut sources: Vec<MeshSource> =
        (0..whole.meshes.len()).map(|mesh| MeshSource { model: 0, mesh }).collect();
    let mut bones = whole.skeleton.bones().to_vec();
    let mut slots = whole.skeleton.morphs().to_vec();
    let mut springs = whole.skeleton.springs().clone();
    for (level, model) in models.into_iter().zip(1..) {
        let new_bones = add_bones(&mut bones, &level.skeleton);
        springs.join(&level.skeleton.springs().renumbered(|bone| Some(new_bones[bone])));
        let first_slot = slots.len();
        let on_new_bone =
            |slot: &MorphSlot| MorphSlot { bone: new_bones[slot.bone], ..slot.clone() };
        slots.extend(level.skeleton.morphs().iter().map(on_new_bone));

        let finer = whole.meshes.len();
        for (index, mut mesh) in level.meshes.into_iter().enumerate() {
            if whole.meshes[..finer].iter().any(|known| known.name == mesh.name) {
                continue;
            }
            for joint in &mut mesh.skin.joints {
                joint.bone = new_bones[joint.bone];
            }
            for morph in &mut mesh.morphs {
                morph.slot = morph.slot.map(|slot| first_slot + slot);
            }
            whole.meshes.push(mesh);
            sources.push(MeshSource { model, mesh: index });
        }
        for mut clip in level.clips {
            for track in &mut clip.tracks {
                track.target = match track.target {
                    Target::Translation(bone) => Target::Translation(new_bones[bone]),
                    Target::Rotation(bone) => Target::Rotation(new_bones[bone]),
                    Target::Scale(bone) => Target::Scale(new_bones[bone]),
                    Target::Morph(slot) => Target::Morph(first_slot + slot),
                };
            }
            add_clip(&mut whole.clips, clip);
        }
        add_missing(&mut whole.wear.affixed, level.wear.affixed);
        add_missing(&mut whole.warnings, level.warnings);
    }
    whole.skeleton = Skeleton::new(bones, slots)?.with_springs(springs);
    Ok(Joined { model: whole, sources })
}

/// Adds those of a skeleton's bones that are not among `bones`, and returns where each one is. The
/// levels of a piece nearly always have the very same bones.
fn add_bones(bones: &mut Vec<Bone>, skeleton: &Skeleton) -> Vec<usize> {
    let mut new_bones: Vec<usize> = Vec::new();
    for (index, bone) in skeleton.bones().iter().enumerate() {
        let bone = Bone { parent: bone.parent.map(|parent| new_bones[parent]), ..bone.clone() };
        let mut places = std::iter::once(index).chain(0..bones.len());
        let known = places.find(|&place| bones.get(place) == Some(&bone));
        new_bones.push(known.unwrap_or_else(|| {
            bones.push(bone);
            bones.len() - 1
        }));
    }
    new_bones
}

fn add_clip(clips: &mut Vec<Clip>, clip: Clip) {
    match clips.iter_mut().find(|known| known.name == clip.name) {
        Some(known) => add_missing(&mut known.tracks, clip.tracks),
        None => clips.push(clip),
    }
}

fn add_missing<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
