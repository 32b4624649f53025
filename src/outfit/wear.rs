//! What a piece says about how it is worn. A written piece stores this under `extras.muslin`.

use serde::{Deserialize, Serialize};

use super::{Looseness, Mask, Mesh, Pin, Place, WrinkleMaps};

/// How a piece follows the body.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Carry {
    /// A garment, skinned to the body's bones.
    #[default]
    Skinned,
    /// A piece that rides one bone, with no weights.
    Rigid,
    /// A piece that rides a bone on each side, mirrored.
    Paired,
}

/// What a piece is made of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stuff {
    /// Soft material, which wrinkles and may billow.
    #[default]
    Cloth,
    /// Stiff material, which neither wrinkles nor billows.
    Plate,
    /// Hair or a beard, which is dyed, and is checked by the rule for hair.
    Hair,
    /// A weapon or tool: it covers nothing, so it is neither checked, fitted nor masked.
    Held,
}

/// Which count gives a piece its verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Judge {
    /// All the skin counts, as if no mask were on.
    #[default]
    Bare,
    /// Only the skin that the masks leave drawn counts.
    Masked,
}

/// How a piece is worn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Wear {
    /// The places that the piece fills. With none it takes nothing off and nothing takes it off.
    pub places: Vec<Place>,
    /// How the piece follows the body.
    pub carry: Carry,
    /// What the piece is made of.
    pub stuff: Stuff,
    /// Whether masked skin counts against the piece.
    pub judge: Judge,
    /// Whether the piece is see-through, and so gets no mask.
    pub sheer: bool,
    /// How far it billows. Change a worn piece's with [`Piece::reworn`](super::Piece::reworn).
    #[serde(skip_serializing_if = "Looseness::is_tight")]
    pub looseness: Looseness,
    /// Whether Muslin's wrinkles are drawn on it. A grown garment has them, and so does any piece with
    /// looseness or wrinkle maps.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wrinkles: bool,
    /// The piece's own wrinkle maps, which are used in place of the default ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrinkle_maps: Option<WrinkleMaps>,
    /// The morph targets that were copied from a body's, and that every fit makes anew.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub affixed: Vec<String>,
    /// Whether the piece is grown hair, whose whole edge belongs under the skin.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rooted: bool,
    /// Patterns of bones, such as a tail's, whose skin it never hides and is never failed for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exempt_bones: Vec<String>,
    /// The material word that marks its own skin, if not "skin".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skin_word: Option<String>,
    /// Patterns of the body's meshes or materials that are not drawn while the piece is worn. With any,
    /// the piece's own skin is checked as skin.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// Whether placing was unsure where the piece belongs, and no one has corrected it since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsure_placing: bool,
    /// The points that the piece hides, once a fit has listed them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<Mask>,
    /// Where a fit leaves the piece's shape and weights alone.
    #[serde(skip)]
    pub(crate) pins: Vec<Pin>,
}

impl Wear {
    /// The highest layer among the places; none if there are no places.
    pub fn layer(&self) -> Option<u8> {
        self.places.iter().map(|place| place.layer).max()
    }

    /// Whether one of the piece's meshes is skin that it brings with it.
    pub(crate) fn is_own_skin(&self, mesh: &Mesh) -> bool {
        mesh.material.is_named_with(self.skin_word.as_deref().unwrap_or("skin"))
    }
}
