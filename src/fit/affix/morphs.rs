//! Giving a piece the body's morph targets.

use glam::Vec3;

use super::{Affixed, whole_surface};
use crate::Result;
use crate::fit::rebase::rebased;
use crate::fit::working_piece::displace;
use crate::outfit::{Body, MM, Mesh, Morph, Outfit, Piece, Stuff};

/// A target that moves no point this far is left out: a shirt needs no blink.
const MIN_TARGET_MOVE: f32 = 0.5 * MM;

/// The piece with a morph target, of the same name, for each of the body's that moves the skin
/// under it and is not [held](Body::hold_morphs). A target that its artist gave it is kept.
/// [`fit`](crate::fit::fit) does this itself.
pub fn affix(body: &Body, piece: &Piece) -> Result<Piece> {
    affix_where(body, &piece.bound_to(body), |_| true)
}

/// Affixes the listed pieces. Once they are `solved`, a target that some clip drives is left as the
/// solve had it.
pub(in crate::fit) fn affix_all(outfit: &mut Outfit, pieces: &[usize], solved: bool) -> Result<()> {
    let body = outfit.body().clone();
    for &index in pieces {
        let may_change =
            |name: &str| !solved || !body.clips().iter().any(|clip| body.drives(clip, name));
        let piece = affix_where(&body, &outfit.pieces()[index], may_change)?;
        outfit.replace(index, piece);
    }
    Ok(())
}

/// Does what [`affix`] does, for the targets whose names `may_change` accepts.
fn affix_where(body: &Body, piece: &Piece, may_change: impl Fn(&str) -> bool) -> Result<Piece> {
    let is_affixed = |name: &str| piece.wear.affixed.iter().any(|own| own == name);
    let has_target = |name: &str| {
        piece.meshes().iter().flat_map(|mesh| &mesh.morphs).any(|morph| morph.name == name)
    };
    // A helmet grows with a build, but does not raise its brows.
    let suits = |name: &str| piece.wear.stuff == Stuff::Cloth || !body.is_expression(name);
    let mut names = body.morph_names();
    names
        .retain(|&name| may_change(name) && suits(name) && (is_affixed(name) || !has_target(name)));
    // The piece is fitted to the body in its held shape, so it has no movement left to follow.
    names.retain(|name| !body.holds(name));
    if names.is_empty() || !piece.is_rigged() || piece.is_hair() || piece.wear.stuff == Stuff::Held
    {
        return Ok(piece.clone());
    }

    // Work out each target's offsets. A piece that gains and loses nothing is left as it is.
    let surface = whole_surface(body, piece.meshes());
    let Some(affixed) = Affixed::new(body, &surface) else { return Ok(piece.clone()) };
    let targets: Vec<(&str, Option<Vec<Vec3>>)> =
        names.iter().map(|&name| (name, offsets(&affixed, name))).collect();
    if targets.iter().all(|(name, offsets)| offsets.is_none() && !is_affixed(name)) {
        return Ok(piece.clone());
    }

    // Replace the targets in the model.
    let mut model = rebased(body, piece)?;
    for (name, offsets) in targets {
        model.wear.affixed.retain(|own| own != name);
        if offsets.is_some() {
            model.wear.affixed.push(name.to_owned());
        }
        let rest = body.morph_weight(body.skeleton().rest(), name);
        for (index, mesh) in model.meshes.iter_mut().enumerate() {
            remove_target(mesh, name, rest);
            if let Some(offsets) = &offsets {
                let points = surface.points_of_mesh(index).iter();
                let of_vertices = points.map(|&point| offsets[point as usize]).collect();
                add_target(mesh, name, rest, of_vertices);
            }
        }
    }

    // The copied targets go after the artist's and in the body's order, however many fits the piece
    // has been through.
    let order = body.morph_names();
    let copied = &mut model.wear.affixed;
    let rank = |name: &String| order.iter().position(|known| known == name);
    copied.sort_by_key(rank);
    for mesh in &mut model.meshes {
        mesh.morphs.sort_by_key(|morph| copied.iter().position(|own| *own == morph.name));
    }
    Piece::new(body, model)
}

/// How far each point moves for one more unit of a target's weight. Returns none if the skin under
/// the piece moves too little to matter.
fn offsets(affixed: &Affixed, name: &str) -> Option<Vec<Vec3>> {
    let body = affixed.body;
    let least = MIN_TARGET_MOVE * affixed.body.scale();
    let mut pose = body.skeleton().rest().clone();
    let weight = body.morph_weight(&pose, name) + 1.0;
    body.set_morph(&mut pose, name, weight);
    let skin = body.surface().skinned(&pose);
    let has_moved = |point: usize| skin[point].distance(body.surface().points()[point]) >= least;
    let under = affixed.anchors.iter().map(|anchor| body.surface().point_at(anchor));
    under.chain(affixed.covers.iter().map(|&(point, _)| point)).any(has_moved).then(|| {
        let followed = affixed.follow(&skin, 1.0);
        followed.iter().zip(affixed.piece.points()).map(|(to, from)| to - from).collect()
    })
}

/// Takes a morph target off a mesh. `rest` is the target's weight at rest, and the mesh keeps the
/// shape that it had at that weight.
pub(super) fn remove_target(mesh: &mut Mesh, name: &str, rest: f32) {
    for morph in mesh.morphs.extract_if(.., |morph| morph.name == name).filter(|_| rest != 0.0) {
        for (at, by) in mesh.positions.iter_mut().zip(&morph.positions) {
            *at += by * rest;
        }
    }
}

/// Gives a mesh a morph target with these offsets. `rest` is the target's weight at rest, and at
/// that weight the mesh has the shape that it has now.
fn add_target(mesh: &mut Mesh, name: &str, rest: f32, positions: Vec<Vec3>) {
    let mut moved = Mesh {
        positions: mesh.positions.clone(),
        normals: mesh.normals.clone(),
        triangles: mesh.triangles.clone(),
        ..Mesh::default()
    };
    displace(&mut moved, &positions);
    let normals = moved.normals.iter().zip(&mesh.normals).map(|(to, from)| to - from).collect();
    for (at, by) in mesh.positions.iter_mut().zip(&positions) {
        *at -= by * rest;
    }
    mesh.morphs.push(Morph { name: name.to_owned(), slot: None, rest, positions, normals });
}
