//! The check of one outfit, streamed in a clip at a time, and the marks in the pose on show.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::{Latest, Spawner};
use crate::check::{self, Checker, Finding, Report, Sweep};
use crate::findings::{ClipHeat, overview};
use crate::fingerprint::ContentHash;
use crate::outfit::{ClipId, Outfit, SurfaceId};
use crate::render::findings::strain_maps;
use crate::render::{Heat, Mark};
use crate::rig::Pose;
use crate::{Error, Progress, Result, pose};

/// After the clip on show, results arrive about this often. Each report groups every spot so far,
/// so short clips share one.
const BATCH_TIME: Duration = Duration::from_millis(250);

/// What a check is of.
#[derive(Clone, PartialEq)]
pub(super) struct Subject {
    pub outfit_key: ContentHash,
    pub rule: check::Options,
}

/// What is known so far of one outfit under one rule.
#[derive(Clone)]
pub(super) struct CheckResults {
    subject: Subject,
    pub checker: Arc<Checker>,
    sweeps: Vec<Arc<Sweep>>,
    pub report: Arc<Report>,
    /// A strip for each clip that has been swept, the worst first.
    pub overview: Arc<[ClipHeat]>,
}

impl CheckResults {
    pub fn outfit(&self) -> &Outfit {
        self.checker.outfit()
    }

    /// The results in the clip of this name, or with none at rest.
    pub fn sweep(&self, clip: Option<&str>) -> Option<&Sweep> {
        self.sweep_of(
            clip.map_or(Some(ClipId::Rest), |name| self.outfit().body().clip_named(name))?,
        )
    }

    fn sweep_of(&self, clip: ClipId) -> Option<&Sweep> {
        self.sweeps.iter().find(|sweep| sweep.clip == clip.index()).map(Arc::as_ref)
    }

    /// The strip of the clip of this name, once it has been swept.
    pub fn strip(&self, clip: &str) -> Option<&ClipHeat> {
        self.overview.iter().find(|strip| strip.name == clip)
    }

    pub fn is_complete(&self) -> bool {
        self.sweeps.len() > self.outfit().body().clips().len()
    }

    /// The share of the clips that have been checked, the rest pose being one.
    pub fn fraction(&self) -> f32 {
        self.sweeps.len() as f32 / (self.outfit().body().clips().len() + 1) as f32
    }

    /// Sweeps one more clip, and goes on to others for as long as `budget` lasts. `first` comes
    /// first if it is still to do.
    fn extended(mut self, first: ClipId, budget: Duration, progress: &Progress) -> Result<Self> {
        let started = Instant::now();
        for clip in std::iter::once(first).chain(self.outfit().body().clip_ids()) {
            if self.sweep_of(clip).is_none() {
                self.sweeps.push(Arc::new(self.checker.sweep(clip.index(), progress)?));
                if started.elapsed() >= budget {
                    break;
                }
            }
        }
        self.report = Arc::new(self.checker.report(self.sweeps.iter().map(Arc::as_ref)));
        self.overview =
            overview(&self.checker, &self.report, self.sweeps.iter().map(Arc::as_ref)).into();
        Ok(self)
    }
}

/// What the check found in one pose.
struct PoseFindings {
    checker: Arc<Checker>,
    clip: ClipId,
    pose: Pose,
    findings: Vec<Finding>,
    /// A heat map for each piece, if they were wanted.
    strain: Option<Vec<(usize, Heat)>>,
}

/// What an inspector is asked to keep up with.
pub(super) struct Wanted<'a> {
    pub outfit: &'a Arc<Outfit>,
    pub subject: Subject,
    pub clip: ClipId,
    pub pose: &'a Pose,
    pub is_playing: bool,
    pub wants_strain: bool,
    /// While a slider is held, a check in hand is let finish, or no curve would ever arrive.
    pub is_dragged: bool,
    /// Whether the outfit is about to be replaced, so that only the clip on show is worth sweeping.
    pub is_provisional: bool,
}

#[derive(Default)]
pub(super) struct Inspector {
    /// What was last asked for.
    subject: Option<Subject>,
    /// The latest results, which may be of an earlier outfit.
    results: Option<CheckResults>,
    sweeping: Latest<Subject, CheckResults>,
    /// The subject whose check failed or was cancelled. It is not started again unasked.
    stopped: Option<Subject>,
    found: Option<PoseFindings>,
    /// The input says whether the job wakes the window when it ends.
    finding: Latest<bool, PoseFindings>,
}

impl Inspector {
    /// The latest results. They keep the timeline and the list filled while newer ones are made.
    pub fn latest(&self) -> Option<&CheckResults> {
        self.results.as_ref()
    }

    /// The results, if they are of the outfit and the rule that were last asked for.
    pub fn current(&self) -> Option<&CheckResults> {
        self.latest().filter(|results| self.subject.as_ref() == Some(&results.subject))
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.is_some() && self.stopped == self.subject
    }

    pub fn is_sweeping(&self) -> bool {
        self.sweeping.is_running()
    }

    pub fn is_busy(&self) -> bool {
        self.is_sweeping() || self.finding.is_running()
    }

    pub fn stop(&mut self) {
        self.sweeping.abandon();
        self.stopped.clone_from(&self.subject);
    }

    pub fn resume(&mut self) {
        self.stopped = None;
    }

