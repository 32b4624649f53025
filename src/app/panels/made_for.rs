//! Bringing a piece that was made for another body onto this one.

use std::collections::BTreeSet;
use std::path::Path;

use egui::Ui;

use super::context::PanelContext;
use super::widgets::{field, picker, switch};
use crate::app::command::Command;
use crate::formats::file_name;
use crate::review::{PieceId, WornPiece};

const THIS_BODY: &str = "this body";

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    // A part of a dressed body was made for that body.
    if matches!(piece.id, PieceId::Part { .. }) {
        return;
    }
    let state = panel.state;
    let document = state.document();
    let before = document.settings_of(&piece.id);
    let mut settings = before.clone();
    let now = piece.settings.from.as_deref();
    let open = document.files.iter().filter(|(_, role)| role.is_body()).map(|(file, _)| &**file);
    let stored = state.assets().wardrobe.iter().flat_map(|open| open.wardrobe.bodies());
    let bodies: BTreeSet<&Path> = open.chain(stored.map(|body| body.path())).chain(now).collect();
    let name_of =
        |file: Option<&Path>| file.map_or(THIS_BODY.into(), |file| file_name(file).to_string());
    field(ui, "made for", |ui| {
        picker(ui, "Made for", Some(120.0), name_of(now), |ui| {
            let others = bodies.into_iter().filter(|&file| Some(file) != document.body_file());
            for file in std::iter::once(None).chain(others.map(Some)) {
                if ui.selectable_label(file == now, name_of(file)).clicked() {
                    settings.from = file.map(Path::to_owned);
                }
            }
            if ui.button("Another file…").clicked() {
                panel.send(Command::BrowseForOldBody);
            }
        });
        let tip =
            "Draws in cloth that floats off the skin, as that of a garment for a larger body does.";
        let is_stored = state.stored_settings(&piece.id).take_in == Some(true);
        switch(ui, "Take in", tip, &mut settings.take_in, is_stored);
    });
    if settings != before {
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
}
