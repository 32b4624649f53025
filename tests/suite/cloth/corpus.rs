use muslin::fit::roll;
use muslin::formats::read;
use muslin::glam::Vec3;
use muslin::outfit::{Body, Model, Piece};

use super::affixed::add_target;
use super::rolled::assert_sleeves_rolled_up;
use super::{assert_passes, grown, refitted, worn_on};
use crate::check::report;
use crate::support::corpus;

fn quaternius(file: &str) -> Model {
    read(corpus(&format!("quaternius/{file}"))).unwrap()
}

fn body(sex: &str, change: impl FnOnce(&mut Model)) -> Body {
    let mut model = quaternius(&format!("body/Superhero_{sex}_FullBody.gltf"));
    change(&mut model);
    let mut body = Body::new(model).unwrap();
    body.add_clips(&quaternius("clips/UAL1_13clips.glb")).unwrap();
    body
}

#[test]
#[ignore = "needs the corpus"]
fn the_ranger_trousers_follow_a_swelling_body() {
    let swelling =
        |model: &mut Model| add_target(model, "swell", 0.0, |_, normal: Vec3| normal * 0.02);
    let mut body = body("Female", swelling);
    let fitted = refitted(&worn_on(body.clone(), &quaternius("outfits/Female_Ranger_Legs.gltf")));
    assert_passes(&fitted.report);
    let mut trousers = Model::clone(fitted.outfit.pieces()[0].model());
    body.hold_morphs("swell", 1.0).unwrap();
    body.sweep_morphs("swell").unwrap();
    assert_passes(&report(&worn_on(body.clone(), &trousers)));
    for mesh in &mut trousers.meshes {
        mesh.morphs.clear();
    }
    assert!(!report(&worn_on(body, &trousers)).passed);
}

#[test]
#[ignore = "needs the corpus"]
fn a_grown_shirt_rolls_up_on_both_bodies() {
    for sex in ["Female", "Male"] {
        assert_sleeves_rolled_up(&grown(&body(sex, |_| {}), "shirt", &[("roll", 1.0)]));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn brought_sleeves_roll_up() {
    let body = body("Female", |_| {});
    let sleeves = Piece::new(&body, quaternius("outfits/Female_Peasant_Arms.gltf")).unwrap();
    let rolled = roll(&body, &sleeves, 1.0).unwrap().unwrap();
    assert_sleeves_rolled_up(&refitted(&worn_on(body, &rolled)));
}
