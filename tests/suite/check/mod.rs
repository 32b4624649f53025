//! The rule: against cases worked on paper, a brute-force version of it, and real outfits.

mod brute_force;
pub mod corpus;
mod hand_made;
mod known_answers;
mod old_processor;
mod random_meshes;
mod verdicts;
pub mod whole_frames;

use muslin::Progress;
use muslin::check::{Options, Report};
use muslin::outfit::Outfit;

pub fn report_with(outfit: &Outfit, set: impl FnOnce(&mut Options)) -> Report {
    let mut options = Options::default();
    set(&mut options);
    muslin::check::check(outfit, &options, &Progress::default()).unwrap()
}

pub fn report(outfit: &Outfit) -> Report {
    report_with(outfit, |_| ())
}
