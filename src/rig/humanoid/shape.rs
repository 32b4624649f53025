//! Reading a humanoid from where its joints and skin are, whatever they are called.

use glam::Vec3;

use crate::geometry::Bounds;
use crate::rig::Skeleton;

/// How far along a limb its three joints lie, from the body's middle to the tip of the skin, and
/// the axes that this is measured on. A leg's is its drop alone, since feet come in any length.
const ARM_JOINTS: ([f32; 3], Vec3) = ([0.21, 0.52, 0.80], Vec3::ONE);
const LEG_JOINTS: ([f32; 3], Vec3) = ([0.09, 0.51, 0.89], Vec3::Y);

/// Shares of the body's height: skin this near the ground is a foot's; two joints this close in
/// height are a pair; and toes reach at least this much further than heels do.
const FOOT_HEIGHT: f32 = 0.08;
const LEVEL: f32 = 0.04;
const TOE_LEAD: f32 = 0.015;

pub(super) struct Shape<'a> {
    skeleton: &'a Skeleton,
    has_joints: bool,
    skin: Vec<(Vec3, usize)>,
    /// The box round the skin that each bone moves most, and whether any lies at or below it.
    own: Vec<Bounds>,
    carries: Vec<bool>,
    whole: Bounds,
}

impl<'a> Shape<'a> {
    pub fn new(skeleton: &'a Skeleton, skin: impl Iterator<Item = (Vec3, usize)>) -> Self {
        let bones = skeleton.bones();
        let has_joints = bones.iter().any(|bone| bone.is_joint);
        // A rigid mesh under a joint is that joint's skin.
        let joint = |bone| skeleton.lineage(bone).find(|&b| bones[b].is_joint || !has_joints);
        let skin: Vec<_> = skin.filter_map(|(at, bone)| Some((at, joint(bone)?))).collect();
        let mut own = vec![Bounds::EMPTY; bones.len()];
        for &(position, bone) in &skin {
            own[bone] = own[bone].join(Bounds::of([position]));
        }
        let mut carries = vec![false; bones.len()];
        for bone in (0..bones.len()).filter(|&bone| own[bone] != Bounds::EMPTY) {
            skeleton.lineage(bone).for_each(|above| carries[above] = true);
        }
        let whole = Bounds::of(skin.iter().map(|point| point.0));
        Self { skeleton, has_joints, skin, own, carries, whole }
    }

    pub fn is_bone(&self, bone: usize) -> bool {
        self.skeleton.bones()[bone].is_joint || !self.has_joints
    }

    pub fn carries_skin(&self, bone: usize) -> bool {
        self.carries[bone] && self.is_bone(bone)
    }

    fn at(&self, bone: usize) -> Vec3 {
        self.skeleton.rest().position(bone)
    }

    fn is_within(&self, bone: usize, root: usize) -> bool {
        self.skeleton.lineage(bone).any(|above| above == root)
    }

