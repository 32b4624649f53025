//! How two skeletons with the same bone names differ: in unit, in proportion or in their bones'
//! axes.

use glam::{Affine3A, Quat, Vec3};

use super::{Skeleton, match_bones, words};

/// Bone spaces that differ by more than this factor are in different units. Characters who share
/// clothes differ by less, and the nearest two units, feet and metres, by more.
const OTHER_UNIT: f32 = 3.0;

/// A ratio of bone lengths within about this share of the ratio of two units is taken to be exactly
/// that.
const NEAR_UNIT: f32 = 0.25;

/// A bone has other axes if the two rigs' ways to its child are this many radians further apart in
/// its own space than in the world.
const OTHER_TURN: f32 = 0.6;

/// The rigs have other axes if this share of their bones do. Proportions alone turn a few.
const OTHER_AXES: f32 = 0.3;

/// Two offsets are the same if they differ by less than this share of the skeleton's longest bone.
const SAME_OFFSET: f32 = 0.01;

/// Two rigs are one, for an engine, while a long bone points within this many radians of the same way
/// in its own space in both. Bodies of one family differ by a few degrees, and an A from a T by 45.
pub(super) const MAX_BEND_APART: f32 = 10.0_f32.to_radians();

/// Two rigs are one while, in the same pose, their bones are turned within this many radians of each
/// other. It is wider than [`MAX_BEND_APART`] because a bone's roll can only be estimated.
pub(super) const MAX_TURN_APART: f32 = 30.0_f32.to_radians();

/// A millimetre, a centimetre, an inch, a decimetre and a foot, in metres.
const UNITS: [f32; 5] = [1e-3, 1e-2, 0.0254, 0.1, 0.3048];

/// How the bones of the skeleton `from` match those of `to`, and how the two rigs differ.
pub(super) struct Kinship<'a> {
    pub(super) from: &'a Skeleton,
    pub(super) to: &'a Skeleton,
    /// The bone of `to` for each bone of `from`.
    pub matches: Vec<Option<usize>>,
    /// The typical length of a bone of `to` over that of `from`, in the bones' own spaces.
    pub(super) local_ratio: f32,
    /// The typical length of a bone of `to` over that of `from`, in the world.
    pub(super) world_ratio: f32,
    /// Whether matching bones point along different axes of their own spaces.
    pub(super) axes_differ: bool,
    /// Whether the joints below the hips rest in the same places, but for a change of unit.
    pub(super) is_twin: bool,
    /// Whether each bone below the hips has the same offset in its parent's own space, but for a change
    /// of unit. The two are then one skeleton, perhaps resting in two poses.
    pub(super) has_same_offsets: bool,
}

impl<'a> Kinship<'a> {
    pub fn new(from: &'a Skeleton, to: &'a Skeleton) -> Self {
        let matches = match_bones(from, to);
        let mut local = Vec::new();
        let mut world = Vec::new();
        let mut turned = 0;
        // Compare each bone's offset from its parent, where both bone and parent have a match.
        for (bone, &other) in matches.iter().enumerate() {
            let Some((parent, other)) = from.bones()[bone].parent.zip(other) else { continue };
            let other_parent = to.bones()[other].parent;
            let Some(other_parent) =
                other_parent.filter(|&parent_there| Some(parent_there) == matches[parent])
            else {
                continue;
            };
            let own = from.bones()[bone].rest.translation;
            let theirs = to.bones()[other].rest.translation;
            let ratio = theirs.length() / own.length();
            let in_world = length(to, other) / length(from, bone);
            if ratio.is_normal() && in_world.is_normal() && to.bones()[other_parent].is_joint {
                local.push(ratio);
                world.push(in_world);
                // A hunched back points elsewhere both in the bone's space and in the world. A bone
                // with other axes points elsewhere only in its own space.
                let apart = own.angle_between(theirs);
                let apart_in_world = from.rest_offset(bone).angle_between(to.rest_offset(other));
                turned += usize::from(apart > apart_in_world + OTHER_TURN);
            }
        }
        // One turned bone proves nothing, unless it is the only one that can be compared.
        let is_telling = turned > 1 || local.len() == 1;
        let axes_differ = is_telling && turned as f32 > OTHER_AXES * local.len() as f32;
        let mut kinship = Self {
            from,
            to,
            matches,
            local_ratio: median(local),
            world_ratio: median(world),
            axes_differ,
            is_twin: false,
            has_same_offsets: false,
        };
        kinship.compare_rests();
        kinship
    }

    /// Finds whether the two are one skeleton. The hips, and all that does not hang from them, are left
    /// out, since a file of clips has those wherever its animator did.
    fn compare_rests(&mut self) {
        let Self { from, to, .. } = *self;
        let Some((hips, _)) = self.hips() else { return };
        let is_compared = |&(bone, other): &(usize, usize)| {
            bone != hips && from.is_within(bone, hips) && to.bones()[other].is_joint
        };
        let pairs: Vec<(usize, usize)> = self.pairs().filter(is_compared).collect();
        let are_alike = |offset: fn(&Skeleton, usize) -> Vec3, ratio: f32| {
            let longest =
                pairs.iter().map(|&(_, other)| offset(to, other).length()).fold(0.0, f32::max);
            let gap = |&(bone, other): &(usize, usize)| {
                offset(to, other).distance(offset(from, bone) * ratio)
            };
            pairs.iter().all(|pair| gap(pair) <= SAME_OFFSET * longest)
        };
        self.is_twin = are_alike(Skeleton::rest_offset, self.world_ratio);
        self.has_same_offsets =
            are_alike(|skeleton, bone| skeleton.bones()[bone].rest.translation, self.local_ratio);

        // Twins whose bones are turned differently, if only about their own lengths, have other axes. A
        // tip can be turned by its pose alone, so only the bones that have children are asked.
        let parents = pairs.iter().filter_map(|&(bone, _)| from.bones()[bone].parent);
        let is_turned = |&bone: &usize| {
            let other = self.matches[bone].map(|other| rest_rotation(to, other));
            other.is_some_and(|other| {
                other.angle_between(rest_rotation(from, bone)) > MAX_BEND_APART
            })
        };
        let has_turned_bones = parents.filter(is_turned).count() > 1;
        self.axes_differ |= self.is_twin && has_turned_bones;
    }

