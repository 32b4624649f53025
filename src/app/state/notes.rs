//! Pinning notes, and going back to what their authors saw.

use super::State;
use crate::app::view::{List, PendingFocus};
use crate::app::writer::{SAVING, Written};
use crate::findings::{Note, Signature};
use crate::outfit::HandPose;
use crate::review::{BodyId, PieceId};

impl State {
    /// Today's signature, by whoever is using the window.
    pub(super) fn signature(&self) -> Signature {
        Signature::today(&self.layout.author)
    }

    /// The document's notes, and then its wardrobe's.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.document()
            .notes
            .iter()
            .chain(self.wardrobe().into_iter().flat_map(|open| open.notes()))
    }

    /// Pins a note to the spot last gone to if that is on show, and otherwise to the view. A wardrobe records
    /// the notes on its own bodies, and the document those on any other.
    pub(super) fn pin_note(&mut self, text: &str) {
        let Some(body) = self.document().body.as_ref().map(BodyId::name) else { return };
        let spot = self.spot_on_show();
        let note = Note {
            text: text.trim().to_owned(),
            body,
            wears: self.pieces().iter().map(|piece| piece.name.clone()).collect(),
            piece: spot
                .map(|spot| &spot.piece)
                .or(self.selected().map(|piece| &piece.name))
                .cloned(),
            spot: spot.map(|spot| spot.id.clone()),
            by: self.signature(),
            pose: self.hand_pose(),
            camera: self.view.orbit.goal().into(),
        };
        self.view.list = List::Notes;
        match self.wardrobe().filter(|_| self.stored_body().is_some()) {
            Some(open) => {
                let wardrobe = open.wardrobe.clone();
                self.writer.write(&self.spawner, SAVING, move |_| {
                    wardrobe.add_note(&note).map(|()| Written::WardrobeReviews)
                });
            }
            None => self.edit("pin a note", |document| document.notes.push(note)),
        }
    }

    pub(super) fn remove_note(&mut self, note: Note) {
        if self.document().notes.contains(&note) {
            self.edit("remove a note", |document| document.notes.retain(|known| *known != note));
        } else if let Some(wardrobe) = self.wardrobe().map(|open| open.wardrobe.clone()) {
            self.writer.write(&self.spawner, SAVING, move |_| {
                wardrobe.remove_note(&note).map(|()| Written::WardrobeReviews)
            });
        }
    }

    /// Puts on what a note was made in, if that is not on show, and then takes its pose and its camera.
    pub(super) fn go_to_note(&mut self, note: Note) {
        let worn: Vec<&str> = self.pieces().iter().map(|piece| piece.name.as_str()).collect();
        let document = self.document();
        if !document.body.as_ref().is_some_and(|body| note.is_about(&body.name(), &worn)) {
            let body =
                self.assets().bodies(document).into_iter().find(|body| body.name() == note.body);
            let choices = self.assets().pieces(document);
            let named = |name: &String| choices.iter().find(|piece| piece.name() == *name).cloned();
            let wears: Vec<PieceId> = note.wears.iter().filter_map(named).collect();
            if let Some(body) = body {
                self.edit("go to a note", |document| {
                    document.change_body(body);
                    document.worn = wears;
                });
            }
        }
        self.view.shows_grid = false;
        self.view.pending_focus = Some(PendingFocus::Note(Box::new(note)));
    }

    /// Shows a note's view of the outfit that is on show.
    pub(super) fn look_as_noted(&mut self, note: &Note) {
        let piece = self.pieces().iter().find(|piece| Some(&piece.name) == note.piece.as_ref());
        self.view.selected = piece.map(|piece| piece.id.clone()).or(self.view.selected.clone());
        self.view.focused_spot = None;
        self.playhead.seek(note.pose.clip.clone(), note.pose.frame);
        self.tools.hand_pose = HandPose { clip: None, frame: 0, ..note.pose.clone() };
        self.view.orbit.glide_to(note.camera.into());
        self.window.request_repaint();
    }
}
