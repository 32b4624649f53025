//! Writing that loses no input, fails early, and leaves nothing in the way of the next run.

use muslin::outfit::Model;
use serde_json::json;

use super::{GOBLIN, assert_refused, limb_and_sleeve};
use crate::formats::{Glb, png};
use crate::shapes::limb;
use crate::wardrobe::Folder;

/// Writes a model as a `.gltf` with its buffer and a texture in the files that are named.
fn write_gltf(folder: &Folder, file: &str, mut glb: Glb, buffer: &str, texture: &str) {
    glb.json["buffers"][0]["uri"] = buffer.into();
    glb.json["images"] = json!([{"uri": texture}]);
    glb.json["textures"] = json!([{"source": 0}]);
    let textured = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let count = glb.json["materials"].as_array().map_or(1, Vec::len);
    glb.json["materials"] = vec![textured; count].into();
    glb.primitive()["material"] = 0.into();
    folder.write(file, glb.json.to_string());
    folder.write(buffer, &glb.binary);
    folder.write(texture, png(128));
}

#[track_caller]
fn assert_input_is_kept(folder: &Folder, line: &str, input: &str) {
    let before = folder.files();
    assert_refused(&folder.run(line), &[input, "is an input"]);
    assert!(folder.files() == before, "{line}");
}

#[test]
#[cfg(feature = "gui")]
fn a_sheet_is_never_written_over_a_texture_or_a_buffer() {
    let folder = limb_and_sleeve();
    write_gltf(&folder, "limb.gltf", Glb::of(&limb::body()), "limb_data.png", "skin.png");
    let sleeve = limb::piece("sleeve", &limb::pinched(0.008));
    write_gltf(&folder, "old.gltf", Glb::of(&sleeve), "old.bin", "cloth.png");
    for (files, input) in [
        ("limb.gltf", "skin.png"),
        ("limb.gltf", "limb_data.png"),
        ("limb.glb old.gltf", "cloth.png"),
        ("limb.glb sleeve.glb --before old.gltf", "cloth.png"),
        ("limb.glb sleeve.glb --wrinkle-maps skin.png,skin.png,cloth.png", "cloth.png"),
    ] {
        assert_input_is_kept(&folder, &format!("sheet {files} --size 240 --out {input}"), input);
    }
}

#[test]
fn a_grown_piece_is_never_written_over_the_body_its_buffer_or_its_clips() {
    let folder = Folder::empty();
    folder.write("goblin.glb", GOBLIN);
    folder.write("gloves.glb", GOBLIN);
    write_gltf(&folder, "goblin.gltf", Glb::parse(GOBLIN), "shoe.glb", "skin.png");
    for (files, input) in [
        ("gloves.glb gloves", "gloves.glb"),
        ("goblin.glb gloves --clip-file gloves.glb", "gloves.glb"),
        ("goblin.gltf shoe", "shoe.glb"),
    ] {
        assert_input_is_kept(&folder, &format!("grow {files} --no-fit --out ."), input);
    }
}

#[test]
fn a_fitted_piece_is_never_written_over_a_buffer_or_any_file_that_a_flag_names() {
    let folder = limb_and_sleeve();
    write_gltf(&folder, "limb.gltf", Glb::of(&limb::body()), "data/sleeve.glb", "skin.png");
    folder.model("old/sleeve.glb", &Model { clips: vec![limb::bend("nod", 5.0)], ..limb::body() });
    for arguments in [
        "limb.gltf sleeve.glb --out data",
        "limb.glb sleeve.glb --from old/sleeve.glb --out old",
        "limb.glb sleeve.glb --with old/sleeve.glb --out old",
        "limb.glb sleeve.glb --clip-file old/sleeve.glb --out old",
    ] {
        assert_input_is_kept(&folder, &format!("fit {arguments}"), "sleeve.glb");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_fit() {
    let folder = limb_and_sleeve();
    folder.write("taken", "a file, where a folder is wanted");
    // This fit would itself fail, so the error shows which came first.
    let line = "fit limb.glb sleeve.glb --cap=-1 --out";
    assert_refused(&folder.run(&format!("{line} free")), &["the cap is -1"]);
    assert_refused(&folder.run(&format!("{line} taken")), &["taken", "cannot be written"]);

    folder.model("coat.glb", &limb::piece("coat", &limb::sleeve(|_, _| 0.03)));
    std::fs::create_dir_all(folder.path("out/coat.glb")).unwrap();
    let before = folder.files();
    let run = folder.run("fit limb.glb sleeve.glb coat.glb --out out");
    assert_refused(&run, &["coat.glb", "cannot be written"]);
    assert!(folder.files() == before);
}

#[test]
fn builds_of_one_wardrobe_at_once_all_pass_and_leave_what_one_would() {
    let folder = Folder::limbs().built();
    let expected = folder.files();
    std::fs::remove_dir_all(folder.path("fitted")).unwrap();
    let runs = folder.run_together(&["build . --json"; 3]);
    assert!(runs.iter().all(|run| run.code == 0), "{runs:#?}");
    let fits = runs.iter().flat_map(|run| run.json()["fits"].as_array().unwrap().clone());
    assert_eq!(fits.filter(|fit| fit["rebuilt"] == true).count(), 4, "each is to be made once");
    assert!(folder.files() == expected);
}

#[cfg(unix)]
mod interrupted {
    use std::process::{Command, Output};

    use super::*;
    use crate::support::PROGRAM;

    /// The system kills the program in the middle of a write.
    const KILLED: &str = "ulimit -c 0";
    /// The write fails, as on a full disk.
    const REFUSED: &str = "trap '' XFSZ";

    /// Runs the program with no file allowed past a few kilobytes.
    fn run_with_small_files(folder: &Folder, outcome: &str, line: &str) -> Output {
        let script = format!("{outcome}; ulimit -f 8; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &script, PROGRAM]).output().unwrap()
    }

    #[test]
    fn what_a_killed_fit_left_is_swept_up_by_the_next() {
        let folder = limb_and_sleeve();
        let line = "fit limb.glb sleeve.glb --out out";
        let written = || -> Vec<_> {
            folder.path("out").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect()
        };
        assert_eq!(run_with_small_files(&folder, KILLED, line).status.code(), None);
        assert!(written().len() == 1 && written() != ["sleeve.glb"], "{:?}", written());
        assert_eq!(folder.run(line).code, 0);
        assert_eq!(written(), ["sleeve.glb"]);
    }

    #[test]
    fn a_new_wardrobe_that_failed_or_was_killed_is_made_by_the_next_try() {
        let folder = Folder::empty();
        let failed = run_with_small_files(&folder, REFUSED, "new made");
        assert_eq!(failed.status.code(), Some(2), "{failed:?}");
        let killed = run_with_small_files(&folder, KILLED, "new made");
        assert_eq!(killed.status.code(), None, "{killed:?}");
        let run = folder.run("new made");
        assert_eq!(run.code, 0, "{run:?}");
        let files = folder.files();
        assert!(files.keys().all(|file| !file.to_string_lossy().contains("/.")), "{files:?}");
    }
}
