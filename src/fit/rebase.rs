//! Moving a piece onto the body's own skeleton, with its vertices in the body's world at rest.
//! There a vertex's movement is the same for the fit, the check and the written file.

use crate::Result;
use crate::outfit::{Body, Carry, Mesh, Model, Piece};
use crate::rig::{Bone, Skeleton, Skin, Transform, Weights, match_bones};

/// A garment gets the body's bones, at the same indices, and then its own. A piece whose meshes
/// each ride one bone becomes rigid, and gets none.
pub(super) fn rebased(body: &Body, piece: &Piece) -> Result<Model> {
    let source = piece.model();
    let is_rigid = piece.is_rigged() && source.meshes.iter().all(|mesh| !mesh.is_skinned);
    let (skeleton, own_bones) =
        if is_rigid { (boneless()?, Vec::new()) } else { with_own_bones(body, &source.skeleton)? };
    let rebase = |(bound, own): (&Mesh, &Mesh)| {
        let mut mesh = bound.clone();
        mesh.transform(&bound.world_from_vertices(body.skeleton().rest()));
        mesh.morphs.iter_mut().for_each(|morph| morph.slot = None);
        if is_rigid {
            ride(&mut mesh, &body.skeleton().bones()[bound.skin.joints[0].bone].name);
        } else {
            let bone_of = |joint: usize| {
                own_bones[own.skin.joints[joint].bone].unwrap_or(bound.skin.joints[joint].bone)
            };
            let weights: Vec<Weights> =
                own.skin.weights.iter().map(|weights| weights.renumbered(bone_of)).collect();
            skin(&mut mesh, &skeleton, &weights);
        }
        mesh
    };
    let meshes = piece.meshes().iter().zip(&source.meshes).map(rebase).collect();
    let mut wear = piece.wear.clone();
    if is_rigid && wear.carry == Carry::Skinned {
        wear.carry = Carry::Rigid;
    }
    Ok(Model {
        name: piece.name.clone(),
        path: source.path.clone(),
        source: source.source.clone(),
        skeleton,
        meshes,
        wear,
        ..Model::default()
    })
}

/// The one node that a rigid piece's meshes hang from.
pub(super) fn boneless() -> Result<Skeleton> {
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

/// The body's bones and then the joints that only the piece has, such as a skirt's; and where in
/// that list each of those went.
fn with_own_bones(body: &Body, own: &Skeleton) -> Result<(Skeleton, Vec<Option<usize>>)> {
    let mut bones = body.skeleton().bones().to_vec();
    let mut matches = match_bones(own, body.skeleton());
    matches.iter_mut().for_each(|found| *found = found.filter(|&bone| bones[bone].is_joint));
    let mut added: Vec<Option<usize>> = vec![None; matches.len()];
    for (index, bone) in own.bones().iter().enumerate() {
        let is_own = bone.is_joint && matches[index].is_none();
        // Plain nodes between it and the joint above are folded into it.
        let mut above = own.lineage(index).skip(1);
        let anchor = above.find_map(|above| Some((above, matches[above].or(added[above])?)));
        if let Some((above, parent)) = anchor.filter(|_| is_own) {
            let world = &own.rest().world_from_bone;
            let rest = Transform::from_affine(world[above].inverse() * world[index]);
            added[index] = Some(bones.len());
            bones.push(Bone { parent: Some(parent), rest, ..bone.clone() });
        }
    }
    Ok((Skeleton::new(bones, Vec::new())?, added))
}
