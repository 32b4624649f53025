//! Shifting weight between bones, by as little as meets the asks that shape could not.
//!
//! With its place at rest fixed, a posed point is linear in its weights, so this too is a least
//! squares problem with one-sided springs. A shift costs what it moves the cloth over all the poses:
//! priced by the asks alone, cloth would leave its limb in every pose that nothing had asked about.
//! It is solved one node and one pair of bones at a time, which keeps every weight positive.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::constraint_set::{PoseConstraint, Posing};
use super::field::Field;
use crate::outfit::{MM, Surface};
use crate::rig::Weights;

/// What it costs a point to move, by its mean square over the poses, against an ask's own weight.
const DRIFT_COST: f32 = 20.0;
/// A node is tuned when one of its asks is this far short of its clearance.
const TUNED_SHORTFALL: f32 = 1.0 * MM;
/// The shares of one bone's weight that a step may hand to another. Small, since an ask holds only
/// while its face stays near.
const SHIFTS: [f32; 5] = [0.1, 0.05, 0.025, 0.0125, 0.006];
/// The steps at each node in one round.
const PASSES: usize = 12;

pub(super) struct Tuner<'a> {
    pub constraints: &'a [PoseConstraint],
    pub posing: &'a Posing<'a>,
    pub skin: &'a Surface,
    /// The piece's points at rest.
    pub points: &'a [Vec3],
    /// The weights that drift is measured from.
    pub untuned: &'a [Weights],
    pub scale: f32,
}

/// The points that one node carries, and the asks on them.
#[derive(Clone, Default)]
struct Patch {
    /// Each with its share; the largest is 1.
    points: Vec<(usize, f32)>,
    /// Each with its corners' shares.
    constraints: Vec<(usize, Vec3)>,
}

/// Hands this share of one bone's weight to another.
#[derive(Clone, Copy)]
struct Shift {
    from: usize,
    to: usize,
    share: f32,
    gain: f32,
}

