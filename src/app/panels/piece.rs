//! The top of the right panel: the selected piece, the choice of tool, and the Shape tool's controls.

use egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

use super::context::PanelContext;
use super::widgets::{self, colour_of_standing, field, note, picker, pill, thousands};
use super::{brush, fitting, placing, posing, replaces, review, source};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::{SliderValue, Standing};
use crate::app::tools::Tool;
use crate::app::view::Side;
use crate::outfit::{DEFAULT_SLOTS, Place};
use crate::review::{PieceId, WornKind, WornPiece};

/// The picker offers layers up to this one: underwear, a shirt, a jacket, plate and a cloak.
const TOP_LAYER: u8 = 4;

/// The selected piece's name and verdict, over a tab for each tool.
pub(super) fn heading(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let selected = state.view.selected.as_ref();
    let of_body = || state.body().map_or("", |body| body.name()).to_owned();
    let name = state
        .selected()
        .map(|piece| piece.name.clone())
        .or(selected.map(PieceId::name))
        .unwrap_or_else(of_body);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(standing) = state.selected().map(|piece| state.standing(&piece.id)) {
                let word = match standing {
                    Standing::Passes => "passes",
                    Standing::NeedsLook => "passes, to look at",
                    Standing::Fails => "fails",
                    Standing::Unknown => "no verdict yet",
                    Standing::Unchecked => "no verdict",
                };
                pill(ui, word, colour_of_standing(standing));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(name).heading()).truncate())
            });
        });
    });
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let width = ((ui.available_width() + 3.0) / Tool::ALL.len() as f32 - 3.0).floor();
        for action in Tool::ALL.map(Action::Use) {
            let tab = Button::new((egui::Atom::grow(), action.entry().label, egui::Atom::grow()));
            panel.button(ui, action, tab.min_size(vec2(width, 0.0)));
        }
    });
}

/// The controls of the tool in hand.
pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let tool = state.tools.tool;
    if tool == Tool::Pose {
        return posing::show(ui, panel);
    }
    let Some(piece) = state.selected() else {
        match &state.view.selected {
            Some(unmade) => unmade_piece(ui, panel, unmade),
            None if state.worn().is_empty() => note(
                ui,
                "Nothing is worn. Pick a piece for a slot on the left, or open a garment's file.",
            ),
            None => note(ui, "Select a piece, in the Worn list or in the viewport, to work on it."),
        }
        return fitting::show(ui, panel, None);
    };
    failures(ui, panel, &piece.id);
    ui.push_id(&piece.id, |ui| match tool {
        Tool::Brush => brush::show(ui, panel, piece),
        Tool::Place => placing::show(ui, panel, piece),
        Tool::Shape | Tool::Pose => shape(ui, panel, piece),
    });
}

fn shape(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    facts(ui, panel, piece);
    let results = panel.state.inspector(Side::After).latest();
    let reports = results.into_iter().flat_map(|results| &results.report.pieces);
    for report in reports.filter(|report| report.name == piece.name) {
        if let Some(own_bones) = &report.own_bones {
            note(ui, format!("It has {}.", own_bones.words()));
        }
    }
    review::show(ui, panel, &piece.id);
    if piece.kind == WornKind::Brought {
        replaces::show(ui, panel, piece);
    }
    sliders(ui, panel, &piece.id, panel.state.offered_sliders(piece));
    if piece.kind != WornKind::Hair {
        fitting::show(ui, panel, Some(piece));
    }
    if piece.kind == WornKind::Brought {
        source::show(ui, panel, piece);
    }
}

/// A piece that is worn and is not on show, because it is still being made or could not be.
fn unmade_piece(ui: &mut Ui, panel: &mut PanelContext, piece: &PieceId) {
    failures(ui, panel, piece);
    if panel.state.standing(piece) != Standing::Unchecked {
        return;
    }
    ui.horizontal(|ui| {
        if ui.button("Take it off").clicked() {
            panel.send(Command::TakeOff(vec![piece.clone()]));
        }
        if panel.state.document().settings.contains_key(piece)
            && ui.button("Clear its settings").clicked()
        {
            panel.send(Command::SetSettings(piece.clone(), Box::default()));
        }
    });
}

fn failures(ui: &mut Ui, panel: &PanelContext, piece: &PieceId) {
    let all = panel.state.shown().into_iter().flat_map(|shown| &shown.evaluated.failures);
    for failure in all.filter(|failure| failure.piece.as_ref() == Some(piece)) {
        ui.colored_label(crate::app::theme::FAIL, failure.error.to_string());
    }
}

fn facts(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    let is_brought = piece.kind == WornKind::Brought;
    let places = state.places_of(&piece.id);
    let mut facts = vec![if is_brought { "brought" } else { "grown" }.to_owned()];
    facts.extend(places.iter().map(Place::to_string));
    facts.push(format!("{} triangles", thousands(piece.current().model().triangle_count())));
    note(ui, facts.join("  ·  "));
    if is_brought && piece.id.file().is_some() {
        slot_and_layer(ui, panel, piece, places.first());
    }
}

/// Corrects the guess of where a brought piece is worn.
fn slot_and_layer(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece, now: Option<&Place>) {
    let before = panel.state.document().settings_of(&piece.id);
    let mut settings = before.clone();
    field(ui, "slot", |ui| {
        let slot_now = now.map(|place| place.slot.as_str());
        picker(ui, "Slot of the piece", Some(120.0), slot_now.unwrap_or("none"), |ui| {
            for slot in DEFAULT_SLOTS.iter().filter(|slot| slot.drawn) {
                if ui.selectable_label(slot_now == Some(slot.name), slot.name).clicked() {
                    settings.slot = Some(slot.name.to_owned());
                    settings.places.clear();
                }
            }
        });
        let Some(now) = now else { return };
        picker(ui, "Layer of the piece", Some(84.0), format!("layer {}", now.layer), |ui| {
            for layer in 0..=now.layer.max(TOP_LAYER) {
                if ui.selectable_label(layer == now.layer, format!("layer {layer}")).clicked() {
                    settings.layer = Some(layer);
                }
            }
        });
    });
    if settings != before {
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
}

pub(super) fn sliders(
    ui: &mut Ui,
    panel: &mut PanelContext,
    piece: &PieceId,
    sliders: Vec<SliderValue>,
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for shown in sliders {
            let key = shown.slider.key;
            if let Some(value) = widgets::slider(ui, key, shown) {
                panel.send(Command::Slide { piece: piece.clone(), key, value });
            }
        }
    });
}
