//! A wardrobe's folder on disk: its build, gate, sign-off and looks.
//!
//! ```no_run
//! use muslin::wardrobe::{BuildOptions, Wardrobe};
//!
//! let wardrobe = Wardrobe::open("wardrobe")?;
//! let built = wardrobe.build(&BuildOptions::default(), &muslin::Progress::default())?;
//! assert!(built.passed);
//! let guard = wardrobe.dress(wardrobe.look("guard")?)?;
//! muslin::formats::write_atomic("guard.glb", &guard.export(true)?)?;
//! # Ok::<(), muslin::Error>(())
//! ```

mod approved;
mod brought;
mod budget;
mod build;
mod dress;
mod editing;
mod folder;
mod gate;
mod hair;
mod in_turns;
mod make;
mod manifest;
mod pairs;
mod patterns;
mod plan;
mod preview;
mod remarks;
mod reviews;
mod saving;
mod settings;
mod sources;
mod status;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use build::{BuildOptions, Built, BuiltFit};
pub use dress::Dressed;
pub use gate::{Refusal, Rule};
pub use reviews::Verdict;
pub use saving::{Saved, save_recipe};
pub use sources::{BodySource, PieceSource};
pub use status::{Cell, State};

pub(crate) use brought::BroughtMesh;
pub(crate) use editing::{NewFile, add_files, look_text, mesh_settings_text};
pub(crate) use make::MadeFile;
#[cfg(feature = "cli")]
pub(crate) use manifest::Manifest;
pub(crate) use pairs::Clash;
pub(crate) use preview::{MakeRequest, OpenWardrobe, Preview, Previewed, PreviewedFile};
pub(crate) use remarks::Remarks;
pub(crate) use settings::parse_look;
pub(crate) use sources::Origin;
pub(crate) use status::Status;

use crate::fingerprint::ContentHash;
use crate::formats::{OutputGuard, same_name, stem, unknown};
use crate::kit::Palette;
use crate::outfit::{HairColour, Look};
use crate::{Error, Result};

/// The newest version of the folder's TOML files and manifests that this Muslin reads.
const VERSION: u32 = 1;

/// A wardrobe's sources as they were when it was opened. What is built and what is reviewed is
/// read from disk each time it is asked for.
#[derive(Debug, Clone)]
pub struct Wardrobe {
    root: PathBuf,
    settings: settings::Settings,
    bodies: Vec<BodySource>,
    /// The pieces in the order they are put on: lowest layer first.
    pieces: Vec<PieceSource>,
    looks: Vec<Look>,
    /// The files in `clips/`.
    clips: Vec<sources::HashedFile>,
    /// Pieces that were left out because of where they are filed.
    misfiled: Vec<Refusal>,
    hair: hair::HairSources,
}

impl Wardrobe {
    /// Lists the folder and reads its TOML files. No model is read yet.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        folder::open(folder.as_ref())
    }

    /// The folder, as it was named.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Its bodies, sorted by name.
    pub fn bodies(&self) -> &[BodySource] {
        &self.bodies
    }

    /// Its recipes and meshes, lowest layer first.
    pub fn pieces(&self) -> &[PieceSource] {
        &self.pieces
    }

    /// Its looks, sorted by name.
    pub fn looks(&self) -> &[Look] {
        &self.looks
    }

    /// The body with this name, in any letter case.
    pub fn body(&self, name: &str) -> Result<&BodySource> {
        self.named("body", name, &self.bodies, |body| &body.name)
    }

    /// The piece with this name, in any letter case.
    pub fn piece(&self, name: &str) -> Result<&PieceSource> {
        self.named("piece", name, &self.pieces, |piece| &piece.name)
    }

    /// The look with this name, in any letter case.
    pub fn look(&self, name: &str) -> Result<&Look> {
        self.named("look", name, &self.looks, |look| &look.name)
    }

    /// The look that [`Look::pack`] made these bytes of.
    pub fn unpack(&self, bytes: &[u8]) -> Result<Look> {
        let mut names: Vec<String> = self.bodies.iter().map(|body| body.name.clone()).collect();
        names.extend(self.pieces.iter().map(|piece| piece.name.clone()));
        for inside in ["heads", "pieces/hair", "pieces/beard"] {
            for stem in folder::entries(&self.root.join(inside))?.iter().map(|file| stem(file)) {
                names.extend(
                    ["hair_", "beard_"].map(|prefix| stem.trim_start_matches(prefix).to_owned()),
                );
            }
        }
        let colours = HairColour::ALL.map(HairColour::name).into_iter();
        names.extend(colours.chain(["auto", "bald", "none", ""]).map(str::to_owned));
        Look::unpack(bytes, &names)
    }

    fn named<'a, T>(
        &self,
        what: &str,
        name: &str,
        list: &'a [T],
        name_of: fn(&T) -> &String,
    ) -> Result<&'a T> {
        let exact = list.iter().find(|item| name_of(item) == name);
        let found = exact.or_else(|| list.iter().find(|item| same_name(name_of(item), name)));
        found.ok_or_else(|| Error::file(&self.root, unknown(what, name, list.iter().map(name_of))))
    }

    /// Where a piece fitted to a body is kept. Its manifest is beside it.
    pub fn fitted_path(&self, body: &BodySource, piece: &PieceSource) -> PathBuf {
        let folder = self.root.join("fitted").join(&body.name).join(&piece.folder);
        folder.join(format!("{}.glb", piece.name))
    }

    pub(crate) fn palette(&self) -> Result<Palette> {
        self.settings.palette()
    }

    /// The colours that `wardrobe.toml` changes, by name.
    pub(crate) fn palette_settings(&self) -> &BTreeMap<String, String> {
        &self.settings.palette
    }

    /// Keeps outputs from replacing anything that the wardrobe reads or has built.
    pub(crate) fn protect(&self, guard: &mut OutputGuard) {
        for folder in ["bodies", "heads", "clips", "pieces", "fitted", "sets"] {
            guard.protect_folder(&self.root.join(folder));
        }
        guard.protect_files(["wardrobe.toml", "reviews.toml"].map(|name| self.root.join(name)));
        guard.protect_files(self.looks.iter().map(|look| self.look_path(look)));
        guard.protect_files(self.outside_files());
    }

    /// The files that settings name, which may be anywhere.
    pub(crate) fn outside_files(&self) -> Vec<PathBuf> {
        let clip_files = self.bodies.iter().flat_map(|body| &body.clip_files);
        let mut files: Vec<PathBuf> = clip_files.map(|file| file.path.clone()).collect();
        for piece in &self.pieces {
            for body in &self.bodies {
                files.extend(piece.settings(body).paths().cloned());
            }
        }
        files
    }
}

/// The hash of some contents, as manifests write it.
fn digest(bytes: impl AsRef<[u8]>) -> String {
    ContentHash::of_bytes(bytes).to_string()
}
