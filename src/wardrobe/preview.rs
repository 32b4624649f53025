//! What a build would write for some pieces if a reviewer's changes were saved, without writing it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::make::{MadeFile, Workshop};
use super::plan::{BuildPlan, FittedFiles};
use super::reviews::Reviews;
use super::sources::Origin;
use super::{BodySource, Cell, Remarks, Wardrobe, digest};
use crate::assemble::{LoadedBody, Memo, PieceSettings};
use crate::fingerprint::ContentHash;
use crate::formats::read_file;
use crate::{Error, Progress, Result, check};

/// A wardrobe with what was built and reviewed in it, all as it was at one moment.
#[derive(Debug, Clone)]
pub(crate) struct OpenWardrobe {
    pub wardrobe: Arc<Wardrobe>,
    pub grid: Vec<Cell>,
    /// The hash of the heads, the scalps and the settings that hair is grown from.
    pub hair_hash: ContentHash,
    /// For each body, its fitted files.
    files: Vec<FittedFiles>,
    reviews: Arc<Reviews>,
}

impl OpenWardrobe {
    pub fn read(root: &std::path::Path) -> Result<Self> {
        let wardrobe = Wardrobe::open(root)?;
        let reviews = Reviews::read(&wardrobe)?;
        let mut grid = Vec::new();
        let mut files = Vec::new();
        for body in &wardrobe.bodies {
            let plan = BuildPlan::read(&wardrobe, body)?;
            grid.extend(plan.cells(&reviews)?);
            files.push(plan.files);
        }
        let hair_hash = wardrobe.hair_sources_hash();
        Ok(Self {
            wardrobe: Arc::new(wardrobe),
            grid,
            hair_hash,
            files,
            reviews: Arc::new(reviews),
        })
    }

    /// The wardrobe after a change to `reviews.toml` alone. Sign-offs change nothing else, so for
    /// them no fitted file is read again. An accepted spot can make a check stale.
    pub fn with_new_reviews(&self) -> Result<Self> {
        let reviews = Reviews::read(&self.wardrobe)?;
        if !reviews.accepts_the_same_as(&self.reviews) {
            return Self::read(self.wardrobe.root());
        }
        let mut changed = self.clone();
        for cell in &mut changed.grid {
            cell.take_sign_off(&reviews);
        }
        changed.reviews = Arc::new(reviews);
        Ok(changed)
    }

    pub fn cell(&self, body: &str, piece: &str) -> Option<&Cell> {
        self.grid.iter().find(|cell| cell.body == body && cell.piece == piece)
    }

    /// The wardrobe's rule on a body, with the spots accepted on the pieces of these names.
    pub fn rule<'a>(
        &self,
        body: &BodySource,
        pieces: impl Iterator<Item = &'a str>,
    ) -> check::Options {
        self.wardrobe.rule_with_accepted(body, pieces, &self.reviews)
    }

    pub fn notes(&self) -> &[crate::findings::Note] {
        &self.reviews.note
    }

    /// What reviewers have said of a body in these pieces.
    pub fn remarks(&self, body: &str, worn: &[&str]) -> Remarks {
        Remarks::new(&self.reviews, &self.grid, body, worn)
    }

    /// Starts a preview on one body. `changed` is this wardrobe
    /// [with the reviewer's changes](Wardrobe::with_changes).
    pub fn preview<'a>(&self, changed: &'a Arc<Wardrobe>, body: &str) -> Result<Preview<'a>> {
        let source = changed.body(body)?;
        let index = changed.bodies.iter().position(|known| known.name == source.name).unwrap_or(0);
        let plan = BuildPlan::new(changed, source, self.files[index].clone())?;
        Ok(Preview { changed, plan, settled: BTreeSet::new() })
    }
}

impl Wardrobe {
    /// The wardrobe as it would be with some pieces' changes saved for the body of this name. Strokes that
    /// lie over a fit are left out, so that the window can lay each dab on the file that is built.
    pub(crate) fn with_changes<'a>(
        &self,
        body: &str,
        changes: impl IntoIterator<Item = (&'a str, &'a PieceSettings)>,
    ) -> Result<Self> {
        let mut changed = self.clone();
        for (name, settings) in changes {
            let Some(piece) = changed.pieces.iter_mut().find(|piece| piece.name == name) else {
                continue;
            };
            if settings.layer.is_some() || !settings.places.is_empty() {
                let cause =
                    "is a wardrobe's piece, so its places and layer are set in the wardrobe";
                return Err(Error::file(&piece.path, cause));
            }
            piece.origin = match &piece.origin {
                Origin::Grown(recipe) => {
                    Origin::Grown(settings.apply_to_recipe(recipe, body)?.into())
                }
                Origin::Brought(mesh) => Origin::Brought(
                    mesh.on_body(body).changed(&settings.under_strokes(), &self.bodies).into(),
                ),
                Origin::Listed => Origin::Listed,
            };
        }
        Ok(changed)
    }
}

