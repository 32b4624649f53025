//! The clip's controls, and a map of what is worth seeing in it: a line for each piece.

use egui::{
    Align, Align2, Button, Color32, Layout, Rect, RichText, Sense, Ui, WidgetInfo, pos2, vec2,
};
use egui_plot::{AxisHints, GridMark, HLine, Line, LineStyle, Plot, PlotBounds, PlotTransform};

use super::context::PanelContext;
use super::overview;
use super::widgets::{picker, text_in};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::inspector::CheckResults;
use crate::app::playhead::SPEEDS;
use crate::app::state::State;
use crate::app::theme::{self, SMALL_SIZE};
use crate::app::view::{Measure, Side};
use crate::findings::round_ticks;
use crate::outfit::{Body, REST_NAME, Stuff};
use crate::render::colours;

const REST: &str = "Rest pose";

/// Room above the highest point of any line.
const HEADROOM: f64 = 1.3;

/// Numbers along the plot's bottom and side are about this many points apart.
const TICK_SPACING: [f32; 2] = [60.0, 34.0];
const MIN_OVERVIEW_WIDTH: f32 = 200.0;

/// One piece's line.
struct Curve {
    name: String,
    colour: Color32,
    is_selected: bool,
    values: Vec<f64>,
}

impl Curve {
    /// A clip of one frame is drawn as a level line.
    fn line(&self) -> Line<'static> {
        let values =
            if self.values.len() == 1 { self.values.repeat(2) } else { self.values.clone() };
        let points: Vec<[f64; 2]> =
            values.into_iter().enumerate().map(|(frame, value)| [frame as f64, value]).collect();
        Line::new(self.name.clone(), points).allow_hover(false)
    }
}

/// The lines of the pieces on show, in the clip on show.
fn curves(state: &State, results: Option<&CheckResults>) -> Vec<Curve> {
    let Some(results) = results else { return Vec::new() };
    let Some(sweep) = results.sweep(state.playhead.clip.as_deref()) else { return Vec::new() };
    let mut curves = Vec::new();
    for (index, piece) in state.pieces().iter().enumerate() {
        let is_plotted = state.view.shows(&piece.id) && piece.current().wear.stuff != Stuff::Held;
        // The results may be of an earlier outfit, which had its pieces in another order.
        let checked_as =
            results.outfit().pieces().iter().position(|known| known.name == piece.name);
        let Some(checked_as) = checked_as.filter(|_| is_plotted) else { continue };
        let tallies = sweep.frames.iter().map(|tallies| &tallies[checked_as]);
        curves.push(Curve {
            name: piece.name.clone(),
            colour: colours::of_piece(index),
            is_selected: state.view.selected.as_ref() == Some(&piece.id),
            values: tallies.map(|tally| f64::from(state.view.measure.of(tally))).collect(),
        });
    }
    curves
}

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, layout: &mut crate::app::layout::Layout) {
    let Some(body) = panel.state.body() else { return };
    ui.horizontal(|ui| controls(ui, panel, body));
    if layout.shows_overview && !panel.state.pieces().is_empty() {
        let frame =
            egui::Frame::new().inner_margin(egui::Margin { right: 8, ..Default::default() });
        let side = egui::Panel::left("overview").frame(frame).default_size(layout.overview_width);
        let side = side
            .size_range(MIN_OVERVIEW_WIDTH..=(ui.available_width() / 1.5).max(MIN_OVERVIEW_WIDTH));
        layout.overview_width =
            side.show(ui, |ui| overview::show(ui, panel)).response.rect.width().round();
    }
    egui::CentralPanel::no_frame().show(ui, |ui| plot(ui, panel, body));
}

