//! Leaning the cloth's weights toward those of the skin that still comes through it.
//!
//! With the same weights the two would keep their places as at rest, so this helps wherever more
//! room would not: at a crotch that the thighs pull away, or an armhole that the arm swings through.

use glam::Vec3;

use super::scan::{FitContext, Poke};
use super::working_piece::WorkingPiece;
use crate::geometry::corners;
use crate::outfit::MM;
use crate::rig::Weights;

/// The change dies away over this distance from the faces' corners, so that it makes no crease.
const REACH: f32 = 35.0 * MM;

/// How far out from a point the cloth that covers it at rest is looked for.
const COVER_REACH: f32 = 300.0 * MM;

/// Takes the cloth round each fault this `share` of the way to the weights of what came through.
pub(super) fn blend_toward_skin_weights(
    context: &FitContext,
    working: &mut WorkingPiece,
    faults: &[Poke],
    share: f32,
) {
    let body = context.outfit.body();
    let worn = &context.outfit.pieces()[working.index];
    let points = working.points();
    let reach = REACH * body.scale();
    let mut pulls: Vec<Vec<(Weights, f32)>> = vec![Vec::new(); points.len()];
    for Poke { finding, .. } in faults {
        let cloth = worn.surface();
        let under =
            finding.lower.map_or(body.surface(), |lower| context.outfit.pieces()[lower].surface());
        let wanted = under.weights(finding.point);
        // The face that it comes through may have slid there, in place of the one that left.
        let at = under.points()[finding.point];
        let normal = under.normals()[finding.point];
        let cover = cloth.bvh().ray(at, normal, COVER_REACH * body.scale()).map(|hit| hit.face);
        let faces = cover.into_iter().chain([finding.face as usize]);
        let near: Vec<Vec3> =
            faces.flat_map(|face| corners(cloth.points(), cloth.triangles()[face])).collect();
        for (at, pulls) in points.iter().zip(&mut pulls) {
            let distance = near.iter().map(|corner| corner.distance(*at)).fold(reach, f32::min);
            if distance < reach {
                pulls.push((wanted.clone(), (1.0 - (distance / reach).powi(2)).powi(2)));
            }
        }
    }
    for (weights, pulls) in working.weights.iter_mut().zip(&pulls).filter(|pair| !pair.1.is_empty())
    {
        let step = share * pulls.iter().map(|pull| pull.1).fold(0.0, f32::max);
        let wanted = Weights::mix(pulls.iter().map(|(weights, pull)| (weights, *pull)));
        *weights = Weights::mix([(&*weights, 1.0 - step), (&wanted, step)]).four();
    }
}
