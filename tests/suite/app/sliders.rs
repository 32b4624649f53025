use muslin::kit::{Recipe, Tailor};

use super::*;

/// The demo human with one clip, which is quick to fit to, and a recipe of the user's own.
pub(super) fn human_and_recipe() -> Files {
    let files = Files(TempDir::new().unwrap());
    let mut human =
        formats::read_bytes("human", &muslin::demo::body_glb("human").unwrap()).unwrap();
    human.clips.retain(|clip| clip.name == "hit");
    files.write("human.glb", &human);
    let text = format!("# Keep me.\n{}", Recipe::built_in("trousers").unwrap().to_toml());
    std::fs::write(files.path("slacks.toml"), text).unwrap();
    files
}

fn open(files: &Files) -> Window {
    Window::open([files.path("human.glb"), files.path("slacks.toml")])
}

fn shape(window: &Window) -> Vec<Vec3> {
    window.scene().outfit.pieces()[0].surface().points().to_vec()
}

fn saved_ease(files: &Files, body: Option<&str>) -> f32 {
    Recipe::read(&files.path("slacks.toml")).unwrap().value("ease", body).unwrap()
}

#[test]
fn a_drag_regrows_at_once_fits_on_release_and_is_one_step_to_undo() {
    let files = human_and_recipe();
    let mut window = open(&files);
    let first = shape(&window);
    let ease = window.value_of("ease");

    window.hold(window.along("ease", 0.5));
    for share in [0.6, 0.7, 0.8] {
        let before = shape(&window);
        window.harness.hover_at(window.along("ease", share));
        window.wait_until(|window| !window.harness.state().is_busy() && shape(window) != before);
        assert!(window.harness.state().has_curve());
        window.expect("not yet fitted");
    }
    window.release(window.along("ease", 0.8));
    assert!(!window.shows("not yet fitted"));

    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.value_of("ease"), shape(&window)), (ease, first));
}

#[test]
fn sliders_save_to_the_recipe_for_all_bodies_or_one_and_keep_its_comments() {
    let files = human_and_recipe();
    let mut window = open(&files);
    let first = window.value_of("ease");
    window.set("ease", 12.0);
    window.press(Modifiers::COMMAND, Key::Q);
    window.expect("slacks: its sliders");
    window.click("Close the dialog");
    window.click("Save");
    window.set("ease", 15.0);
    window.click("Save for this body");
    assert_eq!((saved_ease(&files, None), saved_ease(&files, Some("human"))), (12.0, 15.0));
    assert!(std::fs::read_to_string(files.path("slacks.toml")).unwrap().starts_with("# Keep me."));

    for expected in [12.0, first] {
        window.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(window.value_of("ease"), expected);
    }
}

#[test]
fn a_recipe_changed_on_disk_is_not_written_over_unasked() {
    let files = human_and_recipe();
    let mut window = open(&files);
    window.set("ease", 12.0);
    std::fs::write(files.path("slacks.toml"), "someone = \"else is half way through").unwrap();
    window.click("Save");
    window.expect("changed on disk");
    assert!(std::fs::read_to_string(files.path("slacks.toml")).unwrap().starts_with("someone"));
    window.click("Replace it");
    assert_eq!(saved_ease(&files, None), 12.0);
}

#[test]
fn pickers_put_pieces_and_hair_on_and_take_them_off() {
    let files = human_and_recipe();
    let mut window = open(&files);
    window.pick("Slot legs", "trousers");
    window.pick("Slot hair", "hair_bob");
    assert_eq!(window.worn(), ["trousers", "hair_bob"]);
    window.pick("Hair colour", "red");
    let colour = window.scene().outfit.pieces()[1].meshes()[0].material.base_colour;
    assert_eq!(colour.truncate(), muslin::outfit::HairColour::Red.linear());
    window.pick("Slot legs", "none");
    window.pick("Body", "dwarf");
    assert_eq!(
        (window.scene().outfit.body().name(), window.worn()),
        ("dwarf", vec!["hair_bob".to_owned()])
    );
}

#[test]
fn a_mesh_and_a_recipe_of_one_name_stay_two_pieces() {
    let files = human_and_recipe();
    let body = muslin::demo::body("human").unwrap();
    let shirt = Tailor::new(&body).unwrap().grow(&Recipe::built_in("shirt").unwrap(), &[]).unwrap();
    files.write("slacks.glb", &shirt);
    let window =
        Window::open(["human.glb", "slacks.glb", "slacks.toml"].map(|name| files.path(name)));
    let outfit = window.scene().outfit;
    assert_eq!(outfit.pieces().len(), 2);
    assert_eq!(outfit.pieces()[0].model().triangle_count(), shirt.triangle_count());
    assert_eq!(outfit.pieces()[1].wear.places[0].slot, "legs");
    assert!(!window.shows("No verdict"));
}

