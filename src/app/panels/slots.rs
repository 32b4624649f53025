//! The foot of the left panel: a picker for each slot, and the skin's shape and tint.

use egui::{RichText, Ui};

use super::PanelContext;
use super::widgets::{self, field, folding_section, picker};
use crate::app::command::Command;
use crate::app::state::{Dial, Dressed, Key, State};
use crate::app::theme;
use crate::kit::Slider;
use crate::outfit::{DEFAULT_SLOTS, HairColour, Slot};

/// The picker for pieces that fill no slot.
const NO_SLOT: &str = "other";

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    if let Some(dressed) = &panel.state.dressed {
        folding_section(ui, "Slots", true, |ui| slots(ui, panel));
        skin(ui, panel, dressed);
    }
}

/// The slot whose picker lists a piece: the one that it fills first.
fn slot_of<'a>(state: &'a State, key: &Key) -> &'a str {
    let place = state.plan.places(key, &state.library).first();
    place.map_or(NO_SLOT, |place| Slot::named(&place.slot).map_or(&place.slot, |slot| slot.name))
}

/// Orders slots from the head down, with a wardrobe's own after them.
pub(super) fn rank(slot: &str) -> usize {
    DEFAULT_SLOTS
        .iter()
        .position(|known| Slot::named(slot) == Some(known))
        .unwrap_or(DEFAULT_SLOTS.len())
}

fn slots(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let mut pieces: Vec<(&str, Key)> = state
        .library
        .pieces(state.plan.body.as_ref())
        .into_iter()
        .map(|key| (slot_of(state, &key), key))
        .collect();
    let can_grow = state.body().is_some_and(|body| body.humanoid().is_ok());
    pieces.retain(|(_, key)| can_grow || !matches!(key, Key::Recipe(_) | Key::Hair(_)));
    pieces.sort_by_key(|&(slot, _)| (rank(slot), slot));

    if let Some(Err(error)) = state.body().map(|body| body.humanoid()) {
        ui.label(RichText::new("Recipes grow only on a humanoid.").small().weak())
            .on_hover_text(error.to_string());
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for group in pieces.chunk_by(|a, b| a.0 == b.0) {
            let keys: Vec<&Key> = group.iter().map(|piece| &piece.1).collect();
            field(ui, &group[0].0.replace('_', " "), |ui| {
                slot_picker(ui, panel, group[0].0, &keys)
            });
            if group[0].0 == "beard" {
                field(ui, "hair colour", |ui| hair_colour(ui, panel));
            }
        }
    });
}

/// A slot holds a piece on each layer, so choosing one that is worn takes it off.
fn slot_picker(ui: &mut Ui, panel: &mut PanelContext, slot: &str, keys: &[&Key]) {
    let state = panel.state;
    let worn: Vec<Key> = state.plan.worn.iter().filter(|key| keys.contains(key)).cloned().collect();
    let names = worn.iter().map(|key| state.library.label(key)).collect::<Vec<_>>().join(" + ");
    let shown = if worn.is_empty() {
        RichText::new("none").color(theme::FAINT_TEXT.gamma_multiply(0.7))
    } else {
        RichText::new(names)
    };
    picker(ui, &format!("Slot {slot}"), None, shown, |ui| {
        if ui.selectable_label(worn.is_empty(), "none").clicked() && !worn.is_empty() {
            panel.send(Command::TakeOff(worn.clone()));
        }
        for &key in keys {
            let layer = state
                .plan
                .places(key, &state.library)
                .first()
                .filter(|_| key.can_be_fitted())
                .map(|place| format!("layer {}", place.layer));
            let choice = egui::Button::selectable(worn.contains(key), state.library.label(key))
                .right_text(RichText::new(layer.unwrap_or_default()).small().weak());
            if ui.add(choice).accessible_name(key.name()).clicked() {
                panel.send(if worn.contains(key) {
                    Command::TakeOff(vec![key.clone()])
                } else {
                    Command::PutOn(key.clone())
                });
            }
        }
    });
}

/// The body's morph targets, and a wash over its skin.
fn skin(ui: &mut Ui, panel: &mut PanelContext, dressed: &Dressed) {
    let state = panel.state;
    let morphs = dressed.outfit.body().skeleton().morphs();
    widgets::folding_section(ui, "Shape and tint", false, |ui| {
        let share = |tip, value| Dial {
            slider: Slider { key: "", unit: "", min: 0.0, max: 1.0, reset: 0.0, tip },
            value,
        };
        // Several meshes often each have a target of one name.
        let is_first = |&(index, morph): &(usize, &crate::rig::MorphSlot)| {
            morphs[..index].iter().all(|earlier| earlier.name != morph.name)
        };
        for (_, morph) in morphs.iter().enumerate().filter(is_first) {
            let held = state.view.morphs.get(&morph.name).copied().unwrap_or(0.0);
            let tip = "Holds this morph target at a weight. The marks follow it; at 0 the clip drives it.";
            if let Some(weight) = widgets::dial(ui, &morph.name, share(tip, held)) {
                panel.send(Command::SetMorph(morph.name.clone(), weight));
            }
        }
        let tint = state.view.tint;
        if let Some(strength) = widgets::dial(
            ui,
            "tint",
            share("Washes the skin, and nothing worn, with a colour.", tint.w),
        ) {
            panel.send(Command::SetTint(tint.with_w(strength)));
        }
        let mut colour = tint.truncate().to_array();
        if field(ui, "tint colour", |ui| {
            ui.color_edit_button_rgb(&mut colour).accessible_name("Tint colour")
        })
        .inner
        .changed()
        {
            panel.send(Command::SetTint(glam::Vec3::from(colour).extend(if tint.w > 0.0 {
                tint.w
            } else {
                0.5
            })));
        }
    });
}

fn hair_colour(ui: &mut Ui, panel: &mut PanelContext) {
    const UNDYED: &str = "as it comes";
    let plan = &panel.state.plan;
    let now = panel.state.plan.dye();
    let is_grown = plan.worn.iter().any(|key| matches!(key, Key::Hair(_)));
    picker(ui, "Hair colour", None, now.map_or(UNDYED, HairColour::name), |ui| {
        for colour in (!is_grown).then_some(None).into_iter().chain(HairColour::ALL.map(Some)) {
            if ui.selectable_label(now == colour, colour.map_or(UNDYED, HairColour::name)).clicked()
            {
                panel.send(Command::Dye(colour));
            }
        }
    });
}
