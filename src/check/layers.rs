//! Which piece lies over which.

use super::rest::{Rays, Rest};
use super::scene::SKIN;

/// How the pieces of an outfit are stacked.
#[derive(Debug, Clone)]
pub(super) struct Layers {
    /// Each piece's layer; 0 is next to the skin.
    pub numbers: Vec<u8>,
    /// For each piece, those that lie over it somewhere.
    pub over: Vec<Vec<usize>>,
}

impl Layers {
    /// Rays out from the skin vote on each pair. Layers stored in both pieces outvote them, and so
    /// does one `set` for either.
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
        // Votes can form a ring, so the passes are counted rather than run until nothing moves.
        for _ in 1..count {
            for upper in (0..count).filter(|&i| set[i].or(stored(i)).is_none()) {
                let lower = (0..count).filter(|&i| meet(upper, i) && lies_over(upper, i));
                numbers[upper] = lower.map(|i| numbers[i].saturating_add(1)).max().unwrap_or(0);
            }
        }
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
    let places = rest.places(SKIN, false);
    let scale = rest.outfit.body().scale();
    let seen: Vec<_> = (0..count)
        .map(|piece| rest.look(SKIN, &[piece + 1], &places, Rays::AheadAndBehind))
        .collect();
    let mut met = Vec::new();
    for point in 0..places.len() {
        met.clear();
        met.extend(
            seen.iter()
                .enumerate()
                .filter_map(|(piece, seen)| Some((piece, seen[point].height(scale)?))),
        );
        for &(upper, far) in &met {
            for &(lower, near) in &met {
                votes[upper][lower] += usize::from(far > near);
            }
        }
    }
    votes
}
