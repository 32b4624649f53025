use muslin::glam::Vec2;

use super::*;

#[test]
fn the_timeline_scrubs_and_the_keys_step() {
    let files = Files::new();
    let mut window = files.open();
    window.pick("Clip", "bend");
    window.hold(window.along("Timeline", 0.1));
    window.harness.hover_at(window.along("Timeline", 0.6));
    window.release(window.along("Timeline", 0.6));
    window.expect("frame 9 of 15");
    let body = window.scene().outfit.body().clone();
    assert_eq!(window.scene().pose, body.clips()[0].pose(body.skeleton(), 9));

    for (key, frame) in [(Key::ArrowLeft, 8), (Key::End, 15), (Key::ArrowRight, 0)] {
        window.key(key);
        window.expect(&format!("frame {frame} of 15"));
    }
}

#[test]
fn a_clip_that_does_not_loop_plays_to_its_end_and_the_window_then_rests() {
    let files = Files::new();
    let mut window = files.open();
    window.click("Loop");
    window.key(Key::Space);
    window.wait_until(|window| window.shows("frame 15 of 15"));
    window.settle();
    window.harness.remove_cursor();
    window.harness.run();
    let viewport = &window.harness.output().viewport_output[&egui::ViewportId::ROOT];
    assert_eq!(
        viewport.repaint_delay,
        std::time::Duration::MAX,
        "an idle window asked for a frame"
    );
}

#[test]
fn next_spot_seeks_its_frame_and_puts_it_in_the_middle_facing_the_camera() {
    let files = Files::new();
    let mut window = files.open();
    let report =
        muslin::check::check(&window.scene().outfit, &Default::default(), &Default::default())
            .unwrap();
    window.click("Next spot");

    let scene = window.scene();
    let spot = &report.spots[0];
    window.expect(&format!("frame {} of", spot.frame));
    let middle = muslin::glam::Vec3::from(spot.view.as_ref().unwrap().target);
    assert!(scene.camera.project(middle, 1.0).unwrap().length() < 0.01);
    let outward = Vec2::new(middle.x, middle.z).normalize();
    assert!(Vec2::new(scene.camera.yaw.sin(), scene.camera.yaw.cos()).dot(outward) > 0.5);
    assert!(!scene.marks.is_empty());
}

#[test]
fn a_click_gives_a_point_s_depth_and_both_sets_of_weights() {
    let files = Files::new();
    let mut window = files.open();
    window.key(Key::Num1);
    window.harness.get_by_label("Viewport").click();
    window.settle();
    window.expect("Fault, 9.0 mm deep");
    window.expect("Skin weight on upper: 0.50");
    window.expect("Cloth weight on upper: 0.50");
}

#[test]
fn accepting_every_spot_passes_the_piece() {
    let files = Files::new();
    let mut window = files.open();
    for _ in 0..8 {
        if window.shows("Fails") {
            window.harness.query_all_by_label_contains("Spot: ").next().unwrap().click();
            window.settle();
            window.key(Key::A);
        }
    }
    window.expect("Passes, with");
}

#[test]
fn the_view_s_keys_change_what_is_drawn() {
    let files = Files::new();
    let mut window = files.open();
    window.press(Modifiers::ALT, Key::Z);
    window.press(Modifiers::SHIFT, Key::Z);
    [Key::L, Key::Num5, Key::H].into_iter().for_each(|key| window.key(key));
    let scene = window.scene();
    assert!(
        scene.style.x_ray
            && scene.style.wireframe
            && scene.style.loud_skin
            && scene.camera.orthographic
    );
    assert_eq!((scene.hidden, scene.marks.len()), (vec![0], 0));
    window.press(Modifiers::SHIFT, Key::Questionmark);
    window.expect("Frame the selection");
}

#[test]
fn every_control_has_a_name_for_a_screen_reader() {
    let files = Files::new();
    files.open().harness.check_accessibility();
}

#[test]
fn a_key_that_cannot_act_says_why() {
    let files = Files::new();
    let mut window = Window::open([files.path("limb.glb")]);
    window.key(Key::Space);
    window.expect("This body has no clips");
}

#[test]
fn the_dressed_body_exports_but_never_over_an_input() {
    let files = Files::new();
    let mut window = files.open();
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    window.type_into("File to write", files.path("limb.glb").to_str().unwrap());
    window.expect("never written over");
    assert!(window.harness.get_by_label("Replace").accesskit_node().is_disabled());

    window.write_to(&files.path("dressed.glb"));
    let written = formats::read(files.path("dressed.glb")).unwrap();
    assert!(written.meshes.iter().any(|mesh| mesh.name == "sleeve") && written.clips.len() == 1);
}

mod opengl {
    use super::*;

    #[test]
    #[ignore = "needs OpenGL"]
    fn a_sheet_exports_from_the_window() {
        let files = Files::new();
        let mut window = files.open();
        window.press(Modifiers::COMMAND, Key::E);
        window.type_into("Distances", "6");
        window.write_to(&files.path("sheet.png"));
        window.expect("Wrote");
        let sheet = image::open(files.path("sheet.png")).unwrap();
        assert!(sheet.width() > 1000 && sheet.height() > 500);
    }
}

#[test]
fn a_tick_says_which_mesh_a_piece_replaces_and_a_saved_review_keeps_it() {
    let files = Files::new();
    // The meshes go on bones that reach high enough to tell the body from the piece.
    files.write("modular.glb", &Model { meshes: crate::check::modular::body().meshes, ..body() });
    files.write("slim.glb", &crate::check::modular::slim());
    let mut window = Window::open([files.path("modular.glb"), files.path("slim.glb")]);
    window.expect("It seems made to replace Knee");
    window.harness.get_by_label("REPLACES").click();
    window.settle();
    window.click_on(Role::CheckBox, "Knee");
    window.expect("Passes");
    assert_eq!(window.scene().outfit.body().meshes().len(), 2);

    let review = files.path("review.muslin");
    window.press(Modifiers::COMMAND, Key::S);
    window.write_to(&review);
    assert_eq!(crate::support::muslin(&[&"check", &review]).code, 0);
}
