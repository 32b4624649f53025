//! Which side of the body each point of a piece is on, which tells its outer wall from its inner.

use std::sync::OnceLock;

use glam::Vec3;

use super::scene::Face;
use crate::outfit::{Outfit, Piece, SurfaceId};

/// Two places are on opposite sides of a limb if the cosine between the ways out from the skin under
/// them is below this. The two sides of an armpit are square to each other, and are not.
const OPPOSITE_SIDES: f32 = -0.3;

/// For each point of each piece, the skin's normal nearest to it at rest. Few are ever asked for.
pub(super) struct Sides(Vec<Vec<OnceLock<Vec3>>>);

impl Sides {
    pub fn new(outfit: &Outfit) -> Self {
        let unknown = |piece: &Piece| vec![OnceLock::new(); piece.surface().point_count()];
        Self(outfit.pieces().iter().map(unknown).collect())
    }

    /// Whether a point of a lower piece is outside a higher one, given the `face` of that which its ray
    /// back meets. It is not if it is on an inner wall, or if the face is across the limb. `normal` is
    /// the point's at rest.
    pub fn is_outside(
        &self,
        outfit: &Outfit,
        lower: SurfaceId,
        point: usize,
        normal: Vec3,
        face: Face,
    ) -> bool {
        let Some(lower) = lower.piece() else { return false };
        normal.dot(self.outward(outfit, lower, point)) > 0.0
            && self.are_alike(outfit, lower, point, face)
    }

    /// Whether a point of a piece and a face of another lie over skin that does not face opposite ways.
    pub fn are_alike(&self, outfit: &Outfit, piece: usize, point: usize, face: Face) -> bool {
        let of_face = self.outward(outfit, face.piece(), face.corners[0] as usize);
        self.outward(outfit, piece, point).dot(of_face) > OPPOSITE_SIDES
    }

    fn outward(&self, outfit: &Outfit, piece: usize, point: usize) -> Vec3 {
        *self.0[piece][point].get_or_init(|| {
            let skin = outfit.whole_body().surface();
            let at = outfit.pieces()[piece].surface().points()[point];
            skin.bvh().closest(at, f32::INFINITY).map_or(Vec3::ZERO, |hit| skin.normal_at(&hit))
        })
    }
}
