//! Everything the window knows. A command changes the plan or the view at once; [`State::advance`]
//! then starts whatever jobs bring the outfit, its check and its fit up to date.

mod apply;
mod body;
mod built;
mod dialog;
mod dials;
mod dressing;
mod errands;
mod fitting;
mod inspection;
mod library;
mod making;
mod opening;
mod orbit;
mod plan;
mod playhead;
mod saving;
mod sheets;
mod stock;
mod view;
mod visit;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

pub(super) use crate::findings::Probe;
pub(super) use dialog::{Dialog, Leaving, Scope, SheetKind, SheetRequest, Writing, typed_path};
pub(super) use dials::Dial;
pub(super) use dressing::Dressed;
pub(super) use inspection::{Inspection, Review};
pub(super) use library::Use;
pub(super) use plan::{BodyKey, Key, Placing};
pub(super) use playhead::SPEEDS;
pub(super) use stock::Stock;
pub(super) use view::{Measure, Side};

use super::job::Job;

use crate::outfit::Body;
use crate::outfit::Moment;
use crate::render::Viewer;
use crate::rig::Pose;
use crate::{Error, check, fit};
use inspection::Wanted;
use library::Library;
use plan::{History, Plan};

/// More notices than this would bury the viewport; the oldest go.
const MAX_NOTICES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// Goes at the next change to the plan, as does `Done`.
    Hint,
    Done,
    /// Stays until it is dismissed.
    Error,
}

pub(super) struct Notice {
    pub level: Level,
    pub text: String,
    /// The file that it complains of.
    file: Option<PathBuf>,
}

pub(super) struct State {
    context: egui::Context,
    pub library: Library,
    pub plan: Plan,
    pub history: History,
    /// Counts changes to the plan and the library.
    revision: u64,
    /// The dial being dragged.
    gesture: Option<(Key, &'static str)>,
    /// The demo's tight piece, until its dial is touched: that change is ours, not unsaved work.
    demo_piece: Option<Key>,
    pub rule: check::Options,
    pub fit_options: fit::Options,

    /// What is on show, which trails the plan while a job catches up.
    pub dressed: Option<Dressed>,
    dressing: Option<Job<Dressed>>,
    /// The revision that the latest dressing was begun for.
    dressed_revision: u64,
    pub fitting: Option<fitting::Fitting>,
    pub inspection: Inspection,
    pub inspection_before: Inspection,
    /// The results from before the latest change, drawn faintly on the timeline.
    pub ghost: Option<Review>,
    pub errands: Vec<errands::Errand>,
    watch: watch::Watch,

    pub playhead: playhead::Playhead,
    pub pose: Pose,
    pub view: view::View,
    /// One for each [`Side`].
    pub viewers: [Viewer; 2],
    pub dialog: Option<Dialog>,
    pub notices: Vec<Notice>,
    /// The fits, by id, and the unfitted pieces, by stamp, that have been written to a file.
    written: Vec<u64>,
    is_quitting: bool,
}

impl State {
    pub fn new(context: &egui::Context) -> Self {
        let viewer = Viewer::default();
        Self {
            context: context.clone(),
            library: Library::built_in(),
            plan: Plan::default(),
            history: History::default(),
            revision: 0,
            gesture: None,
            demo_piece: None,
            rule: check::Options::default(),
            fit_options: fit::Options::default(),
            dressed: None,
            dressing: None,
            dressed_revision: 0,
            fitting: None,
            inspection: Inspection::default(),
            inspection_before: Inspection::default(),
            ghost: None,
            errands: Vec::new(),
            watch: watch::Watch::new(context),
            playhead: playhead::Playhead::default(),
            pose: Pose::default(),
            view: view::View::default(),
            viewers: [viewer.twin(), viewer],
            dialog: None,
            notices: Vec::new(),
            written: Vec::new(),
            is_quitting: false,
        }
    }

    pub fn body(&self) -> Option<&Arc<Body>> {
        self.dressed.as_ref().map(|dressed| dressed.outfit.body())
    }

