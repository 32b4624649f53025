//! Trying every slot and every way up, and keeping the best match.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4};

use glam::{Affine3A, Mat3, Vec3};
use rayon::prelude::*;

use super::figure::PosableBody;
use super::register::Attempt;
use super::samples::{self, Cloth};
use super::square::Square;
use super::targets::{BY_SHAPE, Target, slot_in_name};
use crate::Result;
use crate::fit::mirror::Mirror;
use crate::geometry::{Bounds, Bvh, Triangle};
use crate::outfit::{Body, MM, Model, Slot};

/// How many places stand for the piece. Matching compares each with every sample of the skin.
const CLOTH_SAMPLES: usize = 400;
/// Every start gets a few steps on a share of the samples; the best few, and each slot's best, get
/// many on all.
const FIRST_STEPS: usize = 5;
const FIRST_THINNING: usize = 3;
const FINALISTS: usize = 12;
const FINAL_STEPS: usize = 30;

/// What a match costs extra for not being upright in its file, for facing backward, and for going
/// against its name. They settle near ties, as between the front and back of a pair of trousers.
const TIPPED_COST: f32 = 0.1;
const BACKWARD_COST: f32 = 0.05;
const MISNAMED_COST: f32 = 0.5;
/// What a match costs extra for putting the left half of a pair on the right.
const CROSSED_COST: f32 = 0.1;

/// Starting sizes against the core skin's: close fitting, and with a brim, a flare or a shaft.
const START_SIZES: [f32; 2] = [1.1, 1.7];
/// Starting angles of sleeves below level: a T-pose, an A-pose, and arms that hang.
const START_DROOPS: [f32; 3] = [0.0, 0.75, 1.35];

/// A piece already lies on the body if at least this share of it touches the skin: it is within
/// this distance, and the cosine between their normals is at least this.
const MIN_TOUCHING_SHARE: f32 = 0.2;
const TOUCHING_DISTANCE: f32 = 25.0 * MM;
const TOUCHING_COSINE: f32 = 0.7;
/// No more than this share of such a piece may be deeper in the skin than this.
const MAX_SUNK_SHARE: f32 = 0.04;
const SUNK_DEPTH: f32 = 12.0 * MM;

/// A match is in doubt if it costs more than this. Garments that were made for quite other bodies cost 0.1 to 0.3.
const MAX_SURE_COST: f32 = 0.4;
/// It is in doubt too if the figure needs a pose that is this many radians from symmetric. The piece was then
/// modelled in a stance, which ten hinged parts can only come near.
const MAX_SURE_LOPSIDEDNESS: f32 = 0.15;

/// Where a piece belongs.
pub(super) struct Found {
    pub slot: &'static Slot,
    /// Each bone's movement from rest to the pose that the piece was made in.
    pub bones: Vec<Affine3A>,
    /// Whether the match is too poor to be trusted unseen.
    pub is_unsure: bool,
    /// For a pair, the plane between its halves.
    between: Option<Mirror>,
    /// The matrix for what is in front of that plane, and the matrix for what is behind it.
    world_from_file: [Affine3A; 2],
}

impl Found {
    /// The matrix that places the vertex at this position in the file.
    pub fn world_from_file(&self, at: Vec3) -> Affine3A {
        let is_behind = self.between.is_some_and(|plane| at.dot(plane.normal) < plane.offset);
        self.world_from_file[usize::from(is_behind)]
    }
}

/// The piece, or one half of a pair.
struct Shape {
    cloth: Vec<Cloth>,
    /// The few samples that the first steps use.
    thinned: Vec<Cloth>,
    /// For one half of a pair, the plane that it is in front of.
    between: Option<Mirror>,
}

/// One way of wearing the piece that the search tries.
struct Start<'a> {
    attempt: Attempt<'a>,
    shape: &'a Shape,
    /// What is added to the attempt's cost for being an unlikely way.
    handicap: f32,
}

