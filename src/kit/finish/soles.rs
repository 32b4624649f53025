//! A sole is cut to the outline of the upper that stands on it.

use glam::{Vec2, Vec3};

use crate::kit::cloth::Cloth;
use crate::kit::form::{MeasuredBody, PathFrame};
use crate::kit::recipe::spec::Along;

/// The outline takes in what is up to this many millimetres above the sole's top.
const ABOVE_SOLE: f32 = 14.0;
/// The outline is bounded by this many evenly turned straight lines.
const OUTLINE_SIDES: usize = 24;

/// The upper is kept this many millimetres above the sole's underside, so that it never shows
/// there.
const ABOVE_GROUND: f32 = 2.0;

/// The upper spreads by this share of the height that it is pressed up.
const SPREAD: f32 = 0.5;

/// One of the straight lines that bound a sole.
struct Bound {
    /// The level unit direction that it faces.
    way: Vec3,
    /// Its distance from the sole's centre.
    distance: f32,
}

/// Reshapes each sole to hold the foot and whatever else of the piece is on that foot.
pub(crate) fn fit_soles(measured: &MeasuredBody, cloth: &mut Cloth) {
    let is_sole: Vec<bool> =
        cloth.tubes.iter().map(|tube| tube.part.along == Along::Sole).collect();
    for sole in cloth.tubes.iter().filter(|tube| tube.part.along == Along::Sole) {
        let bottom = sole.rows[0].frame;
        let top = sole.rows[sole.rows.len() - 1].frame;

        // Gather the low points of the foot and the upper.
        let mut low: Vec<Vec3> = measured.points_in(sole.path.zones).collect();
        for point in &mut cloth.points {
            if !is_sole[point.tube] && cloth.tubes[point.tube].path.zones.meets(sole.path.zones) {
                // What is pressed up onto the sole spreads, or it would cut across the heel.
                let below = (bottom.centre.y + ABOVE_GROUND * measured.mm - point.at.y).max(0.0);
                point.at += (Vec3::Y + point.out.with_y(0.0) * SPREAD) * below;
                low.push(point.at);
            }
        }
        low.retain(|at| at.y < top.centre.y + ABOVE_SOLE * measured.mm);

        // Find where each column's spoke leaves the convex outline of those points.
        let round = PathFrame { half: Vec2::ONE, ..bottom };
        let side = |index: usize| {
            let way = round.spoke(360.0 * index as f32 / OUTLINE_SIDES as f32);
            let distance = low.iter().map(|&at| (at - bottom.centre).dot(way)).fold(0.0, f32::max);
            Bound { way, distance }
        };
        let sides: Vec<Bound> = (0..OUTLINE_SIDES).map(side).collect();
        let outline = |&point: &usize| {
            let out = cloth.points[point].out;
            let ahead = sides.iter().filter(|side| side.way.dot(out) > 0.0);
            out * ahead.map(|side| side.distance / side.way.dot(out)).fold(f32::MAX, f32::min)
        };
        let outline: Vec<Vec3> = sole.rows[0].points.iter().map(outline).collect();
        // The straight side between two corners cuts across the outline by this much.
        let cut = |column: usize| {
            let [from, to] = [column, column + 1].map(|corner| outline[corner % outline.len()]);
            let way = from.reject_from(to - from).normalize_or_zero();
            low.iter().map(|&at| (at - bottom.centre - from).dot(way)).fold(0.0, f32::max)
        };

        // Put every ring on the outline, and out by its ease and by what its sides would cut off.
        for (row, ring) in sole.rows.iter().zip(&sole.part.rings) {
            for (column, &point) in row.points.iter().enumerate() {
                let [before, after] = [column + outline.len() - 1, column + 1];
                let along = outline[after % outline.len()] - outline[before % outline.len()];
                let way = outline[column].reject_from(along).normalize_or_zero();
                let welt = (sole.part.ease + ring.ease.at(90.0)) * measured.mm;
                let welt = welt + cut(before).max(cut(column));
                cloth.points[point].at = row.frame.centre + outline[column] + way * welt;
            }
        }
    }
}
