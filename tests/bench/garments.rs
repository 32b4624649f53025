//! Thirty ordinary garments, each fitted alone to the body that it was made for. `MUSLIN_FITTED` names a
//! folder to keep the fits in, so that they can be looked at.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use muslin::Progress;
use muslin::check::{Report, Verdict, check};
use muslin::fit::{Options, fit};
use muslin::formats::{Inputs, piece_to_glb, read, write_atomic};
use muslin::outfit::{Body, Outfit, Piece};

use crate::spoiling::spoilt;
use crate::{Target, corpus, show};

const MAKEHUMAN_BODIES: [&str; 3] = ["woman", "heavy_woman", "strong_man"];
const MAKEHUMAN_GARMENTS: [&str; 8] = [
    "top",
    "skirt",
    "dress",
    "dress_cutout",
    "blouse_and_skirt",
    "jeans",
    "coat",
    "fishnet_sleeves",
];
const UMA_GARMENTS: [&str; 6] = [
    "FemaleTshirt01.fbx",
    "ISBIT_FemaleDressTennisGranite.FBX",
    "ISBIT_FemaleJacketHive.FBX",
    "ISBIT_FemaleSkirtTurquoise.FBX",
    "ISBIT_FemaleTightsGray.FBX",
    "ISBIT_FemaleTshirtTurquoise.FBX",
];

/// What the summary needs of one fit.
struct Row {
    passes: bool,
    is_worse: bool,
    /// The larger of the creased and the stretched edges in a thousand.
    spoilt: f32,
    seconds: f64,
    /// The faults in the clips that it was not fitted to, as authored and as fitted.
    unseen_faults: [u64; 2],
}

pub fn run() {
    let Some(corpus) = corpus() else { return };
    let with_clips = |file: &Path, clips: Option<&str>| {
        let mut inputs = Inputs::new(file);
        inputs.clip_files.extend(clips.map(|clips| corpus.join(clips)));
        let mut body = Body::clone(inputs.load_unsplit().unwrap().outfit.body());
        if clips.is_none() {
            body.retain_clips(|_| false);
            body.add_test_clips().unwrap();
        }
        Arc::new(body)
    };
    println!(
        "  {:<46} {:<19} {:<19} {:>15} {:>7} {:>9} {:>11} {:>6} {:>15}",
        "",
        "authored",
        "fitted",
        "faults",
        "creased",
        "stretched",
        "moved, mm",
        "s",
        "unseen faults"
    );
    let mut rows = Vec::new();
    let mut fit_all = |name: &str, body: PathBuf, clips: Option<&str>, garments: Vec<PathBuf>| {
        let unseen = with_clips(&body, Some("mesh2motion/human-addon-animations.glb"));
        let body = with_clips(&body, clips);
        rows.extend(garments.iter().map(|garment| row(name, &body, &unseen, garment)));
    };
    for name in MAKEHUMAN_BODIES {
        let file = |stem: &str| corpus.join(format!("makehuman-bodies/{name}/{stem}.glb"));
        let clips = Some("quaternius/clips/UAL1_13clips.glb");
        fit_all(name, file("body"), clips, MAKEHUMAN_GARMENTS.map(file).to_vec());
    }
    let file = |name: &str| corpus.join("uma").join(name);
    fit_all("uma", file("Female_Unified.fbx"), None, UMA_GARMENTS.map(file).to_vec());

    let count = |is_so: fn(&Row) -> bool| rows.iter().filter(|row| is_so(row)).count() as f64;
    show("fits that pass", count(|row| row.passes), "", Target::AtLeast(27.0));
    show("fits that are worse than authored", count(|row| row.is_worse), "", Target::AtMost(0.0));
    let most = rows.iter().map(|row| f64::from(row.spoilt)).fold(0.0, f64::max);
    show("most edges creased or stretched, in a thousand", most, "", Target::AtMost(10.0));
    let [authored, fitted] =
        [0, 1].map(|state| rows.iter().map(|row| row.unseen_faults[state]).sum::<u64>() as f64);
    show(
        "faults in unseen clips, against authored",
        fitted / authored,
        "times",
        Target::AtMost(0.2),
    );
    let mean_seconds = |passes: bool| {
        let times =
            Vec::from_iter(rows.iter().filter(|row| row.passes == passes).map(|row| row.seconds));
        times.iter().sum::<f64>() / times.len().max(1) as f64
    };
    let ratio = mean_seconds(false) / mean_seconds(true);
    show(
        "a fit that fails against one that passes, on average",
        ratio,
        "times",
        Target::AtMost(4.0),
    );
}

fn faults(report: &Report) -> u64 {
    report.clips.iter().filter(|clip| !clip.excused).map(|clip| clip.faults).sum()
}

fn row(body_name: &str, body: &Arc<Body>, unseen: &Arc<Body>, garment: &Path) -> Row {
    let options = Options::default();
    let progress = Progress::default();
    let wearing = |body: &Arc<Body>, piece: &Piece| {
        let mut outfit = Outfit::new(body.clone());
        outfit.add(piece.clone());
        outfit
    };
    let authored = Piece::new(body, read(garment).unwrap()).unwrap();
    let before = check(&wearing(body, &authored), &options.rule, &progress).unwrap();
    let start = Instant::now();
    let fitted = fit(&wearing(body, &authored), &[0], &options, &progress).unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let after = &fitted.report;
    let piece = &fitted.outfit.pieces()[0];
    if let Some(folder) = std::env::var_os("MUSLIN_FITTED") {
        let file = Path::new(&folder).join(body_name).join(format!("{}.glb", authored.name));
        write_atomic(file, &piece_to_glb(piece).unwrap()).unwrap();
    }
    let spoilt = spoilt(body, &authored, piece);
    let mut skin_only = options.rule.clone();
    skin_only.parts = muslin::check::Parts::NONE;
    skin_only.parts.skin = true;
    let unseen_faults = [&authored, piece]
        .map(|piece| faults(&check(&wearing(unseen, piece), &skin_only, &progress).unwrap()));
    println!(
        "  {:<46} {:<19} {:<19} {:>15} {:>7.1} {:>9.1} {:>11} {seconds:>6.1} {:>15}",
        format!("{body_name} {}", authored.name),
        before.verdict.words(),
        after.verdict.words(),
        format!("{} to {}", faults(&before), faults(after)),
        spoilt.creased,
        spoilt.stretched,
        format!("{:.1}, {:.0}", fitted.pieces[0].mean_move_mm, fitted.pieces[0].most_move_mm),
        format!("{} to {}", unseen_faults[0], unseen_faults[1]),
    );
    let standing = |report: &Report| (report.verdict, faults(report) * u64::from(!report.passed));
    Row {
        passes: after.verdict != Verdict::Red,
        is_worse: standing(after) > standing(&before),
        spoilt: spoilt.creased.max(spoilt.stretched),
        seconds,
        unseen_faults,
    }
}
