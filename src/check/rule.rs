//! The questions the rule asks of places on the skin, in eight poses at once.
//!
//! Each question takes a list of cases, narrows each to the lanes where the answer is yes, and
//! drops those with none left, so that the next question is asked of few.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::{prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::Vec3;

use super::scene::{Face, Scene};
use crate::geometry::Triangle;
use crate::geometry::lanes::{Bools, Floats, Vectors};
use crate::geometry::query::{AnyHit, FirstHit, Nearest, Query, ray_hits};
use crate::outfit::{MM, Stop, SurfaceId};

/// How far behind a point a worn face counts. Unbounded, cloth on the far side of a limb does.
pub(crate) const BEHIND: f32 = 100.0 * MM;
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

/// A place that a question is still open for.
#[derive(Clone, Copy)]
pub(super) struct Case<S: Simd> {
    /// The number that the asker knows the place by, such as its point's index.
    pub id: usize,
    pub probe: Probe<S>,
    /// A bit for each lane in which the case is open.
    pub lanes: u64,
    /// The worn face last found behind or ahead of the place.
    pub face: u32x8<S>,
    /// How far off `face` is. Until one is found, the furthest behind the place that a face could
    /// count.
    pub distance: Floats<S>,
}

impl<S: Simd> Case<S> {
    #[inline(always)]
    pub fn new(simd: S, id: usize, probe: Probe<S>, lanes: u64) -> Self {
        Self {
            id,
            probe,
            lanes,
            face: u32x8::splat(simd, 0),
            distance: Floats::splat(simd, f32::MAX),
        }
    }
}

/// Drops the cases that are closed in every lane.
fn prune<S: Simd>(cases: &mut Vec<Case<S>>) {
    cases.retain(|case| case.lanes != 0);
}

/// The rule for one surface in the skin's role.
#[derive(Clone, Copy)]
pub(super) struct RayRule<'a> {
    pub scene: &'a Scene,
    /// The surface in the skin's role.
    pub skin: SurfaceId,
    /// The indices of the pieces worn over that surface.
    pub worn: &'a [usize],
    /// The body's scale, which every length of the rule is multiplied by.
    pub scale: f32,
    /// What counts as hiding the place behind it.
    pub hides: Stop,
}

