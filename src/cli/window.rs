//! `muslin` with no command: the window.

use std::path::PathBuf;

use super::Outcome;
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A body, pieces, clips and recipes in any order, a saved review, or a wardrobe's folder; none opens the demo
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    // A mistyped command would otherwise open a window to say that it is no file.
    if let Some(missing) = args.paths.iter().find(|path| !path.exists()) {
        return Err(Error::file(missing, "is neither a file nor a command; see `muslin --help`"));
    }
    crate::app::run(args.paths).map(|()| Outcome::Passed)
}
