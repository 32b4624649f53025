//! Telling a hand's fingers apart, by a bone map, by name or by where they lie.

use crate::rig::humanoid::{FINGER_NAMES, RoleBones};
use crate::rig::{Skeleton, words};

/// The words that rigs use for each finger, from the thumb to the little finger.
const FINGER_WORDS: [&[&str]; 5] = [
    &["thumb"],
    &["index", "pointer"],
    &["middle", "mid"],
    &["ring"],
    &["little", "pinky", "pinkie"],
];

/// A finger has this many joints. Any further bone is only a tip.
const JOINTS: usize = 3;

/// A bone is in the palm if it starts nearer to the wrist than this share of where it ends. A
/// knuckle is about two thirds of the way to the next joint, and a metacarpal starts at a third.
const PALM_SHARE: f32 = 0.5;

/// The bones of each finger from the knuckle outward, thumb first. A missing finger has none.
pub(super) fn fingers_of(
    skeleton: &Skeleton,
    hand: usize,
    roles: &RoleBones,
    side_name: &str,
) -> [Vec<usize>; 5] {
    let at = |bone: usize| skeleton.rest().position(bone);
    let from_wrist = |bone: usize| at(bone).distance(at(hand));
    let without_palm = |chain: &[usize]| {
        let is_in_palm = from_wrist(chain[0]) < PALM_SHARE * from_wrist(chain[1]);
        chain[usize::from(is_in_palm)..].to_vec()
    };

    let mut fingers = FINGER_NAMES.map(|finger| {
        let knuckle = roles.get(&format!("{side_name}_{finger}"));
        knuckle.map_or_else(Vec::new, |&knuckle| longest_chain(skeleton, knuckle))
    });
    let mut chains = chains_from(skeleton, hand);
    for (finger, bones) in fingers.iter_mut().enumerate().filter(|(_, bones)| bones.is_empty()) {
        let is_named = |&bone: &usize| {
            let name = words(&skeleton.bones()[bone].name);
            name.iter().any(|word| FINGER_WORDS[finger].contains(&word.as_str()))
        };
        if let Some(chain) = chains.iter().find(|chain| chain.iter().any(is_named)) {
            *bones = if finger == 0 { chain.clone() } else { without_palm(chain) };
        }
    }

    // With no names to go by, the thumb is the chain that starts nearest to the wrist, and the
    // others follow in the order of their distance from its tip.
    if fingers.iter().all(Vec::is_empty) && (2..=fingers.len()).contains(&chains.len()) {
        let knuckle_from_wrist = |chain: &Vec<usize>| from_wrist(chain[1]);
        chains.sort_by(|a, b| knuckle_from_wrist(a).total_cmp(&knuckle_from_wrist(b)));
        fingers[0] = chains.remove(0);
        let thumb_tip = at(fingers[0][fingers[0].len() - 1]);
        let mut others: Vec<Vec<usize>> = chains.iter().map(|chain| without_palm(chain)).collect();
        others
            .sort_by(|a, b| at(a[0]).distance(thumb_tip).total_cmp(&at(b[0]).distance(thumb_tip)));
        for (finger, bones) in fingers[1..].iter_mut().zip(others) {
            *finger = bones;
        }
    }
    for bones in &mut fingers {
        bones.truncate(JOINTS);
    }
    fingers
}

/// Each run of two or more bones that leaves the hand, or leaves a bone in the palm that forks.
fn chains_from(skeleton: &Skeleton, hand: usize) -> Vec<Vec<usize>> {
    let leaving = |bone: usize| -> Vec<Vec<usize>> {
        let chains = skeleton.children(bone).map(|child| longest_chain(skeleton, child));
        chains.filter(|chain| chain.len() >= 2).collect()
    };
    let mut chains = Vec::new();
    for chain in leaving(hand) {
        match leaving(chain[0]) {
            branches if branches.len() >= 2 => chains.extend(branches),
            _ => chains.push(chain),
        }
    }
    chains
}

/// A bone and its descendants along the longest way to a tip. Meshes and sockets are left out.
fn longest_chain(skeleton: &Skeleton, root: usize) -> Vec<usize> {
    let is_joint = |bone: usize| skeleton.bones()[bone].is_joint;
    let below = (root..skeleton.bones().len())
        .filter(|&bone| is_joint(bone) == is_joint(root) && skeleton.is_within(bone, root));
    let tip = below.rev().max_by_key(|&bone| skeleton.lineage(bone).count()).unwrap_or(root);
    skeleton.chain(skeleton.bones()[root].parent, tip)
}
