//! Putting a look's built pieces on its body.

use glam::Vec4;

use super::in_turns::map_in_turns;
use super::plan::BuildPlan;
use super::reviews::Reviews;
use super::{BodySource, Cell, PieceSource, Remarks, Rule, State, Wardrobe};
use crate::findings::Note;
use crate::formats::{self, ExportOptions};
use crate::outfit::{Body, Look, Outfit, Piece};
use crate::warning::{Warning, WarningKind, as_lines};
use crate::{Error, Progress, Result, check};

/// A look, ready to check, draw or export.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dressed {
    /// The body in the look's fitted files.
    pub outfit: Outfit,
    /// The wardrobe's rule, with the spots accepted on these pieces.
    pub options: check::Options,
    /// The colour that the skin is mixed toward, as [`Look::wash`] gives it.
    pub wash: Vec4,
    /// What the gate holds against the pieces, among other things.
    pub warnings: Vec<String>,
    /// The same warnings, each with its kind and its file.
    pub(crate) warning_details: Vec<Warning>,
    pub(crate) remarks: Remarks,
}

impl From<Outfit> for Dressed {
    /// Takes an outfit with the default rule and no wash.
    fn from(outfit: Outfit) -> Self {
        Self {
            outfit,
            options: check::Options::default(),
            wash: Vec4::ZERO,
            warnings: Vec::new(),
            warning_details: Vec::new(),
            remarks: Remarks::default(),
        }
    }
}

impl Dressed {
    /// The outfit as one GLB with its clips, cut by the masks if `masks`.
    pub fn export(&self, masks: bool) -> Result<Vec<u8>> {
        formats::export(&self.outfit, &ExportOptions { masks, wash: self.wash })
    }
}

impl Wardrobe {
    /// Puts a look's pieces on in order, each taking off whatever fills one of its places. A piece
    /// that is unbuilt or made for another body is an error; one that is stale or fails is worn,
    /// with a warning.
    pub fn dress(&self, look: &Look) -> Result<Dressed> {
        let source = self.body(&look.body)?;
        let loaded = self.load_body(source)?;
        let mut outfit = loaded.bare;
        let mut warnings = loaded.warnings;
        let plan = BuildPlan::read(self, source)?;
        let reviews = Reviews::read(self)?;
        let resolved = self.resolve_look(source, look)?;
        let known = resolved.wears.iter().filter_map(|name| plan.index_of(self.piece(name).ok()?));
        let cells = plan.cells_on(outfit.body(), &Vec::from_iter(known), &reviews)?;
        for name in &resolved.wears {
            let piece = self.piece(name)?;
            let Some(cell) = cells.iter().find(|cell| cell.piece == piece.name) else {
                if piece.is_drawn() {
                    let cause = format!("is not built for {}, which skips it", source.name);
                    return Err(Error::file(&piece.path, cause));
                }
                continue;
            };
            for refusal in &cell.refusals {
                if matches!(refusal.rule, Rule::NotBuilt | Rule::OtherBody | Rule::OlderBody) {
                    return Err(Error::input(refusal));
                }
                warnings.push(refusal.as_warning());
            }
            let taken_off = outfit.put_on(self.load_fitted(outfit.body(), source, piece)?);
            for old in taken_off.iter().filter(|old| old.name != piece.name) {
                let message = format!("{name} takes {} off: they fill one place", old.name);
                warnings.push(Warning::new(WarningKind::LeftOff, message));
            }
        }
        warnings.extend(self.apply_hair(resolved, &mut outfit, &reviews)?);
        let worn: Vec<&str> = outfit.pieces().iter().map(|piece| piece.name.as_str()).collect();
        Ok(Dressed {
            remarks: Remarks::new(&reviews, &cells, &source.name, &worn),
            options: self.rule_with_accepted(source, worn.into_iter(), &reviews),
            outfit,
            wash: look.wash(),
            warnings: as_lines(&warnings),
            warning_details: warnings,
        })
    }

    /// Each cell of the grid that has a fitted file, on every body or on one `body`, with that body
    /// wearing only that file.
    pub(crate) fn each_fit_alone(
        &self,
        body: Option<&str>,
        progress: &Progress,
    ) -> Result<Vec<(Cell, Outfit)>> {
        let only = body.map(|name| self.body(name)).transpose()?;
        let mut grid = self.grid()?;
        grid.retain(|cell| {
            cell.state != State::Unbuilt && only.is_none_or(|body| body.name == cell.body)
        });
        if grid.is_empty() {
            return Err(Error::file(
                &self.root,
                "has nothing built to show; run `muslin build` first",
            ));
        }
        progress.begin("Dressing", grid.len());
        let mut fits = Vec::new();
        for cells in grid.chunk_by(|a, b| a.body == b.body) {
            let source = self.body(&cells[0].body)?;
            let bare = self.load_body(source)?.bare;
            fits.extend(map_in_turns(cells.to_vec(), |cell| {
                let mut outfit = bare.clone();
                outfit.add(self.load_fitted(bare.body(), source, self.piece(&cell.piece)?)?);
                progress.advance(1)?;
                Ok((cell, outfit))
            })?);
        }
        Ok(fits)
    }

    /// The notes that are pinned in the wardrobe.
    pub(crate) fn notes(&self) -> Result<Vec<Note>> {
        Ok(Reviews::read(self)?.note)
    }

    /// A piece's file as it was last built for `source`, which `body` was loaded from.
    pub fn load_fitted(
        &self,
        body: &Body,
        source: &BodySource,
        piece: &PieceSource,
    ) -> Result<Piece> {
        Piece::new(body, formats::read(self.fitted_path(source, piece))?)
    }
}
