//! Models into GLB, keeping whatever of their source files Muslin does not itself change.

mod binding;
mod buffer;
mod clips;
mod export;
mod levels;
mod materials;
mod nodes;
mod primitive;

use buffer::{GlbBuilder, Usage};
pub use export::{ExportOptions, export};
use glam::{Mat4, Vec4};
use nodes::Nodes;
use serde_json::{Value, json};

use super::gltf_in::Imported;
use super::{EXTRAS_VERSION, Parsed};
use crate::Result;
use crate::outfit::{Mesh, Model, Wear};
use crate::rig::{Clip, Skeleton};

/// Extensions of a node that refer to nothing by number, and so survive renumbering.
const PORTABLE_EXTENSIONS: [&str; 3] =
    ["KHR_node_visibility", "KHR_node_selectability", "KHR_node_hoverability"];

/// The model as one self-contained GLB; the same model always gives the same bytes.
///
/// Geometry, weights, bones and clips are the model's. A mesh read from glTF also keeps its other
/// UV and colour sets, custom attributes, whole material and extras.
pub fn to_glb(model: &Model) -> Result<Vec<u8>> {
    let wear = Some(&model.wear).filter(|wear| **wear != Wear::default());
    let group = MeshGroup { meshes: &model.meshes, source: model, wear, tint: Vec4::ONE };
    let clips: Vec<&Clip> = model.clips.iter().collect();
    write(&model.skeleton, &[group], &clips).map_err(|cause| model.error(cause))
}

/// Meshes that came from one model.
struct MeshGroup<'a> {
    /// The meshes, bound to the skeleton being written.
    meshes: &'a [Mesh],
    source: &'a Model,
    /// How the meshes are worn, if they are a piece.
    wear: Option<&'a Wear>,
    /// Multiplies the colour of each textured material.
    tint: Vec4,
}

/// The glTF file that a group's meshes were read from.
struct SourceFile<'a> {
    imported: &'a Imported,
    json: Value,
}

impl SourceFile<'_> {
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
}

/// A GLB of some groups of meshes on one skeleton, with clips.
fn write(skeleton: &Skeleton, groups: &[MeshGroup], clips: &[&Clip]) -> Parsed<Vec<u8>> {
    let origin = |model| {
        Imported::of(model).map(|imported| SourceFile { imported, json: imported.document.json() })
    };
    let origins: Vec<Option<SourceFile>> =
        groups.iter().map(|group| origin(group.source)).collect();
    let mesh_nodes = mesh_nodes(skeleton, groups)?;
    let mut nodes = Nodes::new(skeleton, &mesh_nodes, clips);
    let mut writer = Writer { glb: GlbBuilder::default(), skeleton, pictures: Default::default() };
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
        store_wear(
            &mut nodes.list[node],
            groups[mesh_node.group].wear,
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
    let mut glb = writer.glb;
    for clip in clips {
        clips::write(&mut glb, clip, &nodes.of_bone, &morphed);
    }
    let mut scene = if nodes.roots.is_empty() { json!({}) } else { json!({"nodes": nodes.roots}) };
    if let Some(Some(origin)) = origins.first() {
        keep_file_extras(origin, &mut glb, &mut scene, &mut nodes.list);
    }
    glb.root.insert("scene".into(), 0.into());
    glb.push("scenes", scene);
    glb.root.insert("nodes".into(), nodes.list.into());
    glb.finish().ok_or_else(|| "is too large for a GLB file".to_owned())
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

/// Writes a node's `extras.muslin`. Every node of a piece says how the piece is worn, but only the
/// first carries the mask and the wrinkle maps, which are large.
fn store_wear(node: &mut Value, wear: Option<&Wear>, mesh: &Mesh, with_mask: bool) {
    if let Some(extras) = node.get_mut("extras").and_then(Value::as_object_mut) {
        extras.shift_remove("muslin");
    }
    let mut stored = json!({"version": EXTRAS_VERSION});
    if let Value::Object(fields) = json!(wear) {
        let fields = fields
            .into_iter()
            .filter(|(key, _)| with_mask || key != "mask" && key != "wrinkle_maps");
        for (key, field) in fields {
            stored[key] = field;
        }
    }
    if let Some(bone) = &mesh.rides {
        stored["rides"] = bone.as_str().into();
    }
    if wear.is_some() || mesh.rides.is_some() {
        extras_of(node)["muslin"] = stored;
    }
}

/// Copies a source's copyright, the extras of the file, its scene and its bones, and those of its
/// nodes' extensions that refer to nothing by number.
fn keep_file_extras(
    origin: &SourceFile,
    glb: &mut GlbBuilder,
    scene: &mut Value,
    nodes: &mut [Value],
) {
    let old = &origin.json;
    copy_fields(&old["asset"], &mut glb.root["asset"], &["copyright", "extras"]);
    if let Some(extras) = old.get("extras") {
        glb.root.insert("extras".to_owned(), extras.clone());
    }
    let shown = old["scene"].as_u64().unwrap_or(0) as usize;
    copy_fields(&old["scenes"][shown], scene, &["name", "extras"]);
    let old_nodes = old["nodes"].as_array().into_iter().flatten();
    for old in old_nodes.filter(|old| old.get("extras").or(old.get("extensions")).is_some()) {
        let Some(node) = nodes.iter_mut().find(|node| node["name"] == old["name"]) else {
            continue;
        };
        if node.get("mesh").is_none() && old.get("mesh").is_none() {
            copy_fields(old, node, &["extras"]);
        } else if old["extensions"]["KHR_node_visibility"]["visible"] == false {
            // A hidden mesh is never read, so the node that was written only shares its name.
            continue;
        }
        for name in PORTABLE_EXTENSIONS {
            if let Some(extension) = old["extensions"].get(name) {
                node["extensions"][name] = extension.clone();
            }
        }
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
