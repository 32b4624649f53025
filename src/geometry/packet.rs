//! A BVH over triangles in eight poses at once: one tree, with a box for each lane at each node.

use fearless_simd::{prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::bvh::BOX_PADDING;
use super::lanes::{Bools, Floats, StoredVectors, Vectors};
use super::tree::{MAX_DEPTH, Tree};
use super::triangle::EDGE_SLACK;
use super::{Bvh, Triangle};

/// How many queries go down a tree together: as many as a byte can number.
pub(crate) const STREAM: usize = 256;

/// Triangles whose points are set anew for each eight poses.
pub(crate) struct PacketBvh {
    /// Call [`refit`](Self::refit) after changing them.
    pub points: Vec<StoredVectors>,
    tree: Tree,
    /// In the tree's order.
    triangles: Vec<Triangle>,
    boxes: Vec<[StoredVectors; 2]>,
    /// Added to a triangle's index in answers, so that one query can cross several BVHs.
    first_face: u32,
}

/// A question put to every triangle that might answer it, in each lane.
pub(crate) trait Query<S: Simd> {
    /// Whether a triangle inside the box could change the answer in any lane.
    fn enters(&self, min: Vectors<S>, max: Vectors<S>) -> bool;
    fn meet(&mut self, corners: [Vectors<S>; 3], face: u32);
}

impl PacketBvh {
    /// Takes its tree from a BVH over the same triangles.
    pub fn new(shape: &Bvh, points: usize, triangles: &[Triangle], first_face: u32) -> Self {
        let tree = shape.tree.clone();
        Self {
            points: vec![StoredVectors::default(); points],
            triangles: tree.order.iter().map(|&face| triangles[face as usize]).collect(),
            boxes: vec![Default::default(); tree.nodes.len()],
            tree,
            first_face,
        }
    }

    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, [a, b, c]: Triangle) -> [Vectors<S>; 3] {
        let points = &self.points;
        [
            points[a as usize].load(simd),
            points[b as usize].load(simd),
            points[c as usize].load(simd),
        ]
    }

    #[simd]
    pub fn refit<S: Simd>(&mut self, simd: S) {
        let padding = Vectors::splat(simd, Vec3::splat(BOX_PADDING));
        for (index, node) in self.tree.nodes.iter().enumerate().rev() {
            let (min, max) = if node.count == 0 {
                let first = node.first as usize;
                let (left, right) = (&self.boxes[first], &self.boxes[first + 1]);
                (
                    left[0].load(simd).min(right[0].load(simd)),
                    left[1].load(simd).max(right[1].load(simd)),
                )
            } else {
                let mut min = Vectors::splat(simd, Vec3::INFINITY);
                let mut max = -min;
                for &triangle in &self.triangles[node.entries()] {
                    let [a, b, c] = self.corners(simd, triangle);
                    min = min.min(a.min(b).min(c));
                    max = max.max(a.max(b).max(c));
                }
                (min - padding, max + padding)
            };
            self.boxes[index] = [min.store(), max.store()];
        }
    }

    /// Whether, in any lane, a triangle might lie within `reach` of a box. The root's two children are
    /// tried, so that the gap between a pair of boots does not count.
    #[inline(always)]
    pub fn comes_near<S: Simd>(
        &self,
        simd: S,
        min: Vectors<S>,
        max: Vectors<S>,
        reach: f32,
    ) -> bool {
        let zero = Vectors::splat(simd, Vec3::ZERO);
        for [low, high] in self.boxes.get(1..3).unwrap_or(&self.boxes) {
            let gap = (low.load(simd) - max).max(min - high.load(simd)).max(zero);
            if gap.dot(gap).simd_le(reach * reach).any_true() {
                return true;
            }
        }
        false
    }

    /// Takes the queries down the tree together, each node passing on those that enter it (stream
    /// filtering; Wald et al., 2007). One query at a time would wait on memory at every node.
    #[simd]
    pub fn ask<S: Simd, Q: Query<S>>(&self, simd: S, queries: &mut [Q]) {
        let Some([min, max]) = self.boxes.first().filter(|_| !queries.is_empty()) else { return };
        // Lists of queries by index, one for each node on the stack, the newest highest.
        let mut lists = vec![0_u8; 2 * queries.len().min(STREAM) * (self.tree.depth + 1)];
        let mut stack = [(0_u32, 0_usize, 0_usize); MAX_DEPTH + 1];
        for queries in queries.chunks_mut(STREAM) {
            let mut count = 0;
            for (index, query) in queries.iter().enumerate() {
                lists[count] = index as u8;
                count += usize::from(query.enters(min.load(simd), max.load(simd)));
            }
            stack[0] = (0, 0, count);
            let mut height = usize::from(count > 0);
            while height > 0 {
                height -= 1;
                let (index, start, end) = stack[height];
                let node = self.tree.nodes[index as usize];
                let (below, free) = lists.split_at_mut(end);
                let list = &below[start..];
                if node.count > 0 {
                    for entry in node.entries() {
                        let face = self.first_face + self.tree.order[entry];
                        let corners = self.corners(simd, self.triangles[entry]);
                        for &query in list {
                            queries[query as usize].meet(corners, face);
                        }
                    }
                    continue;
                }
                let [left, right] = [node.first, node.first + 1];
                let (left_box, right_box) =
                    (&self.boxes[left as usize], &self.boxes[right as usize]);
                let (mut left_end, mut right_end) = (list.len(), 0);
                // Each index is written and the counts say which stay: a branch here would be
                // mispredicted half the time.
                for &index in list {
                    let query = &queries[index as usize];
                    (free[left_end], free[right_end]) = (index, index);
                    left_end +=
                        usize::from(query.enters(left_box[0].load(simd), left_box[1].load(simd)));
                    right_end +=
                        usize::from(query.enters(right_box[0].load(simd), right_box[1].load(simd)));
                }
                stack[height] = (right, end, end + right_end);
                height += usize::from(right_end > 0);
                stack[height] = (left, end + list.len(), end + left_end);
                height += usize::from(left_end > list.len());
            }
        }
    }
}

