//! glTF into a model. The `gltf` crate parses the document; every index and length is checked here.

mod accessor;
mod bytes;
mod clips;
mod document;
mod draco;
mod levels;
mod materials;
mod meshes;
mod meshopt_views;
mod nodes;
mod numbers;
mod pointers;
mod shared;
mod springs;
mod vrm;

use std::path::Path;
use std::sync::Arc;

pub(super) use accessor::Reader;
pub(super) use document::Document;
use gltf::json;
pub(super) use levels::LevelNode;
use serde_json::Value;

use super::{EXTRAS_VERSION, Parsed};
use crate::outfit::{Material, Model, Source, Wear};
use crate::rig::Skeleton;

/// What a model keeps of its glTF file.
pub(super) struct Imported {
    pub document: Document,
    /// In the document's order, so that a mesh's material can be traced back to it.
    pub materials: Vec<Arc<Material>>,
    /// What Muslin stored on each node, if it wrote the file.
    pub wears: Vec<Option<Wear>>,
    pub own_vertices: shared::OwnVertices,
    pub level_nodes: Vec<LevelNode>,
    /// Each node's index in the skeleton as it was read.
    pub bone_of_node: Vec<usize>,
    /// The name of each node's bone. A node with no name of its own has been given one.
    pub node_names: Vec<String>,
}

impl Imported {
    /// What a model keeps of its file, if that was glTF.
    pub fn of(model: &Model) -> Option<&Self> {
        model.source.as_ref()?.document.downcast_ref()
    }
}

/// Reads a GLB or glTF file's bytes. The files that it names are looked for in `folder`.
pub(super) fn parse(bytes: Vec<u8>, folder: Option<&Path>) -> Parsed<Model> {
    let mut warnings = Vec::new();
    let document = Document::parse(bytes, folder, &mut warnings)?;
    let reader = Reader::new(&document);
    let links = levels::links(&document.root)?;
    let mut tree = nodes::NodeTree::new(&document.root, &links)?;
    let materials = materials::read(&document)?;
    let meshes::SceneMeshes { mut meshes, own_vertices } =
        meshes::read(&reader, &mut tree, &materials, &mut warnings)?;
    let clips = clips::read(&reader, &tree, &mut warnings)?;
    let level_nodes = levels::name_levels(&mut tree, &mut meshes, &links);

    let stored: Vec<Option<StoredExtras>> =
        document.root.nodes.iter().map(StoredExtras::on).collect::<Parsed<_>>()?;
    for mesh in &mut meshes {
        mesh.rides = mesh.origin.and_then(|(node, _)| stored[node].as_ref()?.rides.clone());
    }
    let wears: Vec<Option<Wear>> = stored.into_iter().map(|stored| Some(stored?.wear)).collect();
    let wear = wears.iter().flatten().next().cloned().unwrap_or_default();
    let mut skeleton = Skeleton::new(tree.bones, tree.morphs).map_err(|error| error.to_string())?;
    skeleton.declare_roles(vrm::declared_roles(&document.root, &tree.bone_of_node));
    let springs = springs::read(&document.root, &skeleton, &tree.bone_of_node, &mut warnings);
    let skeleton = skeleton.with_springs(springs);
    let animations = clips.iter().zip(&document.root.animations);
    let clip_extras =
        animations.map(|(clip, animation)| (clip.name.clone(), extras(&animation.extras)));
    let clip_extras = Arc::new(clip_extras.filter(|(_, extras)| !extras.is_null()).collect());
    let bone_of_node = tree.bone_of_node;
    let node_names = bone_of_node.iter().map(|&bone| skeleton.bones()[bone].name.clone()).collect();
    let imported = Imported {
        document,
        materials,
        wears,
        own_vertices,
        level_nodes,
        bone_of_node,
        node_names,
    };
    let source = Some(Source { document: Arc::new(imported), clip_extras });
    Ok(Model { skeleton, meshes, clips, wear, warnings, source, ..Model::default() })
}

/// A node's `extras.muslin`.
struct StoredExtras {
    wear: Wear,
    rides: Option<String>,
}

impl StoredExtras {
    fn on(node: &json::Node) -> Parsed<Option<Self>> {
        let Some(stored) = extras(&node.extras).get_mut("muslin").map(Value::take) else {
            return Ok(None);
        };
        if let Some(version) = stored["version"].as_u64().filter(|&v| v > EXTRAS_VERSION) {
            return Err(super::too_new(version, EXTRAS_VERSION));
        }
        let rides = stored["rides"].as_str().map(str::to_owned);
        let wear = serde_json::from_value(stored)
            .map_err(|error| format!("its extras.muslin is damaged: {error}"))?;
        Ok(Some(Self { wear, rides }))
    }
}

/// Whether a vertex attribute is one that a fit never changes: a set of UVs or colours, or a custom
/// attribute.
pub(super) fn is_spare_attribute(name: &str) -> bool {
    ["TEXCOORD_", "COLOR_", "_"].iter().any(|prefix| name.starts_with(prefix))
}

/// An object's extras as JSON, or null.
fn extras(raw: &json::Extras) -> Value {
    raw.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// An entry of one of the document's lists.
fn entry<'a, T>(list: &'a [T], index: usize, what: &str) -> Parsed<&'a T> {
    let count = list.len();
    list.get(index).ok_or_else(|| format!("refers to {what} {index}, but has only {count}"))
}

/// A whole number in an extension's JSON.
fn whole(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}
