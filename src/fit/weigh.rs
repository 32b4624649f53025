//! Giving a piece the weights of the skin under it, inpainted where the skin is far or is the wrong
//! skin (after Abdrashitov et al., 2023).

use std::collections::BTreeSet;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::field::Field;
use super::membrane::{MIN_TRUST, Membrane};
use super::patches::Patches;
use crate::geometry::{Bvh, blend, smooth_ramp};
use crate::outfit::{Body, MM, Surface};
use crate::rig::Weights;

/// The skin's weights are trusted wholly up to the first distance, and not at all from the second.
const TRUSTED_DISTANCES: [f32; 2] = [12.0 * MM, 50.0 * MM];
/// The skin is trusted wholly where the cosine between its normal and the cloth's is above the
/// first value, and not at all below the second: a sleeve's underside is near the ribs but faces
/// them.
const TRUSTED_COSINES: [f32; 2] = [0.8, 0.3];
/// A point takes its nearest skin's weights directly while their [`difference`] from those all
/// round it is below the first value, and not at all from the second.
const TRUSTED_DIFFERENCES: [f32; 2] = [0.4, 0.7];
/// How strongly a node is drawn to each neighbour, against 1 for skin that is wholly trusted.
const NEIGHBOUR_PULL: f32 = 0.15;
/// Inpainting leaves traces of every bone everywhere; below this they are dropped.
const MIN_WEIGHT: f32 = 0.005;

/// Cloth this far from the limb that its artist weighted it to is not wide on that limb, but weighted wrongly.
const MAX_OWN_LIMB_DISTANCE: f32 = 120.0 * MM;

/// A point is not on a limb that has less than this share of the trusted cloth round it.
const MAX_OUTVOTED_SHARE: f32 = 0.2;

/// Gives pieces the weights of a body's skin, with that skin in the pose that the piece is in.
pub(super) struct WeightTransfer<'a> {
    pub body: &'a Body,
    /// The skin's triangles in that pose.
    pub bvh: &'a Bvh,
    /// The normals of the skin's points in that pose.
    pub normals: &'a [Vec3],
}

/// The skin nearest one point of the piece.
struct NearestSkin {
    weights: Weights,
    normal: Vec3,
    limb: usize,
    /// How far the skin is trusted for its distance alone, from 0 to 1.
    nearness: f32,
    /// In metres on a 1.8 m body.
    distance: f32,
}

impl<'a> WeightTransfer<'a> {
    pub fn at_rest(body: &'a Body) -> Self {
        Self { body, bvh: body.surface().bvh(), normals: body.surface().normals() }
    }

