//! Fitting a piece so that no skin shows in any clip.
//!
//! [`fit`] runs five stages, each of which [`Options`] can switch off: place, enclose, weigh,
//! solve in the clips, and mask. One fit serves brought and grown pieces.

mod affix;
mod billow;
mod brush;
mod darn;
mod decimate;
mod demand;
mod displacement;
mod enclose;
mod field;
mod key_poses;
mod levels;
mod mask;
mod membrane;
mod mirror;
mod options;
mod outcome;
mod own_clips;
mod patches;
mod pipeline;
mod place;
mod posing;
mod rebase;
mod reshape;
mod rigid_parts;
mod roll;
mod room;
mod scan;
mod seams;
mod solve;
mod source_map;
mod split;
mod spoiling;
mod standing;
mod strays;
mod stretch;
mod stuck;
mod tears;
mod turns;
mod weigh;
mod working_piece;

pub use affix::{affix, carry};
pub(crate) use brush::{Brush, Brushwork, FULL_PUSH_MM, Stroke, with_pins};
pub(crate) use decimate::decimated;
pub use options::{Options, Stages};
pub use outcome::{Fitted, PieceFit};
#[cfg(feature = "cli")]
pub(crate) use pipeline::count_results;
pub use pipeline::fit;
pub(crate) use pipeline::fit_unchecked;
pub use place::{Placement, place};
pub(crate) use place::{pivot_of, slot_named};
pub(crate) use roll::can_roll;
pub use roll::roll;
pub(crate) use room::{Room, reshaped_alike, with_room};
pub(crate) use source_map::SourceMap;
pub use stuck::{Cause, Stuck};

/// Counts the changes to Muslin that alter a grown or fitted shape, or a verdict. It is part of
/// every manifest's `inputs_hash`, so raising it makes built files stale and a new version of
/// Muslin alone does not. `tests/suite/release` fails when a shape changes and this does not.
pub(crate) const FIT_REVISION: u32 = 4;
