//! A humanoid's bones and facing, found from names and the skeleton's shape.

mod named;
mod shape;

use std::collections::BTreeMap;

use glam::Vec3;

use super::Skeleton;
use crate::{Error, Result};
use named::Named;
use shape::Shape;

/// Bone names by role, for a rig that cannot be read unaided. The roles are `hips`, `spine`,
/// `chest`, `neck`, `head` and `jaw`, and with `left_` or `right_` in front `clavicle`,
/// `upper_arm`, `forearm`, `hand`, `thigh`, `shin`, `foot` and `toes`.
pub type BoneMap = BTreeMap<String, String>;

/// The bones of one arm and one leg.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Side {
    pub clavicle: Option<usize>,
    pub upper_arm: usize,
    pub forearm: usize,
    pub hand: usize,
    pub thigh: usize,
    pub shin: usize,
    pub foot: usize,
    pub toes: Option<usize>,
}

/// Which of a skeleton's bones is which, and how it stands at rest.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Humanoid {
    pub hips: usize,
    /// Between the hips and the chest; the chest itself on a rig with nothing there.
    pub spine: usize,
    /// The bone that the arms hang from.
    pub chest: usize,
    pub neck: Option<usize>,
    pub head: usize,
    pub jaw: Option<usize>,
    /// The body's own left, then its right.
    pub sides: [Side; 2],
    /// Unit directions in the world.
    pub up: Vec3,
    pub forward: Vec3,
    pub left: Vec3,
}

/// The part of a humanoid that a bone moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Region {
    Head,
    Neck,
    Chest,
    Waist,
    Hips,
    Clavicle,
    UpperArm,
    Forearm,
    Hand,
    Thigh,
    Shin,
    Foot,
}

/// The least sine of the slope from the hips to the head: a hunched back clears it and a fox does not.
const UPRIGHT: f32 = 0.6;

const SIDE_NAMES: [&str; 2] = ["left", "right"];
const ARM: [&str; 3] = ["upper_arm", "forearm", "hand"];
const LEG: [&str; 3] = ["thigh", "shin", "foot"];

