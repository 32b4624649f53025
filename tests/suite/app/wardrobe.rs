use muslin::wardrobe::{Verdict, Wardrobe};

use super::*;

/// The limb's files, copied into a wardrobe's folders.
pub(super) fn wardrobe() -> Files {
    let files = Files::new();
    for (from, to) in [
        ("limb.glb", "bodies/limb.glb"),
        ("moves.glb", "clips/moves.glb"),
        ("sleeve.glb", "pieces/chest/sleeve.glb"),
    ] {
        formats::write_atomic(files.path("w").join(to), &std::fs::read(files.path(from)).unwrap())
            .unwrap();
    }
    files
}

#[test]
fn the_grid_follows_a_piece_from_unbuilt_to_approved_and_back_to_stale() {
    let files = wardrobe();
    let mut window = Window::open([files.path("w")]);
    window.expect("sleeve on limb: unbuilt");
    window.click("Build");
    window.click("sleeve on limb: unreviewed");
    assert_eq!(window.worn(), ["sleeve"]);
    window.expect("Passes");

    window.type_into("Note", "too loose");
    window.click("Send back");
    let cell = Wardrobe::open(files.path("w")).unwrap().grid().unwrap().remove(0);
    assert_eq!((cell.verdict, cell.note.as_str()), (Some(Verdict::SentBack), "too loose"));
    window.click("Approve");
    window.click("Wardrobe grid");
    window.expect("sleeve on limb: approved");

    files.write("w/pieces/chest/sleeve.glb", &rigged("sleeve", &limb::sleeve(|_, _| 0.03)));
    window.wait_until(|window| window.shows("sleeve on limb: stale"));
    window.click("sleeve on limb: stale");
    assert!(window.harness.get_by_label("Approve").accesskit_node().is_disabled());
    window.click("Build this body");
    window.expect("unreviewed");
}

#[test]
fn a_failing_cell_opens_at_its_worst_spot_which_can_be_accepted() {
    let files = wardrobe();
    std::fs::write(
        files.path("w/pieces/chest/sleeve.toml"),
        "version = 1\nmask_only = true\nsheer = true\n",
    )
    .unwrap();
    let mut window = Window::open([files.path("w")]);
    window.click("Build");
    window.click("sleeve on limb: fails");

    let spot =
        Wardrobe::open(files.path("w")).unwrap().grid().unwrap().remove(0).worst_spot.unwrap();
    let scene = window.scene();
    let middle = spot.view.as_ref().unwrap().target.into();
    assert!(scene.camera.project(middle, 1.0).unwrap().length() < 0.01);
    window.click("Accept");
    assert!(std::fs::read_to_string(files.path("w/reviews.toml")).unwrap().contains(&spot.id));
}

#[test]
fn opening_a_wardrobe_asks_about_unsaved_sliders_first() {
    let own = sliders::human_and_recipe();
    let files = wardrobe();
    let mut window = Window::open([own.path("human.glb"), own.path("slacks.toml")]);
    window.set("ease", 12.0);
    window.drop_file(files.path("w"));
    window.click("Open without saving");
    window.expect("sleeve on limb");

    window.drop_file(files.path("w/pieces/chest/sleeve.glb"));
    assert_eq!(window.worn(), ["sleeve"]);
    window.drop_file(files.path("w/bodies/limb.glb"));
    assert!(window.worn().is_empty());
}
