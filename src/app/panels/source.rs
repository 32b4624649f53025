//! How a brought mesh's file is read: the settings that a wardrobe keeps beside a mesh.

use std::path::PathBuf;

use egui::Ui;

use super::context::PanelContext;
use super::widgets::{choose, field, folding_section, listed, switch, text_on_leaving};
use crate::app::command::Command;
use crate::app::dialog::typed_path;
use crate::formats::Unit;
use crate::outfit::Stuff;
use crate::review::{PieceId, WornPiece};

/// The choices of a picker for a file's unit.
pub(super) fn units() -> impl Iterator<Item = (Option<Unit>, String)> {
    let named = Unit::ALL.map(|unit| (Some(unit), unit.symbol().to_owned()));
    std::iter::once((None, "not stated".to_owned())).chain(named)
}

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    let before = state.document().settings_of(&piece.id);
    let stored = state.stored_settings(&piece.id);
    let mut settings = before.clone();
    folding_section(ui, "Source", false, |ui| {
        // A part of a dressed body is in that body's unit.
        if !matches!(piece.id, PieceId::Part { .. }) {
            let mut unit = piece.settings.unit;
            if field(ui, "unit", |ui| choose(ui, "Unit of the piece", &mut unit, units())).inner {
                settings.unit = unit;
            }
        }

        let mut stuff = piece.unfitted.wear.stuff;
        let stuffs = [
            (Stuff::Cloth, "cloth"),
            (Stuff::Plate, "plate"),
            (Stuff::Hair, "hair"),
            (Stuff::Held, "held"),
        ];
        let stuffs = stuffs.map(|(stuff, word)| (stuff, word.to_owned()));
        if field(ui, "stuff", |ui| choose(ui, "Stuff", &mut stuff, stuffs)).inner {
            settings.stuff = Some(stuff);
        }

        let word = piece.settings.skin.as_deref().unwrap_or_default();
        let tip = "The word in a material's name that marks skin which is part of the piece";
        let typed = field(ui, "own skin", |ui| text_on_leaving(ui, "Own skin", word, "skin", tip));
        if let Some(word) = typed.inner {
            settings.skin = Some(word.trim().to_owned()).filter(|word| !word.is_empty());
        }

        let bones = before.exempt_bones.join(", ");
        let tip = "Bones whose skin it never hides and is never failed for, such as hand_*, neck";
        let typed =
            field(ui, "exempt", |ui| text_on_leaving(ui, "Exempt bones", &bones, "none", tip));
        if let Some(bones) = typed.inner {
            settings.exempt_bones = listed(&bones);
        }

        let size = piece.settings.drawn_at.map(|size| size.map(|side| side.to_string()).join(", "));
        let tip = "The width, height and depth, in metres, of the slot that it was modelled round";
        let typed = field(ui, "drawn at", |ui| {
            text_on_leaving(ui, "Drawn at", &size.unwrap_or_default(), "its own size", tip)
        });
        if let Some(size) = typed.inner {
            let sides: Option<Vec<f32>> =
                listed(&size).iter().map(|side| side.parse().ok()).collect();
            let sides = sides.filter(|sides| sides.iter().all(|side| side.is_finite()));
            settings.drawn_at = sides.and_then(|sides| sides.try_into().ok());
        }

        let maps =
            piece.settings.wrinkle_maps.iter().flatten().map(|map| map.display().to_string());
        let maps = maps.collect::<Vec<_>>().join(", ");
        let tip = "Three normal maps, separated by commas: compression, and twist each way";
        let typed =
            field(ui, "wrinkles", |ui| text_on_leaving(ui, "Wrinkle maps", &maps, "made", tip));
        if let Some(maps) = typed.inner {
            let paths = listed(&maps).into_iter().map(|map| std::path::absolute(typed_path(&map)));
            let paths: Vec<PathBuf> = paths.flatten().collect();
            settings.wrinkle_maps = paths.try_into().ok();
        }

        let tip = "Draws Muslin's wrinkles on it. Off, it is drawn as its artist made it.";
        let has_wrinkles = stored
            .wrinkles
            .unwrap_or(before.wrinkles.map_or(piece.unfitted.wear.wrinkles, |set| !set));
        field(ui, "", |ui| switch(ui, "Add wrinkles", tip, &mut settings.wrinkles, has_wrinkles));

        let tip = "It can be seen through, so it hides nothing.";
        let is_sheer =
            stored.sheer.unwrap_or(before.sheer.map_or(piece.unfitted.wear.sheer, |set| !set));
        field(ui, "", |ui| switch(ui, "Sheer", tip, &mut settings.sheer, is_sheer));
    });
    if settings != before {
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
}
