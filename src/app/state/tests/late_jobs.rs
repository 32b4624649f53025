//! Jobs that end after the question they answer has changed.

use super::*;
use crate::app::state::leaving::Quitting;

#[test]
fn a_check_that_ends_after_the_rule_changed_gives_no_verdict() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    let mut lenient = window.state.rule();
    lenient.limit_mm = 40.0;
    lenient.area_limit_cm2 = 10_000.0;
    window.send_and_settle(Command::SetRule(Box::new(lenient.clone())));
    // This rule fails nothing, though the skin is still plain to see.
    assert_eq!(window.standing(), Some(Standing::NeedsLook));

    lenient.limit_mm = 41.0;
    window.send(Command::SetRule(Box::new(lenient)));
    window.run_until(|state| state.inspector(Side::After).is_sweeping());
    // The lenient check runs to its end, and has not been taken in when the rule changes.
    let lenient_check = window.hold_back();
    assert!(!lenient_check.is_empty());
    for task in lenient_check {
        task();
    }
    window.set_limit(2.0);
    while window.waiting_count() > 0 {
        assert!(!matches!(window.standing(), Some(Standing::Passes | Standing::NeedsLook)));
        window.run(0);
    }
    assert_eq!(window.standing(), Some(Standing::Fails));
}

#[test]
fn an_evaluation_that_ends_after_a_later_one_is_not_shown() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.send(Command::TakeOff(vec![files.piece("sleeve.glb")]));
    let bare = window.hold_back();
    assert!(!bare.is_empty());
    window.send_and_settle(Command::PutOn(files.piece("sleeve.glb")));
    window.finish(bare);
    window.settle();
    assert_eq!(window.worn(), ["sleeve"]);
    assert_eq!(window.standing(), Some(Standing::Fails));
}

#[test]
fn a_fit_that_ends_after_it_was_stopped_changes_nothing() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    let before = window.shape(0);
    window.send(Command::Do(Action::FitPiece));
    window.run_until(|state| state.evaluator().fit_progress().is_some());
    assert!(window.state.is_fitting());
    // The fit has its whole result, which the window has not yet looked at.
    for task in window.hold_back() {
        task();
    }
    window.act(Action::Cancel);
    assert_eq!(window.shape(0), before);
    assert_eq!(window.standing(), Some(Standing::Fails));
    assert!(window.unsaved().is_empty());
}

#[test]
fn a_choice_made_while_a_fit_runs_is_kept_and_so_is_the_fit() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.send(Command::Do(Action::FitPiece));
    window.run_until(|state| state.evaluator().fit_progress().is_some());
    let fit = window.hold_back();
    window.set_limit(3.0);
    window.run_until(|_| false);
    window.finish(fit);
    window.settle();
    assert_eq!(window.state.rule().limit_mm, 3.0);
    assert_eq!(window.standing(), Some(Standing::Passes));
}

#[test]
fn quit_waits_for_a_write_and_escape_does_not_drop_it() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.act(Action::FitPiece);
    window.send(Command::Write(Writing::Piece(files.piece("sleeve.glb")), files.path("out.glb")));
    window.send(Command::Do(Action::Cancel));
    assert!(!window.state.may_close());
    assert!(!files.path("out.glb").exists());

    window.settle();
    assert!(files.path("out.glb").exists() && window.has_notice("Wrote"));
    assert_eq!(window.state.quitting, Quitting::Closing);
}

#[test]
fn a_write_that_fails_keeps_the_window_open_to_say_so() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.act(Action::FitPiece);
    let under_a_file = files.path("limb.glb/review.muslin");
    window.send_and_settle(Command::Write(
        Writing::Review { then: Some(Leaving::ToQuit) },
        under_a_file,
    ));
    assert_eq!(window.state.quitting, Quitting::No);
    assert!(window.has_notice("review.muslin"));
    assert_eq!(window.unsaved(), ["sleeve: its fit on limb"]);
}

#[test]
fn a_change_made_while_the_review_is_being_saved_is_still_unsaved() {
    let files = Files::new();
    let mut window = ByHand::with_sleeve(&files);
    window.send(Command::Write(Writing::Review { then: None }, files.path("a.muslin")));
    window.set_limit(3.0);
    window.settle();
    assert_eq!(window.unsaved().len(), 1);
    window.act(Action::Undo);
    assert!(window.unsaved().is_empty());
}