    /// The selected piece, if it is on show, and its index in the outfit.
    pub fn selected(&self) -> Option<(&Key, usize)> {
        let key = self.view.selected.as_ref()?;
        Some((key, self.dressed.as_ref()?.plan.worn.iter().position(|worn| worn == key)?))
    }

    pub fn is_dressing(&self) -> bool {
        self.dressing.is_some() || self.dressed_revision != self.revision
    }

    pub fn is_busy(&self) -> bool {
        let is_checking = !self.view.shows_grid
            && (self.inspection.is_busy() || self.inspection_before.is_busy());
        self.is_dressing() || is_checking || self.fitting.is_some() || !self.errands.is_empty()
    }

    /// Takes in what has finished and starts what is due. It asks for another frame only while
    /// something moves; a job asks for one when it ends.
    pub fn advance(&mut self) {
        let context = self.context.clone();
        let (now, is_held) = context.input(|input| (input.time, input.pointer.any_down()));
        self.gesture.take_if(|_| !is_held);
        let changed = self.watch.take_changed(&context);
        if !changed.is_empty() {
            self.reload(Some(&changed));
        }
        self.finish_errands();
        self.finish_fitting();
        self.dress();
        if self.view.orbit.advance(now) {
            context.request_repaint();
        }
        let Some(body) = self.body().cloned() else { return };
        if let Some(wait) = self.playhead.advance(&body, now) {
            context.request_repaint_after(wait);
        }
        self.pose = body.pose_at(Moment {
            clip: self.playhead.clip_of(&body).into(),
            frame: self.playhead.frame,
        });
        for (slot, weight) in body.skeleton().morphs().iter().zip(&mut self.pose.morphs) {
            *weight = self.view.morphs.get(&slot.name).copied().unwrap_or(*weight);
        }
        // Behind the grid nobody sees the outfit, and a build can use the cores.
        if !self.view.shows_grid {
            self.inspect();
            self.go_to_awaited();
            self.settle();
        }
    }

    fn inspect(&mut self) {
        let Some(dressed) = &self.dressed else { return };
        let wanted = Wanted {
            outfit: &dressed.outfit,
            rule: &self.rule,
            clip: self.playhead.clip_of(dressed.outfit.body()),
            pose: &self.pose,
            is_playing: self.playhead.is_playing,
            is_dragging: self.gesture.is_some(),
            is_passing: self.gesture.is_some()
                || self.is_dressing()
                || self.fitting.is_some()
                || !self.unsettled().is_empty(),
        };
        let failure = self.inspection.follow(&self.context, &wanted);
        match dressed.before.as_ref().filter(|_| self.sides().contains(&Side::Before)) {
            Some(outfit) => {
                _ = self.inspection_before.follow(&self.context, &Wanted { outfit, ..wanted })
            }
            None => self.inspection_before = Inspection::default(),
        }
        failure.iter().for_each(|error| self.fail(error));
    }

    /// Changes the plan, as one step to undo.
    fn edit(&mut self, step: impl Into<String>, change: impl FnOnce(&mut Plan, &Library)) {
        if self.plan.body.is_some() {
            self.history.record(step.into(), &self.plan);
        }
        self.notices.retain(|notice| notice.level == Level::Error);
        self.remember_curve();
        change(&mut self.plan, &self.library);
        self.revision += 1;
    }

    fn remember_curve(&mut self) {
        self.ghost.clone_from(&self.inspection.review);
    }

    fn notify(&mut self, level: Level, text: impl ToString) {
        let text = text.to_string();
        self.notices.retain(|notice| notice.text != text && notice.level == Level::Error);
        self.notices.push(Notice { level, text, file: None });
        self.notices.drain(..self.notices.len().saturating_sub(MAX_NOTICES));
    }

    fn fail(&mut self, error: &Error) {
        if !matches!(error, Error::Cancelled) {
            self.notify(Level::Error, error);
        }
        if let (Error::File { path, .. }, Some(notice)) = (error, self.notices.last_mut()) {
            notice.file = Some(path.clone());
        }
    }
}
