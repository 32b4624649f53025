//! What the rule decides once, at rest: which points are under, and what covers each.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::rule::{BEHIND, CLEAR, Case, Probe, RayRule, UNDER};
use super::scene::{Face, SKIN, Scene, surface};
use super::subject::{Hint, PointAtRest, Sample, Subject, sample_barycentrics};
use super::{Parts, Site};
use crate::geometry::lanes::{LANES, StoredVectors, set_bits};
use crate::geometry::{area_normal, blend, corners};
use crate::outfit::{Drawn, MaskPoint, Outfit};

/// The outfit at rest, in every lane. The lanes then hold eight places rather than eight poses.
pub(super) struct Rest<'a> {
    pub level: Level,
    pub outfit: &'a Outfit,
    pub scene: &'a Scene,
}

/// What the rule's rays meet from one place at rest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seen {
    /// How far behind it a worn face is, if one is.
    pub behind: Option<f32>,
    /// It shows, with nothing behind. Only worked out when asked for.
    pub is_bare: bool,
    /// The first worn face in front of it, before any skin, and how far off that is.
    pub ahead: Option<(Face, f32)>,
    /// The skin that its ray back meets. Only worked out when asked for.
    pub opposite: Option<Face>,
}

impl Seen {
    /// The face in front, if it is near enough to hide the place from every side.
    fn cover(&self, scale: f32) -> Option<Face> {
        self.ahead.filter(|ahead| ahead.1 <= CLEAR * scale).map(|ahead| ahead.0)
    }

    /// How far the worn face that covers the place stands over it; negative if it is behind.
    pub fn height(&self, scale: f32) -> Option<f32> {
        let ahead = self.ahead.map(|ahead| ahead.1).filter(|&far| far <= BEHIND * scale);
        ahead.or(self.behind.map(|behind| -behind))
    }
}

/// Which rays to cast.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rays {
    Ahead,
    AheadAndBehind,
    WhetherBare,
    Opposite,
}

