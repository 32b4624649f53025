//! The brushes that move cloth.

use glam::Vec3;

use super::ground::{Footprint, Ground};
use crate::fit::working_piece::WorkingPiece;
use crate::geometry::point_normals;

/// Smoothing takes out bumps up to about this share of the brush's radius across.
const SMOOTHED_SHARE: f32 = 0.5;
/// A bound on the passes, for a wide brush on a dense mesh.
const MAX_PASSES: f32 = 40.0;
/// Each pass takes a point this far toward its neighbours. Any further and a zigzag would only flip.
const STEP: f32 = 0.5;

/// Moves the cloth away from the body by some metres.
pub(super) fn push(working: &mut WorkingPiece, footprint: &Footprint, distance: f32) {
    for point in footprint.points() {
        working.moves[point] += footprint.directions[point] * (footprint.shares[point] * distance);
    }
}

/// How many passes between neighbours it takes to smooth over a brush's width.
pub(super) fn passes(working: &WorkingPiece, footprint: &Footprint) -> usize {
    let cloth = working.surface();
    let lengths = |point: usize| {
        cloth
            .graph()
            .around(point)
            .map(move |near| cloth.points()[near].distance(cloth.points()[point]))
    };
    let lengths: Vec<f32> = footprint.points().into_iter().flat_map(lengths).collect();
    let mean_length = lengths.iter().sum::<f32>() / lengths.len() as f32;
    ((SMOOTHED_SHARE * footprint.reach / mean_length).powi(2).min(MAX_PASSES) as usize).max(1)
}

/// Flattens bumps. Points move only along their normals, so that the texture stays where it is.
pub(super) fn smooth(
    working: &mut WorkingPiece,
    ground: &Ground,
    footprint: &Footprint,
    strength: f32,
) {
    let cloth = working.surface();
    let before = working.points();
    let normals = point_normals(&before, cloth.triangles());
    let mut is_fixed = ground.is_border.clone();
    for &point in ground.small_islands.iter().flatten() {
        is_fixed[point] = true;
    }
    let mut points = footprint.points();
    points.retain(|&point| !is_fixed[point] && cloth.graph().around(point).len() > 0);

    // Smoothing alone shrinks a sleeve. So each point's sinking is smoothed in turn, and given back.
    let passes = passes(working, footprint);
    let relaxed = |mut values: Vec<Vec3>| {
        for _ in 0..passes {
            let mean = |&point: &usize| {
                let around = cloth.graph().around(point);
                around.clone().map(|near| values[near]).sum::<Vec3>() / around.len() as f32
            };
            let means: Vec<Vec3> = points.iter().map(mean).collect();
            for (&point, mean) in points.iter().zip(means) {
                values[point] = values[point].lerp(mean, STEP);
            }
        }
        values
    };
    let smoothed = relaxed(before.clone());
    let sinking = (0..before.len())
        .map(|point| (smoothed[point] - before[point]).project_onto_normalized(normals[point]));
    let sinking: Vec<Vec3> = sinking.collect();
    let shrinkage = relaxed(sinking.clone());
    for &point in &points {
        working.moves[point] +=
            (sinking[point] - shrinkage[point]) * (strength * footprint.shares[point]);
    }
}