    fn weighted(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.own.len()).filter(|&bone| self.own[bone] != Bounds::EMPTY)
    }

    /// The nearest bone that both hang from.
    pub fn fork(&self, a: usize, b: usize) -> Option<usize> {
        self.skeleton.lineage(a).find(|&above| self.is_within(b, above))
    }

    /// The bones below `fork`, down to `tip`.
    fn chain(&self, fork: usize, tip: usize) -> Vec<usize> {
        let mut chain: Vec<usize> = self.skeleton.lineage(tip).take_while(|&b| b != fork).collect();
        chain.reverse();
        chain
    }

    /// The two level bones on the ground that are furthest apart in the tree end the legs.
    pub fn legs(&self) -> Option<[[usize; 3]; 2]> {
        let height = self.whole.size().y;
        let low = |&bone: &usize| self.own[bone].min.y < self.whole.min.y + FOOT_HEIGHT * height;
        let feet: Vec<usize> = self.weighted().filter(low).collect();
        let pairs = feet.iter().flat_map(|&a| feet.iter().map(move |&b| (a, b)));
        let (_, fork, tips) = pairs
            .filter(|&(a, b)| a < b && (self.at(a).y - self.at(b).y).abs() < LEVEL * height)
            .filter_map(|(a, b)| {
                let fork = self.fork(a, b)?;
                let [first, second] = [a, b].map(|tip| self.chain(fork, tip).len());
                (first == second).then_some((first, fork, [a, b]))
            })
            .max_by_key(|pair| pair.0)?;
        let across = (self.at(tips[0]) - self.at(tips[1])).with_y(0.0).try_normalize()?;
        let [a, b] = tips.map(|tip| self.limb(fork, tip, across, LEG_JOINTS));
        Some([a?, b?])
    }

    /// The skin furthest out on each side, legs and head apart, ends the arms.
    pub fn arms(&self, thighs: [usize; 2], left: Vec3) -> Option<[[usize; 3]; 2]> {
        let outermost = |out: Vec3| {
            let above =
                |point: &&(Vec3, usize)| !thighs.iter().any(|&t| self.is_within(point.1, t));
            let skin = self.skin.iter().filter(above);
            skin.max_by(|a, b| a.0.dot(out).total_cmp(&b.0.dot(out))).map(|point| point.1)
        };
        let tips = [outermost(left)?, outermost(-left)?];
        let fork = self.fork(tips[0], tips[1])?;
        let [a, b] = tips.map(|tip| self.limb(fork, tip, left, ARM_JOINTS));
        // Forelegs reach the ground, and make it no humanoid.
        let ground = self.whole.min.y + FOOT_HEIGHT * self.whole.size().y;
        Some([a?, b?]).filter(|arms| {
            arms.iter().all(|arm| self.at(arm[2]).y > 2.0 * ground - self.whole.min.y)
        })
    }

    /// The three joints of a chain that lie nearest the `expected` shares of its length.
    fn limb(
        &self,
        fork: usize,
        tip: usize,
        across: Vec3,
        (expected, axes): ([f32; 3], Vec3),
    ) -> Option<[usize; 3]> {
        let chain = self.chain(fork, tip);
        let (root, gap) = (*chain.first()?, |a: Vec3, b: Vec3| ((a - b) * axes).length());
        let mut along = vec![(self.at(root) - self.at(fork)).dot(across).abs()];
        for pair in chain.windows(2) {
            along.push(along[along.len() - 1] + gap(self.at(pair[0]), self.at(pair[1])));
        }
        let beyond = self.skin.iter().filter(|point| self.is_within(point.1, tip));
        let beyond = beyond.map(|point| gap(point.0, self.at(tip))).fold(0.0, f32::max);
        let length = along[along.len() - 1] + beyond;
        let miss = |joints: &[usize; 3]| -> f32 {
            joints.iter().zip(expected).map(|(&j, share)| (along[j] / length - share).powi(2)).sum()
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
        let in_foot = |bone| feet.iter().any(|&foot| self.is_within(bone, foot));
        let (heel, toe) = (self.skin.iter().filter(|p| p.0.y < ground && in_foot(p.1)))
            .map(|point| (point.0 - ankles).dot(forward))
            .fold((0.0_f32, 0.0_f32), |(low, high), reach| (low.min(reach), high.max(reach)));
        ((toe + heel).abs() > TOE_LEAD * self.whole.size().y).then_some(toe + heel > 0.0)
    }

    /// The bone above the chest, arms apart, with the bulkiest skin.
    pub fn head(&self, chest: usize, arms: [usize; 2]) -> Option<usize> {
        let is_aside =
            |bone| arms.iter().any(|&a| self.is_within(bone, a) || self.is_within(a, bone));
        let top = (self.weighted().filter(|&b| self.is_within(b, chest) && !is_aside(b)))
            .max_by(|&a, &b| self.own[a].max.y.total_cmp(&self.own[b].max.y))?;
        let bulk = |&bone: &usize| self.own[bone].size().element_product();
        let chain = self.chain(chest, top);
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

    pub fn weighted_child(&self, bone: usize) -> Option<usize> {
        self.skeleton.children(bone).find(|&child| self.carries_skin(child))
    }
}
