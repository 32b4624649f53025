//! Telling how a piece's own bones were moved: by keys, by springs or not at all.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Outfit;
use crate::rig::Weights;

/// A sentence names this many clips, and counts any more.
const CLIPS_NAMED: usize = 3;

/// What moves the bones that carry a piece and are no part of the body's own motion.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OwnMotion {
    /// How many such bones there are.
    pub bones: usize,
    /// How many of them swing on springs, in any clip that does not turn them itself.
    pub sprung: usize,
    /// The clips that have keys for any of them.
    pub keyed_in: Vec<String>,
}

impl OwnMotion {
    pub fn words(&self) -> String {
        let keyed = match self.keyed_in.len() {
            0 => None,
            1..=CLIPS_NAMED => Some(format!("played from keys in {}", self.keyed_in.join(", "))),
            count => Some(format!("played from keys in {count} clips")),
        };
        let sprung = format!("{} simulated as VRM springs", self.sprung);
        let how = match (keyed, self.sprung) {
            (None, 0) => "held still, with no keys and no springs".to_owned(),
            (None, _) => sprung,
            (Some(keyed), 0) => format!("{keyed}, and held still in any other"),
            (Some(keyed), _) => format!("{keyed}, and otherwise {sprung}"),
        };
        let noun = if self.bones == 1 { "bone" } else { "bones" };
        format!("{} {noun} of its own: {how}", self.bones)
    }
}

impl Outfit {
    /// What moves the own bones of the piece at an index, if it has any that carry weight.
    pub(crate) fn own_motion(&self, index: usize) -> Option<OwnMotion> {
        let body = self.body();
        let rig = body.full_rig()?;
        let skeleton = &rig.skeleton;
        let surface = self.pieces()[index].surface();
        let joints = surface.skin.weights.iter().flat_map(Weights::iter);
        let joints: BTreeSet<usize> = joints.map(|(joint, _)| joint).collect();
        let weighted: BTreeSet<usize> = joints.iter().map(|&joint| surface.mover(joint)).collect();

        let is_own = |bone: usize| body.swings_freely(bone);
        let own: Vec<usize> = weighted.into_iter().filter(|&bone| is_own(bone)).collect();
        let movers = own.iter().flat_map(|&bone| skeleton.lineage(bone));
        let movers: BTreeSet<usize> = movers.filter(|&bone| is_own(bone)).collect();
        let mut keyed_in = Vec::new();
        for (clip, info) in body.clips.iter().zip(&body.clip_infos) {
            let is_mover = |bone: usize| movers.contains(&bone);
            let keys = rig.keys_for(info);
            let mut tracks = clip.tracks.iter().chain(&keys);
            if tracks.any(|track| track.target.bone().is_some_and(is_mover) && track.varies()) {
                keyed_in.push(clip.name.clone());
            }
        }
        let sprung = own.iter().filter(|&&bone| skeleton.is_sprung(bone)).count();
        (!own.is_empty()).then_some(OwnMotion { bones: own.len(), sprung, keyed_in })
    }
}
