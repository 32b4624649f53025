//! The poses of a clip that its frames would miss: its end, and keys between two thirtieths of a second.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};

use super::{Body, ClipId, MM, Moment};
use crate::rig::{Clip, FRAMES_PER_SECOND, Interpolation, Target, Track};

/// A key is checked if it takes skin this far, on a 1.8 m body, from where the frames on either side
/// would have it. It is half of the default limit on depth.
const MIN_EXCURSION: f32 = 2.0 * MM;

/// Cloth and skin part by a bone's turn, or its change of scale, times about this length: the reach of
/// a joint's blended weights. A morph target is taken to move skin as far.
const LEVER: f32 = 100.0 * MM;

/// A key within this share of a frame's length of a frame is on that frame.
const ON_FRAME: f32 = 0.01;

/// Of the keys between two frames, only this many are checked: those that stray furthest.
const MAX_KEYS_BETWEEN: usize = 3;

impl Body {
    /// Every pose of a clip that is checked, in order: each frame, and the keys that the frames miss.
    pub(crate) fn moments(&self, clip: ClipId) -> Vec<Moment> {
        let frames = self.frame_count(clip);
        let mut moments: Vec<Moment> =
            (0..frames).map(|frame| Moment::at_frame(clip, frame)).collect();
        let Some(index) = clip.index() else { return moments };
        for seconds in self.missed_keys(&self.clips()[index]) {
            let frame = ((seconds * FRAMES_PER_SECOND).round() as usize).min(frames - 1);
            moments.push(Moment::near_frame(clip, frame, seconds));
        }
        moments.sort();
        moments.dedup();
        moments
    }

    /// The times of the keys at which a clip's pose is not between those of its frames.
    fn missed_keys(&self, clip: &Clip) -> Vec<f32> {
        let last_frame = clip.frames() - 1;
        // For each frame, how far the keys after it stray, by the bits of their times.
        let mut excursions: BTreeMap<usize, BTreeMap<u32, f32>> = BTreeMap::new();
        for track in &clip.tracks {
            let mut metres_per_unit = None;
            for &seconds in
                track.times.iter().filter(|&&time| (0.0..=clip.duration).contains(&time))
            {
                let in_frames = seconds * FRAMES_PER_SECOND;
                if (in_frames - in_frames.round()).abs() < ON_FRAME {
                    continue;
                }
                let frame = (in_frames as usize).min(last_frame);
                let stray = stray_at(track, seconds, frame, (frame + 1).min(last_frame));
                let metres =
                    stray * *metres_per_unit.get_or_insert_with(|| self.lever_of(track.target));
                if metres > MIN_EXCURSION * self.scale() {
                    let furthest = excursions.entry(frame).or_default().entry(seconds.to_bits());
                    furthest.and_modify(|known| *known = known.max(metres)).or_insert(metres);
                }
            }
        }
        let furthest_of = |keys: BTreeMap<u32, f32>| {
            let mut keys: Vec<(u32, f32)> = keys.into_iter().collect();
            keys.sort_by(|a, b| b.1.total_cmp(&a.1));
            keys.into_iter().take(MAX_KEYS_BETWEEN).map(|(bits, _)| f32::from_bits(bits))
        };
        excursions.into_values().flat_map(furthest_of).collect()
    }

    /// How many metres the skin moves against itself for each unit of a track's value. It is 0 for a
    /// bone that carries the whole skin, such as the hips.
    fn lever_of(&self, target: Target) -> f32 {
        let skeleton = self.skeleton();
        let (Target::Translation(bone) | Target::Rotation(bone) | Target::Scale(bone)) = target
        else {
            return LEVER * self.scale();
        };
        let skin = self.surface();
        let mut weighted = skin.skin.weights.iter().flat_map(|weights| weights.iter());
        if weighted.all(|(joint, _)| skeleton.is_within(skin.skin.joints[joint].bone, bone)) {
            return 0.0;
        }
        match (target, skeleton.bones()[bone].parent) {
            (Target::Translation(_), Some(parent)) => {
                skeleton.rest().world_from_bone[parent].x_axis.length()
            }
            (Target::Translation(_), None) => 1.0,
            (Target::Scale(_), _) => {
                LEVER * self.scale() / skeleton.bones()[bone].rest.scale.abs().max_element()
            }
            _ => LEVER * self.scale(),
        }
    }
}

/// How far a track's value at a time is from the straight way between its values at two frames. For a
/// rotation that is in radians.
fn stray_at(track: &Track, seconds: f32, frame: usize, next_frame: usize) -> f32 {
    let value = track.sample(seconds);
    let [before, after] =
        [frame, next_frame].map(|frame| track.sample(frame as f32 / FRAMES_PER_SECOND));
    let is_rotation = matches!(track.target, Target::Rotation(_));
    let distance = |other: Vec4| {
        if is_rotation {
            let [own, other] =
                [value, other].map(|value| Quat::from_vec4(value.normalize_or(Vec4::W)));
            own.angle_between(other)
        } else {
            value.distance(other)
        }
    };
    if track.interpolation == Interpolation::Step {
        return distance(before).min(distance(after));
    }
    let after = if is_rotation && before.dot(after) < 0.0 { -after } else { after };
    distance(before.lerp(after, (seconds * FRAMES_PER_SECOND - frame as f32).min(1.0)))
}
