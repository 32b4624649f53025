use super::*;
use crate::retarget::figure::{Figure, Names, PLAIN};

#[test]
fn loose_files_are_recognised_in_any_order_and_checked() {
    let files = Files::new();
    let window = files.open();
    let outfit = window.scene().outfit;
    assert_eq!((outfit.body().name(), outfit.body().clips().len()), ("limb", 1));
    assert_eq!(window.worn(), ["sleeve"]);
    window.expect("Fails");
}

#[test]
fn files_arrive_by_path_and_by_drop() {
    let files = Files::new();
    let mut window = Window::open([files.path("sleeve.glb")]);
    window.expect("Now drop a body");
    window.press(Modifiers::COMMAND, Key::L);
    window.type_into("Paths", &format!("\"{}\"", files.path("limb.glb").display()));
    window.click("Open");
    assert_eq!(window.worn(), ["sleeve"]);
    window.drop_file(files.path("moves.glb"));
    assert_eq!(window.scene().outfit.body().clips()[0].name, "bend");
}

#[test]
fn opening_a_body_takes_everything_off_and_undo_puts_it_back() {
    let files = Files::new();
    let mut window = files.open();
    files.write("other.glb", &body());
    window.drop_file(files.path("other.glb"));
    assert_eq!((window.scene().outfit.body().name(), window.worn().len()), ("other", 0));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.scene().outfit.body().name(), window.worn().len()), ("limb", 1));
}

#[test]
fn a_bad_file_gets_one_message_and_the_window_keeps_what_it_had() {
    let files = Files::new();
    let mut window = files.open();
    let before = window.scene();
    std::fs::write(files.path("cut.glb"), &std::fs::read(files.path("limb.glb")).unwrap()[..300])
        .unwrap();
    window.drop_file(files.path("cut.glb"));
    assert_eq!(window.harness.query_all_by_label_contains("cut.glb").count(), 1);
    assert!(Arc::ptr_eq(&before.outfit, &window.scene().outfit));
    window.click("Dismiss");
    assert!(!window.shows("cut.glb"));
}

#[test]
fn what_a_file_is_taken_for_can_be_corrected() {
    let files = Files::new();
    let mut window = files.open();
    window.pick("Use of sleeve.glb", "body");
    assert_eq!((window.scene().outfit.body().name(), window.worn().len()), ("sleeve", 0));
    window.pick("Use of limb.glb", "piece");
    assert_eq!(window.worn(), ["limb"]);

    window.pick("Use of moves.glb", "body");
    window.expect("holds no triangles");
    assert_eq!(window.scene().outfit.body().name(), "sleeve");
}

#[test]
fn a_file_saved_elsewhere_is_reloaded_with_the_camera_and_time_kept() {
    let files = Files::new();
    let mut window = files.open();
    window.key(Key::PageDown);
    window.key(Key::End);
    window.key(Key::Num3);
    let before = window.scene();

    std::fs::write(files.path("sleeve.glb"), "half written").unwrap();
    window.wait_until(|window| window.shows("sleeve.glb:"));
    assert!(Arc::ptr_eq(&before.outfit, &window.scene().outfit));

    files.write("sleeve.glb", &rigged("sleeve", &limb::sleeve(|_, _| 0.03)));
    window.wait_until(|window| window.shows("Passes"));
    assert!(!window.shows("sleeve.glb:"));
    assert_eq!((window.scene().camera, window.scene().pose), (before.camera, before.pose));
}

#[test]
fn reloading_goes_on_after_a_folder_is_deleted_and_made_again() {
    let files = Files::new();
    files.write("export/sleeve.glb", &rigged("sleeve", &limb::pinched(0.009)));
    let mut window = Window::open([files.path("limb.glb"), files.path("export/sleeve.glb")]);
    std::fs::remove_dir_all(files.path("export")).unwrap();
    window.wait_until(|window| window.shows("sleeve.glb:"));

    files.write("export/sleeve.glb", &rigged("sleeve", &limb::sleeve(|_, _| 0.03)));
    window.wait_until(|window| window.shows("Passes"));
    files.write("export/sleeve.glb", &rigged("sleeve", &limb::pinched(0.009)));
    window.wait_until(|window| window.shows("Fails"));
}

#[test]
fn a_humanoid_with_no_clips_plays_the_test_clips_until_it_gets_some() {
    let files = Files::new();
    files.write("figure.glb", &PLAIN.body());
    files.write("cuff.glb", &PLAIN.tubes("cuff", 0.01, |key| key == "lowerarm_l"));
    let mut window = Window::open([files.path("figure.glb"), files.path("cuff.glb")]);
    let clip_count = |window: &Window| window.scene().outfit.body().clips().len();
    assert_eq!(clip_count(&window), 16);

    let source = Figure { names: Names::Unreal, ..PLAIN }.marching();
    files.write("march.glb", &source);
    window.drop_file(files.path("march.glb"));
    assert_eq!(clip_count(&window), 1);
    assert!(window.shows("made for another rig, and retargeted"));

    window.click_on(Role::ComboBox, "Clip");
    window.click_on(Role::CheckBox, "Test clips");
    assert_eq!(clip_count(&window), 17);
}

#[test]
fn the_bone_map_is_shown_and_can_be_corrected() {
    let files = Files::new();
    files.write("figure.glb", &PLAIN.body());
    let mut window = Window::open([files.path("figure.glb")]);
    let chest = |window: &Window| window.scene().outfit.body().humanoid().unwrap().chest;
    assert_eq!(chest(&window), PLAIN.bone("spine_03"));
    window.click_on(Role::DisclosureTriangle, "Bones of figure.glb");
    window.pick("Bone for chest", "mixamorig:Spine1");
    assert_eq!(chest(&window), PLAIN.bone("spine_01"));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(chest(&window), PLAIN.bone("spine_03"));
}

mod corpus {
    use super::*;
    use crate::support::corpus;

    #[test]
    #[ignore = "needs the corpus"]
    fn the_ranger_s_pieces_go_to_their_slots_and_its_worst_spot_is_one_key_away() {
        let outfit =
            ["Body", "Legs", "Feet"].map(|part| format!("outfits/Female_Ranger_{part}.gltf"));
        let others =
            ["clips/UAL1_13clips.glb", "body/Superhero_Female_FullBody.gltf"].map(String::from);
        let mut window = Window::open(
            outfit.iter().chain(&others).map(|file| corpus(&format!("quaternius/{file}"))),
        );
        assert_eq!(window.scene().outfit.body().clips().len(), 13);
        window.key(Key::ArrowDown);
        assert!(window.scene().marks.len() > 250);
        window.pick("Slot legs", "none");
        assert_eq!(window.worn(), ["Female_Ranger_Body", "Female_Ranger_Feet"]);
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn a_dressed_file_is_taken_apart() {
        let window = Window::open([corpus("kaykit/Knight.glb")]);
        assert!(window.worn().iter().any(|name| name == "Knight_Helmet"));
        assert_eq!(window.scene().outfit.body().clips().len(), 76);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_what_to_do() {
    let mut muslin = std::process::Command::new(env!("CARGO_BIN_EXE_muslin"));
    let output = muslin
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install xvfb"));
}
