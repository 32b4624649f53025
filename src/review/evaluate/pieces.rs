//! Making one piece of a document on its body, before any fit.

use std::sync::Arc;

use super::body::{Keyed, MadeBody, loose_body};
use super::worn::{WornKind, WornPiece};
use crate::assemble::{
    PieceSettings, PreparedMesh, apply_wear, finish_mesh, locate_mesh, with_bone_map,
};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::fit::SourceMap;
use crate::kit::hair::Style;
use crate::kit::{Recipe, lies_under};
use crate::outfit::{Model, Piece};
use crate::review::{Assets, BodyId, Cache, Document, PieceId};
use crate::rig::BoneMap;
use crate::wardrobe::BroughtMesh;
use crate::warning::{Warning, WarningKind};
use crate::{Error, Result, fit};

/// What every piece of one document is made with.
pub(super) struct PieceMaker<'a> {
    pub document: &'a Document,
    pub assets: &'a Assets,
    pub cache: &'a Cache,
    pub body: &'a MadeBody,
}

impl PieceMaker<'_> {
    /// A loose file's mesh. `hash` is that of its asset.
    pub fn mesh(&self, id: &PieceId, model: &Arc<Model>, hash: ContentHash) -> Result<WornPiece> {
        self.loose_mesh(id, model, hash, self.document.settings_of(id))
    }

    /// A mesh of the dressed body's own file.
    pub fn part(&self, id: &PieceId) -> Result<WornPiece> {
        let name = id.name();
        let model = self.body.own.parts.iter().find(|part| part.name == name);
        let model =
            model.ok_or_else(|| Error::input(format!("{name} is not in the body's file")))?;
        let hash = Fingerprint::new("part").field("of", self.body.own_key).field("name", &name);
        let mut settings = self.document.settings_of(id);
        // Its file already has it where it belongs, rigged or not.
        settings.place.get_or_insert(false);
        self.loose_mesh(id, model, hash.finish(), settings)
    }

    fn loose_mesh(
        &self,
        id: &PieceId,
        model: &Arc<Model>,
        hash: ContentHash,
        settings: PieceSettings,
    ) -> Result<WornPiece> {
        let read_old_body = |file| loose_body(file, false, self.document, self.assets, self.cache);
        let made_for = settings.from.as_deref().map(read_old_body).transpose()?;
        let maps =
            settings.wrinkle_maps.iter().flatten().map(|file| Ok(self.assets.file(file)?.hash));
        let bones = match id {
            PieceId::File(file) => self.document.settings_of_body(file).bones,
            _ => BoneMap::new(),
        };
        let files = Fingerprint::new("mesh")
            .field("file", hash)
            .field("bones", &bones)
            .field("from", made_for.as_ref().map(|old| old.key))
            .field("wrinkle_maps", maps.collect::<Result<Vec<_>>>()?);
        let old_body = made_for.as_ref().map(|old| &**old.value.loaded.body());
        let locate = || {
            locate_mesh(
                self.body.loaded().body(),
                with_bone_map(model, &bones)?,
                old_body,
                &settings,
            )
        };
        self.brought(id, files.finish(), &settings, locate)
    }

    /// A wardrobe's mesh, whose settings already hold the document's changes.
    pub fn stored_mesh(&self, id: &PieceId, mesh: &BroughtMesh) -> Result<WornPiece> {
        let files = Fingerprint::new("stored mesh")
            .field("name", id.name())
            .field("files", mesh.files_hash()?);
        self.brought(id, files.finish(), &mesh.settings, || mesh.locate(self.body.loaded().body()))
    }

    fn brought(
        &self,
        id: &PieceId,
        files: ContentHash,
        settings: &PieceSettings,
        locate: impl FnOnce() -> Result<PreparedMesh>,
    ) -> Result<WornPiece> {
        // Placing is slow and takes no account of clips, so more clips do not repeat it. Carrying a
        // mesh from another body does look at them.
        let body_key = if settings.from.is_some() { self.body.key } else { self.body.own_key };
        let located_key = Fingerprint::new("located")
            .field("body", body_key)
            .field("held", &self.document.clip_picks.hold)
            .field("files", files)
            .field("settings", settings.for_locating().without_paths())
            .finish();
        let located = self.cache.meshes.get_or_make(located_key, locate)?;
        let key_with = |settings: &PieceSettings| {
            let located = Fingerprint::new("finished").field("located", located_key);
            located.field("settings", before_the_fit(settings)).finish()
        };
        let key = key_with(settings);
        let finish = || finish_mesh(self.body.loaded(), &located, settings);
        let prepared = self.cache.meshes.get_or_make(key, finish)?;
        let unfitted = Keyed { key, value: prepared.piece };
        self.pinned(WornPiece {
            unshaped_key: key_with(&settings.unshaped()),
            came_unrigged: prepared.came_unrigged,
            placed_in: prepared.placed_in,
            warnings: prepared.warnings,
            ..WornPiece::new(id, WornKind::Brought, settings, unfitted, prepared.source_map)
        })
    }

    /// Gives an unfitted piece the pins among its strokes.
    fn pinned(&self, mut piece: WornPiece) -> Result<WornPiece> {
        let pins = piece.settings.under_strokes().strokes;
        if !pins.is_empty() {
            let key = Fingerprint::new("pinned")
                .field("piece", piece.unfitted_key)
                .field("pins", &pins)
                .finish();
            let pin = || {
                fit::with_pins(self.body.loaded().body(), &piece.unfitted, &piece.source_map, &pins)
            };
            piece.unfitted = self.cache.brushed.get_or_make(key, pin)?;
            piece.unfitted_key = key;
        }
        Ok(piece)
    }

    fn of_kit(
        &self,
        id: &PieceId,
        kind: WornKind,
        settings: &PieceSettings,
        grown: Keyed<Piece>,
    ) -> Result<WornPiece> {
        let map = || Ok(SourceMap::of_grown(self.body.loaded().body(), &grown.value));
        let map = self.cache.source_maps.get_or_make(grown.key, map)?;
        self.pinned(WornPiece::new(id, kind, settings, grown, map))
    }

    /// Grows a recipe, with the document's sliders, over those of the `worn` pieces that lie under it.
    pub fn grown(&self, id: &PieceId, recipe: &Recipe, worn: &[WornPiece]) -> Result<WornPiece> {
        let loaded = self.body.loaded();
        let settings = self.document.settings_of(id);
        let recipe = settings.apply_to_recipe(recipe, loaded.body().name())?;
        let under: Vec<&WornPiece> =
            worn.iter().filter(|piece| lies_under(piece.current(), &recipe)).collect();
        let key = Fingerprint::new("grown")
            .field("body", self.body.key)
            .field("name", recipe.name())
            .field("recipe", recipe.hash_for(loaded.body().name()))
            .field("wear", wear_only(&settings))
            .field("under", under.iter().map(|piece| piece.key()).collect::<Vec<_>>())
            .finish();
        let value = self.cache.grown.get_or_make(key, || {
            let mut piece = loaded.grow(&recipe, under.iter().map(|piece| piece.current()))?;
            apply_wear(loaded.body(), &mut piece, &wear_only(&settings))?;
            Ok(piece)
        })?;
        let mut piece = self.of_kit(id, WornKind::Grown, &settings, Keyed { key, value })?;
        let has_mesh_settings = settings.for_locating() != PieceSettings::default()
            || settings.placement() != fit::Placement::default();
        if has_mesh_settings {
            let message = format!("{} is grown, so its settings for a mesh do nothing", id.name());
            piece.warnings.push(Warning::new(WarningKind::IdleSetting, message));
        }
        Ok(piece)
    }

    /// Grows hair as a build does on a wardrobe's body, and as `muslin grow` does on a loose one.
    pub fn hair(&self, id: &PieceId, style: &Style) -> Result<WornPiece> {
        let body = self.body.loaded().body();
        let head = self.document.head.as_deref();
        let key = Fingerprint::new("hair")
            .field("body", self.body.own_key)
            .field("name", style.name())
            .field("style", style.hash())
            .field("head", head)
            .field("sets", self.assets.wardrobe.as_ref().map(|open| open.hair_hash))
            .finish();
        let value = self.cache.grown.get_or_make(key, || {
            let for_all_heads = match &self.body.id {
                BodyId::Stored(name) => {
                    let wardrobe = &self.assets.open_wardrobe()?.wardrobe;
                    wardrobe.grow_style(wardrobe.body(name)?, head, style)?
                }
                BodyId::Demo(_) => {
                    Some(style.grow(&*self.body.demo_scalp(self.assets, self.cache)?)?)
                }
                BodyId::File(_) => None,
            };
            Piece::new(body, for_all_heads.map_or_else(|| style.grow_on(body), Ok)?)
        })?;
        self.of_kit(id, WornKind::Hair, &PieceSettings::default(), Keyed { key, value })
    }
}

/// The settings that the unfitted piece depends on, less their paths and their pins.
fn before_the_fit(settings: &PieceSettings) -> PieceSettings {
    settings.with_fit_settings_of(&PieceSettings::default()).without_paths().without_strokes()
}

/// The settings that say how a grown piece is worn. The rest are its recipe's to say.
fn wear_only(settings: &PieceSettings) -> PieceSettings {
    PieceSettings {
        judge: settings.judge,
        sheer: settings.sheer,
        exempt_bones: settings.exempt_bones.clone(),
        replaces: settings.replaces.clone(),
        ..PieceSettings::default()
    }
}
