//! What a panel can ask of the state.

use std::path::PathBuf;

use glam::{Vec2, Vec3, Vec4};

use super::actions::Action;
use super::state::{BodyKey, Dialog, Key, Leaving, Measure, Placing, Scope, Use, Writing};
use crate::outfit::{HairColour, Look, Place};
use crate::wardrobe::{Cell, Verdict};
use crate::{check, fit};

pub(super) enum Command {
    /// Anything that is in a menu.
    Do(Action),

    Open(Vec<PathBuf>),
    /// Corrects what a file was taken for.
    OpenAs(PathBuf, Use),
    Close(PathBuf),
    /// Takes a dressed body apart again, with these meshes as its skin.
    SetSkin(PathBuf, String),

    ChooseBody(BodyKey),
    ChooseHead(Option<String>),
    ChooseLook(Box<Look>),
    Dye(Option<HairColour>),
    OpenCell(Box<Cell>),
    SignOff(Key, Verdict, String),
    PutOn(Key),
    TakeOff(Vec<Key>),
    Select(Option<Key>),
    ToggleHidden(Option<Key>),
    /// Sets one of a piece's dials. All the moves of one drag are one step to undo.
    Slide(Key, &'static str, f32),
    SetPlace(Key, Place),
    SetPlacing(Key, Placing),
    DropFit(Key),
    SetFitOptions(fit::Options),
    SetRule(check::Options),
    SetMorph(String, f32),
    SetTint(Vec4),

    /// A clip, or none for the rest pose, and a frame.
    Seek(Option<String>, usize),
    ChooseClip(Option<String>),
    SetSpeed(f32),
    SetMeasure(Measure),
    GoToSpot(String),

    Turn(Vec2),
    Pan(Vec2),
    Zoom(f32),
    /// A click along a ray, and whether it was a double one.
    Click((Vec3, Vec3), bool),
    CloseProbe,

    SetDialog(Option<Dialog>),
    /// Asks the system's file dialog for the path in ours.
    Browse,
    Write(Writing, PathBuf),
    SaveRecipe(Key, Scope),
    Leave(Leaving),
    Dismiss(usize),
}
