//! Spoilt cloth: edges that a pose stretches or folds by more than it does the skin beneath them.

use std::f32::consts::{FRAC_PI_4, PI};
use std::sync::OnceLock;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;
use smallvec::SmallVec;

use super::margins::Margin;
use super::scene::Scene;
use super::{CM2_PER_M2, Checker, Finding, Kind, Site};
use crate::geometry::lanes::{Floats, StoredVectors, Vectors, set_bits};
use crate::geometry::{Hinge, Hit, area_normal, corners};
use crate::outfit::{MM, Outfit, Piece, Surface, SurfaceId};
use crate::rig::Pose;

/// An edge is stretched at this many times the length that the skin's own stretch would give it.
/// Textures and patterns smear from about there.
const MAX_STRETCH: f32 = 1.5;
/// An edge may also be this much longer, so that a tiny one is not stretched by a trifle.
const STRETCH_SLACK: f32 = 2.0 * MM;
/// An edge is creased once its triangles meet this many radians more sharply than at rest, beyond the
/// most that the skin beneath folds.
const MAX_FOLD: f32 = FRAC_PI_4;

/// The edges that poses can change, of each piece.
#[derive(Default)]
pub(super) struct StrainRule {
    pieces: Vec<PieceEdges>,
    /// The edges of the skin at each of its points.
    skin_edges: Vec<SmallVec<[u32; 8]>>,
    skin_at_rest: Vec<Edge>,
}

#[derive(Default)]
struct PieceEdges {
    edges: Vec<Edge>,
    /// For each of the piece's points, the skin nearest to it at rest.
    beneath: Vec<OnceLock<Option<Hit>>>,
}

/// An edge, and how it is at rest.
#[derive(Clone, Copy)]
struct Edge {
    hinge: Hinge,
    length: f32,
    /// The angle between its triangles' normals, in radians; none if it has only one triangle.
    fold: Option<f32>,
    /// The cosine of the least fold at which it could be creased.
    creased_cosine: f32,
}

/// An edge in each of eight poses.
struct PosedEdge<S: Simd> {
    length: Floats<S>,
    fold_cosine: Floats<S>,
    /// The sum of its triangles' normals, each as long as twice that triangle's area.
    normal: Vectors<S>,
    /// A third of the area of its triangles, which is its share of them.
    area: Floats<S>,
}

/// A place on the skin in each of eight poses.
struct PosedPlace<S: Simd> {
    position: Vectors<S>,
    /// The unit normal of its triangle.
    normal: Vectors<S>,
}

impl<S: Simd> PosedPlace<S> {
    #[inline(always)]
    fn new(simd: S, skin: &Surface, points: &[StoredVectors], hit: &Hit) -> Self {
        let [a, b, c] = skin.triangles()[hit.face];
        let a = points[a as usize].load(simd);
        let to_b = points[b as usize].load(simd) - a;
        let to_c = points[c as usize].load(simd) - a;
        Self {
            position: a + to_b * hit.barycentric.y + to_c * hit.barycentric.z,
            normal: to_b.cross(to_c).normalized(),
        }
    }
}

/// How far past what is allowed an edge is, in each of eight poses. Each is 0 when it does no more than
/// the skin, and 1 at the limit.
struct Excess<S: Simd> {
    stretch: Floats<S>,
    crease: Floats<S>,
    /// How much too long it is, in metres.
    length: Floats<S>,
}

impl Edge {
    fn new(points: &[Vec3], hinge: Hinge) -> Self {
        let [from, to] = hinge.ends.map(|point| points[point as usize]);
        let [one, other] = hinge.wings.map(|point| points[point as usize] - from);
        let fold = (to - from).cross(one).angle_between(other.cross(to - from));
        let fold = Some(fold).filter(|fold| hinge.wings[0] != hinge.wings[1] && fold.is_finite());
        let creased = fold.map(|fold| fold + MAX_FOLD).filter(|&creased| creased < PI);
        Self {
            hinge,
            length: from.distance(to),
            fold,
            creased_cosine: creased.map_or(f32::MIN, f32::cos),
        }
    }

