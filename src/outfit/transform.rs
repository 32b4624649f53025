//! Moving a mesh into another space.

use glam::{Affine3A, Mat3A, Vec3};

use super::Mesh;

impl Mesh {
    /// Takes each vertex, with its normal, tangent and morph offsets, through its own matrix.
    pub(crate) fn transform(&mut self, matrices: &[Affine3A]) {
        for (vertex, matrix) in matrices.iter().enumerate() {
            let for_normals: Mat3A = matrix.matrix3.inverse().transpose();
            // A target's normal offset is scaled as the normal is on its way back to unit length.
            let mut stretch = 1.0;
            self.positions[vertex] = matrix.transform_point3(self.positions[vertex]);
            if let Some(normal) = self.normals.get_mut(vertex) {
                stretch = (for_normals * *normal).length();
                *normal = (for_normals * *normal).normalize_or(*normal);
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                let side = tangent.w * matrix.matrix3.determinant().signum();
                *tangent =
                    matrix.transform_vector3(tangent.truncate()).normalize_or(Vec3::X).extend(side);
            }
            for morph in &mut self.morphs {
                morph.positions[vertex] = matrix.transform_vector3(morph.positions[vertex]);
                if let Some(normal) = morph.normals.get_mut(vertex) {
                    let moved = for_normals * *normal / stretch;
                    *normal = if moved.is_finite() { moved } else { Vec3::ZERO };
                }
            }
        }
    }
}
