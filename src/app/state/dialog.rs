//! What the window is asking, and the system's file dialogs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Key, Level, State};
use crate::render::sheet;

/// Where no desktop portal runs, a file dialog answers "nothing" at once, as no person could.
const NO_DIALOG_WITHIN: Duration = Duration::from_millis(400);

const OPENED: [&str; 5] = ["glb", "gltf", "vrm", "obj", "toml"];

#[derive(Clone, PartialEq)]
pub(in crate::app) enum Dialog {
    /// A path to each line.
    OpenPath(String),
    /// What to write, and the path typed so far.
    Write(Writing, String),
    /// A recipe's file is no longer what was read.
    ChangedOnDisk(Key, Scope, PathBuf),
    /// Something is about to lose work that is not saved.
    Unsaved(Leaving),

    Rule,
    Help,
}

#[derive(Clone, PartialEq)]
pub(in crate::app) enum Writing {
    Sheet(SheetRequest),
    Outfit { masks: bool },
    Piece(Key),
    Recipe(Key, Scope),
}

#[derive(Clone, PartialEq)]
pub(in crate::app) enum Leaving {
    ToQuit,
    ForWardrobe(PathBuf),
    ForDemo,
}

/// Which bodies a recipe's dials are saved for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::app) enum Scope {
    /// All, but for a dial of which this body has its own value: that value is what changes.
    AsItIs,
    ThisBody,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::app) enum SheetKind {
    Review,
    BeforeAndAfter,
    LineUp,
    Wardrobe,
    Heads,
}

#[derive(Clone, PartialEq)]
pub(in crate::app) struct SheetRequest {
    pub kind: SheetKind,
    pub options: sheet::Options,
    /// As typed; they replace the options' own.
    pub distances: String,
}

impl SheetRequest {
    pub fn distances(&self) -> Option<Vec<f32>> {
        let words = self.distances.split([',', ' ']).filter(|word| !word.is_empty());
        words
            .map(|word| word.parse().ok())
            .collect::<Option<Vec<f32>>>()
            .filter(|all| !all.is_empty())
    }
}

impl Writing {
    pub fn extension(&self) -> &'static str {
        match self {
            Self::Sheet(_) => "png",
            Self::Outfit { .. } | Self::Piece(_) => "glb",
            Self::Recipe(..) => "toml",
        }
    }
}

/// A path as people paste it: perhaps quoted, perhaps from their home folder.
pub(in crate::app) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let from_home = text.strip_prefix("~/").zip(std::env::home_dir());
    from_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

impl State {
    /// Where dialogs start: beside the user's files, or else where Muslin was started.
    pub(super) fn folder(&self) -> PathBuf {
        let selected = self.view.selected.as_ref().and_then(Key::file);
        let file = selected.or(self.library.files.keys().next().map(PathBuf::as_path));
        let file = file.or(self.library.stock.as_ref().map(|stock| stock.wardrobe.root()));
        file.and_then(Path::parent)
            .map(Path::to_owned)
            .or(std::env::current_dir().ok())
            .unwrap_or_default()
    }

    // Each dialog is made here, as macOS wants, and waited for on another thread.
    pub(super) fn browse_to_open(&mut self, wardrobe: bool) {
        let dialog = rfd::AsyncFileDialog::new().set_directory(self.folder());
        let asked = Instant::now();
        if wardrobe {
            let answer = dialog.set_title("Open a wardrobe").pick_folder();
            self.await_opening(asked, async { answer.await.map(|folder| vec![folder]) });
        } else {
            let dialog =
                dialog.add_filter("Models and recipes", &OPENED).add_filter("All files", &["*"]);
            self.await_opening(
                asked,
                dialog.set_title("Open a body, pieces and clips").pick_files(),
            );
        }
    }

    fn await_opening(
        &mut self,
        asked: Instant,
        answer: impl Future<Output = Option<Vec<rfd::FileHandle>>> + Send + 'static,
    ) {
        self.errand(None, Some("browse"), move |_| {
            let picked = pollster::block_on(answer);
            let waited = asked.elapsed();
            Ok(move |state: &mut State| match picked {
                Some(files) => {
                    state.open(files.iter().map(|file| file.path().to_owned()).collect())
                }
                None if waited < NO_DIALOG_WITHIN => {
                    state.dialog = Some(Dialog::OpenPath(String::new()))
                }
                None => {}
            })
        });
    }

    pub(super) fn browse_to_save(&mut self) {
        let Some(Dialog::Write(writing, typed)) = &self.dialog else { return };
        let path = typed_path(typed);
        let extension = writing.extension();
        let asked = Instant::now();
        let answer = rfd::AsyncFileDialog::new()
            .set_directory(path.parent().unwrap_or(&path))
            .set_file_name(path.file_name().unwrap_or_default().to_string_lossy())
            .add_filter(extension.to_uppercase(), &[extension])
            .save_file();
        self.errand(None, Some("browse"), move |_| {
            let picked = pollster::block_on(answer);
            let waited = asked.elapsed();
            Ok(move |state: &mut State| match (picked, &mut state.dialog) {
                (Some(file), Some(Dialog::Write(_, typed))) => {
                    *typed = file.path().display().to_string()
                }
                (None, _) if waited < NO_DIALOG_WITHIN => state.notify(
                    Level::Hint,
                    "This desktop has no file dialog (xdg-desktop-portal), so type the path.",
                ),
                _ => {}
            })
        });
    }
}
