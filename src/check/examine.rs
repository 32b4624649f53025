//! Putting the rule to every point and sample of an outfit, in eight poses at once.
//!
//! Each pass opens a [`Case`] for the places that might show, and settles the cases in batches: the
//! questions of [`RayRule`] close them one after another, and what stays open is a finding.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::margins::Margin;
use super::rule::{BEHIND, Case, Probe, RayRule};
use super::scene::{Face, Scene};
use super::subject::{Hint, Subject};
use super::{CM2_PER_M2, Checker, Finding, Kind, Site};
use crate::geometry::lanes::{LANES, Vectors, set_bits};
use crate::geometry::{area_normal, blend};
use crate::outfit::{MM, Stop, SurfaceId};
use crate::rig::Pose;

/// Points are passed over this many at a time when they are far from any cloth. Points with
/// neighbouring numbers mostly lie together.
const POINTS_PER_RUN: usize = 16;

/// The size of a batch of cases. It is large enough that the few which pass each question still go
/// down a tree in company, and small enough to stay in the processor's cache.
const CASES_AT_ONCE: usize = 384;

impl Checker {
    /// Everything found in one pose, proud points short of the limit included.
    pub fn findings(&self, pose: &Pose) -> Vec<Finding> {
        let mut found = [Vec::new()];
        self.examine(&[pose], &mut found);
        let [found] = found;
        found
    }

    /// Overwrites each list with the findings in the pose beside it. There are at most [`LANES`]
    /// poses.
    pub(crate) fn examine(&self, poses: &[&Pose], found: &mut [Vec<Finding>]) {
        assert!(poses.len() <= LANES.min(found.len()));
        for findings in found.iter_mut() {
            findings.clear();
        }
        if !self.hair.judges_all(&self.outfit) {
            self.with_scene(
                |scene| dispatch!(self.level, simd => examine(simd, self, scene, poses, found)),
            );
        }
        for (pose, found) in poses.iter().zip(found) {
            self.hair.drop_allowed(&self.outfit, found);
            // The fit does not move hair to meet the rule for hair.
            if self.scope.clearance.is_none() {
                self.hair.add_faults(self, pose, found);
            }
        }
    }
}

/// Poses the scene and appends what the rule for cloth finds in each pose to the list beside it.
#[simd]
fn examine<S: Simd>(
    simd: S,
    checker: &Checker,
    scene: &mut Scene,
    poses: &[&Pose],
    found: &mut [Vec<Finding>],
) {
    let probed = |id: SurfaceId| checker.subjects.iter().any(|subject| subject.surface == id);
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
        let wants_points =
            if subject.surface == SurfaceId::Skin { parts.skin } else { parts.layers };
        if wants_points {
            examiner.points(simd);
        }
        examiner.samples(simd);
        if parts.holes {
            examiner.holes(simd);
        }
    }
    checker.strain.add_findings(simd, checker, scene, &mut found[..poses.len()]);
}

/// Examines one subject in a scene that has been posed.
struct Examiner<'a> {
    checker: &'a Checker,
    subject: &'a Subject,
    rule: RayRule<'a>,
    /// A bit for each lane that holds a pose.
    lanes: u64,
    /// The findings of each pose, which are appended to.
    found: &'a mut [Vec<Finding>],
}

