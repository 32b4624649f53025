//! Skin deformers, as joints and weights.

use glam::Affine3A;
use ufbx::SkinningMethod;

use super::convert;
use super::nodes::NodeTree;
use crate::formats::{Parsed, limits};
use crate::rig::{Joint, Skin, Weights};

/// The skin of the mesh on a bone, with weights for each of its control points, or `None` if none
/// has any. The deformers of a mesh that has several are taken together.
pub(super) fn read(
    tree: &NodeTree,
    bone: usize,
    mesh: &ufbx::Mesh,
    warn: &mut impl FnMut(String),
) -> Parsed<Option<Skin>> {
    let count = mesh.vertices.len();
    let mut joints = Vec::new();
    let mut pairs: Vec<Vec<(usize, f32)>> = vec![Vec::new(); count];
    for cluster in mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters) {
        let Some(bone) = cluster.bone_node.as_ref().and_then(|node| tree.bone_of(node)) else {
            continue;
        };
        for (&vertex, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            let Some(own) = pairs.get_mut(vertex as usize) else {
                return Err(format!("a skin weight's index {vertex} is out of range"));
            };
            if weight.is_nan() {
                return Err("has a skin weight that is NaN".into());
            }
            own.push((joints.len(), (weight as f32).min(limits::COORDINATE)));
        }
        joints.push(Joint { bone, bone_from_mesh: convert::affine(&cluster.geometry_to_bone) });
    }
    let mut weights: Vec<Weights> = pairs.into_iter().map(Weights::new).collect();
    let is_weightless = |weights: &Weights| weights.heaviest().is_none();
    if weights.iter().all(is_weightless) {
        if !mesh.skin_deformers.is_empty() {
            warn("has a skin but no weights, so it is taken as rigid".into());
        }
        return Ok(None);
    }

    // A point that no face uses is never drawn, so it needs no joint and no warning.
    let mut is_drawn = vec![false; count];
    for &point in mesh.vertex_indices.iter().filter(|&&point| (point as usize) < count) {
        is_drawn[point as usize] = true;
    }
    let mut weightless = 0;
    for (own, is_drawn) in weights.iter_mut().zip(is_drawn).filter(|(own, _)| is_weightless(own)) {
        *own = Weights::only(if is_drawn { joints.len() } else { 0 });
        weightless += usize::from(is_drawn);
    }
    if weightless > 0 {
        let bone_from_mesh: Affine3A = convert::affine(&tree.nodes[bone].geometry_to_node);
        joints.push(Joint { bone, bone_from_mesh });
        warn(format!("{weightless} vertices have no weight, so they stay with the mesh's node"));
    }
    if mesh.skin_deformers.iter().any(|skin| uses_dual_quaternions(skin)) {
        warn(
            "is skinned with dual quaternions; Muslin blends linearly, as engines do, so bent \
             joints are thinner than where it was made"
                .into(),
        );
    }
    if tree.is_from_maya && has_moved_since_binding(tree.nodes[bone], mesh) {
        warn(
            "its node was moved after it was bound; Maya adds that to the skinning, but Muslin \
             follows the bones alone, as engines do"
                .into(),
        );
    }
    Ok(Some(Skin { joints, weights }))
}

fn has_moved_since_binding(node: &ufbx::Node, mesh: &ufbx::Mesh) -> bool {
    /// Exporters round their matrices by less than this, and it is a millimetre of movement.
    const ROUNDING: f32 = 1e-3;
    let mut clusters = mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters);
    clusters.next().is_some_and(|cluster| {
        let at_bind =
            convert::affine(&cluster.bind_to_world) * convert::affine(&cluster.geometry_to_bone);
        !at_bind.abs_diff_eq(convert::affine(&node.geometry_to_world), ROUNDING)
    })
}

fn uses_dual_quaternions(skin: &ufbx::SkinDeformer) -> bool {
    match skin.skinning_method {
        SkinningMethod::DualQuaternion => true,
        SkinningMethod::BlendedDqLinear => skin.dq_weights.iter().any(|&weight| weight > 0.0),
        SkinningMethod::Linear | SkinningMethod::Rigid => false,
    }
}
