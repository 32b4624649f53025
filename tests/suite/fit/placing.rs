use muslin::fit::{Placement, place};
use muslin::glam::{Affine3A, EulerRot, Quat, Vec3};
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::{Body, Carry, Mesh, Model, Piece};
use muslin::rig::Skin;

use crate::shapes::skeleton;

fn human() -> Body {
    muslin::demo::body("human").unwrap()
}

/// A grown piece as a sculptor would hand it over: nameless, unrigged, made on a body whose arms
/// were `raised`, and moved by `file_from_world`. Also returns where each vertex belongs.
fn sculpted(
    body: &Body,
    recipe: &str,
    raised: [f32; 2],
    file_from_world: Affine3A,
) -> (Model, Vec<Vec3>) {
    let grown = Tailor::new(body).unwrap().grow(&Recipe::built_in(recipe).unwrap(), &[]).unwrap();
    let piece = Piece::new(body, grown).unwrap();
    let mut pose = body.skeleton().rest().clone();
    for (side, degrees) in body.humanoid().unwrap().sides.iter().zip([raised[0], -raised[1]]) {
        let turn =
            Quat::from_mat3a(&pose.world_from_bone[side.upper_arm].matrix3).inverse() * Vec3::Z;
        pose.local[side.upper_arm].rotation *= Quat::from_axis_angle(turn, degrees.to_radians());
    }
    body.skeleton().resolve(&mut pose);
    let unrig = |mesh: &Mesh| {
        let posed = muslin::pose::vertices(mesh, &pose).into_iter();
        let positions: Vec<Vec3> = posed.map(|at| file_from_world.transform_point3(at)).collect();
        let skin = Skin::rigid(0, positions.len());
        let triangles = mesh.triangles.clone();
        Mesh { positions, normals: mesh.normals.clone(), triangles, skin, ..Mesh::default() }
    };
    let name = "scan".to_owned();
    let skeleton = skeleton(&[("scan", None, Vec3::ZERO)]);
    let model = Model {
        name,
        skeleton,
        meshes: piece.meshes().iter().map(unrig).collect(),
        ..Model::default()
    };
    (model, at_rest(body, piece.model()))
}

fn at_rest(body: &Body, model: &Model) -> Vec<Vec3> {
    let piece = Piece::new(body, model.clone()).unwrap();
    piece
        .meshes()
        .iter()
        .flat_map(|mesh| muslin::pose::vertices(mesh, body.skeleton().rest()))
        .collect()
}

fn mean_miss(body: &Body, placed: &Model, home: &[Vec3]) -> f32 {
    at_rest(body, placed).iter().zip(home).map(|(at, home)| at.distance(*home)).sum::<f32>()
        / home.len() as f32
}

fn turned(scale: f32, [yaw, pitch]: [f32; 2]) -> Affine3A {
    let turn = Quat::from_euler(EulerRot::YXZ, yaw.to_radians(), pitch.to_radians(), 0.0);
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(scale),
        turn,
        Vec3::new(3.0, -2.0, 1.0) * scale,
    )
}

#[test]
fn a_nameless_mesh_in_any_unit_turn_and_arm_pose_finds_its_way_home() {
    let body = human();
    for (recipe, slot, raised, file_from_world) in [
        ("shirt", "chest", 40.0, turned(100.0, [35.0, 0.0])),
        ("fitted_cuirass", "chest", 0.0, turned(0.3, [0.0, 90.0])),
        ("trousers", "legs", 0.0, turned(10.0, [0.0, 0.0])),
        ("boot", "feet", 0.0, turned(39.4, [180.0, 0.0])),
        ("gloves", "hands", 45.0, turned(1000.0, [0.0, 0.0])),
        ("fitted_helmet", "head", 0.0, turned(2.0, [-20.0, 0.0])),
    ] {
        let (model, home) = sculpted(&body, recipe, [raised; 2], file_from_world);
        let placed = place(&body, &model, &Placement::default()).unwrap();
        assert_eq!(placed.wear.places[0].slot, slot, "{recipe}");
        let miss = mean_miss(&body, &placed, &home);
        assert!(miss < 0.03, "{recipe} is {miss} m from home");
        assert!(!placed.wear.unsure_placing, "{recipe}");
    }
}

