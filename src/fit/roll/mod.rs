//! Pushing sleeves and trouser legs up, into folds.

mod limb;
mod march;

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::affix::anchor;
use super::rebase::{rebased, skin};
use super::split::cut_edges;
use super::working_piece::displace;
use crate::geometry::Hit;
use crate::outfit::{Body, MM, Mesh, Model, Piece, Stuff, Surface};
use crate::rig::Weights;
use crate::{Error, Result};
use limb::{Bearing, Limb};
use march::Marcher;

/// Fully rolled, the hem is this far down the upper bone: clear of the joint as it bends.
const HIGHEST_HEM: f32 = 0.82;
/// Nothing moves above this share of the upper bone, which leaves the armpit and the crotch alone.
/// A piece that starts below it, such as a glove or a boot, is not rolled.
const FIXED_ABOVE: f32 = 0.45;
/// The length of limb that the cloth is bunched onto, and the folds it makes there.
const BUNCH_LENGTH: f32 = 105.0 * MM;
const FOLDS: usize = 3;
/// Rings are cut at these shares of each fold: its two shoulders, and the crease after it.
const RINGS_IN_FOLD: [f32; 3] = [0.27, 0.73, 1.0];
/// An edge is not cut within this share of a fold from its end, which would leave a sliver.
const NEAREST_CUT: f32 = 0.09;
/// The height of a fold when all the cloth is in it, and how far the creases stand off.
const FOLD_HEIGHT: f32 = 13.0 * MM;
const CREASE_LIFT: f32 = 3.0 * MM;
/// How far a crease wanders up and down the limb, in folds, and how much a fold's height varies.
const WANDER: f32 = 0.26;
const UNEVENNESS: f32 = 0.3;
/// A wide sleeve gathers: past this gap to the skin, only this share of the rest is kept.
const SNUG_GAP: f32 = 10.0 * MM;
const GATHERED: f32 = 0.3;
/// Over this share of the bunch the cloth passes from its old place and weights to the skin's.
const EASE_IN: f32 = 0.25;
/// A tube is tested for in this many directions round the limb.
const SPOKES: usize = 8;
/// Normals turn reliably only a little at a time.
const MOVE_STEPS: usize = 6;

/// A garment with its sleeves and trouser legs pushed up by `amount`: at 0 they are as they were,
/// and at 1 they end above the elbow or the knee. The cloth takes the weights of the skin where it
/// lands and bunches into folds, for which rings of vertices are added. It has no mask; fit it
/// next.
///
/// None if there is nothing to roll. Fails on an amount out of range, or a body that is no
/// humanoid.
pub fn roll(body: &Body, piece: &Piece, amount: f32) -> Result<Option<Model>> {
    if !(0.0..=1.0).contains(&amount) {
        return Err(Error::input(format!("roll is {amount}, and must be from 0 to 1")));
    }
    let piece = &piece.bound_to(body);
    let is_garment = piece.is_rigged() && piece.meshes().iter().any(|mesh| mesh.is_skinned);
    if amount == 0.0 || piece.wear.stuff != Stuff::Cloth || !is_garment {
        return Ok(None);
    }
    let limbs = Limb::all(body, body.humanoid()?);
    let mut model = rebased(body, piece)?;
    let marcher = Marcher::new(body);
    let mut has_rolled = false;
    for limb in &limbs {
        let plain = Piece::new(body, model.clone())?;
        if let Some(bunch) = Bunch::new(body, limb, plain.surface(), amount) {
            bunch.cut_rings(plain.surface(), &mut model);
            bunch.push_up(&marcher, Piece::new(body, model.clone())?.surface(), &mut model);
            has_rolled = true;
        }
    }
    model.wear.mask = None;
    Ok(has_rolled.then_some(model))
}

/// Whether a garment has a sleeve or a trouser leg that is long enough to roll.
pub(crate) fn can_roll(body: &Body, piece: &Piece) -> bool {
    let limbs = body.humanoid().map(|humanoid| Limb::all(body, humanoid));
    limbs.iter().flatten().any(|limb| Bunch::new(body, limb, piece.surface(), 1.0).is_some())
}

