//! Any humanoid's clips and pieces on any other humanoid, and the built-in test clips.

mod bone_maps;
mod clips;
mod corpus;
pub mod figure;
mod pieces;
mod test_clips;

use std::collections::BTreeMap;

use muslin::formats::summarise;
use muslin::glam::{Quat, Vec3};
use muslin::outfit::{Body, Model};
use muslin::pose;
use muslin::rig::{Clip, Pose};

/// The segments that must point as the source's do, each from one role to another.
const SEGMENTS: [[&str; 2]; 9] = [
    ["hips", "head"],
    ["left_upper_arm", "left_forearm"],
    ["left_forearm", "left_hand"],
    ["right_upper_arm", "right_forearm"],
    ["right_forearm", "right_hand"],
    ["left_thigh", "left_shin"],
    ["left_shin", "left_foot"],
    ["right_thigh", "right_shin"],
    ["right_shin", "right_foot"],
];

/// Where a rig's joints are, by role, turned so that the rig faces +Z.
struct Joints {
    bones: BTreeMap<String, usize>,
    unturned: Quat,
}

impl Joints {
    fn of(model: &Model) -> Self {
        let roles = summarise(model).humanoid.into_iter();
        let bones: BTreeMap<String, usize> =
            roles.map(|(role, name)| (role, model.skeleton.find(&name).unwrap())).collect();
        let at = |role: &str| model.skeleton.rest().position(bones[role]);
        let left = at("left_thigh") - at("right_thigh");
        let quarter = std::f32::consts::FRAC_PI_2;
        Self {
            unturned: Quat::from_rotation_y((left.z.atan2(left.x) / quarter).round() * quarter),
            bones,
        }
    }

    fn at(&self, pose: &Pose, role: &str) -> Vec3 {
        self.unturned * pose.position(self.bones[role])
    }

    fn along(&self, pose: &Pose, [from, to]: [&str; 2]) -> Vec3 {
        self.at(pose, to) - self.at(pose, from)
    }
}

/// How well a body follows a clip that was bound to it.
#[derive(Debug)]
struct Following {
    /// The mean angle from the source's segment, in degrees, for the segment where that is largest.
    worst_degrees: f32,
    worst_segment: &'static str,
    /// The height of the lowest skin above where it rests, in each frame, in millimetres on a body
    /// 1.8 m tall.
    heights_mm: Vec<f32>,
    is_retargeted: bool,
}

impl Following {
    fn new(source: &Model, clip: &Clip, body: &Body, bound: &Clip) -> Self {
        let source_joints = Joints::of(source);
        let body_joints = Joints::of(body.model());
        let lowest = |points: &[Vec3]| points.iter().map(|at| at.y).fold(f32::INFINITY, f32::min);
        let floor = lowest(body.surface().points());
        let mut degrees = [0.0; SEGMENTS.len()];
        let mut heights_mm = Vec::new();
        for frame in 0..clip.frames() {
            let wanted = clip.pose(&source.skeleton, frame);
            let got = bound.pose(body.skeleton(), frame);
            for (sum, segment) in degrees.iter_mut().zip(SEGMENTS) {
                let apart = source_joints
                    .along(&wanted, segment)
                    .angle_between(body_joints.along(&got, segment));
                *sum += apart.to_degrees() / clip.frames() as f32;
            }
            heights_mm.push(
                (lowest(&pose::points(body.surface(), &got)) - floor) * 1000.0 / body.scale(),
            );
        }
        let worst = (0..degrees.len()).max_by(|&a, &b| degrees[a].total_cmp(&degrees[b])).unwrap();
        Self {
            worst_degrees: degrees[worst],
            worst_segment: SEGMENTS[worst][0],
            heights_mm,
            is_retargeted: true,
        }
    }

    fn mean_off_floor_mm(&self) -> f32 {
        self.heights_mm.iter().map(|height| height.abs()).sum::<f32>()
            / self.heights_mm.len() as f32
    }

    fn most_off_floor_mm(&self) -> f32 {
        self.heights_mm.iter().map(|height| height.abs()).fold(0.0, f32::max)
    }
}

/// A body with no clips but those of `source`, and the warnings of binding them.
fn playing(body: Model, source: &Model) -> (Body, Vec<String>) {
    let mut body = Body::new(Model { clips: Vec::new(), ..body }).unwrap();
    let warnings = body.add_clips(source).unwrap();
    (body, warnings)
}
