//! One report from the checks of an outfit's levels of detail.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{ClipReport, PieceReport, Report, Spot};

impl Report {
    /// The report on a whole outfit, from those of its levels, finest first. There is at least one,
    /// and an outfit with no levels has only its own.
    pub(crate) fn of_levels(mut levels: Vec<Self>) -> Self {
        if levels.len() == 1 {
            return levels.remove(0);
        }
        let mut whole = worst(levels.iter(), |level| (level.passed, &level.clips)).clone();
        for (index, piece) in whole.pieces.iter_mut().enumerate() {
            let of_levels = levels.iter().map(|level| &level.pieces[index]);
            let verdict = of_levels.clone().map(|piece| piece.verdict).max().unwrap_or_default();
            *piece = worst(of_levels, |piece: &PieceReport| (piece.passed, &piece.clips)).clone();
            piece.verdict = verdict;
        }
        for level in &levels {
            whole.verdict = whole.verdict.max(level.verdict);
            let others: Vec<String> = level
                .concerns
                .iter()
                .filter(|concern| !whole.concerns.contains(concern))
                .cloned()
                .collect();
            whole.concerns.extend(others);
        }

        // Surfaces that are the same at two levels have the same spots at both.
        whole.spots = levels.iter().flat_map(|level| level.spots.clone()).collect();
        whole.spots.sort_by(Spot::order);
        let mut seen = FxHashSet::default();
        whole.spots.retain(|spot| seen.insert(spot.id.clone()));

        let warnings: Vec<_> =
            levels.iter().flat_map(|level| level.warning_details.clone()).collect();
        whole.prepend_warnings(&warnings);
        Self { levels, ..whole }
    }

    /// The report on each level that was checked, which is this one unless there were several.
    pub(crate) fn each_level(&self) -> &[Self] {
        if self.levels.is_empty() { std::slice::from_ref(self) } else { &self.levels }
    }

    /// The levels at which the piece at an index fails or, with none, at which any does.
    pub(crate) fn failing_levels(&self, piece: Option<usize>) -> Vec<u8> {
        let fails = |level: &&Self| !piece.map_or(level.passed, |index| level.pieces[index].passed);
        self.each_level().iter().filter(fails).filter_map(|level| level.lod).collect()
    }
}

/// Of some levels, the failing one with the deepest fault or, if all pass, the finest. Depth is
/// compared and not the count, which falls with the number of points.
fn worst<'a, T>(
    levels: impl Iterator<Item = &'a T>,
    verdict: impl Fn(&'a T) -> (bool, &'a Vec<ClipReport>),
) -> &'a T {
    let rank = |level: &&'a T| {
        let (passed, clips) = verdict(level);
        let judged = clips.iter().filter(|clip| !passed && !clip.excused);
        // Depths are never negative, so their bits sort as they do.
        (passed, Reverse(judged.map(|clip| clip.worst_mm.to_bits()).max()))
    };
    levels.min_by_key(rank).expect("an outfit is checked at one level or more")
}
