//! Fitting prepared pieces, and describing what a fit did.

use crate::fingerprint::ContentHash;
use crate::fit::{self, PieceFit};
use crate::outfit::{Body, MM, Model, Outfit, Piece};
use crate::{Progress, Result, pose};

/// A shape's hash is of positions rounded to this. It is coarse so that another platform's last
/// bits seldom cross a step, while any change that an eye could see crosses many.
const SHAPE_STEP: f32 = MM;

/// Where a piece comes from, which decides the stages of its fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub(crate) enum PieceKind {
    /// The user's own mesh.
    Brought,
    /// The user's own mesh in an earlier fit, which its sliders have moved since.
    Slid,
    /// Grown from a recipe, so it already holds the body and has the skin's weights.
    Grown,
}

/// Fits the pieces at `indices` together, in the company of the rest of the outfit. Returns the
/// outfit with them fitted, and what was done to each.
pub(crate) fn fit_pieces(
    outfit: &Outfit,
    indices: &[usize],
    kind: PieceKind,
    options: &fit::Options,
    progress: &Progress,
) -> Result<(Outfit, Vec<PieceFit>)> {
    let options = match kind {
        PieceKind::Brought => options.clone(),
        PieceKind::Grown => options.clone().for_grown(),
        PieceKind::Slid => options.clone().for_shaped(),
    };
    fit::fit_unchecked(outfit, indices, &options, progress)
}

/// How far a fit moved a piece, for a fitted file, which does not say. Each vertex is measured to
/// the unfitted surface.
pub(crate) fn measure_movement(body: &Body, unfitted: &Piece, fitted: &Piece) -> PieceFit {
    let distance_mm = |vertex| {
        let nearest = unfitted.surface().bvh().closest(vertex, f32::INFINITY);
        nearest.map_or(0.0, |hit| hit.distance / MM)
    };
    let moves_of_mesh = |(index, mesh)| {
        let is_worn = !fitted.surface().points_of_mesh(index).is_empty();
        let vertices = pose::vertices(mesh, body.skeleton().rest());
        vertices.into_iter().map(|vertex| if is_worn { distance_mm(vertex) } else { 0.0 }).collect()
    };
    let moves_mm: Vec<Vec<f32>> = fitted.meshes().iter().enumerate().map(moves_of_mesh).collect();
    let all = moves_mm.concat();
    PieceFit {
        name: fitted.name.clone(),
        triangles: fitted.model().triangle_count(),
        mean_move_mm: all.iter().sum::<f32>() / all.len().max(1) as f32,
        most_move_mm: all.into_iter().fold(0.0, f32::max),
        moves_mm,
        ..PieceFit::default()
    }
}

/// Names a model's triangles by their rounded corners at rest, whatever their order. Sign-offs
/// are tied to this, so it can never change.
pub(crate) fn shape_hash(model: &Model, body_scale: f32) -> ContentHash {
    let mut triangles: Vec<[[i32; 3]; 3]> = Vec::new();
    for mesh in &model.meshes {
        let at_rest = mesh.skinned(model.skeleton.rest());
        let rounded = |vertex: u32| {
            (at_rest[vertex as usize] / (SHAPE_STEP * body_scale)).round().as_ivec3().to_array()
        };
        triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(rounded)));
    }
    for corners in &mut triangles {
        corners.sort_unstable();
    }
    triangles.sort_unstable();
    let numbers = triangles.as_flattened().as_flattened().iter();
    ContentHash::of_bytes(numbers.flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>())
}
