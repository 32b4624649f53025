//! The fit: its stages on shapes worked on paper, placing on the demo body, and real outfits.

mod carrying;
mod command;
mod corpus;
mod masks;
mod no_harm;
pub mod own_clips;
mod placing;
mod shaping;

use muslin::Progress;
use muslin::fit::{Fitted, Options, fit};
use muslin::outfit::Outfit;

/// Fits every piece.
fn fitted_with(outfit: &Outfit, set: impl FnOnce(&mut Options)) -> Fitted {
    let mut options = Options::default();
    set(&mut options);
    let all: Vec<usize> = (0..outfit.pieces().len()).collect();
    fit(outfit, &all, &options, &Progress::default()).unwrap()
}

pub fn fitted(outfit: &Outfit) -> Fitted {
    fitted_with(outfit, |_| ())
}
