//! The default slots, and guessing a worn piece's places from what it covers.

use super::{Body, MM, Outfit, Piece, Place, Stuff};
use crate::geometry::{area_normal, corners};
use crate::rig::{Humanoid, Region};

/// Skin is covered when the piece lies this far ahead of it, or this far behind where it pokes.
const COVER_AHEAD: f32 = 100.0 * MM;
const COVER_BEHIND: f32 = 30.0 * MM;

/// A piece fills each broad slot of which it covers this share.
const FILLED_SHARE: f32 = 0.4;

/// Somewhere on a humanoid to wear things.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Slot {
    /// The name that a [`Place`] uses.
    pub name: &'static str,
    /// Other names for the slot, such as a game's.
    pub aliases: &'static [&'static str],
    /// The skin that the slot stands for. A rigid piece rides the bone of the first region.
    pub regions: &'static [Region],
    /// Whether there is one on each side.
    pub paired: bool,
    /// Whether what fills the slot is drawn. An amulet or a ring is only listed.
    pub drawn: bool,
    /// Whether a garment can fill the slot; the others are for plate and trinkets.
    broad: bool,
}

const fn slot(
    name: &'static str,
    aliases: &'static [&'static str],
    regions: &'static [Region],
) -> Slot {
    // The regions that a body has on each side come last, from the collarbone on.
    let paired = regions[0] as u8 >= Region::Clavicle as u8;
    Slot { name, aliases, regions, paired, drawn: true, broad: false }
}

/// The slots of a wardrobe that names none, from the head down.
pub const DEFAULT_SLOTS: [Slot; 17] = {
    use Region::*;
    [
        Slot { broad: true, ..slot("head", &["helmet"], &[Head]) },
        slot("hair", &[], &[Head]),
        slot("beard", &[], &[Head]),
        slot("neck", &[], &[Neck]),
        Slot { broad: true, ..slot("chest", &["body", "torso"], &[Chest, Waist]) },
        slot("waist", &["belt"], &[Waist, Hips]),
        slot("shoulder", &["shoulders"], &[UpperArm, Clavicle]),
        slot("upper_arm", &["arms"], &[UpperArm]),
        slot("forearm", &["forearms"], &[Forearm]),
        Slot { broad: true, ..slot("hands", &["gloves", "hand"], &[Hand]) },
        Slot { broad: true, ..slot("legs", &[], &[Hips, Thigh]) },
        slot("thigh", &["thighs"], &[Thigh]),
        slot("shin", &["shins"], &[Shin]),
        Slot { broad: true, ..slot("feet", &["boots", "foot"], &[Foot]) },
        Slot { paired: false, ..slot("weapon", &[], &[Hand]) },
        Slot { drawn: false, ..slot("amulet", &[], &[Neck]) },
        Slot { drawn: false, paired: false, ..slot("ring", &[], &[Hand]) },
    ]
};

impl Place {
    /// Whether two places are the same. A slot may go by a game's name for it: `helmet/0` is `head/0`.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let known = Slot::named(&self.slot);
        let is_one_slot =
            self.slot == other.slot || known.is_some() && known == Slot::named(&other.slot);
        is_one_slot && self.layer == other.layer
    }
}

impl Slot {
    /// Orders slots from the head down, with a wardrobe's own after them.
    pub(crate) fn rank(name: &str) -> usize {
        let position = DEFAULT_SLOTS.iter().position(|known| Self::named(name) == Some(known));
        position.unwrap_or(DEFAULT_SLOTS.len())
    }

    /// The default slot with this name or alias.
    pub fn named(name: &str) -> Option<&'static Self> {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        DEFAULT_SLOTS.iter().find(|slot| is(slot.name) || slot.aliases.iter().any(|a| is(a)))
    }

    /// The bones that a rigid piece rides here: the left and the right if the slot is paired. A
    /// weapon is in the right hand.
    pub fn bones(&self, humanoid: &Humanoid) -> Vec<usize> {
        let sides = if self.paired { &humanoid.sides[..] } else { &humanoid.sides[1..] };
        let bone = |side: &crate::rig::Side| match self.regions[0] {
            Region::Head => humanoid.head,
            // What rests on the collar bones stays there when the head turns.
            Region::Neck | Region::Chest => humanoid.chest,
            Region::Waist => humanoid.spine,
            Region::Hips => humanoid.hips,
            Region::Clavicle | Region::UpperArm => side.upper_arm,
            Region::Forearm => side.forearm,
            Region::Hand => side.hand,
            Region::Thigh => side.thigh,
            Region::Shin => side.shin,
            Region::Foot => side.foot,
        };
        sides.iter().map(bone).collect()
    }
}

