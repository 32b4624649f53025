//! Heads, and the sets of hair that they share.
//!
//! A set's scalp is measured once and is a source from then on. So a head that changes never
//! changes the hair: it is checked against what is installed, and is the one refused.

mod build;
mod gate;
mod record;
mod scalp;
mod wearing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::folder::{entries, meshes_in};
use super::sources::HashedFile;
use super::{BodySource, Wardrobe};
use crate::check::matches_any;
use crate::formats::{self, same_name, stem, unknown};
use crate::kit::hair::Style;
use crate::outfit::Body;
use crate::{Error, Result};

/// `[heads.<head>]` in a body's TOML file: the sets that one head wears.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct HeadRow {
    hair: Option<String>,
    beards: Option<String>,
}

/// `[sets.<set>]` in a body's TOML file.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct SetRow {
    /// The heads that its scalp is measured from.
    heads: Vec<String>,
}

/// The files in `heads/`, and the recipes in `pieces/hair/` and `pieces/beard/`.
#[derive(Debug, Clone)]
pub(super) struct HairSources {
    heads: BTreeMap<String, HashedFile>,
    styles: Vec<Style>,
}

/// A set, with the body whose file declares it.
#[derive(Clone, Copy)]
struct Set<'a> {
    name: &'a str,
    owner: &'a BodySource,
}

/// One head on one body.
#[derive(Clone, Copy)]
struct Wearer<'a> {
    body: &'a BodySource,
    head: &'a str,
    /// The head's file, or none for the body's own head.
    file: Option<&'a HashedFile>,
}

impl HairSources {
    /// Fails if a body's rows name a head or a set that is not there.
    pub fn read(root: &Path, recipes: &[PathBuf], bodies: &[BodySource]) -> Result<Self> {
        let files = meshes_in(&entries(&root.join("heads"))?).into_iter();
        let heads: BTreeMap<String, HashedFile> =
            files.map(|file| (stem(&file), HashedFile::new(file))).collect();
        let sets: Vec<&String> = bodies.iter().flat_map(|body| body.settings.sets.keys()).collect();
        for body in bodies {
            let blame = |cause: String| Err(Error::file(body.path().with_extension("toml"), cause));
            let own = &body.settings;
            let known: Vec<&String> = heads.keys().chain([&body.name]).collect();
            let mut named = own.heads.keys().chain(own.sets.values().flat_map(|set| &set.heads));
            if let Some(head) = named.find(|head| !known.iter().any(|name| same_name(name, head))) {
                return blame(unknown("head", head, known));
            }
            let mut worn = own.heads.values().flat_map(|row| row.hair.iter().chain(&row.beards));
            if let Some(set) = worn.find(|set| !sets.iter().any(|name| same_name(name, set))) {
                return blame(unknown("set", set, &sets));
            }
            for (name, set) in &own.sets {
                // A set's name becomes a folder's.
                if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
                {
                    return blame(format!(
                        "the set \"{name}\" needs a name of letters, digits, _ and -"
                    ));
                } else if sets.iter().filter(|other| same_name(other, name)).count() > 1 {
                    return blame(format!("the set \"{name}\" is declared twice; rename one"));
                } else if set.heads.is_empty() {
                    return blame(format!(
                        "[sets.{name}] needs `heads`, to measure its scalp from"
                    ));
                }
            }
        }
        let styles = recipes.iter().map(|path| Style::read(path)).collect::<Result<_>>()?;
        Ok(Self { heads, styles })
    }
}

impl<'a> Wearer<'a> {
    fn row(&self) -> Option<&'a HeadRow> {
        self.body.settings.heads.iter().find(|row| same_name(row.0, self.head)).map(|row| row.1)
    }

    /// The name of the set that it takes a style from.
    fn set_for(&self, style: &Style) -> Option<&'a str> {
        let row = self.row().filter(|_| !matches_any(&self.body.settings.skip, style.name()))?;
        if style.place().slot == "beard" { row.beards.as_deref() } else { row.hair.as_deref() }
    }

    fn wears(&self, set: Set, style: &Style) -> bool {
        self.set_for(style).is_some_and(|name| same_name(name, set.name))
    }

    /// The file that holds the head.
    fn source(&self) -> &'a HashedFile {
        self.file.unwrap_or(&self.body.file)
    }

    fn on(&self, bare: &Body) -> Result<Body> {
        self.file
            .map_or_else(|| Ok(bare.clone()), |file| bare.with_head(&formats::read(&file.path)?))
    }
}

impl Wardrobe {
    /// The recipes for hair and beards.
    pub fn styles(&self) -> &[Style] {
        &self.hair.styles
    }

    /// The style with this name, in any letter case.
    pub(crate) fn style(&self, name: &str) -> Option<&Style> {
        self.styles().iter().find(|style| same_name(style.name(), name))
    }

    /// The heads that a body can wear. The first is its own, which has its name.
    pub fn heads<'a>(&'a self, body: &'a BodySource) -> Vec<&'a str> {
        self.wearers(body).map(|wearer| wearer.head).collect()
    }

    /// The styles in the sets that a head wears; with no head named, the body's own.
    pub(crate) fn styles_for(&self, body: &BodySource, head: Option<&str>) -> Vec<&Style> {
        let wearer = self.wearer(body, head.unwrap_or(&body.name));
        self.styles()
            .iter()
            .filter(|style| wearer.is_some_and(|wearer| wearer.set_for(style).is_some()))
            .collect()
    }

    fn wearers<'a>(&'a self, body: &'a BodySource) -> impl Iterator<Item = Wearer<'a>> {
        let own = &body.settings;
        let is_named = |head: &str| {
            let mut named = own.heads.keys().chain(own.sets.values().flat_map(|set| &set.heads));
            named.any(|name| same_name(name, head)) && !same_name(head, &body.name)
        };
        let others = self.hair.heads.iter().filter(move |head| is_named(head.0));
        let others = others.map(move |(head, file)| Wearer { body, head, file: Some(file) });
        std::iter::once(Wearer { body, head: &body.name, file: None }).chain(others)
    }

    fn wearer<'a>(&'a self, body: &'a BodySource, head: &str) -> Option<Wearer<'a>> {
        self.wearers(body).find(|wearer| same_name(wearer.head, head))
    }

    fn sets(&self) -> impl Iterator<Item = Set<'_>> {
        self.bodies
            .iter()
            .flat_map(|owner| owner.settings.sets.keys().map(move |name| Set { name, owner }))
    }

    fn set_folder(&self, set: Set) -> PathBuf {
        self.root.join("sets").join(set.name)
    }

    fn scalp_path(&self, set: Set) -> PathBuf {
        self.set_folder(set).join("scalp.json")
    }

    /// Where a set's grown style is kept. Its manifest is beside it.
    fn style_path(&self, set: Set, style: &Style) -> PathBuf {
        self.set_folder(set).join(format!("{}.glb", style.name()))
    }
}
