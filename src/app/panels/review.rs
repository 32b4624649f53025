//! Signing off the selected piece of a wardrobe.

use egui::{Button, RichText, TextEdit, Ui};

use super::context::PanelContext;
use super::grid::colour_of_status;
use super::widgets::{note, section};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::theme;
use crate::findings::size_of_spot;
use crate::review::PieceId;
use crate::wardrobe::{Cell, State, Status, Verdict};

/// What the gate, a reviewer and the other pieces have against a piece.
pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: &PieceId) {
    let state = panel.state;
    let Some(cell) = state.cell(piece) else { return };
    let status = cell.status();
    let mut words = status.word().to_owned();
    // A sign-off is still told of when the gate's word comes before it.
    if let Some(signed) = cell.verdict.map(Status::from).filter(|&signed| signed != status) {
        words = format!("{words}, {}", signed.word());
    }
    section(ui, "Review", |ui| {
        ui.label(RichText::new(words).small().color(colour_of_status(status)));
    });
    for refusal in cell.refusals.iter().filter(|_| cell.state == State::Failed) {
        ui.label(
            RichText::new(format!("{}; {}", refusal.cause, refusal.remedy))
                .small()
                .color(theme::FAIL),
        );
    }
    if cell.verdict.is_some() && !cell.by.words().is_empty() {
        note(ui, format!("Signed by {}", cell.by.words()));
    }
    for clash in &cell.clashes {
        let words = format!("Clashes with {}: {}", clash.with, size_of_spot(&clash.spot));
        let link =
            Button::new(RichText::new(words).small().color(theme::WARNING)).small().truncate();
        if ui.add(link).on_hover_text("They share no look. A click puts both on.").clicked() {
            let worn_with = vec![clash.with.clone()];
            let pair = Cell { worst_spot: Some(clash.spot.clone()), worn_with, ..cell.clone() };
            panel.send(Command::OpenCell(Box::new(pair)));
        }
    }
}

/// The buttons that approve a piece or send it back, and the note that goes with either.
pub(super) fn sign_off(ui: &mut Ui, panel: &mut PanelContext, piece: &PieceId) {
    let state = panel.state;
    let Some(cell) = state.cell(piece) else { return };
    // The draft is kept against the note it started from, so that another reviewer's replaces it.
    let draft = ui.make_persistent_id(("note", &cell.body, &cell.piece, &cell.note));
    let mut note = ui.data(|data| data.get_temp(draft)).unwrap_or_else(|| cell.note.clone());
    ui.horizontal(|ui| {
        for (verdict, label) in [(Verdict::Approved, "Approve"), (Verdict::SentBack, "Send back")] {
            let button = ui.add_enabled(
                state.shows_built(piece),
                Button::new(label).selected(cell.verdict == Some(verdict)),
            );
            if button
                .on_disabled_hover_text(
                    "Only the built piece can be signed off. Save any changes, then build.",
                )
                .clicked()
            {
                panel.send(Command::SignOff { piece: piece.clone(), verdict, note: note.clone() });
            }
        }
        if !state.shows_built(piece) {
            panel.action(ui, Action::BuildBody);
            return;
        }
        let edit =
            TextEdit::singleline(&mut note).hint_text("why").desired_width(ui.available_width());
        if ui.add(edit).accessible_name("Note").changed() {
            ui.data_mut(|data| data.insert_temp(draft, note));
        }
    });
}
