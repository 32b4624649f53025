//! Which of the body's paths a part is grown on.

use crate::kit::form::{BodyPath, DressForm, Landmark};
use crate::kit::recipe::profile::PathMark;
use crate::kit::recipe::spec::{Along, Part, RecipeSpec};
use crate::outfit::{Carry, Slot};

/// The stretch of the body that each default slot stands for: the slot's name, its path, and the
/// marks where the stretch starts and ends.
const SLOT_STRETCHES: [(&str, Along, &str, &str); 12] = [
    ("head", Along::Head, "brow", "crown-25%"),
    ("neck", Along::Trunk, "collar", "collar+22mm"),
    ("chest", Along::Trunk, "waist", "armpit-20mm"),
    ("waist", Along::Trunk, "hips+50%", "waist+30%"),
    ("shoulder", Along::Arm, "armpit", "armpit+35%"),
    ("upper_arm", Along::Arm, "armpit+15%", "elbow-25%"),
    ("forearm", Along::Arm, "elbow+25%", "wrist-12%"),
    ("hands", Along::Arm, "wrist-15%", "wrist+35%"),
    ("legs", Along::Leg, "crotch+12%", "ankle-12%"),
    ("thigh", Along::Leg, "crotch+15%", "knee-25%"),
    ("shin", Along::Leg, "knee+22%", "ankle-12%"),
    ("feet", Along::Leg, "arch", "toe-25%"),
];

/// A path that a part is grown on, giving one tube.
pub(super) struct Route {
    pub path: BodyPath,
    /// 0 for the body's left, and 1 for its right.
    pub side: usize,
    /// How many digits the hand has, on a finger's path. Otherwise 0.
    pub digits: usize,
}

/// Every path that a part is grown on. A paired piece is grown on the left alone, and mirrored when
/// it is finished.
pub(super) fn routes(
    form: &DressForm,
    spec: &RecipeSpec,
    part: &Part,
) -> Result<Vec<Route>, String> {
    if part.along != Along::Slot {
        return Ok(routes_along(form, spec, part.along));
    }
    // A part along its slot gets the slot's stretch of a path, with landmarks of its own.
    let slot = spec.places.first().map_or("", |place| &place.slot);
    let name = Slot::named(slot).map_or(slot, |slot| slot.name);
    let Some(&(_, along, start, end)) = SLOT_STRETCHES.iter().find(|&&(known, ..)| known == name)
    else {
        let slots = SLOT_STRETCHES.map(|(known, ..)| known).join(", ");
        return Err(format!(
            "it goes along its slot, so its first place must be in one of {slots}"
        ));
    };
    let mut routes = routes_along(form, spec, along);
    for Route { path, .. } in &mut routes {
        let locate =
            |mark: &str| path.locate(&PathMark::try_from(mark.to_owned())?, form.measured.mm);
        let start = locate(start)?;
        let end = locate(end)?;
        path.landmarks = [("start", start), ("middle", start.midpoint(end)), ("end", end)]
            .map(|(name, distance)| {
                let frame = path.frame(distance);
                Landmark { name, centre: frame.centre, axis: frame.axis, half: frame.half }
            })
            .to_vec();
    }
    Ok(routes)
}

fn routes_along(form: &DressForm, spec: &RecipeSpec, along: Along) -> Vec<Route> {
    let route = |path: &BodyPath, side, digits| Route { path: path.clone(), side, digits };
    let sides = form.sides.iter().zip(0..).take(if spec.carry == Carry::Paired { 1 } else { 2 });
    match along {
        Along::Trunk | Along::Slot => vec![route(&form.trunk, 0, 0)],
        Along::Head => vec![route(&form.head, 0, 0)],
        Along::Grip => vec![route(&form.sides[1].grip, 1, 0)],
        Along::Arm => sides.map(|(limbs, side)| route(&limbs.arm, side, 0)).collect(),
        Along::Leg => sides.map(|(limbs, side)| route(&limbs.leg, side, 0)).collect(),
        Along::Sole => sides.map(|(limbs, side)| route(&limbs.sole, side, 0)).collect(),
        Along::Fingers => sides
            .flat_map(|(limbs, side)| {
                limbs.fingers.iter().map(move |f| route(f, side, limbs.fingers.len()))
            })
            .collect(),
    }
}
