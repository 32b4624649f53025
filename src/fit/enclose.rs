//! Growing a piece until it holds the body, and the layers under it, at rest.

use glam::Vec3;
use rayon::prelude::*;

use super::displacement::{DisplacementSolver, NodeConstraint, Push};
use super::working_piece::WorkingPiece;
use crate::geometry::{Bounds, Bvh, Triangle, blend, corners};
use crate::outfit::{Body, MM, Surface};
use crate::{Progress, Result};

/// A place is held when the piece is this far outside it. One that is not held is given twice as
/// much, so that it does not fail again at once.
const CLEARANCE: f32 = 0.8 * MM;
/// Cloth further off than this, such as a flap, does not hide a place from the side.
const COVER_REACH: f32 = 20.0 * MM;
/// How deep a piece may lie in the skin, and in a lower layer, and still be drawn out of it.
const SKIN_DEPTH: f32 = 100.0 * MM;
const LAYER_DEPTH: f32 = 30.0 * MM;
/// The furthest that a point is moved, which is enough for a slim garment on a heavy body.
const MAX_MOVE: f32 = 120.0 * MM;
/// Triangles longer than this are also tried half way along their edges.
const LONG_EDGE: f32 = 25.0 * MM;
/// The constraints here are many to a node, so each can be weak.
const CONSTRAINT_WEIGHT: f32 = 40.0;
/// A bound on the rounds, for a piece that keeps gaining a little.
const MAX_ROUNDS: usize = 8;
/// The rounds stop once one leaves this share of the places outside that were outside before it.
const STALLED_SHARE: f32 = 0.9;

/// A place that must end up inside the piece.
struct InnerPlace {
    position: Vec3,
    normal: Vec3,
    /// How far behind the place the piece is looked for, in metres.
    depth: f32,
}

/// Moves a piece out until the skin and the `lower` layers are inside it at rest. `is_hidden` says
/// which skin points need no holding, because a mask hides them.
pub(super) fn enclose(
    body: &Body,
    working: &mut WorkingPiece,
    lower: &[&Surface],
    is_hidden: &(dyn Fn(usize) -> bool + Sync),
    progress: &Progress,
) -> Result<()> {
    let scale = body.scale();
    let surface = working.surface().clone();
    let around = Bounds::of(surface.points().iter().copied());
    let is_near = |&at: &Vec3| around.distance_squared(at) < (SKIN_DEPTH * scale).powi(2);
    let mut places = skin_places(body, is_near, is_hidden);
    places.extend(lower.iter().flat_map(|layer| layer_places(body, layer, is_near)));

    let mut displacement = DisplacementSolver::new(body, working, MAX_MOVE * scale);
    let mut constraints: Vec<Option<NodeConstraint>> = vec![None; places.len()];
    let mut previous_outside = usize::MAX;
    for _ in 0..MAX_ROUNDS {
        progress.advance(0)?;
        let points = working.points();
        let bvh = surface.bvh().refitted(&points, surface.triangles());
        // A place keeps its last constraint once it is held, or the next solve would let it out
        // again.
        let renew = |(constraint, place): (&mut Option<NodeConstraint>, &InnerPlace)| {
            let FacePush { face, pulls, distance } =
                needed_push(&bvh, &surface, &points, place, scale)?;
            *constraint =
                Some(displacement.constraint(face, pulls, distance, CONSTRAINT_WEIGHT)?);
            Some(())
        };
        let outside = constraints.par_iter_mut().zip(&places).filter_map(renew).count();
        if outside == 0 || outside as f32 >= STALLED_SHARE * previous_outside as f32 {
            break;
        }
        previous_outside = outside;
        displacement.meet(&constraints.iter().flatten().collect::<Vec<_>>(), working);
    }
    Ok(())
}

/// How one face must move to hold a place.
struct FacePush {
    face: Triangle,
    /// The direction of the push, times each corner's share of it.
    pulls: [Vec3; 3],
    distance: f32,
}

