//! Grouping neighbouring faults, across frames, into ranked spots.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::report::{REST_NAME, rounded};
use super::scene::surface;
use super::{Accepted, Checker, Finding, Kind, Sweep, Tally};
use crate::outfit::MM;

/// A spot's id names the cell of this size that its worst point is in at rest.
const ID_CELL: f32 = 100.0 * MM;
/// An accepted spot is also recognised this near to where it was, in case it crossed into the next cell.
const SAME_PLACE: f32 = 30.0 * MM;
/// Reports round to hundredths, so an accepted spot is not worse until it gains more than this.
const ROUNDING: f32 = 0.05;

/// Neighbouring faults across frames, as one finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spot {
    /// From its piece, its kind and its place on the body, so that a later run finds it again.
    pub id: String,
    pub kind: Kind,
    pub piece: String,
    /// For a layer, or a hole in one, the lower piece.
    pub lower: Option<String>,
    /// The bone that moves its worst point most.
    pub bone: String,
    /// Its worst point, in metres in the body's world at rest.
    pub rest_position: [f32; 3],
    /// That point's index in the body's surface, or in the lower piece's.
    pub point: usize,
    /// Where it is worst.
    pub clip: String,
    pub frame: usize,
    pub depth_mm: f32,
    /// The patch of skin showing round the worst point, in that frame.
    pub area_cm2: f32,
    /// How many points it takes in.
    pub points: usize,
    /// In how many poses its most often faulty point is.
    pub poses: usize,
    pub accepted: bool,
    /// False if it is accepted, only in excused clips, or of a kind that is only reported.
    pub fails: bool,
}

impl Spot {
    /// What to put in [`Options::accepted`](super::Options::accepted) so that it stops failing.
    pub fn accept(&self) -> Accepted {
        let Self { rest_position, depth_mm, area_cm2, .. } = *self;
        Accepted { id: self.id.clone(), rest_position, depth_mm, area_cm2 }
    }
}

/// Faults of one kind, of one surface through one piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Group {
    piece: usize,
    lower: Option<usize>,
    kind: Kind,
}

/// The worst that one point got.
#[derive(Debug, Clone, Copy)]
struct Mark {
    /// What it is ranked by: its depth, or for area its patch.
    severity: f32,
    depth_mm: f32,
    area_cm2: f32,
    /// The clip and the frame.
    moment: (Option<usize>, usize),
    poses: usize,
}

impl Mark {
    /// Ties go to the earlier moment, so the order of joining plays no part.
    fn is_worse_than(&self, other: &Self) -> bool {
        self.severity.total_cmp(&other.severity).then(other.moment.cmp(&self.moment)).is_gt()
    }

    fn join(&mut self, other: Self) {
        let poses = self.poses + other.poses;
        *self = Self { poses, ..if other.is_worse_than(self) { other } else { *self } };
    }
}

/// Each faulty point's worst moment. It grows with the mesh, not with the number of frames.
#[derive(Debug, Clone, Default)]
pub(super) struct Marks(FxHashMap<(Group, usize), Mark>);

impl Marks {
    pub fn join(&mut self, other: &Self) {
        other.0.iter().for_each(|(&key, &mark)| self.add(key, mark));
    }

    fn add(&mut self, key: (Group, usize), mark: Mark) {
        self.0.entry(key).and_modify(|known| known.join(mark)).or_insert(mark);
    }

    /// Takes in the findings of one pose.
    pub fn note(
        &mut self,
        checker: &Checker,
        found: &[Finding],
        tallies: &[Tally],
        moment: (Option<usize>, usize),
    ) {
        let limit_mm = checker.limit_mm();
        for (piece, tally) in tallies.iter().enumerate() {
            let is_masked = checker.is_judged_masked(piece);
            let own = found.iter().filter(|finding| {
                finding.piece == piece
                    && (finding.is_drawn || !is_masked || finding.kind == Kind::Hole)
            });
            let needs_patches = tally.area_cm2 > 0.0 && tally.faults > 0
                || tally.area_cm2 > checker.area_limit_cm2();
            let patches =
                if needs_patches { Patches::new(checker, own.clone()) } else { Patches::default() };
            // Area beside a fault belongs to the fault's spot. The rest is a finding only if it
            // would fail the piece by itself.
            let area_fails = patches.area_without_faults() > checker.area_limit_cm2();
            let mut area_marked = rustc_hash::FxHashSet::default();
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
                    let Finding { kind, lower, depth_mm, .. } = *finding;
                    let area_cm2 = patch.area_cm2;
                    let severity = if kind == Kind::Area { area_cm2 } else { depth_mm };
                    let mark = Mark { severity, depth_mm, area_cm2, moment, poses: 1 };
                    self.add((Group { piece, lower, kind }, finding.point), mark);
                }
            }
        }
    }

    /// The holes, each as the lower piece it is in, if any, and its point.
    pub fn holes(&self) -> impl Iterator<Item = (Option<usize>, usize)> + '_ {
        self.0
            .keys()
            .filter(|key| key.0.kind == Kind::Hole)
            .map(|&(group, point)| (group.lower, point))
    }

    fn grouped(&self) -> BTreeMap<Group, FxHashMap<usize, Mark>> {
        let mut groups: BTreeMap<Group, FxHashMap<usize, Mark>> = BTreeMap::new();
        for (&(group, point), &mark) in &self.0 {
            groups.entry(group).or_default().insert(point, mark);
        }
        groups
    }
}

