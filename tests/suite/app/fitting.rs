use super::*;

#[test]
fn a_fit_cures_the_piece_can_be_compared_saved_and_undone() {
    let files = Files::new();
    let source = std::fs::read(files.path("sleeve.glb")).unwrap();
    let mut window = files.open();
    let vertices = |window: &Window| {
        muslin::pose::vertices(&window.scene().outfit.pieces()[0].meshes()[0], &window.scene().pose)
    };
    let before = vertices(&window);
    window.click("Fit piece");
    window.expect("Passes");

    window.click("Movement");
    let heat = window.scene().heat[0].1.concat();
    let moves: Vec<f32> =
        before.iter().zip(vertices(&window)).map(|(old, new)| old.distance(new)).collect();
    let most = moves.iter().copied().fold(0.0, f32::max);
    assert!(most > 0.005 && heat.len() == moves.len());
    assert!(heat.iter().zip(moves).all(|(share, moved)| (share - moved / most).abs() < 0.02));
    window.click("Side by side");
    window.expect("Before  ·  Fails");
    window.expect("After  ·  Passes");

    window.click("Save GLB…");
    window.click("Write");
    let saved = formats::Inputs::new(files.path("limb.glb")).load_unsplit().unwrap().outfit;
    let saved = muslin::outfit::Piece::new(
        saved.body(),
        formats::read(files.path("fitted/sleeve.glb")).unwrap(),
    )
    .unwrap();
    let shown = window.scene().outfit.pieces()[0].clone();
    assert!(
        saved
            .surface()
            .points()
            .iter()
            .zip(shown.surface().points())
            .all(|(a, b)| a.distance(*b) < 1e-4)
    );
    assert!(saved.wear.mask.is_some());
    assert_eq!(std::fs::read(files.path("sleeve.glb")).unwrap(), source);

    window.press(Modifiers::COMMAND, Key::Z);
    window.expect("Fails");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.expect("After  ·  Passes");
}

#[test]
fn fitting_as_drawn_hides_the_skin_and_leaves_the_cloth() {
    let files = Files::new();
    let mut window = files.open();
    let before = window.scene().outfit;
    window.click("Fit as drawn");
    window.expect("Passes");
    let after = window.scene().outfit;
    let [old, new] = [&before, &after].map(|outfit| outfit.pieces()[0].surface().points());
    assert!(old.iter().zip(new).all(|(old, new)| old.distance(*new) < 0.001));
    assert!(after.drawn_triangle_count() < before.drawn_triangle_count());
}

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
    window.expect("sleeve: its fit on limb");

    // Enter presses the button that loses nothing.
    window.key(Key::Enter);
    window.expect("File to write");
}
