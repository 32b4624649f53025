//! One level at a time on a sheet and in the window, under a verdict on them all.

use muslin::Progress;
use muslin::render::sheet::{Options, Sheet, Subject};

use super::*;
use crate::app::driver::Window;
use crate::shapes::wearing;

#[test]
fn a_sheet_draws_the_level_that_fails() {
    let outfit = wearing(limb::body(), [shirt()]);
    let subject = Subject::checked(outfit, &Default::default(), &Progress::default()).unwrap();
    let sheet = Sheet::review(&subject, &Options::default()).unwrap();
    let labels = sheet.labels().join("\n");
    let triangles = limb::body().triangle_count() + tight().triangles.len();
    for words in ["LOD 1 drawn", "Fails at LOD 1", &format!("{triangles} triangles")] {
        assert!(labels.contains(words), "{labels}");
    }
}

#[test]
fn the_window_shows_the_level_that_is_picked_and_judges_them_all() {
    let folder = limb_and_shirt();
    folder.model("limb.glb", &limb::body());
    assert!(!Window::open([folder.path("limb.glb")]).shows("Detail"));

    let mut window = Window::open(["limb.glb", "shirt.glb"].map(|file| folder.path(file)));
    let drawn = |window: &Window| -> Vec<String> {
        window.scene().outfit.pieces()[0].meshes().iter().map(|mesh| mesh.name.clone()).collect()
    };
    assert_eq!(drawn(&window), ["Shirt_LOD0"]);
    assert!(window.shows("Fails at LOD 1") && window.scene().marks.is_empty());
    window.pick("Detail", "LOD 1");
    assert_eq!(drawn(&window), ["Shirt_LOD1"]);
    assert!(!window.scene().marks.is_empty());
    window.click("Fit all");
    assert!(window.shows("Passes at every level"));
}
