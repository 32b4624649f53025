//! Matching a piece to one slot's skin from one start, by iterated closest points (Chen and
//! Medioni, 1992), with the limbs' angles among the unknowns.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec3A};

use super::figure::{PosableBody, Swing};
use super::samples::Cloth;
use super::targets::Target;

/// The unknowns: scale, and width and depth against it, as logarithms; a shift in limb sizes; a
/// turn; and the [`Swing`].
const UNKNOWNS: usize = 13;
type Unknowns = [f32; UNKNOWNS];
const SHIFT: usize = 3;
const TURN: usize = 6;
const SWING: usize = 9;

/// All these are shares of the limb's size. How far cloth usually stands off the skin:
const EASE: f32 = 0.07;
/// A miss beyond this is a brim, a flare or a mistake, and pulls less and less.
const LOOSE: f32 = 0.25;
/// How much further off a place seems for facing squarely another way.
const FACING: f32 = 0.6;
/// Misses along the skin count this much against those across it: they are mostly the gaps
/// between samples. Bare core skin counts for more, since nothing else keeps a piece from shrinking.
const ALONG: f32 = 0.05;
const ALONG_CORE: f32 = 0.15;
/// Cloth inside the skin counts this much against cloth as far outside: the fit can draw it out,
/// but never takes it in.
const INSIDE: f32 = 0.6;
/// The share of the cost that is bare core skin.
const CORE_SHARE: f32 = 0.4;
const DAMPING: f32 = 0.02;
/// The step for numerical derivatives.
const NUDGE: f32 = 1e-3;

/// What it costs each unknown to leave zero; infinite if it may not.
fn stiffness(target: &Target, is_centred: bool) -> Unknowns {
    let free_if = |is_free: bool, cost: f32| if is_free { cost } else { f32::INFINITY };
    let has_arms = target.slot.name == "chest";
    let has_legs = ["chest", "legs"].contains(&target.slot.name);
    let turn = if target.slot.paired { 0.05 } else { 1.5 };
    [
        0.0,
        2.0,
        2.0,
        free_if(!is_centred, 0.0),
        0.0,
        0.0,
        turn,
        free_if(!is_centred, turn),
        free_if(!is_centred, turn),
        free_if(has_arms, 0.002),
        free_if(has_arms, 0.05),
        free_if(has_arms, 0.02),
        free_if(has_legs, 0.1),
    ]
}

/// One way that a piece might be worn.
#[derive(Clone)]
pub(super) struct Attempt<'a> {
    pub target: &'a Target,
    /// The piece about its centre, and where that starts.
    start: (Mat3, Vec3),
    origin: Vec3,
    unknowns: Unknowns,
    stiffness: Unknowns,
    /// Lower is better; comparable between slots.
    pub cost: f32,
}

