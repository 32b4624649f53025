//! Spots: what a report says of each island of faults, and their order.

use std::cmp::Ordering;
use std::collections::hash_map::Entry;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::islands::Island;
use super::margins::Margin;
use super::marks::{Group, Mark};
use super::verdict::{SCREEN_HEIGHT, VIEW_DISTANCES, distance_scale, pixels_covered};
use super::{Accepted, Cause, Checker, Finding, Kind, Sweep, Verdict, rounded};
use crate::outfit::{Body, ClipId, MM, Moment, SurfaceId};

/// A spot's id names the cell of this size that its worst point is in at rest.
const ID_CELL: f32 = 100.0 * MM;
/// An accepted spot is also recognised this near to where it was, in case it crossed into the next
/// cell.
const SAME_PLACE: f32 = 30.0 * MM;
/// Reports round to hundredths, so an accepted spot is not worse until it gains more than this.
const ROUNDING_SLACK: f32 = 0.05;

/// Neighbouring faults across frames, as one finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spot {
    /// A name made from the spot's piece, its kind and its place on the body, so that a later run
    /// finds it again.
    pub id: String,
    /// What is wrong there.
    pub kind: Kind,
    /// The name of the piece that is come through, or whose mask opened the hole.
    pub piece: String,
    /// For a layer, or a hole in one, the name of the lower piece. For spoilt cloth, and a piece that is
    /// not on the body, it is the piece itself.
    pub lower: Option<String>,
    /// The name of the bone that moves the worst point most.
    pub bone: String,
    /// The worst point, in metres in the body's world at rest.
    pub rest_position: [f32; 3],
    /// That point's index in the body's surface, or in the lower piece's.
    pub point: usize,
    /// The name of the clip in which the spot is worst.
    pub clip: String,
    /// The frame of that clip in which the spot is worst.
    pub frame: usize,
    /// The time in the clip, if the spot is worst at a key near that frame and not at the frame itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f32>,
    /// The depth of the worst point, in that frame.
    pub depth_mm: f32,
    /// The patch of skin showing round the worst point, in that frame.
    pub area_cm2: f32,
    /// How many points the spot takes in.
    pub points: usize,
    /// In how many poses the spot's most often faulty point is at fault.
    pub poses: usize,
    /// Whether a reviewer accepted the spot, and it is no worse now than it was then.
    pub accepted: bool,
    /// Whether the spot fails its piece. It does not if it is accepted, only in excused clips, of a
    /// kind that is only reported, a speck, or only an edge that slides.
    pub fails: bool,
    /// Red if the spot fails, amber if it does not and is plain to see, and otherwise green.
    #[serde(default)]
    pub verdict: Verdict,
    /// What a player sees of it. There is none unless area was checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<SpotView>,
    /// Whether so little of it can be seen that nobody would find it.
    #[serde(default)]
    pub speck: bool,
    /// Why it is likely to be there.
    #[serde(default)]
    pub cause: Cause,
    /// That cause in plain words, with what would cure it.
    #[serde(default)]
    pub explanation: String,
    /// The outfit's level of detail at which the spot shows, if the outfit has levels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
    #[serde(skip)]
    members: Members,
}

/// A spot from the side that shows most of it, in the frame in which it is worst.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpotView {
    /// The area that the spot shows to that side.
    pub area_cm2: f32,
    /// How many pixels that covers from each of [`VIEW_DISTANCES`], on a screen 1080 pixels high with a
    /// field of view of 60 degrees.
    pub pixels: Vec<u32>,
    /// The middle of what shows, in metres in the posed world.
    pub target: [f32; 3],
    /// The unit direction from there to the eye.
    pub toward_eye: [f32; 3],
}

/// The marked points of a spot. They are not stored, so they play no part in comparing two spots.
#[derive(Debug, Clone, Default)]
struct Members(Vec<(Group, usize)>);

impl PartialEq for Members {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The verdict of the spot that each marked point is in.
pub(crate) struct SpotVerdicts(FxHashMap<(Group, usize), Verdict>);

impl SpotVerdicts {
    pub fn new(spots: &[Spot]) -> Self {
        // The worst spot comes first, and is put in last so that it is the one that stays.
        let members = spots
            .iter()
            .rev()
            .flat_map(|spot| spot.members.0.iter().map(|&member| (member, spot.verdict)));
        Self(members.collect())
    }

    /// The verdict of the spot that a finding is part of, if it is part of one.
    pub fn of(&self, finding: &Finding) -> Option<Verdict> {
        let group = Group { piece: finding.piece, surface: finding.surface(), kind: finding.kind };
        self.0.get(&(group, finding.point)).copied()
    }

