//! The add-on in real Godot 4, taken from `GODOT` or the PATH.

mod imports;

use std::collections::BTreeMap;
use std::path::Path;

use muslin::glam::Vec3;
use muslin::outfit::{Outfit, Piece};
use muslin::pose;
use muslin::rig::Pose;
use serde_json::{Value, json};

use crate::outside::{program, script, succeed};
use crate::support::finish;
use crate::wardrobe::Folder;

pub const FRAME: usize = 12;

/// What the add-on had on after one step.
#[derive(serde::Deserialize)]
pub struct Step {
    milliseconds: f32,
    triangles: usize,
    bones: Vec<String>,
    worn: BTreeMap<String, Vec<Vec3>>,
    drawn: BTreeMap<String, Drawn>,
}

#[derive(serde::Deserialize)]
struct Drawn {
    lods: usize,
    defines: String,
}

/// A body in a Godot project, and how it is imported.
pub struct Character<'a> {
    pub folder: &'a Folder,
    /// The body's file in that folder.
    pub file: &'a str,
    pub clip: &'a str,
    /// The importer's settings for nodes, in Godot's notation, each followed by a comma.
    pub node_settings: &'a str,
}

impl Character<'_> {
    /// Takes each step, which is a `res://` path to put on or a name to take off. Also returns what
    /// Godot complained of.
    pub fn dress(&self, steps: &[String]) -> (Vec<Step>, String) {
        let Self { folder, file, clip, node_settings } = *self;
        let seconds = FRAME as f32 / 30.0;
        let plan: Value = json!({"body": format!("res://{file}"), "clip": clip, "seconds": seconds, "steps": steps});
        folder.write("steps.json", plan.to_string());
        folder.write("project.godot", "config_version=5\n");
        // The importer thins keys unless it is told not to, which moves the body and its pieces alike.
        let keep_keys = r#""PATH:AnimationPlayer": {"optimizer/enabled": false}"#;
        let settings =
            format!("[params]\n_subresources={{\"nodes\": {{{node_settings}{keep_keys}}}}}\n");
        folder.write(&format!("{file}.import"), settings);
        folder.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/godot"), "");
        folder.write("godot_dress.gd", std::fs::read(script("godot_dress.gd")).unwrap());
        let home = Folder::empty();
        let godot = |args: &[&str]| {
            let mut command = program("GODOT", "godot");
            command.env("HOME", home.path("")).args(["--headless", "--path"]).arg(folder.path(""));
            command.args(args);
            command
        };
        succeed(&mut godot(&["--import"]));
        let run = finish(&mut godot(&["--quit-after", "600", "-s", "godot_dress.gd"]));
        let found = run.stdout.lines().filter_map(|line| line.strip_prefix("STEP "));
        let found: Vec<Step> = found.map(|json| serde_json::from_str(json).unwrap()).collect();
        assert!(
            found.len() == steps.len() && !run.stderr.contains("SCRIPT ERROR"),
            "{}",
            run.stderr
        );
        (found, run.stderr)
    }
}

impl Step {
    /// Holds the add-on to an outfit's triangles, and to half a millimetre of its vertices in a pose.
    /// Godot's world is in the body's `unit`, given in metres.
    pub fn assert_matches(&self, label: &str, outfit: &Outfit, pose: &Pose, unit: f32) {
        assert_eq!(self.worn.len(), outfit.pieces().len(), "{label}");
        assert_eq!(self.triangles, outfit.drawn_triangle_count(), "{label}");
        let apart = |piece: &Piece| {
            let meshes = 0..piece.meshes().len();
            let ours: Vec<Vec3> =
                meshes.flat_map(|mesh| pose::piece_vertices(piece, mesh, pose)).collect();
            let theirs: Vec<Vec3> = self.worn[&piece.name].iter().map(|&at| at * unit).collect();
            furthest(&ours, &theirs).max(furthest(&theirs, &ours))
        };
        let apart_mm = 1000.0 * outfit.pieces().iter().map(apart).fold(0.0, f32::max);
        let Self { triangles, milliseconds, .. } = self;
        println!("{label}: {triangles} triangles, {apart_mm:.3} mm apart, {milliseconds:.0} ms");
        assert!(apart_mm < 0.5, "{label}: {apart_mm} mm");
    }
}

/// Godot reorders vertices, so each is compared with the nearest.
fn furthest(from: &[Vec3], to: &[Vec3]) -> f32 {
    let nearest = |a: &Vec3| to.iter().map(|b| a.distance(*b)).fold(f32::INFINITY, f32::min);
    from.iter().map(nearest).fold(0.0, f32::max)
}
