//! Asking for fits, stopping them and taking them back. The evaluator runs them.

use super::State;
use super::editing::names_of;
use crate::app::notices::Level;
use crate::review::{PieceId, WornKind, WornPiece};

/// What the label of a step that asks for a fit starts with.
const FIT_STEP: &str = "fit ";

/// What a fit is to cure.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// Only what the masks leave showing.
    AsDrawn,
    /// Whatever each piece's settings say.
    AsSet,
}

impl State {
    /// The pieces on show that a fit can change, which is all but grown hair.
    pub(super) fn fittable(&self) -> impl Iterator<Item = &WornPiece> {
        self.pieces().iter().filter(|piece| piece.kind != WornKind::Hair)
    }

    /// Fits brought pieces afresh in the outfit, clips and rule as they are now. Pieces that are
    /// fitted without being asked only start being so again.
    pub(super) fn ask_for_fit(&mut self, pieces: &[PieceId], aim: Aim) {
        let is_wanted =
            |piece: &&WornPiece| pieces.contains(&piece.id) && self.document().wears(&piece.id);
        let wanted: Vec<&WornPiece> = self.fittable().filter(is_wanted).collect();
        let all: Vec<PieceId> = wanted.iter().map(|piece| piece.id.clone()).collect();
        let brought: Vec<PieceId> = wanted
            .iter()
            .filter(|piece| !piece.fits_itself())
            .map(|piece| piece.id.clone())
            .collect();
        let to_mask = wanted.iter().filter(|piece| aim == Aim::AsDrawn && piece.has_fit_settings());
        let to_mask: Vec<PieceId> = to_mask.map(|piece| piece.id.clone()).collect();
        self.edit(format!("{FIT_STEP}{}", names_of(&all)), |document| {
            for piece in &to_mask {
                document.change_settings(piece, |settings| settings.fit_masked = Some(true));
            }
            document.auto_fit_paused.retain(|piece| !all.contains(piece));
            if !brought.is_empty() {
                document.add_fit(brought);
            }
        });
    }

    pub(super) fn revert(&mut self, pieces: &[PieceId]) {
        let automatic =
            self.fittable().filter(|piece| piece.fits_itself() && pieces.contains(&piece.id));
        let automatic: Vec<PieceId> = automatic.map(|piece| piece.id.clone()).collect();
        self.edit(format!("leave {} unfitted", names_of(pieces)), |document| {
            for piece in pieces {
                document.remove_fit(piece);
            }
            document.auto_fit_paused.extend(automatic);
        });
    }

    /// Whether a fit is running or about to.
    pub fn is_fitting(&self) -> bool {
        let is_waiting = self.pieces().iter().any(|piece| piece.is_waiting);
        self.is_fit_on_its_way() || is_waiting && !self.is_dragging()
    }

    /// Whether a fit was just asked for, and has not yet reached the outfit on show.
    fn is_fit_on_its_way(&self) -> bool {
        let is_shown = self.shown().is_some_and(|shown| shown.document == *self.document());
        !is_shown && self.was_last_step_a_fit()
    }

    fn was_last_step_a_fit(&self) -> bool {
        self.history.undo_label().is_some_and(|label| label.starts_with(FIT_STEP))
    }

    /// Undoes the asking, if that was the last step. A fit that follows from some other change is
    /// stopped by leaving its pieces unfitted, since the document would otherwise still want it.
    pub(super) fn stop_fitting(&mut self) {
        if self.was_last_step_a_fit() {
            return self.history.undo();
        }
        let waiting = self.pieces().iter().filter(|piece| piece.is_waiting);
        let waiting: Vec<PieceId> = waiting.map(|piece| piece.id.clone()).collect();
        self.revert(&waiting);
        let text = format!(
            "Stopped, and left {} unfitted. Undo takes the fit up again.",
            names_of(&waiting)
        );
        self.notices.say(Level::Hint, text);
    }

    pub(super) fn share_fit_settings(&mut self, from: &PieceId) {
        let shared = self.document().settings_of(from);
        let others = self.fittable().filter(|piece| piece.has_fit_settings());
        let others: Vec<PieceId> = others.map(|piece| piece.id.clone()).collect();
        self.edit(format!("give all the stages of {}", from.name()), |document| {
            for piece in &others {
                document.settings.insert(
                    piece.clone(),
                    document.settings_of(piece).with_fit_settings_of(&shared),
                );
            }
        });
    }
}
