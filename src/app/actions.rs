//! The one list of things to do. The menus, the keys and the help are all made from it.

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use super::tools::Tool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Open,
    OpenWardrobe,
    OpenPath,
    OpenDemo,
    Reload,
    Save,
    SaveAs,
    SavePiece,
    ExportSheet,
    ExportReport,
    ExportOutfit,
    Quit,
    Undo,
    Redo,
    FitAsDrawn,
    FitPiece,
    FitAll,
    TakeOff,
    Cancel,
    EditRule,
    Use(Tool),
    BrushSize(i32),
    Accept,
    Note,
    NewWardrobe,
    AddToWardrobe,
    SaveLook,
    /// Opens the next cell of the grid, or the previous.
    Cell(isize),
    ApproveAndNext,
    Overview,
    Grid,
    Build,
    BuildBody,
    Frame,
    Look(Toward),
    Orthographic,
    Clay,
    LoudSkin,
    XRay,
    Wireframe,
    Marks,
    Masks,
    Wrinkles,
    Channels,

    Hide,
    Solo,
    ShowAll,
    Before,
    SideBySide,
    Heat,
    Strain,
    Specks,
    Play,
    Step(isize),
    ToStart,
    ToEnd,
    Loop,
    Clip(isize),
    Spot(isize),
    Help,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Toward {
    Front,
    Back,
    Right,
    Left,
    Top,
    Bottom,
}

pub(super) struct Entry {
    pub action: Action,
    pub label: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
}

/// A title, and groups of entries with a line between them.
pub(super) type Menu = (&'static str, &'static [&'static [Entry]]);

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const fn unbound(action: Action, label: &'static str) -> Entry {
    Entry { action, label, shortcut: None }
}

const fn chord(action: Action, label: &'static str, modifiers: Modifiers, key: Key) -> Entry {
    Entry { action, label, shortcut: Some(KeyboardShortcut::new(modifiers, key)) }
}

const fn key(action: Action, label: &'static str, key: Key) -> Entry {
    chord(action, label, Modifiers::NONE, key)
}

pub(super) const MENUS: &[Menu] = {
    use Action::*;
    &[
        (
            "File",
            &[
                &[
                    chord(Open, "Open files…", CTRL, Key::O),
                    chord(OpenWardrobe, "Open a wardrobe…", CTRL_SHIFT, Key::O),
                    chord(OpenPath, "Open by path…", CTRL, Key::L),
                    unbound(OpenDemo, "Open the demo"),
                    key(Reload, "Reload", Key::F5),
                ],
                &[
                    chord(Save, "Save the review", CTRL, Key::S),
                    chord(SaveAs, "Save the review as…", CTRL_SHIFT, Key::S),
                ],
                &[
                    chord(SavePiece, "Save the piece as GLB…", CTRL, Key::G),
                    chord(ExportSheet, "Export a review sheet…", CTRL, Key::E),
                    chord(ExportReport, "Export a report…", CTRL, Key::R),
                    chord(ExportOutfit, "Export the dressed body…", CTRL_SHIFT, Key::E),
                ],
                &[chord(Quit, "Quit", CTRL, Key::Q)],
            ],
        ),
        (
            "Edit",
            &[
                &[chord(Undo, "Undo", CTRL, Key::Z), chord(Redo, "Redo", CTRL_SHIFT, Key::Z)],
                &[
                    unbound(FitAsDrawn, "Fit as the game draws it"),
                    chord(FitPiece, "Fit the piece", CTRL, Key::F),
                    chord(FitAll, "Fit everything worn", CTRL_SHIFT, Key::F),
                    key(TakeOff, "Take the piece off", Key::Delete),
                    key(Cancel, "Cancel", Key::Escape),
                ],
                &[unbound(EditRule, "The rule…")],
            ],
        ),
        (
            "Tools",
            &[
                &[
                    key(Use(Tool::Shape), "Shape", Key::S),
                    key(Use(Tool::Brush), "Brush", Key::D),
                    key(Use(Tool::Place), "Place", Key::T),
                    key(Use(Tool::Pose), "Pose", Key::P),
                ],
                &[
                    key(BrushSize(-1), "Smaller brush", Key::OpenBracket),
                    key(BrushSize(1), "Larger brush", Key::CloseBracket),
                ],
            ],
        ),
        (
            "View",
            &[
                &[
                    key(Frame, "Frame the selection", Key::F),
                    key(Look(Toward::Front), "Front", Key::Num1),
                    chord(Look(Toward::Back), "Back", CTRL, Key::Num1),
                    key(Look(Toward::Right), "Side", Key::Num3),
                    chord(Look(Toward::Left), "Other side", CTRL, Key::Num3),
                    key(Look(Toward::Top), "Top", Key::Num7),
                    chord(Look(Toward::Bottom), "Bottom", CTRL, Key::Num7),
                    key(Orthographic, "Orthographic", Key::Num5),
                ],
                &[
                    key(Clay, "Clay", Key::C),
                    key(LoudSkin, "Loud skin", Key::L),
                    chord(XRay, "X-ray", Modifiers::ALT, Key::Z),
                    chord(Wireframe, "Wireframe", Modifiers::SHIFT, Key::Z),
                    key(Marks, "Marks", Key::M),
                    key(Masks, "Masks", Key::K),
                    key(Wrinkles, "Wrinkles", Key::W),
                    chord(Channels, "Wrinkle channels", Modifiers::SHIFT, Key::W),
                ],
                &[
                    key(Hide, "Hide the piece", Key::H),
                    key(Solo, "Solo the piece", Key::Slash),
                    chord(ShowAll, "Show everything", Modifiers::ALT, Key::H),
                ],
                &[
                    key(Before, "Before the fit", Key::B),
                    chord(SideBySide, "Side by side", Modifiers::SHIFT, Key::B),
                    key(Heat, "Movement", Key::V),
                    chord(Strain, "Strain", Modifiers::SHIFT, Key::V),
                    chord(Specks, "List the specks", Modifiers::SHIFT, Key::M),
                    key(Overview, "All clips", Key::O),
                ],
            ],
        ),
        (
            "Go",
            &[
                &[
                    key(Play, "Play or pause", Key::Space),
                    key(Step(-1), "Previous frame", Key::ArrowLeft),
                    key(Step(1), "Next frame", Key::ArrowRight),
                    key(ToStart, "First frame", Key::Home),
                    key(ToEnd, "Last frame", Key::End),
                    unbound(Loop, "Loop"),
                ],
                &[
                    key(Clip(-1), "Previous clip", Key::PageUp),
                    key(Clip(1), "Next clip", Key::PageDown),
                ],
                &[
                    key(Spot(-1), "Previous spot", Key::ArrowUp),
                    key(Spot(1), "Next spot", Key::ArrowDown),
                ],
            ],
        ),
        ("Review", &[&[key(Accept, "Accept the spot", Key::A), key(Note, "Pin a note…", Key::N)]]),
        (
            "Wardrobe",
            &[
                &[
                    unbound(NewWardrobe, "New wardrobe…"),
                    unbound(AddToWardrobe, "Add the open files"),
                    unbound(SaveLook, "Save the outfit as a look…"),
                ],
                &[
                    key(Grid, "Wardrobe grid", Key::G),
                    chord(Build, "Build", CTRL, Key::B),
                    chord(BuildBody, "Build this body", CTRL_SHIFT, Key::B),
                ],
                &[
                    key(Cell(-1), "Previous cell", Key::Comma),
                    key(Cell(1), "Next cell", Key::Period),
                    key(ApproveAndNext, "Approve and go on", Key::Y),
                ],
            ],
        ),
        ("Help", &[&[key(Help, "Keys and mouse", Key::Questionmark)]]),
    ]
};

/// What the mouse does, for the help.
pub(super) const MOUSE: [(&str, &str); 7] = [
    ("Orbit", "Left or middle drag"),
    ("Pan", "Right or Shift drag"),
    ("Zoom", "Wheel"),
    ("Focus on a point", "Double-click"),
    ("Depth and weights", "Click"),
    ("Brush; its opposite", "Drag the piece; with Ctrl"),
    ("Scrub", "Drag the timeline"),
];

fn entries() -> impl Iterator<Item = &'static Entry> {
    MENUS.iter().flat_map(|menu| menu.1).copied().flatten()
}

impl Action {
    pub fn entry(self) -> &'static Entry {
        entries().find(|entry| entry.action == self).expect("every action is in a menu")
    }
}

