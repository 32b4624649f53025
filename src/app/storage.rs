//! What the window keeps for itself between runs: its layout, the recent reviews, and a copy of unsaved work.
//!
//! Each window has a slot for that copy, and holds the slot's lock for as long as it runs. So a copy
//! whose lock is free was left by a window that crashed.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::layout::Layout;
use crate::formats::{LockFile, read_file, write_atomic};
use crate::review::{EXTENSION, is_review_path};
use crate::{Error, Result};

/// How many reviews and wardrobes Open Recent lists.
const MAX_RECENT: usize = 10;

const LAYOUT_FILE: &str = "layout.json";

/// The place for one window's copy of its unsaved work.
pub(super) struct RecoverySlot {
    pub path: PathBuf,
    _lock: LockFile,
}

impl RecoverySlot {
    /// None if another window holds it, or it cannot be locked.
    fn take(path: PathBuf) -> Option<Self> {
        let lock = LockFile::try_acquire(&path.with_extension("lock")).ok()??;
        Some(Self { path, _lock: lock })
    }

    /// Deletes the copy, and only then lets go of the slot.
    pub fn empty(self) -> Result<()> {
        remove_copy(&self.path)
    }
}

pub(super) fn remove_copy(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::file(path, error)),
        _ => Ok(()),
    }
}

pub(super) struct Storage {
    recent_file: PathBuf,
    layout_file: PathBuf,
    /// The layout as it is stored, or will be once the writes are done.
    pub layout: Layout,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub slot: RecoverySlot,
    /// The copies that crashed windows left, oldest first.
    pub abandoned: Vec<RecoverySlot>,
}

impl Storage {
    /// `MUSLIN_STATE`, or else the folder where the system has a program keep its state.
    pub fn usual_folder() -> Option<PathBuf> {
        if let Some(folder) = std::env::var_os("MUSLIN_STATE").filter(|folder| !folder.is_empty()) {
            return Some(folder.into());
        }
        let folders = directories::ProjectDirs::from("", "", "muslin")?;
        Some(folders.state_dir().unwrap_or(folders.data_local_dir()).to_owned())
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let copies = folder.join("recovery");
        let unusable = |cause| {
            Error::file(&copies, format!("{cause}, so unsaved work will not outlive a crash"))
        };
        std::fs::create_dir_all(&copies).map_err(|error| unusable(error.to_string()))?;
        let entries = copies.read_dir().into_iter().flatten().flatten();
        let mut found: Vec<PathBuf> =
            entries.map(|entry| entry.path()).filter(|entry| is_review_path(entry)).collect();
        found.sort();
        let abandoned = found.into_iter().filter_map(RecoverySlot::take).collect();

        // The time comes first in the name, so that names sort by age.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let slot =
            RecoverySlot::take(copies.join(format!("{now}-{}.{EXTENSION}", std::process::id())));
        let slot = slot.ok_or_else(|| unusable("cannot be written".to_owned()))?;
        let recent_file = folder.join("recent.json");
        let recent = read_recent(&recent_file);
        let layout_file = folder.join(LAYOUT_FILE);
        Ok(Self {
            recent,
            recent_file,
            layout: Self::layout_in(folder),
            layout_file,
            slot,
            abandoned,
        })
    }

    /// A layout that is missing or damaged is simply the usual one.
    pub fn layout_in(folder: &Path) -> Layout {
        serde_json::from_slice(&read_file(&folder.join(LAYOUT_FILE)).unwrap_or_default())
            .unwrap_or_default()
    }

    /// Returns the work that stores a layout.
    pub fn note_layout(&mut self, layout: &Layout) -> impl FnOnce() -> Result<()> + use<> {
        self.layout.clone_from(layout);
        let file = self.layout_file.clone();
        let text = format!("{:#}\n", serde_json::json!(layout));
        move || write_atomic(&file, text.as_bytes())
    }

    /// Puts a review or a wardrobe first in the list. Returns the work that stores that, which starts
    /// from the stored list so as to keep what other windows have added.
    pub fn note_recent(&mut self, path: &Path) -> impl FnOnce() -> Result<()> + use<> {
        put_first(&mut self.recent, path);
        let file = self.recent_file.clone();
        let path = path.to_owned();
        move || {
            let mut recent = read_recent(&file);
            put_first(&mut recent, &path);
            let names: Vec<&str> = recent.iter().filter_map(|path| path.to_str()).collect();
            write_atomic(&file, format!("{:#}\n", serde_json::Value::from(names)).as_bytes())
        }
    }
}

/// A list that is missing or damaged is simply empty.
fn read_recent(file: &Path) -> Vec<PathBuf> {
    serde_json::from_slice(&read_file(file).unwrap_or_default()).unwrap_or_default()
}

fn put_first(recent: &mut Vec<PathBuf>, path: &Path) {
    recent.retain(|known| known != path);
    recent.insert(0, path.to_owned());
    recent.truncate(MAX_RECENT);
}
