//! A tree of bones, and a pose of it.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};

use super::Springs;
use crate::{Error, Result};

/// A bone's place relative to its parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// The offset from the parent, applied last.
    pub translation: Vec3,
    /// A unit quaternion, applied after the scale.
    pub rotation: Quat,
    /// The scale along each of the bone's own axes, applied first.
    pub scale: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Takes a matrix apart. Any shear in the matrix is lost.
    pub fn from_affine(matrix: Affine3A) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY };
        Self { translation, rotation, scale }
    }

    /// The matrix from the bone's space to its parent's.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// One node of a file. Nodes that only hold a mesh or an armature are bones too.
#[derive(Debug, Clone, PartialEq)]
pub struct Bone {
    /// The node's name in the file, which need not be unique.
    pub name: String,
    /// The index of the parent, which is always an earlier bone. `None` for a root.
    pub parent: Option<usize>,
    /// Where the file leaves the bone when no clip plays.
    pub rest: Transform,
    /// Whether a skin in the file lists the node as a joint.
    pub is_joint: bool,
}

/// One morph target's weight, as a pose holds it.
#[derive(Debug, Clone, PartialEq)]
pub struct MorphSlot {
    /// The morph target's name.
    pub name: String,
    /// The bone that holds the mesh.
    pub bone: usize,
    /// The weight when no clip sets one.
    pub rest: f32,
}

/// Everything a clip can move: bones, parents first, and morph weights.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skeleton {
    bones: Vec<Bone>,
    morphs: Vec<MorphSlot>,
    rest: Pose,
    /// The bones that the file or the user says are a humanoid's, by role.
    declared_roles: BTreeMap<String, usize>,
    springs: Springs,
}

/// A skeleton at one moment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pose {
    /// Each bone relative to its parent. Call [`Skeleton::resolve`] after changing these.
    pub local: Vec<Transform>,
    /// Each bone's matrix to the world, which [`Skeleton::resolve`] works out from `local`.
    pub world_from_bone: Vec<Affine3A>,
    /// The weight in each [`MorphSlot`].
    pub morphs: Vec<f32>,
}

impl Pose {
    /// Where a bone's head is in the world.
    pub fn position(&self, bone: usize) -> Vec3 {
        self.world_from_bone[bone].translation.into()
    }
}

impl Skeleton {
    /// Makes a skeleton and works out its rest pose. Fails unless every bone comes after its
    /// parent.
    pub fn new(bones: Vec<Bone>, morphs: Vec<MorphSlot>) -> Result<Self> {
        if let Some((_, bone)) = (0..).zip(&bones).find(|(index, bone)| bone.parent >= Some(*index))
        {
            return Err(Error::input(format!("bone \"{}\" comes before its parent", bone.name)));
        }
        let mut rest = Pose {
            local: bones.iter().map(|bone| bone.rest).collect(),
            world_from_bone: Vec::new(),
            morphs: morphs.iter().map(|slot| slot.rest).collect(),
        };
        let skeleton = Self { bones, morphs, ..Self::default() };
        skeleton.resolve(&mut rest);
        Ok(Self { rest, ..skeleton })
    }

    /// This skeleton with another rest for each bone.
    pub(crate) fn with_rests(&self, rests: Vec<Transform>) -> Self {
        let mut changed = self.clone();
        for (bone, &rest) in changed.bones.iter_mut().zip(&rests) {
            bone.rest = rest;
        }
        changed.rest.local = rests;
        self.resolve(&mut changed.rest);
        changed
    }

    /// This skeleton with other morph slots.
    pub(crate) fn with_morphs(&self, morphs: Vec<MorphSlot>) -> Self {
        let mut changed = self.clone();
        changed.rest.morphs = morphs.iter().map(|slot| slot.rest).collect();
        Self { morphs, ..changed }
    }

    /// This skeleton with other springs.
    pub(crate) fn with_springs(self, springs: Springs) -> Self {
        Self { springs, ..self }
    }

    /// The bones that the file says swing by themselves.
    pub(crate) fn springs(&self) -> &Springs {
        &self.springs
    }

    /// The bones that the file or the user says are a humanoid's, by role.
    pub(crate) fn declared_roles(&self) -> &BTreeMap<String, usize> {
        &self.declared_roles
    }

    /// Says which bones have some of a humanoid's roles, in place of anything said of them before.
    pub(crate) fn declare_roles(&mut self, roles: BTreeMap<String, usize>) {
        self.declared_roles.extend(roles);
    }

    /// The bones, parents first.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The morph slots, in the order of [`Pose::morphs`].
    pub fn morphs(&self) -> &[MorphSlot] {
        &self.morphs
    }

    /// The nodes as the file leaves them.
    pub fn rest(&self) -> &Pose {
        &self.rest
    }

    /// The index of the bone with exactly this name. A joint is preferred to any other node.
    pub fn find(&self, name: &str) -> Option<usize> {
        let named = || (0..self.bones.len()).filter(|&bone| self.bones[bone].name == name);
        named().find(|&bone| self.bones[bone].is_joint).or_else(|| named().next())
    }

    /// The indices of the bones whose parent is `bone`.
    pub fn children(&self, bone: usize) -> impl Iterator<Item = usize> + '_ {
        (bone + 1..self.bones.len()).filter(move |&child| self.bones[child].parent == Some(bone))
    }

    /// The bone itself, then its parent, and so on up to its root.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }

    /// The offset to a bone from its parent, in the world at rest.
    pub(crate) fn rest_offset(&self, bone: usize) -> Vec3 {
        let parent = self.bones[bone].parent;
        parent.map_or(Vec3::ZERO, |parent| self.rest.position(bone) - self.rest.position(parent))
    }

    /// Whether `bone` is `root` or hangs below it.
    pub(crate) fn is_within(&self, bone: usize, root: usize) -> bool {
        // Parents come first, so the search can stop at any bone before the root.
        self.lineage(bone).find(|&above| above <= root) == Some(root)
    }

    /// Whether a spring turns this bone, or one above it.
    pub(crate) fn is_sprung(&self, bone: usize) -> bool {
        self.lineage(bone).any(|above| self.springs.turns(above))
    }

    /// Whether any bone above this one is a joint.
    pub(crate) fn is_below_joint(&self, bone: usize) -> bool {
        self.lineage(bone).skip(1).any(|above| self.bones[above].is_joint)
    }

    /// The nearest bone that both hang from, which may be one of them.
    pub(crate) fn fork(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.bones[*later].parent?;
        }
        Some(a)
    }

    /// The bones below `fork`, or with none from the root, down to `tip`.
    pub(crate) fn chain(&self, fork: Option<usize>, tip: usize) -> Vec<usize> {
        let mut chain: Vec<usize> = self.lineage(tip).take_while(|&b| Some(b) != fork).collect();
        chain.reverse();
        chain
    }

    /// Works out a pose's world matrices from its local transforms.
    pub fn resolve(&self, pose: &mut Pose) {
        pose.world_from_bone.clear();
        for (bone, local) in self.bones.iter().zip(&pose.local) {
            let local = local.to_affine();
            let world = bone.parent.map_or(local, |parent| pose.world_from_bone[parent] * local);
            pose.world_from_bone.push(world);
        }
    }
}
