//! Hems and rims: a band inside each border, and a lip that gives it thickness.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use rustc_hash::FxHashSet;

use super::{BAND_SHADE, LIP_SHADE, WALL_SHADE, shadowed};
use crate::Result;
use crate::kit::Palette;
use crate::kit::cloth::{COLUMN_CREASE_SHADE, Cloth, Corner, Face};
use crate::kit::recipe::spec::Edge;

/// A band takes at most this share of the faces that it is cut from.
const MAX_SHARE_OF_FACE: f32 = 0.6;

/// The wall under a raised band stands on this share of the band's width, so that it slopes.
const WALL_INSET: f32 = 0.8;

/// The least that a mitre is divided by, so that a sharp corner does not throw a spike.
const MIN_MITRE: f32 = 0.7;

/// A side that only one face has.
#[derive(Clone, Copy)]
struct BorderSide {
    ends: [Corner; 2],
    face: usize,
}

/// Adds the band and the lip that the recipe gives each border, except where a flap folds over it.
pub(super) fn finish(cloth: &mut Cloth, flaps: &[Face], palette: &Palette, mm: f32) -> Result<()> {
    let key = |[a, b]: [Corner; 2]| (a.point, b.point);
    let folded: FxHashSet<_> = flaps.iter().flat_map(Face::sides).map(key).collect();
    let normals = cloth.normals();
    for mut border in border_loops(cloth) {
        let Some(edge) = edge_for(cloth, &border) else { continue };
        border.retain(|side| !folded.contains(&key(side.ends)));
        let colour = edge.colour.as_ref().map(|name| palette.colour(name)).transpose()?;
        let colours: Vec<Vec4> =
            border.iter().map(|side| colour.unwrap_or(cloth.faces[side.face].colour)).collect();
        let ends: Vec<usize> =
            border.iter().flat_map(|side| side.ends.map(|end| end.point)).collect();
        let mut strip =
            Strip { sides: border.iter().map(|side| side.ends).collect(), border: &border };
        // Adds a row of quads from the last row out to a copy of the border, moved by `place`.
        let mut add_row = |cloth: &mut Cloth,
                           place: &dyn Fn(usize) -> Vec3,
                           shade,
                           colour: &dyn Fn(Vec4) -> Vec4| {
            let mut copies = BTreeMap::new();
            for &end in &ends {
                copies.entry(end).or_insert_with(|| cloth.copy_point(end, place(end)));
            }
            strip.extend(cloth, &copies, shade, &|side| colour(colours[side]));
        };

        // The cloth is drawn back from its outline to make room for the band, which then rises by a
        // wall and runs out to the outline. The lip turns down from there.
        let outline = cloth.positions();
        let raised = |point: usize| outline[point] + normals[point] * edge.raise * mm;
        if edge.width > 0.0 {
            let insets = insets(cloth, &border, &normals, edge.width * mm);
            for (&point, &inset) in &insets {
                cloth.points[point].at += inset;
            }
            if edge.raise > 0.0 {
                let wall_top = |point| raised(point) + insets[&point] * WALL_INSET;
                add_row(cloth, &wall_top, WALL_SHADE, &|own| own);
            }
            add_row(cloth, &raised, BAND_SHADE, &|own| own);
        }
        if edge.lip > 0.0 {
            add_row(
                cloth,
                &|point| raised(point) - normals[point] * edge.lip * mm,
                LIP_SHADE,
                &shadowed,
            );
        }
    }
    Ok(())
}

/// Rows of quads added one beyond another round a border.
struct Strip<'a> {
    border: &'a [BorderSide],
    /// The outer sides of the last row.
    sides: Vec<[Corner; 2]>,
}

