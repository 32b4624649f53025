//! Which points are neighbours.

use super::Triangle;

/// An undirected graph over points.
#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    /// Where each point's run of `neighbours` starts, and then where the last run ends.
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// The graph of the triangles' edges, over this many `points`.
    pub fn of_triangles(points: usize, triangles: &[Triangle]) -> Self {
        Self::of_edges(points, triangles.iter().flat_map(|&triangle| edges(triangle)))
    }

    /// The graph of these edges, over this many `points`. Loops and repeated edges are dropped.
    pub fn of_edges(points: usize, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let edges: Vec<[u32; 2]> = edges.into_iter().filter(|[a, b]| a != b).collect();
        // A counting sort by point: one sort of all the edges takes several times as long.
        let mut bounds = vec![0; points + 1];
        for &point in edges.iter().flatten() {
            bounds[point as usize] += 1;
        }
        for point in 0..points {
            bounds[point + 1] += bounds[point];
        }
        let mut all = vec![0; 2 * edges.len()];
        for (from, to) in edges.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
            bounds[from as usize] -= 1;
            all[bounds[from as usize]] = to;
        }

        // Sort each point's neighbours, and keep one of each.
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

    /// A point's neighbours, in rising order.
    pub fn around(&self, point: usize) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        let range = self.starts[point] as usize..self.starts[point + 1] as usize;
        self.neighbours[range].iter().map(|&neighbour| neighbour as usize)
    }

    /// A set of points, given as a flag for each, less those with a neighbour outside the set.
    pub fn shrunk(&self, set: &[bool]) -> Vec<bool> {
        (0..set.len()).map(|point| set[point] && self.around(point).all(|near| set[near])).collect()
    }

    /// The connected groups among the points that `belongs` accepts, in the order of their lowest
    /// points.
    pub fn islands(&self, belongs: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let mut unvisited: Vec<bool> = (0..self.point_count()).map(belongs).collect();
        let mut islands = Vec::new();
        for seed in 0..unvisited.len() {
            if !std::mem::take(&mut unvisited[seed]) {
                continue;
            }
            let mut island = vec![seed];
            let mut next = 0;
            while let Some(&point) = island.get(next) {
                island.extend(
                    self.around(point).filter(|&near| std::mem::take(&mut unvisited[near])),
                );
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

/// An edge, and the triangles that fold along it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hinge {
    /// The edge's two points, the lower first.
    pub ends: [u32; 2],
    /// The third corner of the triangle on each side. They are one point unless exactly two triangles
    /// have the edge.
    pub wings: [u32; 2],
}

/// Every edge of some triangles, in the order of their ends.
pub(crate) fn hinges(triangles: &[Triangle]) -> Vec<Hinge> {
    let mut sides: Vec<Hinge> = Vec::with_capacity(3 * triangles.len());
    for &[a, b, c] in triangles {
        for [from, to, wing] in [[a, b, c], [b, c, a], [c, a, b]] {
            sides.push(Hinge { ends: [from.min(to), from.max(to)], wings: [wing; 2] });
        }
    }
    sides.sort_unstable_by_key(|side| u64::from(side.ends[0]) << 32 | u64::from(side.ends[1]));
    let joined = |run: &[Hinge]| match run {
        [one, other] => Hinge { wings: [one.wings[0], other.wings[0]], ..*one },
        _ => run[0],
    };
    sides.chunk_by(|a, b| a.ends == b.ends).map(joined).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square cut along the diagonal from point 0 to point 2.
    const SQUARE: [Triangle; 2] = [[0, 1, 2], [0, 2, 3]];

    #[test]
    fn a_shared_edge_is_listed_once_and_is_no_border() {
        let graph = Graph::of_triangles(5, &SQUARE);
        assert_eq!(Vec::from_iter(graph.around(0)), [1, 2, 3]);
        assert_eq!(Vec::from_iter(graph.around(3)), [0, 2]);
        assert_eq!(graph.around(4).len(), 0);
        assert_eq!(border_edges(&SQUARE), [[0, 1], [3, 0], [1, 2], [2, 3]]);
        let two_sided: Vec<Hinge> =
            hinges(&SQUARE).into_iter().filter(|hinge| hinge.wings[0] != hinge.wings[1]).collect();
        assert_eq!(Vec::from_iter(two_sided.iter().map(|hinge| hinge.ends)), [[0, 2]]);
    }

    #[test]
    fn taking_a_point_out_of_a_chain_parts_it() {
        let chain = Graph::of_edges(5, [[0, 1], [1, 2], [2, 3], [3, 4]]);
        assert_eq!(chain.islands(|point| point != 2), [[0, 1], [3, 4]]);
        let set = [true, true, true, false, true];
        assert_eq!(chain.shrunk(&set), [true, true, false, false, false]);
    }
}
