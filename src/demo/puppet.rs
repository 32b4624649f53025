//! Turns an animator's controls into a pose of any of the cast. Feet are placed and legs solved to
//! reach them, so that they stay planted whatever the proportions.

use glam::{EulerRot, Mat3, Quat, Vec3};

use super::bones::MIRROR;
use super::controls::{Controls, Values};
use super::table::Proportions;
use crate::outfit::Model;
use crate::rig::{Pose, Skeleton};

/// A limb is never pulled quite straight: there its middle joint would snap.
const LONGEST_REACH: f32 = 0.998;

/// The share of an arm's rise above the A-pose that the collarbone takes.
const SHRUG: f32 = 0.3;

/// The share of an arm's rise by which the collarbone rolls back when the arm rises in front.
/// Without this the shoulder's skin is wrung thin.
const SHOULDER_ROLL: f32 = 0.5;

/// The share of an arm's forward reach that the collarbone takes, in radians.
const SHOULDER_REACH: f32 = 0.22;

/// Degrees that a finger's two joints bend in a fist.
const FIST: [f32; 2] = [74.0, 96.0];

/// One in this many vertices of the trunk and the head is tested against the floor.
const FLOOR_SAMPLING: usize = 5;

/// One body's skeleton, with what posing it needs to know of its proportions.
pub(super) struct Puppet<'a> {
    skeleton: &'a Skeleton,
    /// Takes X along the left arm at rest, and Y out of the back of the hand.
    arm_axes: Quat,
    proportions: &'a Proportions,
    leg_length: f32,
    /// Points of the trunk and head, each relative to its bone.
    trunk: Vec<(usize, Vec3)>,
}

/// One side of the body. Limbs are posed as the left one and mirrored.
#[derive(Clone, Copy)]
struct Side {
    is_right: bool,
}

impl Side {
    const BOTH: [Self; 2] = [Self { is_right: false }, Self { is_right: true }];

    /// A rotation of the left side, as this side makes it.
    fn turn(self, left: Quat) -> Quat {
        if self.is_right { Quat::from_xyzw(left.x, -left.y, -left.z, left.w) } else { left }
    }

    /// A position on the left side, as it is on this side.
    fn point(self, left: Vec3) -> Vec3 {
        if self.is_right { left * MIRROR } else { left }
    }
}

impl<'a> Puppet<'a> {
    pub fn new(model: &'a Model, arm_axes: Quat, proportions: &'a Proportions) -> Self {
        let skeleton = &model.skeleton;
        let mut puppet =
            Self { skeleton, arm_axes, proportions, leg_length: 0.0, trunk: Vec::new() };
        let rest = |name| skeleton.rest().position(puppet.bone(name));
        puppet.leg_length = rest("LeftUpperLeg").distance(rest("LeftFoot"));
        let trunk = ["Hips", "Spine", "Chest", "UpperChest", "Head"].map(|name| puppet.bone(name));
        for mesh in &model.meshes {
            for (vertex, &at) in mesh.positions.iter().enumerate().step_by(FLOOR_SAMPLING) {
                let bone = mesh.skin.bone_weights(vertex).heaviest().filter(|b| trunk.contains(b));
                if let Some(bone) = bone {
                    puppet.trunk.push((bone, at - skeleton.rest().position(bone)));
                }
            }
        }
        puppet
    }

    fn bone(&self, name: &str) -> usize {
        self.skeleton.find(name).unwrap_or_else(|| panic!("the cast has no bone {name}"))
    }

    fn limb(&self, side: Side, name: &str) -> usize {
        self.bone(&[if side.is_right { "Right" } else { "Left" }, name].concat())
    }

    /// A control's first three numbers, which are percentages of the leg's length, in metres.
    fn offset(&self, [x, y, z, ..]: Values) -> Vec3 {
        Vec3::new(x, y, z) * self.leg_length * (1.0 - self.proportions.stiffness) / 100.0
    }

    pub fn pose(&self, controls: &Controls) -> Pose {
        let mut pose = self.skeleton.rest().clone();
        self.pose_trunk(controls, &mut pose);
        for side in Side::BOTH {
            self.pose_arm(controls, side, &mut pose);
            self.pose_hand(controls, side, &mut pose);
        }
        self.settle_hips(controls, &mut pose);
        for side in Side::BOTH {
            self.pose_leg(controls, side, &mut pose);
        }
        self.join_hands(controls.get("together")[0], &mut pose);
        self.pose_tail(controls.get("tail"), &mut pose);
        for (weight, slot) in pose.morphs.iter_mut().zip(self.skeleton.morphs()) {
            *weight = controls.get(&slot.name)[0];
        }
        pose
    }

    fn pose_trunk(&self, controls: &Controls, pose: &mut Pose) {
        pose.local[self.bone("Hips")].translation += self.offset(controls.get("shift"));
        // Each bone, the control that turns it, and its share of that control's turn.
        let shares = [
            ("Hips", "pelvis", 1.0),
            ("Spine", "spine", 0.33),
            ("Chest", "spine", 0.37),
            ("UpperChest", "spine", 0.3),
            ("Neck", "head", 0.45),
            ("Head", "head", 0.55),
            ("Jaw", "jaw", 1.0),
        ];
        for (bone, control, share) in shares {
            let [pitch, yaw, roll, ..] = controls.get(control).map(|a| a.to_radians() * share);
            pose.local[self.bone(bone)].rotation =
                Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
        }
    }