impl Strip<'_> {
    /// Adds one row. `beyond` gives the new row's point for each of the border's own.
    fn extend(
        &mut self,
        cloth: &mut Cloth,
        beyond: &BTreeMap<usize, usize>,
        shade: u32,
        colour: &dyn Fn(usize) -> Vec4,
    ) {
        for (index, (border, side)) in self.border.iter().zip(&mut self.sides).enumerate() {
            let mut corners = cloth.hinged(*side, border.ends.map(|end| beyond[&end.point]), shade);
            // A creased column carries on across the rim, as a shading group of its own.
            for (corner, end) in corners.iter_mut().zip([1, 0, 0, 1]) {
                corner.shade |= (border.ends[end].shade & COLUMN_CREASE_SHADE) << 16;
            }
            *side = [corners[2], corners[3]];
            let tube = cloth.faces[border.face].tube;
            cloth.faces.push(Face { corners, colour: colour(index), tube, cell: None });
        }
    }
}

/// Each hole and open end of the cloth, as its sides in order.
fn border_loops(cloth: &Cloth) -> Vec<Vec<BorderSide>> {
    let sides =
        cloth.faces.iter().enumerate().flat_map(|(index, face)| {
            face.sides().map(move |ends| BorderSide { ends, face: index })
        });
    let all: FxHashSet<_> =
        sides.clone().map(|side| (side.ends[0].point, side.ends[1].point)).collect();
    let mut open: Vec<BorderSide> =
        sides.filter(|side| !all.contains(&(side.ends[1].point, side.ends[0].point))).collect();
    let mut border_loops = Vec::new();
    while let Some(first) = open.pop() {
        let mut border = vec![first];
        while let Some(next) = open
            .iter()
            .position(|side| side.ends[0].point == border[border.len() - 1].ends[1].point)
        {
            border.push(open.swap_remove(next));
        }
        border_loops.push(border);
    }
    border_loops
}

/// How the recipe finishes a border: `start_edge` or `end_edge` if the border is that whole ring,
/// and otherwise `edge`.
fn edge_for<'a>(cloth: &Cloth<'a>, border: &[BorderSide]) -> Option<&'a Edge> {
    let tube = &cloth.tubes[cloth.faces[border[0].face].tube];
    let is_ring =
        |row: usize| border.iter().all(|side| tube.rows[row].points.contains(&side.ends[0].point));
    let start = tube.part.start_edge.as_ref().filter(|_| is_ring(0));
    let end = tube.part.end_edge.as_ref().filter(|_| is_ring(tube.rows.len() - 1));
    start.or(end).or(tube.part.edge.as_ref())
}

/// How each of a border's points moves in across its faces to leave room for a band.
fn insets(
    cloth: &Cloth,
    border: &[BorderSide],
    normals: &[Vec3],
    width: f32,
) -> BTreeMap<usize, Vec3> {
    let at = |corner: &Corner| cloth.points[corner.point].at;
    let mut inward: BTreeMap<usize, Vec<Vec3>> = BTreeMap::new();
    for BorderSide { ends, face } in border {
        let along = (at(&ends[1]) - at(&ends[0])).normalize_or_zero();
        let others = cloth.faces[*face]
            .corners
            .iter()
            .filter(|c| ends.iter().all(|end| end.point != c.point));
        for end in ends {
            let nearest = others.clone().map(|other| at(other) - at(end));
            let nearest = nearest.min_by(|a, b| a.length().total_cmp(&b.length()));
            let across =
                nearest.unwrap_or(normals[end.point].cross(along)).reject_from_normalized(along);
            inward
                .entry(end.point)
                .or_default()
                .push(across.clamp_length_max(width.min(MAX_SHARE_OF_FACE * across.length())));
        }
    }
    // At a corner the two sides' insets add up; along a straight border they are one.
    let mitred = |ways: Vec<Vec3>| match ways[..] {
        [a, b] => (a + b) / (1.0 + a.normalize_or_zero().dot(b.normalize_or_zero())).max(MIN_MITRE),
        _ => ways.iter().sum::<Vec3>() / ways.len() as f32,
    };
    inward.into_iter().map(|(point, ways)| (point, mitred(ways))).collect()
}