impl Examiner<'_> {
    /// Whether skin that passes through a piece without failing it is reported.
    fn wants_contact(&self) -> bool {
        self.subject.surface == SurfaceId::Skin && self.checker.scope.clearance.is_none()
    }

    /// Finds the subject's points that come through a piece.
    #[simd]
    fn points<S: Simd>(&mut self, simd: S) {
        let mut cases = Vec::with_capacity(CASES_AT_ONCE);
        for (run, first) in
            self.subject.points.chunks(POINTS_PER_RUN).zip((0..).step_by(POINTS_PER_RUN))
        {
            if !self.comes_near(simd, first..first + run.len()) {
                continue;
            }
            for (at_rest, point) in run.iter().zip(first..) {
                if (at_rest.is_under || self.wants_contact()) && !at_rest.is_erased {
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

    /// Turns a batch of cases at points into findings, and empties it.
    fn settle_points<S: Simd>(&mut self, simd: S, cases: &mut Vec<Case<S>>) {
        let own = self.subject.surface;
        let rest = self.checker.outfit.surface(own).points();

        self.keep_coming_through(simd, cases, &|point| point);
        for (case, nearest) in cases.iter().zip(self.rule.nearest(simd, cases)) {
            let point = case.id;
            for lane in set_bits(case.lanes) {
                let face = self.rule.scene.face(&self.checker.outfit, case.face[lane]);
                let is_proud = self.subject.points[point].is_under
                    && self.checker.can_fail(own, point, rest[point], face);
                let kind = match is_proud {
                    true if own == SurfaceId::Skin => Kind::Skin,
                    true => Kind::Layer,
                    false if self.wants_contact() => Kind::Contact,
                    false => continue,
                };
                let finding = self.finding(kind, face.piece(), point, case, lane);
                let closest = self.rule.scene.face(&self.checker.outfit, nearest.face[lane]);
                self.found[lane].push(Finding {
                    depth_mm: nearest.squared[lane].sqrt() / MM,
                    nearest_face: (closest.piece() == face.piece()).then_some(closest.index),
                    face: face.index,
                    margin: self.margin(kind, point, face),
                    ..finding
                });
            }
        }
        cases.clear();
    }

    /// Finds the area samples, inside the subject's triangles, that come through a piece.
    #[simd]
    fn samples<S: Simd>(&mut self, simd: S) {
        let mut cases = Vec::with_capacity(CASES_AT_ONCE);
        let mut index = 0;
        for samples in self.subject.samples.chunk_by(|a, b| a.corners == b.corners) {
            // When only some pieces are asked about, most of the skin is far from them.
            let is_narrowed = !self.checker.scope.pieces.is_empty();
            if is_narrowed
                && !self.comes_near(simd, samples[0].corners.map(|corner| corner as usize))
            {
                index += samples.len();
                continue;
            }
            let corners = self.subject.at_corners(simd, self.rule.scene, samples[0].corners);
            for sample in samples {
                let probe = self.raised(sample.probe(&corners));
                self.open_case(simd, &mut cases, index, probe, sample.hint);
                index += 1;
                if cases.len() == CASES_AT_ONCE {
                    self.settle_samples(simd, &mut cases);
                }
            }
        }
        self.settle_samples(simd, &mut cases);
    }

    /// Turns a batch of cases at area samples into findings, and empties it.
    fn settle_samples<S: Simd>(&mut self, simd: S, cases: &mut Vec<Case<S>>) {
        let own = self.subject.surface;
        let kind = if own == SurfaceId::Skin { Kind::Area } else { Kind::LayerArea };
        let rest = self.checker.outfit.surface(own).points();
        let posed = &self.rule.scene.surfaces[own].points;

        self.keep_coming_through(simd, cases, &|sample| {
            self.subject.samples[sample].nearest_point()
        });
        for case in cases.iter() {
            let sample = &self.subject.samples[case.id];
            let point = sample.nearest_point();
            let position = blend(rest, sample.corners, sample.barycentric);
            let [a, b, c] = sample.corners.map(|corner| &posed[corner as usize]);
            for lane in set_bits(case.lanes) {
                let face = self.rule.scene.face(&self.checker.outfit, case.face[lane]);
                if self.checker.can_fail(own, point, position, face) {
                    let area =
                        area_normal([a.lane(lane), b.lane(lane), c.lane(lane)]).length() / 2.0;
                    let finding = self.finding(kind, face.piece(), point, case, lane);
                    self.found[lane].push(Finding {
                        depth_mm: finding.behind / MM,
                        area_cm2: area * sample.fraction * CM2_PER_M2,
                        is_drawn: sample.is_drawn,
                        site: sample.site,
                        face: face.index,
                        margin: self.margin(kind, point, face),
                        ..finding
                    });
                }
            }
        }
        cases.clear();
    }

    /// Finds the masked points that can be seen.
    #[simd]
    fn holes<S: Simd>(&mut self, simd: S) {
        let mut cases = Vec::with_capacity(CASES_AT_ONCE);
        for (point, at_rest) in self.subject.points.iter().enumerate() {
            if at_rest.hidden_by.is_some() && !at_rest.is_erased {
                let probe = self.subject.at_point(simd, self.rule.scene, point);
                let hint = Hint { opposite: None, ..at_rest.hint };
                self.open_case(simd, &mut cases, point, probe, hint);
            }
            if cases.len() == CASES_AT_ONCE {
                self.settle_holes(simd, &mut cases);
            }
        }
        self.settle_holes(simd, &mut cases);
    }

    /// Turns a batch of cases at masked points into findings, and empties it.
    fn settle_holes<S: Simd>(&mut self, simd: S, cases: &mut Vec<Case<S>>) {
        RayRule { hides: Stop::OpaqueFace, ..self.rule }.keep_holes(simd, cases);
        for case in cases.drain(..) {
            let Some(piece) = self.subject.points[case.id].hidden_by else { continue };
            for lane in set_bits(case.lanes) {
                let finding = self.finding(Kind::Hole, piece, case.id, &case, lane);
                self.found[lane].push(finding);
            }
        }
    }

    /// Whether a piece in scope might be behind any place in the box round some of the subject's
    /// points.
    #[inline(always)]
    fn comes_near<S: Simd>(&self, simd: S, points: impl IntoIterator<Item = usize>) -> bool {
        let surfaces = &self.rule.scene.surfaces;
        let mut min = Vectors::splat(simd, Vec3::INFINITY);
        let mut max = -min;
        for point in points {
            let at = surfaces[self.subject.surface].points[point].load(simd);
            min = min.min(at);
            max = max.max(at);
        }
        let reach = BEHIND * self.rule.scale + self.checker.scope.clearance.unwrap_or(0.0);
        for &piece in self.rule.worn {
            if self.checker.scope.includes(piece)
                && surfaces[SurfaceId::Piece(piece)].comes_near(simd, min, max, reach)
            {
                return true;
            }
        }
        false
    }

    /// The probe, stood off the skin by the scope's clearance if there is one.
    #[inline(always)]
    fn raised<S: Simd>(&self, probe: Probe<S>) -> Probe<S> {
        match self.checker.scope.clearance {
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
                let clearance = self.checker.scope.clearance.unwrap_or(0.0);
                case.distance = self.rule.half_way_to(simd, &probe, face, clearance);
            }
            cases.push(case);
        }
    }

    /// Keeps the cases that have a worn face behind them and can be seen. The question that closes
    /// most cases for the least work is asked first. `point_of` gives the point nearest a case's place.
    fn keep_coming_through<S: Simd>(
        &self,
        simd: S,
        cases: &mut Vec<Case<S>>,
        point_of: &dyn Fn(usize) -> usize,
    ) {
        self.rule.keep_with_worn_behind(simd, cases);
        self.rule.keep_uncovered(simd, cases);
        let clearance = self.checker.scope.clearance.unwrap_or(0.0);
        if self.subject.surface == SurfaceId::Skin {
            self.rule.keep_in_nearer_half(simd, cases, clearance);
        } else {
            self.keep_outside(simd, cases, point_of, clearance);
        }
        self.rule.keep_showing(simd, cases);
    }

    /// Keeps the cases on a lower piece that are outside the face behind them. The piece's own inner
    /// wall, or a fold of it, may come between the two.
    fn keep_outside<S: Simd>(
        &self,
        simd: S,
        cases: &mut Vec<Case<S>>,
        point_of: &dyn Fn(usize) -> usize,
        clearance: f32,
    ) {
        let outfit = &self.checker.outfit;
        let own = self.subject.surface;
        let sign = if self.subject.is_inside_out { -1.0 } else { 1.0 };
        let mut in_doubt = Vec::new();
        for (index, case) in cases.iter_mut().enumerate() {
            let point = point_of(case.id);
            let normal = sign * outfit.surface(own).normals()[point];
            let is_in_doubt = |&lane: &usize| {
                let face = self.rule.scene.face(outfit, case.face[lane]);
                !self.checker.sides.is_outside(outfit, own, point, normal, face)
            };
            let lanes: u64 = set_bits(case.lanes).filter(is_in_doubt).map(|lane| 1 << lane).sum();
            in_doubt.extend((lanes != 0).then_some(Case { id: index, lanes, ..*case }));
            case.lanes &= !lanes;
        }
        self.rule.keep_in_nearer_half(simd, &mut in_doubt, clearance);
        for case in in_doubt {
            cases[case.id].lanes |= case.lanes;
        }
        cases.retain(|case| case.lanes != 0);
    }

    /// Where on its piece the face behind a point is. Only skin can slide over an edge unnoticed.
    fn margin(&self, kind: Kind, point: usize, face: Face) -> Margin {
        if !matches!(kind, Kind::Skin | Kind::Area) {
            return Margin::Inner;
        }
        let at_rest = &self.subject.points[point];
        // An edge that is sunk at rest has not slid there.
        if at_rest.is_proud && !self.checker.is_seated(face.piece()) {
            return Margin::Inner;
        }
        let is_loose = at_rest.hint.cover.is_none();
        self.checker.margin_at(face.piece(), face.corners, is_loose)
    }

    /// What one lane of a case found, with the fields that depend on its kind left at zero.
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
            lower: self.subject.surface.piece(),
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
            margin: Margin::Inner,
        }
    }
}
