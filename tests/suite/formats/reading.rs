//! Every way of storing one model reads as that model.

use std::fs;

use base64::Engine;
use muslin::formats::{files_of, read, read_bytes};
use muslin::glam::{Vec2, Vec3, Vec4};
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::Body;
use serde_json::json;

use super::{Glb, bending_limb, furthest_apart, png, posed, push};
use crate::shapes::limb;

#[test]
fn outside_and_embedded_buffers_read_like_a_glb() {
    let folder = tempfile::tempdir().unwrap();
    let mut glb = Glb::of(&bending_limb());
    let expected = posed(&glb.read().unwrap());
    fs::write(folder.path().join("тело 1.bin"), &glb.binary).unwrap();
    let encoded = base64::engine::general_purpose::STANDARD.encode(&glb.binary);
    let uris = [
        "%D1%82%D0%B5%D0%BB%D0%BE%201.bin",
        "тело 1.bin",
        ".\\ТЕЛО 1.BIN",
        "C:\\Users\\art\\тело 1.bin",
        &format!("data:application/octet-stream;base64,{encoded}"),
    ];
    for uri in uris {
        glb.json["buffers"][0]["uri"] = uri.into();
        let path = folder.path().join("私の model.GLTF");
        fs::write(&path, format!("\u{feff}{:#}", glb.json).replace('\n', "\r\n")).unwrap();
        let model = read(&path).unwrap();
        assert_eq!((model.name.as_str(), posed(&model)), ("私の model", expected.clone()));
    }
}

#[test]
fn quantized_interleaved_positions_are_scaled_back() {
    let model = limb::body();
    let mut glb = Glb::of(&model);
    let positions = &model.meshes[0].positions;
    let row = |at: &Vec3| (*at * 0.5 * 32767.0).round().extend(0.0).to_array().map(|it| it as i16);
    let bytes: Vec<u8> = positions.iter().flat_map(row).flat_map(i16::to_le_bytes).collect();
    let shape = json!({"componentType": 5122, "normalized": true, "type": "VEC3", "count": positions.len()});
    glb.primitive()["attributes"]["POSITION"] = glb.add_accessor(&bytes, shape).into();
    glb.json["bufferViews"].as_array_mut().unwrap().last_mut().unwrap()["byteStride"] = 8.into();
    glb.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let halved: Vec<Vec3> = positions.iter().map(|at| *at * 0.5).collect();
    assert!(furthest_apart(&glb.read().unwrap().meshes[0].positions, &halved) < 3e-5);
}

#[test]
fn a_sparse_morph_target_moves_only_its_vertices() {
    let mut glb = Glb::of(&limb::body());
    let count = limb::body().meshes[0].positions.len();
    let indices = glb.add_view(&[7]);
    let values = glb.add_view([0.0_f32, 0.5, 0.0].map(f32::to_le_bytes).as_flattened());
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let accessor = json!({"componentType": 5126, "type": "VEC3", "count": count, "sparse": sparse});
    glb.primitive()["targets"] = json!([{"POSITION": push(&mut glb.json["accessors"], accessor)}]);
    glb.json["meshes"][0]["weights"] = json!([0.5]);
    let mut expected = posed(&limb::body());
    expected[7].y += 0.25;
    assert!(furthest_apart(&posed(&glb.read().unwrap()), &expected) < 1e-6);
}

#[test]
fn strips_fans_and_unindexed_lists_become_triangles_with_normals() {
    let square = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    for (mode, order) in [(5, vec![0, 1, 2, 3]), (6, vec![0, 1, 3, 2]), (4, vec![0, 1, 2, 1, 3, 2])]
    {
        let mut glb = Glb::of(&limb::body());
        let bytes: Vec<u8> =
            order.iter().flat_map(|&i| square[i]).flat_map(f32::to_le_bytes).collect();
        let shape = json!({"componentType": 5126, "type": "VEC3", "count": order.len()});
        *glb.primitive() =
            json!({"mode": mode, "attributes": {"POSITION": glb.add_accessor(&bytes, shape)}});
        let mesh = &glb.read().unwrap().meshes[0];
        assert_eq!(mesh.triangles.len(), 2);
        assert!(mesh.normals.iter().all(|&normal| normal == Vec3::Z), "mode {mode}");
    }
}

#[test]
fn a_mirrored_node_still_faces_outward() {
    let mut glb = Glb::of(&limb::body());
    glb.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    for model in [glb.read().unwrap(), Glb::of(&glb.read().unwrap()).read().unwrap()] {
        let body = muslin::outfit::Body::new(model).unwrap();
        let at = body.surface().points()[100];
        let normal = body.surface().normals()[100];
        assert!(normal.dot(at.with_y(0.0).normalize()) > 0.99);
    }
}

