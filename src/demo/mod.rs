//! The built-in cast. Every body is one quad cage, reshaped by a table of proportions, subdivided
//! and animated; the cage, the table and the clips are TOML under `assets/cast`.

mod bones;
mod cage;
mod cast_body;
mod clips;
mod controls;
mod meshes;
mod puppet;
mod sculpt;
mod subdivide;
mod table;
mod wardrobe;
mod weights;

use crate::outfit::Body;
use crate::{Error, Result, formats};
use table::CastTable;
pub use wardrobe::{looks, write_wardrobe};

/// The names of the built-in bodies.
pub const BODIES: [&str; 6] = ["human", "elf", "dwarf", "orc", "goblin", "lizard"];

/// The heads that the human can wear in place of his own.
pub const HEADS: [&str; 2] = ["veteran", "youth"];

/// Generates one of [`BODIES`] as a GLB file, with its clips.
pub fn body_glb(name: &str) -> Result<Vec<u8>> {
    let table = CastTable::built_in();
    let proportions = table.bodies.get(name).ok_or_else(|| unknown("body", name, &BODIES))?;
    formats::to_glb(&cast_body::body(name, &table, proportions)?)
}

/// Generates one of [`HEADS`] as a GLB file, for [`Body::with_head`].
pub fn head_glb(name: &str) -> Result<Vec<u8>> {
    let table = CastTable::built_in();
    let head = table.heads.get(name).ok_or_else(|| unknown("head", name, &HEADS))?;
    formats::to_glb(&cast_body::head(name, &table, head)?)
}

/// One of [`BODIES`], read from its GLB as anyone's body is.
pub fn body(name: &str) -> Result<Body> {
    Body::new(formats::read_bytes(&format!("{name}.glb"), &body_glb(name)?)?)
}

fn unknown(kind: &str, name: &str, known: &[&str]) -> Error {
    Error::input(format!("the demo has no {kind} \"{name}\"; it has {}", known.join(", ")))
}

/// The cast's files are compiled in, so a mistake in one is a bug and not a user's error.
fn parse<T: serde::de::DeserializeOwned>(text: &str) -> T {
    toml_edit::de::from_str(text).unwrap_or_else(|error| panic!("assets/cast: {error}"))
}
