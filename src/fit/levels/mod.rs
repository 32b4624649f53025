//! Fitting an outfit that has levels of detail, one level at a time.
//!
//! Each level of a piece is fitted where it is first worn. A piece with fewer levels than the rest of
//! the outfit wears one mesh at several, and that mesh is fitted again wherever it then fails. Masks
//! come last, one for each of the outfit's levels, when every shape is final.

mod join;

use std::collections::{BTreeMap, BTreeSet};

use super::rebase::rebased;
use super::{Options, PieceFit, Placement, Stages, fit_unchecked};
use crate::check::{self, Parts, rounded};
use crate::outfit::{Mask, Mesh, Outfit, Piece, nearest_level};
use crate::{Progress, Result};

/// How often the levels are gone through. The second time mends a level whose mesh was moved for a
/// coarser one.
const PASSES: usize = 2;

/// One piece that is being fitted.
struct PieceLevels {
    index: usize,
    /// The piece's own levels, or only level 0 if it has none.
    own_levels: Vec<u8>,
    /// Those of its own levels that have been fitted.
    shapes: BTreeMap<u8, Shape>,
    /// Its mask at each of the outfit's levels.
    masks: BTreeMap<u8, Mask>,
    /// The outfit's levels at which it has been fitted for a second time, which is the last.
    mended_at: BTreeSet<u8>,
}

/// One level of a piece, fitted.
struct Shape {
    piece: Piece,
    fit: PieceFit,
    /// The outfit's level at which it was last fitted.
    fitted_at: u8,
}

/// Fits the pieces that `placed` describes, which have been thinned and placed with all their levels.
pub(super) fn fit_each_level(
    outfit: &Outfit,
    placed: Vec<PieceFit>,
    options: &Options,
    progress: &Progress,
) -> Result<(Outfit, Vec<PieceFit>)> {
    let levels = options.lod.map_or_else(|| outfit.levels(), |only| vec![only]);
    let options = &Options {
        decimate_to: None,
        placement: Placement::default(),
        lod: None,
        ..options.clone()
    };
    let pieces = placed.iter().map(|fit| PieceLevels::new(outfit, fit.index)).collect();
    let mut fitter = LevelFitter { outfit, pieces, progress };
    // A piece that is judged masked needs a mask to be solved with.
    let stages = Stages { mask: options.stages.mask && options.rule.masked, ..options.stages };
    let shaping = Options { stages, ..options.clone() };
    let moves = stages.enclose || stages.weigh || stages.solve;
    for _ in 0..PASSES {
        for &level in &levels {
            fitter.shape_new(level, &shaping)?;
            if moves {
                fitter.mend(level, &shaping)?;
            }
        }
    }
    for &level in levels.iter().filter(|_| options.stages.mask) {
        fitter.mask(level, &Options { stages: Stages::MASK_ONLY, ..options.clone() })?;
    }

    let mut fitted = outfit.clone();
    let mut fits = Vec::new();
    for (piece, placed) in fitter.pieces.iter().zip(placed) {
        let (whole, fit) = piece.finish(outfit, placed, moves)?;
        fitted.replace(piece.index, whole);
        fits.push(fit);
    }
    Ok((fitted, fits))
}

struct LevelFitter<'a> {
    /// The outfit with all its levels, unfitted.
    outfit: &'a Outfit,
    pieces: Vec<PieceLevels>,
    progress: &'a Progress,
}

