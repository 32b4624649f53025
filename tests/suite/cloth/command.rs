use std::path::{Path, PathBuf};

use muslin::demo;
use muslin::formats::{read, to_glb};
use muslin::outfit::Looseness;
use tempfile::TempDir;

use super::SHIRT;
use crate::support::{Run, muslin};

/// The human, the orc and the human's shirt.
fn files() -> (TempDir, [PathBuf; 3]) {
    let folder = TempDir::new().unwrap();
    let paths = ["human", "orc", "shirt"].map(|name| folder.path().join(format!("{name}.glb")));
    let shirt = to_glb(SHIRT.outfit.pieces()[0].model());
    for (path, bytes) in paths.iter().zip([demo::body_glb("human"), demo::body_glb("orc"), shirt]) {
        std::fs::write(path, bytes.unwrap()).unwrap();
    }
    (folder, paths)
}

fn run(command: &str, paths: &[&Path], words: &str) -> Run {
    let words: Vec<&str> = words.split(' ').collect();
    let mut args: Vec<&dyn AsRef<std::ffi::OsStr>> = vec![&command];
    for path in paths.iter() {
        args.push(path);
    }
    for word in words.iter() {
        args.push(word);
    }
    muslin(&args)
}

#[test]
fn morph_targets_are_swept_and_held_as_clips() {
    let (_folder, [human, _, shirt]) = files();
    let clips = |words: &str| {
        let report = run("check", &[&human, &shirt], &format!("--json {words}")).json();
        let names =
            report["clips"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
        names.skip(1).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(clips("--clip hit --sweep heavy --sweep thin"), "hit morph:heavy morph:thin");
    assert_eq!(clips("--sweep * --clip morph:thin"), "morph:thin");
    assert_eq!(clips("--morph heavy=0.5 --clip morph:*"), "morph:heavy=0.5");
}

#[test]
fn fit_carries_rolls_and_loosens_a_piece() {
    let (folder, [human, orc, shirt]) = files();
    let from = Path::new("--from");
    let out = Path::new("--out");
    let paths = [&*orc, &shirt, from, &human, out, &folder.path().join("fitted")];
    let done = run("fit", &paths, "--clip walk_loop --set roll=0.5 --looseness shirt=0.25");
    assert_eq!((done.code, done.stderr.as_str()), (0, ""), "{done:?}");
    let [before, after] = [&shirt, &paths[5].join("shirt.glb")].map(|path| read(path).unwrap());
    assert_eq!(after.wear.looseness, Looseness::Even(0.25));
    assert!(after.triangle_count() > before.triangle_count());
    assert_eq!(after.wear.mask.unwrap().body_hash, crate::demo::member("orc").hash());
}

#[test]
fn slips_are_named() {
    let (_folder, [human, _, shirt]) = files();
    for (command, words, cause) in [
        ("check", "--sweep fat", "no morph target matches \"fat\"; it has heavy, thin"),
        ("check", "--morph heavy", "such as heavy=1"),
        ("check", "--morph heavy=NaN", "cannot hold"),
        ("check", "--looseness 2", "from 0 to 1"),
        ("check", "--looseness shrit=1", "did you mean \"shirt\""),
        ("check", "--wrinkle-maps a.png,b.png", "three pictures"),
        ("check", "--wrinkle-maps Cargo.toml,b,c", "Cargo.toml: is no wrinkle map"),
        ("fit", "--out unused --set roll=2", "roll must be from 0 to 1"),
        ("fit", "--out unused --set rol=1", "did you mean \"roll\""),
        ("fit", "--out unused --from absent.glb", "absent.glb"),
    ] {
        let done = run(command, &[&human, &shirt], words);
        assert!(done.code == 2 && done.stderr.contains(cause), "{words}: {done:?}");
    }
}
