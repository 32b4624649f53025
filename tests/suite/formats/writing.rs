//! What is written reads back as it was, and keeps what its source had.

use std::fs;

use muslin::formats::{read_bytes, to_glb, write_atomic};
use muslin::glam::{Vec3, Vec4};
use muslin::outfit::{Body, Carry, Mask, MaskPoint, Model, Piece};
use muslin::rig::{Skin, Weights};
use muslin::{demo, pose};
use serde_json::json;

use super::{Glb, bending_limb, furthest_apart, png, posed};
use crate::shapes::{self, limb};

/// A sleeve with all that an artist's file has and Muslin does not use.
fn decorated() -> Glb {
    let sleeve = limb::piece("sleeve", &limb::pinched(0.01));
    let mut glb = Glb::of(&sleeve);
    let count = sleeve.meshes[0].positions.len();
    for (name, shape, width) in [
        ("TEXCOORD_0", "VEC2", 2),
        ("TEXCOORD_1", "VEC2", 2),
        ("COLOR_0", "VEC3", 3),
        ("_WIND", "SCALAR", 1),
    ] {
        let number =
            |at: usize| ((at * name.len() + usize::from(name.ends_with('1'))) % 16) as f32 / 16.0;
        let bytes: Vec<u8> = (0..count * width).map(number).flat_map(f32::to_le_bytes).collect();
        let accessor = json!({"componentType": 5126, "type": shape, "count": count});
        glb.primitive()["attributes"][name] = glb.add_accessor(&bytes, accessor).into();
    }
    let images =
        [1, 2].map(|grey| json!({"bufferView": glb.add_view(&png(grey)), "mimeType": "image/png"}));
    glb.json["images"] = json!(images);
    glb.json["textures"] = json!([{"source": 0}, {"source": 1}]);
    glb.json["materials"] = json!([{"name": "unused"}, {
        "name": "wool",
        "extras": {"wash": "cold"},
        "extensions": {"KHR_materials_sheen": {"sheenColorTexture": {"index": 1, "texCoord": 1}}},
    }]);
    glb.primitive()["material"] = 1.into();
    glb.primitive()["extras"] = json!({"lod": 0});
    glb.json["asset"]["copyright"] = "An Artist".into();
    glb.json["meshes"][0]["extras"] = json!({"size": "M"});
    glb.json["nodes"][1]["extras"] = json!({"spring": true});
    glb.json["nodes"][2]["extras"] = json!({"price": 3});
    glb
}

fn pair_of_cuffs() -> Model {
    let mut model = limb::piece("cuff", &limb::sleeve(|_, _| 0.01));
    model.meshes.push(model.meshes[0].clone());
    for (mesh, bone) in model.meshes.iter_mut().zip(["lower", "upper"]) {
        mesh.rides = Some(bone.into());
    }
    model.wear.carry = Carry::Paired;
    model
}

#[test]
fn a_generated_body_survives_writing_and_reading() {
    let model = read_bytes("human", &demo::body_glb("human").unwrap()).unwrap();
    let again = Glb::of(&model).read().unwrap();
    assert!(furthest_apart(&posed(&model), &posed(&again)) < 1e-5);
    assert_eq!(model.skeleton.morphs(), again.skeleton.morphs());
    assert_eq!(model.meshes[0].colours, again.meshes[0].colours);
    assert_eq!(to_glb(&model).unwrap(), to_glb(&model).unwrap());
}

#[test]
fn a_changed_piece_keeps_everything_else_of_its_source() {
    let mut source = decorated();
    let mut model = source.read().unwrap();
    model.meshes[0].positions.iter_mut().for_each(|at| *at *= 1.1);
    model.wear.places = vec!["chest/1".parse().unwrap()];
    let mut written = Glb::of(&model);
    assert_eq!(written.read().unwrap().meshes[0].positions, model.meshes[0].positions);
    for data in [
        "attributes/TEXCOORD_0",
        "attributes/TEXCOORD_1",
        "attributes/COLOR_0",
        "attributes/_WIND",
        "indices",
    ] {
        let pointer = format!("/meshes/0/primitives/0/{data}");
        assert_eq!(written.data(&pointer), source.data(&pointer), "{data}");
    }
    for kept in [
        "/asset/copyright",
        "/meshes/0/extras",
        "/meshes/0/primitives/0/extras",
        "/nodes/1/extras",
        "/nodes/2/extras/price",
    ] {
        assert_eq!(written.json.pointer(kept), source.json.pointer(kept), "{kept}");
    }
    let material = &written.json["materials"][0];
    assert_eq!(material["extras"]["wash"], "cold");
    let sheen = &material["extensions"]["KHR_materials_sheen"]["sheenColorTexture"];
    assert_eq!(*sheen, json!({"index": 0, "texCoord": 1}));
    assert_eq!(written.json["extensionsUsed"], json!(["KHR_materials_sheen"]));
    assert!(written.binary.windows(png(2).len()).any(|bytes| bytes == png(2)));
}

