//! Undo, saved reviews and recovery: the ways in which work is kept.

use super::*;

#[test]
fn undo_gives_a_file_back_its_role() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.send_and_settle(Command::SetRole(files.path("sleeve.glb"), FileRole::Body));
    assert!(window.worn().is_empty());
    window.act(Action::Undo);
    assert_eq!(window.state.document().files[&files.path("sleeve.glb")], FileRole::Piece);
    assert_eq!(window.worn(), ["sleeve"]);
}

#[test]
fn closing_a_fitted_piece_says_what_went_with_it_and_can_be_undone() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.act(Action::FitPiece);
    let fitted = window.shape(0);
    window.send_and_settle(Command::Close(files.path("sleeve.glb")));
    assert!(window.unsaved().is_empty() && window.has_notice("Undo brings both back"));
    window.act(Action::Undo);
    assert_eq!(window.shape(0), fitted);
}

#[test]
fn a_drag_is_one_step_however_long_it_rests() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    let before = window.state.document().clone();
    for strength in [0.1, 0.2, 0.3] {
        window.state.apply(Command::SetTint(glam::Vec4::splat(strength)));
        window.state.end_frame(true, false);
        window.settle();
        window.state.end_frame(true, false);
    }
    window.state.end_frame(false, false);
    window.act(Action::Undo);
    assert_eq!(*window.state.document(), before);
}

#[test]
fn a_spot_accepted_on_one_body_is_not_accepted_on_another() {
    let files = Files::new();
    files.write("twin.glb", &files::body());
    let mut window = ByHand::with_sleeve(&files);
    let has_accepted = |window: &ByHand| window.state.spots().iter().any(|spot| spot.accepted);
    window.accept_worst_spot();
    assert!(has_accepted(&window));

    window.open(&files, &["twin.glb"]);
    window.send_and_settle(Command::PutOn(files.piece("sleeve.glb")));
    assert!(!window.state.spots().is_empty() && !has_accepted(&window));
    window.send_and_settle(Command::ChooseBody(BodyId::File(files.path("limb.glb"))));
    assert!(has_accepted(&window));
}

#[test]
fn a_review_moved_with_its_files_has_the_same_fits_excuses_and_accepted_spots() {
    let files = Files::new();
    files.write("here/limb.glb", &files::body());
    files.write("here/pieces/sleeve.glb", &files::sleeve(0.009));
    files.write("here/pieces/cuff.glb", &files::sleeve(0.012));
    files.write("here/moves.glb", &files::clips("bend", 20.0));
    let names = ["here/limb.glb", "here/pieces/sleeve.glb", "here/moves.glb"];
    let mut window = ByHand::with(&files, &names);
    window.act(Action::FitPiece);
    let fitted = window.shape(0);
    window.send_and_settle(Command::TakeOff(window.state.worn()));
    window.open(&files, &["here/pieces/cuff.glb"]);
    window.accept_worst_spot();
    let mut rule = window.state.rule();
    rule.excused_clips = vec!["bend".to_owned()];
    window.send_and_settle(Command::SetRule(Box::new(rule)));
    window.save_as(&files.path("here/look.muslin"));
    assert!(window.unsaved().is_empty());
    let spots = window.state.spots().to_vec();
    assert!(spots.iter().any(|spot| spot.accepted));
    drop(window);

    std::fs::rename(files.path("here"), files.path("there")).unwrap();
    let mut window = ByHand::with(&files, &["there/look.muslin"]);
    assert_eq!(window.state.rule().excused_clips, ["bend"]);
    assert_eq!(window.state.spots(), spots);
    window.send_and_settle(Command::TakeOff(window.state.worn()));
    window.send_and_settle(Command::PutOn(files.piece("there/pieces/sleeve.glb")));
    assert_eq!(window.shape(0), fitted);
}

#[test]
fn a_review_whose_piece_is_missing_opens_and_does_not_pass() {
    let files = Files::new();
    files.write("coat.glb", &files::sleeve(-0.03));
    let mut window = ByHand::with(&files, &["limb.glb", "coat.glb", "sleeve.glb"]);
    window.save_as(&files.path("a.muslin"));
    std::fs::remove_file(files.path("sleeve.glb")).unwrap();

    let mut window = ByHand::with(&files, &["a.muslin"]);
    assert_eq!(window.standing(), Some(Standing::Unchecked));
    files.write("sleeve.glb", &files::sleeve(-0.01));
    window.act(Action::Reload);
    assert_eq!(window.worn(), ["coat", "sleeve"]);
}

#[test]
fn a_review_that_someone_else_has_changed_is_not_written_over_unasked() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.save_as(&files.path("a.muslin"));
    files.write_text("a.muslin", "# Theirs.");
    window.set_limit(3.0);
    window.act(Action::Save);
    assert!(matches!(window.state.dialog, Some(Dialog::ChangedOnDisk { .. })));
    assert_eq!(std::fs::read_to_string(files.path("a.muslin")).unwrap(), "# Theirs.");
}

#[test]
fn quitting_names_everything_that_is_unsaved() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.accept_worst_spot();
    window.set_limit(3.0);
    window.settle();
    window.act(Action::FitPiece);
    assert!(!window.state.may_close());
    assert_eq!(window.state.dialog, Some(Dialog::Unsaved(Leaving::ToQuit)));
    let expected = [
        "sleeve: its fit on limb",
        "sleeve: its accepted spots on limb",
        "The rule: its limits, excused clips or exempt bones",
    ];
    assert_eq!(window.unsaved(), expected);
}

#[test]
fn work_that_a_crash_left_is_offered_until_it_is_saved_or_given_up() {
    let files = Files::new();
    let storage = files.path("state");
    let mut crashed = ByHand::new(Some(&storage));
    crashed.open(&files, &["limb.glb", "sleeve.glb", "moves.glb"]);
    crashed.act(Action::FitPiece);
    let fitted = crashed.shape(0);
    assert_eq!(
        ByHand::new(Some(&storage)).state.dialog,
        None,
        "a running window's work was offered"
    );
    drop(crashed);

    let mut window = ByHand::new(Some(&storage));
    let unsaved = vec!["sleeve: its fit on limb".to_owned()];
    assert_eq!(window.state.dialog, Some(Dialog::Recover { unsaved: unsaved.clone() }));
    window.send_and_settle(Command::Recover { keeps: true });
    assert_eq!(window.shape(0), fitted);
    assert_eq!(window.unsaved(), unsaved);
    window.save_as(&files.path("a.muslin"));
    drop(window);

    let window = ByHand::new(Some(&storage));
    assert_eq!(window.state.dialog, None);
    assert_eq!(window.state.recent(), [files.path("a.muslin")]);
}

#[test]
fn quitting_without_saving_leaves_nothing_to_recover() {
    let files = Files::new();
    let storage = files.path("state");
    let mut window = ByHand::new(Some(&storage));
    window.open(&files, &["limb.glb", "sleeve.glb"]);
    window.set_limit(3.0);
    window.settle();
    window.send_and_settle(Command::Leave(Leaving::ToQuit));
    assert!(window.state.may_close());
    drop(window);
    assert_eq!(ByHand::new(Some(&storage)).state.dialog, None);
}
