//! The top of the right panel: the selected piece, its sliders and its fit.

use egui::{Align, Button, Label, Layout, RichText, Ui};

use super::context::PanelContext;
use super::widgets::{self, colour_of_standing, field, note, picker, pill, section, thousands};
use super::{fitting, replaces, review, source};
use crate::app::command::Command;
use crate::app::dialog::Scope;
use crate::app::state::{SliderValue, Standing};
use crate::outfit::{Carry, DEFAULT_SLOTS, Place};
use crate::review::{PieceId, WornKind, WornPiece};

/// The picker offers layers up to this one: underwear, a shirt, a jacket, plate and a cloak.
const TOP_LAYER: u8 = 4;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let Some(body) = state.body() else { return };
    let Some(piece) = state.selected() else {
        match &state.view.selected {
            Some(unmade) => unmade_piece(ui, panel, unmade),
            None => {
                ui.heading(body.name());
                let advice = if state.worn().is_empty() {
                    "Nothing is worn. Pick a piece for a slot on the left, or drop a garment's \
                     file on the window."
                } else {
                    "Select a piece, in the Worn list or in the viewport, to shape and fit it."
                };
                note(ui, advice);
            }
        }
        return fitting::show(ui, panel, None);
    };
    ui.push_id(&piece.id, |ui| {
        heading(ui, panel, piece);
        if piece.came_unrigged {
            placing(ui, panel, piece);
        }
        if piece.kind == WornKind::Brought {
            replaces::show(ui, panel, piece);
        }
        shape(ui, panel, piece);
        review::show(ui, panel, &piece.id);
        if piece.kind != WornKind::Hair {
            fitting::show(ui, panel, Some(piece));
        }
        if piece.kind == WornKind::Brought {
            source::show(ui, panel, piece);
        }
    });
}

/// A piece that is worn and is not on show, because it is still being made or could not be.
fn unmade_piece(ui: &mut Ui, panel: &mut PanelContext, piece: &PieceId) {
    ui.heading(piece.name());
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

fn heading(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let standing = state.standing(&piece.id);
            let word = match standing {
                Standing::Passes => "passes",
                Standing::NeedsLook => "passes, to look at",
                Standing::Fails => "fails",
                Standing::Unknown => "no verdict yet",
                Standing::Unchecked => "no verdict",
            };
            pill(ui, word, colour_of_standing(standing));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&piece.name).heading()).truncate())
            });
        });
    });
    let is_brought = piece.kind == WornKind::Brought;
    let places = state.places_of(&piece.id);
    let mut facts = vec![if is_brought { "brought" } else { "grown" }.to_owned()];
    facts.extend(places.iter().map(Place::to_string));
    facts.push(format!("{} triangles", thousands(piece.current().model().triangle_count())));
    note(ui, facts.join("  ·  "));
    failures(ui, panel, &piece.id);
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

fn sliders(ui: &mut Ui, panel: &mut PanelContext, piece: &PieceId, sliders: Vec<SliderValue>) {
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

fn placing(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    let stored = state.stored_settings(&piece.id);
    let before = state.document().settings_of(&piece.id);
    let in_force = before.over(&stored);
    let mut settings = before.clone();
    section(ui, "Placing", |ui| {
        let tip = "This mesh has no rig. Off, it stays where its file has it.";
        widgets::switch(
            ui,
            "Place on the body",
            tip,
            &mut settings.place,
            stored.place != Some(false),
        );
    });
    if in_force.place != Some(false) {
        sliders(ui, panel, &piece.id, state.placing_sliders(&piece.id));
        field(ui, "", |ui| {
            let mut is_rigid = in_force.placement().rigid;
            let tip = "It rides its slot's bone, and does not bend.";
            if ui.checkbox(&mut is_rigid, "Rigid").on_hover_text(tip).changed() {
                let carry = if is_rigid { Carry::Rigid } else { Carry::Skinned };
                settings.carry = (is_rigid != stored.placement().rigid).then_some(carry);
            }
            let tip = "Adds its mirror image on the other side, as for a lone boot.";
            widgets::switch(ui, "Mirror", tip, &mut settings.mirror, stored.placement().mirror);
        });
    }
    if settings != before {
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
}

fn shape(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    let shaping = state.shape_sliders(piece);
    if shaping.is_empty() {
        return;
    }
    let is_moved = shaping.iter().any(SliderValue::is_moved);
    section(ui, "Shape", |ui| {
        if piece.kind != WornKind::Grown {
            return;
        }
        let mut save_button = |label: &str, tip: String, scope: Scope| {
            let button =
                ui.add_enabled(is_moved, Button::new(RichText::new(label).small()).small());
            let button = button.on_disabled_hover_text("The sliders are as the recipe has them.");
            if button.on_hover_text(tip).clicked() {
                panel.send(Command::SaveRecipe(piece.id.clone(), scope));
            }
        };
        let body = state.body().map_or("", |body| body.name());
        let tip = format!("Writes the sliders to the recipe for {body} only.");
        save_button("Save for this body", tip, Scope::ThisBody);
        let tip = format!(
            "Writes the sliders to the recipe for all bodies. A value that {body} has of its own \
             stays its own."
        );
        save_button("Save", tip, Scope::AsItIs);
    });
    sliders(ui, panel, &piece.id, shaping);
}
