//! Features: named sets of brush strokes on the cage. `assets/cast/features.toml` explains them.

use glam::Vec3;
use serde::Deserialize;

use super::cage::{Cage, normals};
use super::table::{Amounts, Table};
use crate::outfit::MM;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Stroke {
    on: Option<String>,
    at: Vec3,
    reach: Option<Vec3>,
    push: Vec3,
    grow: Vec3,
    swell: f32,
    flush: f32,
}

impl Stroke {
    /// 1 at the brush's centre, falling smoothly to 0 at its reach.
    fn strength(&self, point: Vec3) -> f32 {
        let fade =
            |reach: Vec3| (1.0 - ((point - self.at) / reach).length_squared()).max(0.0).powi(2);
        self.reach.map_or(1.0, fade)
    }
}

/// The cage's points with some features on them.
pub(super) struct Sculpted {
    pub points: Vec<Vec3>,
    /// How far each point's colour goes toward the `flush` paint.
    pub flush: Vec<f32>,
}

/// Every stroke is aimed at the cage as drawn, so features add up in any order.
pub(super) fn sculpt(cage: &Cage, table: &Table, amounts: &Amounts) -> Sculpted {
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
