//! A VRM avatar's own extension, renumbered for the file that is being written: its licence, humanoid
//! map, expressions, first-person flags and toon materials.

use serde_json::{Value, json};

use super::links::Links;
use super::{SourceFile, Writer, extras_of};

pub(super) const VERSION_0: &str = "VRM";
pub(super) const VERSION_1: &str = "VRMC_vrm";

/// The key in `asset.extras` for the licences of avatars that a file has only a part of.
const LICENCES: &str = "vrmLicences";

impl Writer<'_> {
    /// The `VRM` extension of a source, without its springs. There is none if the written file lacks
    /// any bone of its humanoid map, since players refuse such an avatar.
    pub(super) fn vrm_0(&mut self, links: &Links, origins: &[Option<SourceFile>]) -> Option<Value> {
        let mut vrm = object(&links.source.json["extensions"][VERSION_0])?.clone();
        let bones = vrm.pointer_mut("/humanoid/humanBones")?.as_array_mut()?;
        bones.retain(|bone| bone["node"].is_u64());
        for bone in bones {
            bone["node"] = links.node(&bone["node"])?.into();
        }
        if let Some(texture) = vrm.pointer_mut("/meta/texture") {
            *texture = self.texture_or_none(links.source, texture);
        }
        if let Some(bone) = vrm.pointer_mut("/firstPerson/firstPersonBone") {
            *bone = links.node(bone).map_or(json!(-1), Value::from);
        }
        let on_meshes = |entry: &Value| {
            let holders = links.holders_of_mesh(&entry["mesh"]);
            holders.flat_map(|node| links.rebound(entry, "mesh", node)).collect()
        };
        expand(vrm.pointer_mut("/firstPerson/meshAnnotations"), on_meshes);
        for group in entries(vrm.pointer_mut("/blendShapeMaster/blendShapeGroups")) {
            expand(group.get_mut("binds"), on_meshes);
        }
        let count = self.glb.root.get("materials").and_then(Value::as_array).map_or(0, Vec::len);
        vrm["materialProperties"] =
            (0..count).map(|material| self.material_properties(material, origins)).collect();
        Some(vrm)
    }

    /// The `VRMC_vrm` extension of a source, on the terms of [`vrm_0`](Self::vrm_0).
    pub(super) fn vrm_1(&mut self, links: &Links) -> Option<Value> {
        let mut vrm = object(&links.source.json["extensions"][VERSION_1])?.clone();
        for bone in vrm.pointer_mut("/humanoid/humanBones")?.as_object_mut()?.values_mut() {
            bone["node"] = links.node(&bone["node"])?.into();
        }
        if let Some(meta) = vrm.get_mut("meta").and_then(Value::as_object_mut)
            && let Some(old) = meta.shift_remove("thumbnailImage").and_then(|old| old.as_u64())
            && let Some(image) = self.materials().copy_image(links.source, old as usize)
        {
            meta.insert("thumbnailImage".to_owned(), image.into());
        }
        let on_nodes = |entry: &Value| {
            let node = entry["node"].as_u64();
            node.map_or(Vec::new(), |node| links.rebound(entry, "node", node as usize))
        };
        let on_materials = |bind: &Value| {
            let old = bind["material"].as_u64().map(|old| old as usize);
            let name = old.map(|old| &links.source.json["materials"][old]["name"]);
            let written = self.glb.root.get("materials").and_then(Value::as_array);
            let written = written.into_iter().flatten().enumerate();
            let namesakes = written.filter(|(_, material)| Some(&material["name"]) == name);
            let rebound = |(index, _): (usize, &Value)| {
                let mut bind = bind.clone();
                bind["material"] = index.into();
                bind
            };
            namesakes.map(rebound).collect()
        };
        expand(vrm.pointer_mut("/firstPerson/meshAnnotations"), on_nodes);
        for kind in entries(vrm.get_mut("expressions")) {
            for expression in entries(Some(kind)) {
                expand(expression.get_mut("morphTargetBinds"), on_nodes);
                expand(expression.get_mut("materialColorBinds"), on_materials);
                expand(expression.get_mut("textureTransformBinds"), on_materials);
                drop_empty_lists(expression);
            }
        }
        if let Some(first_person) = vrm.get_mut("firstPerson") {
            drop_empty_lists(first_person);
        }
        Some(vrm)
    }

    /// Keeps the licence of an avatar that is not written as one, and any that its file had kept so.
    pub(super) fn keep_licences(&mut self, source: &SourceFile) {
        let extensions = &source.json["extensions"];
        let own = [VERSION_0, VERSION_1].map(|version| object(&extensions[version]["meta"]));
        let kept = source.json["asset"]["extras"][LICENCES].as_array().into_iter().flatten();
        for licence in own.into_iter().flatten().chain(kept) {
            let mut licence = licence.clone();
            if let Value::Object(fields) = &mut licence {
                fields.retain(|key, _| key != "texture" && key != "thumbnailImage");
            }
            match &mut extras_of(&mut self.glb.root["asset"])[LICENCES] {
                Value::Array(known) if known.contains(&licence) => {}
                Value::Array(known) => known.push(licence),
                none => *none = json!([licence]),
            }
        }
    }

    /// VRM 0.x lists a shader for each material, in their order.
    fn material_properties(&mut self, material: usize, origins: &[Option<SourceFile>]) -> Value {
        let copied = self.copied_materials.get(&material).and_then(|copied| {
            let source = origins[copied.group].as_ref()?;
            let all = &source.json["extensions"][VERSION_0]["materialProperties"];
            Some((source, object(&all[copied.index])?.clone()))
        });
        let Some((source, mut properties)) = copied else {
            return json!({
                "name": self.glb.root["materials"][material]["name"].as_str().unwrap_or_default(),
                "shader": "VRM_USE_GLTFSHADER",
                "renderQueue": -1,
                "floatProperties": {},
                "vectorProperties": {},
                "textureProperties": {},
                "keywordMap": {},
                "tagMap": {},
            });
        };
        if let Some(Value::Object(textures)) = properties.get_mut("textureProperties") {
            textures.retain(|_, texture| {
                *texture = self.texture_or_none(source, texture);
                texture.is_u64()
            });
        }
        properties
    }

    /// The new index of a source's texture, or -1, which is how VRM 0.x says that there is none.
    fn texture_or_none(&mut self, source: &SourceFile, old: &Value) -> Value {
        let copied =
            old.as_u64().and_then(|old| self.materials().copy_texture(source, old as usize));
        copied.map_or(json!(-1), Value::from)
    }
}

fn object(value: &Value) -> Option<&Value> {
    value.is_object().then_some(value)
}

/// The items of a list, or the fields of a table.
fn entries(owner: Option<&mut Value>) -> Vec<&mut Value> {
    match owner {
        Some(Value::Array(items)) => items.iter_mut().collect(),
        Some(Value::Object(fields)) => fields.values_mut().collect(),
        _ => Vec::new(),
    }
}

/// Replaces each table in a list with any number of others. One mesh may have been written as
/// several, or not at all.
fn expand(list: Option<&mut Value>, replace: impl Fn(&Value) -> Vec<Value>) {
    if let Some(Value::Array(items)) = list {
        *items = items.iter().filter(|item| item.is_object()).flat_map(replace).collect();
    }
}

/// VRM 1.0 allows no empty list.
fn drop_empty_lists(owner: &mut Value) {
    if let Value::Object(fields) = owner {
        fields.retain(|_, field| *field != json!([]));
    }
}
