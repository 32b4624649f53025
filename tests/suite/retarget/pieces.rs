//! Garments of one generated rig, worn by another.

use muslin::fit::{self, Options};
use muslin::formats::{read_bytes, to_glb};
use muslin::glam::{Affine3A, Vec3};
use muslin::outfit::{Body, Model, Outfit, Piece};
use muslin::rig::{Bone, Joint, Pose, Skeleton, Transform, Weights};
use muslin::{Progress, pose};

use super::figure::{Figure, Names, PLAIN, other_makers};
use super::playing;

const GAP: f32 = 0.01;

fn suit(figure: &Figure) -> Model {
    let parts = ["pelvis", "upperarm", "lowerarm_l", "lowerarm_r", "hand", "thigh", "calf", "foot"];
    figure.tubes("suit", GAP, |key| parts.iter().any(|part| key.starts_with(part)))
}

fn vertices(piece: &Piece, pose: &Pose) -> Vec<Vec3> {
    piece.meshes().iter().flat_map(|mesh| pose::vertices(mesh, pose)).collect()
}

/// How far a piece is from where the body's own suit is, at rest or in the middle of a march.
fn furthest_from_own_suit(body: &Body, wearer: &Figure, piece: &Piece) -> f32 {
    let own = Piece::new(body, suit(wearer)).unwrap();
    let poses = [body.skeleton().rest().clone(), body.clips()[0].pose(body.skeleton(), 25)];
    let apart = |pose: &Pose| {
        let pairs = vertices(&own, pose).into_iter().zip(vertices(piece, pose));
        pairs.map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
    };
    poses.iter().map(apart).fold(0.0, f32::max) / wearer.unit
}

#[test]
fn a_garment_of_any_rig_sits_where_the_bodys_own_does() {
    let mut figures: Vec<Figure> = other_makers().into_iter().chain([PLAIN]).collect();
    figures.retain(|figure| figure.shin_length == PLAIN.shin_length);
    for wearer in &figures {
        let (body, _) = playing(wearer.body(), &PLAIN.marching());
        for maker in &figures {
            let apart =
                furthest_from_own_suit(&body, wearer, &Piece::new(&body, suit(maker)).unwrap());
            assert!(apart < 0.001, "{maker:?} on {wearer:?}: {apart}");
        }
    }
}

#[test]
fn a_trouser_leg_is_shortened_to_a_shorter_shin() {
    let short = Figure { names: Names::Unreal, shin_length: 0.3, ..PLAIN };
    let (body, _) = playing(short.body(), &PLAIN.marching());
    let piece = Piece::new(&body, suit(&PLAIN)).unwrap();
    assert!(furthest_from_own_suit(&body, &short, &piece) < 0.015);
    assert!(piece.warnings()[0].contains("limb by limb"), "{:?}", piece.warnings());
}

#[test]
fn a_garment_with_only_its_own_bones_is_put_on_too() {
    let maker = Figure { names: Names::Unreal, droop: 45.0, ..PLAIN };
    let is_sleeve = |key: &str| key.starts_with("upperarm") || key.starts_with("lowerarm");
    let mut sleeves = maker.tubes("sleeves", GAP, is_sleeve);
    // The legs and the head become plain nodes, as if the exporter had left them out.
    let mut bones = sleeves.skeleton.bones().to_vec();
    for bone in &mut bones {
        bone.is_joint = !["thigh", "calf", "foot", "ball", "head"]
            .iter()
            .any(|part| bone.name.starts_with(part));
    }
    sleeves.skeleton = Skeleton::new(bones, Vec::new()).unwrap();

    let (body, _) = playing(PLAIN.body(), &PLAIN.marching());
    let pose = body.clips()[0].pose(body.skeleton(), 25);
    let own = vertices(&Piece::new(&body, PLAIN.tubes("own", GAP, is_sleeve)).unwrap(), &pose);
    let worn = vertices(&Piece::new(&body, sleeves).unwrap(), &pose);
    assert!(own.iter().zip(worn).all(|(a, b)| a.distance(b) < 0.001));
}

#[test]
fn a_fitted_foreign_garment_is_written_on_the_bodys_own_bones() {
    let (body, _) = playing(PLAIN.body(), &PLAIN.marching());
    let mut outfit = Outfit::new(body);
    outfit.add(Piece::new(outfit.body(), suit(&other_makers()[2])).unwrap());
    let mut options = Options::default();
    options.stages.solve = false;
    let fitted = fit::fit(&outfit, &[0], &options, &Progress::default()).unwrap();
    let written =
        read_bytes("suit.glb", &to_glb(fitted.outfit.pieces()[0].model()).unwrap()).unwrap();

    let mut joints = written.skeleton.bones().iter().filter(|bone| bone.is_joint);
    assert!(joints.all(|joint| joint.name.starts_with("mixamorig:")));
    assert_eq!(Piece::new(outfit.body(), written).unwrap().warnings(), [""; 0]);
}

#[test]
fn two_bones_of_one_name_each_take_their_own_side() {
    let figure = Figure { names: Names::Sideless, ..PLAIN };
    let mut body = Body::new(figure.body()).unwrap();
    body.add_clips(&figure.marching()).unwrap();
    let model = suit(&figure);
    let piece = Piece::new(&body, model.clone()).unwrap();

    let source = figure.marching();
    let authored = source.clips[0].pose(&source.skeleton, 25);
    let expected = model.meshes.iter().flat_map(|mesh| pose::vertices(mesh, &authored));
    let worn = vertices(&piece, &body.clips()[0].pose(body.skeleton(), 25));
    assert!(expected.zip(worn).all(|(a, b)| a.distance(b) < 1e-4));
}

#[test]
fn weight_on_blenders_neutral_bone_goes_to_the_skin_beneath() {
    let mut trousers = PLAIN.tubes("trousers", GAP, |key| key == "calf_l");
    let mut bones = trousers.skeleton.bones().to_vec();
    bones.push(Bone {
        name: "neutral_bone".into(),
        parent: Some(0),
        rest: Transform::IDENTITY,
        is_joint: true,
    });
    let neutral = Joint { bone: bones.len() - 1, bone_from_mesh: Affine3A::IDENTITY };
    trousers.skeleton = Skeleton::new(bones, Vec::new()).unwrap();

    // The mesh gains a band round each thigh, which the artist forgot to weigh.
    let mesh = &mut trousers.meshes[0];
    mesh.skin.joints.push(neutral);
    for band in PLAIN.tubes("bands", GAP, |key| key.starts_with("thigh")).meshes {
        let first = mesh.positions.len() as u32;
        mesh.triangles
            .extend(band.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
        mesh.skin
            .weights
            .extend(vec![Weights::only(mesh.skin.joints.len() - 1); band.positions.len()]);
        mesh.positions.extend(band.positions);
        mesh.normals.extend(band.normals);
    }

    let piece = Piece::new(&Body::new(PLAIN.body()).unwrap(), trousers).unwrap();
    let surface = piece.surface();
    let mid_thigh = (0..surface.point_count())
        .filter(|&point| (0.6..0.75).contains(&surface.points()[point].y));
    assert!(mid_thigh.clone().count() > 0);
    for point in mid_thigh {
        let thigh = if surface.points()[point].x > 0.0 { "thigh_l" } else { "thigh_r" };
        assert_eq!(surface.weights(point), Weights::only(PLAIN.bone(thigh)));
    }
    assert!(piece.warnings()[0].contains("skin beneath"));
}
