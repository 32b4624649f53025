//! The check of one outfit, streamed in a clip at a time, and the marks in the pose on show.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::app::job::Job;
use crate::check::{self, Checker, Finding, Kind, Report, Sweep};
use crate::outfit::Outfit;
use crate::render::Mark;
use crate::rig::Pose;
use crate::{Error, Progress, Result, pose};

/// After the clip on show, results arrive about this often.
const BATCH: Duration = Duration::from_millis(250);

/// What is known so far of one outfit under one rule.
#[derive(Clone)]
pub(in crate::app) struct Review {
    pub outfit: Arc<Outfit>,
    pub checker: Arc<Checker>,
    sweeps: Vec<Arc<Sweep>>,
    pub report: Arc<Report>,
}

impl Review {
    /// The results in the clip of this name, or at rest.
    pub fn sweep(&self, clip: Option<&str>) -> Option<&Sweep> {
        let clip = match clip {
            Some(name) => Some(self.outfit.body().clip_named(name)?.index()?),
            None => None,
        };
        self.sweeps.iter().find(|sweep| sweep.clip == clip).map(Arc::as_ref)
    }

    fn has(&self, clip: Option<usize>) -> bool {
        self.sweeps.iter().any(|sweep| sweep.clip == clip)
    }

    pub fn is_complete(&self) -> bool {
        self.sweeps.len() > self.outfit.body().clips().len()
    }

    pub fn fraction(&self) -> f32 {
        self.sweeps.len() as f32 / (self.outfit.body().clips().len() + 1) as f32
    }

    /// Sweeps one more clip: `first` if it is still to do, or else the next in order.
    fn sweep_next(&mut self, first: Option<usize>, progress: &Progress) -> Result<()> {
        let mut all =
            [first, None].into_iter().chain((0..self.outfit.body().clips().len()).map(Some));
        if let Some(clip) = all.find(|&clip| !self.has(clip)) {
            self.sweeps.push(Arc::new(self.checker.sweep(clip, progress)?));
        }
        Ok(())
    }

    fn reported(self) -> Self {
        Self { report: Arc::new(self.checker.report(self.sweeps.iter().map(Arc::as_ref))), ..self }
    }
}

/// What the check found in one pose.
struct Found {
    checker: Arc<Checker>,
    clip: Option<usize>,
    pose: Pose,
    findings: Vec<Finding>,
}

/// What an inspection is asked to keep up with.
pub(super) struct Wanted<'a> {
    pub outfit: &'a Arc<Outfit>,
    pub rule: &'a check::Options,
    pub clip: Option<usize>,
    pub pose: &'a Pose,
    pub is_playing: bool,
    /// While a slider is held, a check in hand is let finish, or no curve would ever arrive.
    pub is_dragging: bool,
    /// The outfit is about to be replaced, so no clip but the one on show is worth sweeping.
    pub is_passing: bool,
}

#[derive(Default)]
pub(in crate::app) struct Inspection {
    /// The latest results, which may be of an earlier outfit.
    pub review: Option<Review>,
    /// Whether `review` is of the outfit on show.
    pub is_current: bool,
    /// What the sweep in hand, or the last one, was begun for.
    begun: Option<(Arc<Outfit>, check::Options)>,
    /// Set by a failure or by Cancel, until the outfit or the rule changes.
    pub is_stopped: bool,
    sweeping: Option<Job<Review>>,
    found: Option<Found>,
    finding: Option<Job<Found>>,
}

impl Inspection {
    /// Takes in finished work and starts the next. Returns what went wrong, once.
    pub(super) fn follow(&mut self, context: &egui::Context, wanted: &Wanted) -> Option<Error> {
        if wanted.outfit.pieces().is_empty() {
            *self = Self::default();
            return None;
        }
        let mut failure = None;
        match Job::finished(&mut self.sweeping) {
            Some(Ok(review)) => self.review = Some(review),
            Some(Err(error)) => (failure, self.is_stopped) = (Some(error), true),
            None => {}
        }
        // Results on another body say nothing of this one, and name points that it lacks.
        self.review.take_if(|review| !Arc::ptr_eq(review.outfit.body(), wanted.outfit.body()));
        self.found
            .take_if(|found| !Arc::ptr_eq(found.checker.outfit().body(), wanted.outfit.body()));

        let is_wanted = |outfit: &Arc<Outfit>, rule: &check::Options| {
            Arc::ptr_eq(outfit, wanted.outfit) && rule == wanted.rule
        };
        self.is_current = self
            .review
            .as_ref()
            .is_some_and(|review| is_wanted(&review.outfit, review.checker.options()));
        if self.begun.as_ref().is_some_and(|begun| is_wanted(&begun.0, &begun.1)) {
            self.carry_on(context, wanted);
        } else if self.sweeping.is_none() || !wanted.is_dragging {
            self.begin(context, wanted);
        }
        self.find(context, wanted);
        failure
    }

