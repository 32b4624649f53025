//! Span and taut on a garment that was brought and not grown. Rays measure the garment's trunk as a
//! grid of rings and columns, the grid is draped, and the garment's vertices follow the grid.

use glam::Vec3;

use super::cloth::off_middle;
use super::drape::{DrapeRing, drape};
use super::form::{PathFrame, Zones};
use super::{Drape, Tailor};
use crate::geometry::point_normals;
use crate::outfit::{Looseness, Model, Piece, Stuff};
use crate::rig::Region::{Chest, Clavicle, Hips, Waist};

/// The size of the grid. Its points are about 2 cm apart on a human, which is finer than any fold
/// that span and taut take out.
const COLUMNS: usize = 48;
const RINGS: usize = 28;

/// Cloth further out than this many times the body's own width is a sleeve or a cape.
const MAX_TRUNK_WIDTH: f32 = 1.8;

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

    /// A piece's model with the hollows of its trunk bridged. Only positions and normals change;
    /// straps and linings move with the cloth they lie on.
    fn bridged(&self, piece: &Piece, settings: Drape) -> Model {
        let mut model = Model::clone(piece.model());
        if settings.span <= 0.0 && settings.taut <= 0.0 {
            return model;
        }
        let before = self.measure_trunk_of(piece);
        let mut after = before.clone();
        let off_front: Vec<f32> = (0..COLUMNS).map(|column| off_middle(angle(column))).collect();
        drape(&mut after, &off_front, settings);

        let rest = self.body().skeleton().rest();
        for (index, (mesh, bound)) in model.meshes.iter_mut().zip(piece.meshes()).enumerate() {
            if piece.surface().points_of_mesh(index).is_empty() {
                continue;
            }
            let old_normals = point_normals(&mesh.positions, &mesh.triangles);
            let worn = bound.skinned(rest).into_iter().zip(bound.world_from_vertices(rest));
            for (position, (at, world_from_mesh)) in mesh.positions.iter_mut().zip(worn) {
                let push = push_at(&before, &after, at);
                if push != Vec3::ZERO && self.is_over_trunk(at) {
                    *position += world_from_mesh.inverse().transform_vector3(push);
                }
            }
            // The artist's normals are turned as the faces turned, which keeps their hard edges.
            let new_normals = point_normals(&mesh.positions, &mesh.triangles);
            for ((normal, old), new) in mesh.normals.iter_mut().zip(old_normals).zip(new_normals) {
                *normal = (*normal + new - old).normalize_or(*normal);
            }
        }
        model
    }

    /// Whether the skin nearest a position is the trunk's, and not a limb's or the head's.
    fn is_over_trunk(&self, at: Vec3) -> bool {
        let trunk = Zones::of(&[Chest, Waist, Hips, Clavicle], None);
        self.form.measured.nearest_skin(at).is_some_and(|skin| skin.zones.meets(trunk))
    }

    /// The piece's outer surface as a grid, from the hips to the collar.
    fn measure_trunk_of(&self, piece: &Piece) -> Vec<DrapeRing> {
        let trunk = &self.form.trunk;
        let [hips, collar] = ["hips", "collar"].map(|name| trunk.distance_to(name).unwrap_or(0.0));
        let measure_ring = |row: usize| {
            let frame = trunk.frame(hips + (collar - hips) * row as f32 / (RINGS - 1) as f32);
            let outermost = |column: usize| {
                let (out, radius) = frame.spoke(angle(column)).normalize_and_length();
                let hits =
                    piece.surface().bvh().ray_all(frame.centre, out, MAX_TRUNK_WIDTH * radius);
                hits.iter().rev().map(|hit| hit.position).find(|&at| self.is_over_trunk(at))
            };
            let points: Vec<Option<Vec3>> = (0..COLUMNS).map(outermost).collect();
            // Column 0 is the front, so an open front shows as misses at both ends of the list.
            let missing = points.iter().take_while(|at| at.is_none()).count()
                + points.iter().rev().take_while(|at| at.is_none()).count();
            DrapeRing { frame, points, gap: angle(missing), pinned: false }
        };
        (0..RINGS).map(measure_ring).collect()
    }
}

/// A column's angle from the front, in degrees.
fn angle(column: usize) -> f32 {
    360.0 * column as f32 / COLUMNS as f32
}

/// How far draping moved the cloth at a position, blended from the four grid points round it.
fn push_at(before: &[DrapeRing], after: &[DrapeRing], at: Vec3) -> Vec3 {
    let height = |frame: &PathFrame| (at - frame.centre).dot(frame.axis);
    let between =
        |pair: &[DrapeRing]| height(&pair[0].frame) >= 0.0 && height(&pair[1].frame) < 0.0;
    let Some(ring) = before.windows(2).position(between) else { return Vec3::ZERO };
    let [below, above] = [ring, ring + 1].map(|ring| height(&before[ring].frame).abs());
    let mut sum = Vec3::ZERO;
    let mut total = 0.0;
    for (ring, ring_share) in [(ring, above), (ring + 1, below)] {
        let frame = before[ring].frame;
        let across = frame.across(at);
        let turn = (across.dot(frame.quarter) / frame.half.y)
            .atan2(across.dot(frame.middle) / frame.half.x);
        let column = turn.to_degrees().rem_euclid(360.0) / angle(1);
        for (step, share) in [(0, 1.0 - column.fract()), (1, column.fract())] {
            let column = (column as usize + step) % COLUMNS;
            if let (Some(from), Some(to)) =
                (before[ring].points[column], after[ring].points[column])
            {
                sum += (to - from) * share * ring_share;
                total += share * ring_share;
            }
        }
    }
    if total > 0.0 { sum / total } else { Vec3::ZERO }
}
