//! One thing found in one pose.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::margins::Margin;
use crate::outfit::SurfaceId;

/// The kinds of thing that the check finds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A skin point showing through a piece; a fault once it is past the limit.
    Skin,
    /// Skin showing through a piece at any depth, sampled inside its triangles.
    Area,
    /// A masked point that can be seen.
    Hole,
    /// A lower piece showing through a higher one.
    Layer,
    /// Bare skin, or another limb's, passing through a piece. It never fails anything.
    Contact,
    /// The edge of hair has come out from under the skin.
    HairEdge,
    /// The head shows through grown hair.
    HairSunk,
    /// Hair passes through the body. It fails at rest and in clips that loop.
    HairThrough,
    /// A lower piece showing through a higher one at any depth, sampled inside its triangles.
    LayerArea,
    /// An edge of a piece that is stretched further than the skin beneath it.
    Stretch,
    /// An edge of a piece that is folded more sharply than the skin beneath it.
    Crease,
    /// A piece that covers nothing, or lies away from the limbs that it is weighted to.
    OffBody,
}

impl Kind {
    /// The word used in JSON and in spots' ids.
    pub fn name(self) -> &'static str {
        match self {
            Self::Skin => "skin",
            Self::Area => "area",
            Self::Hole => "hole",
            Self::Layer => "layer",
            Self::Contact => "contact",
            Self::HairEdge => "hair_edge",
            Self::HairSunk => "hair_sunk",
            Self::HairThrough => "hair_through",
            Self::LayerArea => "layer_area",
            Self::Stretch => "stretch",
            Self::Crease => "crease",
            Self::OffBody => "off_body",
        }
    }

    /// Whether a finding is of a sample inside a triangle.
    pub(crate) fn is_sampled(self) -> bool {
        matches!(self, Self::Area | Self::LayerArea)
    }

    /// Whether a finding is of one piece through another.
    pub(crate) fn is_of_layers(self) -> bool {
        matches!(self, Self::Layer | Self::LayerArea)
    }

    /// Whether a finding is of an edge of the piece itself.
    pub(crate) fn is_strain(self) -> bool {
        matches!(self, Self::Stretch | Self::Crease)
    }

    /// Whether a spot is as bad as it is large, and not as it is deep.
    pub(crate) fn goes_by_area(self) -> bool {
        self.is_sampled() || self == Self::Crease
    }
}

/// Where on a surface the rule was asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Site {
    /// The point with this index.
    Point(u32),
    /// One of the area samples inside a triangle.
    Sample { face: u32, index: u32 },
    /// The edge from the finding's point to this one.
    EdgeTo(u32),
}

/// One thing found in one pose.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What was found.
    pub kind: Kind,
    /// The index of the piece that the place comes through, or whose mask opened the hole.
    pub piece: usize,
    /// The lower piece that `point` is on, or none for the body. For spoilt cloth it is `piece`.
    pub lower: Option<usize>,
    /// The index of the point in that surface; for [`Kind::Area`], of the one nearest the sample.
    pub point: usize,
    /// The place in the posed world, in metres.
    pub position: Vec3,
    /// The surface's outward unit normal there, in the posed world.
    pub normal: Vec3,
    /// The distance to the nearest worn face. For [`Kind::Area`] it is to the face behind, for
    /// [`Kind::Stretch`] it is how much too long the edge is, and for a hole or a crease it is 0.
    pub depth_mm: f32,
    /// The surface that a sample or a spoilt edge stands for; otherwise 0.
    pub area_cm2: f32,
    /// Whether the masks leave the place drawn.
    pub is_drawn: bool,
    pub(crate) site: Site,
    /// The piece's triangle that is behind the place.
    pub(crate) face: u32,
    /// For a point, the face that its depth is measured to, if that is the same piece's.
    pub(crate) nearest_face: Option<u32>,
    /// How far behind the place `face` is, in metres.
    pub(crate) behind: f32,
    /// How near `face` is to an opening of the piece.
    pub(crate) margin: Margin,
}

impl Finding {
    /// The surface that `point` is on.
    pub(crate) fn surface(&self) -> SurfaceId {
        self.lower.into()
    }

    /// The finding's point and, if it is of an edge, the point at the other end.
    pub(super) fn points(&self) -> impl Iterator<Item = usize> + use<> {
        let other_end = match self.site {
            Site::EdgeTo(point) => Some(point as usize),
            _ => None,
        };
        std::iter::once(self.point).chain(other_end)
    }
}
