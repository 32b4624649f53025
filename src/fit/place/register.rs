//! Matching a piece to one slot's skin from one start, by iterated closest points (Chen and
//! Medioni, 1992), with the limbs' angles among the unknowns.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec3A};

use super::figure::{LimbSwing, PosableBody, Swing};
use super::samples::Cloth;
use super::targets::Target;

/// How many numbers are solved for. In order: the scale, and the width and depth against it, as
/// logarithms; a shift in limb sizes; a turn as a scaled axis; four angles that both sides' limbs share;
/// five by which the sides differ; and the turn of the hips.
const UNKNOWNS: usize = 21;
type Unknowns = [f32; UNKNOWNS];
/// Where each of those starts among the unknowns.
const FIRST_SHIFT: usize = 3;
const FIRST_TURN: usize = 6;
const FIRST_SWING: usize = 9;
const FIRST_DIFFERENCE: usize = 13;
const FIRST_HIPS: usize = 18;

/// How far cloth usually stands off the skin. This and the next two are shares of the limb's size.
const EASE: f32 = 0.07;
/// A miss beyond this is a brim, a flare or a mistake, and pulls less and less.
const OUTLIER_MISS: f32 = 0.25;
/// How much further off a place seems for facing squarely another way.
const FACING_DISTANCE: f32 = 0.6;
/// Misses along the skin count this much against those across it: they are mostly the gaps between
/// samples. Bare core skin counts for more, since nothing else keeps a piece from shrinking.
const ALONG_WEIGHT: f32 = 0.05;
const CORE_ALONG_WEIGHT: f32 = 0.15;
/// Cloth inside the skin counts this much against cloth as far outside: the fit can draw it out,
/// but never takes it in.
const INSIDE_WEIGHT: f32 = 0.6;
/// The share of the cost that is bare core skin.
const CORE_SHARE: f32 = 0.4;
/// Keeps a step short where the pairs say little about an unknown, as about the turn of a round
/// hat.
const DAMPING: f32 = 0.02;
/// The step for numerical derivatives.
const DERIVATIVE_STEP: f32 = 1e-3;

/// What a turn costs where any is as likely as another.
const FREE_TURN_COST: f32 = 0.05;

/// What it costs each unknown to leave zero; infinite if it may not.
fn stiffness(target: &Target, is_centred: bool) -> Unknowns {
    let free_if = |is_free: bool, cost: f32| if is_free { cost } else { f32::INFINITY };
    let has_arms = target.slot.name == "chest";
    let has_legs = ["chest", "legs"].contains(&target.slot.name);
    // A boot or a glove may lie at any angle, but what goes on the trunk stands nearly upright.
    let turn = if target.slot.paired { FREE_TURN_COST } else { 1.5 };
    // A garment with no symmetry may have been modelled on a figure in any pose, facing any way.
    let is_posed = has_legs && !is_centred;
    [
        // Scale, width and depth. Any size will do, but proportions should stay.
        0.0,
        2.0,
        2.0,
        // Shift sideways, up and forward.
        free_if(!is_centred, 0.0),
        0.0,
        0.0,
        // Turn about the same three axes.
        turn,
        free_if(!is_centred, if is_posed { FREE_TURN_COST } else { turn }),
        free_if(!is_centred, turn),
        // Arms down, arms forward, elbows bent and legs apart.
        free_if(has_arms, 0.002),
        free_if(has_arms, 0.05),
        free_if(has_arms, 0.02),
        free_if(has_legs, 0.1),
        // The same on one side and its opposite on the other, and then a stride.
        free_if(is_posed && has_arms, 0.05),
        free_if(is_posed && has_arms, 0.05),
        free_if(is_posed && has_arms, 0.05),
        free_if(is_posed, 0.2),
        free_if(is_posed, 0.2),
        // The hips against the chest.
        free_if(is_posed && has_arms, 0.5),
        free_if(is_posed && has_arms, 0.5),
        free_if(is_posed && has_arms, 0.5),
    ]
}

