//! Joining the findings of one pose into connected patches.

use rustc_hash::FxHashMap;

use super::margins::Margin;
use super::{Finding, Kind};
use crate::geometry::Graph;

/// The connected patches of some findings on one surface.
#[derive(Default)]
pub(super) struct Patches {
    /// The index of the patch of each point that has a finding.
    of_point: FxHashMap<usize, usize>,
    patches: Vec<Patch>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Patch {
    pub findings: usize,
    pub deepest_mm: f32,
    pub area_cm2: f32,
    /// The part of the area that is not over a piece's margin.
    pub inner_cm2: f32,
    /// Whether a point that is not over a margin shows past the limit.
    pub has_fault: bool,
}

impl Patches {
    /// `graph` is that of the surface which the findings are on.
    pub fn new(graph: &Graph, found: &[&Finding], limit_mm: f32) -> Self {
        const UNVISITED: usize = usize::MAX;
        let points = found.iter().flat_map(|finding| finding.points());
        let mut of_point: FxHashMap<usize, usize> =
            points.map(|point| (point, UNVISITED)).collect();
        let mut patches = Vec::new();
        let mut waiting = Vec::new();
        for finding in found {
            if of_point[&finding.point] == UNVISITED {
                waiting.push(finding.point);
                while let Some(point) = waiting.pop() {
                    if let Some(patch) =
                        of_point.get_mut(&point).filter(|patch| **patch == UNVISITED)
                    {
                        *patch = patches.len();
                        waiting.extend(graph.around(point));
                    }
                }
                patches.push(Patch::default());
            }
            let patch = &mut patches[of_point[&finding.point]];
            patch.findings += 1;
            patch.deepest_mm = patch.deepest_mm.max(finding.depth_mm);
            patch.area_cm2 += finding.area_cm2;
            if finding.margin == Margin::Inner {
                patch.inner_cm2 += finding.area_cm2;
                patch.has_fault |=
                    matches!(finding.kind, Kind::Skin | Kind::Layer) && finding.depth_mm > limit_mm;
            }
        }
        Self { of_point, patches }
    }

    /// The patch that a point is in, or an empty one.
    pub fn around(&self, point: usize) -> Patch {
        self.of_point.get(&point).map_or_else(Patch::default, |&patch| self.patches[patch])
    }

    /// The area, off the margins, of the patches that have no fault.
    pub fn area_without_faults(&self) -> f32 {
        self.patches.iter().filter(|patch| !patch.has_fault).map(|patch| patch.inner_cm2).sum()
    }
}
