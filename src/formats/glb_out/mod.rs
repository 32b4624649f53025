//! Models into GLB, keeping whatever of their source files Muslin does not itself change.

mod binding;
mod buffer;
mod clips;
mod export;
mod export_rig;
mod heirlooms;
mod levels;
mod links;
mod materials;
mod nodes;
mod primitive;
mod springs;
mod vrm;
mod wear;

use std::collections::BTreeMap;
use std::sync::Arc;

use buffer::{GlbBuilder, Usage};
pub(crate) use export::export_with_losses;
pub use export::{ExportOptions, export};
use glam::{Mat4, Vec4};
use heirlooms::Sources;
use nodes::Nodes;
use serde_json::{Value, json};

use super::Parsed;
use super::gltf_in::Imported;
use crate::Result;
use crate::outfit::{Material, Mesh, Model, Piece, Rig, Wear};
use crate::rig::{Clip, Skeleton};
use crate::warning::Warning;

/// A GLB's bytes, and warnings that name what its sources have and it lacks.
pub(crate) struct Glb {
    pub bytes: Vec<u8>,
    pub losses: Vec<Warning>,
}

/// The model as one self-contained GLB; the same model always gives the same bytes.
///
/// Geometry, weights, bones and clips are the model's. A mesh read from glTF also keeps its other
/// UV and colour sets, custom attributes, whole material and extras.
pub fn to_glb(model: &Model) -> Result<Vec<u8>> {
    Ok(write_model(model, None)?.bytes)
}

/// A piece's model as [`to_glb`] writes it, and also what the Godot add-on needs to know of its body.
pub fn piece_to_glb(piece: &Piece) -> Result<Vec<u8>> {
    Ok(write_model(piece.model(), Some(piece.rig()))?.bytes)
}

/// A model as a GLB. `worn_on` is the rig of the body that it was fitted to, if it is a piece.
pub(crate) fn write_model(model: &Model, worn_on: Option<&Rig>) -> Result<Glb> {
    let wear = Some(&model.wear).filter(|wear| **wear != Wear::default());
    let group = MeshGroup { meshes: &model.meshes, source: model, wear, worn_on, tint: Vec4::ONE };
    let with_extras = |clip| ClipWithExtras { clip, extras: model.extras_of_clip(&clip.name) };
    let clips: Vec<ClipWithExtras> = model.clips.iter().map(with_extras).collect();
    write(&model.skeleton, &[group], &clips).map_err(|cause| model.error(cause))
}

struct ClipWithExtras<'a> {
    clip: &'a Clip,
    extras: Option<&'a Value>,
}

/// Meshes that came from one model.
struct MeshGroup<'a> {
    /// The meshes, bound to the skeleton being written.
    meshes: &'a [Mesh],
    source: &'a Model,
    /// How the meshes are worn, if they are a piece.
    wear: Option<&'a Wear>,
    /// The rig of the body that they were fitted to, if that is not written with them.
    worn_on: Option<&'a Rig>,
    /// Multiplies the colour of each textured material.
    tint: Vec4,
}

/// The glTF file that a group's meshes were read from.
struct SourceFile<'a> {
    /// The index of that group.
    group: usize,
    imported: &'a Imported,
    json: Value,
}

impl SourceFile<'_> {
    /// The index in the file of a material that was read from it and has not been changed.
    fn index_of(&self, material: &Arc<Material>) -> Option<usize> {
        self.imported.materials.iter().position(|known| Arc::ptr_eq(known, material))
    }

    /// The JSON of the mesh on one of the file's nodes, or null.
    fn mesh_of(&self, node: usize) -> &Value {
        let mesh = self.json["nodes"][node]["mesh"].as_u64();
        mesh.map_or(&Value::Null, |mesh| &self.json["meshes"][mesh as usize])
    }
}

/// The meshes that share a node, as its primitives.
struct MeshNode {
    /// The index of the group that the meshes are from.
    group: usize,
    meshes: Vec<Mesh>,
}

impl MeshNode {
    /// Whether a mesh can be one more primitive of this node.
    fn takes(&self, group: usize, mesh: &Mesh) -> bool {
        let first = &self.meshes[0];
        let slots = |mesh: &Mesh| -> Vec<_> {
            mesh.morphs.iter().map(|morph| (morph.name.clone(), morph.slot)).collect()
        };
        self.group == group
            && first.name == mesh.name
            && first.rides == mesh.rides
            && first.is_skinned == mesh.is_skinned
            && first.skin.joints == mesh.skin.joints
            && slots(first) == slots(mesh)
    }

    /// The bone that a rigid mesh hangs on.
    fn parent(&self) -> Option<usize> {
        let first = &self.meshes[0];
        (!first.is_skinned && first.rides.is_none()).then(|| first.skin.joints[0].bone)
    }
}

/// The file being written, and what its meshes share.
struct Writer<'a> {
    glb: GlbBuilder,
    skeleton: &'a Skeleton,
    pictures: materials::EmbeddedImages,
    /// Where each written material came from, if it was copied.
    copied_materials: BTreeMap<usize, SourceMaterial>,
}

/// One of the materials in a group's file.
struct SourceMaterial {
    group: usize,
    index: usize,
}

