//! A document with its assets, for work that runs once and ends: the commands and [`Inputs::load`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::assets::Assets;
use super::cache::Cache;
use super::document::Document;
use super::evaluate::{Evaluated, evaluate, evaluate_with_fits, worn_names};
use super::file::SavedReview;
use super::ids::{BodyId, FileRole, PieceId};
use crate::assemble::{BodySettings, ClipPicks, PieceSettings, read_skin};
use crate::formats::{Inputs, Loaded, OutputGuard, Role, recognise_together};
use crate::outfit::{Body, Mask, Mesh, Model, Wear};
use crate::wardrobe::{Dressed, OpenWardrobe};
use crate::warning::{Warning, WarningKind};
use crate::{Error, Progress, Result};

#[derive(Default)]
pub(crate) struct Review {
    pub document: Document,
    pub assets: Assets,
    /// The `.muslin` file that it was read from.
    pub file: Option<PathBuf>,
    /// The shapes that its fits had when it was saved.
    pub saved_shapes: BTreeMap<PieceId, String>,
    /// A clip file that was named for this very body must bind to it. A saved review's need not, since
    /// the window gave its verdict without them.
    clips_that_must_bind: Vec<PathBuf>,
    warnings: Vec<Warning>,
    cache: Cache,
}

impl Review {
    /// Reads a saved review and every file that it names.
    pub fn open(path: &Path) -> Result<Self> {
        let saved = SavedReview::read(path)?;
        if saved.document.body.is_none() {
            return Err(Error::file(path, "names no body"));
        }
        Ok(Self {
            assets: Assets::for_document(&saved.document)?,
            document: saved.document,
            file: Some(path.to_owned()),
            saved_shapes: saved.shapes,
            ..Self::default()
        })
    }

    /// Reads loose files, to be worn just as they come and with all their clips. With `may_split`,
    /// a body that is named with no pieces is taken to be dressed.
    pub fn of_files(inputs: &Inputs, may_split: bool) -> Result<Self> {
        let named = || [&inputs.body].into_iter().chain(&inputs.pieces).chain(&inputs.clip_files);
        let mut review = Self::default();
        review.read_files(named().cloned().collect())?;
        review.document.clip_files.clone_from(&inputs.clip_files);
        let mut has_own_skin = false;
        for file in &inputs.pieces {
            let model = review.assets.model(file)?;
            if !model.clips.is_empty() && recognise_together(&[model], true) == [Role::Clips] {
                review.document.clip_files.push(file.clone());
                continue;
            }
            has_own_skin |= names_skin_of(inputs, model);
            review.wear_as_it_comes(file, inputs)?;
        }

        let refitted = if may_split { review.refitted_parts(inputs)? } else { Vec::new() };
        let Self { document, warnings, .. } = &mut review;
        let is_dressed = may_split && document.worn.is_empty() || !refitted.is_empty();
        document.parts_off.extend(refitted);
        if let Some(pattern) = inputs.skin.as_ref().filter(|_| !is_dressed && !has_own_skin) {
            let message = format!(
                "no material of any piece is named with \"{pattern}\", so none is its own skin"
            );
            warnings.push(Warning::new(WarningKind::UnmatchedPattern, message));
        }
        document.body = Some(BodyId::File(inputs.body.clone()));
        document.files = document.implied_roles();
        if is_dressed {
            document.files.insert(inputs.body.clone(), FileRole::Dressed);
        }
        let skin = inputs.skin.clone().filter(|_| is_dressed);
        let settings = BodySettings { unit: inputs.unit, skin, ..BodySettings::default() };
        document.body_settings.insert(inputs.body.clone(), settings);
        review.clips_that_must_bind.clone_from(&review.document.clip_files);
        Ok(review)
    }

