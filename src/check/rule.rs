//! The questions the rule asks of one point, in eight poses at once.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::scene::{Face, Scene};
use crate::geometry::lanes::{Bools, Floats, Vectors};
use crate::geometry::packet::{AnyHit, FirstHit, Nearest, Query, ray_hits};
use crate::outfit::MM;

/// How far behind a point a worn face counts. Unbounded, cloth on the far side of a limb does.
pub(super) const BEHIND: f32 = 100.0 * MM;
/// How far off the skin a ray starts, so that it does not meet its own triangles.
pub(super) const LIFT: f32 = 0.1 * MM;
/// A point with anything nearer than this in front of it cannot be seen from any side.
pub(super) const CLEAR: f32 = 20.0 * MM;
/// How far out a worn face still has a point under it: as far as a wide skirt stands off a leg.
pub(super) const UNDER: f32 = 300.0 * MM;
/// A face of another limb counts when it lay this near the point at rest.
pub(super) const NEIGHBOURING: f32 = 100.0 * MM;
/// A worn face this near in front of a masked point stands in for it.
pub(super) const FLUSH: f32 = 0.2 * MM;

/// Past this, a normal is too near the vertical for its cross product with Y to be steady.
const NEARLY_VERTICAL: f32 = 0.9;
/// The cosine and sine of each sixth of a turn.
const SIXTHS: [(f32, f32); 6] = {
    let sine = 0.866_025_4;
    [(1.0, 0.0), (0.5, sine), (-0.5, sine), (-1.0, 0.0), (-0.5, -sine), (0.5, -sine)]
};

/// A place on the skin and its unit normal, in each lane.
#[derive(Clone, Copy)]
pub(super) struct Probe<S: Simd> {
    pub position: Vectors<S>,
    pub normal: Vectors<S>,
}

/// The rule for one surface in the skin's role.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a, S: Simd> {
    pub simd: S,
    pub scene: &'a Scene,
    /// The surface in the skin's role.
    pub skin: usize,
    /// The surfaces worn over it.
    pub worn: &'a [usize],
    pub scale: f32,
}

impl<S: Simd> Rule<'_, S> {
    #[inline(always)]
    fn length(&self, metres: f32) -> Floats<S> {
        Floats::splat(self.simd, metres * self.scale)
    }

    #[inline(always)]
    fn lifted(&self, probe: &Probe<S>) -> Vectors<S> {
        probe.position + probe.normal * self.length(LIFT)
    }

    #[inline(always)]
    fn ask_worn(&self, query: &mut impl Query<S>) {
        for &surface in self.worn {
            self.scene.surfaces[surface].ask(self.simd, query);
        }
    }

    /// The lanes in which one given face is near enough in front to hide the point. This is what
    /// makes a sweep quick: the face that covers a point at rest nearly always still does.
    #[inline(always)]
    pub fn hidden_by(&self, probe: &Probe<S>, face: Face) -> Bools<S> {
        let corners = self.scene.surfaces[face.surface as usize].corners(self.simd, face.corners);
        ray_hits(corners, self.lifted(probe), probe.normal, self.length(CLEAR)).0
    }

    /// Behind: the ray back along the normal meets a worn face soon enough, and within the nearer
    /// half of its way to the next skin. `clearance` is how far the probe stands off the skin.
    #[inline(always)]
    pub fn behind(&self, probe: &Probe<S>, clearance: f32, lanes: Bools<S>) -> FirstHit<S> {
        let mut worn = FirstHit::new(probe.position, -probe.normal, self.length(BEHIND), lanes);
        self.ask_worn(&mut worn);
        if worn.hit.any_true() {
            let start = self.length(LIFT) + clearance;
            let inside = probe.position - probe.normal * start;
            let reach = worn.reach * 2.0 - (start + clearance);
            let mut skin = AnyHit::new(inside, -probe.normal, reach, worn.hit);
            self.scene.surfaces[self.skin].ask(self.simd, &mut skin);
            worn.hit &= !skin.hit;
        }
        worn
    }

    /// Shows: the ray out along the normal meets nothing; or it starts clear, and one of six rays
    /// at 45 degrees round it meets nothing.
    #[simd]
    pub fn shows(&self, _simd: S, probe: &Probe<S>, lanes: Bools<S>) -> Bools<S> {
        let (origin, normal) = (self.lifted(probe), probe.normal);
        let mut unsure = self.blocked(self.simd, &origin, &normal, f32::MAX, lanes);
        let mut shows = lanes & !unsure;
        if unsure.any_true() {
            unsure &= !self.blocked(self.simd, &origin, &normal, CLEAR * self.scale, unsure);
        }
        if unsure.all_false() {
            return shows;
        }
        let upright = normal.y.abs().simd_ge(NEARLY_VERTICAL);
        let (x, y) = (Vectors::splat(self.simd, Vec3::X), Vectors::splat(self.simd, Vec3::Y));
        let first = normal.cross(Vectors::select(upright, x, y)).normalized();
        let second = normal.cross(first);
        for (cosine, sine) in SIXTHS {
            let leaning = (normal + first * cosine + second * sine) * FRAC_1_SQRT_2;
            let blocked = self.blocked(self.simd, &origin, &leaning, f32::MAX, unsure);
            shows |= unsure & !blocked;
            unsure = blocked;
            if unsure.all_false() {
                break;
            }
        }
        shows
    }

    /// The lanes in which a ray meets anything at all, skin or worn.
    #[simd]
    fn blocked(
        &self,
        simd: S,
        origin: &Vectors<S>,
        direction: &Vectors<S>,
        reach: f32,
        lanes: Bools<S>,
    ) -> Bools<S> {
        let mut ray = AnyHit::new(*origin, *direction, Floats::splat(simd, reach), lanes);
        // The skin comes last: cloth is likelier to be in the way.
        for surface in self.scene.surfaces.iter().rev() {
            surface.ask(simd, &mut ray);
            if ray.is_settled() {
                break;
            }
        }
        ray.hit
    }

    /// The distance to the nearest worn face, which is no more than that to the face behind.
    #[inline(always)]
    pub fn depth(&self, probe: &Probe<S>, behind: Floats<S>, lanes: Bools<S>) -> Floats<S> {
        let squared = lanes.select(behind * behind, Floats::splat(self.simd, -1.0));
        let mut nearest = Nearest { point: probe.position, squared };
        self.ask_worn(&mut nearest);
        nearest.squared.sqrt()
    }

    /// The first worn face along the outward ray, where it comes before any skin.
    #[inline(always)]
    pub fn ahead(&self, probe: &Probe<S>, reach: f32, lanes: Bools<S>) -> FirstHit<S> {
        let origin = self.lifted(probe);
        let mut worn = FirstHit::new(origin, probe.normal, self.length(reach), lanes);
        self.ask_worn(&mut worn);
        if worn.hit.any_true() {
            let mut skin = AnyHit::new(origin, probe.normal, worn.reach, worn.hit);
            self.scene.surfaces[self.skin].ask(self.simd, &mut skin);
            worn.hit &= !skin.hit;
        }
        worn
    }

    /// Hole: a masked point shows, and no worn face just behind or ahead of it fills the gap.
    #[inline(always)]
    pub fn is_hole(&self, probe: &Probe<S>, lanes: Bools<S>) -> Bools<S> {
        let start = probe.position + probe.normal * self.length(FLUSH);
        let mut filled = AnyHit::new(start, -probe.normal, self.length(BEHIND + FLUSH), lanes);
        self.ask_worn(&mut filled);
        let open = lanes & !filled.hit;
        if open.any_true() { self.shows(self.simd, probe, open) } else { open }
    }
}
