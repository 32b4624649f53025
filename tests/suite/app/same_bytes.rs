//! The window, the commands and the build make the same file from the same inputs.

use std::fs;

use super::sliders::human_and_recipe;
use super::*;
use crate::support::muslin;

impl Window {
    /// The file that Save GLB writes for the selected piece.
    fn saved_piece(&mut self, files: &Files) -> Vec<u8> {
        let path = files.path("from the window.glb");
        self.click("Save GLB…");
        self.write_to(&path);
        let bytes = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        bytes
    }
}

#[test]
fn a_brought_piece_is_the_same_from_the_window_from_fit_and_from_its_review() {
    let files = Files::new();
    let mut window = files.open();
    window.click("Fit piece");
    let from_window = window.saved_piece(&files);

    let [limb, sleeve, moves, out] =
        ["limb.glb", "sleeve.glb", "moves.glb", "out"].map(|name| files.path(name));
    let run = muslin(&[&"fit", &limb, &sleeve, &"--clip-file", &moves, &"--out", &out]);
    assert_eq!(run.code, 0, "{run:?}");
    assert!(fs::read(out.join("sleeve.glb")).unwrap() == from_window);

    let review = files.path("look.muslin");
    window.press(Modifiers::COMMAND, Key::S);
    window.write_to(&review);
    assert_eq!(muslin(&[&"check", &review]).code, 0);
    let run = muslin(&[&"fit", &review, &"--out", &files.path("again")]);
    assert_eq!(run.code, 0, "{run:?}");
    assert!(fs::read(files.path("again/sleeve.glb")).unwrap() == from_window);
}

#[test]
fn a_recipe_is_the_same_from_the_window_and_from_grow_though_its_clips_came_later() {
    let files = human_and_recipe();
    let mut human =
        formats::read_bytes("human", &muslin::demo::body_glb("human").unwrap()).unwrap();
    human.clips.retain(|clip| clip.name == "crouch_loop");
    files.write("human.glb", &Model { clips: Vec::new(), ..human.clone() });
    files.write("moves.glb", &Model { meshes: Vec::new(), ..human });
    let [human, slacks, moves, out] =
        ["human.glb", "slacks.toml", "moves.glb", "out"].map(|name| files.path(name));
    let mut window = Window::open([&human, &slacks]);
    window.set("ease", 1.0);
    let at_rest = window.saved_piece(&files);
    window.drop_file(moves.clone());
    let from_window = window.saved_piece(&files);
    assert!(from_window != at_rest);

    let run = muslin(&[
        &"grow",
        &human,
        &slacks,
        &"--clip-file",
        &moves,
        &"--set",
        &"ease=1",
        &"--out",
        &out,
    ]);
    assert!(run.code < 2, "{run:?}");
    assert!(fs::read(out.join("slacks.glb")).unwrap() == from_window);
}

#[test]
fn what_a_slider_settles_to_in_a_wardrobe_is_what_the_build_writes() {
    let files = human_and_recipe();
    let copy = |from: &str, to: &str| {
        formats::write_atomic(files.path(to), &fs::read(files.path(from)).unwrap()).unwrap();
    };
    copy("human.glb", "w/bodies/human.glb");
    copy("slacks.toml", "w/pieces/legs/slacks.toml");
    // The build fits the trousers over the shirt, though the window will show them alone.
    let shirt = muslin::kit::Recipe::built_in("shirt").unwrap().to_toml();
    formats::write_atomic(files.path("w/pieces/chest/shirt.toml"), shirt.as_bytes()).unwrap();

    let mut window = Window::open([files.path("w")]);
    window.drop_file(files.path("w/pieces/legs/slacks.toml"));
    window.set("ease", 12.0);
    let from_window = window.saved_piece(&files);
    window.click("Save");
    drop(window);

    let run = muslin(&[&"build", &files.path("w")]);
    assert!(run.code < 2, "{run:?}");
    assert!(fs::read(files.path("w/fitted/human/legs/slacks.glb")).unwrap() == from_window);
}

#[test]
fn a_wardrobe_s_mesh_is_the_same_from_the_window_and_from_the_build() {
    let files = super::wardrobe::wardrobe();
    fs::write(files.path("w/pieces/chest/sleeve.toml"), "cap = 30\nexempt_bones = [\"tip\"]")
        .unwrap();
    let mut window = Window::open([files.path("w")]);
    window.drop_file(files.path("w/pieces/chest/sleeve.glb"));
    let from_window = window.saved_piece(&files);
    drop(window);
    assert_eq!(muslin(&[&"build", &files.path("w")]).code, 0);
    assert!(fs::read(files.path("w/fitted/limb/chest/sleeve.glb")).unwrap() == from_window);
}
