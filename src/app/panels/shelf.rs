//! The middle of the left panel: the open files, what each is taken for, and their warnings.

use std::path::Path;

use egui::{Label, RichText, Ui, vec2};

use super::bones;
use super::context::PanelContext;
use super::source::units;
use super::widgets::{choose, field, folding_section, note, picker, quiet_button, text_on_leaving};
use crate::app::command::Command;
use crate::app::theme;
use crate::app::view::Side;
use crate::assemble::BodySettings;
use crate::formats::{file_name, stem};
use crate::review::FileRole;
use crate::warning::{Warning, WarningKind};

/// More warnings than this start folded, so that the slots stay in sight.
const FEW_WARNINGS: usize = 2;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let document = state.document();
    if !document.files.is_empty() {
        folding_section(ui, "Files", true, |ui| {
            for (path, &role) in &document.files {
                ui.push_id(path, |ui| {
                    file(ui, panel, path, role);
                    file_settings(ui, panel, path, role);
                });
            }
        });
    }

    let Some(evaluated) = state.shown().map(|shown| &shown.evaluated) else { return };
    for failure in &evaluated.failures {
        let warning = Warning::from_error(WarningKind::LeftOff, &failure.error);
        brief_warning(ui, &warning, theme::FAIL);
    }
    let of_check = state
        .inspector(Side::After)
        .current()
        .into_iter()
        .flat_map(|results| &results.report.warning_details);
    let mut warnings: Vec<&Warning> = Vec::new();
    for warning in evaluated.warnings.iter().chain(of_check) {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    if !warnings.is_empty() {
        let title = format!("Warnings ({})", warnings.len());
        folding_section(ui, &title, warnings.len() <= FEW_WARNINGS, |ui| {
            for warning in warnings {
                brief_warning(ui, warning, theme::WARNING);
            }
        });
    }
}

/// Shows a warning with only its file's name, and the whole path under the pointer.
fn brief_warning(ui: &mut Ui, warning: &Warning, colour: egui::Color32) {
    ui.label(RichText::new(warning.briefly()).small().color(colour))
        .on_hover_text(warning.to_string());
}

fn file(ui: &mut Ui, panel: &mut PanelContext, path: &Path, role: FileRole) {
    let name = file_name(path);
    ui.horizontal(|ui| {
        picker(ui, &format!("Use of {name}"), Some(84.0), role.word(), |ui| {
            for choice in FileRole::ALL {
                if ui.selectable_label(choice == role, choice.word()).clicked() && choice != role {
                    panel.send(Command::SetRole(path.to_owned(), choice));
                }
            }
        });
        ui.spacing_mut().button_padding.x = 4.0;
        let room = vec2(ui.available_width() - 24.0, theme::ROW_HEIGHT - 1.0);
        ui.allocate_ui_with_layout(room, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(room.x);
            let label = Label::new(RichText::new(&*name).small()).truncate();
            ui.add(label.show_tooltip_when_elided(false)).on_hover_text(path.display().to_string());
        });
        if quiet_button(ui, "×", &format!("Close {name}")).clicked() {
            panel.send(Command::Close(path.to_owned()));
        }
    });
}

/// How a file is read: what `--unit`, `--skin` and `--bone` say on the command line.
fn file_settings(ui: &mut Ui, panel: &mut PanelContext, path: &Path, role: FileRole) {
    let state = panel.state;
    let before = state.document().settings_of_body(path);
    let mut settings = before.clone();
    let is_body = state.document().body_file() == Some(path);
    if is_body {
        body_settings(ui, &mut settings, role);
    } else if role == FileRole::Clips {
        let sources = state.body().map(|body| body.clip_sources()).unwrap_or_default();
        if let Some(source) = sources.iter().find(|source| source.name == stem(path)) {
            note(ui, source.binding.words());
        }
    }
    // A piece that binds by name needs no map, and a row for each would crowd the list.
    let is_rebound = |warning: &Warning| {
        warning.kind == WarningKind::RigDiffers || warning.kind == WarningKind::NotRigged
    };
    let warnings = state.shown().into_iter().flat_map(|shown| &shown.evaluated.warnings);
    let mut own_warnings =
        warnings.filter(|warning| warning.file.as_deref().map(Path::new) == Some(path));
    if is_body
        || role == FileRole::Clips
        || !settings.bones.is_empty()
        || own_warnings.any(is_rebound)
    {
        bones::show(ui, state, path, &mut settings.bones);
    }
    if settings != before {
        panel.send(Command::SetBodySettings(path.to_owned(), settings));
    }
}

fn body_settings(ui: &mut Ui, settings: &mut BodySettings, role: FileRole) {
    field(ui, "its unit", |ui| choose(ui, "Unit of the body", &mut settings.unit, units()));
    if role == FileRole::Dressed {
        let pattern = settings.skin.as_deref().unwrap_or_default();
        let tip = "The meshes or materials that are skin, such as Body,Eye*";
        let typed =
            field(ui, "its skin", |ui| text_on_leaving(ui, "Skin meshes", pattern, "guessed", tip));
        if let Some(pattern) = typed.inner {
            settings.skin = Some(pattern.trim().to_owned()).filter(|pattern| !pattern.is_empty());
        }
    }
}
