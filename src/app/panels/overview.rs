//! Every clip against time, as heat strips with the worst on top.

use egui::{Align2, Rect, Role, ScrollArea, Sense, Ui, Vec2, WidgetInfo};

use super::context::PanelContext;
use super::widgets::{list_row, text_in, verdict_dot};
use crate::app::command::Command;
use crate::app::theme::{self, SMALL_SIZE};
use crate::app::view::Side;
use crate::findings::ClipHeat;
use crate::outfit::ClipId;
use crate::render::findings::{COLD, heat_bands};

const ROW_HEIGHT: f32 = 17.0;
/// The share of a row that the clip's name has.
const NAME_SHARE: f32 = 0.42;
const TICK_WIDTH: f32 = 20.0;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let Some(results) = state.inspector(Side::After).latest() else {
        return ui.take_available_space();
    };
    // While a change is being checked, the clips still to come keep their rows, faintly, so that the list holds still.
    let mut rows: Vec<(&ClipHeat, bool)> =
        results.overview.iter().map(|strip| (strip, true)).collect();
    if let Some(earlier) = state.ghost.as_ref().filter(|_| !results.is_complete()) {
        rows.clear();
        for old in earlier.overview.iter() {
            rows.push(results.strip(&old.name).map_or((old, false), |new| (new, true)));
        }
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().id_salt("overview").auto_shrink(false).show_rows(
        ui,
        ROW_HEIGHT,
        rows.len(),
        |ui, range| {
            for &(strip, is_current) in &rows[range] {
                ui.push_id(&strip.name, |ui| {
                    ui.set_opacity(if is_current { 1.0 } else { 0.4 });
                    row(ui, panel, strip);
                });
            }
        },
    );
}

fn row(ui: &mut Ui, panel: &mut PanelContext, strip: &ClipHeat) {
    let playhead = &panel.state.playhead;
    let clip = (strip.clip != ClipId::Rest).then(|| strip.name.clone());
    let is_shown = playhead.clip == clip;
    let (response, room) =
        list_row(ui, ROW_HEIGHT, is_shown, &format!("Strip of {}: {}", strip.name, strip.words()));
    let (name, rest) = room.split_left_right_at_fraction(NAME_SHARE);
    let (track, tick) = rest.split_left_right_at_x(rest.right() - TICK_WIDTH);
    let track = track.shrink(3.0);
    verdict_dot(ui, name.with_max_x(name.left() + 6.0), strip);
    let ink = if strip.is_excused { theme::FAINT_TEXT } else { theme::TEXT };
    text_in(
        ui,
        name.with_min_x(name.left() + 12.0),
        Align2::LEFT_CENTER,
        &strip.name,
        SMALL_SIZE,
        ink,
    );

    let x_at = |share: f32| egui::lerp(track.x_range(), share);
    let count = strip.frames.len();
    ui.painter().rect_filled(track, 2.0, COLD);
    for (span, colour) in heat_bands(strip, track.width() as usize / 2) {
        ui.painter().rect_filled(
            track.with_min_x(x_at(span.start)).with_max_x(x_at(span.end)),
            0.0,
            colour,
        );
    }
    if is_shown {
        ui.painter().vline(
            x_at((playhead.frame as f32 + 0.5) / count as f32),
            room.y_range(),
            (1.5, theme::TEXT),
        );
    }
    excuse_tick(ui, panel, strip, tick, "in the overview");

    let on_track =
        response.interact_pointer_pos().filter(|pointer| track.x_range().contains(pointer.x));
    let frame_at =
        |x: f32| (((x - track.left()) / track.width() * count as f32) as usize).min(count - 1);
    let frame = on_track.map_or(strip.worst_frame(), |pointer| frame_at(pointer.x));
    let tip = format!(
        "{}: {}\nA click on the strip goes to that frame, and one on the name to the worst.",
        strip.name,
        strip.words()
    );
    if response.on_hover_text(tip).clicked() {
        panel.send(Command::Seek { clip, frame });
    }
}

/// The tick that excuses a clip. The rest pose cannot be excused. `place` ends what the tick is read out as.
pub(super) fn excuse_tick(
    ui: &Ui,
    panel: &mut PanelContext,
    strip: &ClipHeat,
    room: Rect,
    place: &str,
) {
    if strip.clip == ClipId::Rest {
        return;
    }
    let name = format!("Excuse {} {place}", strip.name);
    let response = ui.interact(room, ui.make_persistent_id(&name), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, strip.is_excused, &name));
    let square = Align2::RIGHT_CENTER.align_size_within_rect(Vec2::splat(12.0), room);
    ui.painter().rect_filled(square, 3.0, ui.style().interact(&response).bg_fill);
    if strip.is_excused {
        text_in(ui, square.expand(4.0), Align2::CENTER_CENTER, "✔", SMALL_SIZE - 1.0, theme::TEXT);
    }
    if response.on_hover_text("Excuse this clip: it is still shown, and fails nothing.").clicked() {
        panel.send(Command::Excuse { clip: strip.name.clone(), is_excused: !strip.is_excused });
    }
}
