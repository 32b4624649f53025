//! The points that could not be covered, and the likely reason.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::scan::{FitContext, Poke, Scan};
use crate::check::{self, Kind, cause_of_poke, rounded};
use crate::geometry::{Triangle, border_edges};
use crate::outfit::{Moment, Surface, pinned_share};
use crate::rig::Pose;

/// Cloth with an edge this many times its length at rest has no more to give. Skin seldom stretches so far.
const TAUT_STRETCH: f32 = 2.0;

/// Why a point is likely to be stuck.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The cloth there follows other bones than the skin does.
    Weights,
    /// The faces there are too large to bend as the skin does.
    TooCoarse,
    /// The skin slides out past an open edge of the piece.
    SlidingHem,
    /// Covering the point would take more movement than the cap allows.
    TooDeep,
    /// The cloth there is stretched already, as a skirt is in a long stride, and covering the point would tear it.
    WouldTear,
    /// The cloth there is pinned.
    Pinned,
}

impl Cause {
    /// The cause and what to try, in a line.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Weights => {
                "the cloth there follows other bones than the skin; match their weights"
            }
            Self::TooCoarse => {
                "the faces there are too coarse to follow the skin; add a loop, or split them"
            }
            Self::SlidingHem => {
                "the skin slides out past a hem; lengthen or shorten the piece there"
            }
            Self::TooDeep => {
                "covering it takes more movement than the cap; loosen the piece, or mask it"
            }
            Self::Pinned => "the cloth there is pinned; unpin it, or push it out by hand",
            Self::WouldTear => {
                "the cloth there is stretched, and covering it would tear it; mask it, or cut the piece fuller"
            }
        }
    }
}

/// A skin point that is still a fault after the fit. Nothing was moved for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stuck {
    /// The point, in metres in the body's world at rest.
    pub rest_position: [f32; 3],
    /// The name of the bone that moves the point most.
    pub bone: String,
    /// The name of the clip in which the point is deepest.
    pub clip: String,
    /// The frame of that clip in which the point is deepest.
    pub frame: usize,
    /// How far the point comes through in that frame.
    pub depth_mm: f32,
    /// The likely reason that it could not be covered.
    pub cause: Cause,
    /// The outfit's level of detail at which the point shows, if the outfit has levels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
}

/// The deepest poke of each skin point that is a fault, deepest first.
pub(super) fn faults(context: &FitContext, scan: &Scan) -> Vec<Poke> {
    let mut pokes: Vec<Poke> = scan.pokes.values().copied().collect();
    pokes.retain(|poke| {
        poke.finding.kind == Kind::Skin && poke.finding.depth_mm > context.limit_mm()
    });

    // The map keeps the last poke of each point, which after this sort is its deepest.
    pokes.sort_by(|a, b| a.finding.depth_mm.total_cmp(&b.finding.depth_mm));
    let deepest: BTreeMap<usize, Poke> =
        pokes.into_iter().map(|poke| (poke.finding.point, poke)).collect();
    let mut pokes: Vec<Poke> = deepest.into_values().collect();
    pokes.sort_by(|a, b| b.finding.depth_mm.total_cmp(&a.finding.depth_mm));
    pokes
}

/// The pokes that fail a piece: its faults, its lower layers where those count, and the deeper half of an area
/// that is too large.
pub(super) fn failures(context: &FitContext, scan: &Scan) -> Vec<Poke> {
    let failing = |kind: Kind| {
        let pokes = scan.pokes.values().filter(move |poke| poke.finding.kind == kind);
        pokes.filter(|poke| scan.is_failed_by(context, &poke.finding))
    };
    let mut pokes = faults(context, scan);
    for kind in [Kind::Area, Kind::LayerArea] {
        let deepest = failing(kind).map(|poke| poke.finding.depth_mm).fold(0.0, f32::max);
        pokes.extend(failing(kind).filter(|poke| poke.finding.depth_mm > deepest / 2.0));
    }
    pokes.extend(failing(Kind::Layer));
    pokes
}

/// Describes each fault that is left in a piece's last scan, the deepest first.
pub(super) fn stuck_points(context: &FitContext, piece: usize, scan: &Scan) -> Vec<Stuck> {
    let body = context.outfit.body();
    let cloth = context.outfit.pieces()[piece].surface();
    let pins = &context.outfit.pieces()[piece].wear.pins;
    let skin = body.surface();
    let hem: BTreeSet<u32> = border_edges(cloth.triangles()).into_iter().flatten().collect();
    let describe = |poke: Poke| {
        let point = poke.finding.point;
        let triangle = cloth.triangles()[poke.finding.face as usize];
        let at = skin.points()[point];
        let is_pinned = |&corner: &u32| pinned_share(pins, cloth.points()[corner as usize]) == 1.0;
        let cause = match cause_of_poke(skin, point, cloth, poke.finding.face) {
            _ if triangle.iter().any(is_pinned) => Cause::Pinned,
            _ if stretch(cloth, triangle, &context.poses[poke.pose]) > TAUT_STRETCH => {
                Cause::WouldTear
            }
            check::Cause::Weights => Cause::Weights,
            _ if triangle.iter().any(|corner| hem.contains(corner)) => Cause::SlidingHem,
            check::Cause::TooCoarse => Cause::TooCoarse,
            _ => Cause::TooDeep,
        };
        let Moment { clip, frame, .. } = context.moments[poke.pose];
        Stuck {
            lod: context.outfit.level(),
            rest_position: at.to_array().map(|metres| rounded(metres, 4)),
            bone: body.skeleton().bones()[skin.main_bone(point)].name.clone(),
            clip: body.clip_name(clip).to_owned(),
            frame,
            depth_mm: rounded(poke.finding.depth_mm, 2),
            cause,
        }
    };
    faults(context, scan).into_iter().map(describe).collect()
}

/// How many times longer than at rest a pose makes the most stretched edge at a face's corners.
fn stretch(cloth: &Surface, face: Triangle, pose: &Pose) -> f32 {
    let posed = cloth.skinned(pose);
    let edges = face
        .into_iter()
        .flat_map(|from| cloth.graph().around(from as usize).map(move |to| (from as usize, to)));
    let of_edge = |(from, to): (usize, usize)| {
        posed[from].distance(posed[to]) / cloth.points()[from].distance(cloth.points()[to])
    };
    edges.map(of_edge).fold(0.0, f32::max)
}
