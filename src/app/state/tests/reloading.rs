//! Files that change, or do not, under a review.

use super::*;
use crate::outfit::Model;

#[test]
fn reloading_files_that_have_not_changed_keeps_an_unsaved_fit() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    assert_eq!(window.standing(), Some(Standing::Fails));
    window.act(Action::FitPiece);
    let fitted = window.state.pieces()[0].fitted.clone().unwrap();

    window.act(Action::Reload);
    assert_eq!(window.standing(), Some(Standing::Passes));
    let after = window.state.pieces()[0].fitted.as_ref().unwrap();
    assert!(std::sync::Arc::ptr_eq(&fitted, after), "the fit was made again");
    assert_eq!(window.unsaved(), ["sleeve: its fit on limb"]);
}

#[test]
fn a_fitted_piece_that_is_saved_again_by_its_artist_is_fitted_again() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.act(Action::FitPiece);
    let first = window.shape(0);
    files.write("sleeve.glb", &files::sleeve(-0.03));
    window.act(Action::Reload);
    assert_ne!(window.shape(0), first);
    assert!(window.state.pieces()[0].fitted.is_some());
}

#[test]
fn a_reload_that_fails_takes_no_step_of_undo() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.act(Action::FitPiece);
    files.write_text("sleeve.glb", "half written");
    window.act(Action::Reload);
    assert!(window.has_notice("sleeve.glb"));
    assert_eq!(window.state.history().undo_label(), Some("fit sleeve"));
    assert_eq!(window.standing(), Some(Standing::Passes));
}

#[test]
fn a_mesh_renamed_in_a_dressed_file_is_worn_and_fitted_under_its_new_name() {
    let files = Files::new();
    let write_dressed = |name: &str| {
        let mut sleeve = files::sleeve(0.009).meshes.remove(0);
        sleeve.name = name.to_owned();
        let mut dressed = Model { clips: files::clips("bend", 20.0).clips, ..files::body() };
        dressed.meshes[0].name = "body".to_owned();
        dressed.meshes.push(sleeve);
        files.write("dressed.glb", &dressed);
    };
    write_dressed("shirt");
    let mut window = ByHand::with(&files, &["dressed.glb"]);
    window.act(Action::FitAll);
    assert_eq!(window.worn(), ["shirt"]);

    write_dressed("jacket");
    window.act(Action::Reload);
    assert_eq!(window.worn(), ["jacket"]);
    assert_eq!(window.standing(), Some(Standing::Fails));
    let warnings = &window.state.shown().unwrap().evaluated.warnings;
    assert!(warnings.iter().any(|warning| warning.message.contains("no piece named shirt")));
    window.act(Action::FitAll);
    assert_eq!(window.standing(), Some(Standing::Passes));
}

#[test]
fn the_last_contents_of_a_file_win_whichever_reload_is_slower() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.send(Command::Do(Action::Reload));
    // The first reload reads the old contents, and its result is not taken in before the second.
    for task in window.hold_back() {
        task();
    }
    files.write("sleeve.glb", &files::sleeve(-0.03));
    window.send(Command::Do(Action::Reload));
    while window.waiting_count() > 0 {
        window.run(window.waiting_count() - 1);
    }
    assert_eq!(window.standing(), Some(Standing::Passes));
}

#[test]
fn a_reload_that_ends_late_does_not_bring_back_a_closed_file() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.send(Command::Do(Action::Reload));
    let reload = window.hold_back();
    window.send(Command::Close(files.path("sleeve.glb")));
    window.run_until(|_| false);
    window.finish(reload);
    window.settle();
    assert!(window.worn().is_empty());
    assert!(!window.state.document().files.contains_key(&files.path("sleeve.glb")));
}
