//! A humanoid apart from its rig's conventions: what lets one rig take another's pose.
//!
//! A [`PartMap`] says which bone is which part of a person, and `frames` how each rests against a
//! standard T-pose. A [`Posture`] is a pose from that T, so it can be read off one rig and given to
//! another. A part's *motion* is the rigid transform from the world at rest to the posed world.

mod fingers;
mod flesh;
mod frames;
mod parts;
mod posture;
mod recorder;

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use super::humanoid::RoleBones;
use super::{Skeleton, Transform};
use flesh::Flesh;
pub(super) use frames::{Joints, outward, swung, upright_frame};
pub(crate) use parts::with_fingers_by_name;
pub(super) use parts::{Limb, Link, Part, PartMap};
pub(super) use posture::Posture;
pub(super) use recorder::Recorder;

/// A rig with no skin stands on the origin if its ankles are above it by less than this many leg
/// lengths. Motion capture has its hips there instead, and says nothing of the floor.
const MAX_ANKLE_HEIGHT: f32 = 0.45;

/// A twist helper turns by at most this many radians, so that it cannot spin round when its limb
/// swings far.
const MAX_TWIST: f32 = FRAC_PI_2;

/// One humanoid rig, measured at rest.
#[derive(Debug, Clone)]
pub(crate) struct Anatomy {
    pub(super) parts: PartMap,
    /// For each link, the rotation from the standard pose to the rest.
    pub(super) frames: Vec<Quat>,
    /// For each link, where its bone starts at rest.
    pub(super) joints: Vec<Vec3>,
    /// For each link, the room that it takes up.
    pub(super) flesh: Vec<Flesh>,
    /// The quarter turns from the standard pose's world to the rig's.
    pub(super) facing: Quat,
    /// The mean length of a thigh and a shin together, which is never zero.
    pub(super) leg_length: f32,
    /// The point half way between the hip joints at rest.
    pub(super) crotch: Vec3,
    /// The height of the floor, if the rig's rest tells it.
    pub(super) floor: Option<f32>,
}

impl Anatomy {
    /// Measures a rig, given the bone of each of a whole humanoid's roles. `skin` gives each skin
    /// point's position at rest and its heaviest bone, and may be empty. None if the legs have no
    /// length.
    pub fn new(
        skeleton: &Skeleton,
        roles: &RoleBones,
        skin: impl Iterator<Item = (Vec3, usize)>,
    ) -> Option<Self> {
        let mut parts = PartMap::new(skeleton, roles);
        let skin_of_links = share_out_skin(skeleton, &mut parts, skin);
        let frames = frames::rest_frames(skeleton, &parts);
        let at = Joints { skeleton, parts: &parts };
        let mut leg_length = 0.0;
        for side in 0..2 {
            for limb in [Limb::Thigh, Limb::Shin] {
                leg_length += at.length(Part::limb(side, limb))?.length() / 2.0;
            }
        }
        if !leg_length.is_normal() {
            return None;
        }

        let is_foot =
            |link: &Link| matches!(link.part, Part::Limb { limb: Limb::Foot | Limb::Toes, .. });
        let foot_skin = parts.links().iter().zip(&skin_of_links).filter(|(link, _)| is_foot(link));
        let soles = foot_skin.flat_map(|(_, skin)| skin).map(|point| point.y).reduce(f32::min);
        let ankle_height = at.between(Limb::Foot)?.y / leg_length;
        let floor = soles.or((0.0..MAX_ANKLE_HEIGHT).contains(&ankle_height).then_some(0.0));

        let mut flesh = Vec::new();
        for ((link, skin), &frame) in parts.links().iter().zip(&skin_of_links).zip(&frames) {
            flesh.push(match skin[..] {
                [] if is_foot(link) && soles.is_some() => Flesh::default(),
                [] => Flesh::supposed(&at, link.part, frame, leg_length, floor).unwrap_or_default(),
                _ => Flesh::of_skin(skin, frame),
            });
        }
        let left = at.across(Limb::Thigh)?;
        let quarter_turns = ((-left.z).atan2(left.x) / FRAC_PI_2).round();
        Some(Self {
            joints: parts.links().iter().map(|link| skeleton.rest().position(link.bone)).collect(),
            facing: Quat::from_rotation_y(quarter_turns * FRAC_PI_2),
            crotch: at.between(Limb::Thigh)?,
            parts,
            frames,
            flesh,
            leg_length,
            floor,
        })
    }

    /// The posture that some motions, one for each link, put this rig in.
    pub(super) fn posture(&self, motions: &[Affine3A]) -> Posture {
        let mut posture = Posture::default();
        for ((link, &motion), &frame) in self.parts.links().iter().zip(motions).zip(&self.frames) {
            let turn = self.facing.inverse() * Transform::from_affine(motion).rotation * frame;
            posture.set(link.part, turn);
        }
        posture
    }

