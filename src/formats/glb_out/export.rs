//! A dressed character as one GLB.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashSet;

use super::export_rig::ExportRig;
use super::{ClipWithExtras, Glb, MeshGroup, binding, write};
use crate::Result;
use crate::outfit::{
    Body, Drawn, MM, Material, Mesh, Model, Morph, Outfit, Piece, Wear, name_at_level,
    nearest_level,
};
use crate::rig::Skeleton;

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

/// The body with its clips, and each piece as a mesh node of its name, all on one skeleton that
/// has the pieces' own bones too. A piece with levels of detail has a node for each, such as `shirt_LOD1`.
pub fn export(outfit: &Outfit, options: &ExportOptions) -> Result<Vec<u8>> {
    Ok(export_with_losses(outfit, options)?.bytes)
}

/// Does what [`export`] does, and tells what the file lacks of its sources.
pub(crate) fn export_with_losses(outfit: &Outfit, options: &ExportOptions) -> Result<Glb> {
    let body = outfit.body();
    let pieces = outfit.pieces();
    let levels = outfit.each_level();
    let mut skin = CutMeshes::default();
    for level in &levels {
        skin.add(level.body().meshes(), level.drawn_body());
    }
    let mut skin = skin.finish(body, options);
    let tint = wash(&mut skin, options.wash);
    let dress = |(index, piece): (usize, &Piece)| {
        let own_levels = piece.model().levels();
        let on_own_bones = |level: &Outfit| {
            let piece = &level.pieces()[index];
            body.full_rig().map_or_else(|| piece.meshes().to_vec(), |rig| piece.meshes_on(rig))
        };
        let of_levels: Vec<Vec<Mesh>> = levels.iter().map(on_own_bones).collect();
        let mut cut: BTreeMap<Option<u8>, CutMeshes> = BTreeMap::new();
        for (level, meshes) in levels.iter().zip(&of_levels) {
            let own = level.level().and_then(|level| nearest_level(&own_levels, level));
            cut.entry(own).or_default().add(meshes, level.drawn_piece(index));
        }
        let mut meshes = Vec::new();
        for (own, cut) in cut {
            let name = own.map_or(piece.name.clone(), |level| name_at_level(&piece.name, level));
            meshes.extend(as_one_node(cut.finish(body, options), &name));
        }
        for mesh in meshes.iter_mut().filter(|_| piece.is_hair() && tint != Vec4::ONE) {
            std::sync::Arc::make_mut(&mut mesh.material).base_colour *= tint;
        }
        (meshes, Wear { mask: None, ..piece.wear.clone() })
    };
    let mut worn: Vec<(Vec<Mesh>, Wear)> = pieces.iter().enumerate().map(dress).collect();
    let mut rig = ExportRig::new(outfit);
    for (piece, (meshes, _)) in pieces.iter().zip(&mut worn) {
        rig.add_clips_of(piece, meshes);
    }

    let mut groups =
        vec![MeshGroup { meshes: &skin, source: body.model(), wear: None, worn_on: None, tint }];
    for (index, (meshes, wear)) in worn
        .iter()
        .enumerate()
        .filter(|&(index, _)| outfit.shows(index) && !outfit.is_under_helmet(index))
    {
        let source: &Model = pieces[index].model();
        let tint = if pieces[index].is_hair() { tint } else { Vec4::ONE };
        groups.push(MeshGroup { meshes, source, wear: Some(wear), worn_on: None, tint });
    }
    let clips = rig.clips.iter().map(|&(ref clip, extras)| ClipWithExtras { clip, extras });
    let written = write(&rig.skeleton()?, &groups, &Vec::from_iter(clips));
    let mut glb = written.map_err(|cause| body.model().error(cause))?;
    glb.losses.extend(rig.losses);
    Ok(glb)
}

/// Meshes that are each written once, though they may be worn at several levels of detail. A
/// triangle is cut only if the masks hide it at all of those.
#[derive(Default)]
struct CutMeshes<'a>(Vec<CutMesh<'a>>);

struct CutMesh<'a> {
    mesh: &'a Mesh,
    drawn: FxHashSet<[u32; 3]>,
}

impl<'a> CutMeshes<'a> {
    /// Adds the meshes of one level. Those of one name are the same at any level that has them.
    fn add(&mut self, meshes: &'a [Mesh], drawn: &Drawn) {
        let mut unmatched: Vec<usize> = (0..self.0.len()).collect();
        for (mesh, triangles) in meshes.iter().zip(&drawn.triangles) {
            let triangles = triangles.iter().copied();
            match unmatched.iter().position(|&known| self.0[known].mesh.name == mesh.name) {
                Some(at) => self.0[unmatched.remove(at)].drawn.extend(triangles),
                None => self.0.push(CutMesh { mesh, drawn: triangles.collect() }),
            }
        }
    }

    fn finish(self, body: &Body, options: &ExportOptions) -> Vec<Mesh> {
        let cut = |CutMesh { mesh, drawn }| {
            let mut mesh = Mesh::clone(mesh);
            if options.masks {
                mesh.triangles.retain(|triangle| drawn.contains(triangle));
            }
            share_binds(&mut mesh, body.full_skeleton(), body.scale());
            mesh
        };
        self.0.into_iter().map(cut).collect()
    }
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
