use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use muslin::check::Kind;
use muslin::glam::Vec3;
use muslin::outfit::{Material, Model};
use muslin::rig::{Target, Weights};

use super::{report, report_with};
use crate::shapes::limb::{self, RADIUS, SIDES, piece, pinched, sleeve};
use crate::shapes::{Shape, clip, skeleton, wearing};

const PINCHED_POINTS: u64 = 5 * SIDES as u64;

#[test]
fn a_loose_sleeve_passes() {
    let report = report(&wearing(limb::body(), [piece("sleeve", &sleeve(|_, _| 0.01))]));
    assert!(report.passed && report.spots.is_empty());
    assert_eq!((report.clips[0].proud, report.clips[0].area_cm2), (0, 0.0));
    assert_eq!(report.under_points, 21 * SIDES as usize);
}

#[test]
fn a_known_depth_is_measured_and_is_one_spot() {
    let report = report(&wearing(limb::body(), [piece("sleeve", &pinched(0.007))]));
    assert!(!report.passed);
    assert_eq!((report.clips[0].faults, report.clips[0].worst_mm), (PINCHED_POINTS, 7.0));
    let [spot] = &report.spots[..] else { panic!("{:?}", report.spots) };
    assert_eq!((spot.kind, spot.points as u64, spot.depth_mm), (Kind::Skin, PINCHED_POINTS, 7.0));
}

#[test]
fn cloth_large_enough_for_a_coarser_tree_gives_the_same_answer() {
    let radius = |y: f32, _| RADIUS + if (y - 0.9).abs() < 0.125 { -0.007 } else { 0.01 };
    let fine = Shape::tube([0.4, 1.4], [20_000 / SIDES, SIDES], radius);
    let report = report(&wearing(limb::body(), [piece("sleeve", &fine)]));
    assert_eq!((report.clips[0].faults, report.clips[0].worst_mm), (PINCHED_POINTS, 7.0));
}

#[test]
fn inside_out_cloth_gives_the_same_answer() {
    let [right, wrong] = [pinched(0.007), pinched(0.007).inside_out()]
        .map(|shape| report(&wearing(limb::body(), [piece("sleeve", &shape)])));
    assert_eq!(wrong.clips[0].faults, PINCHED_POINTS);
    assert_eq!(right.clips, wrong.clips);
}

#[test]
fn skin_between_double_walls_is_hidden_and_past_both_is_measured_from_the_outer() {
    let faults = |outer: f32| {
        let walls = pinched(0.012).inside_out().and(pinched(outer));
        let report = report(&wearing(limb::body(), [piece("hood", &walls)]));
        (report.clips[0].faults, report.clips[0].worst_mm)
    };
    assert_eq!(faults(-0.002), (0, 0.0));
    assert_eq!(faults(0.006), (PINCHED_POINTS, 6.0));
}

#[test]
fn shallow_skin_is_no_fault_but_fails_on_its_area() {
    let outfit = wearing(limb::body(), [piece("sleeve", &pinched(0.002))]);
    let report = report(&outfit);
    assert_eq!((report.clips[0].proud, report.clips[0].faults), (PINCHED_POINTS, 0));
    // The pinch, and on each side the sixth of the next stretch before the cloth climbs out.
    let girth = 2.0 * SIDES as f32 * RADIUS * (PI / SIDES as f32).sin();
    let expected = girth * (0.2 + 2.0 * 0.05 / 6.0) * 1e4;
    assert!((report.clips[0].area_cm2 / expected - 1.0).abs() < 0.05, "{:?}", report.clips[0]);
    assert!(!report.passed);
    assert_eq!(report.spots[0].kind, Kind::Area);
    assert!(report_with(&outfit, |options| options.area_limit_cm2 = expected * 1.1).passed);
}

#[test]
fn a_rim_tucked_into_the_skin_is_contact() {
    let tucked =
        Shape::tube([0.39, 1.41], [20, SIDES], |y, _| RADIUS + if y < 0.4 { -0.012 } else { 0.01 });
    let report = report(&wearing(limb::body(), [piece("cap", &tucked)]));
    assert_eq!((report.clips[0].faults, report.clips[0].contacts), (0, u64::from(SIDES)));
    assert!(report.passed);
}

