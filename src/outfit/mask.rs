//! The points that a piece hides.

use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Body;
use crate::geometry::PointGrid;

/// Positions are stored in tenths of a millimetre.
const STEPS_PER_METRE: f32 = 10_000.0;

/// How far a stored point may lie from the one it names: a step either way on every axis, which
/// allows for an importer's rounding.
const MATCH_RADIUS: f32 = 2.6 / STEPS_PER_METRE;

/// A position in the body's world at rest, in whole tenths of a millimetre. Engines reorder
/// vertices on import, so an index would name nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MaskPoint(pub [i32; 3]);

impl MaskPoint {
    /// The stored form of a position in metres.
    pub fn at(position: Vec3) -> Self {
        Self((position * STEPS_PER_METRE).round().as_ivec3().to_array())
    }

    /// The position in metres.
    pub fn position(self) -> Vec3 {
        IVec3::from_array(self.0).as_vec3() / STEPS_PER_METRE
    }
}

/// The points of the body, and of lower layers, that a piece hides.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Mask {
    /// The [`Body::hash`](super::Body::hash) of the body that the mask was made on.
    pub body_hash: String,
    /// How many points that body has.
    pub body_points: usize,
    /// The points under the piece at rest.
    pub covers: Vec<MaskPoint>,
    /// The covered points that stay drawn, because hiding them opens a hole in some clip.
    pub keeps: Vec<MaskPoint>,
    /// The outfit's level of detail at which the mask was made.
    #[serde(skip_serializing_if = "is_level_0")]
    pub(crate) lod: u8,
    /// The masks that were made at the outfit's other levels, finest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) coarser: Vec<Mask>,
}

fn is_level_0(level: &u8) -> bool {
    *level == 0
}

impl Mask {
    /// For each of the skin's points, whether the mask covers it.
    pub(crate) fn covered_points(&self, body: &Body) -> Vec<bool> {
        named_points(&body.mask_positions(body.surface()), self.covers.iter().copied())
    }
}

/// For each of a surface's [`Body::mask_positions`], whether it is among those `listed`.
pub(super) fn named_points(
    positions: &[Vec3],
    listed: impl Iterator<Item = MaskPoint>,
) -> Vec<bool> {
    let mut named = vec![false; positions.len()];

    // The grid is only built if something is listed.
    let mut grid = None;
    for point in listed {
        let grid = grid.get_or_insert_with(|| PointGrid::new(MATCH_RADIUS, positions));
        grid.for_each_near(point.position(), |index, _| named[index as usize] = true);
    }
    named
}
