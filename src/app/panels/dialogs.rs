//! The questions that the window asks. Each edits a copy of its dialog and sends that back.

use egui::{Align, Button, DragValue, Id, Layout, Modal, RichText, TextEdit, Ui, vec2};

use super::widgets::{field, note};
use super::{PanelContext, help};
use crate::app::command::Command;
use crate::app::state::{
    Dialog, Key, Leaving, Scope, SheetKind, SheetRequest, Writing, typed_path,
};
use crate::app::theme;
use crate::render::sheet::Moment;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let Some(before) = &panel.state.dialog else { return };
    let mut dialog = before.clone();
    let first_command = panel.commands.len();
    let frame = egui::Frame::popup(ui.style()).inner_margin(18).corner_radius(10);
    let modal = Modal::new(Id::unique(("dialog", std::mem::discriminant(before))))
        .frame(frame)
        .show(ui.ctx(), |ui| {
            ui.set_width(if dialog == Dialog::Help { 880.0 } else { 560.0 });
            ui.spacing_mut().item_spacing.y = 8.0;
            match &mut dialog {
                Dialog::OpenPath(paths) => open(ui, panel, paths),
                Dialog::Write(writing, path) => write(ui, panel, writing, path),
                Dialog::ChangedOnDisk(key, scope, path) => {
                    ui.heading("The recipe has changed on disk");
                    ui.label(format!(
                        "{} is no longer as Muslin read it. Saving replaces what is there now.",
                        path.display()
                    ));
                    if buttons(ui, "Replace it", true) {
                        panel.send(Command::Write(
                            Writing::Recipe(key.clone(), *scope),
                            path.clone(),
                        ));
                    }
                }
                Dialog::Unsaved(leaving) => unsaved(ui, panel, leaving),
                Dialog::Rule => rule(ui, panel),
                Dialog::Help => {
                    ui.heading("Keys and mouse");
                    help::show(ui);
                }
            }
        });
    // This goes first, so that a command which opens another dialog has the last word.
    if modal.should_close() {
        panel.commands.insert(first_command, Command::SetDialog(None));
    } else if dialog != *before {
        panel.commands.insert(first_command, Command::SetDialog(Some(dialog)));
    }
}

/// Cancel and the main button. Either closes the dialog; returns whether it was the main one.
fn buttons(ui: &mut Ui, main: &str, is_enabled: bool) -> bool {
    ui.add_space(6.0);
    let size = vec2(84.0, 26.0);
    let row = ui.allocate_ui_with_layout(
        vec2(ui.available_width(), size.y),
        Layout::right_to_left(Align::Center),
        |ui| {
            let is_chosen = ui
                .add_enabled(is_enabled, Button::new(main).fill(theme::ACCENT).min_size(size))
                .clicked();
            if ui
                .add(Button::new("Cancel").min_size(size))
                .accessible_name("Close the dialog")
                .clicked()
                || is_chosen
            {
                ui.close();
            }
            is_chosen
        },
    );
    row.inner
}

fn open(ui: &mut Ui, panel: &mut PanelContext, paths: &mut String) {
    ui.heading("Open by path");
    note(
        ui,
        "A body, pieces, clips, recipes or a wardrobe's folder, one to a line. Shift+Enter starts a new line.",
    );
    let new_line = egui::KeyboardShortcut::new(egui::Modifiers::SHIFT, egui::Key::Enter);
    let edit = ui
        .add(
            TextEdit::multiline(paths)
                .return_key(new_line)
                .desired_rows(4)
                .desired_width(f32::INFINITY),
        )
        .accessible_name("Paths");
    if ui.memory(|memory| memory.focused().is_none()) {
        edit.request_focus();
    }
    let listed: Vec<_> =
        paths.lines().filter(|line| !line.trim().is_empty()).map(typed_path).collect();
    let is_entered = edit.has_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter) && !input.modifiers.shift);
    if buttons(ui, "Open", !listed.is_empty()) || (is_entered && !listed.is_empty()) {
        panel.send(Command::SetDialog(None));
        panel.send(Command::Open(listed));
    }
}

