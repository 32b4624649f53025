//! A fit that an evaluation needs and the cache lacks.

use std::sync::Arc;

use crate::assemble::{LoadedBody, PieceKind, fit_pieces, measure_movement};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::outfit::{Outfit, Piece};
use crate::review::Cache;
use crate::review::cache::FittedPiece;
use crate::wardrobe::MakeRequest;
use crate::{Error, Progress, Result, fit};

/// One fit, with all that it takes. Its result goes into the cache.
pub(crate) struct PendingFit {
    /// The hash of its inputs. A change to the document that leaves this the same, such as an
    /// accepted spot, need not stop the fit.
    pub key: ContentHash,
    pub(super) work: FitWork,
}

pub(super) enum FitWork {
    /// Fitting some loose pieces together. `unfitted` has each of them as it is with no fit.
    Pieces {
        outfit: Box<Outfit>,
        indices: Vec<usize>,
        unfitted: Vec<Piece>,
        kind: PieceKind,
        options: Box<fit::Options>,
    },
    /// Making one file as a wardrobe's build would.
    Build { request: Box<MakeRequest>, body: Arc<LoadedBody> },
}

impl PendingFit {
    /// Fails only if it is cancelled. Any other error is the fit's result, and is cached as that.
    pub fn run(&self, cache: &Cache, progress: &Progress) -> Result<()> {
        match &self.work {
            FitWork::Pieces { outfit, indices, unfitted, kind, options } => {
                let result = fit_pieces(outfit, indices, *kind, options, progress);
                progress.advance(0)?;
                let split = |(outfit, fits)| self.split(&outfit, fits, unfitted, *kind);
                cache.fits.insert(self.key, result.map(split));
            }
            FitWork::Build { request, body } => {
                let result = request.run(body, progress);
                progress.advance(0)?;
                cache.made_files.insert(self.key, result);
            }
        }
        Ok(())
    }

    /// Records an error as the fit's result, for one that stopped without giving any.
    pub fn fail(&self, cache: &Cache, error: Error) {
        match self.work {
            FitWork::Pieces { .. } => cache.fits.insert(self.key, Err(error)),
            FitWork::Build { .. } => cache.made_files.insert(self.key, Err(error)),
        }
    }

    fn split(
        &self,
        outfit: &Outfit,
        summaries: Vec<fit::PieceFit>,
        unfitted: &[Piece],
        kind: PieceKind,
    ) -> Vec<Arc<FittedPiece>> {
        let fitted = |(mut summary, unfitted): (fit::PieceFit, &Piece)| {
            let key =
                Fingerprint::new("fitted").field("fit", self.key).field("index", summary.index);
            let piece = outfit.pieces()[summary.index].clone();
            // The fit only knows how far it moved the piece from the earlier one.
            if kind == PieceKind::Slid {
                let fit::PieceFit { moves_mm, mean_move_mm, most_move_mm, .. } =
                    measure_movement(outfit.body(), unfitted, &piece);
                summary = fit::PieceFit { moves_mm, mean_move_mm, most_move_mm, ..summary };
            }
            let unfitted = unfitted.clone();
            Arc::new(FittedPiece { key: key.finish(), piece, unfitted, summary, file: None })
        };
        summaries.into_iter().zip(unfitted).map(fitted).collect()
    }
}
