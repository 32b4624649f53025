//! Grown and brought hair on third-party heads.

use muslin::check::Kind;
use muslin::formats::read;
use muslin::kit::hair::Style;
use muslin::outfit::{Body, Landmark};

use super::{checked, failures, grown, only_in, scalp_of};
use crate::support::corpus;

fn superhero(sex: &str) -> Body {
    let file = corpus(&format!("quaternius/body/Superhero_{sex}_FullBody.gltf"));
    let mut body = Body::new(read(file).unwrap()).unwrap();
    body.add_clips(&read(corpus("quaternius/clips/UAL1_13clips.glb")).unwrap()).unwrap();
    body
}

#[test]
#[ignore = "needs the corpus"]
fn the_eight_styles_pass_on_both_quaternius_heads() {
    for body in ["Male", "Female"].map(superhero) {
        let scalp = scalp_of(&[&body]);
        let report = checked(&body, Style::names().take(8).map(|style| grown(style, &scalp)));
        assert!(report.passed, "{}: {:?}", body.name(), report.spots.first());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn quaternius_hair_fails_where_a_picture_shows_it_should() {
    let [male, female] = ["Male", "Female"].map(superhero);
    let hair = |name: &str| [read(corpus(&format!("quaternius/hair/Hair_{name}.gltf"))).unwrap()];
    let passes =
        |body: &Body, clips: &[&str], name| checked(&only_in(body, clips), hair(name)).passed;
    // Each sits well on the head it was made for.
    assert!(["Buzzed", "SimpleParted", "Beard"].iter().all(|name| passes(&male, &[], name)));
    assert!(["BuzzedFemale", "Long", "Buns"].iter().all(|name| passes(&female, &[], name)));
    // The back of her skull is bald in his, and so is his nape when he tucks his chin in.
    assert!(["Buzzed", "SimpleParted"].iter().all(|name| !passes(&female, &[], name)));
    assert!(!passes(&male, &["Roll"], "SimpleParted"));
    assert_eq!(failures(&checked(&female, hair("Long"))), [Kind::HairThrough]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_mannequin_with_no_face_gets_a_hairline_on_its_forehead() {
    for file in ["rigify/AnimationLibrary_Godot_Standard.gltf", "vrm/cryptovoxels.vrm"] {
        let body = only_in(&Body::new(read(corpus(file)).unwrap()).unwrap(), &[]);
        let scalp = scalp_of(&[&body]);
        let [hairline, brow, crown] = [Landmark::Hairline, Landmark::Brow, Landmark::Crown]
            .map(|landmark| scalp.landmark(landmark).y);
        assert!(brow < hairline && hairline < crown, "{file}");
        assert!(checked(&body, [grown("hair_crop", &scalp)]).passed, "{file}");
    }
}
