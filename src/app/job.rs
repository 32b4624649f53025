//! Work on other threads. The interface starts it, polls it each frame, and never waits.
//!
//! There is one kind of job, and two ways to hold one. A [`Latest`] is for work that answers a
//! question, where a new question makes the old answer useless. A [`Queue`] is for work that must
//! all happen, in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::{Error, Progress, Result};

/// A job as whatever runs it sees it.
pub(super) type Task = Box<dyn FnOnce() + Send>;

/// Starts jobs, and has the window draw a frame when one ends.
#[derive(Clone)]
pub(super) struct Spawner {
    run: Arc<dyn Fn(Task) + Send + Sync>,
    /// None for work whose result can wait for a frame that is coming anyway.
    window: Option<egui::Context>,
}

impl Spawner {
    /// Gives each job a thread of its own.
    pub fn threads(window: &egui::Context) -> Self {
        Self::new(window, |task| drop(std::thread::spawn(task)))
    }

    /// Hands each job to `run`, which may run it whenever it likes.
    pub fn new(window: &egui::Context, run: impl Fn(Task) + Send + Sync + 'static) -> Self {
        Self { run: Arc::new(run), window: Some(window.clone()) }
    }

    /// The same spawner, for jobs that ask for no frame when they end.
    pub fn without_waking(&self) -> Self {
        Self { window: None, ..self.clone() }
    }

    fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Job<T> {
        let (sender, result) = channel();
        let progress = Progress::default();
        let watched = progress.clone();
        let window = self.window.clone();
        (self.run)(Box::new(move || {
            // A fault of ours in one job must not take the reviewer's unsaved work with it.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&watched)));
            let is_wanted = sender.send(outcome.unwrap_or_else(|_| Err(fault()))).is_ok();
            if let Some(window) = window.filter(|_| is_wanted) {
                window.request_repaint();
            }
        }));
        Job { progress, result }
    }
}

/// Dropping a job cancels it, and its result never arrives.
struct Job<T> {
    progress: Progress,
    result: Receiver<Result<T>>,
}

impl<T> Job<T> {
    fn poll(&self) -> Option<Result<T>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(fault())),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn fault() -> Error {
    Error::System("the work stopped on a fault in Muslin; the terminal has the details".to_owned())
}

/// At most one job, with the input that it was started for. Starting another drops it, so a result
/// can never arrive after that of a later input.
pub(super) struct Latest<Input, Output>(Option<(Input, Job<Output>)>);

impl<Input, Output> Default for Latest<Input, Output> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Input, Output: Send + 'static> Latest<Input, Output> {
    pub fn start(
        &mut self,
        spawner: &Spawner,
        input: Input,
        work: impl FnOnce(&Progress) -> Result<Output> + Send + 'static,
    ) {
        self.0 = Some((input, spawner.start(work)));
    }

    /// The input of the job that is running.
    pub fn input(&self) -> Option<&Input> {
        self.0.as_ref().map(|(input, _)| input)
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.0.as_ref().map(|(_, job)| &job.progress)
    }

    /// Cancels the job, and drops its result.
    pub fn abandon(&mut self) {
        self.0 = None;
    }

    /// The job's input and result, once it has ended.
    pub fn finished(&mut self) -> Option<(Input, Result<Output>)> {
        let result = self.0.as_ref()?.1.poll()?;
        self.0.take().map(|(input, _)| (input, result))
    }
}

/// What the status bar says of some work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Activity {
    pub label: &'static str,
    /// Whether Escape stops it. Saving is never stopped, or its outcome would be unknown.
    pub can_cancel: bool,
}

type Work<T> = Box<dyn FnOnce(&Progress) -> Result<T> + Send>;

/// Jobs that run one at a time, in the order they were asked for, and whose results all arrive.
pub(super) struct Queue<T> {
    /// A job with no activity is too quick, or too much the window's own business, to be shown.
    running: Latest<Option<Activity>, T>,
    waiting: VecDeque<(Option<Activity>, Work<T>)>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { running: Latest::default(), waiting: VecDeque::new() }
    }
}

impl<T: Send + 'static> Queue<T> {
    pub fn push(
        &mut self,
        spawner: &Spawner,
        activity: Option<Activity>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) {
        self.waiting.push_back((activity, Box::new(work)));
        self.start_next(spawner);
    }

    /// The result of the first job, once it has ended. The next job is then started.
    pub fn finished(&mut self, spawner: &Spawner) -> Option<Result<T>> {
        let (_, result) = self.running.finished()?;
        self.start_next(spawner);
        Some(result)
    }

    fn start_next(&mut self, spawner: &Spawner) {
        if !self.running.is_running()
            && let Some((activity, work)) = self.waiting.pop_front()
        {
            self.running.start(spawner, activity, work);
        }
    }

    pub fn is_idle(&self) -> bool {
        !self.running.is_running()
    }

    /// The running job, if it is one to show.
    pub fn activity(&self) -> Option<(Activity, &Progress)> {
        (*self.running.input()?).zip(self.running.progress())
    }
}
