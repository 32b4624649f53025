//! Hidden nodes, animation pointers, and primitives that share a vertex buffer.

use muslin::formats::{split_dressed, to_glb};
use muslin::glam::{Vec2, Vec3, Vec4};
use muslin::outfit::Model;
use muslin::rig::Target;
use serde_json::{Value, json};

use super::{Glb, posed, push, report};
use crate::cloth::affixed::add_target;
use crate::shapes::{Shape, clip, limb, wearing};

/// A sleeve that the skin is 8 mm through, under a coat that covers it all.
fn sleeve_and_coat() -> Glb {
    let mut model = limb::piece("sleeve", &limb::pinched(0.008));
    model.meshes.extend(limb::piece("coat", &limb::sleeve(|_, _| 0.03)).meshes);
    Glb::of(&model)
}

fn hidden() -> Value {
    json!({"KHR_node_visibility": {"visible": false}})
}

#[test]
fn a_hidden_mesh_covers_nothing_and_is_named_in_a_warning() {
    let passes = |glb: &Glb| report(&wearing(limb::body(), [glb.read().unwrap()])).passed;
    assert!(passes(&sleeve_and_coat()));

    let mut itself = sleeve_and_coat();
    itself.node("coat")["extensions"] = hidden();
    let mut by_parent = sleeve_and_coat();
    let coat = by_parent.node_index("coat");
    let parent = json!({"name": "spares", "children": [coat], "extensions": hidden()});
    let parent = push(&mut by_parent.json["nodes"], parent);
    *by_parent.json["scenes"][0]["nodes"].as_array_mut().unwrap().last_mut().unwrap() =
        parent.into();
    for glb in [itself, by_parent] {
        assert!(!passes(&glb));
        let warnings = glb.read().unwrap().warnings;
        assert!(
            matches!(&warnings[..], [only] if only.contains("\"coat\"") && only.contains("written"))
        );
    }
}

#[test]
fn a_hidden_mesh_does_not_hide_its_namesake_in_a_written_file() {
    let mut glb = sleeve_and_coat();
    glb.node("coat")["extensions"] = hidden();
    glb.node("coat")["name"] = "sleeve".into();
    assert_eq!(Glb::of(&glb.read().unwrap()).read().unwrap().meshes.len(), 1);
}

#[test]
fn a_file_of_only_hidden_meshes_says_so() {
    let mut glb = Glb::of(&limb::body());
    glb.node("limb")["extensions"] = hidden();
    let error = glb.read().unwrap_err().to_string();
    assert!(error.starts_with("model.glb: KHR_node_visibility hides all"), "{error}");
}

fn pointing_at(pointer: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
}

/// A limb with two morph targets, and a clip that moves them and a bone in every way.
fn moving_limb() -> Model {
    let mut model = limb::body();
    add_target(&mut model, "swell", 0.0, |_, normal| normal * 0.02);
    add_target(&mut model, "lean", 0.0, |at, _| Vec3::X * at.y * 0.1);
    let moves = [
        (Target::Translation(1), Vec4::Y * 0.9, Vec4::Y),
        (Target::Scale(1), Vec4::ONE.with_w(0.0), Vec4::new(2.0, 1.0, 1.0, 0.0)),
        (Target::Morph(0), Vec4::ZERO, Vec4::X),
        (Target::Morph(1), Vec4::ZERO, Vec4::X * 0.5),
    ];
    model.clips = vec![clip("move", 0.5, &moves), limb::bend("bend", 40.0)];
    model
}

#[test]
fn pointers_to_transforms_and_weights_play_as_plain_channels_do() {
    let plain = Glb::of(&moving_limb());
    for owner_of_weights in ["nodes", "meshes"] {
        let mut glb = plain.clone();
        for animation in glb.json["animations"].as_array_mut().unwrap() {
            for channel in animation["channels"].as_array_mut().unwrap() {
                let node = &channel["target"]["node"];
                let pointer = match channel["target"]["path"].as_str().unwrap() {
                    "weights" if owner_of_weights == "meshes" => "/meshes/0/weights".to_owned(),
                    path => format!("/nodes/{node}/{path}"),
                };
                channel["target"] = pointing_at(&pointer);
            }
        }
        let read = glb.read().unwrap();
        assert_eq!(read.clips, plain.read().unwrap().clips);
        assert!(read.warnings.is_empty());
    }
}

