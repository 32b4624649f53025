//! The built-in styles, and what is refused in a style.

use std::collections::BTreeSet;

use muslin::glam::{IVec2, Vec3};
use muslin::kit::hair::Style;
use muslin::outfit::Model;

use super::{checked, grown, scalp_of};
use crate::demo::{headed, member};
use crate::support::muslin;

#[test]
fn every_pairing_of_the_demo_passes_in_every_clip() {
    let human = member("human");
    let veteran = headed("veteran");
    let youth = headed("youth");
    for (heads, styles) in
        [(vec![human, &veteran, &youth], 11), (vec![member("elf")], 8), (vec![member("dwarf")], 11)]
    {
        let scalp = scalp_of(&heads);
        for head in heads {
            let report =
                checked(head, Style::names().take(styles).map(|style| grown(style, &scalp)));
            assert!(report.passed, "{}: {:?}", head.name(), report.spots.first());
        }
    }
}

#[test]
fn each_is_one_small_mesh_dark_at_the_root_on_the_right_bone() {
    let scalp = scalp_of(&[member("human")]);
    for style in Style::names() {
        let model = grown(style, &scalp);
        let [mesh] = &model.meshes[..] else { panic!("{style} has several meshes") };
        assert!(mesh.triangles.len() <= 300, "{style}");
        let bone = if ["beard_full", "beard_chin"].contains(&style) { "Jaw" } else { "Head" };
        assert_eq!(mesh.rides.as_deref(), Some(bone));
        let paint = || mesh.colours.iter().map(|colour| colour.x);
        assert!(paint().fold(1.0, f32::min) < 0.35 && paint().fold(0.0, f32::max) > 0.8, "{style}");
    }
    assert_eq!(Style::built_in("hair_tail").unwrap().label(), "hair tail");
    assert_eq!(Style::built_in("beard_full").unwrap().label(), "full");
}

/// The 10 mm cells that a model fills from the front: about two pixels each at 5 m.
fn outline(model: &Model) -> BTreeSet<[i32; 2]> {
    let mesh = &model.meshes[0];
    let fill = |face: &[u32; 3]| {
        let [a, b, c] = face.map(|vertex| mesh.positions[vertex as usize]);
        (0..400).map(move |n| a.lerp(b, (n % 20) as f32 / 19.0).lerp(c, (n / 20) as f32 / 19.0))
    };
    // What is behind the face does not show.
    let shows =
        |at: &Vec3| at.z > 0.0 || at.y > 1.8 || at.x.abs() > if at.y > 1.58 { 0.09 } else { 0.06 };
    let cell = |at: Vec3| IVec2::to_array(&(at.truncate() * 100.0).round().as_ivec2());
    mesh.triangles.iter().flat_map(fill).filter(shows).map(cell).collect()
}

#[test]
fn no_two_look_alike_from_the_front() {
    let scalp = scalp_of(&[member("human")]);
    let outlines: Vec<_> =
        Style::names().map(|style| (style, outline(&grown(style, &scalp)))).collect();
    for (index, (one, its)) in outlines.iter().enumerate() {
        for (other, theirs) in &outlines[..index] {
            let differing = its.symmetric_difference(theirs).count();
            assert!(differing >= 30, "{one} and {other} differ by {differing} cm2");
        }
    }
}

#[test]
fn a_bad_style_is_refused_with_its_cause() {
    let crop = Style::built_in("hair_crop").unwrap().to_toml().to_owned();
    for (from, to, cause) in [
        ("ridges", "rigdes", "did you mean \"ridges\""),
        ("version = 1", "version = 9", "9"),
        ("far = [[180, 66]]", "far = []", "`far`"),
        ("[0.14, 9]", "[0.5, 9]", "rise"),
        ("ridges = 3", "ridges = 1e9", "no length"),
        ("[0.14, 9]", "[0.05, 7], [0.1, 8], [0.14, 9]", "340 triangles"),
    ] {
        let style = Style::parse("mine", &crop.replace(from, to));
        let message = style.and_then(|style| style.grow_on(member("elf"))).unwrap_err().to_string();
        assert!(message.starts_with("mine") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_style_too_large_to_grow_is_refused_when_it_is_read() {
    let mass =
        "[[mass]]\nedge = [[0, 30, 1], [90, 0, 1]]\nfar = [[180, 66]]\nrows = [[0, 5], [1, 5]]\n";
    let lock = "[[lock]]\nsides = 3\nrings = [[0, 0, 0, 5, 5], [0, 9, 0, 0, 0]]\n";
    let stroke = "[[mass.stroke]]\nreach = 10\n";
    for (entry, allowed, cause) in [
        (mass, 99, "101 masses, and the limit is 100"),
        (lock, 100, "101 locks, and the limit is 100"),
        (stroke, 256, "257 strokes on one mass, and the limit is 256"),
    ] {
        let style = |count| Style::parse("mine", &format!("{mass}{}", entry.repeat(count)));
        style(allowed).unwrap();
        let message = style(allowed + 1).unwrap_err().to_string();
        assert!(message.starts_with("mine") && message.contains(cause), "{message}");
    }
}

#[test]
fn the_command_grows_hair_that_then_checks_from_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let body = folder.path().join("elf.glb");
    let out = folder.path();
    std::fs::write(&body, muslin::demo::body_glb("elf").unwrap()).unwrap();
    let run = muslin(&[&"grow", &body, &"hair_bob", &"--clip", &"talk*", &"--out", &out]);
    assert_eq!(run.code, 0, "{run:?}");
    let run = muslin(&[&"check", &body, &out.join("hair_bob.glb"), &"--clip", &"hit", &"--json"]);
    assert_eq!(run.json()["passed"], true, "{run:?}");
    let run = muslin(&[&"grow", &body, &"hair_bop", &"--out", &out]);
    assert!(run.code == 2 && run.stderr.contains("hair_bob"), "{run:?}");
}
