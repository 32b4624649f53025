//! How the check's time and memory grow with triangles and with frames.

use std::time::Instant;

use muslin::Progress;
use muslin::check::{Options, Report, check};
use muslin::outfit::Model;

use crate::shapes::{Shape, limb, wearing};
use crate::{Target, race, show};

/// A limb and a sleeve of about this many triangles each. The sleeve's weights are not the skin's,
/// so the knee comes through it as it bends.
fn limb_in_sleeve(triangles: usize, frames: usize) -> (Model, Model) {
    let sides = (triangles as f32 / 4.0).sqrt() as u32;
    let grid = [triangles as u32 / (2 * sides), sides];
    let skin = Shape::tube([0.0, 1.8], grid, |_, _| limb::RADIUS);
    let folds = |y: f32, angle: f32| limb::RADIUS + 0.014 + 0.011 * (y * 20.0 + angle * 3.0).sin();
    let sleeve =
        Shape::tube([0.2, 1.6], grid, folds).model("sleeve", &limb::bones(), limb::blended(0.1));
    let mut body = limb::piece("limb", &skin);
    let mut bend = limb::bend("bend", 70.0);
    bend.duration = (frames - 1) as f32 / 30.0;
    bend.tracks[0].times[1] = bend.duration;
    body.clips.push(bend);
    (body, sleeve)
}

fn checked((body, sleeve): &(Model, Model)) -> Report {
    let outfit = wearing(body.clone(), [sleeve.clone()]);
    let report = check(&outfit, &Options::default(), &Progress::default()).unwrap();
    assert!(report.clips[1].faults > 0, "nothing poked, which would be too easy");
    report
}

pub fn run() {
    let cases = [(15_000, 160), (150_000, 160), (15_000, 1600)].map(|(t, f)| limb_in_sleeve(t, f));
    // The small case runs ten times a turn: one short run can fall in a lull that no long one does.
    let [ten_bases, triangles, frames] = race([
        &mut || (0..10).for_each(|_| drop(checked(&cases[0]))),
        &mut || drop(checked(&cases[1])),
        &mut || drop(checked(&cases[2])),
    ]);
    let base = ten_bases / 10.0;
    show("15k triangles in 15k, 160 frames", base, "ms", Target::None);
    show("ten times the triangles", triangles / base, "times", Target::AtMost(12.0));
    show("ten times the frames", frames / base, "times", Target::AtMost(12.0));
}

pub fn memory() {
    let start = Instant::now();
    assert_eq!(checked(&limb_in_sleeve(150_000, 5000)).clips[1].frames, 5000);
    show("150k triangles in 150k, 5,000 frames", start.elapsed().as_secs_f64(), "s", Target::None);
    match crate::peak_kilobytes(std::process::id()) {
        Some(kilobytes) => {
            show("this process's peak memory", kilobytes / 1000.0, "MB", Target::AtMost(1000.0))
        }
        None => println!("  SKIPPED the peak memory: only Linux reports it here"),
    }
}
