//! What is drawn. A panel reads the state and pushes commands; it changes nothing.

mod bones;
mod brush;
mod context;
mod dialogs;
mod fitting;
mod footer;
mod gizmo;
mod grid;
mod help;
mod lens;
mod made_for;
mod menu;
mod notes;
mod outfit;
mod overlay;
mod overview;
mod piece;
mod placing;
mod posing;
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
use super::layout::Layout;
use super::state::State;
use super::theme;
use context::PanelContext;

pub(super) fn show(ui: &mut Ui, state: &State, commands: &mut Vec<Command>) {
    let panel = &mut PanelContext { state, commands };
    let mut layout = Layout {
        window_size: ui.ctx().content_rect().size().round().into(),
        ..state.layout.clone()
    };
    let bar = egui::Frame::new().fill(theme::PAGE).inner_margin(egui::Margin::symmetric(8, 4));
    Panel::top("menu").frame(bar).show(ui, |ui| menu::show(ui, panel));
    match state.wardrobe().filter(|_| state.view.shows_grid) {
        Some(wardrobe) => {
            let page = CentralPanel::no_frame()
                .frame(theme::panel().inner_margin(16))
                .show(ui, |ui| grid::show(ui, panel, wardrobe));
            let corner = page.response.rect.shrink(16.0);
            let corner = corner.with_min_x(corner.right() - 420.0);
            overlay::notices(ui, panel, corner, egui::Layout::bottom_up(egui::Align::Max));
        }
        None => workbench(ui, panel, &mut layout),
    }
    dialogs::show(ui, panel);
    // This goes first, so that it does not undo a command that changes the layout too.
    if layout != state.layout {
        panel.commands.insert(0, Command::SetLayout(layout));
    }
}

/// The viewport and the panels round it. Their sizes, as the reviewer has dragged them, go into `layout`.
fn workbench(ui: &mut Ui, panel: &mut PanelContext, layout: &mut Layout) {
    let plain = egui::Frame::new().fill(theme::PANEL);
    if panel.state.shown().is_some() {
        let side = Panel::right("piece").frame(plain).default_size(layout.piece_width);
        let side = side.size_range(320.0..=560.0).show(ui, |ui| piece_column(ui, panel, layout));
        layout.piece_width = side.response.rect.width().round();
        let below = Panel::bottom("timeline").frame(theme::panel()).resizable(true);
        let below = below.default_size(layout.timeline_height).size_range(130.0..=420.0);
        let below = below.show(ui, |ui| timeline::show(ui, panel, layout));
        layout.timeline_height = below.response.rect.height().round();
    }
    let side = Panel::left("outfit").frame(plain).default_size(layout.outfit_width);
    let side = side.size_range(220.0..=460.0).show(ui, |ui| {
        scrolled(ui, "outfit", |ui| {
            outfit::show(ui, panel);
            shelf::show(ui, panel);
            slots::show(ui, panel);
        });
    });
    layout.outfit_width = side.response.rect.width().round();
    CentralPanel::no_frame().show(ui, |ui| viewport::show(ui, panel));
}

/// The right panel. Only the tool's own controls scroll, so Fit and Save are in sight in any window.
fn piece_column(ui: &mut Ui, panel: &mut PanelContext, layout: &mut Layout) {
    /// The lists leave this many points to the heading, the footer and a few of the tool's rows.
    const ROOM_ABOVE: f32 = 330.0;
    const MIN_LIST_HEIGHT: f32 = 120.0;
    let most = (ui.available_height() - ROOM_ABOVE).max(MIN_LIST_HEIGHT);
    let lists = Panel::bottom("results").frame(theme::panel()).resizable(true);
    let lists = lists.default_size(layout.results_height).size_range(MIN_LIST_HEIGHT..=most);
    layout.results_height =
        lists.show(ui, |ui| results::show(ui, panel)).response.rect.height().round();
    Panel::top("heading")
        .frame(theme::panel())
        .resizable(false)
        .show(ui, |ui| piece::heading(ui, panel));
    Panel::bottom("footer")
        .frame(theme::panel())
        .resizable(false)
        .show(ui, |ui| footer::show(ui, panel));
    scrolled(ui, &format!("{:?}", panel.state.tools.tool), |ui| piece::show(ui, panel));
}

fn scrolled(ui: &mut Ui, id: &str, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical()
        .id_salt(id)
        .auto_shrink(false)
        .show(ui, |ui| theme::panel().show(ui, contents));
}
