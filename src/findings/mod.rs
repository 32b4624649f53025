//! Helps a person look at what the check found, with no window or GPU: what a click lands on,
//! every clip at a glance, their notes, and the words for spots and verdicts.

mod axis;
mod note;
mod overview;
mod probe;
mod wording;

pub(crate) use axis::round_ticks;
pub(crate) use note::{Note, Signature, Viewpoint};
pub(crate) use overview::{ClipHeat, overview};
pub(crate) use probe::Probe;
pub(crate) use wording::{
    counted, pixels_in_words, size_of_spot, standing_of_spot, things_to_look_at, verdict_of,
};