impl RayRule<'_> {
    /// A length of the rule, on this body, in every lane.
    #[inline(always)]
    fn length<S: Simd>(&self, simd: S, metres: f32) -> Floats<S> {
        Floats::splat(simd, metres * self.scale)
    }

    /// Where a ray out from a place starts.
    #[inline(always)]
    fn lifted<S: Simd>(&self, probe: &Probe<S>) -> Vectors<S> {
        probe.position + probe.normal * (LIFT * self.scale)
    }

    /// Puts queries to the pieces that are worn over the surface.
    fn ask_worn<S: Simd>(&self, simd: S, queries: &mut [impl Query<S>], stop: Stop) {
        for &piece in self.worn {
            self.scene.ask(simd, SurfaceId::Piece(piece), queries, stop);
        }
    }

    /// Casts rays at every surface of the outfit. The skin comes last, since cloth is likelier to
    /// settle a ray.
    fn ask_all<S: Simd>(&self, simd: S, rays: &mut [AnyHit<S>]) {
        for (id, _) in self.scene.surfaces.iter().rev() {
            self.scene.ask(simd, id, rays, self.hides);
        }
    }

    /// The lanes in which one given face is near enough in front to hide the place. This is what
    /// makes a sweep quick: the face that covers a place at rest nearly always still does.
    #[inline(always)]
    pub fn hidden_by<S: Simd>(&self, simd: S, probe: &Probe<S>, face: Face) -> u64 {
        let corners = self.scene.corners(simd, face);
        ray_hits(corners, self.lifted(probe), probe.normal, self.length(simd, CLEAR)).0.to_bitmask()
    }

    /// The furthest that a worn face can be behind a place, given one face of the skin that may lie
    /// opposite. This keeps the ray back from the cloth on the far side of a limb.
    #[inline(always)]
    pub fn half_way_to<S: Simd>(
        &self,
        simd: S,
        probe: &Probe<S>,
        face: Triangle,
        clearance: f32,
    ) -> Floats<S> {
        let start = LIFT * self.scale + clearance;
        let far = Floats::splat(simd, f32::MAX);
        let corners = self.scene.surfaces[self.skin].corners(simd, face);
        let (hit, distance) =
            ray_hits(corners, probe.position - probe.normal * start, -probe.normal, far);
        // The last term is slack: the ray to the skin, not this one, decides a close case.
        hit.select((distance + (start + clearance)) * 0.5 + LIFT * self.scale, far)
    }

    /// Drops the lanes in which some worn face is near enough in front to hide a place.
    #[simd]
    pub fn keep_uncovered<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>) {
        let mut rays = self.rays_out(simd, cases, CLEAR * self.scale);
        self.ask_worn(simd, &mut rays, self.hides);
        keep_unblocked(cases, &rays);
    }

    /// The first half of the rule's "behind": keeps the lanes in which the ray back along the
    /// normal meets a worn face soon enough, and notes that face.
    #[simd]
    pub fn keep_with_worn_behind<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>) {
        let mut rays = Vec::with_capacity(cases.len());
        for Case { probe, lanes, distance, .. } in cases.iter() {
            let reach = distance.min(self.length(simd, BEHIND));
            rays.push(FirstHit::new(probe.position, -probe.normal, reach, *lanes));
        }
        self.ask_worn(simd, &mut rays, Stop::Drawn);
        keep_hits(cases, &rays);
    }

    /// The second half of the rule's "behind": keeps the lanes in which that face is within the
    /// nearer half of the ray's way to the next skin. `clearance` is how far the probes stand off
    /// the skin.
    #[simd]
    pub fn keep_in_nearer_half<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>, clearance: f32) {
        let start = LIFT * self.scale + clearance;
        let mut rays = Vec::with_capacity(cases.len());
        for Case { probe, lanes, distance, .. } in cases.iter() {
            let inside = probe.position - probe.normal * start;
            let reach = *distance * 2.0 - (start + clearance);
            rays.push(AnyHit::new(inside, -probe.normal, reach, *lanes));
        }
        self.scene.ask(simd, self.skin, &mut rays, Stop::Drawn);
        keep_unblocked(cases, &rays);
    }

    /// Keeps the cases whose ray back meets the skin soon enough to bound [`BEHIND`], with that
    /// face.
    #[simd]
    pub fn keep_with_skin_opposite<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>) {
        let mut rays = Vec::with_capacity(cases.len());
        for Case { probe, lanes, .. } in cases.iter() {
            let inside = probe.position - probe.normal * (LIFT * self.scale);
            rays.push(FirstHit::new(
                inside,
                -probe.normal,
                self.length(simd, 2.0 * BEHIND),
                *lanes,
            ));
        }
        self.scene.ask(simd, self.skin, &mut rays, Stop::Drawn);
        keep_hits(cases, &rays);
    }

    /// Keeps the lanes in which the ray out meets a worn face within `reach` and before any skin,
    /// and notes that face.
    #[simd]
    pub fn keep_with_face_ahead<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>, reach: f32) {
        let mut rays = Vec::with_capacity(cases.len());
        for Case { probe, lanes, .. } in cases.iter() {
            rays.push(FirstHit::new(
                self.lifted(probe),
                probe.normal,
                self.length(simd, reach),
                *lanes,
            ));
        }
        self.ask_worn(simd, &mut rays, Stop::PartlyDrawnFace);
        keep_hits(cases, &rays);
        let mut rays = Vec::with_capacity(cases.len());
        for Case { probe, lanes, distance, .. } in cases.iter() {
            rays.push(AnyHit::new(self.lifted(probe), probe.normal, *distance, *lanes));
        }
        self.scene.ask(simd, self.skin, &mut rays, Stop::Drawn);
        keep_unblocked(cases, &rays);
    }

    /// The rule's "shows": keeps the lanes in which the ray out along the normal meets nothing; or
    /// in which it starts clear, and one of six rays at 45 degrees round it meets nothing. The
    /// cases must have been through [`keep_uncovered`](Self::keep_uncovered).
    #[simd]
    pub fn keep_showing<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>) {
        // Close the lanes whose ray straight out is blocked, and set them aside as shaded.
        let mut rays = self.rays_out(simd, cases, f32::MAX);
        let mut shaded = Vec::new();
        self.ask_all(simd, &mut rays);
        for (index, ray) in rays.iter().enumerate() {
            let lanes = ray.hit.to_bitmask();
            if lanes != 0 {
                shaded.push(Case { id: index, lanes, ..cases[index] });
                cases[index].lanes &= !lanes;
            }
        }

        // A shaded place with any surface close in front is hidden from every side. The worn ones
        // have been asked already.
        let mut near = self.rays_out(simd, &shaded, CLEAR * self.scale);
        for (id, _) in self.scene.surfaces.iter() {
            if id.piece().is_none_or(|piece| !self.worn.contains(&piece)) {
                self.scene.ask(simd, id, &mut near, self.hides);
            }
        }
        keep_unblocked(&mut shaded, &near);

        // Open again the lanes in which a slanting ray gets out.
        for (case, rays) in shaded.iter().zip(self.cast_aslant(simd, &shaded).chunks(SIXTHS.len()))
        {
            for ray in rays {
                cases[case.id].lanes |= case.lanes & !ray.hit.to_bitmask();
            }
        }
        prune(cases);
    }

    /// The rule's "hole": keeps the lanes in which a masked point shows, and no worn face just
    /// behind or ahead of it fills the gap. The rule must take only wholly opaque faces to hide.
    #[simd]
    pub fn keep_holes<S: Simd>(&self, simd: S, cases: &mut Vec<Case<S>>) {
        // Most are settled by cloth close in front, and that is the shortest ray.
        self.keep_uncovered(simd, cases);
        let mut rays = Vec::with_capacity(cases.len());
        for Case { probe, lanes, .. } in cases.iter() {
            let start = probe.position + probe.normal * (FLUSH * self.scale);
            rays.push(AnyHit::new(start, -probe.normal, self.length(simd, BEHIND + FLUSH), *lanes));
        }
        self.ask_worn(simd, &mut rays, self.hides);
        keep_unblocked(cases, &rays);
        self.keep_showing(simd, cases);
    }

    /// A ray out along the normal from each case, `reach` metres long.
    #[inline(always)]
    fn rays_out<S: Simd>(&self, simd: S, cases: &[Case<S>], reach: f32) -> Vec<AnyHit<S>> {
        let mut rays = Vec::with_capacity(cases.len());
        let reach = Floats::splat(simd, reach);
        for Case { probe, lanes, .. } in cases {
            rays.push(AnyHit::new(self.lifted(probe), probe.normal, reach, *lanes));
        }
        rays
    }

    /// Casts a ray at everything from each case toward each of [`SIXTHS`]. The six start in the
    /// same boxes, so they cost less together than in turn.
    #[simd]
    fn cast_aslant<S: Simd>(&self, simd: S, cases: &[Case<S>]) -> Vec<AnyHit<S>> {
        let mut rays = Vec::with_capacity(cases.len() * SIXTHS.len());
        let x = Vectors::splat(simd, Vec3::X);
        let y = Vectors::splat(simd, Vec3::Y);
        for Case { probe, lanes, .. } in cases {
            let normal = probe.normal;
            let reach = Floats::splat(simd, f32::MAX);
            let is_upright = normal.y.abs().simd_ge(NEARLY_VERTICAL);
            let first = normal.cross(Vectors::select(is_upright, x, y)).normalized();
            for (cosine, sine) in SIXTHS {
                let direction =
                    (normal + first * cosine + normal.cross(first) * sine) * FRAC_1_SQRT_2;
                rays.push(AnyHit::new(self.lifted(probe), direction, reach, *lanes));
            }
        }
        self.ask_all(simd, &mut rays);
        rays
    }

    /// The worn face nearest to each case, which is no further than the face behind.
    #[simd]
    pub fn nearest<S: Simd>(&self, simd: S, cases: &[Case<S>]) -> Vec<Nearest<S>> {
        let mut queries = Vec::with_capacity(cases.len());
        for &Case { probe, lanes, distance, face, .. } in cases {
            let squared = Bools::from_bitmask(simd, lanes)
                .select(distance * distance, Floats::splat(simd, -1.0));
            queries.push(Nearest { point: probe.position, squared, face });
        }
        self.ask_worn(simd, &mut queries, Stop::Drawn);
        queries
    }
}

/// Closes the lanes in which each case's ray hit something.
#[inline(always)]
fn keep_unblocked<S: Simd>(cases: &mut Vec<Case<S>>, rays: &[AnyHit<S>]) {
    for (case, ray) in cases.iter_mut().zip(rays) {
        case.lanes &= !ray.hit.to_bitmask();
    }
    prune(cases);
}

/// Keeps only the lanes in which each case's ray hit a face, and notes the face and its distance.
#[inline(always)]
fn keep_hits<S: Simd>(cases: &mut Vec<Case<S>>, rays: &[FirstHit<S>]) {
    for (case, ray) in cases.iter_mut().zip(rays) {
        case.lanes = ray.hit.to_bitmask();
        case.face = ray.face;
        case.distance = ray.reach;
    }
    prune(cases);
}
