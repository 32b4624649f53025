//! Putting an unrigged mesh on a body: in any unit, turned any way, in any arm pose.
//!
//! The mesh is squared, then matched against the skin of each slot it could be for, with the
//! body's limbs swung to meet its sleeves and legs. It takes the weights of the body in that pose,
//! and swings back to rest with it.

mod figure;
mod register;
mod samples;
mod search;
mod square;
mod targets;

use glam::{Affine3A, Vec3};

use super::mirror::Mirror;
use super::rebase::{drop_bones, rebased, ride, skin};
use super::weigh::WeightTransfer;
use crate::geometry::{Bounds, point_normals};
use crate::outfit::{
    Body, Carry, DEFAULT_SLOTS, MM, Mesh, Model, Piece, Place, Slot, Stuff, Surface,
    turn_of_degrees,
};
use crate::rig::{Skeleton, Weights};
use crate::{Error, Result};
use search::Found;

/// Corrections to where [`place`] puts a piece.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The slot, if the guess from the piece's shape and name is wrong.
    pub slot: Option<String>,
    /// How far to move the piece toward the body's left, up and forward.
    pub move_mm: Vec3,
    /// How far to turn the piece about its centre, round the same three axes.
    pub turn_degrees: Vec3,
    /// What to multiply the piece's size by, about its centre.
    pub scale: f32,
    /// What to multiply its width, height and depth by as well, before it is turned.
    pub stretch: Vec3,
    /// Make the piece ride its slot's bone, with no weights.
    pub rigid: bool,
    /// Add the piece's mirror image on the other side, as for a lone boot.
    pub mirror: bool,
}

impl Default for Placement {
    fn default() -> Self {
        Self {
            slot: None,
            move_mm: Vec3::ZERO,
            turn_degrees: Vec3::ZERO,
            scale: 1.0,
            stretch: Vec3::ONE,
            rigid: false,
            mirror: false,
        }
    }
}

/// The model on the body, weighted, with its slot among its places.
///
/// An unrigged model is placed first, unless it already lies on the body. A rigged one, such as
/// this function's own result, only gets the corrections, which is quick.
pub fn place(body: &Body, model: &Model, placement: &Placement) -> Result<Model> {
    let Placement { move_mm, turn_degrees, scale, stretch, .. } = *placement;
    let size = scale * stretch;
    let has_size = scale > 0.0 && size.min_element() > 0.0 && size.is_finite();
    if !(move_mm.is_finite() && turn_degrees.is_finite() && has_size) {
        return Err(Error::input("a move and a turn must be numbers, and a scale more than 0"));
    }
    let stored = model.wear.places.first().and_then(|place| Slot::named(&place.slot));
    let mut slot = placement.slot.as_deref().map(slot_named).transpose()?.or(stored);
    let piece = Piece::new(body, model.clone())?;
    let mut placed = rebased(body, &piece)?;
    if !piece.is_rigged() {
        let found = search::find(body, &placed, slot)?;
        slot = found.as_ref().map(|found| found.slot).or(slot);
        put_on(body, &mut placed, found.as_ref())?;
        placed.wear.unsure_placing = found.is_some_and(|found| found.is_unsure);
    }
    // A user who corrects a placing has looked at it.
    placed.wear.unsure_placing &=
        move_mm == Vec3::ZERO && turn_degrees == Vec3::ZERO && size == Vec3::ONE;

    // A slot that the user named replaces the stored places. A guessed one only fills a gap.
    if let Some(slot) = slot.filter(|&slot| Some(slot) != stored)
        && (placement.slot.is_some() || placed.wear.places.is_empty())
    {
        let layer = placed.wear.layer().unwrap_or(0);
        placed.wear.places = vec![Place { slot: slot.name.to_owned(), layer }];
    }
    correct(body, &mut placed, placement);
    let is_rigid = placement.rigid || placed.wear.carry != Carry::Skinned;
    if placement.mirror || placed.wear.carry == Carry::Paired && !piece.is_rigged() {
        add_mirror_image(body, &mut placed)?;
    }
    if is_rigid && placed.meshes.iter().any(|mesh| mesh.is_skinned) {
        make_rigid(body, &mut placed, slot)?;
    }
    Ok(placed)
}

pub(crate) fn slot_named(name: &str) -> Result<&'static Slot> {
    Slot::named(name).ok_or_else(|| {
        Error::input(crate::formats::unknown(
            "slot",
            name,
            DEFAULT_SLOTS.iter().map(|slot| slot.name),
        ))
    })
}

