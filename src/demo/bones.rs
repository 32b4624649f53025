//! The cast's bones, and how a row of proportions moves them and the skin on them.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3, Quat, Vec3};
use serde::Deserialize;

use super::parse;
use super::table::Proportions;
use crate::outfit::MM;
use crate::rig::{Bone, Transform, Weights};

/// Turns the left side into the right.
pub(super) const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// The contents of `assets/cast/skeleton.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SkeletonFile {
    frames: BTreeMap<String, DrawingAxes>,
    bones: Vec<BoneRow>,
}

/// Axes in which a limb is easier to draw than in the world's.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DrawingAxes {
    origin: Vec3,
    /// The turn about Z, in degrees.
    roll: f32,
}

impl DrawingAxes {
    pub fn rotation(self) -> Quat {
        Quat::from_rotation_z(self.roll.to_radians())
    }

    /// From millimetres in the frame to metres in the world.
    pub fn place(self, point: Vec3) -> Vec3 {
        (self.origin + self.rotation() * point) * MM
    }
}

/// One bone as the file gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BoneRow {
    name: String,
    parent: Option<String>,
    /// The bone's head, in millimetres in its `frame`.
    at: Vec3,
    /// The part of the body whose size and stoop the bone takes.
    region: String,
    frame: Option<String>,
    /// The optional part of the cage that needs the bone, such as a tail.
    extra: Option<String>,
}

/// The middle and left bones, as the cage was drawn on them. In the whole skeleton they keep
/// their indices, and the right side follows.
pub(super) struct Armature {
    frames: BTreeMap<String, DrawingAxes>,
    rows: Vec<BoneRow>,
}

impl Armature {
    pub fn new(proportions: &Proportions) -> Self {
        let SkeletonFile { frames, mut bones } =
            parse(include_str!("../../assets/cast/skeleton.toml"));
        bones.retain(|row| {
            row.extra.as_ref().is_none_or(|extra| proportions.extras.contains(extra))
        });
        Self { frames, rows: bones }
    }

    /// The drawing axes of this name, or the world's own for `None`.
    pub fn frame(&self, name: Option<&str>) -> DrawingAxes {
        name.map_or_else(DrawingAxes::default, |name| self.frames[name])
    }

    /// The index of a bone by name. A left bone may be named without its side.
    pub fn index(&self, name: &str) -> usize {
        let is_named =
            |row: &BoneRow| row.name == name || row.name.strip_prefix("Left") == Some(name);
        self.rows.iter().position(is_named).unwrap_or_else(|| panic!("the cast has no bone {name}"))
    }

    pub fn weights(&self, shares: &BTreeMap<String, f32>) -> Weights {
        Weights::new(shares.iter().map(|(name, &share)| (self.index(name), share)))
    }

    /// The bone on the other side for each middle and left one.
    pub fn opposites(&self) -> Vec<usize> {
        let mut right = self.rows.len()..;
        let opposite = |(bone, row): (usize, &BoneRow)| {
            if row.name.starts_with("Left") { right.next().unwrap_or(bone) } else { bone }
        };
        self.rows.iter().enumerate().map(opposite).collect()
    }

    /// A bone's head as drawn, in metres in the world.
    fn joint(&self, row: &BoneRow) -> Vec3 {
        self.frame(row.frame.as_deref()).place(row.at)
    }

    /// For each bone, the map from the cage as drawn to a body's proportions.
    pub fn stretches(&self, proportions: &Proportions) -> Vec<Affine3A> {
        let mut stretches: Vec<Affine3A> = Vec::new();
        for row in &self.rows {
            let axes = Mat3::from_quat(self.frame(row.frame.as_deref()).rotation());
            let size = proportions.size.get(&row.region).copied().unwrap_or(Vec3::ONE);
            let stoop = proportions.stoop.get(&row.region).copied().unwrap_or(0.0).to_radians();
            let linear =
                Mat3::from_rotation_x(stoop) * axes * Mat3::from_diagonal(size) * axes.transpose();
            let joint = self.joint(row);
            let parent = row.parent.as_ref().map(|parent| stretches[self.index(parent)]);
            let moved = parent.map_or(joint, |parent| parent.transform_point3(joint));
            stretches.push(Affine3A::from_mat3_translation(linear, moved - linear * joint));
        }
        stretches
    }

    /// Both sides' bones, each moved by its stretch. All rest unturned, on the world's axes.
    pub fn bones(&self, stretches: &[Affine3A]) -> Vec<Bone> {
        let joint = |bone: usize| stretches[bone].transform_point3(self.joint(&self.rows[bone]));
        let mut bones: Vec<Bone> = Vec::new();
        for (bone, row) in self.rows.iter().enumerate() {
            let parent = row.parent.as_ref().map(|parent| self.index(parent));
            let translation = joint(bone) - parent.map_or(Vec3::ZERO, joint);
            let rest = Transform { translation, ..Transform::IDENTITY };
            bones.push(Bone { name: row.name.clone(), parent, rest, is_joint: true });
        }
        let opposites = self.opposites();
        for left in (0..self.rows.len()).filter(|&bone| opposites[bone] != bone) {
            let Bone { name, parent, rest, .. } = &bones[left];
            bones.push(Bone {
                name: name.replace("Left", "Right"),
                parent: parent.map(|parent| opposites[parent]),
                rest: Transform { translation: rest.translation * MIRROR, ..*rest },
                is_joint: true,
            });
        }
        bones
    }
}
