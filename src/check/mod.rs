//! The rule, swept over clips, into a report.
//!
//! [`check`] does it all. A [`Checker`] gives the same answers clip by clip, and the findings in
//! any one pose.

mod cause;
mod checker;
mod cover;
mod examine;
mod finding;
mod hair;
mod islands;
mod layers;
mod levels;
mod margins;
mod marks;
mod modular;
mod off_body;
mod options;
mod patches;
mod report;
mod rest;
mod rounding;
mod rule;
mod run;
mod scene;
mod sides;
mod sight;
mod spots;
mod strain;
mod subject;
mod sweep;
mod tally;
mod verdict;
mod visibility;
mod warnings;

pub use cause::Cause;
pub(crate) use cause::cause_of_poke;
pub use checker::Checker;
pub(crate) use checker::Scope;
pub(crate) use finding::Site;
pub use finding::{Finding, Kind};
pub(crate) use margins::Margin;
pub(crate) use marks::TORN_MM;
pub(crate) use options::matches_any;
pub use options::{Accepted, Options, Parts};
pub use report::{ClipReport, PieceReport, REST_NAME, Report};
pub(crate) use rounding::rounded;
pub(crate) use rule::BEHIND;
pub use run::check;
pub(crate) use run::{CheckedLevel, check_each_level, check_layers, check_pieces};
pub(crate) use sight::{Ray, Sight};
pub(crate) use spots::SpotVerdicts;
pub use spots::{Spot, SpotView};
pub use sweep::Sweep;
pub use tally::Tally;
pub(crate) use verdict::{PLAYER_FOV, SCREEN_HEIGHT, distance_scale, pixels_covered};
pub use verdict::{VIEW_DISTANCES, Verdict};

const CM2_PER_M2: f32 = 1e4;
