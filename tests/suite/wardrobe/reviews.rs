//! Sign-off, accepted spots and saving recipes.

use std::path::Path;
use std::sync::Barrier;

use muslin::kit::Recipe;
use muslin::wardrobe::{Cell, Saved, State, Verdict, Wardrobe, save_recipe};

use super::{Folder, limb_of};
use crate::shapes::limb;
use crate::support::muslin;

fn sleeve(folder: &Folder) -> Cell {
    folder.open().grid().unwrap().remove(0)
}

#[test]
fn a_verdict_stands_until_the_shape_changes() {
    let folder = Folder::limbs();
    assert_eq!(sleeve(&folder).state, State::Unbuilt);
    assert!(folder.open().review("thick", "sleeve", Verdict::Approved, "").is_err());
    let folder = folder.built();
    let note = "too \"loose\"\n[[review]]";
    folder.open().review("thick", "sleeve", Verdict::SentBack, note).unwrap();
    assert_eq!(
        (sleeve(&folder).verdict, sleeve(&folder).note.as_str()),
        (Some(Verdict::SentBack), note)
    );
    let run = muslin(&[&"review", &folder.path(""), &"--body", &"thick", &"--approve", &"sleeve"]);
    assert!(run.stdout.contains("approved") && run.stdout.contains("unreviewed"), "{run:?}");

    folder.write("pieces/chest/sleeve.toml", "exempt_bones = \"tail\"");
    assert_eq!(sleeve(&folder).state, State::Stale);
    let folder = folder.built();
    assert_eq!(
        (sleeve(&folder).state, sleeve(&folder).verdict),
        (State::Passed, Some(Verdict::Approved))
    );
    folder.model("bodies/thick.glb", &limb_of(0.153));
    assert_eq!(sleeve(&folder.built()).verdict, None);
}

#[test]
fn two_reviewers_keep_each_others_entries_and_comments() {
    let folder = Folder::limbs().built();
    let first = folder.open();
    let second = folder.open();
    let heading = "# for the demo\r\nversion = 1\r\n";
    for _ in 0..10 {
        folder.write("reviews.toml", heading);
        let start = Barrier::new(2);
        let approve = |wardrobe: &Wardrobe, body, piece| {
            start.wait();
            wardrobe.review(body, piece, Verdict::Approved, "").unwrap();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| approve(&first, "thick", "sleeve"));
            scope.spawn(|| approve(&second, "thin", "coat"));
        });
        assert_eq!(first.grid().unwrap().iter().filter(|cell| cell.verdict.is_some()).count(), 2);
        assert!(folder.read("reviews.toml").starts_with(heading));
    }

    folder.write("reviews.toml", "<<<<<<< HEAD");
    assert!(first.review("thick", "coat", Verdict::Approved, "").is_err());
    assert_eq!(folder.read("reviews.toml"), "<<<<<<< HEAD");
}

#[test]
fn sign_offs_from_processes_that_run_at_once_are_all_kept() {
    let folder = Folder::limbs().built();
    let fits = [("thick", "sleeve"), ("thick", "coat"), ("thin", "sleeve"), ("thin", "coat")];
    let lines = fits.map(|(body, piece)| format!("review . --body {body} --approve {piece}"));
    for _ in 0..5 {
        folder.write("reviews.toml", "");
        let runs = folder.run_together(&lines);
        assert!(runs.iter().all(|run| run.code == 0), "{runs:#?}");
        assert_eq!(folder.read("reviews.toml").matches("approved").count(), fits.len());
    }
}

/// A wardrobe whose one sleeve is left as it is, with one vertex 6 mm under the skin.
fn with_dented_sleeve() -> Folder {
    let folder = Folder::empty();
    folder.model("bodies/thick.glb", &limb::body());
    folder.model("pieces/chest/sleeve.glb", &limb::piece("sleeve", &limb::dented(0.006)));
    folder.write("pieces/chest/sleeve.toml", "mask_only = true\nsheer = true");
    folder
}

