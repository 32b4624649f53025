//! Clips as glTF animations.

use glam::Vec4;
use serde_json::json;

use super::ClipWithExtras;
use super::buffer::{GlbBuilder, Usage};
use crate::outfit::Morph;
use crate::rig::{Clip, FRAMES_PER_SECOND, Interpolation, Target, Track};

/// One channel's keys, flattened.
struct Keys {
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
}

/// One animated property of one node.
struct Channel {
    node: usize,
    /// glTF's name for the property.
    path: &'static str,
    /// The numbers in each element of the output accessor.
    width: usize,
    keys: Keys,
}

/// Adds a clip as an animation, unless it moves nothing that is written. `morphed` lists each mesh
/// node that has morph targets, with those targets.
pub(super) fn write(
    glb: &mut GlbBuilder,
    &ClipWithExtras { clip, extras }: &ClipWithExtras,
    node_of_bone: &[Option<usize>],
    morphed: &[(usize, &[Morph])],
) {
    let mut channels: Vec<Channel> = Vec::new();
    // Of two tracks on one property the later wins, and glTF allows only one.
    for track in clip.tracks.iter().rev().filter(|track| !track.times.is_empty()) {
        let (bone, path, width) = match track.target {
            Target::Translation(bone) => (bone, "translation", 3),
            Target::Rotation(bone) => (bone, "rotation", 4),
            Target::Scale(bone) => (bone, "scale", 3),
            Target::Morph(_) => continue,
        };
        if let Some(&Some(node)) = node_of_bone.get(bone)
            && !channels.iter().any(|known| known.node == node && known.path == path)
        {
            channels.push(Channel { node, path, width, keys: bone_keys(track, width) });
        }
    }
    channels.reverse();
    for &(node, morphs) in morphed {
        if let Some(keys) = morph_keys(clip, morphs) {
            channels.push(Channel { node, path: "weights", width: 1, keys });
        }
    }
    let end =
        channels.iter().filter_map(|channel| channel.keys.times.last()).fold(0.0, |a, &b| b.max(a));
    let Some(first) = channels.first_mut() else { return };
    if end < clip.duration {
        first.keys.hold_until(clip.duration);
    }

    let mut animation = json!({"name": clip.name, "channels": [], "samplers": []});
    let mut targets = Vec::new();
    let mut samplers = Vec::new();
    for Channel { node, path, width, mut keys } in channels {
        keys.make_times_rise();
        targets.push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
        samplers.push(json!({
            "input": glb.floats(&keys.times, 1, Usage::Times),
            "output": glb.floats(&keys.values, width, Usage::Other),
            "interpolation": match keys.interpolation {
                Interpolation::Step => "STEP",
                Interpolation::Linear => "LINEAR",
                Interpolation::CubicSpline => "CUBICSPLINE",
            },
        }));
    }
    animation["channels"] = targets.into();
    animation["samplers"] = samplers.into();
    if let Some(extras) = extras {
        animation["extras"] = extras.clone();
    }
    glb.push("animations", animation);
}

impl Keys {
    /// Repeats the last key at `end` seconds. A glTF clip is only as long as its longest track, so
    /// one track is made to last. A spline's tangents between the two keys are zeroed.
    fn hold_until(&mut self, end: f32) {
        let per_key = self.values.len() / self.times.len();
        let last = self.values.len() - per_key;
        if self.interpolation == Interpolation::CubicSpline {
            self.values[last + per_key / 3 * 2..].fill(0.0);
        }
        self.values.extend_from_within(last..);
        if self.interpolation == Interpolation::CubicSpline {
            self.values[last + per_key..][..per_key / 3].fill(0.0);
        }
        self.times.push(end);
    }

    /// Files that Muslin reads may repeat a time or start below zero; those it writes may not.
    fn make_times_rise(&mut self) {
        let mut least = 0.0_f32;
        for time in &mut self.times {
            *time = time.max(least);
            least = time.next_up().max(f32::MIN_POSITIVE);
        }
    }
}

/// A bone's keys with `width` numbers to a value. A spline needs two keys in glTF, so a spline of
/// one becomes a step.
fn bone_keys(track: &Track, width: usize) -> Keys {
    let cubic = track.interpolation == Interpolation::CubicSpline;
    let numbers = |(index, value): (usize, &Vec4)| {
        let is_rotation = width == 4 && (!cubic || index % 3 == 1);
        let value = if is_rotation { value.normalize_or(Vec4::W) } else { *value };
        value.to_array().into_iter().take(width)
    };
    let values: Vec<f32> = track.values.iter().enumerate().flat_map(numbers).collect();
    let times = track.times.clone();
    if cubic && times.len() == 1 {
        let values = values[width..2 * width].to_vec();
        return Keys { interpolation: Interpolation::Step, times, values };
    }
    Keys { interpolation: track.interpolation, times, values }
}

/// The keys of all of a mesh's morph weights, if the clip moves any. glTF keys them together, so
/// tracks whose times differ are sampled at each frame.
fn morph_keys(clip: &Clip, morphs: &[Morph]) -> Option<Keys> {
    let track_of = |morph: &Morph| {
        let target = Target::Morph(morph.slot?);
        clip.tracks.iter().rfind(|track| track.target == target && !track.times.is_empty())
    };
    let tracks: Vec<Option<&Track>> = morphs.iter().map(track_of).collect();
    let first = *tracks.iter().flatten().next()?;
    let alike = |track: &Option<&Track>| {
        track.is_some_and(|track| {
            track.times == first.times && track.interpolation == first.interpolation
        })
    };
    if tracks.iter().all(alike) && first.times.len() > 1 {
        let row = |key: usize| tracks.iter().flatten().map(move |track| track.values[key].x);
        let values = (0..first.values.len()).flat_map(row).collect();
        return Some(Keys {
            interpolation: first.interpolation,
            times: first.times.clone(),
            values,
        });
    }
    let times: Vec<f32> =
        (0..clip.frames()).map(|frame| frame as f32 / FRAMES_PER_SECOND).collect();
    let row = |&time: &f32| {
        let weights = tracks.iter().zip(morphs);
        weights.map(move |(track, morph)| track.map_or(morph.rest, |track| track.sample(time).x))
    };
    let values = times.iter().flat_map(row).collect();
    Some(Keys { interpolation: Interpolation::Linear, times, values })
}
