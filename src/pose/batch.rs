//! Posing a surface in eight poses at once, for sweeps.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use crate::geometry::Triangle;
use crate::geometry::lanes::{Floats, LANES, StoredVectors, Vectors};
use crate::outfit::Surface;
use crate::rig::Pose;

/// One joint's matrix in each lane: three axes and a translation.
pub(crate) type Matrices = [StoredVectors; 4];

/// Fills `points` as [`points`](super::points) would for each pose. `palette` is scratch memory.
#[simd]
pub(crate) fn points<S: Simd>(
    simd: S,
    surface: &Surface,
    poses: [&Pose; LANES],
    palette: &mut Vec<Matrices>,
    points: &mut [StoredVectors],
) {
    palette.resize(surface.skin.joints.len(), Matrices::default());
    for (lane, pose) in poses.iter().enumerate() {
        for (matrices, matrix) in palette.iter_mut().zip(surface.skin.palette(pose)) {
            let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.translation];
            matrices.iter_mut().zip(columns).for_each(|(to, from)| to.set_lane(lane, from.into()));
        }
    }

    let mut morphed = false;
    for morph in &surface.morphs {
        let weights = poses.map(|pose| morph.weight(pose));
        if weights == [0.0; LANES] {
            continue;
        }
        let weights = Floats::load_array(simd, weights);
        for (point, stored) in points.iter_mut().enumerate() {
            let before = unposed(simd, morphed, stored, surface.unposed[point]);
            *stored = (before + Vectors::splat(simd, morph.positions[point]) * weights).store();
        }
        morphed = true;
    }

    for (point, (stored, weights)) in points.iter_mut().zip(&surface.skin.weights).enumerate() {
        let at = unposed(simd, morphed, stored, surface.unposed[point]);
        let mut sum = Vectors::splat(simd, Vec3::ZERO);
        for (joint, weight) in weights.iter() {
            let [x, y, z, shift] = &palette[joint];
            let moved = (x.load(simd) * at.x + y.load(simd) * at.y)
                + (z.load(simd) * at.z + shift.load(simd));
            sum = sum + moved * weight;
        }
        *stored = sum.store();
    }
    super::billow::swell_lanes(simd, surface, poses, palette, points);
}

#[inline(always)]
fn unposed<S: Simd>(simd: S, morphed: bool, stored: &StoredVectors, plain: Vec3) -> Vectors<S> {
    if morphed { stored.load(simd) } else { Vectors::splat(simd, plain) }
}

/// Fills `sums` with each point's area-weighted normal, not yet of unit length.
#[simd]
pub(crate) fn normal_sums<S: Simd>(
    simd: S,
    points: &[StoredVectors],
    triangles: &[Triangle],
    sums: &mut Vec<StoredVectors>,
) {
    sums.clear();
    sums.resize(points.len(), StoredVectors::default());
    for &[a, b, c] in triangles {
        let [a, b, c] = [a as usize, b as usize, c as usize];
        let first = points[a].load(simd);
        let normal = (points[b].load(simd) - first).cross(points[c].load(simd) - first);
        for corner in [a, b, c] {
            sums[corner] = (sums[corner].load(simd) + normal).store();
        }
    }
}
