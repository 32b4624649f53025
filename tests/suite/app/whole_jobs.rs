//! Whole jobs, done in a window of 1280 by 720.

use egui::vec2;
use muslin::wardrobe::{Verdict, Wardrobe};

use super::*;
use crate::support::{corpus, muslin};

impl Window {
    /// Clicks a button that must be wholly in sight, with no scrolling.
    fn click_in_sight(&mut self, label: &str) {
        let button = self.harness.get_by_role_and_label(Role::Button, label).rect();
        assert!(self.harness.ctx.content_rect().contains_rect(button), "{label} is at {button}");
        self.hold(button.center());
        self.release(button.center());
    }
}

#[test]
#[ignore = "needs the corpus and OpenGL"]
fn an_outfit_goes_from_its_files_to_a_report() {
    let out = TempDir::new().unwrap();
    let files = [
        "body/Superhero_Female_FullBody.gltf",
        "outfits/Female_Ranger_Feet.gltf",
        "clips/UAL1_13clips.glb",
    ];
    let mut window = Window::small(files.map(|file| corpus(&format!("quaternius/{file}"))));
    window.expect("Fails");

    // Without the solve the boots hold the calves at rest, but not in a run.
    window.harness.get_by_label("STAGES").click();
    window.settle();
    window.click_on(Role::CheckBox, "Solve");
    window.click_in_sight("Fit piece");
    let fitted = window.points_of(0);
    window.expect("Fails");
    window.click_in_sight("Brush");
    let mut strokes = 0;
    while window.shows("Fails") {
        strokes += 1;
        assert!(strokes <= 8, "the brush does not cure it:\n{:#?}", window.harness.root());
        window.key(Key::Escape);
        window.key(Key::ArrowDown);
        window.drag(window.place_of(window.scene().camera.target), vec2(8.0, 0.0));
    }
    let brushed = window.points_of(0);
    assert_ne!(brushed, fitted);

    // The knee is above the boot, so only a stroke could hide it.
    window.key(Key::Escape);
    window.pick("Clip", "Rest pose");
    window.key(Key::Num1);
    window.key(Key::F);
    // The brush comes before the eye of the same name in the Worn list.
    window.harness.get_all_by_label("Hide skin").next().unwrap().click();
    window.settle();
    let covered = |window: &Window| window.scene().outfit.pieces()[0].wear.mask.clone().unwrap();
    let mask = covered(&window);
    let cuff = *brushed.iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    let skin = window.scene().outfit.body().surface().points().to_vec();
    let under_cuff =
        skin.into_iter().min_by(|a, b| a.distance(cuff).total_cmp(&b.distance(cuff))).unwrap();
    window.drag(window.place_of(under_cuff), vec2(0.0, 8.0));
    let hidden = covered(&window);
    assert_ne!(hidden, mask);

    window.key(Key::N);
    window.type_into("Text of the note", "Cuff <b>hides</b> the knee");
    window.type_into("Your name", "Ada");
    window.click_in_sight("Pin it");
    let review = out.path().join("boots.muslin");
    window.click_in_sight("Save review");
    window.write_to(&review);
    drop(window);

    let mut window = Window::small([&review]);
    assert_eq!((window.points_of(0), covered(&window)), (brushed, hidden));
    window.click_in_sight("Fit piece");
    let refitted = window.points_of(0);
    window.click_in_sight("Brush");
    window.click_in_sight(&format!("Clear {} strokes", strokes + 1));
    assert_ne!(window.points_of(0), refitted, "the strokes did nothing over the new fit");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.points_of(0), refitted);

    let report = out.path().join("boots.html");
    window.click_in_sight("Report…");
    window.write_to(&report);
    let page = std::fs::read_to_string(report).unwrap();
    for part in [
        "Cuff &lt;b&gt;hides&lt;/b&gt; the knee",
        "Ada, 2",
        "Before fitting",
        "Sprint",
        "data:image/jpeg",
    ] {
        assert!(page.contains(part), "the report lacks {part}");
    }
}

#[test]
fn loose_files_become_a_wardrobe_in_which_a_piece_is_corrected_for_one_body_and_approved() {
    let files = Files::new();
    files.write(
        "thin.glb",
        &rigged("thin", &Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| 0.145)),
    );
    let root = files.path("cast");
    let mut window =
        Window::small(["moves.glb", "sleeve.glb", "limb.glb"].map(|name| files.path(name)));
    window.pick("Slot of the piece", "forearm");
    window.choose_in_menu("Wardrobe", "New wardrobe…");
    window.write_to(&root);
    window.drop_file(files.path("thin.glb"));
    window.choose_in_menu("Wardrobe", "Add the open files");
    window.choose_in_menu("Wardrobe", "Build");
    if !window.shows("sleeve on thin") {
        window.key(Key::G);
    }
    let built = |body: &str| {
        let wardrobe = Wardrobe::open(&root).unwrap();
        std::fs::read(
            wardrobe.fitted_path(wardrobe.body(body).unwrap(), wardrobe.piece("sleeve").unwrap()),
        )
        .unwrap()
    };
    let first = ["limb", "thin"].map(built);

    window.type_into("Filter", "thin");
    assert!(!window.shows("sleeve on limb"));
    window.click_in_sight("sleeve on thin: unreviewed");
    window.key(Key::Num3);
    window.click_in_sight("Brush");
    window.drag(window.place_of(Vec3::new(0.16, 1.2, 0.0)), vec2(0.0, 10.0));
    let brushed = window.points_of(0);
    window.click_in_sight("Save for this body");
    window.choose_in_menu("Wardrobe", "Save the outfit as a look…");
    window.type_into("Name of the look", "warm");
    window.click_in_sight("Save the look");
    window.choose_in_menu("Wardrobe", "Build");
    assert!(built("limb") == first[0] && built("thin") != first[1]);
    assert!(
        brushed.iter().zip(window.points_of(0)).all(|(shown, built)| shown.distance(built) < 1e-4)
    );

    window.key(Key::G);
    window.type_into("Filter", "sleeve");
    window.click_in_sight("sleeve on limb: unreviewed");
    window.key(Key::Y);
    window.key(Key::Y);
    window.expect("That was the last one");
    let wardrobe = Wardrobe::open(&root).unwrap();
    let verdicts: Vec<_> = wardrobe.grid().unwrap().iter().map(|cell| cell.verdict).collect();
    assert_eq!(verdicts, [Some(Verdict::Approved); 2]);
    assert_eq!(wardrobe.look("warm").unwrap().wears, ["sleeve"]);
    assert_eq!(muslin(&[&"build", &root, &"--gate-only"]).code, 0);
}
