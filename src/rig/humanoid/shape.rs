//! Reading a humanoid from where its joints and skin are, whatever they are called.

use glam::Vec3;

use crate::geometry::Bounds;
use crate::rig::Skeleton;

/// Where a typical limb has its joints.
struct LimbProportions {
    /// How far along the limb its three joints lie, from the body's middle to the tip of the skin.
    joints: [f32; 3],
    /// 1 on each axis that the limb's length is measured along.
    axes: Vec3,
}

const ARM_JOINTS: LimbProportions = LimbProportions { joints: [0.21, 0.52, 0.80], axes: Vec3::ONE };

/// A leg is measured by its drop alone, since feet come in any length.
const LEG_JOINTS: LimbProportions = LimbProportions { joints: [0.09, 0.51, 0.89], axes: Vec3::Y };

/// Skin within this share of the body's height of the ground is a foot's.
const FOOT_HEIGHT: f32 = 0.08;

/// Two joints whose heights differ by less than this share of the body's are level, as a pair are.
const LEVEL: f32 = 0.04;

/// Toes reach further from the ankle than heels do, by at least this share of the body's height.
const TOE_LEAD: f32 = 0.015;

/// No more bones than this are tried as feet, since every pair of them is.
const MAX_FEET: usize = 100;

/// A point of the skin at rest, and the joint that moves it most.
struct SkinPoint {
    position: Vec3,
    bone: usize,
}

/// A skeleton at rest, with where each bone's skin is.
pub(super) struct RigShape<'a> {
    skeleton: &'a Skeleton,
    /// False for a figure made of rigid parts, where every node counts as a bone.
    has_joints: bool,
    /// False if the rig came with no skin, and its joints stand in for it.
    pub has_skin: bool,
    skin: Vec<SkinPoint>,
    /// For each bone, the box round the skin that the bone moves most.
    own: Vec<Bounds>,
    /// For each bone, whether any skin is on it or on a bone below it.
    carries: Vec<bool>,
    /// The box round all the skin.
    whole: Bounds,
}

impl<'a> RigShape<'a> {
    pub fn new(skeleton: &'a Skeleton, skin: impl Iterator<Item = (Vec3, usize)>) -> Self {
        let bones = skeleton.bones();
        let has_joints = bones.iter().any(|bone| bone.is_joint);
        // A rigid mesh under a joint is that joint's skin.
        let joint = |bone| skeleton.lineage(bone).find(|&b| bones[b].is_joint || !has_joints);
        let mut skin: Vec<SkinPoint> = skin
            .filter_map(|(position, bone)| Some(SkinPoint { position, bone: joint(bone)? }))
            .collect();
        let has_skin = !skin.is_empty();
        if !has_skin {
            let joints = (0..bones.len()).filter(|&bone| joint(bone) == Some(bone));
            skin.extend(
                joints.map(|bone| SkinPoint { position: skeleton.rest().position(bone), bone }),
            );
        }
        let mut own = vec![Bounds::EMPTY; bones.len()];
        for &SkinPoint { position, bone } in &skin {
            own[bone] = own[bone].join(Bounds::of([position]));
        }
        let mut carries = vec![false; bones.len()];
        for bone in (0..bones.len()).filter(|&bone| own[bone] != Bounds::EMPTY) {
            for above in skeleton.lineage(bone) {
                carries[above] = true;
            }
        }
        let whole = Bounds::of(skin.iter().map(|point| point.position));
        Self { skeleton, has_joints, has_skin, skin, own, carries, whole }
    }

    /// Whether a node is part of the rig, and not only the holder of a mesh or an armature.
    pub fn is_bone(&self, bone: usize) -> bool {
        self.skeleton.bones()[bone].is_joint || !self.has_joints
    }

    pub fn carries_skin(&self, bone: usize) -> bool {
        self.carries[bone] && self.is_bone(bone)
    }

    fn at(&self, bone: usize) -> Vec3 {
        self.skeleton.rest().position(bone)
    }

