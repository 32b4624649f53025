//! Moving work from the document into a wardrobe's own files: loose files, settings, strokes and looks.

use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use crate::Result;
use crate::app::dialog::{Leaving, Scope};
use crate::app::notices::Level;
use crate::app::reader::{OpenedDocument, Reloaded};
use crate::app::session::Session;
use crate::app::writer::{SAVING, Stored, StoredChange, Written};
use crate::assemble::PieceSettings;
use crate::findings::counted;
use crate::formats::safe_stem;
use crate::review::{Assets, Collection, Document, PieceId};
use crate::wardrobe::{self, OpenWardrobe, Wardrobe};

impl State {
    /// Changes the open wardrobe's files, and reads it again.
    pub(super) fn store(
        &mut self,
        change: impl FnOnce(&Wardrobe) -> Result<StoredChange> + Send + 'static,
    ) {
        let Some(wardrobe) = self.wardrobe().map(|open| open.wardrobe.clone()) else { return };
        self.writer.write(&self.spawner, SAVING, move |_| {
            let change = change(&wardrobe)?;
            Ok(Written::Stored(Box::new(Stored {
                change,
                read_back: OpenWardrobe::read(wardrobe.root())?,
            })))
        });
    }

    /// Copies the loose files, with their settings, into the wardrobe at `root`, which is made if need be.
    pub(super) fn collect_into(&mut self, root: PathBuf) {
        let document = Box::new(self.document().clone());
        let assets = self.reader.assets().clone();
        let worn = self.worn();
        let places = self.known_places.clone();
        self.writer.write(&self.spawner, SAVING, move |_| {
            let mut collection = Collection::gather(&document, &assets, &root, &worn, places)?;
            wardrobe::add_files(&root, &std::mem::take(&mut collection.files))?;
            if document.wardrobe.is_none() {
                let wardrobe = Wardrobe::open(&root)?;
                document.notes.iter().try_for_each(|note| wardrobe.add_note(note))?;
            }
            let change = StoredChange::Files { collection, document, worn };
            Ok(Written::Stored(Box::new(Stored { change, read_back: OpenWardrobe::read(&root)? })))
        });
    }

    pub(super) fn save_settings(&mut self, piece: PieceId, scope: Scope) {
        let Some(body) = self.stored_body().map(str::to_owned) else { return };
        let changes = self.document().settings_of(&piece);
        self.store(move |wardrobe| {
            wardrobe.save_mesh_settings(&piece.name(), &changes, &body, scope == Scope::AsItIs)?;
            Ok(StoredChange::Settings(piece, Box::new(changes)))
        });
    }

    pub(super) fn clear_saved_strokes(&mut self, piece: &PieceId) {
        let Some(body) = self.stored_body().map(str::to_owned) else { return };
        let name = piece.name();
        self.store(move |wardrobe| {
            wardrobe.clear_strokes(&name, &body)?;
            Ok(StoredChange::Other(format!("Removed the strokes that were saved on {name}.")))
        });
    }

    pub(super) fn save_look(&mut self, name: &str) {
        let look = self
            .document()
            .as_look(&safe_stem(name.trim()), |piece| self.assets().source(piece).ok());
        self.store(move |wardrobe| {
            wardrobe.save_look(&look)?;
            Ok(StoredChange::Other(format!(
                "Saved the look {}. Build to fit its pieces to each other.",
                look.name
            )))
        });
    }

    pub(super) fn take_in_stored(&mut self, Stored { change, read_back }: Stored) {
        let root = read_back.wardrobe.root().to_owned();
        let words = match change {
            StoredChange::Files { collection, mut document, worn }
                if document.wardrobe.is_none() =>
            {
                let is_unchanged = *document == *self.document();
                let words =
                    format!("Made a wardrobe in {}. Build fits its pieces.", root.display());
                collection.move_in(&mut document, &root, &worn);
                document.notes.clear();
                document.tidy();
                let opened = OpenedDocument {
                    session: Session::starting_from(&document),
                    document: *document,
                    assets: Assets { wardrobe: Some(Arc::new(read_back)), ..Assets::default() },
                    recovered_from: None,
                };
                // Work that was done while the files were being copied is not in them.
                if is_unchanged {
                    self.adopt(opened);
                } else {
                    self.arriving = Some(Box::new(opened));
                    self.ask_before(Leaving::ForOpened);
                }
                return self.notices.say(Level::Done, words);
            }
            _ if self.document().wardrobe.as_ref() != Some(&root) => return,
            StoredChange::Files { collection, document, worn } => {
                self.edit("add files to the wardrobe", |document| {
                    collection.move_in(document, &root, &worn)
                });
                format!("Added {} to the wardrobe.", counted(document.files.len(), "file"))
            }
            StoredChange::Settings(piece, saved) => {
                self.history.respell(|document| drop_saved(document, &piece, &saved));
                drop_saved(&mut self.session.saved, &piece, &saved);
                self.session.saved.tidy();
                format!("Saved the changes to {}. Build to apply them.", piece.name())
            }
            StoredChange::Other(words) => words,
        };
        let read = Reloaded { wardrobe: Some(Ok(read_back)), ..Reloaded::default() };
        self.reader.add(read, self.history.document(), &mut self.notices);
        self.notices.say(Level::Done, words);
    }
}

/// Takes out of a document what the wardrobe now says of a piece, so that no stroke is made twice.
fn drop_saved(document: &mut Document, piece: &PieceId, saved: &PieceSettings) {
    let Some(own) = document.settings.get_mut(piece) else { return };
    let shared =
        own.strokes.iter().zip(&saved.strokes).take_while(|(own, saved)| own == saved).count();
    let strokes = own.strokes.split_off(shared);
    if own.without_strokes() == saved.without_strokes() {
        *own = PieceSettings::default();
    }
    own.strokes = strokes;
}
