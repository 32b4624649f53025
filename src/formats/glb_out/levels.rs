//! Writing levels of detail as their source file had them: linked by `MSFT_lod`, or under a named
//! node. Where that cannot be done, a mesh's node still has its level in its name.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::nodes::Nodes;
use super::{MeshNode, SourceFile, extras_of};
use crate::formats::gltf_in::LevelNode;

/// The distances at which an engine changes level, among the extras of a chain's first node.
const SCREEN_COVERAGE: &str = "MSFT_screencoverage";

/// A mesh node that is being written, and the source's node that it comes from.
struct Member<'a> {
    node: usize,
    source: &'a LevelNode,
}

/// The members of one level, by that level and the source's node that gave it.
type Levels<'a> = BTreeMap<(u8, usize), Vec<Member<'a>>>;

/// Arranges the mesh nodes of one group as its source file did.
pub(super) fn restore(nodes: &mut Nodes, mesh_nodes: &[MeshNode], group: usize, file: &SourceFile) {
    // Levels that were only named are gathered under no head.
    let mut by_head: BTreeMap<Option<usize>, Levels> = BTreeMap::new();
    for (mesh_node, &node) in mesh_nodes.iter().zip(&nodes.of_mesh_node) {
        if mesh_node.group == group
            && nodes.roots.contains(&node)
            && let Some(source) = source_of(mesh_node, file)
        {
            let levels = by_head.entry(source.head).or_default();
            levels.entry((source.level, source.holder)).or_default().push(Member { node, source });
        }
    }
    for (head, levels) in by_head {
        // A link's level is its place in the list, so a chain can have no gap.
        let is_whole =
            levels.keys().enumerate().all(|(place, &(level, _))| place == usize::from(level));
        if levels.len() < 2 || head.is_some() && !is_whole {
            continue;
        }
        let tops: Vec<usize> =
            levels.values().map(|members| gather(nodes, members, file)).collect();
        if let Some(head) = head {
            nodes.roots.retain(|root| !tops[1..].contains(root));
            let first = &mut nodes.list[tops[0]];
            first["extensions"]["MSFT_lod"] = json!({"ids": tops[1..]});
            if let Some(coverage) = file.json["nodes"][head]["extras"].get(SCREEN_COVERAGE) {
                extras_of(first)[SCREEN_COVERAGE] = coverage.clone();
            }
        }
    }
}

/// The source's node for a mesh node. A mesh that was split or mirrored has lost its origin, but
/// its name still starts as it did.
fn source_of<'a>(mesh_node: &MeshNode, file: &SourceFile<'a>) -> Option<&'a LevelNode> {
    let known = &file.imported.level_nodes;
    mesh_node.meshes.iter().find_map(|mesh| match mesh.origin {
        Some((node, _)) => known.iter().find(|source| source.node == node),
        None => (known.iter().filter(|source| mesh.name.starts_with(&source.mesh_name)))
            .max_by_key(|source| source.mesh_name.len()),
    })
}

/// Gives one level's members their names in the source, and returns the one node that holds them.
fn gather(nodes: &mut Nodes, members: &[Member], file: &SourceFile) -> usize {
    let name_in_file = |node: usize| &file.json["nodes"][node]["name"];
    for Member { node, source } in members {
        let name = &mut nodes.list[*node]["name"];
        if *name == source.mesh_name && name_in_file(source.node).is_string() {
            name.clone_from(name_in_file(source.node));
        }
    }
    let holder = members[0].source.holder;
    if let [only] = members
        && only.source.node == holder
    {
        return only.node;
    }
    let children: Vec<usize> = members.iter().map(|member| member.node).collect();
    let mut parent = json!({"children": children});
    if let Value::String(name) = name_in_file(holder) {
        parent["name"] = name.as_str().into();
    }
    nodes.roots.retain(|root| !children.contains(root));
    nodes.roots.push(nodes.list.len());
    nodes.list.push(parent);
    nodes.list.len() - 1
}
