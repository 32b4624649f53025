//! Splitting faces that are too coarse to follow the skin.

use std::collections::{BTreeMap, BTreeSet};

use super::mirror::Mirror;
use super::working_piece::{WorkingPiece, WornVertex, vertices};
use crate::Result;
use crate::geometry::Triangle;
use crate::outfit::{Body, MM, Mesh};
use crate::rig::Weights;

/// Shorter edges than this already follow the skin as well as any could.
const SHORTEST_SPLIT: f32 = 20.0 * MM;

/// Two points or vertices, the lower index first.
type Edge = [u32; 2];

fn edge(a: u32, b: u32) -> Edge {
    [a.min(b), a.max(b)]
}

/// The working piece with the long edges of these faces halved, in the faces' order, for as long as
/// it stays within `budget` triangles. Returns none if nothing could be split.
pub(super) fn split(
    body: &Body,
    working: &WorkingPiece,
    faces: &[Triangle],
    budget: usize,
) -> Result<Option<WorkingPiece>> {
    let edges = choose_edges(body, working, faces, budget);
    if edges.is_empty() {
        return Ok(None);
    }
    let mut model = working.unmoved_model();
    let mut moves = working.vertex_moves(body);
    for (index, (mesh, moves)) in model.meshes.iter_mut().zip(&mut moves).enumerate() {
        let points = working.surface().points_of_mesh(index);
        if !points.is_empty() {
            let halved = cut_edges(mesh, |[a, b]| {
                edges.contains(&edge(points[a as usize], points[b as usize])).then_some(0.5)
            });
            for [a, b] in halved {
                moves.push(moves[a as usize].midpoint(moves[b as usize]));
            }
        }
    }
    let mut finer = WorkingPiece::of_rebased(body, working.index, model)?;
    for WornVertex { mesh, vertex, point } in vertices(&finer.start) {
        finer.moves[point] = moves[mesh][vertex];
    }
    Ok(Some(finer))
}

/// The long edges of these faces that fit within the budget. On a symmetric piece an edge is split
/// together with its twin.
fn choose_edges(
    body: &Body,
    working: &WorkingPiece,
    faces: &[Triangle],
    budget: usize,
) -> BTreeSet<Edge> {
    let points = working.surface().points();
    let graph = working.surface().graph();
    let twins = Mirror::of_body(body).twins(points, body.scale());
    let twin_of = |[a, b]: Edge| {
        let twins = twins.as_ref()?;
        let a = twins[a as usize]?;
        let b = twins[b as usize]?;
        graph.around(a as usize).any(|near| near == b as usize).then(|| edge(a, b))
    };
    let room = budget.saturating_sub(working.start.model().triangle_count());
    let mut edges = BTreeSet::new();
    for own in faces.iter().flat_map(|&[a, b, c]| [edge(a, b), edge(b, c), edge(c, a)]) {
        let is_long = points[own[0] as usize].distance(points[own[1] as usize])
            > SHORTEST_SPLIT * body.scale();
        let both: Vec<Edge> = [Some(own), twin_of(own)].into_iter().flatten().collect();
        let is_mirrored = twins.is_none() || both.len() == 2;
        // Each edge adds a triangle on either side of it.
        if is_long && is_mirrored && 2 * (edges.len() + both.len()) <= room {
            edges.extend(both);
        }
    }
    edges
}

/// Adds a vertex to each edge that `cut` gives a share for, that far from its lower vertex to its
/// higher. Returns the edge of each new vertex.
pub(super) fn cut_edges(mesh: &mut Mesh, cut: impl Fn(Edge) -> Option<f32>) -> Vec<Edge> {
    let vertices = mesh.positions.len() as u32;
    let mut middles = BTreeMap::<Edge, u32>::new();
    let mut cuts = Vec::new();
    let mut open: Vec<Triangle> = std::mem::take(&mut mesh.triangles).into_iter().rev().collect();

    // A triangle is cut along its longest edge first, which makes the fewest slivers, and then its
    // halves are looked at again. Edges that end at a new vertex are never cut.
    while let Some([a, b, c]) = open.pop() {
        let length =
            |[a, b, _]: Triangle| mesh.positions[a as usize].distance(mesh.positions[b as usize]);
        let longest = [[a, b, c], [b, c, a], [c, a, b]]
            .into_iter()
            .filter(|&[a, b, _]| a.max(b) < vertices)
            .filter_map(|face| Some((face, cut(edge(face[0], face[1]))?)))
            .max_by(|(a, _), (b, _)| length(*a).total_cmp(&length(*b)));
        match longest {
            Some(([a, b, c], share)) => {
                let middle = *middles.entry(edge(a, b)).or_insert_with(|| {
                    cuts.push(edge(a, b));
                    add_between(mesh, edge(a, b).map(|end| end as usize), share)
                });
                open.extend([[middle, b, c], [a, middle, c]]);
            }
            None => mesh.triangles.push([a, b, c]),
        }
    }
    if !cuts.is_empty() {
        mesh.origin = None;
    }
    cuts
}

/// Adds a vertex this `share` of the way between two others, and returns its index.
fn add_between(mesh: &mut Mesh, ends: [usize; 2], share: f32) -> u32 {
    fn mix<T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>(
        values: &mut Vec<T>,
        [a, b]: [usize; 2],
        share: f32,
    ) {
        if !values.is_empty() {
            values.push(values[a] * (1.0 - share) + values[b] * share);
        }
    }
    mix(&mut mesh.positions, ends, share);
    mix(&mut mesh.uvs, ends, share);
    mix(&mut mesh.colours, ends, share);
    for morph in &mut mesh.morphs {
        mix(&mut morph.positions, ends, share);
        mix(&mut morph.normals, ends, share);
    }
    let [a, b] = ends;
    if !mesh.normals.is_empty() {
        mesh.normals
            .push(mesh.normals[a].lerp(mesh.normals[b], share).normalize_or(mesh.normals[a]));
    }
    mesh.tangents.extend(mesh.tangents.get(a).copied());
    let weights = &mut mesh.skin.weights;
    weights.push(Weights::mix([(&weights[a], 1.0 - share), (&weights[b], share)]));
    mesh.positions.len() as u32 - 1
}
