//! Putting the rule to the pieces being fitted, in every pose they are fitted to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use glam::Affine3A;
use rayon::prelude::*;

use super::key_poses::KeyPoses;
use super::seams::Seams;
use super::working_piece::WorkingPiece;
use crate::check::{self, Checker, Finding, Kind, Margin, Parts, Scope, Site, TORN_MM};
use crate::geometry::lanes::LANES;
use crate::geometry::{Triangle, corners};
use crate::outfit::{MM, Moment, Outfit, SurfaceId};
use crate::rig::Pose;
use crate::{Progress, Result};

/// What counts in a piece's score, against 1 for a proud point: a fault at the limit, one at a hem, a square
/// centimetre of skin, a lower layer through it at the limit, and a folded face.
pub(super) const FAULT_COST: f32 = 100.0;
const MARGIN_FAULT_COST: f32 = 20.0;
const AREA_COST: f32 = 1.0;
const LAYER_COST: f32 = 0.5;
const FOLD_COST: f32 = 100.0;

/// A first round also takes cloth this near the skin for a poke: it would be one in a clip that the piece was
/// not fitted to.
pub(super) const NEAR_MISS: f32 = 0.8 * MM;

/// Skin showing is left alone up to this share of the area limit: chasing the last sample in a
/// crease costs rounds and moves cloth for nothing that can be seen.
const SPECK_SHARE: f32 = 0.2;

/// Where layers fail a piece, the fit works as hard on this share of the area limit as on a failure. A
/// lower layer is usually another colour, so well under the limit it is plain to see.
const LAYER_SHARE: f32 = 0.3;

/// Grown layers have few faces, and lie nearly parallel, so samples find as little as a quarter of
/// the patch that shows. For them the share is that of the check's largest speck.
const GROWN_LAYER_SHARE: f32 = 0.08;

/// How many batches of poses are scanned before their findings are joined, so that memory does not
/// grow with the clips.
const BATCHES_AT_ONCE: usize = 64;

/// The fit starts with this many key poses, which hold the extremes of a dozen ordinary clips.
const FIRST_KEY_POSES: usize = 39;
/// A scan of every pose adds at most this many of those that need work to the key poses.
const MORE_KEY_POSES: usize = 4;

/// The outfit, the rule and the poses that a fit answers to.
pub(super) struct FitContext<'a> {
    /// The outfit, with each piece as it was last scanned.
    pub outfit: Outfit,
    pub rule: check::Options,
    /// The rest pose, then every moment of every clip that is not excused.
    pub poses: Vec<Pose>,
    /// The clip and frame of each pose.
    pub moments: Vec<Moment>,
    pub keys: KeyPoses,
    /// Where the pieces being fitted meet others edge to edge.
    pub seams: Seams,
    pub progress: &'a Progress,
    /// Whether the work is done by the stricter standard of [`Self::as_for_grown`].
    is_for_grown: bool,
    /// For each pose that has been asked for, each bone's matrix from the world at rest to the posed world.
    palettes: Vec<OnceLock<Vec<Affine3A>>>,
}

/// A finding, and the index of the pose it is in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Poke {
    pub finding: Finding,
    pub pose: usize,
    /// The face that the place came through, as points of the working piece.
    pub face: Triangle,
    /// The piece's face that is nearest to the place, in the same terms, if the check found one.
    pub nearest_face: Option<Triangle>,
}

/// One place, coming through one face of a piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PokeKey {
    surface: SurfaceId,
    site: Site,
    face: u32,
}

/// What comes through one piece, over all the poses.
#[derive(Debug, Clone, Default)]
pub(super) struct Scan {
    /// The worst poke of each place through each face.
    pub pokes: BTreeMap<PokeKey, Poke>,
    /// Cloth within this many metres of the skin was taken for a poke.
    pub clearance: f32,
    /// For each point of the skin, whether it is under some piece at rest.
    pub is_covered: Arc<[bool]>,
    /// How bad the pokes and folds are in all. It is zero when there are none.
    pub score: f32,
    /// The part of the score that is for faults of the skin.
    pub skin_cost: f32,
    /// Whether anything comes through in the rest pose.
    pub pokes_at_rest: bool,
    /// Whether any pose has a fault, of the skin or a layer, or more than a speck of skin showing.
    pub needs_work: bool,
    /// The poses that make it so.
    pub poses_to_work_on: Vec<usize>,
    /// Whether more skin than the limit shows in any pose.
    pub fails_on_area: bool,
    /// Whether layers fail the piece, and more of one shows in some pose than the fit aims for.
    pub fails_on_layer_area: bool,
    /// Whether any point is past the limit, even at a hem or through a layer that fails nothing.
    pub has_faults: bool,
    /// Whether an edge is torn. The solve notes that, and so does a scan by a rule that checks cloth.
    pub is_torn: bool,
    /// Whether the piece would fail the rule.
    pub breaks_rule: bool,
    /// Whether it would, or misses one of the fit's own stricter aims.
    pub fails: bool,
}

