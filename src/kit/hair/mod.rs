//! Hair and beards, grown from a [`Scalp`] and nothing else of the head.

mod chart;
mod finish;
mod lock;
mod mass;
mod sculpture;
mod spec;

use std::path::{Path, PathBuf};

use crate::fingerprint::ContentHash;
use crate::formats::{Toml, unknown};
use crate::outfit::{Body, Landmarks, Model, Piece, Place, Scalp};
use crate::{Error, Result};
use chart::ScalpChart;
use sculpture::Sculpture;
use spec::{MAX_TRIANGLES, StyleSpec};

/// The newest format of style that this Muslin reads.
const VERSION: u32 = 1;

macro_rules! styles {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../assets/hair/", $name, ".toml")))),*]
    };
}

const BUILT_IN: [(&str, &str); 11] = styles![
    "hair_crop",
    "hair_part",
    "hair_tail",
    "hair_knot",
    "hair_strip",
    "hair_bob",
    "hair_ring",
    "hair_wild",
    "beard_moustache",
    "beard_full",
    "beard_chin"
];

/// The recipe for one hairstyle or beard.
#[derive(Debug, Clone)]
pub struct Style {
    name: String,
    path: PathBuf,
    text: String,
    spec: StyleSpec,
    hash: ContentHash,
}

impl Style {
    /// The names of the built-in styles: the hair, then the beards.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, _)| name)
    }

    /// One of the styles that Muslin comes with.
    pub fn built_in(name: &str) -> Result<Self> {
        let found = BUILT_IN.iter().find(|&&(known, _)| known == name);
        let (_, text) = found.ok_or_else(|| Error::input(unknown("style", name, Self::names())))?;
        Self::parse(name, text)
    }

    /// Reads a style's text. `name` becomes the piece's.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::checked(name.to_owned(), Path::new(name), &Toml::parse(name, text)?)
    }

    /// Reads a file. Its stem becomes the piece's name.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self::checked(name, path, &Toml::read(path)?)
    }

    /// The style that a file or a built-in name stands for, or none if it is not one of hair.
    pub fn find(name_or_path: &Path) -> Result<Option<Self>> {
        if name_or_path.is_file() {
            let has_masses =
                |toml: Toml| toml.table().iter().any(|(key, _)| key.eq_ignore_ascii_case("mass"));
            let is_hair = Toml::read(name_or_path).is_ok_and(has_masses);
            return is_hair.then(|| Self::read(name_or_path)).transpose();
        }
        let is_style = |name: &&str| name.starts_with("hair_") || name.starts_with("beard_");
        let bare = name_or_path.to_str().filter(|_| name_or_path.extension().is_none());
        bare.filter(is_style).map(Self::built_in).transpose()
    }

    fn checked(name: String, path: &Path, toml: &Toml) -> Result<Self> {
        toml.require_version(VERSION)?;
        let spec: StyleSpec = toml.get()?;
        spec.validate().map_err(|cause| Error::file(path, cause))?;
        let document = toml.editable();
        let hash = super::recipe::hash_of(&document);
        Ok(Self { name, path: path.to_owned(), text: document.to_string(), spec, hash })
    }

    /// The style's name, which is also the name of the piece that it grows.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What a picker calls the style, such as "bob" or "hair tail".
    pub fn label(&self) -> &str {
        let short =
            self.name.strip_prefix(self.spec.slot.name()).and_then(|rest| rest.strip_prefix('_'));
        self.spec.label.as_deref().or(short).unwrap_or(&self.name)
    }

    /// The place that the piece fills: `hair/0` or `beard/0`.
    pub fn place(&self) -> Place {
        Place { slot: self.spec.slot.name().to_owned(), layer: 0 }
    }

    /// The recipe's text.
    pub fn to_toml(&self) -> &str {
        &self.text
    }

    /// A hash that is equal for two styles that grow the same piece, whatever their comments.
    pub fn hash(&self) -> String {
        self.hash.to_string()
    }

    /// Grows a rigid piece that fits every head of the scalp. It is brown until it is dyed.
    pub fn grow(&self, scalp: &Scalp) -> Result<Model> {
        let chart = ScalpChart::new(scalp, self.spec.covers_ears);
        let mut sculpture = Sculpture::default();
        for mass in &self.spec.mass {
            mass.add_to(&mut sculpture, &chart);
        }
        for lock in &self.spec.lock {
            lock.add_to(&mut sculpture, &chart);
        }
        // Counted before settling, which is the slow step.
        let triangles = sculpture.triangles(0);
        if triangles.len() > MAX_TRIANGLES {
            let count = triangles.len();
            let cause = format!(
                "grows {count} triangles, and hair may have {MAX_TRIANGLES}; take out a row"
            );
            return Err(Error::file(&self.path, cause));
        }
        sculpture.settle(&chart, &triangles);
        finish::model(self, scalp, &sculpture, &triangles)
    }

    /// Grows the style on one body's own head, with the mask that the hair needs there.
    pub fn grow_on(&self, body: &Body) -> Result<Model> {
        let model = self.grow(&Scalp::measure(&[body], &Landmarks::new())?)?;
        let wear = Piece::new(body, model.clone())?.wear;
        Ok(Model { wear, ..model })
    }
}
