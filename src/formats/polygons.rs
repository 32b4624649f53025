//! What OBJ and FBX meshes need that glTF's come with: triangles, normals, and V running down.

use earcut::Earcut;
use glam::{Affine2, Vec2, Vec3};

use crate::geometry::{area_normal, corners, point_normals, weld};

/// Copies of one position are equal, so welding needs only to be above rounding.
const SAME_POSITION: f32 = 1e-6;

/// Adds the triangles of a polygon, whose corners are indices of `positions`, wound as it is. They
/// are a fan from the first corner, as engines make them, unless a fan would fold over itself.
pub(super) fn triangulate(polygon: &[u32], positions: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    let [first, others @ ..] = polygon else { return };
    let fan = others.windows(2).map(|pair| [*first, pair[0], pair[1]]);
    let normal_of = |triangle: [u32; 3]| area_normal(corners(positions, triangle));
    let normal = fan.clone().map(normal_of).sum::<Vec3>().normalize_or_zero();
    let faces_back = |triangle: [u32; 3]| normal_of(triangle).dot(normal) < 0.0;
    if !fan.clone().any(faces_back) {
        return triangles.extend(fan);
    }

    let (across, up) = normal.any_orthonormal_pair();
    let flattened = polygon.iter().map(|&corner| {
        let offset = positions[corner as usize] - positions[*first as usize];
        [f64::from(offset.dot(across)), f64::from(offset.dot(up))]
    });
    let mut ears: Vec<u32> = Vec::new();
    Earcut::new().earcut(flattened, &[], &mut ears);
    // Ear clipping loses corners of a polygon that crosses itself, which would open the surface.
    if polygon.len() == 4 && ears.len() < 6 {
        return triangles.extend(fan);
    }
    for ear in ears.as_chunks::<3>().0 {
        let [a, b, c] = ear.map(|corner| polygon[corner as usize]);
        triangles.push(if faces_back([a, b, c]) { [a, c, b] } else { [a, b, c] });
    }
}

/// A normal for each vertex, smooth across UV seams too.
pub(super) fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let reach = positions.iter().fold(1.0_f32, |most, at| most.max(at.abs().max_element()));
    let point_of = weld(positions, SAME_POSITION * reach);
    let mut points = vec![Vec3::ZERO; positions.len()];
    for (&point, &at) in point_of.iter().zip(positions) {
        points[point as usize] = at;
    }
    let welded: Vec<_> = triangles.iter().map(|face| face.map(|v| point_of[v as usize])).collect();
    let normals = point_normals(&points, &welded);
    point_of.iter().map(|&point| normals[point as usize].normalize_or(Vec3::Y)).collect()
}

/// A UV whose V runs up the picture, as glTF has it, with V running down.
pub(super) fn flip_v(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

/// A transform of UVs whose V runs up, as the same transform of flipped ones.
pub(super) fn flip_v_transform(transform: Affine2) -> Affine2 {
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    flip * transform * flip
}
