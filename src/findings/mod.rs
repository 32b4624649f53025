//! Helps a person look at what the check found, with no window or GPU: what lies along a line of
//! sight, what a click lands on, and the words for spots and verdicts.

mod probe;
mod sight;
mod wording;

pub(crate) use probe::Probe;
pub(crate) use sight::{Ray, Sight};
pub(crate) use wording::{counted, size_of_spot, verdict_of};
