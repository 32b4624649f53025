//! The card of the spot last gone to: what it is, why it is there, and what one click can do about it.

use egui::{Align, Button, Label, Layout, Ui};

use super::context::PanelContext;
use super::widgets::{note, quiet_button};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::check::{Spot, VIEW_DISTANCES};
use crate::findings::{pixels_in_words, size_of_spot, standing_of_spot};
use crate::render::colours;
use crate::review::Remedy;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, spot: &Spot) {
    ui.spacing_mut().item_spacing = egui::vec2(4.0, 3.0);
    let standing = if spot.fails { "fails" } else { standing_of_spot(spot) };
    ui.horizontal(|ui| {
        ui.colored_label(
            colours::of_verdict(spot.verdict),
            format!("{}: {standing}", size_of_spot(spot)),
        );
        let close = ui
            .with_layout(Layout::right_to_left(Align::Center), |ui| quiet_button(ui, "×", "Close"));
        if close.inner.clicked() {
            panel.send(Command::CloseCard);
        }
    });
    if let Some(view) = &spot.view {
        note(ui, pixels_in_words(&VIEW_DISTANCES, &view.pixels));
    }
    ui.add(Label::new(egui::RichText::new(&spot.explanation).small()).wrap());
    ui.add_space(2.0);
    ui.vertical_centered_justified(|ui| {
        for remedy in panel.state.remedies() {
            let button = ui.add_enabled(panel.state.can_mend(), Button::new(label_of(remedy)));
            if button.on_disabled_hover_text("Wait for the check to catch up.").clicked() {
                panel.send(Command::Mend(remedy));
            }
        }
    });
    ui.horizontal(|ui| {
        panel.button(ui, Action::Accept, Button::new("Accept"));
        panel.action(ui, Action::Note);
    });
}

fn label_of(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::PushOut => "Push out here",
        Remedy::TakeSkinWeights => "Take the skin's weights here",
        Remedy::SmoothWeights => "Even the weights here",
        Remedy::HideSkin => "Hide this skin",
        Remedy::KeepSkin => "Keep this skin",
    }
}
