//! The check of a pose that is being made by hand, which is in none of the body's clips.

use std::sync::Arc;

use super::inspector::Subject;
use super::job::{Latest, Spawner};
use crate::check::{Checker, Finding, Report, Scope};
use crate::outfit::{ClipId, HandPose, Outfit};
use crate::render::Mark;
use crate::{Progress, Result};

/// What the pose is called in a report and on a sheet.
pub(super) const POSE_NAME: &str = "posed by hand";

type Question = (Subject, HandPose);

struct Answer {
    checker: Checker,
    clip: ClipId,
    report: Report,
    findings: Vec<Finding>,
}

impl Answer {
    fn new(outfit: &Outfit, (subject, pose): &Question, progress: &Progress) -> Result<Self> {
        let posed = outfit.with_pose(POSE_NAME, pose)?;
        let body = posed.body();
        let clip = body.clip_ids().last().unwrap_or_default();
        let scope = Scope { is_of_one_pose: true, ..Scope::default() };
        let checker = Checker::with_scope(&posed, &subject.rule, scope)?;
        let report = checker.report([&checker.sweep(clip.index(), progress)?]);
        let findings = checker.findings(&body.pose_by_hand(pose)?);
        Ok(Self { checker, clip, report, findings })
    }
}

#[derive(Default)]
pub(super) struct PoseCheck {
    asked: Option<Question>,
    checking: Latest<Question, Answer>,
    /// The latest answer, which trails the pose while a joint is dragged.
    answer: Option<(Question, Result<Answer>)>,
}

impl PoseCheck {
    pub fn is_running(&self) -> bool {
        self.checking.is_running()
    }

    /// A check in hand is let finish, or none would ever arrive during a drag.
    pub fn follow(&mut self, spawner: &Spawner, outfit: &Arc<Outfit>, question: Question) {
        if let Some(answer) = self.checking.finished() {
            self.answer = Some(answer);
        }
        let is_answered = self.answer.as_ref().is_some_and(|(answered, _)| *answered == question);
        if !is_answered && !self.is_running() {
            let outfit = outfit.clone();
            let input = question.clone();
            self.checking.start(spawner, question.clone(), move |progress| {
                Answer::new(&outfit, &input, progress)
            });
        }
        self.asked = Some(question);
    }

    /// The report on exactly the pose and the outfit that were last asked about.
    pub fn report(&self) -> Option<&Report> {
        let (_, answer) =
            self.answer.as_ref().filter(|(answered, _)| Some(answered) == self.asked.as_ref())?;
        answer.as_ref().ok().map(|answer| &answer.report)
    }

    /// The marks on the pieces whose names it `shows`.
    pub fn marks(&self, has_masks_on: bool, shows: impl Fn(&str) -> bool) -> Vec<Mark> {
        let Some((_, Ok(Answer { checker, clip, report, findings }))) = &self.answer else {
            return Vec::new();
        };
        let is_shown = |finding: &&Finding| shows(&checker.outfit().pieces()[finding.piece].name);
        let shown: Vec<Finding> = findings.iter().filter(is_shown).copied().collect();
        Mark::of_findings(checker, &report.spots, *clip, &shown, has_masks_on)
    }
}
