//! The parts of a piece that a fit must leave alone.

use glam::Vec3;

use crate::geometry::smooth_ramp;

/// Beyond its radius a pin lets go gradually, and has let go by this many radii, so that the fit leaves no
/// step round it.
const RELEASE_RADII: f32 = 1.6;

/// A ball, in the body's world at rest, that pins the cloth in it or frees that again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pin {
    pub centre: Vec3,
    /// In metres.
    pub radius: f32,
    /// False for a ball that undoes earlier pins.
    pub holds: bool,
}

/// How firmly some pins, taken in order, hold the cloth at a position: from 0 for free to 1.
pub(crate) fn pinned_share(pins: &[Pin], position: Vec3) -> f32 {
    pins.iter().fold(0.0, |held, pin| {
        let share = smooth_ramp([1.0, RELEASE_RADII], position.distance(pin.centre) / pin.radius);
        if pin.holds { held.max(share) } else { held.min(1.0 - share) }
    })
}
