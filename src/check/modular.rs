//! Noticing a piece that was made to take the place of part of the body.

use super::Checker;
use crate::outfit::{MM, Mesh, Surface};

/// A piece seems made to replace a mesh if it holds this share of the mesh's points.
const MIN_HELD_SHARE: f32 = 0.8;
/// And if, at rest, this share of them is outside it or is doubled by its own skin.
const MIN_CLASHING_SHARE: f32 = 0.1;
/// A piece's own skin doubles a point of the body that is this near it.
const SAME_SKIN: f32 = 15.0 * MM;

impl Checker {
    /// The names of the body's parts that a piece seems made to replace: it holds nearly all of one, and is
    /// much too tight for it or brings skin of its own to the same place.
    pub(super) fn seems_to_replace(&self, index: usize) -> Vec<String> {
        let body = self.outfit.body();
        let piece = &self.outfit.pieces()[index];
        let is_asked = self.options.parts.cloth && self.scope.includes(index);
        if !is_asked || self.outfit.whole_body().meshes().len() == 1 || piece.is_hair() {
            return Vec::new();
        }
        let skin = body.surface();
        let at_rest = &self.subjects[0].points;
        let own_skin: Vec<Mesh> = piece.own_skin().cloned().collect();
        let own_skin = Surface::new(&own_skin, body.skeleton(), body.scale());
        let is_replaced = |&mesh: &usize| {
            let points = skin.points_of_mesh(mesh);
            let mut held = 0;
            let mut clashing = 0;
            for point in points.iter().map(|&point| point as usize) {
                let is_under = at_rest[point].piece == Some(index);
                let is_doubled = !is_under
                    && own_skin
                        .bvh()
                        .closest(skin.points()[point], SAME_SKIN * body.scale())
                        .is_some();
                held += usize::from(is_under || is_doubled);
                clashing += usize::from(is_doubled || is_under && at_rest[point].is_proud);
            }
            let share = |count: usize| count as f32 / points.len() as f32;
            share(held) > MIN_HELD_SHARE && share(clashing) > MIN_CLASHING_SHARE
        };
        let whole = self.outfit.whole_body();
        let replaced = (0..body.meshes().len()).filter(is_replaced);
        replaced.map(|mesh| whole.part_name(&body.meshes()[mesh]).to_owned()).collect()
    }
}
