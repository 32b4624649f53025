//! A lock: a tube of hair that leaves the skin at one place, such as a tail or a knot.

use std::f32::consts::TAU;

use glam::Vec3;

use super::chart::ScalpChart;
use super::sculpture::{HairPoint, ROOT_DEPTH, Sculpture};
use super::spec::Lock;
use crate::outfit::direction;

/// The share by which every other side is drawn in, to read as strands.
const GROOVE: f32 = 0.14;

impl Lock {
    /// Adds the lock's points and quads. Its first ring is sunk under the skin, and its last is a
    /// point.
    pub fn add_to(&self, sculpture: &mut Sculpture, chart: &ScalpChart) {
        let anchor = chart.skin(chart.place(direction(self.at)));
        let last = self.rings.len() - 1;
        let centre =
            |ring: usize| anchor + Vec3::from_slice(&self.rings[ring.min(last)]) * chart.unit;
        let mut before: Vec<u32> = Vec::new();
        for (ring, &[.., width, depth]) in self.rings.iter().enumerate() {
            let along = (centre(ring + 1) - centre(ring.saturating_sub(1))).normalize_or(Vec3::Y);
            let across = Vec3::X.reject_from(along).normalize_or(Vec3::Z);
            let mut point = |side: usize| {
                let (sin, cos) = (TAU * side as f32 / self.sides as f32).sin_cos();
                let groove = if side.is_multiple_of(2) { 0.0 } else { GROOVE };
                let offset =
                    (along.cross(across) * depth * cos - across * width * sin) * (1.0 - groove);
                let at = centre(ring) + if ring == last { Vec3::ZERO } else { offset * chart.unit };
                if ring == 0 {
                    return sculpture.add_root(chart, at, ROOT_DEPTH);
                }
                // Where the lock is tied thin, it is painted as if in shadow.
                let light = (0.2 + width / 30.0).min(1.0) - 2.0 * groove;
                sculpture.add(HairPoint { at, out: chart.normal(at), light, is_root: false })
            };
            let points: Vec<u32> = if ring == last {
                vec![point(0); self.sides]
            } else {
                (0..self.sides).map(point).collect()
            };
            for side in 0..before.len() {
                let next = (side + 1) % self.sides;
                sculpture.quads.push([before[side], before[next], points[next], points[side]]);
            }
            before = points;
        }
    }
}
