//! Moving a piece onto the body's own skeleton, with its vertices in the body's world at rest.
//! There a vertex's movement is the same for the fit, the check and the written file.

use super::own_clips::keep_clips;
use crate::Result;
use crate::outfit::{Body, Carry, Mesh, Model, OwnBones, Piece};
use crate::rig::{Bone, Skeleton, Skin, Transform, Weights};

/// The piece's model on the body's skeleton, with its own clips. A garment gets the body's bones,
/// at the same indices, and then its own. A piece whose meshes each ride one bone becomes rigid,
/// and gets no bones.
pub(super) fn rebased(body: &Body, piece: &Piece) -> Result<Model> {
    let source = piece.model();
    let is_rigid = piece.is_rigged() && source.meshes.iter().all(|mesh| !mesh.is_skinned);
    let rig = body.rig_of_piece(source);
    let own = piece.own_bones();
    let skeleton = if is_rigid { boneless()? } else { with_own_bones(body, own)? };
    let rebase = |(index, bound): (usize, &Mesh)| {
        let mut mesh = bound.clone();
        mesh.transform(&bound.world_from_vertices(body.skeleton().rest()));
        if is_rigid {
            let bone = bound.skin.joints.first().map_or(0, |joint| joint.bone);
            ride(&mut mesh, &body.skeleton().bones()[bone].name);
        } else {
            let bone_of = |joint: usize| {
                piece.own_bone_of(index, joint).unwrap_or(bound.skin.joints[joint].bone)
            };
            let weights: Vec<Weights> =
                bound.skin.weights.iter().map(|weights| weights.renumbered(bone_of)).collect();
            skin(&mut mesh, &skeleton, &weights);
        }
        mesh
    };
    let meshes = piece.meshes().iter().enumerate().map(rebase).collect();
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
    if is_rigid {
        keep_clips(source, None, &[], &mut model);
    } else {
        keep_clips(source, Some((body, &rig)), &own.places, &mut model);
    }
    Ok(model)
}

/// Takes the bones from a model whose meshes all [`ride`] the body's. Its clips keep only their
/// morph tracks.
pub(super) fn drop_bones(model: &mut Model) -> Result<()> {
    let source = model.clone();
    model.skeleton = boneless()?;
    model.clips.clear();
    keep_clips(&source, None, &[], model);
    Ok(())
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

/// A skeleton of the body's bones and then those that only the piece has, with the piece's springs.
fn with_own_bones(body: &Body, own: &OwnBones) -> Result<Skeleton> {
    let bones = [body.skeleton().bones(), &own.bones].concat();
    Ok(Skeleton::new(bones, Vec::new())?.with_springs(own.springs.clone()))
}
