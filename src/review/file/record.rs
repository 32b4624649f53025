//! The tables of a review's file, key by key.

use std::collections::BTreeMap;

use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::names::Names;
use crate::assemble::{BodySettings, ClipPicks, PieceSettings, RuleSettings};
use crate::findings::Note;
use crate::outfit::HandPose;
use crate::review::document::Document;
use crate::review::ids::{FileRole, PieceId};

/// The whole file, and also each fit's `made_in`, which has only the choices and `fits_worn`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub version: Option<u32>,
    pub saved_as: Option<String>,
    pub wardrobe: Option<String>,

    pub body: Option<String>,
    pub head: Option<String>,
    pub hair_colour: Option<String>,
    pub tint: Option<Vec4>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wears: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts_off: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unfitted: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clip_files: Vec<String>,
    pub clips: ClipPicks,
    pub poses: BTreeMap<String, HandPose>,
    pub rule: RuleSettings,
    /// Only the files whose roles do not follow from the keys above.
    pub files: BTreeMap<String, FileRole>,
    pub bodies: BTreeMap<String, BodySettings>,
    pub pieces: BTreeMap<String, PieceSettings>,
    /// For each piece that was fitted already, the number of its `[[fit]]`, counted from 1.
    pub fits_worn: BTreeMap<String, usize>,

    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fit: Vec<FitRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<AcceptedRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub note: Vec<Note>,
    pub shapes: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FitRecord {
    pub pieces: Vec<String>,
    /// Those of `pieces` that wear this fit no longer. It is still made, for what was fitted with them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<String>,
    /// For each of `pieces` that was slid since an earlier fit, the number of that fit.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub starts: BTreeMap<String, usize>,
    pub made_in: Option<Box<Record>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct AcceptedRecord {
    /// The body that the spot was accepted on, if that is not the review's.
    #[serde(default)]
    pub body: Option<String>,
    pub piece: String,
    pub id: String,
    pub rest_position: [f32; 3],
    pub depth_mm: f32,
    #[serde(default)]
    pub area_cm2: f32,
}

impl Record {
    /// All of a document but its wardrobe, its fits and its accepted spots.
    pub fn of_choices(document: &Document, names: &Names) -> Self {
        let implied = document.implied_roles();
        let files = document.files.iter().filter(|(file, role)| implied.get(*file) != Some(role));
        let with_stored_paths = |settings: &PieceSettings| {
            let mut settings = settings.clone();
            for path in settings.paths_mut() {
                *path = names.path(path).into();
            }
            settings
        };
        Self {
            body: document.body.as_ref().map(|body| names.body(body)),
            head: document.head.clone(),
            hair_colour: document.hair_colour.map(|colour| colour.name().to_owned()),
            tint: Some(document.tint).filter(|&tint| tint != Vec4::ZERO),
            wears: document.worn.iter().map(|piece| names.piece(piece)).collect(),
            parts_off: document.parts_off.iter().map(|piece| names.piece(piece)).collect(),
            unfitted: document.auto_fit_paused.iter().map(|piece| names.piece(piece)).collect(),
            clip_files: document.clip_files.iter().map(|file| names.path(file)).collect(),
            clips: document.clip_picks.clone(),
            poses: document.poses.clone(),
            note: document.notes.clone(),
            rule: document.rule.clone(),
            files: files.map(|(file, &role)| (names.path(file), role)).collect(),
            bodies: (document.body_settings.iter())
                .map(|(file, settings)| (names.path(file), settings.clone()))
                .collect(),
            pieces: (document.settings.iter())
                .map(|(piece, settings)| (names.piece(piece), with_stored_paths(settings)))
                .collect(),
            ..Self::default()
        }
    }

    /// The reverse of [`of_choices`](Self::of_choices).
    pub fn to_choices(&self, names: &Names) -> Result<Document, String> {
        let pieces = |texts: &[String]| -> Vec<PieceId> {
            texts.iter().map(|text| names.parse_piece(text)).collect()
        };
        let with_whole_paths = |settings: &PieceSettings| {
            let mut settings = settings.clone();
            for path in settings.paths_mut() {
                *path = names.parse_path(&path.to_string_lossy());
            }
            settings
        };
        if let Some((piece, _)) =
            self.pieces.iter().find(|(_, settings)| !settings.by_body.is_empty())
        {
            return Err(format!(
                "gives {piece} settings for one body, which only a wardrobe's own files can"
            ));
        }
        let hair_colour = self.hair_colour.as_deref().map(str::parse).transpose();
        let mut document = Document {
            body: self.body.as_deref().map(|body| names.parse_body(body)),
            body_settings: (self.bodies.iter())
                .map(|(file, settings)| (names.parse_path(file), settings.clone()))
                .collect(),
            head: self.head.clone(),
            hair_colour: hair_colour.map_err(|error: crate::Error| error.to_string())?,
            tint: self.tint.unwrap_or_default(),
            clip_files: self.clip_files.iter().map(|file| names.parse_path(file)).collect(),
            clip_picks: self.clips.clone(),
            parts_off: pieces(&self.parts_off).into_iter().collect(),
            settings: (self.pieces.iter())
                .map(|(piece, settings)| (names.parse_piece(piece), with_whole_paths(settings)))
                .collect(),
            auto_fit_paused: pieces(&self.unfitted).into_iter().collect(),
            poses: self.poses.clone(),
            notes: self.note.clone(),
            rule: self.rule.clone(),
            ..Document::default()
        };
        for piece in pieces(&self.wears) {
            document.put_on(piece);
        }
        document.files = document.implied_roles();
        document
            .files
            .extend(self.files.iter().map(|(file, &role)| (names.parse_path(file), role)));
        Ok(document)
    }
}
