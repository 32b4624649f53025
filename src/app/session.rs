//! How the open review stands to what is on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::fingerprint::ContentHash;
use crate::formats::{hash_files, stem};
use crate::review::{Document, PieceId, SavedReview, Unsaved};

#[derive(Clone, Default)]
pub(super) struct Session {
    /// The review's own file, once it has one.
    pub file: Option<ReviewFile>,
    /// What closing the window would not lose: the review as its file has it or, with no file, as it
    /// began, with each piece that was saved as a GLB.
    pub saved: Document,
    /// The shapes that the file records for its fits.
    pub saved_shapes: BTreeMap<PieceId, String>,
}

#[derive(Clone)]
pub(super) struct ReviewFile {
    pub path: PathBuf,
    /// The hash of its bytes when it was last read or written here.
    pub hash: ContentHash,
}

impl ReviewFile {
    pub fn as_it_is_now(path: &Path) -> Self {
        Self { path: path.to_owned(), hash: hash_files(&[path.to_owned()]) }
    }

    /// Whether someone else has written it since. One that was deleted is simply written again.
    pub fn has_changed(&self) -> bool {
        self.path.exists() && Self::as_it_is_now(&self.path).hash != self.hash
    }
}

impl Session {
    /// A session with no file, in which `document` is nothing to lose.
    pub fn starting_from(document: &Document) -> Self {
        Self { saved: document.clone(), ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = ReviewFile::as_it_is_now(path);
        Ok(Self::of_saved(file, SavedReview::read(path)?))
    }

    pub fn of_saved(file: ReviewFile, review: SavedReview) -> Self {
        Self { file: Some(file), saved: review.document, saved_shapes: review.shapes }
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    pub fn unsaved(&self, document: &Document) -> Vec<Unsaved> {
        document.unsaved_since(&self.saved, self.file.is_some())
    }

    /// Notes that a piece was written as a GLB, as `document` had it. With no review file that is all
    /// the saving that it needs.
    pub fn note_exported(&mut self, piece: &PieceId, document: &Document) {
        if self.file.is_none() {
            self.saved.settings.insert(piece.clone(), document.settings_of(piece));
            self.saved.fits.extend(document.on_body(piece).zip(document.fit_of(piece).cloned()));
        }
    }

    /// The window's title, which has a star while anything is unsaved.
    pub fn title(&self, document: &Document) -> String {
        let star = if self.unsaved(document).is_empty() { "" } else { " *" };
        match self.path().map(stem).or(document.body.as_ref().map(|body| body.name())) {
            Some(name) => format!("{name}{star} - Muslin"),
            None => "Muslin".to_owned(),
        }
    }
}
