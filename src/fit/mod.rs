//! Fitting a piece so that no skin shows in any clip.
//!
//! [`fit`] runs five stages, each of which [`Options`] can switch off: place, enclose, weigh,
//! solve in the clips, and mask. One fit serves brought and grown pieces.

mod affix;
mod billow;
mod blend;
mod constraint_set;
mod decimate;
mod displacement;
mod enclose;
mod field;
mod mask;
mod mirror;
mod options;
mod outcome;
mod pipeline;
mod place;
mod rebase;
mod reshape;
mod roll;
mod scan;
mod solve;
mod split;
mod stuck;
mod tune;
mod weigh;
mod working_piece;

pub use affix::{affix, carry};
pub use options::{Options, Stages};
pub use outcome::{Fitted, PieceFit};
pub use pipeline::fit;
pub(crate) use pipeline::fit_unchecked;
pub use place::{Placement, place};
pub use roll::roll;
pub use stuck::{Cause, Stuck};
