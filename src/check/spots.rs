//! Grouping neighbouring faults, across frames, into ranked spots.

use std::collections::hash_map::Entry;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::marks::{Group, Mark, Marks};
use super::{Accepted, Checker, Kind, Sweep, rounded};
use crate::outfit::{MM, SurfaceId};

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
    /// For a layer, or a hole in one, the name of the lower piece.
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
    /// Whether the spot fails its piece. It does not if it is accepted, only in excused clips, or
    /// of a kind that is only reported.
    pub fails: bool,
    /// The outfit's level of detail at which the spot shows, if the outfit has levels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lod: Option<u8>,
}

impl Spot {
    /// What to put in [`Options::accepted`](super::Options::accepted) so that the spot stops
    /// failing.
    pub fn accept(&self) -> Accepted {
        let Self { rest_position, depth_mm, area_cm2, .. } = *self;
        Accepted { id: self.id.clone(), rest_position, depth_mm, area_cm2 }
    }

    /// The figure that spots of one kind are ranked by.
    pub(super) fn severity(&self) -> f32 {
        if self.kind == Kind::Area { self.area_cm2 } else { self.depth_mm }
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
        let accepted = if kind == Kind::Area { self.area_cm2 } else { self.depth_mm };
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

/// A spot, with the unrounded figure that it is ranked by.
struct RankedSpot {
    spot: Spot,
    severity: f32,
}

impl Checker {
    /// The spots of some sweeps. Those that fail come first, then they go by kind, and then the
    /// worst first.
    pub(super) fn spots(&self, sweeps: &[&Sweep]) -> Vec<Spot> {
        // Marks that fail nothing are kept apart, so that a deep one cannot stand for a shallower
        // one that does fail.
        let mut judged = Marks::default();
        let mut excused = Marks::default();
        for sweep in sweeps {
            let is_excused = self.is_excused(sweep.clip.into());
            let plays_once = self.plays_once(sweep.clip.into());
            for (group, point, mark) in sweep.marks.iter() {
                let only_reported = is_excused || plays_once && group.kind == Kind::HairThrough;
                let marks = if only_reported { &mut excused } else { &mut judged };
                marks.add(group, point, mark);
            }
        }
        let judged = judged.grouped();
        let excused = excused.grouped();

        // Each island of marked points is a spot. An excused island is left out where a judged one
        // already points to the place.
        let mut ranked: Vec<RankedSpot> = Vec::new();
        for (groups, is_excused) in [(&judged, false), (&excused, true)] {
            for (&group, marks) in groups {
                let is_judged = |point: &usize| {
                    judged.get(&group).is_some_and(|marks| marks.contains_key(point))
                };
                let graph = self.outfit.surface(group.surface).graph();
                for island in graph.islands(|point| marks.contains_key(&point)) {
                    if !(is_excused && island.iter().any(is_judged)) {
                        ranked.push(self.spot(group, &island, marks, is_excused));
                    }
                }
            }
        }
        ranked.sort_by(|a, b| {
            (b.spot.fails.cmp(&a.spot.fails))
                .then(a.spot.kind.cmp(&b.spot.kind))
                .then(b.severity.total_cmp(&a.severity))
                .then(b.spot.poses.cmp(&a.spot.poses))
        });
        merge_by_id(ranked.into_iter().map(|ranked| ranked.spot))
    }

    /// Describes one island of marked points by its worst point.
    fn spot(
        &self,
        group: Group,
        island: &[usize],
        marks: &FxHashMap<usize, Mark>,
        is_excused: bool,
    ) -> RankedSpot {
        let body = self.outfit.body();
        let pieces = self.outfit.pieces();
        let worse = |a: usize, b: usize| if marks[&b].is_worse_than(&marks[&a]) { b } else { a };
        let point = island.iter().copied().fold(island[0], worse);
        let mark = marks[&point];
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
            depth_mm: rounded(mark.depth_mm, 2),
            area_cm2: rounded(mark.area_cm2, 2),
            points: island.len(),
            poses: island.iter().map(|point| marks[point].poses).max().unwrap_or(0),
            accepted: false,
            fails: false,
            lod: self.outfit.level(),
        };
        spot.accepted = self.options.accepted.iter().any(|accepted| {
            accepted.is_at(&spot, body.scale()) && accepted.allows(group.kind, mark.severity)
        });
        let kind_fails = group.kind != Kind::Layer || self.options.fail_layers;
        spot.fails = kind_fails && !spot.accepted && !is_excused;
        RankedSpot { spot, severity: mark.severity }
    }
}

/// Keeps the first spot of each id, and counts the points of the later ones as its own.
fn merge_by_id(spots: impl Iterator<Item = Spot>) -> Vec<Spot> {
    let mut merged: Vec<Spot> = Vec::new();
    let mut index_of_id: FxHashMap<String, usize> = FxHashMap::default();
    for spot in spots {
        match index_of_id.entry(spot.id.clone()) {
            Entry::Occupied(first) => merged[*first.get()].points += spot.points,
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
