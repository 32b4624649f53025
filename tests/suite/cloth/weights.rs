//! Which weight a morph target has: held by the user, or beside a namesake on another mesh.

use muslin::glam::{Vec3, Vec4};
use muslin::outfit::Model;
use muslin::rig::{MorphSlot, Skeleton, Target};

use super::affixed::add_target;
use crate::shapes::{clip, limb};
use crate::wardrobe::Folder;

fn outward(at: Vec3) -> Vec3 {
    at.with_y(0.0).normalize()
}

/// A limb that `shrink` takes in by 20 mm, and a corset 10 mm under its skin as it is saved.
fn limb_and_corset() -> Folder {
    let mut body = Model { clips: vec![limb::bend("bend", 10.0)], ..limb::body() };
    add_target(&mut body, "shrink", 0.0, |at, _| outward(at) * -0.02);
    let folder = Folder::empty();
    folder.model("limb.glb", &body);
    folder.model("corset.glb", &limb::piece("corset", &limb::sleeve(|_, _| -0.01)));
    folder
}

#[test]
fn a_held_target_is_held_at_rest_and_the_fit_leaves_a_piece_made_for_it() {
    let folder = limb_and_corset();
    assert_eq!(folder.run("check limb.glb corset.glb").code, 1);
    assert_eq!(folder.run("check limb.glb corset.glb --morph shrink=1").code, 0);
    let fit = folder.run("fit limb.glb corset.glb --morph shrink=1 --out fitted --json");
    assert_eq!((fit.code, &fit.json()["fits"][0]["most_move_mm"]), (0, &0.0.into()));
    assert!(
        muslin::formats::read(folder.path("fitted/corset.glb")).unwrap().meshes[0]
            .morphs
            .is_empty()
    );
}

#[test]
fn a_mask_that_is_made_with_a_target_held_cuts_the_body_as_its_file_has_it() {
    let folder = limb_and_corset();
    folder.run("fit limb.glb corset.glb --morph shrink=1 --out fitted");
    let triangles_left = |flags: &str| {
        let run = folder.run(&format!("export limb.glb fitted/corset.glb --out all.glb {flags}"));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""));
        muslin::formats::read(folder.path("all.glb")).unwrap().triangle_count()
    };
    assert!(triangles_left("") < triangles_left("--no-mask"));
    assert_eq!(triangles_left(""), triangles_left("--morph shrink=1"));
}

/// A vest 10 mm under the skin, which its target, at weight 1 as it is saved, brings 10 mm over.
fn vest(target: &str) -> Model {
    let mut vest = limb::piece("vest", &limb::sleeve(|_, _| -0.01));
    add_target(&mut vest, target, 1.0, |at, _| outward(at) * 0.02);
    vest
}

fn limb_with(target: &str) -> Model {
    let mut body = limb::body();
    add_target(&mut body, target, 0.0, |at, _| outward(at) * 0.015);
    body
}

#[test]
fn each_mesh_of_a_dressed_file_keeps_its_own_weights_and_tracks() {
    for target in ["Key 1", "wide"] {
        let mut dressed = limb_with(target);
        let mut worn = vest(target).meshes.remove(0);
        worn.morphs[0].slot = Some(1);
        dressed.meshes.push(worn);
        let slots = [0.0, 1.0].map(|rest| MorphSlot { name: target.to_owned(), bone: 0, rest });
        dressed.skeleton =
            Skeleton::new(dressed.skeleton.bones().to_vec(), slots.to_vec()).unwrap();
        dressed.clips = vec![clip("tighten", 0.5, &[(Target::Morph(1), Vec4::X, Vec4::ZERO)])];
        let folder = Folder::empty();
        folder.model("dressed.glb", &dressed);
        let clips = &folder.run("check dressed.glb --json").json()["clips"];
        assert_eq!(clips[0]["faults"], 0, "{target}");
        assert!((clips[1]["worst_mm"].as_f64().unwrap() - 10.0).abs() < 0.2, "{target}: {clips}");
    }
}

#[test]
fn a_piece_follows_the_body_by_a_name_that_an_artist_gave_and_not_by_a_default_one() {
    for (target, code) in [("Key 1", 0), ("morph_0", 0), ("wide", 1)] {
        let folder = Folder::empty();
        folder.model("limb.glb", &limb_with(target));
        folder.model("vest.glb", &vest(target));
        assert_eq!(folder.run("check limb.glb vest.glb").code, code, "{target}");
    }
}
