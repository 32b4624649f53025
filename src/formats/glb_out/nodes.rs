//! Which bones are written, and which node holds each mesh.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::Holder;
use crate::rig::{Clip, Skeleton, Target, Transform};

/// The file's nodes: bones first, then the holders in order, so that meshes read back in order.
pub(super) struct Nodes {
    pub list: Vec<Value>,
    pub of_bone: Vec<Option<usize>>,
    pub of_holder: Vec<usize>,
    pub roots: Vec<usize>,
}

impl Nodes {
    pub fn new(skeleton: &Skeleton, holders: &[Holder], clips: &[&Clip]) -> Self {
        let bones = skeleton.bones();
        let kept = kept_bones(skeleton, holders, clips);
        // A rigid mesh goes back on the node it came from, which is the bone with its name.
        let mut own_bones: Vec<Option<usize>> = Vec::new();
        for holder in holders {
            let is_own = |&bone: &usize| bones[bone].name == holder.meshes[0].name;
            let own = holder.parent().filter(is_own);
            own_bones.push(own.filter(|_| !own_bones.contains(&own)));
        }
        let plain = (0..bones.len()).filter(|&bone| kept[bone] && !own_bones.contains(&Some(bone)));
        let mut order: Vec<Option<usize>> = plain.map(Some).collect();
        let of_holder: Vec<usize> = (order.len()..order.len() + holders.len()).collect();
        order.extend(&own_bones);
        let mut of_bone = vec![None; bones.len()];
        for (node, bone) in order.iter().enumerate() {
            bone.iter().for_each(|&bone| of_bone[bone] = Some(node));
        }

        let mut names: FxHashSet<String> =
            order.iter().flatten().map(|&bone| bones[bone].name.clone()).collect();
        let describe = |bone: &Option<usize>| {
            bone.map_or(json!({}), |bone| placed(&bones[bone].name, bones[bone].rest))
        };
        let list = order.iter().map(describe).collect();
        let mut nodes = Self { list, of_bone, of_holder, roots: Vec::new() };
        for (bone, node) in nodes.of_bone.clone().into_iter().enumerate() {
            node.into_iter().for_each(|node| nodes.attach(node, bones[bone].parent));
        }
        let tops = (0..bones.len()).filter(|&bone| kept[bone] && bones[bone].is_joint);
        let tops: FxHashSet<_> = tops.map(|bone| skeleton.lineage(bone).last()).collect();
        if tops.len() > 1 {
            // The joints of a skin must have a common root.
            let children = std::mem::replace(&mut nodes.roots, vec![nodes.list.len()]);
            nodes.list.push(json!({"name": unique("Armature", &mut names), "children": children}));
        }
        for (index, holder) in holders.iter().enumerate().filter(|it| own_bones[it.0].is_none()) {
            let node = nodes.of_holder[index];
            nodes.list[node]["name"] = unique(&holder.meshes[0].name, &mut names).into();
            nodes.attach(node, holder.parent());
        }
        nodes
    }

    fn attach(&mut self, node: usize, parent_bone: Option<usize>) {
        let Some(parent) = parent_bone.and_then(|bone| self.of_bone[bone]) else {
            return self.roots.push(node);
        };
        match &mut self.list[parent]["children"] {
            Value::Array(children) => children.push(node.into()),
            none => *none = json!([node]),
        }
    }
}

/// Joints, what meshes hang on and what clips move, with their ancestors. That leaves out the
/// nodes of meshes that are not being written, and every bone from a fitted rigid piece.
fn kept_bones(skeleton: &Skeleton, holders: &[Holder], clips: &[&Clip]) -> Vec<bool> {
    let bones = skeleton.bones();
    let bound = || holders.iter().map(|it| &it.meshes[0]).filter(|mesh| mesh.rides.is_none());
    let has_bones = bound().next().is_some();
    let mut kept: Vec<bool> =
        bones.iter().map(|bone| holders.is_empty() || has_bones && bone.is_joint).collect();
    bound().flat_map(|mesh| &mesh.skin.joints).for_each(|joint| kept[joint.bone] = true);
    let is_skinned = bound().any(|mesh| mesh.is_skinned);
    for track in clips.iter().flat_map(|clip| &clip.tracks).filter(|_| !is_skinned) {
        if let Target::Translation(bone) | Target::Rotation(bone) | Target::Scale(bone) =
            track.target
        {
            kept.get_mut(bone).into_iter().for_each(|kept| *kept = true);
        }
    }
    for (bone, parent) in bones.iter().map(|bone| bone.parent).enumerate().rev() {
        if let Some(parent) = parent {
            kept[parent] |= kept[bone];
        }
    }
    kept
}

fn placed(name: &str, at: Transform) -> Value {
    let mut node = json!({"name": name});
    if at.translation != Transform::IDENTITY.translation {
        node["translation"] = json!(at.translation);
    }
    if at.rotation != Transform::IDENTITY.rotation {
        node["rotation"] = json!(at.rotation.to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if at.scale != Transform::IDENTITY.scale {
        node["scale"] = json!(at.scale);
    }
    node
}

/// Engines rename whichever of two namesakes they meet second, and that could be the bone.
fn unique(name: &str, taken: &mut FxHashSet<String>) -> String {
    let mut unique = if name.is_empty() { "mesh".to_owned() } else { name.to_owned() };
    let mut number = 1;
    while !taken.insert(unique.clone()) {
        number += 1;
        unique = format!("{name}_{number}");
    }
    unique
}