/// One way that a piece might be worn.
#[derive(Clone)]
pub(super) struct Attempt<'a> {
    pub target: &'a Target,
    /// The turn and scale that the piece starts with, about its `origin`.
    start_linear: Mat3,
    /// Where `origin` starts, in the figure's frame.
    start_centre: Vec3,
    /// The middle of the piece in its file.
    origin: Vec3,
    unknowns: Unknowns,
    stiffness: Unknowns,
    /// How badly the piece matches. Lower is better, and costs are comparable between slots.
    pub cost: f32,
}

/// A sample in the figure's frame, with its position in limb sizes.
struct Posed {
    position: Vec3A,
    normal: Vec3A,
}

/// The nearest sample of the other kind, cloth or skin, that has been found so far.
#[derive(Clone, Copy)]
struct Nearest {
    /// The squared distance, with the penalty for facing another way.
    apart: f32,
    index: usize,
}

/// A sample of the cloth and one of the skin that are drawn together.
struct Pair {
    cloth: usize,
    skin: usize,
    /// The skin's normal in its present pose.
    normal: Vec3,
    /// The square roots of the weights across the skin and along it.
    across: f32,
    along: f32,
}

impl<'a> Attempt<'a> {
    /// The piece's `origin` goes to `centre`, turned and scaled by `linear`. One that `is_centred`
    /// is symmetric, and stays square to the body.
    pub fn new(
        target: &'a Target,
        origin: Vec3,
        linear: Mat3,
        centre: Vec3,
        is_centred: bool,
        arm_down: f32,
    ) -> Self {
        let mut unknowns = [0.0; UNKNOWNS];
        unknowns[FIRST_SWING] = arm_down;
        let stiffness = stiffness(target, is_centred);
        Self {
            target,
            start_linear: linear,
            start_centre: centre,
            origin,
            unknowns,
            stiffness,
            cost: f32::INFINITY,
        }
    }

    pub fn swing(&self) -> Swing {
        swing(&self.unknowns)
    }

    /// The largest angle, in radians, by which one side's limbs differ from the other's, or the hips from the chest.
    pub fn lopsidedness(&self) -> f32 {
        let limbs = self.unknowns[FIRST_DIFFERENCE..FIRST_HIPS].iter().map(|half| 2.0 * half.abs());
        limbs.fold(self.swing().hips.length(), f32::max)
    }

    pub fn figure_from_file(&self) -> Affine3A {
        self.placing(&self.unknowns)
    }

    /// The matrix from the piece's file to the figure's frame, for some values of the unknowns.
    fn placing(&self, unknowns: &Unknowns) -> Affine3A {
        let stretch = (Vec3::new(unknowns[1], 0.0, unknowns[2]) + unknowns[0]).exp();
        let turn =
            Mat3::from_quat(Quat::from_scaled_axis(Vec3::from_slice(&unknowns[FIRST_TURN..])));
        let shift =
            self.start_centre + Vec3::from_slice(&unknowns[FIRST_SHIFT..]) * self.target.size;
        Affine3A::from_mat3_translation(
            Mat3::from_diagonal(stretch) * turn * self.start_linear,
            shift,
        ) * Affine3A::from_translation(-self.origin)
    }

    /// Takes this many steps, pairing the samples afresh before each, and leaves the cost up to
    /// date.
    pub fn improve(&mut self, figure: &PosableBody, cloth: &[Cloth], steps: usize) {
        for _ in 0..steps {
            let pairs = self.pair_up(figure, cloth);
            self.step(figure, cloth, &pairs);
        }
        self.pair_up(figure, cloth);
    }

