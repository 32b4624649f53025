//! The shape of a bounding volume hierarchy, split by the binned surface area heuristic
//! (Wald, 2007). It holds no boxes, so one shape serves every pose.

use std::ops::Range;

use glam::Vec3;

use super::Bounds;

/// The most items in a leaf. Fewer would cost more in boxes than it saves in triangles.
const LEAF_SIZE: usize = 4;
/// How many slices of a node are weighed as places to split it. More barely improves the tree.
const BINS: usize = 8;
/// From this depth on, nodes are halved by count, so that no input can exceed `MAX_DEPTH`.
const HALVING_DEPTH: usize = 30;
/// Room for any traversal's stack.
pub(super) const MAX_DEPTH: usize = 64;

/// A leaf, or a fork with two children.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    /// A leaf's first entry in `order`, or the first of two neighbouring children.
    pub first: u32,
    /// A leaf's number of entries; zero for a fork.
    pub count: u32,
}

impl Node {
    /// The positions in the tree's `order` of a leaf's items; empty for a fork.
    #[inline(always)]
    pub fn entries(self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// The root is node 0 and children follow their parents. An empty tree has no nodes.
#[derive(Debug, Clone, Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// The items' indices, leaf by leaf.
    pub order: Vec<u32>,
}

/// One of the boxes that the tree is being built over.
#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    centre: Vec3,
    index: u32,
}

impl Tree {
    /// Builds the tree over items with these boxes.
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let item = |(bounds, index): (Bounds, u32)| Item { bounds, centre: bounds.centre(), index };
        let mut items: Vec<Item> = boxes.zip(0..).map(item).collect();
        if items.is_empty() {
            return Self::default();
        }
        let mut nodes = vec![Node { first: 0, count: items.len() as u32 }];
        // Each entry is a node that may still be split, and its depth.
        let mut open = vec![(0, 0)];
        while let Some((index, depth)) = open.pop() {
            let node: Node = nodes[index];
            let group = &mut items[node.entries()];
            if group.len() <= LEAF_SIZE {
                continue;
            }
            let split = if depth < HALVING_DEPTH { partition(group) } else { None };
            let left = split.unwrap_or(group.len() / 2) as u32;
            let child = nodes.len();
            nodes[index] = Node { first: child as u32, count: 0 };
            nodes.push(Node { first: node.first, count: left });
            nodes.push(Node { first: node.first + left, count: node.count - left });
            open.extend([(child + 1, depth + 1), (child, depth + 1)]);
        }
        Self { nodes, order: items.iter().map(|item| item.index).collect() }
    }

    /// The same tree with each branch of at most `leaf_size` items made one leaf.
    pub fn pruned(&self, leaf_size: u32) -> Self {
        // First describe every node as the leaf that it would make.
        let mut spans = self.nodes.clone();
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|(_, node)| node.count == 0)
        {
            let [left, right] = [0, 1].map(|child| spans[node.first as usize + child]);
            spans[index] = Node { first: left.first, count: left.count + right.count };
        }

        // Then copy the tree from the root down, and stop at the branches that are small enough.
        // Each open entry is a node's index in the new tree and in the old.
        let mut nodes = Vec::from_iter(spans.first().copied());
        let mut open = vec![(0, 0); nodes.len()];
        while let Some((index, old)) = open.pop() {
            let fork: Node = self.nodes[old];
            if fork.count == 0 && spans[old].count > leaf_size {
                let child = nodes.len();
                let first = fork.first as usize;
                nodes[index] = Node { first: child as u32, count: 0 };
                nodes.extend([spans[first], spans[first + 1]]);
                open.extend([(child + 1, first + 1), (child, first)]);
            }
        }
        Self { nodes, order: self.order.clone() }
    }
}

/// Splits the items across their longest axis, where rays will cost least. Moves the left side to
/// the front and returns its size, or none if the centres cannot be told apart.
fn partition(items: &mut [Item]) -> Option<usize> {
    let centres = Bounds::of(items.iter().map(|item| item.centre));
    let axis = centres.size().max_position();
    let start = centres.min[axis];
    let per_metre = BINS as f32 / centres.size()[axis];
    let bin_of = |item: &Item| (((item.centre[axis] - start) * per_metre) as usize).min(BINS - 1);

    // Each bin holds the box round its items, and their number.
    let mut bins = [(Bounds::EMPTY, 0_usize); BINS];
    for item in items.iter() {
        let bin = &mut bins[bin_of(item)];
        *bin = (bin.0.join(item.bounds), bin.1 + 1);
    }

    // A side costs its number of items times the chance that a ray enters it.
    let cost = |side: &[(Bounds, usize)]| {
        let (bounds, count) =
            side.iter().fold((Bounds::EMPTY, 0), |all, bin| (all.0.join(bin.0), all.1 + bin.1));
        (count > 0).then(|| bounds.half_area() * count as f32)
    };
    let (split, _) = (1..BINS)
        .filter_map(|split| Some((split, cost(&bins[..split])? + cost(&bins[split..])?)))
        .min_by(|a, b| a.1.total_cmp(&b.1))?;

    let mut left = 0;
    for index in 0..items.len() {
        if bin_of(&items[index]) < split {
            items.swap(left, index);
            left += 1;
        }
    }
    Some(left)
}
