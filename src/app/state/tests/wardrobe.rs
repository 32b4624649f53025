//! An open wardrobe, whose folder changes under the review.

use std::sync::Arc;

use super::*;
use crate::Progress;
use crate::wardrobe::{BuildOptions, State as CellState, Verdict, Wardrobe};

fn stored_sleeve() -> PieceId {
    PieceId::Stored("sleeve".to_owned())
}

/// A window on the wardrobe `w`, whose limb wears its sleeve.
fn on_sleeve(files: &Files) -> ByHand {
    let mut window = ByHand::with(files, &["w"]);
    window.open(files, &["w/pieces/chest/sleeve.glb"]);
    window
}

#[test]
fn a_stray_file_or_a_build_in_the_wardrobe_keeps_an_unsaved_fit() {
    let files = Files::new().with_wardrobe("w");
    let mut window = ByHand::with(&files, &["w"]);
    window.open(&files, &["sleeve.glb"]);
    window.act(Action::FitPiece);
    let fitted = window.state.pieces()[0].fitted.clone().unwrap();

    files.write_text("w/notes.txt", "hi");
    for action in [Action::Reload, Action::Build] {
        window.act(action);
        assert!(Arc::ptr_eq(&fitted, window.state.pieces()[0].fitted.as_ref().unwrap()));
        assert_eq!(window.standing(), Some(Standing::Passes));
    }
    assert!(window.has_notice("Built 1 fit"));
}

#[test]
fn accepting_a_spot_in_a_wardrobe_keeps_the_changes_to_the_rule() {
    let files = Files::new().with_wardrobe("w");
    files.write_text("w/pieces/chest/sleeve.toml", "mask_only = true\nsheer = true\n");
    let mut window = on_sleeve(&files);
    window.set_limit(3.0);
    window.settle();
    window.accept_worst_spot();
    assert!(window.state.spot().unwrap().accepted);
    assert_eq!(window.state.rule().limit_mm, 3.0);
    window.act(Action::Accept);
    assert!(!window.state.spot().unwrap().accepted);
}

#[test]
fn loose_files_do_not_follow_into_a_wardrobe() {
    let files = Files::new().with_wardrobe("w");
    files.write("extra.glb", &files::clips("extra", 50.0));
    let mut window = ByHand::with(&files, &["limb.glb", "sleeve.glb", "extra.glb"]);
    window.open(&files, &["w"]);
    let clips = window.state.body().unwrap().clips();
    assert_eq!(clips.iter().map(|clip| &clip.name).collect::<Vec<_>>(), ["bend"]);
    assert!(window.state.document().files.is_empty());
}

#[test]
fn a_refresh_of_one_wardrobe_does_not_cancel_the_opening_of_another() {
    let files = Files::new().with_wardrobe("w").with_wardrobe("other");
    let mut window = ByHand::with(&files, &["w"]);
    window.send(Command::Open(vec![files.path("other")]));
    window.act(Action::Reload);
    assert_eq!(window.state.wardrobe().unwrap().wardrobe.root(), files.path("other"));
}

#[test]
fn a_build_cannot_start_until_the_one_that_was_stopped_has_ended() {
    let files = Files::new().with_wardrobe("w");
    let mut window = ByHand::with(&files, &["w"]);
    window.send(Command::Do(Action::Build));
    let first = window.hold_back();
    assert_eq!(first.len(), 1);
    window.send(Command::Do(Action::Cancel));
    window.send(Command::Do(Action::Build));
    assert_eq!(window.waiting_count(), 0);

    window.finish(first);
    window.settle();
    assert_eq!(window.state.wardrobe().unwrap().grid[0].state, CellState::Unbuilt);
    window.act(Action::Build);
    assert_eq!(window.state.wardrobe().unwrap().grid[0].state, CellState::Passed);
}

#[test]
fn a_head_that_cannot_be_read_stops_only_that_head() {
    let files = Files::new().with_wardrobe("w");
    files.write_text("w/heads/broken.glb", "not a model");
    files.write_text("w/bodies/limb.toml", "[heads]\nbroken = {}\n");
    let mut window = on_sleeve(&files);
    assert_eq!(window.standing(), Some(Standing::Passes));
    window.send_and_settle(Command::ChooseHead(Some("broken".to_owned())));
    assert_eq!(window.standing(), Some(Standing::Unchecked));
    let failures = &window.state.shown().unwrap().evaluated.failures;
    assert!(failures[0].error.to_string().contains("broken.glb"));
}

#[test]
fn a_sign_off_reads_only_the_reviews_again() {
    let files = Files::new().with_wardrobe("w");
    let mut window = on_sleeve(&files);
    window.act(Action::Build);
    let before = window.state.assets().wardrobe.clone().unwrap();
    let read_again = || before.with_new_reviews().unwrap().grid.remove(0);

    let note = "fine".to_owned();
    window.send_and_settle(Command::SignOff {
        piece: stored_sleeve(),
        verdict: Verdict::Approved,
        note,
    });
    assert_eq!(window.state.cell(&stored_sleeve()).unwrap().verdict, Some(Verdict::Approved));
    // A refresh that looked at the fitted files would find none, and call the cell unbuilt.
    std::fs::remove_dir_all(files.path("w/fitted")).unwrap();
    assert_eq!(read_again().state, CellState::Passed);
    assert_eq!(read_again().note, "fine");
}

/// Approves the sleeve after the wardrobe has been read again, and before the limb is dressed from that.
fn approve_during_a_refresh(window: &mut ByHand) -> Option<Verdict> {
    window.send(Command::Do(Action::Reload));
    window.run_until(|state| !state.evaluator().is_current());
    assert!(!window.state.evaluator().is_current());
    assert_eq!(window.state.cell(&stored_sleeve()).unwrap().state, CellState::Passed);
    window.send_and_settle(Command::SignOff {
        piece: stored_sleeve(),
        verdict: Verdict::Approved,
        note: String::new(),
    });
    window.state.cell(&stored_sleeve()).unwrap().verdict
}

#[test]
fn a_refresh_that_leaves_the_shape_alone_does_not_lose_a_sign_off() {
    let files = Files::new().with_wardrobe("w");
    let mut window = on_sleeve(&files);
    window.act(Action::Build);
    assert_eq!(approve_during_a_refresh(&mut window), Some(Verdict::Approved));
}

#[test]
fn a_shape_that_was_built_elsewhere_cannot_be_signed_off_before_it_is_on_show() {
    let files = Files::new().with_wardrobe("w");
    let mut window = on_sleeve(&files);
    window.act(Action::Build);
    files.write("w/pieces/chest/sleeve.glb", &files::sleeve(-0.03));
    let wardrobe = Wardrobe::open(files.path("w")).unwrap();
    wardrobe.build(&BuildOptions::default(), &Progress::default()).unwrap();
    assert_eq!(approve_during_a_refresh(&mut window), None);
}
