//! Brush strokes on a piece.
//!
//! Strokes lie over the fit, as a sculpting layer lies over a mesh. So a dab needs no new fit, and a spot that
//! a stroke has cured stays cured when the same fit is made again. Only pins act on the fit itself.

mod ground;
mod shape;
mod skin;
mod stroke;
mod weights;

use std::sync::Arc;

use super::SourceMap;
use super::working_piece::WorkingPiece;
use crate::Result;
use crate::outfit::{Body, MM, Outfit, Piece, Pin};
use crate::warning::{Warning, WarningKind};
use ground::Ground;
pub(crate) use stroke::{Brush, FULL_PUSH_MM, Stroke};

/// A piece with some strokes on it, to which more can be added.
#[derive(Clone)]
pub(crate) struct Brushwork {
    ground: Arc<Ground>,
    working: WorkingPiece,
    skin_dabs: Vec<skin::SkinDab>,
    /// How many strokes found nothing of the piece where they were made.
    lost_strokes: usize,
}

impl Brushwork {
    /// Starts on a piece as it is `worn`, fitted or not. `map` leads from its source to its `unfitted` self.
    pub fn new(body: &Body, worn: &Piece, unfitted: &Piece, map: &SourceMap) -> Result<Self> {
        let working = WorkingPiece::new(body, 0, worn)?;
        let ground = Arc::new(Ground::new(body, &working, unfitted, map.clone()));
        Ok(Self { ground, working, skin_dabs: Vec::new(), lost_strokes: 0 })
    }

    /// Fails if the stroke's radius or strength is out of range.
    pub fn add(&mut self, body: &Body, stroke: &Stroke) -> Result<()> {
        let Self { ground, working, .. } = self;
        stroke.validate().map_err(|cause| working.start.model().error(cause))?;
        if stroke.brush.is_for_skin() {
            let dabs = skin::dabs_of(body, &ground.map, stroke);
            self.lost_strokes += usize::from(dabs.is_empty());
            self.skin_dabs.extend(dabs);
            return Ok(());
        }
        let Some(footprint) = ground.footprint(body, stroke) else {
            self.lost_strokes += 1;
            return Ok(());
        };
        let push = stroke.strength * FULL_PUSH_MM * MM * body.scale();
        let strength = stroke.strength.min(1.0);
        match stroke.brush {
            Brush::Push => shape::push(working, &footprint, push),
            Brush::Pull => shape::push(working, &footprint, -push),
            Brush::Smooth => shape::smooth(working, ground, &footprint, strength),
            Brush::SmoothWeights => weights::smooth(body, working, ground, &footprint, strength),
            Brush::SkinWeights => weights::take_skins(body, working, ground, &footprint, strength),
            Brush::Pin | Brush::Unpin | Brush::HideSkin | Brush::KeepSkin => {}
        }
        Ok(())
    }

    /// The piece with its strokes, on the body that wears nothing in `bare`.
    pub fn piece(&self, bare: &Outfit) -> Result<Piece> {
        let mut piece = self.working.piece(bare.body())?;
        skin::paint_mask(bare, &mut piece, &self.skin_dabs);
        Ok(piece)
    }

    /// Says so if any stroke no longer lies on the piece.
    pub fn warning(&self) -> Option<Warning> {
        let message = format!(
            "has changed so much that {} of its brush strokes no longer lie on it",
            self.lost_strokes
        );
        let model = self.working.start.model();
        (self.lost_strokes > 0).then(|| model.warning(WarningKind::IdleSetting, message))
    }
}

/// An unfitted piece, pinned as some strokes say.
pub(crate) fn with_pins(
    body: &Body,
    piece: &Piece,
    map: &SourceMap,
    strokes: &[Stroke],
) -> Result<Piece> {
    let mut pinned = piece.clone();
    pinned.wear.pins.clear();
    for stroke in strokes.iter().filter(|stroke| stroke.brush.is_for_the_fit()) {
        stroke.validate().map_err(|cause| piece.model().error(cause))?;
        let pin =
            |centre| Pin { centre, radius: stroke.reach(body), holds: stroke.brush == Brush::Pin };
        pinned.wear.pins.extend(stroke.centres(body, map).into_iter().map(pin));
    }
    if pinned.wear.pins != piece.wear.pins {
        pinned.store_wear();
    }
    Ok(pinned)
}
