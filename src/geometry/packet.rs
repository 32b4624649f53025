//! A BVH over triangles in eight poses at once: one tree, with a box for each lane at each node.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::bvh::BOX_PADDING;
use super::lanes::{StoredVectors, Vectors, set_bits};
use super::query::{Boxes, HitFilter, Query};
use super::tree::{MAX_DEPTH, Tree};
use super::{Bvh, Triangle};

/// How many queries go down a tree together: one for each bit of a word.
const STREAM: usize = 64;

/// Past this many triangles the boxes outgrow the processor's cache, and refitting them waits on
/// memory.
const LARGE_MESH_TRIANGLES: usize = 32_000;
/// In a large mesh, leaves of this size cost less in triangles than they save in boxes.
const LARGE_MESH_LEAF_SIZE: u32 = 16;

/// Triangles whose points are set anew for each eight poses.
pub(crate) struct PacketBvh {
    /// Each point in each lane. Call [`refit`](Self::refit) after changing them.
    pub points: Vec<StoredVectors>,
    tree: Tree,
    /// The triangles, in the tree's order.
    triangles: Vec<Triangle>,
    /// The lowest and highest corners of each node's box.
    boxes: Vec<[StoredVectors; 2]>,
    /// Added to a triangle's index in answers, so that one query can cross several BVHs.
    first_face: u32,
}

impl PacketBvh {
    /// A BVH over this many `points`, all at zero until they are set. It borrows its tree from
    /// `shape`, which is a BVH over the same triangles.
    pub fn new(shape: &Bvh, points: usize, triangles: &[Triangle], first_face: u32) -> Self {
        let tree = if triangles.len() > LARGE_MESH_TRIANGLES {
            shape.tree.pruned(LARGE_MESH_LEAF_SIZE)
        } else {
            shape.tree.clone()
        };
        Self {
            points: vec![StoredVectors::default(); points],
            triangles: tree.order.iter().map(|&face| triangles[face as usize]).collect(),
            boxes: vec![Default::default(); tree.nodes.len()],
            tree,
            first_face,
        }
    }

    /// A triangle's corners in each lane.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, [a, b, c]: Triangle) -> [Vectors<S>; 3] {
        let points = &self.points;
        [
            points[a as usize].load(simd),
            points[b as usize].load(simd),
            points[c as usize].load(simd),
        ]
    }

    /// Fits every box to the points as they are now, children before parents.
    #[simd]
    pub fn refit<S: Simd>(&mut self, simd: S) {
        let padding = Vectors::splat(simd, Vec3::splat(BOX_PADDING));
        for (index, node) in self.tree.nodes.iter().enumerate().rev() {
            let (min, max) = if node.count == 0 {
                let first = node.first as usize;
                let left = &self.boxes[first];
                let right = &self.boxes[first + 1];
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

    /// Whether, in any lane, a triangle might lie within `reach` of a box. The root's two children
    /// are tried, so that the gap between a pair of boots does not count.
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
    pub fn ask<S: Simd, Q: Query<S>>(&self, simd: S, queries: &mut [Q], filter: HitFilter) {
        let Some(root) = self.boxes.first().filter(|_| !queries.is_empty()) else { return };
        let root = Boxes::load(simd, root);
        // Each entry is a node, and a bit for each query that enters it. Bits gather in a register:
        // a list in memory would make each box test wait for the one before.
        let mut stack = [(0_u32, 0_u64); MAX_DEPTH + 1];
        for queries in queries.chunks_mut(STREAM) {
            let mut index = 0;
            let mut inside = 0;
            let mut height = 0;
            for (bit, query) in queries.iter().enumerate() {
                inside |= u64::from(query.enters(&root)) << bit;
            }
            while inside != 0 || height > 0 {
                if inside == 0 {
                    height -= 1;
                    (index, inside) = stack[height];
                }

                // At a leaf, every query that entered meets every triangle.
                let node = self.tree.nodes[index as usize];
                if node.count > 0 {
                    for entry in node.entries() {
                        let face = self.first_face + self.tree.order[entry];
                        let corners = self.corners(simd, self.triangles[entry]);
                        for bit in set_bits(inside) {
                            queries[bit].meet(corners, face, filter);
                        }
                    }
                    inside = 0;
                    continue;
                }

                // At a fork, go left with those that enter there, and leave the right for later.
                let left = Boxes::load(simd, &self.boxes[node.first as usize]);
                let right = Boxes::load(simd, &self.boxes[node.first as usize + 1]);
                let mut in_left = 0;
                let mut in_right = 0;
                for bit in set_bits(inside) {
                    in_left |= u64::from(queries[bit].enters(&left)) << bit;
                    in_right |= u64::from(queries[bit].enters(&right)) << bit;
                }
                if in_right != 0 {
                    stack[height] = (node.first + 1, in_right);
                    height += 1;
                }
                index = node.first;
                inside = in_left;
            }
        }
    }
}
