//! The card of a clicked point: its depth, its weights and those of the cloth over it. Where the two
//! sets of weights differ is usually why it pokes.

use egui::{Align, Align2, Color32, Label, Layout, RichText, Sense, Ui, WidgetInfo, vec2};

use super::context::PanelContext;
use super::widgets::{note, quiet_button, text_in};
use crate::app::command::Command;
use crate::app::state::State;
use crate::app::theme::{self, SMALL_SIZE};
use crate::app::view::Side;
use crate::check::{Kind, SpotVerdicts, Verdict};
use crate::findings::Probe;
use crate::render::colours;
use crate::render::findings::verdict_of_finding;
use crate::rig::{Skeleton, Weights};

/// A weight under this would be written as 0.00.
const LEAST_SHOWN_WEIGHT: f32 = 0.005;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, probe: &Probe) {
    let state = panel.state;
    let Some(body) = state.body() else { return };
    let (title, colour) = title(state, probe);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.horizontal(|ui| {
        ui.colored_label(colour, title);
        let close = ui
            .with_layout(Layout::right_to_left(Align::Center), |ui| quiet_button(ui, "×", "Close"));
        if close.inner.clicked() {
            panel.send(Command::CloseCard);
        }
    });
    note(ui, format!("skin, point {}", probe.point));
    weight_bars(ui, body.skeleton(), "Skin", &probe.skin_weights);
    ui.add_space(4.0);
    match &probe.cloth {
        Some(cloth) => {
            let text = format!("{}, over it", state.pieces()[cloth.piece].name);
            ui.add(Label::new(RichText::new(text).small().weak()).truncate());
            weight_bars(ui, body.skeleton(), "Cloth", &cloth.weights);
        }
        None => note(ui, "nothing is worn over it"),
    }
}

/// What the check finds at the point in the pose on show.
fn title(state: &State, probe: &Probe) -> (String, Color32) {
    let inspector = state.inspector(Side::After);
    let findings = inspector.findings(&state.pose).iter();
    let at_point = findings.filter(|found| found.lower.is_none() && found.point == probe.point);
    let Some((found, results)) = at_point.min_by_key(|found| found.kind).zip(inspector.current())
    else {
        return ("Not poking".to_owned(), theme::TEXT);
    };
    let clip = state.playhead.moment(results.outfit().body()).clip;
    let verdict =
        verdict_of_finding(&results.checker, &SpotVerdicts::new(state.spots()), clip, found);
    let depth_mm = found.depth_mm;
    let words = match found.kind {
        Kind::Skin if verdict == Verdict::Red => format!("Fault, {depth_mm:.1} mm deep"),
        Kind::Skin => format!("Shows, {depth_mm:.1} mm deep"),
        Kind::Contact => format!("Contact, {depth_mm:.1} mm deep"),
        Kind::Hole => "Hole in the mask".to_owned(),
        _ => "Skin shows beside it".to_owned(),
    };
    (words, if verdict == Verdict::Green { theme::TEXT } else { colours::of_verdict(verdict) })
}

/// A bar for each bone. `owner` starts what each is read out as.
fn weight_bars(ui: &mut Ui, skeleton: &Skeleton, owner: &str, weights: &Weights) {
    for (bone, weight) in weights.iter().filter(|&(_, weight)| weight >= LEAST_SHOWN_WEIGHT) {
        let name = &skeleton.bones()[bone].name;
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
        let spoken = format!("{owner} weight on {name}: {weight:.2}");
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, &spoken));
        let bar = rect.with_max_x(rect.left() + rect.width() * weight);
        ui.painter().rect_filled(bar, 3.0, theme::ACCENT.gamma_multiply(0.55));
        let room = rect.shrink2(vec2(5.0, 0.0));
        let name_room = room.with_max_x(room.right() - 30.0);
        text_in(ui, name_room, Align2::LEFT_CENTER, name, SMALL_SIZE, theme::TEXT);
        text_in(ui, room, Align2::RIGHT_CENTER, &format!("{weight:.2}"), SMALL_SIZE, theme::TEXT);
    }
}
