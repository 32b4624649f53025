//! A VRM's humanoid map, and the user's own.

use muslin::formats::{read, summarise};
use muslin::outfit::{Body, Model};
use serde_json::{Value, json};

use super::Following;
use super::figure::{Figure, Names, PLAIN};
use crate::formats::Glb;
use crate::wardrobe::Folder;

const NUMBERED: Figure = Figure { names: Names::Numbered, ..PLAIN };

#[test]
fn a_vrm_s_map_wins_over_names_and_shape() {
    let mut glb = Glb::of(&PLAIN.body());
    let nodes = glb.json["nodes"].as_array().unwrap();
    let node = nodes.iter().position(|node| node["name"] == "mixamorig:LeftHandMiddle1").unwrap();
    let maps: [(&str, Value); 3] = [
        ("VRM", json!([{ "bone": "leftHand", "node": node }, { "bone": "head", "node": 9999 }])),
        ("VRMC_vrm", json!({ "leftHand": { "node": node }, "head": {} })),
        ("VRMC_vrm_animation", json!({ "leftHand": { "node": node } })),
    ];
    for (extension, map) in maps {
        glb.json["extensions"] = json!({ extension: { "humanoid": { "humanBones": map } } });
        let found = summarise(&glb.read().unwrap()).humanoid;
        assert_eq!(found["left_hand"], "mixamorig:LeftHandMiddle1", "{extension}");
        assert_eq!(found["head"], "mixamorig:Head");
    }
}

#[test]
fn inspect_shows_the_map_in_the_words_that_the_flag_takes() {
    let folder = Folder::empty();
    folder.model("body.glb", &NUMBERED.body());
    let shown = folder.run("inspect body.glb").stdout;
    for (role, key) in [("hips", "pelvis"), ("right_shin", "calf_r"), ("left_ring", "ring_01_l")] {
        assert!(
            shown.contains(&format!("{role}=Bone.{:03}", NUMBERED.bone(key))),
            "{role}: {shown}"
        );
    }
}

#[test]
fn the_flag_corrects_the_body_or_a_clip_file_and_export_writes_the_clips_as_bound() {
    let folder = Folder::empty();
    let source = NUMBERED.marching();
    folder.model("moves.glb", &Model { meshes: NUMBERED.body().meshes, ..source.clone() });
    folder.model("body.glb", &Figure { droop: 45.0, ..PLAIN }.body());
    let export = |bone: &str| {
        folder.run(&format!("export body.glb --clip-file moves.glb --bone {bone} --out out.glb"))
    };
    let worst_degrees = |bone: &str| {
        let run = export(bone);
        assert_eq!(run.code, 0, "{run:?}");
        let written = Body::new(read(folder.path("out.glb")).unwrap()).unwrap();
        Following::new(&source, &source.clips[0], &written, &written.clips()[0]).worst_degrees
    };
    assert!(worst_degrees("head=mixamorig:Head") < 1.0);
    // A wrong correction shows that each is heeded.
    assert!(worst_degrees("right_forearm=mixamorig:RightHandThumb1") > 10.0);
    assert!(worst_degrees(&format!("moves:left_shin=Bone.{:03}", NUMBERED.bone("ball_l"))) > 10.0);

    let run = export("mover:head=x");
    assert!(run.code == 2 && run.stderr.contains("did you mean \"moves\""), "{run:?}");
}
