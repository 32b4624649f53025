//! Finding a humanoid's bones by name, by shape and by a bone map, and guessing slots.

use muslin::glam::{Quat, Vec3};
use muslin::outfit::{Body, Outfit, Place, Slot, guess_places};
use muslin::rig::{Bone, BoneMap, Humanoid, Skeleton, Transform};

use super::{cast, dressed, grown, recipe, tailor};
use crate::shapes::limb;

/// The same body with its bones changed.
pub fn rerigged(body: &Body, change: impl FnOnce(&mut Vec<Bone>)) -> Body {
    let mut model = body.model().clone();
    let mut bones = body.skeleton().bones().to_vec();
    change(&mut bones);
    model.skeleton = Skeleton::new(bones, body.skeleton().morphs().to_vec()).unwrap();
    Body::new(model).unwrap()
}

/// The same body with names that say nothing about its bones.
pub fn nameless(body: &Body) -> Body {
    rerigged(body, |bones| {
        for (number, bone) in bones.iter_mut().enumerate() {
            bone.name = format!("Bone.{number:03}");
        }
    })
}

fn names(body: &Body, bones: &[usize]) -> Vec<String> {
    bones.iter().map(|&bone| body.skeleton().bones()[bone].name.clone()).collect()
}

#[test]
fn each_of_the_cast_is_read_alike_by_name_and_by_shape() {
    for body in cast().iter().map(|tailor| tailor.body()) {
        let named = body.humanoid().unwrap();
        let right = named.sides[1];
        let bones = [named.hips, named.head, named.jaw.unwrap(), right.forearm, right.shin];
        assert_eq!(names(body, &bones), ["Hips", "Head", "Jaw", "RightLowerArm", "RightLowerLeg"]);
        assert_eq!((named.up, named.forward, named.left), (Vec3::Y, Vec3::Z, Vec3::X));

        let mut by_shape: Humanoid = nameless(body).humanoid().unwrap().clone();
        by_shape.jaw = named.jaw;
        assert_eq!(by_shape, *named, "{}", body.name());
    }
}

#[test]
fn mixamo_names_are_read_and_ik_targets_are_not() {
    let human = tailor("human").body();
    let body = rerigged(human, |bones| {
        for bone in bones.iter_mut() {
            let name = bone.name.replace("UpperArm", "Arm").replace("LowerArm", "ForeArm");
            bone.name = format!(
                "mixamorig1:{}",
                name.replace("UpperLeg", "UpLeg").replace("LowerLeg", "Leg")
            );
        }
        let rest = Transform::IDENTITY;
        bones.push(Bone { name: "wrist.L".to_owned(), parent: None, rest, is_joint: true });
    });
    assert_eq!(body.humanoid().unwrap(), human.humanoid().unwrap());
}

#[test]
fn a_turned_body_faces_where_its_toes_point() {
    let human = tailor("human").body();
    for (degrees, forward) in [(180.0_f32, Vec3::NEG_Z), (90.0, Vec3::X)] {
        let turn = Quat::from_rotation_y(degrees.to_radians());
        let turned = rerigged(&nameless(human), |bones| {
            for Bone { rest, .. } in bones.iter_mut().filter(|bone| bone.parent.is_none()) {
                rest.translation = turn * rest.translation;
                rest.rotation = turn * rest.rotation;
            }
        });
        let humanoid = turned.humanoid().unwrap();
        assert_eq!((humanoid.forward, humanoid.sides), (forward, human.humanoid().unwrap().sides));

        let shirt = recipe("shirt", &[]);
        let on_turned = grown(&muslin::kit::Tailor::new(&turned).unwrap(), &shirt);
        let upright = grown(tailor("human"), &shirt);
        let miss = |&point: &Vec3| super::measure::distance(on_turned.surface(), turn * point);
        assert!(upright.surface().points().iter().map(miss).all(|metres| metres < 0.004));
    }
}

#[test]
fn a_bone_map_outranks_what_is_found_and_is_checked() {
    let mut body = Body::clone(tailor("human").body());
    let map = |role: &str, name: &str| BoneMap::from([(role.to_owned(), name.to_owned())]);
    body.set_bone_map(&map("chest", "Chest")).unwrap();
    assert_eq!(names(&body, &[body.humanoid().unwrap().chest]), ["Chest"]);
    let mut refusal = |role, name| body.set_bone_map(&map(role, name)).unwrap_err().to_string();
    assert!(refusal("left_paw", "Chest").contains("left_paw"));
    assert!(refusal("left_hand", "Paw").contains("\"Paw\""));
}

#[test]
fn what_is_no_humanoid_names_a_missing_bone() {
    let message = Body::new(limb::body()).unwrap().humanoid().unwrap_err().to_string();
    assert!(message.contains("no left thigh bone"), "{message}");
}

#[test]
fn game_style_names_are_slots() {
    let slot = |name| Slot::named(name).unwrap();
    let names = ["helmet", "Body", "gloves", "boots", "weapon"].map(|name| slot(name).name);
    assert_eq!(names, ["head", "chest", "hands", "feet", "weapon"]);
    assert!(!slot("amulet").drawn && !slot("ring").drawn && slot("boots").paired);
    assert!(Slot::named("cape").is_none());
}

#[test]
fn places_are_guessed_from_what_a_piece_covers() {
    let human = tailor("human");
    let first = |outfit: &Outfit, piece| guess_places(outfit, piece).first().map(Place::to_string);
    let bare = Outfit::new(human.body().clone());
    let expected = [
        ("shirt", "chest/0"),
        ("trousers", "legs/0"),
        ("boot", "feet/0"),
        ("gloves", "hands/0"),
        ("fitted_helmet", "head/0"),
        ("fitted_vambrace", "forearm/0"),
        ("sword", "weapon/0"),
    ];
    let pieces = expected.map(|(name, _)| grown(human, &recipe(name, &[])));
    for (piece, (name, place)) in pieces.iter().zip(expected) {
        assert_eq!(first(&bare, piece).as_deref(), Some(place), "{name}");
    }
    let outfit = dressed(human, &[&recipe("shirt", &[]), &recipe("fitted_cuirass", &[])]);
    assert_eq!(first(&outfit, &outfit.pieces()[1]).as_deref(), Some("chest/1"));
}
