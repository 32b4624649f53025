//! The parts that every humanoid has, and the bone that stands for each in one skeleton.

use glam::Vec3;

use super::fingers::fingers_of;
use crate::rig::humanoid::{BoneMap, FINGER_NAMES, RoleBones, SIDE_NAMES};
use crate::rig::kinship::Kinship;
use crate::rig::{Skeleton, words};

/// A bone above the hips is a second pelvis if it is nearer to them than this share of the way to
/// the chest. A root on the floor is further.
const PELVIS_REACH: f32 = 0.5;

/// One bone of an arm or a leg.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limb {
    Clavicle,
    UpperArm,
    Forearm,
    Hand,
    Thigh,
    Shin,
    Foot,
    Toes,
}

impl Limb {
    /// The bones of an arm and of a leg, from the trunk outward.
    pub const ARM: [Self; 4] = [Self::Clavicle, Self::UpperArm, Self::Forearm, Self::Hand];
    pub const LEG: [Self; 4] = [Self::Thigh, Self::Shin, Self::Foot, Self::Toes];

    /// What a bone map calls the bone, after its side.
    fn role(self) -> &'static str {
        match self {
            Self::Clavicle => "clavicle",
            Self::UpperArm => "upper_arm",
            Self::Forearm => "forearm",
            Self::Hand => "hand",
            Self::Thigh => "thigh",
            Self::Shin => "shin",
            Self::Foot => "foot",
            Self::Toes => "toes",
        }
    }

    /// The bone that starts where this one ends, if this is one of the four long bones.
    pub fn end(self) -> Option<Self> {
        match self {
            Self::UpperArm => Some(Self::Forearm),
            Self::Forearm => Some(Self::Hand),
            Self::Thigh => Some(Self::Shin),
            Self::Shin => Some(Self::Foot),
            _ => None,
        }
    }
}

/// What a bone is to a humanoid, in terms that hold for every rig. A `side` is 0 for the left and 1
/// for the right.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Part {
    /// A bone of the back, which runs from 0 at the hips to 1 at the chest.
    Back(f32),
    /// A bone above the chest, where the chest would be 0 and the head is 1.
    Neck(f32),
    Limb {
        side: usize,
        limb: Limb,
    },
    /// `finger` counts from the thumb, and `joint` from the knuckle.
    Finger {
        side: usize,
        finger: usize,
        joint: usize,
    },
    /// A helper that spreads a long bone's twist. It sits this share of the way `along` that bone.
    Twist {
        along: f32,
    },
    /// A bone that carries skin but hangs from no other part, as in rigs exported without controls.
    Loose,
}

impl Part {
    pub const HIPS: Self = Self::Back(0.0);
    pub const CHEST: Self = Self::Back(1.0);
    pub const HEAD: Self = Self::Neck(1.0);

    pub fn limb(side: usize, limb: Limb) -> Self {
        Self::Limb { side, limb }
    }

    /// The part that starts where this one ends, for a long bone or a bone of a finger.
    pub fn end(self) -> Option<Self> {
        match self {
            Self::Limb { side, limb } => Some(Self::limb(side, limb.end()?)),
            Self::Finger { side, finger, joint } => {
                Some(Self::Finger { side, finger, joint: joint + 1 })
            }
            _ => None,
        }
    }
}

/// One bone and the part that it is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    pub bone: usize,
    pub part: Part,
    /// The earlier link that this one is joined to in a person, whatever the file's hierarchy says.
    pub parent: Option<usize>,
}

/// The parts of one skeleton. A piece's skeleton may have only some of them.
#[derive(Debug, Clone, Default)]
pub(crate) struct PartMap {
    links: Vec<Link>,
}

