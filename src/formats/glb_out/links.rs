//! Finding where the nodes and meshes of a source file are in the file that is being written.

use serde_json::Value;

use super::nodes::Nodes;
use super::{MeshGroup, MeshNode, SourceFile};
use crate::formats::gltf_in::Imported;
use crate::rig::Skeleton;

pub(super) struct Links<'a> {
    pub source: &'a SourceFile<'a>,
    pub skeleton: &'a Skeleton,
    pub nodes: &'a Nodes,
    pub groups: &'a [MeshGroup<'a>],
    pub mesh_nodes: &'a [MeshNode],
}

impl Links<'_> {
    /// The written node for the bone on one of the source's nodes. A fitted piece has its body's
    /// bones, so they are found by name.
    pub fn node(&self, old: &Value) -> Option<usize> {
        let old = old.as_u64()? as usize;
        let name = self.source.imported.node_names.get(old)?;
        let is_unmoved =
            |&bone: &usize| self.skeleton.bones().get(bone).is_some_and(|bone| bone.name == *name);
        let bone = Some(self.source.imported.bone_of_node[old]).filter(is_unmoved);
        self.nodes.of_bone[bone.or_else(|| self.skeleton.find(name))?]
    }

    /// The source's nodes that hold one of its meshes.
    pub fn holders_of_mesh<'v>(&'v self, mesh: &'v Value) -> impl Iterator<Item = usize> {
        let nodes = self.source.json["nodes"].as_array().into_iter().flatten().enumerate();
        nodes.filter(move |(_, node)| node.get("mesh") == Some(mesh)).map(|(index, _)| index)
    }

    /// An entry about the mesh on one of the source's nodes, once for each written mesh that comes from
    /// it. `key` is `node` or `mesh`, whichever the entry refers to, and its `index` is a morph target's.
    pub fn rebound(&self, entry: &Value, key: &str, old: usize) -> Vec<Value> {
        let on_written = |(mesh_node, &node): (&MeshNode, &usize)| {
            let mut entry = entry.clone();
            entry[key] =
                if key == "mesh" { self.nodes.list[node]["mesh"].clone() } else { node.into() };
            if let Some(target) = entry["index"].as_u64() {
                entry["index"] = self.morph_target(old, target as usize, mesh_node)?.into();
            }
            Some(entry)
        };
        let written = self.mesh_nodes.iter().zip(&self.nodes.of_mesh_node);
        written
            .filter(|(mesh_node, _)| self.comes_from(mesh_node, old))
            .filter_map(on_written)
            .collect()
    }

    /// A piece that was fitted and saved comes from a file of its own, but still has its node's name.
    fn comes_from(&self, mesh_node: &MeshNode, old: usize) -> bool {
        let model = self.groups[mesh_node.group].source;
        let imported = self.source.imported;
        if Imported::of(model).is_some_and(|own| std::ptr::eq(own, imported))
            && let Some((node, _)) = mesh_node.meshes.iter().find_map(|mesh| mesh.origin)
        {
            return node == old;
        }
        let name = imported.node_names.get(old);
        model.meshes.iter().any(|mesh| Some(&mesh.name) == name)
    }

    fn morph_target(&self, old_node: usize, old: usize, written: &MeshNode) -> Option<usize> {
        let mesh = self.source.mesh_of(old_node);
        let owners = [mesh, &mesh["primitives"][0]];
        let morphs = &written.meshes[0].morphs;
        let name = owners.iter().find_map(|owner| owner["extras"]["targetNames"][old].as_str());
        let has_name = |&index: &usize| name.is_none_or(|name| morphs[index].name == name);
        // Two targets may share a name, so the one in the same place is tried first.
        let in_place = Some(old).filter(|&old| old < morphs.len()).filter(has_name);
        in_place.or_else(|| name.and((0..morphs.len()).find(has_name)))
    }
}
