use muslin::fit::{Cause, Fitted, Options, fit};
use muslin::glam::Vec3;
use muslin::outfit::{Carry, Model, Outfit};
use muslin::rig::{Skin, Weights};
use muslin::{Error, Progress};

use super::{fitted, fitted_with};
use crate::check::report;
use crate::shapes::limb::{self, RADIUS, SIDES, piece, pinched, sleeve};
use crate::shapes::{Shape, skeleton, wearing};

fn bending(degrees: f32, pieces: impl IntoIterator<Item = Model>) -> Outfit {
    let mut body = limb::body();
    body.clips.push(limb::bend("bend", degrees));
    wearing(body, pieces)
}

/// A sleeve that stays straight while the limb bends.
fn stiff(gap: f32) -> Model {
    sleeve(|_, _| gap).model("sleeve", &limb::bones(), |_| Weights::only(0))
}

/// Each vertex of the first piece, before and after.
fn moves(before: &Outfit, after: &Fitted) -> Vec<(Vec3, Vec3)> {
    let positions = |outfit: &Outfit| outfit.pieces()[0].model().meshes[0].positions.clone();
    positions(before).into_iter().zip(positions(&after.outfit)).collect()
}

fn radius(point: Vec3) -> f32 {
    point.with_y(0.0).length()
}

#[test]
fn a_piece_that_nothing_pokes_is_not_moved() {
    let outfit = bending(40.0, [piece("sleeve", &sleeve(|_, _| 0.01))]);
    let fitted = fitted(&outfit);
    assert!(fitted.report.passed && !fitted.pieces[0].reweighed);
    assert!(moves(&outfit, &fitted).iter().all(|(before, after)| before.distance(*after) < 1e-6));
}

#[test]
fn a_pinch_is_drawn_out_of_the_skin_and_no_further_with_seams_shut() {
    for shape in [pinched(0.015), pinched(0.015).inside_out()] {
        let outfit = bending(40.0, [piece("sleeve", &shape)]);
        assert!(!report(&outfit).passed);
        let fitted = fitted(&outfit);
        assert!(fitted.report.passed && fitted.report.clips.iter().all(|clip| clip.proud == 0));
        let moves = moves(&outfit, &fitted);
        for &(before, after) in &moves {
            assert!(radius(after) > radius(before) - 1e-4, "moved inward");
            assert!(radius(after) > RADIUS && radius(after) < RADIUS + 0.025, "{after}");
            assert!(
                (before.y - 0.9).abs() < 0.45 || before.distance(after) < 0.001,
                "far from the pinch"
            );
        }
        for ring in moves.chunks(SIDES as usize + 1) {
            assert_eq!(ring[0].1, ring[SIDES as usize].1);
        }
    }
}

#[test]
fn a_double_wall_keeps_its_thickness_and_a_buckle_its_shape() {
    let buckle =
        Shape::grid(3, 3, |up, across| Vec3::new(RADIUS - 0.006, 0.98 + 0.04 * up, 0.03 * across));
    let wall = pinched(0.01).points.len();
    let size = buckle.points.len();
    let outfit =
        bending(20.0, [piece("hood", &pinched(0.01).and(pinched(0.013).inside_out()).and(buckle))]);
    let fitted = fitted(&outfit);
    assert!(fitted.report.passed);
    let moves = moves(&outfit, &fitted);
    for (outer, inner) in moves[..wall].iter().zip(&moves[wall..]) {
        assert!((outer.1.distance(inner.1) - outer.0.distance(inner.0)).abs() < 0.001);
    }
    let shifts: Vec<Vec3> =
        moves[2 * wall..].iter().map(|(before, after)| after - before).collect();
    assert!(shifts.len() == size && shifts[0].length() > 0.003);
    assert!(shifts.iter().all(|shift| shift.distance(shifts[0]) < 1e-5));
}

#[test]
fn wrong_weights_are_mended_by_weighing_and_not_by_bloat() {
    let fitted = fitted(&bending(60.0, [stiff(0.01)]));
    assert!(fitted.report.passed && fitted.pieces[0].reweighed);
    assert!(fitted.pieces[0].most_move_mm < 1.0, "{}", fitted.pieces[0].most_move_mm);
}

#[test]
fn a_poke_on_one_side_swells_a_symmetric_piece_on_both() {
    let outfit = bending(2.0, [stiff(0.005)]);
    assert!(!report(&outfit).passed);
    let fitted = fitted_with(&outfit, |options| options.stages.weigh = false);
    assert!(fitted.report.passed);
    assert!(
        (10.0..=20.0).contains(&fitted.pieces[0].most_move_mm),
        "{:?}",
        fitted.pieces[0].most_move_mm
    );
    let points = fitted.outfit.pieces()[0].surface().points();
    for point in points {
        assert!(points.iter().any(|other| other.distance(point.with_x(-point.x)) < 0.001));
    }
}

#[test]
fn what_the_cap_cannot_cover_is_stuck_with_its_cause() {
    let outfit = bending(8.0, [stiff(0.005)]);
    let fitted = fitted_with(&outfit, |options| options.stages.weigh = false);
    let fit = &fitted.pieces[0];
    assert!(!fitted.report.passed && fit.most_move_mm <= 20.01, "{}", fit.most_move_mm);
    assert_eq!((fit.stuck[0].cause, fit.stuck[0].clip.as_str()), (Cause::Weights, "bend"));
    assert_eq!(fit.stuck[0].depth_mm, fitted.report.clips[1].worst_mm);
    assert!(fitted.report.clips[1].faults < report(&outfit).clips[1].faults);
}

