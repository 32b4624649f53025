//! The rule, swept over clips, into a report.
