//! Springs against three-vrm, on avatars as they come and as Muslin writes them.

use std::path::Path;
use std::process::Command;

use muslin::formats::{Inputs, read};
use muslin::glam::Vec3;
use muslin::outfit::Model;
use muslin::rig::{Bone, Skeleton, Transform, Weights};
use serde_json::{Value, json};

use crate::formats::Glb;
use crate::outside::{assert_valid_gltf, script, succeed};
use crate::retarget::figure::PLAIN;
use crate::shapes::Shape;
use crate::wardrobe::Folder;

#[derive(serde::Deserialize)]
struct Played {
    title: String,
    human_bones: usize,
    bound_expressions: usize,
    joints: Vec<PlayedJoint>,
}

#[derive(serde::Deserialize)]
struct PlayedJoint {
    name: String,
    /// Where the bone ends, in its own space.
    tail: Vec3,
    /// Where that is in each frame.
    ends: Vec<Vec3>,
}

fn play(avatar: &Path, clip_file: &Path, flags: &[&str]) -> Played {
    let mut node = Command::new("node");
    let output =
        succeed(node.arg(script("three_springs.js")).arg(avatar).arg(clip_file).args(flags));
    serde_json::from_str(output.lines().last().unwrap()).unwrap()
}

/// Holds what three-vrm `played` to within 10 mm of the first clip of an export.
fn assert_swings_alike(played: &Played, export: &Path) {
    let outfit = Inputs::new(export).load_unsplit().unwrap().outfit;
    let body = outfit.body();
    let mut apart = 0.0_f32;
    let mut swing = 0.0_f32;
    for frame in 0..played.joints[0].ends.len() {
        let poses = [body.pose(0, frame), body.clips()[0].pose(body.skeleton(), frame)];
        for joint in &played.joints {
            let bone = body.skeleton().find(&joint.name).unwrap();
            let [swung, stiff] = poses
                .each_ref()
                .map(|pose| pose.world_from_bone[bone].transform_point3(joint.tail));
            apart = apart.max(swung.distance(joint.ends[frame]));
            swing = swing.max(swung.distance(stiff));
        }
    }
    let joints = played.joints.len();
    println!("{}: {joints} joints swing {swing:.3} m, {:.2} mm apart", played.title, apart * 1e3);
    // Hair that swung no further than the limit would pass if it were stiff.
    assert!(swing > 0.01, "{swing}");
    assert!(apart < 0.01, "{apart}");
}

/// The plain figure as a VRM 1.0 with a shirt, and a sprung ponytail that meets each kind of collider.
fn avatar() -> Glb {
    let mut model = PLAIN.body();
    let mut bones = model.skeleton.bones().to_vec();
    let mut parent = PLAIN.bone("head");
    for link in 0..4 {
        let translation = Vec3::new(0.01, if link == 0 { 0.1 } else { -0.1 }, -0.06);
        let rest = Transform { translation, ..Transform::IDENTITY };
        bones.push(Bone {
            name: format!("tress{link}"),
            parent: Some(parent),
            rest,
            is_joint: true,
        });
        parent = bones.len() - 1;
    }
    model.skeleton = Skeleton::new(bones, Vec::new()).unwrap();
    let tress = Shape::tube([-0.05, 0.05], [1, 6], |_, _| 0.02)
        .moved(model.skeleton.rest().position(parent));
    model.meshes.extend(tress.model("hair", &model.skeleton, |_| Weights::only(parent - 1)).meshes);
    model.meshes.extend(PLAIN.tubes("shirt", 0.01, |key| key.starts_with("spine")).meshes);

    let mut glb = Glb::of(&model);
    let node = |key: &str| glb.node_index(&model.skeleton.bones()[PLAIN.bone(key)].name);
    let mut human_bones = json!({});
    for (role, key) in [("hips", "pelvis"), ("spine", "spine_01"), ("head", "head")] {
        human_bones[role] = json!({"node": node(key)});
    }
    let limbs = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];
    for (role, key) in limbs.iter().zip(["upperarm", "lowerarm", "hand", "thigh", "calf", "foot"]) {
        human_bones[format!("left{role}")] = json!({"node": node(&format!("{key}_l"))});
        human_bones[format!("right{role}")] = json!({"node": node(&format!("{key}_r"))});
    }
    let joint = |link: usize| {
        let node = glb.node_index(&format!("tress{link}"));
        json!({"node": node, "stiffness": 0.6, "gravityPower": 0.8, "dragForce": 0.3, "hitRadius": 0.02})
    };
    let plane = json!({"plane": {"offset": [0, 0, -0.09], "normal": [0, 0, -1]}});
    let extensions = json!({
        "VRMC_vrm": {
            "specVersion": "1.0",
            "meta": {"name": "Plain", "authors": ["Muslin"], "licenseUrl": "https://vrm.dev/licenses/1.0/"},
            "humanoid": {"humanBones": human_bones},
        },
        "VRMC_springBone": {
            "specVersion": "1.0",
            "colliders": [
                {"node": node("head"), "shape": {"sphere": {"offset": [0, 0.05, 0], "radius": 0.1}}},
                {"node": node("spine_01"), "shape": {"capsule": {"tail": [0, 0.4, 0], "radius": 0.12}}},
                {
                    "node": node("head"),
                    "shape": {"sphere": {"radius": 0}},
                    "extensions": {"VRMC_springBone_extended_collider": {"specVersion": "1.0", "shape": plane}},
                },
            ],
            "colliderGroups": [{"colliders": [0, 1, 2]}],
            "springs": [{"joints": (0..4).map(joint).collect::<Value>(), "colliderGroups": [0], "center": node("pelvis")}],
        },
    });
    glb.json["extensions"] = extensions;
    glb.json["extensionsUsed"] =
        json!(["VRMC_vrm", "VRMC_springBone", "VRMC_springBone_extended_collider"]);
    glb
}

