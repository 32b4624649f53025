//! What the window may say of an outfit or a piece, given how far its jobs have got.

use super::State;
use crate::app::inspector::CheckResults;
use crate::app::view::Side;
use crate::check::{Report, Verdict};
use crate::findings::{counted, verdict_of};
use crate::review::PieceId;

/// What is known of a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::app) enum Standing {
    Passes,
    /// It passes, with things to look at.
    NeedsLook,
    Fails,
    /// The jobs that will tell have not ended.
    Unknown,
    /// No job will tell: the check was stopped, or part of the outfit could not be made.
    Unchecked,
}

impl From<Verdict> for Standing {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Green => Self::Passes,
            Verdict::Amber => Self::NeedsLook,
            Verdict::Red => Self::Fails,
        }
    }
}

/// What has been checked so far.
struct Evidence<'a> {
    report: &'a Report,
    is_complete: bool,
}

impl State {
    /// The check's results, if they are of exactly what the document says now, fits and all.
    pub(super) fn trusted_results(&self, side: Side) -> Option<&CheckResults> {
        let is_settled = self.evaluator.is_settled() && self.shown()?.document == *self.document();
        self.inspector(side).current().filter(|_| is_settled)
    }

    /// The report that a verdict rests on, and whether it covers all that a pass takes. For an outfit
    /// with levels of detail that is every level, though the outfit before its fits is judged only at
    /// the level on show.
    fn trusted_report(&self, side: Side) -> Option<Evidence<'_>> {
        let results = self.trusted_results(side)?;
        let has_levels = side == Side::After && !self.shown()?.levels.is_empty();
        Some(match self.levels_check.report().filter(|_| has_levels) {
            Some(Ok(report)) => Evidence { report, is_complete: true },
            _ => Evidence {
                report: &results.report,
                is_complete: results.is_complete() && !has_levels,
            },
        })
    }

    /// The verdict on the whole outfit, and the words for it. None if nothing is worn.
    pub fn verdict(&self, side: Side) -> Option<(Standing, String)> {
        let evaluated = &self.shown()?.evaluated;
        if evaluated.worn.is_empty() {
            return None;
        }
        let failures = evaluated.failures.len();
        Some(match self.trusted_report(side) {
            // One bad frame is enough to fail, and passing takes every clip.
            Some(results) if !results.report.passed => {
                (Standing::Fails, verdict_of(results.report))
            }
            _ if failures > 0 && self.evaluator.is_settled() => (
                Standing::Unchecked,
                format!("No verdict: {} in the outfit", counted(failures, "error")),
            ),
            Some(results) if results.is_complete => {
                (results.report.verdict.into(), verdict_of(results.report))
            }
            _ if self.inspector(side).is_stopped()
                || matches!(self.levels_check.report(), Some(Err(_))) =>
            {
                (Standing::Unchecked, "Not fully checked; F5 checks again".into())
            }
            _ => (Standing::Unknown, "No verdict yet".into()),
        })
    }

    /// The verdict on one piece.
    pub fn standing(&self, piece: &PieceId) -> Standing {
        let Some(evaluated) = self.shown().map(|shown| &shown.evaluated) else {
            return Standing::Unknown;
        };
        let has_failed =
            evaluated.failures.iter().any(|failure| failure.piece.as_ref() == Some(piece));
        let index = evaluated.pieces.iter().position(|worn| worn.id == *piece);
        match self.trusted_report(Side::After).zip(index) {
            Some((results, index)) if !results.report.pieces[index].passed => Standing::Fails,
            _ if has_failed => Standing::Unchecked,
            Some((results, index)) if results.is_complete => {
                results.report.pieces[index].verdict.into()
            }
            _ => Standing::Unknown,
        }
    }
}