impl Humanoid {
    /// `skin` gives each skin point's position at rest and its heaviest bone. The map comes first,
    /// then names, and the skeleton's shape decides what they leave open.
    pub(crate) fn find(
        skeleton: &Skeleton,
        skin: impl Iterator<Item = (Vec3, usize)>,
        map: &BoneMap,
    ) -> Result<Self> {
        let shape = Shape::new(skeleton, skin);
        let named = Named::new(skeleton, map, |bone| shape.carries_skin(bone))?;
        let at = |bone: usize| skeleton.rest().position(bone);

        let mut legs = match named.limbs(LEG) {
            Some(legs) => legs,
            None => named.corrected(LEG, shape.legs().ok_or_else(|| named.missing(LEG))?, at),
        };
        let across =
            (at(legs[0][0]) - at(legs[1][0]) + at(legs[0][2]) - at(legs[1][2])).with_y(0.0);
        let mut left = squared_up(across.try_normalize().ok_or_else(|| named.missing(LEG))?);
        let says_which_is_left = named.limbs(LEG).is_some();
        let ahead = shape.toes_ahead(legs.map(|leg| leg[2]), left.cross(Vec3::Y));
        if ahead == Some(false) || ahead.is_none() && !says_which_is_left && left.x < 0.0 {
            left = -left;
            legs.reverse();
        }

        let mut arms = match named.limbs(ARM) {
            Some(arms) => arms,
            None => {
                let found = shape.arms(legs.map(|leg| leg[0]), left);
                named.corrected(ARM, found.ok_or_else(|| named.missing(ARM))?, at)
            }
        };
        if (at(arms[0][2]) - at(arms[1][2])).dot(left) < 0.0 {
            arms.reverse();
        }

        let fork = shape.fork(arms[0][0], arms[1][0]);
        let hip_height = at(legs[0][0]).y;
        let chest = (named.mapped("chest"))
            .or(fork.filter(|&bone| at(bone).y > hip_height && shape.is_bone(bone)))
            .or_else(|| shape.highest_below(at(arms[0][0]).midpoint(at(arms[1][0]))))
            .ok_or_else(|| missing("chest"))?;
        let hips = (named.bone("hips"))
            .or_else(|| shape.fork(legs[0][0], legs[1][0]))
            .ok_or_else(|| missing("hips"))?;
        let head = (named.bone("head"))
            .or_else(|| shape.head(chest, arms.map(|arm| arm[0])))
            .ok_or_else(|| missing("head"))?;
        if (at(head) - at(hips)).normalize_or_zero().y < UPRIGHT {
            return Err(Error::input(
                "its head is not above its hips, so it is no upright humanoid",
            ));
        }
        let between = |low: usize, high: usize| {
            let above = skeleton.lineage(high).skip(1).take_while(move |&bone| bone != low);
            above.filter(move |&bone| at(bone).y > at(low).y).collect::<Vec<usize>>()
        };
        let back = between(hips, chest);
        let side = |index: usize| {
            let [upper_arm, forearm, hand] = arms[index];
            let [thigh, shin, foot] = legs[index];
            let own = |role: &str, near: usize| {
                let both = SIDE_NAMES.map(|side| named.bone(&format!("{side}_{role}")));
                let is_near = |&bone: &usize| {
                    let other = [arms, legs][usize::from(near == foot)][1 - index][2];
                    at(bone).distance(at(near)) < at(bone).distance(at(other))
                };
                both.into_iter().flatten().find(is_near)
            };
            let below_fork = skeleton.lineage(upper_arm).skip(1).take_while(|&b| Some(b) != fork);
            let clavicle = own("clavicle", hand).filter(|&bone| bone != upper_arm);
            let clavicle = clavicle.or(below_fork.last().filter(|_| fork == Some(chest)));
            let toes = own("toes", foot).or_else(|| shape.weighted_child(foot));
            Side { clavicle, upper_arm, forearm, hand, thigh, shin, foot, toes }
        };
        Ok(Self {
            hips,
            spine: named.mapped("spine").or(back.get(back.len() / 2).copied()).unwrap_or(chest),
            chest,
            neck: named.bone("neck").filter(|&neck| neck != head).or(between(chest, head).pop()),
            head,
            jaw: named.bone("jaw"),
            sides: [side(0), side(1)],
            up: Vec3::Y,
            forward: left.cross(Vec3::Y),
            left,
        })
    }

    /// For each bone, the region it moves and its index in [`sides`](Self::sides) if it has one.
    /// Twist bones, fingers and tails go with the bone they hang from.
    pub fn regions(&self, skeleton: &Skeleton) -> Vec<(Region, Option<usize>)> {
        let mut own = vec![None; skeleton.bones().len()];
        let trunk = [
            (Some(self.hips), Region::Hips),
            (Some(self.spine), Region::Waist),
            (Some(self.chest), Region::Chest),
            (self.neck, Region::Neck),
            (Some(self.head), Region::Head),
        ];
        for (bone, region) in trunk {
            bone.into_iter().for_each(|bone| own[bone] = Some((region, None)));
        }
        for (index, side) in self.sides.iter().enumerate() {
            let limbs = [
                (side.clavicle, Region::Clavicle),
                (Some(side.upper_arm), Region::UpperArm),
                (Some(side.forearm), Region::Forearm),
                (Some(side.hand), Region::Hand),
                (Some(side.thigh), Region::Thigh),
                (Some(side.shin), Region::Shin),
                (Some(side.foot), Region::Foot),
            ];
            for (bone, region) in limbs {
                bone.into_iter().for_each(|bone| own[bone] = Some((region, Some(index))));
            }
        }
        let inherited = |bone| skeleton.lineage(bone).find_map(|above| own[above]);
        (0..own.len()).map(|bone| inherited(bone).unwrap_or((Region::Hips, None))).collect()
    }
}

/// Snaps a direction that is all but an axis, so that a rig's rounding does not skew what is grown.
fn squared_up(direction: Vec3) -> Vec3 {
    const COSINE_OF_FIVE_DEGREES: f32 = 0.996;
    if direction.abs().max_element() > COSINE_OF_FIVE_DEGREES {
        direction.round()
    } else {
        direction
    }
}

fn missing(role: &str) -> Error {
    Error::input(format!(
        "no {} bone was found, by name or by the skeleton's shape; \
         if this is a humanoid, name it as `{role}` in the body's bone map",
        role.replace('_', " ")
    ))
}
