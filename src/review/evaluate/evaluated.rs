//! The outfit that a document describes, and all that is known of it short of a check.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::body::Keyed;
use super::dressing::Dressing;
use super::fits::PendingFit;
use super::worn::{Failure, WornKind, WornPiece};
use crate::assemble::{PieceSettings, shape_hash};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::can_roll;
use crate::outfit::{HairColour, Outfit, Piece, Place, guess_places};
use crate::review::{Assets, BodyId, Cache, Document, PieceId};
use crate::wardrobe::{Dressed, Remarks};
use crate::warning::{Warning, WarningKind, as_lines};
use crate::{Error, Result, check};

#[derive(Clone)]
pub(crate) struct Evaluated {
    /// The body with its head, in every piece that could be made.
    pub outfit: Arc<Outfit>,
    /// The hash of what `outfit` was made from.
    pub outfit_key: ContentHash,
    /// What is known of each of the outfit's pieces, in the same order.
    pub pieces: Vec<WornPiece>,
    /// Every piece that the document wears, whether or not it could be made.
    pub worn: Vec<PieceId>,
    /// Every part of a dressed body, worn or not.
    pub parts: Vec<PieceId>,
    /// The rule before the document's changes to it.
    pub base_rule: check::Options,
    /// The rule in force, with every accepted spot.
    pub rule: check::Options,
    /// While there is any, the outfit is not the document's, and no verdict on it is a pass.
    pub failures: Vec<Failure>,
    /// Why each clip file that gave no clip gave none. Clips stay open from body to body, so in a
    /// review each is only a warning.
    pub unbound_clips: Vec<Error>,
    pub warnings: Vec<Warning>,
    pub remarks: Remarks,
    /// The next fit to run, if any piece is waiting for one.
    pub pending: Option<Arc<PendingFit>>,
    bare: Keyed<Arc<Outfit>>,
    hair_colour: Option<HairColour>,
}

impl Evaluated {
    pub(super) fn new(
        document: &Document,
        assets: &Assets,
        cache: &Cache,
        dressing: Dressing,
        pending: Option<Arc<PendingFit>>,
    ) -> Result<Self> {
        let base_rule = dressing.base_rule(assets)?;
        let Dressing { body, worn, pieces, positions, mut failures } = dressing;
        let mut pieces: Vec<(usize, WornPiece)> = positions.into_iter().zip(pieces).collect();
        pieces.sort_by_key(|(position, _)| *position);
        let pieces: Vec<WornPiece> = pieces.into_iter().map(|(_, piece)| piece).collect();

        // A head that cannot be worn leaves the body with its own.
        let bare =
            body.shown(document.head.as_deref(), document, assets, cache).or_else(|error| {
                failures.push(Failure { piece: None, error });
                body.shown(None, document, assets, cache)
            })?;
        let forms =
            pieces.iter().map(|piece| (piece, Keyed { key: piece.key(), value: piece.current() }));
        let outfit = dressed(&bare, forms.collect(), document.hair_colour, cache)?;

        let mut rule = document.rule.over(base_rule.clone());
        for piece in &pieces {
            rule.accepted.extend(document.accepted_on(&piece.id, &piece.name));
        }

        let parts = body.part_ids();
        let unbound_clips = body.with_clips.unbound_clips.clone();
        let mut warnings = body.loaded().warnings.clone();
        warnings.extend(
            unbound_clips.iter().map(|error| Warning::from_error(WarningKind::ClipBinding, error)),
        );
        warnings.extend(missing_parts(document, &parts));
        warnings.extend(idle_settings(document, &pieces));
        for piece in &pieces {
            // A fit has weighed whatever was not rigged.
            let is_mended = |warning: &&Warning| {
                warning.kind == WarningKind::NotRigged && piece.fitted.is_some()
            };
            warnings.extend(piece.warnings.iter().filter(|warning| !is_mended(warning)).cloned());
            if let Some(fitted) = &piece.fitted {
                // A fitted piece still has the warnings of its file.
                let of_fit = fitted.piece.model().file_warnings();
                warnings.extend(of_fit.filter(|warning| !piece.warnings.contains(warning)));
            }
        }
        Ok(Self {
            outfit: outfit.value,
            outfit_key: outfit.key,
            remarks: remarks_on(document, assets, &body.id, &pieces),
            pieces,
            worn,
            parts,
            base_rule,
            rule,
            failures,
            unbound_clips,
            warnings,
            pending,
            bare,
            hair_colour: document.hair_colour,
        })
    }

