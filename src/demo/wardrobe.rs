//! The demo wardrobe's sources: the cast, the kit's recipes and some looks.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::{BODIES, HEADS, body_glb, head_glb};
use crate::formats::{Toml, write_atomic};
use crate::kit::Recipe;
use crate::kit::hair::Style;
use crate::outfit::Look;
use crate::wardrobe::parse_look;
use crate::{Error, Result};

const SETTINGS: &str = include_str!("../../assets/wardrobe.toml");

/// A placeholder to copy into any slot, and no piece of the demo.
const TEMPLATE: &str = "shell";

/// Where a new wardrobe is written, inside its own folder, until it is whole.
const STAGING_FOLDER: &str = ".muslin-new";

macro_rules! looks {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../assets/looks/", $name, ".toml")))),*]
    };
}

const LOOKS: &[(&str, &str)] = &looks!["guard", "orderly", "patient", "scientist", "warden"];

/// The bodies that wear hair, each with its settings. The rest stay bald.
const HAIR_SETS: [(&str, &str); 3] = [
    ("human", include_str!("../../assets/hair/sets/human.toml")),
    ("elf", include_str!("../../assets/hair/sets/elf.toml")),
    ("dwarf", include_str!("../../assets/hair/sets/dwarf.toml")),
];

/// The demo wardrobe's looks.
pub fn looks() -> Result<Vec<Look>> {
    LOOKS
        .iter()
        .map(|&(name, text)| parse_look(&Toml::parse(name, text)?, name.into(), None))
        .collect()
}

/// Writes the demo wardrobe's sources into a folder, which must hold none of them already. Hidden
/// files, such as a new repository's, may be there. If it fails, the folder is left without any.
pub fn write_wardrobe(folder: impl AsRef<Path>) -> Result<()> {
    let folder = folder.as_ref();
    let mut present = folder.read_dir().into_iter().flatten().flatten();
    if present.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        return Err(Error::file(folder, "is not empty; name a new folder"));
    }
    let files = sources()?;
    // The sources are written in a hidden folder and moved out when all are there, so that a full
    // disk or a killed run leaves nothing that the next try would refuse.
    let staging = folder.join(STAGING_FOLDER);
    _ = fs::remove_dir_all(&staging);
    let written = files
        .iter()
        .try_for_each(|file| write_atomic(staging.join(&file.path), &file.bytes))
        .and_then(|()| move_contents(&staging, folder));
    _ = fs::remove_dir_all(&staging);
    written
}

fn move_contents(from: &Path, to: &Path) -> Result<()> {
    let move_all = || -> std::io::Result<()> {
        for entry in from.read_dir()?.collect::<std::io::Result<Vec<_>>>()? {
            fs::rename(entry.path(), to.join(entry.file_name()))?;
        }
        Ok(())
    };
    move_all().map_err(|error| Error::file(to, format!("cannot be written: {error}")))
}

/// One file of the demo wardrobe.
struct SourceFile {
    /// Relative to the wardrobe's folder.
    path: String,
    bytes: Vec<u8>,
}

fn sources() -> Result<Vec<SourceFile>> {
    let body =
        |name: &&str| Ok(SourceFile { path: format!("bodies/{name}.glb"), bytes: body_glb(name)? });
    let mut files: Vec<SourceFile> = BODIES.par_iter().map(body).collect::<Result<_>>()?;
    let mut add = |path: String, bytes: &[u8]| files.push(SourceFile { path, bytes: bytes.into() });
    add("wardrobe.toml".to_owned(), SETTINGS.as_bytes());
    for name in Recipe::names().filter(|&name| name != TEMPLATE) {
        let recipe = Recipe::built_in(name)?;
        let slot = &recipe.places()[0].slot;
        add(format!("pieces/{slot}/{name}.toml"), recipe.to_toml().as_bytes());
    }
    for (name, text) in LOOKS {
        add(format!("looks/{name}.toml"), text.as_bytes());
    }
    for name in HEADS {
        add(format!("heads/{name}.glb"), &head_glb(name)?);
    }
    for name in Style::names() {
        let style = Style::built_in(name)?;
        add(format!("pieces/{}/{name}.toml", style.place().slot), style.to_toml().as_bytes());
    }
    for (body, text) in HAIR_SETS {
        add(format!("bodies/{body}.toml"), text.as_bytes());
    }
    Ok(files)
}
