//! Cloth that is torn, spiked or crumpled, and pieces that are not on the body.

use muslin::check::{Cause, Checker, Kind, Options, Report, Verdict};
use muslin::glam::Vec3;
use muslin::rig::Weights;

use super::{bending, report};
use crate::shapes::{Shape, limb, wearing};

/// A sleeve with room to spare, weighted as the skin is except where `odd` says otherwise.
fn roomy(odd: impl Fn(Vec3) -> Option<Weights>) -> muslin::outfit::Model {
    let weigh = |at: Vec3| odd(at).unwrap_or_else(|| limb::blended(0.4)(at));
    limb::sleeve(|_, _| 0.04).model("sleeve", &limb::bones(), weigh)
}

fn has_red(report: &Report, kind: Kind) -> bool {
    report.spots.iter().any(|spot| spot.kind == kind && spot.verdict == Verdict::Red)
}

#[test]
fn cloth_that_bends_as_the_skin_does_is_not_strained_however_far() {
    let report = report(&wearing(bending(80.0), [roomy(|_| None)]));
    assert_eq!((report.clips[1].stretched, report.clips[1].creased), (0, 0));
}

#[test]
fn one_vertex_left_behind_is_a_spike_and_is_hot_in_the_heat_map() {
    let tip = Vec3::new(limb::RADIUS + 0.04, 1.3, 0.0);
    let spiked = roomy(|at| (at.distance(tip) < 0.01).then(|| Weights::only(0)));
    let outfit = wearing(bending(25.0), [spiked]);
    let report = report(&outfit);
    assert!(has_red(&report, Kind::Stretch), "{:?}", report.spots);
    assert_eq!((report.spots[0].cause, report.clips[0].stretched), (Cause::UnevenWeights, 0));

    let body = outfit.body();
    let checker = Checker::new(&outfit, &Options::default()).unwrap();
    let heat = checker.strain(&body.clips()[0].pose(body.skeleton(), 15)).remove(0);
    for (at, heat) in outfit.pieces()[0].surface().points().iter().zip(heat) {
        assert!(at.distance(tip) > 0.01 || heat > 1.0);
        assert!(at.distance(tip) < 0.12 || heat < 0.5);
    }
}

#[test]
fn noisy_weights_crumple_cloth_with_no_skin_showing() {
    let noisy = |at: Vec3| {
        let is_odd = ((at.y * 20.0).round() + (at.z.atan2(at.x) * 3.82).round()) % 2.0 == 0.0;
        (is_odd && at.y > 1.1).then(|| Weights::new([(0, 0.15), (1, 0.85)]))
    };
    let report = report(&wearing(bending(30.0), [roomy(noisy)]));
    assert_eq!(report.clips[1].faults, 0);
    assert!(report.spots.iter().any(|spot| spot.kind == Kind::Crease));
    assert_ne!(report.verdict, Verdict::Green);
}

#[test]
fn a_piece_that_covers_nothing_or_rides_the_wrong_limb_is_not_on_the_body() {
    let tiny = Shape::tube([0.0, 0.01], [4, 8], |_, _| 0.002).moved(Vec3::X * 0.3);
    assert!(has_red(&report(&wearing(bending(1.0), [limb::piece("tiny", &tiny)])), Kind::OffBody));

    let anklet = Shape::tube([0.1, 0.3], [4, limb::SIDES], |_, _| limb::RADIUS + 0.03);
    let on_bone = |bone: usize| {
        report(&wearing(
            bending(1.0),
            [anklet.model("anklet", &limb::bones(), |_| Weights::only(bone))],
        ))
    };
    assert_eq!(on_bone(0).verdict, Verdict::Green);
    assert!(has_red(&on_bone(1), Kind::OffBody));
}

#[test]
#[ignore = "needs the corpus"]
fn a_top_and_jeans_that_were_fitted_apart_are_not_green_together() {
    let folder = crate::wardrobe::Folder::empty();
    for name in ["body", "top", "jeans"] {
        let file = crate::support::corpus(&format!("makehuman-bodies/heavy_woman/{name}.glb"));
        folder.write(&format!("{name}.glb"), std::fs::read(file).unwrap());
    }
    let clips = "--test-clips --clip *stride*";
    for piece in ["top", "jeans"] {
        folder.run(&format!("fit body.glb {piece}.glb {clips} --out fitted"));
    }
    let json = folder
        .run(&format!("check body.glb fitted/top.glb fitted/jeans.glb {clips} --json"))
        .json();
    assert_ne!(json["verdict"], "green");
    assert!(
        json["spots"][0]["kind"].as_str().unwrap().starts_with("layer"),
        "{}",
        json["spots"][0]
    );
}
