//! Whether a point is under the skin.

use glam::Vec3;

use crate::geometry::{Bvh, Hit, Triangle, area_normal, corners};
use crate::outfit::Surface;

/// Each ray is tilted this way off the direction asked for, so that none runs along a symmetric
/// body's midline, where it would meet two triangles at once.
const RAY_TILTS: [Vec3; 3] =
    [Vec3::new(0.037, 0.021, 0.013), Vec3::new(-0.41, 0.33, 0.07), Vec3::new(0.29, -0.17, 0.43)];

/// The skin in one pose.
pub(super) struct PosedSkin<'a> {
    pub points: &'a [Vec3],
    pub triangles: &'a [Triangle],
    pub bvh: &'a Bvh,
}

impl<'a> PosedSkin<'a> {
    pub fn at_rest(surface: &'a Surface) -> Self {
        Self { points: surface.points(), triangles: surface.triangles(), bvh: surface.bvh() }
    }

    /// Whether a point is on the inner side of the face nearest to it.
    pub fn is_behind(&self, point: Vec3, nearest: &Hit) -> bool {
        let normal = area_normal(corners(self.points, self.triangles[nearest.face]));
        normal.dot(point - nearest.position) < 0.0
    }

    /// Whether a point is inside the skin, by rays that are cast in the direction `away_from` a
    /// place.
    ///
    /// A ray that leaves the skin more often than it enters began inside. Counting odd or even
    /// would be fooled by a doubled wall, which a ray leaves twice.
    ///
    /// If the first ray does not say what is `expected`, two more must agree with it: a ray may
    /// slip through a hole in the skin, or cross an open card such as an eyelash.
    pub fn contains(&self, point: Vec3, away_from: Vec3, expected: bool) -> bool {
        let out = (point - away_from).normalize_or(Vec3::Y);
        let contradicts = |tilt: &Vec3| {
            let ray = (out + *tilt).normalize();
            let crossing = |face: usize| {
                area_normal(corners(self.points, self.triangles[face])).dot(ray).signum()
            };
            let hits = self.bvh.ray_all(point, ray, f32::INFINITY);
            (hits.iter().map(|hit| crossing(hit.face)).sum::<f32>() > 0.0) != expected
        };
        expected != RAY_TILTS.iter().all(contradicts)
    }
}
