//! A whole check in one call.

use super::{Checker, Options, Parts, Report, Scope, Sweep};
use crate::outfit::Outfit;
use crate::{Progress, Result};

/// Checks an outfit at rest and in every frame of every clip of its body. Each level of detail is
/// checked by itself, and the verdict covers them all; [`Outfit::at_level`] picks one.
///
/// Fails if there is nothing to check: no piece is worn, or one is nowhere near the body.
pub fn check(outfit: &Outfit, options: &Options, progress: &Progress) -> Result<Report> {
    check_in_scope(outfit, options, Scope::default(), progress)
}

/// A quicker [`check`], in whose report only the figures and the verdict of the pieces at these indices
/// need be right.
pub(crate) fn check_pieces(
    outfit: &Outfit,
    options: &Options,
    pieces: &[usize],
    progress: &Progress,
) -> Result<Report> {
    check_in_scope(outfit, options, Scope::of_pieces(pieces), progress)
}

/// A check of only the pieces against each other, which leaves the skin out and so is far quicker.
pub(crate) fn check_layers(
    outfit: &Outfit,
    options: &Options,
    progress: &Progress,
) -> Result<Report> {
    let parts = Parts { layers: true, area: true, ..Parts::NONE };
    let scope = Scope { leaves_skin_out: true, ..Scope::default() };
    check_in_scope(outfit, &Options { parts, ..options.clone() }, scope, progress)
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
    let mut reports = Vec::new();
    for level in outfit.each_level() {
        let checker = Checker::with_scope(&level, options, scope.clone())?;
        checker.require_all_on_body()?;
        reports.push(checker.report(&checker.sweep_all(progress)?));
    }
    Ok(Report::of_levels(reports))
}

impl Checker {
    /// Fails for the first piece that is nowhere near the body.
    pub(crate) fn require_all_on_body(&self) -> Result<()> {
        (0..self.outfit().pieces().len()).find_map(|piece| self.stray(piece)).map_or(Ok(()), Err)
    }
}

/// One level of detail, checked.
pub(crate) struct CheckedLevel {
    pub checker: Checker,
    pub sweeps: Vec<Sweep>,
    pub report: Report,
}

/// Checks each of an outfit's levels, or only the outfit if it has none. A piece that is nowhere near
/// the body fails here, and is no error.
pub(crate) fn check_each_level(
    outfit: &Outfit,
    options: &Options,
    progress: &Progress,
) -> Result<Vec<CheckedLevel>> {
    let check = |level: &Outfit| {
        let checker = Checker::new(level, options)?;
        let sweeps = checker.sweep_all(progress)?;
        let report = checker.report(&sweeps);
        Ok(CheckedLevel { checker, sweeps, report })
    };
    outfit.each_level().iter().map(check).collect()
}