pub(super) fn total_score(scans: &[Scan]) -> f32 {
    scans.iter().map(|scan| scan.score).sum()
}

impl Scan {
    /// Whether one of this scan's findings is among those that fail the piece.
    pub fn is_failed_by(&self, context: &FitContext, finding: &Finding) -> bool {
        let is_past_limit = finding.depth_mm > context.limit_mm();
        context.counts_in_full(finding)
            && match finding.kind {
                Kind::Area => self.fails_on_area,
                Kind::LayerArea => self.fails_on_layer_area,
                Kind::Layer => context.rule.fail_layers && is_past_limit,
                _ => is_past_limit,
            }
    }

    /// Whether the piece is worth new weights: it fails, skin is past the limit even at a hem, or lower layers
    /// are through it as badly as one such point.
    pub fn is_faulty(&self) -> bool {
        self.fails || self.skin_cost > 0.0 || self.has_faults && self.score >= FAULT_COST
    }

    /// Takes in whether the piece was found torn.
    pub fn note_tear(&mut self, is_torn: bool) {
        self.is_torn |= is_torn;
        self.breaks_rule |= is_torn;
        self.fails |= is_torn;
        self.needs_work |= is_torn;
    }

    /// Keeps a poke if it is the deepest so far of its place through its face.
    fn add(&mut self, poke: Poke) {
        let Finding { site, face, depth_mm, .. } = poke.finding;
        let key = PokeKey { surface: poke.finding.surface(), site, face };
        let worst = self.pokes.entry(key).or_insert(poke);
        if depth_mm > worst.finding.depth_mm {
            *worst = poke;
        }
    }

    /// Takes in the scan of some later poses.
    fn join(&mut self, later: Self) {
        self.score += later.score;
        self.skin_cost += later.skin_cost;
        self.pokes_at_rest |= later.pokes_at_rest;
        self.needs_work |= later.needs_work;
        self.has_faults |= later.has_faults;
        self.is_torn |= later.is_torn;
        self.poses_to_work_on.extend(later.poses_to_work_on);
        self.fails_on_area |= later.fails_on_area;
        self.fails_on_layer_area |= later.fails_on_layer_area;
        self.breaks_rule |= later.breaks_rule || later.fails_on_area;
        self.fails |= later.fails || self.breaks_rule || self.fails_on_layer_area;
        for poke in later.pokes.into_values() {
            self.add(poke);
        }
    }
}

impl<'a> FitContext<'a> {
    /// A context for fitting the outfit's pieces at these indices.
    pub fn new(
        outfit: Outfit,
        pieces: &[usize],
        rule: &check::Options,
        progress: &'a Progress,
    ) -> Self {
        let body = outfit.body();
        let mut moments = Vec::new();
        for clip in body.clip_ids().filter(|&clip| !rule.excuses_clip(body, clip)) {
            moments.extend(body.moments(clip));
        }
        let poses: Vec<Pose> = moments.par_iter().map(|&moment| body.pose_at(moment)).collect();

        // Key poses are told apart by the bones under the pieces, and not by fingers that none covers.
        let skin = body.surface();
        let points = pieces.iter().flat_map(|&piece| outfit.pieces()[piece].surface().points());
        let beneath = points.filter_map(|&at| skin.bvh().closest(at, f32::INFINITY));
        let bones: BTreeSet<usize> =
            beneath.map(|hit| skin.main_bone(skin.point_at(&hit))).collect();
        let mut keys = KeyPoses::new(body.skeleton(), &poses, &Vec::from_iter(bones));
        keys.add_most_novel(&Vec::from_iter(0..poses.len()), FIRST_KEY_POSES);

        // Holes are the masks' concern, and no movement of cloth is asked for them or for strain.
        let mut rule = rule.clone();
        rule.parts = Parts { holes: false, cloth: false, ..rule.parts };
        let palettes = vec![OnceLock::new(); poses.len()];
        Self {
            poses,
            moments,
            keys,
            seams: Seams::default(),
            is_for_grown: false,
            outfit,
            rule,
            progress,
            palettes,
        }
    }

    /// Each bone's matrix from the world at rest to one of the poses.
    pub fn palette(&self, pose: usize) -> &[Affine3A] {
        self.palettes[pose].get_or_init(|| {
            let rest = &self.poses[0].world_from_bone;
            let posed = self.poses[pose].world_from_bone.iter();
            posed.zip(rest).map(|(posed, rest)| *posed * rest.inverse()).collect()
        })
    }

