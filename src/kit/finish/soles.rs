//! A sole is cut to the outline of the upper that stands on it.

use glam::{Vec2, Vec3};

use crate::kit::cloth::Cloth;
use crate::kit::form::{Frame, MeasuredBody};
use crate::kit::recipe::spec::Along;

/// The outline takes in what is up to this many millimetres above the sole's top.
const ABOVE_SOLE: f32 = 14.0;
const OUTLINE_SIDES: usize = 24;

pub(crate) fn fit_soles(figure: &MeasuredBody, cloth: &mut Cloth) {
    let is_sole: Vec<bool> = cloth.tubes.iter().map(|t| t.part.along == Along::Sole).collect();
    for sole in cloth.tubes.iter().filter(|tube| tube.part.along == Along::Sole) {
        let bottom = sole.rows[0].frame;
        let top = sole.rows[sole.rows.len() - 1].frame;
        let mut low: Vec<Vec3> = figure.points_in(sole.path.zones).collect();
        for point in &mut cloth.points {
            if !is_sole[point.tube] && cloth.tubes[point.tube].path.zones.meets(sole.path.zones) {
                // What is pressed up onto the sole spreads, or it would cut across the heel.
                let below = (bottom.centre.y + 2.0 * figure.mm - point.at.y).max(0.0);
                point.at += (Vec3::Y + point.out.with_y(0.0) * 0.5) * below;
                low.push(point.at);
            }
        }
        low.retain(|at| at.y < top.centre.y + ABOVE_SOLE * figure.mm);

        let round = Frame { half: Vec2::ONE, ..bottom };
        let side = |index: usize| {
            let way = round.spoke(360.0 * index as f32 / OUTLINE_SIDES as f32);
            (way, low.iter().map(|&at| (at - bottom.centre).dot(way)).fold(0.0, f32::max))
        };
        let sides: Vec<(Vec3, f32)> = (0..OUTLINE_SIDES).map(side).collect();
        let outline = |&point: &usize| {
            let out = cloth.points[point].out;
            let ahead = sides.iter().filter(|side| side.0.dot(out) > 0.0);
            out * ahead.map(|side| side.1 / side.0.dot(out)).fold(f32::MAX, f32::min)
        };
        let outline: Vec<Vec3> = sole.rows[0].points.iter().map(outline).collect();
        // The straight side between two corners cuts across the outline by this much.
        let cut = |column: usize| {
            let [from, to] = [column, column + 1].map(|corner| outline[corner % outline.len()]);
            let way = from.reject_from(to - from).normalize_or_zero();
            low.iter().map(|&at| (at - bottom.centre - from).dot(way)).fold(0.0, f32::max)
        };
        for (row, ring) in sole.rows.iter().zip(&sole.part.rings) {
            for (column, &point) in row.points.iter().enumerate() {
                let [before, after] = [column + outline.len() - 1, column + 1];
                let along = outline[after % outline.len()] - outline[before % outline.len()];
                let way = outline[column].reject_from(along).normalize_or_zero();
                let welt = (sole.part.ease + ring.ease.at(90.0)) * figure.mm;
                let welt = welt + cut(before).max(cut(column));
                cloth.points[point].at = row.frame.centre + outline[column] + way * welt;
            }
        }
    }
}
