//! The slow results of evaluating documents, each under a hash of all that it was made from.

use std::sync::Arc;

use crate::Result;
use crate::assemble::{LoadedBody, Memo, PreparedMesh};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::{Brushwork, PieceFit, SourceMap};
use crate::outfit::{Model, Outfit, Piece, Place, Scalp};
use crate::wardrobe::MadeFile;

/// How many results of each kind are kept once they are out of use. Bodies hold their clips and are
/// quick to make. Fits take seconds, so enough are kept to undo through a long sitting.
const IDLE_BODIES: usize = 4;
const IDLE_PIECES: usize = 48;
const IDLE_FITS: usize = 100;
/// Each dab makes another piece, in a few milliseconds.
const IDLE_DABS: usize = 8;

/// Shared by the window and all its jobs.
#[derive(Default)]
pub(crate) struct Cache {
    pub(super) bodies: Memo<Arc<CachedBody>>,
    pub(super) scalps: Memo<Arc<Scalp>>,
    /// Bodies with their head and dye, and whole outfits.
    pub(super) outfits: Memo<Arc<Outfit>>,
    /// Brought meshes, both as located and as finished.
    pub(super) meshes: Memo<PreparedMesh>,
    /// Grown pieces and hair.
    pub(super) grown: Memo<Piece>,
    pub(super) places: Memo<Vec<Place>>,
    /// The result of each fit of loose pieces. A failure is kept too, or it would be tried for ever.
    pub(super) fits: Memo<Result<Vec<Arc<FittedPiece>>>>,
    /// What a wardrobe's build would write, by the file's `inputs_hash`.
    pub(super) made_files: Memo<Result<MadeFile>>,
    /// A wardrobe's fitted files, read.
    pub(super) built: Memo<Arc<FittedPiece>>,
    /// The fit that each piece wore last, wherever its sliders were. It stands in while a new one is made.
    pub(super) last_fits: Memo<Arc<FittedPiece>>,
    /// Fits that have been moved with their pieces' sliders; none for one that could not be.
    pub(super) slid_fits: Memo<Option<Arc<FittedPiece>>>,
    /// Pieces with their pins, and with their other strokes.
    pub(super) brushed: Memo<Piece>,
    /// Pieces with some of their strokes, to which the next is added.
    pub(super) brushwork: Memo<Arc<Brushwork>>,
    /// Whether each brought piece can be rolled.
    pub(super) rollable: Memo<bool>,
    pub(super) source_maps: Memo<SourceMap>,
}

/// A body, and what else came of reading its files.
pub(super) struct CachedBody {
    pub loaded: Arc<LoadedBody>,
    /// The meshes of a dressed file that are not skin.
    pub parts: Vec<Arc<Model>>,
    /// Why each clip file that gave no clip gave none.
    pub unbound_clips: Vec<crate::Error>,
}

/// One piece, fitted.
#[derive(Debug)]
pub(crate) struct FittedPiece {
    /// Names the result: equal keys mean the same piece.
    pub key: ContentHash,
    pub piece: Piece,
    /// The piece that was fitted.
    pub unfitted: Piece,
    pub summary: PieceFit,
    /// The file that a wardrobe's build has written for the piece, or would write.
    pub file: Option<Arc<[u8]>>,
}

impl Cache {
    /// One level of detail of the outfit that has this key, and the level's own key.
    pub fn outfit_at_level(
        &self,
        outfit: &Outfit,
        key: ContentHash,
        level: u8,
    ) -> Result<(Arc<Outfit>, ContentHash)> {
        let key = Fingerprint::new("level").field("of", key).field("level", level).finish();
        Ok((self.outfits.get_or_make(key, || Ok(Arc::new(outfit.at_level(level))))?, key))
    }

    /// Forgets old results. Whatever was used since the last call is kept.
    pub fn trim(&self) {
        self.bodies.trim_idle(IDLE_BODIES);
        self.scalps.trim_idle(IDLE_BODIES);
        self.outfits.trim_idle(IDLE_BODIES);
        self.meshes.trim_idle(IDLE_PIECES);
        self.grown.trim_idle(IDLE_PIECES);
        self.places.trim_idle(IDLE_PIECES);
        self.built.trim_idle(IDLE_PIECES);
        self.last_fits.trim_idle(IDLE_PIECES);
        self.slid_fits.trim_idle(IDLE_PIECES);
        self.brushed.trim_idle(IDLE_DABS);
        self.brushwork.trim_idle(IDLE_DABS);
        self.rollable.trim_idle(IDLE_PIECES);
        self.source_maps.trim_idle(IDLE_PIECES);
        self.fits.trim_idle(IDLE_FITS);
        self.made_files.trim_idle(IDLE_FITS);
    }
}
