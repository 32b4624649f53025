//! The questions put to a [`PacketBvh`](super::packet::PacketBvh): rays and nearest triangles, one
//! in each lane.

use fearless_simd::{prelude::*, u32x8};
use glam::Vec3;

use super::lanes::{Bools, Floats, StoredVectors, Vectors, set_bits};
use super::triangle::EDGE_SLACK;

/// Stands for one over zero, so that a ray square to an axis gives no NaN or infinity in a box
/// test.
const LARGEST_INVERSE: f32 = 1e20;

/// A node's box in each lane, in the form that costs a ray least.
pub(crate) struct Boxes<S: Simd> {
    centre: Vectors<S>,
    half: Vectors<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, [min, max]: &[StoredVectors; 2]) -> Self {
        let min = min.load(simd);
        let max = max.load(simd);
        Self { centre: (min + max) * 0.5, half: (max - min) * 0.5 }
    }
}

/// Says whether a ray is stopped, given the index of the triangle that it meets and the barycentric
/// coordinates of the place. A surface that is solid all over has none.
pub(crate) type HitFilter<'a> = Option<&'a dyn Fn(u32, Vec3) -> bool>;

/// A question put to every triangle that might answer it, in each lane.
pub(crate) trait Query<S: Simd> {
    /// Whether a triangle inside the box could change the answer in any lane.
    fn enters(&self, boxes: &Boxes<S>) -> bool;
    /// Updates the answer with one triangle, whose index is `face`.
    fn meet(&mut self, corners: [Vectors<S>; 3], face: u32, filter: HitFilter);
}

/// Where a ray meets a triangle's plane.
struct Crossing<S: Simd> {
    /// The two edges from the triangle's first corner.
    edges: [Vectors<S>; 2],
    /// The ray's origin, relative to that corner.
    from_corner: Vectors<S>,
    direction: Vectors<S>,
    /// One over the rate at which the ray nears the plane.
    inverse: Floats<S>,
    /// How far along the ray the plane is; negative if it is behind.
    distance: Floats<S>,
}

impl<S: Simd> Crossing<S> {
    #[inline(always)]
    fn new([a, b, c]: [Vectors<S>; 3], origin: Vectors<S>, direction: Vectors<S>) -> Self {
        let edges = [b - a, c - a];
        let from_corner = origin - a;
        let normal = edges[0].cross(edges[1]);
        let inverse = (-direction.dot(normal)).recip();
        let distance = from_corner.dot(normal) * inverse;
        Self { edges, from_corner, direction, inverse, distance }
    }

    /// The lanes in which the plane is ahead, and no further than `reach`.
    #[inline(always)]
    fn is_within(&self, reach: Floats<S>) -> Bools<S> {
        self.distance.simd_ge(0.0) & self.distance.simd_le(reach)
    }

    /// The barycentric coordinates of the second and third corners, where the ray meets the plane.
    #[inline(always)]
    fn shares(&self) -> [Floats<S>; 2] {
        let across = self.from_corner.cross(self.direction);
        [self.edges[1].dot(across) * self.inverse, -self.edges[0].dot(across) * self.inverse]
    }

    /// The lanes in which the ray meets the plane inside the triangle.
    #[inline(always)]
    fn is_inside(&self) -> Bools<S> {
        let [u, v] = self.shares();
        u.simd_ge(-EDGE_SLACK) & v.simd_ge(-EDGE_SLACK) & (u + v).simd_le(1.0 + EDGE_SLACK)
    }
}

/// Those of some `lanes` in which a ray is stopped, given its [`Crossing::shares`] in each.
#[cold]
fn stopped_lanes(
    lanes: u64,
    [u, v]: [&[f32]; 2],
    face: u32,
    stops: &dyn Fn(u32, Vec3) -> bool,
) -> u64 {
    let is_stopped =
        |&lane: &usize| stops(face, Vec3::new(1.0 - u[lane] - v[lane], u[lane], v[lane]));
    set_bits(lanes).filter(is_stopped).map(|lane| 1 << lane).sum()
}

/// The lanes in which a ray hits a triangle, from either side, within `reach`; and the distance
/// along the ray in those lanes.
#[inline(always)]
pub(crate) fn ray_hits<S: Simd>(
    corners: [Vectors<S>; 3],
    origin: Vectors<S>,
    direction: Vectors<S>,
    reach: Floats<S>,
) -> (Bools<S>, Floats<S>) {
    let crossing = Crossing::new(corners, origin, direction);
    (crossing.is_within(reach) & crossing.is_inside(), crossing.distance)
}

/// A ray in each lane. With `FIRST` it finds the first triangle; without, only whether there is
/// any.
pub(crate) struct Rays<S: Simd, const FIRST: bool> {
    origin: Vectors<S>,
    direction: Vectors<S>,
    /// One over each component of `direction`, for the box tests.
    inverse: Vectors<S>,
    /// How far the ray goes; negative in a lane with nothing left to ask. With `FIRST` it shrinks
    /// to the distance of the hit.
    pub reach: Floats<S>,
    /// The lanes in which a triangle has been hit.
    pub hit: Bools<S>,
    /// With `FIRST`, the triangle hit.
    pub face: u32x8<S>,
}

