//! `muslin grow`, run as a user runs it.

use std::fs;

use muslin::demo;
use muslin::formats::read;

use crate::support::muslin;

#[test]
fn grow_writes_the_same_fitted_piece_at_any_thread_count() {
    let folder = tempfile::tempdir().unwrap();
    let body = folder.path().join("elf.glb");
    fs::write(&body, demo::body_glb("elf").unwrap()).unwrap();
    let grow = |threads: &str| {
        let out = folder.path().join(threads);
        let run = muslin(&[
            &"grow",
            &body,
            &"shirt",
            &"--clip",
            &"run*",
            &"--threads",
            &threads,
            &"--out",
            &out,
        ]);
        assert_eq!(run.code, 0, "{run:?}");
        assert!(read(out.join("shirt.glb")).unwrap().wear.mask.is_some());
        fs::read(out.join("shirt.glb")).unwrap()
    };
    assert!(grow("1") == grow("3"));
}

#[test]
fn a_printed_recipe_grows_and_the_exit_code_is_the_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let [body, recipe, out] =
        ["human.glb", "slacks.toml", "out"].map(|name| folder.path().join(name));
    fs::write(&body, demo::body_glb("human").unwrap()).unwrap();
    fs::write(&recipe, muslin(&[&"grow", &"--print", &"trousers"]).stdout).unwrap();
    let grow = |change: &str| {
        muslin(&[
            &"grow",
            &body,
            &recipe,
            &"--clip",
            &"walk*",
            &"--no-fit",
            &"--set",
            &change,
            &"--out",
            &out,
        ])
    };

    for (change, cause) in [("eas=3", "\"ease\""), ("coat:ease=3", "\"coat\""), ("ease", "=")] {
        let run = grow(change);
        assert!(run.code == 2 && run.stderr.contains(cause) && !out.exists(), "{run:?}");
    }
    assert_eq!(grow("ease=-6").code, 1);
    assert!(read(out.join("slacks.glb")).unwrap().wear.mask.is_none());
    assert_eq!(grow("slacks:ease=8").code, 0);
}
