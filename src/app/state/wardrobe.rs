//! An open wardrobe: its grid, its build, and what a reviewer records in it.

use std::path::Path;

use super::State;
use crate::Result;
use crate::app::notices::Level;
use crate::app::reader::WardrobeChange;
use crate::app::view::PendingFocus;
use crate::app::writer::{SAVING, Written};
use crate::check::Spot;
use crate::findings::counted;
use crate::formats::resolved;
use crate::review::{BodyId, PieceId};
use crate::wardrobe::{self, BuildOptions, Built, Cell, OpenWardrobe, Verdict};

impl State {
    pub fn wardrobe(&self) -> Option<&OpenWardrobe> {
        self.assets().wardrobe.as_deref()
    }

    /// The name of the body on show, if it is the wardrobe's.
    pub fn stored_body(&self) -> Option<&str> {
        match self.shown()?.document.body.as_ref()? {
            BodyId::Stored(name) => Some(name),
            _ => None,
        }
    }

    /// The grid's cell for a piece on the body on show.
    pub fn cell(&self, piece: &PieceId) -> Option<&Cell> {
        let PieceId::Stored(name) = piece else { return None };
        self.wardrobe()?.cell(self.stored_body()?, name)
    }

    /// The same cell, as it was when the outfit on show was dressed.
    fn cell_as_shown(&self, piece: &PieceId) -> Option<&Cell> {
        let cell = self.cell(piece)?;
        let assets = self.evaluator.assets_shown(self.document())?;
        assets.wardrobe.as_ref()?.cell(&cell.body, &cell.piece)
    }

    /// Whether the piece on show is its fitted file, and so can be signed off. Every sign-off has the
    /// wardrobe read again, so shapes are compared: waiting for the new outfit would lose the next click.
    pub fn shows_built(&self, piece: &PieceId) -> bool {
        let is_built = self.pieces().iter().any(|worn| worn.id == *piece && worn.is_built);
        let Some((cell, shown)) = self.cell(piece).zip(self.cell_as_shown(piece)) else {
            return false;
        };
        let is_checked = matches!(cell.state, wardrobe::State::Passed | wardrobe::State::Failed);
        is_built && is_checked && cell.shape_hash == shown.shape_hash
    }

    /// Opens a body, a piece or a fitted file of the open wardrobe as the wardrobe has it. Returns
    /// whether the path is one.
    pub(super) fn open_stored(&mut self, path: &Path) -> bool {
        let Some(wardrobe) = self.wardrobe().map(|open| open.wardrobe.clone()) else {
            return false;
        };
        let real = resolved(path);
        let mut body = wardrobe.bodies().iter().find(|body| resolved(body.path()) == real);
        let mut piece = None;
        for source in wardrobe.pieces().iter().filter(|source| source.is_drawn()) {
            let fitted_on = wardrobe
                .bodies()
                .iter()
                .find(|body| resolved(&wardrobe.fitted_path(body, source)) == real);
            if fitted_on.is_some() || resolved(&source.path) == real {
                body = fitted_on;
                piece = Some(PieceId::Stored(source.name.clone()));
            }
        }
        if body.is_none() && piece.is_none() {
            return false;
        }
        let displaced =
            piece.as_ref().map_or_else(|| self.worn(), |piece| self.displaced_by(piece));
        self.view.select_when_shown(piece.clone());
        self.view.shows_grid = false;
        self.edit("open files", |document| {
            for worn in &displaced {
                document.take_off(worn);
            }
            if let Some(body) = body {
                document.change_body(BodyId::Stored(body.name.clone()));
            }
            if let Some(piece) = piece {
                document.put_on(piece);
            }
        });
        true
    }

    /// Shows a fit in the company and the frame where it is worst.
    pub(super) fn open_cell(&mut self, cell: &Cell) {
        let names = cell.worn_with.iter().chain([&cell.piece]);
        let worn: Vec<PieceId> = names.cloned().map(PieceId::Stored).collect();
        self.view.select_when_shown(worn.last().cloned());
        self.edit(format!("open {} on {}", cell.piece, cell.body), |document| {
            document.change_body(BodyId::Stored(cell.body.clone()));
            document.worn = worn;
        });
        self.view.shows_grid = false;
        self.view.is_solo = false;
        self.view.focused_spot = None;
        self.view.level = cell.worst_spot.as_ref().and_then(|spot| spot.lod).unwrap_or(0);
        self.view.pending_focus = Some(
            cell.worst_spot
                .clone()
                .map_or(PendingFocus::Piece, |spot| PendingFocus::Spot(Box::new(spot))),
        );
    }

    pub fn is_building(&self) -> bool {
        self.writer.is_building()
    }

    /// Builds every body, or the one of this name.
    pub(super) fn build(&mut self, body: Option<String>) {
        self.notices.clear_failures();
        if let Some(root) = self.document().wardrobe.clone() {
            self.writer.ask_for_build(root, BuildOptions { body, ..BuildOptions::default() });
        }
    }

    pub(super) fn finish_build(&mut self, built: Result<Built>) {
        // A build that was stopped has kept what it finished.
        self.reader.reload_wardrobe(WardrobeChange::Anything);
        let built = match built {
            Ok(built) => built,
            Err(error) => return self.notices.fail(&error),
        };
        let made = counted(built.fits.iter().filter(|fit| fit.rebuilt).count(), "fit");
        match &built.refusals[..] {
            [] => self.notices.say(Level::Done, format!("Built {made}. The gate refuses nothing.")),
            refusals @ [first, ..] => {
                let refusals = counted(refusals.len(), "refusal");
                self.notices.say(
                    Level::Error,
                    format!("Built {made}, with {refusals}. The first: {first}"),
                );
            }
        }
    }

    pub(super) fn sign_off(&mut self, piece: &PieceId, verdict: Verdict, note: String) {
        let Some(cell) = self.cell(piece).filter(|_| self.shows_built(piece)).cloned() else {
            return;
        };
        let Some(wardrobe) = self.wardrobe().map(|open| open.wardrobe.clone()) else { return };
        let by = self.signature();
        self.writer.write(&self.spawner, SAVING, move |_| {
            let shape = cell.shape_hash.unwrap_or_default();
            wardrobe.review_shape(&cell.body, &cell.piece, &shape, verdict, &note, &by)?;
            Ok(Written::WardrobeReviews)
        });
    }

    /// Takes a spot as intended, or takes that back. A wardrobe records that for its own pieces on its
    /// own bodies, and the document for any other.
    pub(super) fn toggle_accepted(&mut self, spot: Spot) {
        let Some(shown) = self.shown() else { return };
        let Some(piece) = shown.evaluated.piece_named(&spot.piece).map(|worn| worn.id.clone())
        else {
            return;
        };
        let scale = shown.evaluated.outfit.body().scale();
        if let (PieceId::Stored(_), Some(body), Some(open)) =
            (&piece, self.stored_body(), self.wardrobe())
        {
            let body = body.to_owned();
            let wardrobe = open.wardrobe.clone();
            self.writer.write(&self.spawner, SAVING, move |_| {
                match spot.accepted {
                    true => wardrobe.withdraw_spot(&body, &spot)?,
                    false => wardrobe.accept_spot(&body, &spot)?,
                }
                Ok(Written::WardrobeReviews)
            });
        } else if spot.accepted {
            self.edit(format!("withdraw a spot on {}", spot.piece), |document| {
                document.withdraw(&piece, &spot, scale)
            });
        } else {
            self.edit(format!("accept a spot on {}", spot.piece), |document| {
                document.accept(&piece, &spot, scale)
            });
        }
    }
}
