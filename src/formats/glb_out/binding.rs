//! Bringing a mesh's binding into a form that glTF can hold.

use glam::Affine3A;

use crate::formats::Parsed;
use crate::outfit::Mesh;
use crate::rig::{Joint, Skeleton, Skin, Weights};

/// Fails on a mesh whose lists disagree, which would make a file that no one can open.
pub(super) fn validate(mesh: &Mesh, skeleton: &Skeleton) -> Parsed<()> {
    match mesh.defect(skeleton) {
        Some(defect) => Err(format!("mesh \"{}\" cannot be written: {defect}", mesh.name)),
        None => Ok(()),
    }
}

/// A copy of a mesh that is either rigid in its bone's own space, or skinned to every joint of the
/// skeleton once and in order. A mesh that `rides` a bone by name is put in the world, and its
/// joint then means nothing.
pub(super) fn writable(mesh: &Mesh, skeleton: &Skeleton) -> Mesh {
    let mut mesh = mesh.clone();
    for morph in &mut mesh.morphs {
        let slot = morph.slot.and_then(|slot| skeleton.morphs().get(slot));
        morph.rest = slot.map_or(morph.rest, |slot| slot.rest);
    }
    let count = mesh.positions.len();
    if mesh.rides.is_some() {
        let world = mesh.world_from_vertices(skeleton.rest());
        mesh.transform(&world);
        let bone_from_mesh = skeleton.rest().world_from_bone[0].inverse();
        mesh.skin = Skin::rigid(0, count);
        mesh.skin.joints[0].bone_from_mesh = bone_from_mesh;
        mesh.is_skinned = false;
    } else if !mesh.is_skinned
        && let [joint] = mesh.skin.joints[..]
    {
        mesh.transform(&vec![joint.bone_from_mesh; count]);
        mesh.skin = Skin::rigid(joint.bone, count);
    } else {
        mesh.is_skinned = true;
        match whole_skin(&mesh.skin, skeleton) {
            Some(skin) => mesh.skin = skin,
            None => rebind_at_rest(&mut mesh, skeleton),
        }
    }
    mesh
}

/// Moves the vertices into the world at rest, and binds them there.
pub(super) fn rebind_at_rest(mesh: &mut Mesh, skeleton: &Skeleton) {
    let weights: Vec<Weights> =
        (0..mesh.positions.len()).map(|vertex| mesh.skin.bone_weights(vertex)).collect();
    mesh.transform(&mesh.world_from_vertices(skeleton.rest()));
    mesh.skin = Skin::at_rest(skeleton, &weights);
    mesh.is_skinned = true;
}

/// A skin over every joint of the skeleton that poses the vertices as `skin` does. Gives `None` if
/// a bone carries weight through two different bind matrices.
fn whole_skin(skin: &Skin, skeleton: &Skeleton) -> Option<Skin> {
    let mut used = vec![false; skin.joints.len()];
    for (joint, _) in skin.weights.iter().flat_map(Weights::iter) {
        used[joint] = true;
    }
    // A bone's bind matrix is the one that carries weight, or else any that the skin has for it, or
    // else the inverse of its rest.
    let mut binds: Vec<Option<Affine3A>> = vec![None; skeleton.bones().len()];
    for (joint, _) in skin.joints.iter().zip(used).filter(|&(_, is_used)| is_used) {
        if *binds[joint.bone].get_or_insert(joint.bone_from_mesh) != joint.bone_from_mesh {
            return None;
        }
    }
    for joint in skin.joints.iter().filter(|joint| skeleton.bones()[joint.bone].is_joint) {
        binds[joint.bone].get_or_insert(joint.bone_from_mesh);
    }
    let mut joint_of_bone = vec![0; binds.len()];
    let mut joints = Vec::new();
    for (bone, bind) in binds.into_iter().enumerate() {
        let at_rest = || skeleton.rest().world_from_bone[bone].inverse();
        if let Some(bind) = bind.or_else(|| skeleton.bones()[bone].is_joint.then(at_rest)) {
            joint_of_bone[bone] = joints.len();
            let bone_from_mesh = if bind.is_finite() { bind } else { Affine3A::IDENTITY };
            joints.push(Joint { bone, bone_from_mesh });
        }
    }
    let renumber =
        |weights: &Weights| weights.renumbered(|joint| joint_of_bone[skin.joints[joint].bone]);
    Some(Skin { joints, weights: skin.weights.iter().map(renumber).collect() })
}
