//! A mass: a sheet of hair in rows and columns, with a wall down into the skin along its border.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::chart::Chart;
use super::sculpture::{Point, ROOT_DEPTH, Sculpture};
use super::spec::Mass;
use crate::geometry::{area_normal, border_edges};
use crate::outfit::direction;

const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// Directions closer than one part in this many are one point: a crown, or a seam on the midline.
const WELD_STEPS: f32 = 1000.0;

/// One place of the grid, on the standard head.
#[derive(Clone, Copy)]
struct Knot {
    toward: Vec3,
    /// Millimetres over the skin.
    height: f32,
    push: Vec3,
    light: f32,
}

impl Mass {
    pub fn add_to(&self, sculpture: &mut Sculpture, chart: &Chart) {
        let first_quad = sculpture.quads.len();
        let mut welded: BTreeMap<[i32; 3], u32> = BTreeMap::new();
        let mut directions: BTreeMap<u32, Vec3> = BTreeMap::new();
        for side in [Vec3::ONE, MIRROR].into_iter().take(if self.whole { 1 } else { 2 }) {
            let mut point_at = |column: usize, row: usize| {
                let knot = self.knot(column % self.edge.len(), row);
                let knot = Knot { toward: knot.toward * side, push: knot.push * side, ..knot };
                *welded
                    .entry((knot.toward * WELD_STEPS).round().as_ivec3().to_array())
                    .or_insert_with(|| {
                        let point = sculpture.add(self.point(knot, chart));
                        directions.insert(point, chart.place(knot.toward));
                        point
                    })
            };
            let mut quads = Vec::new();
            for column in 0..self.edge.len() - usize::from(!self.whole) {
                for row in 0..self.rows.len() - 1 {
                    let corners = [(0, 0), (1, 0), (1, 1), (0, 1)];
                    quads.push(corners.map(|(right, up)| point_at(column + right, row + up)));
                }
            }
            let outward = |quad: &[u32; 4]| {
                let [a, b, c, d] = quad.map(|point| directions[&point]);
                (area_normal([a, b, c]) + area_normal([a, c, d])).dot(a)
            };
            if quads.iter().map(outward).sum::<f32>() < 0.0 {
                quads.iter_mut().for_each(|quad| quad.reverse());
            }
            sculpture.quads.extend(quads);
        }

        let mut roots: BTreeMap<u32, u32> = BTreeMap::new();
        let depth = self.root.unwrap_or(ROOT_DEPTH);
        for [a, b] in border_edges(&sculpture.triangles(first_quad)) {
            let [under_a, under_b] = [a, b].map(|point| {
                *roots
                    .entry(point)
                    .or_insert_with(|| sculpture.add_root(chart, directions[&point], depth))
            });
            sculpture.quads.push([b, a, under_a, under_b]);
        }
    }

    fn knot(&self, column: usize, row: usize) -> Knot {
        let edge = self.edge[column];
        let Vec2 { x: share, y: height } = self.rows[row];
        let far = self.far[column.min(self.far.len() - 1)];
        let toward = direction(edge.truncate()).slerp(direction(far), share);
        // Columns that meet in one crown must agree there, so what sets them apart fades out.
        let apart = if self.far.len() == 1 { 1.0 - share.powi(4) } else { 1.0 };
        let is_ridge = column.is_multiple_of(2);
        let is_spike = row > 0 && (column + row).is_multiple_of(2);
        let ridge = if is_ridge { self.ridges * (height / 10.0).min(1.0) } else { 0.0 };
        let spike = if is_spike { self.spikes * (0.55 + 0.45 * scatter(column, row)) } else { 0.0 };
        let mut knot = Knot {
            toward,
            height: height + (height * (edge.z - 1.0) + ridge + spike) * apart,
            push: Vec3::ZERO,
            light: 0.0,
        };
        let is_raised = if self.spikes > 0.0 { is_spike } else { is_ridge };
        let furrow = if is_raised { 0.0 } else { 0.45 } + (0.6 - edge.z).max(0.0) * 1.5;
        knot.light = (0.7 + 0.03 * height).min(1.0) - furrow * apart;
        for stroke in &self.stroke {
            let away = toward.angle_between(direction(stroke.at)).to_degrees() / stroke.reach;
            let strength = (1.0 - away * away).max(0.0).powi(2);
            knot.height += stroke.lift * strength;
            knot.push += stroke.push * strength;
        }
        if toward.x.abs() * WELD_STEPS < 0.5 && !self.whole {
            knot.toward.x = 0.0;
            knot.push.x = 0.0;
        }
        knot
    }

    fn point(&self, knot: Knot, chart: &Chart) -> Point {
        let toward = chart.place(knot.toward);
        let out = chart.normal(toward);
        let mut at = chart.skin(toward) + out * knot.height * chart.unit;
        if at.y < 0.0 && self.hang > 0.0 {
            // It falls from whatever stands furthest out above it.
            let level = at.with_y(0.0).normalize_or(Vec3::Z);
            let above =
                (0..=8).map(|step| chart.under.point(level.lerp(toward, step as f32 / 8.0)));
            let widest = above.map(|skin| skin.dot(level)).fold(0.0, f32::max);
            let lack = widest + knot.height * chart.unit / 2.0 - at.dot(level);
            at += level * lack.max(0.0) * self.hang.min(1.0);
        }
        Point { at: at + knot.push * chart.unit, out, light: knot.light, is_root: false }
    }
}

/// A number from 0 to 1 that looks random and is the same on every machine.
fn scatter(column: usize, row: usize) -> f32 {
    ((column * 7 + row * 3 + column * row) % 5) as f32 / 4.0
}
