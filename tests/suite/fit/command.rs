use std::path::PathBuf;

use muslin::formats::to_glb;
use tempfile::TempDir;

use crate::shapes::limb::{self, piece, pinched};
use crate::support::muslin;

fn files() -> (TempDir, PathBuf, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let [body_path, sleeve_path] = ["limb.glb", "sleeve.glb"].map(|name| folder.path().join(name));
    let mut body = limb::body();
    body.clips.push(limb::bend("bend", 30.0));
    std::fs::write(&body_path, to_glb(&body).unwrap()).unwrap();
    std::fs::write(&sleeve_path, to_glb(&piece("sleeve", &pinched(0.01))).unwrap()).unwrap();
    (folder, body_path, sleeve_path)
}

#[test]
fn check_fails_fit_writes_the_same_bytes_twice_and_check_passes() {
    let (folder, body, sleeve) = files();
    let before = muslin(&[&"check", &body, &sleeve, &"--json"]);
    let json = before.json();
    assert_eq!((before.code, &json["version"], &json["passed"]), (1, &1.into(), &false.into()));
    assert_eq!(json["clips"][0]["name"], "(rest)");
    for field in
        ["id", "kind", "piece", "bone", "rest_position", "clip", "frame", "depth_mm", "area_cm2"]
    {
        assert!(!json["spots"][0][field].is_null(), "{field}");
    }
    assert!(muslin(&[&"check", &body, &sleeve]).stdout.contains("FAILED: sleeve"));
    assert_eq!(muslin(&[&"check", &body, &sleeve, &"--only", &"skin", &"--limit", &"15"]).code, 0);

    let written = ["1", "3"].map(|threads| {
        let out = folder.path().join(threads);
        let run =
            muslin(&[&"fit", &body, &sleeve, &"--out", &out, &"--threads", &threads, &"--json"]);
        assert_eq!((run.code, &run.json()["fits"][0]["name"]), (0, &"sleeve".into()), "{run:?}");
        std::fs::read(out.join("sleeve.glb")).unwrap()
    });
    assert!(written[0] == written[1]);
    assert_eq!(muslin(&[&"check", &body, &folder.path().join("1/sleeve.glb")]).code, 0);
}

#[test]
fn faults_that_remain_exit_1_with_the_file_still_written() {
    let (folder, body, sleeve) = files();
    let out = folder.path().join("out");
    let run = muslin(&[&"fit", &body, &sleeve, &"--out", &out, &"--no-enclose", &"--cap", &"2"]);
    assert!(
        run.code == 1 && run.stdout.contains("stuck on") && out.join("sleeve.glb").exists(),
        "{run:?}"
    );
}

#[test]
fn an_input_is_never_written_over() {
    let (folder, body, sleeve) = files();
    let bytes = std::fs::read(&sleeve).unwrap();
    let run = muslin(&[&"fit", &body, &sleeve, &"--out", &folder.path().join(".")]);
    assert!(run.code == 2 && run.stderr.contains("sleeve.glb: is an input"), "{run:?}");
    assert!(std::fs::read(&sleeve).unwrap() == bytes);
}
