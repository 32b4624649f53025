use fastrand::Rng;
use muslin::Progress;
use muslin::check::{Checker, Kind, Options, Parts};
use muslin::glam::{Quat, Vec3, Vec4};
use muslin::outfit::{Looseness, Morph, Outfit, Wear};
use muslin::pose;
use muslin::rig::{MorphSlot, Skeleton, Target, Weights};

use super::brute_force::BruteForce;
use crate::shapes::{Shape, clip, skeleton, wearing};

fn jitter(rng: &mut Rng, size: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size
}

/// Two lumpy legs that swell and swing through each other, in crumpled cloth with its own weights.
pub fn random_outfit(seed: u64) -> Outfit {
    let rng = &mut Rng::with_seed(seed);
    let bones = skeleton(&[
        ("hips", None, Vec3::Y * 1.8),
        ("left", Some(0), Vec3::new(0.2, 1.8, 0.0)),
        ("left_knee", Some(1), Vec3::new(0.2, 0.9, 0.0)),
        ("right", Some(0), Vec3::new(-0.2, 1.8, 0.0)),
        ("right_knee", Some(3), Vec3::new(-0.2, 0.9, 0.0)),
    ]);
    let slot = MorphSlot { name: "swell".to_owned(), bone: 0, rest: 0.0 };
    let bones = Skeleton::new(bones.bones().to_vec(), vec![slot]).unwrap();
    let weigh = |width: f32| {
        move |at: Vec3| {
            let thigh = if at.x > 0.0 { 1 } else { 3 };
            let shin = (0.9 - at.y) / width + 0.5;
            Weights::new([(thigh, 1.0 - shin.clamp(0.0, 1.0)), (thigh + 1, shin.clamp(0.0, 1.0))])
        }
    };
    let mut lumpy = |x: f32, heights: [f32; 2], radius: f32, lumps: f32| {
        let sides = rng.u32(7..11);
        let mut tube = Shape::tube(heights, [rng.u32(9..14), sides], |_, _| radius);
        for ring in tube.points.chunks_mut(sides as usize + 1) {
            for point in ring.iter_mut() {
                *point += jitter(rng, lumps);
            }
            ring[sides as usize] = ring[0];
        }
        tube.moved(Vec3::X * x)
    };
    let legs = lumpy(0.2, [0.0, 1.8], 0.09, 0.02).and(lumpy(-0.2, [0.0, 1.8], 0.06, 0.02));
    let pieces = [
        lumpy(0.2, [0.3, 1.6], 0.1, 0.05).model("left", &bones, weigh(0.1)),
        lumpy(-0.2, [0.6, 1.7], 0.07, 0.04).inside_out().model("right", &bones, weigh(0.9)),
        lumpy(0.2, [0.2, 0.8], 0.13, 0.08).model("boot", &bones, |_| Weights::only(2)),
    ];

    let mut body = legs.model("legs", &bones, weigh(0.4));
    let positions = legs.points.iter().map(|_| jitter(rng, 0.04)).collect();
    let name = "swell".to_owned();
    let normals = Vec::new();
    body.meshes[0].morphs.push(Morph { name, slot: Some(0), rest: 0.0, positions, normals });
    let mut turn = |bone: usize, about: Vec3| {
        let to = Quat::from_scaled_axis(about + jitter(rng, 0.3));
        (Target::Rotation(bone), Vec4::W, Vec4::from(to))
    };
    let moves = [
        turn(0, Vec3::X * 1.5),
        turn(1, Vec3::Z * -0.25),
        turn(2, Vec3::X),
        turn(3, Vec3::Z * 0.25),
        turn(4, Vec3::X * 0.8),
        (Target::Morph(0), Vec4::ZERO, Vec4::X),
    ];
    body.clips.push(clip("tangle", 0.34, &moves));
    wearing(body, pieces)
}

#[test]
fn the_sweep_agrees_with_brute_force() {
    assert_agrees_with_brute_force(random_outfit);
}

#[test]
fn the_sweep_agrees_with_brute_force_on_billowing_cloth() {
    assert_agrees_with_brute_force(|seed| {
        let mut outfit = random_outfit(seed);
        let body = outfit.body().clone();
        let pose = body.clips()[0].pose(body.skeleton(), 10);
        for index in 0..2 {
            let loosen = |wear: &mut Wear| wear.looseness = Looseness::Even(0.7);
            let loose = outfit.pieces()[index].reworn(&body, loosen).unwrap();
            let billowing = pose::points(loose.surface(), &pose);
            let still = pose::points(outfit.replace(index, loose).surface(), &pose);
            assert!(still.iter().zip(billowing).any(|(a, b)| a.distance(b) > 0.003), "seed {seed}");
        }
        outfit
    });
}

fn assert_agrees_with_brute_force(outfit_of: impl Fn(u64) -> Outfit) {
    let mut options = Options::default();
    options.parts = Parts::SKIN;
    let mut proud = 0;
    let mut contacts = 0;
    for seed in 0..8 {
        let outfit = outfit_of(seed);
        let body = outfit.body();
        let checker = Checker::new(&outfit, &options).unwrap();
        let brute = BruteForce::new(&outfit);
        let under: Vec<bool> =
            (0..brute.under.len()).map(|point| checker.is_under(point)).collect();
        assert_eq!(under, brute.under, "seed {seed}");

        let sweep = checker.sweep(Some(0), &Progress::default()).unwrap();
        for (frame, tallies) in sweep.frames.iter().enumerate() {
            let pose = body.clips()[0].pose(body.skeleton(), frame);
            let expected = brute.findings(&pose);
            let found = checker.findings(&pose);
            assert_eq!(
                found
                    .iter()
                    .map(|found| (found.point, found.kind, found.piece))
                    .collect::<Vec<_>>(),
                expected
                    .iter()
                    .map(|&(point, kind, piece, _)| (point, kind, piece))
                    .collect::<Vec<_>>(),
                "seed {seed}, frame {frame}"
            );
            for (found, expected) in found.iter().zip(&expected) {
                assert!((f64::from(found.depth_mm) - expected.3).abs() < 0.01, "{found:?}");
            }
            // The clip's last key comes just after its last frame, and may count toward it.
            let mut at_last_key = pose.clone();
            if frame + 1 == sweep.frames.len() {
                body.clips()[0].sample(body.skeleton(), 0.34, &mut at_last_key);
            }
            let of_poses = [expected, brute.findings(&at_last_key)];
            for (piece, tally) in tallies.iter().enumerate() {
                let limit = f64::from(checker.limit_mm());
                for (kind, counted) in [(Kind::Skin, tally.faults), (Kind::Contact, tally.contacts)]
                {
                    let [of_frame, of_key] = of_poses.each_ref().map(|expected| {
                        expected
                            .iter()
                            .filter(|e| (e.1, e.2) == (kind, piece) && e.3 > limit)
                            .count()
                    });
                    let allowed = [of_frame, of_frame.max(of_key)];
                    assert!(allowed.contains(&(counted as usize)), "seed {seed}, frame {frame}");
                }
                proud += tally.faults;
                contacts += tally.contacts;
            }
        }
    }
    assert!(proud > 500 && contacts > 100, "too tame to tell: {proud} and {contacts}");
}
