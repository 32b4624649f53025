use muslin::fit::{Fitted, roll};
use muslin::glam::Vec3;
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::{Body, Outfit, Piece};
use muslin::rig::Region;

use super::{SHIRT, assert_passes, grown};
use crate::demo::member;

const ARM: [Region; 3] = [Region::UpperArm, Region::Forearm, Region::Hand];
const LEG: [Region; 3] = [Region::Thigh, Region::Shin, Region::Foot];

/// How many metres past the elbow or the knee the piece ends, on the side where it goes furthest.
fn hem(body: &Body, piece: &Piece, limb: [Region; 3]) -> f32 {
    let humanoid = body.humanoid().unwrap();
    let surface = piece.surface();
    let regions = humanoid.regions(body.skeleton());
    let past = |(point, at): (usize, &Vec3)| {
        let (region, side) = regions[surface.main_bone(point)];
        let side = humanoid.sides[side.filter(|_| limb.contains(&region))?];
        let bones =
            if limb == ARM { [side.upper_arm, side.forearm] } else { [side.thigh, side.shin] };
        let [root, joint] = bones.map(|bone| body.skeleton().rest().position(bone));
        Some((at - joint).dot((joint - root).normalize()))
    };
    surface.points().iter().enumerate().filter_map(past).fold(f32::MIN, f32::max)
}

/// The piece ends above the joint, has no weight on the limb's end, masks none of its lower bone,
/// and passes with no hole.
fn assert_rolled_up(fitted: &Fitted, limb: [Region; 3]) {
    let body = fitted.outfit.body();
    let piece = &fitted.outfit.pieces()[0];
    let hem = hem(body, piece, limb);
    assert!((-0.12..-0.02).contains(&hem), "{hem}");
    let regions = body.humanoid().unwrap().regions(body.skeleton());
    for point in 0..piece.surface().point_count() {
        assert!(piece.surface().weights(point).iter().all(|(bone, _)| regions[bone].0 != limb[2]));
    }
    let masked = fitted.outfit.drawn_body().masked.iter().enumerate().filter(|it| *it.1);
    let masked: Vec<Region> = masked.map(|it| regions[body.surface().main_bone(it.0)].0).collect();
    assert!(masked.contains(&limb[0]) && !masked.contains(&limb[1]));
    assert!(fitted.report.clips.iter().all(|clip| clip.holes == 0));
    assert_passes(&fitted.report);
}

pub fn assert_sleeves_rolled_up(fitted: &Fitted) {
    assert_rolled_up(fitted, ARM);
}

fn unfitted(name: &str, roll: f32) -> Piece {
    let human = member("human");
    let mut recipe = Recipe::built_in(name).unwrap();
    recipe.set("roll", roll, None).unwrap();
    let (outfit, _) =
        Tailor::new(human).unwrap().dress(&Outfit::new(human.clone()), &[&recipe]).unwrap();
    outfit.pieces()[0].clone()
}

#[test]
fn a_sleeve_rolls_up_past_the_elbow() {
    assert!(hem(member("human"), &SHIRT.outfit.pieces()[0], ARM) > 0.2);
    assert_sleeves_rolled_up(&grown(member("human"), "shirt", &[("roll", 1.0)]));
}

#[test]
fn a_trouser_leg_rolls_up_past_the_knee() {
    assert_rolled_up(&grown(member("human"), "trousers", &[("roll", 1.0)]), LEG);
}

#[test]
fn the_hem_rises_evenly() {
    let hems = [0.0, 0.5, 1.0].map(|roll| hem(member("human"), &unfitted("shirt", roll), ARM));
    assert!((hems[1] - hems[0].midpoint(hems[2])).abs() < 0.01, "{hems:?}");
}

#[test]
fn the_bunch_has_folds() {
    let body = member("human");
    let piece = unfitted("shirt", 1.0);
    let arm = body.humanoid().unwrap().sides[0];
    let [shoulder, elbow] =
        [arm.upper_arm, arm.forearm].map(|it| body.skeleton().rest().position(it));
    let down = (elbow - shoulder).normalize();
    // Folds turn faces up and down the arm, and a smooth sleeve has only its lip's.
    let turned = |piece: &Piece, way: f32| {
        let surface = piece.surface();
        let middle = shoulder.lerp(elbow, 0.65);
        let is_turned = |face: &&[u32; 3]| {
            let [a, b, c] = face.map(|corner| surface.points()[corner as usize]);
            a.distance(middle) < 0.1 && (b - a).cross(c - a).normalize().dot(down) * way > 0.3
        };
        surface.triangles().iter().filter(is_turned).count()
    };
    assert!(turned(&piece, 1.0) > 40 && turned(&piece, -1.0) > 40);
    assert_eq!(turned(&SHIRT.outfit.pieces()[0], -1.0), 0);
}

#[test]
fn only_long_tubes_roll() {
    let human = member("human");
    for name in Recipe::names() {
        let piece = unfitted(name, 0.0);
        let Some(rolled) = roll(human, &piece, 1.0).unwrap() else { continue };
        let has_slider =
            Recipe::built_in(name).unwrap().sliders().iter().any(|it| it.key == "roll");
        assert!(has_slider, "{name}");
        let rolled = Piece::new(human, rolled).unwrap();
        // A coat's sleeves go up, and its skirt stays down.
        assert!(name != "lab_coat" || hem(human, &rolled, LEG) == hem(human, &piece, LEG));
    }
    assert!(roll(human, &unfitted("shirt", 0.0), f32::NAN).is_err());
}
