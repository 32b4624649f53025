//! Signing off the selected piece of a wardrobe.

use egui::{Button, RichText, TextEdit, Ui};

use super::widgets::section;
use super::{PanelContext, grid};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::Key;
use crate::app::theme;
use crate::wardrobe::{State, Verdict};

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, key: &Key) {
    let state = panel.state;
    let Some(cell) = state.cell(key) else { return };
    let (word, colour) = grid::status(cell);
    let verdict = cell
        .verdict
        .filter(|_| cell.state != State::Passed)
        .map(|verdict| if verdict == Verdict::Approved { ", approved" } else { ", sent back" });
    section(ui, "Review", |ui| {
        _ = ui.label(
            RichText::new(format!("{word}{}", verdict.unwrap_or_default())).small().color(colour),
        )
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
                state.shows_built(key),
                Button::new(label).selected(cell.verdict == Some(verdict)),
            );
            if button
                .on_disabled_hover_text(
                    "Only the built piece can be signed off. Save any changes, then build.",
                )
                .clicked()
            {
                panel.send(Command::SignOff(key.clone(), verdict, note.clone()));
            }
        }
        if !state.shows_built(key) {
            panel.action(ui, Action::BuildBody);
        }
    });
}
