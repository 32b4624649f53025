//! The demo wardrobe's sources: the cast, the kit's recipes and some looks.

use std::path::{Path, PathBuf};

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
/// files, such as a new repository's, may be there.
pub fn write_wardrobe(folder: impl AsRef<Path>) -> Result<()> {
    let folder = folder.as_ref();
    let mut present = folder.read_dir().into_iter().flatten().flatten();
    if present.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        return Err(Error::file(folder, "is not empty; name a new folder"));
    }
    let body = |name: &&str| Ok((Path::new("bodies").join(format!("{name}.glb")), body_glb(name)?));
    let mut files: Vec<(PathBuf, Vec<u8>)> = BODIES.par_iter().map(body).collect::<Result<_>>()?;
    files.push(("wardrobe.toml".into(), SETTINGS.into()));
    for name in Recipe::names().filter(|&name| name != TEMPLATE) {
        let recipe = Recipe::built_in(name)?;
        let path = format!("pieces/{}/{name}.toml", recipe.places()[0].slot);
        files.push((path.into(), recipe.to_toml().into()));
    }
    files.extend(
        LOOKS.iter().map(|&(name, text)| (format!("looks/{name}.toml").into(), text.into())),
    );
    for name in HEADS {
        files.push((format!("heads/{name}.glb").into(), head_glb(name)?));
    }
    for name in Style::names() {
        let style = Style::built_in(name)?;
        let path = format!("pieces/{}/{name}.toml", style.place().slot);
        files.push((path.into(), style.to_toml().into()));
    }
    files.extend(HAIR_SETS.map(|(body, text)| (format!("bodies/{body}.toml").into(), text.into())));
    files.iter().try_for_each(|(path, bytes)| write_atomic(folder.join(path), bytes))
}
