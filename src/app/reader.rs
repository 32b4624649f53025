//! Reading files for the window: those that are opened, and those that change afterwards.
//!
//! Every read goes through one queue, so an older reading of a file can never replace a newer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::{Activity, Queue, Spawner};
use super::notices::Notices;
use super::session::Session;
use super::storage::RecoverySlot;
use super::watch::{Watch, Watched};
use crate::outfit::Body;
use crate::review::{Asset, Assets, Document, OpenedFile, read_and_guess_roles};
use crate::wardrobe::OpenWardrobe;
use crate::{Progress, Result};

const OPENING: Activity = Activity { label: "Opening", can_cancel: true };

/// A whole review or wardrobe that was read, to replace the one that is open.
pub(super) struct OpenedDocument {
    pub document: Document,
    pub assets: Assets,
    pub session: Session,
    /// The slot of the copy that it was recovered from, if a crash left it.
    pub recovered_from: Option<RecoverySlot>,
}

/// Something that was opened, and that the document has yet to take in.
pub(super) enum Opened {
    Files(Vec<Result<OpenedFile>>),
    Document(Box<OpenedDocument>),
}

enum ReadEvent {
    Opened(Opened),
    Reloaded(Reloaded),
}

/// Files that were read again.
#[derive(Default)]
pub(super) struct Reloaded {
    pub files: BTreeMap<PathBuf, Result<Arc<Asset>>>,
    pub wardrobe: Option<Result<OpenWardrobe>>,
}

/// How much of the wardrobe has to be read again.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WardrobeChange {
    #[default]
    None,
    Reviews,
    Anything,
}

/// What has changed on disk since it was read.
#[derive(Clone, Default, PartialEq)]
struct Outdated {
    files: BTreeSet<PathBuf>,
    wardrobe: WardrobeChange,
}

pub(super) struct Reader {
    assets: Arc<Assets>,
    queue: Queue<ReadEvent>,
    watch: Watch,
    outdated: Outdated,
    /// What the reload in the queue is reading. It is taken away if the assets are changed
    /// meanwhile, and that reload's result is then too old to use.
    reloading: Option<Outdated>,
}

impl Reader {
    pub fn new(window: &egui::Context) -> Self {
        Self {
            assets: Arc::default(),
            queue: Queue::default(),
            watch: Watch::new(window),
            outdated: Outdated::default(),
            reloading: None,
        }
    }

    pub fn assets(&self) -> &Arc<Assets> {
        &self.assets
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_idle() && self.outdated == Outdated::default()
    }

    pub fn activity(&self) -> Option<(Activity, &Progress)> {
        self.queue.activity()
    }

    /// `body_without_clips` is as [`read_and_guess_roles`] has it.
    pub fn open_files(
        &mut self,
        spawner: &Spawner,
        paths: Vec<PathBuf>,
        body_without_clips: Option<Arc<Body>>,
    ) {
        self.open(spawner, move || {
            Ok(Opened::Files(read_and_guess_roles(&paths, body_without_clips.as_deref())))
        });
    }

    pub fn open_document(
        &mut self,
        spawner: &Spawner,
        read: impl FnOnce() -> Result<OpenedDocument> + Send + 'static,
    ) {
        self.open(spawner, || Ok(Opened::Document(Box::new(read()?))));
    }

    fn open(&mut self, spawner: &Spawner, read: impl FnOnce() -> Result<Opened> + Send + 'static) {
        self.queue.push(spawner, Some(OPENING), |progress| {
            let opened = read()?;
            progress.advance(0).map(|()| ReadEvent::Opened(opened))
        });
    }

    /// Has every file and the wardrobe read again.
    pub fn reload_all(&mut self) {
        self.outdated.files.extend(self.assets.files.keys().cloned());
        self.reload_wardrobe(WardrobeChange::Anything);
    }

    pub fn reload_wardrobe(&mut self, change: WardrobeChange) {
        if self.assets.wardrobe.is_some() {
            self.outdated.wardrobe = self.outdated.wardrobe.max(change);
        }
    }

    /// Swaps in the assets of another document.
    pub fn replace_assets(&mut self, assets: Assets) {
        self.reloading = None;
        self.outdated = Outdated::default();
        self.set_assets(assets);
    }

    /// Takes in files that were read elsewhere than by a reload.
    pub fn add(&mut self, read: Reloaded, document: &Document, notices: &mut Notices) {
        if let Some(superseded) = self.reloading.take() {
            self.outdated.files.extend(superseded.files);
            self.reload_wardrobe(superseded.wardrobe);
        }
        self.take_in(read, document, notices);
    }