fn controls(ui: &mut Ui, panel: &mut PanelContext, body: &Body) {
    let state = panel.state;
    let playhead = &panel.state.playhead;
    let is_narrow = ui.available_width() < 1020.0;
    picker(
        ui,
        "Clip",
        Some(if is_narrow { 130.0 } else { 190.0 }),
        playhead.clip.as_deref().unwrap_or(REST),
        |ui| {
            let mut has_tests = body.has_test_clips();
            if body.anatomy().is_some() {
                let tip = "The built-in range of motion: each joint to its limits, a squat, a kick and more";
                if ui.checkbox(&mut has_tests, "Test clips").on_hover_text(tip).changed() {
                    panel.send(Command::UseTestClips(has_tests));
                }
                ui.separator();
            }
            for clip in
                std::iter::once(None).chain(body.clips().iter().map(|clip| Some(&clip.name)))
            {
                let label = clip.map_or(REST, String::as_str);
                let results = state.inspector(Side::After).current();
                let strip = results
                    .and_then(|results| results.strip(clip.map_or(REST_NAME, String::as_str)));
                let verdict = strip.map_or(RichText::new(""), |strip| {
                    let colour = if strip.is_excused {
                        theme::FAINT_TEXT
                    } else {
                        colours::of_verdict(strip.verdict)
                    };
                    RichText::new(strip.words()).small().color(colour)
                });
                let choice =
                    Button::selectable(playhead.clip.as_ref() == clip, label).right_text(verdict);
                if ui.add(choice).accessible_name(label).clicked() {
                    panel.send(Command::ChooseClip(clip.cloned()));
                }
            }
        },
    );
    ui.spacing_mut().item_spacing.x = 3.0;
    let play = if playhead.is_playing { "⏸" } else { "▶" };
    for (action, icon) in [
        (Action::ToStart, "⏮"),
        (Action::Step(-1), "⏴"),
        (Action::Play, play),
        (Action::Step(1), "⏵"),
        (Action::ToEnd, "⏭"),
        (Action::Loop, "🔁"),
    ] {
        panel.icon(ui, action, icon);
    }
    picker(ui, "Speed", Some(68.0), format!("{}×", playhead.speed), |ui| {
        for speed in SPEEDS {
            if ui.selectable_label(playhead.speed == speed, format!("{speed}×")).clicked() {
                panel.send(Command::SetSpeed(speed));
            }
        }
    });
    ui.add_space(6.0);
    ui.label(
        RichText::new(format!("frame {} of {}", playhead.frame, playhead.last_frame(body))).weak(),
    );

    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let mut choice = |ui: &mut Ui, measure: Measure| {
            let button = Button::selectable(state.view.measure == measure, measure.label());
            if ui.add(button).on_hover_text(measure.tip()).clicked() {
                panel.send(Command::SetMeasure(measure));
            }
        };
        if is_narrow {
            picker(ui, "Measure", Some(80.0), state.view.measure.label(), |ui| {
                for measure in Measure::ALL {
                    choice(ui, measure);
                }
            });
        } else {
            for measure in Measure::ALL.into_iter().rev() {
                choice(ui, measure);
            }
        }
        ui.add_space(6.0);
        panel.action(ui, Action::Overview);
    });
}

fn plot(ui: &mut Ui, panel: &mut PanelContext, body: &Body) {
    let state = panel.state;
    let after = state.inspector(Side::After).latest();
    let before = state.inspector(Side::Before).latest();
    let (results, ghost) = match state.sides() {
        [Side::Before] => (before, after),
        [Side::Before, Side::After] => (after, before),
        _ => (after, state.ghost.as_ref()),
    };
    let now = curves(state, results);
    let ghosts = curves(state, ghost);
    let (limit, unit) = match (state.view.measure, results) {
        (Measure::Depth, Some(results)) => (Some(f64::from(results.report.limit_mm)), " mm"),
        (Measure::Area, Some(results)) => (Some(f64::from(results.report.area_limit_cm2)), " cm²"),
        (Measure::Layers, _) => (None, " cm²"),
        _ => (None, ""),
    };
    let highest = now
        .iter()
        .chain(&ghosts)
        .flat_map(|curve| &curve.values)
        .copied()
        .chain(limit)
        .fold(4.0, f64::max);
    let last = state.playhead.last_frame(body);
    let top = highest * HEADROOM;

    let room = ui.available_size();
    let plot = Plot::new("timeline")
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
        .sense(Sense::click_and_drag())
        .grid_color(theme::LINE)
        .x_grid_spacer(move |_| marks(last.max(1) as f64, room.x / TICK_SPACING[0]))
        .y_grid_spacer(move |_| marks(top, room.y / TICK_SPACING[1]))
        .custom_x_axes(vec![numbered(AxisHints::new_x())])
        .custom_y_axes(vec![numbered(AxisHints::new_y()).min_thickness(34.0)]);
    let drawn = plot.show(ui, |plot| {
        let width = last.max(1) as f64;
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [-0.006 * width, -0.04 * top],
            [1.006 * width, top],
        ));
        for ghost in ghosts.iter().filter(|ghost| {
            now.iter().all(|curve| curve.name != ghost.name || curve.values != ghost.values)
        }) {
            plot.line(
                ghost
                    .line()
                    .color(ghost.colour.gamma_multiply(0.55))
                    .width(1.2)
                    .style(LineStyle::dashed_dense()),
            );
        }
        if let Some(limit) = limit {
            plot.hline(
                HLine::new("limit", limit)
                    .color(theme::FAIL)
                    .width(1.0)
                    .style(LineStyle::dashed_loose())
                    .allow_hover(false),
            );
        }
        for curve in now.iter().filter(|curve| !curve.is_selected) {
            plot.line(curve.line().color(curve.colour).width(1.5));
        }
        for curve in now.iter().filter(|curve| curve.is_selected) {
            plot.line(curve.line().color(curve.colour).width(2.2).fill(0.0).fill_alpha(0.12));
        }
    });
    paint_playhead(ui, state, &drawn.transform, &now, unit);

    let response = drawn.response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::slider(true, state.playhead.frame as f64, "Timeline"));
    if let Some(pointer) = response.interact_pointer_pos() {
        let frame =
            (drawn.transform.value_from_position(pointer).x.round().max(0.0) as usize).min(last);
        if frame != state.playhead.frame || state.playhead.is_playing {
            panel.send(Command::Seek { clip: state.playhead.clip.clone(), frame });
        }
    }
}

