//! The shoulders, where level rings would run off down the arms: armholes are cut there, and the
//! rings round them are stretched between the chest and the neck.

use std::ops::Range;

use glam::Vec3;

use crate::kit::cloth::{Cloth, ClothPoint, Tube};
use crate::kit::form::{DressForm, Zones};
use crate::kit::recipe::profile::SAME_ANGLE;
use crate::kit::recipe::spec::{Cells, Part};
use crate::rig::Region;

/// An armhole's front and back reach this many degrees round from the top of the shoulder.
const ARMHOLE_SWEEP: f32 = 150.0;

/// Rounds of evening out the points and dropping them back on the skin.
const RELAXATIONS: usize = 6;

/// How far a point sinks for each unit that it slides out from the neck, before it is dropped on
/// the skin: between the shoulder's slope and the breastbone's.
const SLIDE_SLOPE: f32 = 0.9;

/// The indices of the rings with no `at`, which follow one another.
fn loose_rows(part: &Part) -> Range<usize> {
    let is_loose = |row: &usize| part.rings[*row].at.is_none();
    let mut rows = (0..part.rings.len()).filter(is_loose);
    rows.next().map_or(0..0, |first| first..rows.next_back().unwrap_or(first) + 1)
}

/// The cells that a part's armholes cut away, if it has any.
pub(super) fn armhole_cells(part: &Part) -> Option<Cells> {
    let degrees = Some(part.armholes?.degrees);
    let rows = loose_rows(part);
    Some(Cells { rings: Some([rows.start - 1, rows.end - 1]), degrees, colour: None })
}

/// The columns of one armhole, from its front to its back.
fn armhole_columns(tube: &Tube, side: usize) -> Vec<usize> {
    let [front, back] = tube.part.armholes.map_or([1.0, 0.0], |holes| holes.degrees);
    let within = |&column: &usize| {
        let angle = if side == 0 { tube.angles[column] } else { 360.0 - tube.angles[column] };
        (front - SAME_ANGLE..back + SAME_ANGLE).contains(&angle)
    };
    let mut columns: Vec<usize> = (0..tube.angles.len()).filter(within).collect();
    if side == 1 {
        columns.reverse();
    }
    columns
}

/// The points round an armhole, which make a loop in this order.
#[derive(Default)]
pub(super) struct Armhole {
    /// Up the front, over the shoulder and down the back.
    pub arch: Vec<usize>,
    /// Along the ring under the arm, from back to front.
    pub floor: Vec<usize>,
}

pub(super) fn armhole(tube: &Tube, side: usize) -> Armhole {
    let rows = loose_rows(tube.part);
    let columns = armhole_columns(tube, side);
    let [front, ref between @ .., back] = columns[..] else { return Default::default() };
    let at = |row: usize, column: usize| tube.rows[row].points[column];
    let arch = (rows.clone().map(|row| at(row, front)))
        .chain(between.iter().map(|&column| at(rows.end - 1, column)))
        .chain(rows.clone().rev().map(|row| at(row, back)));
    let floor = columns.iter().rev().map(|&column| at(rows.start - 1, column));
    Armhole { arch: arch.collect(), floor: floor.collect() }
}

/// Places the points of the rings with no `at`.
pub(super) fn spread(form: &DressForm, tube: &Tube, cloth: &mut Cloth) {
    let rows = loose_rows(tube.part);
    // The armholes are placed first, and then stay fixed.
    let mut placed = Vec::new();
    for side in (0..2).filter(|_| tube.part.armholes.is_some()) {
        let Armhole { arch, floor } = armhole(tube, side);
        place_arch(form, tube, side, &arch, &floor, cloth);
        let columns = armhole_columns(tube, side);
        for point in
            rows.clone().flat_map(|row| columns.iter().map(move |&c| tube.rows[row].points[c]))
        {
            cloth.points[point].in_armhole = !arch.contains(&point);
            placed.push(point);
        }
    }

    // The other points start on straight lines between the rings below and above. Each round then
    // moves them toward the mean of their neighbours and drops them back on the skin.
    let count = tube.angles.len();
    let free: Vec<(usize, usize)> =
        (rows.clone().flat_map(|row| (0..count).map(move |c| (row, c))))
            .filter(|&(row, column)| !placed.contains(&tube.rows[row].points[column]))
            .collect();
    for round in 0..=RELAXATIONS {
        let at = |row: usize, column: usize| cloth.points[tube.rows[row].points[column]].at;
        let target = |&(row, column): &(usize, usize)| {
            let share = (row + 1 - rows.start) as f32 / (rows.len() + 1) as f32;
            let straight = at(rows.start - 1, column).lerp(at(rows.end, column), share);
            let is_edge = !tube.wraps && (column == 0 || column == count - 1);
            if round == 0 || is_edge {
                return straight;
            }
            // Weighted by angle, so that a narrow placket stays narrow.
            let before = (column + count - 1) % count;
            let after = (column + 1) % count;
            let turn =
                |from: usize, to: usize| (tube.angles[to] - tube.angles[from]).rem_euclid(360.0);
            let share = turn(before, column) / (turn(before, column) + turn(column, after));
            let beside = at(row, before).lerp(at(row, after), share);
            beside.midpoint(at(row - 1, column).midpoint(at(row + 1, column)))
        };
        let targets: Vec<Vec3> = free.iter().map(target).collect();
        for (&(row, column), target) in free.iter().zip(targets) {
            let point = &mut cloth.points[tube.rows[row].points[column]];
            *point = dropped(form, *point, target);
        }
    }
}

