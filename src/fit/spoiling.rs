//! How far a fit has stretched and creased a piece, and which edges must be kept from getting worse.
//!
//! An edge is measured against the more lenient of two things: the same edge with its artist's weights,
//! and the skin beneath it. So the fit answers only for the harm that it does itself.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::FRAC_PI_4;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::fit::posing::Posable;
use crate::fit::scan::FitContext;
use crate::fit::tears::MAX_GROWTH;
use crate::fit::working_piece::WorkingPiece;
use crate::geometry::Hinge;
use crate::outfit::MM;

/// A fit that stretches or creases more than this share of a piece's edges in one pose has spoilt it.
pub(super) const MAX_SPOILT_SHARE: f32 = 0.01;
/// An edge is stretched once it is longer than its reference by this share of it, and this much more.
/// These are the check's own limits.
const STRETCH_SHARE: f32 = 0.5;
const STRETCH_SLACK: f32 = 2.0 * MM;
/// An edge is creased once it folds this many radians more than its reference.
const CREASE_ANGLE: f32 = FRAC_PI_4;
/// An edge is held back from this share of the way to being spoilt, as a spring gives a little.
const HELD_FROM: f32 = 0.85;
/// However far its artist's weights stretch it, an edge is held once it is this much longer than stretched at
/// rest. The check calls it torn at 150 mm.
const TEAR_HELD_FROM: f32 = 135.0 * MM;
/// Past this an edge counts as torn, which leaves a little for the poses between the key poses.
const TORN_FROM: f32 = 145.0 * MM;
/// An edge that its artist's weights stretch already is long, and half as much again would be plain to see. So
/// no edge should end up longer than its reference by more than this, about the width of three fingers.
const MAX_ADDED_LENGTH: f32 = 50.0 * MM;
/// An edge is watched from this share of the way, since the round to come may take it further.
const WATCHED_FROM: f32 = 0.6;

/// An edge's length in metres, and the angle in radians between its faces' normals.
#[derive(Clone, Copy, Default)]
struct EdgeShape {
    length: f32,
    fold: f32,
}

impl EdgeShape {
    fn of(points: &[Vec3], hinge: Hinge) -> Self {
        let [from, to] = hinge.ends.map(|point| Vec3A::from(points[point as usize]));
        let [one, other] = hinge.wings.map(|point| Vec3A::from(points[point as usize]) - from);
        let fold = (to - from).cross(one).angle_between(other.cross(to - from));
        let has_fold = hinge.wings[0] != hinge.wings[1] && fold.is_finite();
        Self { length: from.distance(to), fold: if has_fold { fold } else { 0.0 } }
    }
}

/// In one pose, one edge must not pass a length and a fold.
pub(super) struct Limit {
    pub pose: usize,
    pub hinge: Hinge,
    /// In metres.
    pub max_length: f32,
    /// In radians; infinite if only the length is watched.
    pub max_fold: f32,
    /// How far a radian of folding moves the nearer of the two faces' far corners, in metres.
    pub height: f32,
}

/// One piece's edges, with what each may do in each key pose.
pub(super) struct Spoiling {
    /// The piece as the solve found it.
    unsolved: WorkingPiece,
    at_rest: Vec<EdgeShape>,
    /// For each edge, the point of the skin that is nearest to its middle.
    beneath: Vec<usize>,
    /// The edges of the skin that end at such a point, and how they are at rest.
    skin_edges: Vec<(Hinge, EdgeShape)>,
    poses: BTreeMap<usize, PoseWatch>,
    /// The edges that grew by more than [`MAX_GROWTH`] in some key pose, when last measured.
    near_tearing: BTreeSet<usize>,
}

/// What a fit has done to a piece's edges, in the worst key pose.
#[derive(Clone, Copy, Default)]
pub(super) struct Harm {
    /// The share of the edges that are stretched, or that are creased if those are more.
    pub spoilt_share: f32,
    /// Whether any edge is torn, which fails the piece whoever tore it.
    pub is_torn: bool,
    /// Whether any edge is more than [`MAX_ADDED_LENGTH`] longer than its reference.
    pub is_dragged: bool,
}

/// The edges in one key pose.
struct PoseWatch {
    references: Vec<EdgeShape>,
    /// Whether each edge has ever come near to being stretched, and to being creased.
    is_watched: Vec<[bool; 2]>,
}

