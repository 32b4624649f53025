//! A piece's own wrinkle normal maps.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Affine2;
use serde::{Deserialize, Serialize};

use super::Texture;
use crate::{Error, Result};

/// What messages call each map.
const NAMES: [&str; 3] = ["compression", "clockwise", "counter-clockwise"];

/// Tangent-space normal maps for compression, clockwise twist and counter-clockwise twist, laid out
/// in the piece's UVs as its own normal map is. A written piece holds them, in base64.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[String; 3]", into = "[String; 3]")]
pub struct WrinkleMaps([Arc<[u8]>; 3]);

impl WrinkleMaps {
    /// Reads three PNG, JPEG or WebP files, and fails on one that is not a whole picture.
    pub fn read(paths: [&Path; 3]) -> Result<Self> {
        let [compression, clockwise, counter] = paths.map(|path| {
            let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
            match image::load_from_memory(&bytes) {
                Ok(_) => Ok(Arc::from(bytes)),
                Err(cause) => Err(Error::file(path, format!("is no wrinkle map: {cause}"))),
            }
        });
        Ok(Self([compression?, clockwise?, counter?]))
    }

    /// The maps for compression, clockwise twist and counter-clockwise twist.
    pub fn textures(&self) -> [Texture; 3] {
        std::array::from_fn(|index| Texture {
            name: format!("the {} wrinkle map", NAMES[index]),
            bytes: self.0[index].clone(),
            uv_transform: Affine2::IDENTITY,
            repeats: true,
            pixelated: false,
        })
    }
}

impl TryFrom<[String; 3]> for WrinkleMaps {
    type Error = base64::DecodeError;

    fn try_from(texts: [String; 3]) -> std::result::Result<Self, Self::Error> {
        let [compression, clockwise, counter] = texts.map(|text| BASE64_STANDARD.decode(text));
        Ok(Self([compression?, clockwise?, counter?].map(Arc::from)))
    }
}

impl From<WrinkleMaps> for [String; 3] {
    fn from(maps: WrinkleMaps) -> Self {
        maps.0.map(|bytes| BASE64_STANDARD.encode(bytes))
    }
}
