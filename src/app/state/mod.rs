//! Everything that the window knows, and what it does each frame.
//!
//! The reviewer's choices are one plain document, in a [`History`]. All else is either derived from
//! that document or is only a way of looking at it:
//!
//! | Part | Holds |
//! |---|---|
//! | [`History`] | The document, and undo. Nothing else changes the document. |
//! | [`Session`] | The review's file, and what of the document is in it |
//! | [`Reader`] | The files that the document names, read again when they change |
//! | [`Evaluator`] | The outfit that the document and those files come to, and its fits |
//! | [`Inspector`] | The check of that outfit |
//! | [`LevelsCheck`] | The check of its other levels of detail |
//! | [`PoseCheck`] | The check of a pose that is being made by hand |
//! | [`Writer`] | Every write, in order, and a wardrobe's build |
//! | [`View`], [`Playhead`], [`Tools`] | The camera, the selection, the frame and the tool, which are not undone |
//! | [`Layout`] | The panels' sizes and the reviewer's name, which are kept between runs |
//!
//! A panel only reads the state, and sends commands. [`State::apply`] carries a command out at once,
//! mostly by editing the document. [`State::advance`] then tells each part what is wanted of it now.
//! Each part compares that with what it has, and starts a job if they differ. A job's result goes
//! only into the part that started it, and only if its question still stands. So no job can undo a
//! choice, and what is on show can be late but is never taken for current when it is not.

mod apply;
mod brushing;
mod editing;
mod fitting;
mod grid;
mod leaving;
mod looking;
mod notes;
mod opening;
mod posing;
mod reports;
mod saving;
mod sheets;
mod sliders;
mod storing;
#[cfg(test)]
mod tests;
mod verdict;
mod wardrobe;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub(super) use sliders::SliderValue;
pub(super) use verdict::Standing;

use super::browser::Browser;
use super::dialog::Dialog;
use super::evaluator::{Evaluator, Question, Shown};
use super::inspector::{CheckResults, Inspector, Subject, Wanted};
use super::job::Spawner;
use super::layout::Layout;
use super::levels::LevelsCheck;
use super::notices::Notices;
use super::playhead::Playhead;
use super::pose_check::PoseCheck;
use super::reader::{OpenedDocument, Reader};
use super::session::Session;
use super::storage::Storage;
use super::thumbnails::Thumbnails;
use super::tools::Tools;
use super::view::{Side, View};
use super::writer::Writer;
use crate::outfit::{Body, Place};
use crate::render::Viewer;
use crate::review::{Assets, Document, History, PieceId, SavedReview, WornPiece};
use crate::rig::Pose;
use brushing::Brushing;
use leaving::Quitting;
use looking::Lookups;

pub(super) struct State {
    window: egui::Context,
    spawner: Spawner,

    history: History,
    session: Session,
    reader: Reader,
    evaluator: Evaluator,
    inspector: Inspector,
    /// The check of the outfit before its fits, while that is on show.
    inspector_before: Inspector,
    levels_check: LevelsCheck,
    pose_check: PoseCheck,
    brushing: Brushing,
    writer: Writer,
    browser: Browser,
    lookups: Lookups,

    /// None if the window keeps nothing between runs.
    storage: Option<Storage>,
    /// What the recovery slot holds, or will once the writes are done.
    recovery_copy: Option<SavedReview>,
    /// A review or a wardrobe that was read, and waits for an answer about unsaved work.
    arriving: Option<Box<OpenedDocument>>,
    quitting: Quitting,
    /// Whether the pointer is down, which keeps a drag going.
    is_pointer_down: bool,
    /// The places that pieces were last seen to fill, for those that are not worn now.
    known_places: BTreeMap<PieceId, Vec<Place>>,
    title: String,

    /// The results from before the latest change, drawn faintly on the timeline.
    pub ghost: Option<CheckResults>,
    pub playhead: Playhead,
    pub pose: Pose,
    pub view: View,
    pub tools: Tools,
    pub layout: Layout,
    pub thumbnails: Thumbnails,
    /// One for each [`Side`].
    pub viewers: [Viewer; 2],
    pub dialog: Option<Dialog>,
    pub notices: Notices,
}

