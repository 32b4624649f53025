//! A few hundred places spread evenly over a surface, which stand for it while it is matched.

use glam::Vec3;

use crate::geometry::{Bounds, Bvh, Triangle, area_normal, blend, corners};

/// Another wall within this share of a piece's size makes a double wall.
const WALL_THICKNESS: f32 = 0.02;

/// Spreads `count` places evenly by area. Each is a triangle's index and barycentric coordinates in
/// it.
pub(super) fn spread(points: &[Vec3], triangles: &[Triangle], count: usize) -> Vec<(usize, Vec3)> {
    let areas: Vec<f32> =
        triangles.iter().map(|&face| area_normal(corners(points, face)).length()).collect();
    let step = areas.iter().map(|&area| f64::from(area)).sum::<f64>() / count as f64;
    let mut passed = 0.0;
    let mut places = Vec::new();
    for (face, &area) in areas.iter().enumerate() {
        passed += f64::from(area);
        while (places.len() as f64 + 0.5) * step < passed {
            // The R2 sequence (Roberts, 2018), folded into the triangle.
            let [u, v] =
                [0.754_877_7, 0.569_840_3].map(|turn| (0.5 + turn * places.len() as f32).fract());
            let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
            places.push((face, Vec3::new(1.0 - u - v, u, v)));
        }
    }
    places
}

/// A place on the piece.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cloth {
    pub position: Vec3,
    /// The outward normal, unless the place is on a double wall, where either way might be outward.
    pub normal: Vec3,
    /// Whether another wall lies close in front of or behind the place.
    pub is_double: bool,
}

/// Samples a piece at `count` places. The normals face outward whichever way its triangles wind.
pub(super) fn cloth(
    points: &[Vec3],
    triangles: &[Triangle],
    bvh: &Bvh,
    count: usize,
) -> Vec<Cloth> {
    let size = Bounds::of(points.iter().copied()).size().length();
    let mut inward_escapes = 0;
    let mut sample = |(face, barycentric): (usize, Vec3)| {
        let position = blend(points, triangles[face], barycentric);
        let normal = area_normal(corners(points, triangles[face])).normalize_or_zero();
        let [out, back] = [normal, -normal].map(|direction| {
            bvh.ray_where(position, direction, size, |other| other != face).map(|hit| hit.distance)
        });
        inward_escapes += i32::from(back.is_none()) - i32::from(out.is_none());
        let is_double = [out, back].into_iter().flatten().any(|gap| gap < WALL_THICKNESS * size);
        Cloth { position, normal, is_double }
    };
    let mut samples: Vec<Cloth> =
        spread(points, triangles, count).into_iter().map(&mut sample).collect();

    // More rays escape outward than inward, so if the opposite was found the piece is inside out.
    if inward_escapes > 0 {
        for sample in samples.iter_mut() {
            sample.normal = -sample.normal;
        }
    }
    samples
}
