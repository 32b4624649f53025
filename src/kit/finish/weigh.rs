//! Bone weights: the cloth's from what lies under it, and a trim's from the cloth.

use glam::Vec3;

use crate::geometry::Bvh;
use crate::kit::cloth::{Cloth, Point};
use crate::kit::form::{MeasuredBody, UnderSurface, Zones};

use crate::outfit::Surface;
use crate::rig::{Region, Weights};

/// A skirt passes from one leg to the other over this many millimetres, if its recipe does not say.
const STRIDE: f32 = 60.0;

/// In millimetres: a point this near the body's middle is on it, and looks this far in for skin.
const CENTRAL: f32 = 3.0;
const DEEPEST_GROOVE: f32 = 70.0;

/// The weights of each point of `trimmed`, whose first points are `plain`'s. `under` is the skin
/// and then each piece worn beneath.
pub(crate) fn weigh(
    figure: &MeasuredBody,
    under: &[(&Surface, &UnderSurface)],
    plain: &Cloth,
    trimmed: &Cloth,
) -> Vec<Weights> {
    let own: Vec<Weights> =
        plain.points.iter().map(|point| from_under(figure, under, plain, point)).collect();
    let triangles = plain.triangles();
    let tubes: Vec<usize> = plain.triangle_faces().map(|face| face.tube).collect();
    let bvh = Bvh::new(&plain.positions(), &triangles);
    let weights = |(index, point): (usize, &Point)| {
        if plain.points.get(index).is_some_and(|before| before.at == point.at) {
            return own[index].four();
        }
        let hit = bvh.closest_where(point.at, f32::INFINITY, |face| tubes[face] == point.tube);
        hit.map_or_else(
            || from_under(figure, under, plain, point),
            |hit| {
                Weights::mix(
                    triangles[hit.face]
                        .iter()
                        .map(|&c| &own[c as usize])
                        .zip(hit.barycentric.to_array()),
                )
            },
        )
        .four()
    };
    trimmed.points.iter().enumerate().map(weights).collect()
}

fn from_under(
    figure: &MeasuredBody,
    under: &[(&Surface, &UnderSurface)],
    cloth: &Cloth,
    point: &Point,
) -> Weights {
    let nearest = |zones: Zones, at: Vec3| {
        let hits = under.iter().filter_map(|(surface, under_surface)| {
            Some((surface, under_surface.closest(surface, zones, at, f32::INFINITY)?))
        });
        let nearest = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        nearest
            .map_or(Weights::only(figure.humanoid.hips), |(surface, hit)| surface.weights_at(&hit))
    };
    let tube = &cloth.tubes[point.tube];

    if !point.hangs || cloth.has_legs(tube) {
        // Over a groove down the body's middle, the nearest skin is that of one side or the other.
        let is_central = figure.off_centre(point.at).abs() < CENTRAL * figure.mm;
        let inward = |(surface, _): &(&Surface, &UnderSurface)| {
            surface.bvh().ray(point.at, -point.out, DEEPEST_GROOVE * figure.mm)
        };
        let floor = under.iter().filter(|_| is_central).filter_map(inward);
        let floor = floor.min_by(|a, b| a.distance.total_cmp(&b.distance));
        return nearest(tube.path.zones, floor.map_or(point.at, |hit| hit.position));
    }
    let leftness =
        figure.off_centre(point.at) / (tube.part.stride.unwrap_or(STRIDE).max(1.0) * figure.mm);
    let leftness = (0.5 + leftness).clamp(0.0, 1.0);
    let legs = [0, 1].map(|side| {
        let hips = Zones::of(&[Region::Waist, Region::Hips], None);
        nearest(hips | Zones::of(&[Region::Thigh], Some(side)), point.at)
    });
    Weights::mix(legs.iter().zip([leftness, 1.0 - leftness]))
}
