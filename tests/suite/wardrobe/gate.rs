//! Each refusal names the file and the remedy.

use std::fs;

use muslin::Progress;
use muslin::formats::read;
use muslin::glam::Vec3;
use muslin::outfit::{Material, Model, Texture};
use muslin::wardrobe::{BuildOptions, Rule};
use serde_json::{Value, json};

use super::{Folder, limb_of};
use crate::shapes::limb;
use crate::support::muslin;

const SLEEVE: &str = "fitted/thin/chest/sleeve.glb";

impl Folder {
    fn assert_refuses(&self, rule: Rule, file: &str, cause: &str) {
        let mut options = BuildOptions::default();
        options.gate_only = true;
        let before = self.files();
        let built = self.open().build(&options, &Progress::default()).unwrap();
        let file = self.path(file).display().to_string();
        let found = built
            .refusals
            .iter()
            .find(|it| it.rule == rule && it.file == file && it.cause.contains(cause));
        let found = found.unwrap_or_else(|| panic!("no {rule:?} of {file}: {:#?}", built.refusals));
        assert!(!found.remedy.is_empty(), "{found}");
        assert!(!built.passed);
        assert_eq!(self.files(), before);
    }

    fn change_manifest(&self, glb: &str, key: &str, value: Value) {
        let path = glb.replace(".glb", ".json");
        let mut manifest: Value = serde_json::from_str(&self.read(&path)).unwrap();
        manifest[key] = value;
        self.write(&path, manifest.to_string());
    }

    /// Changes a fitted file, and has its manifest vouch for the new bytes.
    fn forge(&self, glb: &str, change: impl Fn(&mut Model)) {
        let mut model = read(self.path(glb)).unwrap();
        change(&mut model);
        self.model(glb, &model);
        let hash = blake3::hash(&fs::read(self.path(glb)).unwrap()).to_hex();
        self.change_manifest(glb, "file_hash", hash[..16].into());
    }
}

#[test]
fn an_unknown_slot() {
    let folder = Folder::limbs();
    folder.model("pieces/chset/vest.glb", &limb::body());
    folder.write("pieces/chest/coat.toml", "places = \"tail/1\"");
    folder.assert_refuses(Rule::UnknownSlot, "pieces/chset/vest.glb", "did you mean \"chest\"");
    folder.assert_refuses(Rule::UnknownSlot, "pieces/chest/coat.glb", "unknown slot \"tail\"");
    let run = muslin(&[&"build", &folder.path("")]);
    assert!(run.code == 1 && run.stdout.contains("[slots] in wardrobe.toml"), "{run:?}");
}

#[test]
fn a_piece_fitted_to_another_body_an_older_one_or_one_that_is_gone() {
    let folder = Folder::limbs().built();
    let fresh = folder.files();
    folder.copy_in(&folder.path("fitted/thick"), "fitted/thin");
    folder.assert_refuses(Rule::OtherBody, SLEEVE, "fitted to thick, not to thin");
    let folder = folder.built();
    assert_eq!(folder.files(), fresh);

    folder.model("bodies/thin.glb", &limb_of(0.14));
    folder.assert_refuses(Rule::OlderBody, SLEEVE, "an older thin");
    let export = muslin(&[
        &"export",
        &folder.path(""),
        &"--body",
        &"thin",
        &"--wear",
        &"sleeve",
        &"--out",
        &folder.path("a.glb"),
    ]);
    assert!(
        export.code == 2 && export.stderr.contains("an older thin; run `muslin build`"),
        "{export:?}"
    );

    fs::remove_file(folder.path("bodies/thick.glb")).unwrap();
    folder.assert_refuses(Rule::MissingBody, "fitted/thick", "not in bodies/");
    folder.assert_refuses(Rule::MissingBody, "looks/warm.toml", "unknown body \"thick\"");
}

#[test]
fn a_piece_that_is_unbuilt_stale_or_has_no_source() {
    let folder = Folder::limbs();
    folder.assert_refuses(Rule::NotBuilt, SLEEVE, "is not built");
    let folder = folder.built();
    folder.model("pieces/chest/sleeve.glb", &limb::piece("sleeve", &limb::pinched(0.002)));
    folder.assert_refuses(Rule::Stale, SLEEVE, "older than");
    fs::remove_file(folder.path("pieces/chest/sleeve.glb")).unwrap();
    folder.assert_refuses(Rule::MissingSource, SLEEVE, "has no source");
}

#[test]
fn a_missing_or_failed_check() {
    let folder = Folder::limbs().built();
    folder.change_manifest(SLEEVE, "check", Value::Null);
    folder.assert_refuses(Rule::MissingCheck, SLEEVE, "has not been checked");
    fs::remove_file(folder.path("fitted/thin/chest/sleeve.json")).unwrap();
    folder.assert_refuses(Rule::MissingCheck, SLEEVE, "manifest");
    folder.write("pieces/chest/sleeve.toml", "mask_only = true\nsheer = true");
    assert_eq!(muslin(&[&"build", &folder.path("")]).code, 1);
    folder.assert_refuses(
        Rule::FailedCheck,
        "fitted/thick/chest/sleeve.glb",
        "worn alone: skin at",
    );
}

