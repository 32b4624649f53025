//! What a recipe says, once read. Lengths are millimetres on a 1.8 m body, angles are degrees.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::profile::{Columns, PathMark, Profile};
use crate::outfit::{Carry, Place, Stuff};

/// A recipe's top-level keys. `docs/recipes.md` explains each one.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct RecipeSpec {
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
    /// Patterns of the bones whose skin never fails the piece.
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
    /// Replaces the recipe's colour.
    pub colour: Option<String>,
    /// Added to the recipe's ease.
    #[serde(default)]
    pub ease: f32,
    /// `span`, `taut` and `taut_within` replace the recipe's sliders of the same names.
    pub span: Option<f32>,
    pub taut: Option<f32>,
    pub taut_within: Option<f32>,
    /// From 0, where its rings follow the skin, to 1, where they start as ellipses.
    #[serde(default)]
    pub round: f32,
    /// How many degrees round the part goes, where a ring does not say.
    pub arc: Option<f32>,
    /// Turns the part's middle column about its path, in degrees.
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
    /// The finish of every border that `start_edge` and `end_edge` do not cover.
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

/// One cross-section of a part.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Ring {
    /// Where the ring is on the path. With none, the ring is stretched over the shoulders between
    /// the rings before and after it.
    pub at: Option<Profile<PathMark>>,
    /// Slides the ring out from the neck and down over the shoulders.
    pub spread: Option<Profile<f32>>,
    /// The ring's own half depth and half width, in place of the body's.
    pub size: Option<[f32; 2]>,
    /// Added to the part's ease.
    pub ease: Profile<f32>,
    /// Relief, added once the cloth clears the body.
    pub raise: Profile<f32>,
    /// A ledge: the cloth after the ring stands this much higher, or if negative, that before it.
    pub step: f32,
    /// The gap at the front.
    pub open: Option<f32>,
    /// How many degrees round the ring goes.
    pub arc: Option<f32>,
    /// How much of the open front is folded back.
    pub lapel: Option<f32>,
    /// Taut's lines stop here.
    pub pin: bool,
    /// Whether the ring is shaded as a ridge.
    pub crease: bool,
    /// The colour of the cells from this ring to the next, or on the last ring of the end cap.
    pub colour: Option<String>,
}

/// The holes in a trunk part that sleeves are sewn to.
#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Armholes {
    /// The columns on either side.
    pub degrees: [f32; 2],
    /// How far in from the shoulder joint they are cut.
    #[serde(default)]
    pub inset: f32,
}

/// How an end of a tube is closed.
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
    /// How far the band stands above the cloth.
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
    /// The colour of the collar and of the lapels.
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
    /// Whether the cell after the ring `stretch`, at `degrees` from the middle, is one of these.
    pub fn holds(&self, stretch: usize, degrees: f32) -> bool {
        self.rings.is_none_or(|[from, to]| (from..to).contains(&stretch))
            && self.degrees.is_none_or(|[from, to]| (from..=to).contains(&degrees))
    }
}

/// A button, rivet or pocket, let into the cell after a ring.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Patch {
    pub ring: usize,
    /// The angle from the middle column. Negative angles are on the other side.
    pub degrees: f32,
    /// The width and the height.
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