    /// Pairs each place on the cloth with the nearest skin, and each on the core with the nearest
    /// cloth, and sets the cost.
    fn pair_up(&mut self, figure: &PosableBody, cloth: &[Cloth]) -> Vec<Pair> {
        let placing = self.figure_from_file();
        let parts = figure.parts(self.swing());
        let size = self.target.size;
        let for_normals = placing.matrix3.inverse().transpose();
        let skin: Vec<Posed> = (self.target.skin.iter())
            .map(|skin| {
                let posing = skin.parts.blend(|part| parts[part]);
                let normal = posing.transform_vector3a(skin.normal.into()).normalize_or_zero();
                Posed { position: posing.transform_point3a(skin.position.into()) / size, normal }
            })
            .collect();
        let placed: Vec<Posed> = (cloth.iter())
            .map(|cloth| {
                let normal = (for_normals * Vec3A::from(cloth.normal)).normalize_or_zero();
                Posed { position: placing.transform_point3a(cloth.position.into()) / size, normal }
            })
            .collect();
        let turned_away = |on_cloth: usize, on_skin: usize| {
            let cosine = placed[on_cloth].normal.dot(skin[on_skin].normal);
            1.0 - if cloth[on_cloth].is_double { cosine.abs() } else { cosine }
        };

        // Find the nearest skin to each sample of cloth, and the nearest cloth to each of skin.
        let mut of_cloth = vec![Nearest { apart: f32::INFINITY, index: 0 }; cloth.len()];
        let mut of_skin = vec![Nearest { apart: f32::INFINITY, index: 0 }; skin.len()];
        for (on_cloth, of_cloth) in of_cloth.iter_mut().enumerate() {
            for (on_skin, of_skin) in of_skin.iter_mut().enumerate() {
                let apart = placed[on_cloth].position.distance_squared(skin[on_skin].position);
                if apart < of_cloth.apart.max(of_skin.apart) {
                    let apart =
                        apart + FACING_DISTANCE * FACING_DISTANCE * turned_away(on_cloth, on_skin);
                    if apart < of_cloth.apart {
                        *of_cloth = Nearest { apart, index: on_skin };
                    }
                    if apart < of_skin.apart {
                        *of_skin = Nearest { apart, index: on_cloth };
                    }
                }
            }
        }

        // The cost starts with the unknowns' stiffness, and each pair adds its miss. The logarithm
        // lets a far miss count for little, and the pair's weight is that function's slope.
        let core: Vec<usize> =
            (0..skin.len()).filter(|&on_skin| self.target.skin[on_skin].is_core).collect();
        let cloth_share = (1.0 - CORE_SHARE) / cloth.len() as f32;
        let core_share = CORE_SHARE / core.len() as f32;
        let from_cloth = of_cloth
            .iter()
            .enumerate()
            .map(|(on_cloth, near)| (on_cloth, near.index, cloth_share, ALONG_WEIGHT));
        let from_core = core
            .iter()
            .map(|&on_skin| (of_skin[on_skin].index, on_skin, core_share, CORE_ALONG_WEIGHT));
        let finite = self
            .stiffness
            .iter()
            .zip(&self.unknowns)
            .filter(|(stiffness, _)| stiffness.is_finite());
        self.cost = finite.map(|(stiffness, value)| stiffness * value * value).sum();
        let pair = |(on_cloth, on_skin, share, along): (usize, usize, f32, f32)| {
            let miss =
                placed[on_cloth].position - skin[on_skin].position - skin[on_skin].normal * EASE;
            let height = miss.dot(skin[on_skin].normal);
            let across = if height < 0.0 { INSIDE_WEIGHT } else { 1.0 };
            let squared = (across * height * height + along * miss.length_squared())
                / (OUTLIER_MISS * OUTLIER_MISS);
            self.cost += share * (squared.ln_1p() + turned_away(on_cloth, on_skin));
            let weight = share / ((1.0 + squared) * OUTLIER_MISS * OUTLIER_MISS);
            Pair {
                cloth: on_cloth,
                skin: on_skin,
                normal: skin[on_skin].normal.into(),
                across: (weight * across).sqrt(),
                along: (weight * along).sqrt(),
            }
        };
        from_cloth.chain(from_core).map(pair).collect()
    }

