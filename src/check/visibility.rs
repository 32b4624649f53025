//! How much of a spot a player can see, by rays from all over it toward each side.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::islands::Island;
use super::marks::Group;
use super::rule::{BEHIND, CLEAR};
use super::sight::{Ray, Sight, spread_directions};
use super::verdict::{MIN_RAGGED_CM2, seen_area_scale};
use super::{CM2_PER_M2, Checker, Kind};
use crate::geometry::{area_normal, blend, corners};
use crate::outfit::{MM, Moment, Stop, SurfaceId};

/// The triangles of a spot are cut into about this many facets. On the coarsest skin each is then under
/// a third of a speck.
const FACETS: usize = 320;

/// This many directions are tried, about 29 degrees apart, from [`SCOUTS`] of the facets. The best
/// [`FINALISTS`] are then tried from all.
const DIRECTIONS: usize = 48;
const SCOUTS: usize = 10;
const FINALISTS: usize = 2;

/// Of views that are much alike, the more level is taken: one from straight above or below counts for
/// this share less.
const STEEP_PENALTY: f32 = 0.15;

/// A spot's best view.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Visibility {
    /// The area that the spot shows to that view, in square centimetres.
    pub cm2: f32,
    /// The middle of what shows, in the posed world.
    pub centre: Vec3,
    /// The unit direction from there to the eye.
    pub toward_eye: Vec3,
}

/// What has been measured, by the island's group, its number of points, and the point and the moment
/// that stand for it.
#[derive(Default)]
pub(super) struct Measured(Mutex<FxHashMap<(Group, usize, usize, Moment), Visibility>>);

/// A small part of a spot, in the posed world.
#[derive(Clone, Copy)]
struct Facet {
    position: Vec3,
    /// The unit normal, or none for a gap, which looks as large from any side.
    normal: Option<Vec3>,
    /// In square metres.
    area: f32,
}

impl Checker {
    /// Measures some islands, all at the moment at which their points are worst.
    pub(super) fn measure(&self, moment: Moment, islands: &[&Island]) -> Vec<Visibility> {
        let known = || self.measured.0.lock().unwrap_or_else(PoisonError::into_inner);
        let pose = self.outfit.body().pose_at(moment);
        let mut sight = None;
        let measure = |island: &&Island| {
            let key = (island.group, island.marks.len(), island.point, moment);
            let found = known().get(&key).copied();
            found.unwrap_or_else(|| {
                let sight = sight.get_or_insert_with(|| Sight::new(&self.outfit, &pose));
                let visibility = self.view_of(sight, island);
                known().insert(key, visibility);
                visibility
            })
        };
        islands.iter().map(measure).collect()
    }

    /// An island's best view. The facets are kept to the triangles at its points, so that a speck gets many of
    /// them, but a large poke spills past those and is measured again a ring further out.
    fn view_of(&self, sight: &Sight, island: &Island) -> Visibility {
        let Group { surface, kind, .. } = island.group;
        let graph = self.outfit.surface(surface).graph();
        let view_round =
            |points: &[usize]| best_view(sight, &self.facets(sight, island, points), kind);
        let mut points: Vec<usize> = island.marks.iter().map(|&(point, _)| point).collect();
        let near = view_round(&points);
        let large_cm2 = MIN_RAGGED_CM2 * seen_area_scale(self.outfit.body().scale());
        if !matches!(kind, Kind::Skin | Kind::Layer) || near.cm2 < large_cm2 {
            return near;
        }
        points.extend(island.marks.iter().flat_map(|&(point, _)| graph.around(point)));
        Visibility { cm2: near.cm2.max(view_round(&points).cm2), ..near }
    }

    /// What is wrong in an island, as facets on the triangles at some points.
    fn facets(&self, sight: &Sight, island: &Island, points: &[usize]) -> Vec<Facet> {
        let Group { surface, kind, .. } = island.group;
        let mut facets = self.facets_round(sight, island.group, points);
        let area: f32 = facets.iter().map(|facet| facet.area).sum();
        match kind {
            Kind::Hole | Kind::OffBody => {}
            // An island has every edge that is ever spoilt, and the mark knows how much is spoilt now.
            Kind::Stretch | Kind::Crease => {
                let share = (island.mark().area_cm2 / CM2_PER_M2 / area).min(1.0);
                for facet in &mut facets {
                    facet.area *= share;
                }
            }
            // The gap under a lifted edge is as high as the lift and as long as the island is wide.
            Kind::HairEdge => {
                let lift = island.mark().depth_mm * MM;
                let length = (area / 3.0).sqrt() * (island.marks.len() as f32).sqrt();
                let gap = |&(point, _): &(usize, _)| Facet {
                    position: sight.points(surface)[point]
                        + sight.normals(surface)[point] * lift / 2.0,
                    normal: None,
                    area: lift / 2.0 * length / island.marks.len() as f32,
                };
                facets = island.marks.iter().map(gap).collect();
            }
            _ => facets.retain(|facet| self.comes_through(sight, island.group, facet)),
        }
        facets
    }

