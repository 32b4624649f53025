//! The system's file dialogs. Each is made on the window's thread, as macOS wants, and is waited for
//! on another.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};

use super::job::{Latest, Spawner};
use crate::formats::MODEL_EXTENSIONS;
use crate::review::EXTENSION;

/// Where no desktop portal runs, a file dialog answers "nothing" within this time, as no person could.
const NO_DIALOG_WITHIN: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Open,
    /// Choosing the body that the selected piece was made for.
    OldBody,
    Save,
}

pub(super) enum Answer {
    Picked(Vec<PathBuf>),
    Cancelled,
    /// The desktop has no file dialog.
    NoDialog,
}

#[derive(Default)]
pub(super) struct Browser(Latest<Purpose, Answer>);

impl Browser {
    pub fn pick_files(&mut self, spawner: &Spawner, folder: &Path) {
        let extensions = [&MODEL_EXTENSIONS[..], &["toml", EXTENSION]].concat();
        let dialog = AsyncFileDialog::new()
            .set_directory(folder)
            .set_title("Open a review, or a body, pieces and clips")
            .add_filter("Models, clips, recipes and reviews", &extensions)
            .add_filter("All files", &["*"]);
        self.wait_for(spawner, Purpose::Open, dialog.pick_files());
    }

    pub fn pick_old_body(&mut self, spawner: &Spawner, folder: &Path) {
        let answer = AsyncFileDialog::new()
            .set_directory(folder)
            .set_title("The body that the piece was made for")
            .add_filter("Models", &MODEL_EXTENSIONS)
            .pick_file();
        self.wait_for(spawner, Purpose::OldBody, async { answer.await.map(|file| vec![file]) });
    }

    pub fn pick_wardrobe(&mut self, spawner: &Spawner, folder: &Path) {
        let answer =
            AsyncFileDialog::new().set_directory(folder).set_title("Open a wardrobe").pick_folder();
        self.wait_for(spawner, Purpose::Open, async { answer.await.map(|folder| vec![folder]) });
    }

    pub fn pick_output(&mut self, spawner: &Spawner, suggested: &Path, extension: &str) {
        let answer = AsyncFileDialog::new()
            .set_directory(suggested.parent().unwrap_or(suggested))
            .set_file_name(crate::formats::file_name(suggested))
            .add_filter(extension.to_uppercase(), &[extension])
            .save_file();
        self.wait_for(spawner, Purpose::Save, async { answer.await.map(|file| vec![file]) });
    }

    pub fn pick_output_folder(&mut self, spawner: &Spawner, suggested: &Path) {
        let answer = AsyncFileDialog::new()
            .set_directory(suggested.parent().unwrap_or(suggested))
            .pick_folder();
        self.wait_for(spawner, Purpose::Save, async { answer.await.map(|folder| vec![folder]) });
    }

    fn wait_for(
        &mut self,
        spawner: &Spawner,
        purpose: Purpose,
        answer: impl Future<Output = Option<Vec<FileHandle>>> + Send + 'static,
    ) {
        let asked = Instant::now();
        self.0.start(spawner, purpose, move |_| {
            Ok(match pollster::block_on(answer) {
                Some(files) => {
                    Answer::Picked(files.iter().map(|file| file.path().to_owned()).collect())
                }
                None if asked.elapsed() < NO_DIALOG_WITHIN => Answer::NoDialog,
                None => Answer::Cancelled,
            })
        });
    }

    pub fn is_open(&self) -> bool {
        self.0.is_running()
    }

    pub fn finished(&mut self) -> Option<(Purpose, Answer)> {
        self.0.finished().map(|(purpose, answer)| (purpose, answer.unwrap_or(Answer::NoDialog)))
    }
}
