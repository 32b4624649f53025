//! Pieces and clips bind to a body whatever their exporter did to the skeleton.

use std::f32::consts::FRAC_1_SQRT_2;

use muslin::formats::{Unit, read_bytes};
use muslin::glam::{Affine3A, Quat, Vec3, Vec4};
use muslin::outfit::{Body, Model, Piece};
use muslin::rig::{Skeleton, Target, Transform};
use muslin::{demo, pose};

use super::furthest_apart;
use crate::shapes;

fn figure(name: &str) -> Model {
    let mut model = read_bytes(name, &demo::body_glb(name).unwrap()).unwrap();
    model.clips.retain(|clip| clip.name == "run_loop");
    model
}

fn renamed(mut model: Model, rename: impl Fn(&str) -> String) -> Model {
    let mut bones = model.skeleton.bones().to_vec();
    bones.iter_mut().for_each(|bone| bone.name = rename(&bone.name));
    model.skeleton = Skeleton::new(bones, model.skeleton.morphs().to_vec()).unwrap();
    model
}

pub const QUARTER: Quat = Quat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// The same figure and motion under an armature that is scaled and `tilted`, with every bone's own
/// axes given a `turn` too.
pub fn respaced(mut model: Model, scale: f32, tilted: Quat, turn: Quat) -> Model {
    let old_from_new =
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, Vec3::ZERO);
    let mut bones = model.skeleton.bones().to_vec();
    // Each root gets a new parent, as an armature object is in Blender.
    let rest = Transform::from_affine(Affine3A::from_quat(tilted) * old_from_new);
    let tilts: Vec<Quat> =
        bones.iter().map(|it| if it.parent.is_none() { tilted } else { Quat::IDENTITY }).collect();
    bones
        .iter_mut()
        .for_each(|bone| bone.parent = Some(bone.parent.map_or(0, |parent| parent + 1)));
    let offset = |bone: usize, at: Vec3| (tilts[bone] * turn).inverse() * at / scale;
    let rotation = |bone: usize, own: Quat| (tilts[bone] * turn).inverse() * own * turn;
    for (index, bone) in bones.iter_mut().enumerate() {
        bone.rest.translation = offset(index, bone.rest.translation);
        bone.rest.rotation = rotation(index, bone.rest.rotation);
    }
    bones.insert(
        0,
        muslin::rig::Bone { name: "Object".into(), parent: None, rest, is_joint: false },
    );
    for joint in model.meshes.iter_mut().flat_map(|mesh| &mut mesh.skin.joints) {
        joint.bone += 1;
        joint.bone_from_mesh = old_from_new.inverse() * joint.bone_from_mesh;
    }
    for track in model.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        match &mut track.target {
            Target::Translation(bone) => {
                *bone += 1;
                track
                    .values
                    .iter_mut()
                    .for_each(|it| *it = offset(*bone - 1, it.truncate()).extend(0.0));
            }
            Target::Rotation(bone) => {
                *bone += 1;
                track
                    .values
                    .iter_mut()
                    .for_each(|it| *it = rotation(*bone - 1, Quat::from_vec4(*it)).into());
            }
            Target::Scale(bone) => *bone += 1,
            Target::Morph(_) => {}
        }
    }
    model.skeleton = Skeleton::new(bones, model.skeleton.morphs().to_vec()).unwrap();
    model
}

fn exported_otherwise() -> Vec<Model> {
    let mut in_centimetres = respaced(figure("human"), 0.01, Quat::IDENTITY, Quat::IDENTITY);
    Unit::Centimetre.convert(&mut in_centimetres).unwrap();
    vec![
        renamed(figure("human"), |name| format!("mixamorig1:{name}")),
        renamed(figure("human"), |name| format!("mixamorig_{}", name.to_lowercase())),
        renamed(figure("human"), |name| format!("DEF-{}", name.replace("Left", "L."))),
        renamed(figure("human"), |name| format!("Hero 01 {name}")),
        respaced(figure("human"), 0.01, QUARTER, Quat::IDENTITY),
        respaced(figure("human"), 1.0, Quat::IDENTITY, QUARTER),
        in_centimetres,
    ]
}

#[test]
fn a_piece_from_another_exporter_is_worn_in_the_same_place() {
    let body = Body::new(figure("human")).unwrap();
    let running = body.clips()[0].pose(body.skeleton(), 7);
    let expected = pose::vertices(&body.meshes()[0], &running);
    for (case, model) in exported_otherwise().into_iter().enumerate() {
        let piece = Piece::new(&body, model).unwrap();
        let apart = furthest_apart(&pose::vertices(&piece.meshes()[0], &running), &expected);
        assert!(apart < 1e-4, "case {case}: {apart}");
    }
}

#[test]
fn a_clip_from_another_exporter_moves_the_body_the_same() {
    for (case, model) in exported_otherwise().iter().enumerate() {
        let mut body = Body::new(figure("human")).unwrap();
        body.add_clips(model).unwrap();
        let [own, added] = [0, 1]
            .map(|at| pose::points(body.surface(), &body.clips()[at].pose(body.skeleton(), 7)));
        assert!(
            furthest_apart(&own, &added) < 1e-3,
            "case {case}: {}",
            furthest_apart(&own, &added)
        );
    }
}

#[test]
fn a_taller_rigs_clip_keeps_the_bodys_bone_lengths_and_scales_the_travel() {
    let mut tall = figure("human");
    let hips = tall.skeleton.find("Hips").unwrap();
    let keys = tall.skeleton.bones().iter().enumerate().map(|(index, bone)| {
        let at = bone.rest.translation.extend(0.0);
        (Target::Translation(index), at, if index == hips { at + Vec4::Z } else { at })
    });
    tall.clips = vec![shapes::clip("slide", 1.0, &keys.collect::<Vec<_>>())];
    let mut goblin = Body::new(figure("goblin")).unwrap();
    let warnings = goblin.add_clips(&tall).unwrap();
    assert!(warnings[0].contains("other"), "{warnings:?}");

    let rest = goblin.skeleton().rest();
    let end = goblin.clips()[1].pose(goblin.skeleton(), 30);
    let own_hips = goblin.skeleton().find("Hips").unwrap();
    let ratio = rest.position(own_hips).y / tall.skeleton.rest().position(hips).y;
    assert!(ratio < 0.8);
    for bone in ["Hips", "LeftHand", "Head"].map(|name| goblin.skeleton().find(name).unwrap()) {
        let travel = end.position(bone) - rest.position(bone);
        assert!(travel.distance(Vec3::Z * ratio) < 0.03, "{travel} against {ratio}");
    }
}

#[test]
fn a_rig_that_is_no_humanoid_and_shares_only_a_few_names_is_refused() {
    let other = Model { clips: vec![shapes::limb::bend("bend", 30.0)], ..shapes::limb::body() };
    let other =
        renamed(other, |name| if name == "lower" { "LeftHand".into() } else { name.into() });
    let error = Body::new(figure("human")).unwrap().add_clips(&other).unwrap_err();
    assert!(error.to_string().contains("too few bone names match"));
}

#[test]
fn an_unmatched_bone_that_carries_weight_is_named() {
    let piece = Piece::new(&Body::new(figure("human")).unwrap(), figure("lizard")).unwrap();
    assert!(piece.warnings().iter().any(|warning| warning.contains("Tail1")));
}
