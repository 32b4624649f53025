//! The add-on in real Godot 4, taken from `GODOT` or the PATH.

use std::collections::BTreeMap;
use std::path::Path;

use muslin::glam::Vec3;
use muslin::outfit::{Look, Piece};
use muslin::pose;

use super::Folder;
use crate::outside::{program, script, succeed};

const FRAME: usize = 12;

#[derive(serde::Deserialize)]
struct Step {
    milliseconds: f32,
    triangles: usize,
    worn: BTreeMap<String, Vec<[f32; 3]>>,
}

/// Has Godot and Muslin each take the steps, a piece's name to put it on or `-name` to take it off.
pub(super) fn assert_dresses_alike(folder: &Folder, clip: &str, steps: &[&str]) {
    let wardrobe = folder.open();
    let source = &wardrobe.bodies()[0];
    let in_project =
        |path: &Path| format!("res://{}", path.strip_prefix(wardrobe.root()).unwrap().display());
    let spell = |step: &&str| match step.strip_prefix('-') {
        Some(name) => name.to_owned(),
        None => in_project(&wardrobe.fitted_path(source, wardrobe.piece(step).unwrap())),
    };
    let plan = serde_json::json!({
        "body": in_project(source.path()),
        "clip": clip,
        "seconds": FRAME as f32 / 30.0,
        "steps": steps.iter().map(spell).collect::<Vec<_>>(),
    });
    folder.write("steps.json", plan.to_string());
    folder.write("project.godot", "config_version=5\n");
    // The importer thins keys unless it is told not to, which moves the body and its pieces alike.
    let keep_keys = "[params]\n_subresources={\"nodes\": {\"PATH:AnimationPlayer\": {\"optimizer/enabled\": false}}}\n";
    std::fs::write(source.path().with_extension("glb.import"), keep_keys).unwrap();
    folder.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/godot"), "");
    folder.write("godot_dress.gd", std::fs::read(script("godot_dress.gd")).unwrap());
    let home = Folder::empty();
    let godot = |args: &[&str]| {
        let mut command = program("GODOT", "godot");
        succeed(
            command
                .env("HOME", home.path(""))
                .arg("--headless")
                .arg("--path")
                .arg(folder.path(""))
                .args(args),
        )
    };
    godot(&["--import"]);
    let output = godot(&["--quit-after", "600", "-s", "godot_dress.gd"]);
    let found = output.lines().filter_map(|line| line.strip_prefix("STEP "));
    let found: Vec<Step> = found.map(|json| serde_json::from_str(json).unwrap()).collect();
    assert_eq!(found.len(), steps.len(), "{output}");

    let mut outfit = wardrobe.dress(&Look::new(&source.name, [""; 0])).unwrap().outfit;
    let body = outfit.body().clone();
    let pose = body.clips().iter().find(|it| it.name == clip).unwrap().pose(body.skeleton(), FRAME);
    for (step, found) in steps.iter().zip(found) {
        match step.strip_prefix('-') {
            Some(name) => drop(outfit.take_off(name)),
            None => drop(outfit.put_on(
                wardrobe.load_fitted(&body, source, wardrobe.piece(step).unwrap()).unwrap(),
            )),
        }
        assert_eq!(found.worn.len(), outfit.pieces().len(), "{step}");
        assert_eq!(found.triangles, outfit.drawn_triangle_count(), "{step}");
        let apart = |piece: &Piece| {
            let ours: Vec<Vec3> =
                piece.meshes().iter().flat_map(|mesh| pose::vertices(mesh, &pose)).collect();
            let theirs: Vec<Vec3> = found.worn[&piece.name].iter().map(|&at| at.into()).collect();
            furthest(&ours, &theirs).max(furthest(&theirs, &ours))
        };
        let apart_mm = 1000.0 * outfit.pieces().iter().map(apart).fold(0.0, f32::max);
        println!(
            "{step}: {} triangles, {apart_mm:.3} mm apart, {:.0} ms",
            found.triangles, found.milliseconds
        );
        assert!(apart_mm < 0.5, "{step}: {apart_mm} mm");
    }
}

/// Godot reorders vertices, so each is compared with the nearest.
fn furthest(from: &[Vec3], to: &[Vec3]) -> f32 {
    let nearest = |a: &Vec3| to.iter().map(|b| a.distance(*b)).fold(f32::INFINITY, f32::min);
    from.iter().map(nearest).fold(0.0, f32::max)
}

#[test]
#[ignore = "needs Godot"]
fn the_add_on_dresses_as_muslin_does() {
    let pieces =
        ["shirt", "trousers", "fitted_vambrace", "strapped_vambrace", "fitted_cuirass", "sword"];
    let folder = Folder::human(&pieces);
    folder.write(
        "looks/guard.toml",
        "wears = [\"shirt\", \"trousers\", \"fitted_vambrace\", \"fitted_cuirass\"]",
    );
    let off = [
        "-shirt",
        "shirt",
        "-strapped_vambrace",
        "-fitted_cuirass",
        "-trousers",
        "-sword",
        "-shirt",
    ];
    assert_dresses_alike(&folder.built(), "attack_claw", &[&pieces[..], &off].concat());
}
