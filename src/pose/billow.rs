//! Swelling loose cloth on the side that a joint opens: the last step of posing.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec3};

use super::matrices::{Matrices, turned};
use crate::geometry::lanes::{Floats, LANES, StoredVectors, Vectors};
use crate::outfit::{Billow, Surface, Swell};
use crate::rig::{Pose, Skin};

/// Moves vertices or points that are already skinned. A swell turns with its vertex, as a normal
/// would.
pub(super) fn swell(
    billow: &Billow,
    skin: &Skin,
    palette: &[Affine3A],
    pose: &Pose,
    skinned: &mut [Vec3],
) {
    let turns = billow.flex.turns(pose);
    for (index, (at, &Swell { point, direction, max_distance })) in
        skinned.iter_mut().zip(&billow.swells).enumerate()
    {
        let amount = billow.flex.points[point].channels(&turns).w;
        if amount > 0.0 {
            let way = skin.world_from_vertex(palette, index).transform_vector3(direction);
            *at += way.normalize_or_zero() * (max_distance * amount);
        }
    }
}

/// Does what [`swell`] does in eight poses at once, given the `palette` that skinned the points.
#[simd]
pub(super) fn swell_lanes<S: Simd>(
    simd: S,
    surface: &Surface,
    poses: [&Pose; LANES],
    palette: &[Matrices],
    points: &mut [StoredVectors],
) {
    let Some(billow) = &surface.billow else { return };
    let mut turns = vec![StoredVectors::default(); billow.flex.hinges.len()];
    for (stored, hinge) in turns.iter_mut().zip(&billow.flex.hinges) {
        for (lane, pose) in poses.into_iter().enumerate() {
            stored.set_lane(lane, hinge.turn(pose));
        }
    }
    for (stored, &Swell { point, direction, max_distance }) in points.iter_mut().zip(&billow.swells)
    {
        // How far the hinges near the point have opened on its side.
        let mut open = Floats::splat(simd, 0.0);
        for pull in &billow.flex.points[point].pulls {
            let turn = turns[pull.hinge].load(simd);
            open -= turn.x * pull.side.x + turn.y * pull.side.y;
        }
        let mut way = Vectors::splat(simd, Vec3::ZERO);
        for (joint, weight) in surface.skin.weights[point].iter() {
            way = way + turned(simd, &palette[joint], direction.into()) * weight;
        }
        *stored = (stored.load(simd) + way.normalized() * (open.max(0.0).min(1.0) * max_distance))
            .store();
    }
}
