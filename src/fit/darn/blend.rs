//! Blending the cloth's weights toward those of the skin that still comes through it.
//!
//! With the same weights the two would keep their places as at rest, so this helps wherever more
//! room would not: at a crotch that the thighs pull away, or an armhole that the arm swings
//! through.

use glam::Vec3;

use crate::fit::scan::{FitContext, Poke};
use crate::fit::working_piece::WorkingPiece;
use crate::geometry::{PointGrid, corners};
use crate::outfit::MM;
use crate::rig::Weights;
use crate::{Progress, Result};

/// The change dies away over this distance from the faces' corners, so that it makes no crease.
const REACH: f32 = 35.0 * MM;
/// How far out from a point the cloth that covers it at rest is looked for.
const COVER_REACH: f32 = 300.0 * MM;

/// How strongly one fault draws one point of the cloth toward its weights.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Pull {
    /// The fault's index.
    fault: usize,
    /// 1 at a corner of the fault's faces, and 0 at the edge of its reach.
    strength: f32,
}

/// Takes the cloth round each fault this `share` of the way to the weights of what came through.
pub(super) fn blend_toward_skin_weights(
    context: &FitContext,
    working: &mut WorkingPiece,
    faults: &[Poke],
    share: f32,
) -> Result<()> {
    let scale = context.outfit.body().scale();
    let cloth = working.surface();

    // The face that a point comes through may have slid there in place of the one that covers it at
    // rest, so the cloth round both is changed.
    let mut weights_of_faults = Vec::new();
    let mut corners_of_faults = Vec::new();
    for Poke { finding, face, .. } in faults {
        let under = context.outfit.surface(finding.surface());
        let at = under.points()[finding.point];
        let normal = under.normals()[finding.point];
        let cover = cloth.bvh().ray(at, normal, COVER_REACH * scale).map(|hit| hit.face);
        let faces = cover.map(|face| cloth.triangles()[face]).into_iter().chain([*face]);
        corners_of_faults.push(faces.flat_map(|face| corners(cloth.points(), face)).collect());
        weights_of_faults.push(under.weights(finding.point));
    }

    let pulls =
        pulls_on_points(cloth.points(), &corners_of_faults, REACH * scale, context.progress)?;
    for (point, pulls) in pulls.iter().enumerate() {
        if pulls.is_empty() || !working.may_reweigh_point(context.outfit.body(), point) {
            continue;
        }
        let wanted =
            Weights::mix(pulls.iter().map(|pull| (&weights_of_faults[pull.fault], pull.strength)));
        let step = share * pulls.iter().map(|pull| pull.strength).fold(0.0, f32::max);
        let weights = &mut working.weights[point];
        *weights = Weights::mix([(&*weights, 1.0 - step), (&wanted, step)]).four();
    }
    Ok(())
}

/// For each point, the pull of each fault that has a corner within `reach` of it, in the faults'
/// order.
fn pulls_on_points(
    points: &[Vec3],
    corners_of_faults: &[Vec<Vec3>],
    reach: f32,
    progress: &Progress,
) -> Result<Vec<Vec<Pull>>> {
    let grid = PointGrid::new(reach, points);
    let mut pulls = vec![Vec::new(); points.len()];
    let mut nearby = Vec::new();
    for (fault, corners) in corners_of_faults.iter().enumerate() {
        progress.advance(0)?;
        for &corner in corners {
            grid.for_each_near(corner, |point, _| nearby.push(point as usize));
        }
        nearby.sort_unstable();
        nearby.dedup();
        for point in nearby.drain(..) {
            let distance =
                corners.iter().map(|corner| corner.distance(points[point])).fold(reach, f32::min);
            if distance < reach {
                let strength = (1.0 - (distance / reach).powi(2)).powi(2);
                pulls[point].push(Pull { fault, strength });
            }
        }
    }
    Ok(pulls)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn a_fault_pulls_each_point_in_reach_once_by_its_nearest_corner() {
        let points = [0.0, 1.0, 2.0, 9.0].map(|x| Vec3::X * x);
        let faults = [vec![Vec3::NEG_X, Vec3::ZERO], vec![Vec3::X]];
        let pulls = pulls_on_points(&points, &faults, 2.0, &Progress::default()).unwrap();
        // At half the reach the strength is (1 - 1/4) squared.
        let pull = |fault, strength| Pull { fault, strength };
        assert_eq!(pulls[0], [pull(0, 1.0), pull(1, 0.5625)]);
        assert_eq!(pulls[1], [pull(0, 0.5625), pull(1, 1.0)]);
        assert_eq!(pulls[2], [pull(1, 0.5625)]);
        assert!(pulls[3].is_empty());
    }

    #[test]
    fn a_cancelled_blend_stops() {
        let progress = Progress::default();
        progress.cancel();
        let result = pulls_on_points(&[Vec3::ZERO], &[vec![Vec3::ZERO]], 1.0, &progress);
        assert!(matches!(result, Err(Error::Cancelled)));
    }
}
