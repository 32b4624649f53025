//! Spreading values that are known at some of a surface's points smoothly over all of it.

use glam::Vec3A;

use super::field::Field;
use crate::geometry::conjugate_gradients;

/// Every point counts this much, so that a loose part with no trusted point still gets a value.
pub(super) const MIN_TRUST: f32 = 1e-3;
/// The most steps of conjugate gradients. A value spreads about one node in a step, and this crosses
/// any garment.
const MAX_STEPS: usize = 300;

/// A field whose nodes are each held to their points' values, and drawn to their neighbours'.
pub(super) struct Membrane<'a> {
    field: &'a Field,
    trust: &'a [f32],
    pull: f32,
    /// The sum of each node's shares in the points.
    support: Vec<f32>,
    /// The mean trust of each node's points.
    hold: Vec<f32>,
}

impl<'a> Membrane<'a> {
    /// `trust` is how far each point's value is known, from [`MIN_TRUST`] to 1. `pull` is how strongly a
    /// node is drawn to each neighbour, on the same scale.
    pub fn new(field: &'a Field, trust: &'a [f32], pull: f32) -> Self {
        let mut support = vec![f32::MIN_POSITIVE; field.node_count()];
        let mut trusted = vec![0.0; field.node_count()];
        for (point, trust) in trust.iter().enumerate() {
            for (node, share) in field.shares(point) {
                support[node] += share;
                trusted[node] += share * trust;
            }
        }
        let mean = |(trusted, support): (&f32, &f32)| (trusted / support).max(MIN_TRUST / 2.0);
        let hold = trusted.iter().zip(&support).map(mean).collect();
        Self { field, trust, pull, support, hold }
    }

    /// The value at each node, given that at each point.
    pub fn at_nodes(&self, values: impl Iterator<Item = Vec3A>) -> Vec<Vec3A> {
        let links = &self.field.links;
        let diagonal: Vec<f32> = (self.hold.iter().enumerate())
            .map(|(node, hold)| hold + self.pull * links.around(node).len() as f32)
            .collect();
        let multiply = |x: &[Vec3A], out: &mut [Vec3A]| {
            for (node, out) in out.iter_mut().enumerate() {
                let around: Vec3A = links.around(node).map(|near| x[near]).sum();
                *out = x[node] * diagonal[node] - around * self.pull;
            }
        };
        let mut rhs = vec![Vec3A::ZERO; diagonal.len()];
        for (point, value) in values.enumerate() {
            for (node, share) in self.field.shares(point) {
                rhs[node] += value * self.trust[point] * (share / self.support[node]);
            }
        }
        let mut nodes: Vec<Vec3A> =
            rhs.iter().zip(&self.hold).map(|(&rhs, hold)| rhs / *hold).collect();
        conjugate_gradients(multiply, &diagonal, &rhs, &mut nodes, MAX_STEPS);
        nodes
    }
}