/// Finds where an unrigged model belongs, in the given `slot` or in any. Returns none if the model
/// already lies on the body.
pub(super) fn find(
    body: &Body,
    model: &Model,
    slot: Option<&'static Slot>,
) -> Result<Option<Found>> {
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    for mesh in &model.meshes {
        triangles.extend(mesh.triangles.iter().map(|face| face.map(|v| v + points.len() as u32)));
        points.extend_from_slice(&mesh.positions);
    }
    let bvh = Bvh::new(&points, &triangles);
    let cloth = samples::cloth(&points, &triangles, &bvh, CLOTH_SAMPLES);
    if cloth.is_empty() {
        return Err(model.error("has no area, so it cannot be placed"));
    }
    if lies_on(body, &cloth) {
        return Ok(None);
    }

    // Find the piece's own axes, and whether it is a pair.
    let figure = PosableBody::new(body)?;
    let square = Square::find(&points, &triangles, &bvh, &cloth);
    let half = plane_between_halves(&square, &points, &triangles).map(|plane| {
        let own = cloth.iter().filter(|sample| sample.position.dot(plane.normal) > plane.offset);
        Shape::new(own.copied().collect(), Some(plane))
    });
    let whole = Shape::new(cloth, None);

    // Make a start for every way of standing it up in every slot that it might fill.
    let named = slot_in_name(&model.name).filter(|_| slot.is_none());
    let by_shape =
        BY_SHAPE.iter().filter_map(|name| Slot::named(name)).filter(|&other| Some(other) != named);
    let slots: Vec<&Slot> = slot.map_or_else(|| by_shape.chain(named).collect(), |slot| vec![slot]);
    let targets: Vec<Target> =
        slots.into_iter().filter_map(|slot| Target::new(body, &figure, slot)).collect();
    let mut all: Vec<Start> = Vec::new();
    for target in &targets {
        let shape = half.as_ref().filter(|_| target.slot.paired).unwrap_or(&whole);
        let misnamed =
            if named.is_some_and(|named| named != target.slot) { MISNAMED_COST } else { 0.0 };
        all.extend(starts(&figure, target, &square, shape, misnamed));
    }

    // Give every start a few steps, keep the finalists, and give those many.
    let cost = |start: &Start| start.attempt.cost + start.handicap;
    all.par_iter_mut()
        .for_each(|start| start.attempt.improve(&figure, &start.shape.thinned, FIRST_STEPS));
    all.retain(|start| cost(start).is_finite());
    all.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    let mut kept: Vec<&str> = Vec::new();
    all.retain(|start| {
        let slot = start.attempt.target.slot.name;
        kept.push(slot);
        kept.len() <= FINALISTS || kept.iter().filter(|&&other| other == slot).count() == 1
    });
    all.par_iter_mut()
        .for_each(|start| start.attempt.improve(&figure, &start.shape.cloth, FINAL_STEPS));
    let best = all
        .iter()
        .filter(|start| cost(start).is_finite())
        .min_by(|a, b| cost(a).total_cmp(&cost(b)));
    let best = best.ok_or_else(|| model.error(format!("matches no part of {}", body.name())))?;
    Ok(Some(found(body, &figure, best)))
}

impl Shape {
    fn new(cloth: Vec<Cloth>, between: Option<Mirror>) -> Self {
        Self { thinned: cloth.iter().copied().step_by(FIRST_THINNING).collect(), cloth, between }
    }
}

/// Whether a piece with these samples is on the body as its file has it.
fn lies_on(body: &Body, cloth: &[Cloth]) -> bool {
    let skin = body.surface();
    let scale = body.scale();
    let mut touching = 0.0;
    let mut sunk = 0.0;
    for sample in cloth {
        let Some(hit) = skin.bvh().closest(sample.position, f32::INFINITY) else { continue };
        let normal = skin.normal_at(&hit);
        let is_inside = (sample.position - hit.position).dot(normal) < 0.0;
        touching += f32::from(
            hit.distance < TOUCHING_DISTANCE * scale
                && normal.dot(sample.normal).abs() > TOUCHING_COSINE,
        );
        sunk += f32::from(is_inside && hit.distance > SUNK_DEPTH * scale);
    }
    touching >= MIN_TOUCHING_SHARE * cloth.len() as f32
        && sunk <= MAX_SUNK_SHARE * cloth.len() as f32
}

/// A plane of symmetry that no triangle crosses.
fn plane_between_halves(
    square: &Square,
    points: &[Vec3],
    triangles: &[Triangle],
) -> Option<Mirror> {
    let planes = (0..3).filter(|&axis| square.is_symmetric[axis]).map(|axis| square.axes.col(axis));
    planes.map(|normal| Mirror { normal, offset: square.centre.dot(normal) }).find(|plane| {
        let side = |corner: u32| points[corner as usize].dot(plane.normal) - plane.offset;
        triangles.iter().all(|&[a, b, c]| side(a) * side(b) > 0.0 && side(a) * side(c) > 0.0)
    })
}

