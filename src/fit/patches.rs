//! Broad, overlapping patches that are measured along a piece's cloth.
//!
//! What is shared over a patch cannot cross from one trouser leg to the other, however near they hang,
//! and it does cross the front of a skirt.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use smallvec::SmallVec;

use crate::geometry::{Graph, PointGrid};
use crate::outfit::{MM, Surface};
use crate::rig::Weights;

/// No two patches' centres are nearer than this, about a palm's width.
const SPACING: f32 = 55.0 * MM;
/// A patch reaches this far. It is over twice the spacing, so that there are no dimples between centres.
const REACH: f32 = 120.0 * MM;
/// A strap, a pocket or a lining is tacked to other cloth that is this near.
const TACK_REACH: f32 = 30.0 * MM;
/// Two points whose weights differ by more than this are on different limbs, and are not tacked.
const MAX_TACKED_DIFFERENCE: f32 = 0.4;
/// A patch with less than this share of a point is dropped from it.
const NEGLIGIBLE_SHARE: f32 = 0.004;

/// The patches that one point is in, and each one's share of it. The shares sum to 1.
pub(super) type PatchShares = SmallVec<[(usize, f32); 12]>;

/// The patches over one piece.
pub(super) struct Patches {
    /// For each point, its patches, with the largest share first.
    pub shares: Vec<PatchShares>,
    /// Which patches are neighbours.
    pub links: Graph,
}

impl Patches {
    /// Covers a piece. With its points' `weights`, loose parts that move alike are tacked together.
    pub fn new(piece: &Surface, weights: Option<&[Weights]>, scale: f32) -> Self {
        let points = piece.points();
        let tacked = weights.map(|weights| tacked_graph(piece, weights, scale));
        let graph = tacked.as_ref().unwrap_or(piece.graph());
        let mut shares = vec![PatchShares::new(); points.len()];
        let mut is_covered = vec![false; points.len()];
        let mut distances = vec![f32::INFINITY; points.len()];
        let mut count = 0;
        for centre in 0..points.len() {
            if is_covered[centre] {
                continue;
            }
            for point in spread(graph, points, centre, REACH * scale, &mut distances) {
                let distance = std::mem::replace(&mut distances[point], f32::INFINITY) / scale;
                is_covered[point] |= distance < SPACING;
                shares[point].push((count, (1.0 - (distance / REACH).powi(2)).powi(3)));
            }
            count += 1;
        }
        for shares in &mut shares {
            normalise(shares);
        }
        let main = |point: usize| shares[point][0].0 as u32;
        let links = (0..points.len())
            .flat_map(|point| graph.around(point).map(move |near| [main(point), main(near)]));
        Self { links: Graph::of_edges(count, links), shares }
    }

    pub fn count(&self) -> usize {
        self.links.point_count()
    }

    /// Gives all of some points the same shares.
    pub fn join(&mut self, points: &[usize]) {
        let all = points.iter().flat_map(|&point| self.shares[point].iter().copied());
        let mean: PatchShares = Weights::new(all).iter().collect();
        for &point in points {
            self.shares[point].clone_from(&mean);
        }
    }

    /// For each patch, the mean of its points' weights. `of_point` gives those, and how much they count.
    pub fn means<'a>(&self, of_point: impl Fn(usize) -> (&'a Weights, f32)) -> Vec<Weights> {
        let mut parts = vec![Vec::new(); self.count()];
        for (point, shares) in self.shares.iter().enumerate() {
            let (weights, importance) = of_point(point);
            for &(patch, share) in shares {
                parts[patch].push((weights, share * importance));
            }
        }
        parts.into_iter().map(Weights::mix).collect()
    }
}

fn normalise(shares: &mut PatchShares) {
    let sum = |shares: &PatchShares| shares.iter().map(|&(_, share)| share).sum::<f32>();
    let negligible = NEGLIGIBLE_SHARE * sum(shares);
    shares.retain(|&mut (_, share)| share > negligible);
    *shares = Weights::new(shares.iter().copied()).iter().collect();
}

/// A piece's edges, and one more from each point to the nearest of another island that moves alike.
fn tacked_graph(piece: &Surface, weights: &[Weights], scale: f32) -> Graph {
    let points = piece.points();
    let islands = piece.graph().islands(|_| true);
    let mut island_of = vec![0; points.len()];
    for (index, island) in islands.iter().enumerate() {
        for &point in island {
            island_of[point] = index;
        }
    }
    let grid = PointGrid::new(TACK_REACH * scale, points);
    let tack = |point: usize| {
        let mut nearest = None;
        let mut least = f32::INFINITY;
        grid.for_each_near(points[point], |other, distance| {
            if distance < least
                && island_of[other as usize] != island_of[point]
                && weights[point].difference(&weights[other as usize]) < MAX_TACKED_DIFFERENCE
            {
                least = distance;
                nearest = Some([point as u32, other]);
            }
        });
        nearest
    };
    let tacks = (0..points.len()).filter(|_| islands.len() > 1).filter_map(tack);
    Graph::of_edges(points.len(), piece.hinges().iter().map(|hinge| hinge.ends).chain(tacks))
}

/// The points within `reach` of a centre along a graph's edges, by Dijkstra's method. Their `distances`,
/// which must be infinite, are filled in.
fn spread(
    graph: &Graph,
    points: &[Vec3],
    centre: usize,
    reach: f32,
    distances: &mut [f32],
) -> Vec<usize> {
    // The bits of a float that is not negative sort as the float does.
    let mut open = BinaryHeap::from([Reverse((0, centre))]);
    let mut reached = Vec::new();
    distances[centre] = 0.0;
    while let Some(Reverse((bits, point))) = open.pop() {
        if bits != distances[point].to_bits() {
            continue;
        }
        reached.push(point);
        for near in graph.around(point) {
            let distance = distances[point] + points[point].distance(points[near]);
            if distance < reach.min(distances[near]) {
                distances[near] = distance;
                open.push(Reverse((distance.to_bits(), near)));
            }
        }
    }
    reached
}
