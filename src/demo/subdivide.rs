//! One step of Catmull and Clark's subdivision (1978), on half of a symmetric mesh.

use std::collections::BTreeMap;

use glam::Vec3;

use super::cage::{Cage, Face};
use crate::rig::Weights;

/// Subdivision shrinks a cage. Each round pushes it back out toward the points as drawn; more
/// than this many and sharp features begin to ripple.
const SWELLING_ROUNDS: usize = 2;

/// Where only three faces meet, as at a fingertip, full swelling would raise a spike.
const CORNER_SWELLING: f32 = 0.3;

/// The finer mesh's first points are the cage's own.
pub(super) struct Subdivision {
    /// Each fine point as a mix of cage points.
    stencils: Vec<Weights>,
    on_midline: Vec<bool>,
    is_corner: Vec<bool>,
    pub quads: Vec<Face>,
}

impl Subdivision {
    /// Works out the stencils. The cage's own points come first, then one on each edge, then one in
    /// each face.
    pub fn new(cage: &Cage) -> Self {
        let count = cage.points.len();
        let centre = |face: &Face| Weights::new(face.corners.iter().map(|&corner| (corner, 1.0)));
        let centres: Vec<Weights> = cage.faces.iter().map(centre).collect();
        let mut faces_at_edge: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
        let mut faces_at_point = vec![Vec::new(); count];
        for (index, face) in cage.faces.iter().enumerate() {
            for (a, b) in face.edges() {
                faces_at_edge.entry((a.min(b), a.max(b))).or_default().push(index);
                faces_at_point[a].push(index);
            }
        }

        // A point on the midline has as many faces again in the mirror, and they count the same.
        let mut on_midline = vec![false; count];
        for (&(a, b), _) in faces_at_edge.iter().filter(|(_, faces)| faces.len() == 1) {
            on_midline[a] = true;
            on_midline[b] = true;
        }
        let moved_corner = |point: usize| {
            let faces = &faces_at_point[point];
            let valence = (faces.len() * (1 + usize::from(on_midline[point]))).max(3) as f32;
            let share = 1.0 / faces.len() as f32;
            let mut mix = vec![(point, valence - 2.0)];
            for &face in faces {
                mix.extend(centres[face].iter().map(|(corner, part)| (corner, part * share)));
                let edges = cage.faces[face].edges().filter(|&(a, b)| a == point || b == point);
                mix.extend(edges.map(|(a, b)| (a + b - point, share / 2.0)));
            }
            Weights::new(mix)
        };
        let mut stencils: Vec<Weights> = (0..count).map(moved_corner).collect();

        let mut middle_of = BTreeMap::new();
        for (&(a, b), faces) in &faces_at_edge {
            middle_of.insert((a, b), stencils.len());
            let ends = Weights::new([(a, 1.0), (b, 1.0)]);
            let sides = faces.iter().map(|&face| (&centres[face], 1.0 / faces.len() as f32));
            stencils.push(Weights::mix(sides.chain([(&ends, 1.0)])));
            on_midline.push(faces.len() == 1);
        }

        let mut quads = Vec::new();
        for (face, centre) in cage.faces.iter().zip(centres) {
            let middles: Vec<usize> =
                face.edges().map(|(a, b)| middle_of[&(a.min(b), a.max(b))]).collect();
            for (side, &corner) in face.corners.iter().enumerate() {
                let before = middles[(side + middles.len() - 1) % middles.len()];
                let corners = vec![corner, middles[side], stencils.len(), before];
                quads.push(Face { corners, ..*face });
            }
            stencils.push(centre);
            on_midline.push(false);
        }
        let is_corner =
            (0..count).map(|at| !on_midline[at] && faces_at_point[at].len() == 3).collect();
        Self { stencils, on_midline, is_corner, quads }
    }

    /// The fine points for a cage as `drawn`, swollen so that they pass close by its points.
    pub fn points(&self, drawn: &[Vec3]) -> Vec<Vec3> {
        let mut cage = drawn.to_vec();
        for _ in 0..SWELLING_ROUNDS {
            let pushed = |point: usize| {
                let share = if self.is_corner[point] { CORNER_SWELLING } else { 1.0 };
                cage[point] + (drawn[point] - self.point(point, &cage)) * share
            };
            cage = (0..drawn.len()).map(pushed).collect();
        }
        (0..self.stencils.len()).map(|point| self.point(point, &cage)).collect()
    }

    fn point(&self, fine: usize, cage: &[Vec3]) -> Vec3 {
        let at: Vec3 = self.stencils[fine].iter().map(|(point, share)| cage[point] * share).sum();
        if self.on_midline[fine] { at.with_x(0.0) } else { at }
    }

    /// The fine points' bone weights, given those of the cage's points.
    pub fn weights(&self, cage: &[Weights]) -> Vec<Weights> {
        let mix = |stencil: &Weights| {
            Weights::mix(stencil.iter().map(|(point, share)| (&cage[point], share)))
        };
        self.stencils.iter().map(mix).collect()
    }

    /// A number at each fine point, given one at each of the cage's points.
    pub fn values(&self, cage: &[f32]) -> Vec<f32> {
        let mix =
            |stencil: &Weights| stencil.iter().map(|(point, share)| cage[point] * share).sum();
        self.stencils.iter().map(mix).collect()
    }
}
