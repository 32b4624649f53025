//! Finding the plates, pouches and scabbards of a skinned piece, which must not bend.

use super::working_piece::WorkingPiece;
use crate::geometry::{area_normal, corners};
use crate::outfit::{Body, Stuff};

/// A part is a fitting on the garment if it has less than this share of the largest part's area.
const MAX_FITTING_SHARE: f32 = 0.5;
/// A part belongs on its bone if that has this share of the skin under it. With less it spans a joint, as
/// a sleeve does that has not been weighted yet.
const MIN_OWN_SKIN_SHARE: f32 = 2.0 / 3.0;

/// For each point, whether it is stiff already, or is in a loose part that rides one bone and is meant to.
pub(super) fn stiff_points(body: &Body, working: &WorkingPiece) -> Vec<bool> {
    let cloth = working.surface();
    let skin = body.surface();
    let mut areas = vec![0.0; cloth.point_count()];
    for &face in cloth.triangles() {
        let area = area_normal(corners(cloth.points(), face)).length();
        for corner in face {
            areas[corner as usize] += area;
        }
    }
    let area_of = |island: &[usize]| island.iter().map(|&point| areas[point]).sum::<f32>();
    let islands = cloth.graph().islands(|_| true);
    let largest = islands.iter().map(|island| area_of(island)).fold(0.0, f32::max);

    let mut is_stiff = working.is_stiff.clone();
    for island in &islands {
        let weights = &working.weights[island[0]];
        if weights.iter().len() != 1
            || island.iter().any(|&point| working.weights[point] != *weights)
        {
            continue;
        }
        let over_own_skin = |&point: &usize| {
            let hit = skin.bvh().closest(cloth.points()[point], f32::INFINITY)?;
            Some(areas[point] * skin.weights_at(&hit).on(weights.heaviest()?))
        };
        let area = area_of(island);
        if working.wear.stuff == Stuff::Plate
            || area < MAX_FITTING_SHARE * largest
            || island.iter().filter_map(over_own_skin).sum::<f32>() >= MIN_OWN_SKIN_SHARE * area
        {
            for &point in island {
                is_stiff[point] = true;
            }
        }
    }
    is_stiff
}
