//! FBX files, which give what the same model gives as glTF.

mod corpus;
pub mod text;

use muslin::formats::{files_of, read, read_bytes};
use muslin::glam::Vec3;
use muslin::outfit::Model;
use muslin::pose;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use text::{Fbx, Rigged, Space};

use super::bad_files::assert_bytes_refused;
use super::properties::use_fully;
use super::{Glb, bending_limb, png, posed};
use crate::shapes::{Shape, limb};
use crate::wardrobe::Folder;

fn rigged(model: &Model, space: Space) -> (Fbx, Rigged) {
    let mut fbx = Fbx::new(space);
    let objects = fbx.rigged(model, "Linear");
    (fbx, objects)
}

fn bending(model: &Model, space: Space) -> Fbx {
    let (mut fbx, objects) = rigged(model, space);
    fbx.bend("bend", objects.bones[1], 0.5, 60.0);
    fbx
}

fn small_tube() -> Model {
    limb::piece("tube", &Shape::tube([0.0, 1.8], [2, 4], |_, _| 0.2))
}

/// The furthest that a point of either set is from the other set.
fn furthest_from_each_other(first: &[Vec3], second: &[Vec3]) -> f32 {
    let furthest = |from: &[Vec3], to: &[Vec3]| {
        let nearest =
            |at: &Vec3| to.iter().map(|other| at.distance(*other)).fold(f32::MAX, f32::min);
        from.iter().map(nearest).fold(0.0, f32::max)
    };
    furthest(first, second).max(furthest(second, first))
}

#[test]
fn any_axes_and_unit_pose_as_the_gltf_does_and_keep_their_names_when_written() {
    let expected = posed(&bending_limb());
    for space in [Space::METRES, Space::MAYA, Space::MAX] {
        let model = bending(&limb::body(), space).read();
        assert_eq!(model.warnings, [""; 0], "{space:?}");
        assert!(furthest_from_each_other(&posed(&model), &expected) < 1e-3, "{space:?}");
        let written = Glb::of(&model).read().unwrap();
        assert!(furthest_from_each_other(&posed(&written), &expected) < 1e-3, "{space:?}");
        assert!(["lower", "upper"].iter().all(|name| written.skeleton.find(name).is_some()));
    }
}

#[test]
fn any_mix_of_fbx_and_gltf_files_gives_the_same_faults_and_is_fitted() {
    let folder = Folder::empty();
    let sleeve = limb::piece("sleeve", &limb::pinched(0.008));
    folder.model("limb.glb", &limb::body());
    folder.model("sleeve.glb", &sleeve);
    folder.model("bend.glb", &Model { meshes: Vec::new(), ..bending_limb() });
    folder.write("limb.fbx", rigged(&limb::body(), Space::MAYA).0.text());
    folder.write("sleeve.FBX", rigged(&sleeve, Space::MAX).0.text());
    folder.write("bend.fbx", bending(&small_tube(), Space::MAYA).text());
    let faults = |files: &str| {
        let report = folder.run(&format!("check {files} --clip bend --json")).json();
        report["clips"][0]["faults"].as_f64().unwrap()
    };
    let expected = faults("limb.glb sleeve.glb --clip-file bend.glb");
    assert!(expected > 100.0);
    for files in [
        "limb.fbx sleeve.FBX --clip-file bend.fbx",
        "limb.fbx sleeve.glb --clip-file bend.glb",
        "limb.glb sleeve.FBX --clip-file bend.fbx",
    ] {
        let found = faults(files);
        assert!((found - expected).abs() <= 0.01 * expected, "{files}: {found}, not {expected}");
    }
    assert_eq!(folder.run("fit limb.fbx sleeve.FBX --clip-file bend.fbx --out fitted").code, 0);
    assert_eq!(faults("limb.fbx fitted/sleeve.glb --clip-file bend.fbx"), 0.0);
}

