//! One stroke of a brush, as reviews and wardrobes store it.

use std::ops::RangeInclusive;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::fit::SourceMap;
use crate::fit::mirror::Mirror;
use crate::outfit::{Body, MM};
use crate::{Error, Result};

/// How far a stroke of strength 1 pushes or pulls, in millimetres on a 1.8 m body.
pub(crate) const FULL_PUSH_MM: f32 = 10.0;

/// A stroke's radius, in millimetres: from finer than any game mesh to half a figure.
const RADII: RangeInclusive<f32> = 1.0..=1000.0;
/// Only pushes and pulls gain from a strength above 1. The most moves cloth by a hand's length.
const STRENGTHS: RangeInclusive<f32> = 0.0..=20.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Brush {
    #[default]
    Push,
    Pull,
    Smooth,
    SmoothWeights,
    /// Gives the cloth the weights of the skin under it.
    SkinWeights,
    /// Keeps the fit from changing the cloth.
    Pin,
    Unpin,
    /// Adds skin to the piece's mask.
    HideSkin,
    /// Keeps skin out of the piece's mask.
    KeepSkin,
}

impl Brush {
    /// Whether the brush acts on the fit. Every other acts on what the fit gives.
    pub fn is_for_the_fit(self) -> bool {
        matches!(self, Self::Pin | Self::Unpin)
    }

    pub fn is_for_skin(self) -> bool {
        matches!(self, Self::HideSkin | Self::KeepSkin)
    }

    pub fn is_for_weights(self) -> bool {
        matches!(self, Self::SmoothWeights | Self::SkinWeights)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stroke {
    pub brush: Brush,
    /// In millimetres on a 1.8 m body.
    pub radius: f32,
    /// How much of its whole effect the brush has at its middle. Dabs of one stroke do not add up.
    pub strength: f32,
    /// Whether it is repeated on the body's other side.
    #[serde(default)]
    pub mirror: bool,
    /// The middle of each dab, as a place on the piece's source mesh. See [`SourceMap`].
    pub dabs: Vec<Vec3>,
}

impl Stroke {
    pub(super) fn validate(&self) -> Result<()> {
        for (key, value, range) in
            [("radius", self.radius, RADII), ("strength", self.strength, STRENGTHS)]
        {
            if !range.contains(&value) {
                let (least, most) = range.into_inner();
                let cause =
                    format!("a stroke's {key} is {value}, and must be from {least} to {most}");
                return Err(Error::input(cause));
            }
        }
        Ok(())
    }

    /// The radius in metres on a body.
    pub(super) fn reach(&self, body: &Body) -> f32 {
        self.radius * MM * body.scale()
    }

    /// The middle of each dab and of any mirror image, in the body's world at rest.
    pub(super) fn centres(&self, body: &Body, map: &SourceMap) -> Vec<Vec3> {
        let mirror = Mirror::of_body(body);
        let own: Vec<Vec3> = self.dabs.iter().map(|&dab| map.to_worn(dab)).collect();
        let images = own.iter().filter(|_| self.mirror).map(|&centre| mirror.point(centre));
        own.iter().copied().chain(images).collect()
    }
}
