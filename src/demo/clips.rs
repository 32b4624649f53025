//! Bakes the curves of `assets/cast/clips.toml` into clips for one body.

use glam::{Quat, Vec4};
use serde::Deserialize;

use super::controls::{Controls, Curves, KeyedClip};
use super::parse;
use super::puppet::Puppet;
use crate::rig::{Clip, FRAMES_PER_SECOND, Interpolation, Pose, Target, Track};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClipsFile {
    /// The curves of the controls that a clip does not key.
    stance: Curves,
    clip: Vec<KeyedClip>,
}

/// Every clip of the cast, posed frame by frame on one body.
pub(super) fn bake(puppet: &Puppet) -> Vec<Clip> {
    let ClipsFile { stance, clip: clips } = parse(include_str!("../../assets/cast/clips.toml"));
    let bake = |clip: &KeyedClip| {
        let pose = |frame| puppet.pose(&Controls { clip, stance: &stance, frame: frame as f32 });
        let poses: Vec<Pose> = (0..=clip.frames).map(pose).collect();
        Clip {
            name: clip.name.clone(),
            duration: clip.frames as f32 / FRAMES_PER_SECOND,
            tracks: tracks(&poses),
        }
    };
    clips.iter().map(bake).collect()
}

/// A track for the hips' travel, and for each bone and morph target that ever leaves its rest.
fn tracks(poses: &[Pose]) -> Vec<Track> {
    let root = poses.iter().map(|pose| pose.local[0].translation.extend(0.0));
    let mut tracks = vec![track(Target::Translation(0), root.collect())];
    for bone in 0..poses[0].local.len() {
        let mut last = Quat::IDENTITY;
        let nearest_way = |pose: &Pose| {
            let rotation = pose.local[bone].rotation.normalize();
            last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
            Vec4::from(last)
        };
        let values: Vec<Vec4> = poses.iter().map(nearest_way).collect();
        if values.iter().any(|&value| value != Vec4::W) {
            tracks.push(track(Target::Rotation(bone), values));
        }
    }
    for slot in (0..poses[0].morphs.len()).filter(|&s| poses.iter().any(|p| p.morphs[s] != 0.0)) {
        let values = poses.iter().map(|pose| Vec4::X * pose.morphs[slot]);
        tracks.push(track(Target::Morph(slot), values.collect()));
    }
    tracks
}

/// A track with a key at each frame, or with one key if the value never changes.
fn track(target: Target, mut values: Vec<Vec4>) -> Track {
    if values.iter().all(|&value| value == values[0]) {
        values.truncate(1);
    }
    let times = (0..values.len()).map(|frame| frame as f32 / FRAMES_PER_SECOND).collect();
    Track { target, interpolation: Interpolation::Linear, times, values }
}
