//! From a document to the outfit that it describes.
//!
//! [`evaluate`] loads the body, prepares each piece, and puts on each the fit that the document asks
//! for. It never runs a fit, which takes seconds. Where one is not in the cache, it goes on without
//! and returns the first such as a [`PendingFit`]. The caller runs that and evaluates again, until
//! nothing is pending. The window does so a step at a time, and shows each step;
//! [`evaluate_with_fits`] does it all at once.

mod body;
mod dressing;
mod evaluated;
mod fits;
mod pieces;
mod strokes;
mod worn;

use std::sync::Arc;

use super::{Assets, Cache, Document, PieceId};
use crate::{Progress, Result};
use body::MadeBody;
use dressing::{Dresser, unique_names, worn_pieces};
pub(crate) use evaluated::Evaluated;
pub(crate) use fits::PendingFit;
pub(crate) use worn::{WornKind, WornPiece};

/// Fails only if there is no body or it cannot be loaded. A piece that cannot be made is among the
/// result's failures.
pub(crate) fn evaluate(
    document: &Document,
    assets: &Assets,
    cache: &Cache,
    progress: &Progress,
) -> Result<Evaluated> {
    let mut dresser = Dresser::new(assets, cache, progress);
    for fit in document.fits_in_use() {
        dresser.replay(&fit);
    }
    let dressing = dresser.dress(document)?;
    progress.advance(0)?;
    Evaluated::new(document, assets, cache, dressing, dresser.into_pending().map(Arc::new))
}

/// As [`evaluate`], but runs every fit that is pending.
pub(crate) fn evaluate_with_fits(
    document: &Document,
    assets: &Assets,
    cache: &Cache,
    progress: &Progress,
) -> Result<Evaluated> {
    loop {
        let evaluated = evaluate(document, assets, cache, progress)?;
        match &evaluated.pending {
            Some(fit) => fit.run(cache, progress)?,
            None => return Ok(evaluated),
        }
    }
}

/// Each piece that a document wears, with its name in the outfit. Only the body is made for this.
pub(super) fn worn_names(
    document: &Document,
    assets: &Assets,
    cache: &Cache,
) -> Result<Vec<(PieceId, String)>> {
    let worn = worn_pieces(document, &MadeBody::new(document, assets, cache)?);
    let names = unique_names(&worn);
    Ok(worn.into_iter().zip(names).collect())
}
