//! The smallest, smoothest outward movement of a piece that meets a list of constraints.
//!
//! With its weights fixed, a posed point is linear in its position at rest, so each poke in each
//! pose is one linear inequality. The inequalities are met as one-sided springs, by an active-set
//! method. The unknowns are the movements of the nodes of a [`Field`], and not of the points.

use glam::{Vec3, Vec3A};

use super::field::Field;
use super::mirror::Mirror;
use super::working_piece::WorkingPiece;
use crate::geometry::{Triangle, area_normal, conjugate_gradients, corners};
use crate::outfit::{Body, Stuff};

/// What it costs a point to move at all. Against the two below, a swell in plain cloth dies away
/// over about three nodes, and one among straps and buckles, with their many points, sooner.
const SIZE_COST: f32 = 0.15;
/// What it costs to move differently from each neighbour, and from their mean.
const STRETCH_COST: f32 = 0.15;
const BEND_COST: f32 = 3.0;
/// Plate is this many times stiffer than cloth, so that it swells as a whole and does not dent.
const PLATE_STIFFNESS: f32 = 4.0;
/// The spring that keeps a node from moving inward or past the cap, and a face from folding.
const BOUND_WEIGHT: f32 = 200.0;
/// About this share of the nodes is at a bound at any one time. It only scales the search's steps.
const BOUND_NODE_SHARE: f32 = 0.1;
/// A face that folded is pushed back to this share of its area.
const UNFOLDED_SHARE: f32 = 0.2;

/// A face met at a shallower angle than this sine is grazed.
const GRAZING_SINE: f32 = 0.5;

/// The active set is chosen afresh in this many passes, and after that only grows, so that it
/// cannot cycle.
const FREE_PASSES: usize = 4;
/// A solve that has not settled by then is near enough: the next round starts from it.
const MAX_PASSES: usize = 8;
/// The most steps of conjugate gradients in one pass.
const STEPS_PER_PASS: usize = 50;

/// A linear inequality on the nodes' movements: the sum over `terms` of `coefficient . movement`
/// must reach `minimum`.
#[derive(Debug, Clone)]
pub(super) struct NodeConstraint {
    /// The nodes that count, each with its coefficient.
    terms: Vec<(u32, Vec3A)>,
    minimum: f32,
    /// The stiffness of the spring that stands for the constraint while it is not met.
    weight: f32,
}

impl NodeConstraint {
    /// The left side of the inequality, for these movements of the nodes.
    fn value(&self, nodes: &[Vec3A]) -> f32 {
        let products = self.terms.iter().map(|&(node, term)| term * nodes[node as usize]);
        products.sum::<Vec3A>().element_sum()
    }
}

/// How a face must move to get past a point: along `direction`, by `distance`.
pub(super) struct Push {
    pub direction: Vec3,
    pub distance: f32,
    /// Whether the face runs across the body, as the cap that closes a boot or a collar does.
    /// Pushing such a face only chases it up the limb.
    pub is_grazing: bool,
}

impl Push {
    /// The push that takes a place on a face straight through a point.
    pub fn through(place: Vec3, point: Vec3, clearance: f32) -> Self {
        let (direction, gap) = (point - place).normalize_and_length();
        Self { direction, distance: gap + clearance, is_grazing: false }
    }

    /// The push for a face that is `behind` metres behind a point, along the point's `normal`. It
    /// is half way between the two normals: along the skin's alone, a grazing face would be thrown
    /// far, and along the face's alone, a strap's edge would slide sideways.
    pub fn past(face: [Vec3; 3], normal: Vec3, behind: f32, clearance: f32) -> Self {
        let across = area_normal(face).normalize_or(normal);
        let across = across * across.dot(normal).signum();
        let direction = (across + normal).normalize_or(normal);
        Self {
            direction,
            distance: behind * across.dot(normal) / across.dot(direction) + clearance,
            is_grazing: across.dot(normal) < GRAZING_SINE,
        }
    }
}

/// Works out one stage's movement of one piece.
#[derive(Debug, Clone)]
pub(super) struct DisplacementSolver {
    field: Field,
    /// Where each point was before this stage.
    unmoved: Vec<Vec3>,
    /// Each point's movement in earlier stages, which this stage adds to.
    earlier_moves: Vec<Vec3>,
    /// Each node's movement in this stage.
    pub nodes: Vec<Vec3A>,
    /// The furthest that a node may move, in metres.
    cap: f32,
    /// What the costs of stretching and bending are multiplied by.
    stiffness: f32,
    /// The constraints that keep faces which once folded from folding again.
    unfolding: Vec<NodeConstraint>,
}

