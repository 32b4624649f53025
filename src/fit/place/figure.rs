//! The body as a figure with hinged arms and legs, in a frame of its own: X to its left, Y up,
//! Z forward, and lengths as on a 1.8 m body.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::Result;
use crate::fit::mirror::Mirror;
use crate::outfit::Body;
use crate::rig::Region;

/// How many rigid parts the figure has: the trunk, then on each side the upper arm, the forearm,
/// the leg and the foot.
pub(super) const PARTS: usize = 9;

/// The angles of the limbs, in radians from the rest pose. They are the same on both sides.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Swing {
    pub arm_down: f32,
    pub arm_forward: f32,
    pub elbow: f32,
    pub leg_out: f32,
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
        let lowered = Quat::from_rotation_z(-swing.arm_down);
        let upper_arm = about(shoulder, lowered * Quat::from_axis_angle(hinge, swing.arm_forward));
        let forearm = upper_arm * about(elbow, Quat::from_axis_angle(hinge, swing.elbow));
        let leg = about(hip, Quat::from_rotation_z(swing.leg_out));
        let foot = leg * about(ankle, Quat::from_rotation_z(-swing.leg_out));

        // The right side is the left's mirror image.
        let flip = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
        let [a, b, c, d] = [upper_arm, forearm, leg, foot].map(|left| flip * left * flip);
        [Affine3A::IDENTITY, upper_arm, forearm, leg, foot, a, b, c, d]
    }
}
