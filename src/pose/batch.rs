//! Posing a surface in eight poses at once, for sweeps.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec3A};

use crate::geometry::Triangle;
use crate::geometry::lanes::{Floats, LANES, StoredVectors, Vectors};
use crate::outfit::Surface;
use crate::rig::Pose;

/// One joint's matrix in each lane: three axes and a translation.
pub(crate) type Matrices = [StoredVectors; 4];

/// Eight poses, and memory for posing surfaces in them.
#[derive(Default)]
pub(crate) struct Bones {
    world_from_bone: Vec<Matrices>,
    palette: Vec<Matrices>,
}

impl Bones {
    /// Puts pose `n` in lane `n`.
    pub fn set(&mut self, poses: [&Pose; LANES]) {
        self.world_from_bone.resize(poses[0].world_from_bone.len(), Matrices::default());
        for (lane, pose) in poses.iter().enumerate() {
            for ([x, y, z, shift], matrix) in
                self.world_from_bone.iter_mut().zip(&pose.world_from_bone)
            {
                x.set_lane(lane, matrix.x_axis.into());
                y.set_lane(lane, matrix.y_axis.into());
                z.set_lane(lane, matrix.z_axis.into());
                shift.set_lane(lane, matrix.translation.into());
            }
        }
    }
}

/// Fills `points` as [`points`](super::points) would for each pose. `bones` is set to those poses.
#[simd]
pub(crate) fn points<S: Simd>(
    simd: S,
    surface: &Surface,
    poses: [&Pose; LANES],
    bones: &mut Bones,
    points: &mut [StoredVectors],
) {
    let Bones { world_from_bone, palette } = bones;
    palette.clear();
    for joint in &surface.skin.joints {
        let bone = &world_from_bone[joint.bone];
        let bind = joint.bone_from_mesh;
        palette.push([
            turned(simd, bone, bind.x_axis).store(),
            turned(simd, bone, bind.y_axis).store(),
            turned(simd, bone, bind.z_axis).store(),
            (turned(simd, bone, bind.translation) + bone[3].load(simd)).store(),
        ]);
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
pub(super) fn turned<S: Simd>(simd: S, [x, y, z, _]: &Matrices, vector: Vec3A) -> Vectors<S> {
    x.load(simd) * vector.x + y.load(simd) * vector.y + z.load(simd) * vector.z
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