    /// The parts of a dressed body's file that some worn file is the fitted form of. Such a file has
    /// the part's mesh, and any mask that it has was made on the skin without the clothes.
    fn refitted_parts(&self, inputs: &Inputs) -> Result<Vec<PieceId>> {
        let body = self.assets.model(&inputs.body)?;
        let shares_mesh = |one: &Model, other: &Model| {
            let is_namesake =
                |a: &Mesh, b: &Mesh| a.name == b.name && a.material.name == b.material.name;
            one.meshes.iter().any(|a| other.meshes.iter().any(|b| is_namesake(a, b)))
        };
        let worn = inputs.pieces.iter().filter_map(|file| self.assets.model(file).ok());
        let is_fitted =
            |piece: &&Arc<Model>| piece.wear != Wear::default() && shares_mesh(piece, body);
        let fitted: Vec<&Arc<Model>> = worn.filter(is_fitted).collect();
        if fitted.is_empty() {
            return Ok(Vec::new());
        }
        let skin = inputs.skin.clone();
        let settings = BodySettings { unit: inputs.unit, skin, ..BodySettings::default() };
        // A pattern for skin that the body does not match is meant for the pieces' own.
        let Ok(skin) = read_skin(Model::clone(body), &settings, true) else {
            return Ok(Vec::new());
        };
        let is_form_of = |piece: &Model, part: &Model| {
            let is_on_skin = |mask: &Mask| mask.body_hash == skin.body.hash();
            shares_mesh(piece, part) && piece.wear.mask.as_ref().is_none_or(is_on_skin)
        };
        let refitted =
            skin.parts.iter().filter(|part| fitted.iter().any(|piece| is_form_of(piece, part)));
        let id = |part: &Arc<Model>| PieceId::Part {
            file: inputs.body.clone(),
            mesh: part.name.clone(),
        };
        Ok(refitted.map(id).collect())
    }

    /// Puts on a file that has been read, in the unit and with the skin that `inputs` give. It is not
    /// placed, even if it is unrigged.
    pub fn wear_as_it_comes(&mut self, file: &Path, inputs: &Inputs) -> Result<()> {
        let model = self.assets.model(file)?;
        if names_skin_of(inputs, model) {
            // The pattern for skin may have matched none of the pieces before this one.
            self.warnings.retain(|warning| warning.kind != WarningKind::UnmatchedPattern);
        }
        let is_written_by_muslin = model.wear != Wear::default();
        let settings = PieceSettings {
            // What Muslin wrote is in metres already.
            unit: inputs.unit.filter(|_| !is_written_by_muslin),
            skin: inputs.skin.clone(),
            place: Some(false),
            ..PieceSettings::default()
        };
        self.document.worn.push(PieceId::File(file.to_owned()));
        self.document.settings.insert(PieceId::File(file.to_owned()), settings);
        Ok(())
    }

    /// Adds clip files to a saved review. They are named for its body, so each must bind to it, and
    /// their clips are kept even if the review keeps only some of its own.
    pub fn add_clip_files(&mut self, files: &[PathBuf]) -> Result<()> {
        self.read_files(files.to_vec())?;
        let kept = &mut self.document.clip_picks.only;
        for file in files {
            if !kept.is_empty() {
                kept.extend(self.assets.model(file)?.clips.iter().map(|clip| clip.name.clone()));
            }
        }
        self.document.clip_files.extend_from_slice(files);
        self.clips_that_must_bind.extend_from_slice(files);
        Ok(())
    }

    /// Each piece that is worn, with its name in the outfit. Only the body is made for this.
    pub fn worn_names(&self) -> Result<Vec<(PieceId, String)>> {
        worn_names(&self.document, &self.assets, &self.cache)
    }

    /// The outfit with all its fits, ready to check, draw or export.
    pub fn dressed(&mut self, progress: &Progress) -> Result<Dressed> {
        let evaluated = self.evaluate(progress)?;
        Ok(evaluated.dressed_in(&evaluated.outfit, self.document.tint))
    }

