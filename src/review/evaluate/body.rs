//! A document's body: its skin, its clips, and then its head and the colour of its brows.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assemble::{LoadedBody, bind_clips, read_skin, with_bone_map};
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::kit::Palette;
use crate::outfit::{Body, Landmarks, Model, Outfit, Scalp};
use crate::review::cache::CachedBody;
use crate::review::{Assets, BodyId, Cache, Document, PieceId};
use crate::warning::{Warning, WarningKind};
use crate::{Error, Result, demo, formats};

/// A body at two stages, each with the hash of what it was made from.
pub(super) struct MadeBody {
    pub id: BodyId,
    /// The body as its own file, the demo or its wardrobe has it.
    pub own: Arc<CachedBody>,
    pub own_key: ContentHash,
    /// The body with the document's clips too. Pieces are grown and fitted on this.
    pub with_clips: Arc<CachedBody>,
    pub key: ContentHash,
}

/// A value, and the hash of what it was made from.
#[derive(Debug, Clone)]
pub(super) struct Keyed<T> {
    pub key: ContentHash,
    pub value: T,
}

impl MadeBody {
    pub fn new(document: &Document, assets: &Assets, cache: &Cache) -> Result<Self> {
        let id = document.body.clone().ok_or_else(|| Error::input("no body is named"))?;
        let own = match &id {
            BodyId::File(path) => loose_body(path, document.is_dressed(), document, assets, cache)?,
            BodyId::Stored(name) => stored_body(name, assets, cache)?,
            BodyId::Demo(name) => demo_body(name, cache)?,
        };

        let wardrobe = assets.wardrobe.as_ref().map(|open| &open.wardrobe);
        let clip_hashes = document.clip_files.iter().map(|file| Ok(assets.file(file)?.hash));
        let bones_of = |file: &Path| document.settings_of_body(file).bones;
        let bone_maps: Vec<_> = document.clip_files.iter().map(|file| bones_of(file)).collect();
        let key = Fingerprint::new("body with clips")
            .field("body", own.key)
            .field("clip_files", clip_hashes.collect::<Result<Vec<_>>>()?)
            .field("clip_bones", bone_maps)
            .field("clip_picks", &document.clip_picks)
            .field("poses", &document.poses)
            .field("pull_back", document.rule.pull_back)
            .field("palette", wardrobe.map(|wardrobe| wardrobe.palette_settings()))
            .finish();
        let with_clips = cache.bodies.get_or_make(key, || {
            let loaded = &own.value.loaded;
            let read = |file: &PathBuf| with_bone_map(assets.model(file)?, &bones_of(file));
            let files: Vec<Arc<Model>> =
                document.clip_files.iter().map(read).collect::<Result<_>>()?;
            let mut body = Body::clone(loaded.body());
            let bound = bind_clips(&mut body, files.iter().map(Arc::as_ref));
            document.clip_picks.apply(&mut body)?;
            let mut warnings = [loaded.warnings.clone(), bound.warnings].concat();
            for (name, pose) in &document.poses {
                // Poses stay from body to body, as clips do.
                if let Err(cause) = body.add_pose(name, pose) {
                    let message = format!("the pose \"{name}\" is left out: {cause}");
                    warnings.push(Warning::new(WarningKind::ClipBinding, message));
                }
            }
            let mut bare = loaded.bare.clone();
            bare.set_clips_from(body);
            if let Some(rings) = document.rule.pull_back {
                bare.set_pull_back(rings);
            }
            let palette = wardrobe.map(|wardrobe| wardrobe.palette()).transpose()?;
            let loaded = Arc::new(LoadedBody::new(bare, palette.unwrap_or_default(), warnings));
            Ok(Arc::new(CachedBody { loaded, parts: Vec::new(), unbound_clips: bound.unbound }))
        })?;
        Ok(Self { id, own: own.value, own_key: own.key, with_clips, key })
    }

    pub fn loaded(&self) -> &LoadedBody {
        &self.with_clips.loaded
    }

    /// The pieces that were taken off a dressed body.
    pub fn part_ids(&self) -> Vec<PieceId> {
        let Some(file) = self.id.file() else { return Vec::new() };
        let id =
            |part: &Arc<Model>| PieceId::Part { file: file.to_owned(), mesh: part.name.clone() };
        self.own.parts.iter().map(id).collect()
    }

