//! Resting a skeleton in its bind pose. An FBX's nodes are saved as they stood on the artist's
//! screen, which is often some frame of a clip.

use std::cmp::Reverse;

use glam::{Affine3A, Vec3};

use super::convert;
use super::nodes::NodeTree;
use crate::formats::Parsed;
use crate::geometry::Bounds;
use crate::rig::Transform;

/// A skin is in its bind pose if its joints agree on where its vertices are to within this share of
/// its size: 2 mm on a person. Exporters round their matrices by far less.
const MAX_DISAGREEMENT: f32 = 1e-3;

/// One bone of a skin.
struct Binding {
    bone: usize,
    bone_from_mesh: Affine3A,
    /// Where the file says that the bone stood when the skin was bound.
    world_from_bone: Affine3A,
    /// The box round the vertices that the bone moves, in the mesh's space, if it moves any.
    moved: Option<Bounds>,
}

/// The bones of one skinned node.
struct SkinnedNode {
    vertex_count: usize,
    /// Where the node itself would put the mesh.
    world_from_mesh: Affine3A,
    bindings: Vec<Binding>,
}

/// Moves the bones to the pose that the skins were bound in, if the file leaves them in another.
/// A file with no skin is moved to the bind pose that it lists, if it lists one.
pub(super) fn restore(tree: &mut NodeTree, warnings: &mut Vec<String>) -> Parsed<()> {
    let saved = tree.world_from_bones()?;
    let mut skins: Vec<SkinnedNode> =
        tree.nodes.iter().filter_map(|node| SkinnedNode::new(tree, node)).collect();
    // Where two skins were bound in different poses, the larger is likelier to be the body.
    skins.sort_by_key(|skin| Reverse(skin.vertex_count));
    let is_posed = skins.first().is_some_and(|largest| largest.is_deformed(&saved));
    let has_meshes = tree.nodes.iter().any(|node| node.mesh.is_some());
    if has_meshes && !is_posed {
        return Ok(());
    }

    let mut bound: Vec<Option<Affine3A>> = vec![None; tree.bones.len()];
    for skin in &skins {
        let world_from_mesh = skin.place_at_bind(&bound, &saved);
        for binding in &skin.bindings {
            let world = world_from_mesh * binding.bone_from_mesh.inverse();
            bound[binding.bone].get_or_insert(world);
            let authored = tree.authored(binding.bone);
            let unscaled = world * tree.bones[binding.bone].rest.to_affine().inverse();
            if authored != binding.bone && unscaled.is_finite() {
                bound[authored].get_or_insert(unscaled);
            }
        }
    }
    let mut worlds: Vec<Affine3A> = Vec::with_capacity(bound.len());
    for ((bone, node), world) in tree.bones.iter_mut().zip(&tree.nodes).zip(bound) {
        let above = bone.parent.map_or(Affine3A::IDENTITY, |parent| worlds[parent]);
        let local = match world {
            Some(world) => Some(above.inverse() * world),
            None => listed_bind_transform(node).filter(|_| bone.is_joint),
        };
        if let Some(local) = local.filter(is_invertible) {
            bone.rest = Transform::from_affine(local);
        }
        worlds.push(above * bone.rest.to_affine());
    }
    if is_posed {
        warnings.push("was saved out of its bind pose; the bind pose is taken as its rest".into());
    }
    Ok(())
}

/// A node's transform from its parent in the file's list of bind poses.
fn listed_bind_transform(node: &ufbx::Node) -> Option<Affine3A> {
    let poses = &node.bind_pose.as_ref()?.bone_poses;
    // ufbx sorts a pose's bones by their nodes.
    let found = poses
        .binary_search_by_key(&node.element.typed_id, |pose| pose.bone_node.element.typed_id)
        .ok()?;
    Some(convert::affine(&poses[found].bone_to_parent))
}

fn is_invertible(matrix: &Affine3A) -> bool {
    matrix.is_finite() && matrix.inverse().is_finite()
}

impl SkinnedNode {
    fn new(tree: &NodeTree, node: &ufbx::Node) -> Option<Self> {
        let mesh = node.mesh.as_ref()?;
        let binding = |cluster: &ufbx::SkinCluster| {
            let weighted = cluster.vertices.iter().zip(&cluster.weights);
            let moved: Vec<Vec3> = weighted
                .filter(|&(_, &weight)| weight > 0.0)
                .filter_map(|(&vertex, _)| mesh.vertices.get(vertex as usize))
                .map(|&position| convert::vec3(position))
                .collect();
            Some(Binding {
                bone: tree.bone_of(cluster.bone_node.as_ref()?)?,
                bone_from_mesh: Some(convert::affine(&cluster.geometry_to_bone))
                    .filter(is_invertible)?,
                world_from_bone: convert::affine(&cluster.bind_to_world),
                moved: (!moved.is_empty()).then(|| Bounds::of(moved)),
            })
        };
        let clusters = mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters);
        let mut bindings: Vec<Binding> = clusters.filter_map(binding).collect();
        // The first is then the bone nearest the root that has weight.
        bindings.sort_by_key(|binding| (binding.moved.is_none(), binding.bone));
        bindings.first()?.moved?;
        let world_from_mesh = convert::affine(&node.geometry_to_world);
        Some(Self { vertex_count: mesh.num_vertices, world_from_mesh, bindings })
    }

    /// Whether a pose bends the mesh, and does not only move it as a whole.
    fn is_deformed(&self, world_from_bones: &[Affine3A]) -> bool {
        let posing = |binding: &Binding| world_from_bones[binding.bone] * binding.bone_from_mesh;
        let as_a_whole = posing(&self.bindings[0]);
        let mut unbent = Vec::new();
        let mut disagreement = 0.0_f32;
        for binding in &self.bindings {
            for corner in binding.moved.iter().flat_map(|moved| [moved.min, moved.max]) {
                let expected = as_a_whole.transform_point3(corner);
                let found = posing(binding).transform_point3(corner);
                disagreement = disagreement.max(expected.distance(found));
                unbent.push(expected);
            }
        }
        disagreement > MAX_DISAGREEMENT * Bounds::of(unbent).size().length()
    }

    /// The mesh's matrix to the world in the bind pose. `bound` holds the bones that larger skins
    /// have placed, and `saved` every bone as the file leaves it.
    fn place_at_bind(&self, bound: &[Option<Affine3A>], saved: &[Affine3A]) -> Affine3A {
        let on_placed_bone =
            |binding: &Binding| Some(bound[binding.bone]? * binding.bone_from_mesh);
        if let Some(world_from_mesh) = self.bindings.iter().find_map(on_placed_bone) {
            return world_from_mesh;
        }
        // A character that was turned or scaled after binding has left its recorded place, and
        // its mesh's node has gone with it. Whichever is nearer the saved bones is the true one.
        let distance_from_saved = |world_from_mesh: Affine3A| -> f32 {
            let distance = |binding: &Binding| {
                let at_bind = world_from_mesh * binding.bone_from_mesh.inverse();
                at_bind.translation.distance(saved[binding.bone].translation)
            };
            self.bindings.iter().map(distance).sum()
        };
        let recorded = self.bindings[0].world_from_bone * self.bindings[0].bone_from_mesh;
        let is_recorded_nearer = is_invertible(&recorded)
            && distance_from_saved(recorded) <= distance_from_saved(self.world_from_mesh);
        if is_recorded_nearer { recorded } else { self.world_from_mesh }
    }
}
