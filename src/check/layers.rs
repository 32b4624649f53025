//! Which piece lies over which.

use super::rest::{Rays, Rest};
use crate::outfit::SurfaceId;

/// How the pieces of an outfit are stacked.
#[derive(Debug, Clone)]
pub(super) struct Layers {
    /// Each piece's layer; 0 is next to the skin.
    pub numbers: Vec<u8>,
    /// For each piece, those that lie over it somewhere.
    pub over: Vec<Vec<usize>>,
}

impl Layers {
    /// Works out the stacking. Rays out from the skin vote on each pair of pieces. Layers that are
    /// stored in both pieces outvote the rays, and so does a layer that the options `set` for
    /// either.
    pub fn find(rest: &Rest, set: &[Option<u8>]) -> Self {
        let pieces = rest.outfit.pieces();
        let votes = votes(rest);
        let count = pieces.len();
        let stored = |piece: usize| pieces[piece].wear.layer();
        let lies_over = |upper: usize, lower: usize| match (stored(upper), stored(lower)) {
            (Some(high), Some(low)) if high != low => high > low,
            _ => votes[upper][lower] > votes[lower][upper],
        };
        let meet = |a: usize, b: usize| votes[a][b] + votes[b][a] > 0;

        let mut numbers: Vec<u8> = (0..count).map(|i| set[i].or(stored(i)).unwrap_or(0)).collect();

        // A piece with no layer of its own goes one above the highest that it lies over. Votes can
        // form a ring, so the passes are counted rather than run until nothing moves.
        for _ in 1..count {
            for upper in (0..count).filter(|&i| set[i].or(stored(i)).is_none()) {
                let lower = (0..count).filter(|&i| meet(upper, i) && lies_over(upper, i));
                numbers[upper] = lower.map(|i| numbers[i].saturating_add(1)).max().unwrap_or(0);
            }
        }

        // Only pieces that cover some of the same skin lie over one another.
        let is_over = |upper: usize, lower: usize| {
            let by_number = set[upper].or(set[lower]).is_some();
            let is_higher =
                if by_number { numbers[upper] > numbers[lower] } else { lies_over(upper, lower) };
            meet(upper, lower) && is_higher
        };
        let over =
            (0..count).map(|low| (0..count).filter(|&up| is_over(up, low)).collect()).collect();
        Self { numbers, over }
    }
}

/// `votes[a][b]` is the number of skin points over which piece `a` stands higher than `b`.
fn votes(rest: &Rest) -> Vec<Vec<usize>> {
    let count = rest.outfit.pieces().len();
    let mut votes = vec![vec![0; count]; count];
    if count < 2 {
        return votes;
    }
    let places = rest.places(SurfaceId::Skin, false);
    let scale = rest.outfit.body().scale();
    let seen: Vec<_> = (0..count)
        .map(|piece| rest.look(SurfaceId::Skin, &[piece], &places, Rays::AheadAndBehind))
        .collect();
    for point in 0..places.len() {
        for (upper, seen_upper) in seen.iter().enumerate() {
            let Some(upper_height) = seen_upper[point].height(scale) else { continue };
            for (lower, seen_lower) in seen.iter().enumerate() {
                let is_lower =
                    seen_lower[point].height(scale).is_some_and(|height| upper_height > height);
                votes[upper][lower] += usize::from(is_lower);
            }
        }
    }
    votes
}
