//! Animations, as clips.

use glam::{Vec3, Vec4};
use gltf::json::animation::{self, Channel, Property};
use gltf::json::{Animation, validation::Checked::Valid};

use super::accessor::Reader;
use super::entry;
use super::nodes::NodeTree;
use crate::formats::{Parsed, limits};
use crate::rig::{Clip, Interpolation, Target, Track};

pub(super) fn read(reader: &Reader, tree: &NodeTree) -> Parsed<Vec<Clip>> {
    let animations = &reader.document.root.animations;
    if animations.len() > limits::CLIPS {
        return Err(format!("has {} clips; the limit is {}", animations.len(), limits::CLIPS));
    }
    let clip = |(index, animation): (usize, &Animation)| {
        let name = animation.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("clip_{index}"));
        let mut clip = Clip { name, duration: 0.0, tracks: Vec::new() };
        for channel in &animation.channels {
            add_channel(&mut clip, reader, tree, animation, channel)
                .map_err(|cause| format!("clip \"{}\" {cause}", clip.name))?;
        }
        Ok(clip)
    };
    animations.iter().enumerate().map(clip).collect()
}

/// Adds a channel's track to a clip, or a track for each morph target if it animates weights. A
/// channel with no keys, or on a property that Muslin does not know, adds nothing.
fn add_channel(
    clip: &mut Clip,
    reader: &Reader,
    tree: &NodeTree,
    animation: &Animation,
    channel: &Channel,
) -> Parsed<()> {
    let Valid(property) = channel.target.path else { return Ok(()) };
    let node = channel.target.node.value();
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
            let slots = tree.slots_of_node[node].clone();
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
