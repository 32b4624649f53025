//! Real clips on real bodies, from every maker in the corpus.

use muslin::formats::read;
use muslin::outfit::{Body, Model, Piece};
use muslin::pose;

use super::{Following, playing};
use crate::support::{corpus, muslin};

const MAX_DEGREES: f32 = 12.0;
const MAX_OFF_FLOOR_MM: f32 = 30.0;

/// The first three are those that every kind of clip file is tried on.
const HUMANOIDS: [&str; 20] = [
    "quaternius/body/Superhero_Female_FullBody.gltf",
    "makehuman-bodies/woman/body.glb",
    "uma/Female_Unified.fbx",
    "quaternius/body/Superhero_Male_FullBody.gltf",
    "quaternius-fbx/body/Superhero_Female_FullBody.fbx",
    "makehuman-bodies/heavy_woman/body.glb",
    "makehuman-bodies/strong_man/body.glb",
    "mesh2motion/human-sintel.glb",
    "mesh2motion/human-zombie.glb",
    "rigify/AnimationLibrary_Godot_Standard.gltf",
    "kaykit/Knight.glb",
    "kaykit-fbx/Mage.fbx",
    "kenney-fbx/characterMedium.fbx",
    "ozz-fbx/arnaud.fbx",
    "ufbx/maya_kenney_character_7700_binary.fbx",
    "vrm/cryptovoxels.vrm",
    "vrm-springs/ChurroChurro.vrm",
    "vrm-springs/Godette_vrm_v4.vrm",
    "khronos-samples/CesiumMan/glTF/CesiumMan.gltf",
    "khronos-samples/RiggedFigure/glTF/RiggedFigure.gltf",
];

/// Prints how a body follows a file's first clip.
fn following(body_file: &str, source: &Model) -> Following {
    let mut model = read(corpus(body_file)).unwrap();
    // A sword in the hand is no foot.
    model.meshes.retain(|mesh| mesh.is_skinned);
    let (body, warnings) = playing(model, source);
    let mut following = Following::new(source, &source.clips[0], &body, &body.clips()[0]);
    following.is_retargeted = warnings.concat().contains("retargeted");
    println!(
        "{:14} on {body_file:52} {:4.1} deg ({:15}) floor: mean {:5.1} mm, most {:5.1} mm; {}",
        source.name,
        following.worst_degrees,
        following.worst_segment,
        following.mean_off_floor_mm(),
        following.most_off_floor_mm(),
        if following.is_retargeted { "retargeted" } else { "by name" },
    );
    following
}

#[test]
#[ignore = "needs the corpus"]
fn the_walk_plays_on_every_humanoid() {
    let mut source = read(corpus("quaternius/clips/UAL1_13clips.glb")).unwrap();
    source.clips.retain(|clip| clip.name == "Walk_Loop");
    let all = HUMANOIDS.map(|body| following(body, &source));
    for (body, following) in HUMANOIDS.iter().zip(all) {
        assert!(following.worst_degrees < MAX_DEGREES, "{body}");
        assert!(following.mean_off_floor_mm() < MAX_OFF_FLOOR_MM, "{body}");
        // A body's own rig plays the keys as they are, wherever they put its toes.
        let is_planted = following.most_off_floor_mm() < MAX_OFF_FLOOR_MM;
        assert!(is_planted || !following.is_retargeted, "{body}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn motion_capture_and_vrm_animations_play_on_three_makers_bodies() {
    let files = [
        "cmu-bvh/05_20-daz.bvh",
        "cmu-bvh/05_20-mb.bvh",
        "cmu-bvh/131_03-max.bvh",
        "vrma/grabbed.vrma",
        "vrma/idle-maid.vrma",
        "vrma/idle-sitting.vrma",
        "vrma/test.vrma",
    ];
    let mut all = Vec::new();
    for file in files {
        let source = read(corpus(file)).unwrap();
        all.extend(HUMANOIDS[..3].iter().map(|body| (file, body, following(body, &source))));
    }
    for (file, body, following) in all {
        assert!(following.worst_degrees < MAX_DEGREES, "{file} on {body}");
        // Nothing sinks into the floor.
        let lowest = following.heights_mm.iter().copied().fold(f32::INFINITY, f32::min);
        assert!(lowest > -MAX_OFF_FLOOR_MM, "{file} on {body}: {lowest}");
        // The dancers jump, so it is the mean that is held. One clip hangs in the air by its waist.
        let stands = following.mean_off_floor_mm() < MAX_OFF_FLOOR_MM;
        assert!(stands || file == "vrma/grabbed.vrma", "{file} on {body}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_fox_takes_no_human_clips_and_gives_none() {
    let fox = read(corpus("khronos-samples/Fox/glTF/Fox.gltf")).unwrap();
    let mut woman = Body::new(read(corpus(HUMANOIDS[1])).unwrap()).unwrap();
    assert!(woman.add_clips(&fox).is_err());
    let walks = read(corpus("quaternius/clips/UAL1_13clips.glb")).unwrap();
    assert!(Body::new(fox).unwrap().add_clips(&walks).is_err());
}

#[test]
#[ignore = "needs the corpus"]
fn the_uma_garments_are_checked_on_their_body_with_no_flag_but_the_test_clips() {
    let body_file = corpus(HUMANOIDS[2]);
    let body = Body::new(read(&body_file).unwrap()).unwrap();
    assert!((1.0..1.2).contains(&body.scale()));
    for garment in [
        "FemaleTshirt01.fbx",
        "ISBIT_FemaleDressTennisGranite.FBX",
        "ISBIT_FemaleJacketHive.FBX",
        "ISBIT_FemaleSkirtTurquoise.FBX",
        "ISBIT_FemaleTightsGray.FBX",
        "ISBIT_FemaleTshirtTurquoise.FBX",
    ] {
        // Each was modelled on this body, so binding must leave it where its own file has it.
        let file = corpus(&format!("uma/{garment}"));
        let piece = Piece::new(&body, read(&file).unwrap()).unwrap();
        let modelled = pose::vertices(&piece.model().meshes[0], piece.model().skeleton.rest());
        let bound = pose::vertices(&piece.meshes()[0], body.skeleton().rest());
        assert!(
            modelled.iter().zip(bound).all(|(at, bound)| at.distance(bound) < 2e-3),
            "{garment}"
        );

        let report = muslin(&[&"check", &body_file, &file, &"--test-clips", &"--json"]).json();
        assert!(report["under_points"].as_u64().unwrap() > 100, "{garment}");
        assert_eq!(report["clips"].as_array().unwrap().len(), 17);
    }
}
