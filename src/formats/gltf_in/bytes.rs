//! Slices of a file that keep the file's memory alive.

use std::ops::Range;
use std::sync::Arc;

/// Some bytes of a file, without a copy.
#[derive(Clone, Default)]
pub(super) struct Bytes {
    whole: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Bytes {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), whole: Arc::new(bytes) }
    }

    pub fn get(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }

    /// A part of these bytes, or `None` if it would run past their end.
    pub fn part(&self, start: usize, length: usize) -> Option<Self> {
        let end = start.checked_add(length).filter(|&end| end <= self.range.len())?;
        let range = self.range.start + start..self.range.start + end;
        Some(Self { whole: self.whole.clone(), range })
    }
}