    /// Four weights for each of a piece's points, which are now at `points`. Where the skin is far
    /// the `authored` weights keep their pattern, and their share on bones that only the piece has
    /// is kept whole.
    pub fn weigh(
        &self,
        piece: &Surface,
        points: &[Vec3],
        authored: Option<&[Weights]>,
    ) -> Vec<Weights> {
        let mut nearest: Vec<NearestSkin> =
            points.par_iter().filter_map(|&point| self.nearest_skin(point, |_| true)).collect();
        if nearest.len() < points.len() {
            return authored.map_or_else(|| vec![Weights::only(0); points.len()], <[_]>::to_vec);
        }

        // Inpaint both the skin's weights and the authored ones. The authored weights less their
        // inpainted selves are the artist's pattern, which is added to the inpainted skin's.
        let bones = self.body.skeleton().bones().len();
        let on_body = |all: &Weights| Weights::new(all.iter().filter(|&(bone, _)| bone < bones));
        let base: Vec<Weights> = (0..points.len())
            .map(|point| authored.map(|all| on_body(&all[point])).unwrap_or_default())
            .collect();

        // One sock lies against the other shin, and its own weights know better.
        nearest.par_iter_mut().enumerate().for_each(|(point, skin)| {
            let is_own = |limb: usize| self.may_dress(&base[point], limb);
            if !is_own(skin.limb)
                && let Some(own) = self.nearest_skin(points[point], is_own)
                && own.distance < MAX_OWN_LIMB_DISTANCE
            {
                *skin = own;
            }
        });
        self.keep_to_own_limbs(piece, points, &self.trust(piece, &nearest, &base), &mut nearest);
        let trust = self.trust(piece, &nearest, &base);
        let outward = nearest.iter().map(|skin| skin.normal).collect();
        let field = Field::new(piece, outward, self.body.scale(), None);
        let of_skin = inpainted(&field, &trust, nearest.iter().map(|skin| &skin.weights));
        let of_base = inpainted(&field, &trust, base.iter());

        let weigh_point = |(point, nearest_skin): (usize, &NearestSkin)| {
            let mut around = vec![0.0; bones];
            let mut changed = vec![0.0; bones];
            for (bone, weight) in base[point].iter() {
                changed[bone] = weight;
            }
            for (node, share) in field.shares(point) {
                for (bone, nodes) in &of_skin {
                    around[*bone] += share * nodes[node];
                }
                if base[point].heaviest().is_some() {
                    for (bone, nodes) in &of_base {
                        changed[*bone] -= share * nodes[node];
                    }
                }
            }
            let clean = |all: Vec<f32>| {
                Weights::new(all.into_iter().enumerate().filter(|&(_, weight)| weight > MIN_WEIGHT))
            };
            for (changed, around) in changed.iter_mut().zip(&around) {
                *changed += around;
            }
            let around = clean(around);
            let changed = clean(changed);

            // Close skin that agrees with the cloth round it gives its weights directly, since
            // inpainting blurs them.
            let direct = nearest_skin.nearness
                * smooth_ramp(TRUSTED_DIFFERENCES, nearest_skin.weights.difference(&around));
            Weights::mix([(&nearest_skin.weights, direct.max(MIN_TRUST)), (&changed, 1.0 - direct)])
        };
        let mut weights: Vec<Weights> = nearest.par_iter().enumerate().map(weigh_point).collect();

        // Inpainting goes by nearness, so a loose part sheds what it took from a limb that it is not on.
        for island in piece.graph().islands(|_| true) {
            let limbs: BTreeSet<usize> = island.iter().map(|&point| nearest[point].limb).collect();
            for point in island {
                let is_own = |&(bone, _): &(usize, f32)| {
                    let limb = self.body.limb_of_bone(bone);
                    base[point].on(bone) > 0.0
                        || limbs.iter().any(|&own| self.body.are_limbs_related(own, limb))
                };
                let own = Weights::new(weights[point].iter().filter(is_own));
                if own.heaviest().is_some() {
                    weights[point] = own;
                }
            }
        }

        // A buckle or a button gets one set of weights, so that it keeps its shape.
        for island in &field.small_islands {
            let mean = Weights::mix(island.iter().map(|&point| (&weights[point], 1.0)));
            for &point in island.iter() {
                weights[point].clone_from(&mean);
            }
        }

        // The bones that only the piece has keep their share.
        let with_own_bones = |(point, new): (usize, Weights)| {
            let own = authored
                .iter()
                .flat_map(|all| all[point].iter())
                .filter(|&(bone, _)| bone >= bones);
            let left = 1.0 - own.clone().map(|(_, weight)| weight).sum::<f32>();
            Weights::new(own.chain(new.iter().map(|(bone, weight)| (bone, weight * left)))).four()
        };
        weights.into_iter().enumerate().map(with_own_bones).collect()
    }

