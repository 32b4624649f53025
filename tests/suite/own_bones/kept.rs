//! What else comes through `fit` and `export`, or is named if it does not.

use muslin::glam::{Quat, Vec3, Vec4};
use muslin::outfit::{Model, Morph};
use muslin::rig::{Bone, MorphSlot, Skeleton, Target, Transform};
use serde_json::{Value, json};

use crate::fit::own_clips::fluttering_sleeve;
use crate::formats::Glb;
use crate::shapes::{clip, limb};
use crate::wardrobe::Folder;

fn written(folder: &Folder, file: &str) -> Glb {
    Glb::parse(&std::fs::read(folder.path(file)).unwrap())
}

/// The limb with a socket that a clip turns, and a morph target that moves one vertex.
fn limb_with_socket() -> Glb {
    let mut body = limb::body();
    let mut bones = body.skeleton.bones().to_vec();
    let rest = Transform { translation: Vec3::X * 0.2, ..Transform::IDENTITY };
    bones.push(Bone { name: "socket".into(), parent: Some(1), rest, is_joint: false });
    let slot = MorphSlot { name: "dimple".into(), bone: 0, rest: 0.0 };
    body.skeleton = Skeleton::new(bones, vec![slot]).unwrap();
    let mut positions = vec![Vec3::ZERO; body.meshes[0].positions.len()];
    positions[7] = Vec3::Y * 0.01;
    let dimple =
        Morph { name: "dimple".into(), slot: Some(0), rest: 0.0, positions, normals: Vec::new() };
    body.meshes[0].morphs.push(dimple);
    let twirl = (Target::Rotation(2), Vec4::W, Quat::from_rotation_y(1.0).into());
    body.clips.push(clip("twirl", 0.5, &[twirl]));
    let mut glb = Glb::of(&body);
    glb.json["animations"][0]["extras"] = json!({"events": ["swish"]});
    glb
}

#[test]
fn an_export_keeps_sockets_clip_extras_and_sparse_targets() {
    let folder = Folder::empty();
    folder.write("body.glb", limb_with_socket().bytes());
    folder.model("sleeve.glb", &limb::piece("sleeve", &limb::sleeve(|_, _| 0.02)));
    let run = folder.run("export body.glb sleeve.glb --out dressed.glb");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    let dressed = written(&folder, "dressed.glb");
    let animation = &dressed.json["animations"][0];
    assert_eq!(animation["channels"][0]["target"]["node"], dressed.node_index("socket"));
    assert_eq!(animation["extras"], json!({"events": ["swish"]}));
    let target = dressed.json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"].as_u64();
    assert_eq!(dressed.json["accessors"][target.unwrap() as usize]["sparse"]["count"], 1);
    assert_eq!(dressed.read().unwrap().meshes[0].morphs[0].positions[7], Vec3::Y * 0.01);
}

#[test]
fn an_export_has_a_piece_s_own_clip_and_names_what_it_leaves_out() {
    let folder = Folder::empty();
    let mut body = Glb::of(&limb::body());
    body.json["extensions"] = json!({"ACME_physics": {"bodies": [0]}});
    body.json["extensionsUsed"] = json!(["ACME_physics"]);
    folder.write("body.glb", body.bytes());
    // With no wear, a mesh that has clips and covers the whole skeleton is taken for a mannequin.
    let mut sleeve = fluttering_sleeve();
    sleeve.wear.sheer = true;
    folder.model("sleeve.glb", &sleeve);
    let run = folder.run("export body.glb sleeve.glb --out dressed.glb");
    assert!(run.stderr.contains("body.glb: what is written lacks its ACME_physics"), "{run:?}");
    assert!(run.stderr.contains("to the body's bones is not written: flutter"), "{run:?}");
    let dressed = written(&folder, "dressed.glb").read().unwrap();
    let flutter = dressed.clips.iter().find(|clip| clip.name == "flutter").unwrap();
    let end = flutter.pose(&dressed.skeleton, 30);
    let flap = dressed.skeleton.find("flap").unwrap();
    assert!(end.position(flap).distance(dressed.skeleton.rest().position(flap)) > 0.1);
    assert_eq!(end.morphs, [1.0]);
}

#[test]
fn a_fitted_part_takes_its_own_place_in_a_dressed_file() {
    let folder = Folder::empty();
    let mut dressed = Model { clips: vec![limb::bend("bend", 20.0)], ..limb::body() };
    dressed.meshes.extend(limb::piece("shirt", &limb::pinched(0.007)).meshes);
    folder.model("dressed.glb", &dressed);
    assert_eq!(folder.run("fit dressed.glb --manifest --out fitted").code, 0);
    let run = folder.run("export dressed.glb fitted/shirt.glb --out out.glb");
    assert!(!run.stderr.contains("another body"), "{run:?}");
    let meshes = written(&folder, "out.glb").read().unwrap().meshes;
    assert_eq!(Vec::from_iter(meshes.iter().map(|mesh| &mesh.name)), ["limb", "shirt"]);
    assert!(meshes[0].triangles.len() < dressed.meshes[0].triangles.len());

    let manifest: Value = serde_json::from_str(&folder.read("fitted/shirt.json")).unwrap();
    let stored = written(&folder, "fitted/shirt.glb").node("shirt")["extras"]["muslin"].clone();
    assert!(stored["mask"].is_object());
    assert_eq!(manifest["mask"], stored["mask"]);
}
