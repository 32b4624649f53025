//! The top of the left panel: the body, its look and what it wears.

use egui::{Align, Align2, Layout, Rect, RichText, Ui, UiBuilder};

use super::context::PanelContext;
use super::widgets::{
    choose, colour_of_standing, field, list_row, note, picker, quiet_button, section, swatch,
    text_in, thousands,
};
use crate::app::command::Command;
use crate::app::state::{Standing, State};
use crate::app::theme::{self, BODY_SIZE, ROW_HEIGHT, SMALL_SIZE};
use crate::outfit::{Look, Outfit, SurfaceId};
use crate::render::colours;
use crate::review::{BodyId, Evaluated, PieceId, Unsaved, WornKind};

/// One line of the Worn list.
struct Row<'a> {
    name: String,
    /// None for the skin.
    piece: Option<&'a PieceId>,
    /// None for a piece that could not be made.
    surface: Option<SurfaceId>,
    /// The triangles of each of its draws.
    draws: Vec<usize>,
    is_shown: bool,
}

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let document = state.document();
    let name = document.body.as_ref().map_or("none".to_owned(), BodyId::name);
    field(ui, "Body", |ui| {
        picker(ui, "Body", None, name, |ui| {
            for body in state.assets().bodies(document) {
                let is_chosen = document.body.as_ref() == Some(&body);
                if ui.selectable_label(is_chosen, body.name()).clicked() && !is_chosen {
                    panel.send(Command::ChooseBody(body));
                }
            }
        });
    });
    let heads = document.body.as_ref().map(|body| state.assets().heads(body)).unwrap_or_default();
    if !heads.is_empty() {
        let others = heads.into_iter().map(|head| (Some(head.clone()), head));
        let choices = std::iter::once((None, "its own".to_owned())).chain(others);
        let mut head = document.head.clone();
        if field(ui, "Head", |ui| choose(ui, "Head", &mut head, choices)).inner {
            panel.send(Command::ChooseHead(head));
        }
    }
    let is_humanoid = state.body().is_some_and(|body| body.humanoid().is_ok());
    if is_humanoid && !state.assets().looks().is_empty() {
        field(ui, "Look", |ui| looks(ui, panel));
    }
    if let Some(shown) = state.shown() {
        if let Some(mut level) = shown.evaluated.outfit.level() {
            let choices = shown.levels.iter().map(|&level| (level, format!("LOD {level}")));
            if field(ui, "Detail", |ui| choose(ui, "Detail", &mut level, choices)).inner {
                panel.send(Command::ChooseLevel(level));
            }
        }
        worn(ui, panel, &shown.evaluated);
    }
}

fn looks(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let clothes = state.pieces().iter().filter(|piece| piece.kind != WornKind::Hair);
    let clothes: Vec<&PieceId> = clothes.map(|piece| &piece.id).collect();
    // Hair can be changed without the look ceasing to be that look.
    let is_worn = |look: &&Look| {
        let names_all = clothes.iter().all(|piece| look.wears.contains(&piece.name()));
        let is_on =
            |piece: &PieceId| clothes.contains(&piece) || !look.wears.contains(&piece.name());
        names_all
            && state
                .assets()
                .resolve_look(look)
                .is_ok_and(|resolved| resolved.worn.iter().all(is_on))
    };
    let now = state.assets().looks().iter().find(is_worn).map(|look| look.name.as_str());
    picker(ui, "Look", None, now.map_or(RichText::new("none").weak(), RichText::new), |ui| {
        for look in state.assets().looks() {
            if ui.selectable_label(now == Some(&look.name), &look.name).clicked() {
                panel.send(Command::ChooseLook(Box::new(look.clone())));
            }
        }
    });
}

/// The triangles of each mesh of a surface, as it is drawn now.
fn draws_of(state: &State, outfit: &Outfit, surface: SurfaceId) -> Vec<usize> {
    let (drawn, meshes) = match surface {
        SurfaceId::Skin => (outfit.drawn_body(), outfit.body().meshes()),
        SurfaceId::Piece(index) => (outfit.drawn_piece(index), outfit.pieces()[index].meshes()),
    };
    if state.view.style.masks {
        drawn.triangles.iter().map(Vec::len).collect()
    } else {
        meshes.iter().map(|mesh| mesh.triangles.len()).collect()
    }
}