    /// Facets all over the drawn triangles that have a corner among some points.
    fn facets_round(&self, sight: &Sight, group: Group, points: &[usize]) -> Vec<Facet> {
        let Group { piece, surface: id, kind } = group;
        let surface = self.outfit.surface(id);
        let mut is_among = vec![false; surface.point_count()];
        for &point in points {
            is_among[point] = true;
        }
        let drawn = match id {
            SurfaceId::Skin => self.outfit.drawn_body(),
            SurfaceId::Piece(lower) => self.outfit.drawn_piece(lower),
        };
        let counts = |&face: &usize| {
            let triangle = surface.triangles()[face];
            let is_drawn = || corners(&drawn.masked, triangle).contains(&false);
            corners(&is_among, triangle).contains(&true)
                && if kind == Kind::Hole {
                    !is_drawn()
                } else {
                    !self.is_judged_masked(piece) || is_drawn()
                }
        };
        let faces: Vec<usize> = (0..surface.triangles().len()).filter(counts).collect();
        let stride = faces.len() / FACETS + 1;

        let points = sight.points(id);
        let area_of =
            |face: usize| area_normal(corners(points, surface.triangles()[face])).length() / 2.0;
        let total: f32 = faces.iter().step_by(stride).map(|&face| area_of(face)).sum();
        let is_inside_out =
            self.subjects.iter().any(|subject| subject.surface == id && subject.is_inside_out);
        let sign = if is_inside_out { -1.0 } else { 1.0 };
        let mut facets = Vec::new();
        for &face in faces.iter().step_by(stride) {
            let triangle = surface.triangles()[face];
            // The sequence runs on from face to face, or each would repeat the error of the last.
            let count = (area_of(face) / total * FACETS as f32).ceil().max(1.0) as usize;
            let places = scattered(facets.len()..facets.len() + count);
            let area = area_of(face) * stride as f32 / count as f32;
            facets.extend(places.filter(|&place| surface.stops(face, place, Stop::Drawn)).map(
                |place| Facet {
                    position: blend(points, triangle, place),
                    normal: Some(
                        sign * blend(sight.normals(id), triangle, place).normalize_or_zero(),
                    ),
                    area,
                },
            ));
        }
        facets
    }

    /// Whether a facet has the group's piece behind it, as the rule has it, and nothing just in front.
    fn comes_through(&self, sight: &Sight, group: Group, facet: &Facet) -> bool {
        let Some(normal) = facet.normal else { return false };
        let scale = self.outfit.body().scale();
        // Skin shows however thinly it lies over the cloth, so this ray starts on it.
        let back = Ray { origin: facet.position, direction: -normal };
        let inward = Ray { origin: facet.position - normal * sight.lift(), ..back };
        let Some(hit) =
            sight.hit_on(SurfaceId::Piece(group.piece), back, BEHIND * scale, Stop::Drawn)
        else {
            return false;
        };
        let is_across_limb = group.surface == SurfaceId::Skin
            && sight.hit_on(SurfaceId::Skin, inward, 2.0 * hit.distance, Stop::Drawn).is_some();
        let out = Ray { origin: facet.position + normal * sight.lift(), direction: normal };
        !is_across_limb && !sight.is_blocked(out, CLEAR * scale, Stop::Opaque)
    }
}

/// Barycentric coordinates spread evenly over a triangle by the R2 sequence (Roberts, 2018). Unlike a
/// grid's, they come as near to its edges as to anywhere, and slivers of skin lie along those.
fn scattered(indices: Range<usize>) -> impl Iterator<Item = Vec3> {
    const STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
    indices.map(|index| {
        let in_square = (STEP * index as f32 + 1.0 / 3.0).fract();
        let Vec2 { x, y } = if in_square.element_sum() > 1.0 { 1.0 - in_square } else { in_square };
        Vec3::new(1.0 - x - y, x, y)
    })
}

/// The side from which most of some facets can be seen.
fn best_view(sight: &Sight, facets: &[Facet], kind: Kind) -> Visibility {
    // A piece can be seen from behind, and anything that comes through it only from in front.
    let is_two_sided = kind.is_strain() || kind == Kind::OffBody;
    let shown = |facet: &Facet, direction: Vec3| {
        let facing = facet.normal.map_or(1.0, |normal| normal.dot(direction));
        let lift = facet.normal.unwrap_or_default() * facing.signum() + direction;
        let ray = Ray { origin: facet.position + lift * sight.lift(), direction };
        let is_seen =
            (facing > 0.0 || is_two_sided) && !sight.is_blocked(ray, f32::INFINITY, Stop::Opaque);
        if is_seen { facet.area * facing.abs() } else { 0.0 }
    };
    let preference = |direction: Vec3| 1.0 - STEEP_PENALTY * direction.y * direction.y;

    let scouts = facets.iter().step_by(facets.len().div_ceil(SCOUTS).max(1));
    let score = |direction: Vec3| {
        preference(direction) * scouts.clone().map(|facet| shown(facet, direction)).sum::<f32>()
    };
    let mut scored: Vec<(f32, Vec3)> =
        spread_directions(DIRECTIONS).map(|direction| (score(direction), direction)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));

    let view_from = |&(_, toward_eye): &(f32, Vec3)| {
        let areas: Vec<f32> = facets.iter().map(|facet| shown(facet, toward_eye)).collect();
        let area: f32 = areas.iter().sum();
        let seen = || facets.iter().zip(&areas).filter(|&(_, &area)| area > 0.0);
        let mean = seen().map(|(facet, area)| facet.position * area).sum::<Vec3>() / area;
        let positions = seen().map(|(facet, _)| facet.position);
        let centre = positions.min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean)));
        Visibility { cm2: area * CM2_PER_M2, centre: centre.unwrap_or_default(), toward_eye }
    };
    let rank = |view: &Visibility| view.cm2 * preference(view.toward_eye);
    let views = scored[..FINALISTS].iter().map(view_from);
    views.max_by(|a, b| rank(a).total_cmp(&rank(b))).unwrap_or_default()
}
