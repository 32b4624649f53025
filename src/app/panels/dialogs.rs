//! The questions that the window asks. Each edits a copy of its dialog and sends that back.

use egui::{Align, Button, DragValue, Id, Layout, Modal, ScrollArea, TextEdit, Ui, Vec2, vec2};

use super::context::PanelContext;
use super::widgets::{field, note};
use super::{help, notes, rule};
use crate::app::command::Command;
use crate::app::dialog::{Dialog, Leaving, SheetKind, SheetRequest, Writing, typed_path};
use crate::app::theme;
use crate::formats::safe_stem;
use crate::render::sheet::{Moment, Motion};
use crate::review::Unsaved;

const BUTTON_SIZE: Vec2 = vec2(84.0, 26.0);

/// A list of unsaved work scrolls past this height, so that the buttons stay on the screen.
const LIST_HEIGHT: f32 = 280.0;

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
                Dialog::Write { writing, typed } => write(ui, panel, writing, typed),
                Dialog::ChangedOnDisk { writing, path } => {
                    let is_review = matches!(writing, Writing::Review { .. });
                    let what = if is_review { "review" } else { "recipe" };
                    ui.heading(format!("The {what} has changed on disk"));
                    ui.label(format!(
                        "{} is no longer as Muslin read it. Saving replaces what is there now.",
                        path.display()
                    ));
                    if buttons(ui, "Replace it", true) {
                        panel.send(Command::Write(writing.clone(), path.clone()));
                    }
                }
                Dialog::Unsaved(leaving) => unsaved(ui, panel, *leaving),
                Dialog::Recover { unsaved } => recover(ui, panel, unsaved),
                Dialog::Note(text) => {
                    let is_entered = notes::ask(ui, panel, text);
                    if is_confirmed(ui, "Pin it", !text.trim().is_empty(), is_entered) {
                        panel.send(Command::PinNote(text.clone()));
                    }
                }
                Dialog::NameLook(name) => name_look(ui, panel, name),
                Dialog::Rule => rule::show(ui, panel),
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

/// A dialog's last row, which is filled from the right.
fn button_row<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(6.0);
    let size = vec2(ui.available_width(), BUTTON_SIZE.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents).inner
}

/// Adds a button that closes the dialog, and returns whether it was pressed.
fn closing_button(ui: &mut Ui, button: Button, is_enabled: bool) -> bool {
    let is_pressed = ui.add_enabled(is_enabled, button.min_size(BUTTON_SIZE)).clicked();
    if is_pressed {
        ui.close();
    }
    is_pressed
}

/// The button that loses nothing. It holds the keyboard at first, so Enter and Space press it.
fn safe_button(ui: &mut Ui, label: &str) -> bool {
    let button = ui.add(Button::new(label).fill(theme::ACCENT).min_size(BUTTON_SIZE));
    if ui.memory(|memory| memory.focused().is_none()) {
        button.request_focus();
    }
    if button.clicked() {
        ui.close();
    }
    button.clicked()
}

fn cancel_button(ui: &mut Ui, label: &str) {
    if ui
        .add(Button::new(label).min_size(BUTTON_SIZE))
        .accessible_name("Close the dialog")
        .clicked()
    {
        ui.close();
    }
}

/// Cancel and the main button. Either closes the dialog; returns whether it was the main one.
fn buttons(ui: &mut Ui, main: &str, is_enabled: bool) -> bool {
    button_row(ui, |ui| {
        let is_chosen = closing_button(ui, Button::new(main).fill(theme::ACCENT), is_enabled);
        cancel_button(ui, "Cancel");
        is_chosen
    })
}

fn open(ui: &mut Ui, panel: &mut PanelContext, paths: &mut String) {
    ui.heading("Open by path");
    note(
        ui,
        "A review, a body, pieces, clips, recipes or a wardrobe's folder, one to a line. \
         Shift+Enter starts a new line.",
    );
    let is_entered = lines(ui, "Paths", paths);
    let listed: Vec<_> =
        paths.lines().filter(|line| !line.trim().is_empty()).map(typed_path).collect();
    if is_confirmed(ui, "Open", !listed.is_empty(), is_entered) {
        panel.send(Command::Open(listed));
    }
}

/// A box for a few lines of text, which takes the keyboard. Returns whether Enter was pressed in it.
pub(super) fn lines(ui: &mut Ui, name: &str, text: &mut String) -> bool {
    let new_line = egui::KeyboardShortcut::new(egui::Modifiers::SHIFT, egui::Key::Enter);
    let edit =
        TextEdit::multiline(text).return_key(new_line).desired_rows(4).desired_width(f32::INFINITY);
    let edit = ScrollArea::vertical()
        .max_height(LIST_HEIGHT)
        .show(ui, |ui| ui.add(edit).accessible_name(name))
        .inner;
    if ui.memory(|memory| memory.focused().is_none()) {
        edit.request_focus();
    }
    edit.has_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter) && !input.modifiers.shift)
}

/// As [`buttons`], where Enter can stand for the main one.
fn is_confirmed(ui: &mut Ui, main: &str, is_enabled: bool, is_entered: bool) -> bool {
    let is_confirmed = buttons(ui, main, is_enabled) || is_entered && is_enabled;
    if is_confirmed {
        ui.close();
    }
    is_confirmed
}

