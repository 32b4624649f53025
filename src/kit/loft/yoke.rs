//! The shoulders, where level rings would run off down the arms: armholes are cut there, and the
//! rings round them are stretched between the chest and the neck.

use std::ops::Range;

use glam::Vec3;

use crate::kit::cloth::{Cloth, Point, Tube};
use crate::kit::form::{Form, Zones};
use crate::kit::recipe::spec::{Cells, Part};
use crate::rig::Region;

/// An armhole's front and back reach this many degrees round from the top of the shoulder.
const ARMHOLE_SWEEP: f32 = 150.0;

/// Rounds of evening out the points and dropping them back on the skin.
const RELAXATIONS: usize = 6;

/// How far a point sinks for each unit that it slides out from the neck, before it is dropped on
/// the skin: between the shoulder's slope and the breastbone's.
const SLIDE_SLOPE: f32 = 0.9;

/// The rings with no `at`.
fn loose_rows(part: &Part) -> Range<usize> {
    let is_loose = |row: &usize| part.rings[*row].at.is_none();
    let mut rows = (0..part.rings.len()).filter(is_loose);
    rows.next().map_or(0..0, |first| first..rows.next_back().unwrap_or(first) + 1)
}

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
        (front - 0.5..back + 0.5).contains(&angle)
    };
    let mut columns: Vec<usize> = (0..tube.angles.len()).filter(within).collect();
    if side == 1 {
        columns.reverse();
    }
    columns
}

/// An armhole's points: those up its front, over the top and down its back, and then those along
/// the ring under the arm.
pub(super) fn armhole(tube: &Tube, side: usize) -> (Vec<usize>, Vec<usize>) {
    let rows = loose_rows(tube.part);
    let columns = armhole_columns(tube, side);
    let [front, ref between @ .., back] = columns[..] else { return Default::default() };
    let at = |row: usize, column: usize| tube.rows[row].points[column];
    let arch = (rows.clone().map(|row| at(row, front)))
        .chain(between.iter().map(|&column| at(rows.end - 1, column)))
        .chain(rows.clone().rev().map(|row| at(row, back)));
    (arch.collect(), columns.iter().rev().map(|&column| at(rows.start - 1, column)).collect())
}

/// Places the points of the rings with no `at`.
pub(super) fn spread(form: &Form, tube: &Tube, cloth: &mut Cloth) {
    let rows = loose_rows(tube.part);
    let mut placed = Vec::new();
    for side in (0..2).filter(|_| tube.part.armholes.is_some()) {
        let (arch, floor) = armhole(tube, side);
        place_arch(form, tube, side, &arch, &floor, cloth);
        let columns = armhole_columns(tube, side);
        for point in
            rows.clone().flat_map(|row| columns.iter().map(move |&c| tube.rows[row].points[c]))
        {
            cloth.points[point].void = !arch.contains(&point);
            placed.push(point);
        }
    }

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

fn place_arch(
    form: &Form,
    tube: &Tube,
    side: usize,
    arch: &[usize],
    floor: &[usize],
    cloth: &mut Cloth,
) {
    let figure = &form.figure;
    let chest = tube.rows[loose_rows(tube.part).start - 1].frame;
    let shoulder = figure.joint(figure.humanoid.sides[side].upper_arm);
    let inset = tube.part.armholes.map_or(0.0, |holes| holes.inset) * figure.mm;
    let outward = figure.humanoid.left * figure.off_centre(shoulder).signum();
    let width = |point: usize| figure.off_centre(cloth.points[point].at).abs();
    let top_width = figure.off_centre(shoulder).abs() - inset;
    let floor_widths = [floor[floor.len() - 1], floor[0]].map(width);
    let armpit = form.trunk.landmark("armpit").map_or(shoulder, |frame| frame.centre);
    let middle = armpit.lerp(shoulder - outward * figure.off_centre(shoulder).abs(), 0.65);
    for (index, &point) in arch.iter().enumerate() {
        let share = 2.0 * (index + 1) as f32 / (arch.len() + 1) as f32 - 1.0;
        let (sine, cosine) = (share * ARMHOLE_SWEEP).to_radians().sin_cos();
        let out = chest.axis * cosine - chest.middle * sine;
        let floor_width = floor_widths[usize::from(share > 0.0)].min(top_width);
        let origin =
            middle + outward * (top_width + (floor_width - top_width) * share.abs().powi(2));
        let depth = figure.depth(tube.path.zones, origin, out).unwrap_or(chest.half.x / 2.0);
        let at = origin + out * depth.min(1.5 * chest.half.x);
        cloth.points[point] = Point { at, out, ..cloth.points[point] };
    }
}

/// A point of the neck, moved out over the shoulders.
pub(super) fn slid(form: &Form, point: Point, axis: Vec3, distance: f32) -> Point {
    const STEPS: usize = 4;
    let heading = (point.out - axis * SLIDE_SLOPE).normalize();
    (0..STEPS).fold(point, |slid, _| {
        // Along the skin, whichever way it slopes here.
        let normal = form.figure.nearest_skin(slid.at).map_or(slid.out, |skin| skin.normal);
        let step = heading.reject_from_normalized(normal).normalize_or(heading);
        dropped(form, slid, slid.at + step * distance / STEPS as f32)
    })
}

/// The skin on the line from the middle of the chest through `target`.
fn dropped(form: &Form, point: Point, target: Vec3) -> Point {
    /// Skin further than this share beyond the target is the neck's or an arm's.
    const OVERSHOOT: f32 = 1.35;
    let centre = form.trunk.landmark("chest").map_or(target, |frame| frame.centre);
    let (out, distance) = (target - centre).normalize_and_length();
    let zones = form.trunk.zones | Zones::of(&[Region::Head], None);
    let depth = form.figure.depth(zones, centre, out).filter(|&depth| depth < OVERSHOOT * distance);
    Point { at: centre + out * depth.unwrap_or(distance), out, ..point }
}
