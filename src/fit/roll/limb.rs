//! An arm or a leg as a line to measure along and round.

use glam::{Vec2, Vec3};

use crate::outfit::Body;
use crate::rig::{Humanoid, Region};

const ARM: [Region; 3] = [Region::UpperArm, Region::Forearm, Region::Hand];
const LEG: [Region; 3] = [Region::Thigh, Region::Shin, Region::Foot];

/// A place beside a limb, in cylindrical coordinates that bend at the elbow or the knee.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bearing {
    /// Metres from the shoulder or the hip.
    pub along: f32,
    /// Radians from the front, the same way on both sides of the body.
    pub round: f32,
    /// Metres from the limb's line.
    pub radius: f32,
}

/// One arm or leg at rest.
pub(super) struct Limb {
    /// The shoulder or the hip.
    root: Vec3,
    /// The unit directions down the upper bone and down the lower.
    axes: [Vec3; 2],
    /// Metres from the root to the elbow or the knee.
    pub upper_length: f32,
    /// The way the body faces.
    forward: Vec3,
    /// 1 on the left, -1 on the right.
    handedness: f32,
    /// For each skin point, whether it is on this limb.
    pub has_skin: Vec<bool>,
}

impl Limb {
    /// Both arms and both legs.
    pub fn all(body: &Body, humanoid: &Humanoid) -> Vec<Self> {
        let regions = humanoid.regions(body.skeleton());
        let skin = body.surface();
        let limb = |side: usize, bones: [usize; 3], own: [Region; 3]| {
            let [root, middle, tip] = bones.map(|bone| body.skeleton().rest().position(bone));
            let is_own = |(region, on): (Region, _)| on == Some(side) && own.contains(&region);
            Self {
                root,
                axes: [middle - root, tip - middle].map(Vec3::normalize_or_zero),
                upper_length: root.distance(middle),
                forward: humanoid.forward,
                handedness: if side == 0 { 1.0 } else { -1.0 },
                has_skin: (0..skin.point_count())
                    .map(|point| is_own(regions[skin.main_bone(point)]))
                    .collect(),
            }
        };
        let sides = humanoid.sides.iter().enumerate();
        sides
            .flat_map(|(side, bones)| {
                let arm = limb(side, [bones.upper_arm, bones.forearm, bones.hand], ARM);
                [arm, limb(side, [bones.thigh, bones.shin, bones.foot], LEG)]
            })
            .collect()
    }

    /// The direction of the limb, this many metres along it.
    pub fn axis(&self, along: f32) -> Vec3 {
        self.axes[usize::from(along > self.upper_length)]
    }

    /// The place on the limb's line, this many metres along it.
    pub fn centre(&self, along: f32) -> Vec3 {
        self.root
            + self.axes[0] * self.upper_length
            + self.axis(along) * (along - self.upper_length)
    }

    /// The directions in which `round` is 0 and a quarter turn.
    fn spokes(&self, along: f32) -> [Vec3; 2] {
        let axis = self.axis(along);
        let front = self.forward.reject_from_normalized(axis).normalize_or(Vec3::Y);
        [front, axis.cross(front) * self.handedness]
    }

    /// The coordinates of a position in the world at rest.
    pub fn bearing(&self, at: Vec3) -> Bearing {
        let from_joint = at - self.centre(self.upper_length);
        let is_lower = from_joint.dot(self.axes[0] + self.axes[1]) > 0.0;
        let along = self.upper_length + from_joint.dot(self.axes[usize::from(is_lower)]);
        let across = Vec2::from(self.spokes(along).map(|spoke| spoke.dot(at - self.centre(along))));
        Bearing { along, round: across.to_angle(), radius: across.length() }
    }

    /// The position in the world at rest that has these coordinates.
    pub fn place(&self, Bearing { along, round, radius }: Bearing) -> Vec3 {
        let [front, quarter] = self.spokes(along);
        self.centre(along) + (front * round.cos() + quarter * round.sin()) * radius
    }
}
