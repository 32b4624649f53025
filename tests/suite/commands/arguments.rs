//! Arguments that must reach every file, and sizes past any real use.

use std::sync::Arc;

use muslin::glam::Vec3;
use muslin::outfit::Model;

use super::{GOBLIN, assert_refused, limb_and_sleeve};
use crate::shapes::{Shape, limb, skeleton};
use crate::wardrobe::Folder;

/// A band that is clear of the skin and of the sleeve, from this height up.
fn band(height: f32) -> Shape {
    Shape::tube([height, height + 0.2], [2, limb::SIDES], |_, _| limb::RADIUS + 0.01)
}

#[test]
fn a_piece_worn_with_the_fitted_ones_is_read_in_the_same_unit() {
    let folder = Folder::empty();
    let in_centimetres = |name: &str, mut shape: Shape| {
        let bones = skeleton(&[("lower", None, Vec3::ZERO), ("upper", Some(0), Vec3::Y * 90.0)]);
        for point in &mut shape.points {
            *point *= 100.0;
        }
        let model = shape.model(name, &bones, |at| limb::blended(0.4)(at / 100.0));
        folder.model(&format!("{name}.glb"), &model);
    };
    in_centimetres(
        "limb",
        Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| limb::RADIUS),
    );
    in_centimetres("band", band(0.1));
    // A rigged piece's bones would give its unit away, and an OBJ has none.
    let Shape { points, triangles } = limb::pinched(0.008);
    let vertices =
        points.iter().map(|&at| at * 100.0).map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let faces = triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    folder.write("sleeve.obj", vertices.chain(faces).collect::<String>());
    let run = folder.run("fit limb.glb band.glb --with sleeve.obj --unit cm --out out --json");
    let spot = &run.json()["spots"][0];
    assert_eq!(spot["piece"], "sleeve", "{run:?}");
    assert!((spot["depth_mm"].as_f64().unwrap() - 8.0).abs() < 0.5, "{spot}");
}

#[test]
fn a_piece_worn_with_the_fitted_ones_has_its_own_skin_named_too() {
    let folder = limb_and_sleeve();
    folder.model("band.glb", &limb::piece("band", &band(0.1)));
    // Taken for cloth, the flesh has the body's skin coming through it.
    let mut flesh = limb::piece("flesh", &limb::pinched(0.008)).meshes.remove(0);
    Arc::make_mut(&mut flesh.material).name = "Flesh".to_owned();
    let mut cuff: Model = limb::piece("cuff", &band(1.5));
    cuff.meshes.push(flesh);
    folder.model("cuff.glb", &cuff);
    let line = "fit limb.glb band.glb --with cuff.glb --out out";
    assert_eq!(folder.run(line).code, 1);
    let run = folder.run(&format!("{line} --skin Flesh"));
    assert!(run.code == 0 && run.stderr.is_empty(), "{run:?}");
}

#[test]
#[cfg(feature = "gui")]
#[ignore = "needs OpenGL"]
fn the_before_rows_of_a_sheet_have_the_same_sweeps_and_morphs() {
    use muslin::glam::Vec4;

    let folder = limb_and_sleeve();
    let mut body = Model { clips: vec![limb::bend("bend", 5.0)], ..limb::body() };
    crate::cloth::affixed::add_target(&mut body, "swell", 0.0, |at, _| at.with_y(0.0));
    folder.model("limb.glb", &body);
    let sheet = |arguments: &str| {
        let run =
            folder.run(&format!("sheet limb.glb sleeve.glb --size 240 --out s.png {arguments}"));
        assert_eq!(run.code, 0, "{run:?}");
        std::fs::read(folder.path("s.png")).unwrap()
    };
    sheet("--before sleeve.glb --sweep swell --clip morph:*");

    // The swollen limb swallows the earlier sleeve, and then its colour makes no difference.
    let with_earlier_sleeve = |colour: Vec4, morph: &str| {
        let mut earlier = limb::piece("earlier", &limb::sleeve(|_, _| 0.01));
        Arc::make_mut(&mut earlier.meshes[0].material).base_colour = colour;
        folder.model("earlier.glb", &earlier);
        sheet(&format!(
            "--before earlier.glb --clip bend --frame 1 --no-marks --close-ups 0 {morph}"
        ))
    };
    let colour_shows = |morph| {
        with_earlier_sleeve(Vec4::X + Vec4::W, morph)
            != with_earlier_sleeve(Vec4::Z + Vec4::W, morph)
    };
    assert!(colour_shows(""));
    assert!(!colour_shows("--morph swell=1"));
}

#[test]
fn a_hundred_thousand_threads_give_the_same_result_as_one() {
    let folder = limb_and_sleeve();
    let [one, many] = [1, 100_000]
        .map(|threads| folder.run(&format!("check limb.glb sleeve.glb --threads {threads}")));
    assert!(many.code == 1 && many.stdout == one.stdout, "{many:?}");
}

/// 78 inline tables, each under a key of 79 names. The parser allows 80 of either.
fn deeply_nested_value() -> String {
    let key = ["a"; 79].join(".");
    format!("{}1{}", format!("{{{key}=").repeat(78), "}".repeat(78))
}

#[test]
fn a_very_deep_key_or_value_to_set_is_refused() {
    let folder = Folder::empty();
    folder.write("goblin.glb", GOBLIN);
    let grow = |change: &str| folder.run(&format!("grow goblin.glb shoe --out out --set {change}"));
    assert_refused(&grow(&format!("{}=1", ["a"; 15_000].join("."))), &["15000 names deep"]);
    assert_refused(&grow(&format!("ease={}", deeply_nested_value())), &["ease", "too deep"]);
}

#[test]
fn a_very_deeply_nested_toml_file_is_refused_by_its_name_and_line() {
    let text = format!("version = 1\nnest = {}\n", deeply_nested_value());
    for (file, line) in [
        ("deep.toml", "grow bodies/goblin.glb deep.toml --out out"),
        ("deep.muslin", "check deep.muslin"),
        ("wardrobe.toml", "build ."),
        ("pieces/chest/deep.toml", "build ."),
    ] {
        let folder = Folder::empty();
        folder.write("bodies/goblin.glb", GOBLIN);
        folder.write(file, &text);
        let name = file.rsplit('/').next().unwrap();
        assert_refused(&folder.run(line), &[name, "line 2: is nested more than"]);
    }
}

#[test]
fn dots_and_brackets_in_comments_strings_and_long_lists_are_not_nesting() {
    let folder = Folder::limbs();
    let noise = ".[{".repeat(200);
    let strings = [
        format!("\"\\\"{noise}\""),
        format!("'\\', '{noise}'"),
        format!("\"\"\"\n\"{noise}\"\"\"\""),
        format!("'''\n'{noise}'''"),
    ];
    folder.write("bodies/thin.toml", format!("# {noise}\nskip = [{}]", strings.join(", ")));
    let entry = "[[accepted]]\nbody = 'thin'\npiece = 'coat'\nid = 'a'\ndepth_mm = 0.5\n\
                 rest_position = [0.5, 0.5, 0.5]\n";
    folder.write("reviews.toml", entry.repeat(200));
    assert_eq!(folder.open().grid().unwrap().len(), 4);
}
