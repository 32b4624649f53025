//! One triangle: its normal, a ray through it, its closest point.

use glam::Vec3;

/// Three indices into a list of points, counter-clockwise from outside.
pub(crate) type Triangle = [u32; 3];

/// How far outside an edge, as a share of the triangle, a ray still hits. Without it rounding lets
/// a ray slip between two triangles that share the edge.
pub(super) const EDGE_SLACK: f32 = 1e-5;

/// The values at a triangle's three corners.
#[inline]
pub(crate) fn corners<T: Copy>(values: &[T], [a, b, c]: Triangle) -> [T; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}

/// Interpolates the corners' values at the place in a triangle with these barycentric coordinates.
#[inline]
pub(crate) fn blend(values: &[Vec3], triangle: Triangle, barycentric: Vec3) -> Vec3 {
    let [a, b, c] = corners(values, triangle);
    a * barycentric.x + b * barycentric.y + c * barycentric.z
}

/// A triangle's normal, with a length of twice its area.
#[inline]
pub(crate) fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// Area-weighted unit normals; zero for a point in no triangle.
pub(crate) fn point_normals(points: &[Vec3], triangles: &[Triangle]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; points.len()];
    for &triangle in triangles {
        let normal = area_normal(corners(points, triangle));
        for corner in triangle {
            sums[corner as usize] += normal;
        }
    }
    sums.into_iter().map(Vec3::normalize_or_zero).collect()
}

/// The distance along a ray to a triangle, from either side, and the barycentric coordinates of the
/// hit (Möller and Trumbore, 1997).
pub(super) fn ray_hit([a, b, c]: [Vec3; 3], origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
    let ab = b - a;
    let ac = c - a;
    let from_a = origin - a;
    let across = direction.cross(ac);
    let inverse = 1.0 / ab.dot(across);
    let along = from_a.cross(ab);
    let u = from_a.dot(across) * inverse;
    let v = direction.dot(along) * inverse;
    let distance = ac.dot(along) * inverse;
    // A parallel ray or a flat triangle gives NaN or infinity, which fails these.
    let inside = u >= -EDGE_SLACK && v >= -EDGE_SLACK && u + v <= 1.0 + EDGE_SLACK;
    (inside && distance >= 0.0).then(|| (distance, Vec3::new(1.0 - u - v, u, v)))
}

/// The barycentric coordinates of the place on a triangle that is closest to `point`.
pub(crate) fn closest_barycentric(triangle: [Vec3; 3], point: Vec3) -> Vec3 {
    let [a, b, c] = triangle;
    let normal = area_normal(triangle);
    let facing = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal);
    let inside = Vec3::new(facing(b, c), facing(c, a), facing(a, b));
    if inside.min_element() > 0.0 {
        return inside / inside.element_sum();
    }

    // The point is not over the face, so the closest place is on one of the edges.
    let mut best = (f32::INFINITY, Vec3::X);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let edge = triangle[to] - triangle[from];
        let offset = point - triangle[from];
        let along = (offset.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0., 1.);
        let distance = (offset - edge * along).length_squared();
        if distance < best.0 {
            best = (distance, Vec3::AXES[from].lerp(Vec3::AXES[to], along));
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

    #[test]
    fn a_ray_hits_from_either_side_but_not_backward_beside_or_parallel() {
        let above = Vec3::new(0.25, 0.5, 2.0);
        let hit = Some((2.0, Vec3::new(0.25, 0.25, 0.5)));
        assert_eq!(ray_hit(TRIANGLE, above, Vec3::NEG_Z), hit);
        assert_eq!(ray_hit(TRIANGLE, above.with_z(-2.0), Vec3::Z), hit);
        assert_eq!(ray_hit(TRIANGLE, above, Vec3::Z), None);
        assert_eq!(ray_hit(TRIANGLE, above.with_x(0.75), Vec3::NEG_Z), None);
        assert_eq!(ray_hit(TRIANGLE, above, Vec3::X), None);
    }

    #[test]
    fn the_closest_place_is_on_the_face_an_edge_or_a_corner() {
        let closest = |x, y| closest_barycentric(TRIANGLE, Vec3::new(x, y, 3.0));
        assert_eq!(closest(0.25, 0.5), Vec3::new(0.25, 0.25, 0.5));
        assert_eq!(closest(1.0, 1.0), Vec3::new(0.0, 0.5, 0.5));
        assert_eq!(closest(2.0, -1.0), Vec3::Y);
    }
}
