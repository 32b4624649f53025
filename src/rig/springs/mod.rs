//! Spring bones and their colliders, as VRM 0.x and 1.0 describe them.

mod simulation;

use glam::{Affine3A, Vec3};

use super::Skeleton;

/// VRM 0.x gives the last bone of a chain a tail this long, in the bone's own space.
const MADE_UP_TAIL: f32 = 0.07;

/// The springs of one skeleton.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Springs {
    pub springs: Vec<Spring>,
    pub collider_groups: Vec<ColliderGroup>,
}

/// Chains that share their colliders. A spring of VRM 1.0 has one chain, and a bone group of 0.x any number.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Spring {
    pub name: String,
    /// The bone whose own movement gives the chains no inertia.
    pub centre: Option<usize>,
    /// Indices into [`Springs::collider_groups`].
    pub collider_groups: Vec<usize>,
    pub chains: Vec<Chain>,
}

/// Bones that each swing the next one.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Chain {
    pub joints: Vec<SpringJoint>,
    /// The bone that the last joint swings, which does not turn itself. VRM 0.x has none.
    pub tail: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct SpringJoint {
    pub bone: usize,
    /// How hard the bone returns to its rest, in metres a second.
    pub stiffness: f32,
    /// The share of its speed that the bone loses at each step.
    pub drag: f32,
    /// How hard gravity pulls, in metres a second.
    pub gravity: f32,
    pub gravity_direction: Vec3,
    /// How far the bone's tail keeps from colliders.
    pub hit_radius: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ColliderGroup {
    pub name: String,
    pub colliders: Vec<Collider>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Collider {
    pub bone: usize,
    /// Where the shape starts, in the bone's space.
    pub offset: Vec3,
    pub shape: ColliderShape,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ColliderShape {
    /// A capsule from the offset to `tail`, or with no tail a sphere. One that is `inside` keeps bones within it.
    Round {
        radius: f32,
        tail: Option<Vec3>,
        inside: bool,
    },
    Plane {
        normal: Vec3,
    },
}

impl Chain {
    /// The joints' bones, and then the tail.
    pub fn bones(&self) -> impl Iterator<Item = usize> + '_ {
        self.joints.iter().map(|joint| joint.bone).chain(self.tail)
    }
}

/// Where a bone with no child is taken to end, in its own space.
pub(crate) fn made_up_tail(skeleton: &Skeleton, bone: usize) -> Vec3 {
    skeleton.bones()[bone].rest.translation.normalize_or_zero() * MADE_UP_TAIL
}

impl Springs {
    pub fn is_empty(&self) -> bool {
        self.springs.is_empty()
    }

    pub fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.springs.iter().flat_map(|spring| &spring.chains)
    }

    /// Whether a spring turns this bone.
    pub fn turns(&self, bone: usize) -> bool {
        self.chains().flat_map(|chain| &chain.joints).any(|joint| joint.bone == bone)
    }

    /// Every bone that the springs refer to, some of them more than once.
    pub fn bones(&self) -> impl Iterator<Item = usize> + '_ {
        let colliders = self.collider_groups.iter().flat_map(|group| &group.colliders);
        (self.chains().flat_map(Chain::bones))
            .chain(self.springs.iter().filter_map(|spring| spring.centre))
            .chain(colliders.map(|collider| collider.bone))
    }

    /// These springs on another skeleton. `carrier_of` gives the bone that now carries what an old
    /// one did, and the transform into its space. A chain is kept only if `counterpart_of` finds each
    /// of its bones.
    pub fn moved(
        &self,
        counterpart_of: impl Fn(usize) -> Option<usize>,
        carrier_of: impl Fn(usize) -> Option<(usize, Affine3A)>,
    ) -> Self {
        let move_chain = |chain: &Chain| {
            let move_joint = |joint: &SpringJoint| {
                Some(SpringJoint { bone: counterpart_of(joint.bone)?, ..*joint })
            };
            let tail = match chain.tail {
                Some(tail) => Some(counterpart_of(tail)?),
                None => None,
            };
            Some(Chain {
                joints: chain.joints.iter().map(move_joint).collect::<Option<_>>()?,
                tail,
            })
        };
        let move_spring = |spring: &Spring| Spring {
            centre: spring.centre.and_then(&carrier_of).map(|(bone, _)| bone),
            chains: spring.chains.iter().filter_map(move_chain).collect(),
            ..spring.clone()
        };
        let move_collider = |collider: &Collider| {
            let (bone, new_from_old) = carrier_of(collider.bone)?;
            let shape = match collider.shape {
                ColliderShape::Round { radius, tail, inside } => {
                    let tail = tail.map(|tail| new_from_old.transform_point3(tail));
                    ColliderShape::Round { radius, tail, inside }
                }
                ColliderShape::Plane { normal } => {
                    ColliderShape::Plane { normal: new_from_old.transform_vector3(normal) }
                }
            };
            Some(Collider { bone, offset: new_from_old.transform_point3(collider.offset), shape })
        };
        let move_group = |group: &ColliderGroup| ColliderGroup {
            name: group.name.clone(),
            colliders: group.colliders.iter().filter_map(move_collider).collect(),
        };
        let springs = self.springs.iter().map(move_spring);
        Self {
            springs: springs.filter(|spring| !spring.chains.is_empty()).collect(),
            collider_groups: self.collider_groups.iter().map(move_group).collect(),
        }
    }

    /// These springs on a skeleton that has the same bones at other indices.
    pub fn renumbered(&self, new_index: impl Fn(usize) -> Option<usize>) -> Self {
        self.moved(&new_index, |bone| Some((new_index(bone)?, Affine3A::IDENTITY)))
    }

    /// Adds those of some other chains, on the same skeleton, whose bones have no spring yet.
    pub fn join(&mut self, other: &Self) {
        for spring in &other.springs {
            let is_new = |chain: &&Chain| {
                self.chains().all(|known| known != *chain)
                    && chain.joints.iter().all(|joint| !self.turns(joint.bone))
            };
            let chains: Vec<Chain> = spring.chains.iter().filter(is_new).cloned().collect();
            if chains.is_empty() {
                continue;
            }
            let share = |&index: &usize| {
                let group = &other.collider_groups[index];
                self.collider_groups.iter().position(|known| known == group).unwrap_or_else(|| {
                    self.collider_groups.push(group.clone());
                    self.collider_groups.len() - 1
                })
            };
            let collider_groups = spring.collider_groups.iter().map(share).collect();
            self.springs.push(Spring { collider_groups, chains, ..spring.clone() });
        }
    }
}
