//! The humanoid that a file's clips were made for, whichever way up its file has it.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec3};

use crate::rig::anatomy::{Anatomy, Joints, Limb, Link, Part};
use crate::rig::humanoid::RoleBones;
use crate::rig::{Clip, Humanoid, Pose, Skeleton};
use crate::{Error, Result};

/// A figure stands if the sine of the slope from its ankles to its hips is above this. A fox that is
/// set on its tail has its legs level.
const MIN_STANDING_SINE: f32 = 0.6;

/// A clip is looked at this many times to tell which way is up in it.
const LOOKS: usize = 8;

/// The rig of some clips, measured.
pub(super) struct Performer {
    /// The clips' skeleton, at rest in a pose that stands up along +Y.
    pub standing: Skeleton,
    pub roles: RoleBones,
    pub anatomy: Anatomy,
    /// Turns the world that the clips play in so that +Y is up.
    upright: Quat,
}

impl Performer {
    /// Fails, with the role that is missing, if the skeleton is no humanoid.
    pub fn find(skeleton: &Skeleton, clips: &[Clip]) -> Result<Self> {
        // Some motion capture rests with every bone along one axis, and stands only once it plays.
        let first_frame = clips.first().map(|clip| clip.pose(skeleton, 0));
        let turns = [
            Quat::IDENTITY,
            Quat::from_rotation_x(-FRAC_PI_2),
            Quat::from_rotation_x(FRAC_PI_2),
            Quat::from_rotation_z(FRAC_PI_2),
            Quat::from_rotation_z(-FRAC_PI_2),
            Quat::from_rotation_z(PI),
        ];
        for pose in [skeleton.rest()].into_iter().chain(&first_frame) {
            for turn in turns {
                if let Ok(mut performer) = Self::resting_in(skeleton, pose, turn)
                    && performer.stands()
                {
                    performer.upright = performer.upright_in(skeleton, clips, turn);
                    return Ok(performer);
                }
            }
        }
        // A file may rest in the first frame of a clip that sits.
        Self::resting_in(skeleton, skeleton.rest(), Quat::IDENTITY)
    }

    /// The motion of each link, from the standing rest to a pose of the clips' own skeleton.
    pub fn motions(&self, pose: &Pose) -> Vec<Affine3A> {
        let parts = &self.anatomy.parts;
        let motion = |link: &Link| {
            // Where a limb is a row of bones, the last has all the twist that the others share out.
            let bone = match link.part {
                Part::Limb { limb: Limb::UpperArm | Limb::Thigh, .. } => {
                    let end = link.part.end().and_then(|end| parts.bone(end));
                    let last = end.and_then(|end| self.standing.bones()[end].parent);
                    last.filter(|&last| self.standing.is_within(last, link.bone))
                }
                _ => None,
            };
            let bone = bone.unwrap_or(link.bone);
            Affine3A::from_quat(self.upright)
                * pose.world_from_bone[bone]
                * self.standing.rest().world_from_bone[bone].inverse()
        };
        parts.links().iter().map(motion).collect()
    }

    /// Measures the skeleton in a pose, with its whole world given a `turn`.
    fn resting_in(skeleton: &Skeleton, pose: &Pose, turn: Quat) -> Result<Self> {
        let mut rests = pose.local.clone();
        for (rest, _) in rests.iter_mut().zip(skeleton.bones()).filter(|(_, b)| b.parent.is_none())
        {
            rest.translation = turn * rest.translation;
            rest.rotation = turn * rest.rotation;
        }
        let standing = skeleton.with_rests(rests);
        let roles = Humanoid::of_bones(&standing)?.roles(&standing);
        let anatomy = Anatomy::new(&standing, &roles, std::iter::empty());
        let anatomy = anatomy.ok_or_else(|| Error::input("its legs have no length"))?;
        Ok(Self { standing, roles, anatomy, upright: Quat::IDENTITY })
    }

    fn stands(&self) -> bool {
        let joints = Joints { skeleton: &self.standing, parts: &self.anatomy.parts };
        let ankles = joints.between(Limb::Foot).unwrap_or(self.anatomy.crotch);
        (self.anatomy.crotch - ankles).normalize_or_zero().y > MIN_STANDING_SINE
    }

    /// The turn that makes +Y up in the clips. A rest that needed a `turn` to stand may be of a file
    /// with another up, or of one whose clips themselves stand it up.
    fn upright_in(&self, skeleton: &Skeleton, clips: &[Clip], turn: Quat) -> Quat {
        let mut trunk = Vec3::ZERO;
        for clip in clips {
            for look in 0..LOOKS {
                let pose = clip.pose(skeleton, look * clip.frames() / LOOKS);
                trunk += pose.position(self.roles["head"]) - pose.position(self.roles["hips"]);
            }
        }
        if (turn * trunk).y > trunk.y { turn } else { Quat::IDENTITY }
    }
}
