//! What the rule decides once, at rest: which points are under, and what covers each.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::rule::{BEHIND, CLEAR, Case, Probe, RayRule, UNDER};
use super::scene::{Face, Scene};
use super::sides::Sides;
use super::subject::{
    Hint, PointAtRest, SAMPLE_AREA, Sample, Subject, ridge_barycentrics, sample_barycentrics,
};
use super::{Parts, Site};
use crate::geometry::lanes::{LANES, StoredVectors, set_bits};
use crate::geometry::{PointGrid, area_normal, blend, corners};
use crate::outfit::{Drawn, MM, MaskPoint, Outfit, Stop, Surface, SurfaceId};

/// Places are shared between threads this many at a time, which is few enough that a few thousand
/// still spread out.
const PLACES_PER_TASK: usize = 64 * LANES;
/// Enough of a piece's triangles to tell which way it faces, however many it has.
const POLLED_TRIANGLES: usize = 256;
/// A piece is inside out when the area that faces the skin exceeds the area that faces away by this
/// share of the whole. A double wall faces both ways about equally, and must not be turned by a
/// narrow vote.
const INSIDE_OUT_MAJORITY: f32 = 0.5;
/// A rim may be tucked into the skin for this far, about a cuff's depth. The one triangle that a rim is
/// otherwise allowed can, on a coarse body, hold a whole sunken waistband.
const MAX_RIM_WIDTH: f32 = 60.0 * MM;

/// The outfit at rest, in every lane. The lanes then hold eight places rather than eight poses.
pub(super) struct Rest<'a> {
    pub level: Level,
    pub outfit: &'a Outfit,
    pub scene: &'a Scene,
    pub sides: &'a Sides,
}

/// A place on a surface at rest.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub position: Vec3,
    /// The outward unit normal.
    pub normal: Vec3,
}

/// What the rule's rays meet from one place at rest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seen {
    /// The worn face behind the place, and its distance in metres.
    pub behind: Option<(Face, f32)>,
    /// Whether the place can be seen from outside. Only [`Rays::WhetherBare`] works this out.
    pub is_bare: bool,
    /// The first worn face in front of the place, before any skin, and its distance in metres.
    pub ahead: Option<(Face, f32)>,
    /// The skin that the place's ray back meets. Only [`Rays::Opposite`] works this out.
    pub opposite: Option<Face>,
}

impl Seen {
    /// The face in front, if it is opaque and near enough to hide the place from every side.
    fn cover(&self, outfit: &Outfit) -> Option<Face> {
        let (face, distance) = self.ahead?;
        (distance <= CLEAR * outfit.body().scale() && face.is_opaque(outfit)).then_some(face)
    }

    /// The worn face in front of the place or, with none, the one behind it.
    pub fn face(&self) -> Option<Face> {
        self.ahead.or(self.behind).map(|(face, _)| face)
    }

    /// How far the worn face that covers the place stands over it; negative if it is behind.
    pub fn height(&self, scale: f32) -> Option<f32> {
        let ahead = self.ahead.map(|(_, distance)| distance).filter(|&far| far <= BEHIND * scale);
        ahead.or(self.behind.map(|(_, behind)| -behind))
    }
}

/// Which rays to cast, and so which fields of [`Seen`] are filled in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rays {
    /// Find the worn face in front.
    Ahead,
    /// Find the worn faces in front and behind.
    AheadAndBehind,
    /// Find the worn face behind, even if the place's own surface comes first.
    BehindOwnWall,
    /// Find whether the place shows.
    WhetherBare,
    /// Find the skin on the far side of the limb.
    Opposite,
}

