//! The last touches to the skin's weights: smoothing, and four bones a point on both sides.

use super::cage::Face;
use crate::geometry::Graph;
use crate::rig::Weights;

/// Rounds of averaging with the neighbours. Cloth has far fewer points than the skin, and can
/// follow only weights that change slowly.
const RELAXING_ROUNDS: usize = 2;

/// As many bones as engines let move one vertex.
const MAX_BONES: usize = 4;

/// A weight below this moves nothing that can be seen.
const MIN_WEIGHT: f32 = 0.004;

pub(super) fn neighbours(points: usize, quads: &[Face]) -> Graph {
    let edges = quads.iter().flat_map(Face::edges);
    Graph::of_edges(points, edges.map(|(a, b)| [a as u32, b as u32]))
}

/// Smooths the weights of the points that are not `held`.
pub(super) fn relax(
    mut weights: Vec<Weights>,
    graph: &Graph,
    held: impl Fn(&Weights) -> bool,
) -> Vec<Weights> {
    for _ in 0..RELAXING_ROUNDS {
        let averaged = |(point, own): (usize, &Weights)| {
            if held(own) {
                return own.clone();
            }
            let around = graph.around(point).map(|near| (&weights[near], 1.0));
            Weights::mix(around.chain([(own, 2.0)]))
        };
        weights = weights.iter().enumerate().map(averaged).collect();
    }
    weights
}

/// The heaviest bones that fit. On the midline a left bone shares its weight with the right one,
/// and both stay or both go.
pub(super) fn limited(weights: &Weights, on_midline: bool, opposites: &[usize]) -> Weights {
    let mut kept = Vec::new();
    for (bone, weight) in weights.iter().filter(|&(_, weight)| weight >= MIN_WEIGHT) {
        let is_shared = on_midline && opposites[bone] != bone;
        if is_shared && kept.len() + 2 <= MAX_BONES {
            kept.extend([(bone, weight / 2.0), (opposites[bone], weight / 2.0)]);
        } else if !is_shared && kept.len() < MAX_BONES {
            kept.push((bone, weight));
        }
    }
    Weights::new(kept)
}