impl LevelFitter<'_> {
    /// The outfit at a level, in the shapes that have been fitted so far.
    fn wearing(&self, level: u8) -> Outfit {
        let mut outfit = self.outfit.at_level(level);
        for piece in &self.pieces {
            let mut worn = outfit.pieces()[piece.index].clone();
            if let Some(shape) = piece.shapes.get(&piece.own_level(level)) {
                worn.clone_from(&shape.piece);
            }
            // Every level fills the places that the first was found to.
            if let Some(first) = piece.shapes.values().next() {
                worn.wear.places.clone_from(&first.piece.wear.places);
            }
            outfit.replace(piece.index, worn);
        }
        outfit
    }

    fn indices_where(&self, is_wanted: impl Fn(&PieceLevels) -> bool) -> Vec<usize> {
        self.pieces.iter().filter(|piece| is_wanted(piece)).map(|piece| piece.index).collect()
    }

    /// Fits together the meshes that are first worn at a level.
    fn shape_new(&mut self, level: u8, options: &Options) -> Result<()> {
        let new = self.indices_where(|piece| !piece.shapes.contains_key(&piece.own_level(level)));
        if new.is_empty() {
            return Ok(());
        }
        let (outfit, fits) = fit_unchecked(&self.wearing(level), &new, options, self.progress)?;
        let pieces = self.pieces.iter_mut().filter(|piece| new.contains(&piece.index));
        for (piece, fit) in pieces.zip(fits) {
            let shape =
                Shape { piece: outfit.pieces()[piece.index].clone(), fit, fitted_at: level };
            piece.shapes.insert(piece.own_level(level), shape);
        }
        Ok(())
    }

    /// Fits again each mesh that was fitted at another level, and fails at this one.
    fn mend(&mut self, level: u8, options: &Options) -> Result<()> {
        let shared = self.indices_where(|piece| {
            piece.shapes[&piece.own_level(level)].fitted_at != level
                && !piece.mended_at.contains(&level)
        });
        let mut skin_only = options.rule.clone();
        skin_only.parts = Parts { layers: false, holes: false, cloth: false, ..options.rule.parts };
        for index in shared {
            let mut outfit = self.wearing(level);
            if check::check_pieces(&outfit, &skin_only, &[index], self.progress)?.pieces[index]
                .passed
            {
                continue;
            }
            // The copied morph targets are passed off as the artist's, so that they stay those of
            // the finest skin.
            let copied = outfit.pieces()[index].wear.affixed.clone();
            let plain =
                outfit.pieces()[index].reworn(outfit.body(), |wear| wear.affixed.clear())?;
            outfit.replace(index, plain);
            let options = Options { is_weighed: true, ..options.clone() };
            let (outfit, mut fits) = fit_unchecked(&outfit, &[index], &options, self.progress)?;
            let mended = outfit.pieces()[index]
                .reworn(outfit.body(), |wear| _ = wear.affixed.splice(..0, copied))?;
            if let Some(piece) = self.pieces.iter_mut().find(|piece| piece.index == index) {
                piece.take_mended(level, mended, fits.remove(0));
            }
        }
        Ok(())
    }

    fn mask(&mut self, level: u8, options: &Options) -> Result<()> {
        let all = self.indices_where(|_| true);
        let (outfit, fits) = fit_unchecked(&self.wearing(level), &all, options, self.progress)?;
        for (piece, fit) in self.pieces.iter_mut().zip(fits) {
            match outfit.pieces()[piece.index].wear.mask.clone() {
                Some(mask) => piece.masks.insert(level, Mask { lod: level, ..mask }),
                None => piece.masks.remove(&level),
            };
            // A mesh that is worn at several levels gives the counts of the finest.
            let own_level = piece.own_level(level);
            if let Some(shape) = piece.shapes.get_mut(&own_level)
                && shape.fit.covered_points == 0
            {
                shape.fit.covered_points = fit.covered_points;
                shape.fit.masked_points = fit.masked_points;
            }
        }
        Ok(())
    }
}

impl PieceLevels {
    fn new(outfit: &Outfit, index: usize) -> Self {
        let piece = &outfit.pieces()[index];
        let masks = piece.wear.mask.iter().flat_map(Mask::each_level);
        Self {
            index,
            own_levels: Some(piece.model().levels())
                .filter(|own| !own.is_empty())
                .unwrap_or(vec![0]),
            shapes: BTreeMap::new(),
            masks: masks.map(|mask| (mask.lod, mask)).collect(),
            mended_at: BTreeSet::new(),
        }
    }

