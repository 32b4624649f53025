//! What tests of every area share: the corpus and the program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_muslin");

/// A file of the corpus. Tests that call this are in a module named `corpus` and are ignored.
pub fn corpus(file: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    let path = std::env::var_os("MUSLIN_CORPUS").map_or_else(beside, PathBuf::from).join(file);
    assert!(path.exists(), "{} is missing; set MUSLIN_CORPUS", path.display());
    path
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs the program. Its arguments may be a mix of strings and paths.
pub fn muslin(args: &[&dyn AsRef<OsStr>]) -> Run {
    finish(Command::new(PROGRAM).args(args))
}

/// Runs a command to its end.
pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        code: output.status.code().expect("killed by a signal"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}
