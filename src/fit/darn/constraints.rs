//! The demands that one piece's pokes make of it while it is darned, and the shape that meets them.
//! Each stays on the face that it was found on, or what one round covered the next would bare again.

use std::collections::BTreeSet;

use crate::check::Kind;
use crate::fit::demand::Demand;
use crate::fit::displacement::{DisplacementSolver, Push};
use crate::fit::posing::Posable;
use crate::fit::scan::{FitContext, Poke, Scan};
use crate::fit::working_piece::WorkingPiece;
use crate::geometry::{blend, closest_barycentric};
use crate::outfit::{Body, MM};

/// How far outside the point that came through it a face is put.
const CLEARANCE: f32 = 2.0 * MM;
/// How much further a face is put for [`Aim::Further`].
const FURTHER_CLEARANCE: f32 = 3.0 * MM;
/// For [`Aim::Nearest`], the face behind is too aslant once it is this many times further off.
const ASLANT_RATIO: f32 = 1.5;
/// The springs on a skin point, on an area sample and on a lower layer. Skin matters most.
const POINT_WEIGHT: f32 = 300.0;
const SAMPLE_WEIGHT: f32 = 60.0;
const LAYER_WEIGHT: f32 = 40.0;

/// Which face is pushed past a fault, and how far.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Push the face behind the fault just past it.
    Behind,
    /// Push that face some way further. In a crease each face that is cleared leaves the next one
    /// behind the point, and a longer step takes its neighbours along.
    Further,
    /// Push the nearest face if the ray back runs along the cloth and meets it far off, and
    /// otherwise do as `Further` does.
    Nearest,
}

/// A demand, and the poke that made it.
#[derive(Clone)]
pub(super) struct Constraint {
    pub demand: Demand,
    /// What came through the face.
    kind: Kind,
    /// The skin point that came through; none for a point of a lower layer.
    pub point: Option<usize>,
    /// Whether the poke fails the piece in the latest scan.
    pub is_urgent: bool,
}

/// One piece's constraints.
#[derive(Clone, Default)]
pub(super) struct Constraints {
    pub all: Vec<Constraint>,
}

impl Constraints {
    /// Adds a constraint for each poke of a scan.
    pub fn add(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan, aim: Aim) {
        let cloth = Posable::new(context, working);
        let scale = context.outfit.body().scale();
        // The findings of a scan with a clearance stand that far off the skin already.
        let clearance = CLEARANCE * scale - scan.clearance;
        for constraint in &mut self.all {
            constraint.is_urgent = false;
        }
        for &Poke { finding, pose, face, nearest_face } in scan.pokes.values() {
            // Choose the face to push.
            let is_fault = finding.kind == Kind::Skin && finding.depth_mm > context.limit_mm();
            let is_aslant = finding.behind > ASLANT_RATIO * finding.depth_mm * MM;
            let nearer = nearest_face.filter(|_| is_fault && aim == Aim::Nearest && is_aslant);
            let face = nearer.unwrap_or(face);
            let posed = cloth.corners(pose, face);

            // Choose the place on that face, and which way and how far it must go.
            let (barycentric, push) = if nearer.is_some() {
                let barycentric = closest_barycentric(posed, finding.position);
                let place = blend(&posed, [0, 1, 2], barycentric);
                (barycentric, Push::through(place, finding.position, clearance))
            } else {
                let more =
                    if is_fault && aim != Aim::Behind { FURTHER_CLEARANCE * scale } else { 0.0 };
                let barycentric =
                    closest_barycentric(posed, finding.position - finding.normal * finding.behind);
                (barycentric, Push::past(posed, finding.normal, finding.behind, clearance + more))
            };
            let Push { direction, distance, is_grazing } = push;
            let weight = match finding.kind {
                Kind::Skin => POINT_WEIGHT,
                Kind::Area => SAMPLE_WEIGHT,
                Kind::Layer | Kind::LayerArea if !is_grazing => LAYER_WEIGHT,
                _ => continue,
            };
            let level = blend(&posed, [0, 1, 2], barycentric).dot(direction) + distance;
            self.all.push(Constraint {
                demand: Demand { pose, face, barycentric, direction, level, weight },
                kind: finding.kind,
                point: finding.lower.is_none().then_some(finding.point),
                is_urgent: is_fault || scan.is_failed_by(context, &finding),
            });
        }
    }

    /// Drops the constraints for the skin that these pokes are of, and for the area in the triangles round it.
    pub fn drop_for(&mut self, body: &Body, pokes: &[Poke]) {
        let of_skin = pokes.iter().filter(|poke| poke.finding.lower.is_none());
        let skin_points: BTreeSet<usize> = of_skin.map(|poke| poke.finding.point).collect();
        let is_beside =
            |point| body.surface().graph().around(point).any(|near| skin_points.contains(&near));
        self.all.retain(|constraint| {
            !constraint.point.is_some_and(|point| {
                skin_points.contains(&point) || constraint.kind == Kind::Area && is_beside(point)
            })
        });
    }

    /// Moves the working piece to meet the constraints, with the weights that it has now.
    pub fn meet(
        &self,
        context: &FitContext,
        displacement: &mut DisplacementSolver,
        working: &mut WorkingPiece,
    ) {
        let cloth = Posable::new(context, working);
        let on_nodes = |constraint: &Constraint| constraint.demand.on_nodes(&cloth, displacement);
        let on_nodes = Vec::from_iter(self.all.iter().filter_map(on_nodes));
        displacement.meet(&Vec::from_iter(&on_nodes), working);
    }
}
