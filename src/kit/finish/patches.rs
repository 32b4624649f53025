//! Buttons, rivets and pockets. Each is let into its cell, so the piece stays one surface.

use glam::{Vec2, Vec3, Vec4};

use super::{FIRST_FACET_SHADE, FLAP_SHADE, WALL_SHADE, shadowed};
use crate::Result;
use crate::kit::Palette;
use crate::kit::cloth::{Cloth, Corner, Face};
use crate::kit::recipe::spec::{Patch, PatchShape};

/// A patch takes at most this share of its cell each way.
const MAX_SHARE_OF_CELL: f32 = 0.85;

/// The top of a raised square is this share of its base, so that its walls slope.
const TOP_SHARE: f32 = 0.92;

/// Lets each patch into the cell that it names. A patch whose cell was cut away is left out.
pub(super) fn let_in(cloth: &mut Cloth, palette: &Palette, mm: f32) -> Result<()> {
    for tube in 0..cloth.tubes.len() {
        for patch in &cloth.tubes[tube].part.patches {
            let colour = palette.colour(&patch.colour)?;
            let holds = |face: &Face| {
                face.tube == tube
                    && face.cell.is_some_and(|cell| {
                        let [from, to] = cell.degrees;
                        cell.stretch == patch.ring
                            && (patch.degrees - from).rem_euclid(360.0) < to - from
                    })
            };
            if let Some(index) = cloth.faces.iter().position(holds) {
                let host = cloth.faces.swap_remove(index);
                replace(cloth, &host, patch, colour, mm);
            }
        }
    }
    Ok(())
}

/// Adds the faces that take the place of the quad `host`: the patch, and a frame of cloth round it.
fn replace(cloth: &mut Cloth, host: &Face, patch: &Patch, colour: Vec4, mm: f32) {
    let outer: [Corner; 4] = std::array::from_fn(|index| host.corners[index]);
    let at = outer.map(|corner| cloth.points[corner.point].at);
    let normal = (at[2] - at[0]).cross(at[3] - at[1]).normalize_or_zero();
    // The quad's first side runs along a ring or along a column.
    let step = (outer[1].uv - outer[0].uv).abs();
    let size = Vec2::from(patch.size) * mm;
    let size = if step.x > step.y { size } else { Vec2::new(size.y, size.x) };
    let cell = Vec2::new(
        (at[1] - at[0] + at[2] - at[3]).length(),
        (at[3] - at[0] + at[2] - at[1]).length(),
    ) / 2.0;
    let half = (size / cell).max(Vec2::ZERO).min(Vec2::splat(MAX_SHARE_OF_CELL)) / 2.0;
    // Adds a point at `way` from the patch's middle, where the patch reaches from -1 to 1.
    let mut inside = |way: Vec2, height: f32, shade: u32| {
        let Vec2 { x, y } = 0.5 + way * half;
        let bilinear = [(1.0 - x) * (1.0 - y), x * (1.0 - y), x * y, (1.0 - x) * y];
        let place: Vec3 = at.iter().zip(bilinear).map(|(&corner, share)| corner * share).sum();
        let uv = outer.iter().zip(bilinear).map(|(corner, share)| corner.uv * share).sum();
        Corner { point: cloth.copy_point(outer[0].point, place + normal * height), uv, shade }
    };

    let raise = patch.raise * mm;
    let mut faces = Vec::new();
    let shaded =
        |corners: &[Corner], shade| corners.iter().map(|&c| Corner { shade, ..c }).collect();
    let turns = [(0, 1), (1, 2), (2, 3), (3, 0)];
    match patch.shape {
        PatchShape::Stud => {
            let base = [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X].map(|way| inside(way, 0.0, 0));
            let top = inside(Vec2::ZERO, raise, 0);
            for (this, next) in turns {
                faces.push((vec![base[this], outer[this], outer[next], base[next]], host.colour));
                faces.push((
                    shaded(&[base[this], base[next], top], FIRST_FACET_SHADE + this as u32),
                    colour,
                ));
            }
        }
        PatchShape::Square => {
            let ways = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];
            let base = ways.map(|way| inside(way, 0.0, 0));
            let top =
                if raise > 0.0 { ways.map(|way| inside(way * TOP_SHARE, raise, 0)) } else { base };
            for (this, next) in turns {
                faces.push((vec![outer[this], outer[next], base[next], base[this]], host.colour));
                if raise > 0.0 {
                    let wall = [base[this], base[next], top[next], top[this]];
                    faces.push((shaded(&wall, WALL_SHADE), shadowed(colour)));
                }
            }
            faces.push((shaded(&top, FLAP_SHADE), colour));
        }
    }
    let face = |(corners, colour)| Face { corners, colour, tube: host.tube, cell: None };
    cloth.faces.extend(faces.into_iter().map(face));
}
