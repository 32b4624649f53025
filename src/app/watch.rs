//! Noticing that open files were saved elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::formats::resolved;

/// An exporter writes several files, each in several steps. They are read once it has been quiet
/// for this long.
const QUIET: Duration = Duration::from_millis(250);

/// What to watch, by the paths that the window knows them by.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Watched {
    pub files: BTreeSet<PathBuf>,
    /// A folder in which every file counts, but for hidden ones.
    pub tree: Option<PathBuf>,
}

/// What the watcher's thread shares with the window's. Events spell paths with every link followed.
#[derive(Default)]
struct Shared {
    /// Each watched file as the window knows it, with its spelling in events.
    files: BTreeMap<PathBuf, PathBuf>,
    /// The tree's two spellings, in the same order.
    tree: Option<(PathBuf, PathBuf)>,
    changed: BTreeSet<PathBuf>,
    last_change: Option<Instant>,
    /// Whether a folder above something watched has come or gone, which ends the system's watch on it.
    has_lost_a_folder: bool,
}

pub(super) struct Watch {
    /// None where the system will not watch files. Reload still works there.
    watcher: Option<RecommendedWatcher>,
    watched: Watched,
    folders: BTreeMap<PathBuf, RecursiveMode>,
    shared: Arc<Mutex<Shared>>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    /// Returns whether the event is about anything watched.
    fn note(&mut self, event: &Event) -> bool {
        let comes_or_goes = match event.kind {
            EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => true,
            EventKind::Modify(_) => false,
            _ => return false,
        };
        let mut changed = Vec::new();
        for path in &event.paths {
            for (known, real) in &self.files {
                let is_above = comes_or_goes && real != path && real.starts_with(path);
                self.has_lost_a_folder |= is_above;
                changed.extend((is_above || real == path).then(|| known.clone()));
            }
            let Some((known, real)) = &self.tree else { continue };
            let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
            if comes_or_goes && real.starts_with(path) {
                self.has_lost_a_folder = true;
                changed.push(known.clone());
            } else if let Ok(inside) = path.strip_prefix(real)
                && inside.file_name().is_some()
                && !inside.iter().any(is_hidden)
            {
                changed.push(known.join(inside));
            }
        }
        let is_news = !changed.is_empty();
        if is_news {
            self.changed.extend(changed);
            self.last_change = Some(Instant::now());
        }
        is_news
    }
}

impl Watch {
    pub fn new(window: &egui::Context) -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let noted = shared.clone();
        let window = window.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| lock(&noted).note(&event)) {
                window.request_repaint_after(QUIET);
            }
        });
        Self {
            watcher: watcher.ok(),
            watched: Watched::default(),
            folders: BTreeMap::new(),
            shared,
        }
    }

    /// Watches these and nothing else.
    pub fn follow(&mut self, watched: Watched) {
        if watched != self.watched {
            self.watched = watched;
            self.watch_folders();
        }
    }

    /// Folders are watched and not files, because many programs save by replacing the file. The
    /// folder above each is watched too, to see that one deleted and made again.
    fn watch_folders(&mut self) {
        let spellings = |path: &PathBuf| (path.clone(), resolved(path));
        let files: BTreeMap<PathBuf, PathBuf> = self.watched.files.iter().map(spellings).collect();
        let tree = self.watched.tree.as_ref().map(spellings);
        let real_tree = tree.as_ref().map(|(_, real)| real.as_path());
        let mut folders = BTreeMap::new();
        for path in files.values().map(PathBuf::as_path).chain(real_tree) {
            let above = path.ancestors().skip(1).filter(|folder| folder.is_dir()).take(2);
            let is_outside_tree =
                |folder: &&Path| !real_tree.is_some_and(|tree| folder.starts_with(tree));
            folders.extend(
                above
                    .filter(is_outside_tree)
                    .map(|folder| (folder.to_owned(), RecursiveMode::NonRecursive)),
            );
        }
        folders.extend(real_tree.map(|tree| (tree.to_owned(), RecursiveMode::Recursive)));
        let has_lost_a_folder = {
            let mut shared = lock(&self.shared);
            shared.files = files;
            shared.tree = tree;
            std::mem::take(&mut shared.has_lost_a_folder)
        };

        // A folder that cannot be watched is left to Reload.
        let Some(watcher) = &mut self.watcher else { return };
        let is_ended = |folder: &PathBuf, mode: &mut RecursiveMode| {
            has_lost_a_folder || folders.get(folder) != Some(mode)
        };
        for (folder, _) in self.folders.extract_if(.., is_ended) {
            _ = watcher.unwatch(&folder);
        }
        for (folder, mode) in folders {
            if !self.folders.contains_key(&folder) && watcher.watch(&folder, mode).is_ok() {
                self.folders.insert(folder, mode);
            }
        }
    }

    /// The files that have changed and are now at rest.
    pub fn take_changed(&mut self, window: &egui::Context) -> BTreeSet<PathBuf> {
        let mut shared = lock(&self.shared);
        if let Some(left) = shared.last_change.and_then(|last| QUIET.checked_sub(last.elapsed())) {
            window.request_repaint_after(left);
            return BTreeSet::new();
        }
        let changed = std::mem::take(&mut shared.changed);
        let has_lost_a_folder = shared.has_lost_a_folder;
        drop(shared);
        // The new folder is watched before its files are read, so no save falls in between.
        if has_lost_a_folder {
            self.watch_folders();
        }
        changed
    }
}
