//! The verdict against an eye: close-ups of real outfits, each model-labelled from its picture alone.
//!
//! `tests/close_ups.json` holds the places and their labels. With `MUSLIN_CLOSE_UPS` naming a folder,
//! the pictures are drawn into it.

use std::collections::BTreeMap;

use image::imageops;
use muslin::Progress;
use muslin::check::{Checker, Options, Spot, Verdict};
use muslin::formats::Inputs;
use muslin::glam::{Vec3, Vec4};
use muslin::outfit::{Body, Model, Outfit, Piece};
use muslin::render::{Camera, Canvas, Scene, Shading};
use muslin::rig::{Pose, Target};
use serde::Deserialize;

use crate::shapes::clip;
use crate::support::corpus;

/// A close-up takes in this many metres to each side of its middle, on a 1.8 m body.
const RADIUS: f32 = 0.12;
/// That is this many pixels across on a player's screen from 2 m, and is also drawn four times as large.
const PIXELS: u32 = 112;

#[derive(Deserialize)]
struct Labels {
    outfits: BTreeMap<String, Files>,
    close_ups: Vec<CloseUp>,
}

/// Files of the corpus. With no clip file, the body's own clips and the test clips are played.
#[derive(Deserialize)]
struct Files {
    body: String,
    pieces: Vec<String>,
    clip_file: Option<String>,
}

#[derive(Deserialize)]
struct CloseUp {
    outfit: String,
    clip: String,
    frame: usize,
    target: [f32; 3],
    toward_eye: [f32; 3],
    held_out: bool,
    send_back: bool,
}

impl Files {
    fn load(&self) -> Outfit {
        let mut inputs = Inputs::new(corpus(&self.body));
        inputs.pieces = self.pieces.iter().map(|file| corpus(file)).collect();
        inputs.clip_files.extend(self.clip_file.as_deref().map(corpus));
        let outfit = inputs.load().unwrap().outfit;
        let mut body = Body::clone(outfit.body());
        if self.clip_file.is_none() {
            body.add_test_clips().unwrap();
        }
        worn_by(body, &outfit)
    }
}

fn worn_by(body: Body, outfit: &Outfit) -> Outfit {
    let mut moved = Outfit::new(body);
    for piece in outfit.pieces() {
        moved.add(Piece::clone(piece));
    }
    moved
}

fn pose_of(outfit: &Outfit, clip: &str, frame: usize) -> Pose {
    let clip = outfit.body().clips().iter().find(|known| known.name == clip).unwrap();
    clip.pose(outfit.body().skeleton(), frame)
}

/// The spots of an outfit that stands in one pose of a clip, and in no other.
fn spots_in(outfit: &Outfit, name: &str, pose: &Pose) -> Vec<Spot> {
    let mut held = Vec::new();
    for (bone, local) in pose.local.iter().enumerate() {
        let values: [(Target, Vec4); 3] = [
            (Target::Translation(bone), local.translation.extend(0.0)),
            (Target::Rotation(bone), local.rotation.into()),
            (Target::Scale(bone), local.scale.extend(0.0)),
        ];
        held.extend(values.map(|(target, value)| (target, value, value)));
    }
    let clips = vec![clip(name, 0.01, &held)];
    let body = Body::new(Model { clips, ..outfit.body().model().clone() }).unwrap();
    let checker = Checker::new(&worn_by(body, outfit), &Options::default()).unwrap();
    checker.report([&checker.sweep(Some(0), &Progress::default()).unwrap()]).spots
}

fn camera(outfit: &Outfit, target: Vec3, toward_eye: Vec3) -> Camera {
    let yaw = toward_eye.x.atan2(toward_eye.z);
    Camera::framing(target, RADIUS * outfit.body().scale(), yaw, toward_eye.normalize().y.asin())
}

/// Whether a spot that is red or amber is in a close-up.
fn is_flagged(outfit: &Outfit, spots: &[Spot], target: Vec3) -> bool {
    let is_in_view = |spot: &Spot| {
        let middle = Vec3::from(spot.view.as_ref().unwrap().target);
        middle.distance(target) < RADIUS * outfit.body().scale()
    };
    spots.iter().any(|spot| spot.verdict != Verdict::Green && is_in_view(spot))
}

#[test]
#[ignore = "needs the corpus"]
fn the_verdict_agrees_with_the_labels_of_close_ups() {
    let labels: Labels = serde_json::from_str(include_str!("../../close_ups.json")).unwrap();
    let outfits: BTreeMap<&String, Outfit> =
        labels.outfits.iter().map(|(name, files)| (name, files.load())).collect();
    let mut drawing = std::env::var("MUSLIN_CLOSE_UPS").ok().map(|to| (to, Canvas::new().unwrap()));

    // How many there are of each, by whether it is held out, sent back and flagged.
    let mut counts = [[[0; 2]; 2]; 2];
    for (index, close_up) in labels.close_ups.iter().enumerate() {
        let outfit = &outfits[&close_up.outfit];
        let pose = pose_of(outfit, &close_up.clip, close_up.frame);
        let spots = spots_in(outfit, &close_up.clip, &pose);
        let is_flagged = is_flagged(outfit, &spots, close_up.target.into());
        let [set, label, verdict] =
            [close_up.held_out, close_up.send_back, is_flagged].map(usize::from);
        counts[set][label][verdict] += 1;
        if label != verdict && !close_up.held_out {
            println!(
                "close-up {index} of {}: send back is {}",
                close_up.outfit, close_up.send_back
            );
        }
        if let Some((folder, canvas)) = &mut drawing {
            let mut scene = Scene::new(outfit.clone(), pose);
            scene.camera = camera(outfit, close_up.target.into(), close_up.toward_eye.into());
            // Clay would give a dressed character's armour the colour of skin.
            if !labels.outfits[&close_up.outfit].pieces.is_empty() {
                scene.style.shading = Shading::Clay;
            }
            scene.style.ground = false;
            let mut picture = image::RgbaImage::new(5 * PIXELS + 8, 4 * PIXELS);
            for (side, left) in [(4 * PIXELS, 0), (PIXELS, 4 * PIXELS + 8)] {
                imageops::replace(
                    &mut picture,
                    &canvas.draw(&scene, side, side).unwrap(),
                    left.into(),
                    0,
                );
            }
            picture.save(format!("{folder}/{index:03}.png")).unwrap();
        }
    }
    for (set, [[fine, false_alarms], [missed, found]]) in
        ["worked with", "held out"].iter().zip(counts)
    {
        println!("{set}: {found} found, {missed} missed, {false_alarms} false alarms, {fine} fine");
        let agreed = f64::from(fine + found);
        assert!(agreed >= 0.95 * (agreed + f64::from(missed + false_alarms)), "{set}");
    }
}

