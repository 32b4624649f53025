//! Animations, as clips.

use std::cell::LazyCell;

use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Channel, Property};
use gltf::json::{Animation, validation::Checked::Valid};

use super::accessor::Reader;
use super::entry;
use super::nodes::NodeTree;
use super::pointers::{self, Animated, Pointed};
use crate::formats::{Parsed, limits};
use crate::rig::{Clip, Interpolation, Target, Track};

pub(super) fn read(
    reader: &Reader,
    tree: &NodeTree,
    warnings: &mut Vec<String>,
) -> Parsed<Vec<Clip>> {
    let animations = &reader.document.root.animations;
    if animations.len() > limits::CLIPS {
        return Err(format!("has {} clips; the limit is {}", animations.len(), limits::CLIPS));
    }
    // The typed document leaves pointers out, and few files have any.
    let json = LazyCell::new(|| reader.document.json());
    let mut clips = Vec::new();
    for (index, animation) in animations.iter().enumerate() {
        let name = animation.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("clip_{index}"));
        let mut clip = Clip { name, duration: 0.0, tracks: Vec::new() };
        let mut unplayed = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let mut targets = Vec::new();
            if let Valid(property) = channel.target.path {
                let node = channel.target.node.value();
                targets.push(Animated { node, property, only_target: None });
            } else {
                let target = &json["animations"][index]["channels"][number]["target"];
                let pointer = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
                let Some(pointer) = pointer else { continue };
                match pointers::follow(pointer, &json) {
                    Pointed::Played(played) => targets = played,
                    Pointed::Unplayed => unplayed.push(pointer),
                    Pointed::Harmless => {}
                }
            }
            for target in targets {
                add_channel(&mut clip, reader, tree, animation, channel, target)
                    .map_err(|cause| format!("clip \"{}\" {cause}", clip.name))?;
            }
        }
        if !unplayed.is_empty() {
            warnings.push(format!(
                "clip \"{}\" changes what is drawn through pointers that Muslin does not play: {}",
                clip.name,
                unplayed.join(", ")
            ));
        }
        clips.push(clip);
    }
    Ok(clips)
}

/// Adds a channel's track to a clip, or a track for each morph target whose weight it sets. A
/// channel with no keys adds nothing.
fn add_channel(
    clip: &mut Clip,
    reader: &Reader,
    tree: &NodeTree,
    animation: &Animation,
    channel: &Channel,
    Animated { node, property, only_target }: Animated,
) -> Parsed<()> {
    let bone = *entry(&tree.bone_of_node, node, "node")?;
    let sampler = entry(&animation.samplers, channel.sampler.value(), "sampler")?;
    let (interpolation, per_key) = match sampler.interpolation {
        Valid(animation::Interpolation::Step) => (Interpolation::Step, 1),
        Valid(animation::Interpolation::CubicSpline) => (Interpolation::CubicSpline, 3),
        _ => (Interpolation::Linear, 1),
    };
    let times = reader.floats(sampler.input.value())?.into(|[time]| time)?;
    let Some(&end) = times.last() else { return Ok(()) };
    if !times.is_sorted() {
        return Err("has keys whose times run backwards".into());
    } else if end > limits::CLIP_SECONDS {
        let minutes = end / 60.0;
        let limit = limits::CLIP_SECONDS / 60.0;
        return Err(format!("lasts {minutes:.0} minutes; the limit is {limit}"));
    }
    clip.duration = clip.duration.max(end);

    let output = reader.floats(sampler.output.value())?;
    if output.values.iter().any(|value| value.abs() > limits::COORDINATE) {
        return Err("has an absurdly large key".into());
    }
    let keys = times.len() * per_key;
    let mismatch = || format!("has a track whose values do not match its {} keys", times.len());
    let vectors = |xyz| Vec3::from(xyz).extend(0.0);
    let (target, values) = match property {
        Property::Translation => (Target::Translation(bone), output.into(vectors)?),
        Property::Rotation => (Target::Rotation(bone), output.into(Vec4::from)?),
        Property::Scale => (Target::Scale(bone), output.into(vectors)?),
        Property::MorphTargetWeights => {
            let mut slots = tree.slots_of_node[node].clone();
            if let Some(target) = only_target.filter(|_| !slots.is_empty()) {
                let count = slots.len();
                let slot = slots.nth(target).ok_or_else(|| {
                    format!("refers to morph target {target}, but its mesh has only {count}")
                })?;
                slots = slot..slot + 1;
            }
            if !slots.is_empty() && output.values.len() != keys * slots.len() {
                return Err(mismatch());
            }
            reader.spend(4 * output.values.len())?;
            for (offset, slot) in slots.clone().enumerate() {
                let weights = output.values[offset..].iter().step_by(slots.len());
                let values = weights.map(|&weight| Vec4::X * weight).collect();
                let target = Target::Morph(slot);
                let times = times.clone();
                clip.tracks.push(Track { target, interpolation, times, values });
            }
            return Ok(());
        }
    };
    if values.len() != keys {
        return Err(mismatch());
    }
    clip.tracks.push(Track { target, interpolation, times, values });
    Ok(())
}
