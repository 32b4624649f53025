//! Watching and stopping long work from another thread.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Result};

/// A handle shared by some work and whoever watches it. Clones see the same state.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    stage: Arc<Stage>,
}

#[derive(Debug, Default)]
struct Stage {
    name: Mutex<String>,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    /// Asks the work to stop. It returns [`Error::Cancelled`] soon after.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// What the work is doing now.
    pub fn stage(&self) -> String {
        self.stage.name.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// How much of the stage is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        let total = self.stage.total.load(Relaxed).max(1);
        (self.stage.done.load(Relaxed) as f32 / total as f32).min(1.0)
    }

    /// Starts a stage of `steps` steps.
    pub(crate) fn begin(&self, name: impl Into<String>, steps: usize) {
        *self.stage.name.lock().unwrap_or_else(PoisonError::into_inner) = name.into();
        self.stage.done.store(0, Relaxed);
        self.stage.total.store(steps, Relaxed);
    }

    /// Counts finished steps, and fails once the work is cancelled.
    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        self.stage.done.fetch_add(steps, Relaxed);
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// A handle for inner work: cancelled with this one, but its stages are not shown.
    pub(crate) fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), stage: Arc::default() }
    }
}
