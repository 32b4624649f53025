//! The three verdicts, and how much must show for each.

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::outfit::Body;

/// The distances, in metres, from which a player is taken to see a character.
pub const VIEW_DISTANCES: [f32; 2] = [2.0, 5.0];
/// The height of a player's screen, in pixels.
pub(crate) const SCREEN_HEIGHT: u32 = 1080;
/// The vertical field of view of a player's camera; the default in most engines.
pub(crate) const PLAYER_FOV: f32 = 60_f32.to_radians();

/// A body outside this range of scales is no size that a player stands beside, so its distances
/// are scaled with it.
const LIFE_SIZES: std::ops::RangeInclusive<f32> = 0.2..=2.5;

// These areas are of what a spot shows to its best view, in square centimetres on a 1.8 m body. From the
// nearest distance each square centimetre covers 22 pixels.

/// A spot smaller than this, about four pixels across, is a speck that nobody would find. Any
/// more of skin or of a lower layer is plain to see.
const MAX_SPECK_CM2: f32 = 0.8;
/// The gap under an edge of hair has only shadow in it, and is found from this size.
const MIN_PLAIN_GAP_CM2: f32 = 2.0;
/// A hem that has sunk under this much skin no longer looks as if it had slid, but ragged.
pub(super) const MIN_RAGGED_CM2: f32 = 5.0;
/// Spoilt cloth is the same colour as the cloth round it, and so must be far larger to be plain.
const MIN_PLAIN_STRAIN_CM2: f32 = 30.0;

/// What a check comes to, for an outfit, a piece or a spot. A worse verdict sorts later.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It passes, and a reviewer would find nothing to send back.
    Green,
    /// It passes, with things to look at: something is plain to see that the rule in force does not
    /// fail, or the check could not tell. A report from before there were three verdicts reads as this.
    #[default]
    Amber,
    /// It fails.
    Red,
}

impl Verdict {
    /// The verdict on something that `fails`, or else that `needs_look`.
    pub(crate) fn of(fails: bool, needs_look: bool) -> Self {
        match (fails, needs_look) {
            (true, _) => Self::Red,
            (false, true) => Self::Amber,
            (false, false) => Self::Green,
        }
    }

    /// The verdict in a word or two, as every table, badge and list gives it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Green => "passes",
            Self::Amber => "passes, to look at",
            Self::Red => "fails",
        }
    }
}

impl Kind {
    /// How much of a spot of this kind must show for it to be plain to see.
    pub(super) fn min_plain_cm2(self) -> f32 {
        if self.is_strain() { MIN_PLAIN_STRAIN_CM2 } else { self.max_speck_cm2() }
    }

    /// How little of a spot of this kind must show for it to be a speck.
    pub(super) fn max_speck_cm2(self) -> f32 {
        match self {
            // These show as something missing, which rays from the skin do not measure.
            Self::Hole | Self::OffBody | Self::HairThrough => 0.0,
            Self::HairEdge => MIN_PLAIN_GAP_CM2,
            _ => MAX_SPECK_CM2,
        }
    }
}

/// What a player's distances are multiplied by for this body.
pub(crate) fn distance_scale(body: &Body) -> f32 {
    if LIFE_SIZES.contains(&body.scale()) { 1.0 } else { body.scale() }
}

/// What the areas above are multiplied by on a body of this scale. A tall body is seen from no further off
/// than any other, so they do not grow with it.
pub(super) fn seen_area_scale(scale: f32) -> f32 {
    if LIFE_SIZES.contains(&scale) { scale.min(1.0).powi(2) } else { scale.powi(2) }
}

/// How many pixels an area covers, seen square on from some metres, on a screen this many pixels high.
pub(crate) fn pixels_covered(area_cm2: f32, distance: f32, screen_height: u32) -> u32 {
    let pixels_per_metre = screen_height as f32 / 2.0 / (PLAYER_FOV / 2.0).tan() / distance;
    (area_cm2 / super::CM2_PER_M2 * pixels_per_metre * pixels_per_metre).round() as u32
}
