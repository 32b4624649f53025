//! The middle of the left panel: the open files, what each is taken for, and their warnings.

use std::path::Path;

use egui::{Label, RichText, TextEdit, Ui, vec2};

use super::PanelContext;
use super::widgets::{field, folding_section, picker, quiet_button};
use crate::app::command::Command;
use crate::app::state::Use;
use crate::app::theme;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    if !state.library.files.is_empty() {
        folding_section(ui, "Files", true, |ui| {
            for (path, loose) in &state.library.files {
                ui.push_id(path, |ui| file(ui, panel, path, loose.role));
                if loose.role == Use::Dressed {
                    skin_pattern(ui, panel, path, &loose.skin);
                }
            }
        });
    }
    let of_files = state.dressed.iter().flat_map(|dressed| &dressed.warnings);
    let mut warnings: Vec<&String> = of_files
        .chain(state.inspection.review.iter().flat_map(|review| &review.report.warnings))
        .collect();
    warnings.sort();
    warnings.dedup();
    if !warnings.is_empty() {
        folding_section(ui, &format!("Warnings ({})", warnings.len()), warnings.len() <= 2, |ui| {
            for warning in warnings {
                ui.label(RichText::new(without_folder(warning)).small().color(theme::WARNING))
                    .on_hover_text(warning);
            }
        });
    }
}

/// A message that starts with a path, with only the file's name kept.
fn without_folder(message: &str) -> &str {
    let path = message.split_once(": ").map_or("", |parts| parts.0);
    &message[path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)..]
}

fn file(ui: &mut Ui, panel: &mut PanelContext, path: &Path, role: Use) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let word = Use::ALL.iter().find(|known| known.0 == role).map_or("", |known| known.1);
    ui.horizontal(|ui| {
        picker(ui, &format!("Use of {name}"), Some(84.0), word, |ui| {
            for (choice, word) in Use::ALL {
                if ui.selectable_label(choice == role, word).clicked() && choice != role {
                    panel.send(Command::OpenAs(path.to_owned(), choice));
                }
            }
        });
        ui.spacing_mut().button_padding.x = 4.0;
        let room = vec2(ui.available_width() - 24.0, theme::ROW_HEIGHT - 1.0);
        ui.allocate_ui_with_layout(room, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(room.x);
            ui.add(
                Label::new(RichText::new(&*name).small())
                    .truncate()
                    .show_tooltip_when_elided(false),
            )
            .on_hover_text(path.display().to_string());
        });
        if quiet_button(ui, "×", &format!("Close {name}")).clicked() {
            panel.send(Command::Close(path.to_owned()));
        }
    });
}

fn skin_pattern(ui: &mut Ui, panel: &mut PanelContext, path: &Path, pattern: &str) {
    let id = ui.make_persistent_id(("skin", path));
    let mut typed =
        ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| pattern.to_owned());
    let edit = TextEdit::singleline(&mut typed).hint_text("guessed").desired_width(f32::INFINITY);
    let response = field(ui, "its skin", |ui| ui.add(edit)).inner.accessible_name("Skin meshes");
    let response =
        response.on_hover_text("The meshes or materials that are skin, such as Body,Eye*");
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    } else {
        ui.data_mut(|data| data.remove::<String>(id));
        if response.lost_focus() && typed != pattern {
            panel.send(Command::SetSkin(path.to_owned(), typed));
        }
    }
}
