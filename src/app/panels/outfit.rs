//! The top of the left panel: the body, its look and what it wears.

use egui::{Align, Align2, Layout, Rect, RichText, Ui, UiBuilder};

use super::widgets::{
    field, list_row, note, picker, quiet_button, section, swatch, text_in, thousands,
};
use super::{PanelContext, results};
use crate::app::command::Command;
use crate::app::state::{BodyKey, Dressed, Key};
use crate::app::theme::{self, BODY_SIZE, ROW_HEIGHT, SMALL_SIZE};
use crate::outfit::Look;
use crate::render::colours;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let name = state.plan.body.as_ref().map_or("none".to_owned(), BodyKey::name);
    field(ui, "Body", |ui| {
        picker(ui, "Body", None, name, |ui| {
            for body in state.library.bodies() {
                let is_chosen = state.plan.body.as_ref() == Some(&body);
                if ui.selectable_label(is_chosen, body.name()).clicked() && !is_chosen {
                    panel.send(Command::ChooseBody(body));
                }
            }
        });
    });
    let heads = state.plan.body.as_ref().map(|body| state.library.heads(body)).unwrap_or_default();
    if !heads.is_empty() {
        const OWN: &str = "its own";
        field(ui, "Head", |ui| {
            picker(ui, "Head", None, state.plan.head.as_deref().unwrap_or(OWN), |ui| {
                for head in std::iter::once(None).chain(heads.into_iter().map(Some)) {
                    if ui
                        .selectable_label(state.plan.head == head, head.as_deref().unwrap_or(OWN))
                        .clicked()
                    {
                        panel.send(Command::ChooseHead(head));
                    }
                }
            });
        });
    }
    if state.body().is_some_and(|body| body.humanoid().is_ok()) && !state.library.looks().is_empty()
    {
        field(ui, "Look", |ui| looks(ui, panel));
    }
    if let Some(dressed) = &state.dressed {
        worn(ui, panel, dressed);
    }
}

fn looks(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let worn: Vec<String> =
        state.plan.worn.iter().filter(|key| key.can_be_fitted()).map(Key::name).collect();
    let is_worn = |look: &&Look| {
        look.wears.iter().filter(|name| state.library.named(name).is_some()).count() == worn.len()
            && worn.iter().all(|name| look.wears.contains(name))
    };
    let now = state
        .library
        .looks()
        .iter()
        .filter(|look| look.wears.len() >= worn.len())
        .find(is_worn)
        .map(|look| look.name.as_str());
    picker(ui, "Look", None, now.map_or(RichText::new("none").weak(), RichText::new), |ui| {
        for look in state.library.looks() {
            if ui.selectable_label(now == Some(&look.name), &look.name).clicked() {
                panel.send(Command::ChooseLook(Box::new(look.clone())));
            }
        }
    });
}

fn worn(ui: &mut Ui, panel: &mut PanelContext, dressed: &Dressed) {
    let state = panel.state;
    let outfit = &dressed.outfit;
    let drawn = |piece: Option<usize>| -> Vec<usize> {
        if state.view.style.masks {
            let drawn = piece.map_or(outfit.drawn_body(), |index| outfit.drawn_piece(index));
            return drawn.triangles.iter().map(Vec::len).collect();
        }
        let meshes = piece.map_or(outfit.body().meshes(), |index| outfit.pieces()[index].meshes());
        meshes.iter().map(|mesh| mesh.triangles.len()).collect()
    };
    let parts = || std::iter::once(None).chain((0..outfit.pieces().len()).map(Some));
    let key_of = |piece: Option<usize>| piece.map(|index| &dressed.plan.worn[index]);
    let shown: Vec<usize> = parts()
        .filter(|&part| state.view.shows(key_of(part)))
        .flat_map(drawn)
        .filter(|&count| count > 0)
        .collect();
    let totals =
        format!("{} triangles, {} draws", thousands(shown.iter().sum::<usize>()), shown.len());
    section(ui, "Worn", |ui| note(ui, totals));

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for part in parts() {
            let name = part.map_or("skin", |index| &outfit.pieces()[index].name);
            worn_row(ui, panel, (part, key_of(part)), name, drawn(part).iter().sum());
        }
    });
}

fn worn_row(
    ui: &mut Ui,
    panel: &mut PanelContext,
    (index, key): (Option<usize>, Option<&Key>),
    name: &str,
    triangles: usize,
) {
    let state = panel.state;
    let is_shown = state.view.shows(key);
    let is_selected = key.is_some() && state.view.selected.as_ref() == key;
    let (response, row) = list_row(ui, ROW_HEIGHT, is_selected, &format!("Select {name}"));
    swatch(ui, row, index.map_or(colours::CLAY_SKIN, colours::of_piece));
    let (mark, colour) = key.map_or(("", theme::TEXT), |_| results::standing(state, name).sign());
    let label = if key.is_some_and(|key| state.is_unsaved(key)) {
        format!("{name} *")
    } else {
        name.to_owned()
    };
    let from_right = |from: f32, to: f32| {
        Rect::from_x_y_ranges(row.right() - from..=row.right() - to, row.y_range())
    };
    let ink = if is_shown { theme::TEXT } else { theme::FAINT_TEXT.gamma_multiply(0.6) };
    text_in(ui, from_right(row.width() - 16.0, 84.0), Align2::LEFT_CENTER, &label, BODY_SIZE, ink);
    text_in(
        ui,
        from_right(82.0, 38.0),
        Align2::RIGHT_CENTER,
        &thousands(triangles),
        SMALL_SIZE,
        theme::FAINT_TEXT,
    );
    text_in(ui, from_right(36.0, 18.0), Align2::CENTER_CENTER, mark, SMALL_SIZE, colour);

    let mut corner = ui.new_child(
        UiBuilder::new()
            .max_rect(from_right(20.0, -5.0))
            .layout(Layout::right_to_left(Align::Center)),
    );
    corner.spacing_mut().button_padding.x = 3.0;
    let eye = RichText::new("👁").color(theme::FAINT_TEXT.gamma_multiply(if is_shown {
        1.0
    } else {
        0.3
    }));
    if quiet_button(&mut corner, eye, &format!("{} {name}", if is_shown { "Hide" } else { "Show" }))
        .clicked()
    {
        panel.send(Command::ToggleHidden(key.cloned()));
    }
    if response.on_hover_text(name).clicked() {
        panel.send(Command::Select(key.cloned()));
    }
}
