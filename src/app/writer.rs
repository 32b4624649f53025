//! Everything that the window writes: one ordered queue, and a wardrobe's build beside it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::dialog::{Leaving, Writing};
use super::job::{Activity, Latest, Queue, Spawner};
use super::reader::Reloaded;
use super::session::{ReviewFile, Session};
use crate::assemble::PieceSettings;
use crate::review::{Collection, Document, PieceId};
use crate::wardrobe::{BuildOptions, Built, OpenWardrobe, Wardrobe};
use crate::warning::Warning;
use crate::{Error, Progress, Result};

pub(super) const SAVING: Activity = Activity { label: "Saving", can_cancel: false };
const BUILDING: Activity = Activity { label: "Building", can_cancel: true };

/// How a write ended.
pub(super) enum Written {
    /// A sheet, a report or a dressed body was exported, with these warnings.
    Export(PathBuf, Vec<Warning>),
    /// A piece was written as a GLB, as `document` had it.
    Piece {
        path: PathBuf,
        piece: PieceId,
        document: Box<Document>,
        losses: Vec<Warning>,
    },
    /// The review was saved. `then` is what that was to clear the way for.
    Review {
        session: Box<Session>,
        then: Option<Leaving>,
        last_saved: LastSaved,
    },
    Recipe(Box<SavedRecipe>),
    /// Someone else has changed the file, so nothing was written.
    ChangedOnDisk(Writing, PathBuf),
    /// Some of the document is now in a wardrobe's own files.
    Stored(Box<Stored>),
    /// A sign-off, a note or an accepted spot went into the wardrobe's `reviews.toml`.
    WardrobeReviews,
    /// One of the window's own files was written, or could not be.
    Housekeeping(Option<Error>),
}

pub(super) struct Stored {
    pub change: StoredChange,
    /// The wardrobe, as read after the write.
    pub read_back: OpenWardrobe,
}

pub(super) enum StoredChange {
    /// Loose files were copied in, as `document` had them while it wore the pieces in `worn`.
    Files {
        collection: Collection,
        document: Box<Document>,
        worn: Vec<PieceId>,
    },
    Settings(PieceId, Box<PieceSettings>),
    /// A change that the document never held, such as a look, with the words that tell of it.
    Other(String),
}

pub(super) struct SavedRecipe {
    pub piece: PieceId,
    pub path: PathBuf,
    pub sliders: Vec<SavedSlider>,
    /// The recipe's file, or its wardrobe, as read after the write.
    pub read_back: Reloaded,
}

/// One slider's value in a recipe, before and after it was saved.
pub(super) struct SavedSlider {
    pub key: &'static str,
    pub old: f32,
    pub new: f32,
}

/// The open review's file as the queue last wrote it. It is shared with the jobs, because one save
/// can be asked for before the one ahead of it has ended. Each review that is opened gets a new one.
pub(super) type LastSaved = Arc<Mutex<Option<ReviewFile>>>;

#[derive(Default)]
pub(super) struct Writer {
    last_saved: LastSaved,
    queue: Queue<Written>,
    /// A build that starts once the queue is empty, so that it reads what was just saved. It is not
    /// in the queue itself, where saving would have to wait minutes for it.
    next_build: Option<(PathBuf, BuildOptions)>,
    build: Latest<(), Built>,
}

impl Writer {
    pub fn write(
        &mut self,
        spawner: &Spawner,
        activity: Activity,
        write: impl FnOnce(&Progress) -> Result<Written> + Send + 'static,
    ) {
        self.queue.push(spawner, Some(activity), write);
    }

    /// Writes one of the window's own files. A failure is told, but holds nothing up.
    pub fn keep_house(
        &mut self,
        spawner: &Spawner,
        write: impl FnOnce() -> Result<()> + Send + 'static,
    ) {
        self.queue.push(spawner, None, |_| Ok(Written::Housekeeping(write().err())));
    }

    pub fn last_saved(&self) -> &LastSaved {
        &self.last_saved
    }

    /// Notes that another review is open, which the saves still in the queue are not of.
    pub fn forget_session(&mut self) {
        self.last_saved = LastSaved::default();
    }

    pub fn finished_write(&mut self, spawner: &Spawner) -> Option<Result<Written>> {
        self.queue.finished(spawner)
    }

    pub fn is_writing(&self) -> bool {
        !self.queue.is_idle()
    }

    pub fn ask_for_build(&mut self, wardrobe: PathBuf, options: BuildOptions) {
        self.next_build = Some((wardrobe, options));
    }

    /// Starts the build that was asked for when its turn comes, and returns one that has ended.
    pub fn follow_build(&mut self, spawner: &Spawner) -> Option<Result<Built>> {
        let is_free = !self.is_writing() && !self.build.is_running();
        if let Some((root, options)) = self.next_build.take_if(|_| is_free) {
            self.build.start(spawner, (), move |progress| {
                Wardrobe::open(root)?.build(&options, progress)
            });
        }
        self.build.finished().map(|((), built)| built)
    }

    pub fn is_building(&self) -> bool {
        self.next_build.is_some() || self.build.is_running()
    }

    /// Asks the build to stop. It counts as running until it has, so no second one can overlap it.
    pub fn cancel_build(&mut self) {
        self.next_build = None;
        if let Some(progress) = self.build.progress() {
            progress.cancel();
        }
    }

    /// The write that is running, or else the build.
    pub fn activity(&self) -> Option<(Activity, &Progress)> {
        self.queue.activity().or(self.build.progress().map(|progress| (BUILDING, progress)))
    }
}
