//! The ticks that say which parts of a modular body a piece takes the place of.

use egui::Ui;

use super::context::PanelContext;
use super::widgets::folding_section;
use crate::app::command::Command;
use crate::app::theme;
use crate::app::view::Side;
use crate::review::WornPiece;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    let Some(body) = state.shown().map(|shown| shown.evaluated.outfit.whole_body()) else { return };
    if body.meshes().len() == 1 {
        return;
    }
    let reports = state
        .inspector(Side::After)
        .latest()
        .into_iter()
        .flat_map(|results| &results.report.pieces);
    let suggested: Vec<&str> = reports
        .filter(|report| report.name == piece.name)
        .flat_map(|report| &report.may_replace)
        .map(String::as_str)
        .collect();
    if !suggested.is_empty() {
        let hint = format!(
            "It seems made to replace {}. Tick that under Replaces.",
            suggested.join(" and ")
        );
        ui.colored_label(theme::WARNING, hint);
    }

    let patterns = &piece.unfitted.wear.replaces;
    let mut parts: Vec<(&str, bool)> = Vec::new();
    for mesh in body.meshes() {
        let name = body.part_name(mesh);
        if parts.iter().all(|&(known, _)| known != name) {
            parts.push((name, patterns.iter().any(|pattern| mesh.is_named_by(pattern))));
        }
    }
    let mut is_changed = false;
    folding_section(ui, "Replaces", !patterns.is_empty(), |ui| {
        for (name, is_replaced) in &mut parts {
            let tip = "The game does not draw this part of the body while the piece is worn.";
            is_changed |= ui.checkbox(is_replaced, *name).on_hover_text(tip).changed();
        }
    });
    if is_changed {
        let mut settings = state.document().settings_of(&piece.id);
        let ticked = parts.into_iter().filter(|&(_, is_replaced)| is_replaced);
        settings.replaces = Some(ticked.map(|(name, _)| name.to_owned()).collect());
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
}
