//! Bodies and pieces that Godot's importer changes: by a BoneMap, by its naming, and by what it drops.

use muslin::formats::{Inputs, Unit};
use muslin::glam::{Quat, Vec3};
use muslin::outfit::{Model, Morph, Outfit};
use muslin::rig::{MorphSlot, Skeleton, Target};
use serde_json::json;

use super::{Character, FRAME, Step};
use crate::formats::{Glb, png};
use crate::own_bones::skirt;
use crate::retarget::figure::{Figure, PLAIN};
use crate::shapes::{Shape, clip, limb};
use crate::wardrobe::Folder;

/// A figure with Mixamo's names, an A-pose and bones that are not on the world's axes.
const MIXAMO: Figure = Figure { droop: 40.0, roll: Some(20.0), has_fingers: false, ..PLAIN };

/// The profile's name for each of the figure's bones. `Spine1` becomes `Chest`, and so on.
fn bone_map() -> String {
    let centre = [("Hips", "pelvis"), ("Spine", "spine_01"), ("Chest", "spine_02")];
    let centre = centre.into_iter().chain([("UpperChest", "spine_03"), ("Head", "head")]);
    let mut roles = Vec::from_iter(centre.map(|(role, key)| (role.to_owned(), key.to_owned())));
    let limbs = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];
    let keys = ["upperarm", "lowerarm", "hand", "thigh", "calf", "foot"];
    for (role, key) in limbs.iter().zip(keys) {
        roles.push((format!("Left{role}"), format!("{key}_l")));
        roles.push((format!("Right{role}"), format!("{key}_r")));
    }
    let skeleton = MIXAMO.skeleton();
    let line = |(role, key): &(String, String)| {
        let name = skeleton.bones()[MIXAMO.bone(key)].name.replace(':', "_");
        format!("bone_map/{role} = &\"{name}\"\n")
    };
    let header = "[gd_resource type=\"BoneMap\" format=3]\n\n\
        [sub_resource type=\"SkeletonProfileHumanoid\" id=\"profile\"]\n\n\
        [resource]\nprofile = SubResource(\"profile\")\n";
    header.to_owned() + &roles.iter().map(line).collect::<String>()
}

/// One mesh that has all of a model's triangles.
fn joined(model: Model) -> Model {
    let mut whole = model.meshes[0].clone();
    for mesh in &model.meshes[1..] {
        let first = whole.positions.len() as u32;
        whole.triangles.extend(mesh.triangles.iter().map(|face| face.map(|corner| first + corner)));
        whole.positions.extend(&mesh.positions);
        whole.normals.extend(&mesh.normals);
        whole.skin.weights.extend(mesh.skin.weights.iter().cloned());
    }
    Model { meshes: vec![whole], ..model }
}

/// A folder with a figure, and a shirt and a rigid helmet that were fitted to it.
fn fitted(figure: Figure, change_body: impl Fn(&mut Model), flags: &str) -> Folder {
    let folder = Folder::empty();
    let mut body = Model { clips: figure.marching().clips, ..joined(figure.body()) };
    change_body(&mut body);
    folder.model("body.glb", &body);
    let is_sleeved = |key: &str| key.starts_with("spine") || key.contains("arm_");
    folder.model("shirt.glb", &joined(figure.tubes("shirt", 0.015, is_sleeved)));
    folder.model("helmet.glb", &figure.tubes("helmet", 0.02, |key| key == "head"));
    for piece in ["shirt.glb --no-solve", "helmet.glb --rigid --slot head"] {
        let run = folder.run(&format!("fit body.glb {piece} {flags} --out fitted"));
        assert!(run.code < 2, "{run:?}");
    }
    folder
}

fn outfit_of(folder: &Folder, pieces: &[&str], unit: Unit) -> Outfit {
    let mut inputs = Inputs::new(folder.path("body.glb"));
    inputs.pieces = pieces.iter().map(|name| folder.path(&format!("fitted/{name}.glb"))).collect();
    inputs.unit = Some(unit);
    inputs.load_unsplit().unwrap().outfit
}

