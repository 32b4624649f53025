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