/// The moving limb, with one clip whose one channel takes what a pointer names from 0 to 1.
fn with_one_pointer(pointer: &str) -> Glb {
    let mut glb = Glb::of(&moving_limb());
    let keys = [0.0_f32, 1.0].map(f32::to_le_bytes);
    let shape = json!({"componentType": 5126, "type": "SCALAR", "count": 2});
    let keys = glb.add_accessor(keys.as_flattened(), shape);
    let pointer = pointer.replace("LIMB", &glb.node_index("limb").to_string());
    glb.json["materials"] = json!([{"alphaMode": "BLEND"}, {}]);
    glb.json["animations"] = json!([{
        "name": "pointed",
        "samplers": [{"input": keys, "output": keys}],
        "channels": [{"sampler": 0, "target": pointing_at(&pointer)}],
    }]);
    glb
}

#[test]
fn a_pointer_to_one_weight_moves_only_that_target() {
    let model = with_one_pointer("/nodes/LIMB/weights/1").read().unwrap();
    assert_eq!(model.clips[0].pose(&model.skeleton, 15).morphs, [0.0, 0.5]);
    for (pointer, cause) in
        [("/nodes/LIMB/weights/2", "morph target 2"), ("/nodes/99/scale", "node 99")]
    {
        let error = with_one_pointer(pointer).read().unwrap_err().to_string();
        assert!(error.contains("clip \"pointed\"") && error.contains(cause), "{error}");
    }
}

#[test]
fn only_an_unplayed_pointer_that_changes_what_is_drawn_is_warned_of() {
    for (pointer, count) in [
        ("/nodes/LIMB/extensions/KHR_node_visibility/visible", 1),
        ("/materials/0/pbrMetallicRoughness/baseColorFactor", 1),
        ("/materials/1/pbrMetallicRoughness/baseColorFactor", 0),
        ("/materials/0/emissiveFactor", 0),
        ("/cameras/0/perspective/yfov", 0),
    ] {
        let warnings = with_one_pointer(pointer).read().unwrap().warnings;
        assert_eq!(warnings.len(), count, "{pointer}");
        assert!(warnings.iter().all(|warning| warning.contains("clip \"pointed\"")));
    }
}

#[test]
fn primitives_that_share_a_vertex_buffer_each_take_only_their_own_vertices() {
    let sleeve = limb::sleeve(|_, _| 0.01);
    let skin = Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| limb::RADIUS);
    let first_of_sleeve = skin.points.len();
    let skin_triangles = skin.triangles.len();
    let mut avatar = limb::piece("avatar", &skin.and(sleeve.clone()));
    avatar.meshes[0].uvs =
        avatar.meshes[0].positions.iter().map(|at| Vec2::new(at.x, at.y)).collect();
    add_target(&mut avatar, "swell", 0.5, |at, _| Vec3::X * at.y * 0.001);

    // The writer stores equal vertex data once, so these two primitives share theirs.
    let mut shared = avatar.clone();
    shared.meshes.push(avatar.meshes[0].clone());
    shared.meshes[1].triangles = shared.meshes[0].triangles.split_off(skin_triangles);
    let mut glb = Glb::of(&shared);
    glb.json["materials"] = json!([{"name": "Skin"}, {"name": "Cloth"}]);
    let primitives = &mut glb.json["meshes"][0]["primitives"];
    assert_eq!(primitives[0]["attributes"], primitives[1]["attributes"]);
    primitives[0]["material"] = 0.into();
    primitives[1]["material"] = 1.into();
    primitives[1]["attributes"]["TEXCOORD_1"] = primitives[1]["attributes"]["TEXCOORD_0"].clone();

    let undressed = split_dressed(glb.read().unwrap(), None).unwrap();
    assert_eq!(undressed.body.meshes[0].positions.len(), first_of_sleeve);
    let mut written = Glb::parse(&to_glb(&undressed.pieces[0]).unwrap());
    let piece = written.read().unwrap();
    assert_eq!(piece.meshes[0].triangles, sleeve.triangles);
    assert_eq!(piece.meshes[0].uvs, avatar.meshes[0].uvs[first_of_sleeve..]);
    assert_eq!(posed(&piece), posed(&avatar)[first_of_sleeve..]);
    assert!(written.primitive()["attributes"].get("TEXCOORD_1").is_some());
}
