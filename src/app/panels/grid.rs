//! A wardrobe at a glance: its bodies by its pieces.

use std::collections::BTreeSet;

use egui::{
    Align, Align2, Button, Color32, Layout, Rect, RichText, Role, ScrollArea, Sense, TextEdit, Ui,
    WidgetInfo, vec2,
};

use super::context::PanelContext;
use super::widgets::{note, text_in};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::theme::{self, BODY_SIZE, SMALL_SIZE};
use crate::findings::{counted, size_of_spot};
use crate::wardrobe::{Cell, OpenWardrobe, State, Status};

const NAME_WIDTH: f32 = 210.0;
const NARROWEST_CELL: f32 = 150.0;
const WIDEST_CELL: f32 = 230.0;
const CELL_HEIGHT: f32 = 21.0;
/// The height of a cell that has a picture.
const PICTURE_HEIGHT: f32 = 64.0;
const GAP: f32 = 2.0;

const UNREVIEWED: Color32 = Color32::from_rgb(134, 176, 232);
const STALE: Color32 = Color32::from_rgb(190, 176, 160);
const SENT_BACK: Color32 = Color32::from_rgb(206, 150, 255);

pub(super) fn colour_of_status(status: Status) -> Color32 {
    match status {
        Status::Unbuilt => theme::FAINT_TEXT,
        Status::Stale => STALE,
        Status::NeedsLook => theme::WARNING,
        Status::Fails => theme::FAIL,
        Status::Unreviewed => UNREVIEWED,
        Status::Approved => theme::PASS,
        Status::SentBack => SENT_BACK,
    }
}

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, open: &OpenWardrobe) {
    let state = panel.state;
    ui.horizontal(|ui| {
        ui.heading(open.wardrobe.root().file_name().unwrap_or_default().to_string_lossy());
        ui.add_space(8.0);
        note(ui, "Click a cell, or press the full stop, to review it. Y then approves it and opens the next.");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            panel.button(ui, Action::Build, Button::new(Action::Build.entry().label).fill(theme::ACCENT));
            panel.button(ui, Action::ExportReport, Button::new("Report…"));
        });
    });
    ui.horizontal_wrapped(|ui| filters(ui, panel, open));
    ui.add_space(4.0);

    let rows = state.grid_rows();
    if rows.is_empty() {
        let advice = "There are no pieces yet. Open some, and choose Add the open files in the Wardrobe menu.";
        return note(ui, if open.grid.is_empty() { advice } else { "No cell matches the filter." });
    }
    let bodies = open.wardrobe.bodies();
    let room = ui.available_width() - NAME_WIDTH - 16.0;
    let width = (room / bodies.len() as f32).clamp(NARROWEST_CELL, WIDEST_CELL).floor();
    let height = if state.layout.shows_thumbnails { PICTURE_HEIGHT } else { CELL_HEIGHT };
    let line = |ui: &mut Ui, height: f32| {
        ui.allocate_exact_size(
            vec2(NAME_WIDTH + width * bodies.len() as f32, height),
            Sense::hover(),
        )
        .0
    };
    let place = |line: Rect, column: usize| {
        let corner = line.min + vec2(NAME_WIDTH + width * column as f32, 0.0);
        Rect::from_min_size(corner, vec2(width - GAP, line.height()))
    };
    ScrollArea::horizontal().id_salt("bodies").show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = GAP;
        let header = line(ui, CELL_HEIGHT);
        for (column, body) in bodies.iter().enumerate() {
            text_in(
                ui,
                place(header, column),
                Align2::CENTER_CENTER,
                &body.name,
                BODY_SIZE,
                theme::TEXT,
            );
        }
        let pieces = ScrollArea::vertical().id_salt("pieces").auto_shrink([true, false]);
        pieces.show_rows(ui, height, rows.len(), |ui, range| {
            for row in &rows[range] {
                let rect = line(ui, height);
                let (name, slot) = rect
                    .with_max_x(rect.left() + NAME_WIDTH - 10.0)
                    .split_left_right_at_fraction(0.7);
                text_in(ui, name, Align2::LEFT_CENTER, &row.piece.name, BODY_SIZE, theme::TEXT);
                text_in(
                    ui,
                    slot,
                    Align2::RIGHT_CENTER,
                    &row.piece.folder,
                    SMALL_SIZE - 1.0,
                    theme::FAINT_TEXT,
                );
                for (column, body) in bodies.iter().enumerate() {
                    if let Some(found) = row.cells.iter().find(|cell| cell.body == body.name) {
                        cell(ui, panel, found, place(rect, column));
                    }
                }
            }
        });
    });
}

