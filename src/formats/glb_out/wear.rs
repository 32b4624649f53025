//! A piece's `extras.muslin`: how it is worn, and what an engine's importer would hide from a game.

use serde_json::{Map, Value, json};

use super::{MeshGroup, extras_of};
use crate::formats::EXTRAS_VERSION;
use crate::outfit::{Mesh, Rig};

/// Writes a node's `extras.muslin`. Every node of a piece says how the piece is worn, but only the
/// first carries what is large: the mask, the wrinkle maps and what is told of the body.
pub(super) fn store(node: &mut Value, group: &MeshGroup, mesh: &Mesh, is_first: bool) {
    if let Some(extras) = node.get_mut("extras").and_then(Value::as_object_mut) {
        extras.shift_remove("muslin");
    }
    if group.wear.is_none() && mesh.rides.is_none() {
        return;
    }
    let mut stored = json!({"version": EXTRAS_VERSION});
    if let Value::Object(fields) = json!(group.wear) {
        let is_large = |key: &str| key == "mask" || key == "wrinkle_maps";
        for (key, field) in fields.into_iter().filter(|(key, _)| is_first || !is_large(key)) {
            stored[key] = field;
        }
    }
    if let Some(bone) = &mesh.rides {
        stored["rides"] = bone.as_str().into();
    }
    let own_weights = mesh.morphs.iter().map(|morph| (&morph.name, morph.rest));
    store_weights(&mut stored, "morphs", own_weights);
    if let Some(rig) = group.worn_on.filter(|_| is_first) {
        let names = rig.skeleton.morphs().iter().map(|slot| &slot.name);
        store_weights(&mut stored, "body_morphs", names.zip(rig.file_morphs.iter().copied()));
        if mesh.rides.is_some() {
            stored["body_bones"] = joints(rig);
        }
    }
    extras_of(node)["muslin"] = stored;
}

/// Stores the morph weights that are not 0 at rest, if there are any. Godot's importer drops them.
fn store_weights<'a>(
    stored: &mut Value,
    key: &str,
    weights: impl Iterator<Item = (&'a String, f32)>,
) {
    let weights = weights.filter(|&(_, weight)| weight != 0.0);
    let weights: Map<String, Value> =
        weights.map(|(name, weight)| (name.clone(), weight.into())).collect();
    if !weights.is_empty() {
        stored[key] = weights.into();
    }
}

/// The body's joints in its world at rest, parents first. A rigid piece has no skeleton to find its
/// bone by, once an importer has renamed that.
fn joints(rig: &Rig) -> Value {
    let skeleton = &rig.skeleton;
    let bones = skeleton.bones();
    let joints: Vec<usize> = (0..bones.len()).filter(|&bone| bones[bone].is_joint).collect();
    let describe = |&bone: &usize| {
        let parent =
            skeleton.lineage(bone).skip(1).find_map(|above| joints.binary_search(&above).ok());
        json!({"name": bones[bone].name, "parent": parent, "position": skeleton.rest().position(bone)})
    };
    joints.iter().map(describe).collect()
}