    /// The bare body as it is shown: with `head` in place of its own, and its brows dyed.
    pub fn shown(
        &self,
        head: Option<&str>,
        document: &Document,
        assets: &Assets,
        cache: &Cache,
    ) -> Result<Keyed<Arc<Outfit>>> {
        let heads_hash = assets.wardrobe.as_ref().map(|open| open.hair_hash);
        let key = Fingerprint::new("shown body")
            .field("body", self.key)
            .field("head", head)
            .field("heads", head.and(heads_hash))
            .field("dye", document.hair_colour.map(|colour| colour.name()))
            .finish();
        let value = cache.outfits.get_or_make(key, || {
            let mut bare = self.loaded().bare.clone();
            if let Some(model) =
                head.map(|head| self.read_head(head, assets)).transpose()?.flatten()
            {
                bare.swap_head(&model)?;
            }
            if let Some(colour) = document.hair_colour {
                bare.dye_hair(colour.linear());
            }
            Ok(Arc::new(bare))
        })?;
        Ok(Keyed { key, value })
    }

    /// The model of one of the body's heads, or none for its own.
    fn read_head(&self, head: &str, assets: &Assets) -> Result<Option<Model>> {
        match &self.id {
            BodyId::Stored(name) => {
                let wardrobe = &assets.open_wardrobe()?.wardrobe;
                wardrobe.read_head(wardrobe.body(name)?, head)
            }
            BodyId::Demo(_) => formats::read_bytes(head, &demo::head_glb(head)?).map(Some),
            BodyId::File(path) => Err(Error::file(path, "has no other heads")),
        }
    }

    /// One scalp for all of a demo body's heads, so that they share their hair.
    pub fn demo_scalp(&self, assets: &Assets, cache: &Cache) -> Result<Arc<Scalp>> {
        cache.scalps.get_or_make(self.own_key, || {
            let own = self.own.loaded.body();
            let mut heads = vec![Body::clone(own)];
            for head in assets.heads(&self.id) {
                heads.extend(
                    self.read_head(&head, assets)?
                        .map(|model| own.with_head(&model))
                        .transpose()?,
                );
            }
            Scalp::measure(&heads.iter().collect::<Vec<_>>(), &Landmarks::new()).map(Arc::new)
        })
    }
}

/// A body in a loose file, with only that file's clips.
pub(super) fn loose_body(
    path: &Path,
    is_dressed: bool,
    document: &Document,
    assets: &Assets,
    cache: &Cache,
) -> Result<Keyed<Arc<CachedBody>>> {
    let settings = document.settings_of_body(path);
    let key = Fingerprint::new("loose body")
        .field("file", assets.file(path)?.hash)
        .field("settings", &settings)
        .field("dressed", is_dressed)
        .finish();
    let value = cache.bodies.get_or_make(key, || {
        let skin = read_skin(Model::clone(assets.model(path)?), &settings, is_dressed)?;
        let loaded = LoadedBody::new(Outfit::new(skin.body), Palette::default(), skin.warnings);
        Ok(cached(loaded, skin.parts))
    })?;
    Ok(Keyed { key, value })
}

fn stored_body(name: &str, assets: &Assets, cache: &Cache) -> Result<Keyed<Arc<CachedBody>>> {
    let wardrobe = &assets.open_wardrobe()?.wardrobe;
    let source = wardrobe.body(name)?;
    let key = wardrobe.body_hash(source)?;
    let value =
        cache.bodies.get_or_make(key, || Ok(cached(wardrobe.load_body(source)?, Vec::new())))?;
    Ok(Keyed { key, value })
}

fn demo_body(name: &str, cache: &Cache) -> Result<Keyed<Arc<CachedBody>>> {
    let key = Fingerprint::new("demo body").field("name", name).finish();
    let value = cache.bodies.get_or_make(key, || {
        let loaded =
            LoadedBody::new(Outfit::new(demo::body(name)?), Palette::default(), Vec::new());
        Ok(cached(loaded, Vec::new()))
    })?;
    Ok(Keyed { key, value })
}

fn cached(loaded: LoadedBody, parts: Vec<Arc<Model>>) -> Arc<CachedBody> {
    Arc::new(CachedBody { loaded: Arc::new(loaded), parts, unbound_clips: Vec::new() })
}
