//! For each slot, the skin that a piece there may lie on and the skin that it must.

use glam::Vec3;

use super::figure::PosableBody;
use super::samples::spread;
use crate::geometry::{Bounds, Triangle, blend};
use crate::outfit::{Body, Slot};
use crate::rig::{Region, Weights, words};

/// How many places stand for one slot's skin.
const SKIN_SAMPLES: usize = 600;

/// The slots that shape alone can tell apart. The others are only tried when they are named.
pub(super) const BY_SHAPE: [&str; 5] = ["chest", "legs", "head", "feet", "hands"];

/// For each slot, the words in a file's name that suggest it.
const NAMES: [(&str, &str); 12] = [
    ("hair", "hair"),
    ("beard", "beard moustache"),
    ("head", "hat cap helmet helm hood crown fedora beanie"),
    ("neck", "gorget collar scarf"),
    ("shoulder", "pauldron spaulder"),
    ("upper_arm", "rerebrace armband"),
    ("forearm", "vambrace bracer"),
    ("hands", "glove gauntlet mitten"),
    ("shin", "greave"),
    ("feet", "shoe boot sandal sneaker sabaton sock"),
    ("legs", "pants trousers jeans shorts skirt leggings kilt"),
    (
        "chest",
        "shirt tshirt vest cuirass coat jacket dress tunic robe sweater hoodie suit breastplate",
    ),
];

/// The slot that a name suggests.
pub(super) fn slot_in_name(name: &str) -> Option<&'static Slot> {
    // The last such word says what it is: dress shoes are shoes.
    words(name).iter().rev().find_map(|word| {
        let is = |known: &str| word == known || word.strip_suffix('s') == Some(known);
        NAMES
            .iter()
            .find(|(_, known)| known.split(' ').any(is))
            .and_then(|(slot, _)| Slot::named(slot))
    })
}

/// A place on the skin, in the figure's frame at rest.
#[derive(Debug, Clone)]
pub(super) struct SkinSample {
    pub position: Vec3,
    pub normal: Vec3,
    /// The place's weights over the figure's parts.
    pub parts: Weights,
    /// Whether any piece for the slot would cover the place.
    pub is_core: bool,
}

/// The skin that a piece is matched against for one slot.
pub(super) struct Target {
    pub slot: &'static Slot,
    /// The samples; for a paired slot, those of the left side only.
    pub skin: Vec<SkinSample>,
    /// The box round the samples that any piece for the slot would cover.
    pub core: Bounds,
    /// About the radius of the limb: the length that misses are measured against.
    pub size: f32,
}

impl Target {
    /// Samples a slot's skin. Returns none if the body has no skin there.
    pub fn new(body: &Body, figure: &PosableBody, slot: &'static Slot) -> Option<Self> {
        use Region::*;
        // The regions that a piece may lie on, those that it must cover, and between which shares
        // of their height it must.
        let (allowed, core, band): (&[Region], &[Region], [f32; 2]) = match slot.name {
            "chest" => (
                &[Neck, Chest, Waist, Hips, Clavicle, UpperArm, Forearm, Thigh],
                &[Chest, Waist, Clavicle],
                [0.15, 0.92],
            ),
            "legs" => (&[Waist, Hips, Thigh, Shin], &[Hips, Thigh], [0.55, 0.85]),
            "head" | "hair" => (&[Head, Neck], &[Head], [0.7, 1.0]),
            "beard" => (&[Head, Neck], &[Head], [0.0, 0.25]),
            "neck" | "amulet" => (&[Neck, Chest, Clavicle], &[Neck], [0.0, 0.6]),
            "waist" => (&[Chest, Waist, Hips, Thigh], &[Waist, Hips], [0.35, 0.65]),
            "shoulder" => (&[UpperArm, Clavicle, Chest], &[UpperArm, Clavicle], [0.7, 1.0]),
            "feet" => (&[Foot, Shin], &[Foot], [0.0, 0.7]),
            "hands" => (&[Hand, Forearm], &[Hand], [0.0, 1.0]),
            _ => (slot.regions, slot.regions, [0.1, 0.9]),
        };
        let skin = body.surface();
        let to_figure = figure.world_from_figure.inverse();
        let region = |face: Triangle| figure.regions[skin.main_bone(face[0] as usize)];
        let is_own = |&face: &Triangle| {
            allowed.contains(&region(face).0) && !(slot.paired && region(face).1 == Some(1))
        };
        let faces: Vec<Triangle> = skin.triangles().iter().copied().filter(is_own).collect();
        let sample = |(face, barycentric): (usize, Vec3)| SkinSample {
            position: to_figure.transform_point3(blend(skin.points(), faces[face], barycentric)),
            normal: to_figure
                .transform_vector3(blend(skin.normals(), faces[face], barycentric))
                .normalize_or_zero(),
            parts: skin
                .weights(faces[face][barycentric.max_position()] as usize)
                .renumbered(|bone| figure.part_of(bone)),
            is_core: core.contains(&region(faces[face]).0),
        };
        let mut skin: Vec<SkinSample> =
            spread(skin.points(), &faces, SKIN_SAMPLES).into_iter().map(sample).collect();

        let bounds = |skin: &[SkinSample]| {
            Bounds::of(skin.iter().filter(|sample| sample.is_core).map(|sample| sample.position))
        };
        let whole = bounds(&skin);
        let [low, high] = band.map(|share| whole.min.y + share * whole.size().y);
        for sample in skin.iter_mut() {
            sample.is_core &= (low..=high).contains(&sample.position.y);
        }
        let size = 0.25 * (whole.size().element_sum() - whole.size().max_element());
        let core = bounds(&skin);
        (core.size().min_element() > 0.0).then_some(Self { slot, skin, core, size })
    }
}
