//! The spot's card, the brush, posing by hand and the overview of clips.

use egui::vec2;

use super::*;

/// The limb in a sleeve that is loose but for one dent, which its skin is 6 mm through.
fn dented() -> Files {
    let files = Files::new();
    files.write("sleeve.glb", &rigged("sleeve", &limb::dented(0.006)));
    files
}

fn furthest_apart(before: &[Vec3], after: &[Vec3]) -> f32 {
    before.iter().zip(after).map(|(old, new)| old.distance(*new)).fold(0.0, f32::max)
}

#[test]
fn a_spots_card_cures_it_in_one_click_which_is_one_step_to_undo() {
    let files = dented();
    let mut window = files.open();
    let before = window.points_of(0);
    for (remedy, moves_cloth) in [("Push out here", true), ("Hide this skin", false)] {
        window.expect("Fails");
        window.key(Key::ArrowDown);
        window.click(remedy);
        window.expect("Passes");
        assert!(!window.shows(remedy), "the card outlives its spot");
        assert_eq!(furthest_apart(&before, &window.points_of(0)) > 0.006, moves_cloth);
        window.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(window.points_of(0), before);
    }
}

#[test]
fn a_drag_on_the_piece_brushes_both_sides_and_one_beside_it_orbits() {
    let files = dented();
    let mut window = files.open();
    window.key(Key::Num3);
    window.key(Key::D);
    let before = window.points_of(0);
    let camera = window.scene().camera;
    window.drag(window.place_of(Vec3::new(0.17, 1.1, 0.0)), vec2(0.0, 20.0));
    assert_eq!(window.scene().camera, camera);
    let moved =
        before.iter().zip(window.points_of(0)).filter(|(old, new)| old.distance(*new) > 0.002);
    let moved: Vec<Vec3> = moved.map(|(old, _)| *old).collect();
    assert!(moved.iter().all(|at| (at.y - 1.07).abs() < 0.15 && at.x.abs() > 0.1), "{moved:?}");
    assert!(moved.iter().any(|at| at.x > 0.0) && moved.iter().any(|at| at.x < 0.0), "{moved:?}");
    window.expect("Clear 1 stroke");

    window.drag(window.place_of(Vec3::new(0.0, 1.1, 0.6)), vec2(30.0, 0.0));
    assert_ne!(window.scene().camera, camera);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.points_of(0), before);
}

#[test]
fn a_stroke_outlives_a_mesh_that_is_exported_again_with_other_vertices() {
    let files = dented();
    let mut window = files.open();
    window.key(Key::Num3);
    window.key(Key::D);
    window.drag(window.place_of(Vec3::new(0.17, 1.1, 0.0)), vec2(0.0, 6.0));
    let count = window.points_of(0).len();
    files.write("sleeve.glb", &rigged("sleeve", &Shape::tube([0.4, 1.4], [31, 36], |_, _| 0.17)));
    window.key(Key::F5);
    let points = window.points_of(0);
    let widest = points.iter().max_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
    assert!(points.len() > count && widest.x > 0.174 && (widest.y - 1.09).abs() < 0.05, "{widest}");
}

#[test]
fn the_fit_leaves_pinned_cloth_alone() {
    let files = dented();
    let mut window = files.open();
    window.key(Key::ArrowDown);
    window.key(Key::D);
    window.click("Pin");
    window.set("Strength", 1.0);
    window.set("Radius", 200.0);
    let before = window.points_of(0);
    let dent =
        (0..before.len()).find(|&point| before[point].with_y(0.0).length() < limb::RADIUS).unwrap();
    window.drag(window.place_of(before[dent]), vec2(2.0, 0.0));
    window.click("Fit piece");
    assert!(window.points_of(0)[dent].distance(before[dent]) < 0.0005);
    window.click("Clear 1 stroke");
    assert!(window.points_of(0)[dent].distance(before[dent]) > 0.002);
}

#[test]
fn a_pose_made_by_hand_is_checked_live_and_counts_once_it_is_kept() {
    let files = Files::new();
    // The sleeve lags behind the limb, and has room for the clip's bend and no more.
    let sleeve = limb::sleeve(|_, _| 0.012);
    let bones = body().skeleton;
    files.write("sleeve.glb", &sleeve.model("sleeve", &bones, limb::blended(3.0)));
    files.write(
        "moves.glb",
        &Model { meshes: Vec::new(), clips: vec![limb::bend("bend", 1.0)], ..body() },
    );
    let mut window = files.open();
    assert!(window.shows("Passes") && !window.shows("Fails"));
    window.key(Key::P);
    window.pick("Joint", "upper");
    let before = window.scene().pose;
    window.drag(window.harness.get_by_label("Turn handle, ahead").rect().center(), vec2(6.0, 6.0));
    assert_ne!(window.scene().pose, before);
    window.click("Reset the pose");
    window.set("Lean", 1.0);
    window.expect("In this pose  ·  Passes");
    assert!(!window.shows("not checked"));
    window.set("Lean", 40.0);
    window.expect("In this pose  ·  Fails");
    window.expect("Passes");

    window.click("Keep the pose");
    window.expect("Strip of Pose 1: fails");
    window.press(Modifiers::COMMAND, Key::S);
    window.write_to(&files.path("posed.muslin"));
    let run = crate::support::muslin(&[&"check", &files.path("posed.muslin")]);
    assert!(run.code == 1 && run.stdout.contains("Pose 1"), "{run:?}");

    window.click_on(Role::CheckBox, "Excuse Pose 1 in the overview");
    window.expect("Strip of Pose 1: excused");
    assert!(!window.shows("Fails"));
}

#[test]
fn a_click_on_a_strip_seeks_that_frame() {
    let mut window = Files::new().open();
    let strip = window.harness.get_by_label("Strip of bend: fails").rect();
    for (share, frame) in [(0.85, "frame 13 of 15"), (0.44, "frame 0 of 15")] {
        window.hold(strip.lerp_inside([share, 0.5]));
        window.release(strip.lerp_inside([share, 0.5]));
        window.expect(frame);
    }
}

#[test]
fn escape_closes_a_list() {
    let mut window = Files::new().open();
    window.click_on(Role::ComboBox, "Clip");
    window.expect("Rest pose");
    assert!(window.harness.ctx.any_popup_open());
    window.key(Key::Escape);
    assert!(!window.harness.ctx.any_popup_open());
}

#[test]
fn the_rule_is_edited_in_its_dialog() {
    let mut window = Files::new().open();
    window.expect("Strip of bend: fails");
    window.choose_in_menu("Edit", "The rule…");
    window.type_into("Excused", "be*,");
    window.click("Done");
    window.expect("Strip of bend: excused");
}
