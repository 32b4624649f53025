//! Takes, baked into clips.

use glam::{Quat, Vec4};
use rustc_hash::FxHashSet;

use super::blend_shapes::BlendShapes;
use super::nodes::NodeTree;
use super::{Budget, convert, describe};
use crate::formats::{Parsed, limits};
use crate::rig::{Clip, FRAMES_PER_SECOND, Interpolation, Target, Track, Transform};

/// Keys a second that a curve is baked to. Each frame that Muslin checks then falls on a key, or
/// near one if the take does not start on a thirtieth of a second.
const BAKE_RATE: f64 = 2.0 * FRAMES_PER_SECOND as f64;

/// The most keys that are baked between two of the artist's: a minute's worth.
const MAX_KEYS_PER_SPAN: usize = 60 * BAKE_RATE as usize;

/// Two values are the same if no component differs by more than this share of the larger, which
/// allows for an exporter's rounding.
const SAME_VALUE: f32 = 1e-4;

/// What programs call a take that the artist did not name, in lower case with no number.
const DEFAULT_NAMES: [&str; 7] =
    ["", "take", "default take", "unreal take", "mixamo.com", "scene", "animstack"];

/// What programs call a take's only layer. Blender puts that after the name of a take it imported.
const LAYER_NAMES: [&str; 3] = ["layer", "baselayer", "base layer"];

pub(super) struct TakeReader<'a> {
    pub scene: &'a ufbx::Scene,
    pub tree: &'a NodeTree<'a>,
    pub shapes: &'a BlendShapes,
    /// Each bone as the file leaves it, which is where it stays in a take that does not key it.
    pub saved_pose: Vec<Transform>,
}

/// The stretch of the file's time that a take plays, in seconds.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    duration: f32,
}

impl TakeReader<'_> {
    /// A clip for each take that is not empty. `stem` is the file's name less its extension.
    pub fn read(&self, stem: &str, has_meshes: bool, budget: &mut Budget) -> Parsed<Vec<Clip>> {
        let takes = &self.scene.anim_stacks;
        if takes.len() > limits::CLIPS {
            return Err(format!("has {} clips; the limit is {}", takes.len(), limits::CLIPS));
        }
        let node_names: FxHashSet<&str> = self.tree.bones.iter().map(|bone| &*bone.name).collect();
        let mut clips = Vec::new();
        let mut short_names = Vec::new();
        for take in takes {
            let name = &take.element.name;
            let baked = self.bake(take, budget).map_err(|why| format!("clip \"{name}\" {why}"))?;
            let Some(mut clip) = baked else { continue };
            let given_name = given_name(name, &node_names);
            // Exporters add a take to a model that has no animation, with a key on each bone.
            let is_still = clip.tracks.iter().all(|track| self.holds_saved_pose(track));
            if has_meshes && given_name.is_none() && is_still {
                continue;
            }
            self.hold_unkeyed_bones(&mut clip, budget)?;
            clips.push(clip);
            // Unity's convention is to call a file of one clip `model@clip`.
            let from_file = stem.rsplit('@').find(|part| !part.is_empty()).unwrap_or(stem);
            short_names.push(given_name.unwrap_or_else(|| from_file.to_owned()));
        }
        for (clip, short) in clips.iter_mut().zip(&short_names) {
            let is_unique = short_names.iter().filter(|&other| other == short).count() == 1;
            if is_unique || clip.name.is_empty() {
                clip.name.clone_from(short);
            }
        }
        Ok(clips)
    }

    /// A take as a clip under its whole name, or `None` if it keys nothing that Muslin reads.
    fn bake(&self, take: &ufbx::AnimStack, budget: &mut Budget) -> Parsed<Option<Clip>> {
        let Some(span) = span_of(take)? else { return Ok(None) };
        let options = ufbx::BakeOpts {
            temp_allocator: budget.allocator(),
            result_allocator: budget.allocator(),
            resample_rate: BAKE_RATE,
            max_keyframe_segments: MAX_KEYS_PER_SPAN,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(self.scene, &take.anim, options);
        let baked = baked.map_err(|error| describe(&error))?;

        let mut tracks = Vec::new();
        let vector = |key: &ufbx::BakedVec3| (key.time, convert::vec3(key.value).extend(0.0));
        let rotation = |key: &ufbx::BakedQuat| (key.time, convert::quat(key.value).into());
        for node in &baked.nodes {
            let Some(bone) = self.tree.bone_of_id(node.typed_id) else { continue };
            let translations = node.translation_keys.iter().map(vector);
            tracks.extend(span.track(Target::Translation(bone), translations, budget)?);
            let rotations = node.rotation_keys.iter().map(rotation);
            tracks.extend(span.track(Target::Rotation(bone), rotations, budget)?);
            let scales = node.scale_keys.iter().map(vector);
            tracks.extend(span.track(Target::Scale(bone), scales, budget)?);
        }
        for channel in &self.shapes.channels {
            let percent = (baked.elements.iter())
                .filter(|element| element.element_id == channel.element_id)
                .flat_map(|element| &element.props)
                .find(|property| property.name == "DeformPercent");
            let Some(percent) = percent else { continue };
            let keys = percent.keys.iter().map(vector);
            if let Some(own) = span.track(Target::Morph(0), keys, budget)? {
                let weights: Vec<f32> = own.values.iter().map(|value| value.x / 100.0).collect();
                tracks.extend(channel.tracks(&own.times, &weights, budget)?);
            }
        }
        let name = take.element.name.to_string();
        Ok((!tracks.is_empty()).then_some(Clip { name, duration: span.duration, tracks }))
    }

    /// Whether a track only holds its bone or shape as the file leaves it, or at rest.
    fn holds_saved_pose(&self, track: &Track) -> bool {
        let holds = |expected: Vec4| {
            track.values.iter().all(|&value| is_same(track.target, value, expected))
        };
        match track.target {
            Target::Morph(slot) => holds(Vec4::X * self.shapes.slots[slot].rest),
            Target::Translation(bone) | Target::Rotation(bone) | Target::Scale(bone) => {
                holds(part_of(self.saved_pose[bone], track.target))
                    || holds(part_of(self.tree.bones[bone].rest, track.target))
            }
        }
    }

    /// Keys each bone that a take leaves alone and whose rest has become the bind pose.
    fn hold_unkeyed_bones(&self, clip: &mut Clip, budget: &mut Budget) -> Parsed<()> {
        let mut is_keyed = vec![false; self.saved_pose.len()];
        for track in &clip.tracks {
            // ufbx bakes all three parts of a node's transform or none.
            if let Target::Rotation(bone) = track.target {
                is_keyed[bone] = true;
            }
        }
        for (bone, &saved) in
            self.saved_pose.iter().enumerate().filter(|&(bone, _)| !is_keyed[bone])
        {
            for target in [Target::Translation(bone), Target::Rotation(bone), Target::Scale(bone)] {
                let value = part_of(saved, target);
                if !is_same(target, value, part_of(self.tree.bones[bone].rest, target)) {
                    budget.spend(size_of::<Track>())?;
                    let interpolation = Interpolation::Linear;
                    let times = vec![0.0];
                    clip.tracks.push(Track { target, interpolation, times, values: vec![value] });
                }
            }
        }
        Ok(())
    }
}

