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
mod options;
mod report;
mod rest;
mod rule;
mod scene;
mod spots;
mod subject;
mod sweep;

pub use checker::{Checker, check};
pub(crate) use finding::Site;
pub use finding::{Finding, Kind};
pub(crate) use options::matches_any;
pub use options::{Accepted, Options, Parts};
pub(crate) use report::rounded;
pub use report::{ClipReport, PieceReport, REST_NAME, Report};
pub use spots::Spot;
pub use sweep::{Sweep, Tally};