fn name_look(ui: &mut Ui, panel: &mut PanelContext, name: &mut String) {
    ui.heading("Save the outfit as a look");
    note(ui, "The build fits a look's pieces to each other, and checks them together.");
    let edit =
        field(ui, "Name", |ui| ui.text_edit_singleline(name).accessible_name("Name of the look"))
            .inner;
    let is_entered = edit.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        edit.request_focus();
    }
    let is_taken = panel
        .state
        .wardrobe()
        .is_some_and(|open| open.wardrobe.look(&safe_stem(name.trim())).is_ok());
    if is_taken {
        ui.colored_label(theme::WARNING, "There is a look of that name already.");
    }
    let main = if is_taken { "Replace" } else { "Save the look" };
    if is_confirmed(ui, main, !name.trim().is_empty(), is_entered && !is_taken) {
        panel.send(Command::SaveLook(name.clone()));
    }
}

fn write(ui: &mut Ui, panel: &mut PanelContext, writing: &mut Writing, typed: &mut String) {
    let extension_before = writing.extension();
    match writing {
        Writing::Review { .. } => {
            ui.heading("Save the review");
            note(
                ui,
                "It names the open files by paths from its own folder, and holds what is worn, \
                 the settings, the fits, the rule and the accepted spots.",
            );
        }
        Writing::Sheet(request) => sheet(ui, panel, request),
        Writing::Report { is_of_wardrobe } => {
            ui.heading("Export a report");
            note(
                ui,
                "One web page with the verdicts, pictures, sign-offs and notes, for someone who has no Muslin.",
            );
            if panel.state.wardrobe().is_some() && !panel.state.pieces().is_empty() {
                field(ui, "Of", |ui| {
                    ui.selectable_value(is_of_wardrobe, false, "This outfit");
                    ui.selectable_value(is_of_wardrobe, true, "The whole wardrobe");
                });
            }
        }
        Writing::Wardrobe => {
            ui.heading("New wardrobe");
            note(
                ui,
                "A folder that fits every piece to every body. The open files are copied into it, with their settings.",
            );
        }
        Writing::Outfit { masks } => {
            ui.heading("Export the dressed body");
            note(
                ui,
                "One GLB with the body, each piece as a mesh on the same skeleton, and the clips.",
            );
            ui.checkbox(masks, "Cut out the skin that the masks hide");
        }
        Writing::Piece(piece) => _ = ui.heading(format!("Save {} as GLB", piece.name())),
        Writing::Recipe(piece, _) => {
            ui.heading(format!("Save the recipe for {}", piece.name()));
            note(
                ui,
                "This recipe is built in, so it is saved as a file of your own. Open that file to use it again.",
            );
        }
    }
    if writing.extension() != extension_before {
        *typed = typed_path(typed).with_extension(writing.extension()).display().to_string();
    }
    let is_folder = *writing == Writing::Wardrobe;
    let edit = field(ui, if is_folder { "Folder" } else { "File" }, |ui| {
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
    let is_taken = path.exists() && !is_folder;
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
        let has_fit = state.shown().is_some_and(|shown| shown.before.is_some());
        for (kind, label, is_possible, needs) in [
            (SheetKind::Review, "This outfit", true, ""),
            (SheetKind::BeforeAndAfter, "Before and after", has_fit, "Fit a piece first."),
            (SheetKind::LineUp, "Line-up", state.cast().len() > 1, "Open another body first."),
            (SheetKind::Wardrobe, "Wardrobe", state.wardrobe().is_some(), "Open a wardrobe first."),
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
    field(ui, "Or a GIF", |ui| {
        ui.selectable_value(
            &mut request.kind,
            SheetKind::Animation(Motion::Turntable),
            "Turntable",
        );
        if state.body().is_some_and(|body| !body.clips().is_empty()) {
            ui.selectable_value(&mut request.kind, SheetKind::Animation(Motion::Clip), "The clip");
        }
    });
    field(ui, "Pose", |ui| {
        ui.selectable_value(&mut options.moment, Moment::Rest, "At rest");
        if state.sheet_moment() != Moment::Rest {
            ui.selectable_value(&mut options.moment, state.sheet_moment(), "This frame");
        }
        ui.selectable_value(&mut options.moment, Moment::Worst, "The worst frame");
    });
    if matches!(request.kind, SheetKind::Animation(_)) {
        field(ui, "", |ui| ui.checkbox(&mut options.marks, "With marks"));
        return;
    }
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

fn list_of_work(ui: &mut Ui, lines: &[String]) {
    ScrollArea::vertical().max_height(LIST_HEIGHT).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for line in lines {
            ui.label(line);
        }
    });
}

fn unsaved(ui: &mut Ui, panel: &mut PanelContext, leaving: Leaving) {
    let verb = if leaving == Leaving::ToQuit { "Quit" } else { "Open" };
    let unsaved = panel.state.unsaved();
    ui.heading("Some work is not saved");
    list_of_work(ui, &unsaved.iter().map(Unsaved::to_string).collect::<Vec<_>>());
    note(ui, "Saving the review keeps all of it. Your own meshes and recipes are not changed.");
    button_row(ui, |ui| {
        if safe_button(ui, "Save the review") {
            panel.send(Command::SaveAndLeave(leaving));
        }
        cancel_button(ui, "Cancel");
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if closing_button(ui, Button::new(format!("{verb} without saving")), true) {
                panel.send(Command::Leave(leaving));
            }
        });
    });
}

fn recover(ui: &mut Ui, panel: &mut PanelContext, unsaved: &[String]) {
    ui.heading("Muslin closed with work that was not saved");
    list_of_work(ui, unsaved);
    button_row(ui, |ui| {
        if safe_button(ui, "Recover it") {
            panel.send(Command::Recover { keeps: true });
        }
        cancel_button(ui, "Ask next time");
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if closing_button(ui, Button::new("Discard it"), true) {
                panel.send(Command::Recover { keeps: false });
            }
        });
    });
}
