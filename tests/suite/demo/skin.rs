//! The cast's skin: its shape, its weights, its morph targets and its spare heads.

use std::collections::{HashMap, HashSet};

use muslin::glam::Vec3;
use muslin::outfit::Body;
use muslin::{demo, pose};

use super::{CAST, headed, member};

fn assert_closed(body: &Body) {
    let triangles = body.surface().triangles();
    let edges: HashSet<[u32; 2]> =
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    assert_eq!(edges.len(), 3 * triangles.len(), "{} runs an edge twice one way", body.name());
    assert!(edges.iter().all(|&[a, b]| edges.contains(&[b, a])), "{} is open", body.name());
}

/// How far forward the skin comes near a line from front to back.
fn front(body: &Body, points: &[Vec3], x: f32, y: f32) -> f32 {
    let near = points.iter().filter(|at| (at.x - x).abs() < 0.015 && (at.y - y).abs() < 0.02);
    near.map(|at| at.z)
        .reduce(f32::max)
        .unwrap_or_else(|| panic!("{} has no skin there", body.name()))
}

#[test]
fn every_skin_is_closed_and_faces_out() {
    for body in &*CAST {
        assert_closed(body);
        let points = body.surface().points();
        let triangles = body.surface().triangles();
        let cone = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|point| points[point as usize]);
            a.dot(b.cross(c))
        };
        assert!(triangles.iter().map(cone).sum::<f32>() > 0.0, "{}", body.name());
        assert!((3000..9000).contains(&triangles.len()), "{}", triangles.len());
    }
}

#[test]
fn each_stands_on_the_floor_at_its_height_facing_z() {
    for (body, height) in CAST.iter().zip([1.8, 1.9, 1.38, 2.0, 1.12, 1.88]) {
        assert_eq!(body.surface().points().iter().map(|at| at.y).reduce(f32::min), Some(0.0));
        assert!((body.scale() * 1.8 - height).abs() < 0.001, "{}", body.name());
        let humanoid = body.humanoid().unwrap();
        assert!(humanoid.forward.z > 0.999 && humanoid.jaw.is_some(), "{}", body.name());
    }
}

#[test]
fn shape_and_weights_mirror_exactly() {
    for body in &*CAST {
        let skin = body.surface();
        let bones = body.skeleton().bones();
        let key = |at: Vec3| (at * 1e5).round().as_ivec3();
        let index: HashMap<_, usize> = skin.points().iter().map(|&at| key(at)).zip(0..).collect();
        for (point, &at) in skin.points().iter().enumerate() {
            let mirrored = key(at.with_x(-at.x));
            // Skinning at rest may round a last bit either way.
            let near = (0..27).map(|n| mirrored + muslin::glam::ivec3(n % 3, n / 3 % 3, n / 9) - 1);
            let other = skin.weights(*near.filter_map(|key| index.get(&key)).next().unwrap());
            for (bone, weight) in skin.weights(point).iter() {
                let name = &bones[bone].name;
                let opposite = name
                    .strip_prefix("Left")
                    .map_or(name.replace("Right", "Left"), |rest| format!("Right{rest}"));
                let there = other.on(body.skeleton().find(&opposite).unwrap());
                assert!((weight - there).abs() < 1e-3, "{} {name} at {at}", body.name());
            }
        }
    }
}

#[test]
fn weights_pass_smoothly_from_one_limb_bone_to_the_next() {
    for body in &*CAST {
        let skin = body.surface();
        let left = body.humanoid().unwrap().sides[0];
        assert!((0..skin.point_count()).all(|point| skin.weights(point).iter().len() <= 4));
        for &[a, b, _] in skin.triangles() {
            let [a, b] = [a, b].map(|point| skin.weights(point as usize));
            for bone in [left.upper_arm, left.forearm, left.thigh, left.shin] {
                let step = (a.on(bone) - b.on(bone)).abs();
                assert!(step < 0.36, "{} steps by {step} on bone {bone}", body.name());
            }
        }
    }
}

#[test]
fn the_chest_has_a_hollow_and_a_fold_for_cloth_to_bridge() {
    let human = member("human");
    let at = |x, y| front(human, human.surface().points(), x, y);
    assert!(at(0.05, 1.3) - at(0.0, 1.3) > 0.012);
    assert!(at(0.05, 1.3) - at(0.05, 1.22) > 0.018);
}

#[test]
fn heavy_and_thin_move_the_belly_opposite_ways_and_leave_the_neck_joined() {
    let human = member("human");
    let belly = |target: &str| {
        let mut pose = human.skeleton().rest().clone();
        for (weight, slot) in pose.morphs.iter_mut().zip(human.skeleton().morphs()) {
            *weight = f32::from(slot.name == target);
        }
        let [trunk, head] = [0, 1].map(|mesh| pose::vertices(&human.meshes()[mesh], &pose));
        let seam = head.iter().filter(|at| trunk.iter().any(|other| other.distance(**at) < 1e-4));
        assert!(seam.count() >= 32, "{target} opens the neck");
        front(human, &trunk, 0.0, 1.1)
    };
    assert!(belly("heavy") > belly("") + 0.04 && belly("thin") < belly("") - 0.008);
}

#[test]
fn further_heads_weld_to_the_human_and_keep_his_masks_valid() {
    let human = member("human");
    for body in demo::HEADS.map(headed) {
        assert_closed(&body);
        assert_eq!((body.hash(), body.scale()), (human.hash(), human.scale()));
        assert_ne!(body.surface().points(), human.surface().points());
    }
}

#[test]
fn a_head_that_leaves_the_neck_open_is_refused() {
    let head = muslin::formats::read_bytes("youth.glb", &demo::head_glb("youth").unwrap()).unwrap();
    let message = member("orc").with_head(&head).unwrap_err().to_string();
    assert!(message.contains("youth") && message.contains("neck of orc"), "{message}");
}