    fn pose_arm(&self, controls: &Controls, side: Side, pose: &mut Pose) {
        let [forward, out, twist, bend, _] =
            controls.sided("arm", side.is_right).map(f32::to_radians);
        let at_rest = self.arm_axes * Vec3::X;
        let spread = self.proportions.arm_spread.to_radians() * out.cos();
        let arm = Quat::from_rotation_x(-forward)
            * Quat::from_rotation_z(out + spread)
            * Quat::from_rotation_y(-twist)
            * Quat::from_rotation_arc(at_rest, Vec3::NEG_Y);
        let along = arm * at_rest;
        let rise = (along.angle_between(Vec3::NEG_Y) - at_rest.angle_between(Vec3::NEG_Y)).max(0.0);
        let collar = Quat::from_rotation_y(-along.z * SHOULDER_REACH)
            * Quat::from_rotation_z(rise * SHRUG)
            * Quat::from_rotation_x(-rise * SHOULDER_ROLL * forward.clamp(0.0, 1.0));
        let [flex, tilt, roll, ..] = controls.sided("wrist", side.is_right).map(f32::to_radians);
        // Half the roll is the forearm's, so that the wrist is not wrung.
        let half_roll = Quat::from_rotation_x(roll / 2.0);
        let hand = half_roll * Quat::from_rotation_z(-flex) * Quat::from_rotation_y(-tilt);
        for (bone, turn) in [
            ("Shoulder", collar),
            ("UpperArm", collar.inverse() * arm),
            ("LowerArm", self.in_arm_axes(Quat::from_rotation_y(-bend) * half_roll)),
            ("Hand", self.in_arm_axes(hand)),
        ] {
            pose.local[self.limb(side, bone)].rotation = side.turn(turn);
        }
    }

    fn in_arm_axes(&self, turn: Quat) -> Quat {
        self.arm_axes * turn * self.arm_axes.inverse()
    }

    fn pose_hand(&self, controls: &Controls, side: Side, pose: &mut Pose) {
        let [knuckles, tips, ..] = controls.sided("grip", side.is_right);
        let mut turn = |bone: &str, axis: Vec3, degrees: f32| {
            let turn = Quat::from_axis_angle(axis.normalize(), degrees.to_radians());
            pose.local[self.limb(side, bone)].rotation = side.turn(self.in_arm_axes(turn));
        };
        for finger in ["Index", "Middle", "Ring", "Little"] {
            turn(&[finger, "Proximal"].concat(), Vec3::NEG_Z, knuckles * FIST[0]);
            turn(&[finger, "Intermediate"].concat(), Vec3::NEG_Z, tips * FIST[1]);
        }
        turn("ThumbProximal", Vec3::new(1.0, 0.1, -0.1), knuckles * 36.0);
        turn("ThumbDistal", Vec3::new(0.5, 0.7, -0.6), tips * 40.0);
    }

