//! Hair in the making: points in the head's own space, and the polygons between them.

use glam::Vec3;

use super::chart::ScalpChart;
use crate::geometry::{Triangle, blend, border_edges};

/// Millimetres that an edge is sunk under the innermost skin.
pub(super) const ROOT_DEPTH: f32 = 5.0;

/// Every face clears the outermost skin by this many millimetres, and the edge stays this far under
/// the innermost. The margin allows for what a scalp's table misses between its rays.
const CLEARANCE: f32 = 2.0;

/// Settling stops after this many rounds, or once no point has far to move.
const SETTLING_ROUNDS: usize = 24;

/// Each side of a face is cut into this many parts to find where it comes nearest the skin.
const DIVISIONS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct HairPoint {
    /// The position in the head's own space, in metres.
    pub at: Vec3,
    /// The unit direction in which the point moves to get clear of the skin.
    pub out: Vec3,
    /// How light the point is painted: 0 at a root, 1 on top of a ridge.
    pub light: f32,
    /// Whether the point is sunk under the skin.
    pub is_root: bool,
}

/// The mesh of a style while it is being grown.
#[derive(Default)]
pub(super) struct Sculpture {
    pub points: Vec<HairPoint>,
    /// Quads, or triangles with a corner repeated.
    pub quads: Vec<[u32; 4]>,
}

impl Sculpture {
    /// Returns the new point's index.
    pub fn add(&mut self, point: HairPoint) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    /// Adds a point `depth` millimetres under the skin in a direction, and returns its index.
    pub fn add_root(&mut self, chart: &ScalpChart, toward: Vec3, depth: f32) -> u32 {
        let at = chart.root(toward, depth);
        let out = chart.normal(toward);
        self.add(HairPoint { at, out, light: 0.0, is_root: true })
    }

    /// The quads from number `first` on, each split on its shorter diagonal: the longer one would
    /// cut a chord through the skull.
    pub fn triangles(&self, first: usize) -> Vec<Triangle> {
        let span = |a: u32, b: u32| self.points[a as usize].at.distance(self.points[b as usize].at);
        let split = |&[a, b, c, d]: &[u32; 4]| {
            if span(a, c) <= span(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        let all = self.quads[first..].iter().flat_map(split);
        all.filter(|&[a, b, c]| a != b && b != c && c != a).collect()
    }

    /// Lifts the visible `triangles` until they clear the skin, and sinks their border until all of
    /// the border is under the skin.
    pub fn settle(&mut self, chart: &ScalpChart, triangles: &[Triangle]) {
        let edges = border_edges(triangles);
        let shows =
            |face: &&Triangle| face.iter().all(|&point| !self.points[point as usize].is_root);
        let showing: Vec<Triangle> = triangles.iter().filter(shows).copied().collect();
        let clearance = CLEARANCE * chart.unit;
        for _ in 0..SETTLING_ROUNDS {
            let at: Vec<Vec3> = self.points.iter().map(|point| point.at).collect();
            let mut moves = vec![0.0_f32; at.len()];
            // Asks a face's corners to move by what each place on the face lacks, by their shares
            // of it.
            let mut ask = |face: Triangle, lack: &dyn Fn(Vec3) -> f32| {
                for barycentric in grid() {
                    let lack = lack(blend(&at, face, barycentric));
                    for (point, share) in face.into_iter().zip(barycentric.to_array()) {
                        moves[point as usize] = moves[point as usize].max(lack * share);
                    }
                }
            };
            for &face in &showing {
                ask(face, &|at| clearance - chart.over_outer(at));
            }
            for &[a, b] in &edges {
                ask([a, b, b], &|at| clearance + chart.over_inner(at));
            }
            if moves.iter().all(|&length| length < clearance / 20.0) {
                break;
            }
            for (point, length) in self.points.iter_mut().zip(moves) {
                point.at +=
                    point.out * length.min(clearance) * if point.is_root { -1.0 } else { 1.0 };
            }
        }
    }
}

/// Places spread evenly over a triangle, in barycentric coordinates.
fn grid() -> impl Iterator<Item = Vec3> {
    let row = |u| (0..=DIVISIONS - u).map(move |v| [u, v, DIVISIONS - u - v]);
    (0..=DIVISIONS)
        .flat_map(row)
        .map(|parts| Vec3::from(parts.map(|part| part as f32)) / DIVISIONS as f32)
}