    /// Where the cloth round a point is trusted to be on one limb and the point's nearest skin is another's,
    /// finds it the nearest on the right limb. So it is with the inside of a wide trouser leg.
    fn keep_to_own_limbs(
        &self,
        piece: &Surface,
        points: &[Vec3],
        trust: &[f32],
        nearest: &mut [NearestSkin],
    ) {
        let patches = Patches::new(piece, None, self.body.scale());
        let limbs: Vec<Weights> = nearest.iter().map(|skin| Weights::only(skin.limb)).collect();
        let of_patches = patches.means(|point| (&limbs[point], trust[point]));
        nearest.par_iter_mut().enumerate().for_each(|(point, skin)| {
            let shares = patches.shares[point].iter();
            let votes = Weights::mix(shares.map(|&(patch, share)| (&of_patches[patch], share)));
            let Some(limb) = votes.heaviest() else { return };
            if votes.on(skin.limb) < MAX_OUTVOTED_SHARE
                && !self.body.are_limbs_related(limb, skin.limb)
                && let Some(own) =
                    self.nearest_skin(points[point], |own| self.body.are_limbs_related(own, limb))
            {
                *skin = own;
            }
        });
    }

    /// The nearest skin on a limb that `is_allowed`.
    fn nearest_skin(&self, point: Vec3, is_allowed: impl Fn(usize) -> bool) -> Option<NearestSkin> {
        let skin = self.body.surface();
        let hit = self.bvh.closest_where(point, f32::INFINITY, |face| {
            skin.triangles()[face]
                .iter()
                .all(|&corner| is_allowed(self.body.limb_of_point(corner as usize)))
        })?;
        Some(NearestSkin {
            weights: skin.weights_at(&hit),
            normal: blend(self.normals, skin.triangles()[hit.face], hit.barycentric)
                .normalize_or(Vec3::Y),
            limb: self.body.limb_of_point(skin.point_at(&hit)),
            nearness: smooth_ramp(TRUSTED_DISTANCES, hit.distance / self.body.scale()),
            distance: hit.distance / self.body.scale(),
        })
    }

    /// Whether cloth with these weights from its artist could be for a limb. With none it could be for any.
    fn may_dress(&self, authored: &Weights, limb: usize) -> bool {
        let mut limbs = authored.iter().map(|(bone, _)| self.body.limb_of_bone(bone));
        authored.heaviest().is_none() || limbs.any(|own| self.body.are_limbs_related(own, limb))
    }

    /// How far each point's nearest skin can be taken for the skin that it dresses.
    fn trust(&self, piece: &Surface, nearest: &[NearestSkin], authored: &[Weights]) -> Vec<f32> {
        // The sum's sign says whether the piece's normals face out or in.
        let facing = |point: usize| piece.normals()[point].dot(nearest[point].normal);
        let outward: f32 =
            (0..nearest.len()).map(|point| facing(point) * nearest[point].nearness).sum();
        let trust = |point: usize| {
            let agreement = smooth_ramp(TRUSTED_COSINES, facing(point) * outward.signum());
            let is_related = self.may_dress(&authored[point], nearest[point].limb);
            (nearest[point].nearness * agreement * f32::from(is_related)).max(MIN_TRUST)
        };
        (0..nearest.len()).map(trust).collect()
    }
}

/// For each bone in use, a value at each node: the points' weights where they are trusted, and a
/// smooth membrane between.
fn inpainted<'a>(
    field: &Field,
    trust: &[f32],
    weights: impl Iterator<Item = &'a Weights> + Clone + Sync,
) -> Vec<(usize, Vec<f32>)> {
    let membrane = Membrane::new(field, trust, NEIGHBOUR_PULL);

    // The solver works on vectors, so it takes three bones at once.
    let bones: BTreeSet<usize> =
        weights.clone().flat_map(Weights::iter).map(|(bone, _)| bone).collect();
    let solve_three = |bones: &[usize]| {
        let values = membrane.at_nodes(weights.clone().map(|weights| {
            let on = |axis: usize| bones.get(axis).map_or(0.0, |&bone| weights.on(bone));
            Vec3A::new(on(0), on(1), on(2))
        }));
        let of_bone =
            |(axis, &bone): (usize, &usize)| (bone, values.iter().map(|v| v[axis]).collect());
        bones.iter().enumerate().map(of_bone).collect::<Vec<_>>()
    };
    Vec::from_iter(bones).par_chunks(3).flat_map_iter(solve_three).collect()
}
