//! Shifting weight between bones, by as little as meets the constraints that shape could not.
//!
//! With its place at rest fixed, a posed point is linear in its weights, so this too is a least
//! squares problem with one-sided springs. A shift costs what it moves the cloth over all the
//! poses: priced by the constraints alone, cloth would leave its limb in every pose that has none.
//! The problem is solved one node and one pair of bones at a time, which keeps every weight
//! positive.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::constraints::Constraint;
use crate::fit::field::Field;
use crate::fit::posing::Posable;
use crate::fit::scan::FitContext;
use crate::fit::working_piece::WorkingPiece;
use crate::outfit::MM;
use crate::rig::Weights;

/// What it costs a point to move, by its mean square over the poses, against a constraint's own
/// weight.
const DRIFT_COST: f32 = 20.0;
/// A node is tuned when one of its constraints is this far short of its level.
const TUNED_SHORTFALL: f32 = 1.0 * MM;
/// The shares of one bone's weight that a step may hand to another. They are small, since a
/// constraint holds only while its face stays near.
const SHIFTS: [f32; 5] = [0.1, 0.05, 0.025, 0.0125, 0.006];
/// How many steps are taken at each node in one round.
const PASSES: usize = 12;

/// All that one round of tuning reads.
pub(super) struct Tuner<'a> {
    pub context: &'a FitContext<'a>,
    pub constraints: &'a [Constraint],
    /// The weights that drift is measured from.
    pub untuned: &'a [Weights],
}

/// The points that one node carries, and the constraints on them.
#[derive(Clone, Default)]
struct Patch {
    /// Each point's index, and the node's share of it, scaled so that the largest is 1.
    points: Vec<(usize, f32)>,
    /// Each constraint's index, and the node's share of each corner of its face, on the same scale.
    constraints: Vec<(usize, Vec3)>,
}

/// Hands a share of one bone's weight to another bone, over a patch.
#[derive(Clone, Copy)]
struct Shift {
    from: usize,
    to: usize,
    share: f32,
    /// How much the shift lowers the cost.
    gain: f32,
}

/// One constraint, as a function of the share that is shifted.
struct Spring {
    weight: f32,
    /// How far short the constraint is with no shift, in metres.
    shortfall: f32,
    /// How far a shift of all the weight would move the place toward its level, in metres.
    rise: f32,
}