/// The places that a piece seems to fill, the one it covers most first. Its layer is one above
/// whatever `outfit` wears beneath it in those slots. Empty if the body is no humanoid or the piece
/// covers none of it.
pub fn guess_places(outfit: &Outfit, piece: &Piece) -> Vec<Place> {
    let body = outfit.body();
    let own_slot = match piece.wear.stuff {
        Stuff::Held => Some("weapon"),
        Stuff::Hair => super::hairdo::hair_slot_named(&piece.name).or(Some("hair")),
        Stuff::Cloth | Stuff::Plate => None,
    };
    if let Some(slot) = own_slot {
        return vec![Place { slot: slot.to_owned(), layer: 0 }];
    }
    let heights = heights_over_skin(body, piece);
    let slots = covered_slots(body, &heights);

    // A worn piece is beneath this one if it stands lower over most of the skin that both cover.
    let shares_slot = |worn: &&Piece| {
        worn.name != piece.name && worn.wear.places.iter().any(|p| slots.contains(&p.slot.as_str()))
    };
    let is_beneath = |worn: &&Piece| {
        let both = heights_over_skin(body, worn).into_iter().zip(&heights);
        both.filter_map(|(theirs, &own)| Some((own? - theirs?).signum())).sum::<f32>() > 0.0
    };
    let beneath = outfit.pieces().iter().filter(shares_slot).filter(is_beneath);
    let layer =
        beneath.filter_map(|worn| worn.wear.layer()).max().map_or(0, |l| l.saturating_add(1));
    slots.into_iter().map(|slot| Place { slot: slot.to_owned(), layer }).collect()
}

/// For each skin point that the piece covers, how far the piece stands over it, in metres. The
/// height is negative where the skin pokes through.
fn heights_over_skin(body: &Body, piece: &Piece) -> Vec<Option<f32>> {
    let skin = body.surface();
    let worn = piece.surface().bvh();
    let scale = body.scale();
    let height = |(&point, &normal)| {
        let ahead = worn.ray(point, normal, COVER_AHEAD * scale).map(|hit| hit.distance);
        ahead.or_else(|| worn.ray(point, -normal, COVER_BEHIND * scale).map(|hit| -hit.distance))
    };
    skin.points().iter().zip(skin.normals()).map(height).collect()
}

/// On a body that is no humanoid, the slot that the bone with most skin under a piece is named for.
fn slot_of_bone_name(body: &Body, heights: &[Option<f32>]) -> Option<&'static str> {
    let mut votes = vec![0_usize; body.skeleton().bones().len()];
    for point in (0..heights.len()).filter(|&point| heights[point].is_some()) {
        votes[body.surface().main_bone(point)] += 1;
    }
    let bone = (0..votes.len()).filter(|&bone| votes[bone] > 0).max_by_key(|&bone| votes[bone])?;
    let words = crate::rig::words(&body.skeleton().bones()[bone].name);
    words.iter().find_map(|word| Slot::named(word)).map(|slot| slot.name)
}

/// The broad slots that a piece with these `heights` fills, the most covered first. If it fills
/// none, the one slot of any kind that it covers most.
fn covered_slots(body: &Body, heights: &[Option<f32>]) -> Vec<&'static str> {
    let Ok(humanoid) = body.humanoid() else {
        return Vec::from_iter(slot_of_bone_name(body, heights));
    };
    let skin = body.surface();
    let regions = humanoid.regions(body.skeleton());
    let mut areas = vec![0.0; skin.point_count()];
    for &triangle in skin.triangles() {
        let area = area_normal(corners(skin.points(), triangle)).length();
        for &corner in triangle.iter() {
            areas[corner as usize] += area;
        }
    }
    let share_of = |slot: &Slot| {
        let inside = |&point: &usize| slot.regions.contains(&regions[skin.main_bone(point)].0);
        let mut covered = 0.0_f32;
        let mut total = 0.0;
        for point in (0..areas.len()).filter(inside) {
            if heights[point].is_some() {
                covered += areas[point];
            }
            total += areas[point];
        }
        if covered > 0.0 { covered / total } else { 0.0 }
    };
    let by_shape = |slot: &&Slot| slot.drawn && !["hair", "beard", "weapon"].contains(&slot.name);
    let mut shares: Vec<(&Slot, f32)> =
        DEFAULT_SLOTS.iter().filter(by_shape).map(|slot| (slot, share_of(slot))).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let filled = shares.iter().filter(|(slot, share)| slot.broad && *share >= FILLED_SHARE);
    let filled: Vec<&str> = filled.map(|(slot, _)| slot.name).collect();
    if filled.is_empty() && shares[0].1 > 0.0 { vec![shares[0].0.name] } else { filled }
}
