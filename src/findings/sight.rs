//! Lines of sight through a posed outfit: what a ray meets, and where a place is best seen from.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::geometry::{Bvh, Hit, point_normals};
use crate::outfit::{MM, Outfit, SurfaceId};
use crate::pose;
use crate::rig::Pose;

/// How many directions are tried for a view of a place. They are about 16° apart.
const DIRECTIONS: usize = 160;

/// A view is clearer when the eye could move this far aside, in radians, and still see the place.
const LEEWAY: f32 = 0.16;

/// A line of sight starts this far off the skin, clear of the cloth that a shallow poke lies in.
const LIFT: f32 = 3.0 * MM;

/// What a view scores for its own line being clear, and for each of the four lines beside that one.
/// Looking square on scores only 1, so a clear view beats a blocked one.
const CLEAR_SCORE: f32 = 4.0;
const CLEAR_BESIDE_SCORE: f32 = 0.5;

/// The sine of the pitch that reads best, a little above level, and what a view loses for the
/// square of its difference from that.
const BEST_RISE: f32 = 0.2;
const RISE_PENALTY: f32 = 0.7;

/// The least cosine between a view and the normal. Just behind the horizon, a poke still shows
/// against the background.
const MIN_FACING: f32 = -0.1;

/// A half line in the world.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Ray {
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
}

impl Ray {
    /// How far a point is from the line that the ray lies on.
    pub(super) fn distance_to(self, point: Vec3) -> f32 {
        (point - self.origin).reject_from_normalized(self.direction).length()
    }
}

/// A place on one of an outfit's surfaces.
#[derive(Clone, Copy)]
pub(super) struct SurfaceHit {
    pub surface: SurfaceId,
    pub hit: Hit,
}

/// An outfit in one pose, ready for rays and nearest-point queries.
pub(crate) struct Sight<'a> {
    outfit: &'a Outfit,
    surfaces: BTreeMap<SurfaceId, PosedSurface>,
}

struct PosedSurface {
    points: Vec<Vec3>,
    bvh: Bvh,
}

impl<'a> Sight<'a> {
    pub fn new(outfit: &'a Outfit, pose: &Pose) -> Self {
        let mut surfaces = BTreeMap::new();
        for id in outfit.surface_ids() {
            let surface = outfit.surface(id);
            let points = pose::points(surface, pose);
            let bvh = surface.bvh().refitted(&points, surface.triangles());
            surfaces.insert(id, PosedSurface { points, bvh });
        }
        Self { outfit, surfaces }
    }

    /// The posed position of each point of a surface.
    pub fn points(&self, surface: SurfaceId) -> &[Vec3] {
        &self.surfaces[&surface].points
    }

    /// The posed normal at one point of a surface.
    pub fn normal(&self, surface: SurfaceId, point: usize) -> Vec3 {
        point_normals(self.points(surface), self.outfit.surface(surface).triangles())[point]
    }

    /// The first hit within `reach` metres along a ray, on the surfaces for which `counts` holds.
    pub(super) fn first_along(
        &self,
        ray: Ray,
        reach: f32,
        counts: impl Fn(SurfaceId) -> bool,
    ) -> Option<SurfaceHit> {
        self.nearest_hit(counts, |bvh| bvh.ray(ray.origin, ray.direction, reach))
    }

    /// The nearest place within `reach` metres, on the surfaces for which `counts` holds.
    pub(super) fn closest(
        &self,
        position: Vec3,
        reach: f32,
        counts: impl Fn(SurfaceId) -> bool,
    ) -> Option<SurfaceHit> {
        self.nearest_hit(counts, |bvh| bvh.closest(position, reach))
    }

    fn nearest_hit(
        &self,
        counts: impl Fn(SurfaceId) -> bool,
        query: impl Fn(&Bvh) -> Option<Hit>,
    ) -> Option<SurfaceHit> {
        self.surfaces
            .iter()
            .filter(|&(&surface, _)| counts(surface))
            .filter_map(|(&surface, posed)| Some(SurfaceHit { surface, hit: query(&posed.bvh)? }))
            .min_by(|a, b| a.hit.distance.total_cmp(&b.hit.distance))
    }

    /// The unit direction from a place on a surface toward the best eye `distance` metres away.
    /// Being clear of every limb matters most, then being square on, then being nearly level.
    pub fn clearest_direction(&self, position: Vec3, normal: Vec3, distance: f32) -> Vec3 {
        let origin = position + normal * LIFT * self.outfit.body().scale();
        let is_clear = |direction: Vec3| {
            let ray = Ray { origin, direction: direction.normalize() };
            self.first_along(ray, distance, |_| true).is_none()
        };
        let score = |direction: Vec3| {
            let (u, v) = direction.any_orthonormal_pair();
            let beside = [u, v, -u, -v].map(|aside| direction + aside * LEEWAY);
            let clear_beside = beside.into_iter().filter(|&line| is_clear(line)).count();
            let clearness = CLEAR_SCORE * f32::from(is_clear(direction))
                + CLEAR_BESIDE_SCORE * clear_beside as f32;
            clearness + direction.dot(normal) - RISE_PENALTY * (direction.y - BEST_RISE).powi(2)
        };
        (0..DIRECTIONS)
            .map(fibonacci_direction)
            .filter(|direction| direction.dot(normal) > MIN_FACING)
            .map(|direction| (direction, score(direction)))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or(Vec3::Z, |(direction, _)| direction)
    }
}

/// One of [`DIRECTIONS`] unit vectors that a Fibonacci spiral spreads evenly over the sphere.
fn fibonacci_direction(index: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let y = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
    let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
    Vec3::new(sin, 0.0, cos) * (1.0 - y * y).sqrt() + Vec3::Y * y
}
