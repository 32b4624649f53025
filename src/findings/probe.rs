//! What a click in the viewport lands on: a skin point, and the cloth over that point.

use glam::Vec3;

use crate::check::{Ray, Sight};
use crate::outfit::{MM, Outfit, SurfaceId};
use crate::rig::{Pose, Weights};

/// Cloth further than this from a skin point, on a 1.8 m body, is not over the point. The check
/// looks no further either.
const REACH: f32 = 100.0 * MM;

/// A click within this angle of a mark, in radians, is meant for the mark: about ten pixels.
const SNAP_ANGLE: f32 = 0.008;

/// The numbers behind one clicked place. Where the skin's weights and the cloth's differ is usually
/// why skin comes through there.
#[derive(Debug, Clone)]
pub(crate) struct Probe {
    /// The surface that the ray met first.
    pub clicked: SurfaceId,
    /// Where the ray met that surface, in the pose that was clicked.
    pub position: Vec3,
    /// The index of the skin point nearest the click.
    pub point: usize,
    /// The skin's weights at `point`, over the body's bones.
    pub skin_weights: Weights,
    /// The clicked piece, or else the nearest piece within reach of `point`.
    pub cloth: Option<ClothOver>,
}

/// The piece over a probed skin point.
#[derive(Debug, Clone)]
pub(crate) struct ClothOver {
    /// The piece's index in the outfit.
    pub piece: usize,
    /// The piece's weights at that place, over the body's bones.
    pub weights: Weights,
}

impl Probe {
    /// Probes the first surface along `ray` for which `shown` holds. A ray that passes close by one
    /// of the `marked` skin points snaps to that point.
    pub fn along(
        outfit: &Outfit,
        pose: &Pose,
        ray: Ray,
        marked: &[usize],
        shown: impl Fn(SurfaceId) -> bool,
    ) -> Option<Self> {
        let sight = Sight::new(outfit, pose);
        let skin = outfit.surface(SurfaceId::Skin);
        let skin_points = sight.points(SurfaceId::Skin);
        let reach = REACH * outfit.body().scale();
        let click = sight.first_along(ray, f32::INFINITY, shown)?;

        // The skin point is the mark nearest the ray, or failing that the skin nearest the click.
        let off_ray = |point: usize| ray.distance_to(skin_points[point]);
        let is_near_click = |&point: &usize| {
            off_ray(point) < SNAP_ANGLE * click.hit.distance
                && skin_points[point].distance(click.hit.position) < reach
        };
        let near_marks = marked.iter().copied().filter(is_near_click);
        let mark = near_marks.min_by(|&a, &b| off_ray(a).total_cmp(&off_ray(b)));
        let on_skin =
            sight.closest(click.hit.position, f32::INFINITY, |id| id == SurfaceId::Skin)?;
        let point = mark.unwrap_or_else(|| skin.point_at(&on_skin.hit));

        let on_cloth = match click.surface {
            SurfaceId::Piece(_) => Some(click),
            SurfaceId::Skin => sight.closest(skin_points[point], reach, |id| id != SurfaceId::Skin),
        };
        let cloth = on_cloth.and_then(|found| {
            let weights = outfit.surface(found.surface).weights_at(&found.hit);
            Some(ClothOver { piece: found.surface.piece()?, weights })
        });
        Some(Self {
            clicked: click.surface,
            position: click.hit.position,
            point,
            skin_weights: skin.weights(point),
            cloth,
        })
    }
}
