//! Growing several recipes onto an outfit, and fitting them: what `muslin grow`, the window and a
//! wardrobe's build all do.

use super::{Recipe, Tailor};
use crate::fit::{self, Fitted};
use crate::outfit::{Outfit, Piece, Place, Slot, Stuff};
use crate::{Progress, Result};

impl Tailor {
    /// As [`dress`](Self::dress), and then fits the grown pieces in the clips and masks them, in
    /// the company of the rest. [`Fitted::pieces`] is in the recipes' order.
    pub fn grow_and_fit(
        &self,
        outfit: &Outfit,
        recipes: &[&Recipe],
        options: &fit::Options,
        progress: &Progress,
    ) -> Result<Fitted> {
        progress.begin("Growing", 1);
        let (outfit, grown) = self.dress(outfit, recipes)?;
        progress.advance(1)?;
        fit::fit(&outfit, &grown, &options.clone().for_shaped(), progress)
    }

    /// Grows each recipe, lowest layer first, over the pieces of a lower layer, and puts it on. A
    /// worn piece of the same name is replaced, and nothing else is taken off. Returns the outfit
    /// and each recipe's index in it.
    pub fn dress(&self, outfit: &Outfit, recipes: &[&Recipe]) -> Result<(Outfit, Vec<usize>)> {
        let name = |index: &usize| recipes[*index].name();
        if let Some(twice) = (0..recipes.len()).find(|a| (0..*a).any(|b| name(a) == name(&b))) {
            return Err(recipes[twice].error("is named twice; each piece needs its own name"));
        }
        let mut order: Vec<usize> = (0..recipes.len()).collect();
        order.sort_by_key(|&index| height(recipes[index].places()));
        let mut outfit = outfit.clone();
        let mut indices = vec![0; recipes.len()];
        for index in order {
            let recipe = recipes[index];
            let is_under = |worn: &&Piece| {
                let is_lower = height(&worn.wear.places) < height(recipe.places());
                is_lower && worn.name != recipe.name() && worn.wear.stuff != Stuff::Hair
            };
            let under: Vec<&Piece> = outfit.pieces().iter().filter(is_under).collect();
            let piece = Piece::new(outfit.body(), self.grow(recipe, &under)?)?;
            let worn = outfit.pieces().iter().position(|worn| worn.name == piece.name);
            indices[index] = worn.unwrap_or(outfit.pieces().len());
            match worn {
                Some(worn) => drop(outfit.replace(worn, piece)),
                None => outfit.add(piece),
            }
        }
        Ok((outfit, indices))
    }
}

/// Where a piece comes in getting dressed: by layer, and next to the skin the chest and the feet
/// first, so that trousers go over a shirt's tail and a shoe's top. With no places it comes first.
pub(crate) fn height(places: &[Place]) -> Option<(u8, bool)> {
    let is_first = |place: &Place| {
        Slot::named(&place.slot).is_some_and(|slot| ["chest", "feet"].contains(&slot.name))
    };
    let layer = places.iter().map(|place| place.layer).max()?;
    Some((layer, layer == 0 && !places.iter().any(is_first)))
}
