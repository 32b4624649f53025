//! How far each part of a skeleton at rest is turned from the standard pose.
//!
//! The standard pose is a T that faces +Z, with the left arm along +X, the palms down and the soles
//! flat. A rig may rest in a T, in an A or in mid-stride, with any bone axes: only where its joints
//! are is read.

use glam::{Mat3, Quat, Vec3};

use super::parts::{Limb, Link, Part, PartMap};
use crate::geometry::smooth_ramp;
use crate::rig::Skeleton;

/// A trunk that seems to lean by up to this many radians is upright, with its joints set a little
/// forward or back in the flesh. Only a lean beyond that is a stoop.
const UPRIGHT_SLACK: f32 = 5.0_f32.to_radians();

/// An elbow or a knee shows its hinge wholly when it is bent by the first of these angles, and not
/// at all under the second, where the bend may be only how the joints were placed.
const TELLING_BEND: [f32; 2] = [35.0_f32.to_radians(), 15.0_f32.to_radians()];

/// A hinge that would need the limb rolled further than this bends backward, as a satyr's knee does.
const MAX_ROLL: f32 = 100.0_f32.to_radians();

/// A foot tips with its shin wholly when the shin leans by the first of these angles. Under the
/// second the figure stands, and its soles are flat on the floor.
const LIFTED_SHIN: [f32; 2] = [19.0_f32.to_radians(), 14.0_f32.to_radians()];

/// For each link, the rotation from the standard pose to the skeleton's rest.
pub(super) fn rest_frames(skeleton: &Skeleton, parts: &PartMap) -> Vec<Quat> {
    let joints = Joints { skeleton, parts };
    let mut frames: Vec<Quat> = Vec::new();
    for link in parts.links() {
        let above = link.parent.map_or(Quat::IDENTITY, |parent| frames[parent]);
        frames.push(joints.frame(link, above).unwrap_or(above).normalize());
    }
    frames
}

/// The rotation that takes +Y to `up`, and +X as near as it can to `left`.
pub(crate) fn upright_frame(up: Vec3, left: Vec3) -> Option<Quat> {
    let up = up.try_normalize()?;
    let forward = left.cross(up).try_normalize()?;
    Some(Quat::from_mat3(&Mat3::from_cols(up.cross(forward), up, forward)))
}

/// `frame`, swung the shortest way so that it takes `standard` to `direction`.
pub(crate) fn swung(frame: Quat, standard: Vec3, direction: Vec3) -> Option<Quat> {
    let from = (frame * standard).try_normalize()?;
    Some(Quat::from_rotation_arc(from, direction.try_normalize()?) * frame)
}

/// The direction away from the trunk on one side, in the standard pose.
pub(crate) fn outward(side: usize) -> Vec3 {
    if side == 0 { Vec3::X } else { Vec3::NEG_X }
}

/// Where a skeleton's parts are at rest.
pub(crate) struct Joints<'a> {
    pub skeleton: &'a Skeleton,
    pub parts: &'a PartMap,
}

impl Joints<'_> {
    /// Where a part's bone starts.
    pub fn at(&self, part: Part) -> Option<Vec3> {
        Some(self.skeleton.rest().position(self.parts.bone(part)?))
    }

    /// From the start of a long bone, or of a finger's bone, to its end.
    pub fn length(&self, part: Part) -> Option<Vec3> {
        Some(self.at(part.end()?)? - self.at(part)?)
    }

    /// From the right one of a pair of joints to the left.
    pub fn across(&self, limb: Limb) -> Option<Vec3> {
        Some(self.at(Part::limb(0, limb))? - self.at(Part::limb(1, limb))?)
    }

    /// Half way between a pair of joints.
    pub fn between(&self, limb: Limb) -> Option<Vec3> {
        Some(self.at(Part::limb(0, limb))?.midpoint(self.at(Part::limb(1, limb))?))
    }

    /// A link's frame, given its parent's. With none, it has its parent's.
    fn frame(&self, link: &Link, above: Quat) -> Option<Quat> {
        match link.part {
            Part::Back(along) => {
                let up = self.trunk_up()?;
                let hips = upright_frame(up, self.across(Limb::Thigh)?)?;
                Some(hips.slerp(upright_frame(up, self.across(Limb::UpperArm)?)?, along))
            }
            // A head looks level however its back stoops.
            Part::Neck(along) => Some(above.slerp(upright_frame(Vec3::Y, above * Vec3::X)?, along)),
            Part::Limb { side, limb } => self.limb_frame(side, limb, above),
            Part::Finger { side, .. } => swung(above, outward(side), self.length(link.part)?),
            Part::Twist { .. } | Part::Loose => None,
        }
    }

    /// The way that the trunk stands, less the [`UPRIGHT_SLACK`].
    fn trunk_up(&self) -> Option<Vec3> {
        let line = (self.at(Part::HEAD)? - self.at(Part::HIPS)?).try_normalize()?;
        Some(line.rotate_towards(Vec3::Y, UPRIGHT_SLACK))
    }

    fn limb_frame(&self, side: usize, limb: Limb, above: Quat) -> Option<Quat> {
        let part = Part::limb(side, limb);
        match limb {
            Limb::UpperArm => self.hinged(part, above, outward(side), Vec3::Z),
            Limb::Thigh => self.hinged(part, above, Vec3::NEG_Y, Vec3::NEG_Z),
            Limb::Forearm => swung(above, outward(side), self.length(part)?),
            Limb::Shin => swung(above, Vec3::NEG_Y, self.length(part)?),
            Limb::Hand => self.hand_frame(side, above),
            Limb::Foot => {
                let lean = (above * Vec3::Y).angle_between(Vec3::Y);
                let flat = swung(above, Vec3::Y, Vec3::Y)?;
                Some(flat.slerp(above, smooth_ramp(LIFTED_SHIN, lean)))
            }
            // Riggers place these joints too differently for their directions to mean a pose.
            Limb::Clavicle | Limb::Toes => None,
        }
    }

    /// The frame of an upper arm or a thigh, which in the standard pose points along `standard` and
    /// has a hinge at its end that bends toward `bends_to`.
    fn hinged(&self, part: Part, above: Quat, standard: Vec3, bends_to: Vec3) -> Option<Quat> {
        let direction = self.length(part)?.try_normalize()?;
        let frame = swung(above, standard, direction)?;
        let lower = self.length(part.end()?)?.try_normalize()?;
        let expected = frame * bends_to;
        let roll = direction.cross(expected).dot(lower).atan2(expected.dot(lower));
        let trust = smooth_ramp(TELLING_BEND, direction.angle_between(lower));
        let roll = if roll.abs() < MAX_ROLL { roll * trust } else { 0.0 };
        Some(Quat::from_axis_angle(direction, roll) * frame)
    }

    /// The frame of a hand, from the row of its knuckles.
    fn hand_frame(&self, side: usize, above: Quat) -> Option<Quat> {
        let knuckle = |finger| self.at(Part::Finger { side, finger, joint: 0 });
        let knuckles: Vec<Vec3> = (1..5).filter_map(knuckle).collect();
        let [index, .., little] = knuckles[..] else { return None };
        let along = index.midpoint(little) - self.at(Part::limb(side, Limb::Hand))?;
        let left = along * outward(side).x;
        let frame = upright_frame((index - little).cross(left), left)?;
        // Fingers that were taken in the wrong order would turn the hand over.
        Some(frame).filter(|frame| frame.angle_between(above) < MAX_ROLL)
    }
}
