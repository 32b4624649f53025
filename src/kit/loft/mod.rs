//! Lofting a recipe's parts over the body: rings, the faces between them, and the seams.

mod join;
mod rings;
mod route;
mod yoke;

use glam::{Vec2, Vec4};

use super::Palette;
use super::cloth::{
    COLUMN_CREASE_SHADE, Cloth, ClothPoint, Corner, FLAT_CAP_SHADE, Face, GridCell,
    RING_CREASE_SHADE, Tube, off_middle,
};
use super::form::{BodyPath, DressForm};
use super::recipe::profile::{Columns, SAME_ANGLE};
use super::recipe::spec::{Cap, Part, RecipeSpec};
use crate::{Error, Result};
pub(super) use rings::{hang, uncross};

/// A hand with this few digits is a mitten, whose wide fingers get twice the columns.
const MITTEN_DIGITS: usize = 2;

/// Lofts every part as it lies on the skin, before any ease.
pub(super) fn loft<'a>(
    form: &DressForm,
    spec: &'a RecipeSpec,
    palette: &Palette,
) -> Result<Cloth<'a>> {
    let mut cloth = Cloth::default();
    for part in &spec.parts {
        let blame = |cause| Error::input(format!("part \"{}\": {cause}", part.name));
        for route in route::routes(form, spec, part).map_err(blame)? {
            let mut tube = bare_tube(part, route.path, route.digits);
            rings::thread(form, spec, &mut tube, &mut cloth).map_err(blame)?;
            yoke::spread(form, &tube, &mut cloth);
            chart(&mut tube, &cloth);
            let colour = palette.colour(part.colour.as_ref().unwrap_or(&spec.colour))?;
            add_cells(&tube, colour, palette, &mut cloth)?;
            let last = part.rings[part.rings.len() - 1].colour.as_ref();
            let end_colour = last.map_or(Ok(colour), |name| palette.colour(name))?;
            add_caps(form, &tube, [colour, end_colour], &mut cloth);
            let joined =
                cloth.tubes.iter().position(|other| Some(&other.part.name) == part.joins.as_ref());
            if let Some(trunk) = joined {
                join::sew(form, trunk, &tube, route.side, colour, &mut cloth);
            }
            cloth.tubes.push(tube);
        }
    }
    Ok(cloth)
}

/// A tube with its columns and no rings yet. `digits` is how many the hand has, on a finger's path.
fn bare_tube(part: &Part, path: BodyPath, digits: usize) -> Tube<'_> {
    let mitten = (1..=MITTEN_DIGITS)
        .contains(&digits)
        .then(|| Columns::even(4 * part.columns.angles.len() - 4));
    // A recipe lists one side's columns. An arc mirrors them through 0 to negative angles, and a
    // full tube carries on round to 360.
    let half = mitten.as_ref().unwrap_or(&part.columns).angles.iter().copied();
    let angles = if part.is_arc() {
        half.clone().rev().filter(|&angle| angle > 0.0).map(|angle| -angle).chain(half).collect()
    } else {
        let is_twinned = |&angle: &f32| angle < 180.0 && (angle > 0.0 || part.is_open());
        half.clone().chain(half.rev().filter(is_twinned).map(|angle| 360.0 - angle)).collect()
    };
    let wraps = !part.is_arc() && !part.is_open();
    Tube { part, flipped: path.mirrored, path, angles, wraps, girth: 0.0, rows: Vec::new() }
}

/// Sizes the tube's chart so that a metre of it is about a metre of cloth.
fn chart(tube: &mut Tube, cloth: &Cloth) {
    let gap = |a: usize, b: usize| cloth.points[a].at.distance(cloth.points[b].at);
    let around =
        tube.rows.iter().flat_map(|row| row.points.windows(2)).map(|pair| gap(pair[0], pair[1]));
    let degrees = tube.angles[tube.angles.len() - 1] - tube.angles[0];
    tube.girth = around.sum::<f32>() / tube.rows.len() as f32 * 360.0 / degrees;
    for row in 1..tube.rows.len() {
        let pairs = tube.rows[row - 1].points.iter().zip(&tube.rows[row].points);
        let length = pairs.map(|(&a, &b)| gap(a, b)).sum::<f32>() / tube.angles.len() as f32;
        tube.rows[row].v = tube.rows[row - 1].v + length;
    }
}

