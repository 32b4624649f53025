//! How well a piece does by the whole verdict, so that two fits of it can be compared.

use crate::check::{self, Verdict};
use crate::outfit::Outfit;
use crate::{Progress, Result};

/// Less is better, and each field outranks those after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing {
    pub verdict: Verdict,
    /// The faults that are drawn, in the clips that count. They only tell two failures apart.
    faults: u64,
}

/// The standing of each of the listed pieces.
pub(super) fn standings(
    outfit: &Outfit,
    pieces: &[usize],
    rule: &check::Options,
    progress: &Progress,
) -> Result<Vec<Standing>> {
    let report = check::check_pieces(outfit, rule, pieces, &progress.quiet())?;
    let standing = |&index: &usize| {
        let piece = &report.pieces[index];
        let clips = piece.clips.iter().filter(|clip| !clip.excused && !piece.passed);
        let faults =
            clips.map(|clip| if piece.judged_masked { clip.masked_faults } else { clip.faults });
        Standing { verdict: piece.verdict, faults: faults.sum() }
    };
    Ok(pieces.iter().map(standing).collect())
}
