//! `reviews.toml`: sign-offs, accepted spots and notes. Each change is made under a lock, to the file as it
//! is on disk at that moment, so two reviewers do not undo each other.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::manifest::Manifest;
use super::settings::read_or_default;
use super::{BodySource, VERSION, Wardrobe};
use crate::check::{self, Accepted, Spot};
use crate::findings::{Note, Signature};
use crate::formats::{LockFile, Toml, same_name, to_table};
use crate::{Error, Progress, Result};

/// What a reviewer made of a fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The fit can go into the game.
    Approved,
    /// The fit needs more work.
    SentBack,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Reviews {
    #[serde(rename = "version")]
    _version: serde::de::IgnoredAny,
    review: Vec<SignOff>,
    accepted: Vec<AcceptedSpot>,
    pub note: Vec<Note>,
}

#[derive(Debug, Deserialize)]
pub(super) struct SignOff {
    body: String,
    piece: String,
    pub verdict: Verdict,
    #[serde(default)]
    pub note: String,
    /// The manifest's `shape_hash` at the time.
    pub shape: String,
    #[serde(default)]
    pub by: Signature,
    /// The last approval, if the piece has been sent back since.
    #[serde(default)]
    approved_before: Option<Approval>,
}

/// Which shape of a piece was approved, and by whom.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Approval {
    pub shape: String,
    #[serde(default)]
    pub by: Signature,
}

impl SignOff {
    pub fn last_approval(&self) -> Option<Approval> {
        match self.verdict {
            Verdict::Approved => Some(Approval { shape: self.shape.clone(), by: self.by.clone() }),
            Verdict::SentBack => self.approved_before.clone(),
        }
    }
}

#[derive(Debug, PartialEq, Deserialize)]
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

    pub fn of(&self, body: &str, piece: &str) -> Option<&SignOff> {
        self.review
            .iter()
            .rfind(|review| same_name(&review.body, body) && same_name(&review.piece, piece))
    }

    pub fn accepts_the_same_as(&self, other: &Self) -> bool {
        self.accepted == other.accepted
    }

    fn accepted_on(&self, body: &str, piece: &str) -> impl Iterator<Item = Accepted> {
        let is_on_it = move |spot: &&AcceptedSpot| {
            same_name(&spot.body, body) && same_name(&spot.piece, piece)
        };
        self.accepted.iter().filter(is_on_it).map(|spot| {
            let AcceptedSpot { rest_position, depth_mm, area_cm2, .. } = *spot;
            Accepted { id: spot.id.clone(), rest_position, depth_mm, area_cm2 }
        })
    }
}

/// Names the entries of one list in `reviews.toml` that are about one piece on one body.
struct EntryKey<'a> {
    /// `review` or `accepted`.
    list: &'static str,
    body: &'a BodySource,
    piece: &'a str,
}

impl EntryKey<'_> {
    /// Whether an entry is about this piece and body and, if an `id` is given, about that spot.
    fn matches(&self, entry: &Table, id: Option<&str>) -> bool {
        let says = |wanted_key: &str, name: &str| {
            entry.iter().any(|(key, item)| {
                same_name(key, wanted_key)
                    && item.as_str().is_some_and(|text| same_name(text, name))
            })
        };
        says("body", &self.body.name)
            && says("piece", self.piece)
            && id.is_none_or(|id| says("id", id))
    }

    /// Sets fields of the entry, which is added if there is none. Its comments are kept.
    fn set(&self, entries: &mut ArrayOfTables, id: Option<&str>, fields: &[(&str, Item)]) {
        if !entries.iter().any(|entry| self.matches(entry, id)) {
            let names = [("body", self.body.name.as_str()), ("piece", self.piece)];
            entries.push(names.into_iter().chain(id.map(|id| ("id", id))).collect());
        }
        for entry in entries.iter_mut().filter(|entry| self.matches(entry, id)) {
            for (key, field) in fields {
                // A key that someone spelt another way would otherwise be given twice.
                entry.retain(|old, _| old == *key || !same_name(old, key));
                entry[key] = field.clone();
            }
        }
    }
}

impl Wardrobe {
    /// The wardrobe's rule on a body, with no spot accepted.
    pub(super) fn rule_for(&self, body: &BodySource) -> check::Options {
        let mut rule = self.settings.limits.over(check::Options::default());
        rule.exempt_bones.extend_from_slice(&body.settings.exempt_bones);
        rule
    }

