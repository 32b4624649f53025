//! Triangles, BVHs, welding, graphs and a linear solver. Nothing here knows of bodies or files: it
//! all works on slices of `glam` vectors.

mod bounds;
mod bvh;
mod graph;
mod grid;
pub(crate) mod lanes;
mod linear;
mod minimise;
pub(crate) mod packet;
pub(crate) mod query;
mod ramp;
mod tree;
mod triangle;
mod weld;

pub(crate) use bounds::Bounds;
pub(crate) use bvh::{Bvh, Hit};
pub(crate) use graph::{Graph, Hinge, border_edges, hinges};
pub(crate) use grid::PointGrid;
pub(crate) use linear::conjugate_gradients;
pub(crate) use minimise::minimise;
pub(crate) use ramp::smooth_ramp;
pub(crate) use triangle::{
    Triangle, area_normal, blend, closest_barycentric, corners, point_normals,
};
pub(crate) use weld::weld;
