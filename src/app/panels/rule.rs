//! The dialog that edits the rule. Each change takes effect at once, and can be undone.

use egui::{Align, DragValue, Layout, TextEdit, Ui, vec2};

use super::context::PanelContext;
use super::widgets::{field, listed, note};
use crate::app::command::Command;

/// The largest limits that can be dragged to, far past any that a game would use.
const MAX_LIMIT_MM: f32 = 50.0;
const MAX_AREA_CM2: f32 = 1000.0;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let before = panel.state.rule();
    let mut rule = before.clone();
    ui.heading("The rule");
    note(ui, "Lengths and areas are for a 1.8 m body, and are scaled to the one on show.");

    let depth = DragValue::new(&mut rule.limit_mm).range(0.0..=MAX_LIMIT_MM).suffix(" mm");
    limit(ui, "Limit", depth, "skin deeper than this through a piece is a fault");
    let area = DragValue::new(&mut rule.area_limit_cm2).range(0.0..=MAX_AREA_CM2).suffix(" cm²");
    limit(ui, "Area limit", area, "more skin than this showing in one pose fails a piece");
    patterns(ui, "Excused", &mut rule.excused_clips, "clips that fail nothing");
    patterns(ui, "Exempt", &mut rule.exempt_bones, "bones never failed or hidden");
    ui.checkbox(&mut rule.masked, "Judge by the skin that the masks leave drawn");
    ui.checkbox(&mut rule.fail_layers, "Fail a piece when a lower one comes through it");

    let row = vec2(ui.available_width(), 26.0);
    let done = ui
        .allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| ui.button("Done"));
    if done.inner.clicked() {
        ui.close();
    }
    if rule != before {
        panel.send(Command::SetRule(Box::new(rule)));
    }
}

fn limit(ui: &mut Ui, name: &str, number: DragValue, meaning: &str) {
    field(ui, name, |ui| {
        let number = number.speed(0.05).clamp_existing_to_range(false).update_while_editing(false);
        ui.add_sized([76.0, 22.0], number).accessible_name(name);
        note(ui, meaning);
    });
}

fn patterns(ui: &mut Ui, name: &str, patterns: &mut Vec<String>, meaning: &str) {
    field(ui, name, |ui| {
        // The text is kept as it is typed, since the rule drops a comma with nothing after it yet.
        let draft = ui.make_persistent_id(("patterns", name));
        let mut text = ui.data(|data| data.get_temp(draft)).unwrap_or_else(|| patterns.join(", "));
        let edit = ui
            .add(TextEdit::singleline(&mut text).desired_width(200.0))
            .accessible_name(name)
            .on_hover_text("Patterns with * and ?, separated by commas");
        if edit.changed() {
            *patterns = listed(&text);
        }
        // Asking for the focus takes the lock that `data_mut` holds.
        let is_typing = edit.has_focus();
        ui.data_mut(|data| match is_typing {
            true => _ = data.insert_temp::<String>(draft, text),
            false => data.remove::<String>(draft),
        });
        note(ui, meaning);
    });
}
