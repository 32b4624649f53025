//! Spreading out a change of weights that is so abrupt that a pose tears the cloth there.
//!
//! So it is down the middle of a skirt whose halves each follow one thigh: in a stride, one row of faces
//! spans the whole gap between the legs.

use std::collections::VecDeque;

use glam::Vec3A;

use super::scan::FitContext;
use super::working_piece::WorkingPiece;
use crate::outfit::MM;
use crate::rig::Weights;

/// The check calls an edge torn once it has grown by half its length and 150 mm. None should grow by more than
/// half its length and this, as the solve needs some of the difference.
pub(super) const MAX_GROWTH: f32 = 120.0 * MM;
/// An edge that grows too much is brought to this share of that, so that the spreading comes to an end.
const MENDED_SHARE: f32 = 0.9;
/// A bound on how often the average edge is mended, for a tear that has nowhere to spread.
const MAX_VISITS: usize = 40;

/// Evens out the weights across each edge that tears in a key pose, by no more than it takes. Returns whether
/// there was any.
pub(super) fn mend_tears(context: &FitContext, working: &mut WorkingPiece) -> bool {
    let body = context.outfit.body();
    let body_bones = body.skeleton().bones().len();
    let base_growth = MAX_GROWTH * body.scale();
    let points = working.points();
    let cloth = working.surface().clone();
    let is_free = |point: usize| {
        !working.is_stiff[point] && working.weights[point].iter().all(|(bone, _)| bone < body_bones)
    };
    let is_free: Vec<bool> = (0..points.len()).map(is_free).collect();
    let weights = &mut working.weights;

    // How far apart two sets of weights carry one place is what their difference adds to an edge there.
    let growth = |one: &Weights, other: &Weights, at: Vec3A| {
        let apart = |&pose: &usize| {
            let palette = context.palette(pose);
            let carried = |weights: &Weights| -> Vec3A {
                weights
                    .iter()
                    .map(|(bone, weight)| palette[bone].transform_point3a(at) * weight)
                    .sum()
            };
            carried(one).distance(carried(other))
        };
        context.keys.indices().iter().map(apart).fold(0.0, f32::max)
    };
    let mut open: VecDeque<[usize; 2]> =
        cloth.hinges().iter().map(|hinge| hinge.ends.map(|end| end as usize)).collect();
    let mut is_mended = vec![false; points.len()];
    for _ in 0..MAX_VISITS * cloth.hinges().len() {
        let Some([from, to]) = open.pop_front() else { break };
        if !is_free[from] || !is_free[to] || weights[from] == weights[to] {
            continue;
        }
        let growth = growth(&weights[from], &weights[to], points[from].midpoint(points[to]).into());
        let max_growth = points[from].distance(points[to]) / 2.0 + base_growth;
        if growth <= max_growth {
            continue;
        }
        let share = (1.0 - MENDED_SHARE * max_growth / growth) / 2.0;
        let toward = |own: usize, other: usize| {
            Weights::mix([(&weights[own], 1.0 - share), (&weights[other], share)])
        };
        [weights[from], weights[to]] = [toward(from, to), toward(to, from)];
        for end in [from, to] {
            is_mended[end] = true;
            open.extend(cloth.graph().around(end).map(|near| [end, near]));
        }
    }
    for (weights, _) in weights.iter_mut().zip(&is_mended).filter(|&(_, &is_mended)| is_mended) {
        *weights = weights.four();
    }
    is_mended.contains(&true)
}