impl Tuner<'_> {
    pub fn tune(&self, field: &Field, weights: &mut [Weights]) {
        let patches = self.patches(field);
        let mut spreads = Spreads { posing: self.posing, of_pair: FxHashMap::default() };
        let whole = |constraint: &PoseConstraint, weights: &[Weights]| {
            constraint.shortfall_with(self.posing, weights, self.points)
        };
        // Only what fails pulls, and the rest must not get worse. Skin that shows a little at a hem
        // can have its face far behind it, and weights that met that ask would drag the hem away.
        let excused = |constraint: &PoseConstraint| {
            if constraint.is_urgent { 0.0 } else { whole(constraint, weights).max(0.0) }
        };
        let excused: Vec<f32> = self.constraints.iter().map(excused).collect();
        let shortfall = |constraint: usize, weights: &[Weights]| {
            whole(&self.constraints[constraint], weights) - excused[constraint]
        };
        let mut shortfalls: Vec<f32> =
            (0..self.constraints.len()).map(|constraint| shortfall(constraint, weights)).collect();
        for _ in 0..PASSES {
            for patch in &patches {
                let Some(shift) = self.best_shift(patch, weights, &shortfalls, &mut spreads) else {
                    continue;
                };
                for &(point, share) in &patch.points {
                    let moved = weights[point].on(shift.from) * shift.share * share;
                    let left = weights[point].iter().map(|(bone, weight)| {
                        (bone, if bone == shift.from { weight - moved } else { weight })
                    });
                    weights[point] = Weights::new(left.chain([(shift.to, moved)])).four();
                }
                patch.constraints.iter().for_each(|&(constraint, _)| {
                    shortfalls[constraint] = shortfall(constraint, weights)
                });
            }
        }
    }

    fn patches(&self, field: &Field) -> Vec<Patch> {
        let mut patches = vec![Patch::default(); field.node_count()];
        for point in 0..self.points.len() {
            field.shares(point).for_each(|(node, share)| patches[node].points.push((point, share)));
        }
        for (index, constraint) in self.constraints.iter().enumerate() {
            for (corner, &point) in constraint.face.iter().enumerate() {
                for (node, share) in field.shares(point as usize) {
                    let constraints = &mut patches[node].constraints;
                    let known = constraints
                        .pop_if(|last| last.0 == index)
                        .map_or(Vec3::ZERO, |last| last.1);
                    constraints.push((index, known + Vec3::AXES[corner] * share));
                }
            }
        }
        patches.retain(|patch| !patch.constraints.is_empty());
        for patch in &mut patches {
            let largest = patch.points.iter().map(|point| point.1).fold(0.0, f32::max);
            patch.points.iter_mut().for_each(|point| point.1 /= largest);
            patch.constraints.iter_mut().for_each(|constraint| constraint.1 /= largest);
        }
        patches
    }

    /// Among the bones of the cloth and of the skin that is left wanting.
    fn best_shift(
        &self,
        patch: &Patch,
        weights: &[Weights],
        shortfalls: &[f32],
        spreads: &mut Spreads,
    ) -> Option<Shift> {
        let least = TUNED_SHORTFALL * self.scale;
        let wanting = patch
            .constraints
            .iter()
            .filter(|constraint| shortfalls[constraint.0] > least)
            .map(|constraint| &self.constraints[constraint.0]);
        wanting.clone().next()?;
        let of_cloth =
            Weights::mix(patch.points.iter().map(|&(point, share)| (&weights[point], share)))
                .four();
        let of_skin: Vec<Weights> =
            wanting.filter_map(|constraint| Some(self.skin.weights(constraint.point?))).collect();
        let of_skin = Weights::mix(of_skin.iter().map(|it| (it, 1.0))).four();
        let either = Weights::mix([(&of_cloth, 1.0), (&of_skin, 1.0)]);
        let pairs = of_cloth.iter().flat_map(|from| either.iter().map(move |to| (from.0, to.0)));
        let shifts = pairs
            .filter(|pair| pair.0 != pair.1)
            .filter_map(|pair| self.shift(patch, pair, weights, shortfalls, spreads));
        shifts.max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// The best share to hand from one bone to another, if any gains.
    fn shift(
        &self,
        patch: &Patch,
        (from, to): (usize, usize),
        weights: &[Weights],
        shortfalls: &[f32],
        spreads: &mut Spreads,
    ) -> Option<Shift> {
        let spring = |&(index, barycentric): &(usize, Vec3)| {
            let constraint = &self.constraints[index];
            let [old, new] = [from, to].map(|bone| self.posing.of_bone(constraint.pose, bone));
            let rise = |corner: u32| {
                let at = self.points[corner as usize];
                (new.transform_point3(at) - old.transform_point3(at)).dot(constraint.direction)
                    * weights[corner as usize].on(from)
            };
            (
                constraint.weight,
                shortfalls[index],
                (barycentric * constraint.barycentric).dot(constraint.face.map(rise).into()),
            )
        };
        let springs: Vec<(f32, f32, f32)> = patch.constraints.iter().map(spring).collect();

        // The drift's cost is `curve * share^2 + slope * share`.
        let mut curve = 0.0;
        let mut slope = 0.0;
        for &(point, share) in &patch.points {
            let at = self.points[point];
            let moved = weights[point].on(from) * share;
            curve += moved * moved * spreads.between(from, to, at);
            let drifts = weights[point]
                .iter()
                .chain(self.untuned[point].iter().map(|(bone, weight)| (bone, -weight)));
            for (bone, drift) in drifts {
                slope += moved
                    * drift
                    * (spreads.between(bone, from, at) - spreads.between(bone, to, at));
            }
        }
        let cost = |share: f32| {
            let stretch = |&(weight, shortfall, rise): &(f32, f32, f32)| {
                weight * (shortfall - rise * share).max(0.0).powi(2)
            };
            springs.iter().map(stretch).sum::<f32>() + DRIFT_COST * share * (curve * share + slope)
        };
        let before = cost(0.0);

        let shifts =
            SHIFTS.into_iter().map(|share| Shift { from, to, share, gain: before - cost(share) });
        shifts.filter(|shift| shift.gain > 0.0).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }
}

/// How far apart two bones carry a place, as the mean square over the poses.
struct Spreads<'a> {
    posing: &'a Posing<'a>,
    /// Quadratic forms in the place.
    of_pair: FxHashMap<(usize, usize), Mat4>,
}

impl Spreads<'_> {
    fn between(&mut self, a: usize, b: usize, at: Vec3) -> f32 {
        let form = self.of_pair.entry((a.min(b), a.max(b))).or_insert_with(|| {
            let square = |pose: usize| {
                let apart = Mat4::from(self.posing.of_bone(pose, a))
                    - Mat4::from(self.posing.of_bone(pose, b));
                apart.transpose() * apart
            };
            let poses = self.posing.poses.len();
            (0..poses).map(square).sum::<Mat4>() / poses as f32
        });
        at.extend(1.0).dot(*form * at.extend(1.0))
    }
}
