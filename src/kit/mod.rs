//! Grows garments, plate and hair from recipes.
//!
//! A [`Tailor`] measures a body once and then grows any [`Recipe`] on it in a few milliseconds.

mod brought;
mod clear;
mod cloth;
mod drape;
mod dress;
mod finish;
mod form;
pub mod hair;
mod loft;
mod openings;
mod recipe;
mod tailor;

pub(crate) use dress::{dressing_order, lies_under};
pub(crate) use recipe::BROUGHT_SLIDERS;
pub use recipe::{Drape, Palette, Recipe, SLIDERS, Slider};
pub use tailor::Tailor;
