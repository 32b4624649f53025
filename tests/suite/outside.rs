//! Running the outside programs that files are tested against. Their scripts are in tests/outside.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/outside").join(name)
}

/// What the command printed, given that it succeeded.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{:?}\n{stdout}\n{stderr}", command.get_program());
    stdout
}

/// The program named by an environment variable, or else the usual one.
pub fn program(variable: &str, usual: &str) -> Command {
    Command::new(std::env::var_os(variable).unwrap_or_else(|| OsString::from(usual)))
}

/// Needs `npm install --prefix tests/outside`.
pub fn npm_tool(name: &str) -> Command {
    Command::new(script("node_modules/.bin").join(name))
}

pub fn assert_valid_gltf(files: &[PathBuf]) {
    succeed(Command::new("node").arg(script("validate.js")).args(files));
}

/// Takes files through Blender into a folder, and returns what it found in each. `BLENDER_PYTHON`
/// is a Python with the bpy package.
pub fn through_blender(files: &[PathBuf], folder: &Path) -> Vec<serde_json::Value> {
    let mut python = program("BLENDER_PYTHON", "python3");
    let output = succeed(python.arg(script("blender_round_trip.py")).arg(folder).args(files));
    let found = output.lines().filter_map(|line| line.strip_prefix("FOUND "));
    found.map(|json| serde_json::from_str(json).unwrap()).collect()
}
