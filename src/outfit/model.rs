//! What one file holds, before it is known to be a body, a piece or clips.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Mesh, Wear};
use crate::geometry::Bounds;
use crate::rig::{BoneMap, Clip, Skeleton, Weights, resolve_bone_map};
use crate::warning::{Warning, WarningKind};
use crate::{Error, Result};

/// The document a model was read from, kept so that it can be written back whole. Only
/// [`formats`](crate::formats) looks inside.
#[derive(Debug, Clone)]
pub struct Source {
    pub(crate) document: Arc<dyn Any + Send + Sync>,
    /// What the file stores beside each clip that has extras, by the clip's name.
    pub(crate) clip_extras: Arc<BTreeMap<String, serde_json::Value>>,
}

/// The contents of a file, or of something generated to be one.
#[derive(Debug, Clone, Default)]
pub struct Model {
    /// The file's stem, or the recipe's name.
    pub name: String,
    /// The file that the model was read from, if any.
    pub path: Option<PathBuf>,
    /// Every node of the file, and its morph slots.
    pub skeleton: Skeleton,
    /// The meshes, bound to `skeleton`.
    pub meshes: Vec<Mesh>,
    /// The animations of `skeleton`.
    pub clips: Vec<Clip>,
    /// How the model is worn. A file that Muslin did not write has the default.
    pub wear: Wear,
    /// What was wrong but could be worked round, such as a missing texture.
    pub warnings: Vec<String>,
    /// The document that the model was read from, if any.
    pub source: Option<Source>,
}

impl Model {
    /// The number of triangles in all the meshes.
    pub fn triangle_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.triangles.len()).sum()
    }

    /// What the model's file stores beside one of its clips.
    pub(crate) fn extras_of_clip(&self, name: &str) -> Option<&serde_json::Value> {
        self.source.as_ref()?.clip_extras.get(name)
    }

    /// Fails on the first mesh that could not be posed on the model's skeleton, and says why.
    pub(super) fn validate_meshes(&self) -> Result<()> {
        let slot_count = self.skeleton.morphs().len();
        for mesh in &self.meshes {
            let mut slots = mesh.morphs.iter().filter_map(|morph| morph.slot);
            let slot_defect =
                slots.any(|slot| slot >= slot_count).then_some("a morph slot is out of range");
            if let Some(defect) = mesh.defect(&self.skeleton).or(slot_defect) {
                return Err(self.error(format!("mesh \"{}\" cannot be used: {defect}", mesh.name)));
            }
        }
        Ok(())
    }

    /// For each bone, whether any vertex has weight on it.
    pub(crate) fn weighted_bones(&self) -> Vec<bool> {
        let mut weighted = vec![false; self.skeleton.bones().len()];
        for skin in self.meshes.iter().map(|mesh| &mesh.skin) {
            for (joint, _) in skin.weights.iter().flat_map(Weights::iter) {
                weighted[skin.joints[joint].bone] = true;
            }
        }
        weighted
    }

    /// Says which of the model's bones have some of a humanoid's roles. Fails on an unknown role or bone.
    pub(crate) fn set_bone_map(&mut self, map: &BoneMap) -> Result<()> {
        let roles = resolve_bone_map(&self.skeleton, map).map_err(|cause| self.error(cause))?;
        self.skeleton.declare_roles(roles);
        Ok(())
    }

    /// The box round every mesh in the world at rest.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes.iter().flat_map(|mesh| mesh.skinned(self.skeleton.rest())))
    }

    /// An error that names this model's file.
    pub(crate) fn error(&self, cause: impl Display) -> Error {
        Error::file(self.file_or_name(), cause)
    }

    /// A warning that names this model's file.
    pub(crate) fn warning(&self, kind: WarningKind, message: impl Display) -> Warning {
        Warning::about(kind, self.file_or_name(), message)
    }

    /// The public [`warnings`](Self::warnings), typed. Each of those starts with the file's name.
    pub(crate) fn file_warnings(&self) -> impl Iterator<Item = Warning> {
        let prefix = format!("{}: ", self.file_or_name().display());
        self.warnings.iter().map(move |line| match line.strip_prefix(&prefix) {
            Some(message) => self.warning(WarningKind::File, message),
            None => Warning::new(WarningKind::File, line),
        })
    }

    fn file_or_name(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(&self.name))
    }
}
