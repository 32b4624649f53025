//! Decoding textures, ahead of the frame that first draws them where that is possible.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use image::RgbaImage;
use rayon::prelude::*;

use crate::outfit::{Outfit, Texture};
use crate::warning::{Warning, WarningKind};

/// Larger pictures are shrunk to this: no review needs more, and every GL 3.3 driver takes it.
const LONGEST_SIDE: u32 = 2048;

type Decoded = Result<Arc<RgbaImage>, Warning>;

/// Decoded textures, kept for as long as a model holds their bytes. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct TextureCache(Arc<Mutex<Vec<CachedTexture>>>);

struct CachedTexture {
    bytes: Weak<[u8]>,
    decoded: Decoded,
}

impl TextureCache {
    /// Decodes every texture of an outfit, and returns a warning for each that cannot be.
    pub fn prepare(&self, outfit: &Outfit) -> Vec<Warning> {
        let worn = outfit.pieces().iter().flat_map(|piece| piece.meshes());
        let mut textures: Vec<&Texture> = Vec::new();
        for material in outfit.body().meshes().iter().chain(worn).map(|mesh| &mesh.material) {
            for texture in material.base_texture.iter().chain(&material.normal_texture) {
                if !textures.iter().any(|known| same_bytes(&known.bytes, &texture.bytes)) {
                    textures.push(texture);
                }
            }
        }
        let own_maps = outfit.pieces().iter().filter_map(|piece| piece.wear.wrinkle_maps.as_ref());
        let own_maps: Vec<Texture> = own_maps.flat_map(|maps| maps.textures()).collect();
        textures.extend(&own_maps);
        textures.into_par_iter().filter_map(|texture| self.get(texture).err()).collect()
    }

    /// A texture's picture, decoded now if it has not been before.
    pub fn get(&self, texture: &Texture) -> Decoded {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let has_same_bytes = |cached: &&CachedTexture| {
            cached.bytes.upgrade().is_some_and(|bytes| same_bytes(&bytes, &texture.bytes))
        };
        if let Some(cached) = lock().iter().find(has_same_bytes) {
            return cached.decoded.clone();
        }
        // The lock is not held while decoding, so that several textures can be decoded at once.
        let decoded = decode(texture);
        let mut cache = lock();
        cache.retain(|cached| cached.bytes.strong_count() > 0);
        cache.push(CachedTexture {
            bytes: Arc::downgrade(&texture.bytes),
            decoded: decoded.clone(),
        });
        decoded
    }
}

/// Whether two encoded pictures are the same. An outfit's pieces often each bring their own copy of
/// one atlas, so the addresses alone do not tell.
pub(super) fn same_bytes(a: &Arc<[u8]>, b: &Arc<[u8]>) -> bool {
    Arc::ptr_eq(a, b) || a == b
}

fn decode(texture: &Texture) -> Decoded {
    let mut picture = image::load_from_memory(&texture.bytes).map_err(|error| {
        let message = format!("cannot be decoded, so a plain colour is drawn: {error}");
        Warning::about(WarningKind::File, &texture.name, message)
    })?;
    if picture.width().max(picture.height()) > LONGEST_SIDE {
        picture = picture.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    Ok(Arc::new(picture.into_rgba8()))
}
