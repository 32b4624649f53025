//! A surface in the skin's role, and the places on it where the rule is asked.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::Site;
use super::rule::{Probe, RayRule};
use super::scene::{Face, Scene};
use crate::geometry::Triangle;
use crate::outfit::{Stop, SurfaceId};

/// One area sample stands for at most this much skin, in square metres on a 1.8 m body: a
/// seventh of the default area limit.
pub(super) const SAMPLE_AREA: f32 = 1.5e-4;
/// A sliver along an edge shorter than this, in metres, is a speck unless it takes in one of the ends.
const MIN_RIDGE: f32 = 0.025;
/// A triangle's edges are cut into at most this many parts, which bounds the samples in a very
/// large one.
const MAX_DIVISIONS: f32 = 12.0;

/// The skin, or a piece with others over it.
#[derive(Debug, Clone)]
pub(super) struct Subject {
    pub surface: SurfaceId,
    /// The indices of the pieces worn over the surface.
    pub worn: Vec<usize>,
    /// Whether the surface's triangles wind inward, as inside-out cloth's do.
    pub is_inside_out: bool,
    /// What each point was found to be at rest.
    pub points: Vec<PointAtRest>,
    /// The area samples.
    pub samples: Vec<Sample>,
}

/// What the rule decides at rest about one point.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PointAtRest {
    /// Whether a piece covers the point, so that showing through is a fault and not contact.
    pub is_under: bool,
    /// Whether the point's own material leaves it undrawn.
    pub is_erased: bool,
    /// The piece that is first in front of the point or, with none, the one behind it.
    pub piece: Option<usize>,
    /// Whether that piece is behind the point.
    pub is_proud: bool,
    pub hint: Hint,
    /// The piece whose mask leaves the point in no drawn triangle.
    pub hidden_by: Option<usize>,
}

/// The faces that a place's rays meet at rest, and are likely to meet in any pose.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hint {
    /// The worn face in front of the place, if that is near enough to hide it.
    pub cover: Option<Face>,
    /// The triangle of skin on the far side of the place's limb.
    pub opposite: Option<Triangle>,
}

/// A place inside a triangle, at which the area that shows is measured.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub site: Site,
    pub corners: Triangle,
    pub barycentric: Vec3,
    /// The share of the triangle's area that the sample stands for.
    pub fraction: f32,
    pub hint: Hint,
    /// Whether the masks leave the triangle drawn.
    pub is_drawn: bool,
}

impl Subject {
    pub fn rule<'a>(&'a self, scene: &'a Scene, scale: f32) -> RayRule<'a> {
        RayRule { scene, skin: self.surface, worn: &self.worn, scale, hides: Stop::Opaque }
    }

    /// The position and outward normal of one point, in each pose of the scene.
    #[inline(always)]
    pub fn at_point<S: Simd>(&self, simd: S, scene: &Scene, point: usize) -> Probe<S> {
        let normal = scene.normal_sums[self.surface][point].load(simd).normalized();
        Probe {
            position: scene.surfaces[self.surface].points[point].load(simd),
            normal: if self.is_inside_out { -normal } else { normal },
        }
    }

    #[inline(always)]
    pub fn at_corners<S: Simd>(&self, simd: S, scene: &Scene, face: Triangle) -> [Probe<S>; 3] {
        [
            self.at_point(simd, scene, face[0] as usize),
            self.at_point(simd, scene, face[1] as usize),
            self.at_point(simd, scene, face[2] as usize),
        ]
    }
}

impl Sample {
    /// The corner of the sample's triangle that it is nearest to.
    pub fn nearest_point(&self) -> usize {
        self.corners[self.barycentric.max_position()] as usize
    }

    /// The sample's position and normal, given those of its triangle's corners.
    #[inline(always)]
    pub fn probe<S: Simd>(&self, [a, b, c]: &[Probe<S>; 3]) -> Probe<S> {
        let Vec3 { x, y, z } = self.barycentric;
        Probe {
            position: a.position * x + b.position * y + c.position * z,
            normal: (a.normal * x + b.normal * y + c.normal * z).normalized(),
        }
    }
}

/// Cuts a triangle into equal smaller ones, and returns the barycentric coordinates of their
/// centres. There are at least as many as `wanted`, up to a limit.
pub(super) fn sample_barycentrics(wanted: f32) -> impl Iterator<Item = Vec3> + Clone {
    let divisions = wanted.sqrt().ceil().clamp(1.0, MAX_DIVISIONS) as usize;
    let cells = (0..divisions).flat_map(move |u| (0..divisions - u).map(move |v| (u, v)));
    cells.flat_map(move |(u, v)| {
        // Each cell of the grid holds two small triangles, except along the long edge.
        let thirds = if u + v + 1 < divisions { &[1.0, 2.0][..] } else { &[1.0] };
        thirds.iter().map(move |third| {
            let [u, v] = [u, v].map(|cell| (cell as f32 + third / 3.0) / divisions as f32);
            Vec3::new(1.0 - u - v, u, v)
        })
    })
}

/// The middle of each long edge of a triangle, once for the two triangles that share it. Skin comes
/// through first along its ridges, in slivers that the samples inside a triangle miss.
pub(super) fn ridge_barycentrics(
    points: &[Vec3],
    triangle: Triangle,
    scale: f32,
) -> impl Iterator<Item = Vec3> {
    let is_long = move |&[from, to]: &[usize; 2]| {
        let length = points[triangle[from] as usize].distance(points[triangle[to] as usize]);
        triangle[from] < triangle[to] && length > MIN_RIDGE * scale
    };
    let long = [[0, 1], [1, 2], [2, 0]].into_iter().filter(is_long);
    long.map(|[from, to]| Vec3::AXES[from].midpoint(Vec3::AXES[to]))
}