/// A box for words, and a count of each status that is also the switch to show only those cells.
fn filters(ui: &mut Ui, panel: &mut PanelContext, open: &OpenWardrobe) {
    let state = panel.state;
    let mut filter = state.view.grid_filter.clone();
    let words = TextEdit::singleline(&mut filter.words)
        .hint_text("piece, slot or body")
        .desired_width(NAME_WIDTH - 14.0);
    ui.add(words).accessible_name("Filter");
    let switch = |ui: &mut Ui, is_on: bool, text: String, colour: Color32| {
        let fill = theme::PAGE.lerp_to_gamma(colour, if is_on { 0.5 } else { 0.16 });
        let text = RichText::new(text).color(if is_on { theme::TEXT } else { colour });
        ui.add(Button::new(text).fill(fill).corner_radius(11))
    };
    let count_of = |status: Status| open.grid.iter().filter(|cell| cell.status() == status).count();
    // The status that is filtered by keeps its switch when its last cell has gone.
    for status in BTreeSet::from_iter(open.grid.iter().map(Cell::status).chain(filter.status)) {
        let is_on = filter.status == Some(status);
        let button = switch(
            ui,
            is_on,
            format!("{}: {}", status.word(), count_of(status)),
            colour_of_status(status),
        );
        if button.on_hover_text("Shows only these.").clicked() {
            filter.status = (!is_on).then_some(status);
        }
    }
    let pairs = open.grid.iter().map(|cell| cell.pairs_checked).sum::<usize>() / 2;
    let clashes = open.grid.iter().map(|cell| cell.clashes.len()).sum::<usize>() / 2;
    if pairs > 0 || filter.only_clashes {
        let colour = if clashes > 0 { theme::WARNING } else { theme::FAINT_TEXT };
        let button = switch(
            ui,
            filter.only_clashes,
            format!("clashes: {clashes} in {}", counted(pairs, "pair")),
            colour,
        );
        let tip =
            "Pieces that can be worn together and share no look are checked against each other.";
        filter.only_clashes ^= button.on_hover_text(tip).clicked();
    }
    let mut layout = state.layout.clone();
    if ui.checkbox(&mut layout.shows_thumbnails, "Pictures").changed() {
        panel.send(Command::SetLayout(layout));
    }
    if filter != state.view.grid_filter {
        panel.send(Command::FilterGrid(filter));
    }
}

fn cell(ui: &Ui, panel: &mut PanelContext, cell: &Cell, rect: Rect) {
    let word = cell.status().word();
    let colour = colour_of_status(cell.status());
    let name = format!("{} on {}", cell.piece, cell.body);
    let response = ui.interact(rect, ui.make_persistent_id(&name), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{name}: {word}")));
    let is_lit = response.hovered() || response.has_focus();
    ui.painter().rect_filled(
        rect,
        3.0,
        theme::PAGE.lerp_to_gamma(colour, if is_lit { 0.34 } else { 0.16 }),
    );

    let worst = cell.worst_spot.as_ref().filter(|spot| cell.state == State::Failed && spot.fails);
    let mut parts = vec![(word.to_owned(), colour)];
    parts.extend(worst.map(|spot| (size_of_spot(spot), colour)));
    parts.extend(
        (!cell.clashes.is_empty())
            .then(|| (format!("⚠ clashes: {}", cell.clashes.len()), theme::WARNING)),
    );
    if panel.state.layout.shows_thumbnails {
        let (square, words) = rect.split_left_right_at_x(rect.left() + rect.height());
        if let Some(picture) = panel.state.thumbnails.of(cell) {
            egui::Image::new(picture).corner_radius(3).paint_at(ui, square.shrink(1.0));
        }
        for (index, (text, ink)) in parts.iter().enumerate() {
            let below_middle = (index as f32 - (parts.len() - 1) as f32 / 2.0) * (SMALL_SIZE + 4.0);
            text_in(
                ui,
                words.translate(vec2(0.0, below_middle)),
                Align2::CENTER_CENTER,
                text,
                SMALL_SIZE,
                *ink,
            );
        }
    } else {
        let line = Vec::from_iter(parts.into_iter().map(|(text, _)| text)).join(", ");
        text_in(ui, rect, Align2::CENTER_CENTER, &line, SMALL_SIZE, colour);
    }
    let response = response.on_hover_ui(|ui| {
        ui.label(&name);
        if cell.state != State::Unbuilt {
            ui.weak(format!("{} triangles", cell.triangles));
        }
        for refusal in &cell.refusals {
            ui.colored_label(colour, format!("{}; {}", refusal.cause, refusal.remedy));
        }
        for clash in &cell.clashes {
            ui.colored_label(
                theme::WARNING,
                format!("With {}: {}", clash.with, size_of_spot(&clash.spot)),
            );
        }
        if !cell.note.is_empty() {
            ui.label(format!("Note: {}", cell.note));
        }
    });
    if response.clicked() {
        panel.send(Command::OpenCell(Box::new(cell.clone())));
    }
}
