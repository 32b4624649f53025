//! Parallel work with a bound on how much is in hand at once.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Result;

/// Maps items on the thread pool, with at most one in hand for each thread. Returns the results in
/// order, or the error of the first item that has one.
///
/// A parallel iterator has no such bound: a thread that waits for work inside one item starts on
/// the next item meanwhile, and each holds its meshes and textures until it is done.
pub(super) fn map_in_turns<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let workers = rayon::current_num_threads().min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let take_next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let run_worker = |_| std::iter::from_fn(take_next).map(|(index, item)| (index, work(item)));
    let mut results: Vec<(usize, Result<U>)> =
        (0..workers).into_par_iter().with_max_len(1).flat_map_iter(run_worker).collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
