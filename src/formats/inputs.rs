//! Loose files into an outfit.

use std::path::PathBuf;

use rayon::prelude::*;

use super::{Role, Unit, matches_pattern, read, recognise_together, split_dressed, units, unknown};
use crate::outfit::{Body, Model, Outfit, Piece, STANDARD_HEIGHT, Wear};
use crate::{Error, Result};

/// The files of one review.
///
/// ```no_run
/// let mut inputs = muslin::formats::Inputs::new("body.glb");
/// inputs.pieces.push("vest.glb".into());
/// inputs.clip_files.push("walk.glb".into());
/// let outfit = inputs.load()?.outfit;
/// # Ok::<(), muslin::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Inputs {
    /// With no pieces it is taken to be dressed, and is split.
    pub body: PathBuf,
    /// A file among these that holds only clips, or clips on a mannequin, is taken for its clips.
    pub pieces: Vec<PathBuf>,
    pub clip_files: Vec<PathBuf>,
    /// Keeps only the clips that match one of these, in any case, with `*` and `?`.
    pub clip_patterns: Vec<String>,
    /// Which meshes or materials of a dressed body are skin, and which of a piece's materials are.
    pub skin: Option<String>,
    /// The unit of the body and pieces, if not metres.
    pub unit: Option<Unit>,
}

/// An outfit, and what the user should know about its files.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    pub outfit: Outfit,
    /// Each names its file.
    pub warnings: Vec<String>,
    /// Every file that was read, with the buffers and pictures they name.
    pub files: Vec<PathBuf>,
}

impl Inputs {
    /// Only a body, so far.
    pub fn new(body: impl Into<PathBuf>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    /// Reads every file and dresses the body in all the pieces.
    pub fn load(&self) -> Result<Loaded> {
        self.read_and_assemble(true)
    }

    /// The same, but every mesh of the body's file is skin even if no piece is named.
    pub fn load_unsplit(&self) -> Result<Loaded> {
        self.read_and_assemble(false)
    }

    fn read_and_assemble(&self, may_split: bool) -> Result<Loaded> {
        let paths: Vec<&PathBuf> =
            std::iter::once(&self.body).chain(&self.pieces).chain(&self.clip_files).collect();
        let models: Vec<Result<Model>> = paths.par_iter().map(read).collect();
        let mut models: Vec<Model> = models.into_iter().collect::<Result<_>>()?;
        let mut clips = models.split_off(1 + self.pieces.len());
        let body = models.remove(0);
        let mut pieces = Vec::new();
        for model in models {
            let is_clips =
                !model.clips.is_empty() && recognise_together(&[&model], true) == [Role::Clips];
            if is_clips { clips.push(model) } else { pieces.push(model) }
        }
        self.assemble(body, pieces, &clips, may_split)
    }

    /// Dresses models that are already read, by these settings; the paths here play no part.
    pub(crate) fn assemble(
        &self,
        mut body: Model,
        mut pieces: Vec<Model>,
        clips: &[Model],
        may_split: bool,
    ) -> Result<Loaded> {
        let all = || std::iter::once(&body).chain(&pieces).chain(clips);
        let files = all().flat_map(super::files_of).collect();
        let mut warnings: Vec<String> =
            all().take(1 + pieces.len()).flat_map(|model| model.warnings.clone()).collect();
        let unit = self.unit.unwrap_or_default();
        unit.convert(&mut body)?;
        for piece in &mut pieces {
            // What Muslin wrote is in metres already.
            if piece.wear == Wear::default() {
                unit.convert(piece)?;
            }
            piece.wear.skin_word = self.skin.clone().or(piece.wear.skin_word.take());
        }
        if may_split && pieces.is_empty() {
            let undressed = split_dressed(body, self.skin.as_deref())?;
            warnings.extend(undressed.guess);
            body = undressed.body;
            pieces = undressed.pieces;
        }

        let mut body = Body::new(body)?;
        let doubt = units::doubt_about(body.scale() * STANDARD_HEIGHT);
        let doubt = doubt.filter(|_| self.unit.is_none());
        warnings.extend(doubt.map(|doubt| body.model().error(doubt).to_string()));
        for file in clips {
            warnings.extend(body.add_clips(file)?);
        }
        pick_clips(&mut body, &self.clip_patterns)?;

        let mut outfit = Outfit::new(body);
        let bind = |model: Model| Piece::new(outfit.body(), model);
        // Whatever comes next needs the skin's tree, and one large piece would leave a thread idle.
        let bind_all = || pieces.into_par_iter().map(bind).collect::<Vec<Result<Piece>>>();
        let (pieces, _) = rayon::join(bind_all, || outfit.body().surface().bvh());
        for piece in pieces {
            outfit.add(piece?);
        }
        warnings.extend(outfit.pieces().iter().flat_map(Piece::warnings).cloned());
        Ok(Loaded { outfit, warnings, files })
    }
}

/// Keeps the clips that match a pattern, with or without a file's stem in front; all if there is
/// no pattern. A pattern that matches nothing is an error, or a slip would pass as a clean check.
pub(crate) fn pick_clips(body: &mut Body, patterns: &[String]) -> Result<()> {
    let picks = |pattern: &String, name: &str| {
        let bare = name.split_once('/').map_or(name, |(_, bare)| bare);
        matches_pattern(pattern, name) || matches_pattern(pattern, bare)
    };
    let names = || body.clips().iter().map(|clip| clip.name.as_str());
    let is_idle = |pattern: &&String| !names().chain(["(rest)"]).any(|name| picks(pattern, name));
    if let Some(pattern) = patterns.iter().find(is_idle) {
        return Err(match body.clips() {
            [] => Error::input(format!("no clip matches \"{pattern}\"; add some with --clip-file")),
            _ => Error::input(unknown("clip", pattern, names())),
        });
    }
    if !patterns.is_empty() {
        body.retain_clips(|clip| patterns.iter().any(|pattern| picks(pattern, &clip.name)));
    }
    Ok(())
}
