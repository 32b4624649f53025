//! Clips of one generated rig, played on another.

use std::f32::consts::{FRAC_PI_2, PI};

use muslin::glam::{Quat, Vec3};
use muslin::outfit::{Body, Model};
use muslin::rig::{Pose, Skeleton, Transform};

use super::figure::{Figure, Names, PLAIN, other_makers};
use super::{Following, playing};

/// How far a bone has turned in the world from its rest.
fn turn_of(body: &Body, pose: &Pose, bone: usize) -> Quat {
    let rest = body.skeleton().rest().world_from_bone[bone];
    Transform::from_affine(pose.world_from_bone[bone] * rest.inverse()).rotation
}

fn last_pose(body: &Body) -> Pose {
    body.clips()[0].pose(body.skeleton(), body.clips()[0].frames() - 1)
}

#[test]
fn every_rig_follows_every_other_with_a_foot_on_the_floor() {
    let figures: Vec<Figure> = other_makers().into_iter().chain([PLAIN]).collect();
    for performer in &figures {
        let source = performer.marching();
        for figure in figures.iter().chain([&Figure { is_flat: true, ..PLAIN }]) {
            let (body, _) = playing(figure.body(), &source);
            let following = Following::new(&source, &source.clips[0], &body, &body.clips()[0]);
            assert!(
                following.worst_degrees < 3.0 && following.most_off_floor_mm() < 5.0,
                "{performer:?} on {figure:?}: {following:?}"
            );
        }
    }
}

#[test]
fn the_rests_and_not_the_names_decide_whether_a_clip_plays_as_authored() {
    let along_bones = Figure { roll: Some(0.0), ..PLAIN };
    let source = along_bones.marching();
    let rotations = |skeleton: &Skeleton, clip: &muslin::rig::Clip| -> Vec<Quat> {
        clip.pose(skeleton, 20).local.iter().map(|local| local.rotation).collect()
    };

    // One rig may rest in an A, and be a little taller, and an engine still plays its keys.
    for figure in [along_bones, Figure { droop: 45.0, shin_length: 0.44, ..along_bones }] {
        let (body, warnings) = playing(figure.body(), &source);
        assert_eq!(
            rotations(body.skeleton(), &body.clips()[0]),
            rotations(&source.skeleton, &source.clips[0])
        );
        assert!(!warnings.concat().contains("retargeted"), "{warnings:?}");
    }
    let (_, warnings) = playing(Figure { droop: 45.0, roll: Some(90.0), ..PLAIN }.body(), &source);
    assert!(warnings[0].contains("retargeted"), "{warnings:?}");
}

#[test]
fn the_same_skeleton_with_rolled_bones_moves_its_skin_just_as_authored() {
    let own = Figure { roll: Some(0.0), ..PLAIN };
    let skin_of = |figure: Figure| {
        let (body, _) = playing(figure.body(), &own.marching());
        muslin::pose::points(body.surface(), &last_pose(&body))
    };
    let rolled = skin_of(Figure { roll: Some(25.0), ..PLAIN });
    assert!(skin_of(own).iter().zip(rolled).all(|(a, b)| a.distance(b) < 1e-4));
}

#[test]
fn twist_is_carried_and_shared_with_a_twist_bone() {
    let roll = |time: f32, key: &str| match key {
        "upperarm_l" => Quat::from_rotation_x(0.4 * time),
        "hand_l" => Quat::from_rotation_x(time),
        _ => Quat::IDENTITY,
    };
    let figure = Figure { names: Names::Unreal, roll: Some(90.0), has_twist_bones: true, ..PLAIN };
    let (body, _) =
        playing(figure.body(), &Figure { droop: 45.0, ..PLAIN }.acting(1.0, roll, |_| 0.0));
    for (bone, radians) in [("lowerarm_l", 0.4), ("lowerarm_twist_01_l", 0.9), ("hand_l", 1.4)] {
        let turn = turn_of(&body, &last_pose(&body), figure.bone(bone));
        assert!(turn.angle_between(Quat::from_rotation_x(radians)) < 0.01, "{bone}: {turn}");
    }
}

