//! What a mask is made from: the points a piece covers, and those that become holes.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Checker;
use super::rest::Rays;
use super::rule::BEHIND;
use crate::geometry::corners;
use crate::outfit::{Surface, SurfaceId};
use crate::{Progress, Result};

impl Checker {
    /// The mask positions of the points, of the skin and of lower layers, that a piece covers.
    pub(crate) fn covered_by(&self, piece: usize) -> Vec<Vec3> {
        self.at_rest(|rest| {
            let mut covered = Vec::new();
            for subject in self.subjects.iter().filter(|subject| subject.worn.contains(&piece)) {
                let own = self.outfit.surface(subject.surface);
                let places = rest.places(subject.surface, subject.is_inside_out);
                let seen = rest.look(subject.surface, &[piece], &places, Rays::AheadAndBehind);
                let is_seen = self.seen_through(piece, own);
                let is_covered = |&point: &usize| {
                    seen[point].height(self.outfit.body().scale()).is_some()
                        && seen[point].face().is_some_and(|face| face.is_opaque(&self.outfit))
                        && !is_seen[point]
                        && !self.is_exempt(piece, own.main_bone(point))
                };
                let positions = self.outfit.body().mask_positions(own);
                covered.extend((0..places.len()).filter(is_covered).map(|point| positions[point]));
            }
            covered
        })
    }

    /// For each point of a surface, whether it is at a corner of the triangle nearest to some
    /// see-through part of a piece. A small cut-out can lie between the rays from all the points.
    fn seen_through(&self, piece: usize, under: &Surface) -> Vec<bool> {
        let cloth = self.outfit.pieces()[piece].surface();
        let reach = BEHIND * self.outfit.body().scale();
        let mut is_seen = vec![false; under.point_count()];
        for face in (0..cloth.triangles().len()).filter(|&face| !cloth.is_opaque(face)) {
            let centre =
                corners(cloth.points(), cloth.triangles()[face]).iter().sum::<Vec3>() / 3.0;
            if let Some(hit) = under.bvh().closest(centre, reach) {
                for point in under.triangles()[hit.face] {
                    is_seen[point as usize] = true;
                }
            }
        }
        is_seen
    }

    /// The mask positions of the points that are holes in some frame of any clip.
    pub(crate) fn holes(&self, progress: &Progress) -> Result<Vec<Vec3>> {
        let sweeps = self.sweep_all(progress)?;
        let positions_of = |id| (id, self.outfit.body().mask_positions(self.outfit.surface(id)));
        let positions: FxHashMap<_, _> = self.outfit.surface_ids().map(positions_of).collect();
        let position = |(id, point): (SurfaceId, usize)| positions[&id][point];
        Ok(sweeps.iter().flat_map(|sweep| sweep.marks.holes()).map(position).collect())
    }
}
