//! Joining the vertices at one position into a point.

use glam::Vec3;

use super::PointGrid;

/// The point of each vertex. Points are numbered in the order of their first vertices, and a
/// vertex joins the nearest earlier point within `tolerance`.
pub(crate) fn weld(vertices: &[Vec3], tolerance: f32) -> Vec<u32> {
    let mut points = PointGrid::with_capacity(tolerance, vertices.len());
    let point_of = |&vertex: &Vec3| points.nearest(vertex).unwrap_or_else(|| points.push(vertex));
    vertices.iter().map(point_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vertex_joins_the_nearest_point_and_welds_do_not_chain() {
        // 1.5 is within reach of the vertex at 0.75, but that vertex has joined the point at 0.
        let vertices = [0.0, 0.75, 1.5, 0.875, 9.0].map(|x| Vec3::X * x);
        assert_eq!(weld(&vertices, 1.0), [0, 0, 1, 1, 2]);
    }
}
