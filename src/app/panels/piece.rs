//! The top of the right panel: the selected piece, its dials and its fit.

use egui::{Align, Button, Label, Layout, RichText, Ui};

use super::widgets::{self, field, note, picker, pill, section, thousands};
use super::{PanelContext, fitting, results, review};

use crate::app::command::Command;
use crate::app::state::{Dial, Key, Scope};

use crate::outfit::{DEFAULT_SLOTS, Piece, Place};

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let Some(dressed) = &state.dressed else { return };
    let Some((key, index)) = state.selected() else {
        ui.heading(dressed.outfit.body().name());
        match dressed.plan.worn.is_empty() {
            true => note(
                ui,
                "Nothing is worn. Pick a piece for a slot on the left, or drop a garment's file on the window.",
            ),
            false => note(
                ui,
                "Select a piece, in the Worn list or in the viewport, to shape and fit it.",
            ),
        }
        return fitting::show(ui, panel, None);
    };
    ui.push_id(key, |ui| {
        heading(ui, panel, key, &dressed.outfit.pieces()[index]);
        placing(ui, panel, key);
        shape(ui, panel, key);
        review::show(ui, panel, key);
        if key.can_be_fitted() {
            fitting::show(ui, panel, Some(key));
        }
    });
}

fn heading(ui: &mut Ui, panel: &mut PanelContext, key: &Key, piece: &Piece) {
    let state = panel.state;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let standing = results::standing(state, &piece.name);
            pill(ui, standing.word(), standing.sign().1);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&piece.name).heading()).truncate())
            });
        });
    });
    let places = state.plan.places(key, &state.library);
    let mut facts =
        vec![if key.is_grown() || !key.can_be_fitted() { "grown" } else { "brought" }.to_owned()];
    facts.extend(places.iter().map(Place::to_string));
    facts.push(format!("{} triangles", thousands(piece.model().triangle_count())));
    note(ui, facts.join("  ·  "));
    if key.file().is_some() {
        place(ui, panel, key, places.first());
    }
}

/// Corrects the guess of where a brought piece is worn.
fn place(ui: &mut Ui, panel: &mut PanelContext, key: &Key, now: Option<&Place>) {
    let mut layer = now.map_or(0, |place| place.layer);
    field(ui, "slot", |ui| {
        picker(
            ui,
            "Slot of the piece",
            Some(120.0),
            now.map_or("none", |place| &place.slot),
            |ui| {
                for slot in DEFAULT_SLOTS.iter().filter(|slot| slot.drawn) {
                    if ui
                        .selectable_label(
                            now.is_some_and(|place| place.slot == slot.name),
                            slot.name,
                        )
                        .clicked()
                    {
                        panel.send(Command::SetPlace(
                            key.clone(),
                            Place { slot: slot.name.to_owned(), layer },
                        ));
                    }
                }
            },
        );
        let Some(now) = now else { return };
        picker(ui, "Layer of the piece", Some(84.0), format!("layer {layer}"), |ui| {
            for choice in 0..=now.layer.max(4) {
                if ui.selectable_value(&mut layer, choice, format!("layer {choice}")).changed() {
                    panel.send(Command::SetPlace(key.clone(), Place { layer, ..now.clone() }));
                }
            }
        });
    });
}

fn dials(ui: &mut Ui, panel: &mut PanelContext, key: &Key, dials: Vec<Dial>) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for dial in dials {
            if let Some(value) = widgets::dial(ui, dial.slider.key, dial) {
                panel.send(Command::Slide(key.clone(), dial.slider.key, value));
            }
        }
    });
}

fn placing(ui: &mut Ui, panel: &mut PanelContext, key: &Key) {
    let placing = panel.state.placing_dials(key);
    if placing.is_empty() {
        return;
    }
    let before = panel.state.plan.work.get(key).map(|work| work.placing).unwrap_or_default();
    let mut how = before;
    let mut is_on = !before.is_off;
    section(ui, "Placing", |ui| {
        ui.checkbox(&mut is_on, "Place on the body")
            .on_hover_text("This mesh has no rig. Off, it stays where its file has it.");
    });
    if is_on {
        dials(ui, panel, key, placing);
        field(ui, "", |ui| {
            ui.checkbox(&mut how.is_rigid, "Rigid")
                .on_hover_text("It rides its slot's bone, and does not bend.");
            ui.checkbox(&mut how.is_mirrored, "Mirror")
                .on_hover_text("Adds its mirror image on the other side, as for a lone boot.");
        });
    }
    how.is_off = !is_on;
    if how != before {
        panel.send(Command::SetPlacing(key.clone(), how));
    }
}

fn shape(ui: &mut Ui, panel: &mut PanelContext, key: &Key) {
    let state = panel.state;
    let shaping = panel.state.shape_dials(key);
    if shaping.is_empty() {
        return;
    }
    section(ui, "Shape", |ui| {
        let body = state.body().map_or("", |body| body.name());
        let choices = [
            (
                Scope::ThisBody,
                "Save for this body",
                format!("Writes the sliders to the recipe for {body} only."),
            ),
            (
                Scope::AsItIs,
                "Save",
                format!(
                    "Writes the sliders to the recipe for all bodies. A value that {body} has of its own stays its own."
                ),
            ),
        ];
        for (scope, label, tip) in choices.into_iter().filter(|_| key.is_grown()) {
            let button = ui.add_enabled(
                state.has_moved_dials(key),
                Button::new(RichText::new(label).small()).small(),
            );
            if button
                .on_hover_text(tip)
                .on_disabled_hover_text("The sliders are as the recipe has them.")
                .clicked()
            {
                panel.send(Command::SaveRecipe(key.clone(), scope));
            }
        }
    });
    dials(ui, panel, key, shaping);
}