/// A GLB of some groups of meshes on one skeleton, with clips.
fn write(skeleton: &Skeleton, groups: &[MeshGroup], clips: &[ClipWithExtras]) -> Parsed<Glb> {
    let origin = |group: usize| {
        let imported = Imported::of(groups[group].source)?;
        Some(SourceFile { group, imported, json: imported.document.json() })
    };
    let origins: Vec<Option<SourceFile>> = (0..groups.len()).map(origin).collect();
    let mesh_nodes = mesh_nodes(skeleton, groups)?;
    let sources = Sources { groups, origins: &origins, mesh_nodes: &mesh_nodes };
    let mut nodes = Nodes::new(skeleton, &sources, clips);
    let mut writer = Writer {
        glb: GlbBuilder::default(),
        skeleton,
        pictures: Default::default(),
        copied_materials: BTreeMap::new(),
    };
    writer.glb.root.insert("asset".into(), json!({"version": "2.0", "generator": "Muslin"}));

    // Meshes, skins and materials.
    let mut morphed = Vec::new();
    for (index, mesh_node) in mesh_nodes.iter().enumerate() {
        let node = nodes.of_mesh_node[index];
        let origin = origins[mesh_node.group].as_ref();
        writer.fill(
            &mut nodes.list[node],
            mesh_node,
            groups[mesh_node.group].tint,
            origin,
            &nodes.of_bone,
        )?;
        let is_first = index == 0 || mesh_nodes[index - 1].group != mesh_node.group;
        wear::store(
            &mut nodes.list[node],
            &groups[mesh_node.group],
            &mesh_node.meshes[0],
            is_first,
        );
        if !mesh_node.meshes[0].morphs.is_empty() {
            morphed.push((node, mesh_node.meshes[0].morphs.as_slice()));
        }
    }

    for (group, origin) in origins.iter().enumerate() {
        if let Some(origin) = origin {
            levels::restore(&mut nodes, &mesh_nodes, group, origin);
        }
    }

    // Clips, and then the scene that holds it all.
    for clip in clips {
        clips::write(&mut writer.glb, clip, &nodes.of_bone, &morphed);
    }
    let mut scene = if nodes.roots.is_empty() { json!({}) } else { json!({"nodes": nodes.roots}) };
    let losses = writer.hand_on(&sources, &mut nodes, &mut scene);
    let mut glb = writer.glb;
    glb.root.insert("scene".into(), 0.into());
    glb.push("scenes", scene);
    glb.root.insert("nodes".into(), nodes.list.into());
    let bytes = glb.finish().ok_or("is too large for a GLB file")?;
    Ok(Glb { bytes, losses })
}

/// Makes each mesh writable, and gathers neighbours that can share a node.
fn mesh_nodes(skeleton: &Skeleton, groups: &[MeshGroup]) -> Parsed<Vec<MeshNode>> {
    let mut mesh_nodes: Vec<MeshNode> = Vec::new();
    for (group, meshes) in groups.iter().map(|group| group.meshes).enumerate() {
        for mesh in meshes.iter().filter(|mesh| !mesh.triangles.is_empty()) {
            binding::validate(mesh, skeleton)?;
            let mesh = binding::writable(mesh, skeleton);
            match mesh_nodes.last_mut().filter(|last| last.takes(group, &mesh)) {
                Some(last) => last.meshes.push(mesh),
                None => mesh_nodes.push(MeshNode { group, meshes: vec![mesh] }),
            }
        }
    }
    Ok(mesh_nodes)
}

impl Writer<'_> {
    /// Gives a holder's node its mesh and skin.
    fn fill(
        &mut self,
        node: &mut Value,
        mesh_node: &MeshNode,
        tint: Vec4,
        origin: Option<&SourceFile>,
        node_of_bone: &[Option<usize>],
    ) -> Parsed<()> {
        let first = &mesh_node.meshes[0];
        let primitives = mesh_node.meshes.iter().map(|mesh| self.primitive(mesh, tint, origin));
        let primitives: Value = primitives.collect::<Parsed<_>>()?;
        let mut mesh = json!({"name": first.name, "primitives": primitives});
        if let Some((origin, (old, _))) = origin.zip(first.origin) {
            copy_fields(origin.mesh_of(old), &mut mesh, &["name", "extras"]);
            copy_fields(&origin.json["nodes"][old], node, &["extras"]);
        }
        if !first.morphs.is_empty() {
            mesh["weights"] = first.morphs.iter().map(|morph| morph.rest).collect();
            extras_of(&mut mesh)["targetNames"] =
                first.morphs.iter().map(|morph| morph.name.as_str()).collect();
        }
        node["mesh"] = self.glb.push("meshes", mesh).into();
        if first.is_skinned {
            let joints = first.skin.joints.iter();
            let binds: Vec<Mat4> =
                joints.clone().map(|joint| joint.bone_from_mesh.into()).collect();
            let binds = self.glb.floats(bytemuck::cast_slice(&binds), 16, Usage::Other);
            let skin = json!({
                "joints": joints.map(|joint| node_of_bone[joint.bone]).collect::<Value>(),
                "inverseBindMatrices": binds,
            });
            node["skin"] = self.glb.share("skins", skin).into();
        }
        Ok(())
    }
}

fn copy_fields(from: &Value, to: &mut Value, keys: &[&str]) {
    for &key in keys {
        if let Some(field) = from.get(key) {
            to[key] = field.clone();
        }
    }
}

/// The extras as an object. glTF allows any value there, and another kind is kept under "value".
fn extras_of(owner: &mut Value) -> &mut Value {
    let extras = &mut owner["extras"];
    if !(extras.is_object() || extras.is_null()) {
        *extras = json!({"value": extras.take()});
    }
    extras
}
