//! What strokes are laid on, and which of its points a stroke reaches.

use glam::Vec3;
use rayon::prelude::*;

use super::Stroke;
use crate::fit::SourceMap;
use crate::fit::affix::anchor;
use crate::fit::field::{evened_outward, small_islands};
use crate::fit::working_piece::{WorkingPiece, WornVertex, vertices};
use crate::geometry::{Bvh, Hit, Triangle, blend, border_edges, smooth_ramp};
use crate::outfit::{Body, MM, Piece, Surface};

/// A dab has its whole effect within this share of its radius, and none at the radius.
const CORE_SHARE: f32 = 0.3;
/// A dab further than this from the piece, or from the skin, was made on something that is no longer there.
pub(super) const MAX_STRAY: f32 = 40.0 * MM;
/// A dab reaches all the cloth that faces its way by the first cosine, and none past the second. So it leaves
/// the far side of a sleeve alone, and the other leg.
pub(super) const FACING_COSINES: [f32; 2] = [0.3, -0.2];

/// All that is known of a piece's points before any stroke.
pub(super) struct Ground {
    pub map: SourceMap,
    /// Each point before the fit. Strokes are measured there, so that another fit changes none of them.
    places: Vec<Vec3>,
    triangles: Vec<Triangle>,
    bvh: Bvh,
    /// The skin that each point lies over.
    pub beneath: Vec<Option<Hit>>,
    /// Each point's direction away from the body. Both walls of thick cloth share it.
    outward: Vec<Vec3>,
    /// Buckles and buttons, which are only ever changed whole.
    pub small_islands: Vec<Vec<usize>>,
    /// Whether each point is on an open edge.
    pub is_border: Vec<bool>,
}

/// How a stroke falls on each point of a piece.
pub(super) struct Footprint {
    /// From 0 to 1.
    pub shares: Vec<f32>,
    /// The unit direction in which the stroke pushes the point.
    pub directions: Vec<Vec3>,
    /// The stroke's radius, in metres.
    pub reach: f32,
}

impl Footprint {
    /// The points that the stroke reaches.
    pub fn points(&self) -> Vec<usize> {
        (0..self.shares.len()).filter(|&point| self.shares[point] > 0.0).collect()
    }
}

impl Ground {
    pub fn new(body: &Body, working: &WorkingPiece, unfitted: &Piece, map: SourceMap) -> Self {
        let cloth = working.surface();
        let places = places_before_fit(body, working, unfitted);
        let beneath = |point: usize| skin_beneath(body, cloth, point);
        let beneath: Vec<Option<Hit>> =
            (0..cloth.point_count()).into_par_iter().map(beneath).collect();
        let normals =
            beneath.iter().map(|hit| hit.map_or(Vec3::Y, |hit| body.surface().normal_at(&hit)));
        let mut is_border = vec![false; places.len()];
        for point in border_edges(cloth.triangles()).into_iter().flatten() {
            is_border[point as usize] = true;
        }
        Self {
            map,
            bvh: Bvh::new(&places, cloth.triangles()),
            triangles: cloth.triangles().to_vec(),
            places,
            outward: evened_outward(cloth, normals.collect()),
            beneath,
            small_islands: small_islands(cloth, body.scale()),
            is_border,
        }
    }

    /// None if no dab of the stroke lies on the piece.
    pub fn footprint(&self, body: &Body, stroke: &Stroke) -> Option<Footprint> {
        let reach = stroke.reach(body);
        let centres = stroke.centres(body, &self.map).into_iter();
        let hits = centres.filter_map(|centre| self.bvh.closest(centre, MAX_STRAY * body.scale()));
        let hits: Vec<Hit> = hits.collect();
        let mut shares = vec![0.0_f32; self.places.len()];
        let mut directions = vec![Vec3::ZERO; self.places.len()];
        for hit in &hits {
            let reached = self.reached_by_dab(hit, reach);
            let outward = reached.iter().map(|&(point, share)| self.outward[point] * share);
            let direction = outward.sum::<Vec3>().normalize_or_zero();
            for (point, share) in reached {
                shares[point] = shares[point].max(share);
                directions[point] += direction * share;
            }
        }
        for island in &self.small_islands {
            let share =
                island.iter().map(|&point| shares[point]).sum::<f32>() / island.len() as f32;
            let direction: Vec3 = island.iter().map(|&point| directions[point]).sum();
            for &point in island {
                shares[point] = share;
                directions[point] = direction;
            }
        }
        let directions = directions.into_iter().map(Vec3::normalize_or_zero).collect();
        (!hits.is_empty()).then_some(Footprint { shares, directions, reach })
    }

    /// The points that one dab reaches, each with its share.
    fn reached_by_dab(&self, hit: &Hit, reach: f32) -> Vec<(usize, f32)> {
        let face = self.triangles[hit.face];
        let facing = blend(&self.outward, face, hit.barycentric).normalize_or_zero();

        // On a face that is wider than the brush, the dab still takes the nearest corners with it.
        let nearest = face.map(|corner| self.places[corner as usize].distance(hit.position));
        let reach = reach.max(Vec3::from(nearest).min_element() * 2.0);
        let near = self.places.iter().map(|at| at.distance(hit.position) / reach).enumerate();
        let share = |(point, radii): (usize, f32)| {
            let agreement = smooth_ramp(FACING_COSINES, self.outward[point].dot(facing));
            (point, smooth_ramp([CORE_SHARE, 1.0], radii) * agreement)
        };
        near.filter(|&(_, radii)| radii < 1.0).map(share).collect()
    }
}

/// Where each of a working piece's points was before its fit.
fn places_before_fit(body: &Body, working: &WorkingPiece, unfitted: &Piece) -> Vec<Vec3> {
    let mut places = working.surface().points().to_vec();
    let counts =
        |piece: &Piece| Vec::from_iter(piece.meshes().iter().map(|mesh| mesh.positions.len()));
    if counts(&working.start) == counts(unfitted) {
        let at_rest = unfitted.meshes().iter().map(|mesh| mesh.skinned(body.skeleton().rest()));
        let at_rest: Vec<Vec<Vec3>> = at_rest.collect();
        for WornVertex { mesh, vertex, point } in vertices(&working.start) {
            places[point] = at_rest[mesh][vertex];
        }
    } else {
        // The fit has split faces.
        for place in &mut places {
            let nearest = unfitted.surface().bvh().closest(*place, f32::INFINITY);
            *place = nearest.map_or(*place, |hit| hit.position);
        }
    }
    places
}

/// The nearest skin to a point, unless that is on a limb that the point has nothing to do with, as the
/// other leg is.
fn skin_beneath(body: &Body, cloth: &Surface, point: usize) -> Option<Hit> {
    let nearest = body.surface().bvh().closest(cloth.points()[point], f32::INFINITY)?;
    let limb = body.limb_of_point(body.surface().point_at(&nearest));
    let own_limb = body.limb_of_bone(cloth.main_bone(point));
    if body.are_limbs_related(own_limb, limb) { Some(nearest) } else { anchor(body, cloth, point) }
}