    /// The verdict on one clip: the worst of the spots that it shows. A spot that fails counts only where
    /// this clip takes it past a limit.
    pub fn of_sweep(&self, checker: &Checker, sweep: &Sweep) -> Verdict {
        let clip = ClipId::from(sweep.clip);
        let counted =
            sweep.marks.iter().filter(|(group, ..)| !checker.only_reports(clip, group.kind));
        let verdict_of = |(group, point, mark): (Group, usize, Mark)| {
            let of_spot = *self.0.get(&(group, point))?;
            let is_plain = mark.area_cm2 >= group.kind.min_plain_cm2();
            Some(if mark.is_past_limit {
                of_spot
            } else {
                of_spot.min(Verdict::of(false, is_plain))
            })
        };
        let worst = counted.filter_map(verdict_of).max();
        worst.filter(|_| !checker.is_excused(clip)).unwrap_or(Verdict::Green)
    }
}

impl Spot {
    /// What to put in [`Options::accepted`](super::Options::accepted) so that the spot stops
    /// failing.
    pub fn accept(&self) -> Accepted {
        let Self { rest_position, depth_mm, area_cm2, .. } = *self;
        Accepted { id: self.id.clone(), rest_position, depth_mm, area_cm2 }
    }

    /// The surface and the index of each point that the spot takes in.
    pub(crate) fn members(&self) -> impl Iterator<Item = (SurfaceId, usize)> + '_ {
        self.members.0.iter().map(|&(group, point)| (group.surface, point))
    }

    /// The moment at which the spot is worst. It is the rest pose if the body lacks the clip.
    pub(crate) fn moment(&self, body: &Body) -> Moment {
        let clip = body.clip_named(&self.clip).unwrap_or_default();
        match self.seconds {
            Some(seconds) => Moment::near_frame(clip, self.frame, seconds),
            None => Moment::at_frame(clip, self.frame),
        }
    }

    /// The order of spots: by verdict, and then the one that shows most first. Specks come last. Spots
    /// that were not measured go by kind, and then the deepest or largest first.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let standing = |spot: &Self| (spot.verdict, spot.kind == Kind::OffBody, !spot.speck);
        // Spoilt cloth is far less plain than as many pixels of skin.
        let shown = |spot: &Self| {
            spot.view
                .as_ref()
                .map_or(0.0, |view| view.area_cm2 / spot.kind.min_plain_cm2().max(1.0))
        };
        let severity =
            |spot: &Self| if spot.kind.goes_by_area() { spot.area_cm2 } else { spot.depth_mm };
        (standing(other).cmp(&standing(self)))
            .then(shown(other).total_cmp(&shown(self)))
            .then(self.kind.cmp(&other.kind))
            .then(severity(other).total_cmp(&severity(self)))
            .then(other.poses.cmp(&self.poses))
    }
}

impl Accepted {
    /// Whether this acceptance is of `spot`, however deep the spot is now: it has the same id, or
    /// it is of the same piece, kind and level and within [`SAME_PLACE`] of it.
    pub(crate) fn is_at(&self, spot: &Spot, body_scale: f32) -> bool {
        let moved = Vec3::from(self.rest_position).distance(spot.rest_position.into());
        let is_near = moved <= SAME_PLACE * body_scale;
        self.id == spot.id || is_near && without_cell(&self.id) == without_cell(&spot.id)
    }

    /// Whether a spot of this kind and severity is no worse than what was accepted.
    fn allows(&self, kind: Kind, severity: f32) -> bool {
        let accepted = if kind.goes_by_area() { self.area_cm2 } else { self.depth_mm };
        severity <= accepted + ROUNDING_SLACK
    }
}

/// What the ids of one piece's spots of one kind start with, where the coarsest of the surfaces
/// that meet there is of this level of detail.
fn id_prefix(piece: &str, kind: Kind, level: u8) -> String {
    match level {
        0 => format!("{piece}:{}:", kind.name()),
        _ => format!("{piece}:{}:lod{level}:", kind.name()),
    }
}

/// A spot's id less its place on the body.
fn without_cell(id: &str) -> &str {
    id.rsplit_once(':').map_or(id, |(prefix, _)| prefix)
}

impl Checker {
    /// The spots of some sweeps, in [order](Spot::order).
    pub(super) fn spots(&self, sweeps: &[&Sweep]) -> Vec<Spot> {
        let mut spots: Vec<Spot> =
            self.islands(sweeps).iter().map(|island| self.spot(island)).collect();
        spots.sort_by(Spot::order);
        merge_by_id(spots.into_iter())
    }

