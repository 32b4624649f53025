//! What one poke asks of a piece: that a place on one face get past it, in one pose.

use glam::Vec3;

use super::displacement::{DisplacementSolver, NodeConstraint};
use super::posing::Posable;
use crate::geometry::{Triangle, blend};

/// In one pose, a place on a face must reach `level` along `direction`.
#[derive(Clone)]
pub(super) struct Demand {
    /// The pose's index among those that the piece is fitted to.
    pub pose: usize,
    /// The face's corners, as points of the working piece.
    pub face: Triangle,
    pub barycentric: Vec3,
    /// A unit direction in the posed world.
    pub direction: Vec3,
    /// The least that the dot product of the place and `direction` may be, in metres.
    pub level: f32,
    /// The stiffness of the spring that stands for the demand.
    pub weight: f32,
}

impl Demand {
    /// How many metres short of its level the place is. It is negative once the demand is met.
    pub fn shortfall(&self, cloth: &Posable) -> f32 {
        let corners = cloth.corners(self.pose, self.face);
        self.level - blend(&corners, [0, 1, 2], self.barycentric).dot(self.direction)
    }

    /// What the demand asks of the piece's shape, with the weights that it has now. Returns none if that is
    /// more than the cap allows.
    pub fn on_nodes(
        &self,
        cloth: &Posable,
        displacement: &DisplacementSolver,
    ) -> Option<NodeConstraint> {
        // Each corner's bones turn the push back to rest in their own way.
        let pulls = [0, 1, 2].map(|corner| {
            let skinning = cloth.skinning(self.pose, self.face[corner] as usize);
            skinning.matrix3.transpose() * self.direction * self.barycentric[corner]
        });
        displacement.constraint(self.face, pulls, self.shortfall(cloth), self.weight)
    }
}
