//! A dressed character as one GLB.

use glam::{Vec3, Vec4};

use super::{MeshGroup, binding, write};
use crate::Result;
use crate::outfit::{Drawn, MM, Material, Mesh, Model, Morph, Outfit, Piece, Wear};
use crate::rig::{Clip, Skeleton};

/// A mesh can be bound again at rest if, for each vertex, all its joints put it within this of one
/// place.
const SAME_BIND: f32 = 0.02 * MM;

/// How to export.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Leaves out the triangles that the masks hide.
    pub masks: bool,
    /// A linear colour that the skin is blended toward, and in `w` how strongly: see
    /// [`Look::wash`](crate::outfit::Look::wash).
    pub wash: Vec4,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { masks: true, wash: Vec4::ZERO }
    }
}

/// The body with its clips, and each piece as a mesh node of its name, all on one skeleton.
pub fn export(outfit: &Outfit, options: &ExportOptions) -> Result<Vec<u8>> {
    let body = outfit.body();
    let pieces = outfit.pieces();
    let cut = |meshes: &[Mesh], drawn: &Drawn| -> Vec<Mesh> {
        let mut meshes = meshes.to_vec();
        for (mesh, left) in meshes.iter_mut().zip(&drawn.triangles) {
            if options.masks {
                mesh.triangles.clone_from(left);
            }
            share_binds(mesh, body.skeleton(), body.scale());
        }
        meshes
    };
    let mut skin = cut(body.meshes(), outfit.drawn_body());
    let tint = wash(&mut skin, options.wash);
    let dress = |(index, piece): (usize, &Piece)| {
        let mut meshes = as_one_node(cut(piece.meshes(), outfit.drawn_piece(index)), &piece.name);
        for mesh in meshes.iter_mut().filter(|_| piece.is_hair() && tint != Vec4::ONE) {
            std::sync::Arc::make_mut(&mut mesh.material).base_colour *= tint;
        }
        (meshes, Wear { mask: None, ..piece.wear.clone() })
    };
    let worn: Vec<(Vec<Mesh>, Wear)> = pieces.iter().enumerate().map(dress).collect();

    let mut groups = vec![MeshGroup { meshes: &skin, source: body.model(), wear: None, tint }];
    for (index, (meshes, wear)) in worn
        .iter()
        .enumerate()
        .filter(|&(index, _)| outfit.shows(index) && !outfit.is_under_helmet(index))
    {
        let source: &Model = pieces[index].model();
        let tint = if pieces[index].is_hair() { tint } else { Vec4::ONE };
        groups.push(MeshGroup { meshes, source, wear: Some(wear), tint });
    }
    let clips: Vec<&Clip> = body.clips().iter().map(AsRef::as_ref).collect();
    write(body.skeleton(), &groups, &clips).map_err(|cause| body.model().error(cause))
}

/// Binds a mesh at the skeleton's rest, so that all share one skin, wherever that changes no pose.
fn share_binds(mesh: &mut Mesh, skeleton: &Skeleton, scale: f32) {
    let palette: Vec<_> = mesh.skin.palette(skeleton.rest()).collect();
    let joints_agree = |(&at, weights): (&Vec3, &crate::rig::Weights)| {
        let placed = |joint: usize| palette[joint].transform_point3(at);
        let first = placed(weights.heaviest().unwrap_or(0));
        weights.iter().all(|(joint, _)| placed(joint).distance(first) <= SAME_BIND * scale)
    };
    mesh.rides = None;
    mesh.is_skinned = true;
    if mesh.positions.iter().zip(&mesh.skin.weights).all(joints_agree) {
        binding::rebind_at_rest(mesh, skeleton);
    }
}

/// Gives some meshes one name, so that they are written as the primitives of one node. Those must
/// all have the same morph targets, so a mesh gets a still target for each that it lacks.
fn as_one_node(mut meshes: Vec<Mesh>, name: &str) -> Vec<Mesh> {
    let mut all: Vec<Morph> = Vec::new();
    for morph in meshes.iter().flat_map(|mesh| &mesh.morphs) {
        if all.iter().all(|known| known.name != morph.name) {
            all.push(Morph { positions: Vec::new(), normals: Vec::new(), ..morph.clone() });
        }
    }
    for mesh in &mut meshes {
        let own_or_still = |like: &Morph| {
            let own = mesh.morphs.iter().find(|morph| morph.name == like.name).cloned();
            own.unwrap_or(Morph {
                positions: vec![Vec3::ZERO; mesh.positions.len()],
                ..like.clone()
            })
        };
        mesh.morphs = all.iter().map(own_or_still).collect();
        mesh.name = name.to_owned();
    }
    meshes
}

/// Blends the skin's colours toward `wash`. Plain and vertex colours are blended exactly. A texture
/// can only be multiplied, so this returns what white becomes, to multiply textures by.
fn wash(skin: &mut [Mesh], wash: Vec4) -> Vec4 {
    let washed = |colour: Vec4| colour.truncate().lerp(wash.truncate(), wash.w).extend(colour.w);
    for mesh in skin.iter_mut().filter(|mesh| wash.w > 0.0 && mesh.material.base_texture.is_none())
    {
        mesh.colours.resize(mesh.positions.len(), Vec4::ONE);
        for colour in &mut mesh.colours {
            *colour = washed(*colour * mesh.material.base_colour);
        }
        mesh.material =
            Material { base_colour: Vec4::ONE, ..Material::clone(&mesh.material) }.into();
        mesh.origin = None;
    }
    washed(Vec4::ONE)
}
