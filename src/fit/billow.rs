//! Fitting as if nothing billowed, since an engine that ignores billows must not show skin for it.

use super::mask::{also_keep, mask};
use crate::outfit::{Looseness, Outfit};
use crate::{Progress, Result, check};

/// The index of each loose piece, and the looseness that was taken from it.
pub(super) struct SuspendedBillow(Vec<(usize, Looseness)>);

impl SuspendedBillow {
    /// Makes every piece of the outfit tight, until [`restore_billow`](Self::restore_billow).
    pub fn suspend_billow(outfit: &mut Outfit) -> Result<Self> {
        let all = outfit.pieces().iter().map(|piece| piece.wear.looseness).enumerate();
        let loose: Vec<_> = all.filter(|(_, looseness)| !looseness.is_tight()).collect();
        for &(index, _) in &loose {
            set_looseness(outfit, index, Looseness::default())?;
        }
        Ok(Self(loose))
    }

    /// Gives the pieces their looseness back. A billowing hem shows skin that a still one hides, so
    /// the pieces that were just `masked` also keep the points that would then be holes.
    pub fn restore_billow(
        self,
        outfit: &mut Outfit,
        masked: &[usize],
        rule: &check::Options,
        progress: &Progress,
    ) -> Result<()> {
        for &(index, looseness) in &self.0 {
            set_looseness(outfit, index, looseness)?;
        }
        if self.0.is_empty() || masked.is_empty() {
            return Ok(());
        }
        let still = outfit.clone();
        mask(outfit, masked, rule, progress)?;
        for &index in masked.iter() {
            also_keep(outfit, index, still.mask_of(index));
        }
        Ok(())
    }
}

fn set_looseness(outfit: &mut Outfit, index: usize, looseness: Looseness) -> Result<()> {
    let piece = outfit.pieces()[index].reworn(outfit.body(), |wear| wear.looseness = looseness)?;
    outfit.replace(index, piece);
    Ok(())
}
