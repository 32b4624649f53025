//! The body's plane of symmetry, and which of a piece's points are each other's reflections.

use glam::{Affine3A, Mat3, Vec3};

use crate::geometry::{Bounds, PointGrid};
use crate::outfit::{Body, MM};

/// Two points this near to each other's reflection are twins.
const TWIN_TOLERANCE: f32 = 1.0 * MM;
/// A piece is symmetric when this share of its points have twins; the rest is a buckle or a badge.
const SYMMETRIC_SHARE: f32 = 0.9;

/// A plane to reflect in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mirror {
    /// The plane's unit normal. For a body it points to the left.
    pub normal: Vec3,
    /// The plane's distance from the origin along its normal.
    pub offset: f32,
}

impl Mirror {
    /// The plane midway between a humanoid's hips. For any other body, the plane across X through
    /// its middle.
    pub fn of_body(body: &Body) -> Self {
        match body.humanoid() {
            Ok(humanoid) => {
                let [left, right] =
                    humanoid.sides.map(|side| body.skeleton().rest().position(side.thigh));
                Self { normal: humanoid.left, offset: left.midpoint(right).dot(humanoid.left) }
            }
            Err(_) => {
                let middle = Bounds::of(body.surface().points().iter().copied()).centre();
                Self { normal: Vec3::X, offset: middle.x }
            }
        }
    }

    /// The reflection of a direction.
    pub fn vector(self, vector: Vec3) -> Vec3 {
        vector.reflect(self.normal)
    }

    /// The reflection of a position.
    pub fn point(self, point: Vec3) -> Vec3 {
        self.vector(point) + self.normal * (2.0 * self.offset)
    }

    /// The reflection as a matrix.
    pub fn matrix(self) -> Affine3A {
        let [x, y, z] = Vec3::AXES.map(|axis| self.vector(axis));
        Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), self.point(Vec3::ZERO))
    }

    /// For each point, the index of the point at its reflection, if there is one. Returns none
    /// unless nearly all have one.
    pub fn twins(self, points: &[Vec3], scale: f32) -> Option<Vec<Option<u32>>> {
        let grid = PointGrid::new(TWIN_TOLERANCE * scale, points);
        let twins: Vec<Option<u32>> =
            points.iter().map(|&at| grid.nearest(self.point(at))).collect();
        let found = twins.iter().flatten().count();
        (found as f32 >= SYMMETRIC_SHARE * points.len() as f32).then_some(twins)
    }
}
