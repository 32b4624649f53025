//! What a panel can ask of the state.

use std::path::PathBuf;

use glam::{Vec2, Vec4};

use super::actions::Action;
use super::dialog::{Dialog, Leaving, Scope, Writing};
use super::layout::Layout;
use super::tools::{BrushOptions, GizmoMode};
use super::view::{GridFilter, List, Measure};
use crate::assemble::{BodySettings, PieceSettings};
use crate::check;
use crate::check::Ray;
use crate::findings::Note;
use crate::fit::Placement;
use crate::outfit::{HairColour, HandPose, Look, SurfaceId};
use crate::review::{BodyId, FileRole, PieceId, Remedy};
use crate::wardrobe::{Cell, Verdict};

#[derive(Debug)]
pub(super) enum Command {
    /// Anything that is in a menu.
    Do(Action),

    // Files.
    Open(Vec<PathBuf>),
    /// Corrects what a file was taken for.
    SetRole(PathBuf, FileRole),
    SetBodySettings(PathBuf, BodySettings),
    Close(PathBuf),

    // The document.
    ChooseBody(BodyId),
    /// Adds the built-in test clips, or takes them away.
    UseTestClips(bool),
    ChooseHead(Option<String>),
    ChooseLook(Box<Look>),
    Dye(Option<HairColour>),
    SetTint(Vec4),
    /// Puts a piece on, and takes off whatever fills one of its places.
    PutOn(PieceId),
    TakeOff(Vec<PieceId>),
    /// Sets one of a piece's sliders. All the moves of one drag are one step to undo.
    Slide {
        piece: PieceId,
        key: &'static str,
        value: f32,
    },
    SetSettings(PieceId, Box<PieceSettings>),
    /// Asks for the file of the body that the selected piece was made for.
    BrowseForOldBody,
    /// Gives every other piece that is worn this piece's settings for the fit.
    ShareFitSettings(PieceId),
    /// Goes back to the piece as it was before its fit.
    Revert(PieceId),
    SetRule(Box<check::Options>),
    /// Excuses the clip of this name, or stops excusing it.
    Excuse {
        clip: String,
        is_excused: bool,
    },

    // The tools.
    SetBrush(BrushOptions),
    /// Touches the selected piece with the brush. All the dabs of one drag are one stroke.
    Dab {
        ray: Ray,
        is_reversed: bool,
    },
    /// Treats the spot last gone to.
    Mend(Remedy),
    /// Takes away a piece's strokes that are not saved in a wardrobe.
    ClearStrokes(PieceId),
    ClearSavedStrokes(PieceId),
    SetGizmoMode(GizmoMode),
    /// Sets a piece's move, turn, scale and stretch. All the moves of one drag are one step to undo.
    Place(PieceId, Placement),
    ChooseJoint(String),
    SetHandPose(HandPose),
    /// Makes the pose on show one more to check and fit to, under this name.
    KeepPose(String),
    ForgetPose(String),

    // Notes.
    PinNote(String),
    GoToNote(Box<Note>),
    RemoveNote(Box<Note>),

    // The wardrobe.
    /// Saves a brought piece's settings and strokes beside its mesh.
    SaveSettings(PieceId, Scope),
    /// Saves the outfit as a look of this name.
    SaveLook(String),
    FilterGrid(GridFilter),
    OpenCell(Box<Cell>),
    SignOff {
        piece: PieceId,
        verdict: Verdict,
        note: String,
    },

    // The view.
    Select(Option<PieceId>),
    ToggleHidden(SurfaceId),
    SetMorph {
        name: String,
        weight: f32,
    },
    /// Shows a frame of the clip of this name, or with none the rest pose.
    Seek {
        clip: Option<String>,
        frame: usize,
    },
    ChooseClip(Option<String>),
    /// Shows this level of detail.
    ChooseLevel(u8),
    SetSpeed(f32),
    SetMeasure(Measure),
    /// Goes to the spot with this id.
    GoToSpot(String),
    Turn(Vec2),
    Pan(Vec2),
    Zoom(f32),
    Click {
        ray: Ray,
        is_double: bool,
    },
    /// Closes the card of a click or of a spot.
    CloseCard,
    ShowList(List),
    SetLayout(Layout),

    // Dialogs and notices.
    SetDialog(Option<Dialog>),
    /// Asks the system's file dialog for the path in ours.
    Browse,
    /// Writes a file, over whatever is there.
    Write(Writing, PathBuf),
    SaveRecipe(PieceId, Scope),
    /// Saves the review, and then goes on with what was asked about.
    SaveAndLeave(Leaving),
    /// Goes on with what was asked about, whatever is unsaved.
    Leave(Leaving),
    /// Opens the work that a crash left, or deletes it.
    Recover {
        keeps: bool,
    },
    Dismiss(usize),
}

impl Command {
    /// Whether the command only moves the camera or a panel, which a reviewer does while reading a notice.
    pub fn is_incidental(&self) -> bool {
        matches!(
            self,
            Self::Turn(_) | Self::Pan(_) | Self::Zoom(_) | Self::SetLayout(_) | Self::Dismiss(_)
        )
    }
}
