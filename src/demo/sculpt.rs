//! Features: named sets of brush strokes on the cage. `assets/cast/features.toml` explains them.

use glam::Vec3;

use super::cage::{Cage, normals};
use super::table::{Amounts, CastTable};
use crate::outfit::MM;

/// The cage's points with some features on them.
pub(super) struct Sculpted {
    pub points: Vec<Vec3>,
    /// How far each point's colour goes toward the `flush` paint.
    pub flush: Vec<f32>,
}

/// Every stroke is aimed at the cage as drawn, so features add up in any order.
pub(super) fn sculpt(cage: &Cage, table: &CastTable, amounts: &Amounts) -> Sculpted {
    let normals = normals(&cage.points, &cage.faces);
    let mut points = cage.points.clone();
    let mut flush = vec![0.0; points.len()];
    for (feature, amount) in amounts {
        for stroke in &table.features[feature] {
            let everything = || (0..cage.points.len()).collect();
            for point in stroke.on.as_ref().map_or_else(everything, |list| cage.select(list)) {
                let drawn = cage.points[point] / MM;
                let strength = amount * stroke.strength(drawn);
                let offset =
                    stroke.push + (drawn - stroke.at) * stroke.grow + normals[point] * stroke.swell;
                let offset = if drawn.x == 0.0 { offset.with_x(0.0) } else { offset };
                points[point] += offset * strength * MM;
                flush[point] += stroke.flush * strength;
            }
        }
    }
    Sculpted { points, flush }
}
