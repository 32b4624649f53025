//! A mass: a sheet of hair in rows and columns, with a wall down into the skin along its border.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::chart::ScalpChart;
use super::sculpture::{HairPoint, ROOT_DEPTH, Sculpture};
use super::spec::Mass;
use crate::geometry::{area_normal, border_edges};
use crate::outfit::direction;

/// Turns the left side of the head into the right.
const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// Directions closer than one part in this many are one point: a crown, or a seam on the midline.
const WELD_STEPS: f32 = 1000.0;

/// One place of the grid, on the standard head.
#[derive(Clone, Copy)]
struct GridNode {
    /// The unit direction from the middle of the head.
    toward: Vec3,
    /// Millimetres over the skin.
    height: f32,
    /// How far strokes move the place, in millimetres.
    push: Vec3,
    /// How light the place is painted, from 0 to 1.
    light: f32,
}

impl Mass {
    /// Adds the mass's points and quads, on both sides unless it is `whole`.
    pub fn add_to(&self, sculpture: &mut Sculpture, chart: &ScalpChart) {
        let first_quad = sculpture.quads.len();
        let mut welded: BTreeMap<[i32; 3], u32> = BTreeMap::new();
        let mut directions: BTreeMap<u32, Vec3> = BTreeMap::new();
        // The sheet. Places that coincide, at a crown or on the midline, become one point.
        for side in [Vec3::ONE, MIRROR].into_iter().take(if self.whole { 1 } else { 2 }) {
            let mut point_at = |column: usize, row: usize| {
                let node = self.node(column % self.edge.len(), row);
                let node = GridNode { toward: node.toward * side, push: node.push * side, ..node };
                *welded
                    .entry((node.toward * WELD_STEPS).round().as_ivec3().to_array())
                    .or_insert_with(|| {
                        let point = sculpture.add(self.point(node, chart));
                        directions.insert(point, chart.place(node.toward));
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
            // A style may list its columns in either direction, so the winding is put right here.
            if quads.iter().map(outward).sum::<f32>() < 0.0 {
                for quad in &mut quads {
                    quad.reverse();
                }
            }
            sculpture.quads.extend(quads);
        }

        // The wall, from each border edge down to roots under the skin.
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

    /// The place at a column and a row, with its ridges, spikes and strokes applied.
    fn node(&self, column: usize, row: usize) -> GridNode {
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
        let mut node = GridNode {
            toward,
            height: height + (height * (edge.z - 1.0) + ridge + spike) * apart,
            push: Vec3::ZERO,
            light: 0.0,
        };
        // What lies between ridges or spikes, or in a thin column, is painted darker.
        let is_raised = if self.spikes > 0.0 { is_spike } else { is_ridge };
        let furrow = if is_raised { 0.0 } else { 0.45 } + (0.6 - edge.z).max(0.0) * 1.5;
        node.light = (0.7 + 0.03 * height).min(1.0) - furrow * apart;
        for stroke in &self.stroke {
            let away = toward.angle_between(direction(stroke.at)).to_degrees() / stroke.reach;
            let strength = (1.0 - away * away).max(0.0).powi(2);
            node.height += stroke.lift * strength;
            node.push += stroke.push * strength;
        }
        // A place on the midline stays there, so that the two halves weld.
        if toward.x.abs() * WELD_STEPS < 0.5 && !self.whole {
            node.toward.x = 0.0;
            node.push.x = 0.0;
        }
        node
    }

    /// Puts a place of the grid on this head.
    fn point(&self, node: GridNode, chart: &ScalpChart) -> HairPoint {
        let toward = chart.place(node.toward);
        let out = chart.normal(toward);
        let mut at = chart.skin(toward) + out * node.height * chart.unit;
        if at.y < 0.0 && self.hang > 0.0 {
            // Hanging hair falls from whatever stands furthest out above it.
            let level = at.with_y(0.0).normalize_or(Vec3::Z);
            let above =
                (0..=8).map(|step| chart.under.point(level.lerp(toward, step as f32 / 8.0)));
            let widest = above.map(|skin| skin.dot(level)).fold(0.0, f32::max);
            let lack = widest + node.height * chart.unit / 2.0 - at.dot(level);
            at += level * lack.max(0.0) * self.hang.min(1.0);
        }
        HairPoint { at: at + node.push * chart.unit, out, light: node.light, is_root: false }
    }
}

/// A number from 0 to 1 that looks random and is the same on every machine.
fn scatter(column: usize, row: usize) -> f32 {
    ((column * 7 + row * 3 + column * row) % 5) as f32 / 4.0
}
