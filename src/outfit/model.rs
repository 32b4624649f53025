//! What one file holds, before it is known to be a body, a piece or clips.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Mesh, Wear};
use crate::Error;
use crate::geometry::Bounds;
use crate::rig::{Clip, Skeleton};

/// The document a model was read from, kept so that it can be written back whole. Only
/// [`formats`](crate::formats) looks inside.
#[derive(Debug, Clone)]
pub struct Source(pub(crate) Arc<dyn Any + Send + Sync>);

/// The contents of a file, or of something generated to be one.
#[derive(Debug, Clone, Default)]
pub struct Model {
    /// The file's stem, or the recipe's name.
    pub name: String,
    pub path: Option<PathBuf>,
    pub skeleton: Skeleton,
    pub meshes: Vec<Mesh>,
    pub clips: Vec<Clip>,
    /// How it is worn. The default for a file that Muslin did not write.
    pub wear: Wear,
    /// What was wrong but could be worked round, such as a missing texture.
    pub warnings: Vec<String>,
    pub source: Option<Source>,
}

impl Model {
    pub fn triangle_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.triangles.len()).sum()
    }

    /// The box round every mesh in the world at rest.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes.iter().flat_map(|mesh| mesh.skinned(self.skeleton.rest())))
    }

    /// An error that names this model's file.
    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(self.path.clone().unwrap_or_else(|| PathBuf::from(&self.name)), cause)
    }
}
