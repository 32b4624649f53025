//! How a review names its bodies, its pieces and the roles of its files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::formats::stem;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BodyId {
    File(PathBuf),
    /// One of the open wardrobe's bodies, by name.
    Stored(String),
    /// One of the demo's bodies, by name.
    Demo(String),
}

impl BodyId {
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => stem(path),
            Self::Stored(name) | Self::Demo(name) => name.clone(),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Stored(_) | Self::Demo(_) => None,
        }
    }
}

/// Names a piece, worn or not. Two pieces may share a name, but never an id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum PieceId {
    /// A mesh, a recipe or a hair style in a file of its own.
    File(PathBuf),
    /// A mesh of a dressed body's file.
    Part { file: PathBuf, mesh: String },
    /// One of the open wardrobe's pieces or hair styles, by name.
    Stored(String),
    /// A built-in recipe or hair style, by name.
    Kit(String),
}

impl PieceId {
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => stem(path),
            Self::Part { mesh: name, .. } | Self::Stored(name) | Self::Kit(name) => name.clone(),
        }
    }

    /// The loose file that the piece comes from.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(file) | Self::Part { file, .. } => Some(file),
            Self::Stored(_) | Self::Kit(_) => None,
        }
    }
}

/// One piece on one body, which is what a fit or an accepted spot belongs to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceOnBody {
    pub body: BodyId,
    pub piece: PieceId,
}

/// What a loose file is taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FileRole {
    Body,
    /// A body and its pieces in one file.
    Dressed,
    Piece,
    Clips,
}

impl FileRole {
    pub const ALL: [Self; 4] = [Self::Body, Self::Dressed, Self::Piece, Self::Clips];

    pub fn word(self) -> &'static str {
        match self {
            Self::Body => "body",
            Self::Dressed => "dressed",
            Self::Piece => "piece",
            Self::Clips => "clips",
        }
    }

    pub fn is_body(self) -> bool {
        matches!(self, Self::Body | Self::Dressed)
    }
}
