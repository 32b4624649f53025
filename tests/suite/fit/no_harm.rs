//! What a fit must not do to a piece on its way to curing it.

use muslin::check::Verdict;
use muslin::glam::{Quat, Vec3};
use muslin::outfit::{Model, Outfit, Piece};
use muslin::pose;
use muslin::rig::{Bone, Pose, Skeleton, Transform, Weights};

use super::{fitted, fitted_with};
use crate::check::report;
use crate::retarget::figure::PLAIN;
use crate::shapes::limb::{self, RADIUS, SIDES};
use crate::shapes::{Shape, wearing};
use crate::spoiling::spoilt;

/// The plain figure, which swings its legs apart and raises its left arm.
fn striding(piece: Model) -> Outfit {
    let pose_at = |time: f32, key: &str| match key {
        "thigh_l" => Quat::from_rotation_x(-0.6 * time),
        "thigh_r" => Quat::from_rotation_x(0.4 * time),
        "calf_l" => Quat::from_rotation_x(0.8 * time),
        "upperarm_l" => Quat::from_rotation_z(time),
        _ => Quat::IDENTITY,
    };
    let clips = PLAIN.acting(1.0, pose_at, |_| 0.0).clips;
    wearing(Model { clips, ..PLAIN.body() }, [piece])
}

fn bent(pieces: impl IntoIterator<Item = Model>) -> Outfit {
    wearing(Model { clips: vec![limb::bend("bend", 50.0)], ..limb::body() }, pieces)
}

fn last_pose(outfit: &Outfit) -> Pose {
    let clip = &outfit.body().clips()[0];
    clip.pose(outfit.body().skeleton(), clip.frames() - 1)
}

/// Each vertex's weight on the named bone.
fn weights_on(piece: &Piece, bone: &str) -> Vec<f32> {
    let model = piece.model();
    let bone = model.skeleton.find(bone).unwrap();
    let of_mesh = |mesh: &muslin::outfit::Mesh| {
        Vec::from_iter(
            (0..mesh.positions.len()).map(|vertex| mesh.skin.bone_weights(vertex).on(bone)),
        )
    };
    model.meshes.iter().flat_map(of_mesh).collect()
}

/// From the figure's waist to its knees.
fn skirt() -> Shape {
    Shape::tube([0.55, 1.0], [12, 32], |y, _| 0.19 + 0.1 * (1.0 - y))
}

#[test]
fn a_stiff_skirt_comes_to_follow_a_stride_as_one_sheet() {
    let hips = Weights::only(PLAIN.bone("pelvis"));
    let outfit = striding(skirt().model("skirt", &PLAIN.skeleton(), |_| hips.clone()));
    assert!(!report(&outfit).passed);
    let fitted = fitted(&outfit);
    assert!(fitted.report.passed, "{:?}", fitted.report.spots.first());
    let piece = &fitted.outfit.pieces()[0];
    let on_thigh = weights_on(piece, "mixamorig:LeftUpLeg");
    assert!(on_thigh.iter().any(|&weight| weight > 0.5));
    for triangle in &piece.meshes()[0].triangles {
        let [a, b, _] = triangle.map(|vertex| on_thigh[vertex as usize]);
        assert!((a - b).abs() < 0.4, "the weight steps from {a} to {b}");
    }
}

#[test]
fn a_skirt_s_own_bone_keeps_its_share_however_the_rest_is_tuned() {
    let hips = PLAIN.bone("pelvis");
    let mut bones = PLAIN.skeleton().bones().to_vec();
    let own = bones.len();
    let rest = Transform::IDENTITY;
    bones.push(Bone { name: "hem".to_owned(), parent: Some(hips), rest, is_joint: true });
    let weigh = |at: Vec3| Weights::new([(own, 1.0 - at.y), (hips, at.y)]);
    let outfit =
        striding(skirt().model("skirt", &Skeleton::new(bones, Vec::new()).unwrap(), weigh));
    let fitted = fitted(&outfit);
    assert!(fitted.pieces[0].reweighed);
    let [before, after] =
        [&outfit, &fitted.outfit].map(|outfit| weights_on(&outfit.pieces()[0], "hem"));
    assert!(before.iter().zip(&after).all(|(before, after)| (before - after).abs() < 0.01));
}

#[test]
fn a_sock_that_lies_against_the_other_leg_takes_no_weight_from_it() {
    // Its inner side is 10 mm from the right shin, and 90 mm from its own.
    let sock = Shape::tube([0.15, 0.45], [8, 16], |_, _| 0.1).moved(Vec3::X * 0.06);
    let thigh = Weights::only(PLAIN.bone("thigh_l"));
    let fitted = fitted(&striding(sock.model("sock", &PLAIN.skeleton(), |_| thigh.clone())));
    assert!(fitted.pieces[0].reweighed);
    let on_own_shin = weights_on(&fitted.outfit.pieces()[0], "mixamorig:LeftLeg");
    assert!(on_own_shin.iter().all(|&weight| weight > 0.5));
    for bone in ["mixamorig:RightLeg", "mixamorig:RightUpLeg"] {
        assert!(weights_on(&fitted.outfit.pieces()[0], bone).iter().all(|&weight| weight == 0.0));
    }
}

