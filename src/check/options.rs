//! What a check looks for, and what fails it.

use serde::{Deserialize, Serialize};

use crate::formats::matches_pattern;
use crate::outfit::{Body, ClipId};
use crate::{Error, Result};

/// The clips that are excused unless the options say otherwise. A dying body folds through itself
/// in ways that no garment could follow.
pub(super) const DEFAULT_EXCUSED_CLIPS: &str = "*death*";

/// Which parts of the rule are checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parts {
    /// Proud points and contact.
    pub skin: bool,
    /// The area of skin showing, at any depth. With it each spot is also measured as a player sees it,
    /// so that specks and sliding edges fail nothing.
    pub area: bool,
    /// One piece coming through another.
    pub layers: bool,
    /// Masked points that can be seen.
    pub holes: bool,
    /// Cloth that is stretched or creased, and a piece that is not on the body.
    pub cloth: bool,
}

impl Parts {
    /// The whole rule.
    pub const ALL: Self = Self { skin: true, area: true, layers: true, holes: true, cloth: true };
    /// No part of the rule, to build a choice on.
    pub const NONE: Self =
        Self { skin: false, area: false, layers: false, holes: false, cloth: false };
    /// Only proud points and contact.
    pub const SKIN: Self = Self { skin: true, ..Self::NONE };
}

/// A spot that a reviewer took as intended. Make one with [`Spot::accept`](super::Spot::accept).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accepted {
    /// The [`Spot::id`](super::Spot::id) of the spot.
    pub id: String,
    /// The spot's worst point, in metres in the body's world at rest. The spot is also recognised
    /// near here under another id.
    pub rest_position: [f32; 3],
    /// The spot fails again once it is deeper than this.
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
    /// Which parts of the rule are checked.
    pub parts: Parts,
    /// Judge every piece by the skin that the masks leave drawn.
    pub masked: bool,
    /// Fail a piece when a lower one comes through it.
    pub fail_layers: bool,
    /// Patterns of clips that are checked and shown but fail nothing. A pattern is matched against
    /// a clip's name in its file; one with a `/` in it is also matched against `stem/name`.
    pub excused_clips: Vec<String>,
    /// Patterns of bones, such as a tail's, whose skin is never failed or hidden. Their
    /// descendants are included.
    pub exempt_bones: Vec<String>,
    /// Pieces by name, with the layer each is on whatever it lies over.
    pub layers: Vec<(String, u8)>,
    /// The spots that a reviewer took as intended, which fail nothing unless they get worse.
    pub accepted: Vec<Accepted>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limit_mm: 4.0,
            area_limit_cm2: 10.0,
            parts: Parts::ALL,
            masked: false,
            fail_layers: false,
            excused_clips: vec![DEFAULT_EXCUSED_CLIPS.to_owned()],
            exempt_bones: Vec::new(),
            layers: Vec::new(),
            accepted: Vec::new(),
        }
    }
}

impl Options {
    /// Whether a clip of this name fails nothing.
    pub fn excuses(&self, clip: &str) -> bool {
        matches_any(&self.excused_clips, clip)
    }

    /// Whether one of a body's clips fails nothing. The rest pose is never excused.
    pub(crate) fn excuses_clip(&self, body: &Body, clip: ClipId) -> bool {
        self.excused_clips.iter().any(|pattern| matches_clip(pattern, body, clip))
    }

    /// Excuses one of a body's clips, or stops excusing it. A pattern that took it in gives way to the names
    /// of the other clips that it matched.
    pub(crate) fn set_excused(&mut self, body: &Body, clip: ClipId, is_excused: bool) {
        let others =
            body.clip_ids().filter(|&other| other != clip && self.excuses_clip(body, other));
        let others: Vec<ClipId> = others.collect();
        self.excused_clips.retain(|pattern| !matches_clip(pattern, body, clip));
        for clip in others.into_iter().chain(is_excused.then_some(clip)) {
            if !self.excuses_clip(body, clip) {
                self.excused_clips.push(body.clip_name(clip).to_owned());
            }
        }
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

/// Whether a pattern names one of a body's clips. The stem of the clip's file only counts for a
/// pattern that spells out a `/`, or `*death*` would take in every clip of `death_knight.glb`.
pub(super) fn matches_clip(pattern: &str, body: &Body, clip: ClipId) -> bool {
    let Some(info) = body.clip_info(clip) else { return false };
    matches_pattern(pattern, &info.name_in_file())
        || pattern.contains('/') && matches_pattern(pattern, &info.full_name())
}
