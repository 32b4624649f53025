//! BVH motion capture, as a skeleton with one clip. The format states no unit or axes, so they are
//! left as the file has them.

mod syntax;

use glam::{Quat, Vec3, Vec4};
use syntax::{Channel, Joint, Motion, Property};

use super::{Parsed, limits};
use crate::outfit::Model;
use crate::rig::{Bone, Clip, Interpolation, Skeleton, Target, Track, Transform};

/// A frame rate within this share of a whole number is that number, written with too few digits.
/// NTSC's rates are twice as far from theirs, and so are kept.
const RATE_ROUNDING: f64 = 5e-4;

/// Whether a file starts as a BVH does.
pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.starts_with(b"HIERARCHY")
}

/// Reads a BVH file's bytes. Its clip is called `name`.
pub(super) fn parse(bytes: &[u8], name: &str) -> Parsed<Model> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let allowed = syntax::Limits {
        joints: limits::NODES,
        depth: limits::NODE_DEPTH,
        number: limits::COORDINATE,
    };
    let motion = syntax::parse(&text, &allowed)?;
    let times = times(&motion);
    let duration = times.last().copied().unwrap_or_default();
    limits::require_clip_within(duration)?;

    let mut bones = Vec::new();
    let mut tracks = Vec::new();
    for (bone, joint) in motion.joints.iter().enumerate() {
        let rest = Transform { translation: joint.offset.into(), ..Transform::IDENTITY };
        bones.push(Bone { name: joint.name.clone(), parent: joint.parent, rest, is_joint: true });
        for (property, target) in [
            (Property::Position, Target::Translation(bone)),
            (Property::Rotation, Target::Rotation(bone)),
            (Property::Scale, Target::Scale(bone)),
        ] {
            if let Some(values) = values(joint, property, &motion.rows) {
                let interpolation = Interpolation::Linear;
                tracks.push(Track { target, interpolation, times: times.clone(), values });
            }
        }
    }
    Ok(Model {
        skeleton: Skeleton::new(bones, Vec::new()).map_err(|error| error.to_string())?,
        clips: vec![Clip { name: name.to_owned(), duration, tracks }],
        warnings: motion.warnings,
        ..Model::default()
    })
}

/// The time of each row. `0.033333` is taken as a thirtieth, or a long clip would lose a frame.
fn times(motion: &Motion) -> Vec<f32> {
    let rate = motion.frame_time.recip();
    let is_whole = (rate - rate.round()).abs() < RATE_ROUNDING * rate;
    let step = if is_whole { rate.round().recip() } else { motion.frame_time.max(0.0) };
    (0..motion.rows.len()).map(|row| (row as f64 * step) as f32).collect()
}

/// One of a joint's properties in each row, or `None` if no channel sets it.
fn values(joint: &Joint, property: Property, rows: &[Vec<f32>]) -> Option<Vec<Vec4>> {
    let channels: Vec<&Channel> =
        joint.channels.iter().filter(|channel| channel.property == property).collect();
    // A position takes the place of the joint's offset. Some programs write zeros for a joint that
    // stays at its offset, which would otherwise fold the skeleton to a point.
    let is_unused =
        || rows.iter().all(|row| channels.iter().all(|channel| row[channel.column] == 0.0));
    if channels.is_empty() || property == Property::Position && is_unused() {
        return None;
    }
    let overwritten = |mut vector: Vec3, row: &[f32]| {
        for channel in &channels {
            vector[channel.axis] = row[channel.column];
        }
        vector.extend(0.0)
    };
    let value = |row: &Vec<f32>| match property {
        Property::Position => overwritten(joint.offset.into(), row),
        Property::Scale => overwritten(Vec3::ONE, row),
        Property::Rotation => {
            let turn = |channel: &&Channel| {
                Quat::from_axis_angle(Vec3::AXES[channel.axis], row[channel.column].to_radians())
            };
            channels.iter().map(turn).product::<Quat>().normalize().into()
        }
    };
    Some(rows.iter().map(value).collect())
}