/// Moves the meshes to where they were found to belong, if anywhere, and weighs them.
fn put_on(body: &Body, model: &mut Model, found: Option<&Found>) -> Result<()> {
    if let Some(found) = found {
        for mesh in &mut model.meshes {
            let matrices: Vec<Affine3A> =
                mesh.positions.iter().map(|&at| found.world_from_file(at)).collect();
            mesh.transform(&matrices);
        }
    }

    // Pose the skin as the piece was made, and take its weights there.
    let cloth = Surface::new(&model.meshes, &model.skeleton, body.scale());
    let own = body.surface();
    let bones = found.map_or_else(
        || vec![Affine3A::IDENTITY; model.skeleton.bones().len()],
        |found| found.bones.clone(),
    );
    let posing = |weights: &Weights| weights.blend(|bone| bones[bone]);
    let posed: Vec<Vec3> = (0..own.point_count())
        .map(|point| posing(&own.weights(point)).transform_point3(own.points()[point]))
        .collect();
    let bvh = own.bvh().refitted(&posed, own.triangles());
    let normals = point_normals(&posed, own.triangles());
    let weights =
        WeightTransfer { body, bvh: &bvh, normals: &normals }.weigh(&cloth, cloth.points(), None);

    // With those weights, swing each vertex back to the rest pose.
    for (index, mesh) in model.meshes.iter_mut().enumerate() {
        let weights: Vec<Weights> = cloth
            .points_of_mesh(index)
            .iter()
            .map(|&point| weights[point as usize].clone())
            .collect();
        mesh.transform(
            &weights.iter().map(|weights| posing(weights).inverse()).collect::<Vec<_>>(),
        );
        skin(mesh, &model.skeleton, &weights);
    }
    if model.meshes.iter().flat_map(|mesh| &mesh.positions).any(|at| !at.is_finite()) {
        return Err(model.error("could not be placed; name its slot with --slot"));
    }
    Ok(())
}

/// What a piece is turned and scaled about.
struct Pivot {
    centre: Vec3,
    /// Whether the piece is two halves, such as boots. The centre is then the left one's.
    is_pair: bool,
}

impl Pivot {
    /// `meshes` has each mesh's vertices in the body's world at rest, and its triangles.
    fn of(mirror: Mirror, meshes: &[(&[Vec3], &[[u32; 3]])]) -> Self {
        let side = |at: Vec3| at.dot(mirror.normal) - mirror.offset;
        let all = || meshes.iter().flat_map(|(vertices, _)| *vertices).copied();
        let crosses = |(vertices, triangles): &(&[Vec3], &[[u32; 3]])| {
            let sides = |face: &[u32; 3]| face.map(|vertex| side(vertices[vertex as usize]));
            triangles.iter().map(sides).any(|sides| !sides.iter().all(|side| side * sides[0] > 0.0))
        };

        // A pair has vertices on both sides of the body, and no triangle across the middle.
        let is_pair = !meshes.iter().any(crosses)
            && all().any(|at| side(at) > 0.0)
            && all().any(|at| side(at) < 0.0);
        Self {
            centre: Bounds::of(all().filter(|&at| !is_pair || side(at) > 0.0)).centre(),
            is_pair,
        }
    }
}

/// The point, in the body's world at rest, that a placement turns and scales a piece about.
pub(crate) fn pivot_of(body: &Body, piece: &Piece) -> Vec3 {
    let at_rest = piece.meshes().iter().map(|mesh| mesh.skinned(body.skeleton().rest()));
    let at_rest: Vec<Vec<Vec3>> = at_rest.collect();
    let meshes =
        at_rest.iter().zip(piece.meshes()).map(|(own, mesh)| (&own[..], &mesh.triangles[..]));
    Pivot::of(Mirror::of_body(body), &Vec::from_iter(meshes)).centre
}

/// Applies a placement's move, turn and scale. The two halves of a pair are corrected as mirror
/// images, each about its own centre.
fn correct(body: &Body, model: &mut Model, placement: &Placement) {
    let mirror = Mirror::of_body(body);
    let side = |at: Vec3| at.dot(mirror.normal) - mirror.offset;
    let meshes = model.meshes.iter().map(|mesh| (&mesh.positions[..], &mesh.triangles[..]));
    let Pivot { centre, is_pair } = Pivot::of(mirror, &Vec::from_iter(meshes));

    let axes = body.axes();
    let turn = axes * turn_of_degrees(placement.turn_degrees);
    let shift = centre + axes * placement.move_mm * MM;
    let left =
        Affine3A::from_scale_rotation_translation(placement.scale * placement.stretch, turn, shift)
            * Affine3A::from_quat(axes.inverse())
            * Affine3A::from_translation(-centre);
    let right = if is_pair { mirror.matrix() * left * mirror.matrix() } else { left };
    for mesh in &mut model.meshes {
        let matrices: Vec<Affine3A> =
            mesh.positions.iter().map(|&at| if side(at) > 0.0 { left } else { right }).collect();
        mesh.transform(&matrices);
    }
}

