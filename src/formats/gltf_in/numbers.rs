//! An accessor's contents, once read.

use crate::formats::Parsed;

/// The elements of an accessor, one after another.
#[derive(Debug, Clone)]
pub(in crate::formats) struct Numbers<T = f32> {
    pub values: Vec<T>,
    /// Components in each element.
    pub width: usize,
}

impl Numbers {
    /// How many elements there are.
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    /// Keeps the elements at these indices, which must be in range.
    pub fn keep_only(&mut self, elements: &[u32]) {
        let element = |&index: &u32| &self.values[index as usize * self.width..][..self.width];
        self.values = elements.iter().flat_map(element).copied().collect();
    }

    /// Makes each element into a vector or a matrix. Fails unless an element has `N` numbers.
    pub fn into<const N: usize, T>(self, make: impl Fn([f32; N]) -> T) -> Parsed<Vec<T>> {
        if self.width != N {
            return Err(format!("has elements of {} numbers where {N} are needed", self.width));
        }
        Ok(self.values.as_chunks().0.iter().map(|&element| make(element)).collect())
    }
}
