//! The pictures of a report, each written into the page itself.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::buffer::ConvertBuffer;
use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, RgbaImage};
use maud::{Markup, html};

use crate::outfit::Outfit;
use crate::render::sheet::{PictureRow, Sheet};
use crate::render::{Canvas, Scene};
use crate::warning::{Warning, WarningKind};
use crate::{Error, Progress, Result};

/// At this quality a mark keeps its edge, and a wardrobe's report can still be mailed.
const JPEG_QUALITY: u8 = 85;

/// Draws for a report. On a machine with no OpenGL it gives no pictures, and the rest of the report stands.
pub(super) struct Photographer<'a> {
    canvas: Option<Canvas>,
    pub progress: &'a Progress,
    warnings: Vec<Warning>,
}

impl<'a> Photographer<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        let canvas = Canvas::new();
        let lacks = |error: &Error| {
            Warning::new(WarningKind::NoPictures, format!("the report has no pictures: {error}"))
        };
        Self {
            warnings: Vec::from_iter(canvas.as_ref().err().map(lacks)),
            canvas: canvas.ok(),
            progress,
        }
    }

    pub fn into_warnings(mut self) -> Vec<Warning> {
        self.warnings.sort();
        self.warnings.dedup();
        self.warnings
    }

    /// Decodes an outfit's textures, and notes those that cannot be.
    pub fn prepare(&mut self, outfit: &Outfit) {
        self.warnings.extend(self.canvas.iter().flat_map(|canvas| canvas.viewer().prepare(outfit)));
    }

    /// A square picture, `side` pixels across.
    pub fn square(&mut self, scene: &Scene, side: u32, description: &str) -> Result<Markup> {
        let Some(canvas) = &mut self.canvas else { return Ok(html! {}) };
        self.progress.advance(0)?;
        embedded(&canvas.draw(scene, side, side)?, description)
    }

    /// Each of a sheet's rows under its label, with its captions as text.
    pub fn rows_of(&mut self, sheet: &Sheet) -> Result<Markup> {
        let Some(canvas) = &mut self.canvas else {
            return Ok(
                html! { p.faint { "There are no pictures, since the machine that made this page could not draw." } },
            );
        };
        let rows = sheet.pictures(canvas, self.progress)?;
        Ok(html! {
            @for PictureRow { label, pictures } in &rows {
                @let are_square = pictures.iter().all(|(picture, _)| picture.width() == picture.height());
                h3 { (label) }
                div.squares[are_square].row[!are_square] {
                    @for (picture, caption) in pictures {
                        // Pictures that grow by their widths stay at one scale.
                        figure style={ "flex: " (picture.width()) " 1 0" } {
                            (embedded(picture, caption)?)
                            figcaption { (caption) }
                        }
                    }
                }
            }
        })
    }
}

fn embedded(picture: &RgbaImage, description: &str) -> Result<Markup> {
    let opaque: RgbImage = picture.convert();
    let mut jpeg = Vec::new();
    let encoded = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&opaque);
    encoded.map_err(|error| Error::System(format!("a picture cannot be encoded: {error}")))?;
    Ok(
        html! { img alt=(description) src={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(jpeg)) }; },
    )
}
