//! Collars and lapels: cloth folded back from a border to lie over the piece.

use std::collections::BTreeMap;

use glam::Vec3;

use super::FLAP_SHADE;
use crate::Result;
use crate::geometry::{Bvh, blend};
use crate::kit::Palette;
use crate::kit::cloth::{Cloth, Corner, Face, Tube, off_middle};

/// How far a lapel stands off the cloth, in millimetres, where no collar says.
const LAPEL_RAISE: f32 = 5.0;

/// The least gap under a flap's free edge, in millimetres; it closes toward the fold.
const MIN_GAP: f32 = 3.0;

/// Adds the points of every collar and lapel to the cloth, and returns their faces. The faces are
/// kept apart so that the borders under them can still be found.
pub(super) fn flaps(cloth: &mut Cloth, palette: &Palette, mm: f32) -> Result<Vec<Face>> {
    let normals = cloth.normals();
    let mut faces = Vec::new();
    for (index, tube) in cloth.tubes.clone().iter().enumerate() {
        let collar = tube.part.collar.as_ref();
        let colour_name = collar.and_then(|collar| collar.colour.as_ref());
        let colour = colour_name.map(|name| palette.colour(name)).transpose()?;
        let raise = collar.map_or(LAPEL_RAISE, |collar| collar.raise) * mm;
        for fold in folds(tube) {
            // Each point on the fold gets a tip, the flap's width in from the border.
            let mut tips = BTreeMap::new();
            for FlapLine { line, width } in fold {
                let (at, normal) = walk(cloth, &normals, &line, width * mm);
                let tip = (width > 0.0).then(|| cloth.copy_point(line[0], at + normal * raise));
                tips.insert(line[0], tip);
            }
            // Each side along the fold gets a face that reaches to its ends' tips.
            for host in cloth.faces.iter().filter(|face| face.tube == index) {
                for side in host.sides() {
                    let [Some(from), Some(to)] = side.map(|end| tips.get(&end.point)) else {
                        continue;
                    };
                    if from.is_none() && to.is_none() {
                        continue;
                    }
                    // A flap faces the same way as the face that it lies on, and so is that face's
                    // mirror image on the chart.
                    let mut corners = side.map(|end| Corner { shade: FLAP_SHADE, ..end }).to_vec();
                    corners.extend(
                        [*to, *from]
                            .into_iter()
                            .flatten()
                            .map(|tip| cloth.unfolded(side, tip, FLAP_SHADE)),
                    );
                    faces.push(Face {
                        corners,
                        colour: colour.unwrap_or(host.colour),
                        tube: index,
                        cell: None,
                    });
                }
            }
        }
    }
    keep_above(cloth, &faces, &normals, mm);
    Ok(faces)
}

/// Raises the flaps' tips until each flap lies wholly above the cloth, which is curved where a flap
/// is flat. `normals` has an entry for each point that is not a tip.
fn keep_above(cloth: &mut Cloth, flaps: &[Face], normals: &[Vec3], mm: f32) {
    /// Each round raises a tip by at most [`MIN_GAP`].
    const ROUNDS: usize = 4;
    /// Each side of a triangle is cut into this many parts to find where it is lowest.
    const STEPS: usize = 4;
    if flaps.is_empty() {
        return;
    }
    let triangles = cloth.triangles();
    let bvh = Bvh::new(&cloth.positions(), &triangles);
    let grid = (0..=STEPS).flat_map(|a| (0..=STEPS - a).map(move |b| [a, b, STEPS - a - b]));
    let grid: Vec<Vec3> =
        grid.map(|steps| Vec3::from(steps.map(|s| s as f32)) / STEPS as f32).collect();
    for _ in 0..ROUNDS {
        let mut rises = vec![Vec3::ZERO; cloth.points.len()];
        for corners in flaps.iter().flat_map(Face::triangles) {
            let at = corners.map(|corner| cloth.points[corner.point].at);
            let is_tip = corners.map(|corner| corner.point >= normals.len());
            for &barycentric in &grid {
                let place = blend(&at, [0, 1, 2], barycentric);
                let on_tips = barycentric.dot(is_tip.map(f32::from).into());
                let Some(hit) = bvh.closest(place, f32::INFINITY).filter(|_| on_tips > 0.0) else {
                    continue;
                };
                let up = blend(normals, triangles[hit.face], hit.barycentric).normalize_or_zero();
                let lacking = MIN_GAP * mm - (place - hit.position).dot(up) / on_tips;
                for (corner, _) in corners.iter().zip(is_tip).filter(|&(_, is_tip)| is_tip) {
                    if lacking > rises[corner.point].length() {
                        rises[corner.point] = up * lacking.min(MIN_GAP * mm);
                    }
                }
            }
        }
        for (point, rise) in cloth.points.iter_mut().zip(rises) {
            point.at += rise;
        }
    }
}

/// A line of the cloth's points that runs in from a border, under a flap.
struct FlapLine {
    line: Vec<usize>,
    /// How far along the line the flap reaches, in millimetres.
    width: f32,
}

/// The lines under each of a tube's flaps: the collar if it has one, and then the two lapels.
fn folds(tube: &Tube) -> Vec<Vec<FlapLine>> {
    let mut folds = Vec::new();
    if let Some(collar) = &tube.part.collar {
        let down = |(column, &angle): (usize, &f32)| {
            let line = tube.rows.iter().rev().map(|row| row.points[column]).collect();
            FlapLine { line, width: collar.width.at(off_middle(angle)) }
        };
        folds.push(tube.angles.iter().enumerate().map(down).collect());
    }
    let rows = || {
        tube.rows.iter().zip(&tube.part.rings).filter_map(|(row, ring)| Some((row, ring.lapel?)))
    };
    folds.push(rows().map(|(row, width)| FlapLine { line: row.points.clone(), width }).collect());
    let from_far_end = rows()
        .map(|(row, width)| FlapLine { line: row.points.iter().rev().copied().collect(), width });
    folds.push(from_far_end.collect());
    folds
}

/// The position and the normal `distance` metres along a line of points, or at the line's end.
fn walk(cloth: &Cloth, normals: &[Vec3], line: &[usize], mut distance: f32) -> (Vec3, Vec3) {
    for pair in line.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|point| cloth.points[point].at);
        let share = distance / from.distance(to);
        if share <= 1.0 {
            return (
                from.lerp(to, share),
                normals[pair[0]].lerp(normals[pair[1]], share).normalize_or_zero(),
            );
        }
        distance -= from.distance(to);
    }
    (cloth.points[line[line.len() - 1]].at, normals[line[line.len() - 1]])
}