#[test]
fn a_file_saved_in_a_pose_rests_in_its_bind_pose() {
    let (mut fbx, objects) = rigged(&limb::body(), Space::MAYA);
    fbx.leave_turned(objects.bones[1], 50.0);
    let model = fbx.read();
    assert!(furthest_from_each_other(&posed(&model), &posed(&limb::body())) < 1e-3);
    assert!(model.warnings[0].contains("out of its bind pose"), "{:?}", model.warnings);
}

#[test]
fn an_old_blender_file_in_metres_that_says_centimetres_is_life_size() {
    let stating_centimetres = |space: Space| {
        let text = rigged(&limb::body(), space).0.text().replace("\"\",100\n", "\"\",1\n");
        let text = text
            .replace("FBXVersion: 7400\n", "FBXVersion: 7400\nCreator: \"Blender version 2.69\"\n");
        read_bytes("old.fbx", text.as_bytes()).unwrap()
    };
    for space in [Space::METRES, Space::MAYA] {
        let found = posed(&stating_centimetres(space));
        assert!(furthest_from_each_other(&found, &posed(&limb::body())) < 1e-3, "{space:?}");
    }
}

#[test]
fn dual_quaternions_are_warned_of() {
    let mut fbx = Fbx::new(Space::MAYA);
    fbx.rigged(&small_tube(), "DualQuaternion");
    assert!(fbx.read().warnings[0].contains("dual quaternions"));
}

