//! Span and taut: cloth bridges the hollows round a ring and down a column.

use glam::{Vec2, Vec3};

use super::Drape;
use super::form::PathFrame;

/// Taut fades to nothing over this many degrees past `taut_within`.
const TAUT_FADE: f32 = 30.0;

/// A point nearer than this share of the radius to another's spoke is on it, and ends no chord.
const IN_LINE: f32 = 1e-3;

/// One ring of a grid whose columns all have the same angles.
#[derive(Debug, Clone)]
pub(super) struct DrapeRing {
    pub frame: PathFrame,
    /// In the order of the columns; none where there is no cloth.
    pub points: Vec<Option<Vec3>>,
    /// How many degrees lie open between the last column and the first.
    pub gap: f32,
    /// Whether taut's lines stop here.
    pub pinned: bool,
}

/// Applies span to each ring and then taut to each column. Points only ever move outward.
/// `off_front` is each column's angle from the front, in degrees.
pub(super) fn drape(rings: &mut [DrapeRing], off_front: &[f32], settings: Drape) {
    if settings.span > 0.0 {
        for ring in rings.iter_mut() {
            span(ring, settings.span, ring.gap == 0.0 || ring.gap < settings.span_across);
        }
    }
    for (column, degrees) in off_front.iter().enumerate() {
        let facing = (1.0 - (degrees - settings.taut_within) / TAUT_FADE).clamp(0.0, 1.0);
        if settings.taut * facing > 0.0 {
            taut(rings, column, settings.taut * facing);
        }
    }
}

/// Moves each point by the share `amount` of the way out to the ring's convex outline. Unless the
/// ring is `closed`, no chord crosses the gap between its last column and its first.
fn span(ring: &mut DrapeRing, amount: f32, closed: bool) {
    let frame = ring.frame;
    let flat = |at: Vec3| {
        Vec2::new(frame.across(at).dot(frame.middle), frame.across(at).dot(frame.quarter))
    };
    let outline: Vec<(usize, Vec2)> = ring
        .points
        .iter()
        .enumerate()
        .filter_map(|(column, at)| Some((column, flat((*at)?))))
        .collect();
    for &(column, own) in &outline {
        let (out, radius) = own.normalize_and_length();
        let aside = IN_LINE * radius;
        // The outline crosses this point's spoke on the outermost chord from one side to the other.
        let before = outline
            .iter()
            .filter(|(other, at)| at.perp_dot(out) > aside && (closed || *other < column));
        let after = outline
            .iter()
            .filter(|(other, at)| out.perp_dot(*at) > aside && (closed || *other > column));
        let chords = before.flat_map(|&(_, a)| after.clone().map(move |&(_, b)| (a, b)));
        let crossing = |(a, b): (Vec2, Vec2)| a.perp_dot(b) / out.perp_dot(b - a);
        let outermost = chords.map(crossing).fold(radius, f32::max);
        if let Some(at) = &mut ring.points[column] {
            *at += (frame.middle * out.x + frame.quarter * out.y) * (outermost - radius) * amount;
        }
    }
}

/// Moves each point of a column toward the furthest out of the lines between a point above it and
/// one below.
fn taut(rings: &mut [DrapeRing], column: usize, amount: f32) {
    let points: Vec<Option<Vec3>> = rings.iter().map(|ring| ring.points[column]).collect();
    // No line is drawn across a pinned ring or a hole.
    let stops: Vec<bool> =
        rings.iter().zip(&points).map(|(ring, at)| ring.pinned || at.is_none()).collect();
    for (row, ring) in rings.iter_mut().enumerate().filter(|(row, _)| !stops[*row]) {
        let Some(at) = &mut ring.points[column] else { continue };
        let first = (0..row).rfind(|&other| stops[other]).unwrap_or(0);
        let last = (row..points.len()).find(|&other| stops[other]).unwrap_or(points.len() - 1);
        let out = ring.frame.across(*at).normalize_or_zero();
        let axis = ring.frame.axis;
        let below = points[first..row].iter().flatten().map(|&other| other - *at);
        let above = points[row + 1..=last].iter().flatten().map(|&other| other - *at);
        let lines = below.flat_map(|a| above.clone().map(move |b| (a, b)));
        // How far outside this point the line from `a` to `b` crosses the ring's plane.
        let crossing = |(a, b): (Vec3, Vec3)| {
            let from = a.dot(axis);
            let to = b.dot(axis);
            if from * to < 0.0 { a.lerp(b, from / (from - to)).dot(out) } else { 0.0 }
        };
        let furthest = lines.map(crossing).fold(0.0, f32::max);
        *at += out * furthest * amount;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A level ring round the Y axis. Each point is given as its X and Z.
    fn ring(height: f32, points: &[[f32; 2]]) -> DrapeRing {
        let frame = PathFrame {
            centre: Vec3::Y * height,
            axis: Vec3::Y,
            middle: Vec3::X,
            quarter: Vec3::Z,
            half: Vec2::ONE,
        };
        let points = points.iter().map(|&[x, z]| Some(Vec3::new(x, height, z))).collect();
        DrapeRing { frame, points, gap: 0.0, pinned: false }
    }

    #[test]
    fn span_fills_a_dent_out_to_the_chord_across_it() {
        // The first point is 1 short of the chord from (2, -2) to (2, 2).
        let dented = ring(0.0, &[[1.0, 0.0], [2.0, 2.0], [-2.0, 0.0], [2.0, -2.0]]);
        for (amount, closed, expected) in [(1.0, true, 2.0), (0.5, true, 1.5), (1.0, false, 1.0)] {
            let mut spanned = dented.clone();
            span(&mut spanned, amount, closed);
            assert_eq!(spanned.points[0], Some(Vec3::X * expected));
            assert_eq!(spanned.points[1..], dented.points[1..]);
        }
    }

    #[test]
    fn taut_pulls_a_waist_out_to_the_line_past_it_unless_it_is_pinned() {
        for (pinned, expected) in [(false, 3.0), (true, 1.0)] {
            let waist = DrapeRing { pinned, ..ring(1.0, &[[1.0, 0.0]]) };
            let mut rings = [ring(0.0, &[[4.0, 0.0]]), waist, ring(2.0, &[[2.0, 0.0]])];
            taut(&mut rings, 0, 1.0);
            assert_eq!(rings.map(|ring| ring.points[0].unwrap().x), [4.0, expected, 2.0]);
        }
    }
}
