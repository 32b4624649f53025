//! Sewing a sleeve to its armhole, or a leg to its half of the seat.

use glam::{Vec2, Vec3, Vec4};

use super::yoke;
use crate::kit::cloth::{Cloth, ClothPoint, Corner, Face, Tube};
use crate::kit::form::DressForm;
use crate::kit::recipe::spec::Along;

/// The points of the crotch seam, in degrees from straight down toward the back.
const CROTCH_SEAM: [f32; 3] = [-48.0, 0.0, 48.0];

/// Adds the triangles between the first ring of `limb`, which is not yet among the cloth's tubes,
/// and its opening in the tube at index `trunk`.
pub(super) fn sew(
    form: &DressForm,
    trunk: usize,
    limb: &Tube,
    side: usize,
    colour: Vec4,
    cloth: &mut Cloth,
) {
    let mut opening = if limb.part.along == Along::Arm {
        let yoke::Armhole { arch, floor } = yoke::armhole(&cloth.tubes[trunk], side);
        [arch, floor].concat()
    } else {
        leg_opening(form, trunk, side, cloth)
    };
    let at = |point: usize| cloth.points[point].at;
    let ring = &limb.rows[0].points;
    let count = limb.angles.len();
    // Make the opening run the same way round as the ring, from the point nearest the ring's first.
    let turning = |points: &[usize]| -> Vec3 {
        let spoke = |index: usize| at(points[index % points.len()]) - at(points[0]);
        (0..points.len()).map(|index| spoke(index).cross(spoke(index + 1))).sum()
    };
    if turning(&opening).dot(turning(ring)) < 0.0 {
        opening.reverse();
    }
    let from_first = |index: &usize| at(opening[*index]).distance(at(ring[0]));
    let nearest = (0..opening.len()).min_by(|a, b| from_first(a).total_cmp(&from_first(b)));
    opening.rotate_left(nearest.unwrap_or(0));

    // The opening's points lie on the limb's chart, just before its first ring.
    let upper = |index: usize| {
        let point = opening[index % opening.len()];
        let share = index as f32 / opening.len() as f32;
        let u =
            limb.corner(0, 0).uv.x + (limb.corner(0, count).uv.x - limb.corner(0, 0).uv.x) * share;
        let drop = ring.iter().map(|&near| at(near).distance(at(point))).fold(f32::MAX, f32::min);
        Corner { point, uv: Vec2::new(u, -drop), shade: 0 }
    };
    let length = |above: usize, below: usize| {
        at(opening[above % opening.len()]).distance(at(ring[below % count]))
    };
    let mut faces = Vec::new();
    for pair in shortest_lacing(opening.len(), count, length).windows(2) {
        let (above, below) = pair[0];
        let (next_above, next_below) = pair[1];
        let third = if next_above > above { upper(next_above) } else { limb.corner(0, next_below) };
        let corners = limb.wound(vec![upper(above), third, limb.corner(0, below)]);
        faces.push(Face { corners, colour, tube: cloth.tubes.len(), cell: None });
    }
    cloth.faces.append(&mut faces);
}

/// Laces two loops of `first` and `second` points together, by dynamic programming. Returns the
/// rungs in order, each as an index into both loops, from (0, 0) round to (`first`, `second`). Each
/// rung advances on one loop, and the sum of their squared `length`s is the least possible.
fn shortest_lacing(
    first: usize,
    second: usize,
    length: impl Fn(usize, usize) -> f32,
) -> Vec<(usize, usize)> {
    let mut cost = vec![vec![0.0_f32; second + 1]; first + 1];
    let cheaper = |cost: &[Vec<f32>], (a, b): (usize, usize)| match (a, b) {
        (0, _) => (0, b - 1),
        _ if b == 0 || cost[a - 1][b] <= cost[a][b - 1] => (a - 1, b),
        _ => (a, b - 1),
    };
    for (a, b) in (0..=first).flat_map(|a| (0..=second).map(move |b| (a, b))).skip(1) {
        let (from_a, from_b) = cheaper(&cost, (a, b));
        cost[a][b] = cost[from_a][from_b] + length(a, b).powi(2);
    }
    let before = |&step: &(usize, usize)| (step != (0, 0)).then(|| cheaper(&cost, step));
    let mut steps: Vec<_> = std::iter::successors(Some((first, second)), before).collect();
    steps.reverse();
    steps
}

/// The points round one leg's opening: a side of the trunk's lowest ring from front to back, and
/// then the crotch seam forward again.
fn leg_opening(form: &DressForm, trunk: usize, side: usize, cloth: &mut Cloth) -> Vec<usize> {
    let row = cloth.tubes[trunk].rows[0].clone();
    let half = row.points.len() / 2;
    let column = |step: usize| if side == 0 { step } else { (2 * half - step) % (2 * half) };
    let mut opening: Vec<usize> = (0..=half).map(|step| row.points[column(step)]).collect();

    // The seam is the trunk's points that come after its rows; the first leg makes them.
    let last = cloth.tubes[trunk].rows.iter().flat_map(|row| &row.points).max().copied();
    let made =
        (0..cloth.points.len()).rev().filter(|&p| cloth.points[p].tube == trunk && Some(p) > last);
    let mut seam: Vec<usize> = made.take(CROTCH_SEAM.len()).collect();
    if side == 0 {
        let hips = form.trunk.landmark("hips").unwrap_or(row.frame);
        let crotch =
            form.trunk.landmark("crotch").map_or(0.0, |at| at.centre.distance(hips.centre));
        let place = |degrees: f32| {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            let (out, radius) = (-hips.axis * cosine * crotch - hips.middle * sine * hips.half.x)
                .normalize_and_length();
            let depth = form.measured.depth(form.trunk.zones, hips.centre, out).unwrap_or(radius);
            let at = hips.centre + out * depth.clamp(radius, 1.3 * radius);
            cloth.add_point(ClothPoint { at, out, ..cloth.points[row.points[0]] })
        };
        seam = CROTCH_SEAM.map(place).into_iter().rev().collect();
    }
    opening.extend(seam);
    opening
}