/// The connected patches of skin that show through one piece in one pose.
#[derive(Default)]
struct Patches {
    of_point: Vec<Option<u32>>,
    patches: Vec<Patch>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Patch {
    area_cm2: f32,
    has_fault: bool,
}

impl Patches {
    fn new<'a>(checker: &Checker, found: impl Iterator<Item = &'a Finding> + Clone) -> Self {
        let skin = checker.outfit.body().surface();
        let showing = found.filter(|finding| matches!(finding.kind, Kind::Skin | Kind::Area));
        let mut of_point = vec![None; skin.point_count()];
        showing.clone().for_each(|finding| of_point[finding.point] = Some(0));
        let islands = skin.graph().islands(|point| of_point[point].is_some());
        for (island, index) in islands.iter().zip(0..) {
            island.iter().for_each(|&point| of_point[point] = Some(index));
        }
        let mut patches = vec![Patch::default(); islands.len()];
        for finding in showing {
            let patch = &mut patches[of_point[finding.point].unwrap_or(0) as usize];
            patch.area_cm2 += finding.area_cm2;
            patch.has_fault |= finding.kind == Kind::Skin && finding.depth_mm > checker.limit_mm();
        }
        Self { of_point, patches }
    }

    fn around(&self, finding: &Finding) -> Patch {
        let index = self.of_point.get(finding.point).copied().flatten();
        let index = index.filter(|_| matches!(finding.kind, Kind::Skin | Kind::Area));
        index.map_or_else(Patch::default, |index| self.patches[index as usize])
    }

    fn area_without_faults(&self) -> f32 {
        self.patches.iter().filter(|patch| !patch.has_fault).map(|patch| patch.area_cm2).sum()
    }
}

impl Checker {
    /// Those that fail come first, then by kind, then the worst first.
    pub(super) fn spots(&self, sweeps: &[&Sweep]) -> Vec<Spot> {
        let [mut judged, mut excused] = [Marks::default(), Marks::default()];
        for sweep in sweeps {
            let is_excused = self.is_excused(sweep.clip);
            let plays_once = self.plays_once(sweep.clip);
            for (&key, &mark) in &sweep.marks.0 {
                let only_reported = is_excused || plays_once && key.0.kind == Kind::HairThrough;
                if only_reported { &mut excused } else { &mut judged }.add(key, mark);
            }
        }
        let judged = judged.grouped();
        let excused = excused.grouped();
        let mut spots: Vec<(Spot, f32)> = Vec::new();
        for (groups, is_excused) in [(&judged, false), (&excused, true)] {
            for (&group, marks) in groups {
                let known = judged.get(&group).filter(|_| is_excused);
                let own = surface(&self.outfit, group.lower.map_or(0, |lower| lower + 1));
                for island in own.graph().islands(|point| marks.contains_key(&point)) {
                    if !known
                        .is_some_and(|known| island.iter().any(|point| known.contains_key(point)))
                    {
                        spots.push(self.spot(group, &island, marks, is_excused));
                    }
                }
            }
        }
        spots.sort_by(|(a, a_severity), (b, b_severity)| {
            (b.fails.cmp(&a.fails).then(a.kind.cmp(&b.kind)))
                .then(b_severity.total_cmp(a_severity))
                .then(b.poses.cmp(&a.poses))
        });
        let mut unique: Vec<Spot> = Vec::new();
        for (spot, _) in spots {
            match unique.iter_mut().find(|worse| worse.id == spot.id) {
                Some(worse) => worse.points += spot.points,
                None => unique.push(spot),
            }
        }
        unique
    }

    fn spot(
        &self,
        group: Group,
        island: &[usize],
        marks: &FxHashMap<usize, Mark>,
        is_excused: bool,
    ) -> (Spot, f32) {
        let body = self.outfit.body();
        let pieces = self.outfit.pieces();
        let worse = |a: usize, b: usize| if marks[&b].is_worse_than(&marks[&a]) { b } else { a };
        let point = island.iter().copied().fold(island[0], worse);
        let mark = marks[&point];
        let own = surface(&self.outfit, group.lower.map_or(0, |lower| lower + 1));
        let position = own.points()[point];

        let piece = pieces[group.piece].name.clone();
        let family = format!("{piece}:{}:", group.kind.name());
        let [x, y, z] = (position / (ID_CELL * body.scale())).round().as_ivec3().to_array();
        let id = format!("{family}{x},{y},{z}");
        let accepted = self.options.accepted.iter().any(|accepted| {
            let moved = Vec3::from_array(accepted.rest_position).distance(position);
            let is_near = accepted.id.starts_with(&family) && moved <= SAME_PLACE * body.scale();
            let allowed =
                if group.kind == Kind::Area { accepted.area_cm2 } else { accepted.depth_mm };
            (accepted.id == id || is_near) && mark.severity <= allowed + ROUNDING
        });
        let spot = Spot {
            id,
            kind: group.kind,
            piece,
            lower: group.lower.map(|lower| pieces[lower].name.clone()),
            bone: body.skeleton().bones()[own.main_bone(point)].name.clone(),
            rest_position: position.to_array().map(|metres| rounded(metres, 4)),
            point,
            clip: mark.moment.0.map_or(REST_NAME, |clip| &body.clips()[clip].name).to_owned(),
            frame: mark.moment.1,
            depth_mm: rounded(mark.depth_mm, 2),
            area_cm2: rounded(mark.area_cm2, 2),
            points: island.len(),
            poses: island.iter().map(|point| marks[point].poses).max().unwrap_or(0),
            accepted,
            fails: !accepted
                && !is_excused
                && (group.kind != Kind::Layer || self.options.fail_layers),
        };
        (spot, mark.severity)
    }
}
