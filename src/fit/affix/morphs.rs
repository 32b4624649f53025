//! Giving a piece the body's morph targets.

use glam::Vec3;

use super::{Affixed, whole_surface};
use crate::Result;
use crate::fit::rebase::rebased;
use crate::fit::working_piece::displace;
use crate::outfit::{Body, MM, Mesh, Morph, Outfit, Piece, Stuff};

/// A target that moves no point this far is left out: a shirt needs no blink.
const MIN_MOVE: f32 = 0.5 * MM;

/// The piece with a morph target, of the same name, for each of the body's that moves the skin
/// under it. A target that its artist gave it is kept. [`fit`](crate::fit::fit) does this itself.
pub fn affix(body: &Body, piece: &Piece) -> Result<Piece> {
    affix_where(body, piece, |_| true)
}

/// Affixes the listed pieces. Once they are `solved`, a target that some clip drives is left as the
/// solve had it.
pub(in crate::fit) fn affix_all(outfit: &mut Outfit, pieces: &[usize], solved: bool) -> Result<()> {
    let body = outfit.body().clone();
    for &index in pieces {
        let is_open = |name: &str| !solved || !body.clips().iter().any(|it| body.drives(it, name));
        let piece = affix_where(&body, &outfit.pieces()[index], is_open)?;
        outfit.replace(index, piece);
    }
    Ok(())
}

fn affix_where(body: &Body, piece: &Piece, is_open: impl Fn(&str) -> bool) -> Result<Piece> {
    let is_ours = |name: &str| piece.wear.affixed.iter().any(|own| own == name);
    let has =
        |name: &str| piece.meshes().iter().flat_map(|it| &it.morphs).any(|it| it.name == name);
    // A helmet grows with a build, but does not raise its brows.
    let suits = |name: &str| piece.wear.stuff == Stuff::Cloth || !body.is_expression(name);
    let mut names = body.morph_names();
    names.retain(|&name| is_open(name) && suits(name) && (is_ours(name) || !has(name)));
    if names.is_empty() || !piece.is_rigged() || piece.is_hair() || piece.wear.stuff == Stuff::Held
    {
        return Ok(piece.clone());
    }
    let surface = whole_surface(body, piece.meshes());
    let Some(affixed) = Affixed::new(body, &surface) else { return Ok(piece.clone()) };
    let targets: Vec<(&str, Option<Vec<Vec3>>)> =
        names.iter().map(|&name| (name, offsets(&affixed, name))).collect();
    if targets.iter().all(|(name, offsets)| offsets.is_none() && !is_ours(name)) {
        return Ok(piece.clone());
    }

    let mut model = rebased(body, piece)?;
    for (name, offsets) in targets {
        model.wear.affixed.retain(|own| own != name);
        model.wear.affixed.extend(offsets.is_some().then(|| name.to_owned()));
        let rest = body.morph_weight(body.skeleton().rest(), name);
        for (index, mesh) in model.meshes.iter_mut().enumerate() {
            remove_target(mesh, name, rest);
            if let Some(offsets) = &offsets {
                let points = surface.points_of_mesh(index).iter();
                add_target(mesh, name, rest, points.map(|&it| offsets[it as usize]).collect());
            }
        }
    }
    // In the body's order, after the artist's, however many fits it has been through.
    let order = body.morph_names();
    let ours = &mut model.wear.affixed;
    let rank = |name: &String| order.iter().position(|known| known == name);
    ours.sort_by_key(rank);
    for mesh in &mut model.meshes {
        mesh.morphs.sort_by_key(|morph| ours.iter().position(|own| *own == morph.name));
    }
    Piece::new(body, model)
}

/// How far each point moves for one more unit of a target's weight; None if too little to matter.
fn offsets(affixed: &Affixed, name: &str) -> Option<Vec<Vec3>> {
    let body = affixed.body;
    let least = MIN_MOVE * affixed.body.scale();
    let mut pose = body.skeleton().rest().clone();
    let weight = body.morph_weight(&pose, name) + 1.0;
    body.set_morph(&mut pose, name, weight);
    let skin = body.surface().skinned(&pose);
    let has_moved = |point: usize| skin[point].distance(body.surface().points()[point]) >= least;
    let under = affixed.anchors.iter().map(|anchor| body.surface().point_at(anchor));
    under.chain(affixed.covers.iter().map(|cover| cover.0)).any(has_moved).then(|| {
        let followed = affixed.follow(&skin, 1.0);
        followed.iter().zip(affixed.piece.points()).map(|(to, from)| to - from).collect()
    })
}

/// Leaves the mesh where it is at the weight `rest`.
pub(super) fn remove_target(mesh: &mut Mesh, name: &str, rest: f32) {
    for morph in mesh.morphs.extract_if(.., |morph| morph.name == name).filter(|_| rest != 0.0) {
        mesh.positions.iter_mut().zip(&morph.positions).for_each(|(at, by)| *at += by * rest);
    }
}

/// Likewise.
fn add_target(mesh: &mut Mesh, name: &str, rest: f32, positions: Vec<Vec3>) {
    let mut moved = Mesh {
        positions: mesh.positions.clone(),
        normals: mesh.normals.clone(),
        triangles: mesh.triangles.clone(),
        ..Mesh::default()
    };
    displace(&mut moved, &positions);
    let normals = moved.normals.iter().zip(&mesh.normals).map(|(to, from)| to - from).collect();
    mesh.positions.iter_mut().zip(&positions).for_each(|(at, by)| *at -= by * rest);
    mesh.morphs.push(Morph { name: name.to_owned(), slot: None, rest, positions, normals });
}
