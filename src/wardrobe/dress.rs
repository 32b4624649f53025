//! Putting a look's built pieces on its body.

use glam::Vec4;

use super::plan::Plan;
use super::reviews::Reviews;
use super::{BodySource, PieceSource, Rule, Wardrobe};
use crate::formats::{self, ExportOptions};
use crate::outfit::{Body, Look, Outfit, Piece};
use crate::{Error, Result, check};

/// A look, ready to check, draw or export.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dressed {
    pub outfit: Outfit,
    /// The wardrobe's rule, with the spots accepted on these pieces.
    pub options: check::Options,
    /// As [`Look::wash`].
    pub wash: Vec4,
    /// What the gate holds against the pieces, among other things.
    pub warnings: Vec<String>,
}

impl From<Outfit> for Dressed {
    /// With the default rule and no wash.
    fn from(outfit: Outfit) -> Self {
        Self { outfit, options: check::Options::default(), wash: Vec4::ZERO, warnings: Vec::new() }
    }
}

impl Dressed {
    /// As one GLB with its clips, cut by the masks if `masks`.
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
        let (mut outfit, mut warnings) = self.load_body(source)?;
        let plan = Plan::new(self, source)?;
        let reviews = Reviews::read(self)?;
        let resolved = self.resolve_look(source, look)?;
        for name in &resolved.wears {
            let piece = self.piece(name)?;
            let Some(&index) = plan.pieces.iter().find(|&&it| plan.source(it).name == piece.name)
            else {
                if piece.is_drawn() {
                    return Err(Error::file(
                        &piece.path,
                        format!("is not built for {}, which skips it", source.name),
                    ));
                }
                continue;
            };
            for refusal in plan.inspect(index, outfit.body(), &reviews) {
                if matches!(refusal.rule, Rule::NotBuilt | Rule::OtherBody | Rule::OlderBody) {
                    return Err(Error::input(refusal));
                }
                warnings.push(refusal.to_string());
            }
            let taken_off = outfit.put_on(self.load_fitted(outfit.body(), source, piece)?);
            let others = taken_off.iter().filter(|old| old.name != piece.name);
            warnings.extend(
                others.map(|old| format!("{name} takes {} off: they fill one place", old.name)),
            );
        }
        warnings.extend(self.apply_hair(resolved, &mut outfit, &reviews)?);
        let worn = outfit.pieces().iter().map(|piece| piece.name.as_str());
        let options = self.options_with(source, worn, &reviews);
        Ok(Dressed { outfit, options, wash: look.wash(), warnings })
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