    #[inline(always)]
    fn posed<S: Simd>(&self, simd: S, points: &[StoredVectors]) -> PosedEdge<S> {
        let Hinge { ends, wings } = self.hinge;
        let from = points[ends[0] as usize].load(simd);
        let along = points[ends[1] as usize].load(simd) - from;
        let one = along.cross(points[wings[0] as usize].load(simd) - from);
        let other = (points[wings[1] as usize].load(simd) - from).cross(along);
        let one_size = one.dot(one).sqrt();
        let other_size = other.dot(other).sqrt();
        PosedEdge {
            length: along.dot(along).sqrt(),
            fold_cosine: one.dot(other) / (one_size * other_size).max(f32::MIN_POSITIVE),
            normal: if self.fold.is_some() { one + other } else { one },
            area: (one_size + other_size) * (1.0 / 6.0),
        }
    }
}

/// The angle whose cosine this is, to 0.0001 radians (Abramowitz and Stegun, 4.4.45).
#[inline(always)]
fn angle_of<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    let size = cosine.abs().min(1.0);
    let acute = (-size + 1.0).sqrt()
        * (((size * -0.018_729_3 + 0.074_261) * size - 0.212_114_4) * size + 1.570_728_8);
    cosine.simd_lt(0.0).select(-acute + PI, acute)
}

/// The edges of a piece that a pose can change. Hair is cards and strands, which are not cloth.
fn changing_edges(piece: &Piece) -> Vec<Edge> {
    let cloth = piece.surface();
    let weights = &cloth.skin.weights;
    let is_reshaped = !cloth.morphs.is_empty() || cloth.billow.is_some();
    let can_change = |hinge: &&Hinge| {
        let first = &weights[hinge.ends[0] as usize];
        let others = [hinge.ends[1], hinge.wings[0], hinge.wings[1]];
        is_reshaped
            || first.iter().len() > 1
            || others.iter().any(|&point| weights[point as usize] != *first)
    };
    let hinges = if piece.is_hair() { &[] } else { cloth.hinges() };
    hinges.iter().filter(can_change).map(|&hinge| Edge::new(cloth.points(), hinge)).collect()
}

impl StrainRule {
    pub fn new(outfit: &Outfit) -> Self {
        let skin = outfit.body().surface();
        let mut skin_edges = vec![SmallVec::new(); skin.point_count()];
        for (hinge, index) in skin.hinges().iter().zip(0..) {
            for point in hinge.ends {
                skin_edges[point as usize].push(index);
            }
        }
        let edges_of = |piece: &Piece| PieceEdges {
            edges: changing_edges(piece),
            beneath: vec![OnceLock::new(); piece.surface().point_count()],
        };
        Self {
            pieces: outfit.pieces().iter().map(edges_of).collect(),
            skin_edges,
            skin_at_rest: skin
                .hinges()
                .iter()
                .map(|&hinge| Edge::new(skin.points(), hinge))
                .collect(),
        }
    }

    /// Appends the spoilt edges in each of a scene's poses to the list for that pose.
    #[simd]
    pub fn add_findings<S: Simd>(
        &self,
        simd: S,
        checker: &Checker,
        scene: &Scene,
        found: &mut [Vec<Finding>],
    ) {
        let in_use: u64 = (1 << found.len()) - 1;
        let slack = STRETCH_SLACK * checker.outfit.body().scale();
        for (piece, own) in
            self.pieces.iter().enumerate().filter(|&(piece, _)| checker.scope.includes(piece))
        {
            let points = &scene.surfaces[SurfaceId::Piece(piece)].points;
            for edge in &own.edges {
                // Nearly every edge is within the limits even if the skin does nothing.
                let posed = edge.posed(simd, points);
                let is_long = posed.length.simd_gt(MAX_STRETCH * edge.length + slack);
                if (is_long | posed.fold_cosine.simd_lt(edge.creased_cosine)).to_bitmask() & in_use
                    == 0
                {
                    continue;
                }
                let excess = self.excess(simd, &checker.outfit, scene, piece, edge, &posed);
                for (kind, share) in
                    [(Kind::Stretch, excess.stretch), (Kind::Crease, excess.crease)]
                {
                    for lane in set_bits(share.simd_gt(1.0).to_bitmask() & in_use) {
                        let [from, to] = edge.hinge.ends;
                        found[lane].push(Finding {
                            kind,
                            piece,
                            lower: Some(piece),
                            point: from as usize,
                            position: points[from as usize]
                                .lane(lane)
                                .midpoint(points[to as usize].lane(lane)),
                            normal: posed.normal.lane(lane).normalize_or(Vec3::Y),
                            depth_mm: if kind == Kind::Stretch {
                                excess.length[lane] / MM
                            } else {
                                0.0
                            },
                            area_cm2: posed.area[lane] * CM2_PER_M2,
                            is_drawn: true,
                            site: Site::EdgeTo(to),
                            face: 0,
                            nearest_face: None,
                            behind: 0.0,
                            margin: Margin::Inner,
                        });
                    }
                }
            }
        }
    }

