//! What finishes the work on a piece, always in sight: fitting, saving and signing off.

use egui::{Button, Ui};

use super::context::PanelContext;
use super::review;
use super::widgets::field;
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::dialog::Scope;
use crate::app::state::SliderValue;
use crate::app::theme;
use crate::review::{PieceId, WornKind, WornPiece};

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let piece = state.selected();
    ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
    ui.horizontal(|ui| {
        let tip = "Hides the skin that is covered, then mends weights, and only then moves cloth. \
            It changes a piece least, and needs a game that uses the masks.";
        panel
            .button(ui, Action::FitAsDrawn, Button::new("Fit as drawn").fill(theme::ACCENT))
            .on_hover_text(tip);
        panel.button(ui, Action::FitPiece, Button::new("Fit piece"));
        panel.button(ui, Action::FitAll, Button::new("Fit all"));
        if let Some(piece) = piece.filter(|piece| piece.fitted.is_some()) {
            let tip = "Goes back to the piece as it was before the fit.";
            if ui.button("Revert").on_hover_text(tip).clicked() {
                panel.send(Command::Revert(piece.id.clone()));
            }
        }
    });
    ui.horizontal(|ui| {
        panel.button(ui, Action::Save, Button::new("Save review"));
        panel.button(ui, Action::SavePiece, Button::new("Save GLB…"));
        panel.button(ui, Action::ExportReport, Button::new("Report…"));
    });
    if let Some(piece) = piece {
        saving_to_source(ui, panel, piece);
        review::sign_off(ui, panel, &piece.id);
    }
}

/// Saves a grown piece's sliders in its recipe, or a wardrobe's mesh's settings and strokes beside it.
fn saving_to_source(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    let is_stored = matches!(piece.id, PieceId::Stored(_)) && state.stored_body().is_some();
    let (has_changes, save): (bool, fn(PieceId, Scope) -> Command) = match piece.kind {
        WornKind::Grown => {
            (state.shape_sliders(piece).iter().any(SliderValue::is_moved), Command::SaveRecipe)
        }
        WornKind::Brought if is_stored => {
            (state.document().settings.contains_key(&piece.id), Command::SaveSettings)
        }
        _ => return,
    };
    let body = state.body().map_or("", |body| body.name());
    let for_all = format!(
        "Saves the changes for all bodies. A value that {body} has of its own stays its own."
    );
    let for_one = format!("Saves the changes for {body} only.");
    field(ui, "Changes", |ui| {
        for (label, tip, scope) in
            [("Save", for_all, Scope::AsItIs), ("Save for this body", for_one, Scope::ThisBody)]
        {
            let button = ui.add_enabled(has_changes, Button::new(label)).on_hover_text(tip);
            if button.on_disabled_hover_text("The piece is as its files have it.").clicked() {
                panel.send(save(piece.id.clone(), scope));
            }
        }
    });
}