#[test]
fn each_finger_follows_its_own_even_with_no_names() {
    let point = |_, key: &str| match key {
        "ring_01_r" | "thumb_02_r" => Quat::from_rotation_z(1.0),
        _ => Quat::IDENTITY,
    };
    let figure = Figure { names: Names::Numbered, ..PLAIN };
    let (body, _) = playing(figure.body(), &PLAIN.acting(0.1, point, |_| 0.0));
    for (bone, radians) in [
        ("ring_03_r", 1.0),
        ("thumb_01_r", 0.0),
        ("thumb_03_r", 1.0),
        ("middle_03_r", 0.0),
        ("ring_03_l", 0.0),
    ] {
        let turn = turn_of(&body, &last_pose(&body), figure.bone(bone));
        assert!(turn.angle_between(Quat::from_rotation_z(radians)) < 0.01, "{bone}: {turn}");
    }
}

/// A clip as motion capture has it: the rest has its hips on the origin, and nothing tells the floor.
fn captured(mut source: Model) -> Model {
    let mut bones = source.skeleton.bones().to_vec();
    bones[PLAIN.bone("pelvis")].rest.translation = Vec3::ZERO;
    source.skeleton = Skeleton::new(bones, Vec::new()).unwrap();
    source
}

#[test]
fn a_jump_leaves_the_floor_and_a_sloping_stage_does_not() {
    let jump = |time: f32| (0.3 - 5.0 * (time - 1.5).powi(2)).max(0.0);
    let stand = |_, _: &str| Quat::IDENTITY;
    let on_a_slope = captured(PLAIN.acting(3.0, stand, |time| jump(time) + 0.2 + 0.03 * time));
    for source in [PLAIN.acting(3.0, stand, jump), on_a_slope] {
        let (body, _) = playing(Figure { names: Names::Unreal, ..PLAIN }.body(), &source);
        let heights = Following::new(&source, &source.clips[0], &body, &body.clips()[0]).heights_mm;
        assert!((280.0..320.0).contains(&heights[45]), "{heights:?}");
        assert!([0, 30, 60, 90].iter().all(|&frame| heights[frame].abs() < 2.0), "{heights:?}");
    }
}

#[test]
fn a_figure_that_lies_down_rests_on_its_back() {
    let lie = |_, key: &str| match key {
        "pelvis" => Quat::from_rotation_x(-FRAC_PI_2),
        "thigh_l" | "thigh_r" => Quat::from_rotation_x(-FRAC_PI_2),
        _ => Quat::IDENTITY,
    };
    let source = PLAIN.acting(0.1, lie, |_| -0.82);
    let (body, _) =
        playing(Figure { names: Names::Unreal, trunk_radius: 0.2, ..PLAIN }.body(), &source);
    let following = Following::new(&source, &source.clips[0], &body, &body.clips()[0]);
    assert!(following.most_off_floor_mm() < 15.0, "{following:?}");
}

#[test]
fn a_file_with_z_up_plays_upright() {
    let upright = PLAIN.marching();
    let z_up = Figure { turn: Quat::from_rotation_x(FRAC_PI_2), ..PLAIN }.marching();
    let (body, _) = playing(Figure { names: Names::Unreal, ..PLAIN }.body(), &z_up);
    let following = Following::new(&upright, &upright.clips[0], &body, &body.clips()[0]);
    assert!(following.worst_degrees < 1.0 && following.most_off_floor_mm() < 5.0, "{following:?}");
}

#[test]
fn a_file_that_rests_in_mid_stride_plays_as_one_that_rests_in_a_t() {
    let clean = Figure { roll: Some(0.0), ..PLAIN }.marching();
    let mut bones = clean.skeleton.bones().to_vec();
    for (bone, local) in bones.iter_mut().zip(clean.clips[0].pose(&clean.skeleton, 20).local) {
        bone.rest = local;
    }
    let posed = Model { skeleton: Skeleton::new(bones, Vec::new()).unwrap(), ..clean.clone() };
    let figure = Figure { names: Names::Unreal, turn: Quat::from_rotation_y(PI), ..PLAIN };
    let (body, _) = playing(figure.body(), &posed);
    let following = Following::new(&clean, &clean.clips[0], &body, &body.clips()[0]);
    assert!(following.worst_degrees < 6.0 && following.most_off_floor_mm() < 15.0, "{following:?}");
}
