//! Growing several recipes onto an outfit, each over the pieces that lie under it.

use super::{Recipe, Tailor};
use crate::fit::{self, Fitted};
use crate::outfit::{Model, Outfit, Piece, Place, Slot, Stuff};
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
        fit::fit(&outfit, &grown, &options.clone().for_grown(), progress)
    }

    /// Grows each recipe, lowest layer first, over the pieces of a lower layer, and puts it on. A
    /// worn piece of the same name is replaced, and nothing else is taken off. Returns the outfit
    /// and each recipe's index in it.
    pub fn dress(&self, outfit: &Outfit, recipes: &[&Recipe]) -> Result<(Outfit, Vec<usize>)> {
        for (index, recipe) in recipes.iter().enumerate() {
            if recipes[..index].iter().any(|earlier| earlier.name() == recipe.name()) {
                return Err(recipe.error("is named twice; each piece needs its own name"));
            }
        }
        let mut order: Vec<usize> = (0..recipes.len()).collect();
        order.sort_by_key(|&index| dressing_order(recipes[index].places()));
        let mut outfit = outfit.clone();
        let mut indices = vec![0; recipes.len()];
        for index in order {
            let recipe = recipes[index];
            let others = outfit.pieces().iter().filter(|worn| worn.name != recipe.name());
            let piece = Piece::new(outfit.body(), self.grow_over(recipe, others)?)?;
            let namesake = outfit.pieces().iter().position(|worn| worn.name == piece.name);
            indices[index] = namesake.unwrap_or(outfit.pieces().len());
            match namesake {
                Some(worn) => drop(outfit.replace(worn, piece)),
                None => outfit.add(piece),
            }
        }
        Ok((outfit, indices))
    }

    /// Grows a recipe over those of the `worn` pieces that lie under it.
    pub(crate) fn grow_over<'a>(
        &self,
        recipe: &Recipe,
        worn: impl IntoIterator<Item = &'a Piece>,
    ) -> Result<Model> {
        let under: Vec<&Piece> =
            worn.into_iter().filter(|piece| lies_under(piece, recipe)).collect();
        self.grow(recipe, &under)
    }
}

/// Whether a recipe is grown over a piece when both are worn.
pub(crate) fn lies_under(piece: &Piece, recipe: &Recipe) -> bool {
    piece.wear.stuff != Stuff::Hair
        && dressing_order(&piece.wear.places) < dressing_order(recipe.places())
}

/// Where a piece comes in getting dressed. Earlier pieces sort first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DressingOrder {
    /// None for a piece with no places, which comes first of all.
    layer: Option<u8>,
    /// Next to the skin the chest and the feet are dressed first, so that trousers go over a
    /// shirt's tail and a shoe's top.
    follows_chest_and_feet: bool,
}

pub(crate) fn dressing_order(places: &[Place]) -> DressingOrder {
    let is_chest_or_feet = |place: &Place| {
        Slot::named(&place.slot).is_some_and(|slot| ["chest", "feet"].contains(&slot.name))
    };
    let layer = places.iter().map(|place| place.layer).max();
    let follows_chest_and_feet = layer == Some(0) && !places.iter().any(is_chest_or_feet);
    DressingOrder { layer, follows_chest_and_feet }
}
