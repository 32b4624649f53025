//! The commands that change the document: the body, what it wears, and the rule.

use std::path::{Path, PathBuf};

use super::State;
use crate::app::notices::Level;
use crate::assemble::{BodySettings, RuleSettings};
use crate::check;
use crate::formats::file_name;
use crate::outfit::{Look, Place};
use crate::review::{BodyId, Document, FileRole, PieceId};

impl State {
    /// Changes the document, as one step to undo.
    pub(super) fn edit(&mut self, label: impl Into<String>, change: impl FnOnce(&mut Document)) {
        self.begin_step();
        self.history.edit(label, change);
    }

    /// As [`edit`](Self::edit), for a control that sends a change in each frame while it is held.
    pub(super) fn edit_in_gesture(&mut self, label: String, change: impl FnOnce(&mut Document)) {
        if !self.history.is_in_gesture() {
            self.begin_step();
        }
        self.history.edit_in_gesture(label, change);
    }

    /// Keeps the curve from before a change to compare with, and clears what was said about that.
    pub(super) fn begin_step(&mut self) {
        self.notices.clear_passing();
        self.ghost = self.inspector.latest().cloned();
    }

    /// The places that a piece fills: as it was last worn, or else as its file says.
    pub fn places_of(&self, piece: &PieceId) -> Vec<Place> {
        let known = self.known_places.get(piece).filter(|_| piece.file().is_some());
        known.cloned().unwrap_or_else(|| self.assets().stated_places(piece))
    }

    /// Every piece that the document wears, the parts of its dressed body included.
    pub fn worn(&self) -> Vec<PieceId> {
        let document = self.document();
        let parts = self.shown().into_iter().flat_map(|shown| &shown.evaluated.parts);
        parts.filter(|part| document.wears(part)).chain(&document.worn).cloned().collect()
    }

    /// The worn pieces that fill one of a piece's places.
    pub(super) fn displaced_by(&self, piece: &PieceId) -> Vec<PieceId> {
        let places = self.places_of(piece);
        let clashes = |worn: &PieceId| {
            self.places_of(worn)
                .iter()
                .any(|theirs| places.iter().any(|own| own.is_same_as(theirs)))
        };
        self.worn().into_iter().filter(|worn| worn != piece && clashes(worn)).collect()
    }

    pub(super) fn put_on(&mut self, piece: PieceId) {
        let displaced = self.displaced_by(&piece);
        self.view.selected = Some(piece.clone());
        self.edit(format!("put on {}", piece.name()), |document| {
            for worn in &displaced {
                document.take_off(worn);
            }
            document.put_on(piece);
        });
    }

    pub(super) fn take_off(&mut self, pieces: &[PieceId]) {
        self.edit(format!("take off {}", names_of(pieces)), |document| {
            for piece in pieces {
                document.take_off(piece);
            }
        });
    }

    pub(super) fn wear_look(&mut self, look: &Look) {
        let resolved = match self.assets().resolve_look(look) {
            Ok(resolved) => resolved,
            Err(error) => return self.notices.fail(&error),
        };
        let worn = self.worn();
        self.view.selected = resolved.worn.first().cloned();
        self.edit(format!("wear {}", look.name), |document| {
            for piece in &worn {
                document.take_off(piece);
            }
            // The user's own body is what they want to see the look on.
            if !matches!(document.body, Some(BodyId::File(_))) {
                document.body = resolved.body;
                document.head = resolved.head;
            }
            document.worn = resolved.worn;
            document.hair_colour = resolved.hair_colour;
            document.tint = resolved.tint;
        });
    }

    pub(super) fn set_role(&mut self, file: &Path, role: FileRole) {
        let checked = self.assets().file(file).and_then(|asset| asset.require_fit_for(file, role));
        match checked {
            Ok(()) => {
                self.edit(format!("take {} for {}", file_name(file), role.word()), |document| {
                    document.use_file(file, role);
                })
            }
            Err(error) => self.notices.fail(&error),
        }
    }

    pub(super) fn set_body_settings(&mut self, file: PathBuf, settings: BodySettings) {
        self.edit(format!("change how {} is read", file_name(&file)), |document| {
            document.body_settings.insert(file, settings);
        });
    }

    pub(super) fn close(&mut self, file: &Path) {
        let unsaved_before = self.unsaved().len();
        self.edit(format!("close {}", file_name(file)), |document| document.close_file(file));
        if self.unsaved().len() < unsaved_before {
            let text = format!(
                "Closed {}, and with it work that was not saved. Undo brings both back.",
                file_name(file)
            );
            self.notices.say(Level::Hint, text);
        }
    }

    /// The rule as the document has it now, less any accepted spots of its own.
    pub fn rule(&self) -> check::Options {
        self.document().rule.over(self.base_rule())
    }

    fn base_rule(&self) -> check::Options {
        self.shown().map(|shown| shown.evaluated.base_rule.clone()).unwrap_or_default()
    }

    pub(super) fn excuse(&mut self, name: &str, is_excused: bool) {
        let Some((body, clip)) = self.body().and_then(|body| Some((body, body.clip_named(name)?)))
        else {
            return;
        };
        let mut rule = self.rule();
        rule.set_excused(body, clip, is_excused);
        self.set_rule(&rule);
    }

    pub(super) fn set_rule(&mut self, rule: &check::Options) {
        let changes = RuleSettings::between(&self.base_rule(), rule);
        self.edit_in_gesture("change the rule".to_owned(), |document| {
            document.rule = RuleSettings { pull_back: document.rule.pull_back, ..changes };
        });
    }
}

pub(super) fn names_of(pieces: &[PieceId]) -> String {
    pieces.iter().map(PieceId::name).collect::<Vec<_>>().join(", ")
}
