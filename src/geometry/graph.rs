//! Which points are neighbours.

use super::Triangle;

/// An undirected graph over points.
#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Graph {
    pub fn of_triangles(points: usize, triangles: &[Triangle]) -> Self {
        Self::of_edges(points, triangles.iter().flat_map(|&triangle| edges(triangle)))
    }

    pub fn of_edges(points: usize, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let edges: Vec<[u32; 2]> = edges.into_iter().filter(|[a, b]| a != b).collect();
        // A counting sort by point: one sort of all the edges takes several times as long.
        let mut bounds = vec![0; points + 1];
        edges.iter().flatten().for_each(|&point| bounds[point as usize] += 1);
        (0..points).for_each(|point| bounds[point + 1] += bounds[point]);
        let mut all = vec![0; 2 * edges.len()];
        for (from, to) in edges.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
            bounds[from as usize] -= 1;
            all[bounds[from as usize]] = to;
        }
        let mut starts = vec![0];
        let mut neighbours = Vec::with_capacity(all.len());
        for range in bounds.windows(2) {
            let own = &mut all[range[0]..range[1]];
            own.sort_unstable();
            neighbours.extend(own.chunk_by(PartialEq::eq).map(|run| run[0]));
            starts.push(neighbours.len() as u32);
        }
        Self { starts, neighbours }
    }

    pub fn point_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// In rising order.
    pub fn around(&self, point: usize) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        let range = self.starts[point] as usize..self.starts[point + 1] as usize;
        self.neighbours[range].iter().map(|&neighbour| neighbour as usize)
    }

    /// The set less its outermost ring of points.
    pub fn shrunk(&self, set: &[bool]) -> Vec<bool> {
        (0..set.len()).map(|point| set[point] && self.around(point).all(|near| set[near])).collect()
    }

    /// The connected groups among the points that `belongs`.
    pub fn islands(&self, belongs: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut open: Vec<bool> = (0..self.point_count()).map(belongs).collect();
        let mut islands = Vec::new();
        for seed in 0..open.len() {
            if !std::mem::take(&mut open[seed]) {
                continue;
            }
            let mut island = vec![seed];
            let mut next = 0;
            while let Some(&point) = island.get(next) {
                island.extend(self.around(point).filter(|&near| std::mem::take(&mut open[near])));
                next += 1;
            }
            islands.push(island);
        }
        islands
    }
}

fn edges([a, b, c]: Triangle) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The edges that only one triangle has, each running as it does in that triangle.
pub(crate) fn border_edges(triangles: &[Triangle]) -> Vec<[u32; 2]> {
    let key = |&[a, b]: &[u32; 2]| (a.min(b), a.max(b));
    let mut all: Vec<[u32; 2]> = triangles.iter().flat_map(|&triangle| edges(triangle)).collect();
    all.sort_unstable_by_key(key);
    all.chunk_by(|a, b| key(a) == key(b)).filter(|run| run.len() == 1).map(|run| run[0]).collect()
}
