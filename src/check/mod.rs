//! The rule, swept over clips, into a report.
//!
//! [`check`] does it all. A [`Checker`] gives the same answers clip by clip, and the findings in
//! any one pose.

mod checker;
mod cover;
mod examine;
mod finding;
mod hair;
mod layers;
mod levels;
mod marks;
mod options;
mod report;
mod rest;
mod rounding;
mod rule;
mod run;
mod scene;
mod spots;
mod subject;
mod sweep;
mod tally;

pub use checker::Checker;
pub(crate) use checker::Scope;
pub(crate) use finding::Site;
pub use finding::{Finding, Kind};
pub(crate) use options::matches_any;
pub use options::{Accepted, Options, Parts};
pub use report::{ClipReport, PieceReport, REST_NAME, Report};
pub(crate) use rounding::rounded;
pub use run::check;
pub(crate) use run::{check_each_level, check_piece};
pub use spots::Spot;
pub use sweep::Sweep;
pub use tally::Tally;
