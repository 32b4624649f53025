use muslin::fit::{affix, carry};
use muslin::formats::{read_bytes, to_glb};
use muslin::glam::Vec3;
use muslin::outfit::{Body, Model, Morph, Outfit, Piece};
use muslin::pose;
use muslin::rig::{MorphSlot, Skeleton};

use super::{SHIRT, assert_passes, refitted, worn_on};
use crate::check::report;
use crate::demo::member;
use crate::shapes::{limb, wearing};

/// Gives every mesh a target that moves each vertex by `offset`, given its position and normal.
pub fn add_target(model: &mut Model, name: &str, rest: f32, offset: impl Fn(Vec3, Vec3) -> Vec3) {
    let mut slots = model.skeleton.morphs().to_vec();
    slots.push(MorphSlot { name: name.to_owned(), bone: 0, rest });
    for mesh in &mut model.meshes {
        let positions = mesh.positions.iter().zip(&mesh.normals).map(|(&a, &b)| offset(a, b));
        let name = name.to_owned();
        let slot = Some(slots.len() - 1);
        let positions = positions.collect();
        mesh.morphs.push(Morph { name, slot, rest, positions, normals: Vec::new() });
    }
    model.skeleton = Skeleton::new(model.skeleton.bones().to_vec(), slots).unwrap();
}

fn swelling_limb(rest: f32) -> Outfit {
    let mut body = limb::body();
    add_target(&mut body, "swell", rest, |at, _| at.with_y(0.0).normalize() * 0.02);
    add_target(&mut body, "toes", 0.0, |at, _| Vec3::X * (0.1 - at.y).max(0.0));
    wearing(body, [limb::piece("sleeve", &limb::sleeve(|_, _| 0.01 + 0.02 * rest))])
}

/// The least and the most of the piece's radius at a weight of "swell", in millimetres.
fn radii(body: &Body, piece: &Piece, weight: f32) -> [f32; 2] {
    let mut pose = body.skeleton().rest().clone();
    body.set_morph(&mut pose, "swell", weight);
    let radii = pose::points(piece.surface(), &pose).into_iter().map(|at| at.with_y(0.0).length());
    [f32::min, f32::max].map(|pick| (radii.clone().reduce(pick).unwrap() * 1000.0).round())
}

fn target_names(model: &Model) -> Vec<&str> {
    model.meshes[0].morphs.iter().map(|morph| morph.name.as_str()).collect()
}

#[test]
fn cloth_keeps_its_gap_as_the_skin_swells() {
    for rest in [0.0, 0.5] {
        let outfit = swelling_limb(rest);
        let piece = affix(outfit.body(), &outfit.pieces()[0]).unwrap();
        let twice = affix(outfit.body(), &piece).unwrap();
        for piece in [piece, twice] {
            assert_eq!(target_names(piece.model()), ["swell"]);
            let found = [0.0, 0.5, 1.0].map(|weight| radii(outfit.body(), &piece, weight));
            assert_eq!(found, [[160.0; 2], [170.0; 2], [180.0; 2]]);
        }
    }
}

#[test]
fn an_artists_own_target_is_kept() {
    let outfit = swelling_limb(0.0);
    let mut model = Model::clone(outfit.pieces()[0].model());
    add_target(&mut model, "swell", 0.0, |at, _| at.with_y(0.0).normalize() * 0.05);
    let piece = affix(outfit.body(), &Piece::new(outfit.body(), model).unwrap()).unwrap();
    assert_eq!(radii(outfit.body(), &piece, 1.0), [210.0; 2]);
}

#[test]
fn a_sweep_finds_where_the_skin_outgrows_the_cloth() {
    let outfit = swelling_limb(0.0);
    assert_eq!(report(&outfit).clips.len(), 1, "nothing is swept unasked");
    let mut body = Body::clone(outfit.body());
    body.sweep_morphs("SW*").unwrap();
    let swept = worn_on(body, outfit.pieces()[0].model());
    let found = report(&swept);
    assert_eq!((found.clips[1].name.as_str(), found.clips[1].frames), ("morph:swell", 31));
    // 20 mm of swelling less a gap of 10, measured square to a face of a 24-sided tube.
    assert!(!found.passed && (found.clips[1].worst_mm - 10.0).abs() < 0.2, "{:?}", found.clips[1]);
    let fitted = refitted(&swept);
    assert_passes(&fitted.report);
    assert_eq!(fitted.pieces[0].most_move_mm, 0.0);
}

#[test]
fn a_written_shirt_passes_every_clip_at_both_extremes_of_the_human() {
    let shirt = read_bytes("shirt", &to_glb(SHIRT.outfit.pieces()[0].model()).unwrap()).unwrap();
    assert_eq!(target_names(&shirt), ["heavy", "thin"]);
    for name in ["heavy", "thin"] {
        let mut body = member("human").clone();
        body.hold_morphs(name, 1.0).unwrap();
        body.sweep_morphs(name).unwrap();
        assert_passes(&report(&worn_on(body, &shirt)));
    }
    let mut stiff = shirt;
    stiff.meshes[0].morphs.clear();
    let mut body = member("human").clone();
    body.retain_clips(|_| false);
    body.hold_morphs("heavy", 1.0).unwrap();
    assert!(report(&worn_on(body, &stiff)).clips[1].faults > 50);
}

#[test]
fn a_piece_is_carried_to_a_body_of_other_proportions() {
    let human = member("human");
    let shirt = &SHIRT.outfit.pieces()[0];
    for name in ["orc", "dwarf", "goblin"] {
        let mut body = member(name).clone();
        body.retain_clips(|_| false);
        let carried = carry(human, &body, shirt).unwrap();
        assert!(carried.wear.mask.is_none() && carried.meshes[0].morphs.is_empty());
        assert_eq!(carried.meshes[0].uvs, shirt.meshes()[0].uvs);
        assert_passes(&report(&worn_on(body.clone(), &carried)));
        assert!(name != "orc" || !report(&worn_on(body, shirt.model())).passed);
    }
    let home = worn_on(human.clone(), &carry(human, human, shirt).unwrap());
    let mut both = home.pieces()[0].surface().points().iter().zip(shirt.surface().points());
    assert!(both.all(|(a, b)| a.distance(*b) < 1e-4));
}

#[test]
fn a_body_with_nothing_in_common_is_refused() {
    let other = Body::new(limb::body()).unwrap();
    let error = carry(member("human"), &other, &SHIRT.outfit.pieces()[0]).unwrap_err().to_string();
    assert!(
        error.starts_with("limb: shares neither its topology nor its bones with human"),
        "{error}"
    );
}
