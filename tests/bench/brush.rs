//! A brush dragged in the window, over the Ranger's fitted vest with the rest of the outfit on.

use std::sync::Arc;
use std::time::Instant;

use egui::Key;
use muslin::glam::Vec3;

use crate::driver::Window;
use crate::{Target, quaternius, ranger, show};

const DABS: usize = 9;

pub fn run() {
    let Some(corpus) = quaternius() else { return };
    let pieces = ranger::PIECES.map(|name| format!("outfits/{name}.gltf"));
    let others =
        ["body/Superhero_Female_FullBody.gltf", "clips/UAL1_13clips.glb"].map(str::to_owned);
    let mut window = Window::open(pieces.iter().chain(&others).map(|file| corpus.join(file)));
    window.click("Fit all");
    window.click(&format!("Select {}", ranger::PIECES[0]));
    window.key(Key::Num1);
    window.key(Key::D);
    let scene = window.scene();
    let vest = scene.outfit.pieces().iter().find(|piece| piece.name == ranger::PIECES[0]).unwrap();
    let posed = muslin::pose::points(vest.surface(), &scene.pose);
    let middle = posed.iter().sum::<Vec3>() / posed.len() as f32;

    // Each dab is a brush's spacing below the last, in one stroke.
    let places: Vec<_> = (0..=DABS)
        .map(|dab| window.place_of(middle + Vec3::Y * (0.13 - 0.026 * dab as f32)))
        .collect();
    window.hold(places[0]);
    window.settle();
    let mut shapes = Vec::new();
    let mut curves = Vec::new();
    for &place in &places[1..] {
        let before = window.scene().outfit;
        let start = Instant::now();
        window.harness.hover_at(place);
        window.wait_until(|window| {
            assert!(start.elapsed().as_secs() < 10, "the dab did nothing");
            !Arc::ptr_eq(&window.scene().outfit, &before)
        });
        shapes.push(start.elapsed().as_secs_f64() * 1000.0);
        window.wait_until(|window| window.harness.state().has_curve());
        curves.push(start.elapsed().as_secs_f64() * 1000.0);
        window.settle();
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    show("a dab's shape", median(shapes), "ms", Target::AtMost(30.0));
    show("its clip's curve", median(curves), "ms", Target::AtMost(150.0));
}
