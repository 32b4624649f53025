//! A wardrobe's pieces in the Godot add-on.

use std::path::Path;

use muslin::outfit::Look;

use super::Folder;
use crate::godot::{Character, FRAME};

/// Has Godot and Muslin each take the steps, a piece's name to put it on or `-name` to take it off.
pub(super) fn assert_dresses_alike(folder: &Folder, clip: &str, steps: &[&str]) {
    let wardrobe = folder.open();
    let source = &wardrobe.bodies()[0];
    let in_project =
        |path: &Path| path.strip_prefix(wardrobe.root()).unwrap().display().to_string();
    let spell = |step: &&str| match step.strip_prefix('-') {
        Some(name) => name.to_owned(),
        None => {
            let fitted = wardrobe.fitted_path(source, wardrobe.piece(step).unwrap());
            format!("res://{}", in_project(&fitted))
        }
    };
    let character = Character { folder, file: &in_project(source.path()), clip, node_settings: "" };
    let (found, _) = character.dress(&Vec::from_iter(steps.iter().map(spell)));

    let mut outfit = wardrobe.dress(&Look::new(&source.name, [""; 0])).unwrap().outfit;
    let body = outfit.body().clone();
    let pose =
        body.clips().iter().find(|own| own.name == clip).unwrap().pose(body.skeleton(), FRAME);
    for (step, found) in steps.iter().zip(found) {
        match step.strip_prefix('-') {
            Some(name) => drop(outfit.take_off(name)),
            None => drop(outfit.put_on(
                wardrobe.load_fitted(&body, source, wardrobe.piece(step).unwrap()).unwrap(),
            )),
        }
        found.assert_matches(step, &outfit, &pose, 1.0);
    }
}

#[test]
#[ignore = "needs Godot"]
fn the_add_on_dresses_as_muslin_does() {
    let pieces =
        ["shirt", "trousers", "fitted_vambrace", "strapped_vambrace", "fitted_cuirass", "sword"];
    let folder = Folder::human(&pieces);
    folder.write(
        "looks/guard.toml",
        "wears = [\"shirt\", \"trousers\", \"fitted_vambrace\", \"fitted_cuirass\"]",
    );
    let off = [
        "-shirt",
        "shirt",
        "-strapped_vambrace",
        "-fitted_cuirass",
        "-trousers",
        "-sword",
        "-shirt",
    ];
    assert_dresses_alike(&folder.built(), "attack_claw", &[&pieces[..], &off].concat());
}