impl Entry {
    pub fn keys(&self, context: &egui::Context) -> String {
        match self.shortcut {
            Some(shortcut) if is_symbol(shortcut.logical_key) => {
                shortcut.logical_key.symbol_or_name().to_owned()
            }
            Some(shortcut) => context.format_shortcut(&shortcut),
            None => String::new(),
        }
    }
}

/// Whether a key takes Shift to type on some keyboards and not on others.
fn is_symbol(key: Key) -> bool {
    matches!(
        key,
        Key::Questionmark
            | Key::Slash
            | Key::OpenBracket
            | Key::CloseBracket
            | Key::Comma
            | Key::Period
    )
}

/// Takes this frame's key presses that are shortcuts out of the input.
pub(super) fn pressed(context: &egui::Context) -> Vec<Action> {
    if context.text_edit_focused() || egui::Popup::is_any_open(context) {
        return Vec::new();
    }
    // A control reached with Tab keeps the keys that work it.
    let has_focus = context.egui_wants_keyboard_input();
    let is_controls = |key| {
        has_focus
            && matches!(
                key,
                Key::Space | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown
            )
    };
    let mut actions = Vec::new();
    context.input_mut(|input| {
        input.events.retain(|event| {
            let &Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
            let held = Modifiers { shift: modifiers.shift && !is_symbol(key), ..modifiers };
            let is_it = |shortcut: KeyboardShortcut| {
                shortcut.logical_key == key && held.matches_exact(shortcut.modifiers)
            };
            let found =
                entries().find(|entry| entry.shortcut.is_some_and(is_it) && !is_controls(key));
            actions.extend(found.map(|entry| entry.action));
            found.is_none()
        });
    });
    actions
}
