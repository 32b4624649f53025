//! The bodies and pieces that a wardrobe is built from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::Wardrobe;
use super::brought::BroughtMesh;
use super::settings::BodyFile;
use crate::Result;
use crate::assemble::{
    BareSkin, ClipPicks, LoadedBody, PieceKind, PieceSettings, TestClips, bind_clips, read_skin,
};
use crate::check::matches_any;
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::formats::{self, files_of, hash_files, is_picture_path, read_file, resolved, stem};
use crate::kit::Recipe;
use crate::outfit::{Model, Outfit, Place};
use crate::warning::WarningKind;

/// A source's file, and the hash of it with every file that it names, worked out when first asked
/// for.
#[derive(Debug, Clone)]
pub(super) struct HashedFile {
    pub path: PathBuf,
    hash: OnceLock<Result<ContentHash>>,
}

impl HashedFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, hash: OnceLock::new() }
    }

    pub fn hash(&self) -> Result<ContentHash> {
        let hash = || {
            if is_picture_path(&self.path) {
                read_file(&self.path).map(ContentHash::of_bytes)
            } else {
                Ok(hash_files(&files_of(&formats::read(&self.path)?)))
            }
        };
        self.hash.get_or_init(hash).clone()
    }
}

/// A file in `bodies/`.
#[derive(Debug, Clone)]
pub struct BodySource {
    /// The stem of its file.
    pub name: String,
    pub(super) file: HashedFile,
    pub(super) clip_files: Vec<HashedFile>,
    pub(super) settings: BodyFile,
}

impl BodySource {
    fn test_clips(&self) -> Option<TestClips> {
        self.settings.test_clips.then_some(TestClips::Always)
    }

    /// The body's model file.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Whether a piece is built for this body.
    pub(crate) fn takes(&self, piece: &PieceSource) -> bool {
        piece.is_drawn() && !matches_any(&self.settings.skip, &piece.name)
    }

    /// The body with only the clips of its own file.
    pub(super) fn read(&self) -> Result<BareSkin> {
        read_skin(formats::read(self.path())?, &self.settings.for_reading(), false)
    }
}

/// A recipe or a brought mesh in `pieces/`.
#[derive(Debug, Clone)]
pub struct PieceSource {
    /// The stem of its file.
    pub name: String,
    /// The slot it is filed under, as its folder spells it.
    pub folder: String,
    /// The places it fills, each slot under its own name.
    pub places: Vec<Place>,
    /// The recipe or the mesh.
    pub path: PathBuf,
    pub(crate) origin: Origin,
}

/// What a wardrobe's piece is made from.
#[derive(Debug, Clone)]
pub(crate) enum Origin {
    Grown(Arc<Recipe>),
    Brought(Arc<BroughtMesh>),
    /// The piece is in a slot that is not drawn: looks can name it, and nothing is built.
    Listed,
}

impl PieceSource {
    /// Its recipe, if it is grown.
    pub fn recipe(&self) -> Option<&Recipe> {
        match &self.origin {
            Origin::Grown(recipe) => Some(recipe),
            _ => None,
        }
    }

    /// False for an amulet, a ring or the like, which is only listed.
    pub(crate) fn is_drawn(&self) -> bool {
        !matches!(self.origin, Origin::Listed)
    }

    pub(super) fn kind(&self) -> PieceKind {
        if self.recipe().is_some() { PieceKind::Grown } else { PieceKind::Brought }
    }

    /// A brought mesh's settings on a body. A recipe holds its own, so it has none here.
    pub(crate) fn settings(&self, body: &BodySource) -> PieceSettings {
        match &self.origin {
            Origin::Brought(mesh) => mesh.on_body(&body.name).settings.clone(),
            _ => PieceSettings::default(),
        }
    }

    /// A place that both pieces fill.
    pub(crate) fn clash_with(&self, other: &Self) -> Option<&Place> {
        self.places.iter().find(|place| other.places.iter().any(|theirs| theirs.is_same_as(place)))
    }

    /// A hash that is equal for two sources that give the same piece on a body.
    pub(super) fn hash_for(&self, body: &BodySource) -> Result<ContentHash> {
        let fingerprint = Fingerprint::new("piece").field("places", &self.places);
        let fingerprint = match &self.origin {
            Origin::Grown(recipe) => fingerprint.field("recipe", recipe.hash_for(&body.name)),
            Origin::Brought(mesh) => fingerprint
                .field("files", mesh.on_body(&body.name).files_hash()?)
                .field("settings", self.settings(body).without_paths()),
            Origin::Listed => fingerprint,
        };
        Ok(fingerprint.finish())
    }
}

impl Wardrobe {
    /// The bare body with all its clips. A file in `clips/` that does not bind to it is passed
    /// over, as being for another body.
    pub(crate) fn load_body(&self, source: &BodySource) -> Result<LoadedBody> {
        let BareSkin { mut body, mut warnings, .. } = source.read()?;
        for file in &source.clip_files {
            warnings.extend(bind_clips(&mut body, [&formats::read(&file.path)?]).require_all()?);
        }
        let own: Vec<PathBuf> = source.clip_files.iter().map(|file| resolved(&file.path)).collect();
        for file in self.clips.iter().filter(|file| !own.contains(&resolved(&file.path))) {
            let clips: Model = formats::read(&file.path)?;
            warnings.extend(bind_clips(&mut body, [&clips]).warnings);
        }
        let picks = ClipPicks {
            test_clips: source.test_clips(),
            only: source.settings.clips.clone(),
            ..ClipPicks::default()
        };
        picks.apply(&mut body).map_err(|cause| body.model().error(cause))?;
        for (name, pose) in &source.settings.poses {
            body.add_pose(name, pose)
                .map_err(|cause| body.model().error(format!("pose \"{name}\": {cause}")))?;
        }
        if body.clips().is_empty() {
            let message =
                "has no clips and none in clips/ binds to it, so only its rest pose is checked";
            let remedy =
                "`test_clips = true` in its TOML file, or --test-clips, adds the built-in ones";
            warnings.push(body.model().warning(WarningKind::NoClips, message).with_remedy(remedy));
        }
        let mut bare = Outfit::new(body);
        if let Some(rings) = self.settings.limits.pull_back {
            bare.set_pull_back(rings);
        }
        Ok(LoadedBody::new(bare, self.settings.palette()?, warnings))
    }

    /// The hash of all that [`load_body`](Self::load_body) reads.
    pub(crate) fn body_hash(&self, source: &BodySource) -> Result<ContentHash> {
        let files = [&source.file].into_iter().chain(&source.clip_files).chain(&self.clips);
        // A file's stem counts too, since it names the body and any clips that share a name.
        let files = files.map(|file| Ok(format!("{} {}", stem(&file.path), file.hash()?)));
        Ok(Fingerprint::new("body")
            .field("files", files.collect::<Result<Vec<String>>>()?)
            .field("settings", source.settings.for_reading())
            .field("test_clips", source.test_clips())
            .field("clips", &source.settings.clips)
            .field("poses", &source.settings.poses)
            .field("pull_back", self.settings.limits.pull_back)
            .field("palette", &self.settings.palette)
            .finish())
    }
}
