//! A build redoes what is out of date and nothing else, and always comes to the same bytes.

use std::fs;
use std::process::{Command, Stdio};

use muslin::formats::read;
use muslin::glam::Vec3;
use muslin::outfit::{Carry, Look, Model};
use muslin::wardrobe::Wardrobe;
use serde_json::Value;

use super::{Folder, limb_of};
use crate::shapes::{self, Shape, limb};
use crate::support::muslin;

const NONE: [&str; 0] = [];

#[test]
fn a_build_fits_masks_and_checks_and_leaves_the_sources_alone() {
    let folder = Folder::limbs();
    let sources = folder.files();
    let run = muslin(&[&"build", &folder.path(""), &"--json"]);
    let json = run.json();
    assert_eq!(
        (run.code, &json["version"], &json["passed"]),
        (0, &1.into(), &true.into()),
        "{run:?}"
    );
    let first = &json["fits"][0];
    assert_eq!((&first["body"], &first["piece"]), (&"thick".into(), &"sleeve".into()));
    assert_eq!((&first["passed"], &first["triangles"]), (&true.into(), &960.into()));
    assert!(sources.iter().all(|(path, hash)| folder.files()[path] == *hash));
    assert_eq!(folder.files().len(), sources.len() + 8);

    let manifest: Value =
        serde_json::from_str(&folder.read("fitted/thin/chest/coat.json")).unwrap();
    assert_eq!((&manifest["places"][1], &manifest["carry"]), (&"legs/1".into(), &"skinned".into()));
    assert_eq!(manifest["body_hash"], manifest["mask"]["body_hash"]);
    let in_look = &manifest["check"]["outfits"][1];
    assert_eq!(
        (&in_look["with"][0], &in_look["clips"][1]["name"]),
        (&"sleeve".into(), &"bend".into())
    );

    let check = muslin(&[
        &"check",
        &folder.path(""),
        &"--body",
        &"THIN",
        &"--wear",
        &"sleeve,coat",
        &"--json",
    ]);
    assert_eq!((check.code, &check.json()["pieces"][1]["name"]), (0, &"coat".into()), "{check:?}");
    let wardrobe = folder.open();
    let outfit = wardrobe.dress(wardrobe.look("warm").unwrap()).unwrap().outfit;
    assert!(outfit.drawn_piece(0).masked.contains(&true), "the coat hides some of the sleeve");
}

#[test]
fn only_what_changed_is_rebuilt() {
    let folder = Folder::limbs().built();
    let modified =
        || fs::metadata(folder.path("fitted/thick/chest/coat.json")).unwrap().modified().unwrap();
    let before = modified();
    assert_eq!(folder.rebuilt(), NONE);
    folder.write("pieces/chest/coat.toml", "# the same\nplaces = ['chest/1', 'legs/1']");
    assert_eq!(folder.rebuilt(), NONE);
    folder.model("bodies/thin.glb", &limb_of(0.14));
    assert_eq!(folder.rebuilt(), ["thin/sleeve", "thin/coat"]);
    folder.model("pieces/neck/band.glb", &limb::piece("band", &limb::sleeve(|_, _| 0.02)));
    assert_eq!(folder.rebuilt(), ["thick/band", "thin/band"]);
    assert_eq!(modified(), before);
    folder.write("wardrobe.toml", "limits.limit_mm = 3");
    assert_eq!(folder.rebuilt().len(), 6);
}

#[test]
fn body_by_body_on_one_thread_gives_the_same_bytes() {
    let whole = Folder::limbs().built();
    let parts = Folder::limbs();
    assert_eq!(
        muslin(&[&"build", &parts.path(""), &"--body", &"thin", &"--threads", &"1"]).code,
        0
    );
    assert!(!parts.path("fitted/thick").exists());
    assert_eq!(
        muslin(&[&"build", &parts.path(""), &"--body", &"thick", &"--threads", &"5"]).code,
        0
    );
    assert_eq!(parts.files(), whole.files());
}

#[test]
fn a_build_killed_midway_resumes_to_the_same_bytes() {
    let whole = Folder::limbs().built();
    let killed = Folder::limbs();
    let mut command = Command::new(env!("CARGO_BIN_EXE_muslin"));
    command.args(["build", "--threads", "1"]).arg(killed.path("")).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    while !killed.path("fitted/thick/chest/sleeve.glb").exists()
        && child.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    killed.write("fitted/thick/chest/.muslin-unfinished-abc", "half a file");
    fs::remove_file(killed.path("fitted/thick/chest/sleeve.json")).ok();
    assert_eq!(killed.built().files(), whole.files());
}

