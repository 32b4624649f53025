//! Pieces that take the place of some of the body's meshes.

use muslin::check::Verdict;
use muslin::outfit::{Mesh, Model};

use super::{bending, report};
use crate::shapes::{Shape, limb, wearing};
use crate::wardrobe::Folder;

fn part(name: &str, heights: [f32; 2], radius: f32) -> Mesh {
    let rings = ((heights[1] - heights[0]) * 20.0).round() as u32;
    limb::piece(name, &Shape::tube(heights, [rings, limb::SIDES], |_, _| radius)).meshes.remove(0)
}

/// The limb in three meshes.
pub fn body() -> Model {
    let parts = [("Foot", [0.0, 0.5]), ("Knee", [0.5, 1.3]), ("Hip", [1.3, 1.8])];
    let meshes = parts.map(|(name, heights)| part(name, heights, limb::RADIUS)).to_vec();
    Model { meshes, ..bending(10.0) }
}

/// A sleeve that is thinner than the knee which it stands for, and meets the rest at its ends.
pub fn slim() -> Model {
    limb::piece("slim", &limb::sleeve(|y, _| if (0.57..1.23).contains(&y) { -0.02 } else { 0.01 }))
}

fn replacing(mut piece: Model, pattern: &str) -> Model {
    piece.wear.replaces.push(pattern.to_owned());
    piece
}

#[test]
fn a_piece_that_seems_made_to_replace_a_mesh_says_so_and_passes_once_it_does() {
    let folder = Folder::empty();
    folder.model("body.glb", &body());
    folder.model("slim.glb", &slim());
    let over = folder.run("check body.glb slim.glb");
    assert!(over.code == 1 && over.stderr.contains("--replaces \"slim=Knee\""), "{}", over.stderr);
    assert_eq!(folder.run("check body.glb slim.glb --replaces slim=kn*").code, 0);
    assert!(
        folder.run("check body.glb slim.glb --replaces slim=Elbow").stderr.contains("\"Elbow\"")
    );
    assert_eq!(folder.run("check body.glb slim.glb --replaces other=Knee").code, 2);

    // A fit leaves the piece slim, and its file remembers what it replaces.
    let fit = folder.run("fit body.glb slim.glb --replaces slim=Knee --out fitted --json").json();
    assert_eq!(fit["fits"][0]["most_move_mm"], 0.0);
    assert_eq!(folder.run("check body.glb fitted/slim.glb").code, 0);
}

#[test]
fn the_own_skin_of_a_piece_that_replaces_is_checked_as_skin() {
    let with_skin = |radius: f32| {
        let mut piece = replacing(slim(), "Knee");
        piece.meshes.push(part("own", [0.7, 1.1], radius));
        std::sync::Arc::make_mut(&mut piece.meshes[1].material).name = "Skin".to_owned();
        report(&wearing(body(), [piece])).verdict
    };
    assert_eq!(with_skin(0.12), Verdict::Green);
    assert_eq!(with_skin(0.14), Verdict::Red);
}

#[test]
fn taking_the_piece_off_gives_the_body_its_mesh_back_even_if_all_were_replaced() {
    for (pattern, left) in [("Knee", 2), ("*", 0)] {
        let mut outfit = wearing(body(), [replacing(slim(), pattern)]);
        assert_eq!(outfit.body().meshes().len(), left);
        assert!(report(&outfit).passed);
        outfit.take_off("slim");
        assert_eq!(outfit.body().meshes().len(), 3);
    }
}

#[test]
fn a_wardrobe_builds_and_exports_a_piece_that_replaces() {
    let folder = Folder::empty();
    folder.model("bodies/limb.glb", &body());
    folder.model("pieces/chest/slim.glb", &slim());
    folder.write("pieces/chest/slim.toml", "replaces = [\"Knee\"]\nmask_only = true");
    let folder = folder.built();
    let run = folder.run("export . --body limb --wear slim --out dressed.glb");
    assert_eq!(run.code, 0, "{}", run.stderr);
    let dressed = muslin::formats::read(folder.path("dressed.glb")).unwrap();
    let names: Vec<&str> = dressed.meshes.iter().map(|mesh| mesh.name.as_str()).collect();
    assert_eq!(names, ["Foot", "Hip", "slim"]);
}