    /// Takes in finished work and starts the next. Returns what went wrong, once.
    pub fn follow(&mut self, spawner: &Spawner, wanted: &Wanted) -> Option<Error> {
        if wanted.outfit.pieces().is_empty() {
            *self = Self::default();
            return None;
        }
        self.subject = Some(wanted.subject.clone());
        let mut failure = None;
        match self.sweeping.finished() {
            Some((subject, Ok(results))) if subject == wanted.subject || wanted.is_dragged => {
                self.results = Some(results);
            }
            Some((subject, Err(error))) if subject == wanted.subject => {
                self.stopped = Some(subject);
                failure = Some(error);
            }
            _ => {}
        }
        if let Some((_, found)) = self.finding.finished() {
            self.found = found.ok();
        }

        // Results on another body say nothing of this one, and name points that it lacks.
        let is_other_body = |checker: &Checker| {
            !Arc::ptr_eq(checker.outfit().whole_body(), wanted.outfit.whole_body())
        };
        self.results.take_if(|results| is_other_body(&results.checker));
        self.found.take_if(|found| is_other_body(&found.checker));

        if !wanted.is_dragged && self.sweeping.input() != Some(&wanted.subject) {
            self.sweeping.abandon();
        }
        if !self.is_sweeping() && !self.is_stopped() {
            self.start_sweeping(spawner, wanted);
        }
        self.start_finding(spawner, wanted);
        failure
    }

    /// The clip on show is swept first and by itself, so that its curve comes at once.
    fn start_sweeping(&mut self, spawner: &Spawner, wanted: &Wanted) {
        let clip = wanted.clip;
        let subject = wanted.subject.clone();
        let Some(results) = self.current().cloned() else {
            let outfit = wanted.outfit.clone();
            return self.sweeping.start(spawner, subject.clone(), move |progress| {
                let checker = Arc::new(Checker::new(&outfit, &subject.rule)?);
                let report = Arc::new(checker.report([]));
                let results = CheckResults {
                    subject,
                    checker,
                    sweeps: Vec::new(),
                    report,
                    overview: Arc::default(),
                };
                results.extended(clip, Duration::ZERO, progress)
            });
        };
        let budget = match results.sweep_of(clip) {
            None => Duration::ZERO,
            Some(_) if wanted.is_provisional || results.is_complete() => return,
            Some(_) => BATCH_TIME,
        };
        self.sweeping
            .start(spawner, subject, move |progress| results.extended(clip, budget, progress));
    }

    fn start_finding(&mut self, spawner: &Spawner, wanted: &Wanted) {
        let Some(CheckResults { checker, .. }) = &self.results else { return };
        // In play a frame is coming anyway. A job from then would wake nothing once play stops.
        let should_wake = !wanted.is_playing;
        if should_wake && self.finding.input() == Some(&false) {
            self.finding.abandon();
        }
        let is_fresh = |found: &PoseFindings| {
            Arc::ptr_eq(&found.checker, checker)
                && found.pose == *wanted.pose
                && found.clip == wanted.clip
                && (found.strain.is_some() || !wanted.wants_strain)
        };
        if self.finding.is_running() || self.found.as_ref().is_some_and(is_fresh) {
            return;
        }
        let checker = checker.clone();
        let clip = wanted.clip;
        let pose = wanted.pose.clone();
        let wants_strain = wanted.wants_strain;
        let spawner = if should_wake { spawner.clone() } else { spawner.without_waking() };
        self.finding.start(&spawner, should_wake, move |_| {
            let strain = wants_strain.then(|| strain_maps(&checker, &pose));
            Ok(PoseFindings { findings: checker.findings(&pose), strain, checker, clip, pose })
        });
    }

    /// The findings in exactly this pose of the outfit on show.
    pub fn findings(&self, pose: &Pose) -> &[Finding] {
        let is_current = |found: &&PoseFindings| {
            found.pose == *pose
                && self
                    .current()
                    .is_some_and(|results| Arc::ptr_eq(&results.checker, &found.checker))
        };
        self.found.as_ref().filter(is_current).map_or(&[], |found| &found.findings)
    }

    /// The heat maps of the pose last examined, if they are of the outfit on show. In play they run a frame
    /// behind.
    pub fn strain_maps(&self) -> &[(usize, Heat)] {
        let is_current = |found: &&PoseFindings| {
            self.current().is_some_and(|results| Arc::ptr_eq(&results.checker, &found.checker))
        };
        self.found
            .as_ref()
            .filter(is_current)
            .and_then(|found| found.strain.as_deref())
            .unwrap_or_default()
    }

    /// The marks on the pieces whose names it `shows`. Findings run a frame behind in play, so they
    /// are carried to where their points are now.
    pub fn marks(
        &self,
        clip: ClipId,
        pose: &Pose,
        has_masks_on: bool,
        shows: impl Fn(&str) -> bool,
    ) -> Vec<Mark> {
        let Some(found) = self.found.as_ref().filter(|found| found.clip == clip) else {
            return Vec::new();
        };
        let outfit = found.checker.outfit();
        let is_shown = |finding: &&Finding| shows(&outfit.pieces()[finding.piece].name);
        let mut findings: Vec<Finding> = found.findings.iter().filter(is_shown).copied().collect();
        if found.pose != *pose {
            let mut posed = HashMap::new();
            for finding in &mut findings {
                let surface = SurfaceId::from(finding.lower);
                let points = posed
                    .entry(surface)
                    .or_insert_with(|| pose::points(outfit.surface(surface), pose));
                finding.position = points[finding.point];
            }
        }
        let spots = self.results.as_ref().map_or(&[][..], |results| &results.report.spots);
        Mark::of_findings(&found.checker, spots, clip, &findings, has_masks_on)
    }
}
