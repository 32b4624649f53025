//! What a piece says about how it is worn. A written piece stores this under `extras.muslin`.

use serde::{Deserialize, Serialize};

use super::{Looseness, Mask, Place, WrinkleMaps};

/// How a piece follows the body.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Carry {
    /// A garment, skinned to the body's bones.
    #[default]
    Skinned,
    /// It rides one bone.
    Rigid,
    /// It rides a bone on each side, mirrored.
    Paired,
}

/// What a piece is made of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stuff {
    #[default]
    Cloth,
    /// Neither wrinkles nor billows.
    Plate,
    Hair,
    /// A weapon or tool: it covers nothing, so it is neither checked, fitted nor masked.
    Held,
}

/// Which count gives a piece its verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Judge {
    /// As if no mask were on.
    #[default]
    Bare,
    /// Only the skin that the masks leave drawn.
    Masked,
}

/// How a piece is worn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Wear {
    /// The places it fills. With none it takes nothing off and nothing takes it off.
    pub places: Vec<Place>,
    pub carry: Carry,
    pub stuff: Stuff,
    pub judge: Judge,
    /// See-through, so it gets no mask.
    pub sheer: bool,
    /// How far it billows. Change a worn piece's with [`Piece::reworn`](super::Piece::reworn).
    #[serde(skip_serializing_if = "Looseness::is_tight")]
    pub looseness: Looseness,
    /// Used in place of the default wrinkle maps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrinkle_maps: Option<WrinkleMaps>,
    /// The morph targets that were copied from a body's, and that every fit makes anew.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub affixed: Vec<String>,
    /// Grown hair: its whole edge belongs under the skin.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rooted: bool,
    /// Patterns of bones, such as a tail's, whose skin it never hides and is never failed for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exempt_bones: Vec<String>,
    /// The material word that marks its own skin, if not "skin".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin_word: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<Mask>,
}

impl Wear {
    /// The highest layer among its places.
    pub fn layer(&self) -> Option<u8> {
        self.places.iter().map(|place| place.layer).max()
    }
}