#[test]
fn takes_are_named_as_the_artist_would_name_them() {
    for (file, takes, expected) in [
        ("hero.fbx", &["Armature|Walk", "Armature|Run"][..], &["Walk", "Run"][..]),
        ("Samba Dancing.fbx", &["mixamo.com"], &["Samba Dancing"]),
        ("hero@jump.fbx", &["Take 001"], &["jump"]),
    ] {
        let (mut fbx, objects) = rigged(&small_tube(), Space::MAYA);
        for take in takes {
            fbx.bend(take, objects.bones[1], 0.5, 30.0);
        }
        let clips = read_bytes(file, fbx.text().as_bytes()).unwrap().clips;
        assert_eq!(clips.iter().map(|clip| &clip.name).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_blend_shape_passes_through_its_in_betweens() {
    let tube = small_tube();
    let (mut fbx, objects) = rigged(&tube, Space::MAX);
    let shapes = [(50.0, Vec3::X * 0.1), (100.0, Vec3::Z * 0.1)];
    let channel = fbx.blend_shape(objects.geometry, "wide", &shapes);
    let layer = fbx.take("swell", 0.4);
    fbx.key(layer, channel, ["DeformPercent", "DeformPercent"], 0.4, 100.0);
    let model = fbx.read();
    assert_eq!(model.meshes[0].morphs.last().unwrap().name, "wide");
    for (frame, expected) in
        [(3, [0.05, 0.0, 0.0]), (6, [0.1, 0.0, 0.0]), (9, [0.05, 0.0, 0.05]), (12, [0.0, 0.0, 0.1])]
    {
        let mut pose = model.skeleton.rest().clone();
        model.clips[0].sample(&model.skeleton, frame as f32 / 30.0, &mut pose);
        let moved = pose::vertices(&model.meshes[0], &pose)[0] - tube.meshes[0].positions[0];
        assert!(moved.distance(expected.into()) < 1e-4, "frame {frame}: {moved}");
    }
}

#[test]
fn textures_are_found_in_the_file_and_beside_it_and_a_missing_one_is_named() {
    let folder = Folder::empty();
    let open = |path: &str, embedded: Option<&[u8]>| {
        let (mut fbx, objects) = rigged(&small_tube(), Space::MAYA);
        fbx.texture(objects.node, path, embedded);
        folder.write("tube.fbx", fbx.text());
        read(folder.path("tube.fbx")).unwrap()
    };
    let picture = |model: &Model| model.meshes[0].material.base_texture.clone().unwrap().bytes;
    assert_eq!(*picture(&open("gone.png", Some(&png(7)))), png(7));

    folder.write("Textures/wool.png", png(9));
    let model = open(r"C:\Art\hero\wool.png", None);
    assert_eq!(*picture(&model), png(9));
    assert_eq!(files_of(&model).len(), 2);

    let model = open("gone.png", None);
    assert!(model.warnings[0].contains("\"gone.png\": no such file"), "{:?}", model.warnings);
}

#[test]
fn the_children_of_an_lod_group_are_levels_of_detail() {
    let mut fbx = Fbx::new(Space::MAYA);
    let group = fbx.node("pole", "LodGroup", 0, Vec3::ZERO);
    for (name, sides) in [("near", 12), ("far", 4)] {
        let node = fbx.node(name, "Mesh", group, Vec3::ZERO);
        fbx.geometry(node, &Shape::tube([0.0, 1.0], [1, sides], |_, _| 0.1));
    }
    let model = fbx.read();
    assert_eq!(model.levels(), [0, 1]);
    assert_eq!([0, 1].map(|level| model.at_level(level).triangle_count()), [24, 8]);
}

#[test]
fn a_wardrobe_builds_from_fbx_and_prefers_a_glb_of_the_same_name() {
    let folder = Folder::empty();
    let sleeve = limb::piece("sleeve", &limb::pinched(0.008));
    folder.write("bodies/limb.fbx", rigged(&limb::body(), Space::MAYA).0.text());
    folder.write("clips/moves.fbx", bending(&small_tube(), Space::MAYA).text());
    folder.write("pieces/chest/sleeve.FBX", rigged(&sleeve, Space::MAX).0.text());
    let folder = folder.built();
    assert!(folder.path("fitted/limb/chest/sleeve.glb").exists());

    folder.write("pieces/chest/sleeve.FBX", "never read");
    folder.model("pieces/chest/sleeve.glb", &sleeve);
    folder.built();
}

#[test]
fn damaged_files_and_those_past_the_limits_are_refused() {
    let whole = bending(&small_tube(), Space::MAYA).text();
    let huge = whole.replacen("a: 20,", "a: 1e30,", 1);
    assert_bytes_refused("huge.fbx", huge.as_bytes(), "absurdly large");
    let astray = whole.replacen("a: 0,5,", "a: 9999,5,", 1);
    assert_bytes_refused("astray.fbx", astray.as_bytes(), "damaged");
    assert_bytes_refused("cut.fbx", &whole.as_bytes()[..whole.len() / 2], "truncated");

    let (mut long, objects) = rigged(&small_tube(), Space::MAYA);
    long.bend("wait", objects.bones[1], 3600.0, 10.0);
    assert_bytes_refused("long.fbx", long.text().as_bytes(), "lasts 60 minutes");

    let mut deep = Fbx::new(Space::MAYA);
    (0..1100).fold(0, |parent, _| deep.node("link", "LimbNode", parent, Vec3::Y));
    assert_bytes_refused("deep.fbx", deep.text().as_bytes(), "nest more than");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn changed_numbers_are_refused_or_usable(changes in prop::collection::vec(
        (any::<Index>(), select(&["0", "1", "2", "7", "-1", "-9", "1e-30", "1e30", "99999", ""][..])),
        1..4,
    )) {
        let (mut fbx, objects) = rigged(&small_tube(), Space::MAYA);
        fbx.bend("bend", objects.bones[1], 0.5, 60.0);
        fbx.blend_shape(objects.geometry, "wide", &[(50.0, Vec3::X), (100.0, Vec3::Z)]);
        let text = fbx.text();
        let mut words: Vec<&str> = text.split_inclusive([',', ' ', '\n']).collect();
        let is_number = |word: &str| word.trim_end_matches([',', '\n']).parse::<f64>().is_ok();
        let numbers: Vec<usize> = (0..words.len()).filter(|&at| is_number(words[at])).collect();
        let changed: Vec<(usize, String)> = (changes.iter())
            .map(|(which, number)| {
                let at = *which.get(&numbers);
                (at, format!("{number}{}", &words[at][words[at].len() - 1..]))
            })
            .collect();
        for (at, word) in &changed {
            words[*at] = word;
        }
        use_fully(read_bytes("a.fbx", words.concat().as_bytes()));
    }
}
