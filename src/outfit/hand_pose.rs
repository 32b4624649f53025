//! A pose that a reviewer makes: a clip's frame, faded toward another's, with some joints turned.

use std::collections::BTreeMap;

use glam::{EulerRot, Mat3, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Body, ClipId, ClipKind, Moment, Outfit};
use crate::rig::{Clip, Interpolation, Pose, Target, Track, Transform};
use crate::{Error, Result};

/// What stands for a kept pose's file, where a clip has the same name.
const POSES_STEM: &str = "poses";

/// How a pose was made. It names clips and bones, so it follows a body that is exported again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HandPose {
    /// The clip that it starts from; none for the rest pose.
    pub clip: Option<String>,
    pub frame: usize,
    pub fade: Option<Fade>,
    /// For each bone by name, degrees round the body's left, up and forward as the bone has them at rest.
    pub turns: BTreeMap<String, Vec3>,
}

/// A cross-fade toward a frame of another clip.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fade {
    pub clip: String,
    pub frame: usize,
    /// How much of the other clip there is, from 0 to 1.
    pub share: f32,
}

impl HandPose {
    /// Whether it is only a frame of a clip.
    pub fn is_plain(&self) -> bool {
        self.fade.is_none() && self.turns.is_empty()
    }

    /// The same pose made from where `start` began, given that this one begins at `start`. None if it has a
    /// fade, which would blend the turns of `start` too.
    pub fn after(&self, start: &Self) -> Option<Self> {
        let mut joined = start.clone();
        for (bone, &degrees) in &self.turns {
            let earlier = joined.turns.entry(bone.clone()).or_default();
            *earlier = degrees_of_turn(turn_of_degrees(*earlier) * turn_of_degrees(degrees));
        }
        self.fade.is_none().then_some(joined)
    }

    /// The pose in words, for a caption.
    pub fn describe(&self) -> String {
        let start = match &self.clip {
            Some(clip) => format!("{clip}, frame {}", self.frame),
            None => "rest pose".to_owned(),
        };
        let fade = self.fade.iter().map(|fade| {
            format!("faded {:.0}% to {} frame {}", 100.0 * fade.share, fade.clip, fade.frame)
        });
        let turns = self.turns.keys().map(|bone| format!("{bone} turned"));
        Vec::from_iter([start].into_iter().chain(fade).chain(turns)).join(", ")
    }
}

/// The turn that some degrees round left, up and forward come to, in those axes.
pub(crate) fn turn_of_degrees(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}

/// The reverse of [`turn_of_degrees`].
pub(crate) fn degrees_of_turn(turn: Quat) -> Vec3 {
    let (y, x, z) = turn.to_euler(EulerRot::YXZ);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

impl Body {
    /// Takes X, Y and Z to the body's left, up and forward.
    pub(crate) fn axes(&self) -> Quat {
        let left = self.humanoid().map_or(Vec3::X, |humanoid| humanoid.left);
        Quat::from_mat3(&Mat3::from_cols(left, Vec3::Y, left.cross(Vec3::Y)))
    }

    /// The axes that a bone is turned round, as a pose has carried them.
    pub(crate) fn axes_of_bone(&self, pose: &Pose, bone: usize) -> Quat {
        world_turn(pose, bone) * world_turn(self.skeleton().rest(), bone).inverse() * self.axes()
    }

    /// The frame that a pose starts from. Fails if the body lacks its clip.
    pub(crate) fn start_of(&self, made: &HandPose) -> Result<Moment> {
        made.clip.as_ref().map_or(Ok(Moment::default()), |clip| self.frame_named(clip, made.frame))
    }

    /// A clip that has become shorter gives its last frame.
    fn frame_named(&self, name: &str, frame: usize) -> Result<Moment> {
        let lacks = || Error::input(format!("{} has no clip \"{name}\"", self.name()));
        let clip: ClipId = self.clip_named(name).ok_or_else(lacks)?;
        Ok(Moment::at_frame(clip, frame.min(self.frame_count(clip) - 1)))
    }

    /// Fails if the body lacks a clip or a bone that the pose names.
    pub(crate) fn pose_by_hand(&self, made: &HandPose) -> Result<Pose> {
        let skeleton = self.skeleton();
        let mut pose = self.pose_at(self.start_of(made)?);

        // Each bone is blended relative to its parent, as engines blend.
        if let Some(fade) = &made.fade {
            let other = self.pose_at(self.frame_named(&fade.clip, fade.frame)?);
            let share = fade.share.clamp(0.0, 1.0);
            for (own, other) in pose.local.iter_mut().zip(&other.local) {
                *own = Transform {
                    translation: own.translation.lerp(other.translation, share),
                    rotation: own.rotation.slerp(other.rotation, share),
                    scale: own.scale.lerp(other.scale, share),
                };
            }
            for (own, other) in pose.morphs.iter_mut().zip(other.morphs) {
                *own += (other - *own) * share;
            }
        }
        for (name, &degrees) in &made.turns {
            let lacks = || Error::input(format!("{} has no bone \"{name}\"", self.name()));
            let bone = skeleton.find(name).ok_or_else(lacks)?;
            let axes = world_turn(skeleton.rest(), bone).inverse() * self.axes();
            let turn = axes * turn_of_degrees(degrees) * axes.inverse();
            pose.local[bone].rotation = (pose.local[bone].rotation * turn).normalize();
        }
        skeleton.resolve(&mut pose);
        Ok(match self.full_rig() {
            Some(rig) => rig.settled(self.clip_of_pose("", &pose)),
            None => pose,
        })
    }

    /// Adds a pose as a clip of one frame. Fails as [`pose_by_hand`](Self::pose_by_hand) does.
    pub(crate) fn add_pose(&mut self, name: &str, made: &HandPose) -> Result<()> {
        let clip = self.clip_of_pose(name, &self.pose_by_hand(made)?);
        self.append_clips(POSES_STEM, ClipKind::Posed, vec![clip]);
        Ok(())
    }

    fn clip_of_pose(&self, name: &str, pose: &Pose) -> Clip {
        let rest = self.skeleton().rest();
        let keys = |pose: &Pose| {
            let of_bones = pose.local.iter().enumerate().flat_map(|(bone, local)| {
                [
                    (Target::Translation(bone), local.translation.extend(0.0)),
                    (Target::Rotation(bone), local.rotation.into()),
                    (Target::Scale(bone), local.scale.extend(0.0)),
                ]
            });
            let morphs = pose.morphs.iter().enumerate();
            let of_morphs = morphs.map(|(slot, &weight)| (Target::Morph(slot), Vec4::X * weight));
            Vec::from_iter(of_bones.chain(of_morphs))
        };
        let moved = keys(pose).into_iter().zip(keys(rest)).filter(|(own, rest)| own != rest);
        let tracks = moved.map(|((target, value), _)| Track {
            target,
            interpolation: Interpolation::Step,
            times: vec![0.0],
            values: vec![value],
        });
        Clip { name: name.to_owned(), duration: 0.0, tracks: tracks.collect() }
    }
}

impl Outfit {
    /// The outfit with a pose as the last of its body's clips. Fails as [`Body::pose_by_hand`] does.
    pub(crate) fn with_pose(&self, name: &str, made: &HandPose) -> Result<Self> {
        let mut body = Body::clone(self.whole_body());
        body.add_pose(name, made)?;
        let mut posed = self.clone();
        posed.set_clips_from(body);
        Ok(posed)
    }
}

fn world_turn(pose: &Pose, bone: usize) -> Quat {
    Transform::from_affine(pose.world_from_bone[bone]).rotation
}
