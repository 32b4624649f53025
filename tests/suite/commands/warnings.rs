//! Warnings, which reach both standard error and the JSON.

use super::limb_and_sleeve;
use crate::fit::own_clips::fluttering_sleeve;
use crate::shapes::limb;
use crate::support::Run;
use crate::wardrobe::Folder;

#[track_caller]
fn assert_warned_once(run: &Run, kind: &str, words: &str) {
    assert_eq!(run.stderr.matches(words).count(), 1, "{run:?}");
    let json = run.json();
    let lines = json["warnings"].as_array().unwrap().iter();
    assert_eq!(lines.filter(|line| line.as_str().unwrap().contains(words)).count(), 1, "{json}");
    let details = json["warning_details"].as_array().unwrap().iter();
    let about_it = details.filter(|detail| detail["message"].as_str().unwrap().contains(words));
    assert_eq!(Vec::from_iter(about_it.map(|detail| &detail["kind"])), [kind], "{json}");
}

#[test]
fn a_pattern_on_the_command_line_that_matches_nothing_warns() {
    let folder = limb_and_sleeve();
    for command in ["check", "fit --out out"] {
        let line = format!("{command} limb.glb sleeve.glb --json");
        let run = folder.run(&format!("{line} --excuse swim* --exempt tail* --skin Flesh"));
        for pattern in ["\"swim*\"", "\"tail*\"", "\"Flesh\""] {
            assert_warned_once(&run, "unmatched_pattern", pattern);
        }
        assert_eq!(folder.run(&format!("{line} --excuse be* --exempt up*")).stderr, "");
    }
}

#[test]
fn a_pattern_in_a_wardrobe_that_matches_nothing_warns() {
    let folder = Folder::limbs();
    folder.write("bodies/thin.toml", "skip = [\"coat\", \"hat*\"]\nexempt_bones = \"tail*\"");
    let run = folder.run("build . --body thin --json");
    assert_warned_once(&run, "unmatched_pattern", "\"hat*\"");
    assert_warned_once(&run, "unmatched_pattern", "\"tail*\"");
    assert!(!run.stderr.contains("coat"), "{run:?}");
}

#[test]
fn a_clip_that_a_piece_loses_is_named_by_fit_and_by_the_build() {
    let folder = Folder::empty();
    folder.model("bodies/limb.glb", &limb::body());
    // With no word on how it is worn, a mesh with clips on all of a limb's bones is a mannequin.
    let mut sleeve = fluttering_sleeve();
    sleeve.wear.sheer = true;
    folder.model("pieces/chest/sleeve.glb", &sleeve);
    for line in ["fit bodies/limb.glb pieces/chest/sleeve.glb --out out --json", "build . --json"] {
        assert_warned_once(&folder.run(line), "file", "is left out");
    }
}
