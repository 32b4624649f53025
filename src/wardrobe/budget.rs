//! How much a piece may cost to draw.

use serde::Deserialize;

use super::PieceSource;
use crate::outfit::{Carry, Model};

const GROWN_TARGET: usize = 240;
const GROWN_CAP: usize = 800;

/// `[budgets.grown]` and `[budgets.brought]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Budgets {
    grown: Budget,
    brought: Budget,
}

/// What is left out has no limit, unless the piece is grown.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Budget {
    target: Option<usize>,
    cap: Option<usize>,
    /// Nodes; for a pair, on each side.
    meshes: Option<usize>,
    /// Draw calls; for a pair, on each side.
    surfaces: Option<usize>,
    textures: Option<bool>,
    clips: Option<bool>,
    /// Whether its colours must all be named in the palette.
    palette: Option<bool>,
}

impl Budgets {
    pub fn of(&self, piece: &PieceSource) -> Budget {
        let own = self.grown;
        match piece.recipe() {
            None => self.brought,
            Some(_) => Budget {
                target: own.target.or(Some(GROWN_TARGET)),
                cap: own.cap.or(Some(GROWN_CAP)),
                meshes: own.meshes.or(Some(1)),
                surfaces: own.surfaces.or(Some(1)),
                textures: own.textures.or(Some(false)),
                clips: own.clips.or(Some(false)),
                palette: own.palette.or(Some(true)),
            },
        }
    }
}

impl Budget {
    pub fn is_over_target(&self, triangles: usize) -> bool {
        self.target.is_some_and(|target| triangles > target)
    }

    /// Each way in which a built piece breaks it. Only one level of detail is drawn at a time, so
    /// the finest is what counts.
    pub fn breaches(&self, source: &PieceSource, model: &Model) -> Vec<String> {
        let model = &model.at_level(0);
        let sides = if model.wear.carry == Carry::Paired { 2 } else { 1 };
        let nodes = model.meshes.chunk_by(|a, b| a.name == b.name).count();
        let counts = [
            (model.triangle_count(), self.cap, "triangles"),
            (nodes.div_ceil(sides), self.meshes, "meshes"),
            (model.meshes.len().div_ceil(sides), self.surfaces, "surfaces"),
        ];
        let over = |(count, most, what): (usize, Option<usize>, &str)| {
            most.filter(|&most| count > most)
                .map(|most| format!("has {count} {what}, over the cap of {most}"))
        };
        let mut breaches: Vec<String> = counts.into_iter().filter_map(over).collect();
        let mut materials = model.meshes.iter().map(|mesh| &mesh.material);
        let is_textured = materials
            .any(|material| material.base_texture.is_some() || material.normal_texture.is_some());
        if is_textured && self.textures == Some(false) {
            breaches.push("has a texture, which its budget does not allow".into());
        }
        if !model.clips.is_empty() && self.clips == Some(false) {
            breaches.push("has a clip, which its budget does not allow".into());
        }
        let document = source
            .recipe()
            .and_then(|recipe| recipe.to_toml().parse::<toml_edit::DocumentMut>().ok());
        let literal = document.and_then(|document| literal_colour(document.as_item()));
        if let Some(colour) = literal.filter(|_| self.palette == Some(true)) {
            breaches.push(format!("is painted {colour}, which is no name in the [palette]"));
        }
        breaches
    }
}

/// The first `#rrggbb` in a recipe.
fn literal_colour(recipe: &toml_edit::Item) -> Option<String> {
    struct Finder(Option<String>);
    impl toml_edit::visit::Visit<'_> for Finder {
        fn visit_string(&mut self, text: &toml_edit::Formatted<String>) {
            self.0 = self
                .0
                .take()
                .or(Some(text.value().clone()).filter(|comment| comment.starts_with('#')));
        }
    }
    let mut finder = Finder(None);
    toml_edit::visit::Visit::visit_item(&mut finder, recipe);
    finder.0
}
