//! Growing a piece until it holds the body, and the layers under it, at rest.

use glam::Vec3;
use rayon::prelude::*;

use super::displacement::{DisplacementSolver, NodeConstraint, Push};
use super::working_piece::WorkingPiece;
use crate::geometry::{Bounds, Bvh, blend, corners};
use crate::outfit::{Body, MM, Surface};
use crate::{Progress, Result};

/// A place is held when the piece is this far outside it; one that is not gets twice as much, so
/// that it is not found wanting again at once.
const CLEARANCE: f32 = 0.8 * MM;
/// Cloth further off than this, such as a flap, does not hide a place from the side.
const COVER_REACH: f32 = 20.0 * MM;
/// How deep a piece may lie in the skin, and in a lower layer, and still be drawn out of it.
const SKIN_DEPTH: f32 = 100.0 * MM;
const LAYER_DEPTH: f32 = 30.0 * MM;
/// Enough for a slim garment on a heavy body.
const CAP: f32 = 120.0 * MM;
/// Triangles longer than this are also tried half way along their edges.
const LONG_EDGE: f32 = 25.0 * MM;
/// ConstraintSet here are many to a node, so each can be weak.
const WEIGHT: f32 = 40.0;
const MAX_ROUNDS: usize = 8;
/// The rounds stop once one leaves this share of the places that it found wanting.
const STALLED_SHARE: f32 = 0.9;

/// A place that must end up inside the piece.
struct Inner {
    position: Vec3,
    normal: Vec3,
    /// How far behind it the piece is looked for.
    depth: f32,
}

/// `is_hidden` says which skin points need no holding, because a mask hides them.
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

    let mut displacement = DisplacementSolver::new(body, working, CAP * scale);
    let mut demands: Vec<Option<NodeConstraint>> = vec![None; places.len()];
    let mut wanted = usize::MAX;
    for _ in 0..MAX_ROUNDS {
        progress.advance(0)?;
        let points = working.points();
        let bvh = surface.bvh().refitted(&points, surface.triangles());
        let renew = |(demand, place): (&mut Option<NodeConstraint>, &Inner)| {
            let (face, pulls, distance) = outgrown(&bvh, &surface, &points, place, scale)?;
            *demand = Some(displacement.demand(face, pulls, distance, WEIGHT)?);
            Some(())
        };
        let wanting = demands.par_iter_mut().zip(&places).filter_map(renew).count();
        if wanting == 0 || wanting as f32 >= STALLED_SHARE * wanted as f32 {
            break;
        }
        wanted = wanting;
        displacement.meet(&demands.iter().flatten().collect::<Vec<_>>(), working);
    }
    Ok(())
}

/// The face that a place is not inside of, how each corner should pull, and how far.
fn outgrown(
    bvh: &Bvh,
    surface: &Surface,
    points: &[Vec3],
    place: &Inner,
    scale: f32,
) -> Option<([u32; 3], [Vec3; 3], f32)> {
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
    (!push.is_grazing).then_some((triangle, pulls, push.distance))
}

fn skin_places(
    body: &Body,
    is_near: impl Fn(&Vec3) -> bool + Sync,
    is_hidden: &(dyn Fn(usize) -> bool + Sync),
) -> Vec<Inner> {
    let skin = body.surface();
    let scale = body.scale();
    let place = |(position, normal): (Vec3, Vec3)| {
        // Cloth in the far half of a limb belongs to its other side.
        let across = skin.bvh().ray(
            position - normal * CLEARANCE * scale,
            -normal,
            2.0 * SKIN_DEPTH * scale,
        );
        Inner {
            position,
            normal,
            depth: across.map_or(SKIN_DEPTH * scale, |hit| hit.distance / 2.0),
        }
    };
    let all = spread_over(skin, scale, is_hidden);
    all.into_par_iter().filter(|place| is_near(&place.0)).map(place).collect()
}

/// A lower layer's places face as the skin under them does: its own normals point every way, at
/// its hems and inner walls.
fn layer_places(
    body: &Body,
    layer: &Surface,
    is_near: impl Fn(&Vec3) -> bool + Sync,
) -> Vec<Inner> {
    let skin = body.surface();
    let depth = LAYER_DEPTH * body.scale();
    let place = |(position, _): (Vec3, Vec3)| {
        let normal = skin.normal_at(&skin.bvh().closest(position, f32::INFINITY)?);
        Some(Inner { position, normal, depth })
    };
    let all = spread_over(layer, body.scale(), &|_| false);
    all.into_par_iter().filter(|place| is_near(&place.0)).filter_map(place).collect()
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