impl Spoiling {
    pub fn new(context: &FitContext, working: &WorkingPiece) -> Self {
        let skin = context.outfit.body().surface();
        let points = working.points();
        let hinges = working.surface().hinges();
        let beneath = |hinge: &Hinge| {
            let [from, to] = hinge.ends.map(|point| points[point as usize]);
            let hit = skin.bvh().closest(from.midpoint(to), f32::INFINITY);
            hit.map_or(0, |hit| skin.point_at(&hit))
        };
        let beneath: Vec<usize> = hinges.par_iter().map(beneath).collect();
        let mut is_beneath = vec![false; skin.point_count()];
        for &point in &beneath {
            is_beneath[point] = true;
        }
        let skin_edges = (skin.hinges().iter())
            .filter(|hinge| hinge.ends.iter().any(|&end| is_beneath[end as usize]))
            .map(|&hinge| (hinge, EdgeShape::of(skin.points(), hinge)));
        Self {
            unsolved: working.clone(),
            at_rest: hinges.iter().map(|&hinge| EdgeShape::of(&points, hinge)).collect(),
            beneath,
            skin_edges: skin_edges.collect(),
            poses: BTreeMap::new(),
            near_tearing: BTreeSet::new(),
        }
    }

    /// Measures the piece in every key pose, and watches the edges that come near their limits.
    pub fn measure(&mut self, context: &FitContext, cloth: &Posable) -> Harm {
        self.add_new_key_poses(context);
        let hinges = self.unsolved.surface().hinges();
        let slack = STRETCH_SLACK * context.outfit.body().scale();
        let tear_watched = MAX_GROWTH * context.outfit.body().scale();
        let torn_from = TORN_FROM * context.outfit.body().scale();
        let max_added = MAX_ADDED_LENGTH * context.outfit.body().scale();
        let harm_in = |(&pose, watch): (&usize, &mut PoseWatch)| {
            let points = cloth.all_points(pose);
            let mut spoilt = [0, 0];
            let mut is_torn = false;
            let mut is_dragged = false;
            let mut near_tearing = Vec::new();
            for (index, &hinge) in hinges.iter().enumerate() {
                let now = EdgeShape::of(&points, hinge);
                let reference = watch.references[index];
                let stretch =
                    (now.length - reference.length) / (STRETCH_SHARE * reference.length + slack);
                if now.length - self.at_rest[index].length > tear_watched {
                    watch.is_watched[index][0] = true;
                    near_tearing.push(index);
                }
                is_torn |=
                    now.length > (1.0 + STRETCH_SHARE) * self.at_rest[index].length + torn_from;
                is_dragged |= now.length > reference.length + max_added;
                let crease = (now.fold - reference.fold) / CREASE_ANGLE;
                for (way, share) in [stretch, crease].into_iter().enumerate() {
                    watch.is_watched[index][way] |= share > WATCHED_FROM;
                    spoilt[way] += usize::from(share > 1.0);
                }
            }
            let spoilt_share = spoilt[0].max(spoilt[1]) as f32 / hinges.len().max(1) as f32;
            (Harm { spoilt_share, is_torn, is_dragged }, near_tearing)
        };
        let (harms, near_tearing): (Vec<Harm>, Vec<Vec<usize>>) =
            self.poses.par_iter_mut().map(harm_in).unzip();
        self.near_tearing = near_tearing.into_iter().flatten().collect();
        Harm {
            spoilt_share: harms.iter().map(|harm| harm.spoilt_share).fold(0.0, f32::max),
            is_torn: harms.iter().any(|harm| harm.is_torn),
            is_dragged: harms.iter().any(|harm| harm.is_dragged),
        }
    }

    /// Does what [`measure`](Self::measure) does, once the pose that is nearest to tearing the piece is a key pose.
    pub fn measure_with_worst_pose(
        &mut self,
        context: &mut FitContext,
        working: &WorkingPiece,
    ) -> Harm {
        let harm = self.measure(context, &Posable::new(context, working));
        if self.add_worst_pose(context, working) {
            return self.measure(context, &Posable::new(context, working));
        }
        harm
    }

    /// Makes a key pose of the one that is nearest to tearing the piece. Returns whether there is a new one.
    pub fn add_worst_pose(&self, context: &mut FitContext, working: &WorkingPiece) -> bool {
        let count = context.keys.indices().len();
        let pose = self.pose_nearest_to_tearing(context, &Posable::new(context, working));
        context.keys.add_most_novel(pose.as_slice(), 1);
        context.keys.indices().len() > count
    }

