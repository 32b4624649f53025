//! Bones that only a piece has: their keys and springs, and their way into files and engines.

mod kept;
mod keys;
mod springs;
mod three_vrm;

use std::f32::consts::TAU;

use muslin::glam::{Vec3, Vec4};
use muslin::outfit::{Model, Outfit};
use muslin::pose;
use muslin::rig::{Clip, Skeleton, Target, Weights};
use serde_json::{Value, json};

use crate::formats::Glb;
use crate::shapes::{Shape, clip, limb, skeleton};

const CHAINS: usize = 8;
const SKIRT_RADIUS: f32 = 0.21;
/// The heights of a chain's two joints and of its tail.
const HEIGHTS: [f32; 3] = [1.5, 1.25, 1.0];

fn bone_name(chain: usize, link: usize) -> String {
    format!("skirt_{chain}_{link}")
}

/// The limb's bones, and chains that hang round its upper one.
fn skirt_bones() -> Skeleton {
    let names = Vec::from_iter((0..3 * CHAINS).map(|index| bone_name(index / 3, index % 3)));
    let mut bones = vec![("lower", None, Vec3::ZERO), ("upper", Some(0), Vec3::Y * 0.9)];
    for (index, name) in names.iter().enumerate() {
        let angle = (index / 3) as f32 / CHAINS as f32 * TAU;
        let round = Vec3::new(angle.cos(), 0.0, angle.sin()) * SKIRT_RADIUS;
        let parent = if index % 3 == 0 { 1 } else { bones.len() - 1 };
        bones.push((name, Some(parent), round.with_y(HEIGHTS[index % 3])));
    }
    skeleton(&bones)
}

/// A skirt 60 mm off the limb, carried by the chains.
pub fn skirt() -> Model {
    let weigh = |at: Vec3| {
        let round = at.z.atan2(at.x).rem_euclid(TAU) / TAU * CHAINS as f32;
        let link = usize::from(at.y < HEIGHTS[1]);
        let bone = |chain: usize| 2 + 3 * (chain % CHAINS) + link;
        let first = round as usize;
        Weights::new([(bone(first), 1.0 - round.fract()), (bone(first + 1), round.fract())])
    };
    let tube = Shape::tube([HEIGHTS[2], HEIGHTS[0]], [10, 24], |_, _| SKIRT_RADIUS);
    tube.model("skirt", &skirt_bones(), weigh)
}

/// The skirt with slack springs, and if it `collides` a capsule round the limb for them to keep clear of.
fn sprung_skirt(collides: bool) -> Glb {
    let mut glb = Glb::of(&skirt());
    let spring = |chain: usize| {
        let joint = |link: usize| {
            let node = glb.node_index(&bone_name(chain, link));
            json!({"node": node, "stiffness": 0.5, "dragForce": 0.3, "hitRadius": 0.05})
        };
        let mut spring = json!({"name": "hem", "joints": [joint(0), joint(1), joint(2)]});
        if collides {
            spring["colliderGroups"] = json!([0]);
        }
        spring
    };
    let capsule = json!({"offset": [0, -0.5, 0], "tail": [0, 0.9, 0], "radius": limb::RADIUS});
    let springs = json!({
        "specVersion": "1.0",
        "colliders": [{"node": glb.node_index("upper"), "shape": {"capsule": capsule}}],
        "colliderGroups": [{"name": "limb", "colliders": [0]}],
        "springs": (0..CHAINS).map(spring).collect::<Value>(),
    });
    glb.json["extensions"] = json!({"VRMC_springBone": springs});
    glb.json["extensionsUsed"] = json!(["VRMC_springBone"]);
    glb
}

/// The whole limb moves half a metre to the side, and then stands for as long.
fn sidestep() -> Clip {
    let step = clip("sidestep", 0.4, &[(Target::Translation(0), Vec4::ZERO, Vec4::X * 0.5)]);
    Clip { duration: 0.8, ..step }
}

fn stepping_limb() -> Model {
    Model { clips: vec![sidestep()], ..limb::body() }
}

/// Every vertex of an outfit's first piece, in a frame of its first clip.
fn worn_vertices(outfit: &Outfit, frame: usize) -> Vec<Vec3> {
    pose::piece_vertices(&outfit.pieces()[0], 0, &outfit.body().pose(0, frame))
}

fn furthest_apart(ones: &[Vec3], others: &[Vec3]) -> f32 {
    assert_eq!(ones.len(), others.len());
    ones.iter().zip(others).map(|(one, other)| one.distance(*other)).fold(0.0, f32::max)
}
