//! Which part of the body each bone moves, as sets that are quick to test.

use std::ops::BitOr;

use crate::outfit::{Body, STANDARD_HEIGHT};
use crate::rig::{Humanoid, Region};

/// A set of parts of the body, as bits. From the lowest there are two bits for each [`Region`], its
/// left and right; from bit 32 one for each finger; and at the top the ears and the tail.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Zones(u64);

/// The most fingers on a hand that get zones of their own.
const MAX_DIGITS: usize = 8;

/// A branch of the hips whose skin reaches this share of the body's height away is a tail.
const TAIL_REACH: f32 = 0.17;

impl Zones {
    pub const TAIL: Self = Self(1 << 63);
    pub const EAR: Self = Self(1 << 62);

    /// Some regions on one side (0 for the left), or on both sides for `None`.
    pub fn of(regions: &[Region], side: Option<usize>) -> Self {
        let sides = side.map_or(0b11, |side| 1 << side);
        Self(regions.iter().fold(0, |all, &region| all | sides << (2 * region as u32)))
    }

    /// One finger or thumb.
    pub fn digit(side: usize, digit: usize) -> Self {
        Self(1 << (32 + MAX_DIGITS * side + digit))
    }

    /// Whether the two sets share any part.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Zones {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Each bone's zone, and each hand's fingers as chains of one to three bones.
pub(super) fn zone_bones(body: &Body, humanoid: &Humanoid) -> (Vec<Zones>, [Vec<Vec<usize>>; 2]) {
    let skeleton = body.skeleton();
    let skin = body.surface();
    let regions = humanoid.regions(skeleton);
    let mut zones: Vec<Zones> =
        regions.iter().map(|&(region, side)| Zones::of(&[region], side)).collect();
    // Puts a bone and everything below it in a zone.
    let mut mark = |root: usize, zone: Zones| {
        let within = |&bone: &usize| skeleton.lineage(bone).any(|above| above == root);
        for bone in (0..regions.len()).filter(within) {
            zones[bone] = zone;
        }
    };

    // How far the skin at or below each bone reaches from it.
    let mut reach = vec![0.0_f32; regions.len()];
    for (point, position) in skin.points().iter().enumerate() {
        for bone in skeleton.lineage(skin.main_bone(point)) {
            reach[bone] = reach[bone].max(position.distance(skeleton.rest().position(bone)));
        }
    }
    let branches = |bone: usize| -> Vec<usize> {
        let carries = |&child: &usize| reach[child] > 0.0 && skeleton.bones()[child].is_joint;
        skeleton.children(bone).filter(carries).collect()
    };

    // A tail is a long branch of the hips or the spine that leads to neither the chest nor a leg.
    let needed = [humanoid.chest, humanoid.sides[0].thigh, humanoid.sides[1].thigh];
    for root in [humanoid.hips, humanoid.spine].into_iter().flat_map(branches) {
        let leads_on = needed.iter().any(|&end| skeleton.lineage(end).any(|bone| bone == root));
        let is_trunk = matches!(regions[root].0, Region::Hips | Region::Waist);
        if is_trunk && !leads_on && reach[root] > TAIL_REACH * STANDARD_HEIGHT * body.scale() {
            mark(root, Zones::TAIL);
        }
    }

    let digits = [0, 1].map(|side| {
        let mut roots = branches(humanoid.sides[side].hand);
        // A lone bone under the wrist is the palm, if fingers hang from it.
        while let [palm] = roots[..]
            && branches(palm).len() > 1
        {
            roots = branches(palm);
        }
        let chain = |&root: &usize| {
            let next = |&bone: &usize| branches(bone).first().copied();
            let mut chain: Vec<usize> = std::iter::successors(Some(root), next).collect();
            // A fourth bone is one of the palm's.
            chain.drain(..chain.len().saturating_sub(3).min(1));
            chain.truncate(3);
            chain
        };
        let chains: Vec<Vec<usize>> = roots.iter().take(MAX_DIGITS).map(chain).collect();
        for (digit, chain) in chains.iter().enumerate() {
            mark(chain[0], Zones::digit(side, digit));
        }
        chains
    });
    (zones, digits)
}
