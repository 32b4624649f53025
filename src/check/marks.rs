//! The worst moment of each faulty point, gathered pose by pose during a sweep.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Finding, Kind, Tally};
use crate::outfit::{Moment, SurfaceId};

/// Faults of one kind, of one surface through one piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Group {
    pub piece: usize,
    /// The surface that the faulty points are on.
    pub surface: SurfaceId,
    pub kind: Kind,
}

/// The worst that one point got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mark {
    /// What the point is ranked by: its depth, or for area the size of its patch.
    pub severity: f32,
    pub depth_mm: f32,
    /// The size of the patch of skin that shows round the point.
    pub area_cm2: f32,
    /// When the point was at its worst.
    pub moment: Moment,
    /// In how many poses the point was at fault.
    pub poses: usize,
}

impl Mark {
    /// Ties go to the earlier moment, so the order of joining plays no part.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        self.severity.total_cmp(&other.severity).then(other.moment.cmp(&self.moment)).is_gt()
    }

    fn join(&mut self, other: Self) {
        let poses = self.poses + other.poses;
        if other.is_worse_than(self) {
            *self = other;
        }
        self.poses = poses;
    }
}

/// Each faulty point's worst moment. It grows with the mesh, not with the number of frames.
#[derive(Debug, Clone, Default)]
pub(super) struct Marks(FxHashMap<(Group, usize), Mark>);

impl Marks {
    pub fn join(&mut self, other: &Self) {
        for (group, point, mark) in other.iter() {
            self.add(group, point, mark);
        }
    }

    pub fn add(&mut self, group: Group, point: usize, mark: Mark) {
        self.0.entry((group, point)).and_modify(|known| known.join(mark)).or_insert(mark);
    }

    /// Each mark with its group and its point, in no set order.
    pub fn iter(&self) -> impl Iterator<Item = (Group, usize, Mark)> + '_ {
        self.0.iter().map(|(&(group, point), &mark)| (group, point, mark))
    }

    /// Takes in the findings of one pose, given each piece's tally of them.
    pub fn note(
        &mut self,
        checker: &Checker,
        found: &[Finding],
        tallies: &[Tally],
        moment: Moment,
    ) {
        let limit_mm = checker.limit_mm();
        for (piece, tally) in tallies.iter().enumerate() {
            let is_masked = checker.is_judged_masked(piece);
            let own = found.iter().filter(|finding| {
                finding.piece == piece
                    && (finding.is_drawn || !is_masked || finding.kind == Kind::Hole)
            });

            // Patches cost a walk over the skin, so they are only found where a spot will quote
            // one.
            let needs_patches = tally.area_cm2 > 0.0 && tally.faults > 0
                || tally.area_cm2 > checker.area_limit_cm2();
            let patches =
                if needs_patches { Patches::new(checker, own.clone()) } else { Patches::default() };
            // Area beside a fault belongs to the fault's spot. The rest is a finding only if it
            // would fail the piece by itself.
            let area_fails = patches.area_without_faults() > checker.area_limit_cm2();
            let mut area_marked = FxHashSet::default();
            for finding in own {
                let patch = patches.around(finding);
                let counts = match finding.kind {
                    Kind::Skin | Kind::Layer => finding.depth_mm > limit_mm,
                    Kind::Area => {
                        area_fails && !patch.has_fault && area_marked.insert(finding.point)
                    }
                    Kind::Hole | Kind::HairEdge | Kind::HairSunk | Kind::HairThrough => true,
                    Kind::Contact => false,
                };
                if counts {
                    let Finding { kind, depth_mm, .. } = *finding;
                    let area_cm2 = patch.area_cm2;
                    let severity = if kind == Kind::Area { area_cm2 } else { depth_mm };
                    let mark = Mark { severity, depth_mm, area_cm2, moment, poses: 1 };
                    self.add(
                        Group { piece, surface: finding.surface(), kind },
                        finding.point,
                        mark,
                    );
                }
            }
        }
    }

    /// The surface and the point of each hole.
    pub fn holes(&self) -> impl Iterator<Item = (SurfaceId, usize)> + '_ {
        let holes = self.iter().filter(|(group, ..)| group.kind == Kind::Hole);
        holes.map(|(group, point, _)| (group.surface, point))
    }

    /// For each group, the mark of each of its points.
    pub fn grouped(&self) -> BTreeMap<Group, FxHashMap<usize, Mark>> {
        let mut groups: BTreeMap<Group, FxHashMap<usize, Mark>> = BTreeMap::new();
        for (group, point, mark) in self.iter() {
            groups.entry(group).or_default().insert(point, mark);
        }
        groups
    }
}

/// The connected patches of skin that show through one piece in one pose.
#[derive(Default)]
struct Patches {
    /// For each skin point, the index of the patch that it is in, if any.
    of_point: Vec<Option<u32>>,
    patches: Vec<Patch>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Patch {
    area_cm2: f32,
    /// Whether any point in the patch is proud past the limit.
    has_fault: bool,
}

impl Patches {
    fn new<'a>(checker: &Checker, found: impl Iterator<Item = &'a Finding> + Clone) -> Self {
        let skin = checker.outfit.body().surface();
        let showing = found.filter(|finding| matches!(finding.kind, Kind::Skin | Kind::Area));

        // Flag the points that show, and then number them by their islands.
        let mut of_point = vec![None; skin.point_count()];
        for finding in showing.clone() {
            of_point[finding.point] = Some(0);
        }
        let islands = skin.graph().islands(|point| of_point[point].is_some());
        for (island, index) in islands.iter().zip(0..) {
            for &point in island.iter() {
                of_point[point] = Some(index);
            }
        }
        let mut patches = vec![Patch::default(); islands.len()];
        for finding in showing {
            let patch = &mut patches[of_point[finding.point].unwrap_or(0) as usize];
            patch.area_cm2 += finding.area_cm2;
            patch.has_fault |= finding.kind == Kind::Skin && finding.depth_mm > checker.limit_mm();
        }
        Self { of_point, patches }
    }

    /// The patch that a finding is in; an empty one if the finding is not of skin showing.
    fn around(&self, finding: &Finding) -> Patch {
        let index = self.of_point.get(finding.point).copied().flatten();
        let index = index.filter(|_| matches!(finding.kind, Kind::Skin | Kind::Area));
        index.map_or_else(Patch::default, |index| self.patches[index as usize])
    }

    fn area_without_faults(&self) -> f32 {
        self.patches.iter().filter(|patch| !patch.has_fault).map(|patch| patch.area_cm2).sum()
    }
}
