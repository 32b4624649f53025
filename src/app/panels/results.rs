//! The foot of the right panel: the ranked spots, the figures clip by clip, and the notes.

use egui::{Align, Align2, Button, Layout, Rect, ScrollArea, Sense, Ui, pos2, vec2};

use super::context::PanelContext;
use super::widgets::{list_row, note, swatch, text_in, thousands, verdict_dot};
use super::{notes, overview};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::inspector::CheckResults;
use crate::app::state::Standing;
use crate::app::theme::{self, BODY_SIZE, ROW_HEIGHT, SMALL_SIZE};
use crate::app::view::{List, Side};
use crate::check::{ClipReport, REST_NAME, Spot, Verdict};
use crate::findings::{ClipHeat, counted, size_of_spot, standing_of_spot};
use crate::render::colours;
use crate::render::findings::colour_of;

const SPOT_HEIGHT: f32 = 38.0;
/// The width of the column of ticks that excuse clips.
const TICK_WIDTH: f32 = 24.0;

/// One of the table's columns after the clip's name.
struct Column {
    title: &'static str,
    width: f32,
    tip: &'static str,
}

const COLUMNS: [Column; 4] = [
    Column {
        title: "Faults",
        width: 42.0,
        tip: "Skin points past the limit, summed over the clip's frames",
    },
    Column { title: "mm", width: 36.0, tip: "The deepest fault" },
    Column { title: "cm²", width: 36.0, tip: "The most skin showing in one frame" },
    Column {
        title: "Holes",
        width: 38.0,
        tip: "Masked points that can be seen, summed over the frames",
    },
];

/// An area under this would be written as 0.0.
const LEAST_SHOWN_CM2: f32 = 0.05;

/// One cell of the table.
struct Figure {
    /// None if there is nothing to count.
    text: Option<String>,
    fails: bool,
}

/// How the figures in the table are judged.
struct Judging {
    area_limit: f32,
    /// Whether only what the masks leave drawn counts.
    masked: bool,
    may_fail: bool,
}

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let shown_list = state.view.list;
    ui.horizontal(|ui| {
        let tabs = [
            (List::Spots, "Spots", Some(state.spots().len())),
            (List::Clips, "Clips", None),
            (List::Notes, "Notes", Some(state.notes().count())),
        ];
        ui.spacing_mut().item_spacing.x = 2.0;
        for (list, name, count) in tabs {
            let label = count.map_or(name.to_owned(), |count| format!("{name} ({count})"));
            if ui.selectable_label(list == shown_list, label).accessible_name(name).clicked() {
                panel.send(Command::ShowList(list));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            panel.button(ui, Action::Spot(1), Button::new("⏷")).accessible_name("Next spot");
            panel.button(ui, Action::Spot(-1), Button::new("⏶")).accessible_name("Previous spot");
        });
    });
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.add_space(3.0);
    match state.inspector(Side::After).latest() {
        _ if shown_list == List::Notes => notes::show(ui, panel),
        Some(results) if shown_list == List::Clips => clips(ui, panel, results),
        Some(results) if !results.report.spots.is_empty() => spots(ui, panel, results),
        Some(_)
            if state.verdict(Side::After).is_some_and(|(standing, _)| {
                matches!(standing, Standing::Passes | Standing::NeedsLook)
            }) =>
        {
            note(ui, "No skin shows past the limit in any frame.")
        }
        Some(_) => note(ui, "None so far."),
        None if state.worn().is_empty() => {
            note(ui, "Nothing is worn, so there is nothing to check.")
        }
        None => {}
    }
    ui.take_available_space();
}