/// The range that the artist set for a take, or else that of its keys. `None` if it has no keys.
fn span_of(take: &ufbx::AnimStack) -> Parsed<Option<Span>> {
    let values = take.layers.iter().flat_map(|layer| &layer.anim_values);
    let curves = values.flat_map(|value| value.curves.iter().flatten());
    let keyed: Vec<_> = curves.filter(|curve| !curve.keyframes.is_empty()).collect();
    let first_key = keyed.iter().map(|curve| curve.min_time).reduce(f64::min);
    let last_key = keyed.iter().map(|curve| curve.max_time).reduce(f64::max);
    let (Some(first_key), Some(last_key)) = (first_key, last_key) else { return Ok(None) };

    let length = (take.time_end - take.time_begin) as f32;
    let span = if length > 0.0 && length <= limits::CLIP_SECONDS {
        Span { start: take.time_begin, duration: length }
    } else {
        Span { start: first_key, duration: (last_key - first_key).max(0.0) as f32 }
    };
    limits::require_clip_within(span.duration)?;
    Ok(Some(span))
}

impl Span {
    /// A track of the keys within the span, timed from its start, or `None` if there are no keys.
    /// Each key is a time in the file and a value.
    fn track(
        self,
        target: Target,
        keys: impl ExactSizeIterator<Item = (f64, Vec4)>,
        budget: &mut Budget,
    ) -> Parsed<Option<Track>> {
        budget.spend(keys.len())?;
        let (times, values): (Vec<f32>, Vec<Vec4>) =
            keys.map(|(time, value)| ((time - self.start) as f32, value)).unzip();
        if times.is_empty() {
            return Ok(None);
        } else if !convert::are_in_range(bytemuck::cast_slice(&values)) {
            return Err("has a key that is NaN or absurdly large".into());
        } else if !times.iter().all(|time| time.is_finite()) || !times.is_sorted() {
            return Err("has keys whose times run backwards".into());
        }
        let whole = Track { target, interpolation: Interpolation::Linear, times, values };
        let mut times = vec![0.0];
        let mut values = vec![whole.sample(0.0)];
        if whole.values.iter().any(|&value| value != whole.values[0]) && self.duration > 0.0 {
            for (&time, &value) in whole.times.iter().zip(&whole.values) {
                if 0.0 < time && time < self.duration {
                    times.push(time);
                    values.push(value);
                }
            }
            times.push(self.duration);
            values.push(whole.sample(self.duration));
        }
        budget.spend(4 * values.len())?;
        Ok(Some(Track { times, values, ..whole }))
    }
}

/// The part of a transform that a track on `target` sets.
fn part_of(transform: Transform, target: Target) -> Vec4 {
    match target {
        Target::Rotation(_) => transform.rotation.into(),
        Target::Scale(_) => transform.scale.extend(0.0),
        _ => transform.translation.extend(0.0),
    }
}

fn is_same(target: Target, a: Vec4, b: Vec4) -> bool {
    // A quaternion and its negative are one rotation.
    let is_opposite =
        matches!(target, Target::Rotation(_)) && Quat::from_vec4(a).dot(Quat::from_vec4(b)) < 0.0;
    let b = if is_opposite { -b } else { b };
    a.abs_diff_eq(b, SAME_VALUE * a.length().max(b.length()).max(1.0))
}

/// The name that the artist gave a take, or `None` if it has only its program's default. Blender
/// joins the names of the object and the action, as in `Armature|Walk`.
fn given_name(whole: &str, node_names: &FxHashSet<&str>) -> Option<String> {
    let is_among = |names: &[&str], part: &str| {
        let unnumbered =
            part.trim_end_matches(|letter: char| letter.is_ascii_digit() || " ._".contains(letter));
        names.contains(&unnumbered.to_lowercase().as_str())
            && unnumbered.is_empty() == part.is_empty()
    };
    let mut parts: Vec<&str> = whole.split('|').collect();
    parts.pop_if(|last| whole.contains('|') && is_among(&LAYER_NAMES, last));
    while parts.len() > 1 && (node_names.contains(parts[0]) || is_among(&["armature"], parts[0])) {
        parts.remove(0);
    }
    Some(parts.join("|")).filter(|name| !is_among(&DEFAULT_NAMES, name))
}
