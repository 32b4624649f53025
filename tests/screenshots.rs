//! Regenerates `screenshots/` from the demo:
//! `cargo run --release --features screenshots --example screenshots`.
//! Name some of the pictures, such as `window`, to make only those. `MUSLIN_DEMO` names a folder
//! in which the built demo wardrobe is kept between runs.

#[path = "suite/app/driver.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod driver;

use std::path::{Path, PathBuf};

use driver::Window;
use egui::{Key, Modifiers};
use muslin::wardrobe::Wardrobe;

/// Each sheet's file, and the arguments of `muslin sheet` after the demo wardrobe's folder.
const SHEETS: [(&str, &str); 4] = [
    (
        "wrinkles",
        "--body human --wear shirt --compare-wrinkles --no-check --clip attack_one_handed --frame 7 --aim RightLowerArm --span 0.6 --size 800",
    ),
    ("sheet", "--look scientist --clip walk_loop --frame 8 --size 800"),
    (
        "line-up",
        "--look scientist --line-up --clip idle_loop --frame 0 --distance 2.2,5 --size 720 --no-marks",
    ),
    ("hair", "--body human --hair-styles --distance 5 --size 720"),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    // Sheets are made by this same program, standing in for `muslin`.
    if wanted.first().is_some_and(|first| first == "sheet")
        && wanted.iter().any(|word| word == "--out")
    {
        std::process::exit(i32::from(muslin::cli::run() != std::process::ExitCode::SUCCESS));
    }
    let wants = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    let scratch = tempfile::TempDir::new().unwrap();
    let wardrobe = std::cell::LazyCell::new(|| built_wardrobe(scratch.path()));

    if wants("window") {
        let mut window = Window::demo();
        (0..8).for_each(|_| window.key(Key::ArrowRight));
        window.click("Depth");
        save(&mut window, "window");
    }
    if wants("fit") {
        let mut window = Window::demo();
        window.click("Fit piece");
        window.press(Modifiers::SHIFT, Key::B);
        window.key(Key::V);
        save(&mut window, "fit");
    }
    if wants("spot") || wants("brush") {
        let mut window = Window::small::<&str>([]);
        window.key(Key::ArrowDown);
        save(&mut window, "spot");
        let spot = window.place_of(window.scene().camera.target);
        window.key(Key::Escape);
        window.key(Key::D);
        window.hold(spot);
        window.harness.hover_at(spot + egui::vec2(0.0, 40.0));
        window.settle();
        save_as_it_is(&mut window, "brush");
    }
    if wants("grid") {
        save(&mut Window::open([&*wardrobe]), "grid");
    }
    for (name, arguments) in SHEETS.into_iter().filter(|sheet| wants(sheet.0)) {
        let mut muslin = std::process::Command::new(std::env::current_exe().unwrap());
        muslin
            .arg("sheet")
            .arg(&*wardrobe)
            .args(arguments.split(' '))
            .arg("--out")
            .arg(path_of(name));
        assert!(muslin.status().unwrap().success());
    }
}

fn built_wardrobe(scratch: &Path) -> PathBuf {
    let folder =
        std::env::var_os("MUSLIN_DEMO").map_or_else(|| scratch.join("wardrobe"), PathBuf::from);
    if !folder.exists() {
        muslin::demo::write_wardrobe(&folder).unwrap();
    }
    let wardrobe = Wardrobe::open(&folder).unwrap();
    wardrobe.build(&Default::default(), &Default::default()).unwrap();
    folder
}

fn path_of(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("screenshots/{name}.png"))
}

fn save(window: &mut Window, name: &str) {
    window.harness.remove_cursor();
    window.settle();
    save_as_it_is(window, name);
}

fn save_as_it_is(window: &mut Window, name: &str) {
    let picture = image::DynamicImage::from(window.harness.render().unwrap());
    picture.into_rgb8().save(path_of(name)).unwrap();
    println!("{}", path_of(name).display());
}
