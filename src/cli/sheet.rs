//! `muslin sheet`.

use super::Outcome;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Result<Outcome> {
    Err(Error::input("not built yet"))
}