#[test]
fn a_missing_texture_is_a_warning_and_is_watched_for() {
    let folder = tempfile::tempdir().unwrap();
    let mut glb = Glb::of(&limb::body());
    glb.json["images"] = json!([{"uri": "gone.png"}]);
    glb.json["textures"] = json!([{"source": 0}]);
    glb.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    glb.primitive()["material"] = 0.into();
    fs::write(folder.path().join("a.glb"), glb.bytes()).unwrap();
    let model = read(folder.path().join("a.glb")).unwrap();
    assert!(model.warnings[0].ends_with("a.glb: texture \"gone.png\": no such file"));
    assert_eq!(files_of(&model)[1], folder.path().join("gone.png"));
    assert!(Glb::of(&model).json.get("textures").is_none());
}

#[test]
fn empty_scenes_and_channels_with_no_node_are_allowed() {
    let mut glb = Glb::of(&bending_limb());
    push(&mut glb.json["scenes"], json!({"name": "empty"}));
    let pointer = json!({"sampler": 0, "target": {"path": "pointer"}});
    push(&mut glb.json["animations"][0]["channels"], pointer);
    assert_eq!(glb.read().unwrap().clips[0].tracks.len(), 1);
}

const QUAD: &str = "\u{feff}mtllib my cloth.mtl\r\no patch\r\nv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\n\
    v 0 1 0\r\nvt 0 0\r\nvt 1 1\r\nusemtl wool\r\nf 1/1 2/1 \\\r\n3/2 -1/2\r\n";

#[test]
fn an_obj_brings_its_material_and_texture() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Patch.OBJ"), QUAD).unwrap();
    fs::write(folder.path().join("my cloth.mtl"), "newmtl wool\nd 0.5\nmap_Kd wool.png\n").unwrap();
    fs::write(folder.path().join("Wool.PNG"), png(9)).unwrap();
    let model = read(folder.path().join("Patch.OBJ")).unwrap();
    assert_eq!(model.warnings, [""; 0]);
    let mesh = &Glb::of(&model).read().unwrap().meshes[0];
    assert_eq!((mesh.name.as_str(), mesh.triangles.len()), ("patch", 2));
    assert_eq!((mesh.uvs[0], mesh.normals[0]), (Vec2::Y, Vec3::Z));
    assert_eq!(mesh.material.base_colour, Vec4::new(1.0, 1.0, 1.0, 0.5));
    assert_eq!(*mesh.material.base_texture.as_ref().unwrap().bytes, png(9));
}

#[test]
fn an_obj_needs_no_material_library() {
    for end in ["\r\n", "\n", "\r"] {
        let text = QUAD.replace("\r\n", end);
        assert_eq!(read_bytes("patch.obj", text.as_bytes()).unwrap().triangle_count(), 2);
    }
}

#[test]
fn a_vrm_1_avatar_is_a_body_that_the_kit_dresses() {
    let plain = muslin::demo::body_glb("elf").unwrap();
    let mut glb = Glb::parse(&plain);
    let mut human_bones = json!({});
    for (index, node) in glb.json["nodes"].as_array_mut().unwrap().iter_mut().enumerate() {
        let name = node["name"].as_str().unwrap().to_owned();
        if node.get("mesh").is_none() {
            let sided = name.replace("Left", "L_").replace("Right", "R_");
            let centre = if sided == name { "C_" } else { "" };
            node["name"] = format!("J_Bip_{centre}{sided}").into();
            human_bones[name[..1].to_lowercase() + &name[1..]] = json!({"node": index});
        }
    }
    let extensions = ["VRMC_vrm", "VRMC_springBone", "VRMC_materials_mtoon"];
    glb.json["extensionsUsed"] = json!(extensions);
    glb.json["extensionsRequired"] = json!(extensions[..1]);
    glb.json["extensions"] = json!({
        "VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": human_bones}},
        "VRMC_springBone": {"specVersion": "1.0", "springs": [{"joints": [{"node": 2}]}]},
    });
    glb.json["materials"][0]["extensions"] =
        json!({"VRMC_materials_mtoon": {"specVersion": "1.0"}});

    let [avatar, plain] = [("avatar.VRM", glb.bytes()), ("plain.glb", plain)]
        .map(|(name, bytes)| read_bytes(name, &bytes).unwrap());
    assert_eq!(posed(&avatar), posed(&plain));
    let [dressed, expected] = [avatar, plain].map(|model| {
        let tailor = Tailor::new(&Body::new(model).unwrap()).unwrap();
        tailor.grow(&Recipe::built_in("shirt").unwrap(), &[]).unwrap().meshes.remove(0).positions
    });
    assert_eq!(dressed, expected);
}