impl Rest<'_> {
    /// Asks the rule at some places, each a position and a normal, of the surface `skin`.
    pub fn look(
        &self,
        skin: usize,
        worn: &[usize],
        places: &[(Vec3, Vec3)],
        rays: Rays,
    ) -> Vec<Seen> {
        /// Small enough that a few thousand places still share out between threads.
        const BLOCK: usize = 64 * LANES;
        let rule = RayRule { scene: self.scene, skin, worn, scale: self.outfit.body().scale() };
        let mut seen = vec![Seen::default(); places.len()];
        seen.par_chunks_mut(BLOCK).zip(places.par_chunks(BLOCK)).for_each(|(seen, places)| {
            dispatch!(self.level, simd => self.look_from(simd, rule, places, rays, seen));
        });
        seen
    }

    #[inline(always)]
    fn look_from<S: Simd>(
        &self,
        simd: S,
        rule: RayRule,
        places: &[(Vec3, Vec3)],
        rays: Rays,
        seen: &mut [Seen],
    ) {
        let mut cases = Vec::new();
        for (chunk, places) in places.chunks(LANES).enumerate() {
            let [mut positions, mut normals] = [StoredVectors::default(); 2];
            for (lane, &(position, normal)) in places.iter().enumerate() {
                positions.set_lane(lane, position);
                normals.set_lane(lane, normal);
            }
            let probe = Probe { position: positions.load(simd), normal: normals.load(simd) };
            cases.push(Case::new(simd, chunk * LANES, probe, (1 << places.len()) - 1));
        }
        let mut note = |cases: &[Case<S>], write: &dyn Fn(&mut Seen, u32, f32)| {
            for case in cases {
                for lane in set_bits(case.lanes) {
                    write(&mut seen[case.id + lane], case.face[lane], case.distance[lane]);
                }
            }
        };
        if rays == Rays::WhetherBare {
            rule.keep_uncovered(simd, &mut cases);
            rule.keep_showing(simd, &mut cases);
            return note(&cases, &|seen, _, _| seen.is_bare = true);
        }
        if rays == Rays::Opposite {
            rule.keep_with_skin_opposite(simd, &mut cases);
            return note(&cases, &|seen, face, _| {
                seen.opposite = Some(self.scene.face(self.outfit, face))
            });
        }
        if rays == Rays::AheadAndBehind {
            let mut cases = cases.clone();
            rule.keep_with_worn_behind(simd, &mut cases);
            rule.keep_in_nearer_half(simd, &mut cases, 0.0);
            note(&cases, &|seen, _, distance| seen.behind = Some(distance));
        }
        rule.keep_with_face_ahead(simd, &mut cases, UNDER);
        note(&cases, &|seen, face, distance| {
            seen.ahead = Some((self.scene.face(self.outfit, face), distance))
        });
    }

    /// Each point of a surface, with its outward normal.
    pub fn places(&self, index: usize, is_inside_out: bool) -> Vec<(Vec3, Vec3)> {
        let own = surface(self.outfit, index);
        let sign = if is_inside_out { -1.0 } else { 1.0 };
        own.points().iter().zip(own.normals()).map(|(&at, &normal)| (at, normal * sign)).collect()
    }

    /// Sets a surface up for the skin's role, under the surfaces `worn`.
    pub fn subject(&self, index: usize, worn: Vec<usize>, parts: Parts) -> Subject {
        let is_inside_out = self.is_inside_out(index);
        let places = self.places(index, is_inside_out);
        let seen = self.look(index, &worn, &places, Rays::AheadAndBehind);
        let is_rim = self.rims(index, &worn, &places, &seen);
        let is_under = |point: usize| {
            seen[point].behind.is_some() && !is_rim[point] || seen[point].ahead.is_some()
        };
        let is_cast_from =
            |point| if index == SKIN { parts.skin } else { parts.layers && is_under(point) };
        let at_rest =
            |(point, hint)| PointAtRest { is_under: is_under(point), hint, hidden_by: None };
        let hints = self.hints(index, &places, &seen, is_cast_from);
        let points = hints.into_iter().enumerate().map(at_rest).collect();
        let mut subject =
            Subject { surface: index, worn, is_inside_out, points, samples: Vec::new() };
        let masked = self.note_hidden(&mut subject);
        if index == SKIN && parts.area {
            subject.samples = self.samples(&subject, masked);
        }
        subject
    }

    /// Each place's cover, and the skin opposite if a ray back `is_cast_from` it.
    fn hints(
        &self,
        skin: usize,
        places: &[(Vec3, Vec3)],
        seen: &[Seen],
        is_cast_from: impl Fn(usize) -> bool,
    ) -> Vec<Hint> {
        let hint =
            |seen: &Seen| Hint { cover: seen.cover(self.outfit.body().scale()), opposite: None };
        let mut hints: Vec<Hint> = seen.iter().map(hint).collect();
        let cast: Vec<usize> = (0..hints.len()).filter(|&place| is_cast_from(place)).collect();
        let asked: Vec<(Vec3, Vec3)> = cast.iter().map(|&place| places[place]).collect();
        for (place, seen) in cast.into_iter().zip(self.look(skin, &[], &asked, Rays::Opposite)) {
            hints[place].opposite = seen.opposite.map(|face| face.corners);
        }
        hints
    }

    /// A point with a face behind it that shares a triangle with a bare point is a rim tucked into
    /// the skin, as every good hairstyle has at the ears.
    fn rims(
        &self,
        skin: usize,
        worn: &[usize],
        places: &[(Vec3, Vec3)],
        seen: &[Seen],
    ) -> Vec<bool> {
        let graph = surface(self.outfit, skin).graph();
        let is_behind = |point: usize| seen[point].behind.is_some();
        let candidates: Vec<usize> = (0..seen.len())
            .filter(|&point| !is_behind(point) && graph.around(point).any(is_behind))
            .collect();
        let asked: Vec<(Vec3, Vec3)> = candidates.iter().map(|&point| places[point]).collect();
        let mut is_rim = vec![false; seen.len()];
        for (point, seen) in
            candidates.into_iter().zip(self.look(skin, worn, &asked, Rays::WhetherBare))
        {
            if seen.is_bare {
                graph.around(point).for_each(|near| is_rim[near] = true);
            }
        }
        is_rim
    }

    /// Whether most of a piece faces the skin nearest to it.
    fn is_inside_out(&self, index: usize) -> bool {
        /// Enough triangles to tell, however many it has.
        const POLLED: usize = 256;
        if index == SKIN {
            return false;
        }
        let own = surface(self.outfit, index);
        let skin = self.outfit.body().surface();
        let facing = |&triangle| {
            let face = corners(own.points(), triangle);
            let nearest = skin.bvh().closest(face[0], f32::INFINITY)?;
            Some((area_normal(face).dot(skin.normal_at(&nearest)), area_normal(face).length()))
        };
        let polled = own.triangles().iter().step_by(own.triangles().len() / POLLED + 1);
        let (outward, all) =
            polled.filter_map(facing).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        // A double wall faces both ways about equally, and must not be turned by a narrow vote.
        outward < -0.5 * all
    }

    /// Marks the points that are in no drawn triangle, and returns which points are masked.
    fn note_hidden(&self, subject: &mut Subject) -> &[bool] {
        let outfit = self.outfit;
        let masks: Vec<usize> = (0..outfit.pieces().len())
            .filter(|&piece| piece + 1 != subject.surface && outfit.mask_of(piece).is_some())
            .collect();
        let Some(&first) = masks.first() else { return &[] };
        let drawn: &Drawn =
            subject.surface.checked_sub(1).map_or(outfit.drawn_body(), |i| outfit.drawn_piece(i));
        let own = surface(outfit, subject.surface);
        let covers = |piece: usize| -> rustc_hash::FxHashSet<MaskPoint> {
            outfit.mask_of(piece).iter().flat_map(|mask| &mask.covers).copied().collect()
        };
        let covered: Vec<_> = masks.iter().map(|&piece| (piece, covers(piece))).collect();
        for (point, is_hidden) in own.graph().shrunk(&drawn.masked).into_iter().enumerate() {
            if is_hidden {
                let name = MaskPoint::at(own.points()[point]);
                let owner = covered.iter().find(|(_, covers)| covers.contains(&name));
                subject.points[point].hidden_by = Some(owner.map_or(first, |owner| owner.0));
            }
        }
        &drawn.masked
    }

    fn samples(&self, subject: &Subject, masked: &[bool]) -> Vec<Sample> {
        let skin = self.outfit.body().surface();
        let scale = self.outfit.body().scale();
        let mut samples = Vec::new();
        let mut places = Vec::new();
        for (&triangle, face) in skin.triangles().iter().zip(0..) {
            if !corners(&subject.points, triangle).iter().all(|point| point.is_under) {
                continue;
            }
            let area = area_normal(corners(skin.points(), triangle)).length() / 2.0;
            let all = || sample_barycentrics(area / (scale * scale));
            let fraction = 1.0 / all().count() as f32;
            let is_drawn = masked.is_empty() || corners(masked, triangle).contains(&false);
            for (barycentric, index) in all().zip(0..) {
                let site = Site::Sample { face, index };
                let corners = triangle;
                samples.push(Sample {
                    site,
                    corners,
                    barycentric,
                    fraction,
                    hint: Hint::default(),
                    is_drawn,
                });
                let normal = blend(skin.normals(), triangle, barycentric).normalize_or_zero();
                places.push((blend(skin.points(), triangle, barycentric), normal));
            }
        }
        let seen = self.look(SKIN, &subject.worn, &places, Rays::Ahead);
        for (sample, hint) in samples.iter_mut().zip(self.hints(SKIN, &places, &seen, |_| true)) {
            sample.hint = hint;
        }
        samples
    }
}
