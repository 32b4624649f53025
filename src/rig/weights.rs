//! How much each bone moves one vertex.

use glam::{Affine3A, Mat3A, Vec3A};
use smallvec::{SmallVec, smallvec};

/// Weights below this move a vertex by less than a weld's tolerance.
const NEGLIGIBLE: f32 = 1e-4;

/// Pairs of an index and a weight, heaviest first, summing to 1 (or empty). The index is a joint
/// of a [`Skin`](super::Skin) or a bone of a skeleton, as whatever holds the weights says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Weights(Pairs);

/// Nearly every vertex has four weights or fewer, and then needs no allocation.
type Pairs = SmallVec<[(u32, f32); 4]>;

impl Weights {
    /// All the weight on one index.
    pub fn only(index: usize) -> Self {
        Self(smallvec![(index as u32, 1.0)])
    }

    /// Sums repeated indices, drops what is not positive, sorts and normalises.
    pub fn new(pairs: impl IntoIterator<Item = (usize, f32)>) -> Self {
        let mut merged = Pairs::new();
        for (index, weight) in pairs.into_iter().filter(|pair| pair.1 > 0.0) {
            match merged.iter_mut().find(|known| known.0 == index as u32) {
                Some(known) => known.1 += weight,
                None => merged.push((index as u32, weight)),
            }
        }
        merged.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let total: f32 = merged.iter().map(|pair| pair.1).sum();
        merged.iter_mut().for_each(|pair| pair.1 /= total);
        Self(merged)
    }

    /// A mix of several sets, each with its share.
    pub fn mix<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let scaled = |(part, share): (&'a Self, f32)| part.iter().map(move |(i, w)| (i, w * share));
        Self::new(parts.into_iter().flat_map(scaled))
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + Clone + '_ {
        self.0.iter().map(|&(index, weight)| (index as usize, weight))
    }

    /// The weight on one index.
    pub fn on(&self, index: usize) -> f32 {
        self.iter().find(|pair| pair.0 == index).map_or(0.0, |pair| pair.1)
    }

    pub fn heaviest(&self) -> Option<usize> {
        self.iter().next().map(|pair| pair.0)
    }

    /// The four heaviest, as engines take them.
    pub fn four(&self) -> Self {
        Self::new(self.iter().take(4).filter(|pair| pair.1 >= NEGLIGIBLE))
    }

    /// The weighted sum of each index's matrix.
    pub(crate) fn blend(&self, matrix_of: impl Fn(usize) -> Affine3A) -> Affine3A {
        let mut sum = Affine3A { matrix3: Mat3A::ZERO, translation: Vec3A::ZERO };
        for (index, weight) in self.iter() {
            let matrix = matrix_of(index);
            sum.matrix3 += matrix.matrix3 * weight;
            sum.translation += matrix.translation * weight;
        }
        sum
    }

    /// The same weights with every index replaced.
    pub(crate) fn renumbered(&self, new_index: impl Fn(usize) -> usize) -> Self {
        Self::new(self.iter().map(|(index, weight)| (new_index(index), weight)))
    }
}
