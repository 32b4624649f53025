//! Typed names for the surfaces of an outfit and the poses of its body.

use super::{Body, Outfit, Surface};
use crate::rig::{FRAMES_PER_SECOND, Pose};

/// What reports and pickers call the rest pose, where they would name a clip.
pub(crate) const REST_NAME: &str = "(rest)";

/// One surface of an outfit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SurfaceId {
    Skin,
    /// The piece at this index in the outfit.
    Piece(usize),
}

impl SurfaceId {
    /// The piece's index, or none for the skin, as public fields such as `Finding::lower` have it.
    pub fn piece(self) -> Option<usize> {
        match self {
            Self::Skin => None,
            Self::Piece(index) => Some(index),
        }
    }
}

impl From<Option<usize>> for SurfaceId {
    fn from(piece: Option<usize>) -> Self {
        piece.map_or(Self::Skin, Self::Piece)
    }
}

/// The rest pose, or one of a body's clips.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ClipId {
    #[default]
    Rest,
    /// The clip at this index among the body's.
    Clip(usize),
}

impl ClipId {
    /// The clip's index, or none at rest, as public fields such as `Sweep::clip` have it.
    pub fn index(self) -> Option<usize> {
        match self {
            Self::Rest => None,
            Self::Clip(index) => Some(index),
        }
    }
}

impl From<Option<usize>> for ClipId {
    fn from(index: Option<usize>) -> Self {
        index.map_or(Self::Rest, Self::Clip)
    }
}

/// One frame of one clip, or a key near that frame. The default is the rest pose, and earlier clips and frames sort first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Moment {
    pub clip: ClipId,
    pub frame: usize,
    /// How many microseconds after the frame the key is; negative if it is before, and 0 for the frame.
    pub offset_micros: i32,
}

impl Moment {
    pub fn at_frame(clip: ClipId, frame: usize) -> Self {
        Self { clip, frame, offset_micros: 0 }
    }

    /// The moment at a time in a clip, which counts as part of a given frame.
    pub fn near_frame(clip: ClipId, frame: usize, seconds: f32) -> Self {
        let offset = seconds - frame as f32 / FRAMES_PER_SECOND;
        Self { clip, frame, offset_micros: (offset * 1e6).round() as i32 }
    }

    pub fn seconds(self) -> f32 {
        self.frame as f32 / FRAMES_PER_SECOND + self.offset_micros as f32 * 1e-6
    }
}

impl Body {
    /// The rest pose, and then each clip.
    pub(crate) fn clip_ids(&self) -> impl Iterator<Item = ClipId> + use<> {
        std::iter::once(ClipId::Rest).chain((0..self.clips().len()).map(ClipId::Clip))
    }

    /// The clip that a report means by a name, if the body has it.
    pub(crate) fn clip_named(&self, name: &str) -> Option<ClipId> {
        self.clip_ids().find(|&clip| self.clip_name(clip) == name)
    }

    pub(crate) fn clip_name(&self, clip: ClipId) -> &str {
        clip.index().map_or(REST_NAME, |index| &self.clips()[index].name)
    }

    pub(crate) fn frame_count(&self, clip: ClipId) -> usize {
        clip.index().map_or(1, |index| self.clips()[index].frames())
    }

    /// A frame of the clip at this index, as it is checked: with the springs swung, and on an
    /// [outfit's body](Outfit::body) with the bones that its pieces bring. [`Clip::pose`](crate::rig::Clip::pose)
    /// leaves all those still.
    pub fn pose(&self, clip: usize, frame: usize) -> Pose {
        self.pose_at(Moment::at_frame(ClipId::Clip(clip), frame))
    }

    pub(crate) fn pose_at(&self, moment: Moment) -> Pose {
        let mut pose = Pose::default();
        self.write_pose_at(moment, &mut pose);
        pose
    }

    /// Overwrites `pose` with the pose at a moment, reusing its memory.
    pub(crate) fn write_pose_at(&self, moment: Moment, pose: &mut Pose) {
        let seconds = moment.seconds();
        match (moment.clip, self.full_rig()) {
            (ClipId::Rest, None) => pose.clone_from(self.skeleton().rest()),
            (ClipId::Rest, Some(rig)) => *pose = rig.rest(),
            (ClipId::Clip(index), None) => self.clips[index].sample(self.skeleton(), seconds, pose),
            (ClipId::Clip(index), Some(rig)) => {
                rig.sample(&self.clips[index], &self.clip_infos[index], seconds, pose);
            }
        }
    }
}

impl Outfit {
    /// The skin, and then each piece.
    pub(crate) fn surface_ids(&self) -> impl Iterator<Item = SurfaceId> + use<> {
        std::iter::once(SurfaceId::Skin).chain((0..self.pieces().len()).map(SurfaceId::Piece))
    }

    pub(crate) fn surface(&self, id: SurfaceId) -> &Surface {
        match id {
            SurfaceId::Skin => self.body().surface(),
            SurfaceId::Piece(index) => self.pieces()[index].surface(),
        }
    }
}
