//! The files that a review names, as they were last read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use rayon::prelude::*;

use super::ids::PieceId;
use crate::fingerprint::{ContentHash, Fingerprint};
use crate::formats::{self, OutputGuard, extension, hash_files, is_picture_path, unknown};
use crate::kit::Recipe;
use crate::kit::hair::Style;
use crate::outfit::Model;
use crate::wardrobe::{BroughtMesh, OpenWardrobe, Origin};
use crate::{Error, Result};

/// How often a file that keeps changing is read before it is taken as it is. Its watcher then asks
/// for it again.
const MAX_READS: usize = 3;

/// The built-in recipes and hair styles, in the kit's order.
static KIT: LazyLock<Vec<(&str, Source)>> = LazyLock::new(|| {
    let recipe = |name| Some((name, Source::Recipe(Recipe::built_in(name).ok()?.into())));
    let style = |name| Some((name, Source::Hair(Style::built_in(name).ok()?.into())));
    Recipe::names().filter_map(recipe).chain(Style::names().filter_map(style)).collect()
});

/// One loose file.
#[derive(Debug)]
pub(crate) struct Asset {
    pub content: Content,
    /// The file itself, and the buffers and pictures that it names.
    pub files: Vec<PathBuf>,
    /// The hash of its path and of all those files' bytes.
    pub hash: ContentHash,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Model(Arc<Model>),
    Recipe(Arc<Recipe>),
    Hair(Arc<Style>),
    /// A wrinkle map, which is decoded only by the piece that uses it.
    Picture,
}

impl Asset {
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        // The bytes are parsed and then hashed, so a save in between would put the new hash on the
        // old contents, and no later reading would replace them.
        for _ in 1..MAX_READS {
            let started = SystemTime::now();
            let asset = Self::read_once(path)?;
            let is_newer = |file: &PathBuf| {
                let modified = file.metadata().and_then(|metadata| metadata.modified());
                modified.is_ok_and(|time| (started..=SystemTime::now()).contains(&time))
            };
            if !asset.files.iter().any(is_newer) {
                return Ok(asset);
            }
        }
        Self::read_once(path)
    }

    fn read_once(path: &Path) -> Result<Arc<Self>> {
        let mut files = vec![path.to_owned()];
        let content = if extension(path) == "toml" {
            match Style::find(path)? {
                Some(style) => Content::Hair(style.into()),
                None => Content::Recipe(Recipe::read(path)?.into()),
            }
        } else if is_picture_path(path) {
            formats::read_file(path).map(|_| Content::Picture)?
        } else {
            let model = formats::read(path)?;
            files = formats::files_of(&model);
            Content::Model(model.into())
        };
        Ok(Self::new(path, content, files))
    }

    /// An asset whose `content` is already at hand.
    pub fn new(path: &Path, content: Content, files: Vec<PathBuf>) -> Arc<Self> {
        let fingerprint = Fingerprint::new("asset")
            .field("path", path.to_string_lossy())
            .field("bytes", hash_files(&files));
        Arc::new(Self { content, files, hash: fingerprint.finish() })
    }
}

/// What a piece is made from.
#[derive(Debug, Clone)]
pub(crate) enum Source {
    /// A loose file's model, with the hash of its asset.
    Mesh {
        model: Arc<Model>,
        hash: ContentHash,
    },
    /// A mesh of a dressed body's file, which is known only once that is taken apart.
    Part,
    StoredMesh(Arc<BroughtMesh>),
    Recipe(Arc<Recipe>),
    Hair(Arc<Style>),
}

/// Cloning shares the contents.
#[derive(Debug, Clone, Default)]
pub(crate) struct Assets {
    /// Each file's contents, or why it could not be read.
    pub files: BTreeMap<PathBuf, Result<Arc<Asset>>>,
    pub wardrobe: Option<Arc<OpenWardrobe>>,
}

impl Assets {
    /// Reads files in parallel. One bad file does not spoil the rest.
    pub fn read_files(
        paths: impl IntoIterator<Item = PathBuf>,
    ) -> BTreeMap<PathBuf, Result<Arc<Asset>>> {
        let paths: Vec<PathBuf> = paths.into_iter().collect();
        paths.into_par_iter().map(|path| (path.clone(), Asset::read(&path))).collect()
    }

    /// The names of the built-in recipes and hair styles.
    pub fn kit() -> impl Iterator<Item = PieceId> {
        KIT.iter().map(|(name, _)| PieceId::Kit((*name).to_owned()))
    }

    pub fn file(&self, path: &Path) -> Result<&Asset> {
        match self.files.get(path) {
            Some(Ok(asset)) => Ok(asset),
            Some(Err(error)) => Err(error.clone()),
            None => Err(Error::file(path, "has not been read")),
        }
    }

    pub fn model(&self, path: &Path) -> Result<&Arc<Model>> {
        match &self.file(path)?.content {
            Content::Model(model) => Ok(model),
            _ => Err(Error::file(path, "is no model; name a .glb, .gltf, .fbx, .vrm or .obj file")),
        }
    }

    pub fn open_wardrobe(&self) -> Result<&OpenWardrobe> {
        let none = || Error::input("a wardrobe's body or piece is named, but no wardrobe is open");
        self.wardrobe.as_deref().ok_or_else(none)
    }

    pub fn source(&self, piece: &PieceId) -> Result<Source> {
        match piece {
            PieceId::Part { .. } => Ok(Source::Part),
            PieceId::File(path) => {
                let asset = self.file(path)?;
                match &asset.content {
                    Content::Model(model) => {
                        Ok(Source::Mesh { model: model.clone(), hash: asset.hash })
                    }
                    Content::Recipe(recipe) => Ok(Source::Recipe(recipe.clone())),
                    Content::Hair(style) => Ok(Source::Hair(style.clone())),
                    Content::Picture => Err(Error::file(path, "is a picture, and cannot be worn")),
                }
            }
            PieceId::Kit(name) => match KIT.iter().find(|(known, _)| known == name) {
                Some((_, source)) => Ok(source.clone()),
                None => {
                    Err(Error::input(unknown("recipe", name, KIT.iter().map(|(known, _)| known))))
                }
            },
            PieceId::Stored(name) => {
                let wardrobe = &self.open_wardrobe()?.wardrobe;
                if let Some(style) = wardrobe.style(name) {
                    return Ok(Source::Hair(style.clone().into()));
                }
                let piece = wardrobe.piece(name)?;
                match &piece.origin {
                    Origin::Grown(recipe) => Ok(Source::Recipe(recipe.clone())),
                    Origin::Brought(mesh) => Ok(Source::StoredMesh(mesh.clone())),
                    Origin::Listed => {
                        Err(Error::file(&piece.path, "is in a slot that is not drawn"))
                    }
                }
            }
        }
    }

    /// A guard that keeps outputs from replacing any of these files, or the wardrobe's.
    pub fn output_guard(&self) -> OutputGuard {
        let mut guard = OutputGuard::default();
        guard.protect_files(self.files.keys());
        guard.protect_files(self.files.values().flatten().flat_map(|asset| &asset.files));
        if let Some(open) = &self.wardrobe {
            open.wardrobe.protect(&mut guard);
        }
        guard
    }
}
