//! The window. Panels draw from the state and emit commands; the state applies them, and hands
//! anything slow to a job on another thread. `state/mod.rs` has the overview.

mod actions;
mod browser;
mod command;
mod desktop;
mod dialog;
mod evaluator;
mod inspector;
mod job;
mod launch;
mod layout;
mod levels;
mod notices;
mod orbit;
mod panels;
mod playhead;
mod pose_check;
mod reader;
mod session;
mod state;
mod storage;
mod theme;
mod thumbnails;
mod tools;
mod view;
mod watch;
mod writer;

use std::path::{Path, PathBuf};

pub use launch::run;

use crate::render::Scene;
use command::Command;
use job::Spawner;
use state::State;
use view::Side;

/// The whole interface, as eframe or a test harness drives it.
pub struct App {
    state: State,
}

impl App {
    /// Opens files, a review or a wardrobe; with no path, the demo. Nothing is kept between runs.
    pub fn new(context: &egui::Context, paths: Vec<PathBuf>) -> Self {
        Self::with_storage(context, paths, None)
    }

    /// As [`new`](Self::new), but recent reviews and unsaved work are kept in a folder.
    pub fn with_storage(
        context: &egui::Context,
        paths: Vec<PathBuf>,
        folder: Option<&Path>,
    ) -> Self {
        theme::install(context);
        let mut state = State::new(context, Spawner::threads(context), folder);
        state.apply(if paths.is_empty() {
            Command::Do(actions::Action::OpenDemo)
        } else {
            Command::Open(paths)
        });
        Self { state }
    }

    /// Whether any job is still running.
    pub fn is_busy(&self) -> bool {
        self.state.is_busy()
    }

    /// What the viewport shows.
    pub fn scene(&self) -> Option<Scene> {
        self.state.scene(Side::After)
    }

    /// Whether the timeline has the curve of the clip on show, for the outfit on show.
    pub fn has_curve(&self) -> bool {
        let results = self.state.inspector(Side::After).current();
        results.is_some_and(|results| results.sweep(self.state.playhead.clip.as_deref()).is_some())
    }
}

impl eframe::App for App {
    // eframe also calls this while the window is hidden, so work goes on behind other windows.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().close_requested()) && !self.state.may_close() {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
        }
        self.state.advance();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let mut commands = Vec::new();
        let dropped = ui.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect::<Vec<_>>()
        });
        if !dropped.is_empty() {
            commands.push(Command::Open(dropped));
        }
        if self.state.dialog.is_none() {
            commands.extend(actions::pressed(ui.ctx()).into_iter().map(Command::Do));
        }
        panels::show(ui, &self.state, &mut commands);

        let has_commands = !commands.is_empty();
        for command in commands {
            self.state.apply(command);
        }
        self.state
            .end_frame(ui.input(|input| input.pointer.any_down()), ui.ctx().text_edit_focused());
        if has_commands {
            self.state.advance();
            ui.ctx().request_repaint();
        }
    }

    fn on_exit(&mut self, _: Option<&glow::Context>) {
        self.state.viewers.iter().for_each(crate::render::Viewer::release);
    }
}
