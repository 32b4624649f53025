//! Bringing the pictures of OBJ and FBX materials into the forms that glTF has.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::imageops::FilterType;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

use super::{Parsed, extension};
use crate::outfit::Texture;

/// A PNG, JPEG or WebP as it is, and a TGA or BMP as a PNG. `name` is that of the picture's file.
pub(super) fn for_gltf(name: &str, bytes: &[u8]) -> Parsed<Arc<[u8]>> {
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) => return Ok(bytes.into()),
        Ok(ImageFormat::Bmp) => ImageFormat::Bmp,
        // A TGA starts with no signature.
        _ if extension(Path::new(name)) == "tga" => ImageFormat::Tga,
        _ => return Err("is not a PNG, JPEG, WebP, TGA or BMP picture; save it as one".into()),
    };
    png(&image::load_from_memory_with_format(bytes, format).map_err(undecodable)?)
}

/// The colour map with an opacity map as its alpha, since glTF has no separate map for that. With
/// no colour map the colour is white. An opacity map with no alpha of its own is read as greys.
pub(super) fn with_opacity(colour: Option<&Texture>, opacity: &Texture) -> Parsed<Texture> {
    if let Some(colour) = colour.filter(|colour| colour.bytes == opacity.bytes) {
        return Ok(colour.clone());
    }
    let mask = image::load_from_memory(&opacity.bytes).map_err(undecodable)?;
    let mut picture = match colour {
        Some(colour) => image::load_from_memory(&colour.bytes).map_err(undecodable)?.into_rgba8(),
        None => RgbaImage::from_pixel(mask.width(), mask.height(), Rgba([u8::MAX; 4])),
    };
    let mask = mask.resize_exact(picture.width(), picture.height(), FilterType::Triangle);
    let mask = mask.into_luma_alpha8();
    let has_alpha = mask.pixels().any(|pixel| pixel[1] < u8::MAX);
    for (pixel, mask_pixel) in picture.pixels_mut().zip(mask.pixels()) {
        let [grey, alpha] = mask_pixel.0;
        pixel[3] = if has_alpha { alpha } else { grey };
    }
    Ok(Texture { bytes: png(&picture.into())?, ..colour.unwrap_or(opacity).clone() })
}

fn png(picture: &DynamicImage) -> Parsed<Arc<[u8]>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).map_err(undecodable)?;
    Ok(bytes.into_inner().into())
}

fn undecodable(error: image::ImageError) -> String {
    format!("cannot be decoded: {error}")
}