    /// Describes an island by the point that stands for it.
    fn spot(&self, island: &Island) -> Spot {
        let body = self.outfit.body();
        let pieces = self.outfit.pieces();
        let Island { group, point, .. } = *island;
        let mark = island.mark();
        let cause = self.cause_of(island);
        let view = island.visibility.map(|seen| {
            let pixels = |distance: f32| {
                pixels_covered(seen.cm2, distance * distance_scale(body), SCREEN_HEIGHT)
            };
            SpotView {
                area_cm2: rounded(seen.cm2, 2),
                pixels: VIEW_DISTANCES.map(pixels).into(),
                target: seen.centre.to_array().map(|metres| rounded(metres, 4)),
                toward_eye: seen.toward_eye.to_array().map(|share| rounded(share, 3)),
            }
        });
        let surface = self.outfit.surface(group.surface);
        let position = surface.points()[point];
        let piece = pieces[group.piece].name.clone();
        let [x, y, z] = (position / (ID_CELL * body.scale())).round().as_ivec3().to_array();
        let level = self
            .outfit
            .level_of(group.surface)
            .max(self.outfit.level_of(SurfaceId::Piece(group.piece)));
        let mut spot = Spot {
            id: format!("{}{x},{y},{z}", id_prefix(&piece, group.kind, level)),
            kind: group.kind,
            piece,
            lower: group.surface.piece().map(|lower| pieces[lower].name.clone()),
            bone: body.skeleton().bones()[surface.main_bone(point)].name.clone(),
            rest_position: position.to_array().map(|metres| rounded(metres, 4)),
            point,
            clip: body.clip_name(mark.moment.clip).to_owned(),
            frame: mark.moment.frame,
            seconds: (mark.moment.offset_micros != 0).then(|| mark.moment.seconds()),
            depth_mm: rounded(mark.depth_mm, 2),
            area_cm2: rounded(mark.area_cm2, 2),
            points: island.marks.len(),
            poses: island.marks.iter().map(|(_, mark)| mark.poses).max().unwrap_or(0),
            accepted: false,
            fails: false,
            verdict: Verdict::Green,
            view,
            speck: island.is_speck(body.scale()),
            cause,
            explanation: self.explain(island, cause),
            members: Members(island.marks.iter().map(|&(point, _)| (group, point)).collect()),
            lod: self.outfit.level(),
        };
        spot.accepted = self.options.accepted.iter().any(|accepted| {
            accepted.is_at(&spot, body.scale()) && accepted.allows(group.kind, mark.severity)
        });
        let counts = !spot.accepted && !island.is_excused && !spot.speck;
        let is_past_limit = mark.is_past_limit && mark.margin == Margin::Inner;
        let kind_fails = !group.kind.is_of_layers() || self.options.fail_layers;
        spot.fails = counts && kind_fails && is_past_limit;
        let needs_look = counts && (is_past_limit || island.is_plain(body.scale()));
        spot.verdict = Verdict::of(spot.fails, needs_look);
        spot
    }
}

/// Keeps the first spot of each id, and counts the points of the later ones as its own.
fn merge_by_id(spots: impl Iterator<Item = Spot>) -> Vec<Spot> {
    let mut merged: Vec<Spot> = Vec::new();
    let mut index_of_id: FxHashMap<String, usize> = FxHashMap::default();
    for spot in spots {
        match index_of_id.entry(spot.id.clone()) {
            Entry::Occupied(first) => {
                let first = &mut merged[*first.get()];
                first.points += spot.points;
                if spot.verdict == first.verdict {
                    first.members.0.extend(spot.members.0);
                }
            }
            Entry::Vacant(new) => {
                new.insert(merged.len());
                merged.push(spot);
            }
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A spot of one point at height `y`, which has the id of this `cell`.
    fn spot(piece: &str, kind: Kind, cell: u8, y: f32) -> Spot {
        Spot {
            id: format!("{}0,{cell},0", id_prefix(piece, kind, 0)),
            kind,
            piece: piece.to_owned(),
            lower: None,
            bone: String::new(),
            rest_position: [0.0, y, 0.0],
            point: 0,
            clip: String::new(),
            frame: 0,
            depth_mm: 5.0,
            area_cm2: 0.0,
            points: 1,
            poses: 1,
            accepted: false,
            fails: true,
            verdict: Verdict::Red,
            seconds: None,
            view: None,
            speck: false,
            cause: Cause::NoRoom,
            explanation: String::new(),
            members: Members::default(),
            lod: None,
        }
    }

    #[test]
    fn an_acceptance_follows_its_spot_into_the_next_cell_at_any_depth() {
        let accepted = spot("shirt", Kind::Skin, 10, 1.04).accept();
        let moved = Spot { depth_mm: 50.0, ..spot("shirt", Kind::Skin, 11, 1.06) };
        assert!(accepted.is_at(&moved, 1.0));
        assert!(!accepted.is_at(&moved, 0.5), "20 mm is far on a body half as tall");
        assert!(accepted.is_at(&spot("shirt", Kind::Skin, 10, 0.96), 1.0));
        assert!(!accepted.is_at(&spot("shirt", Kind::Hole, 10, 1.04), 1.0));
        assert!(!accepted.is_at(&spot("vest", Kind::Skin, 10, 1.04), 1.0));
    }

    #[test]
    fn spots_of_one_id_merge_into_the_first() {
        let spots =
            [(3, 0.31), (1, 0.1), (3, 0.29)].map(|(cell, y)| spot("shirt", Kind::Skin, cell, y));
        let merged = merge_by_id(spots.clone().into_iter());
        assert_eq!(merged, [Spot { points: 2, ..spots[0].clone() }, spots[1].clone()]);
    }
}
