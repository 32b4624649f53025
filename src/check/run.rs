//! A whole check in one call.

use super::{Checker, Options, Report, Scope};
use crate::outfit::Outfit;
use crate::{Progress, Result};

/// Checks an outfit at rest and in every frame of every clip of its body.
///
/// Fails if there is nothing to check: no piece is worn, or one is nowhere near the body.
pub fn check(outfit: &Outfit, options: &Options, progress: &Progress) -> Result<Report> {
    check_in_scope(outfit, options, Scope::default(), progress)
}

/// A quicker [`check`], in whose report only the figures and the verdict of the piece at this index
/// need be right.
pub(crate) fn check_piece(
    outfit: &Outfit,
    options: &Options,
    piece: usize,
    progress: &Progress,
) -> Result<Report> {
    check_in_scope(outfit, options, Scope::of_pieces(&[piece]), progress)
}

fn check_in_scope(
    outfit: &Outfit,
    options: &Options,
    scope: Scope,
    progress: &Progress,
) -> Result<Report> {
    if outfit.pieces().is_empty() {
        return Err(outfit.body().model().error("wears nothing, so there is nothing to check"));
    }
    let checker = Checker::with_scope(outfit, options, scope)?;
    if let Some(stray) = (0..outfit.pieces().len()).find_map(|piece| checker.stray(piece)) {
        return Err(stray);
    }
    Ok(checker.report(&checker.sweep_all(progress)?))
}
