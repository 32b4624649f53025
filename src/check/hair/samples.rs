//! The places on a piece of hair where the rule for hair is asked.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::geometry::{Triangle, border_edges};
use crate::outfit::Surface;

/// Hair with more triangles than this has points close enough together to stand for its faces.
const DENSE_TRIANGLES: usize = 1000;

/// One place on a piece of hair.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    /// The sample is at the mean of these three points, which need not differ.
    pub between: Triangle,
    /// Whether the sample belongs under the skin.
    pub is_edge: bool,
    /// The sample's height at rest, if at rest it is on the side of the skin where it belongs.
    pub right_at_height: Option<f32>,
}

impl Sample {
    pub fn position(self, points: &[Vec3]) -> Vec3 {
        let [a, b, c] = self.between.map(|point| points[point as usize]);
        (a + b + c) / 3.0
    }
}

/// Samples the hair's border, and the faces that do not touch the border. Those that do touch it
/// lead from under the skin to over it, and may be on either side.
pub(super) fn samples(hair: &Surface) -> Vec<Sample> {
    let is_dense = hair.triangles().len() > DENSE_TRIANGLES;
    let mut on_border = vec![false; hair.point_count()];
    let mut places: BTreeSet<(bool, Triangle)> = BTreeSet::new();
    for [a, b] in border_edges(hair.triangles()) {
        on_border[a as usize] = true;
        on_border[b as usize] = true;
        places.insert((true, [a; 3]));
        if !is_dense {
            places.insert((true, [a, a, b]));
        }
    }
    for &[a, b, c] in hair.triangles() {
        let inner = |point: &u32| !on_border[*point as usize];
        places.extend([a, b, c].into_iter().filter(inner).map(|point| (false, [point; 3])));
        if !is_dense && [a, b, c].iter().all(inner) {
            places.insert((false, [a, b, c]));
        }
    }
    places
        .into_iter()
        .map(|(is_edge, between)| Sample { between, is_edge, right_at_height: None })
        .collect()
}