#[test]
fn an_accepted_spot_that_has_moved_a_little_can_be_withdrawn() {
    let folder = with_dented_sleeve();
    assert!(!folder.build().passed);
    let spot = sleeve(&folder).worst_spot.unwrap();
    folder.open().accept_spot("thick", &spot).unwrap();
    // A spot's id names the cell of a grid that it is in, so a small move can change it.
    let raised_by = |metres: f32| {
        let mut moved = spot.clone();
        moved.id = "sleeve:skin:0,0,0".to_owned();
        moved.rest_position[1] += metres;
        moved
    };
    folder.open().withdraw_spot("thick", &raised_by(0.2)).unwrap();
    assert!(folder.build().passed);
    folder.open().withdraw_spot("thick", &raised_by(0.01)).unwrap();
    assert!(!folder.build().passed);
}

#[test]
fn an_accepted_spot_stops_failing_until_it_deepens() {
    let folder = with_dented_sleeve();
    assert!(!folder.build().passed);
    let spot = sleeve(&folder).worst_spot.unwrap();
    folder.open().accept_spot("thick", &spot).unwrap();
    let built = folder.build();
    assert!(built.passed && !built.fits[0].rebuilt, "{built:#?}");
    assert_eq!(muslin(&[&"check", &folder.path(""), &"--wear", &"sleeve"]).code, 0);

    folder.open().withdraw_spot("thick", &spot).unwrap();
    assert!(!folder.build().passed);
    folder.open().accept_spot("thick", &spot).unwrap();
    folder.model("pieces/chest/sleeve.glb", &limb::piece("sleeve", &limb::dented(0.008)));
    assert!(!folder.build().passed);
}

#[test]
fn a_saved_recipe_keeps_its_comments_and_never_covers_anothers_edit() {
    let folder = Folder::empty();
    let text = Recipe::built_in("shirt").unwrap().to_toml();
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("shirt.toml", as_on_windows(&text));
    let path = folder.path("shirt.toml");
    let mut changed = Recipe::read(&folder.path("shirt.toml")).unwrap();
    let opened = changed.clone();
    changed.set("taut", 0.25, Some("orc")).unwrap();
    assert_eq!(save_recipe(&path, &changed, Some(&opened)).unwrap(), Saved::Written);
    let saved = folder.read("shirt.toml");
    assert_eq!(saved, as_on_windows(&changed.to_toml()));
    assert!(
        text.lines().filter(|line| line.starts_with('#')).all(|comment| saved.contains(comment))
    );
    assert_eq!(Recipe::read(&path).unwrap().value("taut", Some("orc")), Some(0.25));

    assert_eq!(save_recipe(&path, &opened, Some(&opened)).unwrap(), Saved::ChangedOnDisk);
    assert!(folder.read("shirt.toml").contains("0.25"));
    assert_eq!(save_recipe(&path, &opened, None).unwrap(), Saved::Written);
    assert!(!folder.read("shirt.toml").contains("taut = 0.25"));
}

/// Built and signed off by version 0.1.0. Never rebuild it.
#[test]
fn the_first_versions_wardrobe_still_opens_with_its_sign_off() {
    let folder = Folder::empty();
    folder.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/wardrobe-0.1"), "");
    let wardrobe = folder.open();
    let cells = wardrobe.grid().unwrap();
    let verdicts: Vec<_> = cells.iter().map(|cell| (cell.piece.as_str(), cell.verdict)).collect();
    let approved = Some(Verdict::Approved);
    let sent_back = Some(Verdict::SentBack);
    assert_eq!(verdicts, [("shirt", approved), ("fitted_vambrace", sent_back)]);
    // Its hashes of inputs were made another way, so it needs one build.
    assert!(cells.iter().all(|cell| cell.state == State::Stale), "{cells:#?}");
    let dressed = wardrobe.dress(wardrobe.look("clerk").unwrap()).unwrap();
    assert!(dressed.outfit.drawn_body().masked.contains(&true));
    assert!(
        muslin::check::check(&dressed.outfit, &dressed.options, &Default::default())
            .unwrap()
            .passed
    );
}
