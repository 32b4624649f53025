//! The node tree, as bones with parents first.

use glam::Affine3A;
use ufbx::{ElementType, Node};

use super::convert;
use crate::formats::{Parsed, limits};
use crate::rig::{Bone, Transform};

/// A file's nodes as bones, less its root, cameras and lights.
pub(super) struct NodeTree<'a> {
    pub bones: Vec<Bone>,
    /// The node that each bone is.
    pub nodes: Vec<&'a Node>,
    /// Whether Maya wrote the file.
    pub is_from_maya: bool,
    /// The bone of each node, by the node's `typed_id`.
    bone_of_node: Vec<Option<usize>>,
}

impl<'a> NodeTree<'a> {
    pub fn new(scene: &'a ufbx::Scene, warnings: &mut Vec<String>) -> Parsed<Self> {
        let count = scene.nodes.len();
        if count > limits::NODES {
            return Err(format!("has {count} nodes; the limit is {}", limits::NODES));
        }
        let mut tree = Self {
            bones: Vec::new(),
            nodes: Vec::new(),
            is_from_maya: scene.metadata.original_application.name.contains("Maya"),
            bone_of_node: vec![None; count],
        };
        // Depth first with a stack of its own, so that a deep file cannot overflow the real one.
        let children = |node: &'a Node| node.children.iter().rev().map(AsRef::as_ref);
        let mut waiting: Vec<&Node> = children(&scene.root_node).collect();
        while let Some(node) = waiting.pop() {
            if !is_camera_or_light(node) || !node.children.is_empty() {
                tree.push(node);
                waiting.extend(children(node));
            }
        }
        if tree.bones.is_empty() {
            return Err("holds no meshes or bones; it may be truncated".into());
        }
        tree.world_from_bones()?;
        tree.mark_joints(scene);
        tree.name_levels_of_detail();
        if let Some(helper) = tree.nodes.iter().position(|node| node.is_scale_helper) {
            warnings.push(format!(
                "some nodes are scaled and do not pass that on to their children, so each gets an \
                 extra node, such as \"{}\", which an engine's skeleton may lack",
                tree.bones[helper].name
            ));
        }
        Ok(tree)
    }

    pub fn bone_of(&self, node: &Node) -> Option<usize> {
        self.bone_of_id(node.element.typed_id)
    }

    /// The bone of the node with this `typed_id`.
    pub fn bone_of_id(&self, id: u32) -> Option<usize> {
        *self.bone_of_node.get(id as usize)?
    }

    /// The bone that the artist made: this one, or the one whose scale ufbx moved onto this one.
    pub fn authored(&self, bone: usize) -> usize {
        self.bones[bone].parent.filter(|_| self.nodes[bone].is_scale_helper).unwrap_or(bone)
    }

    pub fn rest_transforms(&self) -> Vec<Transform> {
        self.bones.iter().map(|bone| bone.rest).collect()
    }

    /// Each bone's matrix to the world at rest. Fails on one that is out of range.
    pub fn world_from_bones(&self) -> Parsed<Vec<Affine3A>> {
        let mut worlds: Vec<Affine3A> = Vec::with_capacity(self.bones.len());
        for bone in &self.bones {
            let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| worlds[parent]);
            let world = above * bone.rest.to_affine();
            if !convert::are_in_range(&world.to_cols_array()) {
                let name = &bone.name;
                return Err(format!("node \"{name}\" has an infinite or absurdly large transform"));
            }
            worlds.push(world);
        }
        Ok(worlds)
    }

    /// Whether the artist hid a node, or a group that it is in. Hiding a skeleton hides nothing
    /// that hangs on it, and an LOD group hides its levels only to show one at a time.
    pub fn is_hidden(&self, bone: usize) -> bool {
        let hides = |above: usize| {
            let node = self.nodes[above];
            let is_group = || {
                node.mesh.is_none()
                    && !self.bones[above].is_joint
                    && node.children.iter().all(|child| child.bone.is_none())
            };
            !node.visible
                && self.level_of_detail(above).is_none()
                && (above == self.authored(bone) || is_group())
        };
        self.lineage(bone).any(hides)
    }

    fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// Adds a node as the next bone. Its parent must have been added.
    fn push(&mut self, node: &'a Node) {
        let parent = node.parent.as_ref().and_then(|parent| self.bone_of(parent));
        let name = match parent {
            Some(parent) if node.is_scale_helper => format!("{}_scale", self.bones[parent].name),
            _ if node.element.name.is_empty() => format!("node_{}", self.bones.len()),
            _ => node.element.name.to_string(),
        };
        let rest = convert::transform(&node.local_transform);
        self.bone_of_node[node.element.typed_id as usize] = Some(self.bones.len());
        self.bones.push(Bone { name, parent, rest, is_joint: node.bone.is_some() });
        self.nodes.push(node);
    }

    /// Marks the joints that the file does not call bones: what a skin is bound to, what lies
    /// between two joints, and every node of a file of clips whose skeleton is made of empties.
    fn mark_joints(&mut self, scene: &ufbx::Scene) {
        for cluster in &scene.skin_clusters {
            if let Some(bone) = cluster.bone_node.as_ref().and_then(|node| self.bone_of(node)) {
                self.bones[bone].is_joint = true;
            }
        }
        let is_all_empties = scene.meshes.is_empty() && scene.bones.is_empty();
        let mut has_joint_below = vec![false; self.bones.len()];
        for (index, bone) in self.bones.iter().enumerate().rev() {
            if let Some(parent) = bone.parent {
                has_joint_below[parent] |= bone.is_joint || has_joint_below[index];
            }
        }
        for (bone, leads_to_joint) in has_joint_below.into_iter().enumerate() {
            let is_on_joint = self.bones[bone].parent.is_some_and(|up| self.bones[up].is_joint);
            self.bones[bone].is_joint |= is_all_empties || is_on_joint && leads_to_joint;
        }
    }

    /// Which level a bone is, if it is a child of an LOD group.
    fn level_of_detail(&self, bone: usize) -> Option<usize> {
        let group = self.nodes[self.bones[bone].parent?];
        if group.attrib_type != ElementType::LodGroup {
            return None;
        }
        group.children.iter().position(|child| self.bone_of(child) == Some(bone))
    }

    /// Ends the names of an LOD group's children, and of the meshes under them, in `_LOD<n>`,
    /// which is how the rest of Muslin knows a level of detail.
    fn name_levels_of_detail(&mut self) {
        let mut levels: Vec<Option<usize>> = Vec::with_capacity(self.bones.len());
        for index in 0..self.bones.len() {
            let own_level = self.level_of_detail(index);
            let level = own_level.or(self.bones[index].parent.and_then(|parent| levels[parent]));
            levels.push(level);
            let node = self.nodes[index];
            let holder = node.scale_helper.as_deref().unwrap_or(node);
            let bone = &mut self.bones[index];
            if let Some(level) = level
                && (own_level.is_some() || holder.mesh.is_some())
                && !bone.is_joint
                && !ends_in_level(&bone.name)
            {
                bone.name = format!("{}_LOD{level}", bone.name);
            }
        }
    }
}

fn ends_in_level(name: &str) -> bool {
    let start = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    start.len() < name.len() && start.to_ascii_uppercase().ends_with("_LOD")
}

fn is_camera_or_light(node: &Node) -> bool {
    matches!(
        node.attrib_type,
        ElementType::Camera
            | ElementType::StereoCamera
            | ElementType::CameraSwitcher
            | ElementType::Light
    )
}
