//! Cutting any skeleton into limbs by its shape alone.

use glam::Vec3;

use super::Skeleton;
use crate::geometry::Bounds;

/// A branch is a limb when its skin spans this share of the whole body's skin. A head or a fox's
/// leg does; a finger, a jaw or an ear does not.
const LIMB_SPAN: f32 = 0.11;

/// The limb of each bone, named by the limb's first bone. A limb runs from a fork to the next
/// fork or the tips, and the trunk carries on through a fork toward further forks.
///
/// `skin` gives each skin point's position at rest and its heaviest bone.
pub(crate) fn limb_of_each_bone(
    skeleton: &Skeleton,
    skin: impl Iterator<Item = (Vec3, usize)>,
) -> Vec<usize> {
    let bones = skeleton.bones();
    let mut carried = vec![Bounds::EMPTY; bones.len()];
    for (position, bone) in skin {
        carried[bone] = carried[bone].join(Bounds::of([position]));
    }
    let whole = carried.iter().fold(Bounds::EMPTY, |all, &part| all.join(part));
    let min_span = LIMB_SPAN * whole.size().length();

    // Tips first: which branches are long, and how many forks lie in each.
    let mut long_children: Vec<Vec<usize>> = vec![Vec::new(); bones.len()];
    let mut forks_within = vec![0_usize; bones.len()];
    for (bone, parent) in bones.iter().map(|bone| bone.parent).enumerate().rev() {
        forks_within[bone] += usize::from(long_children[bone].len() > 1);
        let Some(parent) = parent else { continue };
        carried[parent] = carried[parent].join(carried[bone]);
        forks_within[parent] += forks_within[bone];
        if carried[bone].size().length() >= min_span {
            long_children[parent].push(bone);
        }
    }

    // Roots first: a bone carries on its parent's limb, unless it is a long branch of a fork and is
    // not the branch with the most forks, which is the trunk.
    let mut limbs: Vec<usize> = Vec::with_capacity(bones.len());
    for (bone, parent) in bones.iter().map(|bone| bone.parent).enumerate() {
        let joins = parent.filter(|&parent| {
            let branches = &long_children[parent];
            let trunk = branches.iter().filter(|&&branch| forks_within[branch] > 0);
            let trunk = trunk.max_by_key(|&&branch| forks_within[branch]);
            branches.len() < 2 || !branches.contains(&bone) || trunk == Some(&bone)
        });
        limbs.push(joins.map_or(bone, |parent| limbs[parent]));
    }
    limbs
}
