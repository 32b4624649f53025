//! Putting the rule to every point and sample of an outfit, in eight poses at once.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::rule::{BEHIND, Case, Probe, RayRule};
use super::scene::{SKIN, Scene, surface};
use super::subject::{Hint, Subject};
use super::{Checker, Finding, Kind, Site};
use crate::geometry::lanes::{Vectors, set_bits};
use crate::geometry::{area_normal, blend};
use crate::outfit::MM;
use crate::rig::Pose;

const CM2_PER_M2: f32 = 1e4;

/// Points are passed over this many at a time when far from any cloth. Those numbered alike mostly
/// lie together.
const RUN: usize = 16;

/// Enough that the few which pass each question still go down a tree in company, and few enough to
/// stay in the processor's cache.
const CASES_AT_ONCE: usize = 384;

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
            rule: subject.rule(scene, checker.outfit.body().scale()),
            lanes: (1 << poses.len()) - 1,
            found: &mut *found,
        };
        let wants_points = if subject.surface == SKIN { parts.skin } else { parts.layers };
        if wants_points {
            examiner.points(simd);
        }
        examiner.samples(simd);
        if parts.holes {
            examiner.holes(simd);
        }
    }
}

struct Examiner<'a> {
    checker: &'a Checker,
    subject: &'a Subject,
    rule: RayRule<'a>,
    /// A bit for each lane that holds a pose.
    lanes: u64,
    found: &'a mut [Vec<Finding>],
}

