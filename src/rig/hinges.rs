//! The joints that cloth folds at, found from any skeleton's shape, and how far a pose turns them.
//!
//! `assets/godot` repeats this in GDScript: change both together.

use std::f32::consts::PI;

use glam::{Mat3A, Quat, Vec2, Vec3};

use super::{Pose, Skeleton};

/// A bone is sturdy when it is this many metres, on a 1.8 m body, from its parent's head to the
/// furthest tip below it. A hand's is; a finger's, a jaw's or a twist helper's is not.
const STURDY_CHAIN: f32 = 0.235;
/// Bones whose heads are closer than this, in metres on a 1.8 m body, give no direction.
const SHORTEST_BONE: f32 = 0.01;
/// The hub is the mean of the long bones' heads that lie within this many metres of the highest.
const HUB_BAND: f32 = 0.06;
/// The hub is then raised this many metres, into the neck, so that no wrinkles centre on the
/// breastbone.
const HUB_LIFT: f32 = 0.1;
/// Cloth takes up a turn of this many radians with no fold. The slack also keeps the rest pose
/// exactly smooth.
const SLACK: f32 = 3.0 * PI / 180.0;
/// The bend and the twist past the slack, in radians, that fill a channel.
const FULL_BEND: f32 = 75.0 * PI / 180.0;
const FULL_TWIST: f32 = 55.0 * PI / 180.0;

/// A sturdy bone at rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Strut {
    /// Where the bone starts, in the world.
    pub head: Vec3,
    /// The unit direction toward the bone's children.
    pub axis: Vec3,
    pub length: f32,
    /// The nearest sturdy bone above this one.
    pub parent: Option<usize>,
}

impl Strut {
    /// The unit direction from the nearest place on the bone to a point.
    pub fn away(&self, point: Vec3) -> Vec3 {
        let along = (point - self.head).dot(self.axis).clamp(0.0, self.length);
        (point - self.head - self.axis * along).normalize_or_zero()
    }
}

/// The sturdy bones of a skeleton: what is left without its fingers, helpers and plain nodes.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    /// For each bone of the skeleton, its strut if the bone is sturdy.
    pub struts: Vec<Option<Strut>>,
    /// For each bone, the nearest sturdy one in its lineage.
    pub owners: Vec<Option<usize>>,
    /// A position in the neck. Every limb, and the trunk, runs away from here.
    pub hub: Vec3,
    /// The world axis that the skeleton is flattest along, so that no limb points that way.
    pub front: Vec3,
}

impl Frame {
    /// `scale` is the body's height over 1.8 m.
    pub fn new(skeleton: &Skeleton, scale: f32) -> Self {
        let bones = skeleton.bones();
        let at = |bone| skeleton.rest().position(bone);
        let joints = || (0..bones.len()).filter(|&bone| bones[bone].is_joint);
        let above = |bone| skeleton.lineage(bone).skip(1).find(|&up| bones[up].is_joint);
        let link = |bone| above(bone).map_or(Vec3::ZERO, |up| at(bone) - at(up));

        // Tips first: the longest chain below each bone, and the mean offset to its children, each
        // weighted by the length of its own chain.
        let mut chains = vec![0.0_f32; bones.len()];
        let mut offset_sums = vec![Vec3::ZERO; bones.len()];
        let mut weight_sums = vec![f32::MIN_POSITIVE; bones.len()];
        for bone in joints().rev() {
            let Some(up) = above(bone) else { continue };
            let chain = chains[bone] + link(bone).length();
            chains[up] = chains[up].max(chain);
            offset_sums[up] += link(bone) * chain;
            weight_sums[up] += chain;
        }

        // Roots first: which bones are sturdy, and which sturdy bone each of the others belongs to.
        let mut struts = vec![None; bones.len()];
        let mut owners = vec![None; bones.len()];
        for bone in 0..bones.len() {
            let parent = bones[bone].parent.and_then(|up| owners[up]);
            owners[bone] = parent;
            if bones[bone].is_joint && chains[bone] + link(bone).length() >= STURDY_CHAIN * scale {
                let own = offset_sums[bone] / weight_sums[bone];
                let line = if own.length() < SHORTEST_BONE * scale { link(bone) } else { own };
                let axis = line.normalize_or(Vec3::Y);
                struts[bone] = Some(Strut { head: at(bone), axis, length: own.length(), parent });
                owners[bone] = Some(bone);
            }
        }

        // The hub and the front come from where the long bones start.
        let long: Vec<Vec3> =
            joints().filter(|&bone| chains[bone] >= STURDY_CHAIN * scale).map(at).collect();
        let bounds = crate::geometry::Bounds::of(long.iter().copied());
        let top = long.iter().filter(|head| head.y >= bounds.max.y - HUB_BAND * scale);
        let hub =
            top.clone().sum::<Vec3>() / top.count().max(1) as f32 + Vec3::Y * (HUB_LIFT * scale);
        let front = if bounds.size().x < bounds.size().z { Vec3::X } else { Vec3::Z };
        Self { struts, owners, hub, front }
    }

    /// Whether `upper` is `lower` or a sturdy bone above it.
    pub fn holds(&self, upper: usize, lower: usize) -> bool {
        std::iter::successors(Some(lower), |&bone| self.struts[bone]?.parent)
            .any(|bone| bone == upper)
    }
}

/// Where one sturdy bone turns on another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Hinge {
    pub bone: usize,
    parent: usize,
    /// Turns the world at rest into the hinge's space, whose Z is the bone's axis.
    pub hinge_from_world: Mat3A,
    hinge_from_parent: Mat3A,
    bone_from_hinge: Mat3A,
}

impl Hinge {
    pub fn new(skeleton: &Skeleton, bone: usize, parent: usize, axis: Vec3) -> Self {
        let world_from = |bone: usize| skeleton.rest().world_from_bone[bone].matrix3;
        let across = axis.any_orthonormal_vector();
        let world_from_hinge =
            Mat3A::from_cols(across.into(), axis.cross(across).into(), axis.into());
        Self {
            bone,
            parent,
            hinge_from_world: world_from_hinge.transpose(),
            hinge_from_parent: world_from_hinge.transpose() * world_from(parent),
            bone_from_hinge: world_from(bone).inverse() * world_from_hinge,
        }
    }

    /// How far a pose has turned the joint from rest. X and Y are the way the bone leans, and Z is
    /// its right-handed twist. A length of 1 fills a wrinkle channel.
    pub fn turn(&self, pose: &Pose) -> Vec3 {
        let [parent, bone] =
            [self.parent, self.bone].map(|index| pose.world_from_bone[index].matrix3);
        let turned = self.hinge_from_parent * parent.inverse() * bone * self.bone_from_hinge;
        let axis = Vec3::from(turned.z_axis);
        // A bone scaled to nothing has no turn.
        let Some(axis) = axis.try_normalize() else { return Vec3::ZERO };
        let unswung = Quat::from_rotation_arc(axis, Vec3::Z) * turned.x_axis;
        let past_slack = |angle: f32| (angle.abs() - SLACK).max(0.0).copysign(angle);
        let bend = past_slack(axis.truncate().length().atan2(axis.z)) / FULL_BEND;
        let twist = past_slack(unswung.y.atan2(unswung.x)) / FULL_TWIST;
        (axis.truncate().normalize_or(Vec2::X) * bend).extend(twist)
    }
}