/// Puts an armhole's arch on the skin round the shoulder. The arch is as far out as the shoulder
/// joint at its top, less the recipe's inset, and as far out as the `floor` at its ends.
fn place_arch(
    form: &DressForm,
    tube: &Tube,
    side: usize,
    arch: &[usize],
    floor: &[usize],
    cloth: &mut Cloth,
) {
    let measured = &form.measured;
    let chest = tube.rows[loose_rows(tube.part).start - 1].frame;
    let shoulder = measured.joint(measured.humanoid.sides[side].upper_arm);
    let inset = tube.part.armholes.map_or(0.0, |holes| holes.inset) * measured.mm;
    let outward = measured.humanoid.left * measured.off_centre(shoulder).signum();
    let width = |point: usize| measured.off_centre(cloth.points[point].at).abs();
    let top_width = measured.off_centre(shoulder).abs() - inset;
    let floor_widths = [floor[floor.len() - 1], floor[0]].map(width);
    let armpit = form.trunk.landmark("armpit").map_or(shoulder, |frame| frame.centre);
    let middle = armpit.lerp(shoulder - outward * measured.off_centre(shoulder).abs(), 0.65);
    for (index, &point) in arch.iter().enumerate() {
        let share = 2.0 * (index + 1) as f32 / (arch.len() + 1) as f32 - 1.0;
        let (sine, cosine) = (share * ARMHOLE_SWEEP).to_radians().sin_cos();
        let out = chest.axis * cosine - chest.middle * sine;
        let floor_width = floor_widths[usize::from(share > 0.0)].min(top_width);
        let origin =
            middle + outward * (top_width + (floor_width - top_width) * share.abs().powi(2));
        let depth = measured.depth(tube.path.zones, origin, out).unwrap_or(chest.half.x / 2.0);
        let at = origin + out * depth.min(1.5 * chest.half.x);
        cloth.points[point] = ClothPoint { at, out, ..cloth.points[point] };
    }
}

/// A point of the neck, slid `distance` metres out over the shoulders. `axis` runs up the neck.
pub(super) fn slid(form: &DressForm, point: ClothPoint, axis: Vec3, distance: f32) -> ClothPoint {
    const STEPS: usize = 4;
    let heading = (point.out - axis * SLIDE_SLOPE).normalize();
    (0..STEPS).fold(point, |slid, _| {
        // Along the skin, whichever way it slopes here.
        let normal = form.measured.nearest_skin(slid.at).map_or(slid.out, |skin| skin.normal);
        let step = heading.reject_from_normalized(normal).normalize_or(heading);
        dropped(form, slid, slid.at + step * distance / STEPS as f32)
    })
}

/// A point moved to the skin on the line from the middle of the chest through `target`.
fn dropped(form: &DressForm, point: ClothPoint, target: Vec3) -> ClothPoint {
    /// Skin further than this share beyond the target is the neck's or an arm's.
    const OVERSHOOT: f32 = 1.35;
    let centre = form.trunk.landmark("chest").map_or(target, |frame| frame.centre);
    let (out, distance) = (target - centre).normalize_and_length();
    let zones = form.trunk.zones | Zones::of(&[Region::Head], None);
    let depth =
        form.measured.depth(zones, centre, out).filter(|&depth| depth < OVERSHOOT * distance);
    ClothPoint { at: centre + out * depth.unwrap_or(distance), out, ..point }
}
