//! How to fit.

use super::Placement;
use crate::check;

/// Which stages of the fit run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stages {
    /// Turn, scale and move an unrigged piece onto the body.
    pub place: bool,
    /// Grow the piece until it holds the body, and the layers under it, at rest.
    pub enclose: bool,
    /// Give the piece the weights of the skin under it.
    pub weigh: bool,
    /// Move the piece out until nothing pokes in any frame.
    pub solve: bool,
    /// List the points that the piece hides.
    pub mask: bool,
}

impl Stages {
    /// Every stage.
    pub const ALL: Self = Self { place: true, enclose: true, weigh: true, solve: true, mask: true };
    /// Only makes the mask, and leaves the mesh as it is.
    pub const MASK_ONLY: Self =
        Self { place: false, enclose: false, weigh: false, solve: false, mask: true };

    /// Whether any stage runs that changes a placed piece's shape or weights.
    pub(super) fn reshapes(self) -> bool {
        self.enclose || self.weigh || self.solve
    }
}

/// How to fit. Lengths are for a 1.8 m body and are scaled to the one fitted.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The rule to pass. With `masked` set, only what the masks leave showing is fitted, and the
    /// pieces are marked to be judged that way from then on.
    pub rule: check::Options,
    /// Which stages run.
    pub stages: Stages,
    /// Corrections to where the pieces are placed.
    pub placement: Placement,
    /// The furthest that the solve in the clips moves any point.
    pub cap_mm: f32,
    /// First thin each piece, or each of its levels of detail, to at most this many triangles.
    pub decimate_to: Option<usize>,
    /// Split faces too coarse to follow the skin, up to this many triangles in the piece.
    pub split_to: Option<usize>,
    /// Mark the pieces as see-through, so that they hide nothing.
    pub sheer: bool,
    /// Fit only this level of detail, and leave the others as they are.
    pub(crate) lod: Option<u8>,
    /// The pieces have the skin's weights already, so weighing only tunes them where they fail.
    pub(crate) is_weighed: bool,
    /// Whether the kit grew the pieces, so that they have no artist's weights to keep.
    pub(crate) is_grown: bool,
}

impl Options {
    /// These options for a piece that is in place, holds the body and has its weights, as a grown
    /// one does.
    pub(crate) fn for_shaped(self) -> Self {
        let stages = Stages { place: false, enclose: false, ..self.stages };
        Self { stages, is_weighed: true, ..self }
    }

    /// These options for a piece that the kit grew.
    pub(crate) fn for_grown(self) -> Self {
        Self { is_grown: true, ..self.for_shaped() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rule: check::Options::default(),
            stages: Stages::ALL,
            placement: Placement::default(),
            cap_mm: 20.0,
            decimate_to: None,
            split_to: None,
            sheer: false,
            lod: None,
            is_weighed: false,
            is_grown: false,
        }
    }
}