#[test]
fn nothing_is_moved_for_a_point_that_cannot_be_covered() {
    let mut body = limb::body();
    // One point of the skin is on the wrong bone, and leaps out as the joint bends.
    let stray = (10 * (SIDES + 1) + SIDES / 2) as usize;
    body.meshes[0].skin.weights[stray] = Weights::only(1);
    let mut bend = limb::bend("snap", -8.0);
    bend.tracks[0].interpolation = muslin::rig::Interpolation::Step;
    body.clips.push(bend);
    let outfit = wearing(body, [piece("sleeve", &sleeve(|_, _| 0.005))]);
    let fitted = fitted_with(&outfit, |options| options.stages.weigh = false);
    assert_eq!(fitted.pieces[0].stuck.len(), 1);
    assert!(fitted.pieces[0].most_move_mm < 1.0, "{}", fitted.pieces[0].most_move_mm);
}

#[test]
fn coarse_faces_are_split_only_when_asked() {
    let coarse = Shape::tube([0.55, 1.25], [1, 12], |_, _| RADIUS + 0.012);
    let outfit = bending(35.0, [piece("sleeve", &coarse)]);
    let [whole, split] = [None, Some(60)]
        .map(|budget| fitted_with(&outfit, |o| (o.split_to, o.stages.weigh) = (budget, false)));
    assert_eq!(whole.pieces[0].triangles, 24);
    assert!((25..=60).contains(&split.pieces[0].triangles), "{:?}", whole.report.clips[1]);
    assert!(
        split.report.clips[1].faults < whole.report.clips[1].faults / 2,
        "{:?} {:?}",
        split.report.clips[1],
        whole.report.clips[1]
    );
}

#[test]
fn an_outer_layer_is_lifted_off_a_lower_one_that_grew() {
    let coat = piece("coat", &sleeve(|y, _| if (y - 0.9).abs() < 0.11 { -0.005 } else { 0.015 }));
    let fitted = fitted(&bending(20.0, [coat, piece("shirt", &pinched(0.012))]));
    assert!(fitted.report.passed);
    let [coat, shirt] = [0, 1].map(|piece| fitted.outfit.pieces()[piece].surface().points());
    assert!(coat.iter().zip(shirt).all(|(&coat, &shirt)| radius(coat) > radius(shirt)));
}

#[test]
fn a_piece_s_own_bones_keep_their_weight_and_it_leaves_with_four_influences() {
    let mut bones = vec![("lower", None, Vec3::ZERO), ("upper", Some(0), Vec3::Y * 0.9)];
    bones.extend(["a", "b", "c", "d"].map(|name| (name, Some(0), Vec3::new(0.2, 0.6, 0.0))));
    let weigh = |at: Vec3| match at.y {
        ..0.5 => Weights::new([(0, 0.1), (2, 0.4), (3, 0.3), (4, 0.15), (5, 0.05)]),
        _ => Weights::only(0),
    };
    let fitted =
        fitted(&bending(40.0, [sleeve(|_, _| 0.01).model("skirt", &skeleton(&bones), weigh)]));
    assert!(fitted.report.passed && fitted.pieces[0].reweighed);
    let model = fitted.outfit.pieces()[0].model();
    let own = model.skeleton.find("a").unwrap();
    let skin = &model.meshes[0].skin;
    assert!((skin.bone_weights(0).on(own) - 0.4 / 0.95).abs() < 1e-3);
    assert!(skin.weights.iter().all(|weights| weights.iter().len() <= 4));
}

#[test]
fn a_child_of_a_bone_stays_rigid() {
    let band = Shape::tube([0.4, 0.6], [4, SIDES], |_, _| RADIUS - 0.008);
    let mut model = piece("band", &band);
    let mesh = &mut model.meshes[0];
    mesh.skin = Skin::rigid(2, mesh.positions.len());
    mesh.is_skinned = false;
    let mut bones = limb::bones().bones().to_vec();
    bones.push(muslin::rig::Bone {
        name: "band".to_owned(),
        parent: Some(1),
        is_joint: false,
        ..bones[0].clone()
    });
    model.skeleton = muslin::rig::Skeleton::new(bones, Vec::new()).unwrap();
    let fitted = fitted(&bending(40.0, [model]));
    let piece = &fitted.outfit.pieces()[0];
    assert_eq!(
        (piece.wear.carry, piece.model().meshes[0].rides.as_deref()),
        (Carry::Rigid, Some("upper"))
    );
    assert!(piece.surface().points().iter().all(|&at| radius(at) > RADIUS && at.y > 1.29));
}

#[test]
fn a_budget_is_met_before_fitting() {
    let fitted = fitted_with(&bending(20.0, [piece("sleeve", &pinched(0.01))]), |o| {
        o.decimate_to = Some(300)
    });
    assert!(fitted.report.passed && (200..=300).contains(&fitted.pieces[0].triangles));
}

#[test]
fn a_cancelled_fit_stops_and_a_wrong_index_is_an_error() {
    let outfit = bending(20.0, [stiff(0.005)]);
    let progress = Progress::default();
    assert!(matches!(fit(&outfit, &[1], &Options::default(), &progress), Err(Error::Input(_))));
    progress.cancel();
    assert!(matches!(fit(&outfit, &[0], &Options::default(), &progress), Err(Error::Cancelled)));
}
