//! Putting the rule to every point and sample of an outfit, in eight poses at once.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::rule::{Probe, Rule};
use super::scene::{Face, SKIN, Scene, surface};
use super::subject::Subject;
use super::{Checker, Finding, Kind, Site};
use crate::geometry::blend;
use crate::geometry::lanes::{Bools, set_lanes};
use crate::geometry::packet::FirstHit;
use crate::outfit::MM;
use crate::rig::Pose;

const CM2_PER_M2: f32 = 1e4;

/// Poses the scene and appends what is found in each pose to the list beside it.
#[simd]
pub(super) fn examine<S: Simd>(
    simd: S,
    checker: &Checker,
    scene: &mut Scene,
    poses: &[&Pose],
    found: &mut [Vec<Finding>],
) {
    let probed = |index: usize| checker.subjects.iter().any(|subject| subject.surface == index);
    scene.pose(simd, &checker.outfit, poses, &probed);
    let parts = checker.options.parts;
    for subject in &checker.subjects {
        let mut examiner = Examiner {
            checker,
            subject,
            rule: subject.rule(simd, scene, checker.outfit.body().scale()),
            lanes: Bools::from_bitmask(simd, (1 << poses.len()) - 1),
            found: &mut *found,
        };
        if if subject.surface == SKIN { parts.skin } else { parts.layers } {
            examiner.points(simd);
        }
        examiner.samples(simd);
        if parts.holes {
            examiner.holes(simd);
        }
    }
}

struct Examiner<'a, S: Simd> {
    checker: &'a Checker,
    subject: &'a Subject,
    rule: Rule<'a, S>,
    /// Those that hold a pose.
    lanes: Bools<S>,
    found: &'a mut [Vec<Finding>],
}

impl<S: Simd> Examiner<'_, S> {
    #[simd]
    fn points(&mut self, simd: S) {
        let is_skin = self.subject.surface == SKIN;
        let wants_contact = is_skin && self.checker.clearance.is_none();
        let rest = surface(&self.checker.outfit, self.subject.surface).points();
        for (point, at_rest) in self.subject.points.iter().enumerate() {
            if !at_rest.is_under && !wants_contact {
                continue;
            }
            let probe = self.raised(self.subject.at_point(simd, self.rule.scene, point));
            let Some(behind) = self.comes_through(&probe, at_rest.cover) else { continue };
            let depth = self.rule.depth(&probe, behind.reach, behind.hit);
            for lane in set_lanes(behind.hit.to_bitmask()) {
                let face = self.rule.scene.face(&self.checker.outfit, behind.face[lane]);
                let is_proud = at_rest.is_under
                    && self.checker.can_fail(self.subject.surface, point, rest[point], face);
                let kind = match (is_proud, is_skin) {
                    (true, true) => Kind::Skin,
                    (true, false) => Kind::Layer,
                    (false, _) if wants_contact => Kind::Contact,
                    _ => continue,
                };
                let finding = self.finding(kind, face.surface as usize - 1, point, &probe, lane);
                let (depth_mm, behind) = (depth[lane] / MM, behind.reach[lane]);
                self.found[lane].push(Finding { depth_mm, face: face.index, behind, ..finding });
            }
        }
    }

    #[simd]
    fn samples(&mut self, simd: S) {
        let rest = self.checker.outfit.body().surface().points();
        for samples in self.subject.samples.chunk_by(|a, b| a.corners == b.corners) {
            let triangle = samples[0].corners;
            let corners = self.subject.at_corners(simd, self.rule.scene, triangle);
            for sample in samples {
                let probe = self.raised(sample.probe(&corners));
                let Some(behind) = self.comes_through(&probe, sample.cover) else { continue };
                let [a, b, c] = &corners;
                let normal = (b.position - a.position).cross(c.position - a.position);
                let area = normal.dot(normal).sqrt() * (0.5 * CM2_PER_M2 * sample.fraction);
                let point = triangle[sample.shares.max_position()] as usize;
                let position = blend(rest, triangle, sample.shares);
                for lane in set_lanes(behind.hit.to_bitmask()) {
                    let face = self.rule.scene.face(&self.checker.outfit, behind.face[lane]);
                    if self.checker.can_fail(SKIN, point, position, face) {
                        let piece = face.surface as usize - 1;
                        let finding = self.finding(Kind::Area, piece, point, &probe, lane);
                        self.found[lane].push(Finding {
                            depth_mm: behind.reach[lane] / MM,
                            area_cm2: area[lane],
                            is_drawn: sample.is_drawn,
                            site: sample.site,
                            face: face.index,
                            behind: behind.reach[lane],
                            ..finding
                        });
                    }
                }
            }
        }
    }

    #[simd]
    fn holes(&mut self, simd: S) {
        for (point, at_rest) in self.subject.points.iter().enumerate() {
            let Some(piece) = at_rest.hidden_by else { continue };
            let probe = self.subject.at_point(simd, self.rule.scene, point);
            let Some(lanes) = self.uncovered(&probe, at_rest.cover) else { continue };
            for lane in set_lanes(self.rule.is_hole(&probe, lanes).to_bitmask()) {
                let finding = self.finding(Kind::Hole, piece, point, &probe, lane);
                self.found[lane].push(finding);
            }
        }
    }

    /// The fit asks for clearance by standing each probe off the skin.
    #[inline(always)]
    fn raised(&self, probe: Probe<S>) -> Probe<S> {
        match self.checker.clearance {
            Some(height) => Probe { position: probe.position + probe.normal * height, ..probe },
            None => probe,
        }
    }

    /// The lanes in which the face that covers a place at rest no longer settles the matter.
    #[inline(always)]
    fn uncovered(&self, probe: &Probe<S>, cover: Option<Face>) -> Option<Bools<S>> {
        let mut lanes = self.lanes;
        if let Some(cover) = cover {
            lanes &= !self.rule.hidden_by(probe, cover);
        }
        lanes.any_true().then_some(lanes)
    }

    /// The face behind a place, in the lanes where there is one and the place shows.
    #[inline(always)]
    fn comes_through(&self, probe: &Probe<S>, cover: Option<Face>) -> Option<FirstHit<S>> {
        let lanes = self.uncovered(probe, cover)?;
        let mut behind = self.rule.behind(probe, self.checker.clearance.unwrap_or(0.0), lanes);
        if behind.hit.any_true() {
            behind.hit = self.rule.shows(self.rule.simd, probe, behind.hit);
        }
        behind.hit.any_true().then_some(behind)
    }

    #[inline(always)]
    fn finding(
        &self,
        kind: Kind,
        piece: usize,
        point: usize,
        probe: &Probe<S>,
        lane: usize,
    ) -> Finding {
        Finding {
            kind,
            piece,
            lower: self.subject.surface.checked_sub(1),
            point,
            position: probe.position.store().lane(lane),
            normal: probe.normal.store().lane(lane),
            depth_mm: 0.0,
            area_cm2: 0.0,
            is_drawn: self.subject.points[point].hidden_by.is_none(),
            site: Site::Point(point as u32),
            face: 0,
            behind: 0.0,
        }
    }
}