    /// The angle between the way from a bone to the joint `end`, in the bone's own space, and the same
    /// way between their matches. Binding by name leaves a limb pointing that far wrong.
    pub(super) fn bend_apart(&self, bone: usize, end: usize) -> Option<f32> {
        let way = |skeleton: &Skeleton, bone: usize, end: usize| {
            let rest = skeleton.rest();
            rest.world_from_bone[bone]
                .inverse()
                .transform_point3(rest.position(end))
                .try_normalize()
        };
        let theirs = way(self.to, self.matches[bone]?, self.matches[end]?)?;
        Some(way(self.from, bone, end)?.angle_between(theirs))
    }

    /// Takes a point in a bone's space to the space of the bone that it matches. It is the identity
    /// unless the rigs differ in unit or in axes, as one exported through FBX does from its
    /// original.
    pub fn other_from_own(&self, bone: usize) -> Affine3A {
        let scale = self.unit_ratio().unwrap_or(1.0);
        let turn = match self.matches[bone].filter(|_| self.axes_differ) {
            Some(other) => rest_rotation(self.to, other).inverse() * rest_rotation(self.from, bone),
            None => Quat::IDENTITY,
        };
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, Vec3::ZERO)
    }

    /// What to tell the user if [`other_from_own`](Self::other_from_own) changes anything.
    pub fn remark(&self) -> Option<String> {
        let unit = |ratio| format!("its bones are in another unit, so it was scaled by {ratio}");
        let axes =
            "its bones have other axes than the body's, so it was bound as it stands at rest";
        self.unit_ratio().map(unit).or_else(|| self.axes_differ.then(|| axes.to_owned()))
    }

    /// The scale from the unit of `from` to that of `to`, or `None` if they share a unit. The ratio
    /// snaps to a known unit, so that a piece made for a slightly different body keeps that
    /// difference.
    fn unit_ratio(&self) -> Option<f32> {
        let ratio = self.local_ratio;
        let mut units = UNITS.into_iter().flat_map(|unit| [unit, 1.0 / unit]);
        // Files that state their units are alike in the world, and only their bones' spaces differ.
        let of_spaces = ratio / self.world_ratio;
        if self.world_ratio.ln().abs() < NEAR_UNIT && ratio.ln().abs() > 2.0 * NEAR_UNIT {
            let exact = units.find(|unit| (of_spaces / unit).ln().abs() < SAME_OFFSET);
            return Some(exact.unwrap_or(of_spaces));
        }
        let near = units.find(|unit| (ratio / unit).ln().abs() < NEAR_UNIT);
        (!(1.0 / OTHER_UNIT..OTHER_UNIT).contains(&ratio)).then(|| near.unwrap_or(ratio))
    }

    /// The share of a skeleton's bones that have a match, for whichever skeleton has the larger
    /// share. Bones count by their length, or the many fingers would decide it.
    pub(super) fn shared_fraction(&self) -> f32 {
        let share = |skeleton: &Skeleton, is_matched: &[bool]| {
            let all = 0..skeleton.bones().len();
            let has_joints = skeleton.bones().iter().any(|bone| bone.is_joint);
            let counted = all.filter(|&bone| skeleton.bones()[bone].is_joint || !has_joints);
            let total: f32 = counted.clone().map(|bone| length(skeleton, bone)).sum();
            let matched = counted.filter(|&bone| is_matched[bone]);
            if total > 0.0 {
                matched.map(|bone| length(skeleton, bone)).sum::<f32>() / total
            } else {
                1.0
            }
        };
        let own: Vec<bool> = self.matches.iter().map(Option::is_some).collect();
        let mut theirs = vec![false; self.to.bones().len()];
        for &bone in self.matches.iter().flatten() {
            theirs[bone] = true;
        }
        share(self.from, &own).max(share(self.to, &theirs))
    }

    /// The bone of `from` that carries the body's travel, with its match: the hips by name, or else
    /// the first fork.
    pub(super) fn hips(&self) -> Option<(usize, usize)> {
        let matched = || self.pairs().filter(|&(_, other)| self.to.bones()[other].is_joint);
        let is_named = |&(bone, _): &(usize, usize)| {
            words(&self.from.bones()[bone].name)
                .iter()
                .any(|word| word == "hips" || word == "pelvis")
        };
        let mut children = vec![0; self.matches.len()];
        for parent in matched().filter_map(|(bone, _)| self.from.bones()[bone].parent) {
            children[parent] += 1;
        }
        let fork = || matched().find(|&(bone, _)| children[bone] > 1);
        matched().find(is_named).or_else(fork).or_else(|| matched().next())
    }

    /// Each matched bone of `from` with its match, parents first.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.matches.iter().enumerate().filter_map(|(bone, &other)| Some((bone, other?)))
    }
}

fn length(skeleton: &Skeleton, bone: usize) -> f32 {
    skeleton.rest_offset(bone).length()
}

/// A bone's rotation in the world at rest.
pub(super) fn rest_rotation(skeleton: &Skeleton, bone: usize) -> Quat {
    super::Transform::from_affine(skeleton.rest().world_from_bone[bone]).rotation
}

/// The median of some ratios, or 1 if there are none.
fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}