    /// The pose, of them all, in which an edge that is near to tearing grows most. The key poses hold each
    /// joint's extremes, but a hem is pulled by two legs at once.
    fn pose_nearest_to_tearing(&self, context: &FitContext, cloth: &Posable) -> Option<usize> {
        let hinges = self.unsolved.surface().hinges();
        let excess = |pose: usize, edge: usize| {
            let [from, to] = hinges[edge].ends.map(|point| cloth.point(pose, point as usize));
            from.distance(to) - (1.0 + STRETCH_SHARE) * self.at_rest[edge].length
        };
        let worst_in = |pose: usize| {
            (pose, self.near_tearing.iter().map(|&edge| excess(pose, edge)).fold(0.0, f32::max))
        };
        let (pose, worst) =
            (0..context.poses.len()).map(worst_in).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (worst > TEAR_HELD_FROM * context.outfit.body().scale()).then_some(pose)
    }

    /// The limits on the watched edges.
    pub fn limits(&self, scale: f32) -> Vec<Limit> {
        let hinges = self.unsolved.surface().hinges();
        let points = self.unsolved.points();
        let mut limits = Vec::new();
        for (&pose, watch) in &self.poses {
            for (index, &[_, may_crease]) in
                watch.is_watched.iter().enumerate().filter(|(_, ways)| ways.contains(&true))
            {
                let hinge = hinges[index];
                let EdgeShape { length, fold } = watch.references[index];
                let [from, to] = hinge.ends.map(|point| points[point as usize]);
                let along = (to - from).normalize_or_zero();
                let heights =
                    hinge.wings.map(|point| (points[point as usize] - from).cross(along).length());
                let stretched =
                    length + HELD_FROM * (STRETCH_SHARE * length + STRETCH_SLACK * scale);
                let torn =
                    (1.0 + STRETCH_SHARE) * self.at_rest[index].length + TEAR_HELD_FROM * scale;
                limits.push(Limit {
                    pose,
                    hinge,
                    max_length: stretched.min(torn),
                    max_fold: if may_crease {
                        fold + HELD_FROM * CREASE_ANGLE
                    } else {
                        f32::INFINITY
                    },
                    height: heights[0].min(heights[1]),
                });
            }
        }
        limits
    }

    fn add_new_key_poses(&mut self, context: &FitContext) {
        let keys = context.keys.indices();
        if keys.len() == self.poses.len() {
            return;
        }
        let authored =
            Posable::with_weights(context, &self.unsolved, &self.unsolved.authored_weights);
        let watch = |&pose: &usize| {
            let references = self.references(context, &authored, pose);
            (pose, PoseWatch { is_watched: vec![[false; 2]; references.len()], references })
        };
        let new = keys.par_iter().filter(|pose| !self.poses.contains_key(pose));
        let new: Vec<(usize, PoseWatch)> = new.map(watch).collect();
        self.poses.extend(new);
    }

    /// What each edge is measured against in one pose.
    fn references(&self, context: &FitContext, authored: &Posable, pose: usize) -> Vec<EdgeShape> {
        let skin = context.outfit.body().surface().skinned(&context.poses[pose]);
        let mut skin_stretch = vec![1.0_f32; skin.len()];
        let mut skin_fold = vec![0.0_f32; skin.len()];
        for &(hinge, at_rest) in &self.skin_edges {
            let now = EdgeShape::of(&skin, hinge);
            for end in hinge.ends.map(|end| end as usize) {
                skin_stretch[end] = skin_stretch[end].max(now.length / at_rest.length);
                skin_fold[end] = skin_fold[end].max((now.fold - at_rest.fold).abs());
            }
        }
        let points = authored.all_points(pose);
        let reference = |((&hinge, at_rest), &beneath): ((&Hinge, &EdgeShape), &usize)| {
            let as_authored = EdgeShape::of(&points, hinge);
            EdgeShape {
                length: as_authored.length.max(at_rest.length * skin_stretch[beneath]),
                fold: as_authored.fold.max(at_rest.fold + skin_fold[beneath]),
            }
        };
        let hinges = self.unsolved.surface().hinges();
        hinges.iter().zip(&self.at_rest).zip(&self.beneath).map(reference).collect()
    }
}