#[test]
fn a_piece_that_cannot_be_made_is_refused_and_the_rest_are_built() {
    let folder = Folder::limbs();
    folder.write(
        "pieces/legs/trousers.toml",
        muslin::kit::Recipe::built_in("trousers").unwrap().to_toml(),
    );
    let built = folder.build();
    let passed: Vec<bool> = built.fits.iter().map(|fit| fit.passed).collect();
    assert_eq!(passed, [true, false, true, true, false, true]);
    assert!(built.refusals[0].to_string().contains("cannot be built for thick"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_outside_the_wardrobe() {
    let folder = Folder::limbs();
    let elsewhere = Folder::empty();
    std::os::unix::fs::symlink(elsewhere.path(""), folder.path("fitted")).unwrap();
    let run = muslin(&[&"build", &folder.path("")]);
    assert!(run.code == 2 && run.stderr.contains("is a link"), "{run:?}");
    assert!(elsewhere.files().is_empty());

    fs::remove_file(folder.path("fitted")).unwrap();
    folder.write("pieces/chest/coat.toml", "places = [\"../../out/1\"]");
    assert!(Wardrobe::open(folder.path("")).unwrap_err().to_string().contains("is not a place"));
    assert_eq!(muslin(&[&"build", &folder.path(""), &"--body", &"../thick"]).code, 2);
}

#[test]
fn a_rigid_piece_is_scaled_to_its_slot_on_each_axis_and_mirrored() {
    let sized = |drawn_at: &str| {
        let folder = Folder::human(&[]);
        let cuff = Shape::tube([-0.2, 0.2], [2, 12], |_, _| 0.8);
        let skeleton = shapes::skeleton(&[("origin", None, Vec3::ZERO)]);
        folder.model(
            "pieces/forearm/cuff.glb",
            &cuff.model("cuff", &skeleton, |_| muslin::rig::Weights::only(0)),
        );
        folder
            .write("pieces/forearm/cuff.toml", format!("mask_only = true\ndrawn_at = {drawn_at}"));
        read(folder.built().path("fitted/human/forearm/cuff.glb")).unwrap()
    };
    let model = sized("[1, 1, 1]");
    let longer = sized("[1, 0.5, 1]");
    let rides: Vec<&str> = model.meshes.iter().map(|mesh| mesh.rides.as_deref().unwrap()).collect();
    assert_eq!(
        (model.wear.carry, &rides[..]),
        (Carry::Paired, &["LeftLowerArm", "RightLowerArm"][..])
    );
    let span = |model: &Model, to: usize| {
        model.meshes[0].positions[0].distance(model.meshes[0].positions[to])
    };
    let along = 26;
    let across = 6;
    assert!((span(&longer, along) / span(&model, along) - 2.0).abs() < 1e-3);
    assert!((span(&longer, across) / span(&model, across) - 1.0).abs() < 1e-3);
    assert!((0.08..0.16).contains(&span(&model, along)), "0.4 of a forearm");
    assert!(
        (model.meshes[0].positions[3] * Vec3::new(-1.0, 1.0, 1.0))
            .distance(model.meshes[1].positions[3])
            < 1e-5
    );
}

#[test]
fn slots_are_the_wardrobes_to_name_and_rings_are_only_listed() {
    let folder = Folder::limbs();
    folder.write("wardrobe.toml", "[slots]\nCape = { like = \"chest\" }");
    for slot in ["cape", "body"] {
        folder.model(
            &format!("pieces/{slot}/a_{slot}.glb"),
            &limb::piece("a", &limb::sleeve(|_, _| 0.02)),
        );
    }
    folder.write("pieces/ring/signet.toml", "");
    let wardrobe = folder.open();
    assert!(folder.build().passed && !folder.path("fitted/thin/ring").exists());
    let dressed =
        wardrobe.dress(&Look::new("thin", ["sleeve", "a_cape", "signet", "a_body"])).unwrap();
    let worn: Vec<&str> = dressed.outfit.pieces().iter().map(|piece| piece.name.as_str()).collect();
    assert_eq!(worn, ["a_cape", "a_body"]);
    assert!(dressed.warnings[0].contains("a_body takes sleeve off"));
}

#[test]
fn new_writes_the_demos_sources_and_overwrites_nothing() {
    let folder = Folder::empty();
    assert_eq!(muslin(&[&"new", &folder.path("")]).code, 0);
    let wardrobe = folder.open();
    assert_eq!((wardrobe.bodies().len(), wardrobe.pieces().len()), (6, 32));
    assert_eq!(wardrobe.looks(), muslin::demo::looks().unwrap());
    for look in wardrobe.looks() {
        let mut unpacked = wardrobe.unpack(&look.pack().unwrap()).unwrap();
        unpacked.name.clone_from(&look.name);
        assert_eq!(unpacked, *look);
    }
    folder.write("wardrobe.toml", "# mine");
    assert_eq!(muslin(&[&"new", &folder.path("")]).code, 2);
    assert_eq!(folder.read("wardrobe.toml"), "# mine");
}

#[test]
fn an_unreadable_source_is_bad_input_and_nothing_is_written() {
    let folder = Folder::limbs();
    folder.write("pieces/chest/coat.glb", "glTF");
    let before = folder.files();
    let run = muslin(&[&"build", &folder.path("")]);
    assert!(run.code == 2 && run.stderr.contains("coat.glb: is truncated"), "{run:?}");
    assert_eq!(folder.files(), before);
}