/// The distance along a ray to a triangle from either side, where it hits within `reach`.
#[inline(always)]
pub(crate) fn ray_hits<S: Simd>(
    [a, b, c]: [Vectors<S>; 3],
    origin: Vectors<S>,
    direction: Vectors<S>,
    reach: Floats<S>,
) -> (Bools<S>, Floats<S>) {
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let across = direction.cross(ac);
    let inverse = ab.dot(across).recip();
    let along = from_a.cross(ab);
    let (u, v) = (from_a.dot(across) * inverse, direction.dot(along) * inverse);
    let distance = ac.dot(along) * inverse;
    let inside =
        u.simd_ge(-EDGE_SLACK) & v.simd_ge(-EDGE_SLACK) & (u + v).simd_le(1.0 + EDGE_SLACK);
    (inside & distance.simd_ge(0.0) & distance.simd_le(reach), distance)
}

/// A ray in each lane. With `FIRST` it finds the first triangle; without, only whether there is any.
pub(crate) struct Rays<S: Simd, const FIRST: bool> {
    origin: Vectors<S>,
    direction: Vectors<S>,
    inverse: Vectors<S>,
    /// Negative in a lane with nothing left to ask. With `FIRST`, the distance to the hit.
    pub reach: Floats<S>,
    pub hit: Bools<S>,
    /// With `FIRST`, the triangle hit.
    pub face: u32x8<S>,
}

pub(crate) type FirstHit<S> = Rays<S, true>;
pub(crate) type AnyHit<S> = Rays<S, false>;

impl<S: Simd, const FIRST: bool> Rays<S, FIRST> {
    #[inline(always)]
    pub fn new(origin: Vectors<S>, direction: Vectors<S>, reach: Floats<S>, lanes: u64) -> Self {
        let simd = reach.simd;
        let inverse =
            Vectors { x: direction.x.recip(), y: direction.y.recip(), z: direction.z.recip() };
        // Kept finite, so that a ray in the wall of a box gives zero and not NaN.
        let largest = Vectors::splat(simd, Vec3::MAX);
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
    fn enters(&self, min: Vectors<S>, max: Vectors<S>) -> bool {
        let (low, high) = ((min - self.origin) * self.inverse, (max - self.origin) * self.inverse);
        let (near, far) = (low.min(high), low.max(high));
        let near = near.x.max(near.y).max(near.z.max(0.0));
        near.simd_le(far.x.min(far.y).min(far.z.min(self.reach))).any_true()
    }

    #[inline(always)]
    fn meet(&mut self, corners: [Vectors<S>; 3], face: u32) {
        let simd = self.reach.simd;
        let (hit, distance) = ray_hits(corners, self.origin, self.direction, self.reach);
        // Most miss, and the masked stores below are slow on some processors.
        if hit.all_false() {
            return;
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
    /// Starts as the most it can be; negative in a lane that does not ask.
    pub squared: Floats<S>,
}

impl<S: Simd> Query<S> for Nearest<S> {
    #[inline(always)]
    fn enters(&self, min: Vectors<S>, max: Vectors<S>) -> bool {
        let offset = self.point.max(min).min(max) - self.point;
        offset.dot(offset).simd_lt(self.squared).any_true()
    }

    #[inline(always)]
    fn meet(&mut self, [a, b, c]: [Vectors<S>; 3], _: u32) {
        let normal = (b - a).cross(c - a);
        let height = (self.point - a).dot(normal);
        let to_plane = height * height / normal.dot(normal);
        if to_plane.simd_ge(self.squared).all_true() {
            return;
        }
        let mut over_face = Bools::splat(height.simd, true);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (edge, offset) = (to - from, self.point - from);
            over_face &= edge.cross(offset).dot(normal).simd_gt(0.0);
            let along = offset.dot(edge) / edge.dot(edge).max(f32::MIN_POSITIVE);
            let away = offset - edge * along.max(0.0).min(1.0);
            self.squared = self.squared.min(away.dot(away));
        }
        self.squared = (over_face & to_plane.simd_lt(self.squared)).select(to_plane, self.squared);
    }
}
