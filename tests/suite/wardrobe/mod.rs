//! Wardrobes: the dresser, the build, the gate, reviews and export.

mod build;
mod corpus;
mod dresser;
mod export;
mod gate;
mod godot;
mod reviews;
mod text;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use muslin::formats::{read_bytes, to_glb, write_atomic};
use muslin::kit::Recipe;
use muslin::outfit::Model;
use muslin::wardrobe::{BuildOptions, Built, Wardrobe};
use muslin::{Progress, demo};

use crate::shapes::{Shape, limb};
use crate::support::{PROGRAM, Run, finish};

/// A wardrobe, or loose files, in a temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Two bending limbs, a sleeve that pokes, and a coat that a look wears over it.
    pub fn limbs() -> Self {
        let folder = Self::empty();
        folder.model("bodies/thick.glb", &limb::body());
        folder.model("bodies/thin.glb", &limb_of(0.145));
        let clips =
            Model { clips: vec![limb::bend("bend", 30.0)], meshes: Vec::new(), ..limb::body() };
        folder.model("clips/moves.glb", &clips);
        folder.model("pieces/chest/sleeve.glb", &limb::piece("sleeve", &limb::pinched(0.008)));
        folder.model("pieces/chest/coat.glb", &limb::piece("coat", &limb::sleeve(|_, _| 0.03)));
        folder.write("pieces/chest/coat.toml", "places = [\"chest/1\", \"legs/1\"]");
        folder.write("looks/warm.toml", "body = \"thick\"\nwears = [\"sleeve\", \"coat\"]");
        folder
    }

    /// The demo human with one clip, and some of the kit.
    fn human(recipes: &[&str]) -> Self {
        let folder = Self::empty();
        let mut human = read_bytes("human", &demo::body_glb("human").unwrap()).unwrap();
        human.clips.retain(|clip| clip.name == "attack_claw");
        folder.model("bodies/human.glb", &human);
        for recipe in recipes.iter().map(|name| Recipe::built_in(name).unwrap()) {
            let path = format!("pieces/{}/{}.toml", recipe.places()[0].slot, recipe.name());
            folder.write(&path, recipe.to_toml());
        }
        folder
    }

    pub fn built(self) -> Self {
        let built = self.build();
        assert!(built.passed, "{:#?}", built.refusals);
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        write_atomic(self.path(file), contents.as_ref()).unwrap();
    }

    pub fn model(&self, file: &str, model: &Model) {
        self.write(file, to_glb(model).unwrap());
    }

    pub fn open(&self) -> Wardrobe {
        Wardrobe::open(self.0.path()).unwrap()
    }

    pub fn build(&self) -> Built {
        self.open().build(&BuildOptions::default(), &Progress::default()).unwrap()
    }

    /// The program, to be run in this folder with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        finish(&mut self.command(line))
    }

    /// Runs the program once for each line, all at the same time.
    pub fn run_together(&self, lines: &[impl AsRef<str> + Sync]) -> Vec<Run> {
        std::thread::scope(|scope| {
            let running: Vec<_> =
                lines.iter().map(|line| scope.spawn(|| self.run(line.as_ref()))).collect();
            running.into_iter().map(|thread| thread.join().unwrap()).collect()
        })
    }

    /// The fits that a build redoes.
    fn rebuilt(&self) -> Vec<String> {
        let fits = self.build().fits.into_iter().filter(|fit| fit.rebuilt);
        fits.map(|fit| format!("{}/{}", fit.body, fit.piece)).collect()
    }

    /// The hash of every file, hidden ones too.
    pub fn files(&self) -> BTreeMap<PathBuf, blake3::Hash> {
        let hash = |path: PathBuf| {
            (
                path.strip_prefix(self.0.path()).unwrap().into(),
                blake3::hash(&fs::read(&path).unwrap()),
            )
        };
        files_under(self.0.path()).into_iter().map(hash).collect()
    }

    pub fn copy_in(&self, from: &Path, to: &str) {
        for file in files_under(from) {
            let inside = self.path(to).join(file.strip_prefix(from).unwrap());
            write_atomic(inside, &fs::read(file).unwrap()).unwrap();
        }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn limb_of(radius: f32) -> Model {
    limb::piece("limb", &Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| radius))
}
