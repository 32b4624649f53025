//! Finding the points near a position.

use glam::{IVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

/// Points in a hashed grid, for queries of one radius.
#[derive(Debug, Clone)]
pub(crate) struct PointGrid {
    radius: f32,
    /// The newest point in each cell; `entries` chains back to the older ones.
    newest: FxHashMap<IVec3, u32>,
    entries: Vec<(Vec3, Option<u32>)>,
}

impl PointGrid {
    /// Cells this many radii wide let most queries look in a few.
    const CELL_RADII: f32 = 4.0;

    pub fn new(radius: f32, points: &[Vec3]) -> Self {
        let mut grid = Self::with_capacity(radius, points.len());
        for &point in points {
            grid.push(point);
        }
        grid
    }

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

    /// The nearest point within the radius.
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
