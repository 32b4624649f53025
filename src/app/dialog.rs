//! What the window is asking.

use std::path::PathBuf;

use crate::render::sheet::{self, Motion};
use crate::review::{EXTENSION, PieceId};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Dialog {
    /// Asks for paths to open, and holds those typed so far, one to a line.
    OpenPath(String),
    /// Asks where to write something, and holds the path typed so far.
    Write {
        writing: Writing,
        typed: String,
    },
    /// Asks whether to replace a file that someone else has changed since it was read.
    ChangedOnDisk {
        writing: Writing,
        path: PathBuf,
    },
    /// Asks about work that is not saved, and is about to be dropped.
    Unsaved(Leaving),
    /// Offers the work that a crash left, and lists it.
    Recover {
        unsaved: Vec<String>,
    },
    /// Asks for the text of a note, and holds what is typed so far.
    Note(String),
    /// Asks what to call a look, and holds what is typed so far.
    NameLook(String),
    Rule,
    Help,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Writing {
    /// The review itself. `then` is what saving it is to clear the way for.
    Review {
        then: Option<Leaving>,
    },
    Sheet(SheetRequest),
    Report {
        is_of_wardrobe: bool,
    },
    /// The folder of a new wardrobe.
    Wardrobe,
    Outfit {
        masks: bool,
    },
    Piece(PieceId),
    Recipe(PieceId, Scope),
}

/// Why the open review is about to be dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaving {
    ToQuit,
    /// Another review or a wardrobe has been read.
    ForOpened,
    ForDemo,
}

/// Which bodies a piece's changes are saved for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// All bodies, but for a slider of which this body has its own value: that value is what changes.
    AsItIs,
    ThisBody,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SheetKind {
    Review,
    BeforeAndAfter,
    LineUp,
    Wardrobe,
    Heads,
    Animation(Motion),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct SheetRequest {
    pub kind: SheetKind,
    pub options: sheet::Options,
    /// The distances as they are typed, which replace those in `options`.
    pub distances: String,
}

impl SheetRequest {
    /// The distances in metres, if there are any and they are all numbers.
    pub fn distances(&self) -> Option<Vec<f32>> {
        let words = self.distances.split([',', ' ']).filter(|word| !word.is_empty());
        words
            .map(|word| word.parse().ok())
            .collect::<Option<Vec<f32>>>()
            .filter(|all| !all.is_empty())
    }
}

impl Writing {
    /// Empty for a folder.
    pub fn extension(&self) -> &'static str {
        match self {
            Self::Review { .. } => EXTENSION,
            Self::Sheet(SheetRequest { kind: SheetKind::Animation(_), .. }) => "gif",
            Self::Sheet(_) => "png",
            Self::Report { .. } => "html",
            Self::Wardrobe => "",
            Self::Outfit { .. } | Self::Piece(_) => "glb",
            Self::Recipe(..) => "toml",
        }
    }
}

/// A path as people paste it: perhaps quoted, perhaps from their home folder.
pub(super) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let from_home = text.strip_prefix("~/").zip(std::env::home_dir());
    from_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}
