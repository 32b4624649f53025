//! The arguments that name a body, its pieces and its clips.

use std::path::PathBuf;

use super::console;
use crate::Result;
use crate::formats::{Inputs, Loaded, Unit};
use crate::outfit::Outfit;

/// Clips and units: what any command that takes a body also takes.
#[derive(clap::Args)]
pub(super) struct ClipArgs {
    /// Add the clips in this file, bound by bone name (repeatable)
    #[arg(long = "clip-file", value_name = "FILE")]
    pub clip_files: Vec<PathBuf>,
    /// Use only the clips that match, such as "*walk*" (repeatable)
    #[arg(long = "clip", value_name = "PATTERN")]
    pub clip_patterns: Vec<String>,
    /// The files' unit: m, dm, cm, mm, in or ft [default: m]
    #[arg(long, value_name = "UNIT")]
    pub unit: Option<Unit>,
}

impl ClipArgs {
    pub fn inputs(&self, body: impl Into<PathBuf>) -> Inputs {
        Inputs {
            clip_files: self.clip_files.clone(),
            clip_patterns: self.clip_patterns.clone(),
            unit: self.unit,
            ..Inputs::new(body)
        }
    }

    /// The bare body with its clips, every mesh of its file being skin. Prints any warnings.
    pub fn load_body(&self, body: impl Into<PathBuf>) -> Result<Outfit> {
        self.inputs(body).load_unsplit().map(|loaded| warned(loaded).outfit)
    }
}

/// A body and what it wears.
#[derive(clap::Args)]
pub(super) struct OutfitArgs {
    /// The body (.glb, .gltf, .vrm); alone, a dressed character to take apart
    #[arg(value_name = "BODY")]
    pub body: PathBuf,
    /// The pieces, all worn together (.glb, .gltf, .vrm, .obj)
    #[arg(value_name = "PIECE")]
    pub pieces: Vec<PathBuf>,
    #[command(flatten)]
    pub clips: ClipArgs,
    /// The meshes or materials that are skin, such as "Body,Eye*" [default: guessed]
    #[arg(long, value_name = "PATTERN")]
    pub skin: Option<String>,
}

impl OutfitArgs {
    pub fn inputs(&self) -> Inputs {
        let (pieces, skin) = (self.pieces.clone(), self.skin.clone());
        Inputs { pieces, skin, ..self.clips.inputs(&self.body) }
    }

    /// Prints any warnings.
    pub fn load(&self) -> Result<Loaded> {
        self.inputs().load().map(warned)
    }
}

fn warned(loaded: Loaded) -> Loaded {
    console::warn(&loaded.warnings);
    loaded
}
