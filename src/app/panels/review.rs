//! Signing off the selected piece of a wardrobe.

use egui::{Button, RichText, TextEdit, Ui};

use super::context::PanelContext;
use super::grid::colour_of_status;
use super::widgets::section;
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::theme;
use crate::review::PieceId;
use crate::wardrobe::{State, Status, Verdict};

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

    // The draft is kept against the note it started from, so that another reviewer's replaces it.
    let draft = ui.make_persistent_id(("note", &cell.body, &cell.note));
    let mut note = ui.data(|data| data.get_temp(draft)).unwrap_or_else(|| cell.note.clone());
    if ui
        .add(TextEdit::singleline(&mut note).hint_text("a note").desired_width(f32::INFINITY))
        .accessible_name("Note")
        .changed()
    {
        ui.data_mut(|data| data.insert_temp(draft, note.clone()));
    }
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
        }
    });
}