#[test]
fn the_layer_that_is_picked_is_the_layer_in_the_saved_file() {
    let files = human_and_recipe();
    let body = muslin::demo::body("human").unwrap();
    let recipe = Recipe::built_in("trousers").unwrap();
    files.write("own.glb", &Tailor::new(&body).unwrap().grow(&recipe, &[]).unwrap());
    let mut window = Window::open([files.path("human.glb"), files.path("own.glb")]);
    window.pick("Layer of the piece", "layer 3");
    window.press(Modifiers::COMMAND, Key::G);
    window.write_to(&files.path("saved.glb"));
    let saved = formats::read(files.path("saved.glb")).unwrap();
    assert_eq!(saved.wear.places[0].to_string(), "legs/3");
}

#[test]
fn each_slider_plainly_moves_a_brought_garment_over_its_fit() {
    let files = human_and_recipe();
    let body = muslin::demo::body("human").unwrap();
    let mut recipe = Recipe::built_in("shirt").unwrap();
    ["span", "taut"].into_iter().for_each(|key| recipe.set(key, 0, None).unwrap());
    files.write("own.glb", &Tailor::new(&body).unwrap().grow(&recipe, &[]).unwrap());
    let mut window = Window::open([files.path("human.glb"), files.path("own.glb")]);
    window.click("Fit piece");
    let fitted = shape(&window);
    for slider in ["ease", "taut", "span", "wedge"] {
        window.hold(window.along(slider, 0.99));
        window.wait_until(|window| !window.harness.state().is_busy() && shape(window) != fitted);
        let moves = fitted.iter().zip(shape(&window)).map(|(old, new)| old.distance(new));
        assert!(moves.fold(0.0, f32::max) > 0.005, "{slider} does too little");
        assert!(window.scene().outfit.pieces()[0].wear.mask.is_some(), "{slider} lost the fit");
        window.release(window.along(slider, 0.99));
        window.press(Modifiers::COMMAND, Key::Z);
        assert!(shape(&window) == fitted);
    }
}

#[test]
fn a_garment_is_carried_over_from_the_body_that_is_picked() {
    let files = human_and_recipe();
    let mut dwarf =
        formats::read_bytes("dwarf", &muslin::demo::body_glb("dwarf").unwrap()).unwrap();
    dwarf.clips.clear();
    files.write("dwarf.glb", &dwarf);
    let dwarf = muslin::demo::body("dwarf").unwrap();
    let recipe = Recipe::built_in("shirt").unwrap();
    files.write("own.glb", &Tailor::new(&dwarf).unwrap().grow(&recipe, &[]).unwrap());
    let mut window = Window::open([files.path("human.glb")]);
    window.drop_file(files.path("dwarf.glb"));
    window.pick("Body", "human");
    window.drop_file(files.path("own.glb"));
    let mean_gap = |window: &Window| {
        let outfit = window.scene().outfit;
        let skin = outfit.body().surface().points();
        let gap = |at: &Vec3| skin.iter().map(|point| point.distance(*at)).fold(1.0, f32::min);
        shape(window).iter().map(gap).sum::<f32>() / shape(window).len() as f32
    };
    let as_bound = mean_gap(&window);
    window.pick("Made for", "dwarf.glb");
    assert!(mean_gap(&window) < 0.7 * as_bound, "{} against {as_bound}", mean_gap(&window));
}

#[test]
fn an_unrigged_mesh_gets_fields_that_move_it() {
    let files = human_and_recipe();
    let band = Shape::tube([1.1, 1.3], [3, 12], |_, _| 0.2);
    let vertices = band.points.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let faces = band.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    std::fs::write(files.path("band.obj"), vertices.chain(faces).collect::<String>()).unwrap();
    let mut window = Window::open([files.path("human.glb"), files.path("band.obj")]);
    let before = shape(&window);
    window.click("Place");
    window.set("move up", 50.0);
    let risen = shape(&window)[0].y - before[0].y;
    assert!((risen - 0.05).abs() < 0.003, "it rose {risen} m");

    // The piece follows a handle as far as the pointer goes.
    let middle = |window: &Window| shape(window).iter().sum::<Vec3>() / shape(window).len() as f32;
    let handle = |window: &Window, name: &str| window.harness.get_by_label(name).rect().center();
    let start = middle(&window);
    window.drag(handle(&window, "Move handle, up"), egui::vec2(0.0, -30.0));
    let followed = window.place_of(start).y - window.place_of(middle(&window)).y;
    assert!((followed - 30.0).abs() < 2.0, "it followed by {followed} points");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.value_of("move up"), 50.0);

    window.click("Scale");
    window.drag(handle(&window, "Scale handle, left"), egui::vec2(20.0, 0.0));
    assert!(window.value_of("width") > 1.1 && window.value_of("height") == 1.0);
}

mod slow {
    use super::*;

    #[test]
    #[ignore = "takes minutes"]
    fn the_demo_opens_on_a_poke_that_resetting_its_sliders_cures() {
        let mut window = Window::demo();
        assert_eq!(window.worn()[..2], ["shirt", "trousers"]);
        window.expect("Fails");
        window.expect("not yet fitted");
        window.click("Reset ease");
        window.expect("Passes");
    }
}
