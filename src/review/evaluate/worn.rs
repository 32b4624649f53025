//! One piece of an evaluated document.

use std::sync::Arc;

use super::body::Keyed;
use crate::assemble::PieceSettings;
use crate::fingerprint::ContentHash;
use crate::fit::SourceMap;
use crate::outfit::Piece;
use crate::review::PieceId;
use crate::review::cache::FittedPiece;
use crate::warning::Warning;
use crate::{Result, formats};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WornKind {
    /// The user's own mesh, which is fitted when they ask.
    Brought,
    /// Grown from a recipe, and fitted without being asked.
    Grown,
    /// Grown to the scalp, and never fitted.
    Hair,
}

#[derive(Debug, Clone)]
pub(crate) struct WornPiece {
    pub id: PieceId,
    /// Its name in the outfit, which has a number after it if an earlier piece has the same.
    pub name: String,
    pub kind: WornKind,
    /// Its settings: the document's, over its wardrobe's if it has one.
    pub settings: PieceSettings,
    pub unfitted: Piece,
    pub(super) unfitted_key: ContentHash,
    /// Leads from places in its file to places on `unfitted`.
    pub source_map: SourceMap,
    /// As `unfitted_key`, but the same wherever a brought garment's sliders have moved its cloth.
    pub(super) unshaped_key: ContentHash,
    /// While the piece `is_waiting`, this is an earlier fit that stands in, if there was one.
    pub fitted: Option<Arc<FittedPiece>>,
    /// The piece with its strokes, if it has any that lie over its fit.
    pub(super) brushed: Option<Keyed<Piece>>,
    /// Whether the fit that it should wear has yet to be made.
    pub is_waiting: bool,
    /// Whether it is fitted as its wardrobe's build fits it, which is without being asked.
    pub follows_build: bool,
    /// Whether `fitted` is the very file that the build wrote, which is what can be signed off.
    pub is_built: bool,
    /// Whether its file binds none of it to the body's bones.
    pub came_unrigged: bool,
    /// The slot that placing found for it, if it came unrigged.
    pub placed_in: Option<String>,
    pub warnings: Vec<Warning>,
}

impl WornPiece {
    pub(super) fn new(
        id: &PieceId,
        kind: WornKind,
        settings: &PieceSettings,
        unfitted: Keyed<Piece>,
        source_map: SourceMap,
    ) -> Self {
        Self {
            id: id.clone(),
            name: id.name(),
            kind,
            settings: settings.clone(),
            unfitted: unfitted.value,
            unfitted_key: unfitted.key,
            unshaped_key: unfitted.key,
            source_map,
            fitted: None,
            brushed: None,
            is_waiting: false,
            follows_build: false,
            is_built: false,
            came_unrigged: false,
            placed_in: None,
            warnings: Vec::new(),
        }
    }

    /// Whether it is fitted without being asked.
    pub fn fits_itself(&self) -> bool {
        self.follows_build || self.kind == WornKind::Grown
    }

    /// Whether the stages of its fit can be set. A wardrobe's recipe has nowhere to store them.
    pub fn has_fit_settings(&self) -> bool {
        self.kind == WornKind::Brought || self.kind == WornKind::Grown && !self.follows_build
    }

    /// The piece as it is worn: with its fit and its strokes, if it has them.
    pub fn current(&self) -> &Piece {
        self.brushed.as_ref().map_or(self.unbrushed().value, |brushed| &brushed.value)
    }

    /// The hash of what [`current`](Self::current) was made from.
    pub fn key(&self) -> ContentHash {
        self.brushed.as_ref().map_or(self.unbrushed().key, |brushed| brushed.key)
    }

    /// The piece as its fit leaves it, under any strokes.
    pub(super) fn unbrushed(&self) -> Keyed<&Piece> {
        match &self.fitted {
            Some(fitted) => Keyed { key: fitted.key, value: &fitted.piece },
            None => Keyed { key: self.unfitted_key, value: &self.unfitted },
        }
    }

    /// Whether a fit or a brush has changed it.
    pub fn is_changed(&self) -> bool {
        self.fitted.is_some() || self.brushed.is_some()
    }

    /// A form of this piece, under its name in the outfit.
    pub(super) fn named(&self, form: &Piece) -> Piece {
        let mut piece = form.clone();
        piece.name.clone_from(&self.name);
        piece
    }

    /// The piece's file, as the window, the commands and the build all write it.
    pub fn to_glb(&self) -> Result<formats::Glb> {
        match self
            .fitted
            .as_ref()
            .and_then(|fitted| fitted.file.as_ref())
            .filter(|_| self.brushed.is_none())
        {
            Some(built) => Ok(formats::Glb { bytes: built.to_vec(), losses: Vec::new() }),
            None => formats::write_model(self.current().model(), Some(self.current().rig())),
        }
    }
}

/// Why part of a document could not be made.
#[derive(Debug, Clone)]
pub(crate) struct Failure {
    /// The piece that is missing or unfitted because of it; none for the head.
    pub piece: Option<PieceId>,
    pub error: crate::Error,
}
