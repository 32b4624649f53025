//! Telling what each of some dropped files is for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::assets::{Asset, Content};
use super::ids::FileRole;
use crate::formats::{self, Role};
use crate::outfit::{Body, Model};
use crate::{Error, Result};

/// A figure with clips is only their mannequin if the open body has none, and has this share of the
/// figure's bones.
const MANNEQUIN_BONES_SHARED: f32 = 0.8;

/// A file that was read, and what it seems to be for.
pub(crate) struct OpenedFile {
    pub path: PathBuf,
    pub asset: Arc<Asset>,
    pub role: FileRole,
}

/// Reads files that were named together. `body_without_clips` is the body on show, if it has no
/// clips of its own. One bad file does not spoil the rest.
pub(crate) fn read_and_guess_roles(
    paths: &[PathBuf],
    body_without_clips: Option<&Body>,
) -> Vec<Result<OpenedFile>> {
    let assets: Vec<Result<Arc<Asset>>> = paths.par_iter().map(|path| Asset::read(path)).collect();
    let models: Vec<&Model> = assets.iter().flatten().filter_map(|asset| asset.model()).collect();
    let roles = formats::recognise_together(&models, false);
    let has_pieces = roles.contains(&Role::Piece);
    let mut roles = roles.into_iter();

    let mut guess = |path: &PathBuf, asset: &Result<Arc<Asset>>| {
        let asset = asset.clone()?;
        let role = match asset.model().map(|model| (model, roles.next())) {
            Some((model, Some(Role::Body))) => {
                if body_without_clips.is_some_and(|body| is_mannequin_for(model, body)) {
                    FileRole::Clips
                } else if has_pieces
                    || formats::split_dressed(model.clone(), None)?.pieces.is_empty()
                {
                    FileRole::Body
                } else {
                    FileRole::Dressed
                }
            }
            Some((_, Some(Role::Clips))) => FileRole::Clips,
            _ => FileRole::Piece,
        };
        asset.require_fit_for(path, role)?;
        Ok(OpenedFile { path: path.clone(), asset, role })
    };
    paths.iter().zip(&assets).map(|(path, asset)| guess(path, asset)).collect()
}

impl Asset {
    fn model(&self) -> Option<&Model> {
        match &self.content {
            Content::Model(model) => Some(model),
            _ => None,
        }
    }

    /// Fails if the file at `path`, which this was read from, lacks what a role needs.
    pub fn require_fit_for(&self, path: &Path, role: FileRole) -> Result<()> {
        let cause = match (&self.content, role) {
            (Content::Picture, _) => "is a picture; open the model that uses it",
            (Content::Recipe(_) | Content::Hair(_), FileRole::Piece) => return Ok(()),
            (Content::Recipe(_) | Content::Hair(_), _) => "is a recipe, so it can only be a piece",
            (Content::Model(model), _) => {
                match (role, model.triangle_count() > 0, !model.clips.is_empty()) {
                    (_, false, false) => "holds neither triangles nor clips",
                    (FileRole::Clips, _, false) => "holds no clips",
                    (FileRole::Clips, _, true) | (_, true, _) => return Ok(()),
                    (_, false, true) => "holds no triangles, so it is neither a body nor a piece",
                }
            }
        };
        Err(Error::file(path, cause))
    }
}

fn is_mannequin_for(model: &Model, body: &Body) -> bool {
    let matches = crate::rig::match_bones(&model.skeleton, body.skeleton());
    let joints = || model.skeleton.bones().iter().zip(&matches).filter(|(bone, _)| bone.is_joint);
    let shared = joints().filter(|(_, found)| found.is_some()).count();
    !model.clips.is_empty() && shared as f32 >= MANNEQUIN_BONES_SHARED * joints().count() as f32
}