#[test]
fn a_mask_and_place_are_stored_with_a_version() {
    let mut model = limb::piece("sleeve", &limb::pinched(0.0));
    let mut mask = Mask::default();
    mask.covers.push(MaskPoint([1, -2, 3]));
    model.wear.mask = Some(mask);
    model.wear.places = vec!["chest/0".parse().unwrap()];
    let mut glb = Glb::of(&model);
    assert_eq!(glb.read().unwrap().wear, model.wear);
    let stored = &mut glb.json["nodes"][2]["extras"]["muslin"];
    assert_eq!((&stored["version"], &stored["mask"]["covers"]), (&json!(1), &json!([[1, -2, 3]])));
    stored["version"] = 2.into();
    assert!(glb.read().unwrap_err().to_string().contains("newer Muslin"));
}

#[test]
fn a_rigid_piece_has_no_bones_and_rides_those_it_names() {
    let glb = Glb::of(&pair_of_cuffs());
    assert_eq!((glb.json["nodes"].as_array().unwrap().len(), glb.json.get("skins")), (2, None));
    let body = Body::new(bending_limb()).unwrap();
    let piece = Piece::new(&body, glb.read().unwrap()).unwrap();
    let bent = body.clips()[0].pose(body.skeleton(), 15);
    let [lower, upper] = [0, 1].map(|side| pose::vertices(&piece.meshes()[side], &bent));
    assert!(furthest_apart(&lower, &pair_of_cuffs().meshes[0].positions) < 1e-6);
    assert!(furthest_apart(&lower, &upper) > 0.4);
}

#[test]
fn more_than_four_weights_and_a_clip_longer_than_its_keys_are_kept() {
    let bones: Vec<_> = ["a", "b", "c", "d", "e", "f"].map(|name| (name, None, Vec3::ZERO)).into();
    let skeleton = shapes::skeleton(&bones);
    let weigh = |_| Weights::new((0..6).map(|bone| (bone, bone as f32 + 1.0)));
    let mut model = limb::pinched(0.0).model("a", &skeleton, weigh);
    let slide = (muslin::rig::Target::Translation(0), Vec4::ZERO, Vec4::X);
    model.clips.push(muslin::rig::Clip { duration: 2.0, ..shapes::clip("slide", 1.0, &[slide]) });
    let again = Glb::of(&model).read().unwrap();
    assert!(furthest_apart(&posed(&model), &posed(&again)) < 1e-6);
    assert_eq!((again.clips[0].duration, again.meshes[0].name.as_str()), (2.0, "a_2"));
}

#[test]
fn a_mesh_whose_lists_disagree_is_refused() {
    let mut model = limb::body();
    model.meshes[0].skin = Skin::rigid(0, 3);
    assert!(to_glb(&model).unwrap_err().to_string().contains("differ in length"));
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    write_atomic(folder.path().join("new/a"), b"old").unwrap();
    write_atomic(folder.path().join("new/a"), b"new").unwrap();
    assert!(write_atomic(folder.path().join("new"), b"over a folder").is_err());
    assert_eq!(fs::read(folder.path().join("new/a")).unwrap(), b"new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

mod validator {
    use super::*;

    #[test]
    #[ignore = "needs the Khronos validator"]
    fn written_files_have_no_errors() {
        let folder = tempfile::tempdir().unwrap();
        let models = [decorated().read().unwrap(), pair_of_cuffs(), bending_limb()];
        let mut files: Vec<Vec<u8>> = models.iter().map(|model| to_glb(model).unwrap()).collect();
        files.extend(demo::BODIES.iter().map(|name| demo::body_glb(name).unwrap()));
        let write = |(index, bytes): (usize, &Vec<u8>)| {
            let path = folder.path().join(format!("{index}.glb"));
            write_atomic(&path, bytes).unwrap();
            path
        };
        crate::outside::assert_valid_gltf(&files.iter().enumerate().map(write).collect::<Vec<_>>());
    }
}
