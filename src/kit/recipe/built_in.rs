//! The recipes that are built into the program.

use crate::formats::{same_name, unknown};
use crate::{Error, Result};

macro_rules! recipes {
    ($($name:ident)*) => {
        &[$((
            stringify!($name),
            include_str!(concat!("../../../assets/recipes/", stringify!($name), ".toml")),
        )),*]
    };
}

/// Each built-in recipe's name and text.
pub(super) const RECIPES: &[(&str, &str)] = recipes! {
    shirt trousers shoe lab_coat shift apron gloves boot fitted_helmet fitted_cuirass
    fitted_plackart fitted_pauldron fitted_rerebrace fitted_vambrace fitted_gauntlet
    fitted_cuisse fitted_greave fitted_shoe strapped_gorget strapped_cuirass strapped_pauldron
    strapped_rerebrace strapped_vambrace strapped_cuisse strapped_greave ceramic_chest
    ceramic_shoulder ceramic_arm_band ceramic_forearm ceramic_thigh ceramic_shin sword shell
};

/// The name, as the kit spells it, and the text of a built-in recipe.
pub(super) fn find(name: &str) -> Result<(&'static str, &'static str)> {
    let found = RECIPES.iter().copied().find(|&(known, _)| same_name(known, name));
    found.ok_or_else(|| {
        Error::input(unknown("recipe", name, RECIPES.iter().map(|&(known, _)| known)))
    })
}
