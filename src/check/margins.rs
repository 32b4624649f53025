//! How near each part of a piece is to one of its openings. Skin over the last strip of a hem or a
//! hairline looks like an edge that has slid a little, and not like a hole.

use glam::Vec3;

use super::Checker;
use super::sight::{Ray, Sight};
use crate::geometry::{Bounds, PointGrid, Triangle, border_edges, corners};
use crate::outfit::{MM, Stop, SurfaceId};

/// A hem may ride up by this much, about a finger's width, before anyone notices.
const HEM_WIDTH: f32 = 25.0 * MM;
/// The mouth of an opening that stands off the limb is this deep: about a cuff.
const CUFF_WIDTH: f32 = 60.0 * MM;
/// A hairline has no place where it must be, and a nape that stretches in a nod moves it this far.
const HAIRLINE_WIDTH: f32 = 70.0 * MM;

/// Bare skin that is less than this across is no opening, but skin that lies flush with the cloth.
const MIN_OPENING: f32 = 60.0 * MM;

/// Where on a piece something came through. What is further in sorts later.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Margin {
    /// The edge of a piece that grows out of the body, and has no place where it must be.
    Root,
    /// The last strip before an opening.
    Hem,
    /// The mouth of an opening that stands off the limb.
    Cuff,
    #[default]
    Inner,
}

/// One piece's openings.
pub(super) struct Margins {
    /// How far each of the piece's points is from an opening, in metres, or twice the widest margin if it is further.
    insets: Vec<f32>,
    /// For each point, whether the piece goes on inward past the hem there, and past the cuff. A strap
    /// does not: it is all edge, and none of it can be spared.
    has_room: Vec<[bool; 2]>,
    /// The width of the hem and of the cuff, in metres.
    widths: [f32; 2],
}

impl Checker {
    /// Whether a piece's edge is meant to be sunk in the body: hair's is, and so is that of a helmet or a
    /// cape which the body's own artist set on one of its bones.
    pub(super) fn is_seated(&self, index: usize) -> bool {
        let piece = &self.outfit.pieces()[index];
        let rides = piece.model().meshes.iter().all(|mesh| !mesh.is_skinned);
        let path = &piece.model().path;
        piece.is_hair() || rides && path.is_some() && *path == self.outfit.body().model().path
    }

    /// Where on a piece the middle of three of its points is. `is_loose` says whether the piece stands
    /// off the skin that came through there.
    pub(super) fn margin_at(&self, piece: usize, points: Triangle, is_loose: bool) -> Margin {
        if !self.options.parts.area {
            return Margin::Inner;
        }
        let margins = self.margins[piece].get_or_init(|| self.find_margins(piece));
        // A face with one corner at a root grows from there, however large it is.
        let [a, b, c] = corners(&margins.insets, points);
        let is_at_root = self.is_seated(piece) && a.min(b).min(c) == 0.0;
        let inset = if is_at_root { 0.0 } else { (a + b + c) / 3.0 };
        let is_within = |band: usize| {
            inset <= margins.widths[band]
                && corners(&margins.has_room, points).iter().any(|room| room[band])
        };
        if is_within(0) {
            if self.is_seated(piece) { Margin::Root } else { Margin::Hem }
        } else if is_loose && is_within(1) {
            Margin::Cuff
        } else {
            Margin::Inner
        }
    }

    /// This runs inside a lock that other threads of the pool wait on, so it starts no parallel work.
    fn find_margins(&self, index: usize) -> Margins {
        let piece = &self.outfit.pieces()[index];
        let cloth = piece.surface();
        let scale = self.outfit.body().scale();
        let is_seated = self.is_seated(index);
        let widths = if is_seated { [HAIRLINE_WIDTH; 2] } else { [HEM_WIDTH, CUFF_WIDTH] };
        let widths = widths.map(|width| width * scale);
        let reach = widths[1];

        // An opening is where the skin comes out from under all that is worn, and any open border of
        // the cloth near there. Other borders are seams and pockets.
        let mut openings = PointGrid::new(reach, &self.edge_of_bare_skin(index));
        if !piece.is_hair() {
            let border = border_edges(cloth.triangles()).into_iter().map(|[from, _]| from as usize);
            let near_bare: Vec<Vec3> = border
                .map(|point| cloth.points()[point])
                .filter(|&at| openings.nearest(at).is_some())
                .collect();
            for at in near_bare {
                openings.push(at);
            }
        }
        // What the body's own artist buried in it is the piece's root.
        if is_seated && !piece.is_hair() {
            let skin = self.outfit.body().surface();
            for &at in cloth.points() {
                let nearest = skin.bvh().closest(at, f32::INFINITY);
                if nearest.is_some_and(|hit| skin.normal_at(&hit).dot(at - hit.position) < 0.0) {
                    openings.push(at);
                }
            }
        }
        let inset_of = |&at: &Vec3| {
            let mut inset = 2.0 * reach;
            openings.for_each_near(at, |_, distance| inset = inset.min(distance));
            inset
        };
        let insets: Vec<f32> = cloth.points().iter().map(inset_of).collect();

        let [past_hem, past_cuff] = widths.map(|width| {
            let inner = cloth.points().iter().zip(&insets).filter(|&(_, &inset)| inset > width);
            // One point in each small cube says as much as all of a dense mesh's.
            let mut cubes = rustc_hash::FxHashSet::default();
            let sparse = inner
                .map(|(&at, _)| at)
                .filter(|&at| cubes.insert((at * 2.0 / width).floor().as_ivec3()));
            PointGrid::new(2.0 * width, &Vec::from_iter(sparse))
        });
        let room_at = |(&at, &inset): (&Vec3, &f32)| {
            [&past_hem, &past_cuff]
                .map(|inner| is_seated || inset > reach || inner.nearest(at).is_some())
        };
        let has_room = cloth.points().iter().zip(&insets).map(room_at).collect();
        Margins { insets, has_room, widths }
    }

    /// The middle of each edge of the skin that leads from a piece to skin which is under nothing and
    /// in plain view. Skin in a crease is under nothing either, but there is no opening there.
    fn edge_of_bare_skin(&self, piece: usize) -> Vec<Vec3> {
        let skin = self.outfit.surface(SurfaceId::Skin);
        let at_rest = &self.subjects[0].points;
        let sight = Sight::at_rest(&self.outfit);
        let mut middles = Vec::new();
        let mut bare_stretches = skin.graph().islands(|point| !at_rest[point].is_under);
        bare_stretches.retain(|points| {
            let size = Bounds::of(points.iter().map(|&point| skin.points()[point])).size();
            size.length() > MIN_OPENING * self.outfit.body().scale()
        });
        for bare in bare_stretches.into_iter().flatten() {
            let is_under_piece =
                |&point: &usize| at_rest[point].is_under && at_rest[point].piece == Some(piece);
            let mut covered = skin.graph().around(bare).filter(is_under_piece).peekable();
            let direction = skin.normals()[bare];
            let ray = Ray { origin: skin.points()[bare] + direction * sight.lift(), direction };
            if covered.peek().is_some() && !sight.is_blocked(ray, f32::INFINITY, Stop::Opaque) {
                middles.extend(
                    covered.map(|point| skin.points()[point].midpoint(skin.points()[bare])),
                );
            }
        }
        middles
    }
}
