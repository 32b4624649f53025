//! Grown and brought hair on third-party heads.

use muslin::formats::read;
use muslin::kit::hair::Style;
use muslin::outfit::{Body, Landmark};

use super::{checked, grown, only_in, scalp_of};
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
    let passes = |body: &Body, name| checked(body, hair(name)).passed;
    // Each holds in every clip on the head that it was made for, though its hairline slides at the nape.
    assert!(["Buzzed", "SimpleParted", "Beard"].iter().all(|name| passes(&male, name)));
    assert!(["BuzzedFemale", "Long", "Buns"].iter().all(|name| passes(&female, name)));
    // The back of her skull is bald in his.
    assert!(["Buzzed", "SimpleParted"].iter().all(|name| !passes(&only_in(&female, &[]), name)));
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
