//! An outfit in eight poses at once. Surface 0 is the skin; piece `n` is surface `n + 1`.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::geometry::Triangle;
use crate::geometry::lanes::{LANES, StoredVectors};
use crate::geometry::packet::PacketBvh;
use crate::outfit::{Outfit, Surface};
use crate::pose::batch;
use crate::rig::Pose;

pub(super) const SKIN: usize = 0;

pub(super) fn surface(outfit: &Outfit, index: usize) -> &Surface {
    index.checked_sub(1).map_or(outfit.body().surface(), |piece| outfit.pieces()[piece].surface())
}

pub(super) fn surfaces(outfit: &Outfit) -> impl Iterator<Item = &Surface> {
    (0..=outfit.pieces().len()).map(|index| surface(outfit, index))
}

/// A triangle of one of the scene's surfaces.
#[derive(Debug, Clone, Copy)]
pub(super) struct Face {
    pub surface: u32,
    pub index: u32,
    pub corners: Triangle,
}

/// Memory that is made once for each thread and posed again and again.
pub(super) struct Scene {
    pub surfaces: Vec<PacketBvh>,
    /// For each surface, its points' normals before they are brought to unit length.
    pub normal_sums: Vec<Vec<StoredVectors>>,
    first_faces: Vec<u32>,
    bones: batch::Bones,
}

impl Scene {
    pub fn new(outfit: &Outfit) -> Self {
        let mut posed = Vec::new();
        let mut first_faces = Vec::new();
        let mut faces = 0;
        for surface in surfaces(outfit) {
            let triangles = surface.triangles();
            posed.push(PacketBvh::new(surface.bvh(), surface.point_count(), triangles, faces));
            first_faces.push(faces);
            faces += triangles.len() as u32;
        }
        let normal_sums = vec![Vec::new(); posed.len()];
        Self { surfaces: posed, normal_sums, first_faces, bones: batch::Bones::default() }
    }

    /// Puts pose `n` in lane `n`; spare lanes repeat the last. Only the surfaces that are `probed`
    /// get normals.
    #[inline(always)]
    pub fn pose<S: Simd>(
        &mut self,
        simd: S,
        outfit: &Outfit,
        poses: &[&Pose],
        probed: &dyn Fn(usize) -> bool,
    ) {
        let poses: [&Pose; LANES] = std::array::from_fn(|lane| poses[lane.min(poses.len() - 1)]);
        self.bones.set(poses);
        for (index, surface) in surfaces(outfit).enumerate() {
            let posed = &mut self.surfaces[index];
            batch::points(simd, surface, poses, &mut self.bones, &mut posed.points);
            if probed(index) {
                let sums = &mut self.normal_sums[index];
                batch::normal_sums(simd, &posed.points, surface.triangles(), sums);
            }
            posed.refit(simd);
        }
    }

    pub fn put_at_rest(&mut self, level: Level, outfit: &Outfit) {
        let rest = [outfit.body().skeleton().rest()];
        dispatch!(level, simd => self.pose(simd, outfit, &rest, &|_| false));
    }

    /// The triangle that a query's answer names.
    pub fn face(&self, outfit: &Outfit, answer: u32) -> Face {
        let owner = self.first_faces.partition_point(|&first| first <= answer) - 1;
        let index = answer - self.first_faces[owner];
        let corners = surface(outfit, owner).triangles()[index as usize];
        Face { surface: owner as u32, index, corners }
    }
}
