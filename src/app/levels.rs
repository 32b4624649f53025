//! The check of every level of detail, which the verdict needs while the viewport shows only one.

use std::sync::Arc;

use super::inspector::Subject;
use super::job::{Latest, Spawner};
use crate::Result;
use crate::check::{self, Report};
use crate::outfit::Outfit;

#[derive(Default)]
pub(super) struct LevelsCheck {
    /// What the job and the report are of. It is none while the outfit has no levels.
    subject: Option<Subject>,
    checking: Latest<(), Report>,
    report: Option<Result<Report>>,
}

impl LevelsCheck {
    /// The report on the outfit and the rule that were last asked for, once it has been made.
    pub fn report(&self) -> Option<&Result<Report>> {
        self.report.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.checking.is_running()
    }

    /// Takes in a finished check, and starts one if it `is_due`. The level on show has its turn first.
    pub fn follow(
        &mut self,
        spawner: &Spawner,
        outfit: &Arc<Outfit>,
        subject: Subject,
        is_due: bool,
    ) {
        if self.subject.as_ref() != Some(&subject) {
            *self = Self { subject: Some(subject.clone()), ..Self::default() };
        }
        if let Some(((), report)) = self.checking.finished() {
            self.report = Some(report);
        }
        if is_due && self.report.is_none() && !self.is_running() {
            let outfit = outfit.clone();
            self.checking.start(spawner, (), move |progress| {
                let levels = check::check_each_level(&outfit, &subject.rule, progress)?;
                Ok(Report::of_levels(levels.into_iter().map(|level| level.report).collect()))
            });
        }
    }
}