    fn begin(&mut self, context: &egui::Context, wanted: &Wanted) {
        let outfit = wanted.outfit.clone();
        let rule = wanted.rule.clone();
        let first = wanted.clip;
        self.begun = Some((outfit.clone(), rule.clone()));
        self.is_stopped = false;
        self.sweeping = Some(Job::start(context, move |progress| {
            let checker = Arc::new(Checker::new(&outfit, &rule)?);
            let report = Arc::new(checker.report([]));
            let mut review = Review { outfit, checker, sweeps: Vec::new(), report };
            review.sweep_next(first, progress).map(|()| review.reported())
        }));
    }

    fn carry_on(&mut self, context: &egui::Context, wanted: &Wanted) {
        let is_free = self.sweeping.is_none() && !self.is_stopped;
        let lacks = |review: &&Review| {
            if wanted.is_passing { !review.has(wanted.clip) } else { !review.is_complete() }
        };
        if let Some(review) = self.review.as_ref().filter(|review| is_free && lacks(review)) {
            let (review, first, keeps_on) =
                (review.clone(), wanted.clip, !wanted.is_passing && review.has(wanted.clip));
            self.sweeping = Some(Job::start(context, move |progress| {
                // Each report groups every spot so far, so short clips share one.
                let started = Instant::now();
                let mut review = review;
                review.sweep_next(first, progress)?;
                while keeps_on && started.elapsed() < BATCH && !review.is_complete() {
                    review.sweep_next(first, progress)?;
                }
                Ok(review.reported())
            }));
        }
    }

    fn find(&mut self, context: &egui::Context, wanted: &Wanted) {
        if let Some(found) = Job::finished(&mut self.finding) {
            self.found = found
                .ok()
                .filter(|found| Arc::ptr_eq(found.checker.outfit().body(), wanted.outfit.body()));
        }
        let Some(Review { checker, .. }) = &self.review else { return };
        let is_fresh = |found: &Found| {
            Arc::ptr_eq(&found.checker, checker)
                && found.pose == *wanted.pose
                && found.clip == wanted.clip
        };
        if self.finding.is_none() && !self.found.as_ref().is_some_and(is_fresh) {
            let checker = checker.clone();
            let clip = wanted.clip;
            let pose = wanted.pose.clone();
            let waking = (!wanted.is_playing).then(|| context.clone());
            self.finding = Some(Job::start_waking(waking, move |_| {
                Ok(Found { findings: checker.findings(&pose), checker, clip, pose })
            }));
        } else if self.finding.is_some() && !wanted.is_playing {
            // It may have been started in play, and then it wakes nothing.
            context.request_repaint_after_secs(0.05);
        }
    }

    pub fn stop(&mut self) {
        self.is_stopped |= self.sweeping.take().is_some();
    }

    pub fn resume(&mut self) {
        self.is_stopped = false;
        self.begun.take_if(|_| !self.is_current);
    }

    pub fn is_sweeping(&self) -> bool {
        self.sweeping.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.sweeping.is_some() || self.finding.is_some()
    }

    /// The findings in exactly this pose of the outfit on show.
    pub fn findings(&self, pose: &Pose) -> &[Finding] {
        self.found
            .as_ref()
            .filter(|found| self.is_current && found.pose == *pose)
            .map_or(&[], |found| &found.findings)
    }

    /// Findings run a frame behind in play, so they are carried to where their points are now.
    pub fn marks(
        &self,
        clip: Option<usize>,
        pose: &Pose,
        masks: bool,
        shows: impl Fn(&str) -> bool,
    ) -> Vec<Mark> {
        let Some(found) = self.found.as_ref().filter(|found| found.clip == clip) else {
            return Vec::new();
        };
        let outfit = found.checker.outfit();
        let is_shown = |finding: &&Finding| {
            finding.kind != Kind::Area && shows(&outfit.pieces()[finding.piece].name)
        };
        let mut findings: Vec<Finding> = found.findings.iter().filter(is_shown).copied().collect();
        if found.pose != *pose {
            let mut posed = rustc_hash::FxHashMap::default();
            for finding in &mut findings {
                let points = posed
                    .entry(finding.lower)
                    .or_insert_with(|| pose::points(outfit.surface(finding.lower.into()), pose));
                finding.position = points[finding.point];
            }
        }
        Mark::of_findings(&findings, found.checker.limit_mm(), masks)
    }
}
