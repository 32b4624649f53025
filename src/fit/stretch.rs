//! Anchoring a garment's collar, cuffs and hems on a body with other proportions than its own skeleton.
//!
//! Bound by name, a sleeve keeps its length on a shorter arm, and its cuff ends up round the fingers.

use glam::Vec3;

use super::rebase::rebased;
use super::working_piece::displace;
use crate::Result;
use crate::outfit::{Body, MM, Mesh, Piece};
use crate::rig::PieceRig;

/// A garment is left as it binds unless stretching would move some of it this far, about a hem's width.
const MIN_SLIP: f32 = 25.0 * MM;

/// The garment with each limb stretched to the body's length. Returns none if it has no need of that.
pub(super) fn stretched_to_limbs(body: &Body, piece: &Piece) -> Result<Option<Piece>> {
    let source = piece.model();
    let own = &source.skeleton;
    let is_garment = piece.is_rigged() && source.meshes.iter().all(|mesh| mesh.is_skinned);
    let Some(anatomy) = body.anatomy().filter(|_| is_garment) else { return Ok(None) };
    let Some(rig) = PieceRig::stretched(own, None, body.skeleton(), anatomy) else {
        return Ok(None);
    };

    // The difference is taken bone by bone, so that the mesh's own bind matrices play no part.
    let stretched = rig.carriers(own, body.skeleton());
    let as_bound = body.rig_of_piece(source).carriers(own, body.skeleton());
    let slips_of = |mesh: &Mesh| {
        let slip = |(vertex, at): (usize, Vec3)| {
            let by_bone = |(bone, weight): (usize, f32)| {
                let to = stretched[bone]?.1.transform_point3(at);
                Some((to - as_bound[bone]?.1.transform_point3(at)) * weight)
            };
            mesh.skin.bone_weights(vertex).iter().filter_map(by_bone).sum()
        };
        mesh.skinned(own.rest()).into_iter().enumerate().map(slip).collect()
    };
    let slips: Vec<Vec<Vec3>> = source.meshes.iter().map(slips_of).collect();
    if slips.iter().flatten().all(|slip| slip.length() < MIN_SLIP * body.scale()) {
        return Ok(None);
    }
    let mut model = rebased(body, piece)?;
    for (mesh, slips) in model.meshes.iter_mut().zip(&slips) {
        displace(mesh, slips);
    }
    Piece::new(body, model).map(Some)
}