    /// Fails with the first thing that could not be made.
    pub fn require_whole(self) -> Result<Self> {
        match self.failures.first() {
            Some(failure) => Err(failure.error.clone()),
            None => Ok(self),
        }
    }

    /// One form of the outfit, under its rule and with all that is said of it.
    pub fn dressed_in(&self, outfit: &Outfit, wash: glam::Vec4) -> Dressed {
        Dressed {
            outfit: outfit.clone(),
            options: self.rule.clone(),
            wash,
            warnings: as_lines(&self.warnings),
            warning_details: self.warnings.clone(),
            remarks: self.remarks.clone(),
        }
    }

    pub fn piece(&self, id: &PieceId) -> Option<&WornPiece> {
        self.pieces.iter().find(|piece| piece.id == *id)
    }

    /// The piece that a report means by a name.
    pub fn piece_named(&self, name: &str) -> Option<&WornPiece> {
        self.pieces.iter().find(|piece| piece.name == name)
    }

    /// The outfit with no piece fitted or brushed, and its key; none if no piece is anyway.
    pub fn before_fits(&self, cache: &Cache) -> Result<Option<(Arc<Outfit>, ContentHash)>> {
        if !self.pieces.iter().any(WornPiece::is_changed) {
            return Ok(None);
        }
        let forms = self
            .pieces
            .iter()
            .map(|piece| (piece, Keyed { key: piece.unfitted_key, value: &piece.unfitted }));
        let before = dressed(&self.bare, forms.collect(), self.hair_colour, cache)?;
        Ok(Some((before.value, before.key)))
    }

    /// The places that each piece fills. They are guessed for one that does not say.
    pub fn places(&self, cache: &Cache) -> Result<BTreeMap<PieceId, Vec<Place>>> {
        let mut so_far = Outfit::clone(&self.bare.value);
        let mut key = Fingerprint::new("places").field("body", self.bare.key);
        let mut places = BTreeMap::new();
        for worn in &self.pieces {
            key = key.field("piece", worn.unbrushed().key);
            let mut piece = worn.named(worn.unbrushed().value);
            if piece.wear.places.is_empty() {
                let guess = || Ok(guess_places(&so_far, &piece));
                piece.wear.places = cache.places.get_or_make(key.clone().finish(), guess)?;
            }
            places.insert(worn.id.clone(), piece.wear.places.clone());
            so_far.add(piece);
        }
        Ok(places)
    }

    /// The brought pieces that have a sleeve or a trouser leg to roll.
    pub fn rollable(&self, cache: &Cache) -> Result<Vec<PieceId>> {
        let mut rollable = Vec::new();
        for piece in self.pieces.iter().filter(|piece| piece.kind == WornKind::Brought) {
            if cache.rollable.get_or_make(piece.unshaped_key, || {
                Ok(can_roll(self.outfit.body(), &piece.unfitted))
            })? {
                rollable.push(piece.id.clone());
            }
        }
        Ok(rollable)
    }

    /// The hash of each fitted piece's shape, by which a saved review tells if its fits still come
    /// out the same.
    pub fn shapes(&self) -> BTreeMap<PieceId, String> {
        let scale = self.outfit.body().scale();
        let fitted = self.pieces.iter().filter(|piece| piece.fitted.is_some() && !piece.is_waiting);
        fitted
            .map(|piece| (piece.id.clone(), shape_hash(piece.current().model(), scale).to_string()))
            .collect()
    }

    /// A warning for each piece whose fit is not in the shape that was `saved`.
    pub fn changed_shapes(&self, saved: &BTreeMap<PieceId, String>) -> Vec<Warning> {
        let shapes = self.shapes().into_iter();
        let changed = shapes.filter(|(id, shape)| saved.get(id).is_some_and(|old| old != shape));
        let warning = |(id, _): (PieceId, String)| {
            let message = format!(
                "the fit of {} is not the shape that was saved, since its files or Muslin have changed",
                id.name()
            );
            Warning::new(WarningKind::FitDiffers, message)
        };
        changed.map(warning).collect()
    }
}