fn spots(ui: &mut Ui, panel: &mut PanelContext, results: &CheckResults) {
    let spots = panel.state.listed_spots();
    let specks = results.report.spots.iter().filter(|spot| spot.speck).count();
    let chosen = panel.state.spot().map(|spot| spot.id.clone());
    let mut area = ScrollArea::vertical().id_salt("spots").auto_shrink(false);
    // The list follows the Up and Down keys, and is otherwise left where it was scrolled.
    let followed = ui.make_persistent_id("followed");
    let offset = ui.make_persistent_id("offset");
    let is_new = ui.data(|data| data.get_temp::<Option<String>>(followed)).flatten() != chosen;
    if let Some(index) = spots.iter().position(|spot| is_new && Some(&spot.id) == chosen.as_ref()) {
        let top = index as f32 * (SPOT_HEIGHT + ui.spacing().item_spacing.y);
        let now: f32 = ui.data(|data| data.get_temp(offset)).unwrap_or(0.0);
        area = area
            .vertical_scroll_offset(now.max(top + SPOT_HEIGHT - ui.available_height()).min(top));
    }
    let shown =
        area.show_rows(ui, SPOT_HEIGHT, spots.len() + usize::from(specks > 0), |ui, rows| {
            for row in rows {
                match spots.get(row) {
                    Some(spot) => {
                        if spot_row(ui, results, spot, Some(&spot.id) == chosen.as_ref()) {
                            panel.send(Command::GoToSpot(spot.id.clone()));
                        }
                    }
                    None => {
                        let verb = if panel.state.view.shows_specks { "Fold" } else { "List" };
                        let label =
                            format!("{verb} {}, too small to see", counted(specks, "speck"));
                        let size = vec2(ui.available_width(), SPOT_HEIGHT);
                        panel.button(
                            ui,
                            Action::Specks,
                            Button::new(label).frame_when_inactive(false).min_size(size),
                        );
                    }
                }
            }
        });
    ui.data_mut(|data| {
        data.insert_temp(followed, chosen);
        data.insert_temp(offset, shown.state.clamped_offset().y);
    });
}

/// Returns whether the row was clicked.
fn spot_row(ui: &mut Ui, results: &CheckResults, spot: &Spot, is_chosen: bool) -> bool {
    let title = format!("{} at {}", size_of_spot(spot), spot.bone);
    let when = if spot.clip == REST_NAME {
        "at rest".to_owned()
    } else {
        format!("{}, frame {}", spot.clip, spot.frame)
    };
    let (response, row) =
        list_row(ui, SPOT_HEIGHT, is_chosen, &format!("Spot: {title}, {}, {when}", spot.piece));
    let line = |top: f32, left: f32, right: f32| {
        Rect::from_min_max(
            pos2(row.left() + left, row.top() + top),
            pos2(row.left() + right, row.top() + top + 17.0),
        )
    };
    let colour = colour_of(spot.verdict, spot.depth_mm, results.report.limit_mm);
    ui.painter().circle_filled(line(2.0, 0.0, 8.0).center(), 4.0, colour);
    let pixels = spot.view.as_ref().and_then(|view| view.pixels.first());
    let status = match pixels.filter(|_| spot.verdict != Verdict::Green) {
        Some(&pixels) => format!("{} px", thousands(u64::from(pixels))),
        None => standing_of_spot(spot).to_owned(),
    };
    let width = row.width();
    let ink = if spot.verdict == Verdict::Green { theme::FAINT_TEXT } else { theme::TEXT };
    text_in(ui, line(2.0, 16.0, width - 76.0), Align2::LEFT_CENTER, &title, BODY_SIZE, ink);
    text_in(
        ui,
        line(2.0, 0.0, width),
        Align2::RIGHT_CENTER,
        &status,
        SMALL_SIZE,
        theme::FAINT_TEXT,
    );
    text_in(
        ui,
        line(19.0, 16.0, 0.5 * width),
        Align2::LEFT_CENTER,
        &spot.piece,
        SMALL_SIZE,
        theme::FAINT_TEXT,
    );
    text_in(
        ui,
        line(19.0, 0.52 * width, width),
        Align2::RIGHT_CENTER,
        &when,
        SMALL_SIZE,
        theme::FAINT_TEXT,
    );
    let tip = format!(
        "{}\n{} points, in up to {} poses\n{}",
        spot.explanation, spot.points, spot.poses, spot.id
    );
    response.on_hover_text(tip).clicked()
}

fn cells(row: Rect) -> (Rect, [Rect; 4]) {
    let name = row.with_max_x(
        row.right() - TICK_WIDTH - COLUMNS.iter().map(|column| column.width).sum::<f32>(),
    );
    let mut left = name.right();
    let next = |column: Column| {
        left += column.width;
        row.with_min_x(left - column.width).with_max_x(left)
    };
    (name, COLUMNS.map(next))
}

