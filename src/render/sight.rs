//! Lines of sight through a posed outfit: what a click hits, and where a spot is seen best from.

use glam::Vec3;

use super::Camera;
use crate::geometry::{Bvh, Hit, point_normals};
use crate::outfit::{MM, Outfit, Surface};
use crate::pose;
use crate::rig::Pose;

/// Half the height of a spot's close-up: enough of the body round it to tell where it is.
const CLOSE_UP_RADIUS: f32 = 190.0 * MM;

/// How many directions are tried for a view of a spot.
const DIRECTIONS: usize = 160;

/// A view is plain when the eye could move this far aside, in radians, and still see the spot.
const LEEWAY: f32 = 0.16;

/// A line of sight starts this far off the skin, clear of the cloth that a shallow poke lies in.
const LIFT: f32 = 3.0 * MM;

/// The surface of the body (`None`) or of a piece.
pub(crate) fn surface_of(outfit: &Outfit, piece: Option<usize>) -> &Surface {
    piece.map_or(outfit.body().surface(), |index| outfit.pieces()[index].surface())
}

pub(crate) struct Sight<'a> {
    outfit: &'a Outfit,
    /// The body (`None`) or a piece, with its posed points and triangles.
    parts: Vec<(Option<usize>, Vec<Vec3>, Bvh)>,
}

impl<'a> Sight<'a> {
    pub fn new(outfit: &'a Outfit, pose: &Pose) -> Self {
        let part = |piece| {
            let surface = surface_of(outfit, piece);
            let points = pose::points(surface, pose);
            let bvh = surface.bvh().refitted(&points, surface.triangles());
            (piece, points, bvh)
        };
        let all = std::iter::once(None).chain((0..outfit.pieces().len()).map(Some));
        Self { outfit, parts: all.map(part).collect() }
    }

    /// The first thing along a ray among the parts that `counts`.
    pub fn ray(
        &self,
        (origin, direction): (Vec3, Vec3),
        reach: f32,
        counts: impl Fn(Option<usize>) -> bool,
    ) -> Option<(Option<usize>, Hit)> {
        (self.parts.iter().filter(|part| counts(part.0)))
            .filter_map(|(piece, _, bvh)| Some((*piece, bvh.ray(origin, direction, reach)?)))
            .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
    }

    /// The nearest place within `reach` among the parts that `counts`.
    pub fn closest(
        &self,
        point: Vec3,
        reach: f32,
        counts: impl Fn(Option<usize>) -> bool,
    ) -> Option<(Option<usize>, Hit)> {
        (self.parts.iter().filter(|part| counts(part.0)))
            .filter_map(|(piece, _, bvh)| Some((*piece, bvh.closest(point, reach)?)))
            .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
    }

    /// A point's posed position and normal.
    pub fn point(&self, piece: Option<usize>, point: usize) -> (Vec3, Vec3) {
        let points = &self.parts[piece.map_or(0, |index| index + 1)].1;
        (points[point], point_normals(points, surface_of(self.outfit, piece).triangles())[point])
    }

    /// A close view of a place on a surface: clear of every limb, then square on, then level.
    pub fn close_up(&self, position: Vec3, normal: Vec3) -> Camera {
        let scale = self.outfit.body().scale();
        let camera = |toward_eye| Camera::facing(position, CLOSE_UP_RADIUS * scale, toward_eye);
        let origin = position + normal * LIFT * scale;
        let reach = camera(Vec3::Z).distance;
        let is_clear =
            |direction: Vec3| self.ray((origin, direction.normalize()), reach, |_| true).is_none();
        let merit = |direction: Vec3| {
            let (u, v) = direction.any_orthonormal_pair();
            let beside =
                [u, v, -u, -v].into_iter().filter(|&aside| is_clear(direction + aside * LEEWAY));
            let clearness = 4.0 * f32::from(is_clear(direction)) + 0.5 * beside.count() as f32;
            clearness + direction.dot(normal) - 0.7 * (direction.y - 0.2).powi(2)
        };
        let rated = (0..DIRECTIONS).map(spiral).filter(|direction| direction.dot(normal) > -0.1);
        let best =
            rated.map(|direction| (merit(direction), direction)).max_by(|a, b| a.0.total_cmp(&b.0));
        camera(best.map_or(Vec3::Z, |best| best.1))
    }
}

/// One of [`DIRECTIONS`] directions spread evenly over the sphere.
fn spiral(index: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let y = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
    let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
    Vec3::new(sin, 0.0, cos) * (1.0 - y * y).sqrt() + Vec3::Y * y
}
