use muslin::glam::{Quat, Vec3};
use muslin::outfit::{Looseness, Outfit, Stuff};
use muslin::pose::{Channels, Wrinkles, fade};
use muslin::rig::Pose;

use super::{SHIRT, bent, sleeved, turned, twisted};

fn channels(outfit: &Outfit, pose: &Pose) -> Vec<Channels> {
    Wrinkles::new(outfit.body(), &outfit.pieces()[0]).unwrap().channels(pose)
}

/// Compression, clockwise, counter-clockwise and billow at the point nearest a place at rest.
fn near(outfit: &Outfit, pose: &Pose, place: Vec3) -> [f32; 4] {
    let points = outfit.pieces()[0].surface().points();
    let miss = |point: &usize| points[*point].distance(place);
    let point = (0..points.len()).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap();
    let own = channels(outfit, pose)[point];
    [own.compression, own.clockwise, own.counter_clockwise, own.billow]
}

#[track_caller]
fn assert_close(found: [f32; 4], expected: [f32; 4]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
}

#[test]
fn all_four_are_zero_at_rest_and_when_the_whole_body_turns() {
    for outfit in [&SHIRT.outfit, &sleeved(Looseness::Even(1.0), |_| {})] {
        let root = outfit.body().humanoid().map_or(0, |humanoid| humanoid.hips);
        let tumbled = turned(outfit.body(), root, Quat::from_scaled_axis(Vec3::new(1.0, 2.0, 0.5)));
        for pose in [outfit.body().skeleton().rest(), &tumbled] {
            assert!(channels(outfit, pose).iter().all(|own| *own == Channels::default()));
        }
    }
}

#[test]
fn a_bend_compresses_the_inside_and_billows_the_outside() {
    let outfit = sleeved(Looseness::default(), |_| {});
    // Three degrees are slack, and 75 more fill a channel.
    let half = bent(&outfit, 3.0 + 37.5);
    let round = |x: f32, z: f32| Vec3::new(0.16 * x, 0.9, 0.16 * z);
    assert_close(near(&outfit, &half, round(-1.0, 0.0)), [0.5, 0.0, 0.0, 0.0]);
    assert_close(near(&outfit, &half, round(1.0, 0.0)), [0.0, 0.0, 0.0, 0.5]);
    assert_close(near(&outfit, &half, round(-0.5, 0.866)), [0.25, 0.0, 0.0, 0.0]);
    assert_close(near(&outfit, &half, round(0.0, 1.0)), [0.0; 4]);
    assert_close(near(&outfit, &half, Vec3::new(-0.16, 0.5, 0.0)), [0.0; 4]);
    assert_close(near(&outfit, &bent(&outfit, -120.0), round(1.0, 0.0)), [1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn opposite_twists_fill_opposite_channels() {
    let outfit = sleeved(Looseness::default(), |_| {});
    let at = |degrees| near(&outfit, &twisted(&outfit, degrees), Vec3::new(0.0, 0.9, 0.16));
    assert_close(at(3.0 + 27.5), [0.0, 0.5, 0.0, 0.0]);
    assert_close(at(-3.0 - 27.5), [0.0, 0.0, 0.5, 0.0]);
}

#[test]
fn an_elbow_folds_its_own_sleeve_and_no_other() {
    let outfit = &SHIRT.outfit;
    let body = SHIRT.outfit.body();
    let humanoid = body.humanoid().unwrap();
    let rest = body.skeleton().rest();
    let arm = humanoid.sides[0];
    let elbow = rest.position(arm.forearm);
    let ahead = humanoid.forward;
    let axis = (rest.position(arm.hand) - elbow).cross(ahead).normalize();
    let pose = turned(body, arm.forearm, Quat::from_axis_angle(axis, 1.5));
    let [inside, outside] = [0.06, -0.06].map(|far| near(outfit, &pose, elbow + ahead * far));
    assert!(inside[0] > 0.9 && inside[3] == 0.0, "{inside:?}");
    assert!(outside[3] > 0.9 && outside[0] == 0.0, "{outside:?}");
    let points = outfit.pieces()[0].surface().points().iter();
    for (at, own) in points.zip(channels(outfit, &pose)) {
        assert!(own == Channels::default() || at.distance(elbow) < 0.25, "{at}");
    }
}

#[test]
fn plate_and_what_crosses_no_joint_do_not_wrinkle() {
    let plate = sleeved(Looseness::Even(1.0), |model| model.wear.stuff = Stuff::Plate);
    let cuff = sleeved(Looseness::Even(1.0), |model| {
        model.meshes[0].skin.weights.fill(muslin::rig::Weights::only(1));
    });
    for outfit in [plate, cuff] {
        assert!(Wrinkles::new(outfit.body(), &outfit.pieces()[0]).is_none());
        assert!(outfit.pieces()[0].meshes()[0].billow.is_none());
    }
}

#[test]
fn a_bone_scaled_to_nothing_gives_no_nan() {
    let outfit = sleeved(Looseness::Even(1.0), |_| {});
    for bone in 0..2 {
        let mut pose = bent(&outfit, 60.0);
        pose.local[bone].scale = Vec3::ZERO;
        outfit.body().skeleton().resolve(&mut pose);
        let points = muslin::pose::points(outfit.pieces()[0].surface(), &pose);
        assert!(points.iter().all(|point| point.is_finite()));
    }
}

#[test]
fn fading_is_over_at_the_limit() {
    assert_eq!([0.0, 6.9, 10.0, 50.0].map(|distance| fade(distance, 10.0)), [1.0, 1.0, 0.0, 0.0]);
    assert!((fade(8.5, 10.0) - 0.5).abs() < 1e-5);
    assert_eq!(fade(0.0, 0.0), 0.0);
}
