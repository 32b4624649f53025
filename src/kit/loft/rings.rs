//! Finding each ring's points on the skin.

use glam::{FloatExt, Vec2};

use super::yoke;
use crate::kit::cloth::{Cloth, ClothPoint, Tube, TubeRow, off_middle};
use crate::kit::form::DressForm;
use crate::kit::recipe::profile::Profile;
use crate::kit::recipe::spec::{Along, RecipeSpec, Ring};

/// An opening crowds the columns up to this far beyond it, in degrees, and leaves the rest alone.
const OPENING_REACH: f32 = 35.0;

/// Adds the tube's rings and their points. Rings with no `at` are left for [`yoke::spread`] to
/// place.
pub(super) fn thread(
    form: &DressForm,
    spec: &RecipeSpec,
    tube: &mut Tube,
    cloth: &mut Cloth,
) -> Result<(), String> {
    let part = tube.part;
    let mm = form.measured.mm;
    let locate = |ring: &Ring| {
        let marks = ring.at.iter().flat_map(|marks| &marks.values);
        marks
            .map(|mark| tube.path.locate(mark, mm))
            .collect::<Result<_, _>>()
            .map(|values| Profile { values })
    };
    let places: Vec<Profile<f32>> = part.rings.iter().map(locate).collect::<Result<_, _>>()?;
    let ease = spec.ease();
    // How far along the path each ring is, to tell whether they were listed backward.
    let mut order = Vec::new();

    for (ring, place) in part.rings.iter().zip(&places) {
        let distance =
            if place.values.is_empty() { order[order.len() - 1] } else { place.at(90.0) };
        let frame = tube.path.frame(distance);
        let point = |&nominal: &f32| {
            let off = off_middle(nominal);
            let degrees = opened(tube, ring, nominal) + part.turn;
            let own_ease =
                if ring.size.is_some() { 0.0 } else { ease + part.ease + ring.ease.at(off) };
            let found = if place.values.is_empty() {
                ClothPoint { at: frame.centre + frame.spoke(degrees), ..ClothPoint::default() }
            } else {
                on_body(form, tube, ring, place.at(off), nominal)
            };
            let ease = own_ease * mm;
            let raise = ring.raise.at(off) * mm;
            cloth.add_point(ClothPoint { ease, raise, tube: cloth.tubes.len(), ..found })
        };
        let points = tube.angles.iter().map(point).collect();
        let ends =
            [tube.angles[0], tube.angles[tube.angles.len() - 1]].map(|a| opened(tube, ring, a));
        let gap = if tube.wraps { 0.0 } else { 360.0 - (ends[1] - ends[0]) };
        tube.rows.push(TubeRow { frame, points, gap, v: 0.0 });
        order.push(distance - ring.spread.as_ref().map_or(0.0, |spread| spread.at(90.0) * mm));
    }
    if order[0] > order[order.len() - 1] {
        return Err("its rings must run up the trunk or head, or down a limb".to_owned());
    }
    hang(tube, &mut cloth.points);
    Ok(())
}

/// The angle at which the column at `nominal` degrees lies, in a ring that is open at the front or
/// is only an arc.
fn opened(tube: &Tube, ring: &Ring, nominal: f32) -> f32 {
    if tube.part.is_arc() {
        return nominal * ring.arc.or(tube.part.arc).unwrap_or(360.0) / 360.0;
    }
    let Some(open) = ring.open else { return nominal };
    let off = off_middle(nominal);
    let first = tube.angles[0];
    let edge = open / 2.0;
    let unmoved = edge.max(first) + OPENING_REACH;
    let moved = if off < unmoved {
        edge + (off - first) * (unmoved - edge) / (unmoved - first)
    } else {
        off
    };
    if nominal > 180.0 { 360.0 - moved } else { moved }
}

/// The point of one column of a ring, `distance` metres along the path: on the skin, or on an
/// ellipse if the ring has a size of its own.
fn on_body(form: &DressForm, tube: &Tube, ring: &Ring, distance: f32, nominal: f32) -> ClothPoint {
    let degrees = opened(tube, ring, nominal) + tube.part.turn;
    let path = &tube.path;
    let measured = &form.measured;
    let mut frame = path.frame(distance);
    if let Some(size) = ring.size {
        frame.half = (Vec2::from(size) * measured.mm).max(Vec2::splat(0.2 * measured.mm));
    }
    let (out, radius) = frame.spoke(degrees).normalize_and_length();
    let hangs = tube.part.along == Along::Trunk && Some(distance) < path.distance_to("hips");
    let depth = match tube.part.along {
        _ if ring.size.is_some() => radius,
        Along::Sole => radius,
        // A ray between the legs finds nothing, and one past a hand or an ear finds too much.
        _ => match measured.depth(path.zones, frame.centre, out) {
            Some(depth) => depth.min(path.bulge * radius).lerp(radius, tube.part.round),
            None if hangs => 0.0,
            None => radius,
        },
    };
    let point = ClothPoint { at: frame.centre + out * depth, out, hangs, ..ClothPoint::default() };
    match &ring.spread {
        Some(spread) => {
            yoke::slid(form, point, frame.axis, spread.at(off_middle(nominal)) * measured.mm)
        }
        None => point,
    }
}

/// Below the hips a ring falls from the one above it, and does not follow the body back in.
pub(crate) fn hang(tube: &Tube, points: &mut [ClothPoint]) {
    let hips = tube.path.landmark("hips");
    for (index, row) in tube.rows.iter().enumerate().rev() {
        for (column, &point) in row.points.iter().enumerate() {
            let ClothPoint { at, out, hangs, .. } = points[point];
            let Some(hips) = hips.filter(|_| hangs) else { continue };
            let above = tube.rows.get(index + 1).map(|above| points[above.points[column]].at);
            let above = above.unwrap_or(hips.centre + hips.spoke(tube.angles[column]));
            let width = row.frame.across(above).length() - row.frame.across(at).length();
            points[point].at += out * width.max(0.0);
        }
    }
}

/// Slides a limb's rings back into order. Inside a sharp bend, such as the front of an ankle, they
/// cross once they stand far enough out.
pub(crate) fn uncross(tube: &Tube, points: &mut [ClothPoint]) {
    /// Parting two rings can cross the next two, so the whole tube is gone over several times.
    const ROUNDS: usize = 6;
    /// Neighbouring points stay at least this share as far apart as their rings' centres.
    const MIN_SPACING: f32 = 0.15;
    if !matches!(tube.part.along, Along::Arm | Along::Leg) {
        return;
    }
    for pair in (0..ROUNDS).flat_map(|_| tube.rows.windows(2)) {
        let [from, to] = [&pair[0].frame, &pair[1].frame];
        let axis = (from.axis + to.axis).normalize_or_zero();
        let least = MIN_SPACING * from.centre.distance(to.centre);
        for (&before, &after) in pair[0].points.iter().zip(&pair[1].points) {
            let lacking = (least - (points[after].at - points[before].at).dot(axis)).max(0.0);
            points[before].at -= axis * lacking / 2.0;
            points[after].at += axis * lacking / 2.0;
        }
    }
}
