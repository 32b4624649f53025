//! Whole processes on the Ranger outfit, as authored and once fitted: against Embree, on two threads
//! against one, and the full check against the skin alone.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use muslin::check::Report;
use muslin::formats::Inputs;

use crate::{Target, peer, quaternius, race, show};

pub const PIECES: [&str; 3] = ["Female_Ranger_Body", "Female_Ranger_Legs", "Female_Ranger_Feet"];

/// The two counts may differ by this share and this many more: rays that graze an edge fall either way.
const DISAGREEMENT: (f64, f64) = (0.002, 5.0);

pub fn run() {
    let Some(corpus) = quaternius() else { return };
    let scratch = tempfile::tempdir().unwrap();
    let authored = as_authored(&corpus);
    let mut fitted = authored.clone();
    fitted.pieces = PIECES.map(|name| scratch.path().join(format!("{name}.glb"))).to_vec();

    let start = Instant::now();
    output(muslin("fit", &authored).args(["--threads", "2", "--out"]).arg(scratch.path()));
    show("fit, two threads", start.elapsed().as_secs_f64(), "s", Target::AtMost(20.0));

    let embree = peer::build(scratch.path()).inspect_err(|why| {
        println!("  SKIPPED against Embree: install it, or set EMBREE_DIR\n{why}")
    });
    for (state, inputs) in [("as authored", &authored), ("fitted", &fitted)] {
        if let Ok(embree) = &embree {
            against_embree(state, inputs, embree, scratch.path());
        }
        against_release(state, inputs);
        let [one, two, full] = race([
            &mut || drop(check(inputs, &["--only", "skin", "--threads", "1"])),
            &mut || drop(check(inputs, &["--only", "skin", "--threads", "2"])),
            &mut || drop(check(inputs, &["--threads", "1"])),
        ]);
        show(
            &format!("{state}: two threads against one"),
            one / two,
            "times",
            Target::AtLeast(1.7),
        );
        let target = if state == "fitted" { Target::AtMost(4.0) } else { Target::None };
        show(
            &format!("{state}: the full check against the skin alone"),
            full / one,
            "times",
            target,
        );
    }
}

fn as_authored(corpus: &Path) -> Inputs {
    let mut inputs = Inputs::new(corpus.join("body/Superhero_Female_FullBody.gltf"));
    inputs.clip_files.push(corpus.join("clips/UAL1_13clips.glb"));
    inputs.pieces = PIECES.map(|name| corpus.join(format!("outfits/{name}.gltf"))).to_vec();
    inputs
}

/// A default sheet, against that of the program which `MUSLIN_RELEASED` names.
#[cfg(feature = "gui")]
pub fn sheet() {
    let Some(corpus) = quaternius() else { return };
    let Some(program) = std::env::var_os("MUSLIN_RELEASED") else {
        return println!("  SKIPPED: set MUSLIN_RELEASED to the release's program");
    };
    let scratch = tempfile::tempdir().unwrap();
    let mut current = muslin("sheet", &as_authored(&corpus));
    current.arg("--out").arg(scratch.path().join("sheet.png"));
    let mut released = Command::new(program);
    released.args(current.get_args());
    let [now, then] =
        race([&mut || drop(output(&mut current)), &mut || drop(output(&mut released))]);
    show("a default sheet", now / 1000.0, "s", Target::None);
    show("its time against the release", now / then, "times", Target::AtMost(0.5));
}

/// The check of the skin against that of the program which `MUSLIN_RELEASED` names.
fn against_release(state: &str, inputs: &Inputs) {
    let Some(program) = std::env::var_os("MUSLIN_RELEASED") else {
        return println!("  SKIPPED against the release: set MUSLIN_RELEASED to its program");
    };
    let mut current = muslin("check", inputs);
    current.args(["--only", "skin", "--threads", "1", "--json"]);
    let mut released = Command::new(program);
    released.args(current.get_args());
    let [now, then] =
        race([&mut || drop(output(&mut current)), &mut || drop(output(&mut released))]);
    show(
        &format!("{state}: the skin's time against the release"),
        now / then,
        "times",
        Target::AtMost(1.0),
    );
}

fn against_embree(
    state: &str,
    inputs: &Inputs,
    (program, library): &(PathBuf, &str),
    scratch: &Path,
) {
    let case = scratch.join("case.bin");
    peer::write_case(&inputs.load().unwrap().outfit, &case);
    let mut report = None;
    let mut theirs = 0.0;
    let [muslin, embree] = race([
        &mut || report = Some(check(inputs, &["--only", "skin", "--threads", "1"])),
        &mut || theirs = output(Command::new(program).arg(&case)).trim().parse::<f64>().unwrap(),
    ]);
    let clips = report.unwrap().clips;
    let ours = clips.iter().map(|clip| clip.faults + clip.contacts).sum::<u64>() as f64;
    let poses = clips.iter().map(|clip| clip.frames).sum::<usize>() as f64;
    println!("  {state}: faults plus contacts are {ours}, and by {library} {theirs}");
    assert!(
        (ours - theirs).abs() <= DISAGREEMENT.0 * theirs + DISAGREEMENT.1,
        "the counts disagree"
    );
    show(&format!("{state}: {library}, a pose"), embree / poses, "ms", Target::None);
    show(&format!("{state}: Muslin, a pose"), muslin / poses, "ms", Target::None);
    show(
        &format!("{state}: Muslin's speed against it"),
        embree / muslin,
        "times",
        Target::AtLeast(2.0),
    );
}

fn muslin(command: &str, inputs: &Inputs) -> Command {
    let mut muslin = Command::new(env!("CARGO_BIN_EXE_muslin"));
    muslin
        .arg(command)
        .arg(&inputs.body)
        .args(&inputs.pieces)
        .arg("--clip-file")
        .args(&inputs.clip_files);
    muslin
}

fn check(inputs: &Inputs, flags: &[&str]) -> Report {
    serde_json::from_str(&output(muslin("check", inputs).arg("--json").args(flags))).unwrap()
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