/// The push that would put a place inside the piece. Returns none if the place is covered already,
/// or no face that can be pushed is behind it.
fn needed_push(
    bvh: &Bvh,
    surface: &Surface,
    points: &[Vec3],
    place: &InnerPlace,
    scale: f32,
) -> Option<FacePush> {
    let clearance = CLEARANCE * scale;
    let raised = place.position + place.normal * clearance;
    if bvh.ray(raised, place.normal, COVER_REACH * scale).is_some() {
        return None;
    }
    let hit = bvh.ray(raised, -place.normal, place.depth + clearance)?;
    let triangle = surface.triangles()[hit.face];
    let face = corners(points, triangle);
    let push = Push::past(face, place.normal, hit.distance, clearance);
    let pulls = hit.barycentric.to_array().map(|share| push.direction * share);
    (!push.is_grazing).then_some(FacePush { face: triangle, pulls, distance: push.distance })
}

/// The places on the skin that are near the piece and are not hidden.
fn skin_places(
    body: &Body,
    is_near: impl Fn(&Vec3) -> bool + Sync,
    is_hidden: &(dyn Fn(usize) -> bool + Sync),
) -> Vec<InnerPlace> {
    let skin = body.surface();
    let scale = body.scale();
    let place = |(position, normal): (Vec3, Vec3)| {
        // Cloth in the far half of a limb belongs to its other side.
        let across = skin.bvh().ray(
            position - normal * CLEARANCE * scale,
            -normal,
            2.0 * SKIN_DEPTH * scale,
        );
        InnerPlace {
            position,
            normal,
            depth: across.map_or(SKIN_DEPTH * scale, |hit| hit.distance / 2.0),
        }
    };
    let all = spread_over(skin, scale, is_hidden);
    all.into_par_iter().filter(|(position, _)| is_near(position)).map(place).collect()
}

/// The places on a lower layer that are near the piece. They face as the skin under them does: the
/// layer's own normals point every way, at its hems and inner walls.
fn layer_places(
    body: &Body,
    layer: &Surface,
    is_near: impl Fn(&Vec3) -> bool + Sync,
) -> Vec<InnerPlace> {
    let skin = body.surface();
    let depth = LAYER_DEPTH * body.scale();
    let place = |(position, _): (Vec3, Vec3)| {
        let normal = skin.normal_at(&skin.bvh().closest(position, f32::INFINITY)?);
        Some(InnerPlace { position, normal, depth })
    };
    let all = spread_over(layer, body.scale(), &|_| false);
    all.into_par_iter().filter(|(position, _)| is_near(position)).filter_map(place).collect()
}

/// Positions and normals at a surface's points, its faces' centres and its long edges' middles.
fn spread_over(
    surface: &Surface,
    scale: f32,
    is_hidden: &dyn Fn(usize) -> bool,
) -> Vec<(Vec3, Vec3)> {
    let points = surface.points();
    let normals = surface.normals();
    let shown = (0..points.len()).filter(|&point| !is_hidden(point));
    let mut places: Vec<(Vec3, Vec3)> =
        shown.map(|point| (points[point], normals[point])).collect();
    for &triangle in surface.triangles() {
        if triangle.iter().all(|&point| is_hidden(point as usize)) {
            continue;
        }
        let face = corners(points, triangle);
        let long = (0..3).filter(|&edge| {
            let next = (edge + 1) % 3;
            triangle[edge] < triangle[next] && face[edge].distance(face[next]) > LONG_EDGE * scale
        });
        let middles = long.map(|edge| Vec3::AXES[edge].midpoint(Vec3::AXES[(edge + 1) % 3]));
        places.extend(middles.chain([Vec3::splat(1.0 / 3.0)]).map(|barycentric| {
            (
                blend(points, triangle, barycentric),
                blend(normals, triangle, barycentric).normalize_or_zero(),
            )
        }));
    }
    places
}