impl DisplacementSolver {
    pub fn new(body: &Body, working: &WorkingPiece, cap: f32) -> Self {
        let skin = body.surface();
        let outward = |&point: &Vec3| {
            skin.bvh().closest(point, f32::INFINITY).map_or(Vec3::Y, |hit| skin.normal_at(&hit))
        };
        let outward = working.points().iter().map(outward).collect();
        let mut field =
            Field::new(working.surface(), outward, body.scale(), Some(Mirror::of_body(body)));
        field.hold(&working.pinned);
        let is_plate = working.is_rigid() || working.wear.stuff == Stuff::Plate;
        Self {
            nodes: vec![Vec3A::ZERO; field.node_count()],
            field,
            unmoved: working.points(),
            earlier_moves: working.moves.clone(),
            cap,
            stiffness: if is_plate { PLATE_STIFFNESS } else { 1.0 },
            unfolding: Vec::new(),
        }
    }

    pub fn field(&self) -> &Field {
        &self.field
    }

    pub fn point_count(&self) -> usize {
        self.unmoved.len()
    }

    /// Where a point was before this stage.
    pub fn unmoved(&self, point: usize) -> Vec3 {
        self.unmoved[point]
    }

    /// The cost of some movements of the nodes, for their size, their unevenness and the bounds that they
    /// break. Its `gradient` is overwritten.
    pub fn cost(&self, nodes: &[Vec3A], gradient: &mut [Vec3A]) -> f64 {
        self.resist(nodes, gradient);
        let mut sum = 0.0;
        for ((&by, &outward), slope) in nodes.iter().zip(&self.field.outward).zip(gradient) {
            let excess = by - self.bounded(by, outward);
            sum += f64::from(by.dot(*slope) + BOUND_WEIGHT * excess.length_squared());
            *slope += excess * BOUND_WEIGHT;
        }
        sum / 2.0
    }

    /// About how sharply the cost curves along each node, given how stiffly each point is held.
    pub fn curvatures(&self, stiffness: &[f32]) -> Vec<f32> {
        let mut curvatures = self.resistances();
        for (point, stiffness) in stiffness.iter().enumerate() {
            for (node, share) in self.field.shares(point) {
                curvatures[node] += stiffness * share;
            }
        }
        curvatures.iter().map(|curvature| curvature + BOUND_WEIGHT * BOUND_NODE_SHARE).collect()
    }

    /// Brings each node within the bounds, which springs leave a little broken. A point's movement is a
    /// mean of its nodes', so the bounds then hold for every point too.
    pub fn clamp(&self, nodes: &mut [Vec3A]) {
        for (node, &outward) in nodes.iter_mut().zip(&self.field.outward) {
            *node = self.bounded(*node, outward);
        }
    }

    /// The movement nearest to this one that is neither inward nor past the cap.
    fn bounded(&self, by: Vec3A, outward: Vec3) -> Vec3A {
        let outward = Vec3A::from(outward);
        (by - outward * by.dot(outward).min(0.0)).clamp_length_max(self.cap)
    }

    /// Overwrites `out` with the force with which the cloth resists some movements of the nodes: for size,
    /// stretch (the Laplacian) and bend (the Laplacian twice).
    fn resist(&self, nodes: &[Vec3A], out: &mut [Vec3A]) {
        let links = &self.field.links;
        let laplacian = |x: &[Vec3A], node: usize| {
            links.around(node).map(|near| x[node] - x[near]).sum::<Vec3A>()
        };
        let mut curvature = Vec::with_capacity(nodes.len());
        for (node, out) in out.iter_mut().enumerate() {
            let difference = laplacian(nodes, node);
            let degree = links.around(node).len() as f32;
            *out =
                nodes[node] * self.size_cost(node) + difference * (STRETCH_COST * self.stiffness);
            curvature.push(difference * (BEND_COST * self.stiffness / degree.max(1.0).powi(2)));
        }
        for (node, out) in out.iter_mut().enumerate() {
            *out += laplacian(&curvature, node);
        }
    }

    /// The diagonal of the matrix that [`resist`](Self::resist) multiplies by, near enough.
    fn resistances(&self) -> Vec<f32> {
        let of_node = |node: usize| {
            let degree = self.field.links.around(node).len() as f32;
            self.size_cost(node) + (STRETCH_COST * degree + BEND_COST) * self.stiffness
        };
        (0..self.field.node_count()).map(of_node).collect()
    }

    fn size_cost(&self, node: usize) -> f32 {
        SIZE_COST * self.field.loads[node].max(1.0)
    }

    /// The constraint that the sum of `pull . movement` over a face's corners grow by `increase`
    /// from what it is now. Returns none if that cannot be done within the cap: nothing is moved
    /// for a point that would stay bare.
    pub fn constraint(
        &self,
        face: Triangle,
        pulls: [Vec3; 3],
        increase: f32,
        weight: f32,
    ) -> Option<NodeConstraint> {
        let mut terms = Vec::new();
        for (&point, pull) in face.iter().zip(pulls) {
            self.field.for_each_term(point as usize, pull, |node, term| terms.push((node, term)));
        }

        // The corners share nodes, so the terms of each node are summed.
        terms.sort_by_key(|&(node, _)| node);
        let runs = terms.chunk_by(|(a, _), (b, _)| a == b);
        let terms = runs.map(|run| (run[0].0, run.iter().map(|&(_, term)| term).sum())).collect();
        let mut constraint = NodeConstraint { terms, minimum: increase, weight };
        constraint.minimum += constraint.value(&self.nodes);
        let reachable =
            self.cap * constraint.terms.iter().map(|(_, term)| term.length()).sum::<f32>();
        (constraint.minimum <= reachable).then_some(constraint)
    }