/// One sleeve or trouser leg, and the stretch of its limb that it is pushed onto.
struct Bunch<'a> {
    body: &'a Body,
    limb: &'a Limb,
    /// Where the cloth starts to move, in metres along the limb.
    start: f32,
    /// Where the cloth ended, in metres along the limb.
    old_hem: f32,
    /// Where the cloth will end, in metres along the limb.
    new_hem: f32,
}

/// The skin under a point of the piece, if that is on the limb.
fn anchor_on(body: &Body, limb: &Limb, piece: &Surface, point: usize) -> Option<Hit> {
    anchor(body, piece, point).filter(|hit| limb.has_skin[body.surface().point_at(hit)])
}

impl<'a> Bunch<'a> {
    /// The piece's sleeve or leg on this limb. Returns none if it has none that is long enough to
    /// roll.
    fn new(body: &'a Body, limb: &'a Limb, piece: &Surface, amount: f32) -> Option<Self> {
        let own =
            (0..piece.point_count()).filter(|&point| anchor_on(body, limb, piece, point).is_some());
        let alongs: Vec<f32> = own.map(|point| limb.bearing(piece.points()[point]).along).collect();
        let old_hem = alongs.iter().copied().reduce(f32::max)?;
        let [fixed, highest] = [FIXED_ABOVE, HIGHEST_HEM].map(|share| share * limb.upper_length);
        let new_hem = old_hem + (highest - old_hem) * amount;
        let start = (new_hem - BUNCH_LENGTH * body.scale()).max(fixed);
        let bunch = Self { body, limb, start, old_hem, new_hem };
        let is_long = old_hem > highest && alongs.iter().any(|&along| along < fixed);
        (is_long && bunch.is_tube(piece)).then_some(bunch)
    }

    /// Whether the cloth goes round this limb alone, as a skirt or a cape does not.
    fn is_tube(&self, piece: &Surface) -> bool {
        let skin = self.body.surface();
        let along = self.start.midpoint(self.old_hem);
        let centre = self.limb.centre(along);
        let is_other = |face: usize| !self.limb.has_skin[skin.triangles()[face][0] as usize];
        (0..SPOKES).all(|spoke| {
            let round = TAU * spoke as f32 / SPOKES as f32;
            let out = self.limb.place(Bearing { along, round, radius: 1.0 }) - centre;
            let other = skin.bvh().ray_where(centre, out, self.limb.upper_length, is_other);
            let room = other.map_or(self.limb.upper_length, |hit| hit.distance);
            piece.bvh().ray(centre, out, room).is_some()
        })
    }

    /// How far down the moving cloth a place is: 0 where it starts to move and 1 at its hem.
    fn share(&self, bearing: Bearing) -> f32 {
        (bearing.along - self.start) / (self.old_hem - self.start)
    }

    /// How many folds down the bunch a place is. Creases wander, and the hem does not.
    fn phase(&self, bearing: Bearing) -> f32 {
        let share = self.share(bearing);
        let wander = (bearing.round + TAU * share).sin() * (PI * share.clamp(0.0, 1.0)).sin();
        share * FOLDS as f32 + WANDER * wander
    }

    /// How far a place is lifted along the skin's normal.
    fn fold_height(&self, bearing: Bearing) -> f32 {
        let phase = self.phase(bearing).clamp(0.0, FOLDS as f32);
        let slack = (self.old_hem - self.new_hem) / (self.old_hem - self.start);
        let uneven = 1.0 + UNEVENNESS * (2.0 * bearing.round + 2.4 * phase.floor()).sin();
        let arch = 4.0 * phase.fract() * (1.0 - phase.fract());
        (CREASE_LIFT + FOLD_HEIGHT * arch * uneven) * slack.sqrt() * self.body.scale()
    }

