//! Remembering slow results by the hash of their inputs.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::fingerprint::ContentHash;

/// Results by the hash of all that they were made from, shared between threads. An entry can
/// always be made again, so forgetting one costs only time.
pub(crate) struct Memo<T>(Mutex<Entries<T>>);

struct Entries<T> {
    by_key: HashMap<ContentHash, Entry<T>>,
    /// Counts look-ups, to tell which entries were used last.
    clock: u64,
    /// The clock when [`Memo::trim_idle`] last ran.
    trimmed_at: u64,
}

struct Entry<T> {
    value: T,
    used_at: u64,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::new(Entries { by_key: HashMap::new(), clock: 0, trimmed_at: 0 }))
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, key: ContentHash) -> Option<T> {
        let entries = &mut *self.entries();
        let entry = entries.by_key.get_mut(&key)?;
        entries.clock += 1;
        entry.used_at = entries.clock;
        Some(entry.value.clone())
    }

    pub fn insert(&self, key: ContentHash, value: T) {
        let mut entries = self.entries();
        entries.clock += 1;
        let used_at = entries.clock;
        entries.by_key.insert(key, Entry { value, used_at });
    }

    /// No lock is held while `make` runs, so two threads may both make one value.
    pub fn get_or_make(&self, key: ContentHash, make: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = self.get(key) {
            return Ok(known);
        }
        let value = make()?;
        self.insert(key, value.clone());
        Ok(value)
    }

    /// Forgets all but the `capacity` entries that were used last.
    pub fn trim(&self, capacity: usize) {
        self.entries().forget(capacity, u64::MAX);
    }

    /// As [`trim`](Self::trim), but keeps whatever was used since this last ran. So work that needs
    /// more entries than `capacity` at once still comes to an end.
    pub fn trim_idle(&self, capacity: usize) {
        let entries = &mut *self.entries();
        let trimmed_at = std::mem::replace(&mut entries.trimmed_at, entries.clock);
        entries.forget(capacity, trimmed_at);
    }

    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Entries<T> {
    /// Keeps the `capacity` entries used last, and any used after the clock read `spared_after`.
    fn forget(&mut self, capacity: usize, spared_after: u64) {
        let mut uses: Vec<u64> = self.by_key.values().map(|entry| entry.used_at).collect();
        uses.sort_unstable();
        if let Some(&newest_to_go) = uses.iter().rev().nth(capacity) {
            self.by_key.retain(|_, entry| entry.used_at > newest_to_go.min(spared_after));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled() -> Memo<u8> {
        let memo = Memo::default();
        for number in 0..4 {
            memo.insert(ContentHash::of_bytes([number]), number);
        }
        memo
    }

    fn kept(memo: &Memo<u8>) -> Vec<u8> {
        (0..4).filter_map(|number| memo.get(ContentHash::of_bytes([number]))).collect()
    }

    #[test]
    fn trimming_keeps_what_was_used_last() {
        let memo = filled();
        memo.get(ContentHash::of_bytes([0]));
        memo.trim(2);
        assert_eq!(kept(&memo), [0, 3]);
    }

    #[test]
    fn entries_in_use_outlast_one_idle_trim_but_not_two() {
        let memo = filled();
        memo.trim_idle(1);
        assert_eq!(kept(&memo), [0, 1, 2, 3]);
        memo.trim_idle(1);
        memo.trim_idle(1);
        assert_eq!(kept(&memo), [3]);
    }
}