/// Finds one body's fitted files: on disk where those are up to date, and else among those that
/// were made in memory.
pub(crate) struct Preview<'a> {
    changed: &'a Arc<Wardrobe>,
    plan: BuildPlan<'a>,
    /// The pieces whose entries in the plan are already what a build would leave.
    settled: BTreeSet<usize>,
}

/// What a preview has for a piece.
pub(crate) enum Previewed {
    File(PreviewedFile),
    /// This piece, or one under it, has yet to be made.
    Waiting(Box<MakeRequest>),
}

pub(crate) struct PreviewedFile {
    pub manifest: Arc<super::manifest::Manifest>,
    pub path: PathBuf,
    /// The bytes, if they were made in memory and so are not those at `path`.
    unwritten: Option<Arc<[u8]>>,
}

impl PreviewedFile {
    pub fn is_on_disk(&self) -> bool {
        self.unwritten.is_none()
    }

    pub fn bytes(&self) -> Result<Arc<[u8]>> {
        if let Some(bytes) = &self.unwritten {
            return Ok(bytes.clone());
        }
        let bytes = read_file(&self.path)?;
        if digest(&bytes) != self.manifest.file_hash {
            return Err(Error::file(&self.path, "has changed since the wardrobe was read"));
        }
        Ok(bytes.into())
    }
}

impl Preview<'_> {
    /// Whether a build makes the piece of this name for the body.
    pub fn takes(&self, name: &str) -> bool {
        self.changed.piece(name).is_ok_and(|piece| self.plan.body.takes(piece))
    }

    /// The file of a piece that the body takes. `made` holds the results of earlier requests.
    pub fn file_of(&mut self, name: &str, made: &Memo<Result<MadeFile>>) -> Result<Previewed> {
        let source = self.changed.piece(name)?;
        let skipped = || Error::file(&source.path, "is not built for this body");
        let piece = self.plan.index_of(source).ok_or_else(skipped)?;
        if let Some(request) = self.settle(piece, made)? {
            return Ok(Previewed::Waiting(Box::new(request)));
        }
        let Some(manifest) = self.plan.files.manifests[piece].clone() else {
            let failure = made.get(self.plan.fit_hash(piece)?).and_then(Result::err);
            return Err(failure.unwrap_or_else(|| Error::file(&source.path, "cannot be built")));
        };
        Ok(Previewed::File(PreviewedFile {
            manifest,
            path: self.changed.fitted_path(self.plan.body, source),
            unwritten: self.plan.files.unwritten.get(&piece).cloned(),
        }))
    }

    /// Brings the plan's entry for a piece, and for all under it, to what a build would leave.
    /// Returns the first file that has to be made for that.
    fn settle(
        &mut self,
        piece: usize,
        made: &Memo<Result<MadeFile>>,
    ) -> Result<Option<MakeRequest>> {
        if self.settled.contains(&piece) {
            return Ok(None);
        }
        for lower in self.plan.before(piece) {
            if let Some(request) = self.settle(lower, made)? {
                return Ok(Some(request));
            }
        }
        if !self.plan.is_fitted(piece) {
            let key = self.plan.fit_hash(piece)?;
            let files = &mut self.plan.files;
            match made.get(key) {
                Some(Ok(file)) => {
                    files.manifests[piece] = Some(file.manifest);
                    files.unwritten.insert(piece, file.bytes);
                }
                // A build goes on without a piece that it cannot make.
                Some(Err(_)) => files.manifests[piece] = None,
                None => {
                    return Ok(Some(MakeRequest {
                        key,
                        wardrobe: self.changed.clone(),
                        body: self.plan.body.name.clone(),
                        files: files.clone(),
                        piece,
                    }));
                }
            }
        }
        self.settled.insert(piece);
        Ok(None)
    }
}

/// One fitted file to make in memory, with all that it takes.
pub(crate) struct MakeRequest {
    /// The `inputs_hash` that its manifest will have.
    pub key: ContentHash,
    wardrobe: Arc<Wardrobe>,
    body: String,
    files: FittedFiles,
    piece: usize,
}

impl MakeRequest {
    /// `body` is the wardrobe's, as [`Wardrobe::load_body`] gives it.
    pub fn run(&self, body: &LoadedBody, progress: &Progress) -> Result<MadeFile> {
        let plan =
            BuildPlan::new(&self.wardrobe, self.wardrobe.body(&self.body)?, self.files.clone())?;
        Workshop::new(body, progress.clone()).make(&plan, self.piece)
    }
}
