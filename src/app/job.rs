//! Work on another thread. The interface starts it, polls it each frame, and never waits.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use crate::{Error, Progress, Result};

/// Dropping a job cancels it, so a result whose inputs have changed never arrives.
pub(super) struct Job<T> {
    pub progress: Progress,
    result: Receiver<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    /// The window draws a frame when the work ends.
    pub fn start(
        context: &egui::Context,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        Self::start_waking(Some(context.clone()), work)
    }

    /// With no context to wake, the result waits for a frame that is coming anyway.
    pub fn start_waking(
        context: Option<egui::Context>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        let progress = Progress::default();
        let (sender, result) = channel();
        let watched = progress.clone();
        std::thread::spawn(move || {
            // A fault of ours in one job must not take the reviewer's unsaved work with it.
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&watched)));
            let is_wanted = sender.send(outcome.unwrap_or_else(|_| Err(stopped()))).is_ok();
            if let Some(context) = context.filter(|_| is_wanted) {
                context.request_repaint();
            }
        });
        Self { progress, result }
    }

    /// Empties the slot and returns the result, if the job in it has ended.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        let result = match slot.as_ref()?.result.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(stopped()),
        };
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn stopped() -> Error {
    Error::System("the work stopped on a fault in Muslin; the terminal has the details".to_owned())
}
