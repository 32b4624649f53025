//! The rule: against cases worked on paper, a brute-force version of it, and real outfits.

mod as_drawn;
mod brute_force;
mod close_ups;
pub mod corpus;
mod hand_made;
mod known_answers;
pub mod modular;
mod old_processor;
mod random_meshes;
mod seen;
mod spoilt;
mod verdicts;
pub mod whole_frames;

use muslin::Progress;
use muslin::check::{Options, Report};
use muslin::outfit::{Model, Outfit};

use crate::shapes::limb;

pub fn report_with(outfit: &Outfit, set: impl FnOnce(&mut Options)) -> Report {
    let mut options = Options::default();
    set(&mut options);
    muslin::check::check(outfit, &options, &Progress::default()).unwrap()
}

pub fn report(outfit: &Outfit) -> Report {
    report_with(outfit, |_| ())
}

/// The limb, with one clip that bends it by some degrees.
fn bending(degrees: f32) -> Model {
    Model { clips: vec![limb::bend("bend", degrees)], ..limb::body() }
}
