//! What floats over the viewport: its switches, the verdict, the legend, notices and a click's
//! numbers.

use egui::{Align, Button, Label, Layout, Rect, Sense, Ui, UiBuilder, pos2, vec2};

use super::context::PanelContext;
use super::widgets::{colour_of_standing, pill, quiet_button};
use super::{probe, spot_card};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::notices::Level;
use crate::app::state::State;
use crate::app::theme::{self, SMALL_SIZE};
use crate::app::view::Side;
use crate::render::Wrinkling;
use crate::render::findings::{
    paint_channels_legend, paint_heat_legend, paint_legend, paint_strain_legend,
};

const MARGIN: f32 = 10.0;
const NOTICE_WIDTH: f32 = 262.0;
const SWITCHES: [Action; 8] = [
    Action::Clay,
    Action::LoudSkin,
    Action::XRay,
    Action::Wireframe,
    Action::Marks,
    Action::Masks,
    Action::Wrinkles,
    Action::Strain,
];

/// The verdicts of a split viewport are this far below its top, and are this high with their gap.
const SIDE_LABEL_TOP: f32 = 48.0;
const SIDE_LABEL_HEIGHT: f32 = 30.0;
const CARD_WIDTH: f32 = 226.0;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, whole: Rect) {
    let state = panel.state;
    let inner = whole.shrink(MARGIN);
    // Notices go beside the figure, where they hide nothing of it.
    let width = if state.shown().is_some() { NOTICE_WIDTH } else { inner.width() };
    notices(
        ui,
        panel,
        inner.with_max_y(inner.bottom() - 34.0).with_max_x(inner.left() + width),
        Layout::bottom_up(Align::Min),
    );
    let mut corner =
        |rect: Rect, layout: Layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    if state.shown().is_none() {
        return;
    }
    let switches = theme::card().inner_margin(3).show(
        &mut corner(inner, Layout::top_down(Align::Min)),
        |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for action in SWITCHES {
                    panel.button(
                        ui,
                        action,
                        Button::new(action.entry().label)
                            .frame_when_inactive(state.is_on(action) == Some(true)),
                    );
                }
            });
        },
    );
    let switches = switches.response.rect;

    // The verdict goes beside the switches if it has room there, and any card goes under the verdicts.
    let verdict = state.verdict(Side::After).filter(|_| state.sides() == [Side::After]);
    let needed = verdict
        .as_ref()
        .map_or(0.0, |(_, words)| words.chars().count() as f32 * theme::BODY_SIZE / 2.0);
    let has_room = switches.right() + needed + 3.0 * MARGIN < inner.right();
    let room = match has_room {
        true => inner.with_min_y(inner.top() + 3.0).with_min_x(switches.right() + MARGIN),
        false => inner.with_min_y(switches.bottom() + 6.0),
    };
    let mut right = corner(room, Layout::top_down(Align::Max));
    if let Some((standing, words)) = &verdict {
        pill(&mut right, words, colour_of_standing(*standing));
        if state.is_posed_by_hand() {
            let (standing, words) = state.hand_pose_verdict();
            pill(&mut right, &format!("In this pose  ·  {words}"), colour_of_standing(standing));
        }
    }
    let top = match verdict {
        Some(_) => right.cursor().top().max(switches.bottom() + 6.0),
        None => whole.top() + SIDE_LABEL_TOP + SIDE_LABEL_HEIGHT,
    };
    let card = inner.with_min_y(top).with_min_x(inner.right() - CARD_WIDTH);
    if let Some((_, clicked)) = &state.view.probe {
        theme::card().show(&mut corner(card, Layout::top_down(Align::Min)), |ui| {
            probe::show(ui, panel, clicked)
        });
    } else if let Some(spot) = state.spot().filter(|_| state.sides() == [Side::After]) {
        theme::card().show(&mut corner(card, Layout::top_down(Align::Min)), |ui| {
            spot_card::show(ui, panel, spot)
        });
    }
    legend(ui, state, inner);
}

pub(super) fn side_label(ui: &mut Ui, state: &State, side: Side, rect: Rect) {
    let Some((standing, words)) = state.verdict(side) else { return };
    let name = match side {
        Side::Before => "Before",
        Side::After => "After",
    };
    let mut top = ui.new_child(
        UiBuilder::new()
            .max_rect(rect.with_min_y(rect.top() + SIDE_LABEL_TOP))
            .layout(Layout::top_down(Align::Center)),
    );
    pill(&mut top, &format!("{name}  ·  {words}"), colour_of_standing(standing));
}

fn legend(ui: &Ui, state: &State, inner: Rect) {
    let painter = ui.painter();
    let start = pos2(inner.left() + MARGIN, inner.bottom() - 13.0);
    let plate = painter.add(egui::Shape::Noop);
    let right = match (state.shown(), state.inspector(Side::After).latest()) {
        (Some(shown), _) if state.view.shows_heat && !shown.heat.is_empty() => {
            paint_heat_legend(painter, start, shown.hottest_mm, SMALL_SIZE)
        }
        _ if state.view.shows_strain => paint_strain_legend(painter, start, SMALL_SIZE),
        _ if state.view.style.wrinkles == Wrinkling::Channels => {
            paint_channels_legend(painter, start, SMALL_SIZE)
        }
        (_, Some(results)) if !state.view.hides_marks => {
            paint_legend(painter, start, results.report.limit_mm, SMALL_SIZE)
        }
        _ => return,
    };
    let rect = Rect::from_min_max(pos2(inner.left(), start.y - 13.0), pos2(right, inner.bottom()));
    painter.set(
        plate,
        egui::Shape::rect_filled(rect, theme::card().corner_radius, theme::card().fill),
    );
}

pub(super) fn notices(ui: &mut Ui, panel: &mut PanelContext, room: Rect, layout: Layout) {
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(room).layout(layout));
    for (index, notice) in panel.state.notices.all().iter().enumerate().rev() {
        let colour = match notice.level {
            Level::Hint | Level::Lesson => theme::TEXT,
            Level::Done => theme::PASS,
            Level::Error => theme::FAIL,
        };
        let most = room.width() - 56.0;
        let text = ui.painter().layout(
            notice.text.clone(),
            egui::FontId::proportional(theme::BODY_SIZE),
            colour,
            most,
        );
        let (rect, _) =
            ui.allocate_exact_size(text.size() + vec2(56.0, 18.0), Sense::CLICK | Sense::DRAG);
        ui.painter().rect(
            rect,
            theme::card().corner_radius,
            theme::PAGE,
            (1.0, colour.gamma_multiply(0.35)),
            egui::StrokeKind::Inside,
        );
        let mut row = ui.new_child(
            UiBuilder::new()
                .max_rect(rect.shrink2(vec2(12.0, 9.0)))
                .layout(Layout::left_to_right(Align::Min)),
        );
        row.add(Label::new(text));
        if quiet_button(&mut row, "×", "Dismiss").clicked() {
            panel.send(Command::Dismiss(index));
        }
    }
}