    /// The piece's own level that is worn at one of the outfit's.
    fn own_level(&self, level: u8) -> u8 {
        nearest_level(&self.own_levels, level).unwrap_or_default()
    }

    /// Takes a second fit of a mesh in place of the first, and adds up what the two did.
    fn take_mended(&mut self, level: u8, piece: Piece, mut fit: PieceFit) {
        let own_level = self.own_level(level);
        if let Some(Shape { fit: earlier, .. }) = self.shapes.remove(&own_level) {
            // Splitting adds vertices after those that a mesh had.
            for (moves, earlier) in fit.moves_mm.iter_mut().zip(&earlier.moves_mm) {
                for (moved, earlier) in moves.iter_mut().zip(earlier) {
                    *moved += earlier;
                }
            }
            total_moves(&mut fit);
            fit.reweighed |= earlier.reweighed;
            fit.flipped_triangles += earlier.flipped_triangles;
            fit.stuck.extend(earlier.stuck.into_iter().filter(|stuck| stuck.lod != Some(level)));
        }
        self.shapes.insert(own_level, Shape { piece, fit, fitted_at: level });
        self.mended_at.insert(level);
    }

    /// The piece with all its levels in one model, and what was done to them. If the fit `moves`
    /// meshes, a level that was left out of it is put on the same bones as the rest.
    fn finish(
        &self,
        unfitted: &Outfit,
        placed: PieceFit,
        moves: bool,
    ) -> Result<(Piece, PieceFit)> {
        let body = unfitted.body();
        let mut models = Vec::new();
        for &level in &self.own_levels {
            let left_out = || unfitted.at_level(level).pieces()[self.index].clone();
            models.push(match self.shapes.get(&level) {
                Some(shape) => shape.piece.model().as_ref().clone(),
                None if moves => rebased(body, &left_out())?,
                None => left_out().model().as_ref().clone(),
            });
        }
        let join::Joined { mut model, sources } = join::join(models)?;
        let Some(first) = self.shapes.values().next() else {
            unreachable!("every piece is fitted")
        };
        let copied = std::mem::take(&mut model.wear.affixed);
        model.wear.clone_from(&first.piece.wear);
        model.wear.affixed = copied;
        model.wear.mask = Mask::of_levels(self.masks.values().cloned());

        let fits = || self.shapes.values().map(|shape| &shape.fit);
        let mut fit = PieceFit { placed_in: placed.placed_in, ..first.fit.clone() };
        fit.reweighed = fits().any(|fit| fit.reweighed);
        fit.flipped_triangles = fits().map(|fit| fit.flipped_triangles).sum();
        fit.stuck = fits().flat_map(|fit| fit.stuck.clone()).collect();
        fit.stuck.sort_by(|a, b| b.depth_mm.total_cmp(&a.depth_mm));
        let moves_of = |(source, mesh): (&join::MeshSource, &Mesh)| {
            let shape = self.shapes.get(&self.own_levels[source.model]);
            let moves = shape.and_then(|shape| shape.fit.moves_mm.get(source.mesh));
            moves.cloned().unwrap_or_else(|| vec![0.0; mesh.positions.len()])
        };
        fit.moves_mm = sources.iter().zip(&model.meshes).map(moves_of).collect();
        total_moves(&mut fit);
        if self.own_levels.len() > 1 {
            let of_level =
                |(&level, shape): (&u8, &Shape)| PieceFit { lod: Some(level), ..shape.fit.clone() };
            fit.levels = self.shapes.iter().map(of_level).collect();
        }
        Ok((Piece::new(body, model)?, fit))
    }
}

/// Works out a fit's average and furthest move from those of its vertices.
fn total_moves(fit: &mut PieceFit) {
    let all = fit.moves_mm.concat();
    fit.mean_move_mm = rounded(all.iter().sum::<f32>() / all.len().max(1) as f32, 2);
    fit.most_move_mm = rounded(all.into_iter().fold(0.0, f32::max), 2);
}
