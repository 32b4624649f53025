//! Styles are drawn in yaw and pitch on a standard head. The chart stretches those angles so that
//! the standard landmarks fall on a scalp's own.

use glam::{Vec2, Vec3};

use crate::outfit::{Dome, Landmark, MM, Scalp, angles, direction};

/// The standard head's pitches, from the bottom up, at the front, at the ear and at the back.
const FRONT: [(Landmark, f32); 5] = [
    (Landmark::Chin, -58.0),
    (Landmark::Mouth, -45.0),
    (Landmark::Nose, -37.0),
    (Landmark::Brow, 0.0),
    (Landmark::Hairline, 30.0),
];
const SIDE: [(Landmark, f32); 3] =
    [(Landmark::Jaw, -58.0), (Landmark::Earlobe, -42.0), (Landmark::Ear, 0.0)];
const BACK: [(Landmark, f32); 2] = [(Landmark::Nape, -37.0), (Landmark::Crown, 60.0)];
/// The yaw of the standard head's left ear, in degrees from the front.
const EAR_YAW: f32 = 98.0;

/// The front's pitches hold out to this yaw, so that the mouth's line stays level.
const FACE_YAW: f32 = 25.0;

/// Degrees over which the skin's normal is averaged: about one face of hair.
const NORMAL_SPREAD: f32 = 9.0;

/// Maps directions on the standard head to places on one scalp. Positions are in the head's own
/// space, whose origin is the middle of the braincase.
pub(super) struct ScalpChart<'a> {
    scalp: &'a Scalp,
    /// What the hair stands off.
    pub under: &'a Dome,
    /// A millimetre of the style, in metres on this head.
    pub unit: f32,
}

/// The value at `at` of the polyline through `knots`, which are pairs of x and y in rising order of
/// x. The line is level beyond its ends.
fn interpolate(knots: impl IntoIterator<Item = (f32, f32)>, at: f32) -> f32 {
    let mut last: Option<(f32, f32)> = None;
    for (x, y) in knots {
        match last {
            None if at <= x => return y,
            Some((from_x, from_y)) if at <= x => {
                return from_y + (y - from_y) * (at - from_x) / (x - from_x);
            }
            _ => last = Some((x, y)),
        }
    }
    last.map_or(0.0, |(_, y)| y)
}

impl<'a> ScalpChart<'a> {
    /// With `covers_ears`, hair stands off the ears as well as the skull.
    pub fn new(scalp: &'a Scalp, covers_ears: bool) -> Self {
        let under = if covers_ears { &scalp.eared } else { &scalp.outer };
        Self { scalp, under, unit: scalp.size * MM }
    }

    /// The direction on this head that stands for a direction on the standard head.
    pub fn place(&self, standard: Vec3) -> Vec3 {
        let Vec2 { x: yaw, y: pitch } = angles(standard);
        let own = |landmark: Landmark| angles(self.scalp.landmarks[&landmark]);
        // Stretch the pitch down the front, the side and the back, and blend those three by yaw.
        let [front, side, back] = [&FRONT[..], &SIDE, &BACK].map(|marks| {
            let knots = marks.iter().map(|&(landmark, standard)| (standard, own(landmark).y));
            interpolate([(-90.0, -90.0)].into_iter().chain(knots).chain([(90.0, 90.0)]), pitch)
        });
        let pitch = interpolate([(FACE_YAW, front), (EAR_YAW, side), (180.0, back)], yaw.abs());
        let round = [(0.0, 0.0), (EAR_YAW, own(Landmark::Ear).x), (180.0, 180.0)];
        direction(Vec2::new(interpolate(round, yaw.abs()).copysign(yaw), pitch))
    }

    /// The outermost skin in a direction.
    pub fn skin(&self, toward: Vec3) -> Vec3 {
        self.scalp.outer.point(toward)
    }

    /// The smoothed normal of the outermost skin in a direction.
    pub fn normal(&self, toward: Vec3) -> Vec3 {
        // Leaning toward the ray keeps neighbours from crossing over a hollow.
        (self.scalp.outer.normal(toward, NORMAL_SPREAD) * 2.0 + toward.normalize_or_zero())
            .normalize_or(Vec3::Y)
    }

    /// The place `depth` millimetres under the innermost skin in a direction.
    pub fn root(&self, toward: Vec3, depth: f32) -> Vec3 {
        self.scalp.inner.point(toward) - self.normal(toward) * depth * self.unit
    }

    /// How far a point is over the innermost skin; below zero it is under every head's.
    pub fn over_inner(&self, point: Vec3) -> f32 {
        self.over(&self.scalp.inner, point)
    }

    /// How far a point is over what the hair must stand off.
    pub fn over_outer(&self, point: Vec3) -> f32 {
        self.over(self.under, point)
    }

    /// A point's height over a dome in metres, measured along the normal and not along the ray.
    fn over(&self, dome: &Dome, point: Vec3) -> f32 {
        (point.length() - dome.distance(point)) * self.normal(point).dot(point.normalize_or_zero())
    }
}
