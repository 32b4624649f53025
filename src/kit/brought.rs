//! Span and taut on a garment that was brought and not grown. Rays measure its trunk, sleeves and legs, each
//! as a grid of rings and columns. The grids are draped, and the garment's vertices follow them.

use glam::Vec3;
use rayon::prelude::*;

use super::cloth::off_middle;
use super::drape::{DrapeRing, drape};
use super::form::{BodyPath, PathFrame, Zones};
use super::{Drape, Tailor};
use crate::geometry::{point_normals, smooth_ramp};
use crate::outfit::{Looseness, MM, Model, Piece, Stuff};
use crate::rig::Region::{Chest, Clavicle, Forearm, Hips, Shin, Thigh, UpperArm, Waist};

/// A grid's points are about this far apart, which is finer than any fold that span and taut take out.
const RING_SPACING: f32 = 20.0 * MM;
const TRUNK_COLUMNS: usize = 48;
const LIMB_COLUMNS: usize = 20;

/// Cloth further out than this many times the body's own width is a cape's, or another limb's.
const MAX_WIDTH: f32 = 2.5;

/// A grid's pull dies away over this many rings at each end, where another grid takes over.
const FADING_RINGS: f32 = 2.0;

/// A stretch of the body that a garment may go round.
struct Tube<'a> {
    path: &'a BodyPath,
    /// How far along the path it starts and ends.
    ends: [f32; 2],
    /// The skin that its cloth lies over.
    zones: Zones,
    columns: usize,
    /// Taut acts on its columns within this many degrees of the first.
    taut_within: f32,
}

/// A tube's cloth, before and after it is draped.
struct DrapedTube {
    zones: Zones,
    before: Vec<DrapeRing>,
    after: Vec<DrapeRing>,
}

impl Tailor {
    /// A piece's model with its hollows bridged, its looseness set and its sleeves rolled. Rolling
    /// adds vertices.
    pub fn drape(&self, piece: &Piece, settings: Drape) -> Model {
        let bridged = self.bridged(piece, settings);
        self.loosened(bridged.clone(), settings).unwrap_or(bridged)
    }

    /// Applies `looseness` and `roll`, the two sliders that act after a model is shaped. Fails if
    /// `roll` is out of range.
    pub(super) fn loosened(&self, mut model: Model, settings: Drape) -> crate::Result<Model> {
        if settings.looseness > 0.0 && model.wear.stuff == Stuff::Cloth {
            model.wear.looseness = Looseness::Even(settings.looseness.min(1.0));
        }
        if settings.roll == 0.0 {
            return Ok(model);
        }
        let piece = Piece::new(self.body(), model.clone())?;
        Ok(crate::fit::roll(self.body(), &piece, settings.roll)?.unwrap_or(model))
    }

    /// A piece's model with its hollows bridged. Only positions and normals change; straps and linings move
    /// with the cloth they lie on.
    fn bridged(&self, piece: &Piece, settings: Drape) -> Model {
        let mut model = Model::clone(piece.model());
        if settings.span <= 0.0 && settings.taut <= 0.0 {
            return model;
        }
        let cloth = piece.surface();
        let zones_under = |&at: &Vec3| {
            self.form.measured.nearest_skin(at).map_or(Zones::default(), |skin| skin.zones)
        };
        let zones: Vec<Zones> = cloth.points().par_iter().map(zones_under).collect();
        let draped = |tube: &Tube| {
            let before = self.measure(piece, &zones, tube);
            let mut after = before.clone();
            let off_front: Vec<f32> =
                (0..tube.columns).map(|column| off_middle(angle(column, tube.columns))).collect();
            drape(&mut after, &off_front, Drape { taut_within: tube.taut_within, ..settings });
            DrapedTube { zones: tube.zones, before, after }
        };
        let mut tubes = self.tubes(piece, settings);
        tubes.retain(|tube| zones.iter().any(|under| under.meets(tube.zones)));
        let tubes: Vec<DrapedTube> = tubes.par_iter().map(draped).collect();
        let push_of = |(&at, under): (&Vec3, &Zones)| {
            let own = tubes.iter().find(|tube| under.meets(tube.zones));
            own.map_or(Vec3::ZERO, |tube| push_at(&tube.before, &tube.after, at))
        };
        let pushes: Vec<Vec3> = cloth.points().iter().zip(&zones).map(push_of).collect();

        let rest = self.body().skeleton().rest();
        for (index, (mesh, bound)) in model.meshes.iter_mut().zip(piece.meshes()).enumerate() {
            let points = cloth.points_of_mesh(index);
            if points.is_empty() {
                continue;
            }
            let old_normals = point_normals(&mesh.positions, &mesh.triangles);
            let worn = points.iter().zip(bound.world_from_vertices(rest));
            for (position, (&point, world_from_mesh)) in mesh.positions.iter_mut().zip(worn) {
                *position += world_from_mesh.inverse().transform_vector3(pushes[point as usize]);
            }
            // The artist's normals are turned as the faces turned, which keeps their hard edges.
            let new_normals = point_normals(&mesh.positions, &mesh.triangles);
            for ((normal, old), new) in mesh.normals.iter_mut().zip(old_normals).zip(new_normals) {
                *normal = (*normal + new - old).normalize_or(*normal);
            }
        }
        model
    }

