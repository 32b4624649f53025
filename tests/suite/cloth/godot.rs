//! The add-on's wrinkles in real Godot 4, taken from `GODOT` or the PATH.

use std::path::Path;
use std::process::Command;

use muslin::formats::to_glb;
use muslin::glam::{Vec3, Vec4};
use muslin::outfit::Looseness;
use muslin::pose::{self, Wrinkles};

use super::SHIRT;
use crate::outside::{program, script, succeed};

const CLIP: &str = "attack_one_handed";
const FRAME: usize = 7;

#[derive(serde::Deserialize)]
struct Found {
    uniforms: usize,
    has_colours: bool,
    /// For each vertex: its place at rest, its channels, and how far it billows.
    vertices: Vec<(Vec3, Vec4, f32)>,
}

#[test]
#[ignore = "needs Godot"]
fn the_shader_loads_and_gets_the_channels_that_the_library_finds() {
    let body = SHIRT.outfit.body();
    let tight = &SHIRT.outfit.pieces()[0];
    let shirt = tight.reworn(body, |wear| wear.looseness = Looseness::Even(0.5)).unwrap();
    let [project, home] = [(); 2].map(|()| tempfile::TempDir::new().unwrap());
    let write =
        |name: &str, bytes: &[u8]| std::fs::write(project.path().join(name), bytes).unwrap();
    write("project.godot", b"config_version=5\n");
    write("human.glb", &muslin::demo::body_glb("human").unwrap());
    write("shirt.glb", &to_glb(shirt.model()).unwrap());
    let add_on = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/godot/addons");
    succeed(
        Command::new("cp").arg("-R").arg(add_on).arg(script("godot_cloth.gd")).arg(project.path()),
    );

    let clip = body.clips().iter().find(|clip| clip.name == CLIP).unwrap();
    let pose = clip.pose(body.skeleton(), FRAME);
    let bones = body.skeleton().bones().iter().zip(&pose.local);
    let rotations =
        bones.map(|(bone, local)| (bone.name.clone(), serde_json::json!(local.rotation)));
    write("pose.json", serde_json::Value::Object(rotations.collect()).to_string().as_bytes());

    let godot = |args: &[&str]| {
        let mut command = program("GODOT", "godot");
        command.env("HOME", home.path()).args(["--headless", "--path"]).arg(project.path());
        command.args(args).output().unwrap()
    };
    assert!(godot(&["--import"]).status.success());
    let output = godot(&["--quit-after", "600", "-s", "godot_cloth.gd"]);
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(!stderr.contains("ERROR"), "{stderr}");
    let json = stdout.lines().find_map(|line| line.strip_prefix("FOUND ")).expect(&stdout);
    let found: Found = serde_json::from_str(json).unwrap();
    assert!(found.uniforms > 20 && found.has_colours);

    let channels = Wrinkles::new(body, &shirt).unwrap().channels(&pose);
    let [still, loose] = [tight, &shirt].map(|piece| pose::points(piece.surface(), &pose));
    let points = shirt.surface().points();
    let mut most = Vec4::ZERO;
    for (at, theirs, billow) in found.vertices {
        let point = points.iter().position(|own| own.distance(at) < 3e-4).unwrap();
        let own = channels[point];
        let ours = Vec4::new(own.compression, own.clockwise, own.counter_clockwise, own.billow);
        assert!(ours.abs_diff_eq(theirs, 0.005), "{at}: {ours} and {theirs}");
        assert!((still[point].distance(loose[point]) - billow).abs() < 1e-4);
        most = most.max(ours);
    }
    assert!(most.min_element() > 0.15, "{most}");
}
