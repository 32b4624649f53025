//! Keeping the file that a reviewer approved once a build replaces it, so that a report can show what changed.

use std::path::PathBuf;

use super::manifest::Manifest;
use super::plan::BuildPlan;
use super::reviews::{Reviews, SignOff};
use super::{BodySource, Cell, Wardrobe};
use crate::Result;
use crate::assemble::shape_hash;
use crate::formats::{self, read_file};
use crate::outfit::{Body, Piece};

/// The folder of those files, among a body's fitted ones. Engines do not import a hidden folder.
const FOLDER: &str = ".approved";

impl BuildPlan<'_> {
    /// Copies a piece's fitted file aside if it has the shape that was last approved and its `successor` has not.
    pub fn keep_if_approved(
        &self,
        piece: usize,
        successor: &Manifest,
        reviews: &Reviews,
    ) -> Result<()> {
        let source = self.source(piece);
        let approval = reviews.of(&self.body.name, &source.name).and_then(SignOff::last_approval);
        let Some(approval) = approval.filter(|approval| approval.shape != successor.shape_hash)
        else {
            return Ok(());
        };
        let path = self.wardrobe.fitted_path(self.body, source);
        match (Manifest::beside(&path)?, read_file(&path)) {
            (Some(old), Ok(file)) if old.shape_hash == approval.shape => {
                self.wardrobe.write(&self.wardrobe.approved_path(self.body, &source.name), &file)
            }
            _ => Ok(()),
        }
    }
}

impl Wardrobe {
    fn approved_path(&self, body: &BodySource, piece: &str) -> PathBuf {
        self.root.join("fitted").join(&body.name).join(FOLDER).join(format!("{piece}.glb"))
    }

    /// A cell's piece as it was last approved, if it has changed since and that file is still at hand.
    pub(crate) fn load_approved(&self, body: &Body, cell: &Cell) -> Option<Piece> {
        let approval = cell.lapsed_approval()?;
        let model =
            formats::read(self.approved_path(self.body(&cell.body).ok()?, &cell.piece)).ok()?;
        let is_it = shape_hash(&model, body.scale()).to_string() == approval.shape;
        Piece::new(body, model).ok().filter(|_| is_it)
    }
}
