//! The node tree, as bones with parents first.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entry;
use crate::formats::levels::Link;
use crate::formats::{Parsed, limits};
use crate::rig::{Bone, MorphSlot, Transform};

/// A file's nodes as bones. Bones are in another order than the nodes, since parents come first.
pub(super) struct NodeTree {
    pub bones: Vec<Bone>,
    pub world_from_bone: Vec<Affine3A>,
    pub bone_of_node: Vec<usize>,
    /// Whether each node is in the scene that the file opens on.
    pub in_scene: Vec<bool>,
    /// Whether `KHR_node_visibility` hides each node, or one above it.
    pub hidden: Vec<bool>,
    /// Filled in as meshes are read.
    pub morphs: Vec<MorphSlot>,
    /// For each node, the range of `morphs` that belongs to its mesh.
    pub slots_of_node: Vec<Range<usize>>,
}

impl NodeTree {
    /// `links` has the nodes that are levels of detail of each other.
    pub fn new(root: &json::Root, links: &FxHashMap<usize, Link>) -> Parsed<Self> {
        let count = root.nodes.len();
        if count > limits::NODES {
            return Err(format!("has {count} nodes; the limit is {}", limits::NODES));
        }
        let mut parents = parents(root)?;
        let mut listed = scene_roots(root)?;
        let mut hides: Vec<bool> = root.nodes.iter().map(is_hidden).collect();

        // A linked level is in no scene, and stands in for the first of its chain.
        let mut children: Vec<Vec<usize>> = (root.nodes.iter())
            .map(|node| node.children.iter().flatten().map(json::Index::value).collect())
            .collect();
        for node in 0..count {
            let Some(&Link { head, level: 1.. }) = links.get(&node) else { continue };
            hides[node] |= hides[head];
            if parents[node].is_none() && !listed[node] {
                parents[node] = parents[head];
                listed[node] = listed[head];
                if let Some(parent) = parents[head] {
                    children[parent].push(node);
                }
            }
        }

        let mut tree = Self {
            bones: Vec::with_capacity(count),
            world_from_bone: Vec::with_capacity(count),
            bone_of_node: vec![0; count],
            in_scene: vec![false; count],
            hidden: vec![false; count],
            morphs: Vec::new(),
            slots_of_node: vec![0..0; count],
        };
        // Depth first with a stack of its own, so that a deep file cannot overflow the real one.
        let roots = (0..count).rev().filter(|&node| parents[node].is_none());
        let mut waiting: Vec<(usize, usize)> = roots.map(|node| (node, 0)).collect();
        while let Some((index, depth)) = waiting.pop() {
            if depth > limits::NODE_DEPTH {
                return Err(format!("its nodes nest more than {} deep", limits::NODE_DEPTH));
            }
            let parent = parents[index];
            tree.in_scene[index] = listed[index] || parent.is_some_and(|up| tree.in_scene[up]);
            tree.hidden[index] = hides[index] || parent.is_some_and(|up| tree.hidden[up]);
            tree.push(root, index, parent)?;
            waiting.extend(children[index].iter().rev().map(|&child| (child, depth + 1)));
        }
        if tree.bones.len() < count {
            return Err("its nodes form a cycle: one is its own ancestor".into());
        }
        for joint in root.skins.iter().flat_map(|skin| &skin.joints) {
            tree.bones[*entry(&tree.bone_of_node, joint.value(), "node")?].is_joint = true;
        }
        Ok(tree)
    }

    /// Adds the node at `index` as the next bone. Its parent node must have been added.
    fn push(&mut self, root: &json::Root, index: usize, parent: Option<usize>) -> Parsed<()> {
        let node = &root.nodes[index];
        let parent = parent.map(|parent| self.bone_of_node[parent]);
        let mesh_name = node.mesh.and_then(|mesh| root.meshes.get(mesh.value())?.name.as_ref());
        let name =
            [node.name.as_ref(), mesh_name].into_iter().flatten().find(|name| !name.is_empty());
        let name = name.cloned().unwrap_or_else(|| format!("node_{index}"));
        let rest = transform(node);
        let above = parent.map_or(Affine3A::IDENTITY, |parent| self.world_from_bone[parent]);
        let world = above * rest.to_affine();
        if !world.to_cols_array().iter().all(|number| number.abs() <= limits::COORDINATE) {
            return Err(format!("node \"{name}\" has an infinite or absurdly large transform"));
        }
        self.bone_of_node[index] = self.bones.len();
        self.world_from_bone.push(world);
        self.bones.push(Bone { name, parent, rest, is_joint: false });
        Ok(())
    }
}

/// One of a node's extensions, if it has it.
pub(super) fn extension<'a>(node: &'a json::Node, name: &str) -> Option<&'a Value> {
    node.extensions.as_ref()?.others.get(name)
}

fn is_hidden(node: &json::Node) -> bool {
    extension(node, "KHR_node_visibility").is_some_and(|visibility| visibility["visible"] == false)
}

fn parents(root: &json::Root) -> Parsed<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (parent, node) in root.nodes.iter().enumerate() {
        for child in node.children.iter().flatten().map(json::Index::value) {
            if entry(&parents, child, "node")?.is_some() {
                return Err(format!("node {child} has two parents, or its nodes form a cycle"));
            }
            parents[child] = Some(parent);
        }
    }
    Ok(parents)
}

/// Whether each node is listed in the scene that the file opens on. With no scene, or an empty one,
/// every node is.
fn scene_roots(root: &json::Root) -> Parsed<Vec<bool>> {
    let scene = root.scenes.get(root.scene.map_or(0, |scene| scene.value()));
    let listed = scene.map_or(&[][..], |scene| &scene.nodes);
    let mut roots = vec![listed.is_empty(); root.nodes.len()];
    for node in listed {
        entry(&roots, node.value(), "node")?;
        roots[node.value()] = true;
    }
    Ok(roots)
}

fn transform(node: &json::Node) -> Transform {
    if let Some(matrix) = &node.matrix {
        return Transform::from_affine(Affine3A::from_mat4(Mat4::from_cols_array(matrix)));
    }
    let rotation = node.rotation.map_or(Vec4::W, |rotation| Vec4::from(rotation.0));
    // Normalising what is already a unit would move its last bit on every round trip.
    let is_unit = (rotation.length_squared() - 1.0).abs() < 4.0 * f32::EPSILON;
    let rotation = if is_unit { rotation } else { rotation.normalize_or(Vec4::W) };
    Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: glam::Quat::from_vec4(rotation),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}
