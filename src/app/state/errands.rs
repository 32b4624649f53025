//! One-off work, such as opening or writing a file: done on another thread, then applied here.

use super::State;
use crate::app::job::Job;
use crate::{Progress, Result};

type Then = Box<dyn FnOnce(&mut State) + Send>;

pub(in crate::app) struct Errand {
    /// What the status bar calls it. One with no label is too quick to show, or to cancel.
    pub label: Option<&'static str>,
    /// A later errand of the same kind cancels this one.
    kind: Option<&'static str>,
    job: Option<Job<Then>>,
}

impl Errand {
    pub fn progress(&self) -> Option<&Progress> {
        self.job.as_ref().map(|job| &job.progress)
    }
}

impl State {
    /// `work` returns what to do to the state with its result. Its error becomes a notice.
    pub(super) fn errand<F: FnOnce(&mut State) + Send + 'static>(
        &mut self,
        label: Option<&'static str>,
        kind: Option<&'static str>,
        work: impl FnOnce(&Progress) -> Result<F> + Send + 'static,
    ) {
        self.errands.retain(|errand| kind.is_none() || errand.kind != kind);
        let job =
            Job::start(&self.context, |progress| work(progress).map(|then| Box::new(then) as Then));
        self.errands.push(Errand { label, kind, job: Some(job) });
    }

    pub(super) fn finish_errands(&mut self) {
        let finished: Vec<Result<Then>> =
            self.errands.iter_mut().filter_map(|errand| Job::finished(&mut errand.job)).collect();
        self.errands.retain(|errand| errand.job.is_some());
        for result in finished {
            match result {
                Ok(then) => then(self),
                Err(error) => self.fail(&error),
            }
        }
    }
}
