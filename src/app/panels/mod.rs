//! What is drawn. A panel reads the state and pushes commands; it changes nothing.

mod bones;
mod context;
mod dialogs;
mod fitting;
mod grid;
mod help;
mod made_for;
mod menu;
mod outfit;
mod overlay;
mod piece;
mod probe;
mod replaces;
mod results;
mod review;
mod rule;
mod shelf;
mod slots;
mod source;
mod spot_card;
mod timeline;
mod viewport;
mod widgets;

use egui::{CentralPanel, Panel, ScrollArea, Ui};

use super::command::Command;
use super::state::State;
use super::theme;
use context::PanelContext;

pub(super) fn show(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let panel = &mut PanelContext { state, commands };
    let bar = egui::Frame::new().fill(theme::PAGE).inner_margin(egui::Margin::symmetric(8, 4));
    Panel::top("menu").frame(bar).show(ui, |ui| menu::show(ui, panel));
    if let Some(wardrobe) = state.wardrobe().filter(|_| state.view.shows_grid) {
        let page = CentralPanel::no_frame()
            .frame(theme::panel().inner_margin(16))
            .show(ui, |ui| grid::show(ui, panel, wardrobe));
        let corner = page.response.rect.shrink(16.0);
        overlay::notices(
            ui,
            panel,
            corner.with_min_x(corner.right() - 420.0),
            egui::Layout::bottom_up(egui::Align::Max),
        );
        return dialogs::show(ui, panel);
    }
    if state.shown().is_some() {
        let side = Panel::right("piece").frame(egui::Frame::new().fill(theme::PANEL));
        side.default_size(344.0).size_range(300.0..=560.0).show(ui, |ui| {
            let height = ui.available_height();
            let lists = Panel::bottom("results").frame(theme::panel());
            lists
                .resizable(true)
                .default_size(0.45 * height)
                .size_range(120.0..=(height - 90.0).max(120.0))
                .show(ui, |ui| results::show(ui, panel));
            scrolled(ui, "piece", |ui| piece::show(ui, panel));
        });
        let below = Panel::bottom("timeline").frame(theme::panel()).resizable(true);
        below
            .default_size(196.0)
            .size_range(130.0..=420.0)
            .show(ui, |ui| timeline::show(ui, panel));
    }
    let side = Panel::left("outfit").frame(egui::Frame::new().fill(theme::PANEL));
    side.default_size(268.0).size_range(220.0..=460.0).show(ui, |ui| {
        scrolled(ui, "outfit", |ui| {
            outfit::show(ui, panel);
            shelf::show(ui, panel);
            slots::show(ui, panel);
        });
    });
    CentralPanel::no_frame().show(ui, |ui| viewport::show(ui, panel));
    dialogs::show(ui, panel);
}

fn scrolled(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical()
        .id_salt(id)
        .auto_shrink(false)
        .show(ui, |ui| theme::panel().show(ui, contents));
}
