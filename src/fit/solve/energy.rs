//! The one sum that the solve lowers: pokes, spoilt edges, and the size and unevenness of the change.
//!
//! Its unknowns are the movements of the nodes of a displacement field and the values of the channels of
//! a [`WeightField`]. Every term is half a stiffness times a squared length.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3A};
use rustc_hash::FxHashMap;

use super::weight_field::{Influences, WeightField};
use crate::fit::demand::Demand;
use crate::fit::displacement::DisplacementSolver;
use crate::fit::posing::Posable;
use crate::fit::scan::FitContext;
use crate::fit::spoiling::Limit;
use crate::geometry::minimise;
use crate::outfit::MM;

/// A demand pulls no harder once it is this far from being met, so that a few deep pokes which cannot be
/// cured do not drag the cloth after them.
const FULL_PULL: f32 = 3.0 * MM;
/// A face that a pose has squashed to under this share of its height has no normal to speak of, and its
/// fold is pushed on as if it were this high.
const MIN_HEIGHT_SHARE: f32 = 0.3;
/// About this share of the watched edges is past its limit at any one time. It only scales the search's steps.
const PULLING_LIMIT_SHARE: f32 = 0.05;
/// The most steps in one round. The demands hold only near where the round began, so more would be wasted.
const MAX_STEPS: usize = 60;

/// A change to a piece.
#[derive(Clone, PartialEq)]
pub(super) struct Change {
    /// The movement of each node of the displacement field.
    pub nodes: Vec<Vec3A>,
    /// The value of each channel of the weight field.
    pub channels: Vec<f32>,
}

/// One point of the piece in one pose, which some term reads.
struct Sample<'a> {
    index: usize,
    palette: &'a [Affine3A],
    /// Where the point is before skinning, with no change.
    unmoved: Vec3A,
}