/// The document's notes on its body, and what its wardrobe records. A sign-off counts only for the built file.
fn remarks_on(
    document: &Document,
    assets: &Assets,
    body: &BodyId,
    pieces: &[WornPiece],
) -> Remarks {
    let mut remarks = Remarks::default();
    if let (BodyId::Stored(name), Some(open)) = (body, &assets.wardrobe) {
        remarks =
            open.remarks(name, &Vec::from_iter(pieces.iter().map(|piece| piece.name.as_str())));
        remarks
            .sign_offs
            .retain(|cell| pieces.iter().any(|piece| piece.name == cell.piece && piece.is_built));
    }
    remarks.notes.extend(document.notes.iter().filter(|note| note.body == body.name()).cloned());
    remarks
}

/// A bare body in one form of each piece, with the hair dyed.
fn dressed(
    bare: &Keyed<Arc<Outfit>>,
    forms: Vec<(&WornPiece, Keyed<&Piece>)>,
    hair_colour: Option<HairColour>,
    cache: &Cache,
) -> Result<Keyed<Arc<Outfit>>> {
    let worn: Vec<_> = forms.iter().map(|(piece, form)| (&piece.name, form.key)).collect();
    let key = Fingerprint::new("outfit").field("body", bare.key).field("worn", worn).finish();
    let value = cache.outfits.get_or_make(key, || {
        let mut outfit = Outfit::clone(&bare.value);
        for (piece, form) in &forms {
            let form = match form.value.is_hair() {
                true => on_shown_head(bare, form, hair_colour, cache)?,
                false => form.value.clone(),
            };
            outfit.add(piece.named(&form));
        }
        Ok(Arc::new(outfit))
    })?;
    Ok(Keyed { key, value })
}

/// Hair as the head on show wears it: over that head's ears, and in its colour.
fn on_shown_head(
    bare: &Keyed<Arc<Outfit>>,
    hair: &Keyed<&Piece>,
    colour: Option<HairColour>,
    cache: &Cache,
) -> Result<Piece> {
    let key = Fingerprint::new("shown hair").field("body", bare.key).field("hair", hair.key);
    cache.grown.get_or_make(key.finish(), || {
        let mut alone = Outfit::clone(&bare.value);
        let is_rooted = hair.value.wear.rooted;
        alone.add(if is_rooted {
            hair.value.reworn(alone.body(), |_| {})?
        } else {
            hair.value.clone()
        });
        if let Some(colour) = colour {
            alone.dye_hair(colour.linear());
        }
        Ok(alone.pieces()[0].clone())
    })
}

/// A warning for each part of the body that has settings or a fit, and is no longer in its file.
fn missing_parts(document: &Document, parts: &[PieceId]) -> Vec<Warning> {
    let mut chosen: Vec<&PieceId> = document.fits.keys().map(|key| &key.piece).collect();
    chosen.extend(document.settings.keys());
    chosen.sort();
    chosen.dedup();
    let mut warnings = Vec::new();
    for piece in chosen.into_iter().filter(|piece| document.wears(piece) && !parts.contains(piece))
    {
        if let PieceId::Part { file, mesh } = piece {
            let message = format!(
                "has no piece named {mesh} now, so that piece's settings and fit are not used"
            );
            warnings.push(Warning::about(WarningKind::LeftOff, file, message));
        }
    }
    warnings
}

/// A warning for each of the document's settings that nothing reads, and so is likely a slip.
fn idle_settings(document: &Document, pieces: &[WornPiece]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (id, settings) in &document.settings {
        let is_open = |file: &Path| document.wears(id) || document.files.contains_key(file);
        if let Some(file) = id.file().filter(|file| !is_open(file)) {
            let message = "has settings, and is not among the review's files";
            warnings.push(Warning::about(WarningKind::IdleSetting, file, message));
        }
        let sets_stages = settings.with_fit_settings_of(&PieceSettings::default()) != *settings;
        let is_built_recipe = |piece: &WornPiece| piece.follows_build && !piece.has_fit_settings();
        if sets_stages && pieces.iter().any(|piece| piece.id == *id && is_built_recipe(piece)) {
            let message = format!(
                "{} is fitted as its wardrobe builds it, so its stages cannot be set",
                id.name()
            );
            warnings.push(Warning::new(WarningKind::IdleSetting, message));
        }
    }
    warnings
}
