//! Posing a surface in eight poses at once, for sweeps.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::matrices::{Matrices, turned};
use crate::geometry::Triangle;
use crate::geometry::lanes::{Floats, LANES, StoredVectors, Vectors};
use crate::outfit::Surface;
use crate::rig::Pose;

/// The bones' matrices in eight poses, and memory for posing surfaces in them.
#[derive(Default)]
pub(crate) struct Bones {
    world_from_bone: Vec<Matrices>,
    /// Each joint's matrix from its mesh to the posed world, for the surface posed last.
    palette: Vec<Matrices>,
}

impl Bones {
    /// Puts pose `n` in lane `n`.
    pub fn set(&mut self, poses: [&Pose; LANES]) {
        let count = poses.iter().map(|pose| pose.world_from_bone.len()).min().unwrap_or(0);
        self.world_from_bone.resize(count, Matrices::default());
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

    // Join each bone's matrix to its inverse bind matrix.
    palette.clear();
    for (index, joint) in surface.skin.joints.iter().enumerate() {
        let bone =
            world_from_bone.get(surface.mover(index)).unwrap_or(&world_from_bone[joint.bone]);
        let bind = joint.bone_from_mesh;
        palette.push([
            turned(simd, bone, bind.x_axis).store(),
            turned(simd, bone, bind.y_axis).store(),
            turned(simd, bone, bind.z_axis).store(),
            (turned(simd, bone, bind.translation) + bone[3].load(simd)).store(),
        ]);
    }

    // Morph. Most poses drive no target, and then the points are never copied.
    let mut morphed = false;
    for morph in &surface.morphs {
        let weights = poses.map(|pose| morph.weight(pose));
        if weights == [0.0; LANES] {
            continue;
        }
        if !morphed {
            for (stored, &at) in points.iter_mut().zip(&surface.unposed) {
                *stored = Vectors::splat(simd, at).store();
            }
            morphed = true;
        }
        let weights = Floats::load_array(simd, weights);
        for (stored, &offset) in points[morph.first_point..].iter_mut().zip(&morph.offsets) {
            *stored = (stored.load(simd) + Vectors::splat(simd, offset) * weights).store();
        }
    }

    // Skin, and then billow.
    for (point, (stored, weights)) in points.iter_mut().zip(&surface.skin.weights).enumerate() {
        let at =
            if morphed { stored.load(simd) } else { Vectors::splat(simd, surface.unposed[point]) };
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