pub(crate) type FirstHit<S> = Rays<S, true>;
pub(crate) type AnyHit<S> = Rays<S, false>;

impl<S: Simd, const FIRST: bool> Rays<S, FIRST> {
    /// Rays with unit directions, cast only in the `lanes` whose bits are set.
    #[inline(always)]
    pub fn new(origin: Vectors<S>, direction: Vectors<S>, reach: Floats<S>, lanes: u64) -> Self {
        let simd = reach.simd;
        let inverse =
            Vectors { x: direction.x.recip(), y: direction.y.recip(), z: direction.z.recip() };
        let largest = Vectors::splat(simd, Vec3::splat(LARGEST_INVERSE));
        Self {
            origin,
            direction,
            inverse: inverse.min(largest).max(-largest),
            reach: Bools::from_bitmask(simd, lanes).select(reach, Floats::splat(simd, -1.0)),
            hit: Bools::splat(simd, false),
            face: u32x8::splat(simd, 0),
        }
    }
}

impl<S: Simd, const FIRST: bool> Query<S> for Rays<S, FIRST> {
    #[inline(always)]
    fn enters(&self, boxes: &Boxes<S>) -> bool {
        let middle = (boxes.centre - self.origin) * self.inverse;
        let half = boxes.half * self.inverse.abs();
        let near = middle - half;
        let far = middle + half;
        let near = near.x.max(near.y).max(near.z.max(0.0));
        near.simd_le(far.x.min(far.y).min(far.z.min(self.reach))).any_true()
    }

    #[inline(always)]
    fn meet(&mut self, corners: [Vectors<S>; 3], face: u32, filter: HitFilter) {
        let simd = self.reach.simd;
        let crossing = Crossing::new(corners, self.origin, self.direction);
        let within = crossing.is_within(self.reach);
        // A ray back from the skin is in the boxes of the cloth over it, and leaves all of that
        // behind.
        if FIRST && within.all_false() {
            return;
        }
        let mut hit = within & crossing.is_inside();
        let distance = crossing.distance;
        // Most miss, and the masked stores below are slow on some processors.
        if hit.all_false() {
            return;
        }
        if let Some(stops) = filter {
            let [u, v] = crossing.shares();
            let lanes = stopped_lanes(hit.to_bitmask(), [u.as_slice(), v.as_slice()], face, stops);
            hit = Bools::from_bitmask(simd, lanes);
        }
        self.hit |= hit;
        if FIRST {
            self.reach = hit.select(distance, self.reach);
            self.face = hit.select(u32x8::splat(simd, face), self.face);
        } else {
            self.reach = hit.select(Floats::splat(simd, -1.0), self.reach);
        }
    }
}

/// The squared distance from a point in each lane to the nearest triangle.
pub(crate) struct Nearest<S: Simd> {
    pub point: Vectors<S>,
    /// The squared distance so far. It starts as the furthest that counts, and is negative in a
    /// lane that does not ask.
    pub squared: Floats<S>,
    /// The triangle at that distance.
    pub face: u32x8<S>,
}

impl<S: Simd> Query<S> for Nearest<S> {
    #[inline(always)]
    fn enters(&self, boxes: &Boxes<S>) -> bool {
        let zero = Vectors::splat(self.squared.simd, Vec3::ZERO);
        let offset = ((boxes.centre - self.point).abs() - boxes.half).max(zero);
        offset.dot(offset).simd_lt(self.squared).any_true()
    }

    #[inline(always)]
    fn meet(&mut self, [a, b, c]: [Vectors<S>; 3], face: u32, _: HitFilter) {
        // No place on a triangle is nearer than its plane, which rules most triangles out.
        let normal = (b - a).cross(c - a);
        let height = (self.point - a).dot(normal);
        let to_plane = height * height / normal.dot(normal);
        if to_plane.simd_ge(self.squared).all_true() {
            return;
        }

        // The nearest place is on an edge, unless the point lies over the face itself.
        let before = self.squared;
        let mut over_face = Bools::splat(height.simd, true);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let edge = to - from;
            let offset = self.point - from;
            over_face &= edge.cross(offset).dot(normal).simd_gt(0.0);
            let along = offset.dot(edge) / edge.dot(edge).max(f32::MIN_POSITIVE);
            let away = offset - edge * along.max(0.0).min(1.0);
            self.squared = self.squared.min(away.dot(away));
        }
        self.squared = (over_face & to_plane.simd_lt(self.squared)).select(to_plane, self.squared);
        self.face = self.squared.simd_lt(before).select(u32x8::splat(height.simd, face), self.face);
    }
}