    /// The motion of each link that puts this rig in a posture, with its crotch where it rests. A part
    /// that the posture leaves out moves with the one that it is joined to.
    pub(super) fn motions(&self, posture: &Posture) -> Vec<Affine3A> {
        let mut turns: Vec<Quat> = Vec::new();
        let mut motions: Vec<Affine3A> = Vec::new();
        for (index, link) in self.parts.links().iter().enumerate() {
            let above = link.parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
            let turn = match link.part {
                Part::Twist { along } => self.helper_turn(link, along, &turns),
                Part::Loose => None,
                part => {
                    posture.turn(part).map(|turn| self.facing * turn * self.frames[index].inverse())
                }
            };
            let turn = turn.unwrap_or(above).normalize();
            let (pivot, carried) = match link.parent {
                Some(parent) => {
                    (self.joints[index], motions[parent].transform_point3(self.joints[index]))
                }
                None => (self.crotch, self.crotch),
            };
            turns.push(turn);
            motions.push(Affine3A::from_rotation_translation(turn, carried - turn * pivot));
        }
        motions
    }

    /// The turn of a twist helper, given those of the links before it. Skin on a forearm or a shin
    /// twists more the nearer it is to the hand or the foot, and skin on an upper arm or a thigh twists
    /// less the nearer it is to the trunk.
    fn helper_turn(&self, helper: &Link, along: f32, turns: &[Quat]) -> Option<Quat> {
        let limb = helper.parent?;
        let link = self.parts.links()[limb];
        let end = self.parts.find(link.part.end()?)?;
        let axis = (self.joints[end] - self.joints[limb]).try_normalize()?;
        let twist_between = |upper: usize, lower: usize| {
            let relative = turns[upper].inverse() * turns[lower];
            let angle = 2.0 * (relative.xyz().dot(axis) / relative.w).atan();
            if angle.is_nan() { 0.0 } else { angle.clamp(-MAX_TWIST, MAX_TWIST) }
        };
        let angle = match link.part {
            Part::Limb { limb: Limb::Forearm | Limb::Shin, .. } => along * twist_between(limb, end),
            _ => (along - 1.0) * twist_between(link.parent?, limb),
        };
        Some(turns[limb] * Quat::from_axis_angle(axis, angle))
    }

    /// The height of the lowest point of each [`Zone`], given each link's motion.
    pub(super) fn lowest(&self, motions: &[Affine3A]) -> [f32; Zone::COUNT] {
        let mut lowest = [f32::INFINITY; Zone::COUNT];
        for (link, &motion) in motions.iter().enumerate() {
            let zone = self.zone(link) as usize;
            lowest[zone] = lowest[zone].min(self.flesh[link].lowest(motion));
        }
        lowest
    }

    /// The height that the rig stands at: its floor, or else where its soles rest.
    pub(super) fn ground(&self) -> f32 {
        let at_rest = || self.lowest(&vec![Affine3A::IDENTITY; self.joints.len()]);
        self.floor.unwrap_or_else(|| at_rest()[Zone::Feet as usize])
    }

    /// The side and the bone of the limb that a link belongs to, with fingers counted as the hand.
    pub(super) fn limb_of(&self, link: usize) -> Option<(usize, Limb)> {
        let Link { part, parent, .. } = self.parts.links()[link];
        match part {
            Part::Limb { side, limb } => Some((side, limb)),
            Part::Back(_) | Part::Neck(_) => None,
            Part::Finger { .. } | Part::Twist { .. } | Part::Loose => self.limb_of(parent?),
        }
    }

    fn zone(&self, link: usize) -> Zone {
        match (self.limb_of(link), self.parts.links()[link].part) {
            (Some((_, Limb::Foot | Limb::Toes)), _) => Zone::Feet,
            (Some((_, Limb::Thigh | Limb::Shin)), _) => Zone::Legs,
            (Some(_), _) => Zone::Arms,
            (None, Part::Neck(_)) => Zone::Head,
            (None, _) => Zone::Trunk,
        }
    }
}

/// The parts of a figure that can each be what it rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Zone {
    Feet,
    Legs,
    Trunk,
    Arms,
    Head,
}

impl Zone {
    pub const COUNT: usize = 5;
}

/// The points of skin on each link. A bone that has skin and hangs from no link first gets a link of
/// its own, joined to the nearest. Tails and wings hang from the back but are not its flesh.
fn share_out_skin(
    skeleton: &Skeleton,
    parts: &mut PartMap,
    skin: impl Iterator<Item = (Vec3, usize)>,
) -> Vec<Vec<Vec3>> {
    let mut skin_of_bones = vec![Vec::new(); skeleton.bones().len()];
    for (position, bone) in skin {
        skin_of_bones[bone].push(position);
    }
    let mut skin_of_links = vec![Vec::new(); parts.links().len()];
    for (bone, skin) in skin_of_bones.into_iter().enumerate().filter(|(_, skin)| !skin.is_empty()) {
        if let Some(link) = parts.link_above(skeleton, bone) {
            let Link { bone: own, part, .. } = parts.links()[link];
            if own == bone || !matches!(part, Part::Back(_)) {
                skin_of_links[link].extend(skin);
            }
        } else if !parts.links().iter().any(|link| skeleton.is_within(link.bone, bone)) {
            let middle = skin.iter().sum::<Vec3>() / skin.len() as f32;
            let gap =
                |&link: &usize| skeleton.rest().position(parts.links()[link].bone).distance(middle);
            let nearest = (0..parts.links().len()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            parts.push(bone, Part::Loose, nearest);
            skin_of_links.push(Vec::new());
        }
    }
    skin_of_links
}
