//! A smooth field over a piece, carried by nodes a thumb's width apart (after Sumner et al., 2007).
//!
//! Points near each other in space share their nodes whether or not an edge joins them, so double
//! walls, belts and straps move together, and no point can move alone into a spike.

use glam::{Vec3, Vec3A};

use super::mirror::Mirror;
use crate::geometry::{Bounds, Graph, PointGrid};
use crate::outfit::{MM, Surface};

/// No two nodes that face the same way are nearer than this.
const NODE_SPACING: f32 = 16.0 * MM;
/// How far a node's movement is felt. It is over twice the spacing, so that the field has no
/// dimples between nodes.
const NODE_REACH: f32 = 34.0 * MM;
/// A node stands for a point only if their outward directions agree this well: the two insides of
/// a pair of thighs are near each other and must move apart.
const SAME_SIDE_COSINE: f32 = 0.6;
/// An island smaller than this across is a buckle or a button, and keeps its shape exactly.
const RIGID_SIZE: f32 = 70.0 * MM;
/// Passes that even out the outward directions, which jump where the nearest skin does.
const OUTWARD_PASSES: usize = 3;

/// A node with less than this share of a point is dropped from it, which keeps the system sparse.
const NEGLIGIBLE_SHARE: f32 = 0.002;
/// A point links its heaviest node to the others among this many of its heaviest.
const LINKED_NODES: usize = 3;

/// One node's part in moving one point.
#[derive(Debug, Clone, Copy)]
struct Influence {
    node: u32,
    share: f32,
}

/// The nodes that move one point, the heaviest first. Their shares sum to 1, unless it is held.
type Shares = Vec<Influence>;

/// The nodes over one piece, and how each point follows them.
#[derive(Debug, Clone)]
pub(super) struct Field {
    /// Each node's direction away from the body.
    pub outward: Vec<Vec3>,
    /// How many points each node carries.
    pub loads: Vec<f32>,
    /// Which nodes are neighbours, and so should move alike.
    pub links: Graph,
    /// The piece's buckles and buttons, as their points.
    pub small_islands: Vec<Vec<usize>>,
    /// The nodes that each point follows.
    shares: Vec<Shares>,
    /// For a symmetric piece, the shares at each point's reflection.
    reflected: Option<(Mirror, Vec<Shares>)>,
}

/// The nodes while they are being laid out.
struct Nodes {
    grid: PointGrid,
    outward: Vec<Vec3>,
    scale: f32,
}

impl Nodes {
    /// Whether a node already stands for a point at this position with this outward direction.
    fn is_near(&self, at: Vec3, outward: Vec3) -> bool {
        let mut is_near = false;
        self.grid.for_each_near(at, |node, distance| {
            is_near |= distance < NODE_SPACING * self.scale
                && self.outward[node as usize].dot(outward) > SAME_SIDE_COSINE;
        });
        is_near
    }

    /// The nodes that move a point: those in reach, by how near they are and how alike they face.
    fn shares(&self, at: Vec3, outward: Vec3) -> Shares {
        let mut shares = Shares::new();
        self.grid.for_each_near(at, |node, distance| {
            let nearness = 1.0 - (distance / (NODE_REACH * self.scale)).powi(2);
            let agreement = self.outward[node as usize].dot(outward).max(0.0);
            shares.push(Influence { node, share: nearness.powi(3) * agreement.powi(2) });
        });
        normalised(shares)
    }
}

/// Sums repeated nodes, drops those that hardly count, and puts the heaviest first.
fn normalised(mut shares: Shares) -> Shares {
    let sum = |shares: &[Influence]| shares.iter().map(|influence| influence.share).sum::<f32>();
    shares.sort_by_key(|influence| influence.node);
    let runs = shares.chunk_by(|a, b| a.node == b.node);
    shares = runs.map(|run| Influence { node: run[0].node, share: sum(run) }).collect();
    let negligible = NEGLIGIBLE_SHARE * sum(&shares);
    shares.retain(|influence| influence.share > negligible);
    let total = sum(&shares);
    for influence in &mut shares {
        influence.share /= total;
    }
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}

/// Evens out the direction away from the body at each of a piece's points.
pub(super) fn evened_outward(piece: &Surface, outward: Vec<Vec3>) -> Vec<Vec3> {
    (0..OUTWARD_PASSES).fold(outward, |now, _| {
        let even = |point: usize| {
            piece.graph().around(point).fold(now[point], |sum, near| sum + now[near])
        };
        (0..now.len()).map(|point| even(point).normalize_or(Vec3::Y)).collect()
    })
}

/// The points of each buckle or button of a piece, on a body of this scale.
pub(super) fn small_islands(piece: &Surface, scale: f32) -> Vec<Vec<usize>> {
    let mut islands = piece.graph().islands(|_| true);
    islands.retain(|island| {
        let bounds = Bounds::of(island.iter().map(|&point| piece.points()[point]));
        bounds.size().length() < RIGID_SIZE * scale
    });
    islands
}

