//! Where a piece's points are in the poses that it is fitted to.

use glam::{Affine3A, Vec3, Vec3A};

use super::scan::FitContext;
use super::working_piece::WorkingPiece;
use crate::geometry::Triangle;
use crate::outfit::{Surface, SurfaceMorph};
use crate::rig::Weights;

/// A piece with one shape and one set of weights, ready to be posed a point at a time.
pub(super) struct Posable<'a> {
    context: &'a FitContext<'a>,
    surface: &'a Surface,
    /// The points at rest.
    pub points: Vec<Vec3>,
    /// Each point's weights, over the bones of the poses.
    pub weights: Vec<Weights>,
}

impl<'a> Posable<'a> {
    /// The working piece as it is now.
    pub fn new(context: &'a FitContext, working: &'a WorkingPiece) -> Self {
        Self::with_weights(context, working, &working.weights)
    }

    /// The working piece in its present shape, with other weights over its own model's bones.
    pub fn with_weights(
        context: &'a FitContext,
        working: &'a WorkingPiece,
        weights: &[Weights],
    ) -> Self {
        let surface = working.surface();
        let weights = if working.is_rigid() {
            (0..surface.point_count()).map(|point| surface.weights(point)).collect()
        } else {
            let indices = working.pose_indices(context.outfit.body());
            weights.iter().map(|weights| weights.renumbered(|bone| indices[bone])).collect()
        };
        Self { context, surface, points: working.points(), weights }
    }

    /// What morph targets add to a point in a pose, before skinning.
    pub fn morph_offset(&self, pose: usize, point: usize) -> Vec3 {
        let poses = &self.context.poses;
        let offset = |morph: &SurfaceMorph| {
            morph.offset(point) * (morph.weight(&poses[pose]) - morph.weight(&poses[0]))
        };
        self.surface.morphs.iter().map(offset).sum()
    }

    /// One point in the posed world.
    pub fn point(&self, pose: usize, point: usize) -> Vec3 {
        let palette = self.context.palette(pose);
        let at = Vec3A::from(self.points[point] + self.morph_offset(pose, point));
        let carried = |(bone, weight): (usize, f32)| palette[bone].transform_point3a(at) * weight;
        self.weights[point].iter().map(carried).sum::<Vec3A>().into()
    }

    /// One face's corners in the posed world.
    pub fn corners(&self, pose: usize, face: Triangle) -> [Vec3; 3] {
        face.map(|point| self.point(pose, point as usize))
    }

    /// The matrix that takes one point from the world at rest to the posed world.
    pub fn skinning(&self, pose: usize, point: usize) -> Affine3A {
        self.weights[point].blend(|bone| self.context.palette(pose)[bone])
    }

    /// Every point in the posed world.
    pub fn all_points(&self, pose: usize) -> Vec<Vec3> {
        (0..self.points.len()).map(|point| self.point(pose, point)).collect()
    }
}
