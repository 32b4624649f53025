//! An affine matrix in each of eight poses.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::geometry::lanes::{StoredVectors, Vectors};

/// One joint's matrix in each lane: three axes and a translation.
pub(super) type Matrices = [StoredVectors; 4];

/// A direction taken through each lane's matrix, without the translation.
#[inline(always)]
pub(super) fn turned<S: Simd>(simd: S, [x, y, z, _]: &Matrices, vector: Vec3A) -> Vectors<S> {
    x.load(simd) * vector.x + y.load(simd) * vector.y + z.load(simd) * vector.z
}
