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

/// The outfit with both sides of its cloth drawn alike. Muslin tints the back of a one-sided face, which
/// would be a mark that no player sees.
fn two_sided(outfit: &Outfit) -> Outfit {
    let mut drawn = Outfit::new(outfit.body().clone());
    for piece in outfit.pieces() {
        let mut model = Model::clone(piece.model());
        for mesh in &mut model.meshes {
            std::sync::Arc::make_mut(&mut mesh.material).double_sided = true;
        }
        drawn.add(Piece::new(outfit.body(), model).unwrap());
    }
    drawn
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

/// Whether the middle of a spot that is red or amber is within a close-up's reach.
fn is_flagged(outfit: &Outfit, pose: &Pose, close_up: &CloseUp) -> bool {
    let is_in_view = |spot: &Spot| {
        let middle = Vec3::from(spot.view.as_ref().unwrap().target);
        middle.distance(close_up.target.into()) < RADIUS * outfit.body().scale()
    };
    let spots = spots_in(outfit, &close_up.clip, pose);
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
        let is_flagged = is_flagged(outfit, &pose, close_up);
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
            let mut scene = Scene::new(two_sided(outfit), pose);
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
    }
    let [[fine, false_alarms], [missed, found]] = counts[1];
    assert_eq!(fine + false_alarms + missed + found, 114);
    assert!(missed <= 4 && false_alarms <= 3, "it agrees less than docs/rule.md says");
}