impl Tuner<'_> {
    /// Changes the piece's weights by the best shift at each node in turn, [`PASSES`] times over.
    pub fn tune(&self, field: &Field, working: &mut WorkingPiece) {
        let body = self.context.outfit.body();
        let is_free = Vec::from_iter(
            (0..working.weights.len()).map(|point| working.may_reweigh_point(body, point)),
        );
        let patches = self.patches(field, &is_free);
        let mut spreads = Spreads { context: self.context, of_pair: FxHashMap::default() };
        let mut cloth = Posable::new(self.context, working);

        // Only what fails pulls, and the rest must not get worse. Skin that shows a little at a hem
        // can have its face far behind it, and weights that met that constraint would drag the hem
        // away.
        let excused = |constraint: &Constraint| {
            if constraint.is_urgent { 0.0 } else { constraint.demand.shortfall(&cloth).max(0.0) }
        };
        let excused: Vec<f32> = self.constraints.iter().map(excused).collect();
        let shortfall = |constraint: usize, cloth: &Posable| {
            self.constraints[constraint].demand.shortfall(cloth) - excused[constraint]
        };
        let mut shortfalls: Vec<f32> =
            (0..self.constraints.len()).map(|constraint| shortfall(constraint, &cloth)).collect();
        for _ in 0..PASSES {
            for patch in &patches {
                let Some(shift) = self.best_shift(patch, &cloth, &shortfalls, &mut spreads) else {
                    continue;
                };
                for &(point, share) in &patch.points {
                    let weights = &mut cloth.weights[point];
                    let moved = weights.on(shift.from) * shift.share * share;
                    let left = weights.iter().map(|(bone, weight)| {
                        (bone, if bone == shift.from { weight - moved } else { weight })
                    });
                    *weights = Weights::new(left.chain([(shift.to, moved)])).four();
                }
                for &(constraint, _) in patch.constraints.iter() {
                    shortfalls[constraint] = shortfall(constraint, &cloth);
                }
            }
        }
        let tuned = cloth.weights;
        for (point, weights) in tuned.into_iter().enumerate().filter(|&(point, _)| is_free[point]) {
            working.weights[point] = weights;
        }
    }

    /// The patch of each node that has a constraint on it, over the points whose weights are free to change.
    fn patches(&self, field: &Field, is_free: &[bool]) -> Vec<Patch> {
        let mut patches = vec![Patch::default(); field.node_count()];
        for point in (0..is_free.len()).filter(|&point| is_free[point]) {
            for (node, share) in field.shares(point) {
                patches[node].points.push((point, share));
            }
        }
        for (index, constraint) in self.constraints.iter().enumerate() {
            for (corner, &point) in constraint.demand.face.iter().enumerate() {
                for (node, share) in
                    field.shares(point as usize).filter(|_| is_free[point as usize])
                {
                    let constraints = &mut patches[node].constraints;
                    let known = constraints
                        .pop_if(|(last, _)| *last == index)
                        .map_or(Vec3::ZERO, |(_, corner_shares)| corner_shares);
                    constraints.push((index, known + Vec3::AXES[corner] * share));
                }
            }
        }
        patches.retain(|patch| !patch.constraints.is_empty());
        for patch in &mut patches {
            let largest = patch.points.iter().map(|&(_, share)| share).fold(0.0, f32::max);
            for (_, share) in &mut patch.points {
                *share /= largest;
            }
            for (_, corner_shares) in &mut patch.constraints {
                *corner_shares /= largest;
            }
        }
        patches
    }

    /// The shift that gains most in a patch, if any of its constraints is unmet. Weight goes from a
    /// bone of the cloth to another of the cloth's, or to one of the skin that is still bare.
    fn best_shift(
        &self,
        patch: &Patch,
        cloth: &Posable,
        shortfalls: &[f32],
        spreads: &mut Spreads,
    ) -> Option<Shift> {
        let body = self.context.outfit.body();
        let weights = &cloth.weights;
        let least = TUNED_SHORTFALL * body.scale();
        let unmet = patch
            .constraints
            .iter()
            .filter(|&&(index, _)| shortfalls[index] > least)
            .map(|&(index, _)| &self.constraints[index]);
        unmet.clone().next()?;
        let of_cloth =
            Weights::mix(patch.points.iter().map(|&(point, share)| (&weights[point], share)))
                .four();
        let of_skin: Vec<Weights> = unmet
            .filter_map(|constraint| Some(body.surface().weights(constraint.point?)))
            .collect();
        let of_skin = Weights::mix(of_skin.iter().map(|weights| (weights, 1.0))).four();
        let either = Weights::mix([(&of_cloth, 1.0), (&of_skin, 1.0)]);
        let pairs =
            of_cloth.iter().flat_map(|(from, _)| either.iter().map(move |(to, _)| (from, to)));
        let shifts = pairs
            .filter(|(from, to)| from != to)
            .filter_map(|pair| self.shift(patch, pair, cloth, shortfalls, spreads));
        shifts.max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// The best share to hand from one bone to another, if any gains.
    fn shift(
        &self,
        patch: &Patch,
        (from, to): (usize, usize),
        cloth: &Posable,
        shortfalls: &[f32],
        spreads: &mut Spreads,
    ) -> Option<Shift> {
        let weights = &cloth.weights;
        let spring = |&(index, corner_shares): &(usize, Vec3)| {
            let constraint = &self.constraints[index].demand;
            let [old, new] = [from, to].map(|bone| self.context.palette(constraint.pose)[bone]);
            let rise = |corner: u32| {
                let at = cloth.points[corner as usize];
                (new.transform_point3(at) - old.transform_point3(at)).dot(constraint.direction)
                    * weights[corner as usize].on(from)
            };
            Spring {
                weight: constraint.weight,
                shortfall: shortfalls[index],
                rise: (corner_shares * constraint.barycentric)
                    .dot(constraint.face.map(rise).into()),
            }
        };
        let springs: Vec<Spring> = patch.constraints.iter().map(spring).collect();

        // The drift's cost is `curve * share^2 + slope * share`.
        let mut curve = 0.0;
        let mut slope = 0.0;
        for &(point, share) in &patch.points {
            let at = cloth.points[point];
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
            let stretch = |&Spring { weight, shortfall, rise }: &Spring| {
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
    context: &'a FitContext<'a>,
    /// For each pair of bones asked about so far, the spread as a quadratic form in the place.
    of_pair: FxHashMap<(usize, usize), Mat4>,
}

impl Spreads<'_> {
    /// The mean squared distance between where bones `a` and `b` carry a place, in square metres.
    fn between(&mut self, a: usize, b: usize, at: Vec3) -> f32 {
        let form = self.of_pair.entry((a.min(b), a.max(b))).or_insert_with(|| {
            let square = |pose: usize| {
                let palette = self.context.palette(pose);
                let apart = Mat4::from(palette[a]) - Mat4::from(palette[b]);
                apart.transpose() * apart
            };
            let poses = self.context.poses.len();
            (0..poses).map(square).sum::<Mat4>() / poses as f32
        });
        at.extend(1.0).dot(*form * at.extend(1.0))
    }
}
