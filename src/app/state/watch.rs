//! Noticing that open files were saved elsewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// An exporter writes several files, each in several steps; they are read once it has been quiet
/// for this long.
const QUIET: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Shared {
    files: BTreeSet<PathBuf>,
    /// A folder in which every file counts, but for hidden ones.
    tree: Option<PathBuf>,
    changed: BTreeSet<PathBuf>,
    last_change: Option<Instant>,
}

pub(super) struct Watch {
    /// None where the system will not watch files; Reload still works there.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    shared: Arc<Mutex<Shared>>,
}

/// One spelling for each file, which is the one that events use.
pub(in crate::app) fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
    absolute.canonicalize().ok().or_else(in_folder).unwrap_or(absolute)
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(context: &egui::Context) -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let noted = shared.clone();
        let context = context.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_write = |event: &notify::Event| {
                matches!(
                    event.kind,
                    EventKind::Create(_) | EventKind::Modify(_) | EventKind::Remove(_)
                )
            };
            let mut shared = lock(&noted);
            for path in event.into_iter().filter(is_write).flat_map(|event| event.paths) {
                let inside = shared.tree.as_ref().and_then(|tree| path.strip_prefix(tree).ok());
                let is_in_tree = inside.is_some_and(|inside| {
                    !inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
                });
                if is_in_tree || shared.files.contains(&path) {
                    shared.changed.insert(path);
                    shared.last_change = Some(Instant::now());
                    context.request_repaint_after(QUIET);
                }
            }
        });
        Self { watcher: watcher.ok(), folders: BTreeSet::new(), shared }
    }

    /// Folders are watched, because many programs save by replacing the file. Paths are [`resolved`].
    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            let Some((watcher, folder)) = self.watcher.as_mut().zip(file.parent()) else {
                continue;
            };
            let is_in_tree =
                lock(&self.shared).tree.as_ref().is_some_and(|tree| folder.starts_with(tree));
            if !is_in_tree
                && !self.folders.contains(folder)
                && watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
            {
                self.folders.insert(folder.to_owned());
            }
            lock(&self.shared).files.insert(file);
        }
    }

    pub fn add_folder(&mut self, folder: &Path) {
        if self
            .watcher
            .as_mut()
            .is_some_and(|watcher| watcher.watch(folder, RecursiveMode::Recursive).is_ok())
        {
            lock(&self.shared).tree = Some(folder.to_owned());
        }
    }

    /// The files that have changed and are now at rest.
    pub fn take_changed(&self, context: &egui::Context) -> BTreeSet<PathBuf> {
        let mut shared = lock(&self.shared);
        match shared.last_change.and_then(|last| QUIET.checked_sub(last.elapsed())) {
            Some(left) => {
                context.request_repaint_after(left);
                BTreeSet::new()
            }
            None => std::mem::take(&mut shared.changed),
        }
    }
}