/// Every start for one slot: each way up, mirrored or not, at each size, with each droop of the
/// arms.
fn starts<'a>(
    figure: &PosableBody,
    target: &'a Target,
    square: &Square,
    shape: &'a Shape,
    handicap: f32,
) -> Vec<Start<'a>> {
    let is_paired = target.slot.paired;
    // A helmet may be thinnest from side to side, but no shirt is.
    let is_lopsided_top = target.slot.name == "chest" && square.is_only_symmetric_in_depth;
    let is_centred = !is_paired && !is_lopsided_top && square.is_symmetric.contains(&true);
    let droops: Vec<f32> = match target.slot.name {
        "chest" => START_DROOPS.iter().map(|droop| droop - figure.arm_droop()).collect(),
        _ => vec![0.0],
    };
    // A paired slot's target is the left side's, which a piece for the right matches once mirrored.
    let flips = if is_paired { &[1.0, -1.0][..] } else { &[1.0] };
    let mut starts = Vec::new();
    let is_tipped = |turn: Mat3| turn.y_axis.y < FRAC_1_SQRT_2;
    let square_turns =
        square.turns().filter(|&(_, across)| !is_centred || square.is_symmetric[across]);
    let mut turns: Vec<Mat3> = square_turns.map(|(turn, _)| turn).collect();
    // With no symmetry to square it by, an upright garment may face between its file's axes. One
    // whose arms are out is widest from side to side.
    if !is_centred && !is_paired {
        let upright = turns.iter().filter(|&&turn| !is_tipped(turn));
        turns.extend(Vec::from_iter(upright.map(|&turn| Mat3::from_rotation_y(FRAC_PI_4) * turn)));
        let facing = |quarter: u8| Mat3::from_rotation_y(f32::from(quarter) * FRAC_PI_2);
        turns.extend((0..4).map(|quarter| facing(quarter) * square.level_axes.transpose()));
    }
    for turn in turns {
        let handicap = handicap
            + f32::from(is_tipped(turn)) * TIPPED_COST
            + f32::from(turn.z_axis.z < 0.0) * BACKWARD_COST;
        for &flip in flips {
            let turn = Mat3::from_diagonal(Vec3::new(flip, 1.0, 1.0)) * turn;
            let is_crossed = shape.between.is_some_and(|plane| (turn * plane.normal).x < 0.0);
            let handicap = handicap + f32::from(is_crossed) * CROSSED_COST;
            let bounds = Bounds::of(
                shape.cloth.iter().map(|sample| turn * (sample.position - square.centre)),
            );
            let middle = bounds.centre().with_x(if is_centred { 0.0 } else { bounds.centre().x });
            let origin = square.centre + turn.transpose() * middle;
            for size in START_SIZES {
                // Depth is what sleeves, legs and shafts add least to.
                let scale = size * target.core.size().z / bounds.size().z;
                let spare = (scale * bounds.size().y - target.core.size().y) / 2.0;

                // A piece taller than the core stands on the sole, hangs from the top, or is
                // centred.
                let rise = match target.slot.name {
                    "feet" => spare,
                    "chest" | "legs" | "head" | "hair" => target.size / 4.0 - spare,
                    _ => 0.0,
                };
                let centre = target.core.centre() + Vec3::Y * rise;
                let centre = if is_paired { centre } else { centre.with_x(0.0) };
                let attempt = |&droop: &f32| {
                    Attempt::new(target, origin, turn * scale, centre, is_centred, droop)
                };
                starts.extend(droops.iter().map(attempt).map(|attempt| Start {
                    attempt,
                    shape,
                    handicap,
                }));
            }
        }
    }
    starts
}

/// Takes the best start from the figure's frame to the body's world.
fn found(body: &Body, figure: &PosableBody, best: &Start) -> Found {
    let to_world = figure.world_from_figure;
    let parts = figure.parts(best.attempt.swing());
    let bones = (0..figure.regions.len())
        .map(|bone| to_world * parts[figure.part_of(bone)] * to_world.inverse());
    let mirror = Mirror::of_body(body).matrix();

    // A half that matched the left side only once it was mirrored belongs on the right.
    let unmirrored = |matrix: Affine3A| {
        if matrix.matrix3.determinant() < 0.0 { mirror * matrix } else { matrix }
    };
    let own = to_world * best.attempt.figure_from_file();
    let other = best.shape.between.map_or(own, |plane| own * plane.matrix());
    Found {
        slot: best.attempt.target.slot,
        bones: bones.collect(),
        is_unsure: best.attempt.cost > MAX_SURE_COST
            || best.attempt.lopsidedness() > MAX_SURE_LOPSIDEDNESS,
        between: best.shape.between,
        world_from_file: [own, other].map(unmirrored),
    }
}