struct Pair {
    cloth: usize,
    skin: usize,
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
        unknowns[SWING] = arm_down;
        let stiffness = stiffness(target, is_centred);
        Self { target, start: (linear, centre), origin, unknowns, stiffness, cost: f32::INFINITY }
    }

    pub fn swing(&self) -> Swing {
        swing(&self.unknowns)
    }

    pub fn figure_from_file(&self) -> Affine3A {
        self.placing(&self.unknowns)
    }

    fn placing(&self, unknowns: &Unknowns) -> Affine3A {
        let stretch = (Vec3::new(unknowns[1], 0.0, unknowns[2]) + unknowns[0]).exp();
        let turn = Mat3::from_quat(Quat::from_scaled_axis(Vec3::from_slice(&unknowns[TURN..])));
        let shift = self.start.1 + Vec3::from_slice(&unknowns[SHIFT..]) * self.target.size;
        Affine3A::from_mat3_translation(Mat3::from_diagonal(stretch) * turn * self.start.0, shift)
            * Affine3A::from_translation(-self.origin)
    }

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
        let skin: Vec<(Vec3A, Vec3A)> = (self.target.skin.iter())
            .map(|skin| {
                let posing = skin.parts.blend(|part| parts[part]);
                let normal = posing.transform_vector3a(skin.normal.into()).normalize_or_zero();
                (posing.transform_point3a(skin.position.into()) / size, normal)
            })
            .collect();
        let placed: Vec<(Vec3A, Vec3A)> = (cloth.iter())
            .map(|cloth| {
                let normal = (for_normals * Vec3A::from(cloth.normal)).normalize_or_zero();
                (placing.transform_point3a(cloth.position.into()) / size, normal)
            })
            .collect();
        let turned_away = |c: usize, s: usize| {
            let cosine = placed[c].1.dot(skin[s].1);
            1.0 - if cloth[c].is_double { cosine.abs() } else { cosine }
        };

        let mut of_cloth = vec![(f32::INFINITY, 0); cloth.len()];
        let mut of_skin = vec![(f32::INFINITY, 0); skin.len()];
        for (c, of_cloth) in of_cloth.iter_mut().enumerate() {
            for (s, of_skin) in of_skin.iter_mut().enumerate() {
                let apart = placed[c].0.distance_squared(skin[s].0);
                if apart < of_cloth.0.max(of_skin.0) {
                    let apart = apart + FACING * FACING * turned_away(c, s);
                    *of_cloth = if apart < of_cloth.0 { (apart, s) } else { *of_cloth };
                    *of_skin = if apart < of_skin.0 { (apart, c) } else { *of_skin };
                }
            }
        }

        let core: Vec<usize> = (0..skin.len()).filter(|&s| self.target.skin[s].is_core).collect();
        let cloth_share = (1.0 - CORE_SHARE) / cloth.len() as f32;
        let core_share = CORE_SHARE / core.len() as f32;
        let from_cloth =
            of_cloth.iter().enumerate().map(|(c, near)| (c, near.1, cloth_share, ALONG));
        let from_core = core.iter().map(|&s| (of_skin[s].1, s, core_share, ALONG_CORE));
        let finite = self.stiffness.iter().zip(&self.unknowns).filter(|pair| pair.0.is_finite());
        self.cost = finite.map(|(stiffness, value)| stiffness * value * value).sum();
        let pair = |(c, s, share, along): (usize, usize, f32, f32)| {
            let miss = placed[c].0 - skin[s].0 - skin[s].1 * EASE;
            let height = miss.dot(skin[s].1);
            let across = if height < 0.0 { INSIDE } else { 1.0 };
            let squared =
                (across * height * height + along * miss.length_squared()) / (LOOSE * LOOSE);
            self.cost += share * (squared.ln_1p() + turned_away(c, s));
            let weight = share / ((1.0 + squared) * LOOSE * LOOSE);
            Pair {
                cloth: c,
                skin: s,
                normal: skin[s].1.into(),
                across: (weight * across).sqrt(),
                along: (weight * along).sqrt(),
            }
        };
        from_cloth.chain(from_core).map(pair).collect()
    }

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
            nudged[unknown] += NUDGE;
            let after = self.residuals(figure, cloth, pairs, &nudged);
            after.iter().zip(&now).map(|(&after, &now)| (after - now) / NUDGE).collect::<Vec<_>>()
        };
        let slopes: Vec<Vec<glam::Vec4>> = free.iter().map(slope).collect();
        let dot = |a: &[glam::Vec4], b: &[glam::Vec4]| {
            a.iter().zip(b).map(|(&a, &b)| a * b).sum::<glam::Vec4>().element_sum()
        };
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
                row.iter_mut().zip(&unit).for_each(|(entry, unit)| *entry -= factor * unit);
            }
            rows[pivot] = unit;
        }
        if rows.iter().all(|row| row[free.len()].is_finite()) {
            free.iter()
                .zip(&rows)
                .for_each(|(&unknown, row)| self.unknowns[unknown] += row[free.len()]);
        }
    }
}

fn swing(unknowns: &Unknowns) -> Swing {
    let [.., arm_down, arm_forward, elbow, leg_out] = *unknowns;
    Swing { arm_down, arm_forward, elbow, leg_out }
}
