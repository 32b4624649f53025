//! The worst moment of each faulty point, gathered pose by pose during a sweep.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::margins::Margin;
use super::patches::Patches;
use super::{Checker, Finding, Kind, Tally};
use crate::geometry::Graph;
use crate::outfit::{Moment, SurfaceId};

/// An edge that is this many millimetres too long on a 1.8 m body, about a hand's length, is torn.
pub(crate) const TORN_MM: f32 = 150.0;
/// An edge that is this many millimetres too long is plainly stretched. A point at which every edge is
/// so is the tip of a spike.
const SPIKE_MM: f32 = 25.0;
/// A piece is in shreds once this share of its edges is spoilt in one pose. A tight skirt in a roll
/// reaches half of that.
const SHREDDED_SHARE: f32 = 0.1;
/// One fold right across a coarse sleeve or skirt has fewer edges than this, and looks like cloth. It
/// takes several to look crumpled.
const MIN_CRUMPLED_EDGES: usize = 16;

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
    /// The piece's triangle that was behind the point at its worst.
    pub face: u32,
    /// The furthest in from an opening that the point ever came through.
    pub margin: Margin,
    /// Whether the point was ever past a limit, or in a patch that was.
    pub is_past_limit: bool,
}

impl Mark {
    /// Ties go to the earlier moment, so the order of joining plays no part.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        // Skin that shows between the samples has no area, and only its depth to go by.
        let depth = |mark: &Self| if mark.severity == 0.0 { mark.depth_mm } else { 0.0 };
        let by_depth = depth(self).total_cmp(&depth(other));
        self.severity
            .total_cmp(&other.severity)
            .then(by_depth)
            .then(other.moment.cmp(&self.moment))
            .is_gt()
    }

    fn join(&mut self, other: Self) {
        *self = Self {
            poses: self.poses + other.poses,
            margin: self.margin.max(other.margin),
            is_past_limit: self.is_past_limit || other.is_past_limit,
            ..if other.is_worse_than(self) { other } else { *self }
        };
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
        // Points and samples of one surface through one piece make patches together.
        let mut families: BTreeMap<Group, Vec<&Finding>> = BTreeMap::new();
        for finding in found.iter().filter(|finding| finding.kind != Kind::Contact) {
            let Finding { piece, kind, .. } = *finding;
            let kind = match kind {
                Kind::Area => Kind::Skin,
                Kind::LayerArea => Kind::Layer,
                other => other,
            };
            if finding.is_drawn || kind == Kind::Hole || !checker.is_judged_masked(piece) {
                families
                    .entry(Group { piece, surface: finding.surface(), kind })
                    .or_default()
                    .push(finding);
            }
        }
        for (family, findings) in families {
            self.note_family(checker, family, &findings, &tallies[family.piece], moment);
        }
    }

    fn note_family(
        &mut self,
        checker: &Checker,
        family: Group,
        findings: &[&Finding],
        tally: &Tally,
        moment: Moment,
    ) {
        let limit_mm = checker.limit_mm();
        let scale = checker.outfit.body().scale();
        let surface = checker.outfit.surface(family.surface);
        let is_strain = family.kind.is_strain();
        let plain_cm2 = family.kind.min_plain_cm2() * scale * scale;
        let has_area = findings.iter().any(|finding| finding.area_cm2 > 0.0);
        let patches = if has_area {
            Patches::new(surface.graph(), findings, limit_mm)
        } else {
            Patches::default()
        };

        // Area beside a fault belongs to the fault's spot. The rest is past the limit if there is too
        // much of it in all.
        let is_too_much = if is_strain {
            (tally.stretched + tally.creased) as f32
                > SHREDDED_SHARE * surface.hinges().len() as f32
        } else {
            patches.area_without_faults() > checker.area_limit_cm2()
        };
        let tips = spike_tips(surface.graph(), findings, SPIKE_MM * scale);
        let mut marked = FxHashSet::default();
        for finding in findings {
            let Finding { kind, depth_mm, face, margin, .. } = **finding;
            let patch = patches.around(finding.point);
            let is_plain = patch.inner_cm2 >= plain_cm2
                && (kind != Kind::Crease || patch.findings >= MIN_CRUMPLED_EDGES)
                && (kind != Kind::Stretch || patch.deepest_mm > SPIKE_MM * scale);
            // A shallow point with no sample showing beside it stands for the little that shows round it.
            let is_lone =
                depth_mm <= limit_mm && patch.area_cm2 == 0.0 && checker.options.parts.area;
            let kind = match kind {
                Kind::Skin if is_lone => Kind::Area,
                Kind::Layer if is_lone => Kind::LayerArea,
                other => other,
            };
            let is_past_limit = match kind {
                Kind::Skin | Kind::Layer => depth_mm > limit_mm,
                Kind::Area | Kind::LayerArea => is_too_much && !is_lone && margin == Margin::Inner,
                Kind::Stretch | Kind::Crease => {
                    is_too_much && is_plain
                        || depth_mm > TORN_MM * scale
                        || finding.points().any(|point| tips.contains(&point))
                }
                _ => true,
            };
            let counts = match kind {
                Kind::Area | Kind::LayerArea => {
                    !patch.has_fault && matches!(margin, Margin::Inner | Margin::Hem)
                }
                Kind::Stretch | Kind::Crease => is_past_limit || is_plain,
                _ => is_past_limit,
            };
            let area_cm2 = patch.area_cm2;
            let severity = if kind.goes_by_area() { area_cm2 } else { depth_mm };
            for point in finding.points().filter(|_| counts) {
                // A point has several samples and several edges, but this is one pose.
                let poses = usize::from(!kind.is_sampled() && !is_strain || marked.insert(point));
                let mark = Mark {
                    severity,
                    depth_mm,
                    area_cm2,
                    moment,
                    poses,
                    face,
                    margin,
                    is_past_limit,
                };
                self.add(Group { kind, ..family }, point, mark);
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

/// The points at which every edge is more than `least_mm` too long.
fn spike_tips(graph: &Graph, findings: &[&Finding], least_mm: f32) -> FxHashSet<usize> {
    let is_long =
        |finding: &&&Finding| finding.kind == Kind::Stretch && finding.depth_mm > least_mm;
    let mut long_edges: FxHashMap<usize, usize> = FxHashMap::default();
    for point in findings.iter().filter(is_long).flat_map(|finding| finding.points()) {
        *long_edges.entry(point).or_default() += 1;
    }
    long_edges.retain(|&point, count| *count >= graph.around(point).len());
    long_edges.into_keys().collect()
}
