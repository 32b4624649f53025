//! The cast's clips: their range of motion, their loops and their footing.

use muslin::glam::Vec3;
use muslin::outfit::Body;
use muslin::pose;
use muslin::rig::Pose;

use super::CAST;

fn poses(body: &Body, name: &str) -> Vec<Pose> {
    let clip = body.clips().iter().find(|clip| clip.name == name).unwrap();
    (0..clip.frames()).map(|frame| clip.pose(body.skeleton(), frame)).collect()
}

/// Where a bone's head is in each frame of a clip.
fn path(body: &Body, clip: &str, bone: &str) -> Vec<Vec3> {
    let bone = body.skeleton().find(bone).unwrap();
    poses(body, clip).iter().map(|pose| pose.position(bone)).collect()
}

/// The furthest that a clip turns a bone from rest, in degrees.
fn most_turned(body: &Body, clip: &str, bone: &str) -> f32 {
    let bone = body.skeleton().find(bone).unwrap();
    let degrees =
        |pose: &Pose| 2.0 * pose.local[bone].rotation.w.abs().min(1.0).acos().to_degrees();
    poses(body, clip).iter().map(degrees).fold(0.0, f32::max)
}

#[test]
fn there_are_ten_and_the_loops_end_as_they_begin() {
    for body in &*CAST {
        assert_eq!(body.clips().len(), 10);
        for name in ["idle_loop", "walk_loop", "run_loop", "crouch_loop", "talk_loop"] {
            let poses = poses(body, name);
            let ends =
                [0, poses.len() - 1].map(|frame| pose::points(body.surface(), &poses[frame]));
            assert!(ends[0].iter().zip(&ends[1]).all(|(a, b)| a.distance(*b) < 1e-3), "{name}");
        }
    }
}

#[test]
fn they_use_the_joints_full_range() {
    for body in &*CAST {
        for (clip, bone, least) in [
            ("crouch_loop", "LeftLowerLeg", 85.0),
            ("crouch_loop", "LeftUpperLeg", 80.0),
            ("run_loop", "LeftLowerLeg", 85.0),
            ("run_loop", "LeftLowerArm", 100.0),
            ("attack_one_handed", "RightUpperArm", 70.0),
            ("attack_claw", "LeftUpperArm", 60.0),
            ("talk_loop", "Jaw", 15.0),
        ] {
            let turned = most_turned(body, clip, bone);
            assert!(turned > least, "{} {clip} turns {bone} by {turned}", body.name());
        }
        let highest =
            |bone| path(body, "attack_overhead", bone).iter().map(|at| at.y).fold(0.0, f32::max);
        assert!(highest("LeftHand") > highest("Head") + 0.15 * body.scale(), "{}", body.name());
        assert!(
            path(body, "death", "Head").last().unwrap().y < 0.35 * body.scale(),
            "{}",
            body.name()
        );
    }
}

#[test]
fn standing_feet_stay_planted() {
    for body in &*CAST {
        for clip in
            ["idle_loop", "crouch_loop", "attack_claw", "attack_overhead", "hit", "talk_loop"]
        {
            let toes = path(body, clip, "LeftToes");
            assert!(toes.iter().all(|at| at.distance(toes[0]) < 0.002), "{} {clip}", body.name());
        }
    }
}

#[test]
fn nothing_sinks_into_the_floor_and_only_a_run_leaves_it() {
    for body in &*CAST {
        for clip in body.clips() {
            for pose in poses(body, &clip.name).iter().step_by(3) {
                let lowest =
                    pose::points(body.surface(), pose).iter().map(|at| at.y).fold(1.0, f32::min);
                let highest =
                    if ["run_loop", "death"].contains(&clip.name.as_str()) { 0.3 } else { 0.012 };
                assert!(
                    (-0.02..highest).contains(&lowest),
                    "{} {}: {lowest}",
                    body.name(),
                    clip.name
                );
            }
        }
    }
}
