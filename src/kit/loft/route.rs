//! Which of the body's paths a part is grown on.

use crate::kit::form::{Form, Landmark, Path};
use crate::kit::recipe::profile::Mark;
use crate::kit::recipe::spec::{Along, Part, Spec};
use crate::outfit::{Carry, Slot};

/// The stretch of the body that each default slot stands for.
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

pub(super) struct Route {
    pub path: Path,
    pub side: usize,
    /// How many digits the hand has, on a finger's path.
    pub digits: usize,
}

/// A paired piece is grown on the left alone, and mirrored when it is finished.
pub(super) fn routes(form: &Form, spec: &Spec, part: &Part) -> Result<Vec<Route>, String> {
    if part.along != Along::Slot {
        return Ok(on(form, spec, part.along));
    }
    let slot = spec.places.first().map_or("", |place| &place.slot);
    let name = Slot::named(slot).map_or(slot, |slot| slot.name);
    let Some(&(_, along, start, end)) = SLOT_STRETCHES.iter().find(|known| known.0 == name) else {
        let slots = SLOT_STRETCHES.map(|known| known.0).join(", ");
        return Err(format!(
            "it goes along its slot, so its first place must be in one of {slots}"
        ));
    };
    let mut routes = on(form, spec, along);
    for Route { path, .. } in &mut routes {
        let locate = |mark: &str| path.locate(&Mark::try_from(mark.to_owned())?, form.figure.mm);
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

fn on(form: &Form, spec: &Spec, along: Along) -> Vec<Route> {
    let route = |path: &Path, side, digits| Route { path: path.clone(), side, digits };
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
