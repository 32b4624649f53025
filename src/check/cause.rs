//! The likely cause of a spot, and the words for it.

use serde::{Deserialize, Serialize};

use super::islands::Island;
use super::margins::Margin;
use super::marks::Group;
use super::{Checker, Kind};
use crate::geometry::corners;
use crate::outfit::{ClipId, Surface};
use crate::rig::Weights;

/// Cloth whose weights differ from the skin's by more than this goes its own way.
const UNLIKE_WEIGHTS: f32 = 0.35;
/// A face this many times longer than the skin's edges cannot bend as the skin does.
const COARSE_RATIO: f32 = 2.5;

/// Why a spot is likely to be there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The piece is inside what it should cover, even at rest.
    TooTight,
    /// The piece follows other bones there than what is under it does.
    Weights,
    /// The piece's faces are too large to bend as what is under them does.
    TooCoarse,
    /// The piece has too little room for the joint to bend in.
    NoRoom,
    /// A hem or a hairline slides a little over the skin. It fails nothing.
    SlidingEdge,
    /// A limb leaves by its own wide opening, and brushes the rim. It fails nothing.
    OwnOpening,
    /// The piece's mask hides skin that can be seen.
    Mask,
    /// Neighbouring vertices of the piece follow different bones.
    UnevenWeights,
    /// Hair is rigid, and the skin moves against it.
    RigidHair,
    /// The piece is in the wrong place or unit, or is weighted to the wrong bones.
    Misplaced,
    /// The spot is from before causes were told, or its cause is from a later release.
    #[default]
    #[serde(other)]
    Unknown,
}

/// The weights in the middle of one of a surface's triangles.
fn weights_of_face(surface: &Surface, face: u32) -> Weights {
    let of_corners =
        surface.triangles()[face as usize].map(|corner| surface.full_weights(corner as usize));
    Weights::mix(of_corners.iter().map(|weights| (weights, 1.0)))
}

/// Why a point of the surface `under` comes through a face of some `cloth` that holds it at rest.
pub(crate) fn cause_of_poke(under: &Surface, point: usize, cloth: &Surface, face: u32) -> Cause {
    let at = under.points()[point];
    let own_edges = under.graph().around(point).map(|near| under.points()[near].distance(at));
    let [a, b, c] = corners(cloth.points(), cloth.triangles()[face as usize]);
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    if under.full_weights(point).difference(&weights_of_face(cloth, face)) > UNLIKE_WEIGHTS {
        Cause::Weights
    } else if longest > COARSE_RATIO * own_edges.fold(0.0, f32::max) {
        Cause::TooCoarse
    } else {
        Cause::NoRoom
    }
}

impl Checker {
    pub(super) fn cause_of(&self, island: &Island) -> Cause {
        let Group { piece, surface, kind } = island.group;
        let mark = island.mark();
        let subject = self.subjects.iter().find(|subject| subject.surface == surface);
        let is_proud_at_rest = subject.is_some_and(|subject| subject.points[island.point].is_proud);
        let cloth = self.outfit.pieces()[piece].surface();
        match (kind, mark.margin) {
            (_, Margin::Hem | Margin::Root) => Cause::SlidingEdge,
            (_, Margin::Cuff) => Cause::OwnOpening,
            (Kind::Hole, _) => Cause::Mask,
            (Kind::OffBody, _) => Cause::Misplaced,
            (Kind::Stretch | Kind::Crease, _) => Cause::UnevenWeights,
            (Kind::HairEdge | Kind::HairSunk | Kind::HairThrough, _) => Cause::RigidHair,
            _ if is_proud_at_rest || mark.moment.clip == ClipId::Rest => Cause::TooTight,
            _ => cause_of_poke(self.outfit.surface(surface), island.point, cloth, mark.face),
        }
    }

    /// A cause in a sentence or two, with what would cure it.
    pub(super) fn explain(&self, island: &Island, cause: Cause) -> String {
        let pieces = self.outfit.pieces();
        let Group { piece, surface, .. } = island.group;
        let own = self.outfit.surface(surface);
        let name = &pieces[piece].name;
        let under = surface.piece().map_or("the skin", |lower| &pieces[lower].name);
        let body = self.outfit.body();
        let bone_name = |bone: usize| &body.full_skeleton().bones()[bone].name;
        let bone = bone_name(own.main_bone(island.point));
        // The bone that the first weights have most of beyond the second.
        let surplus = |first: &Weights, second: &Weights| {
            let lead = |&(bone, weight): &(usize, f32)| weight - second.on(bone);
            bone_name(
                first.iter().max_by(|a, b| lead(a).total_cmp(&lead(b))).map_or(0, |(bone, _)| bone),
            )
        };
        let weights = own.full_weights(island.point);
        match cause {
            Cause::TooTight => {
                format!("{name} is inside {under} even at rest. Fit it, or loosen it.")
            }
            Cause::Weights => {
                let of_cloth = weights_of_face(pieces[piece].surface(), island.mark().face);
                let [theirs, ours] = [surplus(&weights, &of_cloth), surplus(&of_cloth, &weights)];
                let cure = if of_cloth.heaviest().is_some_and(|bone| body.swings_freely(bone)) {
                    "Key that bone, or give its spring a collider here."
                } else {
                    "Match their weights."
                };
                format!("Here {under} follows {theirs}, and {name} follows {ours}. {cure}")
            }
            Cause::TooCoarse => {
                format!("The faces of {name} are too large to bend with {under}. Add a loop here.")
            }
            Cause::NoRoom => {
                format!("{name} has too little room for {bone} to move in. Loosen it here.")
            }
            Cause::SlidingEdge => {
                format!("The edge of {name} slides over the skin. It opens no hole.")
            }
            Cause::OwnOpening => {
                format!("{bone} leaves {name} by its own opening, and brushes the rim.")
            }
            Cause::Mask => format!(
                "The mask of {name} hides a part of {under} that can be seen. Fit it again."
            ),
            Cause::UnevenWeights => {
                let neighbours =
                    own.graph().around(island.point).map(|near| own.full_weights(near));
                let most_unlike = neighbours
                    .max_by(|a, b| weights.difference(a).total_cmp(&weights.difference(b)));
                let other = most_unlike.unwrap_or_default();
                let [one, two] = [surplus(&weights, &other), surplus(&other, &weights)];
                format!("The weights of {name} pass too quickly from {one} to {two}. Smooth them.")
            }
            Cause::RigidHair => {
                format!("{name} is stiff, and the skin of {bone} moves against it.")
            }
            Cause::Misplaced => format!(
                "{name} is not on the body: it lies away from the skin of {bone}, which it follows. \
                 Check its unit, its place and its weights."
            ),
            Cause::Unknown => String::new(),
        }
    }
}
