//! Animation clips, and sampling them into poses.

use glam::{Quat, Vec4};

use super::{Pose, Skeleton, Transform};

/// The rate at which clips are checked and shown.
pub const FRAMES_PER_SECOND: f32 = 30.0;

/// Keeps the last frame of a clip whose duration was rounded down in the file.
const FRAME_SLACK: f64 = 0.001;

/// A scale whose axes differ by less than this share is uniform but for rounding.
const UNIFORM_SCALE_TOLERANCE: f32 = 1e-3;

/// Exporters that key every bone leave noise smaller than this in the keys of those that are still.
const KEY_NOISE: f32 = 1e-4;

/// What a track moves: a bone, or a morph slot, of the clip's skeleton.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// The position of the bone at this index, relative to its parent.
    Translation(usize),
    /// The rotation of the bone at this index, relative to its parent.
    Rotation(usize),
    /// The scale of the bone at this index, relative to its parent.
    Scale(usize),
    /// The weight in the morph slot at this index.
    Morph(usize),
}

impl Target {
    /// The bone that is moved; none for a morph slot.
    pub(crate) fn bone(self) -> Option<usize> {
        match self {
            Self::Translation(bone) | Self::Rotation(bone) | Self::Scale(bone) => Some(bone),
            Self::Morph(_) => None,
        }
    }

    /// The same property of another bone. A morph slot stays as it is.
    pub(crate) fn on_bone(self, bone: usize) -> Self {
        match self {
            Self::Translation(_) => Self::Translation(bone),
            Self::Rotation(_) => Self::Rotation(bone),
            Self::Scale(_) => Self::Scale(bone),
            Self::Morph(_) => self,
        }
    }
}

/// How a track gets from one key to the next, as in glTF.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds each key's value until the next key.
    Step,
    /// Blends in a straight line, or for a rotation along the shorter arc.
    Linear,
    /// Follows a cubic Hermite spline, with two tangents stored at each key.
    CubicSpline,
}

/// The keys of one property.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// The property that the keys set.
    pub target: Target,
    /// How values between the keys are found.
    pub interpolation: Interpolation,
    /// The time of each key in seconds, rising. There is at least one.
    pub times: Vec<f32>,
    /// A value for each time, or for a cubic spline three: in-tangent, value, out-tangent. Unused
    /// components are zero.
    pub values: Vec<Vec4>,
}

/// An animation of one skeleton.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    /// The name that reports and `--clip` know the clip by.
    pub name: String,
    /// The clip's length in seconds.
    pub duration: f32,
    /// The animated properties. Of two tracks on one property, the later wins.
    pub tracks: Vec<Track>,
}

impl Clip {
    /// How many frames are checked: one at 0 and one at each thirtieth of a second after.
    pub fn frames(&self) -> usize {
        (f64::from(self.duration) * f64::from(FRAMES_PER_SECOND) + FRAME_SLACK) as usize + 1
    }

    /// The pose at a frame.
    pub fn pose(&self, skeleton: &Skeleton, frame: usize) -> Pose {
        let mut pose = Pose::default();
        self.sample(skeleton, frame as f32 / FRAMES_PER_SECOND, &mut pose);
        pose
    }

    /// Overwrites `pose` with the pose at a time, reusing its memory. What has no track stays at
    /// rest.
    pub fn sample(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        pose.local.clone_from(&skeleton.rest().local);
        pose.morphs.clone_from(&skeleton.rest().morphs);
        for track in &self.tracks {
            let value = track.sample(seconds);
            match track.target {
                Target::Translation(bone) => pose.local[bone].translation = value.truncate(),
                Target::Rotation(bone) => pose.local[bone].rotation = unit_rotation(value),
                Target::Scale(bone) => pose.local[bone].scale = value.truncate(),
                Target::Morph(slot) => pose.morphs[slot] = value.x,
            }
        }
        skeleton.resolve(pose);
    }
}

impl Track {
    /// Whether the keys differ from each other.
    pub(crate) fn varies(&self) -> bool {
        let values = || self.times.iter().map(|&seconds| self.sample(seconds));
        let is_rotation = matches!(self.target, Target::Rotation(_));
        let first = values().next().unwrap_or_default();
        values().any(|value| {
            let sign = if is_rotation { value.dot(first).signum() } else { 1.0 };
            !first.abs_diff_eq(value * sign, KEY_NOISE)
        })
    }

    /// This bone's track on another bone, with a transform worked into each key from the parent's
    /// side. There is none if that stretches unevenly, since no track can shear a bone.
    pub(crate) fn moved_to(&self, bone: usize, folded: Transform) -> Option<Self> {
        let Transform { translation, rotation, scale } = folded;
        let unevenness = scale.max_element() - scale.min_element();
        if unevenness > UNIFORM_SCALE_TOLERANCE * scale.max_element() {
            return None;
        }
        let mut moved = Self { target: self.target.on_bone(bone), ..self.clone() };
        for (index, value) in moved.values.iter_mut().enumerate() {
            // A spline's tangents are rates of change, so they turn and scale but do not shift.
            let is_tangent = self.interpolation == Interpolation::CubicSpline && index % 3 != 1;
            *value = match self.target {
                Target::Rotation(_) => Vec4::from(rotation * Quat::from_vec4(*value)),
                Target::Scale(_) => *value * scale.extend(0.0),
                _ if is_tangent => (rotation * (scale * value.truncate())).extend(0.0),
                _ => (rotation * (scale * value.truncate()) + translation).extend(0.0),
            };
        }
        Some(moved)
    }

    /// The value at a time; the first and last keys hold beyond the ends.
    pub fn sample(&self, seconds: f32) -> Vec4 {
        let cubic = self.interpolation == Interpolation::CubicSpline;
        let value = |key: usize| self.values[if cubic { 3 * key + 1 } else { key }];
        // A key meant for a frame is often stored a rounding error after it, and a step must not
        // then come a frame late.
        let slack = match self.interpolation {
            Interpolation::Step => FRAME_SLACK as f32 / FRAMES_PER_SECOND,
            _ => 0.0,
        };
        let next = self.times.partition_point(|&time| time <= seconds + slack);
        if next == 0 || next == self.times.len() {
            return value(next.saturating_sub(1));
        }
        let from = value(next - 1);
        let to = value(next);
        let span = self.times[next] - self.times[next - 1];
        let t = (seconds - self.times[next - 1]) / span;
        match (self.interpolation, self.target) {
            (Interpolation::Step, _) => from,
            (Interpolation::Linear, Target::Rotation(_)) => {
                unit_rotation(from).slerp(unit_rotation(to), t).into()
            }
            (Interpolation::Linear, _) => from.lerp(to, t),
            (Interpolation::CubicSpline, _) => {
                let leaving = self.values[3 * next - 1];
                let arriving = self.values[3 * next];
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t))
            }
        }
    }
}

/// A key's value as a rotation. A zero value gives no turn.
fn unit_rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}
