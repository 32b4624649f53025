//! Bakes the curves of `assets/cast/clips.toml` into clips for one body.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};
use serde::Deserialize;

use super::parse;
use super::puppet::Puppet;
use crate::rig::{Clip, FRAMES_PER_SECOND, Interpolation, Pose, Target, Track};

/// The most numbers a control takes.
const WIDTH: usize = 5;

/// A control's numbers at one moment; those a key leaves out are zero.
pub(super) type Values = [f32; WIDTH];

/// Each key is a frame and then the control's numbers.
type Curves = BTreeMap<String, Vec<Vec<f32>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    stance: Curves,
    clip: Vec<Score>,
}

#[derive(Deserialize)]
struct Score {
    name: String,
    frames: usize,
    /// Whether the right side does what the left did half a cycle before.
    #[serde(default)]
    alternates: bool,
    #[serde(flatten)]
    curves: Curves,
}

/// Every control at one frame of one clip.
pub(super) struct Controls<'a> {
    score: &'a Score,
    stance: &'a Curves,
    frame: f32,
}

impl Controls<'_> {
    pub fn get(&self, control: &str) -> Values {
        self.at(control, self.frame)
    }

    /// A limb's control. The right limb follows the left unless it has a curve of its own.
    pub fn sided(&self, control: &str, is_right: bool) -> Values {
        let own = format!("right_{control}");
        match is_right {
            true if self.score.curves.contains_key(&own) => self.get(&own),
            true if self.score.alternates => {
                self.at(control, self.frame + self.score.frames as f32 / 2.0)
            }
            _ => self.get(control),
        }
    }

    fn at(&self, control: &str, frame: f32) -> Values {
        let keys = self.score.curves.get(control).or_else(|| self.stance.get(control));
        let period = self.score.name.ends_with("_loop").then_some(self.score.frames as f32);
        std::array::from_fn(|i| keys.map_or(0.0, |keys| sample(keys, i + 1, frame, period)))
    }
}

/// A monotone cubic through one column of the keys (Fritsch and Butland, 1984). It never
/// overshoots, so a foot keyed twice at one place stays there.
fn sample(keys: &[Vec<f32>], column: usize, frame: f32, period: Option<f32>) -> f32 {
    let count = keys.len() as isize;
    let key = |index: isize| {
        let (row, start) = match period {
            Some(period) => (index.rem_euclid(count), index.div_euclid(count) as f32 * period),
            None => (index.clamp(0, count - 1), (index - index.clamp(0, count - 1)) as f32),
        };
        let row = &keys[row as usize];
        (row[0] + start, row.get(column).copied().unwrap_or(0.0))
    };
    let slope = |index| (key(index + 1).1 - key(index).1) / (key(index + 1).0 - key(index).0);
    let tangent = |index| {
        let before = slope(index - 1);
        let after = slope(index);
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let frame = period.map_or(frame, |period| frame % period);
    let index = keys.partition_point(|key| key[0] <= frame) as isize - 1;
    let (start, from) = key(index);
    let (end, to) = key(index + 1);
    let t = ((frame - start) / (end - start)).clamp(0.0, 1.0);
    let lean = (tangent(index) * (1.0 - t) - tangent(index + 1) * t) * (end - start);
    from + (to - from) * t * t * (3.0 - 2.0 * t) + lean * t * (1.0 - t)
}

pub(super) fn bake(puppet: &Puppet) -> Vec<Clip> {
    let File { stance, clip } = parse(include_str!("../../assets/cast/clips.toml"));
    let bake = |score: &Score| {
        let pose = |frame| puppet.pose(&Controls { score, stance: &stance, frame: frame as f32 });
        let poses: Vec<Pose> = (0..=score.frames).map(pose).collect();
        Clip {
            name: score.name.clone(),
            duration: score.frames as f32 / FRAMES_PER_SECOND,
            tracks: tracks(&poses),
        }
    };
    clip.iter().map(bake).collect()
}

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

fn track(target: Target, mut values: Vec<Vec4>) -> Track {
    if values.iter().all(|&value| value == values[0]) {
        values.truncate(1);
    }
    let times = (0..values.len()).map(|frame| frame as f32 / FRAMES_PER_SECOND).collect();
    Track { target, interpolation: Interpolation::Linear, times, values }
}