/// Takes a folder's `avatar.vrm` through `fit` and `export` with its `moves.glb`, and has three-vrm
/// play both with some `flags`. `fit` has the arguments that name what to fit.
fn assert_comes_through(folder: &Folder, fit: &str, flags: &[&str]) {
    let run = folder.run(&format!("fit avatar.vrm {fit} --out fitted"));
    assert!(run.code < 2, "{run:?}");
    let mut files =
        Vec::from_iter(folder.path("fitted").read_dir().unwrap().map(|file| file.unwrap().path()));
    let out = folder.path("out.vrm");
    succeed(folder.command("export avatar.vrm --clip-file moves.glb --out out.vrm").args(&files));
    let original = play(&folder.path("avatar.vrm"), &out, flags);
    assert_swings_alike(&original, &out);
    let written = play(&out, &out, flags);
    assert_swings_alike(&written, &out);
    let facts = |played: &Played| {
        (played.title.clone(), played.human_bones, played.bound_expressions, played.joints.len())
    };
    assert_eq!(facts(&written), facts(&original));
    files.push(out);
    assert_valid_gltf(&files);
}

#[test]
#[ignore = "needs three-vrm, from `npm install --prefix tests/outside`"]
fn a_vrm_1_swings_as_in_three_vrm_before_and_after_a_fit() {
    let folder = Folder::empty();
    folder.write("avatar.vrm", avatar().bytes());
    folder.model("moves.glb", &PLAIN.marching());
    assert_comes_through(&folder, "--skin body", &[]);
}

mod corpus {
    use super::*;
    use crate::support::corpus;

    fn assert_both_come_through(moves: Model, flags: &[&str]) {
        for name in ["ChurroChurro", "Godette_vrm_v4"] {
            let folder = Folder::empty();
            let file = corpus(&format!("vrm-springs/{name}.vrm"));
            folder.write("avatar.vrm", std::fs::read(file).unwrap());
            folder.model("moves.glb", &moves);
            folder.model("vest.glb", &PLAIN.tubes("vest", 0.03, |key| key.starts_with("spine")));
            assert_comes_through(&folder, "vest.glb", flags);
        }
    }

    #[test]
    #[ignore = "needs the corpus and three-vrm"]
    fn two_avatars_walk_as_in_three_vrm_before_and_after_a_fit() {
        let mut moves = read(corpus("quaternius/clips/UAL1_13clips.glb")).unwrap();
        moves.clips.retain(|clip| clip.name == "Walk_Loop");
        assert_both_come_through(moves, &[]);
    }

    #[test]
    #[ignore = "needs the corpus and three-vrm"]
    fn two_avatars_dance_as_in_three_vrm_once_it_measures_its_bones_afresh() {
        let dance = read(corpus("cmu-bvh/05_20-mb.bvh")).unwrap();
        assert_both_come_through(dance, &["--fresh-lengths"]);
    }
}