    /// The rule's limit on this body.
    pub fn limit_mm(&self) -> f32 {
        self.rule.limit_mm * self.outfit.body().scale()
    }

    /// Shuts the seams between the working pieces, and puts them into the outfit.
    pub fn wear(&mut self, working_pieces: &mut [WorkingPiece]) -> Result<()> {
        self.seams.shut(working_pieces);
        let body = self.outfit.body().clone();
        let pieces: Result<Vec<_>> =
            working_pieces.par_iter().map(|working| working.piece(&body)).collect();
        for (working, piece) in working_pieces.iter().zip(pieces?) {
            self.outfit.replace(working.index, piece);
        }
        Ok(())
    }

    /// Puts the working pieces on and scans each in the key poses. Cloth that is nearer to the skin than
    /// `clearance` metres counts as a poke.
    pub fn scan_key_poses(
        &mut self,
        working_pieces: &mut [WorkingPiece],
        clearance: f32,
    ) -> Result<Vec<Scan>> {
        let keys = self.keys.indices().to_vec();
        self.scan(working_pieces, &keys, clearance)
    }

    /// Puts the working pieces on and scans each in every pose. Some of the poses that need work become
    /// key poses.
    pub fn scan_every_pose(&mut self, working_pieces: &mut [WorkingPiece]) -> Result<Vec<Scan>> {
        let scans = self.scan(working_pieces, &Vec::from_iter(0..self.poses.len()), 0.0)?;
        let poses = scans.iter().flat_map(|scan| scan.poses_to_work_on.iter().copied());
        self.keys.add_most_novel(&Vec::from_iter(poses), MORE_KEY_POSES);
        Ok(scans)
    }

