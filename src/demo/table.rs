//! The table of proportions: all that tells one body from another.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use serde::Deserialize;

use super::parse;

/// How much of each named feature.
pub(super) type Amounts = BTreeMap<String, f32>;

/// The contents of `assets/cast/proportions.toml` and `features.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CastTable {
    pub bodies: BTreeMap<String, Proportions>,
    pub heads: BTreeMap<String, Head>,
    /// Paints for the bodies that do not set their own.
    colours: BTreeMap<String, u32>,
    #[serde(skip)]
    pub features: BTreeMap<String, Vec<Stroke>>,
}

/// One body's row.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Proportions {
    /// In metres.
    pub height: f32,
    /// Each region's scale along the axes of its frame.
    pub size: BTreeMap<String, Vec3>,
    /// Degrees that each region leans forward.
    pub stoop: BTreeMap<String, f32>,
    /// Degrees added to every clip to keep the arms off a wide trunk.
    pub arm_spread: f32,
    /// The share by which steps and squats are shortened, so that a calf stays out of its thigh.
    pub stiffness: f32,
    pub features: Amounts,
    /// Features that become morph targets.
    pub morphs: Vec<String>,
    /// Optional parts of the cage.
    pub extras: Vec<String>,
    pub colours: BTreeMap<String, u32>,
}

/// Another head for a body: what it adds to that body's row.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Head {
    pub body: String,
    pub features: Amounts,
    pub colours: BTreeMap<String, u32>,
}

/// One dab of a brush on the cage, in millimetres. `assets/cast/features.toml` explains each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Stroke {
    pub on: Option<String>,
    pub at: Vec3,
    reach: Option<Vec3>,
    pub push: Vec3,
    pub grow: Vec3,
    pub swell: f32,
    pub flush: f32,
}

impl Stroke {
    /// 1 at the brush's centre, falling smoothly to 0 at its reach.
    pub fn strength(&self, point: Vec3) -> f32 {
        let fade =
            |reach: Vec3| (1.0 - ((point - self.at) / reach).length_squared()).max(0.0).powi(2);
        self.reach.map_or(1.0, fade)
    }
}

impl CastTable {
    pub fn built_in() -> Self {
        Self {
            features: parse(include_str!("../../assets/cast/features.toml")),
            ..parse(include_str!("../../assets/cast/proportions.toml"))
        }
    }

    /// A paint as linear RGBA. One that nobody sets is bare skin.
    pub fn colour(&self, proportions: &Proportions, paint: &str) -> Vec4 {
        let set = proportions.colours.get(paint).or_else(|| self.colours.get(paint));
        let [_, red, green, blue] = set.unwrap_or(&proportions.colours["skin"]).to_be_bytes();
        let linear = |byte: u8| (f32::from(byte) / 255.0).powf(2.2);
        Vec4::new(linear(red), linear(green), linear(blue), 1.0)
    }
}
