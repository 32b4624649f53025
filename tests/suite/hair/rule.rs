//! What the check fails hair for, and what it lets pass.

use muslin::check::Kind;
use muslin::glam::Vec3;
use muslin::kit::hair::Style;
use muslin::outfit::{Body, Model, Wear};

use super::scalp::swollen;
use super::{checked, failures, grown, only_in, scalp_of};
use crate::demo::member;

fn moved(mut model: Model, by: Vec3) -> Model {
    for at in &mut model.meshes[0].positions {
        *at += by;
    }
    model
}

#[test]
fn a_doubled_wall_does_not_put_the_edge_outside() {
    let human = only_in(member("human"), &[]);
    let strip = grown("hair_strip", &scalp_of(&[&human]));
    let mut doubled = human.model().clone();
    let mut wall = doubled.meshes[1].clone();
    // Between the skin and the hair's edge, which so has two walls to leave by: an even number.
    for (at, normal) in wall.positions.iter_mut().zip(&wall.normals) {
        *at -= *normal * 0.001;
    }
    wall.triangles
        .retain(|face| face.iter().all(|&vertex| wall.positions[vertex as usize].y > 1.725));
    doubled.meshes.push(wall);
    let doubled = Body::new(doubled).unwrap();
    assert!(checked(&doubled, [strip.clone()]).passed);
    assert!(
        failures(&checked(&doubled, [moved(strip, Vec3::Y * 0.012)])).contains(&Kind::HairEdge)
    );
}

#[test]
fn a_beard_that_ignores_the_jaw_fails_only_when_it_opens() {
    let human = member("human");
    let mut beard = grown("beard_chin", &scalp_of(&[human]));
    beard.meshes[0].rides = Some("Head".into());
    let report = checked(&only_in(human, &["talk_loop"]), [beard]);
    assert!(!report.passed && report.clips[0].faults == 0 && report.clips[1].faults > 0);
}

#[test]
fn hair_through_the_body_fails_in_a_loop_and_is_reported_in_a_clip_that_plays_once() {
    let long = Style::built_in("hair_tail")
        .unwrap()
        .to_toml()
        .replace("[102, -198, -120, 0, 0]", "[0, -400, -90, 0, 0]");
    let tail = Style::parse("long", &long).unwrap().grow_on(member("human")).unwrap();
    let looping = checked(&only_in(member("human"), &["crouch_loop"]), [tail.clone()]);
    assert_eq!((failures(&looping), looping.clips[0].faults), (vec![Kind::HairThrough], 0));
    let once = checked(&only_in(member("human"), &["attack_overhead"]), [tail]);
    assert!(once.passed && once.clips[1].contacts > 0 && once.clips[1].faults == 0);
    assert!(once.spots.iter().any(|spot| spot.kind == Kind::HairThrough && spot.depth_mm > 4.0));
}

#[test]
fn long_hair_must_cover_the_ears_that_short_hair_lets_through() {
    let dwarf = only_in(member("dwarf"), &[]);
    let bob = Style::built_in("hair_bob").unwrap().to_toml().to_owned();
    let tight =
        bob.replace("covers_ears = true", "").replace("hang = 0.9", "").replace(", 17]", ", 6]");
    let tight = Style::parse("tight", &tight).unwrap().grow_on(&dwarf).unwrap();
    let report = checked(&dwarf, [tight]);
    assert_eq!(failures(&report), [Kind::HairSunk]);
    assert!(
        report.spots.iter().all(|spot| spot.rest_position[0].abs() > 0.09),
        "{:?}",
        report.spots
    );
}

#[test]
fn brought_hair_may_have_open_edges_but_no_bald_patch() {
    let human = only_in(member("human"), &[]);
    let crop = grown("hair_crop", &scalp_of(&[&human]));
    // Without the wall down into the skin, its whole edge is in the open, as a card's is.
    let mut card = crop.clone();
    let mesh = &mut card.meshes[0];
    mesh.triangles
        .retain(|face| face.iter().all(|&vertex| mesh.colours[vertex as usize].x > 0.301));
    assert_eq!(failures(&checked(&human, [card.clone()])), [Kind::HairEdge]);
    let brought = |model: Model| [Model { wear: Wear::default(), name: "My_Hair".into(), ..model }];
    assert!(checked(&human, brought(card.clone())).passed);
    assert!(checked(&human, brought(crop)).passed);
    assert!(!checked(&human.with_head(&swollen(0.02)).unwrap(), brought(card)).passed);
}
