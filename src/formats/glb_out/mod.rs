//! Models into GLB, keeping whatever of their source files Muslin does not itself change.

mod binding;
mod buffer;
mod clips;
mod export;
mod materials;
mod nodes;
mod primitive;

use buffer::{Glb, Usage};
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
    let part = Part { meshes: &model.meshes, source: model, wear, tint: Vec4::ONE };
    let clips: Vec<&Clip> = model.clips.iter().collect();
    write(&model.skeleton, &[part], &clips).map_err(|cause| model.error(cause))
}

/// Meshes that came from one model.
struct Part<'a> {
    /// Bound to the skeleton being written.
    meshes: &'a [Mesh],
    source: &'a Model,
    wear: Option<&'a Wear>,
    /// Multiplies the colour of each textured material.
    tint: Vec4,
}

/// A part's source file.
struct Origin<'a> {
    imported: &'a Imported,
    json: Value,
}

impl Origin<'_> {
    fn mesh_of(&self, node: usize) -> &Value {
        let mesh = self.json["nodes"][node]["mesh"].as_u64();
        mesh.map_or(&Value::Null, |mesh| &self.json["meshes"][mesh as usize])
    }
}

/// The meshes that share a node, as its primitives.
struct Holder {
    part: usize,
    meshes: Vec<Mesh>,
}

impl Holder {
    fn takes(&self, part: usize, mesh: &Mesh) -> bool {
        let first = &self.meshes[0];
        let slots = |mesh: &Mesh| -> Vec<_> {
            mesh.morphs.iter().map(|morph| (morph.name.clone(), morph.slot)).collect()
        };
        (self.part, &first.name, &first.rides) == (part, &mesh.name, &mesh.rides)
            && (first.is_skinned, &first.skin.joints) == (mesh.is_skinned, &mesh.skin.joints)
            && slots(first) == slots(mesh)
    }

    /// The bone that a rigid mesh hangs on.
    fn parent(&self) -> Option<usize> {
        let first = &self.meshes[0];
        (!first.is_skinned && first.rides.is_none()).then(|| first.skin.joints[0].bone)
    }
}

struct Writer<'a> {
    glb: Glb,
    skeleton: &'a Skeleton,
    pictures: materials::Pictures,
}

fn write(skeleton: &Skeleton, parts: &[Part], clips: &[&Clip]) -> Parsed<Vec<u8>> {
    let origin =
        |part| Imported::of(part).map(|it| Origin { imported: it, json: it.document.json() });
    let origins: Vec<Option<Origin>> = parts.iter().map(|part| origin(part.source)).collect();
    let holders = holders(skeleton, parts)?;
    let mut nodes = Nodes::new(skeleton, &holders, clips);
    let mut writer = Writer { glb: Glb::default(), skeleton, pictures: Default::default() };
    writer.glb.root.insert("asset".into(), json!({"version": "2.0", "generator": "Muslin"}));

    let mut morphed = Vec::new();
    for (index, holder) in holders.iter().enumerate() {
        let node = nodes.of_holder[index];
        let origin = origins[holder.part].as_ref();
        writer.fill(
            &mut nodes.list[node],
            holder,
            parts[holder.part].tint,
            origin,
            &nodes.of_bone,
        )?;
        let is_first = index == 0 || holders[index - 1].part != holder.part;
        store_wear(&mut nodes.list[node], parts[holder.part].wear, &holder.meshes[0], is_first);
        if !holder.meshes[0].morphs.is_empty() {
            morphed.push((node, holder.meshes[0].morphs.as_slice()));
        }
    }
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

fn holders(skeleton: &Skeleton, parts: &[Part]) -> Parsed<Vec<Holder>> {
    let mut holders: Vec<Holder> = Vec::new();
    for (part, meshes) in parts.iter().map(|part| part.meshes).enumerate() {
        for mesh in meshes.iter().filter(|mesh| !mesh.triangles.is_empty()) {
            binding::validate(mesh, skeleton)?;
            let mesh = binding::writable(mesh, skeleton);
            match holders.last_mut().filter(|last| last.takes(part, &mesh)) {
                Some(last) => last.meshes.push(mesh),
                None => holders.push(Holder { part, meshes: vec![mesh] }),
            }
        }
    }
    Ok(holders)
}

impl Writer<'_> {
    /// Gives a holder's node its mesh and skin.
    fn fill(
        &mut self,
        node: &mut Value,
        holder: &Holder,
        tint: Vec4,
        origin: Option<&Origin>,
        node_of_bone: &[Option<usize>],
    ) -> Parsed<()> {
        let first = &holder.meshes[0];
        let primitives = holder.meshes.iter().map(|mesh| self.primitive(mesh, tint, origin));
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
            let binds: Vec<Mat4> = joints.clone().map(|it| it.bone_from_mesh.into()).collect();
            let skin = json!({
                "joints": joints.map(|joint| node_of_bone[joint.bone]).collect::<Value>(),
                "inverseBindMatrices": self.glb.floats(bytemuck::cast_slice(&binds), 16, Usage::Other),
            });
            node["skin"] = self.glb.share("skins", skin).into();
        }
        Ok(())
    }
}

/// Every node of a piece says how it is worn; only the first carries the mask and the wrinkle maps,
/// which are large.
fn store_wear(node: &mut Value, wear: Option<&Wear>, mesh: &Mesh, with_mask: bool) {
    if let Some(extras) = node.get_mut("extras").and_then(Value::as_object_mut) {
        extras.shift_remove("muslin");
    }
    let mut stored = json!({"version": EXTRAS_VERSION});
    if let Value::Object(fields) = json!(wear) {
        let fields = fields
            .into_iter()
            .filter(|(key, _)| with_mask || key != "mask" && key != "wrinkle_maps");
        fields.for_each(|(key, field)| stored[key] = field);
    }
    if let Some(bone) = &mesh.rides {
        stored["rides"] = bone.as_str().into();
    }
    if wear.is_some() || mesh.rides.is_some() {
        extras_of(node)["muslin"] = stored;
    }
}

/// The source's copyright, the extras of the file, its scene and its bones, and such extensions as
/// refer to nothing by number.
fn keep_file_extras(origin: &Origin, glb: &mut Glb, scene: &mut Value, nodes: &mut [Value]) {
    let old = &origin.json;
    copy_fields(&old["asset"], &mut glb.root["asset"], &["copyright", "extras"]);
    glb.root.extend(old.get("extras").map(|extras| ("extras".to_owned(), extras.clone())));
    let shown = old["scene"].as_u64().unwrap_or(0) as usize;
    copy_fields(&old["scenes"][shown], scene, &["name", "extras"]);
    let old_nodes = old["nodes"].as_array().into_iter().flatten();
    for old in old_nodes.filter(|old| old.get("extras").or(old.get("extensions")).is_some()) {
        let Some(node) = nodes.iter_mut().find(|node| node["name"] == old["name"]) else {
            continue;
        };
        if node.get("mesh").is_none() && old.get("mesh").is_none() {
            copy_fields(old, node, &["extras"]);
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
fn extras_of(holder: &mut Value) -> &mut Value {
    let extras = &mut holder["extras"];
    if !(extras.is_object() || extras.is_null()) {
        *extras = json!({"value": extras.take()});
    }
    extras
}
