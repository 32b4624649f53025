//! The window, driven by role and label.

pub mod driver;
mod fitting;
mod hands;
mod loading;
mod reviewing;
mod same_bytes;
mod sliders;
mod wardrobe;
mod whole_jobs;
mod xvfb;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers, Pos2, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use muslin::formats;
use muslin::glam::Vec3;
use muslin::outfit::Model;
use tempfile::TempDir;

use crate::shapes::{Shape, limb, skeleton};
use driver::Window;

/// On the limb's bones and two more, which reach high enough to tell a body from a sleeve.
fn rigged(name: &str, shape: &Shape) -> Model {
    let joints = [("lower", 0.0), ("upper", 0.9), ("top", 1.7), ("tip", 1.8)];
    let chain = |index: usize| (joints[index].0, index.checked_sub(1), Vec3::Y * joints[index].1);
    shape.model(name, &skeleton(&[0, 1, 2, 3].map(chain)), limb::blended(0.4))
}

fn body() -> Model {
    rigged("limb", &Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| limb::RADIUS))
}

/// A folder with a limb, a clip that bends it, and a sleeve that the skin is 9 mm through.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        let files = Self(TempDir::new().unwrap());
        files.write("limb.glb", &body());
        files.write("sleeve.glb", &rigged("sleeve", &limb::pinched(0.009)));
        files.write(
            "moves.glb",
            &Model { meshes: Vec::new(), clips: vec![limb::bend("bend", 40.0)], ..body() },
        );
        files
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, model: &Model) {
        formats::write_atomic(self.path(name), &formats::to_glb(model).unwrap()).unwrap();
    }

    /// In an order that says nothing of which is which.
    fn open(&self) -> Window {
        Window::open(["moves.glb", "sleeve.glb", "limb.glb"].map(|name| self.path(name)))
    }
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    fn worn(&self) -> Vec<String> {
        self.scene().outfit.pieces().iter().map(|piece| piece.name.clone()).collect()
    }

    fn drop_file(&mut self, path: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.settle();
    }

    fn release(&mut self, at: Pos2) {
        self.harness.drop_at(at);
        self.settle();
    }

    fn drag(&mut self, from: Pos2, by: egui::Vec2) {
        self.hold(from);
        for step in 1..=4 {
            self.harness.hover_at(from + by * step as f32 / 4.0);
            self.harness.run_steps(2);
        }
        self.release(from + by);
    }

    fn choose_in_menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.click(item);
    }

    fn points_of(&self, piece: usize) -> Vec<Vec3> {
        self.scene().outfit.pieces()[piece].surface().points().to_vec()
    }

    fn value_of(&self, slider: &str) -> f64 {
        self.harness
            .get_by_role_and_label(Role::Slider, slider)
            .accesskit_node()
            .numeric_value()
            .unwrap()
    }

    fn set(&mut self, slider: &str, value: f64) {
        self.harness.get_by_role_and_label(Role::Slider, slider).set_value_accesskit(value);
        self.settle();
    }

    fn type_into(&mut self, field: &str, text: &str) {
        self.harness.get_by_label(field).focus();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.get_by_label(field).type_text(text);
        self.harness.run_steps(3);
    }

    /// Answers the dialog that asks where to write.
    fn write_to(&mut self, path: &Path) {
        self.type_into("File to write", path.to_str().unwrap());
        self.click("Write");
    }

    #[track_caller]
    fn expect(&self, text: &str) {
        assert!(self.shows(text), "nothing says {text:?}:\n{:#?}", self.harness.root());
    }
}
