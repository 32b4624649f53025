//! Bone weights: the cloth's from what lies under it, and a trim's from the cloth.

use glam::Vec3;

use crate::geometry::Bvh;
use crate::kit::cloth::{Cloth, ClothPoint};
use crate::kit::form::{Layer, MeasuredBody, Zones};
use crate::rig::{Region, Weights};

/// A skirt passes from one leg to the other over this many millimetres, if its recipe does not say.
const STRIDE: f32 = 60.0;

/// A point within this many millimetres of the body's middle plane counts as on the plane.
const CENTRAL: f32 = 3.0;

/// A point on the middle plane looks this many millimetres in for the floor of a groove.
const DEEPEST_GROOVE: f32 = 70.0;

/// The weights of each point of `trimmed`. `plain` is the same cloth before its trims were added,
/// so its points come first. `under` is the skin and then each piece worn beneath.
pub(crate) fn weigh(
    measured: &MeasuredBody,
    under: &[Layer],
    plain: &Cloth,
    trimmed: &Cloth,
) -> Vec<Weights> {
    let own: Vec<Weights> =
        plain.points.iter().map(|point| from_under(measured, under, plain, point)).collect();
    let triangles = plain.triangles();
    let tubes: Vec<usize> = plain.triangle_faces().map(|face| face.tube).collect();
    let bvh = Bvh::new(&plain.positions(), &triangles);
    // A point that trimming added or moved takes the weights of the plain cloth nearest it.
    let weights = |(index, point): (usize, &ClothPoint)| {
        if plain.points.get(index).is_some_and(|before| before.at == point.at) {
            return own[index].four();
        }
        let hit = bvh.closest_where(point.at, f32::INFINITY, |face| tubes[face] == point.tube);
        let Some(hit) = hit else { return from_under(measured, under, plain, point).four() };
        let corners = triangles[hit.face].iter().map(|&corner| &own[corner as usize]);
        Weights::mix(corners.zip(hit.barycentric.to_array())).four()
    };
    trimmed.points.iter().enumerate().map(weights).collect()
}

/// The weights of the nearest surface under a point, or for a skirt a blend of the two legs'.
fn from_under(
    measured: &MeasuredBody,
    under: &[Layer],
    cloth: &Cloth,
    point: &ClothPoint,
) -> Weights {
    let nearest = |zones: Zones, at: Vec3| {
        let hits = under
            .iter()
            .filter_map(|layer| Some((layer.surface, layer.closest(zones, at, f32::INFINITY)?)));
        let nearest = hits.min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance));
        nearest.map_or(Weights::only(measured.humanoid.hips), |(surface, hit)| {
            surface.weights_at(&hit)
        })
    };
    let tube = &cloth.tubes[point.tube];

    if !point.hangs || cloth.has_legs(tube) {
        // Over a groove down the body's middle, the nearest skin is that of one side or the other.
        let is_central = measured.off_centre(point.at).abs() < CENTRAL * measured.mm;
        let inward = |layer: &Layer| {
            layer.surface.bvh().ray(point.at, -point.out, DEEPEST_GROOVE * measured.mm)
        };
        let floor = under.iter().filter(|_| is_central).filter_map(inward);
        let floor = floor.min_by(|a, b| a.distance.total_cmp(&b.distance));
        return nearest(tube.path.zones, floor.map_or(point.at, |hit| hit.position));
    }
    // A skirt follows the left leg on its left and the right on its right, and blends between.
    let leftness =
        measured.off_centre(point.at) / (tube.part.stride.unwrap_or(STRIDE).max(1.0) * measured.mm);
    let leftness = (0.5 + leftness).clamp(0.0, 1.0);
    let legs = [0, 1].map(|side| {
        let hips = Zones::of(&[Region::Waist, Region::Hips], None);
        nearest(hips | Zones::of(&[Region::Thigh], Some(side)), point.at)
    });
    Weights::mix(legs.iter().zip([leftness, 1.0 - leftness]))
}
