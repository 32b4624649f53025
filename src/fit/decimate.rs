//! Thinning a model to a budget, so that it is fitted and masked as the game will draw it.

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::Result;
use crate::outfit::{Mesh, Model};

/// The simplifier's options, which are tried in turn. Seams and hard edges are kept for as long as
/// the budget allows. A mesh that is all seams, as a scan's is, has to cross them, and in the end
/// small loose parts go.
const ATTEMPTS: [SimplifyOptions; 3] = [
    SimplifyOptions::None,
    SimplifyOptions::Permissive,
    SimplifyOptions::Permissive.union(SimplifyOptions::Prune),
];

/// The model with at most `budget` triangles. Each mesh gets a share of the budget in proportion to
/// the triangles it has. Each level of detail has the whole budget.
pub(crate) fn decimated(model: &Model, budget: usize) -> Result<Model> {
    let mut thinned = model.clone();
    let most = model.most_triangles_drawn();
    if most <= budget {
        return Ok(thinned);
    }
    for (mesh, level) in thinned.meshes.iter_mut().zip(model.mesh_levels()) {
        let total = level.map_or(most, |level| model.triangles_at_level(level));
        if total <= budget {
            continue;
        }
        let share = mesh.triangles.len() * budget / total;
        let indices = simplified(mesh, share).map_err(|cause| model.error(cause))?;
        keep_only(mesh, &indices);
    }
    thinned.meshes.retain(|mesh| !mesh.triangles.is_empty());
    if !(1..=budget).contains(&thinned.most_triangles_drawn()) {
        return Err(model.error(format!("cannot be thinned to {budget} triangles; allow it more")));
    }
    Ok(thinned)
}

/// The indices of a mesh thinned toward this many triangles, over the vertices that it has.
fn simplified(mesh: &Mesh, triangles: usize) -> meshopt::Result<Vec<u32>> {
    let vertices =
        VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), size_of::<Vec3>(), 0)?;
    let mut indices = mesh.triangles.as_flattened().to_vec();
    for options in ATTEMPTS {
        if indices.len() > 3 * triangles {
            indices = meshopt::simplify(&indices, &vertices, 3 * triangles, 1.0, options, None);
        }
    }
    Ok(indices)
}

/// Makes these the mesh's triangles, and drops the vertices they do not use.
pub(super) fn keep_only(mesh: &mut Mesh, indices: &[u32]) {
    let mut kept = indices.to_vec();
    kept.sort_unstable();
    kept.dedup();
    fn pick<T: Clone>(values: &mut Vec<T>, kept: &[u32]) {
        *values = kept.iter().filter_map(|&vertex| values.get(vertex as usize).cloned()).collect();
    }
    pick(&mut mesh.positions, &kept);
    pick(&mut mesh.normals, &kept);
    pick(&mut mesh.tangents, &kept);
    pick(&mut mesh.uvs, &kept);
    pick(&mut mesh.colours, &kept);
    pick(&mut mesh.skin.weights, &kept);
    for morph in &mut mesh.morphs {
        pick(&mut morph.positions, &kept);
        pick(&mut morph.normals, &kept);
    }
    let renumber = |vertex: u32| kept.partition_point(|&earlier| earlier < vertex) as u32;
    mesh.triangles =
        indices.as_chunks().0.iter().map(|face: &[u32; 3]| face.map(renumber)).collect();
    mesh.origin = None;
}