fn write(ui: &mut Ui, panel: &mut PanelContext, writing: &mut Writing, typed: &mut String) {
    match writing {
        Writing::Sheet(request) => sheet(ui, panel, request),
        Writing::Outfit { masks } => {
            ui.heading("Export the dressed body");
            note(
                ui,
                "One GLB with the body, each piece as a mesh on the same skeleton, and the clips.",
            );
            ui.checkbox(masks, "Cut out the skin that the masks hide");
        }
        Writing::Piece(key) => _ = ui.heading(format!("Save {} as GLB", key.name())),
        Writing::Recipe(key, _) => {
            ui.heading(format!("Save the recipe for {}", key.name()));
            note(
                ui,
                "This recipe is built in, so it is saved as a file of your own. Open that file to use it again.",
            );
        }
    }
    let edit = field(ui, "File", |ui| {
        let edit = ui
            .add(TextEdit::singleline(typed).desired_width(ui.available_width() - 84.0))
            .accessible_name("File to write");
        if ui.button("Browse…").clicked() {
            panel.send(Command::Browse);
        }
        edit
    });
    let path = typed_path(typed);
    let reason = panel.state.why_not_write(writing, &path);
    let is_taken = path.exists();
    match &reason {
        Some(reason) => _ = ui.colored_label(theme::FAIL, reason),
        None if is_taken => {
            _ = ui.colored_label(theme::WARNING, "There is a file of that name already.")
        }
        None => {}
    }
    // Enter never replaces a file: that takes a click on a button that says so.
    let is_free = edit.inner.lost_focus() || ui.memory(|memory| memory.focused().is_none());
    let is_entered = is_free && ui.input(|input| input.key_pressed(egui::Key::Enter)) && !is_taken;
    if buttons(ui, if is_taken { "Replace" } else { "Write" }, reason.is_none())
        || (is_entered && reason.is_none())
    {
        panel.send(Command::Write(writing.clone(), path));
    }
}

fn sheet(ui: &mut Ui, panel: &PanelContext, request: &mut SheetRequest) {
    let state = panel.state;
    let options = &mut request.options;
    ui.heading("Export a review sheet");
    note(ui, "It is drawn as the viewport is now: textured or clay, masks on or off.");
    field(ui, "Sheet", |ui| {
        let has_fit = state.dressed.as_ref().is_some_and(|dressed| dressed.before.is_some());
        for (kind, label, is_possible, needs) in [
            (SheetKind::Review, "This outfit", true, ""),
            (SheetKind::BeforeAndAfter, "Before and after", has_fit, "Fit a piece first."),
            (SheetKind::LineUp, "Line-up", state.cast().len() > 1, "Open another body first."),
            (
                SheetKind::Wardrobe,
                "Wardrobe",
                state.library.stock.is_some(),
                "Open a wardrobe first.",
            ),
            (
                SheetKind::Heads,
                "Hair styles",
                state.body().is_some_and(|body| body.humanoid().is_ok()),
                "This body is no humanoid.",
            ),
        ] {
            if ui
                .add_enabled(is_possible, Button::selectable(request.kind == kind, label))
                .on_disabled_hover_text(needs)
                .clicked()
            {
                request.kind = kind;
            }
        }
    });
    field(ui, "Pose", |ui| {
        ui.selectable_value(&mut options.moment, Moment::Rest, "At rest");
        if state.moment() != Moment::Rest {
            ui.selectable_value(&mut options.moment, state.moment(), "This frame");
        }
        ui.selectable_value(&mut options.moment, Moment::Worst, "The worst frame");
    });
    field(ui, "Distances", |ui| {
        ui.add(TextEdit::singleline(&mut request.distances).desired_width(80.0))
            .accessible_name("Distances");
        ui.weak("m");
        ui.add_space(14.0);
        ui.add(DragValue::new(&mut options.close_ups).range(0..=24).suffix(" close-ups"))
            .accessible_name("Close-ups");
        ui.add_space(14.0);
        ui.checkbox(&mut options.marks, "With marks");
    });
}

