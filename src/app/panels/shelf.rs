//! The middle of the left panel: the open files, what each is taken for, and their warnings.

use std::path::Path;

use egui::{Label, RichText, Ui, vec2};

use super::context::PanelContext;
use super::source::units;
use super::widgets::{
    choose, field, folding_section, listed, picker, quiet_button, text_on_leaving,
};
use crate::app::command::Command;
use crate::app::theme;
use crate::app::view::Side;
use crate::formats::file_name;
use crate::review::FileRole;
use crate::warning::Warning;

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
                    if document.body_file() == Some(path) {
                        body_settings(ui, panel, path, role);
                    }
                });
            }
        });
    }

    let Some(evaluated) = state.shown().map(|shown| &shown.evaluated) else { return };
    for failure in &evaluated.failures {
        let warning = Warning::from_error(crate::warning::WarningKind::LeftOff, &failure.error);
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
    let file = warning.file.as_ref().map(|file| file_name(Path::new(file)).to_string());
    let brief = Warning { file, ..warning.clone() };
    ui.label(RichText::new(brief.to_string()).small().color(colour))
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

/// How the body on show is read: what `--unit`, `--skin` and `--bone` say on the command line.
fn body_settings(ui: &mut Ui, panel: &mut PanelContext, path: &Path, role: FileRole) {
    let state = panel.state;
    let before = state.document().settings_of_body(path);
    let mut settings = before.clone();
    field(ui, "its unit", |ui| choose(ui, "Unit of the body", &mut settings.unit, units()));
    if role == FileRole::Dressed {
        let pattern = before.skin.as_deref().unwrap_or_default();
        let tip = "The meshes or materials that are skin, such as Body,Eye*";
        let typed =
            field(ui, "its skin", |ui| text_on_leaving(ui, "Skin meshes", pattern, "guessed", tip));
        if let Some(pattern) = typed.inner {
            settings.skin = Some(pattern.trim().to_owned()).filter(|pattern| !pattern.is_empty());
        }
    }
    if state.body().is_some_and(|body| body.humanoid().is_err()) || !before.bones.is_empty() {
        let pairs: Vec<String> =
            before.bones.iter().map(|(role, bone)| format!("{role}={bone}")).collect();
        let tip =
            "The humanoid's bones that are not found unaided, such as hips=b_01, left_hand=b_17";
        let typed = field(ui, "its bones", |ui| {
            text_on_leaving(ui, "Bones", &pairs.join(", "), "guessed", tip)
        });
        if let Some(typed) = typed.inner {
            settings.bones.clear();
            for pair in listed(&typed) {
                // A role with no bone is kept, so that the body's error names it.
                let (role, bone) = pair.split_once('=').unwrap_or((&pair, ""));
                settings.bones.insert(role.trim().to_owned(), bone.trim().to_owned());
            }
        }
    }
    if settings != before {
        panel.send(Command::SetBodySettings(path.to_owned(), settings));
    }
}