fn worn(ui: &mut Ui, panel: &mut PanelContext, evaluated: &Evaluated) {
    let state = panel.state;
    let mut rows = vec![Row {
        name: "skin".to_owned(),
        piece: None,
        surface: Some(SurfaceId::Skin),
        draws: draws_of(state, &evaluated.outfit, SurfaceId::Skin),
        is_shown: !state.view.hides_body,
    }];
    for (index, piece) in evaluated.pieces.iter().enumerate() {
        rows.push(Row {
            name: piece.name.clone(),
            piece: Some(&piece.id),
            surface: Some(SurfaceId::Piece(index)),
            draws: draws_of(state, &evaluated.outfit, SurfaceId::Piece(index)),
            is_shown: state.view.shows(&piece.id),
        });
    }
    for piece in evaluated.worn.iter().filter(|piece| evaluated.piece(piece).is_none()) {
        let name = piece.name();
        rows.push(Row {
            name,
            piece: Some(piece),
            surface: None,
            draws: Vec::new(),
            is_shown: false,
        });
    }

    let draws = rows.iter().filter(|row| row.is_shown).flat_map(|row| &row.draws);
    let draws: Vec<usize> = draws.copied().filter(|&triangles| triangles > 0).collect();
    let triangles = thousands(draws.iter().sum::<usize>());
    section(ui, "Worn", |ui| note(ui, format!("{triangles} triangles, {} draws", draws.len())));
    let unsaved = state.unsaved();
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for row in &rows {
            let is_unsaved = row.piece.is_some()
                && unsaved.iter().map(Unsaved::piece).any(|piece| piece == row.piece);
            worn_row(ui, panel, row, is_unsaved);
        }
    });
}

fn worn_row(ui: &mut Ui, panel: &mut PanelContext, row: &Row, is_unsaved: bool) {
    let state = panel.state;
    let name = &row.name;
    let is_selected = row.piece.is_some() && state.view.selected.as_ref() == row.piece;
    let (response, room) = list_row(ui, ROW_HEIGHT, is_selected, &format!("Select {name}"));
    let from_right = |from: f32, to: f32| {
        Rect::from_x_y_ranges(room.right() - from..=room.right() - to, room.y_range())
    };
    let label = if is_unsaved { format!("{name} *") } else { name.clone() };
    let ink = if row.is_shown { theme::TEXT } else { theme::FAINT_TEXT.gamma_multiply(0.6) };
    text_in(ui, from_right(room.width() - 16.0, 84.0), Align2::LEFT_CENTER, &label, BODY_SIZE, ink);
    if let Some(standing) = row.piece.map(|piece| state.standing(piece)) {
        let sign = match standing {
            Standing::Passes => "✔",
            Standing::NeedsLook => "👁",
            Standing::Fails => "✖",
            Standing::Unknown => "…",
            Standing::Unchecked => "⚠",
        };
        let colour = colour_of_standing(standing);
        text_in(ui, from_right(36.0, 18.0), Align2::CENTER_CENTER, sign, SMALL_SIZE, colour);
    }

    if let Some(surface) = row.surface {
        let colour = match surface {
            SurfaceId::Skin => colours::CLAY_SKIN,
            SurfaceId::Piece(index) => colours::of_piece(index),
        };
        swatch(ui, room, colour);
        let triangles = thousands(row.draws.iter().sum::<usize>());
        let column = from_right(82.0, 38.0);
        text_in(ui, column, Align2::RIGHT_CENTER, &triangles, SMALL_SIZE, theme::FAINT_TEXT);

        let corner = UiBuilder::new().max_rect(from_right(20.0, -5.0));
        let mut corner = ui.new_child(corner.layout(Layout::right_to_left(Align::Center)));
        corner.spacing_mut().button_padding.x = 3.0;
        let strength = if row.is_shown { 1.0 } else { 0.3 };
        let eye = RichText::new("👁").color(theme::FAINT_TEXT.gamma_multiply(strength));
        let verb = if row.is_shown { "Hide" } else { "Show" };
        if quiet_button(&mut corner, eye, &format!("{verb} {name}")).clicked() {
            panel.send(Command::ToggleHidden(surface));
        }
    }
    if response.on_hover_text(name).clicked() {
        panel.send(Command::Select(row.piece.cloned()));
    }
}