    /// Measures an edge of a piece against the skin beneath it: the edges at the corners of the nearest
    /// triangle, and the two sides of any gap that the cloth spans, such as an armpit.
    #[inline(always)]
    fn excess<S: Simd>(
        &self,
        simd: S,
        outfit: &Outfit,
        scene: &Scene,
        piece: usize,
        edge: &Edge,
        posed: &PosedEdge<S>,
    ) -> Excess<S> {
        let skin = outfit.body().surface();
        let skin_points = &scene.surfaces[SurfaceId::Skin].points;
        let beneath = |point: u32| {
            let at = outfit.pieces()[piece].surface().points()[point as usize];
            *self.pieces[piece].beneath[point as usize]
                .get_or_init(|| skin.bvh().closest(at, f32::INFINITY))
        };
        let ends = edge.hinge.ends.map(beneath);

        let mut skin_stretch = Floats::splat(simd, 1.0);
        let mut skin_fold = Floats::splat(simd, 0.0);
        for corner in ends[0].iter().flat_map(|hit| skin.triangles()[hit.face]) {
            for &index in &self.skin_edges[corner as usize] {
                let at_rest = &self.skin_at_rest[index as usize];
                let now = at_rest.posed(simd, skin_points);
                skin_stretch = skin_stretch.max(now.length / at_rest.length);
                if let Some(fold) = at_rest.fold {
                    skin_fold = skin_fold.max((angle_of(now.fold_cosine) - fold).abs());
                }
            }
        }

        let mut as_skin = skin_stretch * edge.length;
        if let [Some(one), Some(other)] = ends {
            let apart = PosedPlace::new(simd, skin, skin_points, &one).position
                - PosedPlace::new(simd, skin, skin_points, &other).position;
            let parted = apart.dot(apart).sqrt() - one.position.distance(other.position);
            as_skin = as_skin.max(parted + edge.length);
        }
        if let [Some(one), Some(other)] = edge.hinge.wings.map(beneath) {
            let normal = |hit: Hit| area_normal(corners(skin.points(), skin.triangles()[hit.face]));
            let cosine = (PosedPlace::new(simd, skin, skin_points, &one).normal)
                .dot(PosedPlace::new(simd, skin, skin_points, &other).normal);
            let turned = angle_of(cosine) - normal(one).angle_between(normal(other));
            skin_fold = skin_fold.max(turned.abs());
        }

        let allowed = as_skin * MAX_STRETCH + STRETCH_SLACK * outfit.body().scale();
        let crease = match edge.fold {
            Some(fold) => (angle_of(posed.fold_cosine) - skin_fold - fold) / MAX_FOLD,
            None => Floats::splat(simd, 0.0),
        };
        Excess {
            stretch: (posed.length - as_skin) / (allowed - as_skin),
            crease,
            length: posed.length - allowed,
        }
    }

    /// For each point of a piece, the worst excess of its edges in the scene's first pose.
    #[simd]
    fn excess_at_points<S: Simd>(
        &self,
        simd: S,
        outfit: &Outfit,
        scene: &Scene,
        piece: usize,
    ) -> Vec<f32> {
        let points = &scene.surfaces[SurfaceId::Piece(piece)].points;
        let mut worst = vec![0.0_f32; points.len()];
        for edge in &self.pieces[piece].edges {
            let excess = self.excess(simd, outfit, scene, piece, edge, &edge.posed(simd, points));
            for point in edge.hinge.ends {
                worst[point as usize] =
                    worst[point as usize].max(excess.stretch[0]).max(excess.crease[0]);
            }
        }
        worst
    }
}

impl Checker {
    /// For each piece, how strained its cloth is at each point of its surface in a pose: 0 where it
    /// stretches and folds no more than the skin beneath, and 1 where it begins to count as spoilt. The
    /// list is empty unless [`Parts::cloth`](super::Parts::cloth) is checked.
    pub fn strain(&self, pose: &Pose) -> Vec<Vec<f32>> {
        self.with_scene(|scene| {
            dispatch!(self.level, simd => scene.pose(simd, &self.outfit, &[pose], &|_| false));
            let of_piece = |piece: usize| {
                dispatch!(self.level, simd => self.strain.excess_at_points(simd, &self.outfit, scene, piece))
            };
            (0..self.strain.pieces.len()).map(of_piece).collect()
        })
    }
}