/// Adds a reflected copy of each mesh, on the bones of the other side. A piece that is on both
/// sides already is left as it is.
fn add_mirror_image(body: &Body, model: &mut Model) -> Result<()> {
    let mirror = Mirror::of_body(body);
    let points: Vec<Vec3> = model.meshes.iter().flat_map(|mesh| mesh.positions.clone()).collect();
    if mirror.twins(&points, body.scale()).is_some() {
        return Ok(());
    }

    // A bone's twin is the joint nearest to its reflection, among those as deep in the skeleton if
    // any are.
    let twin_bone = |skeleton: &Skeleton, bone: usize| {
        let wanted = mirror.point(skeleton.rest().position(bone));
        let distance = |&other: &usize| {
            let is_unlike = skeleton.lineage(other).count() != skeleton.lineage(bone).count();
            (is_unlike, skeleton.rest().position(other).distance(wanted).to_bits())
        };
        (0..skeleton.bones().len())
            .filter(|&other| skeleton.bones()[other].is_joint)
            .min_by_key(distance)
            .unwrap_or(bone)
    };
    for mut mesh in model.meshes.clone() {
        let count = mesh.positions.len();
        mesh.transform(&vec![mirror.matrix(); count]);
        for face in &mut mesh.triangles {
            face.swap(1, 2);
        }
        mesh.name = format!("{}_mirrored", mesh.name);
        mesh.origin = None;
        match mesh.rides.as_deref().and_then(|name| body.skeleton().find(name)) {
            Some(bone) => {
                ride(&mut mesh, &body.skeleton().bones()[twin_bone(body.skeleton(), bone)].name);
                model.wear.carry = Carry::Paired;
            }
            None => {
                let twins: Vec<usize> = mesh
                    .skin
                    .joints
                    .iter()
                    .map(|joint| twin_bone(&model.skeleton, joint.bone))
                    .collect();
                let weights: Vec<Weights> = mesh
                    .skin
                    .weights
                    .iter()
                    .map(|weights| weights.renumbered(|joint| twins[joint]))
                    .collect();
                skin(&mut mesh, &model.skeleton, &weights);
            }
        }
        model.meshes.push(mesh);
    }
    Ok(())
}

/// Makes each mesh ride the nearer of the slot's bones, or with no slot the bone that it follows
/// most. A mesh that holds both halves of a pair cannot ride two bones, so it is cut in two.
fn make_rigid(body: &Body, model: &mut Model, slot: Option<&Slot>) -> Result<()> {
    let skeleton = body.skeleton();
    let bones = match slot {
        Some(slot) => slot.bones(body.humanoid()?),
        None => {
            let all: Vec<Weights> = (model.meshes.iter())
                .flat_map(|mesh| {
                    (0..mesh.positions.len()).map(|vertex| mesh.skin.bone_weights(vertex))
                })
                .collect();
            let heaviest = Weights::mix(all.iter().map(|weights| (weights, 1.0))).heaviest();
            vec![heaviest.filter(|&bone| bone < skeleton.bones().len()).unwrap_or(0)]
        }
    };
    let nearest = |at: Vec3| {
        bones
            .iter()
            .copied()
            .min_by_key(|&bone| skeleton.rest().position(bone).distance(at).to_bits())
    };
    let mut sides: Vec<Mesh> = Vec::new();
    for &bone in &bones {
        for mesh in &model.meshes {
            let own = mesh
                .triangles
                .iter()
                .filter(|face| nearest(mesh.positions[face[0] as usize]) == Some(bone));
            let indices: Vec<u32> = own.flatten().copied().collect();
            let mut side = mesh.clone();
            if indices.len() < 3 * mesh.triangles.len() {
                super::decimate::keep_only(&mut side, &indices);
                side.name = format!("{}_{}", mesh.name, skeleton.bones()[bone].name);
            }
            ride(&mut side, &skeleton.bones()[bone].name);
            if !indices.is_empty() {
                sides.push(side);
            }
        }
    }
    let is_paired = sides.iter().any(|side| side.rides != sides[0].rides);
    model.meshes = sides;
    drop_bones(model)?;
    model.wear.carry = if is_paired { Carry::Paired } else { Carry::Rigid };
    if model.wear.stuff == Stuff::Cloth {
        model.wear.stuff = Stuff::Plate;
    }
    Ok(())
}
