//! ufbx's vectors and matrices as glam's.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::formats::limits;
use crate::rig::Transform;

pub(super) fn vec3(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub(super) fn vec4(vector: ufbx::Vec4) -> Vec4 {
    Vec4::new(vector.x as f32, vector.y as f32, vector.z as f32, vector.w as f32)
}

pub(super) fn quat(rotation: ufbx::Quat) -> Quat {
    Quat::from_xyzw(rotation.x as f32, rotation.y as f32, rotation.z as f32, rotation.w as f32)
}

pub(super) fn transform(transform: &ufbx::Transform) -> Transform {
    Transform {
        translation: vec3(transform.translation),
        rotation: quat(transform.rotation),
        scale: vec3(transform.scale),
    }
}

pub(super) fn affine(matrix: &ufbx::Matrix) -> Affine3A {
    let columns = [
        [matrix.m00, matrix.m10, matrix.m20],
        [matrix.m01, matrix.m11, matrix.m21],
        [matrix.m02, matrix.m12, matrix.m22],
        [matrix.m03, matrix.m13, matrix.m23],
    ];
    Affine3A::from_cols_array_2d(&columns.map(|column| column.map(|number| number as f32)))
}

/// Whether none of the numbers is NaN, infinite or past the limit on coordinates.
pub(super) fn are_in_range(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= limits::COORDINATE)
}
