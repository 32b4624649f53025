//! How far a garment may billow, and what posing needs to make it.

use std::str::FromStr;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Body, Flex, MM, Mesh, Surface};

/// How far the loosest cloth swells at a full bend, on a 1.8 m body.
const MAX_BILLOW: f32 = 30.0 * MM;

/// How much of a billow a piece allows. It is written as a number, or as `"painted"`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
#[non_exhaustive]
pub enum Looseness {
    /// One looseness all over, from 0 for none to 1 for 30 mm on a 1.8 m body.
    Even(f32),
    /// Each vertex's alpha is its looseness.
    Painted,
}

impl Default for Looseness {
    fn default() -> Self {
        Self::Even(0.0)
    }
}

impl Looseness {
    /// Whether no billow is allowed.
    pub(crate) fn is_tight(&self) -> bool {
        *self == Self::default()
    }

    /// The looseness of one vertex, from 0 to 1. NaN counts as 0.
    fn at(self, mesh: &Mesh, vertex: usize) -> f32 {
        let share = match self {
            Self::Even(share) => share,
            Self::Painted => mesh.colours.get(vertex).map_or(0.0, |colour| colour.w),
        };
        if share > 0.0 { share.min(1.0) } else { 0.0 }
    }
}

impl FromStr for Looseness {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse() {
            Ok(share) if (0.0..=1.0).contains(&share) => Ok(Self::Even(share)),
            _ if text.trim().eq_ignore_ascii_case("painted") => Ok(Self::Painted),
            _ => Err(format!("looseness is {text}, and must be from 0 to 1, or \"painted\"")),
        }
    }
}

impl TryFrom<serde_json::Value> for Looseness {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Looseness> for serde_json::Value {
    fn from(looseness: Looseness) -> Self {
        match looseness {
            // By way of its text, or 0.3 would be written as 0.30000001192092896.
            Looseness::Even(share) => share.to_string().parse().unwrap_or_else(|_| 0.into()),
            Looseness::Painted => "painted".into(),
        }
    }
}

/// What makes the vertices of a loose piece's mesh, or the points of its surface, swell in a pose.
/// [`Piece::new`](super::Piece::new) makes it.
#[derive(Debug, Clone, PartialEq)]
pub struct Billow {
    pub(crate) flex: Arc<Flex>,
    /// The swell of each vertex or point.
    pub(crate) swells: Vec<Swell>,
}

/// How one vertex or point moves when its cloth billows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Swell {
    /// Its index among the points of the [`Flex`].
    pub point: usize,
    /// The unit direction of the movement, in the space of its mesh.
    pub direction: Vec3,
    /// How far it moves at a full billow, in metres.
    pub max_distance: f32,
}

/// Gives a billow to a surface and to the bound meshes that it was welded from.
pub(super) fn loosen(
    body: &Body,
    looseness: Looseness,
    surface: &mut Surface,
    meshes: &mut [Mesh],
) {
    let Some(flex) = Flex::new(body, surface).map(Arc::new) else { return };
    // A point takes its first vertex's looseness, so that a painted seam cannot part.
    let mut of_points: Vec<Swell> = Vec::new();
    for (index, mesh) in meshes.iter_mut().enumerate() {
        let points = surface.points_of_mesh(index).iter().map(|&point| point as usize);
        let posings = mesh.world_from_vertices(body.skeleton().rest());
        let mut swells = Vec::new();
        for (vertex, (point, posing)) in points.zip(posings).enumerate() {
            let own = looseness.at(mesh, vertex) * MAX_BILLOW * body.scale();
            let max_distance = of_points.get(point).map_or(own, |first| first.max_distance);
            let outward: Vec3 = posing.matrix3.inverse() * flex.points[point].outward;
            let swell = Swell { point, direction: outward.normalize_or_zero(), max_distance };
            swells.push(swell);
            if point == of_points.len() {
                of_points.push(swell);
            }
        }
        mesh.billow = (!swells.is_empty()).then(|| Arc::new(Billow { flex: flex.clone(), swells }));
    }
    surface.billow = Some(Billow { flex, swells: of_points });
}