/// About `count` round numbers from 0 to `most`.
fn marks(most: f64, count: f32) -> Vec<GridMark> {
    let ticks = round_ticks(most, count.into());
    let step_size = ticks.get(1).copied().unwrap_or(1.0);
    ticks.into_iter().map(|value| GridMark { value, step_size }).collect()
}

/// An axis that writes every one of its marks, however near they are.
fn numbered(axis: AxisHints) -> AxisHints {
    axis.formatter(|mark, _| format!("{:.0}", mark.value)).label_spacing(0.0..=1.0)
}

/// The playhead, the frames where spots are worst, and each line's value in the frame on show.
fn paint_playhead(ui: &Ui, state: &State, transform: &PlotTransform, curves: &[Curve], unit: &str) {
    let frame = state.playhead.frame;
    let area = *transform.frame();
    let painter = ui.painter().with_clip_rect(area);
    for spot in state
        .spots()
        .iter()
        .filter(|spot| spot.fails && Some(&spot.clip) == state.playhead.clip.as_ref())
    {
        let x = transform.position_from_point_x(spot.frame as f64);
        let corners = vec![
            pos2(x, area.bottom() - 7.0),
            pos2(x + 4.0, area.bottom()),
            pos2(x - 4.0, area.bottom()),
        ];
        painter.add(egui::Shape::convex_polygon(corners, theme::FAIL, egui::Stroke::NONE));
    }
    let x = transform.position_from_point_x(frame as f64);
    painter.vline(x, area.y_range(), (1.5, theme::TEXT));
    let mut left = area.left() + 14.0;
    for (curve, &value) in curves.iter().filter_map(|curve| Some((curve, curve.values.get(frame)?)))
    {
        painter.circle_filled(pos2(x, transform.position_from_point_y(value)), 3.5, curve.colour);
        // With many pieces worn, only those with something to show are named.
        if curves.len() > 4 && !curve.is_selected && curve.values.iter().all(|&value| value == 0.0)
        {
            continue;
        }
        let text = format!("{}  {value:.*}{unit}", curve.name, usize::from(!unit.is_empty()));
        // Room goes by the name alone, so that the labels hold still in play.
        let font = egui::FontId::proportional(SMALL_SIZE);
        let room = painter
            .layout_no_wrap(format!("{}  000.0{unit}", curve.name), font.clone(), curve.colour)
            .size()
            .x;
        painter.text(pos2(left, area.top() + 4.0), Align2::LEFT_TOP, text, font, curve.colour);
        left += room + 10.0;
    }
    if curves.is_empty() && !state.pieces().is_empty() && state.inspector(Side::After).is_stopped()
    {
        let middle = Rect::from_center_size(area.center(), vec2(area.width(), 20.0));
        text_in(
            ui,
            middle,
            Align2::CENTER_CENTER,
            "The check was stopped. F5 starts it again.",
            SMALL_SIZE,
            theme::FAINT_TEXT,
        );
    }
}