/// The terms of one round.
pub(super) struct Energy<'a> {
    displacement: &'a DisplacementSolver,
    weights: &'a WeightField,
    /// Each point that is read, with its samples.
    points: Vec<(usize, Vec<Sample<'a>>)>,
    sample_count: usize,
    /// Each demand, with the samples at its face's corners.
    demands: Vec<(&'a Demand, [usize; 3])>,
    /// Each limit, with the samples at its edge's ends and then at its wings.
    limits: Vec<(&'a Limit, [usize; 4])>,
    /// The stiffness of the springs that hold edges to their limits.
    limit_weight: f32,
    scale: f32,
}

/// What one evaluation works in.
struct Scratch {
    /// For each point that is read, the bones that move it and its movement at rest.
    points: Vec<(Influences, Vec3A)>,
    /// Each sample in the posed world.
    positions: Vec<Vec3A>,
    /// The energy's gradient at each sample.
    slopes: Vec<Vec3A>,
}

impl<'a> Energy<'a> {
    /// `cloth` is the piece as it is with the movement that `displacement` has now.
    pub fn new(
        context: &'a FitContext,
        cloth: &Posable,
        (displacement, weights): (&'a DisplacementSolver, &'a WeightField),
        (demands, limits): (&'a [Demand], &'a [Limit]),
        limit_weight: f32,
    ) -> Self {
        let mut indices = FxHashMap::default();
        let mut points: BTreeMap<usize, Vec<Sample>> = BTreeMap::new();
        let mut sample = |pose: usize, point: u32| {
            let next = indices.len();
            *indices.entry((pose, point)).or_insert_with(|| {
                let point = point as usize;
                let unmoved = displacement.unmoved(point) + cloth.morph_offset(pose, point);
                let sample =
                    Sample { index: next, palette: context.palette(pose), unmoved: unmoved.into() };
                points.entry(point).or_default().push(sample);
                next
            })
        };
        let demands = (demands.iter())
            .map(|demand| (demand, demand.face.map(|point| sample(demand.pose, point))))
            .collect();
        let with_samples = |limit: &'a Limit| {
            let [from, to] = limit.hinge.ends;
            let [one, other] =
                if limit.max_fold.is_finite() { limit.hinge.wings } else { [from; 2] };
            (limit, [from, to, one, other].map(|point| sample(limit.pose, point)))
        };
        let limits = limits.iter().map(with_samples).collect();
        Self {
            displacement,
            weights,
            points: points.into_iter().collect(),
            sample_count: indices.len(),
            demands,
            limits,
            limit_weight,
            scale: context.outfit.body().scale(),
        }
    }

    /// Improves a change, toward the one with the least energy.
    pub fn lower(&self, change: &mut Change, damping: f32) {
        let mut scratch = Scratch {
            points: vec![Default::default(); self.points.len()],
            positions: vec![Vec3A::ZERO; self.sample_count],
            slopes: vec![Vec3A::ZERO; self.sample_count],
        };
        let mut gradient = change.clone();

        // The search works on one list of numbers, each in the unit along which the energy curves by 1.
        self.pose(change, &mut scratch);
        let stiffness = self.stiffness_of_points(&scratch.positions);
        let of_nodes = self.displacement.curvatures(&stiffness).into_iter().flat_map(|c| [c; 3]);
        let curvatures = of_nodes.chain(self.weights.curvatures(&stiffness));
        let millimetre = MM * self.scale;
        let units: Vec<f32> = curvatures.map(|curvature| millimetre / curvature.sqrt()).collect();
        let start: Vec<f32> =
            change.numbers().zip(&units).map(|(value, unit)| value / unit).collect();
        let mut numbers = start.clone();
        minimise(&mut numbers, MAX_STEPS, |numbers, slopes| {
            change.set_numbers(numbers, &units);
            let energy = self.evaluate(change, &mut gradient, &mut scratch);
            for ((slope, own), unit) in slopes.iter_mut().zip(gradient.numbers()).zip(&units) {
                *slope = own * unit / (millimetre * millimetre);
            }
            let mut strayed = 0.0;
            for ((slope, number), start) in slopes.iter_mut().zip(numbers).zip(&start) {
                *slope += damping * (number - start);
                strayed += f64::from((number - start).powi(2));
            }
            energy / f64::from(millimetre * millimetre) + f64::from(damping) * strayed / 2.0
        });
        change.set_numbers(&numbers, &units);
    }

    /// About how stiffly the terms that are in play at these positions hold each point of the piece.
    fn stiffness_of_points(&self, positions: &[Vec3A]) -> Vec<f32> {
        let mut stiffness = vec![0.0; self.displacement.point_count()];
        let full_pull = FULL_PULL * self.scale;
        for &(demand, samples) in &self.demands {
            let shortfall = shortfall(demand, samples, positions);
            for (point, share) in demand.face.into_iter().zip(demand.barycentric.to_array()) {
                stiffness[point as usize] +=
                    share * demand.weight * full_pull / shortfall.abs().max(full_pull);
            }
        }
        for (limit, _) in &self.limits {
            for point in limit.hinge.ends {
                stiffness[point as usize] += self.limit_weight * PULLING_LIMIT_SHARE;
            }
        }
        stiffness
    }

    /// Puts every sample where a change has it.
    fn pose(&self, change: &Change, scratch: &mut Scratch) {
        for ((point, samples), (influences, movement)) in
            self.points.iter().zip(&mut scratch.points)
        {
            self.weights.influences(&change.channels, *point, influences);
            *movement = self.displacement.field().movement(&change.nodes, *point).into();
            for sample in samples {
                let at = sample.unmoved + *movement;
                let mut position = Vec3A::ZERO;
                for influence in influences.bones.iter() {
                    position +=
                        sample.palette[influence.bone].transform_point3a(at) * influence.weight;
                }
                scratch.positions[sample.index] = position;
            }
        }
    }

    /// The energy of a change. Its `gradient` is overwritten.
    fn evaluate(&self, change: &Change, gradient: &mut Change, scratch: &mut Scratch) -> f64 {
        gradient.channels.fill(0.0);
        let mut energy = self.displacement.cost(&change.nodes, &mut gradient.nodes)
            + self.weights.cost(&change.channels, &mut gradient.channels);
        self.pose(change, scratch);
        let Scratch { points, positions, slopes } = scratch;
        slopes.fill(Vec3A::ZERO);

        for &(demand, samples) in &self.demands {
            let shortfall = shortfall(demand, samples, positions);
            if shortfall > 0.0 {
                let pull = shortfall.min(FULL_PULL * self.scale);
                energy += f64::from(demand.weight * pull * (shortfall - pull / 2.0));
                for (sample, share) in samples.into_iter().zip(demand.barycentric.to_array()) {
                    slopes[sample] -=
                        Vec3A::from(demand.direction) * (demand.weight * pull * share);
                }
            }
        }
        for &(limit, samples) in &self.limits {
            energy += f64::from(self.hold_edge(limit, samples, positions, slopes));
        }

        // Take the slopes back through the skinning, to the nodes and the channels.
        for ((point, samples), (influences, movement)) in self.points.iter().zip(points) {
            let mut at_rest = Vec3A::ZERO;
            for sample in samples.iter().filter(|sample| slopes[sample.index] != Vec3A::ZERO) {
                let slope = slopes[sample.index];
                for influence in influences.bones.iter_mut() {
                    let matrix = &sample.palette[influence.bone];
                    let carried = matrix.transform_point3a(sample.unmoved + *movement);
                    influence.slope += slope.dot(carried - positions[sample.index]);
                    at_rest += matrix.matrix3.transpose() * slope * influence.weight;
                }
            }
            if at_rest != Vec3A::ZERO {
                self.displacement.field().for_each_term(*point, at_rest.into(), |node, term| {
                    gradient.nodes[node as usize] += term;
                });
                self.weights.add_slopes(influences, &mut gradient.channels);
            }
        }
        energy
    }

    /// The energy of one edge past its limit. Its slopes are added to its samples'.
    fn hold_edge(
        &self,
        limit: &Limit,
        samples: [usize; 4],
        positions: &[Vec3A],
        slopes: &mut [Vec3A],
    ) -> f32 {
        let [from, to, ..] = samples;
        let edge = positions[to] - positions[from];
        let length = edge.length().max(f32::MIN_POSITIVE);
        let along = edge / length;
        let stretch = (length - limit.max_length).max(0.0);
        if stretch > 0.0 {
            slopes[to] += along * (self.limit_weight * stretch);
            slopes[from] -= along * (self.limit_weight * stretch);
        }
        let mut crease = 0.0;
        if limit.max_fold.is_finite() {
            let wings = [samples[2], samples[3]];
            let reaches = wings.map(|wing| positions[wing] - positions[from]);
            let normals = [along.cross(reaches[0]), reaches[1].cross(along)];
            let fold = normals[0].angle_between(normals[1]);
            if fold > limit.max_fold {
                crease = (fold - limit.max_fold) * limit.height;
                let sign = normals[0].cross(normals[1]).dot(along).signum();
                let torque = self.limit_weight * crease * limit.height * sign;
                for ((wing, reach), normal) in wings.into_iter().zip(reaches).zip(normals) {
                    // A wing folds the edge by moving along its face's normal, the more the lower it is.
                    let (normal, height) = normal.normalize_and_length();
                    let slope = normal * (-torque / height.max(MIN_HEIGHT_SHARE * limit.height));
                    let share = (reach.dot(along) / length).clamp(-1.0, 2.0);
                    slopes[wing] += slope;
                    slopes[to] -= slope * share;
                    slopes[from] -= slope * (1.0 - share);
                }
            }
        }
        self.limit_weight * (stretch * stretch + crease * crease) / 2.0
    }
}

/// How many metres short of its level a demand's place is. It is negative once the demand is met.
fn shortfall(demand: &Demand, samples: [usize; 3], positions: &[Vec3A]) -> f32 {
    let [a, b, c] = samples.map(|sample| positions[sample]);
    let place = a * demand.barycentric.x + b * demand.barycentric.y + c * demand.barycentric.z;
    demand.level - place.dot(demand.direction.into())
}

impl Change {
    /// Every node's three numbers, and then every channel's.
    fn numbers(&self) -> impl Iterator<Item = f32> + '_ {
        self.nodes.iter().flat_map(Vec3A::to_array).chain(self.channels.iter().copied())
    }

    /// Sets all the [`numbers`](Self::numbers), given each in its own unit.
    fn set_numbers(&mut self, numbers: &[f32], units: &[f32]) {
        let first_channel = 3 * self.nodes.len();
        for (index, node) in self.nodes.iter_mut().enumerate() {
            *node = Vec3A::from_slice(&numbers[3 * index..]) * units[3 * index];
        }
        for (channel, index) in self.channels.iter_mut().zip(first_channel..) {
            *channel = numbers[index] * units[index];
        }
    }
}
