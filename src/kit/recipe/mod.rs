//! A piece as data: a TOML document that keeps its comments, and what it says for each body.

mod built_in;
mod keys;
pub(super) mod limits;
mod palette;
pub(super) mod profile;
mod sliders;
pub(super) mod spec;
mod validate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Value};

use crate::fingerprint::{ContentHash, Fingerprint};
use crate::formats::{Toml, canonical};
use crate::outfit::{Carry, Place};
use crate::{Error, Result};
use keys::Leaf;
use limits::{MAX_BODIES, MAX_OVERRIDES, at_most};
pub use palette::Palette;
pub(crate) use sliders::BROUGHT_SLIDERS;
pub use sliders::{Drape, SLIDERS, Slider};
use spec::RecipeSpec;

/// The newest recipe format that this Muslin reads.
const VERSION: u32 = 1;

/// How to grow one piece on any humanoid. A recipe is always valid: a change that would spoil it is
/// refused.
#[derive(Debug, Clone)]
pub struct Recipe {
    name: String,
    path: Option<PathBuf>,
    document: DocumentMut,
    /// What the recipe says for a body with no override.
    shared: Variant,
    /// What the recipe says for each body with an override, by the body's name in lower case.
    by_body: BTreeMap<String, Variant>,
}

/// What a recipe says once one body's overrides are applied.
#[derive(Debug, Clone)]
struct Variant {
    spec: RecipeSpec,
    hash: ContentHash,
}