    /// The wardrobe's rule on a body, with the spots accepted on the pieces of these names.
    pub(super) fn rule_with_accepted<'a>(
        &self,
        body: &BodySource,
        pieces: impl Iterator<Item = &'a str>,
        reviews: &Reviews,
    ) -> check::Options {
        let mut rule = self.rule_for(body);
        for piece in pieces {
            rule.accepted.extend(reviews.accepted_on(&body.name, piece));
        }
        rule
    }

    /// Approves a built piece or sends it back. The verdict lapses when its shape changes.
    pub fn review(&self, body: &str, piece: &str, verdict: Verdict, note: &str) -> Result<()> {
        let path = self.fitted_path(self.body(body)?, self.piece(piece)?);
        let manifest = Manifest::beside(&path)?
            .ok_or_else(|| Error::file(&path, "is not built, so it cannot be reviewed"))?;
        let by = Signature::today(&Signature::usual_author());
        self.review_shape(body, piece, &manifest.shape_hash, verdict, note, &by)
    }

    /// Records a verdict on the shape with this hash, which is the one that the reviewer saw even
    /// if a build has replaced it since.
    pub(crate) fn review_shape(
        &self,
        body: &str,
        piece: &str,
        shape_hash: &str,
        verdict: Verdict,
        note: &str,
        by: &Signature,
    ) -> Result<()> {
        let key =
            EntryKey { list: "review", body: self.body(body)?, piece: &self.piece(piece)?.name };
        let word = if verdict == Verdict::Approved { "approved" } else { "sent_back" };
        let inline = |table: Table| value(table.into_inline_table());
        let mut fields = vec![
            ("verdict", value(word)),
            ("note", value(note)),
            ("shape", value(shape_hash)),
            ("by", inline(to_table(by)?)),
        ];
        self.amend(key.list, |entries, reviews| {
            let earlier = reviews.of(&key.body.name, key.piece).and_then(SignOff::last_approval);
            let earlier = earlier.filter(|_| verdict == Verdict::SentBack);
            let earlier = earlier.and_then(|approval| to_table(&approval).ok());
            fields.push(("approved_before", earlier.map_or(Item::None, inline)));
            key.set(entries, None, &fields);
        })
    }

    pub(crate) fn add_note(&self, note: &Note) -> Result<()> {
        let entry = to_table(note)?;
        self.amend("note", |entries, _| entries.push(entry))
    }

    pub(crate) fn remove_note(&self, note: &Note) -> Result<()> {
        self.amend("note", |entries, reviews| {
            if let Some(index) = reviews.note.iter().position(|known| known == note) {
                entries.remove(index);
            }
        })
    }

    /// Takes a spot as intended. It stops failing its piece from the next build, unless it deepens.
    pub fn accept_spot(&self, body: &str, spot: &Spot) -> Result<()> {
        // By way of text, or 4.1 would be written 4.099999904632568.
        let number = |number: f32| number.to_string().parse::<f64>().unwrap_or_default();
        let position: toml_edit::Array = spot.rest_position.map(number).into_iter().collect();
        let fields = [
            ("rest_position", value(position)),
            ("depth_mm", value(number(spot.depth_mm))),
            ("area_cm2", value(number(spot.area_cm2))),
        ];
        let key = self.key_of_spot(body, spot)?;
        self.amend(key.list, |entries, _| key.set(entries, Some(&spot.id), &fields))
    }

    /// Undoes [`accept_spot`](Self::accept_spot), even if the spot has moved a little since.
    pub fn withdraw_spot(&self, body: &str, spot: &Spot) -> Result<()> {
        let key = self.key_of_spot(body, spot)?;
        let scale = key.body.read()?.body.scale();
        self.amend(key.list, |entries, reviews| {
            let accepted = reviews.accepted_on(&key.body.name, key.piece);
            for withdrawn in accepted.filter(|accepted| accepted.is_at(spot, scale)) {
                entries.retain(|entry| !key.matches(entry, Some(&withdrawn.id)));
            }
        })
    }

    fn key_of_spot<'a>(&'a self, body: &str, spot: &Spot) -> Result<EntryKey<'a>> {
        let piece = match self.style(&spot.piece) {
            Some(style) => style.name(),
            None => &self.piece(&spot.piece)?.name,
        };
        Ok(EntryKey { list: "accepted", body: self.body(body)?, piece })
    }

    pub(crate) fn reviews_path(&self) -> PathBuf {
        self.root.join("reviews.toml")
    }

    /// Changes one list of the file, and leaves the rest and its comments be. `change` is also
    /// given what the file says now.
    fn amend(&self, list: &str, change: impl FnOnce(&mut ArrayOfTables, &Reviews)) -> Result<()> {
        let path = self.reviews_path();
        let _lock = LockFile::acquire(&self.root.join(".muslin-reviewing"), &Progress::default())?;
        // A file that cannot be read is never written, or what is in it would be lost.
        let reviews = Reviews::read(self)?;
        let mut document =
            if path.exists() { Toml::read(&path)?.editable() } else { DocumentMut::new() };
        let spelling = |wanted: &str| {
            let mut keys = document.iter().map(|(key, _)| key);
            keys.find(|key| same_name(key, wanted)).unwrap_or(wanted).to_owned()
        };
        let version_key = spelling("version");
        let list_key = spelling(list);
        document.entry(&version_key).or_insert(value(i64::from(VERSION)));
        let entries = document.entry(&list_key).or_insert(ArrayOfTables::new().into());
        let Some(entries) = entries.as_array_of_tables_mut() else {
            return Err(Error::file(&path, format!("write each entry under [[{list_key}]]")));
        };
        change(entries, &reviews);
        self.rewrite(&path, &document.to_string())
    }
}
