//! Pieces that are not on the body, and so would pass for lack of anything to come through them.

use std::collections::BTreeMap;

use glam::Vec3;

use super::islands::Island;
use super::margins::Margin;
use super::marks::{Group, Mark};
use super::rule::UNDER;
use super::{Checker, Kind};
use crate::Error;
use crate::outfit::{MM, Moment, Surface, SurfaceId, at_levels};

/// About this many of a piece's points stand for it.
const POLLED_POINTS: usize = 256;
/// A piece that lies over no point of the skin is still on the body if it comes this near: a brooch can
/// fall between the points.
const TOUCHING: f32 = 30.0 * MM;
/// Cloth follows a bone if some of it is within this distance of that bone's skin, or lies over it.
const FOLLOWING: f32 = 100.0 * MM;
/// A piece is plainly wrong once this share of it rides bones that it does not follow, and fails from
/// the second share. A cape may be weighted in part to legs that it hangs well clear of.
const ASTRAY_SHARES: [f32; 2] = [0.15, 0.5];

impl Checker {
    /// The error for a piece that is nowhere near the body.
    pub(crate) fn stray(&self, index: usize) -> Option<Error> {
        let body = self.outfit.whole_body();
        let piece = &self.outfit.pieces()[index];
        let reach = UNDER * body.scale();
        let points = piece.surface().points();
        let is_near = |&point| body.surface().bvh().closest(point, reach).is_some();
        let at_level = at_levels(self.outfit.level());
        (!points.is_empty() && !points.iter().any(is_near)).then(|| {
            piece.model().error(format!(
                "is nowhere within {:.0} mm of {}{at_level}, so there is nothing to check; if it is unrigged \
                 or in another unit, `muslin fit` places it",
                reach / MM,
                body.name()
            ))
        })
    }

    /// The points of a piece that are not on the body, as an island, if they are enough to matter.
    pub(super) fn off_body(&self, piece: usize) -> Option<Island> {
        let cloth = self.outfit.pieces()[piece].surface();
        if !self.options.parts.cloth || !self.scope.includes(piece) || cloth.point_count() == 0 {
            return None;
        }
        let polled: Vec<usize> =
            (0..cloth.point_count()).step_by(cloth.point_count() / POLLED_POINTS + 1).collect();
        let astray = self.astray_points(piece, &polled);
        let share = astray.len() as f32 / polled.len() as f32;
        let mark = |(point, distance): (usize, f32)| {
            let mark = Mark {
                severity: distance / MM,
                depth_mm: distance / MM,
                area_cm2: 0.0,
                moment: Moment::default(),
                poses: 1,
                face: 0,
                margin: Margin::Inner,
                is_past_limit: share >= ASTRAY_SHARES[1],
            };
            (point, mark)
        };
        let group = Group { piece, surface: SurfaceId::Piece(piece), kind: Kind::OffBody };
        (share >= ASTRAY_SHARES[0])
            .then(|| Island::new(group, astray.into_iter().map(mark).collect(), false))
    }

    /// Those of some points of a piece that are away from the skin which they belong on, each with how
    /// many metres away its part of the piece is. All are if the piece covers nothing.
    fn astray_points(&self, piece: usize, polled: &[usize]) -> Vec<(usize, f32)> {
        let body = self.outfit.whole_body();
        let skin = body.surface();
        let cloth = self.outfit.pieces()[piece].surface();
        let lies_over = |point: &usize| {
            let hit = cloth.bvh().ray(
                skin.points()[*point],
                skin.normals()[*point],
                UNDER * body.scale(),
            );
            hit.is_some()
        };
        let off_skin = |point: usize| {
            skin.bvh().closest(cloth.points()[point], f32::INFINITY).map_or(0.0, |hit| hit.distance)
        };
        let touches = polled.iter().any(|&point| off_skin(point) < TOUCHING * body.scale());
        if !touches && !(0..skin.point_count()).any(|point| lies_over(&point)) {
            return polled.iter().map(|&point| (point, off_skin(point))).collect();
        }

        let skin_of = points_by_bone(skin, 0..skin.point_count());
        let mut astray = Vec::new();
        for (bone, points) in points_by_bone(cloth, polled.iter().copied()) {
            // A bone with no skin of its own, such as a socket or a root, says nothing of where to be.
            let Some(own_skin) = skin_of.get(&bone) else { continue };
            let off_own_skin = |at: Vec3| {
                own_skin
                    .iter()
                    .map(|&point| skin.points()[point].distance(at))
                    .fold(f32::MAX, f32::min)
            };
            let nearest = points
                .iter()
                .map(|&point| off_own_skin(cloth.points()[point]))
                .fold(f32::MAX, f32::min);
            if nearest > FOLLOWING * body.scale() && !own_skin.iter().any(lies_over) {
                astray.extend(points.into_iter().map(|point| (point, nearest)));
            }
        }
        astray
    }
}

/// Some points of a surface, by the bone that moves each most.
fn points_by_bone(
    surface: &Surface,
    points: impl Iterator<Item = usize>,
) -> BTreeMap<usize, Vec<usize>> {
    let mut by_bone: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for point in points {
        by_bone.entry(surface.main_bone(point)).or_default().push(point);
    }
    by_bone
}
