//! The window. Panels draw from the state and emit commands; the state applies them, and hands
//! anything slow to a job on another thread.

mod actions;
mod command;
mod job;
mod launch;
mod panels;
mod state;
mod theme;

use std::path::PathBuf;

pub use launch::run;

use crate::render::Scene;
use command::Command;
use state::State;

/// The whole interface, as eframe or a test harness drives it.
pub struct App {
    state: State,
}

impl App {
    /// Opens files or a wardrobe; with no path, the demo.
    pub fn new(context: &egui::Context, paths: Vec<PathBuf>) -> Self {
        theme::install(context);
        let mut state = State::new(context);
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
        self.state.scene(state::Side::After)
    }

    /// Whether the timeline has the curve of the clip on show, for the outfit on show.
    pub fn has_curve(&self) -> bool {
        let inspection = &self.state.inspection;
        let clip = self.state.playhead.clip.as_deref();
        inspection.is_current
            && inspection.review.as_ref().is_some_and(|review| review.sweep(clip).is_some())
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
        commands.extend((!dropped.is_empty()).then_some(Command::Open(dropped)));
        if self.state.dialog.is_none() {
            commands.extend(actions::pressed(ui.ctx()).into_iter().map(Command::Do));
        }
        panels::show(ui, &self.state, &mut commands);
        if !commands.is_empty() {
            commands.into_iter().for_each(|command| self.state.apply(command));
            self.state.advance();
            ui.ctx().request_repaint();
        }
    }

    fn on_exit(&mut self, _: Option<&glow::Context>) {
        self.state.viewers.iter().for_each(crate::render::Viewer::release);
    }
}
