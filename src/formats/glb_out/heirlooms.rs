//! What a written file takes over from its sources besides meshes, bones and clips, and naming what it cannot.

use serde_json::{Map, Value, json};

use super::links::Links;
use super::nodes::Nodes;
use super::primitive::VARIANTS;
use super::{MeshGroup, MeshNode, SourceFile, Writer, copy_fields, springs, vrm};
use crate::warning::{Warning, WarningKind};

/// Extensions of a node that refer to nothing by number, and so survive renumbering.
const PORTABLE_EXTENSIONS: [&str; 3] =
    ["KHR_node_visibility", "KHR_node_selectability", "KHR_node_hoverability"];
const CONSTRAINT: &str = "VRMC_node_constraint";
const SPRINGS: &str = "VRMC_springBone";

/// Extensions of a node whose effect is written in another way.
const ABSORBED_EXTENSIONS: [&str; 2] = ["MSFT_lod", "EXT_mesh_gpu_instancing"];

/// The sources of a file that is being written, and its meshes.
pub(super) struct Sources<'a> {
    pub groups: &'a [MeshGroup<'a>],
    /// For each group, its file if that is glTF. The first is the one that the written file stands for.
    pub origins: &'a [Option<SourceFile<'a>>],
    pub mesh_nodes: &'a [MeshNode],
}

impl Writer<'_> {
    /// Adds the sources' licences, extras and extensions, and the springs. Returns a warning for each
    /// source that loses something.
    pub(super) fn hand_on(
        &mut self,
        sources: &Sources,
        nodes: &mut Nodes,
        scene: &mut Value,
    ) -> Vec<Warning> {
        let Sources { groups, origins, mesh_nodes } = *sources;
        let skeleton = self.skeleton;
        let first = origins.first().and_then(Option::as_ref);
        let mut extensions = Map::new();
        let mut losses = Vec::new();
        if let Some(source) = first {
            self.keep_file_extras(source, scene);
            let links = Links { source, skeleton, nodes, groups, mesh_nodes };
            extensions.extend(self.vrm_1(&links).map(|vrm| (vrm::VERSION_1.to_owned(), vrm)));
            extensions
                .extend(self.vrm_0(&links, origins).map(|vrm| (vrm::VERSION_0.to_owned(), vrm)));
        }
        let is_avatar = !extensions.is_empty();

        // Players of VRM 0.x know only their own springs, and three-vrm reads only one of the two kinds.
        let written_springs = springs::on_nodes(skeleton, nodes);
        let had_version_1 =
            first.is_some_and(|source| source.json["extensions"][SPRINGS].is_object());
        if let Some(vrm) = extensions.get_mut(vrm::VERSION_0) {
            vrm["secondaryAnimation"] = springs::version_0(skeleton, nodes);
            if !springs::fits_version_0(&written_springs) {
                let message = "is a VRM 0.x, which has only spheres for colliders and one setting \
                               for a chain, so its pieces' springs are written as nearly as that allows";
                losses.push(groups[0].source.warning(WarningKind::NotWritten, message));
            }
        }
        if !written_springs.is_empty()
            && (had_version_1 || !extensions.contains_key(vrm::VERSION_0))
        {
            extensions.insert(SPRINGS.to_owned(), springs::version_1(skeleton, nodes));
        }
        for (name, extension) in extensions {
            self.glb.root.entry("extensions").or_insert(json!({}))[name] = extension;
        }

        for (index, source) in origins.iter().enumerate() {
            let Some(source) = source else { continue };
            let is_of_first =
                first.is_some_and(|first| std::ptr::eq(first.imported, source.imported));
            if index > 0 && is_of_first {
                continue;
            }
            if index > 0 || !is_avatar {
                self.keep_licences(source);
            }
            self.keep_copyright(source);
            let links = Links { source, skeleton, nodes, groups, mesh_nodes };
            let (additions, mut lost) = node_fields(&links);
            lost.extend(self.lost_from_file(source, index == 0));
            for (node, fields) in additions {
                add_missing(&mut nodes.list[node], fields);
            }
            if !lost.is_empty() {
                let message = format!("what is written lacks its {}", lost.join(", "));
                losses.push(groups[index].source.warning(WarningKind::NotWritten, message));
            }
        }
        losses
    }

    /// Copies the extras of a source, of its asset and of its scene.
    fn keep_file_extras(&mut self, source: &SourceFile, scene: &mut Value) {
        let old = &source.json;
        copy_fields(&old["asset"], &mut self.glb.root["asset"], &["copyright", "extras"]);
        if let Some(extras) = old.get("extras") {
            self.glb.root.insert("extras".to_owned(), extras.clone());
        }
        let shown = old["scene"].as_u64().unwrap_or(0) as usize;
        copy_fields(&old["scenes"][shown], scene, &["name", "extras"]);
    }

    /// Adds a source's copyright to the file's, unless that says it already.
    fn keep_copyright(&mut self, source: &SourceFile) {
        let Some(own) = source.json["asset"]["copyright"].as_str() else { return };
        let copyright = &mut self.glb.root["asset"]["copyright"];
        *copyright = match copyright.as_str() {
            Some(known) if known.contains(own) => return,
            Some(known) => format!("{known}; {own}").into(),
            None => own.into(),
        };
    }

    /// What a source has as a whole that the written file does not.
    fn lost_from_file(&self, source: &SourceFile, is_first: bool) -> Vec<String> {
        let written = self.glb.root.get("extensions").unwrap_or(&Value::Null);
        let has_springs = written.get(SPRINGS).or(written.get(vrm::VERSION_0)).is_some();
        let mut lost = Vec::new();
        for (name, old) in source.json["extensions"].as_object().into_iter().flatten() {
            match name.as_str() {
                // A piece has no use for the map of the avatar that it came from, once it is on a body.
                vrm::VERSION_0 | vrm::VERSION_1 if !is_first || written.get(name).is_some() => {}
                vrm::VERSION_0 | vrm::VERSION_1 => {
                    lost.push("VRM humanoid map (the licence is kept, in asset.extras)".to_owned());
                }
                SPRINGS if has_springs => {}
                VARIANTS if written.get(name).is_none_or(|written| written == old) => {}
                _ => lost.push(name.clone()),
            }
        }
        let count = |list: &str| source.json[list].as_array().map_or(0, Vec::len);
        lost.extend((count("cameras") > 0).then(|| "cameras".to_owned()));
        lost.extend((count("scenes") > 1).then(|| "other scenes".to_owned()));
        lost
    }
}

