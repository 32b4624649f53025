//! `reviews.toml`: sign-offs and accepted spots. Each change is made to the file as it is on disk
//! at that moment, so two reviewers do not undo each other.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::manifest::Manifest;
use super::settings::read_or_default;
use super::{BodySource, PieceSource, VERSION, Wardrobe};
use crate::check::{self, Accepted, Spot};
use crate::formats::{Toml, same_name};
use crate::{Error, Result};

/// What a reviewer made of a fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    Approved,
    SentBack,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Reviews {
    #[serde(rename = "version")]
    _version: serde::de::IgnoredAny,
    review: Vec<Review>,
    accepted: Vec<AcceptedSpot>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Review {
    body: String,
    piece: String,
    pub verdict: Verdict,
    #[serde(default)]
    pub note: String,
    /// The manifest's `shape_hash` at the time.
    pub shape: String,
}

#[derive(Debug, Deserialize)]
struct AcceptedSpot {
    body: String,
    piece: String,
    id: String,
    rest_position: [f32; 3],
    depth_mm: f32,
    #[serde(default)]
    area_cm2: f32,
}

impl Reviews {
    pub fn read(wardrobe: &Wardrobe) -> Result<Self> {
        read_or_default(&wardrobe.reviews_path())
    }

    pub fn of(&self, body: &str, piece: &str) -> Option<&Review> {
        self.review.iter().rfind(|it| same_name(&it.body, body) && same_name(&it.piece, piece))
    }
}

impl Wardrobe {
    /// The wardrobe's rule for some pieces on a body, with the spots accepted on them.
    #[cfg(feature = "gui")]
    pub(crate) fn check_options<'a>(
        &self,
        body: &BodySource,
        pieces: impl IntoIterator<Item = &'a str>,
    ) -> Result<check::Options> {
        Ok(self.options_with(body, pieces.into_iter(), &Reviews::read(self)?))
    }

    pub(super) fn options_with<'a>(
        &self,
        body: &BodySource,
        pieces: impl Iterator<Item = &'a str>,
        reviews: &Reviews,
    ) -> check::Options {
        let mut options = self.settings.limits.options();
        options.exempt_bones.extend_from_slice(&body.settings.exempt_bones);
        for piece in pieces {
            let is_its =
                |it: &&AcceptedSpot| same_name(&it.body, &body.name) && same_name(&it.piece, piece);
            options.accepted.extend(reviews.accepted.iter().filter(is_its).map(|spot| {
                let AcceptedSpot { rest_position, depth_mm, area_cm2, .. } = *spot;
                Accepted { id: spot.id.clone(), rest_position, depth_mm, area_cm2 }
            }));
        }
        options
    }

    /// Approves a built piece or sends it back. The verdict lapses when its shape changes.
    pub fn review(&self, body: &str, piece: &str, verdict: Verdict, note: &str) -> Result<()> {
        let body = self.body(body)?;
        let piece = self.piece(piece)?;
        let path = self.fitted_path(body, piece);
        let manifest = Manifest::beside(&path)?
            .ok_or_else(|| Error::file(&path, "is not built, so it cannot be reviewed"))?;
        let word = if verdict == Verdict::Approved { "approved" } else { "sent_back" };
        let fields = [
            ("verdict", value(word)),
            ("note", value(note)),
            ("shape", value(manifest.shape_hash)),
        ];
        self.amend("review", body, piece, None, Some(fields.into()))
    }

    /// Takes a spot as intended. It stops failing its piece from the next build, unless it deepens.
    pub fn accept_spot(&self, body: &str, spot: &Spot) -> Result<()> {
        // By way of text, or 4.1 would be written 4.099999904632568.
        let number = |number: f32| number.to_string().parse::<f64>().unwrap_or_default();
        let position: toml_edit::Array = spot.rest_position.map(number).into_iter().collect();
        let fields = vec![
            ("rest_position", value(position)),
            ("depth_mm", value(number(spot.depth_mm))),
            ("area_cm2", value(number(spot.area_cm2))),
        ];
        self.amend(
            "accepted",
            self.body(body)?,
            self.piece(&spot.piece)?,
            Some(&spot.id),
            Some(fields),
        )
    }

    /// Undoes [`accept_spot`](Self::accept_spot).
    pub fn withdraw_spot(&self, body: &str, spot: &Spot) -> Result<()> {
        self.amend("accepted", self.body(body)?, self.piece(&spot.piece)?, Some(&spot.id), None)
    }

    fn reviews_path(&self) -> PathBuf {
        self.root.join("reviews.toml")
    }

    /// Sets one entry's fields, or with none removes it, and leaves the rest and its comments be.
    fn amend(
        &self,
        list: &str,
        body: &BodySource,
        piece: &PieceSource,
        id: Option<&str>,
        fields: Option<Vec<(&str, Item)>>,
    ) -> Result<()> {
        let path = self.reviews_path();
        Reviews::read(self)?;
        let mut document =
            if path.exists() { Toml::read(&path)?.editable() } else { DocumentMut::new() };
        let key = |wanted: &str| {
            document
                .iter()
                .map(|it| it.0)
                .find(|key| same_name(key, wanted))
                .unwrap_or(wanted)
                .to_owned()
        };
        let version = key("version");
        let list = key(list);
        document.entry(&version).or_insert(value(i64::from(VERSION)));
        let entries = document.entry(&list).or_insert(ArrayOfTables::new().into());
        let entries = entries.as_array_of_tables_mut();
        let entries = entries
            .ok_or_else(|| Error::file(&path, format!("write each entry under [[{list}]]")))?;

        let is_it = |entry: &Table| {
            let says = |key: &str, name: &str| {
                entry.iter().any(|it| {
                    same_name(it.0, key) && it.1.as_str().is_some_and(|it| same_name(it, name))
                })
            };
            says("body", &body.name)
                && says("piece", &piece.name)
                && id.is_none_or(|id| says("id", id))
        };
        let Some(fields) = fields else {
            entries.retain(|entry| !is_it(entry));
            return self.rewrite(&path, &document.to_string());
        };
        if !entries.iter().any(is_it) {
            let names = [("body", &*body.name), ("piece", &*piece.name)];
            entries.push(names.into_iter().chain(id.map(|id| ("id", id))).collect());
        }
        for entry in entries.iter_mut().filter(|entry| is_it(entry)) {
            for (key, field) in &fields {
                entry.retain(|old, _| old == *key || !same_name(old, key));
                entry[key] = field.clone();
            }
        }
        self.rewrite(&path, &document.to_string())
    }
}