impl Examiner<'_> {
    fn wants_contact(&self) -> bool {
        self.subject.surface == SKIN && self.checker.clearance.is_none()
    }

    #[simd]
    fn points<S: Simd>(&mut self, simd: S) {
        let mut cases = Vec::with_capacity(CASES_AT_ONCE);
        for (run, first) in self.subject.points.chunks(RUN).zip((0..).step_by(RUN)) {
            if !self.comes_near(simd, first..first + run.len()) {
                continue;
            }
            for (at_rest, point) in run.iter().zip(first..) {
                if at_rest.is_under || self.wants_contact() {
                    let probe = self.raised(self.subject.at_point(simd, self.rule.scene, point));
                    self.open_case(simd, &mut cases, point, probe, at_rest.hint);
                }
                if cases.len() == CASES_AT_ONCE {
                    self.settle_points(simd, &mut cases);
                }
            }
        }
        self.settle_points(simd, &mut cases);
    }

    fn settle_points<S: Simd>(&mut self, simd: S, cases: &mut Vec<Case<S>>) {
        let own = self.subject.surface;
        let rest = surface(&self.checker.outfit, own).points();

        self.keep_coming_through(simd, cases);
        for (case, nearest) in cases.iter().zip(self.rule.nearest(simd, cases)) {
            let point = case.id;
            for lane in set_bits(case.lanes) {
                let face = self.rule.scene.face(&self.checker.outfit, case.face[lane]);
                let is_proud = self.subject.points[point].is_under
                    && self.checker.can_fail(own, point, rest[point], face);
                let kind = match is_proud {
                    true if own == SKIN => Kind::Skin,
                    true => Kind::Layer,
                    false if self.wants_contact() => Kind::Contact,
                    false => continue,
                };
                let finding = self.finding(kind, face.surface as usize - 1, point, case, lane);
                let closest = self.rule.scene.face(&self.checker.outfit, nearest.face[lane]);
                self.found[lane].push(Finding {
                    depth_mm: nearest.squared[lane].sqrt() / MM,
                    nearest_face: (closest.surface == face.surface).then_some(closest.index),
                    face: face.index,
                    ..finding
                });
            }
        }
        cases.clear();
    }

    #[simd]
    fn samples<S: Simd>(&mut self, simd: S) {
        let mut cases = Vec::with_capacity(CASES_AT_ONCE);
        let mut index = 0;
        for samples in self.subject.samples.chunk_by(|a, b| a.corners == b.corners) {
            let has_focus = !self.checker.options.focus.is_empty();
            if has_focus && !self.comes_near(simd, samples[0].corners.map(|corner| corner as usize))
            {
                index += samples.len();
                continue;
            }
            let corners = self.subject.at_corners(simd, self.rule.scene, samples[0].corners);
            for sample in samples {
                self.open_case(
                    simd,
                    &mut cases,
                    index,
                    self.raised(sample.probe(&corners)),
                    sample.hint,
                );
                index += 1;
                if cases.len() == CASES_AT_ONCE {
                    self.settle_samples(simd, &mut cases);
                }
            }
        }
        self.settle_samples(simd, &mut cases);
    }

    fn settle_samples<S: Simd>(&mut self, simd: S, cases: &mut Vec<Case<S>>) {
        let rest = self.checker.outfit.body().surface().points();
        let posed = &self.rule.scene.surfaces[SKIN].points;

        self.keep_coming_through(simd, cases);
        for case in cases.iter() {
            let sample = &self.subject.samples[case.id];
            let point = sample.corners[sample.barycentric.max_position()] as usize;
            let position = blend(rest, sample.corners, sample.barycentric);
            let [a, b, c] = sample.corners.map(|corner| &posed[corner as usize]);
            for lane in set_bits(case.lanes) {
                let face = self.rule.scene.face(&self.checker.outfit, case.face[lane]);
                if self.checker.can_fail(SKIN, point, position, face) {
                    let area =
                        area_normal([a.lane(lane), b.lane(lane), c.lane(lane)]).length() / 2.0;
                    let finding =
                        self.finding(Kind::Area, face.surface as usize - 1, point, case, lane);
                    self.found[lane].push(Finding {
                        depth_mm: finding.behind / MM,
                        area_cm2: area * sample.fraction * CM2_PER_M2,
                        is_drawn: sample.is_drawn,
                        site: sample.site,
                        face: face.index,
                        ..finding
                    });
                }
            }
        }
        cases.clear();
    }

    #[simd]
    fn holes<S: Simd>(&mut self, simd: S) {
        let mut cases = Vec::with_capacity(CASES_AT_ONCE);
        for (point, at_rest) in self.subject.points.iter().enumerate() {
            if at_rest.hidden_by.is_some() {
                let probe = self.subject.at_point(simd, self.rule.scene, point);
                self.open_case(
                    simd,
                    &mut cases,
                    point,
                    probe,
                    Hint { opposite: None, ..at_rest.hint },
                );
            }
            if cases.len() == CASES_AT_ONCE {
                self.settle_holes(simd, &mut cases);
            }
        }
        self.settle_holes(simd, &mut cases);
    }

    fn settle_holes<S: Simd>(&mut self, simd: S, cases: &mut Vec<Case<S>>) {
        self.rule.keep_holes(simd, cases);
        for case in cases.drain(..) {
            let Some(piece) = self.subject.points[case.id].hidden_by else { continue };
            for lane in set_bits(case.lanes) {
                let finding = self.finding(Kind::Hole, piece, case.id, &case, lane);
                self.found[lane].push(finding);
            }
        }
    }

    /// False if no piece that is asked about can be behind any place between some points.
    #[inline(always)]
    fn comes_near<S: Simd>(&self, simd: S, points: impl IntoIterator<Item = usize>) -> bool {
        let focus = &self.checker.options.focus;
        let surfaces = &self.rule.scene.surfaces;
        let mut min = Vectors::splat(simd, Vec3::INFINITY);
        let mut max = -min;
        for point in points {
            let at = surfaces[self.subject.surface].points[point].load(simd);
            min = min.min(at);
            max = max.max(at);
        }
        let reach = BEHIND * self.rule.scale + self.checker.clearance.unwrap_or(0.0);
        for &worn in self.rule.worn {
            let is_asked = focus.is_empty() || focus.contains(&(worn - 1));
            if is_asked && surfaces[worn].comes_near(simd, min, max, reach) {
                return true;
            }
        }
        false
    }

    /// The fit asks for clearance by standing each probe off the skin.
    #[inline(always)]
    fn raised<S: Simd>(&self, probe: Probe<S>) -> Probe<S> {
        match self.checker.clearance {
            Some(height) => Probe { position: probe.position + probe.normal * height, ..probe },
            None => probe,
        }
    }

    /// Adds a case for the lanes in which the face that covers a place at rest no longer hides it.
    #[inline(always)]
    fn open_case<S: Simd>(
        &self,
        simd: S,
        cases: &mut Vec<Case<S>>,
        id: usize,
        probe: Probe<S>,
        hint: Hint,
    ) {
        let mut case = Case::new(simd, id, probe, self.lanes);
        if let Some(face) = hint.cover {
            case.lanes &= !self.rule.hidden_by(simd, &probe, face);
        }
        if case.lanes != 0 {
            if let Some(face) = hint.opposite {
                let clearance = self.checker.clearance.unwrap_or(0.0);
                case.distance = self.rule.half_way_to(simd, &probe, face, clearance);
            }
            cases.push(case);
        }
    }

    fn keep_coming_through<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>) {
        self.rule.keep_with_worn_behind(simd, cases);
        self.rule.keep_uncovered(simd, cases);
        self.rule.keep_in_nearer_half(simd, cases, self.checker.clearance.unwrap_or(0.0));
        self.rule.keep_showing(simd, cases);
    }

    fn finding<S: Simd>(
        &self,
        kind: Kind,
        piece: usize,
        point: usize,
        case: &Case<S>,
        lane: usize,
    ) -> Finding {
        Finding {
            kind,
            piece,
            lower: self.subject.surface.checked_sub(1),
            point,
            position: case.probe.position.lane(lane),
            normal: case.probe.normal.lane(lane),
            depth_mm: 0.0,
            area_cm2: 0.0,
            is_drawn: self.subject.points[point].hidden_by.is_none(),
            site: Site::Point(point as u32),
            face: 0,
            nearest_face: None,
            behind: case.distance[lane],
        }
    }
}
