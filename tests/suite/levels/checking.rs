//! Which meshes are of which level, and the verdict on them.

use muslin::Progress;
use muslin::check::{Options, Report, check};
use muslin::formats::split_dressed;
use muslin::outfit::{Model, Outfit};
use serde_json::json;

use super::*;
use crate::shapes::wearing;

fn report(outfit: &Outfit) -> Report {
    check(outfit, &Options::default(), &Progress::default()).unwrap()
}

fn verdicts(report: &Report) -> Vec<bool> {
    report.levels.iter().map(|level| level.passed).collect()
}

#[test]
fn a_level_fails_as_it_does_alone_however_its_file_marks_it() {
    let alone = report(&wearing(limb::body(), [model_of(&[("Shirt_LOD1", tight())])]));
    assert!(!alone.passed && alone.lod.is_none());
    let names = [
        ["Shirt_LOD0", "Shirt_LOD1"],
        ["shirt.lod0", "shirt.lod1"],
        ["LOD0_Shirt", "LOD1_Shirt"],
        ["ShirtLOD0", "ShirtLOD1"],
        ["Shirt", "Shirt_LOD_1.001"],
    ];
    let named = names.map(|[near, far]| Glb::of(&model_of(&[(near, loose()), (far, tight())])));
    let others = [linked_shirt(), shirt_under(["LOD0", "LOD1"]), shirt_under_linked_parents()];
    for glb in named.into_iter().chain(others) {
        let found = report(&wearing(limb::body(), [glb.read().unwrap()]));
        assert_eq!(verdicts(&found), [true, false], "{}", glb.json["nodes"]);
        assert_eq!((found.passed, found.lod, &found.clips), (false, Some(1), &alone.clips));
        assert!(found.spots.iter().all(|spot| spot.lod == Some(1)));
    }
}

#[test]
fn names_that_only_look_like_levels_and_a_lone_level_are_no_levels() {
    for names in [["Clod1", "Clod2"], ["Lodge1", "Lodge2"], ["Shirt_LOD0", "Buttons"]] {
        assert!(model_of(&names.map(|name| (name, loose()))).levels().is_empty(), "{names:?}");
    }
    let lone = shirt_under(["Hero_LOD0", "Hero"]).read().unwrap();
    assert_eq!(lone.meshes[0].name, "Shirt");
}

#[test]
fn a_mesh_with_no_level_is_drawn_at_every_level() {
    let mut model = shirt();
    model.meshes.extend(model_of(&[("Buttons", loose())]).meshes);
    let names =
        |level| Vec::from_iter(model.at_level(level).meshes.into_iter().map(|mesh| mesh.name));
    assert_eq!(names(0), ["Shirt_LOD0", "Buttons"]);
    assert_eq!(names(5), ["Shirt_LOD1", "Buttons"]);
}

#[test]
fn each_level_is_worn_with_the_same_or_the_nearest_of_the_others() {
    let gaps = [("Coat_LOD0", 0.02), ("Coat_LOD1", 0.05), ("Coat_LOD2", 0.02)];
    let coat = model_of(&gaps.map(|(name, gap)| (name, limb::sleeve(|_, _| gap))));
    let found = report(&wearing(thickening_limb(), [coat]));
    assert_eq!(verdicts(&found), [true, true, false]);
    assert!(found.levels.iter().flat_map(|level| &level.clips).all(|clip| clip.layer_faults == 0));
}

#[test]
fn a_part_of_a_body_with_fewer_levels_stays_on() {
    let half = |from: f32| Shape::tube([from, from + 0.9], [18, limb::SIDES], |_, _| limb::RADIUS);
    let parts = [("Legs_LOD0", half(0.0)), ("Head_LOD0", half(0.9)), ("Head_LOD1", half(0.9))];
    let mut body = model_of(&parts);
    body.meshes.extend(model_of(&[("Merged_LOD2", skin(limb::RADIUS))]).meshes);
    let outfit = wearing(body, []);
    let names = |level| -> Vec<String> {
        outfit.at_level(level).body().meshes().iter().map(|mesh| mesh.name.clone()).collect()
    };
    assert_eq!(names(1), ["Legs_LOD0", "Head_LOD1"]);
    assert_eq!(names(2), ["Merged_LOD2"]);
}

#[test]
fn a_dressed_file_comes_apart_into_a_body_and_pieces_that_each_have_levels() {
    let with_clothes = |clothes: Model| {
        let mut dressed = model_of(&[("A_LOD0", skin(0.15)), ("A_LOD1", skin(0.151))]);
        dressed.meshes.extend(clothes.meshes);
        dressed
    };
    for skin in [None, Some("A")] {
        let undressed = split_dressed(with_clothes(shirt()), skin).unwrap();
        assert_eq!(undressed.body.levels(), [0, 1]);
        assert!(matches!(&undressed.pieces[..], [only] if only.name == "Shirt"));
        assert_eq!(verdicts(&report(&wearing(undressed.body, undressed.pieces))), [true, false]);
    }
    assert!(split_dressed(with_clothes(model_of(&[])), None).unwrap().pieces.is_empty());

    // Clothes that are merged at level 1 are not worn under those that they replace.
    let merged = model_of(&[("Shirt_LOD0", loose()), ("Outfit_LOD1", tight())]);
    let undressed = split_dressed(with_clothes(merged), None).unwrap();
    assert_eq!(verdicts(&report(&wearing(undressed.body, undressed.pieces))), [true, false]);
}

#[test]
fn a_spot_that_is_accepted_at_one_level_still_fails_at_another() {
    let outfit = wearing(limb::body(), [model_of(&[("S_LOD0", tight()), ("S_LOD1", tight())])]);
    let mut options = Options::default();
    options.accepted = report(&outfit.at_level(0)).spots.iter().map(|spot| spot.accept()).collect();
    assert_eq!(verdicts(&check(&outfit, &options, &Progress::default()).unwrap()), [true, false]);
}

#[test]
fn the_commands_name_the_level_that_fails_and_take_one_by_its_number() {
    let folder = limb_and_shirt();
    let all = folder.run("check limb.glb shirt.glb");
    assert!(all.code == 1 && all.stdout.contains("FAILED: shirt at LOD 1 ("), "{all:?}");
    let code = |level| folder.run(&format!("check limb.glb shirt.glb --lod {level}")).code;
    assert_eq!([0, 1, 2].map(code), [0, 1, 2]);
    let levels = json!([{"lod": 0, "triangles": 960}, {"lod": 1, "triangles": 288}]);
    assert_eq!(folder.run("inspect shirt.glb --json").json()["levels"], levels);
}

#[test]
fn a_link_to_no_node_is_refused_and_a_link_to_itself_is_no_level() {
    let mut glb = linked_shirt();
    glb.node("Shirt")["extensions"]["MSFT_lod"]["ids"] = json!([99]);
    assert!(glb.read().unwrap_err().to_string().contains("node 99"));
    glb.node("Shirt")["extensions"]["MSFT_lod"]["ids"] = json!([glb.node_index("Shirt")]);
    assert!(glb.read().unwrap().levels().is_empty());
}
