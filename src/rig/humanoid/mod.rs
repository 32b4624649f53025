//! A humanoid's bones and facing, found from names and the skeleton's shape.

mod named;
mod shape;

use std::collections::BTreeMap;

use glam::Vec3;

use super::Skeleton;
use crate::{Error, Result};
use named::NamedRoles;
pub(crate) use named::{all_roles, resolve_bone_map};
use shape::RigShape;

/// Bone names by role, for a rig that cannot be read unaided. The roles are `hips`, `spine`,
/// `chest`, `neck`, `head` and `jaw`, and with `left_` or `right_` in front `clavicle`,
/// `upper_arm`, `forearm`, `hand`, `thigh`, `shin`, `foot` and `toes`, and for each finger's first bone `thumb`,
/// `index`, `middle`, `ring` and `little`.
pub type BoneMap = BTreeMap<String, String>;

/// The index of the bone that has each role of a [`BoneMap`].
pub(crate) type RoleBones = BTreeMap<String, usize>;

/// The bones of one arm and one leg, as indices into the skeleton.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Side {
    /// The collarbone, if the rig has one.
    pub clavicle: Option<usize>,
    /// From the shoulder to the elbow.
    pub upper_arm: usize,
    /// From the elbow to the wrist.
    pub forearm: usize,
    /// The bone that starts at the wrist.
    pub hand: usize,
    /// From the hip to the knee.
    pub thigh: usize,
    /// From the knee to the ankle.
    pub shin: usize,
    /// The bone that starts at the ankle.
    pub foot: usize,
    /// The bone that starts at the ball of the foot, if the rig has one.
    pub toes: Option<usize>,
}

/// Which of a skeleton's bones is which, by index, and how the skeleton stands at rest.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Humanoid {
    /// The bone that the legs hang from.
    pub hips: usize,
    /// A bone between the hips and the chest, or the chest itself on a rig with nothing there.
    pub spine: usize,
    /// The bone that the arms hang from.
    pub chest: usize,
    /// The bone between the chest and the head, if the rig has one.
    pub neck: Option<usize>,
    /// The bone that moves the skull.
    pub head: usize,
    /// The lower jaw, if the rig names one.
    pub jaw: Option<usize>,
    /// The body's own left, then its right.
    pub sides: [Side; 2],
    /// The unit direction in the world from the feet to the head, which is always +Y.
    pub up: Vec3,
    /// The unit direction in the world that the body faces.
    pub forward: Vec3,
    /// The unit direction in the world toward the body's own left.
    pub left: Vec3,
}

/// The part of a humanoid that a bone moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Region {
    /// The skull and the face, with the jaw.
    Head,
    /// Between the chest and the head.
    Neck,
    /// The upper trunk, which the arms hang from.
    Chest,
    /// The trunk between the hips and the chest.
    Waist,
    /// The pelvis, and any bone that belongs to no other region.
    Hips,
    /// The collarbone and the top of the shoulder.
    Clavicle,
    /// From the shoulder to the elbow.
    UpperArm,
    /// From the elbow to the wrist.
    Forearm,
    /// The hand and its fingers.
    Hand,
    /// From the hip to the knee.
    Thigh,
    /// From the knee to the ankle.
    Shin,
    /// The foot and its toes.
    Foot,
}

/// The least sine of the slope from the hips to the head. A hunched back is steeper than this, and
/// a fox is not.
const MIN_UPRIGHT_SINE: f32 = 0.6;

pub(super) const SIDE_NAMES: [&str; 2] = ["left", "right"];
pub(super) const FINGER_NAMES: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];
const ARM: [&str; 3] = ["upper_arm", "forearm", "hand"];
const LEG: [&str; 3] = ["thigh", "shin", "foot"];