fn clips(ui: &mut Ui, panel: &mut PanelContext, results: &CheckResults) {
    let state = panel.state;
    let report = &results.report;
    let selected = state.selected().map(|piece| &piece.name);
    let piece = report.pieces.iter().enumerate().find(|(_, piece)| Some(&piece.name) == selected);

    let (header, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let (name, columns) = cells(header.shrink2(vec2(7.0, 0.0)));
    swatch(ui, name, piece.map_or(theme::FAINT_TEXT, |(index, _)| colours::of_piece(index)));
    let title = piece.map_or("the whole outfit", |(_, piece)| &piece.name);
    text_in(
        ui,
        name.with_min_x(name.left() + 16.0),
        Align2::LEFT_CENTER,
        title,
        SMALL_SIZE,
        theme::FAINT_TEXT,
    );
    for (Column { title, tip, .. }, rect) in COLUMNS.into_iter().zip(columns) {
        text_in(ui, rect, Align2::RIGHT_CENTER, title, SMALL_SIZE, theme::FAINT_TEXT);
        ui.allocate_rect(rect, Sense::hover()).on_hover_text(tip);
    }

    let rows = piece.map_or(&report.clips, |(_, piece)| &piece.clips);
    // The area limit is for one piece, so it does not apply to the outfit's sum.
    let area_limit = piece.map_or(f32::INFINITY, |_| report.area_limit_cm2);
    // Faults that are all specks or sliding edges fail nothing, and are not shown in red.
    let may_fail = !piece.map_or(report.passed, |(_, piece)| piece.passed);
    let masked = piece.is_some_and(|(_, piece)| piece.judged_masked);
    ScrollArea::vertical().id_salt("clips").auto_shrink(false).show_rows(
        ui,
        ROW_HEIGHT,
        rows.len(),
        |ui, range| {
            for clip in &rows[range] {
                let name = Some(&clip.name).filter(|name| *name != REST_NAME);
                let judging = Judging { area_limit, masked, may_fail };
                if clip_row(ui, panel, clip, results.strip(&clip.name), judging) {
                    panel.send(Command::Seek { clip: name.cloned(), frame: clip.worst_frame });
                }
            }
        },
    );
}

/// Returns whether the row was clicked.
fn clip_row(
    ui: &mut Ui,
    panel: &mut PanelContext,
    clip: &ClipReport,
    strip: Option<&ClipHeat>,
    judging: Judging,
) -> bool {
    let is_shown = panel.state.playhead.clip.as_deref().unwrap_or(REST_NAME) == clip.name;
    let Judging { area_limit, masked, may_fail } = judging;
    let (faults, area) = if masked {
        (clip.masked_faults, clip.masked_area_cm2)
    } else {
        (clip.faults, clip.area_cm2)
    };
    let (response, row) =
        list_row(ui, ROW_HEIGHT, is_shown, &format!("Clip {}: {faults} faults", clip.name));
    let (name, columns) = cells(row);
    if let Some(strip) = strip {
        verdict_dot(ui, name.with_max_x(name.left() + 8.0), strip);
        overview::excuse_tick(
            ui,
            panel,
            strip,
            row.with_min_x(row.right() - TICK_WIDTH),
            "in the list",
        );
    }
    text_in(
        ui,
        name.with_min_x(name.left() + 14.0),
        Align2::LEFT_CENTER,
        &clip.name,
        BODY_SIZE,
        if clip.excused { theme::FAINT_TEXT } else { theme::TEXT },
    );
    let area_text = format!("{area:.*}", usize::from(area < 100.0));
    let figures = [
        Figure { text: (faults > 0).then(|| thousands(faults)), fails: faults > 0 },
        Figure { text: (faults > 0).then(|| format!("{:.1}", clip.worst_mm)), fails: faults > 0 },
        Figure { text: (area >= LEAST_SHOWN_CM2).then_some(area_text), fails: area > area_limit },
        Figure { text: (clip.holes > 0).then(|| thousands(clip.holes)), fails: clip.holes > 0 },
    ];
    for (Figure { text, fails }, rect) in figures.into_iter().zip(columns) {
        let ink = if fails && may_fail && !clip.excused { theme::FAIL } else { theme::FAINT_TEXT };
        text_in(ui, rect, Align2::RIGHT_CENTER, text.as_deref().unwrap_or("·"), SMALL_SIZE, ink);
    }
    let tip = format!(
        "{}{}\n{} frames; a click goes to the worst\n{} contacts, {} layer faults\nAt most {} edges stretched and {} creased\nWith masks on: {} faults, {:.1} cm²",
        clip.name,
        if clip.excused { " (shown, but fails nothing)" } else { "" },
        clip.frames,
        clip.contacts,
        clip.layer_faults,
        clip.stretched,
        clip.creased,
        clip.masked_faults,
        clip.masked_area_cm2
    );
    response.on_hover_text(tip).clicked()
}