impl Recipe {
    /// Reads a recipe's text. `name` becomes the piece's.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::checked(name.to_owned(), None, &Toml::parse(name, text)?)
    }

    /// Reads a file. Its stem becomes the piece's name.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self::checked(name, Some(path.to_owned()), &Toml::read(path)?)
    }

    /// One of the recipes that Muslin comes with.
    pub fn built_in(name: &str) -> Result<Self> {
        built_in::find(name).and_then(|(name, text)| Self::parse(name, text))
    }

    /// The names of the built-in recipes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        built_in::RECIPES.iter().map(|&(name, _)| name)
    }

    /// Reads a file if `name_or_path` is one, or has a folder or an extension. Otherwise it is
    /// taken as the name of a built-in recipe.
    pub fn find(name_or_path: &Path) -> Result<Self> {
        let is_bare = name_or_path.extension().is_none() && name_or_path.iter().count() == 1;
        match name_or_path.to_str() {
            Some(name) if is_bare && !name_or_path.is_file() => Self::built_in(name),
            _ => Self::read(name_or_path),
        }
    }

    /// Validates a document as it stands, and again with each body's overrides applied.
    fn checked(name: String, path: Option<PathBuf>, toml: &Toml) -> Result<Self> {
        toml.require_version(VERSION)?;
        let document = toml.editable();
        if let Some(number) = keys::oversized_number(document.as_item()) {
            return Err(toml.error(None, format!("{number} is too large for a length or angle")));
        }
        let shared = Variant { spec: validated(toml, toml.get()?)?, hash: hash_of(&document) };
        let mut by_body = BTreeMap::new();
        let bodies = keys::get(toml.table(), &["body"]).and_then(Item::as_table_like);
        let body_count = bodies.map_or(0, |bodies| bodies.len());
        at_most(MAX_BODIES, body_count, "[body] tables")
            .map_err(|cause| toml.error(None, cause))?;
        for (body, changes) in bodies.iter().flat_map(|bodies| bodies.iter()) {
            let blame = |cause| toml.error(changes.span(), format!("[body.{body}]: {cause}"));
            let changes = changes.as_table_like().ok_or_else(|| blame("is no table".to_owned()))?;
            let overrides = keys::leaves(changes);
            at_most(MAX_OVERRIDES, overrides.len(), "keys").map_err(blame)?;
            let mut own = document.clone();
            for Leaf { key, value } in overrides {
                keys::set(own.as_item_mut(), &key, value).map_err(blame)?;
            }
            let spec = toml.item(own.as_item()).and_then(|spec| validated(toml, spec));
            let spec = spec.map_err(|error| blame(cause_of(error)))?;
            by_body.insert(body.to_lowercase(), Variant { spec, hash: hash_of(&own) });
        }
        Ok(Self { name, path, document, shared, by_body })
    }

    /// The recipe's name, which is also the name of the piece that it grows.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file that the recipe was read from, if any.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The places that the piece fills.
    pub fn places(&self) -> &[Place] {
        &self.shared.spec.places
    }

    /// How the piece moves with the body: skinned, rigid or paired.
    pub fn carry(&self) -> Carry {
        self.shared.spec.carry
    }

    /// The sliders that change this piece: none, if every ring has a size of its own.
    pub fn sliders(&self) -> &'static [Slider] {
        if self.shared.spec.parts.iter().all(spec::Part::has_own_size) {
            &[]
        } else {
            self.shared.spec.sliders()
        }
    }

    /// A slider, or any other number by its dotted key, as it is on `body` or on bodies with no
    /// override.
    pub fn value(&self, key: &str, body: Option<&str>) -> Option<f32> {
        if let Some(index) = SLIDERS.iter().position(|slider| slider.key == key) {
            return Some(self.spec(body.unwrap_or_default()).slider_values()[index]);
        }
        let key: Vec<&str> = key.split('.').collect();
        let find = |key: &[&str]| keys::get(&self.document, key).and_then(keys::number);
        let own = body.and_then(|body| find(&[&["body", body], &key[..]].concat()));
        own.or_else(|| find(&key)).map(|number| number as f32)
    }

    /// Sets a slider, or anything else by its dotted key (`part.sleeve.ease`), for one body or for
    /// all those with no override of it. `value` is a number, or TOML; other text is a string.
    pub fn set(&mut self, key: &str, value: impl ToString, body: Option<&str>) -> Result<()> {
        let text = value.to_string();
        Toml::require_shallow(Path::new(&self.name), &text).map_err(|_| {
            self.error(format!("cannot set {}: its value is nested too deep", keys::shortened(key)))
        })?;
        let value = text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
        let prefix = body.iter().flat_map(|&body| ["body", body]);
        let steps: Vec<&str> = prefix.chain(key.trim().split('.')).collect();
        let refuse = |cause: String| {
            self.error(format!("cannot set {} to {text}: {cause}", keys::shortened(key)))
        };
        let mut document = self.document.clone();
        keys::set(document.as_item_mut(), &steps, value).map_err(refuse)?;
        let changed = Toml::parse(&self.name, &document.to_string())
            .and_then(|toml| Self::checked(self.name.clone(), self.path.clone(), &toml));
        *self = changed.map_err(|error| refuse(cause_of(error)))?;
        Ok(())
    }

    /// Whether `body` has its own value for a key.
    pub(crate) fn overrides(&self, key: &str, body: &str) -> bool {
        let steps: Vec<&str> = ["body", body].into_iter().chain(key.split('.')).collect();
        keys::get(&self.document, &steps).is_some()
    }

    /// The recipe's text, with its comments and any changes.
    pub fn to_toml(&self) -> String {
        self.document.to_string()
    }

    /// A hash that is equal for two recipes that grow the same piece on `body`, whatever their
    /// comments and their overrides for other bodies.
    pub fn hash_for(&self, body: &str) -> String {
        self.variant(body).hash.to_string()
    }

    /// What the recipe says for the body of this name.
    pub(super) fn spec(&self, body: &str) -> &RecipeSpec {
        &self.variant(body).spec
    }

    fn variant(&self, body: &str) -> &Variant {
        self.by_body.get(&body.to_lowercase()).unwrap_or(&self.shared)
    }

    /// An error that names the recipe's file, or the recipe itself if it has no file.
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(self.path.as_deref().unwrap_or(Path::new(&self.name)), cause)
    }
}

/// The hash of what a recipe or a hair style says, less its format version and any overrides.
pub(super) fn hash_of(document: &DocumentMut) -> ContentHash {
    let mut said = canonical(document.as_item());
    if let Some(keys) = said.as_object_mut() {
        keys.retain(|key, _| key != "version" && key != "body");
    }
    Fingerprint::new("recipe").field("keys", said).finish()
}

fn validated(toml: &Toml, spec: RecipeSpec) -> Result<RecipeSpec> {
    validate::validate(&spec).map(|()| spec).map_err(|cause| toml.error(None, cause))
}

/// An error less the file that it names, to be told as part of another.
fn cause_of(error: Error) -> String {
    match error {
        Error::File { cause, .. } => cause,
        other => other.to_string(),
    }
}
