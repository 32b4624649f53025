//! A glTF file's levels of detail: its `MSFT_lod` links, and what it takes to write them back.

use gltf::json;
use rustc_hash::FxHashMap;

use super::nodes::{NodeTree, extension};
use super::{entry, whole};
use crate::formats::Parsed;
use crate::formats::levels::{self, Link};
use crate::outfit::Mesh;

/// A mesh's node that has its level from a link, or from a node above it.
pub(in crate::formats) struct LevelNode {
    pub node: usize,
    /// The name that the node's meshes were given, which has their level in it.
    pub mesh_name: String,
    /// The node that gives the level: this one, or one above it.
    pub holder: usize,
    pub level: u8,
    /// The node that lists the links, if the level comes from one.
    pub head: Option<usize>,
}

/// Each node that is in a chain of links. A node stays in the first chain that names it.
pub(super) fn links(root: &json::Root) -> Parsed<FxHashMap<usize, Link>> {
    let mut links = FxHashMap::default();
    for (head, node) in root.nodes.iter().enumerate() {
        let ids = extension(node, "MSFT_lod").and_then(|lod| lod["ids"].as_array());
        let Some(ids) = ids.filter(|ids| !ids.is_empty()) else { continue };
        links.entry(head).or_insert(Link { head, level: 0 });
        for (id, level) in ids.iter().zip(1..=u8::MAX) {
            let id = whole(id).ok_or("its MSFT_lod lists something that is no node")?;
            entry(&root.nodes, id, "node")?;
            links.entry(id).or_insert(Link { head, level });
        }
    }
    Ok(links)
}

/// Puts each mesh's level into its name, and returns the nodes whose own names did not give it.
pub(super) fn name_levels(
    tree: &mut NodeTree,
    meshes: &mut [Mesh],
    links: &FxHashMap<usize, Link>,
) -> Vec<LevelNode> {
    let bone_of_node = &tree.bone_of_node;
    let node_of_bone: FxHashMap<usize, usize> = bone_of_node.iter().copied().zip(0..).collect();
    let on_bones = |(&node, link): (&usize, &Link)| {
        (bone_of_node[node], Link { head: bone_of_node[link.head], ..*link })
    };
    let links = links.iter().map(on_bones).collect();
    let bone_of_mesh: Vec<Option<usize>> =
        meshes.iter().map(|mesh| mesh.origin.map(|(node, _)| bone_of_node[node])).collect();
    let holders = levels::name_levels(&mut tree.bones, meshes, &bone_of_mesh, &links);

    let mut nodes = Vec::new();
    for (mesh, holder) in meshes.iter().zip(holders) {
        let (Some((node, _)), Some(holder)) = (mesh.origin, holder) else { continue };
        if holder.head.is_some() || holder.bone != bone_of_node[node] {
            nodes.push(LevelNode {
                node,
                mesh_name: mesh.name.clone(),
                holder: node_of_bone[&holder.bone],
                level: holder.level,
                head: holder.head.map(|head| node_of_bone[&head]),
            });
        }
    }
    nodes
}
