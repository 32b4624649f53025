//! A folder of small files to review.

use std::path::PathBuf;

use glam::Vec3;
use tempfile::TempDir;

use super::shapes::{Shape, limb, skeleton};
use crate::formats::{to_glb, write_atomic};
use crate::outfit::Model;
use crate::review::PieceId;

/// A shape on the limb's bones and two more, which reach high enough to tell a body from a sleeve.
fn rigged(name: &str, shape: &Shape) -> Model {
    let bones = skeleton(&[
        ("lower", None, Vec3::ZERO),
        ("upper", Some(0), Vec3::Y * 0.9),
        ("top", Some(1), Vec3::Y * 1.7),
        ("tip", Some(2), Vec3::Y * 1.8),
    ]);
    shape.model(name, &bones, limb::blended(0.4))
}

pub fn body() -> Model {
    rigged("limb", &Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| limb::RADIUS))
}

/// A sleeve that the skin is `depth` metres through; it is clear of the skin if that is negative.
pub fn sleeve(depth: f32) -> Model {
    let shape = if depth > 0.0 { limb::pinched(depth) } else { limb::sleeve(|_, _| -depth) };
    rigged("sleeve", &shape)
}

pub fn clips(name: &str, degrees: f32) -> Model {
    Model { meshes: Vec::new(), clips: vec![limb::bend(name, degrees)], ..body() }
}

pub struct Files(TempDir);

impl Files {
    /// A limb, a clip that bends it, and a sleeve that the skin is 9 mm through.
    pub fn new() -> Self {
        let files = Self(TempDir::new().unwrap());
        files.write("limb.glb", &body());
        files.write("sleeve.glb", &sleeve(0.009));
        files.write("moves.glb", &clips("bend", 20.0));
        files
    }

    /// Adds a wardrobe of the same three files, in a folder of this name.
    pub fn with_wardrobe(self, folder: &str) -> Self {
        self.write(&format!("{folder}/bodies/limb.glb"), &body());
        self.write(&format!("{folder}/pieces/chest/sleeve.glb"), &sleeve(0.009));
        self.write(&format!("{folder}/clips/moves.glb"), &clips("bend", 20.0));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn piece(&self, name: &str) -> PieceId {
        PieceId::File(self.path(name))
    }

    pub fn write(&self, name: &str, model: &Model) {
        write_atomic(self.path(name), &to_glb(model).unwrap()).unwrap();
    }

    pub fn write_text(&self, name: &str, text: &str) {
        write_atomic(self.path(name), text.as_bytes()).unwrap();
    }
}
