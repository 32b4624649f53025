//! Keys on a piece's own bones, from a clip file or from the piece's own.

use muslin::formats::{self, ExportOptions, read_bytes, split_dressed};
use muslin::glam::Quat;
use muslin::outfit::{Body, Model, Outfit, Piece};
use muslin::pose;
use muslin::rig::{Clip, Target};

use super::{furthest_apart, skirt, skirt_bones, worn_vertices};
use crate::shapes::{clip, limb, wearing};
use crate::wardrobe::Folder;

const LAST_FRAME: usize = 15;

/// The limb bends, and the first chain swings in against it.
fn tuck() -> Clip {
    let turn = |bone, radians| {
        (Target::Rotation(bone), Quat::IDENTITY.into(), Quat::from_rotation_z(radians).into())
    };
    clip("tuck", 0.5, &[turn(1, 0.1), turn(2, -0.3)])
}

fn clip_file() -> Model {
    Model { name: "moves".into(), skeleton: skirt_bones(), clips: vec![tuck()], ..Model::default() }
}

fn assert_tucks(outfit: &Outfit) {
    let as_authored = pose::vertices(&skirt().meshes[0], &tuck().pose(&skirt_bones(), LAST_FRAME));
    assert!(furthest_apart(&worn_vertices(outfit, LAST_FRAME), &as_authored) < 1e-5);
}

#[test]
fn a_clip_file_moves_bones_that_only_the_piece_has() {
    let mut body = Body::new(limb::body()).unwrap();
    body.add_clips(&clip_file()).unwrap();
    let mut outfit = Outfit::new(body);
    outfit.add(Piece::new(outfit.body(), skirt()).unwrap());
    assert_tucks(&outfit);

    // The export has the bones and their keys, so it plays alike with no help.
    let exported = formats::export(&outfit, &ExportOptions::default()).unwrap();
    let undressed = split_dressed(read_bytes("dressed.glb", &exported).unwrap(), None).unwrap();
    assert!(undressed.body.skeleton.find("skirt_0_0").is_some());
    assert_tucks(&wearing(undressed.body, undressed.pieces));
}

#[test]
fn a_piece_plays_its_own_clip_of_the_same_name() {
    let mut of_body = tuck();
    of_body.tracks.truncate(1);
    let body = Model { clips: vec![of_body], ..limb::body() };
    assert_tucks(&wearing(body, [Model { clips: vec![tuck()], ..skirt() }]));
}

#[test]
fn the_check_sees_the_keys_and_says_that_it_played_them() {
    let folder = Folder::empty();
    folder.model("body.glb", &Model { clips: vec![limb::bend("bend", 5.0)], ..limb::body() });
    folder.model("skirt.glb", &skirt());
    folder.model("moves.glb", &clip_file());
    let still = folder.run("check body.glb skirt.glb");
    assert_eq!(still.code, 0, "{still:?}");
    assert!(still.stdout.contains("skirt has 16 bones of its own: held still"), "{still:?}");
    let keyed = folder.run("check body.glb skirt.glb --clip-file moves.glb --json");
    assert_eq!(keyed.code, 1, "{keyed:?}");
    assert_eq!(keyed.json()["pieces"][0]["own_bones"]["keyed_in"], serde_json::json!(["tuck"]));
}
