//! What makes a cleared surface read as clothes or plate: relief, ledges, rims, collars and studs.

mod edges;
mod flaps;
mod model;
mod patches;
mod soles;
mod weigh;

use glam::{Vec3, Vec4};

use super::Palette;
use super::cloth::{Cloth, Corner, Face};
use crate::Result;
pub(super) use model::model;
pub(super) use soles::fit_soles;
pub(super) use weigh::weigh;

/// The shading groups of trims, clear of those that creases use.
const WALL_SHADE: u32 = 8;
const BAND_SHADE: u32 = 9;
const LIP_SHADE: u32 = 10;
const FLAP_SHADE: u32 = 11;
const FIRST_FACET_SHADE: u32 = 12;

/// The colour of a ledge's wall. The wall is painted as if in its own shadow, so that the ledge
/// shows as a line from any distance.
fn shadowed(colour: Vec4) -> Vec4 {
    const BRIGHTNESS: f32 = 0.45;
    (colour.truncate() * BRIGHTNESS).extend(colour.w)
}

/// Raises the points that have relief.
pub(super) fn emboss(cloth: &mut Cloth) {
    let directions = super::clear::lift_directions(cloth);
    for (point, direction) in cloth.points.iter_mut().zip(directions) {
        point.at += direction * point.raise;
    }
}

/// Adds ledges, flaps, hems and patches. `mm` is a recipe's millimetre on this body, in metres.
pub(super) fn trim(cloth: &mut Cloth, palette: &Palette, mm: f32) -> Result<()> {
    add_ledges(cloth, mm);
    let flaps = flaps::flaps(cloth, palette, mm)?;
    edges::finish(cloth, &flaps, palette, mm)?;
    patches::let_in(cloth, palette, mm)?;
    cloth.faces.extend(flaps);
    Ok(())
}

/// Parts each ring with a `step` into a lower and a higher one, with a wall between.
fn add_ledges(cloth: &mut Cloth, mm: f32) {
    let directions: Vec<Vec3> = super::clear::lift_directions(cloth);
    for tube in 0..cloth.tubes.len() {
        let rings = &cloth.tubes[tube].part.rings;
        for (row, ring) in rings.iter().enumerate().filter(|(_, ring)| ring.step != 0.0) {
            let lower = cloth.tubes[tube].rows[row].points.clone();
            let raise = |&point: &usize| {
                cloth.copy_point(
                    point,
                    cloth.points[point].at + directions[point] * ring.step.abs() * mm,
                )
            };
            let higher: Vec<usize> = lower.iter().map(raise).collect();
            let raised = |point: usize| {
                lower.iter().position(|&low| low == point).map(|column| higher[column])
            };
            // The faces on the higher side move up to the copies, and a wall fills the gap.
            let stretch = if ring.step > 0.0 { Some(row) } else { row.checked_sub(1) };
            for index in 0..cloth.faces.len() {
                let face = cloth.faces[index].clone();
                if face.tube != tube || face.cell.is_none_or(|cell| Some(cell.stretch) != stretch) {
                    continue;
                }
                for corner in &mut cloth.faces[index].corners {
                    corner.point = raised(corner.point).unwrap_or(corner.point);
                }
                for [from, to] in face.sides() {
                    let (Some(a), Some(b)) = (raised(from.point), raised(to.point)) else {
                        continue;
                    };
                    let top = [Corner { point: a, ..from }, Corner { point: b, ..to }];
                    let wall = cloth.hinged(top, [from.point, to.point], WALL_SHADE);
                    cloth.faces.push(Face {
                        corners: wall,
                        colour: shadowed(face.colour),
                        tube,
                        cell: None,
                    });
                }
            }
        }
    }
}

impl Cloth<'_> {
    /// The corners of a quad that carries on from a face's side to two more points.
    fn hinged(&self, side: [Corner; 2], beyond: [usize; 2], shade: u32) -> Vec<Corner> {
        let [from, to] = side.map(|corner| Corner { shade, ..corner });
        let [a, b] = beyond.map(|point| self.unfolded(side, point, shade));
        vec![to, from, a, b]
    }
}