impl Humanoid {
    /// Finds each role's bone. The user's map comes first, then the file's own, then the bones'
    /// names, and the skeleton's shape decides what those leave open. `skin` gives each skin point's position at rest and its
    /// heaviest bone.
    pub(crate) fn find(
        skeleton: &Skeleton,
        skin: impl Iterator<Item = (Vec3, usize)>,
        map: &BoneMap,
    ) -> Result<Self> {
        let shape = RigShape::new(skeleton, skin);
        let named = NamedRoles::new(skeleton, map, |bone| shape.carries_skin(bone))?;
        let at = |bone: usize| skeleton.rest().position(bone);

        // The legs. Each limb is three bones from the trunk outward, and the left limb comes first.
        let mut legs = match named.limbs(LEG) {
            Some(legs) => legs,
            None => named.corrected(LEG, shape.legs().ok_or_else(|| named.missing(LEG))?, at),
        };
        // A rig with no skin may rest in mid-stride, so there the feet and the hands tell nothing.
        let across_limbs = |[first, second]: [[usize; 3]; 2]| {
            let roots = at(first[0]) - at(second[0]);
            let tips = at(first[2]) - at(second[2]);
            if shape.has_skin || roots == Vec3::ZERO { roots + tips } else { roots }
        };
        let across = across_limbs(legs).with_y(0.0);
        let mut left = squared_up(across.try_normalize().ok_or_else(|| named.missing(LEG))?);
        // The toes say which way is forward, and so which leg is the left. Where they do not, the
        // names do, and failing those the body is taken to face +Z.
        let says_which_is_left = named.limbs(LEG).is_some();
        // In mid-stride a toe may trail, so with no skin the names win.
        let ahead = shape.toes_ahead(legs.map(|leg| leg[2]), left.cross(Vec3::Y));
        let ahead = ahead.filter(|_| shape.has_skin || !says_which_is_left);
        if ahead == Some(false) || ahead.is_none() && !says_which_is_left && left.x < 0.0 {
            left = -left;
            legs.reverse();
        }

        // The arms, sorted into left and right by where they are.
        let mut arms = match named.limbs(ARM) {
            Some(arms) => arms,
            None => {
                let found = shape.arms(legs.map(|leg| leg[0]), left);
                named.corrected(ARM, found.ok_or_else(|| named.missing(ARM))?, at)
            }
        };
        if across_limbs(arms).dot(left) < 0.0 {
            arms.reverse();
        }

        // The trunk and the head.
        // A 3ds Max biped hangs its arms from its neck.
        let fork = skeleton.fork(arms[0][0], arms[1][0]);
        let is_neck = fork.is_some() && fork == named.bone("neck");
        let trunk_top =
            if is_neck { fork.and_then(|neck| skeleton.bones()[neck].parent) } else { fork };
        let hip_height = at(legs[0][0]).y;
        let chest = (named.mapped("chest"))
            .or(trunk_top.filter(|&bone| at(bone).y > hip_height && shape.is_bone(bone)))
            .or_else(|| shape.highest_below(at(arms[0][0]).midpoint(at(arms[1][0]))))
            .ok_or_else(|| missing("chest"))?;
        // Legs that hang from a root on the floor do not make that root the hips.
        let crotch = at(legs[0][0]).midpoint(at(legs[1][0]));
        let knee_height = at(legs[0][1]).y;
        let hips = (named.bone("hips"))
            .or(skeleton.fork(legs[0][0], legs[1][0]).filter(|&fork| at(fork).y > knee_height))
            .or_else(|| shape.nearest_on_back(chest, crotch))
            .ok_or_else(|| missing("hips"))?;
        let head = (named.bone("head"))
            .or_else(|| shape.head(chest, arms.map(|arm| arm[0])))
            .ok_or_else(|| missing("head"))?;
        if (at(head) - at(hips)).normalize_or_zero().y < MIN_UPRIGHT_SINE {
            return Err(Error::input(
                "its head is not above its hips, so it is no upright humanoid",
            ));
        }

        // The optional bones, most of which lie between those that are known now.
        let between = |low: usize, high: usize| {
            let above = skeleton.lineage(high).skip(1).take_while(move |&bone| bone != low);
            above.filter(move |&bone| at(bone).y > at(low).y).collect::<Vec<usize>>()
        };
        let back = between(hips, chest);
        let side = |index: usize| {
            let [upper_arm, forearm, hand] = arms[index];
            let [thigh, shin, foot] = legs[index];
            // A rig may have its sides' names swapped, so this takes the bone of either name that
            // is on this side's limb, or else is nearer this side's hand or foot than the other's.
            let own = |role: &str, near: usize| {
                let both = SIDE_NAMES.map(|side| named.bone(&format!("{side}_{role}")));
                let is_near = |&bone: &usize| {
                    let other = [arms, legs][usize::from(near == foot)][1 - index][2];
                    at(bone).distance(at(near)) < at(bone).distance(at(other))
                };
                let is_on_limb = |&bone: &usize| {
                    skeleton.is_within(near, bone) || skeleton.is_within(bone, near)
                };
                let mut both = both.into_iter().flatten();
                both.clone().find(is_on_limb).or_else(|| both.find(is_near))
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

    /// Finds each role's bone in a skeleton that has no skin, as that of a clip or a piece.
    pub(crate) fn of_bones(skeleton: &Skeleton) -> Result<Self> {
        Self::find(skeleton, std::iter::empty(), &BoneMap::new())
    }

    /// The bone of each role that is filled, with any fingers that the skeleton declares.
    pub(crate) fn roles(&self, skeleton: &Skeleton) -> RoleBones {
        let mut roles = skeleton.declared_roles().clone();
        let centre = [
            ("hips", Some(self.hips)),
            ("spine", Some(self.spine)),
            ("chest", Some(self.chest)),
            ("neck", self.neck),
            ("head", Some(self.head)),
            ("jaw", self.jaw),
        ];
        for (role, bone) in centre {
            roles.extend(bone.map(|bone| (role.to_owned(), bone)));
        }
        for (side, side_name) in self.sides.iter().zip(SIDE_NAMES) {
            let limbs = [
                ("clavicle", side.clavicle),
                ("upper_arm", Some(side.upper_arm)),
                ("forearm", Some(side.forearm)),
                ("hand", Some(side.hand)),
                ("thigh", Some(side.thigh)),
                ("shin", Some(side.shin)),
                ("foot", Some(side.foot)),
                ("toes", side.toes),
            ];
            for (role, bone) in limbs {
                roles.extend(bone.map(|bone| (format!("{side_name}_{role}"), bone)));
            }
        }
        roles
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
            if let Some(bone) = bone {
                own[bone] = Some((region, None));
            }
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
                if let Some(bone) = bone {
                    own[bone] = Some((region, Some(index)));
                }
            }
        }
        let inherited = |bone| skeleton.lineage(bone).find_map(|above| own[above]);
        (0..own.len()).map(|bone| inherited(bone).unwrap_or((Region::Hips, None))).collect()
    }
}

/// The roles of a piece's skeleton, which may be a whole humanoid's or only some of its bones.
pub(crate) fn roles_as_far_as_known(skeleton: &Skeleton) -> RoleBones {
    match Humanoid::of_bones(skeleton) {
        Ok(humanoid) => humanoid.roles(skeleton),
        Err(_) => {
            NamedRoles::new(skeleton, &BoneMap::new(), |bone| skeleton.bones()[bone].is_joint)
                .map(NamedRoles::into_roles)
                .unwrap_or_default()
        }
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

/// The error for a role that no bone was found for.
fn missing(role: &str) -> Error {
    Error::input(format!(
        "no {} bone was found, by name or by the skeleton's shape; \
         if this is a humanoid, name it as `{role}` in its bone map",
        role.replace('_', " ")
    ))
}
