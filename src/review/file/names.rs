//! How a review's file spells paths, bodies and pieces.

use std::path::{Path, PathBuf};

use crate::formats::{from_stored, is_model_path, to_stored};
use crate::review::ids::{BodyId, PieceId};

const DEMO: &str = "demo:";
const KIT: &str = "kit:";
const WARDROBE: &str = "wardrobe:";

/// Spells things for one review, whose paths are relative to its folder.
pub(super) struct Names {
    folder: PathBuf,
}

impl Names {
    pub fn beside(review: &Path) -> Self {
        Self { folder: review.with_file_name("") }
    }

    pub fn path(&self, path: &Path) -> String {
        let text = to_stored(path, &self.folder);
        // A file can itself be called "kit:shirt".
        let looks_built_in = [DEMO, KIT, WARDROBE].iter().any(|prefix| text.starts_with(prefix));
        if looks_built_in { format!("./{text}") } else { text }
    }

    pub fn parse_path(&self, text: &str) -> PathBuf {
        from_stored(text, &self.folder)
    }

    pub fn body(&self, body: &BodyId) -> String {
        match body {
            BodyId::File(path) => self.path(path),
            BodyId::Stored(name) => format!("{WARDROBE}{name}"),
            BodyId::Demo(name) => format!("{DEMO}{name}"),
        }
    }

    pub fn parse_body(&self, text: &str) -> BodyId {
        if let Some(name) = text.strip_prefix(WARDROBE) {
            BodyId::Stored(name.to_owned())
        } else if let Some(name) = text.strip_prefix(DEMO) {
            BodyId::Demo(name.to_owned())
        } else {
            BodyId::File(self.parse_path(text))
        }
    }

    pub fn piece(&self, piece: &PieceId) -> String {
        match piece {
            PieceId::File(path) => self.path(path),
            PieceId::Part { file, mesh } => format!("{}#{mesh}", self.path(file)),
            PieceId::Stored(name) => format!("{WARDROBE}{name}"),
            PieceId::Kit(name) => format!("{KIT}{name}"),
        }
    }

    pub fn parse_piece(&self, text: &str) -> PieceId {
        // Files and meshes may have a `#` in their names, so the one that counts follows a model's
        // extension.
        let mut marks = text.match_indices('#').map(|(at, _)| at);
        if let Some(name) = text.strip_prefix(WARDROBE) {
            PieceId::Stored(name.to_owned())
        } else if let Some(name) = text.strip_prefix(KIT) {
            PieceId::Kit(name.to_owned())
        } else if let Some(at) = marks.find(|&at| is_model_path(Path::new(&text[..at]))) {
            PieceId::Part { file: self.parse_path(&text[..at]), mesh: text[at + 1..].to_owned() }
        } else {
            PieceId::File(self.parse_path(text))
        }
    }
}
