//! What a mask is made from: the points a piece covers, and those that become holes.

use glam::Vec3;

use super::Checker;
use super::rest::{Rays, Rest};
use super::scene::surface;
use crate::{Progress, Result};

impl Checker {
    /// Where, at rest, the points of the skin and of lower layers are that a piece covers.
    pub(crate) fn covered_by(&self, piece: usize) -> Vec<Vec3> {
        self.with_scene(|scene| {
            scene.put_at_rest(self.level, &self.outfit);
            let rest = Rest { level: self.level, outfit: &self.outfit, scene };
            let mut covered = Vec::new();
            for subject in
                self.subjects.iter().filter(|subject| subject.worn.contains(&(piece + 1)))
            {
                let own = surface(&self.outfit, subject.surface);
                let places = rest.places(subject.surface, subject.is_inside_out);
                let seen = rest.look(subject.surface, &[piece + 1], &places, Rays::AheadAndBehind);
                let is_covered = |&point: &usize| {
                    seen[point].height(self.outfit.body().scale()).is_some()
                        && !self.is_exempt(piece, own.main_bone(point))
                };
                covered.extend((0..places.len()).filter(is_covered).map(|point| places[point].0));
            }
            covered
        })
    }

    /// Where, at rest, the points are that are holes in some frame of any clip.
    pub(crate) fn holes(&self, progress: &Progress) -> Result<Vec<Vec3>> {
        let sweeps = self.sweep_all(progress)?;
        let position = |(lower, point): (Option<usize>, usize)| {
            surface(&self.outfit, lower.map_or(0, |lower| lower + 1)).points()[point]
        };
        Ok(sweeps.iter().flat_map(|sweep| sweep.marks.holes()).map(position).collect())
    }
}
