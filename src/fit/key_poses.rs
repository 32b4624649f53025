//! The few poses that stand for all of them while a piece is being worked on.

use glam::Vec3A;

use crate::rig::{Pose, Skeleton};

/// A set of poses that are as unlike each other as they can be, so that it holds each joint's extremes.
pub(super) struct KeyPoses {
    /// The chosen poses' indices, in rising order. The rest pose is always the first.
    indices: Vec<usize>,
    /// For each pose, two axes of each bone that matters, as its parent sees them.
    joint_axes: Vec<Vec<Vec3A>>,
    /// How unlike each pose is to the key pose that is most like it.
    novelty: Vec<f32>,
}

impl KeyPoses {
    /// The rest pose alone. Poses will be told apart by how these `bones` are turned.
    pub fn new(skeleton: &Skeleton, poses: &[Pose], bones: &[usize]) -> Self {
        let axes_of = |pose: &Pose| {
            let axes = |&bone: &usize| {
                let parent = pose.world_from_bone[skeleton.bones()[bone].parent?].matrix3;
                let own = parent.transpose() * pose.world_from_bone[bone].matrix3;
                Some([own.x_axis, own.y_axis].map(Vec3A::normalize_or_zero))
            };
            bones.iter().filter_map(axes).flatten().collect()
        };
        let mut keys = Self {
            indices: Vec::new(),
            joint_axes: poses.iter().map(axes_of).collect(),
            novelty: vec![f32::INFINITY; poses.len()],
        };
        keys.add(0);
        keys
    }

    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Adds up to `count` of the candidates, each time the one that is least like any key pose.
    pub fn add_most_novel(&mut self, candidates: &[usize], count: usize) {
        for _ in 0..count {
            let unused = candidates.iter().filter(|pose| self.indices.binary_search(pose).is_err());
            match unused.max_by(|&&a, &&b| self.novelty[a].total_cmp(&self.novelty[b])) {
                Some(&pose) => self.add(pose),
                None => return,
            }
        }
    }

    fn add(&mut self, pose: usize) {
        self.indices.insert(self.indices.partition_point(|&key| key < pose), pose);
        for (novelty, axes) in self.novelty.iter_mut().zip(&self.joint_axes) {
            let pairs = axes.iter().zip(&self.joint_axes[pose]);
            *novelty = novelty.min(pairs.map(|(a, b)| a.distance_squared(*b)).sum());
        }
    }
}
