//! The brushes that change weights.

use super::ground::{Footprint, Ground};
use super::shape::passes;
use crate::fit::working_piece::WorkingPiece;
use crate::outfit::Body;
use crate::rig::Weights;

/// The skin's weights are evened out this many times, as they jump where the nearest skin does.
const SKIN_PASSES: usize = 1;

pub(super) fn smooth(
    body: &Body,
    working: &mut WorkingPiece,
    ground: &Ground,
    footprint: &Footprint,
    strength: f32,
) {
    let wanted = evened(working, working.weights.clone(), footprint, passes(working, footprint));
    blend_toward(body, working, ground, wanted, footprint, strength);
}

pub(super) fn take_skins(
    body: &Body,
    working: &mut WorkingPiece,
    ground: &Ground,
    footprint: &Footprint,
    strength: f32,
) {
    let mut wanted = working.weights.clone();
    for point in footprint.points() {
        if let Some(hit) = &ground.beneath[point] {
            wanted[point] = body.surface().weights_at(hit);
        }
    }
    let wanted = evened(working, wanted, footprint, SKIN_PASSES);
    blend_toward(body, working, ground, wanted, footprint, strength);
}

/// Some weights after passes in which each point under the brush goes half way to its neighbours' mean.
fn evened(
    working: &WorkingPiece,
    mut weights: Vec<Weights>,
    footprint: &Footprint,
    passes: usize,
) -> Vec<Weights> {
    let points = footprint.points();
    for _ in 0..passes {
        let even = |&point: &usize| {
            let around = working.surface().graph().around(point);
            let own = (&weights[point], around.len().max(1) as f32);
            Weights::mix(around.map(|near| (&weights[near], 1.0)).chain([own]))
        };
        let evened: Vec<Weights> = points.iter().map(even).collect();
        for (&point, evened) in points.iter().zip(evened) {
            weights[point] = evened;
        }
    }
    weights
}

/// Takes the points under the brush toward the `wanted` weights. A buckle gets one set, and a bone that only
/// the piece has keeps its share.
fn blend_toward(
    body: &Body,
    working: &mut WorkingPiece,
    ground: &Ground,
    mut wanted: Vec<Weights>,
    footprint: &Footprint,
    strength: f32,
) {
    if working.is_rigid() {
        return;
    }
    for island in ground.small_islands.iter().filter(|island| footprint.shares[island[0]] > 0.0) {
        let mean = Weights::mix(island.iter().map(|&point| (&wanted[point], 1.0)));
        for &point in island {
            wanted[point].clone_from(&mean);
        }
    }
    let body_bones = body.skeleton().bones().len();
    for point in footprint.points() {
        let old = &working.weights[point];
        let own = old.iter().filter(|&(bone, _)| bone >= body_bones);
        let left = 1.0 - own.clone().map(|(_, weight)| weight).sum::<f32>();
        let on_body = Weights::new(wanted[point].iter().filter(|&(bone, _)| bone < body_bones));
        let whole =
            Weights::new(own.chain(on_body.iter().map(|(bone, weight)| (bone, weight * left))));
        let share = strength * footprint.shares[point];
        if whole.heaviest().is_some() {
            working.weights[point] = Weights::mix([(old, 1.0 - share), (&whole, share)]).four();
        }
    }
}
