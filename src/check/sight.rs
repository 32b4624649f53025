//! Lines of sight through a posed outfit: what a ray meets, and where a place is best seen from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::Vec3;

use crate::geometry::{Bvh, Hit, point_normals};
use crate::outfit::{MM, Outfit, Stop, SurfaceId};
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
    pub fn distance_to(self, point: Vec3) -> f32 {
        (point - self.origin).reject_from_normalized(self.direction).length()
    }
}

/// A place on one of an outfit's surfaces.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceHit {
    pub surface: SurfaceId,
    pub hit: Hit,
}

/// An outfit in one pose, ready for rays and nearest-point queries.
pub(crate) struct Sight<'a> {
    outfit: &'a Outfit,
    pose: &'a Pose,
    surfaces: BTreeMap<SurfaceId, PosedSurface<'a>>,
}

struct PosedSurface<'a> {
    points: Cow<'a, [Vec3]>,
    bvh: Cow<'a, Bvh>,
    normals: OnceLock<Vec<Vec3>>,
}

impl<'a> Sight<'a> {
    pub fn new(outfit: &'a Outfit, pose: &'a Pose) -> Self {
        let posed = |id: SurfaceId| {
            let surface = outfit.surface(id);
            let points = pose::points(surface, pose);
            let bvh = Cow::Owned(surface.bvh().refitted(&points, surface.triangles()));
            (id, PosedSurface { points: points.into(), bvh, normals: OnceLock::new() })
        };
        Self { outfit, pose, surfaces: outfit.surface_ids().map(posed).collect() }
    }

    pub fn at_rest(outfit: &'a Outfit) -> Self {
        let unposed = |id: SurfaceId| {
            let surface = outfit.surface(id);
            let bvh = Cow::Borrowed(surface.bvh());
            (id, PosedSurface { points: surface.points().into(), bvh, normals: OnceLock::new() })
        };
        let pose = outfit.body().skeleton().rest();
        Self { outfit, pose, surfaces: outfit.surface_ids().map(unposed).collect() }
    }

    /// How far off a surface a ray must start, in metres, so as not to meet that surface.
    pub fn lift(&self) -> f32 {
        super::rule::LIFT * self.outfit.body().scale()
    }

    /// The posed position of each point of a surface.
    pub fn points(&self, surface: SurfaceId) -> &[Vec3] {
        &self.surfaces[&surface].points
    }

    /// The posed normal at each point of a surface.
    pub fn normals(&self, id: SurfaceId) -> &[Vec3] {
        self.surfaces[&id].normals.get_or_init(|| {
            let surface = self.outfit.surface(id);
            let mut normals = point_normals(self.points(id), surface.triangles());
            for point in pose::mirrored_points(surface, self.outfit.body().skeleton(), self.pose) {
                normals[point] = -normals[point];
            }
            normals
        })
    }

    /// The first place on one surface, within `reach` metres along a ray, that would `stop` it.
    pub fn hit_on(&self, id: SurfaceId, ray: Ray, reach: f32, stop: Stop) -> Option<Hit> {
        let stops = |face: usize, place: Vec3| self.outfit.surface(id).stops(face, place, stop);
        self.surfaces[&id].bvh.ray_stopped_by(ray.origin, ray.direction, reach, stops)
    }

    /// Whether any surface would `stop` a ray within `reach` metres.
    pub fn is_blocked(&self, ray: Ray, reach: f32, stop: Stop) -> bool {
        self.surfaces.keys().rev().any(|&id| self.hit_on(id, ray, reach, stop).is_some())
    }

    /// The first hit within `reach` metres along a ray, on the surfaces for which `counts` holds.
    pub fn first_along(
        &self,
        ray: Ray,
        reach: f32,
        counts: impl Fn(SurfaceId) -> bool,
    ) -> Option<SurfaceHit> {
        self.nearest_hit(counts, |id| self.hit_on(id, ray, reach, Stop::Drawn))
    }

    /// The nearest place within `reach` metres, on the surfaces for which `counts` holds.
    pub fn closest(
        &self,
        position: Vec3,
        reach: f32,
        counts: impl Fn(SurfaceId) -> bool,
    ) -> Option<SurfaceHit> {
        self.nearest_hit(counts, |id| self.surfaces[&id].bvh.closest(position, reach))
    }

    fn nearest_hit(
        &self,
        counts: impl Fn(SurfaceId) -> bool,
        query: impl Fn(SurfaceId) -> Option<Hit>,
    ) -> Option<SurfaceHit> {
        self.surfaces
            .keys()
            .filter(|&&surface| counts(surface))
            .filter_map(|&surface| Some(SurfaceHit { surface, hit: query(surface)? }))
            .min_by(|a, b| a.hit.distance.total_cmp(&b.hit.distance))
    }

    /// The unit direction from a place on a surface toward the best eye `distance` metres away.
    /// Being clear of every limb matters most, then being square on, then being nearly level.
    pub fn clearest_direction(&self, position: Vec3, normal: Vec3, distance: f32) -> Vec3 {
        let origin = position + normal * LIFT * self.outfit.body().scale();
        let is_clear = |direction: Vec3| {
            let ray = Ray { origin, direction: direction.normalize() };
            !self.is_blocked(ray, distance, Stop::Opaque)
        };
        let score = |direction: Vec3| {
            let (u, v) = direction.any_orthonormal_pair();
            let beside = [u, v, -u, -v].map(|aside| direction + aside * LEEWAY);
            let clear_beside = beside.into_iter().filter(|&line| is_clear(line)).count();
            let clearness = CLEAR_SCORE * f32::from(is_clear(direction))
                + CLEAR_BESIDE_SCORE * clear_beside as f32;
            clearness + direction.dot(normal) - RISE_PENALTY * (direction.y - BEST_RISE).powi(2)
        };
        spread_directions(DIRECTIONS)
            .filter(|direction| direction.dot(normal) > MIN_FACING)
            .map(|direction| (direction, score(direction)))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
            .map_or(Vec3::Z, |(direction, _)| direction)
    }
}

/// This many unit vectors, which a Fibonacci spiral spreads evenly over the sphere.
pub(super) fn spread_directions(count: usize) -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..count).map(move |index| {
        let y = 1.0 - (2 * index + 1) as f32 / count as f32;
        let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
        Vec3::new(sin, 0.0, cos) * (1.0 - y * y).sqrt() + Vec3::Y * y
    })
}