/// Adds a quad for each cell that is not cut away. Cells that the recipe does not paint are
/// `plain`.
fn add_cells(tube: &Tube, plain: Vec4, palette: &Palette, cloth: &mut Cloth) -> Result<()> {
    let part = tube.part;
    let armholes = yoke::armhole_cells(tube.part);
    let is_crease = |column| {
        part.creases
            .iter()
            .any(|crease| (crease - off_middle(tube.angle(column))).abs() < SAME_ANGLE)
    };
    for stretch in 0..tube.rows.len() - 1 {
        for column in 0..tube.cell_count() {
            let degrees = [tube.angle(column), tube.angle(column + 1)];
            let middle = degrees[0].midpoint(degrees[1]);
            if part.cut.iter().chain(&armholes).any(|cut| cut.holds(stretch, off_middle(middle))) {
                continue;
            }
            let paint = part.paint.iter().rfind(|paint| paint.holds(stretch, off_middle(middle)));
            let colour = paint.map_or(&part.rings[stretch].colour, |paint| &paint.colour);
            let colour = colour.as_ref().map_or(Ok(plain), |name| palette.colour(name))?;
            let corner = |(rows_on, columns_on): (usize, usize)| {
                let after_ring = rows_on == 0 && part.rings[stretch].crease;
                let after_column = columns_on == 0 && is_crease(column);
                let shade = RING_CREASE_SHADE * u32::from(after_ring)
                    + COLUMN_CREASE_SHADE * u32::from(after_column);
                Corner { shade, ..tube.corner(stretch + rows_on, column + columns_on) }
            };
            let mut corners = [(0, 0), (0, 1), (1, 1), (1, 0)].map(corner);
            // The far side's quads split the other way, to mirror the near side's.
            corners.rotate_left(usize::from(middle.rem_euclid(360.0) > 180.0));
            let corners = tube.wound(corners.to_vec());
            let cell = Some(GridCell { stretch, degrees });
            cloth.faces.push(Face { corners, colour, tube: cloth.tubes.len(), cell });
        }
    }
    Ok(())
}

/// Closes the ends of a tube that the recipe caps. `colours` are the start cap's and the end cap's.
fn add_caps(form: &DressForm, tube: &Tube, colours: [Vec4; 2], cloth: &mut Cloth) {
    let last = tube.rows.len() - 1;
    let count = tube.angles.len();
    for (row, next, cap) in [(0, 1, tube.part.start_cap), (last, last - 1, tube.part.end_cap)] {
        let Some(cap) = cap else { continue };
        let ring = &tube.rows[row];
        let colour = colours[usize::from(row > 0)];
        let centre =
            ring.points.iter().map(|&p| cloth.points[p].at).sum::<glam::Vec3>() / count as f32;
        let out = ring.frame.axis
            * (ring.frame.centre - tube.rows[next].frame.centre).dot(ring.frame.axis).signum();
        let mut fans: Vec<Vec<usize>> = Vec::new();
        if cap == Cap::Round {
            // A fan of triangles to one point on the skin beyond the ring.
            let depth = form.measured.depth(tube.path.zones, centre, out).unwrap_or(0.0);
            let at = centre + out * depth.min(ring.frame.half.min_element());
            let apex = cloth.add_point(ClothPoint { at, out, ..cloth.points[ring.points[0]] });
            let rim = |column: usize| ring.points[column % count];
            fans.extend(
                (0..tube.cell_count()).map(|column| vec![rim(column), rim(column + 1), apex]),
            );
        } else {
            // Rungs from side to side, so that a sole bends with the toes.
            let skew = usize::from(tube.wraps && tube.angles[0] == 0.0);
            let twin = |column: usize| (count - 1 + skew - column) % count;
            for column in (0..count / 2).filter(|&column| column + 1 < twin(column).max(column + 2))
            {
                let mut rung = [column, column + 1, twin(column + 1), twin(column)]
                    .map(|c| ring.points[c])
                    .to_vec();
                rung.dedup();
                rung.pop_if(|last| *last == ring.points[column]);
                if rung.len() > 2 && twin(column + 1) > column {
                    fans.push(rung);
                }
            }
        }
        // A cap lies on its chart just beyond its ring, seen end on.
        let beyond = if row == 0 { -1.0 } else { 1.0 };
        let origin = Vec2::new(0.0, ring.v + beyond * 1.6 * ring.frame.half.x);
        for mut points in fans {
            if row == 0 {
                points[1..].reverse();
            }
            let corner = |&point: &usize| {
                let offset = cloth.points[point].at - centre;
                let across = if tube.flipped { -1.0 } else { 1.0 } * offset.dot(ring.frame.quarter);
                let uv = origin + Vec2::new(across, -beyond * offset.dot(ring.frame.middle));
                Corner { point, uv, shade: if cap == Cap::Flat { FLAT_CAP_SHADE } else { 0 } }
            };
            let corners = tube.wound(points.iter().map(corner).collect());
            cloth.faces.push(Face { corners, colour, tube: cloth.tubes.len(), cell: None });
        }
    }
}