    /// Where an ankle goes and how the foot is turned. A foot rolls over its ball or its heel.
    fn ankle(&self, controls: &Controls, side: Side) -> (Vec3, Quat) {
        let values = controls.sided("foot", side.is_right);
        let [.., pitch, yaw] = values.map(f32::to_radians);
        let [ankle, ball] =
            ["LeftFoot", "LeftToes"].map(|b| self.skeleton.rest().position(self.bone(b)));
        let heel = Vec3::new(ankle.x, 0.0, ankle.z - (ball.z - ankle.z) * 0.4);
        let pivot = if pitch > 0.0 { ball } else { heel };
        let rolled = pivot + Quat::from_rotation_x(pitch) * (ankle - pivot);
        let at = ball + Quat::from_rotation_y(yaw) * (rolled - ball) + self.offset(values);
        (side.point(at), side.turn(Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0)))
    }

    /// Lowers the hips until both feet are in reach, but no part of the trunk under the floor.
    fn settle_hips(&self, controls: &Controls, pose: &mut Pose) {
        self.skeleton.resolve(pose);
        let excess = |side: Side| {
            let (ankle, _) = self.ankle(controls, side);
            let leg = pose.position(self.limb(side, "UpperLeg")) - ankle;
            let reach = self.leg_length * LONGEST_REACH;
            leg.y - (reach.powi(2) - leg.with_y(0.0).length_squared()).max(0.0).sqrt()
        };
        let height =
            |&(bone, at): &(usize, Vec3)| pose.world_from_bone[bone].transform_point3(at).y;
        let room = self.trunk.iter().map(height).fold(f32::MAX, f32::min);
        let drop = Side::BOTH.map(excess).into_iter().fold(0.0, f32::max).min(room);
        pose.local[self.bone("Hips")].translation.y -= drop;
        self.skeleton.resolve(pose);
    }

    fn pose_leg(&self, controls: &Controls, side: Side, pose: &mut Pose) {
        let bones = ["UpperLeg", "LowerLeg", "Foot"].map(|name| self.limb(side, name));
        let (ankle, foot) = self.ankle(controls, side);
        // The knee bends about an axis between the foot's and the pelvis's.
        let hinge = foot * Vec3::X * 2.0 + world_turn(pose, self.bone("Hips")) * Vec3::X;
        self.reach(bones, ankle, Vec3::X, hinge, pose);
        self.turn_in_world(bones[2], foot, pose);
        // The toes stay flat while the heel rises, for as long as the foot is near the floor.
        let values = controls.sided("foot", side.is_right);
        let on_floor = (1.5 - values[1] / 12.0).clamp(0.0, 1.0);
        let toes = Quat::from_rotation_x(-values[3].max(0.0).to_radians() * on_floor);
        pose.local[self.limb(side, "Toes")].rotation = toes;
    }

    /// Draws the wrists toward one grip, side by side.
    fn join_hands(&self, amount: f32, pose: &mut Pose) {
        if amount == 0.0 {
            return;
        }
        let arms =
            Side::BOTH.map(|side| ["UpperArm", "LowerArm", "Hand"].map(|b| self.limb(side, b)));
        let middle = pose.position(arms[0][2]).midpoint(pose.position(arms[1][2]));
        let palm = pose.local[self.bone("LeftMiddleProximal")].translation.length();
        for (side, bones) in Side::BOTH.into_iter().zip(arms) {
            let apart =
                world_turn(pose, self.bone("UpperChest")) * side.point(Vec3::X * palm * 0.8);
            let wrist = pose.position(bones[2]).lerp(middle + apart, amount);
            let hinge =
                side.point(self.arm_axes * Vec3::Y) * if side.is_right { 1.0 } else { -1.0 };
            self.reach(bones, wrist, hinge, world_turn(pose, bones[0]) * hinge, pose);
        }
    }

    /// Bends a two-bone limb so that its end is at `target`. `rest_hinge` is the middle joint's
    /// axis at rest, and `hinge` is roughly where that axis should point now.
    fn reach(
        &self,
        bones: [usize; 3],
        target: Vec3,
        rest_hinge: Vec3,
        hinge: Vec3,
        pose: &mut Pose,
    ) {
        let [upper, lower] = [1, 2].map(|end| pose.local[bones[end]].translation);
        let a = upper.length();
        let b = lower.length();
        let line = target - pose.position(bones[0]);
        let span = line.length().min((a + b) * LONGEST_REACH);
        let along = line.normalize();
        let axis = hinge.reject_from(along).normalize();
        // The law of cosines gives the angle between the upper bone and the line to the target.
        let angle = ((a * a + span * span - b * b) / (2.0 * a * span)).clamp(-1.0, 1.0).acos();
        let middle = Quat::from_axis_angle(axis, -angle) * along * a;
        let axes = |bone: Vec3, hinge: Vec3| {
            let x = bone.normalize();
            let y = hinge.reject_from(bone).normalize();
            Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)))
        };
        for (bone, rest, now) in
            [(bones[0], upper, middle), (bones[1], lower, along * span - middle)]
        {
            self.turn_in_world(bone, axes(now, axis) * axes(rest, rest_hinge).inverse(), pose);
        }
    }

    /// Poses the tail, if there is one. Each joint adds the same lift and sway, and the tail lies
    /// along the floor where it meets the floor.
    fn pose_tail(&self, [lift, sway, ..]: Values, pose: &mut Pose) {
        let tail: Vec<usize> =
            (1..).map_while(|n| self.skeleton.find(&format!("Tail{n}"))).collect();
        for (index, &bone) in tail.iter().enumerate() {
            pose.local[bone].rotation =
                Quat::from_euler(EulerRot::YXZ, sway.to_radians(), lift.to_radians(), 0.0);
            self.skeleton.resolve(pose);
            let turn = world_turn(pose, bone);
            let length = turn * pose.local[*tail.get(index + 1).unwrap_or(&bone)].translation;
            let thickness = self.leg_length * 0.024 * (tail.len() - index) as f32;
            let lowest = (thickness - pose.position(bone).y).min(length.length() * 0.5);
            if length.y < lowest {
                let level = (length.length_squared() - lowest * lowest).max(0.0).sqrt();
                let raised = (length.with_y(0.0).normalize_or(Vec3::X) * level).with_y(lowest);
                let arc = Quat::from_rotation_arc(length.normalize(), raised.normalize());
                self.turn_in_world(bone, arc * turn, pose);
            }
        }
    }

    /// Gives a bone a rotation in the world, whatever its parent's is, and resolves the pose.
    fn turn_in_world(&self, bone: usize, turn: Quat, pose: &mut Pose) {
        let parent = self.skeleton.bones()[bone].parent;
        let parent = parent.map_or(Quat::IDENTITY, |parent| world_turn(pose, parent));
        pose.local[bone].rotation = (parent.inverse() * turn).normalize();
        self.skeleton.resolve(pose);
    }
}

fn world_turn(pose: &Pose, bone: usize) -> Quat {
    Quat::from_mat3a(&pose.world_from_bone[bone].matrix3).normalize()
}