    /// Forgets the files that are not `needed`.
    pub fn keep_only(&mut self, needed: &BTreeSet<PathBuf>) {
        if !self.assets.files.keys().all(|path| needed.contains(path)) {
            let mut assets = Assets::clone(&self.assets);
            assets.files.retain(|path, _| needed.contains(path));
            self.set_assets(assets);
        }
    }

    /// Takes in the reloads that have ended, and returns the first opening that has.
    pub fn finished(
        &mut self,
        spawner: &Spawner,
        document: &Document,
        notices: &mut Notices,
    ) -> Option<Opened> {
        loop {
            match self.queue.finished(spawner)? {
                Ok(ReadEvent::Opened(opened)) => return Some(opened),
                Ok(ReadEvent::Reloaded(read)) => {
                    if self.reloading.take().is_some() {
                        self.take_in(read, document, notices);
                    }
                }
                Err(error) => notices.fail(&error),
            }
        }
    }

    /// Starts reading whatever has changed on disk, and whatever the document names that was never
    /// read. While a build `is_writing` in the wardrobe, that is left until it has ended.
    pub fn start_reloading(
        &mut self,
        spawner: &Spawner,
        window: &egui::Context,
        document: &Document,
        is_writing: bool,
    ) {
        for path in self.watch.take_changed(window) {
            self.note_change(&path);
        }
        if !self.queue.is_idle() {
            return;
        }
        let unread =
            document.paths().into_iter().filter(|path| !self.assets.files.contains_key(path));
        self.outdated.files.extend(unread);
        let mut outdated = std::mem::take(&mut self.outdated);
        if is_writing && outdated.wardrobe == WardrobeChange::Anything {
            self.outdated.wardrobe = std::mem::take(&mut outdated.wardrobe);
        }
        if outdated == Outdated::default() {
            return;
        }
        self.reloading = Some(outdated.clone());
        let open = self.assets.wardrobe.clone();
        self.queue.push(spawner, None, move |_| {
            let wardrobe = open.and_then(|open| match outdated.wardrobe {
                WardrobeChange::None => None,
                WardrobeChange::Reviews => Some(open.with_new_reviews()),
                WardrobeChange::Anything => Some(OpenWardrobe::read(open.wardrobe.root())),
            });
            Ok(ReadEvent::Reloaded(Reloaded {
                files: Assets::read_files(outdated.files),
                wardrobe,
            }))
        });
    }

    fn note_change(&mut self, path: &Path) {
        for (own, asset) in &self.assets.files {
            if own == path
                || asset.as_ref().is_ok_and(|asset| asset.files.iter().any(|file| file == path))
            {
                self.outdated.files.insert(own.clone());
            }
        }
        let Some(open) = &self.assets.wardrobe else { return };
        let wardrobe = &open.wardrobe;
        if path == wardrobe.reviews_path() {
            self.reload_wardrobe(WardrobeChange::Reviews);
        } else if path.starts_with(wardrobe.root())
            || wardrobe.outside_files().iter().any(|file| file == path)
        {
            self.reload_wardrobe(WardrobeChange::Anything);
        }
    }

    /// A file that cannot be read any more, as when it is half saved, keeps its last contents.
    fn take_in(&mut self, read: Reloaded, document: &Document, notices: &mut Notices) {
        let mut assets = Assets::clone(&self.assets);
        let in_use = document.paths();
        for (path, asset) in read.files {
            notices.clear_about_reading(&path);
            match (asset, assets.files.get(&path)) {
                (Err(error), Some(Ok(_))) if in_use.contains(&path) => {
                    notices.fail_reading(&path, &error)
                }
                (Err(_), Some(Ok(_))) => {}
                (asset, _) => _ = assets.files.insert(path, asset),
            }
        }
        match read.wardrobe {
            Some(Ok(open)) if document.wardrobe.as_deref() == Some(open.wardrobe.root()) => {
                notices.clear_about_reading(open.wardrobe.root());
                assets.wardrobe = Some(Arc::new(open));
            }
            Some(Err(error)) => {
                if let Some(root) = &document.wardrobe {
                    notices.fail_reading(root, &error);
                }
            }
            _ => {}
        }
        self.set_assets(assets);
    }

    fn set_assets(&mut self, assets: Assets) {
        let mut watched = Watched::default();
        watched.files.extend(assets.files.keys().cloned());
        watched.files.extend(assets.files.values().flatten().flat_map(|asset| asset.files.clone()));
        if let Some(open) = &assets.wardrobe {
            watched.tree = Some(open.wardrobe.root().to_owned());
            watched.files.extend(open.wardrobe.outside_files());
        }
        self.watch.follow(watched);
        self.assets = Arc::new(assets);
    }
}
