//! Fitting each level, and writing them all into one file.

use std::fs;

use muslin::formats::read;
use muslin::glam::{Vec3, Vec4};
use muslin::outfit::Outfit;
use muslin::rig::Target;

use super::*;
use crate::cloth::affixed::add_target;
use crate::shapes::{clip, wearing};

#[track_caller]
fn run_and_pass(folder: &Folder, line: &str) {
    let run = folder.run(line);
    assert_eq!(run.code, 0, "{run:?}");
}

fn written(folder: &Folder, file: &str) -> Glb {
    Glb::parse(&fs::read(folder.path(file)).unwrap())
}

fn worn(folder: &Folder, piece: &str) -> Outfit {
    wearing(read(folder.path("limb.glb")).unwrap(), [read(folder.path(piece)).unwrap()])
}

#[test]
fn each_level_gets_the_shape_and_the_mask_that_it_would_alone() {
    let folder = limb_and_shirt();
    run_and_pass(&folder, "fit limb.glb shirt.glb --out fitted");
    let together = worn(&folder, "fitted/shirt.glb");
    for (level, shape) in [(0, loose()), (1, tight())] {
        folder.model("alone.glb", &model_of(&[("Shirt", shape)]));
        run_and_pass(&folder, "fit limb.glb alone.glb --out fitted");
        let alone = worn(&folder, "fitted/alone.glb");
        let at_level = together.at_level(level);
        assert_eq!(at_level.pieces()[0].meshes()[0].name, format!("Shirt_LOD{level}"));
        assert_eq!(at_level.pieces()[0].surface().points(), alone.pieces()[0].surface().points());
        assert!(alone.drawn_body().masked.contains(&true));
        assert_eq!(at_level.drawn_body(), alone.drawn_body());
    }
}

#[test]
fn links_and_parents_are_written_back_as_they_came() {
    let folder = limb_and_shirt();
    let fitted = |glb: Glb| {
        folder.write("shirt.glb", glb.bytes());
        run_and_pass(&folder, "fit limb.glb shirt.glb --out fitted");
        assert_eq!(worn(&folder, "fitted/shirt.glb").levels(), [0, 1]);
        written(&folder, "fitted/shirt.glb")
    };
    for (source, head) in [(shirt_under_linked_parents(), "Near"), (linked_shirt(), "Shirt")] {
        let mut glb = fitted(source);
        let far = glb.node_index("Far");
        assert_eq!(glb.node(head)["extensions"]["MSFT_lod"]["ids"], json!([far]));
        assert!(!glb.json["scenes"][0]["nodes"].as_array().unwrap().contains(&far.into()));
        assert_eq!(glb.json["extensionsUsed"], json!(["MSFT_lod"]));
    }
    run_and_pass(&folder, "export limb.glb fitted/shirt.glb --out dressed.glb");
    let mut dressed = written(&folder, "dressed.glb");
    let far = dressed.node_index("shirt_LOD1");
    assert_eq!(dressed.node("shirt_LOD0")["extensions"]["MSFT_lod"]["ids"], json!([far]));
    assert_eq!(dressed.node("shirt_LOD0")["extras"]["MSFT_screencoverage"], json!([0.5, 0.0]));

    let mut glb = fitted(shirt_under(["LOD0", "LOD1"]));
    let far = glb.node_index("Shirt.001");
    assert_eq!(glb.node("LOD1")["children"], json!([far]));
}

#[test]
fn a_piece_with_no_levels_is_fitted_and_masked_for_every_level_of_the_body() {
    let folder = Folder::empty();
    folder.model("limb.glb", &thickening_limb());
    folder.model("sleeve.glb", &model_of(&[("sleeve", loose())]));
    assert_eq!(folder.run("check limb.glb sleeve.glb").code, 1);
    run_and_pass(&folder, "fit limb.glb sleeve.glb --out fitted");
    let outfit = worn(&folder, "fitted/sleeve.glb");
    assert_eq!(outfit.pieces()[0].meshes().len(), 1);
    for level in [0, 1] {
        assert!(outfit.at_level(level).drawn_body().masked.contains(&true), "{level}");
    }
}

#[test]
fn one_level_can_be_fitted_and_the_others_left() {
    let folder = limb_and_shirt();
    folder.model("shirt.glb", &model_of(&[("S_LOD0", tight()), ("S_LOD1", tight())]));
    run_and_pass(&folder, "fit limb.glb shirt.glb --lod 1 --out fitted");
    let run = folder.run("check limb.glb fitted/shirt.glb");
    assert!(run.stdout.contains("FAILED: shirt at LOD 0 ("), "{run:?}");
    assert_eq!(folder.run("fit limb.glb shirt.glb --lod 2 --out fitted").code, 2);
}

#[test]
fn each_level_keeps_its_own_morph_targets_and_their_tracks() {
    let mut model = shirt();
    // With no wear of its own, a file with clips on this small a rig is taken for a mannequin.
    model.wear.sheer = true;
    add_target(&mut model, "flutter", 0.0, |_, _| Vec3::Y * 0.01);
    model.clips = vec![clip("wind", 0.5, &[(Target::Morph(0), Vec4::ZERO, Vec4::X)])];
    let folder = limb_and_shirt();
    folder.model("shirt.glb", &model);
    let run = folder.run("fit limb.glb shirt.glb --out fitted");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    let fitted = read(folder.path("fitted/shirt.glb")).unwrap();
    assert_eq!(fitted.clips[0].pose(&fitted.skeleton, 15).morphs, [1.0, 1.0]);
}

#[test]
fn an_export_cuts_a_mesh_only_where_every_level_that_draws_it_hides_it() {
    let folder = limb_and_shirt();
    run_and_pass(&folder, "fit limb.glb shirt.glb --out fitted");
    let skin_left = |flags: &str| {
        run_and_pass(&folder, &format!("export limb.glb fitted/shirt.glb --out all.glb {flags}"));
        read(folder.path("all.glb")).unwrap().meshes[0].triangles.len()
    };
    let under_the_shorter = skin_left("--lod 1");
    assert!(skin_left("--lod 0") < under_the_shorter && under_the_shorter < skin_left("--no-mask"));
    assert_eq!(skin_left(""), under_the_shorter);
    let again = folder.run("check all.glb --json").json();
    assert_eq!(
        (&again["pieces"][0]["name"], &again["levels"][1]["passed"]),
        (&"shirt".into(), &true.into())
    );
}

#[test]
fn a_wardrobe_builds_every_level_and_counts_one_against_the_budget() {
    let folder = Folder::empty();
    folder.model("bodies/limb.glb", &thickening_limb());
    folder.model("pieces/chest/shirt.glb", &shirt());
    folder.model("pieces/chest/coat.glb", &model_of(&[("coat", limb::sleeve(|_, _| 0.06))]));
    folder.write("pieces/chest/coat.toml", "places = [\"chest/1\"]");
    folder.write("looks/warm.toml", "body = \"limb\"\nwears = [\"shirt\", \"coat\"]");
    folder.write("wardrobe.toml", "[budgets.brought]\ncap = 960\nmeshes = 1");
    let folder = folder.built();
    let report = folder.run("check . --look warm --json").json();
    assert_eq!(report["levels"].as_array().unwrap().len(), 2);
    assert_eq!((&report["passed"], &report["warnings"]), (&true.into(), &json!([])));
    assert!(folder.build().fits.iter().all(|fit| !fit.rebuilt));
}
