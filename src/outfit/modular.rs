//! Modular characters: a piece that takes the place of some of the body's meshes, and brings the skin
//! that it leaves bare.

use std::sync::Arc;

use wildmatch::WildMatch;

use super::{Body, Mesh, Piece, Surface, family_name};

/// What the worn pieces do to the body's skin.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Replacement {
    /// The indices of the body's meshes that are not drawn.
    removed: Vec<usize>,
    /// The pieces' own skin, bound to the body. Each piece draws its own.
    added: Vec<Mesh>,
}

impl Replacement {
    pub fn new<'a>(body: &Body, pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let modular: Vec<&Piece> = pieces.filter(|piece| !piece.wear.replaces.is_empty()).collect();
        let patterns = || modular.iter().flat_map(|piece| &piece.wear.replaces);
        let is_removed =
            |&mesh: &usize| patterns().any(|pattern| body.meshes()[mesh].is_named_by(pattern));
        Self {
            removed: (0..body.meshes().len()).filter(is_removed).collect(),
            added: modular.iter().flat_map(|piece| piece.own_skin()).cloned().collect(),
        }
    }

    /// The body less the removed meshes, with the added ones in its surface. It keeps its hash.
    pub fn apply(&self, whole: &Arc<Body>) -> Arc<Body> {
        if *self == Self::default() {
            return whole.clone();
        }
        // Bones are found on the whole skin, and the clone takes them along.
        _ = whole.anatomy();
        let kept = (0..whole.meshes().len()).filter(|mesh| !self.removed.contains(mesh));
        let kept: Vec<Mesh> = kept.map(|mesh| whole.meshes()[mesh].clone()).collect();
        let checked = [&kept[..], &self.added].concat();
        let surface = Surface::of_skin(&checked, whole.skeleton(), whole.scale());
        Arc::new(whole.with_skin(kept, Arc::new(surface)))
    }
}

impl Body {
    /// What a piece would call one of the body's meshes, to replace it and no other. A mesh with several
    /// materials has one name for all its parts, so each goes by its material's.
    pub(crate) fn part_name<'a>(&self, mesh: &'a Mesh) -> &'a str {
        let has_namesake = self.meshes().iter().filter(|other| other.name == mesh.name).count() > 1;
        if has_namesake && !mesh.material.name.is_empty() {
            &mesh.material.name
        } else {
            &mesh.name
        }
    }
}

impl Mesh {
    /// Whether a pattern with `*` and `?` names the mesh, at any level of detail, or its material.
    pub(crate) fn is_named_by(&self, pattern: &str) -> bool {
        let names = [&self.name, &family_name(&self.name), &self.material.name];
        let pattern = WildMatch::new_case_insensitive(pattern);
        names.into_iter().any(|name| pattern.matches(name))
    }
}
