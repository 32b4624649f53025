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
        for (index, weight) in pairs.into_iter().filter(|&(_, weight)| weight > 0.0) {
            match merged.iter_mut().find(|(known, _)| *known == index as u32) {
                Some((_, sum)) => *sum += weight,
                None => merged.push((index as u32, weight)),
            }
        }
        // Equal weights go in the order of their indices, so that the order of `pairs` never shows.
        merged.sort_by(|(a, a_weight), (b, b_weight)| b_weight.total_cmp(a_weight).then(a.cmp(b)));
        let total: f32 = merged.iter().map(|&(_, weight)| weight).sum();
        for (_, weight) in &mut merged {
            *weight /= total;
        }
        Self(merged)
    }

    /// A mix of several sets, each with its share.
    pub fn mix<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let scaled = |(part, share): (&'a Self, f32)| part.iter().map(move |(i, w)| (i, w * share));
        Self::new(parts.into_iter().flat_map(scaled))
    }

    /// Each index and its weight, heaviest first.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + Clone + '_ {
        self.0.iter().map(|&(index, weight)| (index as usize, weight))
    }

    /// The weight on one index.
    pub fn on(&self, index: usize) -> f32 {
        self.iter().find(|&(own, _)| own == index).map_or(0.0, |(_, weight)| weight)
    }

    /// The index with the most weight, or `None` if there are no weights.
    pub fn heaviest(&self) -> Option<usize> {
        self.iter().next().map(|(index, _)| index)
    }

    /// The four heaviest weights, normalised again, as engines take them.
    pub fn four(&self) -> Self {
        Self::new(self.iter().take(4).filter(|&(_, weight)| weight >= NEGLIGIBLE))
    }

    /// How much weight would have to move to make these weights the others, from 0 to 1.
    pub(crate) fn difference(&self, other: &Self) -> f32 {
        1.0 - self.iter().map(|(index, weight)| weight.min(other.on(index))).sum::<f32>()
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

#[cfg(test)]
mod tests {
    use super::Weights;

    fn pairs(weights: &Weights) -> Vec<(usize, f32)> {
        weights.iter().collect()
    }

    #[test]
    fn weights_are_merged_sorted_and_normalised() {
        let weights =
            Weights::new([(7, 1.0), (5, 2.0), (2, 2.0), (7, 3.0), (9, -1.0), (4, f32::NAN)]);
        assert_eq!(pairs(&weights), [(7, 0.5), (2, 0.25), (5, 0.25)]);
        let mixed = Weights::mix([(&weights, 1.0), (&Weights::only(2), 1.0)]);
        assert_eq!(pairs(&mixed), [(2, 0.625), (7, 0.25), (5, 0.125)]);
    }

    #[test]
    fn the_four_heaviest_share_out_what_is_dropped() {
        let five = Weights::new([(0, 1.0), (1, 1.0), (2, 1.0), (3, 1.0), (4, 4.0)]);
        let expected = [(4, 4.0 / 7.0), (0, 1.0 / 7.0), (1, 1.0 / 7.0), (2, 1.0 / 7.0)];
        assert_eq!(pairs(&five.four()), expected);
    }
}
