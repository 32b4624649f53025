//! Measuring, correcting, storing and merging scalps.

use muslin::check::Kind;
use muslin::glam::Vec3;
use muslin::outfit::{Body, Landmark, Landmarks, Scalp};

use super::{checked, failures, grown, only_in, scalp_of};
use crate::demo::member;

#[test]
fn landmarks_are_found_where_the_human_has_them() {
    let human = member("human");
    let scalp = scalp_of(&[human]);
    let brows = human.meshes().iter().find(|mesh| mesh.material.name == "Brows").unwrap();
    let brow = brows.positions.iter().map(|at| at.y).sum::<f32>() / brows.positions.len() as f32;
    for (landmark, height) in [
        (Landmark::Brow, brow),
        (Landmark::Nose, 1.619),
        (Landmark::Mouth, 1.593),
        (Landmark::Chin, 1.541),
        (Landmark::Ear, 1.697),
        (Landmark::Earlobe, 1.631),
    ] {
        let found = scalp.landmark(landmark).y;
        assert!((found - height).abs() < 0.007, "{landmark:?} at {found}");
    }
}

#[test]
fn a_corrected_hairline_moves_the_hair_and_a_wild_one_is_refused() {
    let human = member("human");
    let with = |at| Scalp::measure(&[human], &Landmarks::from([(Landmark::Hairline, at)]));
    let fringe = |scalp: &Scalp| {
        let model = grown("hair_crop", scalp);
        let front = model.meshes[0].positions.iter().filter(|at| at.x.abs() < 0.001 && at.z > 0.0);
        front.map(|at| at.y).fold(2.0, f32::min)
    };
    assert!(
        fringe(&with(Vec3::new(0.0, 1.785, 0.07)).unwrap()) > fringe(&scalp_of(&[human])) + 0.012
    );
    let message = with(Vec3::new(0.0, 178.5, 7.0)).unwrap_err().to_string();
    assert!(message.contains("hairline") && message.contains("nowhere near"), "{message}");
}

#[test]
fn a_file_holds_it_exactly_and_a_damaged_or_newer_one_is_refused() {
    let scalp = scalp_of(&[member("elf")]);
    let text = scalp.to_json();
    assert_eq!(Scalp::from_json("scalp.json", &text).unwrap(), scalp);
    for (bad, cause) in [
        (text.replace("\"version\": 1", "\"version\": 2"), "version 2"),
        (text.replace("\"inner\": [", "\"inner\": [1,"), "not a whole"),
        (text[..200].to_owned(), "not a whole"),
    ] {
        let message = Scalp::from_json("scalp.json", &bad).unwrap_err().to_string();
        assert!(message.starts_with("scalp.json") && message.contains(cause), "{message}");
    }
}

/// The human with the top of his skull blown up, or shrunk.
pub fn swollen(by: f32) -> muslin::outfit::Model {
    let mut head =
        muslin::formats::read_bytes("big.glb", &muslin::demo::head_glb("youth").unwrap()).unwrap();
    for at in &mut head.meshes[0].positions {
        let out = (*at - Vec3::Y * 1.7).normalize();
        *at += out * by * ((at.y - 1.71) / 0.03).clamp(0.0, 1.0);
    }
    head
}

#[test]
fn hair_from_a_merged_scalp_fits_heads_that_each_others_does_not() {
    let human = only_in(member("human"), &[]);
    let [big, small]: [Body; 2] = [0.012, -0.008].map(|by| human.with_head(&swollen(by)).unwrap());
    let crop = |heads: &[&Body]| [grown("hair_crop", &scalp_of(heads))];
    assert_eq!(failures(&checked(&big, crop(&[&small]))), [Kind::HairSunk]);
    assert_eq!(failures(&checked(&small, crop(&[&big]))), [Kind::HairEdge]);
    let shared = crop(&[&small, &big]);
    assert!(checked(&big, shared.clone()).passed && checked(&small, shared).passed);
}
