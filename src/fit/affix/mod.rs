//! Affixed vertices: each point of a piece remembers the skin face it lies over and its offset, so
//! that it can follow the skin into another shape.

mod carry;
mod extremes;
mod morphs;
mod wrap;

use glam::{Affine3A, Mat3, Vec3};
use rayon::prelude::*;

use crate::geometry::{Hit, Triangle, blend, corners, point_normals};
use crate::outfit::{Body, MM, Surface};
pub use carry::carry;
pub(super) use extremes::{mask_extremes, solve_extremes};
pub use morphs::affix;
pub(super) use morphs::affix_all;

/// A point lies over skin of a limb that has at least this share of its weight.
const OWN_LIMB_WEIGHT: f32 = 0.1;
/// Cloth nearer than the first distance follows its own face. By the second it goes mostly with its
/// neighbours, or a skirt would part between the legs.
const FREE_DISTANCES: [f32; 2] = [8.0 * MM, 50.0 * MM];
/// The largest share of a point's motion that comes from its neighbours. The rest keeps it tied to
/// the skin.
const MAX_FREEDOM: f32 = 0.9;
/// Each round spreads the motions one edge further.
const SMOOTHING_ROUNDS: usize = 12;
/// Skin up to this far under a face of the piece is kept from rising through it.
const WATCHED_GAP: f32 = 50.0 * MM;
/// Such skin keeps the gap that it had, up to this much.
const KEPT_GAP: f32 = 12.0 * MM;
/// Pushes on one corner are averaged, so it takes several rounds to meet them all.
const GAP_ROUNDS: usize = 16;

/// The place on the skin that a point of a piece lies over: the nearest on a limb that the point
/// has weight on, or failing that the nearest of all.
pub(super) fn anchor(body: &Body, piece: &Surface, point: usize) -> Option<Hit> {
    let skin = body.surface();
    let at = piece.points()[point];
    let weights = piece.weights(point);
    let own = weights.iter().filter(|&(_, weight)| weight >= OWN_LIMB_WEIGHT);
    let limbs: Vec<usize> = own.map(|(bone, _)| body.limb_of_bone(bone)).collect();
    let is_own = |face: usize| {
        skin.triangles()[face]
            .iter()
            .any(|&corner| limbs.contains(&body.limb_of_point(corner as usize)))
    };
    let of_own_limb = skin.bvh().closest_where(at, f32::INFINITY, is_own);
    of_own_limb.or_else(|| skin.bvh().closest(at, f32::INFINITY))
}

/// A piece's points, tied to a body at rest.
struct Affixed<'a> {
    body: &'a Body,
    piece: &'a Surface,
    /// For each point of the piece, the place on the skin that it lies over.
    anchors: Vec<Hit>,
    /// Skin points, and the place on the piece in front of each.
    covers: Vec<(usize, Hit)>,
}

impl<'a> Affixed<'a> {
    /// Ties a piece to a body. Returns none for a piece with no points, or a body with no faces.
    fn new(body: &'a Body, piece: &'a Surface) -> Option<Self> {
        let skin = body.surface();
        let anchors =
            (0..piece.point_count()).into_par_iter().map(|point| anchor(body, piece, point));
        let anchors: Vec<Hit> = anchors.collect::<Option<_>>()?;
        let cover = |point: usize| {
            let normal = skin.normals()[point];
            let hit = piece.bvh().ray(skin.points()[point], normal, WATCHED_GAP * body.scale())?;
            // The ribs face a sleeve, but the sleeve covers the arm, whose skin faces the other
            // way.
            let faces_alike =
                |&corner: &u32| skin.normal_at(&anchors[corner as usize]).dot(normal) > 0.0;
            piece.triangles()[hit.face].iter().any(faces_alike).then_some((point, hit))
        };
        let covers = (0..skin.point_count()).into_par_iter().filter_map(cover).collect();
        (!anchors.is_empty()).then_some(Self { body, piece, anchors, covers })
    }

