//! What a user of the library can build by hand, and no reader would.

use muslin::glam::Vec3;
use muslin::outfit::{Body, Mesh, Morph, Outfit, Piece};
use muslin::rig::Weights;

use super::report;
use crate::shapes::limb::{self, RADIUS, piece, pinched};
use crate::shapes::{Shape, skeleton, wearing};

/// The limb with a bone in front of its own two, so that theirs have other indices.
fn rooted_limb() -> Body {
    let bones = skeleton(&[
        ("root", None, Vec3::ZERO),
        ("lower", Some(0), Vec3::ZERO),
        ("upper", Some(1), Vec3::Y * 0.9),
    ]);
    let tube = Shape::tube([0.0, 1.8], [4, 8], |_, _| RADIUS);
    Body::new(tube.model("rooted", &bones, |_| Weights::only(1))).unwrap()
}

#[test]
fn a_piece_bound_to_another_body_is_bound_again() {
    let mut body = limb::body();
    body.clips.push(limb::bend("bend", 30.0));
    let sleeve = piece("sleeve", &pinched(0.007));
    let native = wearing(body, [sleeve.clone()]);
    let foreign = Piece::new(&rooted_limb(), sleeve).unwrap();

    let mut added = Outfit::new(native.body().clone());
    added.add(foreign.clone());
    let mut put_on = native.clone();
    put_on.put_on(foreign.clone());
    let mut replaced = native.clone();
    replaced.replace(0, foreign);
    for outfit in [added, put_on, replaced] {
        assert_eq!(report(&outfit), report(&native));
    }
}

#[test]
fn a_rigid_piece_whose_bone_the_new_body_lacks_rides_another_and_says_so() {
    let mut band = pinched(0.007)
        .model("band", &skeleton(&[("node", None, Vec3::ZERO)]), |_| Weights::only(0));
    band.meshes[0].is_skinned = false;
    band.meshes[0].rides = Some("root".to_owned());
    let mut outfit = wearing(limb::body(), []);
    assert!(Piece::new(outfit.body(), band.clone()).is_err());
    outfit.add(Piece::new(&rooted_limb(), band).unwrap());
    assert!(outfit.pieces()[0].warnings().iter().any(|warning| warning.contains("is not rigged")));
    assert!(report(&outfit).clips[0].faults > 0);
}

#[test]
fn a_mesh_that_breaks_its_rules_is_refused_with_the_cause() {
    fn morph(mesh: &Mesh, slot: Option<usize>) -> Morph {
        Morph {
            name: "swell".to_owned(),
            slot,
            rest: 0.0,
            positions: mesh.positions.clone(),
            normals: Vec::new(),
        }
    }
    let body = Body::new(limb::body()).unwrap();
    let assert_refused = |cause: &str, damage: fn(&mut Mesh)| {
        let mut model = limb::body();
        damage(&mut model.meshes[0]);
        let as_piece = Piece::new(&body, model.clone()).unwrap_err().to_string();
        assert!(as_piece.contains("mesh \"limb\"") && as_piece.contains(cause), "{as_piece}");
        assert_eq!(Body::new(model).unwrap_err().to_string(), as_piece);
    };
    assert_refused("corner is out of range", |mesh| mesh.triangles.push([0, 1, 99_999]));
    assert_refused("differ in length", |mesh| mesh.skin.weights.truncate(3));
    assert_refused("differ in length", |mesh| {
        mesh.morphs.push(Morph { positions: Vec::new(), ..morph(mesh, None) })
    });
    assert_refused("joint is out of range", |mesh| mesh.skin.weights[0] = Weights::only(7));
    assert_refused("joint is out of range", |mesh| mesh.skin.joints[0].bone = 7);
    assert_refused("morph slot is out of range", |mesh| mesh.morphs.push(morph(mesh, Some(0))));
    assert_refused("NaN", |mesh| mesh.positions[5] = Vec3::NAN);
}

#[test]
fn a_mesh_without_normals_can_be_fitted() {
    let mut sleeve = piece("sleeve", &pinched(0.007));
    sleeve.meshes[0].normals.clear();
    assert!(crate::fit::fitted(&wearing(limb::body(), [sleeve])).report.passed);
}