fn put_on(folder: &Folder, clip: &str, node_settings: &str, pieces: &[&str]) -> (Step, String) {
    let steps = Vec::from_iter(pieces.iter().map(|name| format!("res://fitted/{name}.glb")));
    let (mut found, complaints) =
        Character { folder, file: "body.glb", clip, node_settings }.dress(&steps);
    (found.pop().unwrap(), complaints)
}

fn assert_wears_both(label: &str, folder: &Folder, node_settings: &str, unit: Unit) -> Step {
    let pieces = ["helmet", "shirt"];
    let (step, complaints) = put_on(folder, "act", node_settings, &pieces);
    assert!(!complaints.contains("res://fitted"), "{complaints}");
    let outfit = outfit_of(folder, &pieces, unit);
    assert!(outfit.drawn_body().masked.contains(&true));
    let metres = if unit == Unit::Centimetre { 0.01 } else { 1.0 };
    step.assert_matches(label, &outfit, &outfit.body().pose(0, FRAME), metres);
    step
}

/// The importer's settings that retarget the figure's skeleton, which Godot puts at the scene's root.
fn retargeting(folder: &Folder, fixes_silhouette: bool) -> String {
    folder.write("bones.tres", bone_map());
    let map = r#""retarget/bone_map": Resource("res://bones.tres")"#;
    let silhouette = format!(r#""retarget/rest_fixer/fix_silhouette/enable": {fixes_silhouette}"#);
    format!(r#""PATH:Skeleton3D": {{{map}, {silhouette}}},"#)
}

#[test]
#[ignore = "needs Godot"]
fn a_body_with_a_bone_map_wears_a_garment_and_a_rigid_piece() {
    for fixes_silhouette in [false, true] {
        let folder = fitted(MIXAMO, |_| (), "");
        let settings = retargeting(&folder, fixes_silhouette);
        let step = assert_wears_both("BoneMap", &folder, &settings, Unit::Metre);
        assert!(step.bones.contains(&"LeftLowerArm".to_owned()), "{:?}", step.bones);
        assert_eq!(step.bones.len(), MIXAMO.skeleton().bones().len());
    }
}

#[test]
#[ignore = "needs Godot"]
fn a_garment_of_another_body_is_refused_by_a_bone_map_and_told_of_without_one() {
    for has_map in [true, false] {
        let folder = fitted(Figure { shin_length: 0.5, ..MIXAMO }, |_| (), "");
        folder
            .model("body.glb", &Model { clips: MIXAMO.marching().clips, ..joined(MIXAMO.body()) });
        let settings = if has_map { retargeting(&folder, false) } else { String::new() };
        let (step, complaints) = put_on(&folder, "act", &settings, &["shirt"]);
        assert_eq!(step.worn.is_empty(), has_map);
        let told = if has_map { "was fitted to another body" } else { "other proportions" };
        assert!(complaints.contains(told), "{complaints}");
    }
}

#[test]
#[ignore = "needs Godot"]
fn a_body_in_centimetres_is_dressed_in_centimetres() {
    let folder = fitted(Figure { unit: 100.0, ..MIXAMO }, |_| (), "--unit cm");
    assert_wears_both("centimetres", &folder, "", Unit::Centimetre);
}

#[test]
#[ignore = "needs Godot"]
fn a_mesh_with_a_bone_s_name_and_a_morph_weight_at_rest_change_nothing() {
    let make_thin = |body: &mut Model| {
        let slot = MorphSlot { name: "thin".into(), bone: 0, rest: 1.0 };
        body.skeleton = Skeleton::new(body.skeleton.bones().to_vec(), vec![slot]).unwrap();
        let positions = body.meshes[0].normals.iter().map(|normal| normal * -0.004).collect();
        let thin =
            Morph { name: "thin".into(), slot: Some(0), rest: 1.0, positions, normals: Vec::new() };
        body.meshes[0].morphs.push(thin);
    };
    let folder = fitted(MIXAMO, make_thin, "");
    let mut body = Glb::parse(&std::fs::read(folder.path("body.glb")).unwrap());
    body.node("body")["name"] = MIXAMO.skeleton().bones()[MIXAMO.bone("head")].name.as_str().into();
    folder.write("body.glb", body.bytes());
    let step = assert_wears_both("a mesh named Head", &folder, "", Unit::Metre);
    assert!(step.bones.iter().any(|bone| bone.ends_with("Head_2")), "{:?}", step.bones);
}

#[test]
#[ignore = "needs Godot"]
fn a_skirt_brings_its_own_bones() {
    let folder = Folder::empty();
    let turn = (Target::Rotation(1), Quat::IDENTITY.into(), Quat::from_rotation_z(0.2).into());
    folder.model("body.glb", &Model { clips: vec![clip("lean", 0.5, &[turn])], ..limb::body() });
    folder.model("skirt.glb", &skirt());
    assert_eq!(folder.run("fit body.glb skirt.glb --out fitted").code, 0);
    let (step, _) = put_on(&folder, "lean", "", &["skirt", "skirt"]);
    assert_eq!(step.bones.len(), skirt().skeleton.bones().len());
    let outfit = outfit_of(&folder, &["skirt"], Unit::Metre);
    step.assert_matches("skirt", &outfit, &outfit.body().pose(0, FRAME), 1.0);
}

#[test]
#[ignore = "needs Godot"]
fn cloth_that_wrinkles_keeps_its_levels_and_how_its_material_is_drawn() {
    let folder = Folder::empty();
    folder.model("body.glb", &Model { clips: vec![limb::bend("bend", 20.0)], ..limb::body() });
    let tube = Shape::tube([0.4, 1.4], [40, 48], |_, _| limb::RADIUS + 0.02);
    let mut vest = limb::piece("vest", &tube);
    vest.meshes[0].uvs = tube.points.iter().map(|&at| Vec3::truncate(at)).collect();
    let mut vest = Glb::of(&vest);
    let view = vest.add_view(&png(200));
    vest.json["images"] = json!([{"bufferView": view, "mimeType": "image/png"}]);
    let nearest = 9728;
    let clamp = 33071;
    let sampler =
        json!({"magFilter": nearest, "minFilter": nearest, "wrapS": clamp, "wrapT": clamp});
    vest.json["samplers"] = json!([sampler]);
    vest.json["textures"] = json!([{"source": 0, "sampler": 0}]);
    vest.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "emissiveTexture": {"index": 0},
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "BLEND",
    }]);
    vest.primitive()["material"] = 0.into();
    folder.write("vest.glb", vest.bytes());
    assert!(folder.run("fit body.glb vest.glb --out fitted").code < 2);
    let (step, _) = put_on(&folder, "bend", "", &["vest"]);
    let drawn = &step.drawn["vest"];
    assert!(drawn.lods > 0);
    for define in ["EMISSION_MULTIPLIES", "DEPTH_PRE_PASS", "filter_nearest,", "repeat_disable"] {
        assert!(drawn.defines.contains(define), "{}", drawn.defines);
    }
}

#[test]
#[ignore = "needs Godot"]
fn a_piece_takes_the_place_of_the_meshes_that_it_replaces() {
    let folder = Folder::empty();
    let mut body = Model { clips: vec![limb::bend("bend", 20.0)], ..limb::body() };
    let cap = Shape::tube([1.81, 1.9], [2, 12], |_, _| limb::RADIUS);
    body.meshes.extend(limb::piece("crown", &cap).meshes);
    folder.model("body.glb", &body);
    folder.model("sleeve.glb", &limb::piece("sleeve", &limb::sleeve(|_, _| 0.02)));
    assert!(folder.run("fit body.glb sleeve.glb --replaces sleeve=cr* --out fitted").code < 2);
    let (step, _) = put_on(&folder, "bend", "", &["sleeve"]);
    let outfit = outfit_of(&folder, &["sleeve"], Unit::Metre);
    assert_eq!(outfit.body().meshes().len(), 1);
    step.assert_matches("replaces", &outfit, &outfit.body().pose(0, FRAME), 1.0);
}
