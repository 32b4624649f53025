//! The joints that cloth folds at, found from any skeleton's shape, and how far a pose turns them.
//!
//! `assets/godot` repeats this in GDScript: change both together.

use std::f32::consts::PI;

use glam::{Mat3A, Quat, Vec2, Vec3};

use super::{Pose, Skeleton};

/// A bone is sturdy when it is this many metres, on a 1.8 m body, from its parent's head to the
/// furthest tip below it. A hand's is; a finger's, a jaw's or a twist helper's is not.
const STURDY_CHAIN: f32 = 0.235;
/// Bones whose heads are closer than this give no direction.
const SHORTEST_BONE: f32 = 0.01;
/// The hub lies among the long bones that start within this of the highest.
const HUB_BAND: f32 = 0.06;
/// It is then raised this far, into the neck, so that no rings centre on the breastbone.
const HUB_LIFT: f32 = 0.1;
/// Cloth takes up this many radians with no fold. It also keeps the rest pose exactly smooth.
const SLACK: f32 = 3.0 * PI / 180.0;
/// The bend and the twist past the slack, in radians, that fill a channel.
const FULL_BEND: f32 = 75.0 * PI / 180.0;
const FULL_TWIST: f32 = 55.0 * PI / 180.0;

/// A sturdy bone at rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Strut {
    pub head: Vec3,
    /// Of unit length, toward its children.
    pub axis: Vec3,
    pub length: f32,
    /// The sturdy bone above it.
    pub parent: Option<usize>,
}

impl Strut {
    /// The unit direction from the nearest place on the bone to a point.
    pub fn away(&self, point: Vec3) -> Vec3 {
        let along = (point - self.head).dot(self.axis).clamp(0.0, self.length);
        (point - self.head - self.axis * along).normalize_or_zero()
    }
}

/// A skeleton less its fingers, helpers and plain nodes.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    /// For each bone, if it is sturdy.
    pub struts: Vec<Option<Strut>>,
    /// For each bone, the nearest sturdy one in its lineage.
    pub owners: Vec<Option<usize>>,
    /// In the neck. Every limb, and the trunk, runs away from here.
    pub hub: Vec3,
    /// The world axis that the skeleton is flattest along, so that no limb points that way.
    pub front: Vec3,
}

impl Frame {
    pub fn new(skeleton: &Skeleton, scale: f32) -> Self {
        let bones = skeleton.bones();
        let at = |bone| skeleton.rest().position(bone);
        let joints = || (0..bones.len()).filter(|&bone| bones[bone].is_joint);
        let above = |bone| skeleton.lineage(bone).skip(1).find(|&up| bones[up].is_joint);
        let link = |bone| above(bone).map_or(Vec3::ZERO, |up| at(bone) - at(up));

        // Tips first: the longest chain below each bone, and its children weighed by theirs.
        let mut chains = vec![0.0_f32; bones.len()];
        let mut toward = vec![(Vec3::ZERO, f32::MIN_POSITIVE); bones.len()];
        for (bone, up) in joints().rev().filter_map(|bone| Some((bone, above(bone)?))) {
            let chain = chains[bone] + link(bone).length();
            chains[up] = chains[up].max(chain);
            toward[up] = (toward[up].0 + link(bone) * chain, toward[up].1 + chain);
        }

        let mut struts = vec![None; bones.len()];
        let mut owners = vec![None; bones.len()];
        for bone in 0..bones.len() {
            let parent = bones[bone].parent.and_then(|up| owners[up]);
            owners[bone] = parent;
            if bones[bone].is_joint && chains[bone] + link(bone).length() >= STURDY_CHAIN * scale {
                let own = toward[bone].0 / toward[bone].1;
                let line = if own.length() < SHORTEST_BONE * scale { link(bone) } else { own };
                let axis = line.normalize_or(Vec3::Y);
                struts[bone] = Some(Strut { head: at(bone), axis, length: own.length(), parent });
                owners[bone] = Some(bone);
            }
        }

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
        std::iter::successors(Some(lower), |&bone| self.struts[bone]?.parent).any(|it| it == upper)
    }
}

/// Where one sturdy bone turns on another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Hinge {
    pub bone: usize,
    parent: usize,
    /// At rest. The hinge's Z is the bone's axis.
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

    /// In X and Y the way the bone leans, and in Z its right-handed twist, since the rest pose.
    /// A length of 1 fills a channel.
    pub fn turn(&self, pose: &Pose) -> Vec3 {
        let [parent, bone] = [self.parent, self.bone].map(|it| pose.world_from_bone[it].matrix3);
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
