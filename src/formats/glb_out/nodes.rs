//! Which bones are written, and which node holds each mesh.

use glam::Vec3;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::heirlooms::Sources;
use super::{ClipWithExtras, MeshGroup, SourceFile};
use crate::rig::{Skeleton, Transform};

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
    pub fn new(skeleton: &Skeleton, sources: &Sources, clips: &[ClipWithExtras]) -> Self {
        let mesh_nodes = sources.mesh_nodes;
        let bones = skeleton.bones();
        let kept = kept_bones(skeleton, sources, clips);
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

    /// Adds an empty node below a bone's, and returns its index.
    pub fn add_child(&mut self, bone: usize, name: &str, translation: Vec3) -> usize {
        let names = self.list.iter().filter_map(|node| node["name"].as_str());
        let name = unique(name, &mut names.map(str::to_owned).collect());
        self.list.push(placed(&name, Transform { translation, ..Transform::IDENTITY }));
        self.attach(self.list.len() - 1, Some(bone));
        self.list.len() - 1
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

/// Whether each bone is written: joints, sockets, what meshes hang on and what springs and clips
/// move, with their ancestors. That leaves out the nodes of meshes that are not being written, and
/// every bone of a fitted rigid piece.
fn kept_bones(skeleton: &Skeleton, sources: &Sources, clips: &[ClipWithExtras]) -> Vec<bool> {
    let mesh_nodes = sources.mesh_nodes;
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
    let tracks = clips.iter().flat_map(|written| &written.clip.tracks).filter(|_| !is_skinned);
    let moved = tracks.filter_map(|track| track.target.bone()).filter(|&bone| bone < bones.len());
    let props = sockets(skeleton, sources).chain(skeleton.springs().bones());
    for bone in moved.chain(props.filter(|_| has_bones)) {
        kept[bone] = true;
    }
    for (bone, parent) in bones.iter().map(|bone| bone.parent).enumerate().rev() {
        if let Some(parent) = parent {
            kept[parent] |= kept[bone];
        }
    }
    kept
}

/// The plain nodes that a game may hang things on or look for. A fitted piece has its body's too,
/// which are left to the body's file.
fn sockets<'a>(skeleton: &'a Skeleton, sources: &'a Sources) -> impl Iterator<Item = usize> {
    let is_socket = move |&bone: &usize| {
        let name = &skeleton.bones()[bone].name;
        let is_below_joint = skeleton.is_below_joint(bone);
        let is_in = |(group, origin): (&MeshGroup, &Option<SourceFile>)| match origin {
            None => is_below_joint && group.source.skeleton.find(name).is_some(),
            Some(origin) => {
                let node = origin.imported.node_names.iter().position(|known| known == name);
                node.map(|node| &origin.json["nodes"][node]).is_some_and(|node| {
                    let is_marker = node.get("children").or(node.get("camera")).is_none();
                    node.get("mesh").is_none() && (is_below_joint || is_marker)
                })
            }
        };
        let mut meshes = sources.groups.iter().flat_map(|group| &group.source.meshes);
        !skeleton.bones()[bone].is_joint
            && !meshes.any(|mesh| mesh.name == *name)
            && sources.groups.iter().zip(sources.origins).any(is_in)
    };
    (0..skeleton.bones().len()).filter(is_socket)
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
pub(super) fn unique(name: &str, taken: &mut FxHashSet<String>) -> String {
    let mut unique = if name.is_empty() { "mesh".to_owned() } else { name.to_owned() };
    let mut number = 1;
    while !taken.insert(unique.clone()) {
        number += 1;
        unique = format!("{name}_{number}");
    }
    unique
}
