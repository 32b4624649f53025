//! The messages that float over the viewport.

use std::path::{Path, PathBuf};

use crate::Error;

/// More notices than this would bury the viewport, so the oldest go.
const MAX_NOTICES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// What to try in the demo, which goes at the next change to the document or the next notice.
    Lesson,
    /// Advice, which goes at the next thing that the reviewer does.
    Hint,
    /// Word that something worked, which goes as a hint does.
    Done,
    /// An error, which stays until it is dismissed or the reviewer next opens, writes or builds.
    Error,
}

pub(super) struct Notice {
    pub level: Level,
    pub text: String,
    /// The file or the wardrobe that could not be read again, if that is what it says.
    unread: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Notices(Vec<Notice>);

impl Notices {
    /// Oldest first.
    pub fn all(&self) -> &[Notice] {
        &self.0
    }

    pub fn say(&mut self, level: Level, text: impl ToString) {
        self.push(Notice { level, text: text.to_string(), unread: None });
    }

    /// Work that the reviewer cancelled needs no notice.
    pub fn fail(&mut self, error: &Error) {
        if !matches!(error, Error::Cancelled) {
            self.say(Level::Error, error);
        }
    }

    /// Says why an open file or wardrobe could not be read again.
    pub fn fail_reading(&mut self, path: &Path, error: &Error) {
        self.clear_about_reading(path);
        self.push(Notice {
            level: Level::Error,
            text: error.to_string(),
            unread: Some(path.into()),
        });
    }

    fn push(&mut self, notice: Notice) {
        self.clear_passing();
        self.0.retain(|earlier| earlier.text != notice.text);
        self.0.push(notice);
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTICES));
    }

    pub fn dismiss(&mut self, index: usize) {
        if index < self.0.len() {
            self.0.remove(index);
        }
    }

    /// Drops all but the errors.
    pub fn clear_passing(&mut self) {
        self.0.retain(|notice| notice.level == Level::Error);
    }

    /// Drops what was said in answer to the reviewer's last action.
    pub fn clear_answers(&mut self) {
        self.0.retain(|notice| matches!(notice.level, Level::Lesson | Level::Error));
    }

    /// Drops the errors of earlier tries. One about a file that still cannot be read stays.
    pub fn clear_failures(&mut self) {
        self.0.retain(|notice| notice.level != Level::Error || notice.unread.is_some());
    }

    /// Drops the complaint about a file or a wardrobe that has now been read.
    pub fn clear_about_reading(&mut self, path: &Path) {
        self.0.retain(|notice| notice.unread.as_deref() != Some(path));
    }
}