    /// The trunk, the arms and the legs. A skirt is part of the trunk, and leaves no cloth to the legs.
    fn tubes(&self, piece: &Piece, settings: Drape) -> Vec<Tube<'_>> {
        let between = |path: &BodyPath, names: [&str; 2]| {
            names.map(|name| path.distance_to(name).unwrap_or(0.0))
        };
        let trunk = &self.form.trunk;
        let [knee, crotch] = between(trunk, ["knee", "crotch"]);
        let thighs = trunk.frame(crotch + (knee - crotch) / 3.0);
        let is_skirt = [0.0, 180.0].into_iter().any(|degrees| {
            let (out, radius) = thighs.spoke(degrees).normalize_and_length();
            piece.surface().bvh().ray(thighs.centre, out, MAX_WIDTH * radius).is_some()
        });
        let torso = Zones::of(&[Chest, Waist, Hips, Clavicle], None);
        let mut tubes = vec![Tube {
            path: trunk,
            ends: between(trunk, [if is_skirt { "ankle" } else { "crotch" }, "collar"]),
            zones: if is_skirt { torso | Zones::of(&[Thigh, Shin], None) } else { torso },
            columns: TRUNK_COLUMNS,
            taut_within: settings.taut_within,
        }];
        for (side, limbs) in self.form.sides.iter().enumerate() {
            let arm = (&limbs.arm, ["armpit", "wrist"], [UpperArm, Forearm]);
            let leg = (&limbs.leg, ["crotch", "ankle"], [Thigh, Shin]);
            for (path, names, regions) in
                [Some(arm), (!is_skirt).then_some(leg)].into_iter().flatten()
            {
                tubes.push(Tube {
                    path,
                    ends: between(path, names),
                    zones: Zones::of(&regions, Some(side)),
                    columns: LIMB_COLUMNS,
                    // A limb has no front to keep to.
                    taut_within: 180.0,
                });
            }
        }
        tubes
    }

    /// The piece's outer surface round a tube, as a grid. `zones` are those under each of its points.
    fn measure(&self, piece: &Piece, zones: &[Zones], tube: &Tube) -> Vec<DrapeRing> {
        let cloth = piece.surface();
        let [start, end] = tube.ends;
        let steps = ((end - start) / (RING_SPACING * self.body().scale())).ceil().max(1.0);
        let measure_ring = |row: usize| {
            let frame = tube.path.frame(start + (end - start) * row as f32 / steps);
            let outermost = |column: usize| {
                let (out, radius) = frame.spoke(angle(column, tube.columns)).normalize_and_length();
                let mut hits = cloth.bvh().ray_all(frame.centre, out, MAX_WIDTH * radius);
                hits.retain(|hit| zones[cloth.point_at(hit)].meets(tube.zones));
                hits.last().map(|hit| hit.position)
            };
            let points: Vec<Option<Vec3>> = (0..tube.columns).map(outermost).collect();
            // Column 0 is the front, so an open front shows as misses at both ends of the list.
            let missing = points.iter().take_while(|at| at.is_none()).count()
                + points.iter().rev().take_while(|at| at.is_none()).count();
            DrapeRing { frame, points, gap: angle(missing, tube.columns), pinned: false }
        };
        (0..=steps as usize).map(measure_ring).collect()
    }
}

/// A column's angle from the first of so many, in degrees.
fn angle(column: usize, columns: usize) -> f32 {
    360.0 * column as f32 / columns as f32
}

/// How far draping moved the cloth at a position, blended from the four grid points round it.
fn push_at(before: &[DrapeRing], after: &[DrapeRing], at: Vec3) -> Vec3 {
    let height = |frame: &PathFrame| (at - frame.centre).dot(frame.axis);
    let between =
        |pair: &[DrapeRing]| height(&pair[0].frame) >= 0.0 && height(&pair[1].frame) < 0.0;
    let Some(ring) = before.windows(2).position(between) else { return Vec3::ZERO };
    let [below, above] = [ring, ring + 1].map(|ring| height(&before[ring].frame).abs());
    let row = ring as f32 + below / (below + above);
    let fade = smooth_ramp([FADING_RINGS, 0.0], row.min((before.len() - 1) as f32 - row));
    let columns = before[ring].points.len();
    let mut sum = Vec3::ZERO;
    let mut total = 0.0;
    for (ring, ring_share) in [(ring, above), (ring + 1, below)] {
        let frame = before[ring].frame;
        let across = frame.across(at);
        let turn = (across.dot(frame.quarter) / frame.half.y)
            .atan2(across.dot(frame.middle) / frame.half.x);
        let column = turn.to_degrees().rem_euclid(360.0) / angle(1, columns);
        for (step, share) in [(0, 1.0 - column.fract()), (1, column.fract())] {
            let column = (column as usize + step) % columns;
            if let (Some(from), Some(to)) =
                (before[ring].points[column], after[ring].points[column])
            {
                sum += (to - from) * share * ring_share;
                total += share * ring_share;
            }
        }
    }
    if total > 0.0 { sum * (fade / total) } else { Vec3::ZERO }
}
