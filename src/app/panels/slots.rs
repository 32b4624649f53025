//! The foot of the left panel: a picker for each slot, and the skin's shape and tint.

use egui::{RichText, Ui};

use super::context::PanelContext;
use super::widgets::{self, choose, field, folding_section, picker};
use crate::app::command::Command;
use crate::app::state::SliderValue;
use crate::app::theme;
use crate::kit::Slider;
use crate::outfit::{HairColour, Slot};
use crate::review::{Evaluated, PieceId, Source};

/// The picker for pieces that fill no slot.
const NO_SLOT: &str = "other";

/// How strongly the skin is washed when a colour is picked before a strength.
const FIRST_TINT_STRENGTH: f32 = 0.5;

/// A piece that can be put on, and the first place that it fills.
struct Choice {
    piece: PieceId,
    slot: String,
    /// None for hair, which has one layer only.
    layer: Option<u8>,
}

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    if let Some(shown) = panel.state.shown() {
        folding_section(ui, "Slots", true, |ui| slots(ui, panel, &shown.evaluated));
        folding_section(ui, "Shape and tint", false, |ui| skin(ui, panel, &shown.evaluated));
    }
}

fn slots(ui: &mut Ui, panel: &mut PanelContext, evaluated: &Evaluated) {
    let state = panel.state;
    let humanoid = evaluated.outfit.body().humanoid();
    let mut choices = Vec::new();
    for piece in evaluated.parts.iter().cloned().chain(state.assets().pieces(state.document())) {
        let source = state.assets().source(&piece);
        let is_hair = matches!(source, Ok(Source::Hair(_)));
        if humanoid.is_err() && (is_hair || matches!(source, Ok(Source::Recipe(_)))) {
            continue;
        }
        let places = state.places_of(&piece);
        let slot = places.first().map_or(NO_SLOT, |place| place.slot.as_str());
        let slot = Slot::named(slot).map_or(slot, |known| known.name).to_owned();
        let layer = places.first().filter(|_| !is_hair).map(|place| place.layer);
        choices.push(Choice { piece, slot, layer });
    }
    choices.sort_by_cached_key(|choice| (Slot::rank(&choice.slot), choice.slot.clone()));

    if let Err(error) = &humanoid {
        let text = RichText::new("Recipes grow only on a humanoid.").small().weak();
        ui.label(text).on_hover_text(error.to_string());
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for of_slot in choices.chunk_by(|first, second| first.slot == second.slot) {
            let slot = &of_slot[0].slot;
            field(ui, &slot.replace('_', " "), |ui| slot_picker(ui, panel, slot, of_slot));
            if slot == "beard" {
                field(ui, "hair colour", |ui| hair_colour(ui, panel));
            }
        }
    });
}

/// A slot holds a piece on each layer, so choosing one that is worn takes it off.
fn slot_picker(ui: &mut Ui, panel: &mut PanelContext, slot: &str, choices: &[Choice]) {
    let state = panel.state;
    let mut worn = state.worn();
    worn.retain(|piece| choices.iter().any(|choice| choice.piece == *piece));
    let names: Vec<String> = worn.iter().map(|piece| state.assets().label(piece)).collect();
    let shown = if worn.is_empty() {
        RichText::new("none").color(theme::FAINT_TEXT.gamma_multiply(0.7))
    } else {
        RichText::new(names.join(" + "))
    };
    picker(ui, &format!("Slot {slot}"), None, shown, |ui| {
        if ui.selectable_label(worn.is_empty(), "none").clicked() && !worn.is_empty() {
            panel.send(Command::TakeOff(worn.clone()));
        }
        for Choice { piece, layer, .. } in choices {
            let is_worn = worn.contains(piece);
            let layer = layer.map(|layer| format!("layer {layer}")).unwrap_or_default();
            let button = egui::Button::selectable(is_worn, state.assets().label(piece));
            let button = button.right_text(RichText::new(layer).small().weak());
            if ui.add(button).accessible_name(piece.name()).clicked() {
                panel.send(match is_worn {
                    true => Command::TakeOff(vec![piece.clone()]),
                    false => Command::PutOn(piece.clone()),
                });
            }
        }
    });
}

/// The body's morph targets, and a wash over its skin.
fn skin(ui: &mut Ui, panel: &mut PanelContext, evaluated: &Evaluated) {
    let state = panel.state;
    let share = |tip, value| SliderValue {
        slider: Slider { key: "", unit: "", min: 0.0, max: 1.0, reset: 0.0, tip },
        value,
    };
    // Several meshes often each have a target of one name.
    let mut names: Vec<&String> = Vec::new();
    for morph in evaluated.outfit.body().skeleton().morphs() {
        if !names.contains(&&morph.name) {
            names.push(&morph.name);
        }
    }
    for name in names {
        let held = state.view.morphs.get(name).copied().unwrap_or(0.0);
        let tip =
            "Holds this morph target at a weight. The marks follow it; at 0 the clip drives it.";
        if let Some(weight) = widgets::slider(ui, name, share(tip, held)) {
            panel.send(Command::SetMorph { name: name.clone(), weight });
        }
    }

    let tint = state.document().tint;
    let tip = "Washes the skin, and nothing worn, with a colour.";
    if let Some(strength) = widgets::slider(ui, "tint", share(tip, tint.w)) {
        panel.send(Command::SetTint(tint.with_w(strength)));
    }
    let mut colour = tint.truncate().to_array();
    let button = field(ui, "tint colour", |ui| ui.color_edit_button_rgb(&mut colour));
    if button.inner.accessible_name("Tint colour").changed() {
        let strength = if tint.w > 0.0 { tint.w } else { FIRST_TINT_STRENGTH };
        panel.send(Command::SetTint(glam::Vec3::from(colour).extend(strength)));
    }
}

fn hair_colour(ui: &mut Ui, panel: &mut PanelContext) {
    let dyes = HairColour::ALL.map(|colour| (Some(colour), colour.name().to_owned()));
    let choices = std::iter::once((None, "as it comes".to_owned())).chain(dyes);
    let mut colour = panel.state.document().hair_colour;
    if choose(ui, "Hair colour", &mut colour, choices) {
        panel.send(Command::Dye(colour));
    }
}
