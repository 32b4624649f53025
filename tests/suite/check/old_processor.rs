use std::process::Command;

use muslin::formats::to_glb;

use super::random_meshes::random_outfit;
use crate::support::muslin;

#[test]
#[ignore = "needs QEMU on x86-64"]
fn a_processor_without_avx2_gives_the_same_report() {
    let folder = tempfile::tempdir().unwrap();
    let outfit = random_outfit(1);
    let mut body = outfit.body().model().clone();
    body.clips = outfit.body().clips().iter().map(|clip| (**clip).clone()).collect();
    let models = std::iter::once(&body).chain(outfit.pieces().iter().map(|piece| &**piece.model()));
    let write = |model: &muslin::outfit::Model| {
        let path = folder.path().join(format!("{}.glb", model.name));
        std::fs::write(&path, to_glb(model).unwrap()).unwrap();
        path
    };
    let files: Vec<_> = models.map(write).collect();
    let native = muslin(&[&"check", &"--json", &files[0], &files[1], &files[2], &files[3]]);
    assert!(native.json()["clips"][1]["faults"].as_u64().unwrap() > 50);
    for processor in ["Nehalem", "core2duo"] {
        let mut qemu = Command::new("qemu-x86_64");
        qemu.args(["-cpu", processor, env!("CARGO_BIN_EXE_muslin"), "check", "--json"]);
        let output = qemu.args(&files).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), native.stdout, "{processor}");
    }
}