/// The extras and extensions to give written nodes from a source's, and the extensions that cannot be given.
fn node_fields(links: &Links) -> (Vec<(usize, Value)>, Vec<String>) {
    let mut additions = Vec::new();
    let mut lost = Vec::new();
    let source = &links.source.json;
    for (index, old) in source["nodes"].as_array().into_iter().flatten().enumerate() {
        let namesake = || links.nodes.list.iter().position(|node| node["name"] == old["name"]);
        let has_fields = old.get("extras").or(old.get("extensions")).is_some();
        let Some(node) = has_fields.then(|| links.node(&index.into()).or_else(namesake)).flatten()
        else {
            continue;
        };
        let mut fields = json!({});
        if links.nodes.list[node].get("mesh").is_none() && old.get("mesh").is_none() {
            copy_fields(old, &mut fields, &["extras"]);
        } else if old["extensions"]["KHR_node_visibility"]["visible"] == false {
            // A hidden mesh is never read, so the node that was written only shares its name.
            continue;
        }
        for (name, extension) in old["extensions"].as_object().into_iter().flatten() {
            let kept = match name.as_str() {
                name if PORTABLE_EXTENSIONS.contains(&name) => Some(extension.clone()),
                name if ABSORBED_EXTENSIONS.contains(&name) => continue,
                CONSTRAINT => renumbered_constraint(extension, links),
                _ => None,
            };
            match kept {
                Some(kept) => fields["extensions"][name] = kept,
                None if lost.contains(name) || source["extensions"].get(name).is_some() => {}
                None => lost.push(name.clone()),
            }
        }
        additions.push((node, fields));
    }
    (additions, lost)
}

fn renumbered_constraint(old: &Value, links: &Links) -> Option<Value> {
    let mut new = old.clone();
    let kinds = new.get_mut("constraint")?.as_object_mut()?.values_mut();
    for source in kinds.filter_map(|kind| kind.get_mut("source")) {
        *source = links.node(source)?.into();
    }
    Some(new)
}

/// Gives a node those of some fields that it lacks, and of their extensions those that it lacks.
fn add_missing(node: &mut Value, fields: Value) {
    if node.get("extras").is_none() {
        copy_fields(&fields, node, &["extras"]);
    }
    for (name, extension) in fields["extensions"].as_object().into_iter().flatten() {
        if node["extensions"].get(name).is_none() {
            node["extensions"][name] = extension.clone();
        }
    }
}
