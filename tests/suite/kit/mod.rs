//! Tests of humanoids, recipes and what grows from them.

mod command;
mod corpus;
mod humanoid;
mod measure;
mod passing;
mod pieces;
mod recipes;
mod sliders;

use std::sync::OnceLock;

use muslin::demo;
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::{Outfit, Piece};

/// A tailor for each of the cast.
fn cast() -> &'static [Tailor] {
    static CAST: OnceLock<Vec<Tailor>> = OnceLock::new();
    let tailor = |name| Tailor::new(&demo::body(name).unwrap()).unwrap();
    CAST.get_or_init(|| demo::BODIES.map(tailor).into())
}

fn tailor(name: &str) -> &'static Tailor {
    cast().iter().find(|tailor| tailor.body().name() == name).unwrap()
}

/// A built-in recipe with some numbers changed.
fn recipe(name: &str, changes: &[(&str, f32)]) -> Recipe {
    let mut recipe = Recipe::built_in(name).unwrap();
    for (key, value) in changes {
        recipe.set(key, value, None).unwrap();
    }
    recipe
}

/// Grown together but not fitted, lowest layer first.
fn dressed(tailor: &Tailor, recipes: &[&Recipe]) -> Outfit {
    let (outfit, _) = tailor.dress(&Outfit::new(tailor.body().clone()), recipes).unwrap();
    outfit
}

fn grown(tailor: &Tailor, recipe: &Recipe) -> Piece {
    dressed(tailor, &[recipe]).pieces()[0].clone()
}

/// The 31 pieces of the kit.
fn worn_names() -> impl Iterator<Item = &'static str> {
    Recipe::names().filter(|name| !["sword", "shell"].contains(name))
}
