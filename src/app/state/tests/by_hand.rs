//! A window whose jobs run only when a test says so.

use std::path::Path;
use std::sync::{Arc, Mutex};

use glam::Vec3;

use super::*;
use crate::app::job::{Spawner, Task};
use crate::app::state::State;

/// Far more jobs than any test needs. It stops a window that never settles.
const MAX_JOBS: usize = 500;

pub struct ByHand {
    pub state: State,
    waiting: Arc<Mutex<Vec<Task>>>,
}

impl ByHand {
    pub fn new(storage: Option<&Path>) -> Self {
        let window = egui::Context::default();
        let waiting: Arc<Mutex<Vec<Task>>> = Arc::default();
        let queue = waiting.clone();
        let spawner = Spawner::new(&window, move |task| queue.lock().unwrap().push(task));
        Self { state: State::new(&window, spawner, storage), waiting }
    }

    /// A window that has opened these files, and settled.
    pub fn with(files: &Files, names: &[&str]) -> Self {
        let mut window = Self::new(None);
        window.open(files, names);
        window
    }

    /// A window on the limb, its sleeve and its clip.
    pub fn with_sleeve(files: &Files) -> Self {
        Self::with(files, &["limb.glb", "sleeve.glb", "moves.glb"])
    }

    /// Applies a command in one frame, and runs no job.
    pub fn send(&mut self, command: Command) {
        self.state.apply(command);
        self.state.end_frame(false, false);
        self.state.advance();
    }

    pub fn send_and_settle(&mut self, command: Command) {
        self.send(command);
        self.settle();
    }

    pub fn act(&mut self, action: Action) {
        self.send_and_settle(Command::Do(action));
    }

    pub fn open(&mut self, files: &Files, names: &[&str]) {
        self.send_and_settle(Command::Open(names.iter().map(|name| files.path(name)).collect()));
    }

    pub fn save_as(&mut self, path: &Path) {
        self.send_and_settle(Command::Write(Writing::Review { then: None }, path.to_owned()));
    }

    pub fn set_limit(&mut self, limit_mm: f32) {
        let mut rule = self.state.rule();
        rule.limit_mm = limit_mm;
        self.send(Command::SetRule(Box::new(rule)));
    }

    pub fn accept_worst_spot(&mut self) {
        self.act(Action::Spot(1));
        self.act(Action::Accept);
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.lock().unwrap().len()
    }

    /// Takes the waiting jobs away, to be run later.
    pub fn hold_back(&mut self) -> Vec<Task> {
        std::mem::take(&mut self.waiting.lock().unwrap())
    }

    /// Runs one of the waiting jobs, and then a frame.
    pub fn run(&mut self, index: usize) {
        let task = self.waiting.lock().unwrap().remove(index);
        self.finish(vec![task]);
    }

    pub fn finish(&mut self, tasks: Vec<Task>) {
        for task in tasks {
            task();
            self.state.advance();
        }
    }

    /// Runs jobs, oldest first, until none is waiting or `is_reached` holds.
    pub fn run_until(&mut self, is_reached: impl Fn(&State) -> bool) {
        for _ in 0..MAX_JOBS {
            self.state.advance();
            if is_reached(&self.state) || self.waiting_count() == 0 {
                return;
            }
            self.run(0);
        }
        panic!("the window starts jobs for ever");
    }

    pub fn settle(&mut self) {
        self.run_until(|_| false);
        assert!(!self.state.is_busy(), "the window is busy, and has no job");
    }

    pub fn standing(&self) -> Option<Standing> {
        self.state.verdict(Side::After).map(|(standing, _)| standing)
    }

    pub fn worn(&self) -> Vec<&str> {
        self.state.pieces().iter().map(|piece| piece.name.as_str()).collect()
    }

    /// The points of a piece as it is worn.
    pub fn shape(&self, index: usize) -> Vec<Vec3> {
        self.state.pieces()[index].current().surface().points().to_vec()
    }

    pub fn unsaved(&self) -> Vec<String> {
        self.state.unsaved().iter().map(ToString::to_string).collect()
    }

    pub fn has_notice(&self, text: &str) -> bool {
        self.state.notices.all().iter().any(|notice| notice.text.contains(text))
    }
}
