//! Finding the points near a position.

use glam::{IVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

/// Points in a hashed grid, for queries of one radius.
#[derive(Debug, Clone)]
pub(crate) struct PointGrid {
    radius: f32,
    /// The newest point in each cell; `entries` chains back to the older ones.
    newest: FxHashMap<IVec3, u32>,
    /// Each point, with the index of the next older point in its cell.
    entries: Vec<(Vec3, Option<u32>)>,
}

impl PointGrid {
    /// Cells this many radii wide let most queries look in a few.
    const CELL_RADII: f32 = 4.0;

    /// A grid of these points, which keep their indices, for queries of this `radius`.
    pub fn new(radius: f32, points: &[Vec3]) -> Self {
        let mut grid = Self::with_capacity(radius, points.len());
        for &point in points {
            grid.push(point);
        }
        grid
    }

    /// An empty grid with room for this many `points`.
    pub fn with_capacity(radius: f32, points: usize) -> Self {
        let newest = FxHashMap::with_capacity_and_hasher(points, Default::default());
        Self { radius, newest, entries: Vec::with_capacity(points) }
    }

    /// Adds a point and returns its index.
    pub fn push(&mut self, point: Vec3) -> u32 {
        let index = self.entries.len() as u32;
        let older = self.newest.insert(self.cell(point), index);
        self.entries.push((point, older));
        index
    }

    /// Calls `visit` with the index and distance of each point within the radius.
    pub fn for_each_near(&self, centre: Vec3, mut visit: impl FnMut(u32, f32)) {
        let low = self.cell(centre - self.radius);
        let high = self.cell(centre + self.radius);
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let mut next = self.newest.get(&IVec3::new(x, y, z)).copied();
                    while let Some(index) = next {
                        let (point, older) = self.entries[index as usize];
                        let distance = point.distance(centre);
                        if distance <= self.radius {
                            visit(index, distance);
                        }
                        next = older;
                    }
                }
            }
        }
    }

    /// The index of the nearest point within the radius.
    pub fn nearest(&self, centre: Vec3) -> Option<u32> {
        let mut best: Option<(u32, f32)> = None;
        self.for_each_near(centre, |index, distance| {
            if best.is_none_or(|(_, least)| distance < least) {
                best = Some((index, distance));
            }
        });
        best.map(|(index, _)| index)
    }

    #[inline]
    fn cell(&self, point: Vec3) -> IVec3 {
        // `Vec3`'s own floor is three calls into the C library.
        Vec3A::from(point / (self.radius * Self::CELL_RADII)).floor().as_ivec3()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_found_across_cells_and_only_within_the_radius() {
        // Cells meet at zero, so the first two points are in different ones.
        let grid = PointGrid::new(1.0, &[-0.5, 0.25, 1.25].map(|x| Vec3::X * x));
        let mut near = Vec::new();
        grid.for_each_near(Vec3::ZERO, |index, distance| near.push((index, distance)));
        assert_eq!(near, [(0, 0.5), (1, 0.25)]);
        assert_eq!(grid.nearest(Vec3::ZERO), Some(1));
        assert_eq!(grid.nearest(Vec3::Y * 1.5), None);
    }
}
