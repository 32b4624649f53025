//! Blend shapes, as morph targets. An FBX channel passes through its in-between shapes as its
//! weight rises. glTF has no in-betweens, so each shape is a target, and they fade into each other.

use glam::{Vec3, Vec4};

use super::{Budget, convert};
use crate::formats::Parsed;
use crate::outfit::Morph;
use crate::rig::{Interpolation, MorphSlot, Target, Track};

/// The morph slots of a file, and the channels that drive them.
#[derive(Default)]
pub(super) struct BlendShapes {
    pub slots: Vec<MorphSlot>,
    pub channels: Vec<Channel>,
}

/// One slider of one mesh node.
pub(super) struct Channel {
    pub element_id: u32,
    /// The slot of the channel's first shape. The others follow it.
    first_slot: usize,
    /// The channel's weight at which each shape is fully shown.
    full_weights: Vec<f32>,
}

impl BlendShapes {
    /// Adds the slots of the mesh on a bone, and returns its targets over its control points.
    pub fn add(
        &mut self,
        bone: usize,
        mesh: &ufbx::Mesh,
        budget: &mut Budget,
    ) -> Parsed<Vec<Morph>> {
        let mut morphs = Vec::new();
        for deformer in &mesh.blend_deformers {
            for source in &deformer.channels {
                let keys = &source.keyframes;
                let channel = Channel {
                    element_id: source.element.element_id,
                    first_slot: self.slots.len(),
                    full_weights: keys.iter().map(|key| key.target_weight as f32).collect(),
                };
                let rests = channel.shape_weights(source.weight as f32);
                if !convert::are_in_range(&rests) || !convert::are_in_range(&channel.full_weights) {
                    return Err("has an absurdly large morph weight".into());
                }
                for (index, (key, rest)) in keys.iter().zip(rests).enumerate() {
                    budget.spend(6 * mesh.vertices.len() + size_of::<MorphSlot>())?;
                    let mut name = channel_name(deformer, source, &key.shape).to_owned();
                    if index + 1 < keys.len() {
                        name = format!("{name}_{:.0}", 100.0 * key.target_weight);
                    }
                    let shape = &key.shape;
                    let count = mesh.vertices.len();
                    let mut normals = offsets(shape, &shape.normal_offsets, count)?;
                    if normals.iter().all(|&normal| normal == Vec3::ZERO) {
                        normals = Vec::new();
                    }
                    morphs.push(Morph {
                        name: name.clone(),
                        slot: Some(self.slots.len()),
                        rest,
                        positions: offsets(shape, &shape.position_offsets, count)?,
                        normals,
                    });
                    self.slots.push(MorphSlot { name, bone, rest });
                }
                self.channels.push(channel);
            }
        }
        Ok(morphs)
    }
}

/// The name on the artist's slider. Maya puts its deformer's name in front, which differs from
/// mesh to mesh and would keep a piece's shape from following the body's.
fn channel_name<'a>(
    deformer: &ufbx::BlendDeformer,
    channel: &'a ufbx::BlendChannel,
    shape: &'a ufbx::BlendShape,
) -> &'a str {
    let name: &str = &channel.element.name;
    let name = name.strip_prefix(&format!("{}.", deformer.element.name)).unwrap_or(name);
    if name.is_empty() { &shape.element.name } else { name }
}

/// One of a shape's sparse lists, as an offset for each of `count` control points.
fn offsets(shape: &ufbx::BlendShape, sparse: &[ufbx::Vec3], count: usize) -> Parsed<Vec<Vec3>> {
    let mut offsets = vec![Vec3::ZERO; count];
    for (index, (&point, &offset)) in shape.offset_vertices.iter().zip(sparse).enumerate() {
        let weight = shape.offset_weights.get(index).map_or(1.0, |&weight| weight as f32);
        let offset = convert::vec3(offset) * weight;
        match offsets.get_mut(point as usize) {
            Some(sum) if convert::are_in_range(&offset.to_array()) => *sum += offset,
            _ => return Err(format!("blend shape \"{}\" does not fit it", shape.element.name)),
        }
    }
    Ok(offsets)
}

impl Channel {
    /// How much of each shape is shown at a weight of the channel. The two shapes on either side of
    /// the weight share it, the mesh itself being the shape at 0, and the outermost two extrapolate.
    fn shape_weights(&self, weight: f32) -> Vec<f32> {
        struct Stop {
            at: f32,
            shape: Option<usize>,
        }
        let shapes = self.full_weights.iter().enumerate();
        let mut stops: Vec<Stop> =
            shapes.map(|(shape, &at)| Stop { at, shape: Some(shape) }).collect();
        stops.push(Stop { at: 0.0, shape: None });
        stops.sort_by(|a, b| a.at.total_cmp(&b.at));

        let mut weights = vec![0.0; self.full_weights.len()];
        let mut spans = stops.windows(2).filter(|span| span[0].at < span[1].at);
        let around = spans.clone().find(|span| weight <= span[1].at);
        if let Some([low, high]) = around.or_else(|| spans.next_back()) {
            let along = (weight - low.at) / (high.at - low.at);
            if let Some(shape) = low.shape {
                weights[shape] = 1.0 - along;
            }
            if let Some(shape) = high.shape {
                weights[shape] = along;
            }
        }
        weights
    }

    /// A track for each shape, given the keys of the channel's own weight.
    pub fn tracks(
        &self,
        times: &[f32],
        weights: &[f32],
        budget: &mut Budget,
    ) -> Parsed<Vec<Track>> {
        let shape_count = self.full_weights.len();
        let empty = |shape: usize| Track {
            target: Target::Morph(self.first_slot + shape),
            interpolation: Interpolation::Linear,
            times: Vec::new(),
            values: Vec::new(),
        };
        let mut tracks: Vec<Track> = (0..shape_count).map(empty).collect();
        for key in 0..times.len() {
            let next = (key + 1).min(times.len() - 1);
            // A shape's weight turns a corner wherever the channel's passes an in-between or 0.
            let corners = self.full_weights.iter().chain(&[0.0]).filter(|_| shape_count > 1);
            let mut steps: Vec<f32> = corners
                .map(|corner| (corner - weights[key]) / (weights[next] - weights[key]))
                .filter(|&along| 0.0 < along && along < 1.0)
                .collect();
            steps.push(0.0);
            steps.sort_by(f32::total_cmp);
            budget.spend(5 * shape_count * steps.len())?;
            for along in steps {
                let time = times[key] + along * (times[next] - times[key]);
                let weight = weights[key] + along * (weights[next] - weights[key]);
                for (track, shown) in tracks.iter_mut().zip(self.shape_weights(weight)) {
                    track.times.push(time.min(times[next]));
                    track.values.push(Vec4::X * shown);
                }
            }
        }
        Ok(tracks)
    }
}
