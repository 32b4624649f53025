//! The kit on third-party bodies and rigs.

use muslin::formats::{Inputs, read};
use muslin::glam::Vec3;
use muslin::kit::{Drape, Tailor};
use muslin::outfit::{Body, Outfit, Piece, guess_places};

use super::humanoid::nameless;
use super::measure::{fold_under_chest, hollow_of_breastbone, joint};
use super::passing::{failures, fitted};
use super::pieces::{bare_stretches, is_one_surface};
use super::{dressed, grown, recipe, worn_names};
use crate::support::corpus;

const FEMALE: &str = "quaternius/body/Superhero_Female_FullBody.gltf";
const MALE: &str = "quaternius/body/Superhero_Male_FullBody.gltf";
const MANNEQUIN: &str = "rigify/AnimationLibrary_Godot_Standard.gltf";
const ZOMBIE: &str = "mesh2motion/human-zombie.glb";

fn body(file: &str) -> Body {
    Body::new(read(corpus(file)).unwrap()).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn every_humanoid_rig_is_read_with_its_names_and_without() {
    let rigs = [
        (FEMALE, ["upperarm_l", "hand_l", "calf_l", "Head"], Vec3::Z),
        (MANNEQUIN, ["DEF-upper_arm.L", "DEF-hand.L", "DEF-shin.L", "DEF-head"], Vec3::Z),
        (ZOMBIE, ["upperarm_l", "hand_l", "calf_l", "head"], Vec3::Z),
        ("vrm/cryptovoxels.vrm", ["Left arm", "Left wrist", "Left knee", "Head"], Vec3::NEG_Z),
    ];
    for (file, expected, forward) in rigs {
        let named = body(file);
        for body in [&named, &nameless(&named)] {
            let humanoid = body.humanoid().unwrap();
            let bones = [
                humanoid.sides[0].upper_arm,
                humanoid.sides[0].hand,
                humanoid.sides[0].shin,
                humanoid.head,
            ];
            let names = bones.map(|bone| named.skeleton().bones()[bone].name.as_str());
            assert_eq!((names, humanoid.forward), (expected, forward), "{file}");
        }
    }
    let knight = body("kaykit/Knight.glb");
    let hand = knight.humanoid().unwrap().sides[1].hand;
    assert_eq!(knight.skeleton().bones()[hand].name, "wrist.r");
    assert!(body("khronos-samples/CesiumMan/glTF-Binary/CesiumMan.glb").humanoid().is_ok());
    assert!(body("khronos-samples/Fox/glTF-Binary/Fox.glb").humanoid().is_err());
}

#[test]
#[ignore = "needs the corpus"]
fn shirt_and_trousers_grow_on_real_bodies() {
    for file in [FEMALE, MALE, MANNEQUIN, ZOMBIE] {
        let tailor = Tailor::new(&body(file)).unwrap();
        for name in ["shirt", "trousers"] {
            let piece = grown(&tailor, &recipe(name, &[]));
            assert!(is_one_surface(piece.surface()), "{file} {name}");
            assert_eq!(bare_stretches(tailor.body(), &piece), [""; 0]);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn cloth_and_fitted_plate_pass_on_both_quaternius_bodies() {
    let mut failed = Vec::new();
    for file in [FEMALE, MALE] {
        let mut inputs = Inputs::new(corpus(file));
        inputs.clip_files.push(corpus("quaternius/clips/UAL1_13clips.glb"));
        let tailor = Tailor::new(inputs.load_unsplit().unwrap().outfit.body()).unwrap();
        for name in worn_names().take_while(|name| !name.starts_with("strapped")) {
            let fitted = fitted(&tailor, &[name]);
            assert!(fitted.pieces[0].triangles <= 800, "{name}");
            failed.extend(failures(&fitted.report, false));
        }
    }
    assert_eq!(failed, [""; 0]);
}

#[test]
#[ignore = "needs the corpus"]
fn taut_and_span_work_on_a_real_chest_grown_or_brought() {
    let tailor = Tailor::new(&body(FEMALE)).unwrap();
    let body = tailor.body();
    let slack = grown(&tailor, &recipe("shirt", &[("taut", 0.0), ("span", 0.0)]));
    let tight = grown(&tailor, &recipe("shirt", &[]));
    let vest = read(corpus("quaternius/outfits/Female_Peasant_Body.gltf")).unwrap();
    let vest = Piece::new(body, vest).unwrap();
    assert_eq!(guess_places(&Outfit::new(body.clone()), &vest)[0].slot, "chest");
    let mut settings = Drape::default();
    settings.span = 1.0;
    settings.taut = 1.0;
    let draped = Piece::new(body, tailor.drape(&vest, settings)).unwrap();
    for (before, after) in [(&slack, &tight), (&vest, &draped)] {
        for measure in [fold_under_chest, hollow_of_breastbone] {
            let [before, after] = [before, after].map(|piece| measure(body, piece.surface()));
            assert!(after < before / 2.0, "{before} {after}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn trousers_over_a_shirt_s_tail_have_no_shelf_at_the_seat() {
    let tailor = Tailor::new(&body(FEMALE)).unwrap();
    let outfit = dressed(&tailor, &[&recipe("shirt", &[]), &recipe("trousers", &[])]);
    let hips = joint(outfit.body(), "pelvis");
    let [shirt, trousers] = [0, 1].map(|piece| {
        let points = outfit.pieces()[piece].surface().points().iter();
        points.filter(|at| (at.y - hips.y).abs() < 0.1).map(|at| -at.z).reduce(f32::max).unwrap()
    });
    assert!((0.0..0.02).contains(&(trousers - shirt)), "{trousers} and {shirt} to the rear");
}
