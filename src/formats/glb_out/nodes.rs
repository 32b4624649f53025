//! Which bones are written, and which node holds each mesh.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::MeshNode;
use crate::rig::{Clip, Skeleton, Target, Transform};

/// The file's nodes. Bones come first and then the mesh nodes in order, so that meshes read back in
/// order.
pub(super) struct Nodes {
    pub list: Vec<Value>,
    /// Each bone's index in `list`, or `None` for a bone that is not written.
    pub of_bone: Vec<Option<usize>>,
    /// Each mesh node's index in `list`.
    pub of_mesh_node: Vec<usize>,
    pub roots: Vec<usize>,
}

impl Nodes {
    pub fn new(skeleton: &Skeleton, mesh_nodes: &[MeshNode], clips: &[&Clip]) -> Self {
        let bones = skeleton.bones();
        let kept = kept_bones(skeleton, mesh_nodes, clips);
        // A rigid mesh goes back on the node it came from, which is the bone with its name.
        let mut own_bones: Vec<Option<usize>> = Vec::new();
        for mesh_node in mesh_nodes {
            let is_own = |&bone: &usize| bones[bone].name == mesh_node.meshes[0].name;
            let own = mesh_node.parent().filter(is_own);
            own_bones.push(own.filter(|_| !own_bones.contains(&own)));
        }

        // Number the nodes.
        let plain = (0..bones.len()).filter(|&bone| kept[bone] && !own_bones.contains(&Some(bone)));
        let mut order: Vec<Option<usize>> = plain.map(Some).collect();
        let of_mesh_node: Vec<usize> = (order.len()..order.len() + mesh_nodes.len()).collect();
        order.extend(&own_bones);
        let mut of_bone = vec![None; bones.len()];
        for (node, bone) in order.iter().enumerate() {
            if let Some(bone) = *bone {
                of_bone[bone] = Some(node);
            }
        }

        // Describe the bones, and hang each on its parent.
        let mut names: FxHashSet<String> =
            order.iter().flatten().map(|&bone| bones[bone].name.clone()).collect();
        let describe = |bone: &Option<usize>| {
            bone.map_or(json!({}), |bone| placed(&bones[bone].name, bones[bone].rest))
        };
        let list = order.iter().map(describe).collect();
        let mut nodes = Self { list, of_bone, of_mesh_node, roots: Vec::new() };
        for (bone, node) in nodes.of_bone.clone().into_iter().enumerate() {
            if let Some(node) = node {
                nodes.attach(node, bones[bone].parent);
            }
        }
        let tops = (0..bones.len()).filter(|&bone| kept[bone] && bones[bone].is_joint);
        let tops: FxHashSet<_> = tops.map(|bone| skeleton.lineage(bone).last()).collect();
        if tops.len() > 1 {
            // The joints of a skin must have a common root.
            let children = std::mem::replace(&mut nodes.roots, vec![nodes.list.len()]);
            nodes.list.push(json!({"name": unique("Armature", &mut names), "children": children}));
        }

        // Name and hang the mesh nodes that are not bones.
        for (index, mesh_node) in
            mesh_nodes.iter().enumerate().filter(|&(index, _)| own_bones[index].is_none())
        {
            let node = nodes.of_mesh_node[index];
            nodes.list[node]["name"] = unique(&mesh_node.meshes[0].name, &mut names).into();
            nodes.attach(node, mesh_node.parent());
        }
        nodes
    }

    /// Makes a node a child of a bone's node, or a root if that bone is not written.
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

/// Whether each bone is written: joints, what meshes hang on and what clips move, with their
/// ancestors. That leaves out the nodes of meshes that are not being written, and every bone of a
/// fitted rigid piece.
fn kept_bones(skeleton: &Skeleton, mesh_nodes: &[MeshNode], clips: &[&Clip]) -> Vec<bool> {
    let bones = skeleton.bones();
    let bound =
        || mesh_nodes.iter().map(|node| &node.meshes[0]).filter(|mesh| mesh.rides.is_none());
    let has_bones = bound().next().is_some();
    let mut kept: Vec<bool> =
        bones.iter().map(|bone| mesh_nodes.is_empty() || has_bones && bone.is_joint).collect();
    for joint in bound().flat_map(|mesh| &mesh.skin.joints) {
        kept[joint.bone] = true;
    }
    let is_skinned = bound().any(|mesh| mesh.is_skinned);
    for track in clips.iter().flat_map(|clip| &clip.tracks).filter(|_| !is_skinned) {
        if let Target::Translation(bone) | Target::Rotation(bone) | Target::Scale(bone) =
            track.target
            && let Some(is_kept) = kept.get_mut(bone)
        {
            *is_kept = true;
        }
    }
    for (bone, parent) in bones.iter().map(|bone| bone.parent).enumerate().rev() {
        if let Some(parent) = parent {
            kept[parent] |= kept[bone];
        }
    }
    kept
}

/// A node's JSON, without the parts of its transform that are glTF's defaults.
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

/// A name that no other node has, which is then `taken`. Engines rename whichever of two namesakes
/// they meet second, and that could be the bone.
fn unique(name: &str, taken: &mut FxHashSet<String>) -> String {
    let mut unique = if name.is_empty() { "mesh".to_owned() } else { name.to_owned() };
    let mut number = 1;
    while !taken.insert(unique.clone()) {
        number += 1;
        unique = format!("{name}_{number}");
    }
    unique
}
