//! Loose files: what each is, and the outfit they make.

use std::path::{Path, PathBuf};

use muslin::formats::{self, Inputs, Role, Unit, split_dressed, to_glb, write_atomic};
use muslin::outfit::{Material, Model};

use super::{bending_limb, report};
use crate::shapes::limb;
use crate::support::muslin;

fn saved(folder: &Path, name: &str, model: &Model) -> PathBuf {
    write_atomic(folder.join(name), &to_glb(model).unwrap()).unwrap();
    folder.join(name)
}

fn sleeve() -> Model {
    limb::piece("part_a", &limb::pinched(0.01))
}

fn dressed() -> Model {
    let mut model = bending_limb();
    model.meshes.insert(0, sleeve().meshes.remove(0));
    model
}

fn names(models: &[Model]) -> Vec<&str> {
    models.iter().map(|model| model.name.as_str()).collect()
}

#[test]
fn files_are_recognised_in_any_order() {
    let figure = |name| formats::read_bytes(name, &muslin::demo::body_glb(name).unwrap()).unwrap();
    let body = Model { clips: Vec::new(), ..figure("elf") };
    let mannequin = figure("human");
    let mut mask = body.clone();
    mask.meshes.retain(|mesh| mesh.name == "HeadMesh");
    let clips = Model { meshes: Vec::new(), ..mannequin.clone() };
    let roles = formats::recognise_together(&[&mannequin, &mask, &clips, &body], false);
    assert_eq!(roles, [Role::Clips, Role::Piece, Role::Clips, Role::Body]);
}

#[test]
fn a_dressed_file_gives_the_verdict_of_its_parts() {
    let folder = tempfile::tempdir().unwrap();
    let whole = Inputs::new(saved(folder.path(), "dressed.glb", &dressed())).load().unwrap();
    assert!(whole.warnings[0].contains("took limb for the skin"), "{:?}", whole.warnings);
    let mut parts = Inputs::new(saved(folder.path(), "body.glb", &bending_limb()));
    parts.pieces.push(saved(folder.path(), "sleeve.glb", &sleeve()));
    let expected = report(&parts.load().unwrap().outfit).clips;
    assert!(expected[0].faults > 0);
    assert_eq!(report(&whole.outfit).clips, expected);
}

#[test]
fn the_skin_can_be_named_and_one_mesh_splits_by_material() {
    assert_eq!(names(&split_dressed(dressed(), Some("PART*")).unwrap().pieces), ["limb"]);
    let error = split_dressed(dressed(), Some("flesh")).unwrap_err().to_string();
    assert!(error.contains("it has part_a, limb"), "{error}");

    let mut merged = dressed();
    for (mesh, material) in merged.meshes.iter_mut().zip(["SkinnyJeans", "AvatarSkin_MAT"]) {
        mesh.name = "avatar".into();
        mesh.material = Material { name: material.into(), ..Material::default() }.into();
    }
    assert_eq!(names(&split_dressed(merged, None).unwrap().pieces), ["SkinnyJeans"]);
}

#[test]
fn clips_are_picked_by_pattern_and_a_slip_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut inputs = Inputs::new(saved(folder.path(), "body.glb", &bending_limb()));
    let clips = vec![limb::bend("bend", 10.0), limb::bend("kneel", 90.0)];
    inputs.pieces.push(saved(
        folder.path(),
        "more.glb",
        &Model { clips, meshes: Vec::new(), ..sleeve() },
    ));
    inputs.clip_patterns.push("B*D".into());
    let outfit = inputs.load().unwrap().outfit;
    let picked: Vec<&str> = outfit.body().clips().iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(picked, ["body/bend", "more/bend"]);
    inputs.clip_patterns.push("knell".into());
    assert!(inputs.load().unwrap_err().to_string().contains("did you mean \"kneel\""));
}

#[test]
fn centimetres_give_the_same_verdict_with_a_warning_and_a_unit_the_same_lengths() {
    let folder = tempfile::tempdir().unwrap();
    let mut glb = super::Glb::of(&dressed());
    glb.json["nodes"][0]["scale"] = serde_json::json!([100, 100, 100]);
    write_atomic(folder.path().join("cm.glb"), &glb.bytes()).unwrap();
    let metres = Inputs::new(saved(folder.path(), "m.glb", &dressed())).load().unwrap();
    let expected = &report(&metres.outfit).clips[1];

    let mut inputs = Inputs::new(folder.path().join("cm.glb"));
    let loaded = inputs.load().unwrap();
    assert!(loaded.warnings.iter().any(|warning| warning.contains("--unit cm")));
    assert_eq!(report(&loaded.outfit).clips[1].faults, expected.faults);
    inputs.unit = Some("Centimeters".parse::<Unit>().unwrap());
    let found = &report(&inputs.load().unwrap().outfit).clips[1];
    assert_eq!((found.faults, found.worst_mm), (expected.faults, expected.worst_mm));
}

#[test]
fn inspect_says_what_a_file_holds_and_what_looks_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = bending_limb();
    model.meshes[0].triangles.extend_from_within(..3);
    model.meshes[0].triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    let path = saved(folder.path(), "leg.glb", &model);
    let json = muslin(&[&"inspect", &path, &"--json"]).json();
    assert_eq!((&json["role"], &json["height"]), (&"body".into(), &1.8.into()));
    assert_eq!((&json["bones"][1], &json["clips"][0]["frames"]), (&"upper".into(), &16.into()));
    let text = muslin(&[&"inspect", &path]);
    assert_eq!(text.code, 0);
    assert!(
        text.stdout.contains("3 triangles are duplicates") && text.stdout.contains("inside out")
    );
}

#[test]
fn the_first_file_named_is_the_body() {
    let folder = tempfile::tempdir().unwrap();
    let body = saved(folder.path(), "leg.glb", &bending_limb());
    let [a, b] = ["a.glb", "b.glb"].map(|name| saved(folder.path(), name, &sleeve()));
    let json = muslin(&[&"check", &body, &a, &b, &"--json"]).json();
    assert_eq!((&json["body"], &json["pieces"][1]["name"]), (&"leg".into(), &"b".into()));
}
