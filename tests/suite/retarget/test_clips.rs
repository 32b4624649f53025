//! The built-in range of motion.

use muslin::glam::Vec3;
use muslin::outfit::Body;
use muslin::pose;
use muslin::rig::Pose;

use super::Joints;
use super::figure::{Figure, PLAIN, other_makers};
use crate::shapes::limb;
use crate::wardrobe::Folder;

fn exercised(figure: &Figure) -> Body {
    let mut body = Body::new(figure.body()).unwrap();
    body.add_test_clips().unwrap();
    body
}

fn poses<'a>(body: &'a Body, prefix: &'a str) -> impl Iterator<Item = Pose> + 'a {
    let clips = body.clips().iter().filter(move |clip| clip.name.starts_with(prefix));
    clips.flat_map(|clip| (0..clip.frames()).map(|frame| clip.pose(body.skeleton(), frame)))
}

#[test]
fn every_rig_goes_to_the_same_limits_and_stays_on_the_floor() {
    for figure in other_makers() {
        let body = exercised(&figure);
        let joints = Joints::of(body.model());
        let most = |clip: &str, degrees: &dyn Fn(&Pose) -> f32| {
            poses(&body, clip).map(|pose| degrees(&pose).to_degrees()).fold(0.0, f32::max)
        };
        let bend = |pose: &Pose, [a, b, c]: [&str; 3]| {
            joints.along(pose, [a, b]).angle_between(joints.along(pose, [b, c]))
        };
        let from =
            |pose: &Pose, segment, direction| joints.along(pose, segment).angle_between(direction);
        let arm = ["right_upper_arm", "right_forearm", "right_hand"];
        let leg = ["left_thigh", "left_shin", "left_foot"];
        let reached = [
            (most("test_elbows", &|pose| bend(pose, arm)), 135.0..145.0),
            (most("test_knees", &|pose| bend(pose, leg)), 125.0..135.0),
            (most("test_squat", &|pose| bend(pose, leg)), 110.0..125.0),
            (most("test_sit", &|pose| from(pose, [leg[0], leg[1]], Vec3::NEG_Y)), 85.0..95.0),
            (
                most("test_high_kick", &|pose| from(pose, [leg[0], leg[2]], Vec3::NEG_Y)),
                105.0..120.0,
            ),
            (
                most("test_arms_overhead", &|pose| from(pose, [arm[0], arm[1]], Vec3::NEG_Y)),
                160.0..180.0,
            ),
            (most("test_bend", &|pose| from(pose, ["hips", "head"], Vec3::Y)), 70.0..100.0),
        ];
        assert!(
            reached.iter().all(|(degrees, range)| range.contains(degrees)),
            "{figure:?}: {reached:?}"
        );
        for pose in poses(&body, "test_") {
            let lowest =
                pose::points(body.surface(), &pose).iter().map(|at| at.y).fold(f32::MAX, f32::min);
            assert!(lowest.abs() < 0.005 * figure.unit, "{figure:?}: {lowest}");
        }
    }
}

#[test]
fn arms_cross_on_a_slim_body_and_stop_at_the_belly_of_a_stout_one() {
    for trunk_radius in [0.12, 0.3] {
        let body = exercised(&Figure { trunk_radius, ..PLAIN });
        let joints = Joints::of(body.model());
        let mut has_crossed = false;
        for pose in poses(&body, "test_arms_crossed").chain(poses(&body, "test_shoulders")) {
            for role in ["left_forearm", "left_hand", "right_hand", "left_index"] {
                let at = joints.at(&pose, role);
                let is_beside_trunk = (0.95..1.48).contains(&at.y);
                assert!(
                    !is_beside_trunk || at.with_y(0.0).length() > trunk_radius,
                    "{role} at {at}"
                );
            }
            has_crossed |= joints.along(&pose, ["right_hand", "left_hand"]).x < 0.0;
        }
        assert!(has_crossed || trunk_radius > 0.2);
    }
}

#[test]
fn the_flag_adds_them_and_the_warning_for_no_clips_names_it() {
    let folder = Folder::empty();
    folder.model("body.glb", &PLAIN.body());
    folder.model("limb.glb", &limb::body());
    folder.model("sleeve.glb", &PLAIN.tubes("sleeve", 0.01, |key| key == "upperarm_l"));
    let at_rest = folder.run("check body.glb sleeve.glb");
    assert!(at_rest.stderr.contains("--test-clips"), "{at_rest:?}");

    let report = folder.run("check body.glb sleeve.glb --test-clips --clip test_s* --json").json();
    let source = &report["clip_sources"][0];
    assert_eq!(source["binding"], "generated");
    assert_eq!(
        source["clips"],
        serde_json::json!(["test_shoulders", "test_squat", "test_sit", "test_stride"])
    );
    assert_eq!(report["warnings"], serde_json::json!([]));

    let refused = folder.run("check limb.glb sleeve.glb --test-clips");
    assert!(
        refused.code == 2 && refused.stderr.contains("limb.glb: cannot play the test clips"),
        "{refused:?}"
    );
}
