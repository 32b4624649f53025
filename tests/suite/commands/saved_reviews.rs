//! A `.muslin` file in place of a body and its pieces.

use std::fs;

use muslin::outfit::Model;

use super::{assert_refused, limb_and_sleeve};
use crate::shapes::limb;
use crate::wardrobe::Folder;

const REVIEW: &str = "version = 1\nbody = \"limb.glb\"\nwears = [\"sleeve.glb\"]\n";
const FIT: &str = "[[fit]]\npieces = [\"sleeve.glb\"]\n";

fn reviewed(more: &str) -> Folder {
    let folder = limb_and_sleeve();
    folder.write("arm.muslin", format!("{REVIEW}{more}"));
    folder
}

#[test]
fn a_review_is_checked_as_its_files_would_be() {
    let folder = reviewed("");
    let run = folder.run("check arm.muslin --json");
    assert_eq!(run.code, 1, "{run:?}");
    assert_eq!(run.json(), folder.run("check limb.glb sleeve.glb --json").json());
    assert_eq!(folder.run("check arm.muslin --only skin --limit 15").code, 0);
}

#[test]
fn a_review_is_fitted_to_the_same_bytes_as_its_files_with_or_without_a_saved_fit() {
    let folder = reviewed("");
    folder.write("fitted.muslin", format!("{REVIEW}{FIT}"));
    let [loose, plain, fitted] =
        ["limb.glb sleeve.glb", "arm.muslin", "fitted.muslin"].map(|files| {
            let run = folder.run(&format!("fit {files} --out out"));
            assert_eq!(run.code, 0, "{run:?}");
            let bytes = fs::read(folder.path("out/sleeve.glb")).unwrap();
            fs::remove_dir_all(folder.path("out")).unwrap();
            bytes
        });
    assert!(plain == loose && fitted == loose);
    assert_refused(&folder.run("fit arm.muslin --out ."), &["sleeve.glb", "is an input"]);
}

#[test]
#[cfg(feature = "gui")]
#[ignore = "needs OpenGL"]
fn a_review_gives_the_same_sheet_as_its_files() {
    let folder = reviewed("");
    folder.write("fitted.muslin", format!("{REVIEW}{FIT}"));
    let [loose, plain, fitted] =
        ["limb.glb sleeve.glb", "arm.muslin", "fitted.muslin"].map(|files| {
            let run = folder.run(&format!("sheet {files} --size 240 --out sheet.png"));
            assert_eq!(run.code, 0, "{run:?}");
            fs::read(folder.path("sheet.png")).unwrap()
        });
    assert!(plain == loose && fitted != loose);
}

#[test]
fn a_reviews_fit_counts_and_gives_the_same_verdict_once_its_folder_is_moved() {
    let folder = Folder::empty();
    folder.copy_in(&limb_and_sleeve().path(""), "here/art");
    let in_art =
        |text: &str| text.replace("\"limb", "\"../art/limb").replace("\"sl", "\"../art/sl");
    folder.write("here/reviews/arm.muslin", in_art(&format!("{REVIEW}{FIT}")));
    let before = folder.run("check here/reviews/arm.muslin --json");
    assert_eq!(before.code, 0, "{before:?}");
    fs::rename(folder.path("here"), folder.path("there")).unwrap();
    let files = folder.files();
    assert_eq!(folder.run("check there/reviews/arm.muslin --json").json(), before.json());
    assert!(folder.files() == files);
}

#[test]
fn a_reviews_excused_clips_fail_nothing() {
    let folder = reviewed("clip_files = [\"kneel.glb\"]\n");
    let clips = vec![limb::bend("kneel", 90.0)];
    folder.model("limb.glb", &limb::body());
    folder.model("kneel.glb", &Model { clips, meshes: Vec::new(), ..limb::body() });
    // Its weights are not the skin's, so it passes at rest and fails as the limb bends.
    let sleeve = limb::sleeve(|_, _| 0.005).model("sleeve", &limb::bones(), limb::blended(1.0));
    folder.model("sleeve.glb", &sleeve);
    assert_eq!(folder.run("check arm.muslin").code, 1);
    folder.write("arm.muslin", folder.read("arm.muslin") + "[rule]\nexcused_clips = [\"kn*\"]\n");
    let run = folder.run("check arm.muslin");
    assert!(run.code == 0 && run.stdout.contains("kneel (excused)"), "{run:?}");
}

#[test]
fn a_reviews_accepted_spot_fails_nothing_until_it_deepens() {
    let folder = reviewed("");
    folder.model("sleeve.glb", &limb::piece("sleeve", &limb::dented(0.006)));
    let failed = folder.run("check arm.muslin --json");
    assert_eq!(failed.code, 1, "{failed:?}");
    let spot = &failed.json()["spots"][0];
    // A review leaves the piece's name out of an id, since it names the piece by its file.
    let id = spot["id"].as_str().unwrap().strip_prefix("sleeve:").unwrap();
    let fields = ["rest_position", "depth_mm"].map(|key| format!("{key} = {}\n", spot[key]));
    let accepted =
        format!("[[accepted]]\npiece = \"sleeve.glb\"\nid = \"{id}\"\n{}", fields.concat());
    folder.write("arm.muslin", format!("{REVIEW}{accepted}"));
    let passed = folder.run("check arm.muslin --json");
    assert!(passed.code == 0 && passed.json()["spots"][0]["accepted"] == true, "{passed:?}");
    folder.model("sleeve.glb", &limb::piece("sleeve", &limb::dented(0.008)));
    assert_eq!(folder.run("check arm.muslin").code, 1);
}

#[test]
fn a_review_that_cannot_be_opened_whole_is_refused_with_the_file_at_fault() {
    let folder = limb_and_sleeve();
    let newer = REVIEW.replace("version = 1", "version = 2\nfrom_the_future = true");
    for (text, words) in [
        (newer, ["arm.muslin", "newer Muslin"]),
        (REVIEW.replace("wears", "waers"), ["arm.muslin", "did you mean \"wears\""]),
        (REVIEW.replace("limb", "gone"), ["gone.glb", "no such file"]),
        (REVIEW.replace("sleeve", "gone"), ["gone.glb", "no such file"]),
        (format!("{REVIEW}clip_files = [\"gone.glb\"]"), ["gone.glb", "no such file"]),
        ("version = 1".to_owned(), ["arm.muslin", "body"]),
    ] {
        folder.write("arm.muslin", text);
        for command in ["check", "fit --out out", "export --out out.glb"] {
            assert_refused(&folder.run(&format!("{command} arm.muslin")), &words);
        }
    }
    assert_refused(&folder.run("check gone.muslin"), &["gone.muslin", "no such file"]);
    assert_refused(&folder.run("check arm.muslin sleeve.glb"), &["arm.muslin", "its own pieces"]);
}
