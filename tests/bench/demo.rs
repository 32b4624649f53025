//! The whole demo wardrobe, built from nothing and then found up to date.

use std::process::Command;
use std::time::Instant;

use crate::{Target, show};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let seconds = |command: &str| {
        let mut muslin = Command::new(env!("CARGO_BIN_EXE_muslin"));
        let start = Instant::now();
        let output = muslin.args(["--threads", "2", command]).arg(folder.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        start.elapsed().as_secs_f64()
    };
    show("from nothing, two threads", seconds("new") + seconds("build"), "s", Target::AtMost(60.0));
    show("with nothing to do", seconds("build"), "s", Target::AtMost(1.0));
}