impl State {
    /// `storage_folder` is where recent reviews and unsaved work are kept between runs.
    pub fn new(window: &egui::Context, spawner: Spawner, storage_folder: Option<&Path>) -> Self {
        let viewer = Viewer::default();
        let mut notices = Notices::default();
        let storage = storage_folder
            .and_then(|folder| Storage::open(folder).inspect_err(|error| notices.fail(error)).ok());
        let mut state = Self {
            window: window.clone(),
            spawner,
            history: History::default(),
            session: Session::default(),
            reader: Reader::new(window),
            evaluator: Evaluator::default(),
            inspector: Inspector::default(),
            inspector_before: Inspector::default(),
            levels_check: LevelsCheck::default(),
            pose_check: PoseCheck::default(),
            brushing: Brushing::default(),
            writer: Writer::default(),
            browser: Browser::default(),
            lookups: Lookups::default(),
            layout: storage.as_ref().map(|storage| storage.layout.clone()).unwrap_or_default(),
            storage,
            recovery_copy: None,
            arriving: None,
            quitting: Quitting::No,
            is_pointer_down: false,
            known_places: BTreeMap::new(),
            title: String::new(),
            ghost: None,
            playhead: Playhead::default(),
            pose: Pose::default(),
            view: View::default(),
            tools: Tools::default(),
            thumbnails: Thumbnails::default(),
            viewers: [viewer.twin(), viewer],
            dialog: None,
            notices,
        };
        state.offer_recovery();
        state
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn document(&self) -> &Document {
        self.history.document()
    }

    pub fn assets(&self) -> &Assets {
        self.reader.assets()
    }

    /// The outfit on show, which trails the document while a job catches up.
    pub fn shown(&self) -> Option<&Shown> {
        self.evaluator.shown()
    }

    pub fn evaluator(&self) -> &Evaluator {
        &self.evaluator
    }

    pub fn inspector(&self, side: Side) -> &Inspector {
        match side {
            Side::Before => &self.inspector_before,
            Side::After => &self.inspector,
        }
    }

    pub fn body(&self) -> Option<&Arc<Body>> {
        self.shown().map(|shown| shown.evaluated.outfit.body())
    }

    /// The pieces on show, in the outfit's order.
    pub fn pieces(&self) -> &[WornPiece] {
        self.shown().map_or(&[], |shown| &shown.evaluated.pieces)
    }

    /// The selected piece, if it is on show.
    pub fn selected(&self) -> Option<&WornPiece> {
        self.shown()?.evaluated.piece(self.view.selected.as_ref()?)
    }

    /// Whether any job is running or due.
    pub fn is_busy(&self) -> bool {
        // A fit waits for the end of a drag, so it is not due until then.
        let is_fit_due = !self.evaluator.is_settled() && !self.is_dragging();
        // Behind the grid nobody sees the outfit, so it is neither checked nor fitted.
        let is_reviewing = !self.view.shows_grid
            && (is_fit_due
                || self.inspector.is_busy()
                || self.inspector_before.is_busy()
                || self.pose_check.is_running()
                || self.brushing.is_busy()
                || self.levels_check.is_running());
        is_reviewing
            || !self.evaluator.is_current()
            || !self.reader.is_idle()
            || self.writer.is_writing()
            || self.writer.is_building()
            || self.browser.is_open()
            || self.lookups.is_busy()
            || self.thumbnails.is_drawing()
    }

    /// Whether a slider, a brush or the gizmo is being dragged.
    fn is_dragging(&self) -> bool {
        self.is_pointer_down && self.history.is_in_gesture()
    }

    /// Takes in what has finished and starts what is due. It asks for another frame only while
    /// something moves, since a job asks for one when it ends.
    pub fn advance(&mut self) {
        let now = self.window.input(|input| input.time);
        self.finish_writes();
        self.finish_browsing();
        self.finish_opening();
        let is_building = self.writer.is_building();
        self.reader.start_reloading(
            &self.spawner,
            &self.window,
            self.history.document(),
            is_building,
        );
        self.evaluate();
        self.finish_lookups();
        self.keep_recovery_copy();
        self.keep_layout();
        self.follow_thumbnails();
        self.advance_quitting();
        self.update_title();
        if self.view.orbit.advance(now) {
            self.window.request_repaint();
        }

        let Some(body) = self.body().cloned() else { return };
        if let Some(wait) = self.playhead.advance(&body, now) {
            self.window.request_repaint_after(wait);
        }
        self.pose = self.pose_on(&body);
        for (name, &weight) in &self.view.morphs {
            body.set_morph(&mut self.pose, name, weight);
        }
        if !self.view.shows_grid {
            self.inspect();
            self.check_hand_pose();
            self.follow_brush();
            self.go_to_pending_focus();
            // The curve of the clip on show comes first, since a fit would take the cores from it.
            let has_curve = self.inspector.current().is_some() || self.inspector.is_stopped();
            if !self.is_dragging() && (has_curve || self.pieces().is_empty()) {
                self.evaluator.start_pending_fit(&self.spawner);
            }
        }
    }

    /// Notes whether a control is still held, once a frame's commands are applied. A slider sends its
    /// last value in the very frame in which it is let go, and that still belongs to the drag.
    pub fn end_frame(&mut self, is_pointer_down: bool, is_typing: bool) {
        let was_dragging = self.is_dragging();
        self.is_pointer_down = is_pointer_down;
        if !is_pointer_down && !is_typing {
            self.history.end_gesture();
        }
        if was_dragging && !self.is_dragging() {
            self.window.request_repaint();
        }
    }

    fn evaluate(&mut self) {
        let document = self.history.document();
        let is_as_saved = *document == self.session.saved;
        let question = Question {
            document: document.clone(),
            assets: self.reader.assets().clone(),
            level: self.view.level,
            saved_shapes: if is_as_saved {
                self.session.saved_shapes.clone()
            } else {
                BTreeMap::new()
            },
        };
        let body_before = self.shown().map(|shown| shown.document.body.clone());
        let is_dragging = self.is_dragging();
        if !self.evaluator.follow(&self.spawner, question, &self.viewers[0], is_dragging) {
            return;
        }

        // There is a new outfit, or none, and the view follows it.
        let Some(shown) = self.evaluator.shown() else {
            self.inspector = Inspector::default();
            self.inspector_before = Inspector::default();
            self.levels_check = LevelsCheck::default();
            self.ghost = None;
            self.view.forget_body();
            return;
        };
        self.known_places.extend(shown.places.clone());
        self.view.follow_outfit(&shown.evaluated);
        if body_before.as_ref() != Some(&shown.document.body) {
            self.ghost = None;
            self.view.forget_body();
            self.view.frame_body(shown.evaluated.outfit.body());
        }
    }

    fn inspect(&mut self) {
        let Some(shown) = self.evaluator.shown() else { return };
        let evaluated = &shown.evaluated;
        let wanted = Wanted {
            outfit: &evaluated.outfit,
            subject: Subject { outfit_key: evaluated.outfit_key, rule: evaluated.rule.clone() },
            clip: self.playhead.moment(evaluated.outfit.body()).clip,
            pose: &self.pose,
            is_playing: self.playhead.is_playing,
            wants_strain: self.view.shows_strain,
            is_dragged: self.is_dragging(),
            is_provisional: self.is_dragging() || !self.evaluator.is_settled(),
        };
        if let Some(error) = self.inspector.follow(&self.spawner, &wanted) {
            self.notices.fail(&error);
        }
        if shown.levels.is_empty() {
            self.levels_check = LevelsCheck::default();
        } else {
            let subject = Subject { outfit_key: shown.every_level_key, ..wanted.subject.clone() };
            let is_due = !wanted.is_provisional
                && self.inspector.current().is_some_and(CheckResults::is_complete);
            self.levels_check.follow(&self.spawner, &shown.every_level, subject, is_due);
        }
        match shown.before.as_ref().filter(|_| self.sides().contains(&Side::Before)) {
            Some((outfit, outfit_key)) => {
                let subject = Subject { outfit_key: *outfit_key, ..wanted.subject };
                // A rule that cannot be used has just been told of.
                _ = self
                    .inspector_before
                    .follow(&self.spawner, &Wanted { outfit, subject, ..wanted });
            }
            None => self.inspector_before = Inspector::default(),
        }
    }

    fn keep_layout(&mut self) {
        // Waiting for the pointer and the queue folds a resize into few writes.
        let is_settled = !self.is_pointer_down && !self.writer.is_writing();
        if let Some(storage) =
            self.storage.as_mut().filter(|storage| is_settled && storage.layout != self.layout)
        {
            self.writer.keep_house(&self.spawner, storage.note_layout(&self.layout));
        }
    }

    fn update_title(&mut self) {
        let title = self.session.title(self.document());
        if title != self.title {
            self.window.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
