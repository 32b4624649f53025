//! `muslin new`, `build` and `export`.

use super::Outcome;
use crate::{Error, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(_: Command) -> Result<Outcome> {
    Err(Error::input("not built yet"))
}
