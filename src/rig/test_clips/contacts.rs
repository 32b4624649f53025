//! Whether a pose puts a limb through the body.

use glam::Affine3A;

use super::angles::{Angles, Pair};
use crate::rig::anatomy::{Anatomy, Limb};

/// Flesh gives this far, in leg lengths, where two parts press together: 17 mm on a person.
const GIVE: f32 = 0.02;

/// Two links that must stay out of each other.
struct Contact {
    /// The link on a limb.
    moving: usize,
    obstacle: usize,
    /// How deep they may meet: as deep as they do in a T-pose, and the [`GIVE`].
    allowed: f32,
}

/// Everything that one pair of limbs could run into.
pub(super) struct Contacts<'a> {
    anatomy: &'a Anatomy,
    contacts: Vec<Contact>,
}

impl<'a> Contacts<'a> {
    pub fn new(anatomy: &'a Anatomy, pair: Pair) -> Self {
        let in_t_pose = anatomy.motions(&Angles::default().posture());
        let mut contacts = Vec::new();
        for moving in 0..in_t_pose.len() {
            for obstacle in (0..in_t_pose.len()).filter(|&at| can_meet(anatomy, pair, moving, at)) {
                let resting = depth(anatomy, &in_t_pose, moving, obstacle);
                contacts.push(Contact {
                    moving,
                    obstacle,
                    allowed: resting + GIVE * anatomy.leg_length,
                });
            }
        }
        Self { anatomy, contacts }
    }

    pub fn is_clear(&self, angles: &Angles) -> bool {
        let motions = self.anatomy.motions(&angles.posture());
        self.contacts.iter().all(|contact| {
            depth(self.anatomy, &motions, contact.moving, contact.obstacle) <= contact.allowed
        })
    }
}

/// Whether one link is on a limb of the `pair`, and another is something that it must keep out of.
/// Parts that are joined fold into each other, as real flesh does, so they are left out.
fn can_meet(anatomy: &Anatomy, pair: Pair, moving: usize, obstacle: usize) -> bool {
    let Some((side, limb)) = anatomy.limb_of(moving) else { return false };
    let other = anatomy.limb_of(obstacle);
    match (pair, limb) {
        (Pair::Arms, Limb::Forearm | Limb::Hand) => {
            other.is_none_or(|(other_side, other)| other_side != side || Limb::LEG.contains(&other))
        }
        (Pair::Legs, Limb::Shin | Limb::Foot | Limb::Toes) => {
            other.is_none_or(|(other_side, other)| {
                Limb::LEG.contains(&other)
                    && (other_side != side || other == Limb::Thigh && limb != Limb::Shin)
            })
        }
        _ => false,
    }
}

/// How deep the flesh of one link is in that of another.
fn depth(anatomy: &Anatomy, motions: &[Affine3A], moving: usize, obstacle: usize) -> f32 {
    let obstacle_from_moving = motions[obstacle].inverse() * motions[moving];
    let points = anatomy.flesh[moving].points.iter();
    let depth_of =
        |&point| anatomy.flesh[obstacle].depth_of(obstacle_from_moving.transform_point3(point));
    points.map(depth_of).fold(0.0, f32::max)
}
