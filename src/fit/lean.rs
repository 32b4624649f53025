//! Leaning the cloth's weights toward those of the skin that still comes through it.
//!
//! With the same weights the two would keep their places as at rest, so this helps wherever more
//! room would not: at a crotch that the thighs pull away, or an armhole that the arm swings through.

use super::draft::Draft;
use super::scan::{Poke, Trial};
use crate::outfit::MM;
use crate::rig::Weights;

/// How far one step goes. Small, since the cloth then follows the skin under it less well.
const STEP: f32 = 0.35;
/// The change dies away over this distance from the face's corners, so that it makes no crease.
const REACH: f32 = 35.0 * MM;

/// Takes one step for each fault.
pub(super) fn lean(trial: &Trial, draft: &mut Draft, faults: &[Poke]) {
    let (body, worn) = (trial.outfit.body(), &trial.outfit.pieces()[draft.index]);
    let (points, reach) = (draft.points(), REACH * body.scale());
    let mut pulls: Vec<Vec<(Weights, f32)>> = vec![Vec::new(); points.len()];
    for Poke { finding, .. } in faults {
        let face = crate::geometry::corners(
            worn.surface().points(),
            worn.surface().triangles()[finding.face as usize],
        );
        let wanted = match finding.lower {
            Some(lower) => trial.outfit.pieces()[lower].surface().weights(finding.point),
            None => body.surface().weights(finding.point),
        };
        for (at, pulls) in points.iter().zip(&mut pulls) {
            let distance = face.iter().map(|corner| corner.distance(*at)).fold(reach, f32::min);
            if distance < reach {
                pulls.push((wanted.clone(), (1.0 - (distance / reach).powi(2)).powi(2)));
            }
        }
    }
    for (weights, pulls) in draft.weights.iter_mut().zip(&pulls).filter(|pair| !pair.1.is_empty()) {
        let step = STEP * pulls.iter().map(|pull| pull.1).fold(0.0, f32::max);
        let wanted = Weights::mix(pulls.iter().map(|(weights, share)| (weights, *share)));
        *weights = Weights::mix([(&*weights, 1.0 - step), (&wanted, step)]).four();
    }
}
