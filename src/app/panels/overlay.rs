//! What floats over the viewport: its switches, the verdict, the legend, notices and a click's
//! numbers.

use egui::{
    Align, Align2, Button, Color32, Label, Layout, Rect, RichText, Sense, Ui, UiBuilder, pos2, vec2,
};

use super::PanelContext;
use super::widgets::{note, pill, quiet_button, text_in};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::{Inspection, Level, Probe, Side, State};
use crate::app::theme::{self, SMALL_SIZE};
use crate::check::Kind;
use crate::findings::verdict_of;
use crate::render::Wrinkling;
use crate::render::findings::{paint_channels_legend, paint_heat_legend, paint_legend};
use crate::rig::Weights;

const MARGIN: f32 = 10.0;
const NOTICE_WIDTH: f32 = 262.0;
const SWITCHES: [Action; 7] = [
    Action::Clay,
    Action::LoudSkin,
    Action::XRay,
    Action::Wireframe,
    Action::Marks,
    Action::Masks,
    Action::Wrinkles,
];

/// Below this width the verdict goes under the switches.
const ONE_LINE: f32 = 740.0;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, whole: Rect) {
    let state = panel.state;
    let inner = whole.shrink(MARGIN);
    // Beside the figure, where they hide nothing of it.
    let width = if state.dressed.is_some() { NOTICE_WIDTH } else { inner.width() };
    notices(
        ui,
        panel,
        inner.with_max_y(inner.bottom() - 34.0).with_max_x(inner.left() + width),
        Layout::bottom_up(Align::Min),
    );
    let mut corner =
        |rect: Rect, layout: Layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    if state.dressed.is_none() {
        return;
    }
    theme::card().inner_margin(3).show(&mut corner(inner, Layout::top_down(Align::Min)), |ui| {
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
    });
    let top = inner.top() + if whole.width() < ONE_LINE { 38.0 } else { 3.0 };
    let mut right = corner(inner.with_min_y(top), Layout::top_down(Align::Max));
    if let Some((text, colour)) =
        verdict(&state.inspection).filter(|_| state.sides() == [Side::After])
    {
        pill(&mut right, &text, colour);
    }
    if let Some(probe) = &state.view.probe {
        let card = inner.with_min_y(top + 34.0).with_min_x(inner.right() - 236.0);
        theme::card()
            .show(&mut corner(card, Layout::top_down(Align::Min)), |ui| numbers(ui, panel, probe));
    }
    legend(ui, state, inner);
}

fn verdict(inspection: &Inspection) -> Option<(String, Color32)> {
    let review = inspection.review.as_ref()?;
    Some(match (inspection.is_current, review.report.passed, review.is_complete()) {
        (true, false, _) => (verdict_of(&review.report), theme::FAIL),
        (true, true, true) => (verdict_of(&review.report), theme::PASS),
        _ if inspection.is_stopped => ("Not fully checked".to_owned(), theme::WARNING),
        _ => ("No verdict yet".to_owned(), theme::FAINT_TEXT),
    })
}

pub(super) fn side_label(ui: &mut Ui, state: &State, side: Side, rect: Rect) {
    let (name, inspection) = match side {
        Side::Before => ("Before", &state.inspection_before),
        Side::After => ("After", &state.inspection),
    };
    let (text, colour) = verdict(inspection).unwrap_or((String::new(), theme::TEXT));
    let mut top = ui.new_child(
        UiBuilder::new()
            .max_rect(rect.with_min_y(rect.top() + 48.0))
            .layout(Layout::top_down(Align::Center)),
    );
    pill(&mut top, &format!("{name}  ·  {text}"), colour);
}

fn legend(ui: &Ui, state: &State, inner: Rect) {
    let painter = ui.painter();
    let start = pos2(inner.left() + MARGIN, inner.bottom() - 13.0);
    let plate = painter.add(egui::Shape::Noop);
    let right = match (&state.dressed, &state.inspection.review) {
        (Some(dressed), _) if state.view.shows_heat && !dressed.heat.is_empty() => {
            paint_heat_legend(painter, start, dressed.hottest_mm, SMALL_SIZE)
        }
        _ if state.view.style.wrinkles == Wrinkling::Channels => {
            paint_channels_legend(painter, start, SMALL_SIZE)
        }
        (_, Some(review)) if !state.view.hides_marks => {
            paint_legend(painter, start, review.report.limit_mm, SMALL_SIZE)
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
    for (index, notice) in panel.state.notices.iter().enumerate().rev() {
        let colour = match notice.level {
            Level::Hint => theme::TEXT,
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

/// A clicked point's depth, its weights and those of the cloth over it. Where the two sets differ
/// is usually why it pokes.
fn numbers(ui: &mut Ui, panel: &mut PanelContext, probe: &Probe) {
    let state = panel.state;
    let Some(body) = state.body() else { return };
    let findings = state.inspection.findings(&state.pose).iter();
    let found = findings
        .filter(|found| found.lower.is_none() && found.point == probe.point)
        .min_by_key(|found| found.kind);
    let limit =
        state.inspection.review.as_ref().map_or(f32::INFINITY, |review| review.report.limit_mm);
    let (title, colour) = match found.map(|found| (found.kind, found.depth_mm)) {
        Some((Kind::Skin, depth)) if depth > limit => {
            (format!("Fault, {depth:.1} mm deep"), theme::FAIL)
        }
        Some((Kind::Skin, depth)) => (format!("Shows, {depth:.1} mm deep"), theme::WARNING),
        Some((Kind::Contact, depth)) => (format!("Contact, {depth:.1} mm deep"), theme::TEXT),
        Some((Kind::Hole, _)) => ("Hole in the mask".to_owned(), theme::FAIL),
        Some(_) => ("Skin shows beside it".to_owned(), theme::WARNING),
        None => ("Not poking".to_owned(), theme::TEXT),
    };
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.horizontal(|ui| {
        ui.colored_label(colour, title);
        if ui
            .with_layout(Layout::right_to_left(Align::Center), |ui| quiet_button(ui, "×", "Close"))
            .inner
            .clicked()
        {
            panel.send(Command::CloseProbe);
        }
    });
    let bars = |ui: &mut Ui, owner: &str, weights: &Weights| {
        for (bone, weight) in weights.iter().filter(|pair| pair.1 >= 0.005) {
            let name = &body.skeleton().bones()[bone].name;
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
            response.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::Role::Label,
                    true,
                    format!("{owner} weight on {name}: {weight:.2}"),
                )
            });
            ui.painter().rect_filled(
                rect.with_max_x(rect.left() + rect.width() * weight),
                3.0,
                theme::ACCENT.gamma_multiply(0.55),
            );
            let room = rect.shrink2(vec2(5.0, 0.0));
            text_in(
                ui,
                room.with_max_x(room.right() - 30.0),
                Align2::LEFT_CENTER,
                name,
                SMALL_SIZE,
                theme::TEXT,
            );
            text_in(
                ui,
                room,
                Align2::RIGHT_CENTER,
                &format!("{weight:.2}"),
                SMALL_SIZE,
                theme::TEXT,
            );
        }
    };
    note(ui, format!("skin, point {}", probe.point));
    bars(ui, "Skin", &probe.skin_weights);
    ui.add_space(4.0);
    match &probe.cloth {
        Some(cloth) => {
            let weights = &cloth.weights;
            let piece = cloth.piece;
            ui.add(
                Label::new(RichText::new(format!("piece {piece}, over it")).small().weak())
                    .truncate(),
            );
            bars(ui, "Cloth", weights);
        }
        None => note(ui, "nothing is worn over it"),
    }
}
