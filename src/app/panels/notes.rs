//! The list of notes, and the dialog that pins one.

use egui::{Button, Label, RichText, ScrollArea, Sense, TextEdit, Ui};

use super::context::PanelContext;
use super::widgets::{field, note, quiet_button};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::layout::Layout;
use crate::findings::size_of_spot;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    ScrollArea::vertical().id_salt("notes").auto_shrink(false).show(ui, |ui| {
        for pinned in state.notes() {
            let text = ui.add(Label::new(&pinned.text).wrap().sense(Sense::click()));
            let text = text.on_hover_cursor(egui::CursorIcon::PointingHand);
            if text.on_hover_text("A click goes to what its author saw.").clicked() {
                panel.send(Command::GoToNote(Box::new(pinned.clone())));
            }
            ui.horizontal(|ui| {
                if quiet_button(ui, "×", "Remove the note").clicked() {
                    panel.send(Command::RemoveNote(Box::new(pinned.clone())));
                }
                ui.add(Label::new(RichText::new(pinned.byline()).small().weak()).truncate());
            });
            ui.add_space(5.0);
        }
        panel.button(ui, Action::Note, Button::new("New note…"));
    });
}

/// The dialog's heading and fields. Returns whether Enter was pressed in the text.
pub(super) fn ask(ui: &mut Ui, panel: &mut PanelContext, text: &mut String) -> bool {
    let state = panel.state;
    ui.heading("Pin a note");
    let place = state.spot_on_show().map_or("this view".to_owned(), |spot| {
        format!("the spot of {} on {}", size_of_spot(spot), spot.piece)
    });
    note(
        ui,
        format!("To {place}: {}. Shift+Enter starts a new line.", state.hand_pose().describe()),
    );
    let is_entered = super::dialogs::lines(ui, "Text of the note", text);
    let mut author = state.layout.author.clone();
    let edit =
        field(ui, "Your name", |ui| ui.add(TextEdit::singleline(&mut author).desired_width(200.0)));
    if edit.inner.accessible_name("Your name").changed() {
        panel.send(Command::SetLayout(Layout { author, ..state.layout.clone() }));
    }
    is_entered
}
