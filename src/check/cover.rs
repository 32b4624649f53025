//! What a mask is made from: the points a piece covers, and those that become holes.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Checker;
use super::rest::{Rays, Rest};
use crate::outfit::SurfaceId;
use crate::{Progress, Result};

impl Checker {
    /// The mask positions of the points, of the skin and of lower layers, that a piece covers.
    pub(crate) fn covered_by(&self, piece: usize) -> Vec<Vec3> {
        self.with_scene(|scene| {
            scene.put_at_rest(self.level, &self.outfit);
            let rest = Rest { level: self.level, outfit: &self.outfit, scene };
            let mut covered = Vec::new();
            for subject in self.subjects.iter().filter(|subject| subject.worn.contains(&piece)) {
                let own = self.outfit.surface(subject.surface);
                let places = rest.places(subject.surface, subject.is_inside_out);
                let seen = rest.look(subject.surface, &[piece], &places, Rays::AheadAndBehind);
                let is_covered = |&point: &usize| {
                    seen[point].height(self.outfit.body().scale()).is_some()
                        && !self.is_exempt(piece, own.main_bone(point))
                };
                let positions = self.outfit.body().mask_positions(own);
                covered.extend((0..places.len()).filter(is_covered).map(|point| positions[point]));
            }
            covered
        })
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
