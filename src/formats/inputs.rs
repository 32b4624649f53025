//! The loose files of one review, as a program names them. `review/loose.rs` loads them.

use std::path::PathBuf;

use super::Unit;
use crate::outfit::Outfit;

/// The files of one review.
///
/// ```no_run
/// let mut inputs = muslin::formats::Inputs::new("body.glb");
/// inputs.pieces.push("vest.glb".into());
/// inputs.clip_files.push("walk.glb".into());
/// let outfit = inputs.load()?.outfit;
/// # Ok::<(), muslin::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Inputs {
    /// The body's file. With no pieces it is taken to be dressed, and is split.
    pub body: PathBuf,
    /// The pieces' files. One that holds only clips, or clips on a mannequin, is taken for its clips.
    pub pieces: Vec<PathBuf>,
    /// Files whose clips are added to the body's own.
    pub clip_files: Vec<PathBuf>,
    /// Keeps only the clips that match one of these, in any case, with `*` and `?`.
    pub clip_patterns: Vec<String>,
    /// Which meshes or materials of a dressed body are skin, and which of a piece's materials are.
    pub skin: Option<String>,
    /// The unit of the body and pieces, if not metres.
    pub unit: Option<Unit>,
}

/// An outfit, and what the user should know about its files.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The body, wearing every piece.
    pub outfit: Outfit,
    /// Each names its file.
    pub warnings: Vec<String>,
    /// Every file that was read, with the buffers and pictures they name.
    pub files: Vec<PathBuf>,
}

impl Inputs {
    /// Only a body, so far.
    pub fn new(body: impl Into<PathBuf>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }
}