    /// The outfit with no piece fitted or brushed; none if no piece is anyway.
    pub fn dressed_before_fits(&mut self, progress: &Progress) -> Result<Option<Dressed>> {
        let evaluated = self.evaluate(progress)?;
        Ok(evaluated
            .before_fits(&self.cache)?
            .map(|(before, _)| evaluated.dressed_in(&before, self.document.tint)))
    }

    /// Reads those of some files that are not read yet. Fails for the first that cannot be.
    pub fn read_files(&mut self, paths: Vec<PathBuf>) -> Result<()> {
        let unread = paths.iter().filter(|path| !self.assets.files.contains_key(*path));
        self.assets.files.extend(Assets::read_files(unread.cloned().collect::<Vec<_>>()));
        paths.iter().try_for_each(|path| self.assets.file(path).map(drop))
    }

    /// The outfit with only the fits that are at hand, which is enough to know its pieces.
    pub fn evaluate_without_fits(&mut self) -> Result<Evaluated> {
        self.document.tidy();
        let evaluated = evaluate(&self.document, &self.assets, &self.cache, &Progress::default());
        self.require_sound(evaluated?)
    }

    /// The outfit with all its fits. Fails if any of it cannot be made.
    pub fn evaluate(&mut self, progress: &Progress) -> Result<Evaluated> {
        self.document.tidy();
        let evaluated = evaluate_with_fits(&self.document, &self.assets, &self.cache, progress)?;
        let mut evaluated = self.require_sound(evaluated)?;
        evaluated.warnings.extend_from_slice(&self.warnings);
        evaluated.warnings.extend(evaluated.changed_shapes(&self.saved_shapes));
        Ok(evaluated)
    }

    fn require_sound(&self, evaluated: Evaluated) -> Result<Evaluated> {
        let must_bind = |error: &&Error| match error {
            Error::File { path, .. } => self.clips_that_must_bind.contains(path),
            _ => false,
        };
        match evaluated.unbound_clips.iter().find(must_bind) {
            Some(error) => Err(error.clone()),
            None => evaluated.require_whole(),
        }
    }

    /// A guard that keeps outputs from replacing the review or anything that it reads.
    pub fn output_guard(&self) -> OutputGuard {
        let mut guard = self.assets.output_guard();
        guard.protect_files(&self.file);
        guard
    }
}

/// Whether the word that `inputs` give for skin is in the name of one of a piece's materials.
fn names_skin_of(inputs: &Inputs, piece: &Model) -> bool {
    let is_used = |word: &String| piece.meshes.iter().any(|mesh| mesh.material.is_named_with(word));
    inputs.skin.as_ref().is_some_and(is_used)
}

impl Assets {
    /// Reads everything that a document names. Only a wardrobe that cannot be read is an error; a
    /// loose file's error is told by whatever needs that file.
    pub fn for_document(document: &Document) -> Result<Self> {
        let wardrobe = document.wardrobe.as_deref().map(OpenWardrobe::read).transpose()?;
        Ok(Self { files: Self::read_files(document.paths()), wardrobe: wardrobe.map(Arc::new) })
    }
}

impl Inputs {
    /// Reads every file and dresses the body in all the pieces.
    pub fn load(&self) -> Result<Loaded> {
        self.load_with(true)
    }

    /// As [`load`](Self::load), but every mesh of the body's file is skin even if no piece is named.
    pub fn load_unsplit(&self) -> Result<Loaded> {
        self.load_with(false)
    }

    fn load_with(&self, may_split: bool) -> Result<Loaded> {
        let mut review = Review::of_files(self, may_split)?;
        let Dressed { mut outfit, warnings, .. } = review.dressed(&Progress::default())?;
        let mut body = Body::clone(outfit.whole_body());
        ClipPicks { only: self.clip_patterns.clone(), ..ClipPicks::default() }.apply(&mut body)?;
        outfit.set_clips_from(body);
        let mut files = Vec::new();
        for path in [&self.body].into_iter().chain(&self.pieces).chain(&self.clip_files) {
            files.extend_from_slice(&review.assets.file(path)?.files);
        }
        Ok(Loaded { outfit, warnings, files })
    }
}
