//! Not losing work: asking before it is dropped, waiting for writes, and recovering from a crash.

use super::State;
use crate::Result;
use crate::app::dialog::{Dialog, Leaving};
use crate::app::reader::OpenedDocument;
use crate::app::session::Session;
use crate::app::storage::{RecoverySlot, remove_copy};
use crate::review::{Assets, SavedReview, Unsaved};

/// How far the window has got with closing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quitting {
    No,
    /// Quit was chosen. What is unsaved is known only once the writes under way have ended.
    Asked,
    /// Nothing is to be kept. The build is being stopped, and the last writes are being waited for.
    Confirmed,
    Closing,
}

impl State {
    /// What closing the window now would lose.
    pub fn unsaved(&self) -> Vec<Unsaved> {
        self.session.unsaved(self.document())
    }

    /// Goes on at once if nothing is unsaved, and otherwise asks.
    pub(super) fn ask_before(&mut self, leaving: Leaving) {
        if self.unsaved().is_empty() {
            self.leave(leaving);
        } else {
            self.dialog = Some(Dialog::Unsaved(leaving));
        }
    }

    pub(super) fn leave(&mut self, leaving: Leaving) {
        match leaving {
            Leaving::ToQuit => self.quitting = Quitting::Confirmed,
            Leaving::ForDemo => self.open_demo(),
            Leaving::ForOpened => {
                if let Some(opened) = self.arriving.take() {
                    self.adopt(*opened);
                }
            }
        }
    }

    pub(super) fn ask_to_quit(&mut self) {
        if self.quitting == Quitting::No {
            self.quitting = Quitting::Asked;
        }
    }

    /// Answers the system's request to close the window. If it may not close yet, it asks about
    /// unsaved work or waits for its writes, and then closes by itself.
    pub fn may_close(&mut self) -> bool {
        self.ask_to_quit();
        self.advance_quitting();
        self.quitting == Quitting::Closing
    }

    /// A write that failed, or that needs an answer, keeps the window open to say so.
    pub(super) fn stay(&mut self) {
        self.quitting = Quitting::No;
    }

    pub(super) fn advance_quitting(&mut self) {
        if self.quitting == Quitting::Asked && !self.writer.is_writing() {
            self.quitting = Quitting::No;
            self.ask_before(Leaving::ToQuit);
        }
        if self.quitting == Quitting::Confirmed {
            self.writer.cancel_build();
            self.keep_recovery_copy();
            if !self.writer.is_writing() && !self.writer.is_building() {
                self.quitting = Quitting::Closing;
                self.window.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    /// Keeps a copy of the review in the recovery slot for as long as any of it is unsaved.
    pub(super) fn keep_recovery_copy(&mut self) {
        let Some(storage) = &self.storage else { return };
        // Waiting for the queue to empty folds a burst of changes into one write.
        if self.is_dragging() || self.writer.is_writing() {
            return;
        }
        let is_leaving = matches!(self.quitting, Quitting::Confirmed | Quitting::Closing);
        let copy = (!is_leaving && !self.unsaved().is_empty()).then(|| SavedReview {
            document: self.document().clone(),
            saved_as: self.session.path().map(Into::into),
            ..SavedReview::default()
        });
        if copy != self.recovery_copy {
            self.recovery_copy.clone_from(&copy);
            let path = storage.slot.path.clone();
            self.writer.keep_house(&self.spawner, move || match copy {
                Some(copy) => copy.write(&path),
                None => remove_copy(&path),
            });
        }
    }

    /// Asks about the newest work that a crash has left, if there is any.
    pub(super) fn offer_recovery(&mut self) {
        let Some(slot) = self.storage.as_ref().and_then(|storage| storage.abandoned.last()) else {
            return;
        };
        let unsaved = match read_recovery_copy(&slot.path) {
            Ok((copy, session)) => {
                session.unsaved(&copy.document).iter().map(Unsaved::to_string).collect()
            }
            Err(error) => vec![error.to_string()],
        };
        self.dialog = Some(Dialog::Recover { unsaved });
    }

    /// Makes the slot of recovered work this window's own, so that the work always has a copy.
    pub(super) fn take_over(&mut self, slot: RecoverySlot) {
        if let Some(storage) = &mut self.storage {
            let old = std::mem::replace(&mut storage.slot, slot);
            self.writer.keep_house(&self.spawner, move || old.empty());
            // Whatever the slot holds, it is not yet known to be what is wanted there.
            self.recovery_copy = Some(SavedReview::default());
        }
    }

    pub(super) fn recover(&mut self, keeps: bool) {
        let Some(slot) = self.storage.as_mut().and_then(|storage| storage.abandoned.pop()) else {
            return;
        };
        if !keeps {
            self.writer.keep_house(&self.spawner, move || slot.empty());
            return self.offer_recovery();
        }
        // If the copy cannot be opened, or is not taken after all, its slot is let go of and it is
        // offered again at the next start.
        self.reader.open_document(&self.spawner, move || {
            let (copy, session) = read_recovery_copy(&slot.path)?;
            let assets = Assets::for_document(&copy.document)?;
            Ok(OpenedDocument {
                document: copy.document,
                assets,
                session,
                recovered_from: Some(slot),
            })
        });
    }
}

/// A copy of unsaved work, and the session that it was part of.
fn read_recovery_copy(path: &std::path::Path) -> Result<(SavedReview, Session)> {
    let copy = SavedReview::read(path)?;
    // A review whose own file has gone since is recovered as one that was never saved.
    let session = copy.saved_as.as_deref().and_then(|file| Session::read(file).ok());
    Ok((copy, session.unwrap_or_default()))
}
