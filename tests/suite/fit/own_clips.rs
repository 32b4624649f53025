//! A piece's own clips, through the fit and into its file.

use muslin::fit::Options;
use muslin::formats::{read_bytes, to_glb};
use muslin::glam::{Quat, Vec3, Vec4};
use muslin::outfit::{Model, Morph};
use muslin::rig::{Bone, MorphSlot, Skeleton, Target, Transform, Weights};

use super::fitted_with;
use crate::shapes::limb::{self, pinched};
use crate::shapes::{clip, wearing};

/// A sleeve with a `flap` bone of its own, which hangs from a turned and scaled plain node. Its
/// `flutter` clip moves the flap, the limb's upper bone and a morph target. Its `wobble` clip moves
/// only the plain node.
pub fn fluttering_sleeve() -> Model {
    let mut bones = limb::bones().bones().to_vec();
    let rest = Transform {
        translation: Vec3::X * 0.1,
        rotation: Quat::from_rotation_y(1.0),
        scale: Vec3::splat(2.0),
    };
    bones.push(Bone { name: "pivot".to_owned(), parent: Some(1), rest, is_joint: false });
    bones.push(Bone {
        name: "flap".to_owned(),
        parent: Some(2),
        rest: Transform::IDENTITY,
        is_joint: true,
    });
    let slot = MorphSlot { name: "puff".to_owned(), bone: 0, rest: 0.0 };
    let skeleton = Skeleton::new(bones, vec![slot]).unwrap();
    let weigh = |at: Vec3| if at.y > 1.38 { Weights::only(3) } else { limb::blended(0.4)(at) };
    let mut model = pinched(0.007).model("sleeve", &skeleton, weigh);
    let positions = vec![Vec3::Y * 0.01; model.meshes[0].positions.len()];
    model.meshes[0].morphs.push(Morph {
        name: "puff".to_owned(),
        slot: Some(0),
        rest: 0.0,
        positions,
        normals: Vec::new(),
    });

    let turn = |bone, to: Quat| (Target::Rotation(bone), Quat::IDENTITY.into(), to.into());
    let flutter = [
        turn(1, Quat::from_rotation_z(0.2)),
        turn(3, Quat::from_rotation_x(0.5)),
        (Target::Translation(3), Vec4::ZERO, Vec4::Z * 0.1),
        (Target::Morph(0), Vec4::ZERO, Vec4::X),
    ];
    let wobble = [turn(2, Quat::from_rotation_x(0.5))];
    model.clips = vec![clip("flutter", 1.0, &flutter), clip("wobble", 1.0, &wobble)];
    model
}

/// The fitted sleeve's warnings, and its file read back.
fn fitted_sleeve(set: fn(&mut Options)) -> (Vec<String>, Model) {
    let mut body = limb::body();
    body.clips.push(limb::bend("bend", 30.0));
    let fitted = fitted_with(&wearing(body, [fluttering_sleeve()]), set);
    let model = fitted.outfit.pieces()[0].model();
    (model.warnings.clone(), read_bytes("sleeve.glb", &to_glb(model).unwrap()).unwrap())
}

#[test]
fn a_clip_moves_the_fitted_piece_as_it_moved_the_original() {
    let flap_at_end = |model: &Model| {
        let pose = model.clips[0].pose(&model.skeleton, 30);
        assert_eq!(pose.morphs, [1.0]);
        pose.world_from_bone[model.skeleton.find("flap").unwrap()]
    };
    let expected = flap_at_end(&fluttering_sleeve());
    let settings: [fn(&mut Options); 4] = [
        |_| (),
        |options| options.placement.move_mm = Vec3::Y,
        |options| options.decimate_to = Some(600),
        |options| {
            options.decimate_to = Some(100);
            options.split_to = Some(400);
        },
    ];
    for set in settings {
        let (warnings, written) = fitted_sleeve(set);
        assert_eq!(Vec::from_iter(written.clips.iter().map(|clip| &clip.name)), ["flutter"]);
        assert!(flap_at_end(&written).abs_diff_eq(expected, 1e-4));
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert!(warnings[0].starts_with("sleeve: clip \"wobble\" is left out"), "{warnings:?}");
    }
}

#[test]
fn a_piece_made_rigid_keeps_its_morph_tracks_and_names_the_clip_that_lost_the_rest() {
    let (warnings, written) = fitted_sleeve(|options| options.placement.rigid = true);
    assert_eq!(
        Vec::from_iter(written.clips[0].tracks.iter().map(|track| track.target)),
        [Target::Morph(0)]
    );
    assert!(warnings.iter().any(|it| it.contains("\"flutter\" loses some tracks")), "{warnings:?}");
}