    /// The bones that have skin of their own.
    fn weighted(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.own.len()).filter(|&bone| self.own[bone] != Bounds::EMPTY)
    }

    /// The thigh, shin and foot of both legs, in no order of sides. The legs end at the two level
    /// bones on the ground that are furthest apart in the tree.
    pub fn legs(&self) -> Option<[[usize; 3]; 2]> {
        let height = self.whole.size().y;
        let low = |&bone: &usize| self.own[bone].min.y < self.whole.min.y + FOOT_HEIGHT * height;
        let feet: Vec<usize> = self.weighted().filter(low).take(MAX_FEET).collect();
        let pairs = feet.iter().flat_map(|&a| feet.iter().map(move |&b| (a, b)));
        let (_, fork, tips) = pairs
            .filter(|&(a, b)| a < b && (self.at(a).y - self.at(b).y).abs() < LEVEL * height)
            .filter_map(|(a, b)| {
                let fork = self.skeleton.fork(a, b)?;
                let [first, second] = [a, b].map(|tip| self.skeleton.chain(Some(fork), tip).len());
                (first == second).then_some((first, fork, [a, b]))
            })
            .max_by_key(|&(length, ..)| length)?;
        let across = (self.at(tips[0]) - self.at(tips[1])).with_y(0.0).try_normalize()?;
        let [a, b] = tips.map(|tip| self.limb(fork, tip, across, LEG_JOINTS));
        Some([a?, b?])
    }

    /// The upper arm, forearm and hand of the left arm and the right. The arms end at the skin that
    /// is furthest out on each side, leaving out the legs.
    pub fn arms(&self, thighs: [usize; 2], left: Vec3) -> Option<[[usize; 3]; 2]> {
        let outermost = |out: Vec3| {
            let is_off_legs = |point: &&SkinPoint| {
                !thighs.iter().any(|&thigh| self.skeleton.is_within(point.bone, thigh))
            };
            let skin = self.skin.iter().filter(is_off_legs);
            let outermost = skin.max_by(|a, b| a.position.dot(out).total_cmp(&b.position.dot(out)));
            outermost.map(|point| point.bone)
        };
        let tips = [outermost(left)?, outermost(-left)?];
        let fork = self.skeleton.fork(tips[0], tips[1])?;
        let [a, b] = tips.map(|tip| self.limb(fork, tip, left, ARM_JOINTS));
        // Forelegs reach the ground, and make it no humanoid.
        let ground = self.whole.min.y + FOOT_HEIGHT * self.whole.size().y;
        Some([a?, b?]).filter(|arms| {
            arms.iter().all(|arm| self.at(arm[2]).y > 2.0 * ground - self.whole.min.y)
        })
    }

    /// The three bones between `fork` and `tip` that lie nearest where a typical limb has its
    /// joints. `across` runs from one side of the body to the other.
    fn limb(
        &self,
        fork: usize,
        tip: usize,
        across: Vec3,
        typical: LimbProportions,
    ) -> Option<[usize; 3]> {
        let chain = self.skeleton.chain(Some(fork), tip);
        let root = *chain.first()?;
        let gap = |a: Vec3, b: Vec3| ((a - b) * typical.axes).length();

        // How far along the limb each bone starts, and how long the limb is to the end of its skin.
        let mut along = vec![(self.at(root) - self.at(fork)).dot(across).abs()];
        for pair in chain.windows(2) {
            along.push(along[along.len() - 1] + gap(self.at(pair[0]), self.at(pair[1])));
        }
        let beyond = self.skin.iter().filter(|point| self.skeleton.is_within(point.bone, tip));
        let beyond = beyond.map(|point| gap(point.position, self.at(tip))).fold(0.0, f32::max);
        let length = along[along.len() - 1] + beyond;

        // Try every three bones in order.
        let miss = |joints: &[usize; 3]| -> f32 {
            joints
                .iter()
                .zip(typical.joints)
                .map(|(&joint, share)| (along[joint] / length - share).powi(2))
                .sum()
        };
        let count = chain.len();
        let triples = (0..count)
            .flat_map(|i| (i + 1..count).flat_map(move |j| (j + 1..count).map(move |k| [i, j, k])));
        let [first, second, third] = triples.min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
        // On a long hand the best share falls on a knuckle; the wrist is where the fingers fork.
        let branches = self.skeleton.children(chain[third - 1]).filter(|&b| self.carries_skin(b));
        let is_knuckle = third - 1 > second && branches.count() > 1;
        Some([first, second, third - usize::from(is_knuckle)].map(|joint| chain[joint]))
    }

    /// Whether the feet point along `forward`, if they plainly point either way.
    pub fn toes_ahead(&self, feet: [usize; 2], forward: Vec3) -> Option<bool> {
        let ankles = self.at(feet[0]).midpoint(self.at(feet[1]));
        let ground = self.whole.min.y + FOOT_HEIGHT * self.whole.size().y;
        let in_foot = |bone| feet.iter().any(|&foot| self.skeleton.is_within(bone, foot));
        let mut heel = 0.0_f32;
        let mut toe = 0.0_f32;
        for point in
            self.skin.iter().filter(|point| point.position.y < ground && in_foot(point.bone))
        {
            let reach = (point.position - ankles).dot(forward);
            heel = heel.min(reach);
            toe = toe.max(reach);
        }
        ((toe + heel).abs() > TOE_LEAD * self.whole.size().y).then_some(toe + heel > 0.0)
    }

    /// The head: of the bones from the chest to the highest skin that is not an arm's, the one with
    /// the bulkiest skin.
    pub fn head(&self, chest: usize, arms: [usize; 2]) -> Option<usize> {
        let is_aside = |bone| {
            arms.iter()
                .any(|&a| self.skeleton.is_within(bone, a) || self.skeleton.is_within(a, bone))
        };
        let top = (self.weighted().filter(|&b| self.skeleton.is_within(b, chest) && !is_aside(b)))
            .max_by(|&a, &b| self.own[a].max.y.total_cmp(&self.own[b].max.y))?;
        let bulk = |&bone: &usize| self.own[bone].size().element_product();
        let chain = self.skeleton.chain(Some(chest), top);
        if !self.has_skin {
            // The last of three bones or more is the tip of the skull.
            return Some(chain[chain.len().checked_sub(if chain.len() > 2 { 2 } else { 1 })?]);
        }
        let bulkiest =
            (0..chain.len()).max_by(|&a, &b| bulk(&chain[a]).total_cmp(&bulk(&chain[b])))?;
        // Some rigs give half the skull, or all of it, to an end bone inside the head.
        let is_end_bone = bulkiest >= 2 && {
            let below = bulk(&chain[bulkiest - 1]);
            below == 0.0 || below > bulk(&chain[bulkiest]) / 2.0
        };
        Some(chain[bulkiest - usize::from(is_end_bone)])
    }

    /// The weighted bone nearest to a place from below, for a rig whose arms hang from its root.
    pub fn highest_below(&self, place: Vec3) -> Option<usize> {
        let below =
            self.weighted().filter(|&b| self.at(b).y < place.y - LEVEL * self.whole.size().y);
        below.min_by(|&a, &b| self.at(a).distance(place).total_cmp(&self.at(b).distance(place)))
    }

    /// The bone nearest to a place among the chest and those that it hangs from.
    pub fn nearest_on_back(&self, chest: usize, place: Vec3) -> Option<usize> {
        let back = self.skeleton.lineage(chest).filter(|&bone| self.is_bone(bone));
        back.min_by(|&a, &b| self.at(a).distance(place).total_cmp(&self.at(b).distance(place)))
    }

    /// The first child of a bone that moves some skin.
    pub fn weighted_child(&self, bone: usize) -> Option<usize> {
        self.skeleton.children(bone).find(|&child| self.carries_skin(child))
    }
}
