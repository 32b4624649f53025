//! A slider dragged in the window, over the fit of a brought garment.

use std::time::Instant;

use muslin::Progress;
use muslin::fit::{Options, Stages, fit};
use muslin::formats::{Inputs, to_glb, write_atomic};
use muslin::glam::Vec3;

use crate::driver::Window;
use crate::{Target, corpus, show};

const TRIANGLES: usize = 5000;

pub fn run() {
    let Some(corpus) = corpus() else { return };
    let body = corpus.join("quaternius/body/Superhero_Female_FullBody.gltf");
    let clips = corpus.join("quaternius/clips/UAL1_13clips.glb");
    let mut inputs = Inputs::new(&body);
    inputs.pieces.push(corpus.join("quaternius/outfits/Female_Ranger_Body.gltf"));
    let mut thinning = Options::default();
    thinning.stages = Stages::MASK_ONLY;
    thinning.stages.mask = false;
    thinning.decimate_to = Some(TRIANGLES);
    let thinned =
        fit(&inputs.load().unwrap().outfit, &[0], &thinning, &Progress::default()).unwrap();
    show("the garment", thinned.pieces[0].triangles as f64, "triangles", Target::None);
    let scratch = tempfile::tempdir().unwrap();
    let garment = scratch.path().join("tunic.glb");
    write_atomic(&garment, &to_glb(thinned.outfit.pieces()[0].model()).unwrap()).unwrap();

    let mut window = Window::open([body, clips, garment]);
    window.click("Fit piece");
    for slider in ["ease", "taut", "span", "wedge"] {
        drag(&mut window, slider);
        window.press(egui::Modifiers::COMMAND, egui::Key::Z);
    }
}

fn shape(window: &Window) -> Vec<Vec3> {
    window.scene().outfit.pieces()[0].surface().points().to_vec()
}

/// Each time runs from the pointer's move, and includes the window's own frames. The best step counts.
fn drag(window: &mut Window, slider: &str) {
    let milliseconds = |start: Instant| start.elapsed().as_secs_f64() * 1000.0;
    let mut to_shape = f64::INFINITY;
    let mut to_curve = f64::INFINITY;
    window.hold(window.along(slider, 0.4));
    for share in [0.45, 0.5, 0.55, 0.6] {
        window.settle();
        let before = shape(window);
        window.harness.hover_at(window.along(slider, share));
        let start = Instant::now();
        window.wait_until(|window| shape(window) != before);
        to_shape = to_shape.min(milliseconds(start));
        window.wait_until(|window| window.harness.state().has_curve());
        to_curve = to_curve.min(milliseconds(start));
    }
    window.settle();
    window.harness.drop_at(window.along(slider, 0.6));
    let start = Instant::now();
    window.harness.run_steps(2);
    window.wait_until(|window| !window.harness.state().is_busy());
    let to_refit = milliseconds(start);
    show(&format!("{slider}: the new shape"), to_shape, "ms", Target::AtMost(50.0));
    show(&format!("{slider}: the clip's curve"), to_curve, "ms", Target::AtMost(150.0));
    show(&format!("{slider}: the refit and its check"), to_refit, "ms", Target::AtMost(3000.0));
}
