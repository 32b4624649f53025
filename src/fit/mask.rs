//! Listing the points that each piece hides, less those that would open a hole in some clip.

use std::collections::BTreeSet;

use crate::check::{self, Checker, Parts};
use crate::outfit::{Mask, MaskPoint, Outfit, Piece, Stuff};
use crate::{Progress, Result};

/// Gives each of the listed pieces a mask.
///
/// Holes are looked for in this company and with each piece alone, since a game may wear it so.
pub(super) fn mask(
    outfit: &mut Outfit,
    pieces: &[usize],
    rule: &check::Options,
    progress: &Progress,
) -> Result<()> {
    let mut rule = rule.clone();
    rule.parts = Parts { holes: true, ..Parts::NONE };
    // First each mask hides all that its piece covers.
    let hides = |piece: &Piece| !piece.wear.sheer && piece.wear.stuff != Stuff::Held;
    let checker = Checker::new(outfit, &rule)?;
    for &index in pieces {
        let mask = hides(&outfit.pieces()[index]).then(|| Mask {
            body_hash: outfit.body().hash().to_owned(),
            body_points: outfit.body().surface().point_count(),
            covers: mask_points(checker.covered_by(index)).into_iter().collect(),
            ..Mask::default()
        });
        rewear(outfit, index, |piece| piece.wear.mask = mask);
    }

    // Then it keeps the points that this makes into holes.
    let in_company = mask_points(Checker::new(outfit, &rule)?.holes(progress)?);
    let unfitted = (0..outfit.pieces().len()).filter(|index| !pieces.contains(index));
    let others: BTreeSet<MaskPoint> = unfitted
        .filter_map(|index| outfit.mask_of(index))
        .flat_map(|mask| mask.covers.clone())
        .collect();
    rule.layers.clear();
    for &index in pieces {
        let piece = &outfit.pieces()[index];
        let Some(mut mask) = piece.wear.mask.clone() else { continue };
        let mut holes = in_company.clone();
        if outfit.pieces().len() > 1 {
            let mut alone = Outfit::new(outfit.whole_body().clone());
            alone.add(piece.clone());
            holes.extend(mask_points(Checker::new(&alone, &rule)?.holes(progress)?));
        }
        // The mask of a piece that is not being fitted hides more once it is joined to this one, so
        // this one keeps those holes too.
        let is_own =
            |point: &MaskPoint| mask.covers.binary_search(point).is_ok() || others.contains(point);
        mask.keeps = holes.into_iter().filter(is_own).collect();
        rewear(outfit, index, |piece| piece.wear.mask = Some(mask));
    }
    Ok(())
}

/// Makes a piece's mask also keep the points that `other`, another mask of the same piece, keeps.
pub(super) fn also_keep(outfit: &mut Outfit, index: usize, other: Option<&Mask>) {
    rewear(outfit, index, |piece| {
        if let Some((mask, other)) = piece.wear.mask.as_mut().zip(other) {
            mask.keeps.extend_from_slice(&other.keeps);
            mask.keeps.sort();
            mask.keeps.dedup();
        }
    });
}

fn mask_points(positions: Vec<glam::Vec3>) -> BTreeSet<MaskPoint> {
    positions.into_iter().map(MaskPoint::at).collect()
}

/// Changes how a piece is worn, in its model too so that the change is written.
pub(super) fn rewear(outfit: &mut Outfit, index: usize, change: impl FnOnce(&mut Piece)) {
    let mut piece = outfit.pieces()[index].clone();
    change(&mut piece);
    piece.store_wear();
    outfit.replace(index, piece);
}
