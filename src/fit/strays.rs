//! Taking away stray weights: a patch of hem that a slip of the brush gave to a hand.

use std::collections::BTreeSet;

use super::posing::Posable;
use super::scan::FitContext;
use super::working_piece::WorkingPiece;
use crate::outfit::MM;
use crate::rig::Weights;

/// Cloth may follow a limb whose root is this near, as a shirt's hem follows a thigh.
const ROOT_REACH: f32 = 200.0 * MM;
/// A stray weight does harm once it makes some edge this many times as long.
const HARMFUL_STRETCH: f32 = 1.5;

/// Finds each patch of a garment that follows a limb which no part of the patch lies over, and is pulled out
/// of the cloth by it. That limb's weight there goes to the patch's other bones. Returns whether there was any.
pub(super) fn mend_strays(context: &FitContext, working: &mut WorkingPiece) -> bool {
    let body = context.outfit.body();
    let skeleton = body.skeleton();
    let skin = body.surface();
    let cloth = working.surface();
    let limb_of = |bone: usize| (bone < skeleton.bones().len()).then(|| body.limb_of_bone(bone));
    let bones = working.weights.iter().flat_map(Weights::iter);
    let limbs: BTreeSet<usize> = bones.filter_map(|(bone, _)| limb_of(bone)).collect();
    let skin_beneath = |point: usize| {
        let hit = skin.bvh().closest(cloth.points()[point], f32::INFINITY);
        hit.map(|hit| skin.weights_at(&hit)).unwrap_or_default()
    };

    let posable = Posable::new(context, working);
    let is_pulled_out = |point: usize, near: usize| {
        let at_rest = cloth.points()[point].distance(cloth.points()[near]);
        context.keys.indices().iter().any(|&pose| {
            posable.point(pose, point).distance(posable.point(pose, near))
                > HARMFUL_STRETCH * at_rest
        })
    };
    let mut weights = working.weights.clone();
    for limb in limbs {
        let follows = |point: usize| {
            working.weights[point].iter().any(|(bone, _)| limb_of(bone) == Some(limb))
        };
        let belongs = |&point: &usize| {
            let is_below = |bone: usize| skeleton.lineage(bone).any(|above| above == limb);
            skeleton.rest().position(limb).distance(cloth.points()[point])
                < ROOT_REACH * body.scale()
                || skin_beneath(point).iter().any(|(bone, _)| is_below(bone))
        };
        let does_harm = |&point: &usize| {
            cloth.graph().around(point).any(|near| !follows(near) && is_pulled_out(point, near))
        };
        for patch in cloth.graph().islands(follows) {
            if patch.iter().any(belongs) || !patch.iter().any(does_harm) {
                continue;
            }
            for point in patch {
                let others = weights[point].iter().filter(|&(bone, _)| limb_of(bone) != Some(limb));
                let others =
                    Some(Weights::new(others)).filter(|others| others.heaviest().is_some());
                weights[point] = others.unwrap_or_else(|| skin_beneath(point).four());
            }
        }
    }
    let has_strays = weights != working.weights;
    working.authored_weights.clone_from(&weights);
    working.weights = weights;
    has_strays
}
