//! A surface as distances from one centre, in every direction.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// Degrees between neighbouring directions: about 7 mm at the mouth, half an upper lip.
pub(super) const STEP_DEGREES: f32 = 3.0;
const COLUMNS: usize = (360.0 / STEP_DEGREES) as usize;
const ROWS: usize = (180.0 / STEP_DEGREES) as usize + 1;
/// Distances are stored in tenths of a millimetre.
const STEPS_PER_METRE: f32 = 10_000.0;

/// The direction at a yaw (degrees from the front toward the left) and a pitch (degrees up), in a
/// head's own space: X left, Y up, Z forward.
pub(crate) fn direction(angles: Vec2) -> Vec3 {
    let yaw = angles.x.to_radians();
    let pitch = angles.y.to_radians();
    Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos())
}

/// The yaw and pitch of a point in a head's own space, in degrees. It undoes [`direction`].
pub(crate) fn angles(point: Vec3) -> Vec2 {
    let pitch = point.y.atan2(point.x.hypot(point.z));
    Vec2::new(point.x.atan2(point.z).to_degrees(), pitch.to_degrees())
}

/// A table of distances from a centre, by yaw and pitch. They are whole tenths of a millimetre, so
/// that a file holds them exactly. Rows run from straight down to straight up, and each starts at
/// the front.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dome(Vec<u32>);

impl Dome {
    /// Fills the table from the distance, in metres, along each unit direction.
    pub(super) fn new(distance: impl Fn(Vec3) -> f32) -> Self {
        let cell = |index: usize| {
            let steps = Vec2::new((index % COLUMNS) as f32, (index / COLUMNS) as f32);
            (distance(direction(steps * STEP_DEGREES - Vec2::Y * 90.0)) * STEPS_PER_METRE).round()
                as u32
        };
        Self((0..ROWS * COLUMNS).map(cell).collect())
    }

    /// Whether the table has every cell, as one read from a damaged file may not.
    pub(super) fn is_whole(&self) -> bool {
        self.0.len() == ROWS * COLUMNS
    }

    /// The distance to the surface in the direction of a point, in metres, interpolated between
    /// cells.
    pub fn distance(&self, toward: Vec3) -> f32 {
        let steps = (angles(toward) + Vec2::new(360.0, 90.0)) / STEP_DEGREES;
        let along = |row: usize| {
            let cell =
                |column: usize| self.0[row.min(ROWS - 1) * COLUMNS + column % COLUMNS] as f32;
            let from = cell(steps.x as usize);
            let to = cell(steps.x as usize + 1);
            from + (to - from) * steps.x.fract()
        };
        let below = along(steps.y as usize);
        let above = along(steps.y as usize + 1);
        (below + (above - below) * steps.y.fract()) / STEPS_PER_METRE
    }

    /// The place on the surface in the direction of a point.
    pub fn point(&self, toward: Vec3) -> Vec3 {
        toward.normalize_or(Vec3::Y) * self.distance(toward)
    }

    /// The surface's normal, averaged over `degrees` to each side.
    pub fn normal(&self, toward: Vec3, degrees: f32) -> Vec3 {
        let out = toward.normalize_or(Vec3::Y);
        let across = Vec3::Y.cross(out).normalize_or(Vec3::X);
        let chord = |axis: Vec3| {
            let step = axis * degrees.to_radians();
            self.point(out + step) - self.point(out - step)
        };
        chord(across).cross(chord(out.cross(across))).normalize_or(out)
    }

    /// Each cell as the `pick`, such as the minimum, of that cell in the two tables.
    pub(super) fn joined(&self, other: &Self, pick: fn(u32, u32) -> u32) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&a, &b)| pick(a, b)).collect())
    }

    /// Each cell as the `pick` of those within so many steps of yaw and of pitch.
    pub(super) fn spread(&self, [yaw, pitch]: [usize; 2], pick: fn(u32, u32) -> u32) -> Self {
        let cell = |index: usize| {
            let row = index / COLUMNS;
            let column = index % COLUMNS + COLUMNS;
            let rows = row.saturating_sub(pitch)..=(row + pitch).min(ROWS - 1);
            let near = rows.flat_map(|row| {
                (column - yaw..=column + yaw)
                    .map(move |near| self.0[row * COLUMNS + near % COLUMNS])
            });
            near.fold(self.0[index], pick)
        };
        Self((0..self.0.len()).map(cell).collect())
    }
}