#[test]
fn a_file_that_contradicts_its_manifest() {
    let folder = Folder::limbs().built();
    let fresh = folder.files();
    for (key, value) in [
        ("carry", json!("rigid")),
        ("places", json!(["legs/0"])),
        ("triangles", json!(3)),
        ("mask", Value::Null),
    ] {
        folder.change_manifest(SLEEVE, key, value);
        folder.assert_refuses(Rule::ContradictsManifest, SLEEVE, key);
        assert_eq!(folder.rebuilt(), ["thin/sleeve"]);
    }
    folder.forge(SLEEVE, |model| model.meshes[0].positions[0] += Vec3::X * 0.01);
    folder.assert_refuses(Rule::ContradictsManifest, SLEEVE, "shape_hash");
    folder.write(SLEEVE, "glTF");
    folder.assert_refuses(Rule::ContradictsManifest, SLEEVE, "damaged");
    assert_eq!(folder.built().files(), fresh);
}

#[test]
fn a_newer_manifest_is_refused_and_not_overwritten() {
    let folder = Folder::limbs().built();
    folder.change_manifest(SLEEVE, "version", 2.into());
    let before = folder.files();
    let run = muslin(&[&"build", &folder.path("")]);
    assert!(
        run.code == 2 && run.stderr.contains("sleeve.json: was written by a newer Muslin"),
        "{run:?}"
    );
    assert_eq!(folder.files(), before);
}

#[test]
fn a_lopsided_pair() {
    let folder = Folder::human(&["fitted_vambrace"]).built();
    let mut pair = read(folder.path("fitted/human/forearm/fitted_vambrace.glb")).unwrap();
    pair.meshes[1].positions.iter_mut().for_each(|at| at.z += 0.003);
    folder.model("pieces/forearm/uneven.glb", &pair);
    folder.write("pieces/forearm/uneven.toml", "mask_only = true");
    folder.build();
    folder.assert_refuses(
        Rule::Lopsided,
        "fitted/human/forearm/uneven.glb",
        "sides differ by 3.0 mm",
    );
}

#[test]
fn a_broken_budget() {
    let folder = Folder::human(&["fitted_cuirass"]).built();
    let cuirass = "fitted/human/chest/fitted_cuirass.glb";
    folder.write("wardrobe.toml", "[budgets.grown]\ncap = 20\nmeshes = 0\nsurfaces = 0");
    for cause in ["triangles, over the cap of 20", "1 meshes", "1 surfaces"] {
        folder.assert_refuses(Rule::Budget, cuirass, cause);
    }
    folder.write("wardrobe.toml", "");
    let mut recipe = muslin::kit::Recipe::built_in("fitted_cuirass").unwrap();
    recipe.set("colour", "\"#ff00ff\"", None).unwrap();
    folder.write("pieces/chest/fitted_cuirass.toml", recipe.to_toml());
    folder.assert_refuses(Rule::Budget, cuirass, "#ff00ff, which is no name in the [palette]");

    let folder = Folder::limbs().built();
    folder.write("wardrobe.toml", "[budgets.brought]\ntextures = false\nclips = false");
    folder.forge(SLEEVE, |model| {
        let name = String::new();
        let bytes = crate::formats::png(0).into();
        let uv_transform = Default::default();
        let base_texture =
            Some(Texture { name, bytes, uv_transform, repeats: true, pixelated: false });
        model.meshes[0].material = Material { base_texture, ..Material::default() }.into();
        model.clips.push(limb::bend("flap", 5.0));
    });
    folder.assert_refuses(Rule::Budget, SLEEVE, "has a texture");
    folder.assert_refuses(Rule::Budget, SLEEVE, "has a clip");
}

#[test]
fn a_look_with_an_unbuilt_piece_one_from_another_body_or_two_in_one_place() {
    let folder = Folder::limbs();
    let look = "looks/warm.toml";
    folder.assert_refuses(Rule::LookUnbuilt, look, "sleeve, which is not built for thick");
    folder.write("bodies/thick.toml", "skip = \"co*\"");
    folder.assert_refuses(Rule::LookOtherBody, look, "coat, which is for other bodies");
    folder.write("pieces/chest/coat.toml", "");
    folder.assert_refuses(Rule::LookClash, look, "both sleeve and coat at chest/0");
    folder.write(look, "body = \"thick\"\nwears = [\"sleve\"]");
    folder.assert_refuses(Rule::LookUnbuilt, look, "did you mean \"sleeve\"");
}
