//! An outfit in eight poses at once.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;

use crate::geometry::Triangle;
use crate::geometry::lanes::{LANES, StoredVectors, Vectors};
use crate::geometry::packet::PacketBvh;
use crate::geometry::query::Query;
use crate::outfit::{Opacity, Outfit, Stop, SurfaceId};
use crate::pose::batch;
use crate::rig::Pose;

/// A [`SurfaceId`] as its place in [`Outfit::surface_ids`]. It is a quarter of the size, which
/// counts where there is one for every point and sample of the skin.
#[derive(Debug, Clone, Copy)]
struct PackedId(u32);

impl PackedId {
    #[inline(always)]
    fn new(id: SurfaceId) -> Self {
        match id {
            SurfaceId::Skin => Self(0),
            SurfaceId::Piece(index) => Self(index as u32 + 1),
        }
    }

    #[inline(always)]
    fn unpack(self) -> SurfaceId {
        (self.0 as usize).checked_sub(1).into()
    }
}

/// One value for each surface of an outfit.
pub(super) struct PerSurface<T>(Vec<T>);

impl<T> PerSurface<T> {
    /// The skin's value, and then each piece's.
    #[inline(always)]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (SurfaceId, &T)> {
        self.0.iter().enumerate().map(|(place, value)| (PackedId(place as u32).unpack(), value))
    }
}

impl<T> Index<SurfaceId> for PerSurface<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: SurfaceId) -> &T {
        &self.0[PackedId::new(id).0 as usize]
    }
}

impl<T> IndexMut<SurfaceId> for PerSurface<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: SurfaceId) -> &mut T {
        &mut self.0[PackedId::new(id).0 as usize]
    }
}

/// A triangle of one of the scene's surfaces.
#[derive(Debug, Clone, Copy)]
pub(super) struct Face {
    surface: PackedId,
    /// The triangle's index in its surface.
    pub index: u32,
    pub corners: Triangle,
}

impl Face {
    /// The index of the piece that a worn face is on.
    pub fn piece(self) -> usize {
        self.surface.unpack().piece().expect("only pieces are asked for worn faces")
    }

    /// Whether the triangle is opaque all over.
    pub fn is_opaque(self, outfit: &Outfit) -> bool {
        outfit.surface(self.surface.unpack()).is_opaque(self.index as usize)
    }
}

/// Memory that is made once for each thread and posed again and again.
pub(super) struct Scene {
    /// Each surface's posed points, and the BVH over its triangles.
    pub surfaces: PerSurface<PacketBvh>,
    /// For each surface, its points' normals before they are brought to unit length.
    pub normal_sums: PerSurface<Vec<StoredVectors>>,
    /// Queries number the triangles of all the surfaces in one run. These are where each surface's
    /// numbers start.
    first_faces: Vec<u32>,
    opacities: PerSurface<Option<Arc<Opacity>>>,
    bones: batch::Bones,
}

impl Scene {
    pub fn new(outfit: &Outfit) -> Self {
        let mut posed = Vec::new();
        let mut first_faces = Vec::new();
        let mut faces = 0;
        for id in outfit.surface_ids() {
            let surface = outfit.surface(id);
            let triangles = surface.triangles();
            posed.push(PacketBvh::new(surface.bvh(), surface.point_count(), triangles, faces));
            first_faces.push(faces);
            faces += triangles.len() as u32;
        }
        let normal_sums = PerSurface(vec![Vec::new(); posed.len()]);
        Self {
            surfaces: PerSurface(posed),
            normal_sums,
            first_faces,
            opacities: PerSurface(
                outfit.surface_ids().map(|id| outfit.surface(id).opacity.clone()).collect(),
            ),
            bones: batch::Bones::default(),
        }
    }

    /// Puts pose `n` in lane `n`; spare lanes repeat the last. Only the surfaces that are `probed`
    /// get normals.
    #[inline(always)]
    pub fn pose<S: Simd>(
        &mut self,
        simd: S,
        outfit: &Outfit,
        poses: &[&Pose],
        probed: &dyn Fn(SurfaceId) -> bool,
    ) {
        let poses: [&Pose; LANES] = std::array::from_fn(|lane| poses[lane.min(poses.len() - 1)]);
        self.bones.set(poses);
        for id in outfit.surface_ids() {
            let surface = outfit.surface(id);
            let posed = &mut self.surfaces[id];
            batch::points(simd, surface, poses, &mut self.bones, &mut posed.points);
            if probed(id) {
                let sums = &mut self.normal_sums[id];
                batch::normal_sums(simd, &posed.points, surface.triangles(), sums);
                for (lane, pose) in poses.iter().enumerate() {
                    for point in
                        crate::pose::mirrored_points(surface, outfit.body().skeleton(), pose)
                    {
                        let mirrored = -sums[point].lane(lane);
                        sums[point].set_lane(lane, mirrored);
                    }
                }
            }
            posed.refit(simd);
        }
    }

    /// Puts the rest pose in every lane, with no normals.
    pub fn put_at_rest(&mut self, level: Level, outfit: &Outfit) {
        let rest = [outfit.body().skeleton().rest()];
        dispatch!(level, simd => self.pose(simd, outfit, &rest, &|_| false));
    }

    /// Puts queries to one surface. Rays go through whatever is too clear to `stop` them.
    #[inline(always)]
    pub fn ask<S: Simd>(&self, simd: S, id: SurfaceId, queries: &mut [impl Query<S>], stop: Stop) {
        let first_face = self.first_faces[PackedId::new(id).0 as usize];
        let stops = self.opacities[id].as_ref().map(|opacity| {
            move |face: u32, place: Vec3| opacity.stops((face - first_face) as usize, place, stop)
        });
        self.surfaces[id].ask(simd, queries, stops.as_ref().map(|stops| stops as _));
    }

    /// The triangle that a query's answer names.
    pub fn face(&self, outfit: &Outfit, answer: u32) -> Face {
        let owner = self.first_faces.partition_point(|&first| first <= answer) - 1;
        let index = answer - self.first_faces[owner];
        let surface = PackedId(owner as u32);
        let corners = outfit.surface(surface.unpack()).triangles()[index as usize];
        Face { surface, index, corners }
    }

    /// A face's corners in each pose.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, face: Face) -> [Vectors<S>; 3] {
        self.surfaces.0[face.surface.0 as usize].corners(simd, face.corners)
    }
}
