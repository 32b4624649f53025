//! The grid's pictures of built pieces, drawn a few at a time on another thread.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{ColorImage, TextureHandle};

use super::job::{Latest, Spawner};
use crate::render::sheet::framed_on_pieces;
use crate::render::{Canvas, Scene};
use crate::wardrobe::{Cell, Wardrobe};
use crate::{Progress, Result};

/// A picture's side in pixels: twice what the grid shows, for a dense screen.
const SIDE: u32 = 128;
/// Each job loads its body and opens a GL context, so it draws this many pictures for that cost.
const BATCH: usize = 40;

/// What a picture is of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    body: String,
    piece: String,
    shape: String,
}

impl Key {
    /// None for a cell with nothing built.
    fn of(cell: &Cell) -> Option<Self> {
        Some(Self {
            body: cell.body.clone(),
            piece: cell.piece.clone(),
            shape: cell.shape_hash.clone()?,
        })
    }
}

#[derive(Default)]
pub(super) struct Thumbnails {
    /// None for a picture that could not be drawn. The cell's word says all that the picture would.
    drawn: BTreeMap<Key, Option<TextureHandle>>,
    drawing: Latest<Vec<Key>, Vec<Option<ColorImage>>>,
}

impl Thumbnails {
    pub fn of(&self, cell: &Cell) -> Option<&TextureHandle> {
        self.drawn.get(&Key::of(cell)?)?.as_ref()
    }

    pub fn is_drawing(&self) -> bool {
        self.drawing.is_running()
    }

    /// Takes in finished pictures, and starts on the next of the `wanted` cells that have none.
    pub fn follow(
        &mut self,
        spawner: &Spawner,
        window: &egui::Context,
        wardrobe: &Arc<Wardrobe>,
        wanted: &[&Cell],
    ) {
        if let Some((keys, pictures)) = self.drawing.finished() {
            let mut pictures = pictures.unwrap_or_default().into_iter();
            for key in keys {
                let picture = pictures.next().flatten();
                let texture = picture
                    .map(|picture| window.load_texture(&key.piece, picture, Default::default()));
                self.drawn.retain(|old, _| (&old.body, &old.piece) != (&key.body, &key.piece));
                self.drawn.insert(key, texture);
            }
        }
        if self.is_drawing() {
            return;
        }
        let missing = wanted
            .iter()
            .filter_map(|cell| Key::of(cell))
            .filter(|key| !self.drawn.contains_key(key));
        let Some(first) = missing.clone().next() else { return };
        let keys: Vec<Key> = missing.filter(|key| key.body == first.body).take(BATCH).collect();
        let wardrobe = wardrobe.clone();
        self.drawing.start(spawner, keys.clone(), move |progress| draw(&wardrobe, &keys, progress));
    }
}

/// Draws pieces that are all on one body.
fn draw(wardrobe: &Wardrobe, keys: &[Key], progress: &Progress) -> Result<Vec<Option<ColorImage>>> {
    let mut canvas = Canvas::new()?;
    let source = wardrobe.body(&keys[0].body)?;
    let bare = wardrobe.load_body(source)?.bare;
    let mut draw_one = |key: &Key| -> Result<ColorImage> {
        progress.advance(0)?;
        let mut outfit = bare.clone();
        outfit.add(wardrobe.load_fitted(bare.body(), source, wardrobe.piece(&key.piece)?)?);
        let mut scene = framed_on_pieces(Scene::new(outfit, bare.body().skeleton().rest().clone()));
        scene.style.ground = false;
        Ok(ColorImage::from_rgba_unmultiplied(
            [SIDE as usize; 2],
            &canvas.draw(&scene, SIDE, SIDE)?,
        ))
    };
    Ok(keys.iter().map(|key| draw_one(key).ok()).collect())
}