impl Rest<'_> {
    /// Casts `rays` from some places of the surface `skin`, with the pieces `worn` over it.
    pub fn look(&self, skin: SurfaceId, worn: &[usize], places: &[Place], rays: Rays) -> Vec<Seen> {
        let rule = RayRule {
            scene: self.scene,
            skin,
            worn,
            scale: self.outfit.body().scale(),
            hides: Stop::Opaque,
        };
        let mut seen = vec![Seen::default(); places.len()];
        seen.par_chunks_mut(PLACES_PER_TASK).zip(places.par_chunks(PLACES_PER_TASK)).for_each(
            |(seen, places)| {
                dispatch!(self.level, simd => self.look_from(simd, rule, places, rays, seen));
            },
        );
        seen
    }

    /// Does the work of [`look`](Self::look) for one task's places.
    #[inline(always)]
    fn look_from<S: Simd>(
        &self,
        simd: S,
        rule: RayRule,
        places: &[Place],
        rays: Rays,
        seen: &mut [Seen],
    ) {
        // Each case holds eight places, and its id is the index of the first.
        let mut cases = Vec::new();
        for (chunk, places) in places.chunks(LANES).enumerate() {
            let [mut positions, mut normals] = [StoredVectors::default(); 2];
            for (lane, &Place { position, normal }) in places.iter().enumerate() {
                positions.set_lane(lane, position);
                normals.set_lane(lane, normal);
            }
            let probe = Probe { position: positions.load(simd), normal: normals.load(simd) };
            cases.push(Case::new(simd, chunk * LANES, probe, (1 << places.len()) - 1));
        }

        // `note` writes something down for each place that is still open.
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
        let note_behind = |seen: &mut Seen, face: u32, distance: f32| {
            seen.behind = Some((self.scene.face(self.outfit, face), distance));
        };
        if rays == Rays::BehindOwnWall {
            rule.keep_with_worn_behind(simd, &mut cases);
            return note(&cases, &note_behind);
        }
        if rays == Rays::AheadAndBehind {
            let mut cases = cases.clone();
            rule.keep_with_worn_behind(simd, &mut cases);
            rule.keep_in_nearer_half(simd, &mut cases, 0.0);
            note(&cases, &note_behind);
        }
        rule.keep_with_face_ahead(simd, &mut cases, UNDER);
        note(&cases, &|seen, face, distance| {
            seen.ahead = Some((self.scene.face(self.outfit, face), distance))
        });
    }

    /// Each point of a surface, with its outward normal.
    pub fn places(&self, id: SurfaceId, is_inside_out: bool) -> Vec<Place> {
        let own = self.outfit.surface(id);
        let sign = if is_inside_out { -1.0 } else { 1.0 };
        own.points()
            .iter()
            .zip(own.normals())
            .map(|(&at, &normal)| Place { position: at, normal: normal * sign })
            .collect()
    }

    /// Sets a surface up for the skin's role, under the pieces `worn`.
    pub fn subject(&self, id: SurfaceId, worn: Vec<usize>, parts: Parts) -> Subject {
        let is_inside_out = self.is_inside_out(id);
        let places = self.places(id, is_inside_out);
        let mut seen = self.look(id, &worn, &places, Rays::AheadAndBehind);
        if id != SurfaceId::Skin && parts.layers {
            self.look_through_own_wall(id, &worn, &places, &mut seen);
            for (point, seen) in seen.iter_mut().enumerate() {
                self.drop_face_across_gap(id, point, seen);
            }
        }
        let is_rim = self.rims(id, &worn, &places, &seen);

        // A point is under if a piece is in front of it, or if it already pokes through one.
        let is_under = |point: usize| {
            seen[point].behind.is_some() && !is_rim[point] || seen[point].ahead.is_some()
        };
        let is_erased = erased_points(self.outfit.surface(id));
        let at_rest = |(point, hint): (usize, Hint)| PointAtRest {
            is_under: is_under(point),
            is_erased: is_erased.get(point) == Some(&true),
            piece: seen[point].face().map(Face::piece),
            is_proud: seen[point].ahead.is_none() && seen[point].behind.is_some(),
            hint,
            hidden_by: None,
        };
        let hints = self.hints(id, &places, &seen, parts.skin);
        let points = hints.into_iter().enumerate().map(at_rest).collect();
        let mut subject = Subject { surface: id, worn, is_inside_out, points, samples: Vec::new() };
        let masked = self.note_hidden(&mut subject);
        if parts.area && (id == SurfaceId::Skin || parts.layers) {
            subject.samples = self.samples(&subject, &places, masked);
        }
        subject
    }

    /// Adds to what a lower piece's places have `seen` the faces that its own inner wall keeps from
    /// them. A thick piece, such as a pair of goggles, can stand wholly outside a higher one.
    fn look_through_own_wall(
        &self,
        id: SurfaceId,
        worn: &[usize],
        places: &[Place],
        seen: &mut [Seen],
    ) {
        let open: Vec<usize> =
            (0..seen.len()).filter(|&point| seen[point].face().is_none()).collect();
        let asked: Vec<Place> = open.iter().map(|&point| places[point]).collect();
        for (point, found) in open.into_iter().zip(self.look(id, worn, &asked, Rays::BehindOwnWall))
        {
            let normal = places[point].normal;
            seen[point].behind = found
                .behind
                .filter(|&(face, _)| self.sides.is_outside(self.outfit, id, point, normal, face));
        }
    }

    /// Forgets the face that a place beside a point of a lower piece has `seen` ahead, if that face dresses
    /// another limb. A plate on the arm looks at the outside of a cuirass, and is not under it.
    fn drop_face_across_gap(&self, id: SurfaceId, point: usize, seen: &mut Seen) {
        let Some(lower) = id.piece() else { return };
        seen.ahead =
            seen.ahead.filter(|&(face, _)| self.sides.are_alike(self.outfit, lower, point, face));
    }

    /// Each place's hint: the face that covers it and, if it is skin that rays will be cast from, the
    /// skin opposite.
    fn hints(
        &self,
        id: SurfaceId,
        places: &[Place],
        seen: &[Seen],
        is_cast_from: bool,
    ) -> Vec<Hint> {
        let hint = |seen: &Seen| Hint { cover: seen.cover(self.outfit), opposite: None };
        let mut hints: Vec<Hint> = seen.iter().map(hint).collect();
        if id == SurfaceId::Skin && is_cast_from {
            for (hint, seen) in hints.iter_mut().zip(self.look(id, &[], places, Rays::Opposite)) {
                hint.opposite = seen.opposite.map(|face| face.corners);
            }
        }
        hints
    }

    /// For each point, whether it shares a triangle with a bare point. Such a point with a worn
    /// face behind it is no fault: the face is a rim tucked into the skin, as every good hairstyle
    /// has at the ears.
    fn rims(&self, skin: SurfaceId, worn: &[usize], places: &[Place], seen: &[Seen]) -> Vec<bool> {
        let graph = self.outfit.surface(skin).graph();
        let is_behind = |point: usize| seen[point].behind.is_some();
        let candidates: Vec<usize> = (0..seen.len())
            .filter(|&point| !is_behind(point) && graph.around(point).any(is_behind))
            .collect();
        let asked: Vec<Place> = candidates.iter().map(|&point| places[point]).collect();
        let mut is_rim = vec![false; seen.len()];
        for (point, seen) in
            candidates.into_iter().zip(self.look(skin, worn, &asked, Rays::WhetherBare))
        {
            if seen.is_bare {
                for near in graph.around(point) {
                    is_rim[near] = true;
                }
            }
        }
        is_rim
    }

    /// Whether most of a piece faces the skin nearest to it.
    fn is_inside_out(&self, id: SurfaceId) -> bool {
        if id == SurfaceId::Skin {
            return false;
        }
        let own = self.outfit.surface(id);
        let skin = self.outfit.body().surface();
        let mut outward_area = 0.0;
        let mut total_area = 0.0;
        for &triangle in
            own.triangles().iter().step_by(own.triangles().len() / POLLED_TRIANGLES + 1)
        {
            let face = corners(own.points(), triangle);
            if let Some(nearest) = skin.bvh().closest(face[0], f32::INFINITY) {
                outward_area += area_normal(face).dot(skin.normal_at(&nearest));
                total_area += area_normal(face).length();
            }
        }
        outward_area < -INSIDE_OUT_MAJORITY * total_area
    }

    /// Notes which piece hides each of the subject's points that is in no drawn triangle. Returns
    /// whether each point is masked, or an empty list if nothing wears a mask.
    fn note_hidden(&self, subject: &mut Subject) -> &[bool] {
        let outfit = self.outfit;
        let masks: Vec<usize> = (0..outfit.pieces().len())
            .filter(|&piece| {
                SurfaceId::Piece(piece) != subject.surface && outfit.mask_of(piece).is_some()
            })
            .collect();
        let Some(&first) = masks.first() else { return &[] };
        let drawn: &Drawn = match subject.surface {
            SurfaceId::Skin => outfit.drawn_body(),
            SurfaceId::Piece(piece) => outfit.drawn_piece(piece),
        };
        let own = outfit.surface(subject.surface);
        let covers = |piece: usize| -> rustc_hash::FxHashSet<MaskPoint> {
            outfit.mask_of(piece).iter().flat_map(|mask| &mask.covers).copied().collect()
        };
        let covered: Vec<_> = masks.iter().map(|&piece| (piece, covers(piece))).collect();
        let positions = outfit.body().mask_positions(own);
        for (point, is_hidden) in own.graph().shrunk(&drawn.masked).into_iter().enumerate() {
            if is_hidden {
                let name = MaskPoint::at(positions[point]);
                let owner = covered.iter().find(|(_, covers)| covers.contains(&name));
                subject.points[point].hidden_by = Some(owner.map_or(first, |&(piece, _)| piece));
            }
        }
        &drawn.masked
    }

    /// The area samples of every triangle of a subject whose corners are all under a piece. A lower piece
    /// can have faces wider than the strap or the lapel over them, so it also has each sample that is
    /// itself close under one. Coarse skin also has each sample that is through one, further in than a rim.
    fn samples(&self, subject: &Subject, at_points: &[Place], masked: &[bool]) -> Vec<Sample> {
        let skin = self.outfit.surface(subject.surface);
        let normals: Vec<Vec3> = at_points.iter().map(|place| place.normal).collect();
        let scale = self.outfit.body().scale();
        let is_all_under =
            |triangle| corners(&subject.points, triangle).iter().all(|point| point.is_under);
        let is_skin = subject.surface == SurfaceId::Skin;
        let is_coarse = |triangle| {
            let [a, b, c] = corners(skin.points(), triangle);
            a.distance(b).max(b.distance(c)).max(c.distance(a)) > MAX_RIM_WIDTH * scale
        };
        let mut samples = Vec::new();
        let mut places = Vec::new();
        for (&triangle, face) in skin.triangles().iter().zip(0..) {
            if is_skin && !is_all_under(triangle) && !is_coarse(triangle) {
                continue;
            }
            let area = area_normal(corners(skin.points(), triangle)).length() / 2.0;
            let all = || sample_barycentrics(area / (scale * scale) / SAMPLE_AREA);
            let fraction = 1.0 / all().count() as f32;
            let is_drawn = masked.is_empty() || corners(masked, triangle).contains(&false);
            let on_edges = ridge_barycentrics(skin.points(), triangle, scale)
                .map(|barycentric| (barycentric, 0.0));
            let inside = all().map(|barycentric| (barycentric, fraction));
            for ((barycentric, fraction), index) in inside.chain(on_edges).zip(0..) {
                if !skin.stops(face as usize, barycentric, Stop::Drawn) {
                    continue;
                }
                let site = Site::Sample { face, index };
                samples.push(Sample {
                    site,
                    corners: triangle,
                    barycentric,
                    fraction,
                    hint: Hint::default(),
                    is_drawn,
                });
                let normal = blend(&normals, triangle, barycentric).normalize_or_zero();
                places
                    .push(Place { position: blend(skin.points(), triangle, barycentric), normal });
            }
        }
        let rays = if is_skin { Rays::AheadAndBehind } else { Rays::Ahead };
        let mut seen = self.look(subject.surface, &subject.worn, &places, rays);
        for (sample, seen) in samples.iter().zip(&mut seen) {
            self.drop_face_across_gap(subject.surface, sample.nearest_point(), seen);
        }
        for (sample, hint) in
            samples.iter_mut().zip(self.hints(subject.surface, &places, &seen, true))
        {
            sample.hint = hint;
        }
        let is_judged_alone = if is_skin {
            self.sunk_past_rim(subject, &places, &seen)
        } else {
            seen.iter().map(|seen| seen.height(scale).is_some()).collect()
        };
        samples
            .into_iter()
            .zip(is_judged_alone)
            .filter(|(sample, is_judged_alone)| *is_judged_alone || is_all_under(sample.corners))
            .map(|(sample, _)| sample)
            .collect()
    }

    /// For each of some places on the skin, whether a piece is sunk beneath it, too far from bare skin to
    /// be a tucked rim.
    fn sunk_past_rim(&self, skin: &Subject, places: &[Place], seen: &[Seen]) -> Vec<bool> {
        let points = self.outfit.surface(skin.surface).points().iter().zip(&skin.points);
        let bare_points = points.filter(|(_, point)| point.piece.is_none()).map(|(&at, _)| at);
        let bare_places = places
            .iter()
            .zip(seen)
            .filter(|(_, seen)| seen.face().is_none())
            .map(|(place, _)| place.position);
        let bare = Vec::from_iter(bare_points.chain(bare_places));
        let near_bare = PointGrid::new(MAX_RIM_WIDTH * self.outfit.body().scale(), &bare);
        let is_sunk = |(place, seen): (&Place, &Seen)| {
            let is_through = seen.ahead.is_none() && seen.behind.is_some();
            is_through && near_bare.nearest(place.position).is_none()
        };
        places.iter().zip(seen).map(is_sunk).collect()
    }
}

/// For each point of a surface, whether no triangle draws it; empty if the surface is opaque.
fn erased_points(surface: &Surface) -> Vec<bool> {
    /// A corner is looked at from this far inside its triangle, clear of the next island of an atlas.
    const INSET: f32 = 0.05;
    let Some(opacity) = &surface.opacity else { return Vec::new() };
    let mut is_erased = vec![true; surface.point_count()];
    for (face, triangle) in surface.triangles().iter().enumerate() {
        for (&point, corner) in triangle.iter().zip(Vec3::AXES) {
            let place = corner.lerp(Vec3::splat(1.0 / 3.0), INSET);
            is_erased[point as usize] &= !opacity.stops(face, place, Stop::Drawn);
        }
    }
    is_erased
}