    /// Cuts the cloth along each crest and crease, since a coarse sleeve has too few rings of
    /// vertices to fold.
    fn cut_rings(&self, piece: &Surface, model: &mut Model) {
        let phase_of = |point: usize| {
            let is_own = anchor_on(self.body, self.limb, piece, point).is_some();
            is_own.then(|| self.phase(self.limb.bearing(piece.points()[point])))
        };
        let of_points: Vec<Option<f32>> = (0..piece.point_count()).map(phase_of).collect();
        let rings = (0..FOLDS).flat_map(|fold| RINGS_IN_FOLD.map(|share| fold as f32 + share));
        for (index, mesh) in worn_meshes(piece, model) {
            let points = piece.points_of_mesh(index).iter();
            let mut phases: Vec<Option<f32>> =
                points.map(|&point| of_points[point as usize]).collect();
            for ring in
                std::iter::once(0.0).chain(rings.clone()).filter(|&ring| ring < FOLDS as f32)
            {
                cut_edges(mesh, |[a, b]| {
                    let [a, b] = [phases[a as usize]? - ring, phases[b as usize]? - ring];
                    (a * b < 0.0 && a.abs().min(b.abs()) > NEAREST_CUT).then(|| a / (a - b))
                });
                phases.resize(mesh.positions.len(), Some(ring));
            }
        }
    }

    /// A point's movement and its new weights, if it is in the bunch.
    fn landing(&self, marcher: &Marcher, piece: &Surface, point: usize) -> Option<Landing> {
        let skin = self.body.surface();
        let at = piece.points()[point];
        let bearing = self.limb.bearing(at);
        let share = Some(self.share(bearing)).filter(|&share| share > 0.0)?;
        let from = anchor_on(self.body, self.limb, piece, point)?;

        // Slide the skin under the point up the limb, and stand the point off where that lands.
        let goal = Bearing { along: self.start + (self.new_hem - self.start) * share, ..bearing };
        let to = marcher.land(self.limb, from, goal);

        let gap = (at - from.position).dot(skin.normal_at(&from)).max(0.0);
        let gap = gap - (gap - SNUG_GAP * self.body.scale()).max(0.0) * (1.0 - GATHERED);
        let landed = to.position + skin.normal_at(&to) * (gap + self.fold_height(bearing));
        let settled = (share / EASE_IN).min(1.0);
        let shift = self.limb.place(goal).lerp(landed, settled) - at;
        Some(Landing { shift, weights: skin.weights_at(&to), settled })
    }

    /// Moves the model's vertices to where they land, and gives them the weights of the skin there.
    fn push_up(&self, marcher: &Marcher, piece: &Surface, model: &mut Model) {
        let landings: Vec<Option<Landing>> =
            (0..piece.point_count()).map(|point| self.landing(marcher, piece, point)).collect();
        let skeleton = model.skeleton.clone();
        for (index, mesh) in worn_meshes(piece, model) {
            let own = || {
                piece.points_of_mesh(index).iter().map(|&point| landings[point as usize].as_ref())
            };
            let step = |landing: Option<&Landing>| {
                landing.map_or(Vec3::ZERO, |landing| landing.shift / MOVE_STEPS as f32)
            };
            let steps: Vec<Vec3> = own().map(step).collect();
            for _ in 0..MOVE_STEPS {
                displace(mesh, &steps);
            }
            let weigh = |(vertex, landing): (usize, Option<&Landing>)| {
                let old = mesh.skin.bone_weights(vertex);
                let Some(Landing { weights, settled, .. }) = landing else { return old };
                Weights::mix([(&old, 1.0 - settled), (weights, *settled)]).four()
            };
            let weights: Vec<Weights> = own().enumerate().map(weigh).collect();
            skin(mesh, &skeleton, &weights);
        }
    }
}

/// Where one point of the cloth ends up.
struct Landing {
    /// The point's movement.
    shift: Vec3,
    /// The weights of the skin that it lands on.
    weights: Weights,
    /// How wholly the point takes those weights, from 0 to 1.
    settled: f32,
}

/// The model's meshes that are part of the surface, with their indices. A piece's own skin, such as
/// a hand at the cuff, stays where it is.
fn worn_meshes<'a>(
    piece: &'a Surface,
    model: &'a mut Model,
) -> impl Iterator<Item = (usize, &'a mut Mesh)> {
    model
        .meshes
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| !piece.points_of_mesh(*index).is_empty())
}
