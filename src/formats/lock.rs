//! Taking turns with other processes, and other threads, at changing some files.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use crate::{Error, Progress, Result};

/// How often a lock that another holds is tried again. A sign-off holds its lock about this long.
const RETRY_EVERY: Duration = Duration::from_millis(10);

/// An exclusive lock on a file that exists only while it is held, or after its holder was killed.
/// The system frees the lock with its process, so a file left behind keeps nobody waiting.
pub(crate) struct LockFile {
    path: PathBuf,
    _locked: File,
}

impl LockFile {
    /// Waits for the lock, unless the work is cancelled. Gives none in a folder that cannot be
    /// written: nothing there can change either, and a write will say so for itself.
    pub fn acquire(path: &Path, progress: &Progress) -> Result<Option<Self>> {
        loop {
            match Self::try_acquire(path) {
                Ok(Some(lock)) => return Ok(Some(lock)),
                Ok(None) => progress.advance(0)?,
                Err(error) => {
                    return match error.kind() {
                        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Ok(None),
                        _ => Err(Error::file(path, format!("cannot be locked: {error}"))),
                    };
                }
            }
            std::thread::sleep(RETRY_EVERY);
        }
    }

    /// The lock, or none if another holds it.
    pub fn try_acquire(path: &Path) -> std::io::Result<Option<Self>> {
        if path.is_symlink() {
            return Err(std::io::Error::other("it is a link; delete it"));
        }
        let file =
            File::options().create(true).truncate(false).read(true).write(true).open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // The last holder may have deleted the file after it was opened here, and a lock on a
        // deleted file keeps nobody out.
        let opened = Handle::from_file(file.try_clone()?)?;
        let is_current = Handle::from_path(path).is_ok_and(|current| current == opened);
        Ok(is_current.then(|| Self { path: path.to_owned(), _locked: file }))
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        // A file that cannot be deleted is harmless, since the next holder takes it over.
        _ = fs::remove_file(&self.path);
    }
}