impl PartMap {
    pub fn new(skeleton: &Skeleton, roles: &RoleBones) -> Self {
        let role = |name: &str| roles.get(name).copied();
        let limb_bone =
            |side: usize, limb: Limb| role(&format!("{}_{}", SIDE_NAMES[side], limb.role()));
        let upper_arms = limb_bone(0, Limb::UpperArm).zip(limb_bone(1, Limb::UpperArm));
        let chest = role("chest").or_else(|| skeleton.fork(upper_arms?.0, upper_arms?.1));

        let mut map = Self::default();
        let hips_link = role("hips").and_then(|hips| map.push(hips, Part::HIPS, None));
        if let Some(chest) = chest {
            let top = role("neck").or(role("head"));
            map.add_back(skeleton, hips_link, chest, top);
        }
        let chest_link = map.find(Part::CHEST).or(hips_link);
        if let Some(head) = role("head") {
            map.add_neck(skeleton, chest_link, head);
        }
        for side in 0..SIDE_NAMES.len() {
            for (limbs, mut parent) in [(Limb::ARM, chest_link), (Limb::LEG, hips_link)] {
                for limb in limbs {
                    if let Some(bone) = limb_bone(side, limb) {
                        parent = map.push(bone, Part::limb(side, limb), parent).or(parent);
                    }
                }
            }
        }
        for side in 0..SIDE_NAMES.len() {
            map.add_fingers(skeleton, roles, side);
        }
        for link in 0..map.links.len() {
            map.add_twist_helpers(skeleton, link);
        }
        map
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The index of the link that is exactly this part.
    pub fn find(&self, part: Part) -> Option<usize> {
        self.links.iter().position(|link| link.part == part)
    }

    pub fn bone(&self, part: Part) -> Option<usize> {
        self.find(part).map(|link| self.links[link].bone)
    }

    /// The index of the link whose bone this is.
    pub fn link_of(&self, bone: usize) -> Option<usize> {
        self.links.iter().position(|link| link.bone == bone)
    }

    /// The link of a bone, or else of its nearest ancestor that has one.
    pub fn link_above(&self, skeleton: &Skeleton, bone: usize) -> Option<usize> {
        skeleton.lineage(bone).find_map(|above| self.link_of(above))
    }

    /// The link that is this part or, in the back and the neck, the one nearest to it.
    pub fn nearest(&self, part: Part) -> Option<usize> {
        let gap = |link: &Link| match (link.part, part) {
            (Part::Back(own), Part::Back(wanted)) => Some((own - wanted).abs()),
            (Part::Neck(own), Part::Neck(wanted)) if own < 1.0 && wanted < 1.0 => {
                Some((own - wanted).abs())
            }
            (Part::Twist { .. } | Part::Loose, _) => None,
            (own, wanted) => (own == wanted).then_some(0.0),
        };
        let gaps = self.links.iter().enumerate().filter_map(|(at, link)| Some((at, gap(link)?)));
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }

    /// Whether the bones' names pair the trunk and limbs here with the same parts of `other`. A part that
    /// `other` lacks needs no match.
    pub(in crate::rig) fn agrees_with_names(&self, other: &Self, kinship: &Kinship) -> bool {
        let matches = &kinship.matches;
        // One skeleton is itself even if it was read in two ways, as with and without a bone map.
        let mut limbs = other.links.iter().filter(|link| matches!(link.part, Part::Limb { .. }));
        if kinship.has_same_offsets && limbs.all(|link| matches.contains(&Some(link.bone))) {
            return true;
        }
        self.links.iter().all(|link| {
            let matched_part = matches[link.bone].map(|bone| other.link_of(bone));
            match (link.part, matched_part) {
                (Part::Limb { .. }, Some(Some(theirs))) => other.links[theirs].part == link.part,
                (Part::Limb { .. } | Part::HIPS | Part::CHEST | Part::HEAD, None) => {
                    other.find(link.part).is_none()
                }
                _ => true,
            }
        })
    }

    /// Adds a link and returns its index, unless the bone has a link already.
    pub(super) fn push(&mut self, bone: usize, part: Part, parent: Option<usize>) -> Option<usize> {
        self.link_of(bone).is_none().then(|| {
            self.links.push(Link { bone, part, parent });
            self.links.len() - 1
        })
    }

    /// Adds the bones from above the hips to the chest. The chest ends at the bone `top`.
    fn add_back(
        &mut self,
        skeleton: &Skeleton,
        hips_link: Option<usize>,
        chest: usize,
        top: Option<usize>,
    ) {
        let at = |bone: usize| skeleton.rest().position(bone);
        let Some(hips) = hips_link.map(|link| self.links[link].bone) else {
            self.push(chest, Part::CHEST, None);
            return;
        };
        // Some rigs hang the pelvis and the spine side by side from one bone, which turns with both.
        let fork = skeleton.fork(hips, chest);
        let reach = PELVIS_REACH * at(hips).distance(at(chest));
        if let Some(fork) = fork.filter(|&fork| at(fork).distance(at(hips)) < reach) {
            self.push(fork, Part::HIPS, hips_link);
        }

        // A bone is placed by its middle, since it turns all the skin along its length.
        let chain = skeleton.chain(fork, chest);
        let middles =
            middles(at(hips), chain.iter().map(|&bone| at(bone)), at(top.unwrap_or(chest)));
        let mut parent = hips_link;
        for (&bone, middle) in chain.iter().zip(&middles) {
            let share = (middle / middles[middles.len() - 1]).max(f32::EPSILON);
            let along = if bone == chest { 1.0 } else { share.min(1.0 - f32::EPSILON) };
            parent = self.push(bone, Part::Back(along), parent).or(parent);
        }
    }

    fn add_neck(&mut self, skeleton: &Skeleton, chest_link: Option<usize>, head: usize) {
        let at = |bone: usize| skeleton.rest().position(bone);
        let mut parent = chest_link;
        if let Some(chest) = chest_link.map(|link| self.links[link].bone) {
            let mut chain = skeleton.chain(skeleton.fork(chest, head), head);
            chain.pop();
            let start = at(chain.first().copied().unwrap_or(head));
            let middles = middles(start, chain.iter().map(|&bone| at(bone)), at(head));
            for (&bone, middle) in chain.iter().zip(middles) {
                let along = (middle / start.distance(at(head))).max(f32::EPSILON);
                let part = Part::Neck(along.min(1.0 - f32::EPSILON));
                parent = self.push(bone, part, parent).or(parent);
            }
        }
        self.push(head, Part::HEAD, parent);
    }

    fn add_fingers(&mut self, skeleton: &Skeleton, roles: &RoleBones, side: usize) {
        let Some(hand_link) = self.find(Part::limb(side, Limb::Hand)) else { return };
        let fingers = fingers_of(skeleton, self.links[hand_link].bone, roles, SIDE_NAMES[side]);
        for (finger, bones) in fingers.into_iter().enumerate() {
            let mut parent = Some(hand_link);
            for (joint, bone) in bones.into_iter().enumerate() {
                parent = self.push(bone, Part::Finger { side, finger, joint }, parent).or(parent);
            }
        }
    }

    /// Adds the helpers of a link, if it is a long bone. They are the bones beside it that are named
    /// for twisting and, on a forearm or a shin, those that lead on to the wrist or the ankle.
    fn add_twist_helpers(&mut self, skeleton: &Skeleton, link: usize) {
        let Link { bone, part: part @ Part::Limb { limb, .. }, .. } = self.links[link] else {
            return;
        };
        let Some(end) = part.end().and_then(|end| self.bone(end)) else { return };
        let at = |bone: usize| skeleton.rest().position(bone);
        let length = at(end) - at(bone);
        for helper in bone + 1..skeleton.bones().len() {
            let above = self.link_above(skeleton, helper).map(|above| self.links[above]);
            let is_on_limb = above.is_some_and(|above| {
                above.bone == bone
                    || matches!(above.part, Part::Twist { .. }) && above.parent == Some(link)
            });
            if !is_on_limb {
                continue;
            }
            let is_helper = if skeleton.is_within(end, helper) {
                matches!(limb, Limb::Forearm | Limb::Shin)
            } else {
                let name = words(&skeleton.bones()[helper].name);
                name.iter().any(|word| word.ends_with("twist") || word == "roll")
            };
            let along = (at(helper) - at(bone)).dot(length) / length.length_squared();
            if is_helper && along.is_finite() {
                self.push(helper, Part::Twist { along: along.clamp(0.0, 1.0) }, Some(link));
            }
        }
    }
}

/// The name of the bone in each of the `roles`, and of the first bone of each finger that is found.
pub(crate) fn with_fingers_by_name(skeleton: &Skeleton, mut roles: RoleBones) -> BoneMap {
    for link in PartMap::new(skeleton, &roles).links {
        if let Part::Finger { side, finger, joint: 0 } = link.part {
            roles.insert(format!("{}_{}", SIDE_NAMES[side], FINGER_NAMES[finger]), link.bone);
        }
    }
    roles.into_iter().map(|(role, bone)| (role, skeleton.bones()[bone].name.clone())).collect()
}

/// How far the middle of each bone of a chain is from `start`, measured along the chain. `heads` are
/// where the bones begin, and the last bone ends at `end`.
fn middles(start: Vec3, heads: impl Iterator<Item = Vec3>, end: Vec3) -> Vec<f32> {
    let mut reached = Vec::new();
    let mut length = 0.0;
    let mut last = start;
    for joint in heads.chain([end]) {
        length += joint.distance(last);
        reached.push(length);
        last = joint;
    }
    reached.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect()
}