#[test]
fn a_hand_on_a_hip_is_contact_even_in_a_sleeve_of_its_own() {
    let bones = skeleton(&[
        ("chest", None, Vec3::Y * 1.4),
        ("hip", Some(0), Vec3::Y * 0.9),
        ("arm", Some(0), Vec3::new(0.6, 1.4, 0.0)),
    ]);
    let by_side = |at: Vec3| Weights::only(if at.x > 0.4 { 2 } else { 1 });
    let arm = |radius: f32| Shape::tube([0.7, 1.3], [12, 12], |_, _| radius).moved(Vec3::X * 0.6);
    let trunk = Shape::tube([0.0, 1.8], [36, SIDES], |_, _| RADIUS);
    let mut body = trunk.and(arm(0.04)).model("figure", &bones, by_side);
    // The arm sinks into the vest until only 10 mm of it is left outside.
    let [out, sunk] = [0.6, 0.17].map(|x| Vec3::X.extend(0.0) * x);
    body.clips.push(clip("lean", 1.0, &[(Target::Translation(2), out, sunk)]));
    let vest = sleeve(|_, _| 0.05).model("vest", &bones, by_side);
    // A wide cuff that stays behind: the arm is under at rest, and bare when it gets there.
    let cuff = arm(0.06).model("cuff", &bones, |_| Weights::only(0));

    for pieces in [vec![vest.clone()], vec![vest, cuff]] {
        let report = report(&wearing(body.clone(), pieces));
        let lean = &report.pieces[0].clips[1];
        assert!(lean.contacts > 0 && lean.faults == 0, "{lean:?}");
        assert!(report.pieces[0].passed);
    }
}

#[test]
fn cloth_on_the_far_side_of_a_thin_limb_is_not_behind() {
    let thin = Shape::tube([0.0, 1.8], [36, SIDES], |_, _| 0.03);
    let half = Shape::grid(20, 12, |along, round| {
        Vec3::new((round * PI).cos() * 0.035, 0.4 + along, (round * PI).sin() * 0.035)
    });
    let report = report(&wearing(piece("shin", &thin), [piece("greave", &half)]));
    assert_eq!((report.clips[0].proud, report.clips[0].contacts), (0, 0));
    assert!(report.under_points > 0);
}

#[test]
fn a_point_shaded_from_straight_on_still_shows_from_the_side() {
    let faults = |gap: f32| {
        let strip = Shape::grid(1, 1, |up, across| {
            Vec3::new(RADIUS + gap, 0.5 + 0.8 * up, 0.02 * across - 0.01)
        });
        let cloth = pinched(0.007).and(strip);
        report(&wearing(limb::body(), [piece("sleeve", &cloth)])).clips[0].faults
    };
    assert_eq!(faults(0.03), PINCHED_POINTS);
    assert_eq!(faults(0.015), PINCHED_POINTS - 5);
}

#[test]
fn a_piece_s_own_skin_is_not_worn() {
    let faults = |material: &str| {
        let mut model: Model = piece("arms", &sleeve(|_, _| 0.2));
        let mut own = piece("arms", &pinched(0.007)).meshes.remove(0);
        own.material = Arc::new(Material { name: material.to_owned(), ..Material::default() });
        for at in &mut model.meshes[0].positions {
            at.y = at.y * 0.1 + 1.6;
        }
        model.meshes.push(own);
        report(&wearing(limb::body(), [model])).clips[0].faults
    };
    assert_eq!(faults("AvatarSkin_MAT"), 0);
    assert_eq!(faults("SkinnyJeans"), PINCHED_POINTS);
}

#[test]
fn a_lower_layer_coming_through_is_reported_and_fails_on_request() {
    let bulge = |y: f32, angle: f32| (y - 0.9).abs() < 0.01 && !(0.1..TAU - 0.1).contains(&angle);
    let shirt = sleeve(|y, angle| if bulge(y, angle) { 0.03 } else { 0.01 });
    for shirt in [shirt.clone(), shirt.inside_out()] {
        let coat = piece("coat", &sleeve(|_, _| 0.02));
        let outfit = wearing(limb::body(), [coat, piece("shirt", &shirt)]);
        let report = report(&outfit);
        assert_eq!([report.pieces[0].layer, report.pieces[1].layer], [Some(1), Some(0)]);
        let rest = &report.pieces[0].clips[0];
        assert_eq!((rest.layer_faults, rest.layer_worst_mm, rest.faults), (1, 10.0, 0));
        assert!(report.passed);
        assert_eq!(report.spots[0].lower.as_deref(), Some("shirt"));

        let strict = report_with(&outfit, |options| options.fail_layers = true);
        assert_eq!([strict.pieces[0].passed, strict.pieces[1].passed], [false, true]);
        let swapped = report_with(&outfit, |options| {
            options.layers = vec![("shirt".to_owned(), 1), ("coat".to_owned(), 0)];
        });
        assert!(swapped.pieces[1].clips[0].layer_faults > 100);
    }
}

#[test]
fn lengths_follow_the_body_s_scale() {
    let [mut body, mut cloth] = [limb::body(), piece("sleeve", &pinched(0.007))];
    for model in [&mut body, &mut cloth] {
        for at in &mut model.meshes[0].positions {
            *at *= 100.0;
        }
    }
    let report = report(&wearing(body, [cloth]));
    assert_eq!((report.limit_mm, report.clips[0].faults), (400.0, PINCHED_POINTS));
    assert!((report.clips[0].worst_mm - 700.0).abs() < 0.1);
}
