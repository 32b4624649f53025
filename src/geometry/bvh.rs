//! Rays and closest points against triangles in one pose.

use glam::Vec3;

use super::tree::{MAX_DEPTH, Tree};
use super::triangle::{closest_barycentric, ray_hit};
use super::{Bounds, Triangle, corners};

/// Boxes are this much larger than their triangles, in metres, so that rounding in the box test
/// never loses a hit on a triangle that lies in a box's wall.
pub(super) const BOX_PADDING: f32 = 2e-5;

/// A place on a triangle, found by a ray or as the closest point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    /// The index of the triangle in the list the BVH was made from.
    pub face: usize,
    /// The distance from the ray's origin, or from the point asked about.
    pub distance: f32,
    /// The barycentric coordinates of `position` in that triangle.
    pub barycentric: Vec3,
    pub position: Vec3,
}

/// A bounding volume hierarchy over triangles. Winding plays no part in any query.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bvh {
    pub(super) tree: Tree,
    /// The box round each node of the tree.
    boxes: Vec<Bounds>,
    /// Each triangle's corners, in the tree's order.
    faces: Vec<[Vec3; 3]>,
}

impl Bvh {
    pub fn new(points: &[Vec3], triangles: &[Triangle]) -> Self {
        let tree = Tree::new(triangles.iter().map(|&face| Bounds::of(corners(points, face))));
        Self::on_tree(tree, points, triangles)
    }

    /// A BVH over the same triangles with their points moved. It keeps the tree, which is quicker
    /// than building a new one.
    pub fn refitted(&self, points: &[Vec3], triangles: &[Triangle]) -> Self {
        Self::on_tree(self.tree.clone(), points, triangles)
    }

    fn on_tree(tree: Tree, points: &[Vec3], triangles: &[Triangle]) -> Self {
        let faces: Vec<[Vec3; 3]> =
            tree.order.iter().map(|&face| corners(points, triangles[face as usize])).collect();

        // Children follow their parents, so going backward meets both children first.
        let mut boxes = vec![Bounds::EMPTY; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            boxes[index] = if node.count == 0 {
                boxes[node.first as usize].join(boxes[node.first as usize + 1])
            } else {
                let tight = Bounds::of(faces[node.entries()].iter().flatten().copied());
                Bounds { min: tight.min - BOX_PADDING, max: tight.max + BOX_PADDING }
            };
        }
        Self { tree, boxes, faces }
    }

    /// The first triangle within `reach` along a ray with a unit `direction`.
    pub fn ray(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        self.ray_where(origin, direction, reach, |_| true)
    }

    /// The first triangle along a ray, among those whose index `counts` accepts.
    pub fn ray_where(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        counts: impl Fn(usize) -> bool,
    ) -> Option<Hit> {
        self.ray_stopped_by(origin, direction, reach, |face, _| counts(face))
    }

    /// The first place along a ray that `stops` accepts, given its triangle's index and its barycentric
    /// coordinates.
    pub fn ray_stopped_by(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        stops: impl Fn(usize, Vec3) -> bool,
    ) -> Option<Hit> {
        let inverse = direction.recip().clamp(Vec3::splat(-f32::MAX), Vec3::MAX);
        let entry = |bounds: Bounds| {
            let low = (bounds.min - origin) * inverse;
            let high = (bounds.max - origin) * inverse;
            let near = low.min(high).max_element().max(0.0);
            if near <= low.max(high).min_element() { near } else { f32::INFINITY }
        };
        self.nearest(reach, entry, |face| ray_hit(face, origin, direction), stops)
    }

    /// Every triangle within `reach` along a ray, nearest first.
    pub fn ray_all(&self, origin: Vec3, direction: Vec3, reach: f32) -> Vec<Hit> {
        let mut hits: Vec<Hit> = Vec::new();
        while let Some(hit) =
            self.ray_where(origin, direction, reach, |face| hits.iter().all(|hit| hit.face != face))
        {
            hits.push(hit);
        }
        hits
    }

    /// The closest place on any triangle within `reach` of `point`.
    pub fn closest(&self, point: Vec3, reach: f32) -> Option<Hit> {
        self.closest_where(point, reach, |_| true)
    }

    /// The closest place to `point` on the triangles whose index `counts` accepts.
    pub fn closest_where(
        &self,
        point: Vec3,
        reach: f32,
        counts: impl Fn(usize) -> bool,
    ) -> Option<Hit> {
        let measure = |face: [Vec3; 3]| {
            let barycentric = closest_barycentric(face, point);
            Some((super::blend(&face, [0, 1, 2], barycentric).distance(point), barycentric))
        };
        self.nearest(
            reach,
            |bounds| bounds.distance_squared(point).sqrt(),
            measure,
            |face, _| counts(face),
        )
    }

    /// The search behind every query. `measure` gives a triangle's distance and the barycentric
    /// coordinates of the place meant, and `lower_bound` a distance that nothing in a box is under.
    fn nearest(
        &self,
        reach: f32,
        lower_bound: impl Fn(Bounds) -> f32,
        measure: impl Fn([Vec3; 3]) -> Option<(f32, Vec3)>,
        counts: impl Fn(usize, Vec3) -> bool,
    ) -> Option<Hit> {
        let mut reach = reach.min(f32::MAX);
        let mut best = None;

        // Each entry is a node still to visit, and the lower bound of its box.
        let mut stack = [(0_usize, 0.0_f32); MAX_DEPTH];
        stack[0].1 = lower_bound(*self.boxes.first()?);
        let mut height = 1;
        while height > 0 {
            height -= 1;
            let (index, distance) = stack[height];
            if distance > reach {
                continue;
            }
            let node = self.tree.nodes[index];
            if node.count == 0 {
                let first = node.first as usize;
                let [a, b] =
                    [first, first + 1].map(|child| (child, lower_bound(self.boxes[child])));

                // The nearer child goes on top, so that its hits can rule the other out.
                [stack[height], stack[height + 1]] = if a.1 < b.1 { [b, a] } else { [a, b] };
                height += 2;
            }
            for entry in node.entries() {
                let face = self.tree.order[entry] as usize;
                if let Some((distance, barycentric)) = measure(self.faces[entry])
                    && distance <= reach
                    && counts(face, barycentric)
                {
                    reach = distance;
                    let position = super::blend(&self.faces[entry], [0, 1, 2], barycentric);
                    best = Some(Hit { face, distance, barycentric, position });
                }
            }
        }
        best
    }
}