fn unsaved(ui: &mut Ui, panel: &mut PanelContext, leaving: &Leaving) {
    let verb = if *leaving == Leaving::ToQuit { "Quit" } else { "Open" };
    ui.heading("Some changes are not saved");
    for key in panel.state.unsaved() {
        ui.horizontal(|ui| {
            ui.label(format!(
                "{}: {}",
                key.name(),
                if key.is_grown() { "its sliders" } else { "its new shape" }
            ));
            let can_save = key.is_grown() || panel.state.plan.worn.contains(key);
            let save = ui
                .add_enabled(can_save, Button::new("Save…"))
                .accessible_name(format!("Save {}", key.name()));
            if save.on_disabled_hover_text("Put it on again to save it.").clicked() {
                save_now(panel, key);
            }
        });
    }
    let is_safe = panel.state.unsaved().next().is_none();
    if is_safe {
        ui.label(RichText::new("Everything is saved now.").color(theme::PASS));
    }
    if buttons(ui, &format!("{verb}{}", if is_safe { "" } else { " without saving" }), true) {
        panel.send(Command::Leave(leaving.clone()));
    }
}

fn save_now(panel: &mut PanelContext, key: &Key) {
    if key.is_grown() {
        panel.send(Command::SaveRecipe(key.clone(), Scope::AsItIs));
    } else {
        panel.send(Command::Select(Some(key.clone())));
        panel.send(Command::Do(crate::app::actions::Action::SavePiece));
    }
}

fn rule(ui: &mut Ui, panel: &mut PanelContext) {
    let mut rule = panel.state.rule.clone();
    ui.heading("The rule");
    note(ui, "Lengths and areas are for a 1.8 m body, and are scaled to the one on show.");
    for (name, value, unit, most, meaning) in [
        (
            "Limit",
            &mut rule.limit_mm,
            " mm",
            50.0,
            "skin deeper than this through a piece is a fault",
        ),
        (
            "Area limit",
            &mut rule.area_limit_cm2,
            " cm²",
            1000.0,
            "more skin than this showing in one pose fails a piece",
        ),
    ] {
        field(ui, name, |ui| {
            ui.add_sized(
                [76.0, 22.0],
                DragValue::new(value)
                    .range(0.0..=most)
                    .speed(0.05)
                    .suffix(unit)
                    .update_while_editing(false),
            )
            .accessible_name(name);
            note(ui, meaning);
        });
    }
    for (name, patterns, meaning) in [
        ("Excused", &mut rule.excused_clips, "clips that fail nothing"),
        ("Exempt", &mut rule.exempt_bones, "bones never failed or hidden"),
    ] {
        field(ui, name, |ui| {
            let mut text = patterns.join(",");
            if ui
                .add(TextEdit::singleline(&mut text).desired_width(200.0))
                .accessible_name(name)
                .on_hover_text("Patterns with * and ?, separated by commas")
                .changed()
            {
                *patterns =
                    text.split(',').map(|pattern| pattern.trim_start().to_owned()).collect();
            }
            note(ui, meaning);
        });
    }
    ui.checkbox(&mut rule.masked, "Judge by the skin that the masks leave drawn");
    ui.checkbox(&mut rule.fail_layers, "Fail a piece when a lower one comes through it");
    if ui
        .allocate_ui_with_layout(
            vec2(ui.available_width(), 26.0),
            Layout::right_to_left(Align::Center),
            |ui| ui.button("Done"),
        )
        .inner
        .clicked()
    {
        ui.close();
    }
    if rule != panel.state.rule {
        panel.send(Command::SetRule(rule));
    }
}
