//! A surface that cloth is grown over: the skin, or a piece worn underneath.

use glam::Vec3;

use super::Zones;
use crate::geometry::{Hit, area_normal, corners};
use crate::outfit::{MM, Surface};

/// An edge longer than this is sampled along its length, or cloth could cut through its middle.
const SAMPLE_SPACING: f32 = 30.0 * MM;
/// A very long edge is cut into no more parts than this, so that a coarse mesh stays cheap.
const MAX_SAMPLES_ON_EDGE: f32 = 5.0;

/// A point that cloth must clear.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub at: Vec3,
    /// Which way the body faces there.
    pub normal: Vec3,
    pub zones: Zones,
    /// The surface's own points that the sample was blended from.
    pub between: [Vec3; 3],
    /// How far the sample is from the skin, in metres. Zero on the skin itself.
    pub stand_off: f32,
}

impl Sample {
    /// A sample at one of the skin's own points.
    pub fn new(at: Vec3, normal: Vec3, zones: Zones) -> Self {
        Self { at, normal, zones, between: [at; 3], stand_off: 0.0 }
    }
}

/// What growing needs to know about a surface, beyond its triangles.
#[derive(Debug)]
pub(crate) struct UnderSurface {
    /// One for each of the surface's points, in order, and then those along its long edges.
    pub samples: Vec<Sample>,
    /// For each triangle, the zones of its corners.
    face_zones: Vec<Zones>,
    /// 1, or -1 if the faces are wound inside out.
    outward: f32,
}

impl UnderSurface {
    /// `points` has a sample for each of the surface's points. `scale` is the body's height over
    /// 1.8 m.
    pub fn new(surface: &Surface, points: Vec<Sample>, outward: f32, scale: f32) -> Self {
        let zones_of = |&face| {
            corners(&points, face).iter().fold(Zones::default(), |all, point| all | point.zones)
        };
        let face_zones = surface.triangles().iter().map(zones_of).collect();
        let mut samples = points.clone();
        for (index, from) in points.iter().enumerate() {
            for to in surface.graph().around(index).filter(|&near| near > index).map(|n| points[n])
            {
                let pieces = (from.at.distance(to.at) / (SAMPLE_SPACING * scale)).ceil();
                let pieces = pieces.min(MAX_SAMPLES_ON_EDGE);
                samples.extend((1..pieces as usize).map(|step| {
                    let share = step as f32 / pieces;
                    let normal = from.normal.lerp(to.normal, share).normalize_or_zero();
                    let zones = if share <= 0.5 { from.zones } else { to.zones };
                    let between = [from.at, to.at, to.at];
                    let stand_off = from.stand_off.max(to.stand_off);
                    Sample { at: from.at.lerp(to.at, share), normal, zones, between, stand_off }
                }));
            }
        }
        Self { samples, face_zones, outward }
    }

    /// Where a ray from inside the body first comes out through these zones.
    pub fn exit(&self, surface: &Surface, zones: Zones, from: Vec3, toward: Vec3) -> Option<Hit> {
        let leaves = |face: usize| {
            let normal = area_normal(corners(surface.points(), surface.triangles()[face]));
            self.face_zones[face].meets(zones) && self.outward * normal.dot(toward) > 0.0
        };
        surface.bvh().ray_where(from, toward, f32::INFINITY, leaves)
    }
}

/// The skin or a lower piece, with what growing knows about it.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub surface: &'a Surface,
    pub under: &'a UnderSurface,
}

impl Layer<'_> {
    /// The place in these zones that is nearest a position, within `reach` metres.
    pub fn closest(self, zones: Zones, to: Vec3, reach: f32) -> Option<Hit> {
        self.surface.bvh().closest_where(to, reach, |face| self.under.face_zones[face].meets(zones))
    }
}