    /// Where the piece's points go when the skin's go to `skin`, on a body `growth` times as tall.
    fn follow(&self, skin: &[Vec3], growth: f32) -> Vec<Vec3> {
        let old = self.body.surface();
        let normals = point_normals(skin, old.triangles());
        let motion = |anchor: &Hit| {
            let face = old.triangles()[anchor.face];
            let from = face_frame(old.points(), old.normals(), face, anchor.barycentric);
            let to = face_frame(skin, &normals, face, anchor.barycentric);
            to * Affine3A::from_scale(Vec3::splat(growth)) * from.inverse()
        };
        let motions = self.smoothed(self.anchors.iter().map(motion).collect());
        let moved = |(motion, &at): (&Affine3A, &Vec3)| motion.transform_point3(at);
        let mut points: Vec<Vec3> = motions.iter().zip(self.piece.points()).map(moved).collect();
        self.keep_gaps(&mut points, skin, &normals, growth);
        points
    }

    /// Mixes each point's `own` motion with its neighbours', the more so the further it is from the
    /// skin. Motions are averaged, and not offsets, so that a limb that only turns carries its
    /// cloth whole.
    fn smoothed(&self, own: Vec<Affine3A>) -> Vec<Affine3A> {
        let [near, far] = FREE_DISTANCES.map(|distance| distance * self.body.scale());
        let mut motions = own.clone();
        for _ in 0..SMOOTHING_ROUNDS {
            let mixed = |(point, anchor): (usize, &Hit)| {
                let around = self.piece.graph().around(point);
                let freedom = ((anchor.distance - near) / (far - near)).clamp(0.0, MAX_FREEDOM);
                let share = freedom / around.len().max(1) as f32;
                let mut sum = own[point];
                for other in around.map(|other| motions[other]) {
                    sum.matrix3 += (other.matrix3 - own[point].matrix3) * share;
                    sum.translation += (other.translation - own[point].translation) * share;
                }
                sum
            };
            motions = self.anchors.iter().enumerate().map(mixed).collect();
        }
        motions
    }

    /// Pushes the piece's faces back out where the skin has risen between their corners, as it can
    /// under a face that is larger than the skin's own. Each is pushed by the least movement of its
    /// corners.
    fn keep_gaps(&self, points: &mut [Vec3], skin: &[Vec3], normals: &[Vec3], growth: f32) {
        for _ in 0..GAP_ROUNDS {
            let mut pushes = vec![(Vec3::ZERO, f32::MIN_POSITIVE); points.len()];
            for &(point, cover) in &self.covers {
                let face = self.piece.triangles()[cover.face];
                let gap =
                    (blend(points, face, cover.barycentric) - skin[point]).dot(normals[point]);
                let shortfall = cover.distance.min(KEPT_GAP * self.body.scale()) * growth - gap;
                if shortfall > 0.0 {
                    for (corner, share) in face.into_iter().zip(cover.barycentric.to_array()) {
                        let (push, weight) = &mut pushes[corner as usize];
                        *push += normals[point] * (shortfall * share * share.max(0.0));
                        *weight += share.max(0.0);
                    }
                }
            }
            for (at, (push, weight)) in points.iter_mut().zip(pushes) {
                *at += push / weight;
            }
        }
    }
}

/// Orthonormal axes at a place on the skin, from its smooth normal and the direction of the face's
/// first edge.
fn face_frame(points: &[Vec3], normals: &[Vec3], face: Triangle, barycentric: Vec3) -> Affine3A {
    let normal = blend(normals, face, barycentric).normalize_or(Vec3::Y);
    let [a, b, _] = corners(points, face);
    let edge = (b - a).reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
    let axes = Mat3::from_cols(edge, normal.cross(edge), normal);
    Affine3A::from_mat3_translation(axes, blend(points, face, barycentric))
}

/// Every mesh of a bound piece, its own skin included, as one surface.
fn whole_surface(body: &Body, meshes: &[crate::outfit::Mesh]) -> Surface {
    Surface::new(meshes, body.skeleton(), body.scale())
}