#[test]
fn a_stray_weight_on_a_hand_is_found_as_strain_and_mended() {
    let vest = Shape::tube([1.05, 1.3], [8, 24], |_, _| PLAIN.trunk_radius + 0.015);
    let spine = PLAIN.bone("spine_01");
    let stray = |at: Vec3| if at.y < 1.06 && at.x > 0.13 { 0.6 } else { 0.0 };
    let weigh =
        |at: Vec3| Weights::new([(PLAIN.bone("hand_l"), stray(at)), (spine, 1.0 - stray(at))]);
    let outfit = striding(vest.model("vest", &PLAIN.skeleton(), weigh));
    assert_eq!(report(&outfit).verdict, Verdict::Red);
    let fitted = fitted(&outfit);
    assert!(fitted.report.passed && fitted.pieces[0].most_move_mm < 1.0);
    let on_hand = weights_on(&fitted.outfit.pieces()[0], "mixamorig:LeftHand");
    assert!(on_hand.iter().all(|&weight| weight == 0.0));
}

#[test]
fn a_plate_on_one_bone_stays_rigid_while_the_cloth_under_it_is_weighed() {
    let plate =
        Shape::grid(6, 3, |up, across| Vec3::new(0.06 * across, 0.8 + 0.2 * up, RADIUS + 0.03));
    let count = plate.points.len();
    let shape = plate.and(limb::sleeve(|_, _| 0.01));
    let outfit = bent([shape.model("sleeve", &limb::bones(), |_| Weights::only(0))]);
    let fitted = fitted(&outfit);
    assert!(fitted.report.passed && fitted.pieces[0].reweighed);
    let mesh = &fitted.outfit.pieces()[0].meshes()[0];
    let at_rest = pose::vertices(mesh, outfit.body().skeleton().rest());
    let posed = pose::vertices(mesh, &last_pose(&outfit));
    for vertex in 1..count {
        let growth = posed[0].distance(posed[vertex]) - at_rest[0].distance(at_rest[vertex]);
        assert!(growth.abs() < 1e-4, "the plate stretches by {growth} m");
    }
}

#[test]
fn a_seam_between_two_files_stays_shut() {
    let radius = |y: f32, _| RADIUS + if (0.94..1.11).contains(&y) { -0.008 } else { 0.004 };
    let top = limb::piece("top", &Shape::tube([0.9, 1.4], [10, SIDES], radius));
    let bottom = limb::piece("bottom", &Shape::tube([0.4, 0.9], [10, SIDES], radius));
    let outfit = bent([top, bottom]);
    let fitted = fitted(&outfit);
    assert!(fitted.report.passed && fitted.pieces[0].most_move_mm > 8.0);
    for pose in [outfit.body().skeleton().rest(), &last_pose(&outfit)] {
        let [top, bottom] =
            [0, 1].map(|piece| pose::vertices(&fitted.outfit.pieces()[piece].meshes()[0], pose));
        let ring = SIDES as usize + 1;
        for (above, below) in top.iter().zip(&bottom[bottom.len() - ring..]) {
            assert!(above.distance(*below) < 1e-4, "the seam parts by {}", above.distance(*below));
        }
    }
}

#[test]
fn a_piece_that_cannot_be_cured_is_neither_worse_nor_spoilt() {
    let outfit = bent([limb::piece("sleeve", &limb::pinched(0.04))]);
    let fitted = fitted_with(&outfit, |options| options.stages.enclose = false);
    assert!(!fitted.report.passed && !fitted.pieces[0].stuck.is_empty());
    assert!(fitted.report.clips[1].faults <= report(&outfit).clips[1].faults);
    let spoilt = spoilt(outfit.body(), &outfit.pieces()[0], &fitted.outfit.pieces()[0]);
    assert!(spoilt.creased <= 10.0 && spoilt.stretched <= 10.0, "{spoilt:?}");
}

#[test]
fn a_fit_of_what_the_game_draws_moves_less_than_the_plain_fit() {
    let outfit = bent([limb::piece("sleeve", &limb::pinched(0.01))]);
    let masked = fitted_with(&outfit, |options| options.rule.masked = true);
    assert!(masked.report.passed);
    assert!(masked.pieces[0].mean_move_mm < fitted(&outfit).pieces[0].mean_move_mm / 2.0);
}

mod corpus {
    use super::*;
    use crate::fit::corpus::on_makehuman;

    #[test]
    #[ignore = "needs the corpus"]
    fn real_skirts_and_tops_pass_and_are_not_spoilt() {
        for garment in ["skirt", "top"] {
            let authored = on_makehuman("strong_man", garment);
            let fitted = fitted(&authored);
            assert!(fitted.report.passed, "{garment}");
            let spoilt = spoilt(authored.body(), &authored.pieces()[0], &fitted.outfit.pieces()[0]);
            assert!(spoilt.creased <= 10.0 && spoilt.stretched <= 10.0, "{garment}: {spoilt:?}");
        }
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn jeans_that_are_fitted_as_drawn_pass() {
        let authored = on_makehuman("strong_man", "jeans");
        let fitted = fitted_with(&authored, |options| options.rule.masked = true);
        assert!(fitted.report.passed, "{:?}", fitted.report.spots.first());
    }
}
