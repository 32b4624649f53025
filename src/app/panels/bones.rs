//! A file's bone map: which bone is taken for each part of a humanoid, and a picker to correct it.

use std::path::Path;

use egui::{CollapsingHeader, RichText, Ui};

use super::widgets::{field, note, picker};
use crate::app::state::State;
use crate::formats::file_name;
use crate::outfit::Model;
use crate::rig::{BoneMap, all_roles};

const NOT_FOUND: &str = "none";
const AS_FOUND: &str = "as found";

/// Shows the map of the file at `path`, folded at first. `chosen` holds the user's corrections.
pub(super) fn show(ui: &mut Ui, state: &State, path: &Path, chosen: &mut BoneMap) {
    let Ok(model) = state.assets().model(path) else { return };
    let title = match chosen.len() {
        0 => "bones".to_owned(),
        count => format!("bones ({count} corrected)"),
    };
    let header = CollapsingHeader::new(RichText::new(title).small().weak()).id_salt("bones");
    let shown = header.show_unindented(ui, |ui| {
        note(ui, "Clips and pieces of other rigs are bound by these.");
        let found = found_in(state, path, model, chosen);
        for role in all_roles() {
            role_row(ui, model, &role, &found, chosen);
        }
    });
    shown.header_response.accessible_name(format!("Bones of {}", file_name(path)));
}

/// The map that is in force for a file.
fn found_in(state: &State, path: &Path, model: &Model, chosen: &BoneMap) -> BoneMap {
    if let Some(body) = state.body().filter(|body| body.model().path.as_deref() == Some(path)) {
        return body.bone_map();
    }
    // The first clip is enough to tell how the rig stands, and the meshes play no part.
    let clips = model.clips.iter().take(1).cloned().collect();
    let mut rig = Model { skeleton: model.skeleton.clone(), clips, ..Model::default() };
    rig.set_bone_map(chosen).map(|()| rig.bone_map()).unwrap_or_default()
}

fn role_row(ui: &mut Ui, model: &Model, role: &str, found: &BoneMap, chosen: &mut BoneMap) {
    let label = role.replace('_', " ");
    let shown = match chosen.get(role) {
        Some(bone) => RichText::new(bone).strong(),
        None => RichText::new(found.get(role).map_or(NOT_FOUND, String::as_str)),
    };
    let bones = model.skeleton.bones();
    let has_joints = bones.iter().any(|bone| bone.is_joint);
    field(ui, &label.replace("left ", "L ").replace("right ", "R "), |ui| {
        picker(ui, &format!("Bone for {label}"), None, shown, |ui| {
            if ui.selectable_label(!chosen.contains_key(role), AS_FOUND).clicked() {
                chosen.remove(role);
            }
            for bone in bones.iter().filter(|bone| bone.is_joint || !has_joints) {
                if ui.selectable_label(chosen.get(role) == Some(&bone.name), &bone.name).clicked() {
                    chosen.insert(role.to_owned(), bone.name.clone());
                }
            }
        });
    });
}
