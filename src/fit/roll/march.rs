//! Walking over the skin from face to face.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::limb::{Bearing, Limb};
use crate::geometry::{Hit, area_normal, blend, corners};
use crate::outfit::{Body, MM, Surface};

/// Each step heads for the place this far ahead on the walk's line, which keeps it from drifting
/// round the limb.
const LOOK_AHEAD: f32 = 20.0 * MM;
/// A walk enters each face by this share, so that it cannot stick on an edge.
const STEP_IN: f32 = 0.004;
/// More faces than lie along any limb.
const MAX_STEPS: usize = 600;

/// Walks over one body's skin.
pub(super) struct Marcher<'a> {
    skin: &'a Surface,
    look_ahead: f32,
    /// The face that has each edge, running as it does in that face.
    face_of_edge: FxHashMap<[u32; 2], usize>,
}

impl<'a> Marcher<'a> {
    pub fn new(body: &'a Body) -> Self {
        let skin = body.surface();
        let edges = |(face, &[a, b, c]): (usize, &[u32; 3])| {
            [[a, b], [b, c], [c, a]].map(|edge| (edge, face))
        };
        let face_of_edge = skin.triangles().iter().enumerate().flat_map(edges).collect();
        Self { skin, look_ahead: LOOK_AHEAD * body.scale(), face_of_edge }
    }

    /// Where a place on the skin lands when it is pushed up a limb to `goal`. Where the skin ends
    /// on the way, as on a body cut into parts, it slides along the bone instead.
    pub fn land(&self, limb: &Limb, from: Hit, goal: Bearing) -> Hit {
        let slid = || {
            let centre = limb.centre(goal.along);
            let unit = Bearing { radius: 1.0, ..goal };
            let is_own = |face: usize| limb.has_skin[self.skin.triangles()[face][0] as usize];
            let bvh = self.skin.bvh();
            (bvh.ray_where(centre, limb.place(unit) - centre, f32::INFINITY, is_own))
                .or_else(|| bvh.closest_where(limb.place(goal), f32::INFINITY, is_own))
        };
        self.march(limb, from, goal).or_else(slid).unwrap_or(from)
    }

    /// Walks from a place on the skin up a limb, until it is as far up as `goal`. Returns none if
    /// the skin ends on the way.
    fn march(&self, limb: &Limb, mut at: Hit, goal: Bearing) -> Option<Hit> {
        for _ in 0..MAX_STEPS {
            let face = self.skin.triangles()[at.face];
            let here = limb.bearing(at.position);
            if here.along <= goal.along {
                return Some(at);
            }

            // Head up the limb, and find where that leaves this face.
            let ahead = Bearing { along: here.along - self.look_ahead, round: goal.round, ..here };
            let rates = barycentric_rates(
                corners(self.skin.points(), face),
                limb.place(ahead) - at.position,
            );
            let until_edge =
                Vec3::select(rates.cmplt(Vec3::ZERO), -at.barycentric / rates, Vec3::MAX);
            let exit = at.barycentric + rates * until_edge.min_element();
            let there = limb.bearing(blend(self.skin.points(), face, exit));
            if !there.along.is_finite() {
                return None;
            }
            if there.along <= goal.along {
                let part = (here.along - goal.along) / (here.along - there.along);
                return Some(self.hit(at.face, at.barycentric.lerp(exit, part)));
            }

            // Cross the edge into the next face.
            let [a, b] = [1, 2].map(|step| (until_edge.min_position() + step) % 3);
            let next = *self.face_of_edge.get(&[face[b], face[a]])?;
            let share_of = |point: u32| {
                [a, b].iter().find(|&&end| face[end] == point).map_or(0.0, |&end| exit[end])
            };
            let entry = Vec3::from(self.skin.triangles()[next].map(share_of));
            at = self.hit(next, entry.lerp(Vec3::splat(1.0 / 3.0), STEP_IN));
        }
        None
    }

    fn hit(&self, face: usize, barycentric: Vec3) -> Hit {
        let position = blend(self.skin.points(), self.skin.triangles()[face], barycentric);
        Hit { face, barycentric, position, distance: 0.0 }
    }
}

/// How fast each barycentric coordinate changes along a heading, once that is laid flat on the
/// triangle.
fn barycentric_rates([a, b, c]: [Vec3; 3], heading: Vec3) -> Vec3 {
    let normal = area_normal([a, b, c]);
    Vec3::from([c - b, a - c, b - a].map(|edge| normal.cross(edge).dot(heading)))
        / normal.length_squared()
}