    /// Moves the working piece to meet the constraints, and solves once more if that folded any
    /// face.
    pub fn meet(&mut self, constraints: &[&NodeConstraint], working: &mut WorkingPiece) {
        self.solve(constraints);
        self.apply(working);
        let folded = working.flipped();
        if !folded.is_empty() {
            let now = working.points();
            let unfolding: Vec<NodeConstraint> =
                folded.into_iter().filter_map(|face| self.unfold(working, &now, face)).collect();
            self.unfolding.extend(unfolding);
            self.solve(constraints);
            self.apply(working);
        }
    }

    /// Sets the working piece's movement from the nodes'.
    pub fn apply(&self, working: &mut WorkingPiece) {
        for (point, by) in working.moves.iter_mut().enumerate() {
            *by = self.earlier_moves[point] + self.field.movement(&self.nodes, point);
        }
    }

    /// The constraint that opens a folded face again, given the points as they are `now`. The
    /// face's area, seen along the normal that it started with, is near enough linear in its
    /// corners.
    fn unfold(&self, working: &WorkingPiece, now: &[Vec3], face: usize) -> Option<NodeConstraint> {
        let triangle = working.surface().triangles()[face];
        let was = area_normal(corners(working.surface().points(), triangle));
        let [a, b, c] = corners(now, triangle);
        let normal = was.try_normalize()?;
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let pulls = [c - b, a - c, b - a].map(|edge| normal.cross(edge) / longest);
        let increase =
            (UNFOLDED_SHARE * was.length() - area_normal([a, b, c]).dot(normal)) / longest;
        self.constraint(triangle, pulls, increase, BOUND_WEIGHT)
    }

    /// Finds the nodes' movements, starting from the last ones.
    fn solve(&mut self, constraints: &[&NodeConstraint]) {
        let mut nodes = std::mem::take(&mut self.nodes);
        let all: Vec<&NodeConstraint> =
            constraints.iter().copied().chain(&self.unfolding).collect();
        let mut is_active = vec![false; all.len()];
        let mut bounds: Vec<NodeConstraint> = Vec::new();
        for pass in 0..MAX_PASSES {
            // The constraints that are not met are active.
            let only_grows = pass >= FREE_PASSES;
            let mut has_changed = pass == 0;
            for (is_active, constraint) in is_active.iter_mut().zip(&all) {
                let now = constraint.value(&nodes) < constraint.minimum || only_grows && *is_active;
                has_changed |= std::mem::replace(is_active, now) != now;
            }
            let broken = self.broken_bounds(&nodes);
            if !has_changed && broken.len() == bounds.len() {
                break;
            }

            // Solve with the active constraints and the broken bounds as springs.
            bounds = broken;
            let active = all
                .iter()
                .zip(&is_active)
                .filter(|&(_, &is_active)| is_active)
                .map(|(&constraint, _)| constraint);
            self.relax(&active.chain(&bounds).collect::<Vec<_>>(), &mut nodes);
        }
        self.clamp(&mut nodes);
        self.nodes = nodes;
    }

    /// A constraint for each node that has moved inward, or past the cap.
    fn broken_bounds(&self, nodes: &[Vec3A]) -> Vec<NodeConstraint> {
        let broken = |(node, (&by, &outward)): (usize, (&Vec3A, &Vec3))| {
            let (term, minimum) = if by.length() > self.cap {
                (-by.normalize(), -self.cap)
            } else {
                (Vec3A::from(outward), 0.0)
            };
            let terms = vec![(node as u32, term)];
            (term.dot(by) < minimum).then_some(NodeConstraint {
                terms,
                minimum,
                weight: BOUND_WEIGHT,
            })
        };
        nodes.iter().zip(&self.field.outward).enumerate().filter_map(broken).collect()
    }

    /// Moves the nodes to where they come to rest with these constraints as plain, two-sided
    /// springs.
    fn relax(&self, springs: &[&NodeConstraint], nodes: &mut [Vec3A]) {
        // The system's diagonal, for the preconditioner, and its right-hand side.
        let mut diagonal = self.resistances();
        let mut rhs = vec![Vec3A::ZERO; nodes.len()];
        for spring in springs {
            for &(node, term) in &spring.terms {
                diagonal[node as usize] += spring.weight * term.length_squared();
                rhs[node as usize] += term * (spring.weight * spring.minimum);
            }
        }

        let multiply = |x: &[Vec3A], out: &mut [Vec3A]| {
            self.resist(x, out);
            for spring in springs {
                let force = spring.weight * spring.value(x);
                for &(node, term) in spring.terms.iter() {
                    out[node as usize] += term * force;
                }
            }
        };
        conjugate_gradients(multiply, &diagonal, &rhs, nodes, STEPS_PER_PASS);
    }
}
