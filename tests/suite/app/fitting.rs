use super::*;

#[test]
fn with_only_the_mask_stage_on_nothing_moves() {
    let files = Files::new();
    let mut window = files.open();
    let before = window.scene().outfit;
    for label in ["STAGES", "Enclose", "Weigh", "Solve"] {
        window.harness.get_by_label(label).click();
        window.settle();
    }
    window.click("Fit piece");
    let after = window.scene().outfit;
    assert_eq!(after.pieces()[0].surface().points(), before.pieces()[0].surface().points());
    assert!(after.drawn_triangle_count() < before.drawn_triangle_count());
}

#[test]
fn a_cancelled_fit_changes_nothing() {
    let files = Files::new();
    let mut window = files.open();
    let before = window.scene().outfit;
    // Both keys arrive in one frame, so the fit cannot have ended between them.
    let press = |key, modifiers| egui::Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    };
    window
        .harness
        .input_mut()
        .events
        .extend([press(Key::F, Modifiers::COMMAND), press(Key::Escape, Modifiers::NONE)]);
    window.settle();
    assert!(Arc::ptr_eq(&before, &window.scene().outfit));
}

#[test]
fn quitting_asks_about_a_fit_that_is_not_saved() {
    let files = Files::new();
    let mut window = files.open();
    window.click("Fit piece");
    let root = window.harness.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
    root.events.push(egui::ViewportEvent::Close);
    window.harness.step();
    let commands = &window.harness.output().viewport_output[&egui::ViewportId::ROOT].commands;
    assert!(commands.contains(&egui::ViewportCommand::CancelClose));
    window.harness.input_mut().viewports.values_mut().for_each(|viewport| viewport.events.clear());
    window.settle();
    window.expect("sleeve: its new shape");
}
