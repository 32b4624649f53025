//! Moving a piece onto the body's own skeleton, with its vertices in the body's world at rest.
//! There a vertex's movement is the same for the fit, the check and the written file.

use glam::Affine3A;

use super::own_clips::{OwnBone, keep_clips};
use crate::Result;
use crate::outfit::{Body, Carry, Mesh, Model, Piece};
use crate::rig::{Bone, PieceRig, Skeleton, Skin, Transform, Weights};

/// The piece's model on the body's skeleton, with its own clips. A garment gets the body's bones,
/// at the same indices, and then its own. A piece whose meshes each ride one bone becomes rigid,
/// and gets no bones.
pub(super) fn rebased(body: &Body, piece: &Piece) -> Result<Model> {
    let source = piece.model();
    let is_rigid = piece.is_rigged() && source.meshes.iter().all(|mesh| !mesh.is_skinned);
    let rig = body.rig_of_piece(source);
    let (skeleton, own_bones) =
        if is_rigid { (boneless()?, Vec::new()) } else { with_own_bones(body, source, &rig)? };
    let rebase = |(bound, own): (&Mesh, &Mesh)| {
        let mut mesh = bound.clone();
        mesh.transform(&bound.world_from_vertices(body.skeleton().rest()));
        if is_rigid {
            let bone = bound.skin.joints.first().map_or(0, |joint| joint.bone);
            ride(&mut mesh, &body.skeleton().bones()[bone].name);
        } else {
            let bone_of = |joint: usize| {
                let own_joint = own.skin.joints.get(joint);
                let own_bone: Option<OwnBone> = own_joint.and_then(|joint| own_bones[joint.bone]);
                own_bone.map_or(bound.skin.joints[joint].bone, |bone| bone.index)
            };
            let weights: Vec<Weights> =
                bound.skin.weights.iter().map(|weights| weights.renumbered(bone_of)).collect();
            skin(&mut mesh, &skeleton, &weights);
        }
        mesh
    };
    let meshes = piece.meshes().iter().zip(&source.meshes).map(rebase).collect();
    let mut wear = piece.wear.clone();
    if is_rigid && wear.carry == Carry::Skinned {
        wear.carry = Carry::Rigid;
    }
    let mut model = Model {
        name: piece.name.clone(),
        path: source.path.clone(),
        source: source.source.clone(),
        skeleton,
        meshes,
        wear,
        warnings: source.warnings.clone(),
        clips: Vec::new(),
    };
    keep_clips(source, (!is_rigid).then_some((body, &rig)), &own_bones, &mut model)?;
    Ok(model)
}

/// Takes the bones from a model whose meshes all [`ride`] the body's. Its clips keep only their
/// morph tracks.
pub(super) fn drop_bones(model: &mut Model) -> Result<()> {
    let source = model.clone();
    model.skeleton = boneless()?;
    model.clips.clear();
    keep_clips(&source, None, &[], model)
}

/// The one node that a rigid piece's meshes hang from.
fn boneless() -> Result<Skeleton> {
    let root =
        Bone { name: String::new(), parent: None, rest: Transform::IDENTITY, is_joint: false };
    Skeleton::new(vec![root], Vec::new())
}

/// Makes a mesh in the world at rest, of a [`boneless`] model, ride a bone of the body.
pub(super) fn ride(mesh: &mut Mesh, bone: &str) {
    mesh.skin = Skin::rigid(0, mesh.positions.len());
    mesh.is_skinned = false;
    mesh.rides = Some(bone.to_owned());
}

/// Gives a mesh in the world at rest these weights over the skeleton's bones.
pub(super) fn skin(mesh: &mut Mesh, skeleton: &Skeleton, weights: &[Weights]) {
    mesh.skin = Skin::at_rest(skeleton, weights);
    mesh.is_skinned = true;
    mesh.rides = None;
}

/// A skeleton of the body's bones and then the joints that only the piece has, such as a skirt's.
/// Also returns, for each of the model's bones that is such a joint, where it went.
fn with_own_bones(
    body: &Body,
    model: &Model,
    rig: &PieceRig,
) -> Result<(Skeleton, Vec<Option<OwnBone>>)> {
    let own = &model.skeleton;
    let mut bones = body.skeleton().bones().to_vec();
    let mut matches = rig.matches.clone();
    for found in matches.iter_mut() {
        *found = found.filter(|&bone| bones[bone].is_joint);
    }
    // The tips and controls of another family's skeleton move nothing, and would only clutter this one.
    let mut is_wanted =
        if rig.is_foreign { model.weighted_bones() } else { vec![true; matches.len()] };
    for (index, bone) in own.bones().iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            is_wanted[parent] |= is_wanted[index];
        }
    }
    let mut added: Vec<Option<OwnBone>> = vec![None; matches.len()];
    for (index, bone) in own.bones().iter().enumerate() {
        let is_own = bone.is_joint && matches[index].is_none() && is_wanted[index];
        // Plain nodes between a joint and the joint above it are folded into the lower one.
        let mut above = own.lineage(index).skip(1);
        let new_index = |bone: usize| matches[bone].or(added[bone].map(|added| added.index));
        let anchor = above.find_map(|above| Some((above, new_index(above)?)));
        if let Some((above, parent)) = anchor.filter(|_| is_own) {
            let world = &own.rest().world_from_bone;
            let parent_from_above =
                matches[above].map_or(Affine3A::IDENTITY, |_| rig.other_from_own[above]);
            let in_parent = |node: usize| {
                Transform::from_affine(parent_from_above * world[above].inverse() * world[node])
            };
            let rest = in_parent(index);
            let folded = match bone.parent.filter(|&node| node != above) {
                Some(node) => in_parent(node),
                None => Transform::from_affine(parent_from_above),
            };
            added[index] = Some(OwnBone { index: bones.len(), folded });
            bones.push(Bone { parent: Some(parent), rest, ..bone.clone() });
        }
    }
    Ok((Skeleton::new(bones, Vec::new())?, added))
}
