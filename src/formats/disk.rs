//! Reading regular files, and replacing files in one step.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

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
    replace(path, bytes).map_err(|error| Error::file(path, format!("cannot be written: {error}")))
}

/// Whether a write that was killed left this file.
pub(crate) fn is_leftover(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    fs::create_dir_all(&folder)?;
    // Made as any new file is, since a temporary file's own permissions would keep a team out.
    let mut file = tempfile::Builder::new()
        .prefix(UNFINISHED)
        .make_in(&folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(path).map(|old| old.permissions())
        && path.is_file()
    {
        if old.readonly() {
            return Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        file.as_file().set_permissions(old)?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
