//! What a recipe says, once read. Lengths are millimetres on a 1.8 m body, angles are degrees.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::profile::{Columns, Mark, Profile};
use crate::outfit::{Carry, Place, Stuff};

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Spec {
    #[serde(default, rename = "version")]
    _version: IgnoredAny,
    #[serde(default, rename = "body")]
    _overrides: IgnoredAny,
    #[serde(default)]
    pub places: Vec<Place>,
    #[serde(default)]
    pub carry: Carry,
    #[serde(default)]
    pub stuff: Stuff,
    /// Bones, by pattern, whose skin it is never failed for.
    #[serde(default)]
    pub exempt_bones: Vec<String>,
    pub colour: String,
    pub metallic: Option<f32>,
    pub roughness: Option<f32>,
    pub ease: Option<f32>,
    pub span: Option<f32>,
    pub span_across: Option<f32>,
    pub taut: Option<f32>,
    pub taut_within: Option<f32>,
    pub wedge: Option<f32>,
    pub looseness: Option<f32>,
    pub roll: Option<f32>,
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
}

/// The line through the body that a part's rings are threaded on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Along {
    Trunk,
    Head,
    Arm,
    Fingers,
    Leg,
    Sole,
    Grip,
    /// Whichever of these the recipe's first place is on.
    Slot,
}

/// One tube, or an arc of one.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Part {
    pub name: String,
    pub along: Along,
    pub columns: Columns,
    pub rings: Vec<Ring>,
    /// The trunk part that its first ring is sewn to.
    pub joins: Option<String>,
    pub colour: Option<String>,
    /// Added to the recipe's.
    #[serde(default)]
    pub ease: f32,
    /// These three stand in for the recipe's.
    pub span: Option<f32>,
    pub taut: Option<f32>,
    pub taut_within: Option<f32>,
    /// From 0, where its rings follow the skin, to 1, where they start as ellipses.
    #[serde(default)]
    pub round: f32,
    /// How far round it goes, where a ring does not say.
    pub arc: Option<f32>,
    /// Turns its middle column about the line.
    #[serde(default)]
    pub turn: f32,
    /// The width of the band down a skirt's middle over which it passes from leg to leg.
    pub stride: Option<f32>,
    pub armholes: Option<Armholes>,
    pub start_cap: Option<Cap>,
    pub end_cap: Option<Cap>,
    /// The columns that are shaded as a ridge.
    #[serde(default)]
    pub creases: Vec<f32>,
    pub edge: Option<Edge>,
    pub start_edge: Option<Edge>,
    pub end_edge: Option<Edge>,
    pub collar: Option<Collar>,
    #[serde(default)]
    pub cut: Vec<Cells>,
    #[serde(default)]
    pub paint: Vec<Cells>,
    #[serde(default)]
    pub patches: Vec<Patch>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Ring {
    /// With none, the ring is spread over the shoulders between those before and after it.
    pub at: Option<Profile<Mark>>,
    /// Slides it out from the neck and down over the shoulders.
    pub spread: Option<Profile<f32>>,
    /// Its own half depth and half width, in place of the body's.
    pub size: Option<[f32; 2]>,
    pub ease: Profile<f32>,
    /// Relief, added once it clears the body.
    pub raise: Profile<f32>,
    /// A ledge: the cloth after the ring stands this much higher, or if negative, that before it.
    pub step: f32,
    /// The gap at the front.
    pub open: Option<f32>,
    pub arc: Option<f32>,
    /// How much of the open front is folded back.
    pub lapel: Option<f32>,
    /// Taut's lines stop here.
    pub pin: bool,
    pub crease: bool,
    /// From this ring to the next; on the last ring, of its cap.
    pub colour: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Armholes {
    /// The columns on either side.
    pub degrees: [f32; 2],
    /// How far in from the shoulder joint they are cut.
    #[serde(default)]
    pub inset: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cap {
    Flat,
    /// Drawn to a point over the end of the body.
    Round,
}

/// How a border is finished.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Edge {
    /// A band this wide: a hem or a rim.
    pub width: f32,
    pub raise: f32,
    /// The thickness that shows at the edge.
    pub lip: f32,
    pub colour: Option<String>,
}

/// The last ring, turned down.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Collar {
    pub width: Profile<f32>,
    pub raise: f32,
    /// The lapels' too.
    pub colour: Option<String>,
}

/// The cells between two rings, counted from 0, and two angles from the middle, on both sides.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Cells {
    pub rings: Option<[usize; 2]>,
    pub degrees: Option<[f32; 2]>,
    pub colour: Option<String>,
}

impl Cells {
    pub fn holds(&self, stretch: usize, degrees: f32) -> bool {
        self.rings.is_none_or(|[from, to]| (from..to).contains(&stretch))
            && self.degrees.is_none_or(|[from, to]| (from..=to).contains(&degrees))
    }
}

/// A button, rivet or pocket, let into the cell after a ring.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Patch {
    pub ring: usize,
    /// Negative on the far side from positive.
    pub degrees: f32,
    pub size: [f32; 2],
    #[serde(default)]
    pub raise: f32,
    #[serde(default)]
    pub shape: PatchShape,
    pub colour: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PatchShape {
    #[default]
    Stud,
    Square,
}