    /// Does some `work` by the standard for pieces that the kit grew. They have no artist's weights to keep, so a
    /// fault at a hem or a cuff is worth as much work as any other, and only a tear that the check would fail is too much.
    pub fn as_for_grown<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.is_for_grown = true;
        self.rule.parts.cloth = true;
        let result = work(self);
        self.is_for_grown = false;
        self.rule.parts.cloth = false;
        result
    }

    fn counts_in_full(&self, finding: &Finding) -> bool {
        finding.margin == Margin::Inner || self.is_for_grown
    }

    /// Puts the working pieces on and scans each in every pose, with a [`NEAR_MISS`] for a poke.
    pub fn scan_for_near_misses(
        &mut self,
        working_pieces: &mut [WorkingPiece],
    ) -> Result<Vec<Scan>> {
        let near_miss = NEAR_MISS * self.outfit.body().scale();
        self.scan(working_pieces, &Vec::from_iter(0..self.poses.len()), near_miss)
    }

    fn scan(
        &mut self,
        working_pieces: &mut [WorkingPiece],
        poses: &[usize],
        clearance: f32,
    ) -> Result<Vec<Scan>> {
        self.wear(working_pieces)?;
        let working_pieces = &*working_pieces;
        let pieces = working_pieces.iter().map(|working| working.index).collect();
        let scope = Scope { pieces, clearance: Some(clearance), ..Scope::default() };
        let checker = Checker::with_scope(&self.outfit, &self.rule, scope)?;
        let point_maps = Vec::from_iter(working_pieces.iter().map(|working| {
            (working.index, working.point_map_from(&self.outfit.pieces()[working.index]))
        }));
        let scan_batch = |found: &mut [Vec<Finding>; LANES], batch: &[usize]| {
            self.progress.advance(0)?;
            checker.examine(&Vec::from_iter(batch.iter().map(|&pose| &self.poses[pose])), found);
            let mut scans = vec![Scan { clearance, ..Scan::default() }; working_pieces.len()];
            for (found, &pose) in found.iter().zip(batch) {
                for (scan, piece) in scans.iter_mut().zip(&point_maps) {
                    self.note_pose(&checker, piece, pose, found, scan);
                }
            }
            Ok(scans)
        };

        // A score starts with the piece's folded faces. The batches are then joined in order, so
        // that the sums do not depend on the threads.
        let is_covered: Arc<[bool]> = checker.covered_skin().into();
        let of_folds = |working: &WorkingPiece| Scan {
            score: FOLD_COST * working.flipped().len() as f32,
            clearance,
            is_covered: is_covered.clone(),
            ..Scan::default()
        };
        let mut scans: Vec<Scan> = working_pieces.iter().map(of_folds).collect();
        let batches: Vec<&[usize]> = poses.chunks(LANES).collect();
        for stretch in batches.chunks(BATCHES_AT_ONCE) {
            let scanned: Result<Vec<Vec<Scan>>> =
                stretch.par_iter().copied().map_init(Default::default, scan_batch).collect();
            for of_batch in scanned? {
                for (scan, later) in scans.iter_mut().zip(of_batch) {
                    scan.join(later);
                }
            }
        }
        Ok(scans)
    }

    /// Adds to one piece's scan its part of what was `found` in one pose. The piece comes with the working
    /// piece's point for each of its own.
    fn note_pose(
        &self,
        checker: &Checker,
        (piece, own_points): &(usize, Vec<u32>),
        pose: usize,
        found: &[Finding],
        scan: &mut Scan,
    ) {
        let piece = *piece;
        let limit_mm = self.nonzero_limit_mm();
        let area_limit_cm2 = checker.area_limit_cm2();
        let is_masked = checker.is_judged_masked(piece);
        let mut area_cm2 = 0.0;
        let mut inner_area_cm2 = 0.0;
        let mut layer_area_cm2 = 0.0;
        let mut has_fault = false;
        for &finding in found {
            if finding.piece != piece || is_masked && !finding.is_drawn {
                continue;
            }
            if matches!(finding.kind, Kind::Stretch | Kind::Crease) {
                let is_torn = finding.depth_mm > TORN_MM * self.outfit.body().scale();
                scan.score += FAULT_COST * f32::from(is_torn);
                scan.note_tear(is_torn);
                continue;
            }
            // A limb that leaves by its own opening is not to be kept in, but no round should let it out.
            if finding.margin == Margin::Cuff && !self.is_for_grown {
                scan.score += self.cost(&finding, scan.clearance);
                continue;
            }
            let is_inner = finding.margin == Margin::Inner;
            if finding.kind == Kind::LayerArea {
                layer_area_cm2 += finding.area_cm2;
            } else {
                area_cm2 += finding.area_cm2;
                inner_area_cm2 += if is_inner { finding.area_cm2 } else { 0.0 };
            }
            if !finding.kind.is_sampled() {
                has_fault |= finding.depth_mm > limit_mm;
                let is_failure = scan.is_failed_by(self, &finding);
                scan.fails |= is_failure;
                scan.breaks_rule |= is_failure && is_inner;
            }
            scan.score += self.cost(&finding, scan.clearance);
            if finding.kind == Kind::Skin && finding.depth_mm > limit_mm {
                scan.skin_cost += self.cost(&finding, scan.clearance);
            }
            scan.pokes_at_rest |= pose == 0;
            let triangles = self.outfit.pieces()[piece].surface().triangles();
            let own = |face: u32| corners(own_points, triangles[face as usize]);
            let nearest_face = finding.nearest_face.map(own);
            scan.add(Poke { finding, pose, face: own(finding.face), nearest_face });
        }
        scan.has_faults |= has_fault;
        scan.fails_on_area |= inner_area_cm2 > area_limit_cm2;
        scan.breaks_rule |= self.rule.fail_layers && layer_area_cm2 > area_limit_cm2;
        let layer_share = if self.is_for_grown { GROWN_LAYER_SHARE } else { LAYER_SHARE };
        let shows_layer = self.rule.fail_layers && layer_area_cm2 > layer_share * area_limit_cm2;
        scan.fails_on_layer_area |= shows_layer;
        if has_fault || shows_layer || area_cm2.max(layer_area_cm2) > SPECK_SHARE * area_limit_cm2 {
            scan.needs_work = true;
            scan.poses_to_work_on.push(pose);
        }
    }

    /// What one finding adds to its piece's score, in a scan with this `clearance`.
    fn cost(&self, finding: &Finding, clearance: f32) -> f32 {
        let scale = self.outfit.body().scale();
        // The depth is in limits, so past 1 the finding is a fault.
        let depth = (finding.depth_mm - clearance / MM).max(0.0) / self.nonzero_limit_mm();
        match finding.kind {
            Kind::Skin if depth > 1.0 && self.counts_in_full(finding) => FAULT_COST * depth,
            Kind::Skin if depth > 1.0 => MARGIN_FAULT_COST * depth,
            Kind::Skin => 1.0 + depth,
            Kind::Layer if depth > 1.0 && self.rule.fail_layers => FAULT_COST * depth / 2.0,
            Kind::Layer => LAYER_COST * depth.min(2.0),
            _ => AREA_COST * finding.area_cm2 / (scale * scale),
        }
    }

    /// The limit, made safe to divide by.
    fn nonzero_limit_mm(&self) -> f32 {
        self.limit_mm().max(f32::EPSILON)
    }
}
