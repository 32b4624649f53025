//! Linear blend skinning.

use glam::Affine3A;

use super::{Pose, Skeleton, Weights};

/// A bone, as one mesh is bound to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    /// The bone's index in the skeleton.
    pub bone: usize,
    /// The inverse bind matrix.
    pub bone_from_mesh: Affine3A,
}

/// How a skeleton moves a list of vertices. A rigid mesh has one joint, its own node.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skin {
    /// The bones that the vertices are bound to.
    pub joints: Vec<Joint>,
    /// For each vertex, its weights over `joints`. No vertex is without one.
    pub weights: Vec<Weights>,
}

impl Skin {
    /// A skin for this many `vertices`, which are in the space of `bone` and move rigidly with it.
    pub fn rigid(bone: usize, vertices: usize) -> Self {
        Self {
            joints: vec![Joint { bone, bone_from_mesh: Affine3A::IDENTITY }],
            weights: vec![Weights::only(0); vertices],
        }
    }

    /// A skin for vertices that are in the skeleton's world at rest, given each one's weights over
    /// the skeleton's bones. The joints are the skeleton's own and any other bone that carries
    /// weight.
    pub fn at_rest(skeleton: &Skeleton, bone_weights: &[Weights]) -> Self {
        let mut listed: Vec<bool> = skeleton.bones().iter().map(|bone| bone.is_joint).collect();
        for (bone, _) in bone_weights.iter().flat_map(Weights::iter) {
            listed[bone] = true;
        }
        let mut joint_of_bone = vec![0; listed.len()];
        let mut joints = Vec::new();
        for bone in (0..listed.len()).filter(|&bone| listed[bone]) {
            joint_of_bone[bone] = joints.len();
            let bone_from_mesh = skeleton.rest().world_from_bone[bone].inverse();
            joints.push(Joint { bone, bone_from_mesh });
        }
        let renumber = |weights: &Weights| weights.renumbered(|bone| joint_of_bone[bone]);
        Self { joints, weights: bone_weights.iter().map(renumber).collect() }
    }

    /// A vertex's weights over the skeleton's bones.
    pub fn bone_weights(&self, vertex: usize) -> Weights {
        self.weights[vertex].renumbered(|joint| self.joints[joint].bone)
    }

    /// Each joint's matrix from the mesh's space to the posed world.
    pub fn palette<'a>(&'a self, pose: &'a Pose) -> impl Iterator<Item = Affine3A> + 'a {
        self.joints.iter().map(|joint| pose.world_from_bone[joint.bone] * joint.bone_from_mesh)
    }

    /// The matrix that takes one vertex to the posed world, given the [`palette`](Self::palette).
    pub(crate) fn world_from_vertex(&self, palette: &[Affine3A], vertex: usize) -> Affine3A {
        self.weights[vertex].blend(|joint| palette[joint])
    }
}
