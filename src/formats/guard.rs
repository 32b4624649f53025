//! Refusing, before any work is done, an output that would destroy an input or cannot be written.

use std::path::{Path, PathBuf};

use super::disk::require_writable;
use super::{is_model_path, resolved};
use crate::{Error, Result};

/// The inputs of some work, which none of its outputs may replace.
#[derive(Debug, Clone, Default)]
pub(crate) struct OutputGuard {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl OutputGuard {
    pub fn protect_files(&mut self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.files.extend(files.into_iter().map(|file| resolved(file.as_ref())));
    }

    /// Protects every file under a folder, and keeps new models out of it, since they would be
    /// read as sources.
    pub fn protect_folder(&mut self, folder: &Path) {
        self.folders.push(resolved(folder));
    }

    /// Fails if writing `output` would replace an input, or add to a protected folder's sources.
    pub fn require_not_an_input(&self, output: &Path) -> Result<()> {
        let real = resolved(output);
        let is_in_folder = self.folders.iter().any(|folder| real.starts_with(folder));
        if self.files.contains(&real) && real.exists() {
            Err(Error::file(output, "is an input, and is never written over; choose another name"))
        } else if is_in_folder && (real.exists() || is_model_path(output)) {
            let cause = "is among the sources, which are never written over; write somewhere else";
            Err(Error::file(output, cause))
        } else {
            Ok(())
        }
    }

    /// Fails unless each output is no input, can be written, and has a name of its own.
    pub fn require_all(&self, outputs: &[impl AsRef<Path>]) -> Result<()> {
        for (index, output) in outputs.iter().map(AsRef::as_ref).enumerate() {
            self.require_not_an_input(output)?;
            // Windows and macOS ignore letter case.
            let is_namesake = |other: &Path| other.as_os_str().eq_ignore_ascii_case(output);
            if outputs[..index].iter().map(AsRef::as_ref).any(is_namesake) {
                return Err(Error::file(output, "would be written for two pieces; rename one"));
            }
            require_writable(output)?;
        }
        Ok(())
    }
}
