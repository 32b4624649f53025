//! Writing so that nothing is lost, and nothing lands outside the wardrobe.

use std::path::Path;

use super::folder::entries;
use super::{BodySource, Wardrobe};
use crate::formats::{Toml, read_file, remove_leftovers, write_atomic};
use crate::kit::Recipe;
use crate::{Error, Result};

/// How a save ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Saved {
    /// The file now holds the recipe.
    Written,
    /// The file is not as it was read, so it was left alone.
    ChangedOnDisk,
}

/// Saves a recipe with its comments, unless the file has changed since it was read as `read_as`.
/// Pass `None` to write over whatever is there.
pub fn save_recipe(path: &Path, recipe: &Recipe, read_as: Option<&Recipe>) -> Result<Saved> {
    if let Some(old) = read_as.filter(|_| path.exists())
        && !Toml::read(path).is_ok_and(|now| now.editable().to_string() == old.to_toml())
    {
        return Ok(Saved::ChangedOnDisk);
    }
    // A recipe shared between wardrobes through a link stays shared.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    write_atomic(&target, in_style_of(path, &recipe.to_toml()).as_bytes())?;
    Ok(Saved::Written)
}

/// Gives text the line ends and byte-order mark that a file has, so that a diff shows only the change.
fn in_style_of(path: &Path, text: &str) -> String {
    let old = read_file(path).unwrap_or_default();
    let mark = if old.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let end = if old.contains(&b'\r') { "\r\n" } else { "\n" };
    format!("{mark}{}", text.replace('\n', end))
}

impl Wardrobe {
    /// Writes a file of the wardrobe's own, unless it already holds these bytes.
    pub(super) fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.require_inside(path.parent().unwrap_or(path))?;
        if read_file(path).is_ok_and(|old| old == bytes) {
            Ok(())
        } else {
            write_atomic(path, bytes)
        }
    }

    /// Writes a text file that people also edit, in the style that they left it in.
    pub(super) fn rewrite(&self, path: &Path, text: &str) -> Result<()> {
        self.write(path, in_style_of(path, text).as_bytes())
    }

    /// A link among the built folders could lead out of the wardrobe, or into its sources.
    fn require_inside(&self, folder: &Path) -> Result<()> {
        let mut inside = folder.ancestors().take_while(|above| *above != self.root);
        match inside.find(|above| above.is_symlink()) {
            Some(link) => Err(Error::file(
                link,
                "is a link, and a build writes only inside the wardrobe; make it a folder",
            )),
            None => Ok(()),
        }
    }

    /// Removes the half-written files of a build that was killed.
    pub(super) fn remove_leftovers(&self, body: &BodySource) -> Result<()> {
        for slot in entries(&self.root.join("fitted").join(&body.name))? {
            self.require_inside(&slot)?;
            remove_leftovers(&slot);
        }
        Ok(())
    }
}