#[test]
fn a_shirt_modelled_with_one_arm_up_is_placed_and_is_not_green_until_it_is_corrected() {
    let body = human();
    let (model, home) = sculpted(&body, "shirt", [35.0, 0.0], turned(100.0, [25.0, 0.0]));
    let placed = place(&body, &model, &Placement::default()).unwrap();
    let miss = mean_miss(&body, &placed, &home);
    assert!(miss < 0.03, "it is {miss} m from home");

    let is_doubted = |model: &Model| {
        let mut at_rest = body.clone();
        at_rest.retain_clips(|_| false);
        let mut outfit = muslin::outfit::Outfit::new(at_rest);
        let written = muslin::formats::to_glb(model).unwrap();
        let read = muslin::formats::read_bytes("scan", &written).unwrap();
        outfit.add(Piece::new(&body, read).unwrap());
        crate::check::report(&outfit).concerns.iter().any(|concern| concern.contains("placed"))
    };
    assert!(is_doubted(&placed));
    let mut nudge = Placement::default();
    nudge.move_mm = Vec3::Y;
    assert!(!is_doubted(&place(&body, &placed, &nudge).unwrap()));
}

#[test]
fn a_mesh_sculpted_on_the_body_stays_where_it_is() {
    let body = human();
    let (model, home) = sculpted(&body, "shirt", [0.0; 2], Affine3A::IDENTITY);
    let placed = place(&body, &model, &Placement::default()).unwrap();
    assert!(mean_miss(&body, &placed, &home) < 1e-5);
    assert!(Piece::new(&body, placed).unwrap().is_rigged());
}

#[test]
fn a_named_slot_and_corrections_are_obeyed_and_a_pair_stays_a_pair() {
    let body = human();
    let (model, home) = sculpted(&body, "fitted_greave", [0.0; 2], turned(100.0, [0.0, 0.0]));
    let mut placement = Placement::default();
    placement.slot = Some("Shins".to_owned());
    placement.rigid = true;
    let placed = place(&body, &model, &placement).unwrap();
    assert_eq!((placed.wear.places[0].slot.as_str(), placed.wear.carry), ("shin", Carry::Paired));
    assert!(mean_miss(&body, &placed, &home) < 0.05);

    placement.move_mm = Vec3::new(10.0, 20.0, 0.0);
    let moved = at_rest(&body, &place(&body, &placed, &placement).unwrap());
    for (before, after) in at_rest(&body, &placed).into_iter().zip(moved) {
        assert!((after - before).distance(Vec3::new(0.01 * before.x.signum(), 0.02, 0.0)) < 1e-5);
    }
    placement.slot = Some("chets".to_owned());
    assert!(place(&body, &model, &placement).unwrap_err().to_string().contains("chest"));
}

#[test]
fn a_lone_boot_goes_on_one_foot_and_can_be_mirrored() {
    let body = human();
    let (mut model, home) = sculpted(&body, "boot", [0.0; 2], turned(10.0, [0.0, 0.0]));
    let mesh = &mut model.meshes[0];
    mesh.triangles.retain(|face| home[face[0] as usize].x < 0.0);
    let kept = mesh.positions[mesh.triangles[0][0] as usize];
    for (at, _) in mesh.positions.iter_mut().zip(&home).filter(|(_, home)| home.x > 0.0) {
        *at = kept;
    }

    let mut placement = Placement::default();
    let lone = at_rest(&body, &place(&body, &model, &placement).unwrap());
    let side = lone[0].x.signum();
    assert!(lone.iter().all(|at| at.x * side > 0.0 && at.y < 0.6));
    placement.mirror = true;
    let pair = place(&body, &model, &placement).unwrap();
    let other = body.humanoid().unwrap().sides[usize::from(side > 0.0)];
    assert!(
        [other.foot, other.shin, other.toes.unwrap()]
            .contains(&pair.meshes[1].skin.bone_weights(0).heaviest().unwrap())
    );
    assert!(at_rest(&body, &pair)[lone.len()..].iter().all(|at| at.x * side < 0.0));
}