impl Field {
    /// Lays nodes over a piece. `outward` is each point's direction away from the body. With a
    /// `mirror`, a symmetric piece gets a field that can only move it symmetrically.
    pub fn new(piece: &Surface, outward: Vec<Vec3>, scale: f32, mirror: Option<Mirror>) -> Self {
        let points = piece.points();
        let graph = piece.graph();
        let outward = evened_outward(piece, outward);

        // A point becomes a node unless one is near it already.
        let mut nodes =
            Nodes { grid: PointGrid::new(NODE_REACH * scale, &[]), outward: Vec::new(), scale };
        for (&at, &outward) in points.iter().zip(&outward) {
            if !nodes.is_near(at, outward) {
                nodes.grid.push(at);
                nodes.outward.push(outward);
            }
        }
        let mut shares: Vec<Shares> =
            points.iter().zip(&outward).map(|(&at, &outward)| nodes.shares(at, outward)).collect();

        // Nodes are linked where they share a point, and where an edge joins their points.
        let main_node = |point: usize| shares[point][0].node;
        let links = (0..points.len()).flat_map(|point| {
            let in_space = shares[point].iter().take(LINKED_NODES).map(|influence| influence.node);
            in_space
                .chain(graph.around(point).map(main_node))
                .map(move |node| [main_node(point), node])
        });
        let links = Graph::of_edges(nodes.outward.len(), links);

        // All the points of a small island follow the same nodes, so it moves as one.
        let small_islands = small_islands(piece, scale);
        let stiffen = |shares: &mut Vec<Shares>| {
            for island in &small_islands {
                let mean =
                    normalised(island.iter().flat_map(|&p| shares[p].iter().copied()).collect());
                for &point in island.iter() {
                    shares[point].clone_from(&mean);
                }
            }
        };
        stiffen(&mut shares);

        // A point of a symmetric piece moves by the mean of its own movement and the mirror image
        // of its reflection's.
        let reflected = mirror.and_then(|mirror| {
            let of_reflection = |(point, twin): (usize, Option<u32>)| match twin {
                Some(twin) => shares[twin as usize].clone(),
                None => nodes.shares(mirror.point(points[point]), mirror.vector(outward[point])),
            };
            let twins = mirror.twins(points, scale)?;
            let mut reflected = twins.into_iter().enumerate().map(of_reflection).collect();
            stiffen(&mut reflected);
            Some((mirror, reflected))
        });
        let mut loads = vec![0.0; nodes.outward.len()];
        for &Influence { node, share } in shares.iter().flatten() {
            loads[node as usize] += share;
        }
        Self { outward: nodes.outward, loads, links, small_islands, shares, reflected }
    }

    /// Makes each point follow its nodes less by the share, from 0 to 1, to which it is `pinned`.
    pub fn hold(&mut self, pinned: &[f32]) {
        let reflected = self.reflected.iter_mut().map(|(_, shares)| shares);
        for of_points in reflected.chain([&mut self.shares]) {
            for (shares, pinned) in of_points.iter_mut().zip(pinned) {
                for influence in shares {
                    influence.share *= 1.0 - pinned;
                }
            }
        }
    }

    pub fn node_count(&self) -> usize {
        self.outward.len()
    }

    /// The nodes that a point draws on, and how much.
    pub fn shares(&self, point: usize) -> impl Iterator<Item = (usize, f32)> + '_ {
        self.shares[point].iter().map(|&Influence { node, share }| (node as usize, share))
    }

    /// A point's movement, given the nodes'.
    pub fn movement(&self, nodes: &[Vec3A], point: usize) -> Vec3 {
        let sum = |shares: &Shares| {
            Vec3::from(
                shares
                    .iter()
                    .map(|&Influence { node, share }| nodes[node as usize] * share)
                    .sum::<Vec3A>(),
            )
        };
        match self.reflection(point) {
            Some((mirror, shares)) => sum(&self.shares[point]).midpoint(mirror.vector(sum(shares))),
            None => sum(&self.shares[point]),
        }
    }

    /// Visits the terms of `direction . movement(point)`: each node that it draws on, and its coefficient.
    pub fn for_each_term(&self, point: usize, direction: Vec3, mut visit: impl FnMut(u32, Vec3A)) {
        let mut append = |shares: &Shares, direction: Vec3| {
            for &Influence { node, share } in shares {
                visit(node, Vec3A::from(direction) * share);
            }
        };
        match self.reflection(point) {
            Some((mirror, shares)) => {
                append(&self.shares[point], direction / 2.0);
                append(shares, mirror.vector(direction) / 2.0);
            }
            None => append(&self.shares[point], direction),
        }
    }

    /// The mirror, and the nodes at a point's reflection, if the piece is symmetric and any are in
    /// reach.
    fn reflection(&self, point: usize) -> Option<(Mirror, &Shares)> {
        let (mirror, shares) = self.reflected.as_ref()?;
        (!shares[point].is_empty()).then(|| (*mirror, &shares[point]))
    }
}
