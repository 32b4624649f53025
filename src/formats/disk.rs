//! Reading regular files, and replacing files in one step.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Parsed, limits};
use crate::{Error, Result};

/// What a file is called until it is whole.
const UNFINISHED: &str = ".muslin-unfinished-";

/// Reads a regular file. A pipe or a device could block or never end, so it is not even opened.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_regular(path).map_err(|cause| Error::file(path, cause))
}

pub(super) fn read_regular(path: &Path) -> Parsed<Vec<u8>> {
    let describe = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => "no such file".to_owned(),
        _ => error.to_string(),
    };
    let metadata = fs::metadata(path).map_err(describe)?;
    if metadata.is_dir() {
        Err("is a folder, not a file".into())
    } else if !metadata.is_file() {
        Err("is not a regular file".into())
    } else if metadata.len() > limits::FILE_BYTES {
        Err(format!("is over the limit of {} GiB", limits::FILE_BYTES >> 30))
    } else {
        fs::read(path).map_err(describe)
    }
}

/// The file that a model in `folder` means by `name`, allowing for what Windows forgives: a
/// backslash, letter case, and a path on the artist's machine to a file that now lies beside it.
pub(super) fn locate(folder: &Path, name: &str) -> Parsed<PathBuf> {
    let name = name.replace('\\', "/");
    let name = name.strip_prefix("file:///").map_or(name.clone(), |rest| format!("/{rest}"));
    if name.contains("://") || name.starts_with("//") {
        return Err("is on the network, which Muslin never reads; put it beside the model".into());
    }
    let exact = folder.join(&name);
    if exact.exists() {
        return Ok(exact);
    }
    let wanted = name.rsplit('/').next().unwrap_or_default().to_lowercase();
    let search = |folder: &Path| {
        let entries = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
        let names = entries.map(|entry| entry.file_name());
        let found = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min();
        found.map(|name| folder.join(name))
    };
    Ok(exact.parent().and_then(search).or_else(|| search(folder)).unwrap_or(exact))
}

/// Writes a file, making its folder if need be, so that a reader or a crash sees all of the old
/// contents or all of the new. A symbolic link at `path` is replaced, not followed.
pub fn write_atomic(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    replace(path, bytes).map_err(|error| unwritable(path, &error))
}

/// Fails as writing `path` would, as far as can be known beforehand, and leaves nothing behind.
pub(super) fn require_writable(path: &Path) -> Result<()> {
    let probe = || {
        require_replaceable(path)?;
        // Folders that are missing will be made in the nearest one that is there.
        let folder = folder_of(path);
        let nearest = folder.ancestors().find(|above| above.exists()).unwrap_or(&folder);
        create_unfinished(nearest).map(drop)
    };
    probe().map_err(|error| unwritable(path, &error))
}

/// Deletes what writes that were killed have left in a folder. A write that is still going on
/// holds a lock on its file, and is left alone.
pub(crate) fn remove_leftovers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_unfinished = entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes());
        if is_unfinished
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = fs::File::open(entry.path())
            && file.try_lock().is_ok()
        {
            // A leftover that is another user's to delete does no harm where it is.
            _ = fs::remove_file(entry.path());
        }
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::file(path, format!("cannot be written: {error}"))
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

fn require_replaceable(path: &Path) -> std::io::Result<()> {
    match fs::metadata(path) {
        Ok(old) if old.is_dir() && !path.is_symlink() => {
            Err(std::io::Error::new(ErrorKind::IsADirectory, "it is a folder"))
        }
        Ok(old) if old.is_file() && old.permissions().readonly() => {
            Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        }
        _ => Ok(()),
    }
}

/// A new file in a folder, locked so that [`remove_leftovers`] knows that it is in use.
fn create_unfinished(folder: &Path) -> std::io::Result<NamedTempFile> {
    loop {
        // Made as any new file is, since a temporary file's own permissions would keep a team out.
        let file = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .make_in(folder, |path| fs::File::create_new(path))?;
        // Where the file system has no locks, `remove_leftovers` gets none either.
        _ = file.as_file().lock();
        // Another writer may have taken it for a leftover in the moment before it was locked.
        if file.path().exists() {
            return Ok(file);
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    require_replaceable(path)?;
    let folder = folder_of(path);
    fs::create_dir_all(&folder)?;
    remove_leftovers(&folder);
    let mut file = create_unfinished(&folder)?;
    if let Ok(old) = fs::metadata(path)
        && old.is_file()
    {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    // The file is closed, and so unlocked, only once it has its name.
    file.persist(path).map(drop).map_err(|error| error.error)
}
