//! A smooth field over a piece, carried by nodes a thumb's width apart (after Sumner et al., 2007).
//!
//! Points near each other in space share their nodes whether or not an edge joins them, so double
//! walls, belts and straps move together, and no point can move alone into a spike.

use glam::{Vec3, Vec3A};

use super::mirror::Mirror;
use crate::geometry::{Bounds, Graph, PointGrid};
use crate::outfit::{MM, Surface};

const NODE_SPACING: f32 = 16.0 * MM;
/// Over twice the spacing, so that the field has no dimples between nodes.
const NODE_REACH: f32 = 34.0 * MM;
/// A node stands for a point only if their outward directions agree this well: the two insides of
/// a pair of thighs are near each other and must move apart.
const SAME_SIDE: f32 = 0.6;
/// An island smaller than this across is a buckle or a button, and keeps its shape exactly.
const RIGID_SIZE: f32 = 70.0 * MM;
/// Passes that even out the outward directions, which jump where the nearest skin does.
const OUTWARD_PASSES: usize = 3;

/// Nodes and their shares, which sum to 1.
type Shares = Vec<(u32, f32)>;

#[derive(Debug, Clone)]
pub(super) struct Field {
    /// Each node's direction away from the body.
    pub outward: Vec<Vec3>,
    /// How many points each node carries.
    pub loads: Vec<f32>,
    pub links: Graph,
    /// The piece's buckles and buttons, as their points.
    pub small_islands: Vec<Vec<usize>>,
    shares: Vec<Shares>,
    /// For a symmetric piece, the shares at each point's reflection.
    reflected: Option<(Mirror, Vec<Shares>)>,
}

struct Nodes {
    grid: PointGrid,
    outward: Vec<Vec3>,
    scale: f32,
}

impl Nodes {
    fn is_near(&self, at: Vec3, outward: Vec3) -> bool {
        let mut is_near = false;
        self.grid.for_each_near(at, |node, distance| {
            is_near |= distance < NODE_SPACING * self.scale
                && self.outward[node as usize].dot(outward) > SAME_SIDE;
        });
        is_near
    }

    fn shares(&self, at: Vec3, outward: Vec3) -> Shares {
        let mut shares = Shares::new();
        self.grid.for_each_near(at, |node, distance| {
            let nearness = 1.0 - (distance / (NODE_REACH * self.scale)).powi(2);
            let agreement = self.outward[node as usize].dot(outward).max(0.0);
            shares.push((node, nearness.powi(3) * agreement.powi(2)));
        });
        normalised(shares)
    }
}

/// Sums repeated nodes, drops those that hardly count, and puts the heaviest first.
fn normalised(mut shares: Shares) -> Shares {
    const NEGLIGIBLE: f32 = 0.002;
    shares.sort_by_key(|share| share.0);
    let runs = shares.chunk_by(|a, b| a.0 == b.0);
    shares = runs.map(|run| (run[0].0, run.iter().map(|share| share.1).sum())).collect();
    let total = |shares: &Shares| shares.iter().map(|share| share.1).sum::<f32>();
    let least = NEGLIGIBLE * total(&shares);
    shares.retain(|share| share.1 > least);
    let total = total(&shares);
    shares.iter_mut().for_each(|share| share.1 /= total);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

impl Field {
    /// `outward` is each point's direction away from the body. With a `mirror`, a symmetric piece
    /// gets a field that can only move it symmetrically.
    pub fn new(piece: &Surface, outward: Vec<Vec3>, scale: f32, mirror: Option<Mirror>) -> Self {
        let points = piece.points();
        let graph = piece.graph();
        let outward = (0..OUTWARD_PASSES).fold(outward, |now, _| {
            let even =
                |point: usize| graph.around(point).fold(now[point], |sum, near| sum + now[near]);
            (0..now.len()).map(|point| even(point).normalize_or(Vec3::Y)).collect()
        });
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

        let main_node = |point: usize| shares[point][0].0;
        let links = (0..points.len()).flat_map(|point| {
            let in_space = shares[point].iter().take(3).map(|share| share.0);
            in_space
                .chain(graph.around(point).map(main_node))
                .map(move |node| [main_node(point), node])
        });
        let links = Graph::of_edges(nodes.outward.len(), links);

        let mut small_islands = graph.islands(|_| true);
        small_islands.retain(|island| {
            Bounds::of(island.iter().map(|&point| points[point])).size().length()
                < RIGID_SIZE * scale
        });
        let stiffen = |shares: &mut Vec<Shares>| {
            for island in &small_islands {
                let mean =
                    normalised(island.iter().flat_map(|&p| shares[p].iter().copied()).collect());
                island.iter().for_each(|&point| shares[point].clone_from(&mean));
            }
        };
        stiffen(&mut shares);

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
        shares.iter().flatten().for_each(|&(node, share)| loads[node as usize] += share);
        Self { outward: nodes.outward, loads, links, small_islands, shares, reflected }
    }

    pub fn node_count(&self) -> usize {
        self.outward.len()
    }

    /// The nodes that a point draws on, and how much.
    pub fn shares(&self, point: usize) -> impl Iterator<Item = (usize, f32)> + '_ {
        self.shares[point].iter().map(|&(node, share)| (node as usize, share))
    }

    /// A point's movement, given the nodes'.
    pub fn movement(&self, nodes: &[Vec3A], point: usize) -> Vec3 {
        let sum = |shares: &Shares| {
            Vec3::from(
                shares.iter().map(|&(node, share)| nodes[node as usize] * share).sum::<Vec3A>(),
            )
        };
        match self.reflection(point) {
            Some((mirror, shares)) => sum(&self.shares[point]).midpoint(mirror.vector(sum(shares))),
            None => sum(&self.shares[point]),
        }
    }

    /// Appends the terms of `direction . movement(point)`, one for each node it draws on.
    pub fn terms(&self, point: usize, direction: Vec3, terms: &mut Vec<(u32, Vec3A)>) {
        let mut append = |shares: &Shares, direction: Vec3| {
            terms
                .extend(shares.iter().map(|&(node, share)| (node, Vec3A::from(direction * share))));
        };
        match self.reflection(point) {
            Some((mirror, shares)) => {
                append(&self.shares[point], direction / 2.0);
                append(shares, mirror.vector(direction) / 2.0);
            }
            None => append(&self.shares[point], direction),
        }
    }

    fn reflection(&self, point: usize) -> Option<(Mirror, &Shares)> {
        let (mirror, shares) = self.reflected.as_ref()?;
        (!shares[point].is_empty()).then(|| (*mirror, &shares[point]))
    }
}
