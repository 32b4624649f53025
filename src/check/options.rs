//! What a check looks for, and what fails it.

use serde::{Deserialize, Serialize};

use crate::formats::matches_pattern;
use crate::{Error, Result};

/// Which parts of the rule are checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parts {
    /// Proud points and contact.
    pub skin: bool,
    /// The area of skin showing, at any depth.
    pub area: bool,
    /// One piece coming through another.
    pub layers: bool,
    /// Masked points that can be seen.
    pub holes: bool,
}

impl Parts {
    pub const ALL: Self = Self { skin: true, area: true, layers: true, holes: true };
    pub const NONE: Self = Self { skin: false, area: false, layers: false, holes: false };
    pub const SKIN: Self = Self { skin: true, ..Self::NONE };
}

/// A spot that a reviewer took as intended. Make one with [`Spot::accept`](super::Spot::accept).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accepted {
    pub id: String,
    pub rest_position: [f32; 3],
    /// It fails again once it is deeper than this.
    pub depth_mm: f32,
    /// A spot of area fails again once it is larger than this.
    #[serde(default)]
    pub area_cm2: f32,
}

/// How to check. Lengths and areas are for a 1.8 m body and are scaled to the one checked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// A proud point deeper than this is a fault.
    pub limit_mm: f32,
    /// More skin than this showing through one piece in one pose fails it.
    pub area_limit_cm2: f32,
    pub parts: Parts,
    /// Judge every piece by the skin that the masks leave drawn.
    pub masked: bool,
    /// Fail a piece when a lower one comes through it.
    pub fail_layers: bool,
    /// Patterns of clips that are checked and shown but fail nothing.
    pub excused_clips: Vec<String>,
    /// Patterns of bones, such as a tail's, whose skin is never failed or hidden. Their
    /// descendants are included.
    pub exempt_bones: Vec<String>,
    /// Pieces by name, with the layer each is on whatever it lies over.
    pub layers: Vec<(String, u8)>,
    pub accepted: Vec<Accepted>,
    /// If not empty, only these pieces' figures need be right, which spares the work on the rest.
    pub(crate) focus: Vec<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limit_mm: 4.0,
            area_limit_cm2: 10.0,
            parts: Parts::ALL,
            masked: false,
            fail_layers: false,
            excused_clips: vec!["*death*".to_owned()],
            exempt_bones: Vec::new(),
            layers: Vec::new(),
            accepted: Vec::new(),
            focus: Vec::new(),
        }
    }
}

impl Options {
    /// Whether a clip of this name fails nothing.
    pub fn excuses(&self, clip: &str) -> bool {
        matches_any(&self.excused_clips, clip)
    }

    pub(super) fn validate(&self) -> Result<()> {
        for (name, value) in [("limit", self.limit_mm), ("area limit", self.area_limit_cm2)] {
            if !(0.0..f32::INFINITY).contains(&value) {
                return Err(Error::input(format!("the {name} is {value}; it must be 0 or more")));
            }
        }
        Ok(())
    }
}

/// Whether a name fits one of some patterns with `*` and `?`, in any letter case.
pub(crate) fn matches_any<'a>(patterns: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    patterns.into_iter().any(|pattern| matches_pattern(pattern, name))
}
