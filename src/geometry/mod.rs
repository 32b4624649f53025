//! Triangles, the BVH, welding, smoothing and decimation, on slices and glam alone.

mod bounds;
mod bvh;
mod graph;
mod grid;
pub(crate) mod lanes;
mod linear;
pub(crate) mod packet;
pub(crate) mod query;
mod tree;
mod triangle;
mod weld;

pub(crate) use bounds::Bounds;
pub(crate) use bvh::{Bvh, Hit};
pub(crate) use graph::{Graph, border_edges};
pub(crate) use grid::PointGrid;
pub(crate) use linear::conjugate_gradients;
pub(crate) use triangle::{
    Triangle, area_normal, blend, closest_barycentric, corners, point_normals,
};
pub(crate) use weld::weld;
