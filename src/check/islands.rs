//! Grouping neighbouring marks, across frames, into islands, and finding how well each can be seen.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::margins::Margin;
use super::marks::{Group, Mark, Marks};
use super::verdict::{MIN_RAGGED_CM2, seen_area_scale};
use super::visibility::Visibility;
use super::{Checker, Sweep};
use crate::outfit::Moment;

/// An island that is a speck where it is worst is also looked at in up to this many other poses.
const OTHER_POSES: usize = 3;

/// Neighbouring marked points of one group.
#[derive(Clone)]
pub(super) struct Island {
    pub group: Group,
    /// Each point with its mark.
    pub marks: Vec<(usize, Mark)>,
    /// The point that stands for the island.
    pub point: usize,
    /// Whether the island only shows in clips that fail nothing.
    pub is_excused: bool,
    /// None unless spots are measured.
    pub visibility: Option<Visibility>,
}

impl Island {
    pub fn new(group: Group, marks: Vec<(usize, Mark)>, is_excused: bool) -> Self {
        // A hem that slides beside a poke must not stand for it, however deep it is.
        let rank = |mark: &Mark| (mark.margin == Margin::Inner, mark.is_past_limit);
        let worse = |a: (usize, Mark), b: (usize, Mark)| {
            let is_worse =
                rank(&b.1).cmp(&rank(&a.1)).then(b.1.is_worse_than(&a.1).cmp(&true)).is_ge();
            if is_worse { b } else { a }
        };
        let (point, _) = marks.iter().copied().fold(marks[0], worse);
        Self { group, marks, point, is_excused, visibility: None }
    }

    /// The mark of the point that stands for the island.
    pub fn mark(&self) -> Mark {
        self.marks.iter().find(|&&(point, _)| point == self.point).unwrap_or(&self.marks[0]).1
    }

    /// Whether so little shows that nobody would find it, on a body of this scale.
    pub fn is_speck(&self, scale: f32) -> bool {
        let most = self.group.kind.max_speck_cm2() * seen_area_scale(scale);
        self.visibility.is_some_and(|seen| seen.cm2 < most)
    }

    /// Whether a reviewer would see it at once, on a body of this scale.
    pub fn is_plain(&self, scale: f32) -> bool {
        let least = match self.mark().margin {
            Margin::Inner => self.group.kind.min_plain_cm2(),
            Margin::Hem => MIN_RAGGED_CM2,
            Margin::Root | Margin::Cuff => return false,
        };
        self.visibility.is_none_or(|seen| seen.cm2 >= least * seen_area_scale(scale))
    }
}

impl Checker {
    /// The islands of some sweeps, measured if area is checked.
    pub(super) fn islands(&self, sweeps: &[&Sweep]) -> Vec<Island> {
        let mut islands = self.unmeasured_islands(sweeps);
        islands.extend((0..self.outfit.pieces().len()).filter_map(|piece| self.off_body(piece)));
        if !self.options.parts.area {
            return islands;
        }

        // Area that is within the limit is only worth a spot where no plain fault already has one.
        let is_minor =
            |island: &Island| island.group.kind.is_sampled() && !island.mark().is_past_limit;
        let (mut minor, mut major): (Vec<Island>, Vec<Island>) =
            islands.into_iter().partition(is_minor);
        self.measure_all(&mut major);
        let scale = self.outfit.body().scale();
        let mut reported = FxHashSet::default();
        for island in major.iter().filter(|island| !island.is_excused && island.is_plain(scale)) {
            let Group { piece, surface, .. } = island.group;
            reported.extend(island.marks.iter().map(|&(point, _)| (piece, surface, point)));
        }
        minor.retain(|Island { group, marks, is_excused, .. }| {
            !is_excused
                && !marks
                    .iter()
                    .any(|&(point, _)| reported.contains(&(group.piece, group.surface, point)))
        });
        self.measure_all(&mut minor);
        major.extend(minor.into_iter().filter(|island| island.is_plain(scale)));
        major
    }

    fn unmeasured_islands(&self, sweeps: &[&Sweep]) -> Vec<Island> {
        // Marks that fail nothing are kept apart, so that a deep one cannot stand for a shallower
        // one that does fail.
        let mut judged = Marks::default();
        let mut excused = Marks::default();
        for sweep in sweeps {
            let is_excused = self.is_excused(sweep.clip.into());
            for (group, point, mark) in sweep.marks.iter() {
                let only_reported = is_excused || self.only_reports(sweep.clip.into(), group.kind);
                let marks = if only_reported { &mut excused } else { &mut judged };
                marks.add(group, point, mark);
            }
        }
        let judged = judged.grouped();
        let excused = excused.grouped();

        // An excused island is left out where a judged one already points to the place.
        let mut islands = Vec::new();
        for (groups, is_excused) in [(&judged, false), (&excused, true)] {
            for (&group, marks) in
                groups.iter().filter(|(group, _)| self.scope.includes(group.piece))
            {
                let is_judged = |point: &usize| {
                    judged.get(&group).is_some_and(|marks| marks.contains_key(point))
                };
                let graph = self.outfit.surface(group.surface).graph();
                for points in graph.islands(|point| marks.contains_key(&point)) {
                    if !(is_excused && points.iter().any(is_judged)) {
                        let marked = points.into_iter().map(|point| (point, marks[&point]));
                        islands.push(Island::new(group, marked.collect(), is_excused));
                    }
                }
            }
        }
        islands
    }

    /// Gives each island its visibility. One that is a speck at its worst may be plain at another moment,
    /// and a point that is worst then stands for it.
    fn measure_all(&self, islands: &mut [Island]) {
        self.measure_at_worst(islands);
        let scale = self.outfit.body().scale();
        let mut retries = Vec::new();
        let mut owners = Vec::new();
        let is_in_doubt = |island: &Island| {
            island.is_speck(scale) && !island.is_excused && island.mark().margin == Margin::Inner
        };
        for (index, island) in islands.iter().enumerate().filter(|(_, island)| is_in_doubt(island))
        {
            let mut widest = island.marks.clone();
            widest.retain(|(_, mark)| mark.margin == Margin::Inner);
            widest.sort_by(|a, b| b.1.area_cm2.total_cmp(&a.1.area_cm2));
            let mut tried = FxHashSet::from_iter([island.mark().moment]);
            for (point, _) in
                widest.into_iter().filter(|(_, mark)| tried.insert(mark.moment)).take(OTHER_POSES)
            {
                retries.push(Island { point, ..island.clone() });
                owners.push(index);
            }
        }
        self.measure_at_worst(&mut retries);
        for (retry, owner) in retries.into_iter().zip(owners) {
            if !retry.is_speck(scale) && islands[owner].is_speck(scale) {
                islands[owner] = retry;
            }
        }
    }

    /// Measures each island at the moment of the point that stands for it. Posing is much of the work, so
    /// islands of one moment are measured together.
    fn measure_at_worst(&self, islands: &mut [Island]) {
        let mut by_moment: BTreeMap<Moment, Vec<&mut Island>> = BTreeMap::new();
        for island in islands {
            by_moment.entry(island.mark().moment).or_default().push(island);
        }
        by_moment.into_par_iter().for_each(|(moment, islands)| {
            let measured =
                self.measure(moment, &Vec::from_iter(islands.iter().map(|island| &**island)));
            for (island, visibility) in islands.into_iter().zip(measured) {
                island.visibility = Some(visibility);
            }
        });
    }
}
