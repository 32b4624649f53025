//! The body as a figure with hinged arms and legs, in a frame of its own: X to its left, Y up,
//! Z forward, and lengths as on a 1.8 m body.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::Result;
use crate::fit::mirror::Mirror;
use crate::outfit::Body;
use crate::rig::Region;

/// How many rigid parts the figure has: the trunk, then on each side the upper arm, the forearm,
/// the leg and the foot, and last the hips.
pub(super) const PARTS: usize = 10;
/// The waist is this share of the way from the hip joints to the shoulders.
const WAIST_HEIGHT: f32 = 0.35;

/// The angles of one side's limbs, in radians from the rest pose.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LimbSwing {
    pub arm_down: f32,
    pub arm_forward: f32,
    pub elbow: f32,
    pub leg_out: f32,
    pub leg_forward: f32,
}

/// The figure's pose.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Swing {
    /// The left side's limbs, and the right's.
    pub sides: [LimbSwing; 2],
    /// How the hips are turned about the waist, as a scaled axis.
    pub hips: Vec3,
}

/// A body whose arms and legs can be swung to meet a piece's sleeves and legs.
pub(super) struct PosableBody {
    pub world_from_figure: Affine3A,
    /// For each bone, its region of the body and its side: 0 for the left, 1 for the right.
    pub regions: Vec<(Region, Option<usize>)>,
    /// The left shoulder, elbow, hip and ankle.
    joints: [Vec3; 4],
}

/// The figure's frame in the world, at the body's own scale.
pub(super) fn frame(body: &Body) -> Affine3A {
    let mirror = Mirror::of_body(body);
    let axes = Mat3::from_cols(mirror.normal, Vec3::Y, mirror.normal.cross(Vec3::Y));
    Affine3A::from_mat3_translation(axes, mirror.normal * mirror.offset)
}

impl PosableBody {
    pub fn new(body: &Body) -> Result<Self> {
        let humanoid = body.humanoid()?;
        let world_from_figure = frame(body) * Affine3A::from_scale(Vec3::splat(body.scale()));
        let left = humanoid.sides[0];
        let joints = [left.upper_arm, left.forearm, left.thigh, left.foot].map(|bone| {
            world_from_figure.inverse().transform_point3(body.skeleton().rest().position(bone))
        });
        Ok(Self { world_from_figure, regions: humanoid.regions(body.skeleton()), joints })
    }

    /// The index, among the [`PARTS`], of the part that a bone moves with.
    pub fn part_of(&self, bone: usize) -> usize {
        let (region, side) = self.regions[bone];
        let within = match region {
            Region::UpperArm => 1,
            Region::Forearm | Region::Hand => 2,
            Region::Thigh | Region::Shin => 3,
            Region::Foot => 4,
            Region::Hips => return PARTS - 1,
            _ => return 0,
        };
        within + 4 * side.unwrap_or(0)
    }

    /// How far below level the upper arm points at rest, in radians.
    pub fn arm_droop(&self) -> f32 {
        let arm = self.joints[1] - self.joints[0];
        (-arm.y).atan2(arm.x)
    }

    /// Each part's movement from rest, in the figure's frame.
    pub fn parts(&self, swing: Swing) -> [Affine3A; PARTS] {
        let [shoulder, elbow, hip, ankle] = self.joints;
        let about = |pivot: Vec3, turn: Quat| {
            Affine3A::from_rotation_translation(turn, pivot - turn * pivot)
        };
        let hinge = (elbow - shoulder).cross(Vec3::Z).normalize_or(Vec3::NEG_Y);
        let of_side = |swing: LimbSwing| {
            let lowered = Quat::from_rotation_z(-swing.arm_down);
            let upper_arm =
                about(shoulder, lowered * Quat::from_axis_angle(hinge, swing.arm_forward));
            let forearm = upper_arm * about(elbow, Quat::from_axis_angle(hinge, swing.elbow));
            let leg_turn =
                Quat::from_rotation_x(-swing.leg_forward) * Quat::from_rotation_z(swing.leg_out);
            let leg = about(hip, leg_turn);
            [upper_arm, forearm, leg, leg * about(ankle, leg_turn.inverse())]
        };
        let waist = hip.lerp(shoulder, WAIST_HEIGHT).with_x(0.0);
        let hips = about(waist, Quat::from_scaled_axis(swing.hips));

        // The right side is posed as a left one, and mirrored.
        let flip = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
        let left = of_side(swing.sides[0]);
        let right = of_side(swing.sides[1]).map(|part| flip * part * flip);
        let mut parts = [Affine3A::IDENTITY; PARTS];
        for (own, [upper_arm, forearm, leg, foot]) in parts[1..].chunks_mut(4).zip([left, right]) {
            own.copy_from_slice(&[upper_arm, forearm, hips * leg, hips * foot]);
        }
        parts[PARTS - 1] = hips;
        parts
    }
}
