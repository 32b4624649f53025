//! A wardrobe at a glance: its bodies by its pieces.

use egui::{
    Align, Align2, Button, Color32, Layout, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2,
};

use super::context::PanelContext;
use super::slots;
use super::widgets::{pill, text_in};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::theme::{self, BODY_SIZE, SMALL_SIZE};
use crate::findings::size_of_spot;
use crate::wardrobe::{Cell, OpenWardrobe, State, Status};

const NAME_WIDTH: f32 = 220.0;
const NARROWEST_CELL: f32 = 88.0;
const WIDEST_CELL: f32 = 200.0;
const CELL_HEIGHT: f32 = 21.0;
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
    let wardrobe = &open.wardrobe;
    ui.horizontal(|ui| {
        ui.heading(wardrobe.root().file_name().unwrap_or_default().to_string_lossy());
        ui.add_space(8.0);
        let mut statuses: Vec<Status> = open.grid.iter().map(Cell::status).collect();
        statuses.sort_by_key(|status| status.word());
        for alike in statuses.chunk_by(Status::eq) {
            pill(ui, &format!("{}: {}", alike[0].word(), alike.len()), colour_of_status(alike[0]));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            panel.button(
                ui,
                Action::Build,
                Button::new(Action::Build.entry().label).fill(theme::ACCENT),
            );
        });
    });
    ui.add_space(4.0);

    let bodies = wardrobe.bodies();
    let room = ui.available_width() - NAME_WIDTH - 12.0;
    let width = (room / bodies.len() as f32).clamp(NARROWEST_CELL, WIDEST_CELL).floor();
    let line = |ui: &mut Ui| {
        ui.allocate_exact_size(
            vec2(NAME_WIDTH + width * bodies.len() as f32, CELL_HEIGHT),
            Sense::hover(),
        )
        .0
    };
    let place = |line: Rect, column: usize| {
        Rect::from_min_size(
            line.min + vec2(NAME_WIDTH + width * column as f32, 0.0),
            vec2(width - GAP, CELL_HEIGHT),
        )
    };
    let mut pieces: Vec<_> = wardrobe.pieces().iter().filter(|piece| piece.is_drawn()).collect();
    pieces.sort_by_key(|piece| (slots::rank(&piece.folder), &piece.folder, &piece.name));
    ScrollArea::horizontal().id_salt("bodies").show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = GAP;
        let header = line(ui);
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
        ScrollArea::vertical().id_salt("pieces").auto_shrink([true, false]).show_rows(
            ui,
            CELL_HEIGHT,
            pieces.len(),
            |ui, range| {
                for piece in &pieces[range] {
                    let row = line(ui);
                    let name = row.with_max_x(row.left() + NAME_WIDTH - 10.0);
                    text_in(
                        ui,
                        name.with_max_x(name.right() - 66.0),
                        Align2::LEFT_CENTER,
                        &piece.name,
                        BODY_SIZE,
                        theme::TEXT,
                    );
                    text_in(
                        ui,
                        name.with_min_x(name.right() - 66.0),
                        Align2::RIGHT_CENTER,
                        &piece.folder,
                        SMALL_SIZE - 1.0,
                        theme::FAINT_TEXT,
                    );
                    for (column, body) in bodies.iter().enumerate() {
                        if let Some(found) = open.cell(&body.name, &piece.name) {
                            cell(ui, panel, found, place(row, column));
                        }
                    }
                }
            },
        );
    });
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
    text_in(
        ui,
        rect,
        Align2::CENTER_CENTER,
        &worst.map_or(word.to_owned(), |spot| format!("{word}, {}", size_of_spot(spot))),
        SMALL_SIZE,
        colour,
    );
    let response = response.on_hover_ui(|ui| {
        ui.label(&name);
        if cell.state != State::Unbuilt {
            ui.weak(format!("{} triangles", cell.triangles));
        }
        for refusal in &cell.refusals {
            ui.colored_label(colour, format!("{}; {}", refusal.cause, refusal.remedy));
        }
        if !cell.note.is_empty() {
            ui.label(format!("Note: {}", cell.note));
        }
    });
    if response.clicked() {
        panel.send(Command::OpenCell(Box::new(cell.clone())));
    }
}
