//! What can go wrong with a user's input.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of anything that takes a user's input.
pub type Result<T> = std::result::Result<T, Error>;

/// One message that names what is at fault and the cause.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file, as the user named it.
        path: PathBuf,
        /// What is wrong, with the remedy where there is one.
        cause: String,
    },
    /// The inputs are sound one by one, but cannot be used as asked.
    #[error("{0}")]
    Input(String),
    /// The machine lacks something, such as a display or a GL library.
    #[error("{0}")]
    System(String),
    /// The work was stopped through its [`Progress`](crate::Progress).
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }
}