    /// Each pair's weighted miss, for some values of the unknowns: the whole miss in XYZ, and its
    /// part across the skin in W.
    fn residuals(
        &self,
        figure: &PosableBody,
        cloth: &[Cloth],
        pairs: &[Pair],
        unknowns: &Unknowns,
    ) -> Vec<glam::Vec4> {
        let placing = self.placing(unknowns);
        let parts = figure.parts(swing(unknowns));
        let of_pair = |pair: &Pair| {
            let skin = &self.target.skin[pair.skin];
            let posed: Vec3 = skin
                .parts
                .iter()
                .map(|(part, share)| parts[part].transform_point3(skin.position) * share)
                .sum();
            let miss = (placing.transform_point3(cloth[pair.cloth].position) - posed)
                / self.target.size
                - pair.normal * EASE;
            (miss * pair.along).extend(miss.dot(pair.normal) * pair.across)
        };
        pairs.iter().map(of_pair).collect()
    }

    /// One damped Gauss-Newton step.
    fn step(&mut self, figure: &PosableBody, cloth: &[Cloth], pairs: &[Pair]) {
        let free: Vec<usize> = (0..UNKNOWNS).filter(|&i| self.stiffness[i].is_finite()).collect();
        let now = self.residuals(figure, cloth, pairs, &self.unknowns);
        let slope = |&unknown: &usize| {
            let mut nudged = self.unknowns;
            nudged[unknown] += DERIVATIVE_STEP;
            let after = self.residuals(figure, cloth, pairs, &nudged);
            after
                .iter()
                .zip(&now)
                .map(|(&after, &now)| (after - now) / DERIVATIVE_STEP)
                .collect::<Vec<_>>()
        };
        let slopes: Vec<Vec<glam::Vec4>> = free.iter().map(slope).collect();
        let dot = |a: &[glam::Vec4], b: &[glam::Vec4]| {
            a.iter().zip(b).map(|(&a, &b)| a * b).sum::<glam::Vec4>().element_sum()
        };

        // The normal equations, each row with its right-hand side at the end.
        let mut rows: Vec<Vec<f32>> = Vec::new();
        for (row, &unknown) in free.iter().enumerate() {
            let mut entries: Vec<f32> =
                slopes.iter().map(|other| dot(&slopes[row], other)).collect();
            entries[row] += self.stiffness[unknown] + DAMPING;
            entries
                .push(-dot(&slopes[row], &now) - self.stiffness[unknown] * self.unknowns[unknown]);
            rows.push(entries);
        }
        // Gauss-Jordan; the matrix is positive definite, so it needs no pivoting.
        for pivot in 0..rows.len() {
            let unit: Vec<f32> =
                rows[pivot].iter().map(|entry| entry / rows[pivot][pivot]).collect();
            for row in &mut rows {
                let factor = row[pivot];
                for (entry, unit) in row.iter_mut().zip(&unit) {
                    *entry -= factor * unit;
                }
            }
            rows[pivot] = unit;
        }
        if rows.iter().all(|row| row[free.len()].is_finite()) {
            for (&unknown, row) in free.iter().zip(&rows) {
                self.unknowns[unknown] += row[free.len()];
            }
        }
    }
}

fn swing(unknowns: &Unknowns) -> Swing {
    let shared = &unknowns[FIRST_SWING..];
    let difference = &unknowns[FIRST_DIFFERENCE..];
    let side = |sign: f32| LimbSwing {
        arm_down: shared[0] + sign * difference[0],
        arm_forward: shared[1] + sign * difference[1],
        elbow: shared[2] + sign * difference[2],
        leg_out: shared[3] + sign * difference[3],
        leg_forward: sign * difference[4],
    };
    Swing { sides: [1.0, -1.0].map(side), hips: Vec3::from_slice(&unknowns[FIRST_HIPS..]) }
}
