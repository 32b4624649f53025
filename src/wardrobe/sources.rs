//! The bodies and pieces that a wardrobe is built from.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::settings::{BodySettings, MeshSettings};
use super::{Wardrobe, digest};
use crate::Result;
use crate::check::matches_any;
use crate::formats::{self, files_of, pick_clips, read_file};
use crate::kit::{Recipe, Tailor};
#[cfg(feature = "gui")]
use crate::outfit::Piece;
use crate::outfit::{Body, Outfit, Place};

/// A model's file, and a hash of it with all it names, worked out when first asked for.
#[derive(Debug, Clone)]
pub(super) struct Hashed {
    pub path: PathBuf,
    hash: OnceLock<Result<String>>,
}

impl Hashed {
    pub fn new(path: PathBuf) -> Self {
        Self { path, hash: OnceLock::new() }
    }

    pub fn hash(&self) -> Result<String> {
        let hash = || {
            let files = files_of(&formats::read(&self.path)?);
            let hashes = files.iter().map(|file| digest(read_file(file).unwrap_or_default()));
            Ok(digest(hashes.collect::<String>()))
        };
        self.hash.get_or_init(hash).clone()
    }
}

/// A file in `bodies/`.
#[derive(Debug, Clone)]
pub struct BodySource {
    pub name: String,
    pub(super) file: Hashed,
    pub(super) clip_files: Vec<Hashed>,
    pub(super) settings: BodySettings,
}

impl BodySource {
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Whether a piece is built for it.
    pub(crate) fn takes(&self, piece: &PieceSource) -> bool {
        piece.is_drawn() && !matches_any(&self.settings.skip, &piece.name)
    }

    /// With only the clips of its own file.
    pub(super) fn read(&self) -> Result<Body> {
        let mut model = formats::read(self.path())?;
        self.settings.unit.unwrap_or_default().convert(&mut model)?;
        let mut body = Body::new(model)?;
        if !self.settings.bones.is_empty() {
            body.set_bone_map(&self.settings.bones)?;
        }
        Ok(body)
    }
}

/// A recipe or a brought mesh in `pieces/`.
#[derive(Debug, Clone)]
pub struct PieceSource {
    pub name: String,
    /// The slot it is filed under, as its folder spells it.
    pub folder: String,
    /// The places it fills, each slot under its own name.
    pub places: Vec<Place>,
    /// The recipe or the mesh.
    pub path: PathBuf,
    pub(super) made: Made,
}

#[derive(Debug, Clone)]
pub(super) enum Made {
    Grown(Box<Recipe>),
    Brought(Hashed, MeshSettings),
    /// In a slot that is not drawn: looks can name it, and nothing is built.
    Listed,
}

impl PieceSource {
    /// Its recipe, if it is grown.
    pub fn recipe(&self) -> Option<&Recipe> {
        match &self.made {
            Made::Grown(recipe) => Some(recipe),
            _ => None,
        }
    }

    /// False for an amulet, a ring or the like, which is only listed.
    pub(crate) fn is_drawn(&self) -> bool {
        !matches!(self.made, Made::Listed)
    }

    pub(super) fn is_mask_only(&self) -> bool {
        matches!(&self.made, Made::Brought(_, settings) if settings.mask_only)
    }

    /// A place that both fill.
    pub(crate) fn clash_with(&self, other: &Self) -> Option<&Place> {
        self.places.iter().find(|place| other.places.contains(place))
    }

    /// Equal for two sources that give the same piece on a body.
    pub(super) fn hash_for(&self, body: &BodySource) -> Result<String> {
        let own = match &self.made {
            Made::Grown(recipe) => recipe.hash_for(&body.name),
            Made::Brought(file, settings) => format!("{} {settings:?}", file.hash()?),
            Made::Listed => String::new(),
        };
        Ok(digest(format!("{own} {:?}", self.places)))
    }
}

impl Wardrobe {
    /// What grows this wardrobe's recipes on a body, in its palette.
    pub(crate) fn tailor(&self, body: &Body) -> Result<Tailor> {
        Ok(Tailor::new(body)?.with_palette(self.settings.palette()?))
    }

    /// A brought piece on a body, placed as a build would place it but not yet fitted.
    #[cfg(feature = "gui")]
    pub(crate) fn load_unfitted(&self, body: &Body, piece: &PieceSource) -> Result<Piece> {
        super::brought::placed(self, body, piece, &mut Vec::new())
    }

    /// The bare body with all its clips, and any warnings. A file in `clips/` that does not bind to
    /// it is passed over, as being for another body.
    pub(crate) fn load_body(&self, source: &BodySource) -> Result<(Outfit, Vec<String>)> {
        let mut body = source.read()?;
        let mut warnings = body.model().warnings.clone();
        for file in &source.clip_files {
            warnings.extend(body.add_clips(&formats::read(&file.path)?)?);
        }
        let is_own = |file: &Hashed| {
            let path = file.path.canonicalize().ok();
            source.clip_files.iter().any(|own| own.path.canonicalize().ok() == path)
        };
        for file in self.clips.iter().filter(|file| !is_own(file)) {
            warnings.extend(body.add_clips(&formats::read(&file.path)?).unwrap_or_default());
        }
        pick_clips(&mut body, &source.settings.clips).map_err(|cause| body.model().error(cause))?;
        if body.clips().is_empty() {
            let cause =
                "has no clips and none in clips/ binds to it, so only its rest pose is checked";
            warnings.push(body.model().error(cause).to_string());
        }
        let mut outfit = Outfit::new(body);
        self.settings.limits.pull_back.into_iter().for_each(|rings| outfit.set_pull_back(rings));
        Ok((outfit, warnings))
    }
}