#[test]
#[ignore = "tmp"]
fn tmp_choose() {
    let labels: Labels =
        serde_json::from_str(&std::fs::read_to_string("/tmp/w/outfits.json").unwrap()).unwrap();
    let mut rng = fastrand::Rng::with_seed(std::env::var("SEED").unwrap().parse().unwrap());
    let outfits: Vec<(&String, Outfit)> =
        labels.outfits.iter().map(|(name, files)| (name, files.load())).collect();
    let n: usize = std::env::var("N").unwrap().parse().unwrap();
    let mut out = Vec::new();
    let mut taken: Vec<(String, Vec3)> = Vec::new();
    let mut turn = 0;
    for k in 0..n {
        let want = k % 2 == 0;
        let hard = k % 6 == 1;
        'outer: loop {
            turn += 1;
            let (name, outfit) = &outfits[(turn / 2 + turn % 2 * 5) % outfits.len()];
            let body = outfit.body();
            for _ in 0..4 {
                let clip = &body.clips()[rng.usize(..body.clips().len())];
                if clip.name.to_lowercase().contains("death") {
                    continue;
                }
                let frame = rng.usize(..clip.frames());
                let pose = pose_of(outfit, &clip.name, frame);
                let spots = spots_in(outfit, &clip.name, &pose);
                let mut cands: Vec<(Vec3, Vec3, Vec3)> = spots
                    .iter()
                    .filter(|s| {
                        if want {
                            s.verdict != Verdict::Green
                        } else {
                            hard && s.verdict == Verdict::Green
                                && s.view.as_ref().unwrap().area_cm2 > 0.0
                        }
                    })
                    .map(|s| {
                        let v = s.view.as_ref().unwrap();
                        (v.target.into(), v.toward_eye.into(), s.rest_position.into())
                    })
                    .collect();
                if !want && !hard {
                    let piece = &outfit.pieces()[rng.usize(..outfit.pieces().len())];
                    let pts = muslin::pose::points(piece.surface(), &pose);
                    let skin = muslin::pose::points(body.surface(), &pose);
                    if pts.is_empty() {
                        continue;
                    }
                    for _ in 0..10 {
                        let p = rng.usize(..pts.len());
                        let near: Vec<Vec3> = skin
                            .iter()
                            .copied()
                            .filter(|s| s.distance(pts[p]) < 0.2 * body.scale())
                            .collect();
                        if near.is_empty() {
                            continue;
                        }
                        let dir =
                            (pts[p] - near.iter().sum::<Vec3>() / near.len() as f32).normalize();
                        let dir = (dir * Vec3::new(1.0, 0.5, 1.0)).normalize();
                        let blocked = skin.iter().any(|s| {
                            let d = *s - pts[p];
                            d.dot(dir) > 0.03 && d.reject_from(dir).length() < 0.04
                        });
                        if !blocked {
                            cands.push((pts[p], dir, piece.surface().points()[p]));
                        }
                    }
                }
                cands.retain(|c| !taken.iter().any(|t| t.0 == **name && t.1.distance(c.2) < 0.04));
                if !want {
                    cands.retain(|c| {
                        !spots.iter().any(|s| {
                            let v = s.view.as_ref().unwrap();
                            s.verdict != Verdict::Green
                                && Vec3::from(v.target).distance(c.0)
                                    < 1.5 * RADIUS * body.scale()
                                        + (s.area_cm2.max(v.area_cm2) / 1e4).sqrt()
                        })
                    });
                }
                if cands.is_empty() {
                    continue;
                }
                let c = cands[rng.usize(..cands.len())];
                taken.push((name.to_string(), c.2));
                let about: Vec<String> = spots
                    .iter()
                    .filter(|s| {
                        Vec3::from(s.view.as_ref().unwrap().target).distance(c.0)
                            < RADIUS * body.scale()
                    })
                    .map(|s| {
                        format!(
                            "{:?} {:?} {:?} {}mm {}cm2",
                            s.verdict,
                            s.kind,
                            s.cause,
                            s.depth_mm,
                            s.view.as_ref().unwrap().area_cm2
                        )
                    })
                    .collect();
                out.push(serde_json::json!({"outfit": name, "clip": clip.name, "frame": frame, "target": c.0.to_array(), "toward_eye": c.1.to_array(), "flagged": want, "about": about}));
                break 'outer;
            }
        }
    }
    std::fs::write("/tmp/w/chosen.json", serde_json::to_string(&out).unwrap()).unwrap();
}
