//! Putting into a mesh's name the level of detail that its file gives it in another way: by the name
//! of a node above it, or by an `MSFT_lod` link.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::outfit::{Mesh, Model, family_name, level_in_name, name_at_level};
use crate::rig::{Bone, Skeleton};

/// A node's place in a chain of `MSFT_lod` links.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    /// The node or bone that lists the others, and is itself level 0.
    pub head: usize,
    pub level: u8,
}

/// What gives a mesh its level.
#[derive(Debug, Clone, Copy)]
pub(super) struct LevelHolder {
    /// The mesh's own bone, or one above it.
    pub bone: usize,
    pub level: u8,
    /// The first bone of the chain, if the level comes from a link and not from a name.
    pub head: Option<usize>,
}

/// Renames each mesh whose name does not give its level, and its bone with it. `bone_of_mesh` has
/// each mesh's own bone, and `links` the bones that are linked. Returns what gives each mesh its
/// level. A file with only one level is left as it is.
pub(super) fn name_levels(
    bones: &mut [Bone],
    meshes: &mut [Mesh],
    bone_of_mesh: &[Option<usize>],
    links: &FxHashMap<usize, Link>,
) -> Vec<Option<LevelHolder>> {
    let holder_of = |own: &Option<usize>| {
        let lineage = || std::iter::successors(*own, |&bone| bones[bone].parent);
        let by_link = |bone: usize| {
            let &Link { head, level } = links.get(&bone)?;
            Some(LevelHolder { bone, level, head: Some(head) })
        };
        let by_name = |bone: usize| {
            Some(LevelHolder { bone, level: level_in_name(&bones[bone].name)?, head: None })
        };
        lineage().find_map(by_link).or_else(|| lineage().find_map(by_name))
    };
    let holders: Vec<Option<LevelHolder>> = bone_of_mesh.iter().map(holder_of).collect();
    if BTreeSet::from_iter(holders.iter().flatten().map(|holder| holder.level)).len() < 2 {
        return vec![None; meshes.len()];
    }

    let file_names: Vec<String> = bones.iter().map(|bone| bone.name.clone()).collect();
    for ((mesh, holder), own) in meshes.iter_mut().zip(&holders).zip(bone_of_mesh) {
        let (Some(holder), &Some(own)) = (holder, own) else { continue };
        // Linked meshes are one family, whatever each is called.
        let stem = match holder.head.filter(|_| holder.bone == own) {
            Some(head) => family_name(&file_names[head]),
            None => mesh.name.clone(),
        };
        let is_of_family = family_name(&mesh.name) == family_name(&stem);
        if level_in_name(&mesh.name) != Some(holder.level) || !is_of_family {
            mesh.name = name_at_level(&stem, holder.level);
            // Pieces and clips bind to a joint by its name.
            if !bones[own].is_joint {
                bones[own].name.clone_from(&mesh.name);
            }
        }
    }
    holders
}

/// Does what [`name_levels`] does for a model that does not know its meshes' nodes. Each mesh is taken to be on the node
/// of its name, and meshes of one name to be on their namesakes in turn.
pub(super) fn name_levels_of(model: &mut Model) -> crate::Result<()> {
    let mut bones = model.skeleton.bones().to_vec();
    if bones.iter().all(|bone| level_in_name(&bone.name).is_none()) {
        return Ok(());
    }
    let mut bone_of_mesh = Vec::new();
    let mut earlier: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    for mesh in &model.meshes {
        // One node has a mesh for each of its materials.
        let turn = earlier.entry((&mesh.name, &mesh.material.name)).or_default();
        let namesakes = (0..bones.len()).filter(|&bone| bones[bone].name == mesh.name);
        bone_of_mesh.push(namesakes.filter(|&bone| !bones[bone].is_joint).take(*turn + 1).last());
        *turn += 1;
    }
    name_levels(&mut bones, &mut model.meshes, &bone_of_mesh, &FxHashMap::default());
    model.skeleton = Skeleton::new(bones, model.skeleton.morphs().to_vec())?;
    Ok(())
}
