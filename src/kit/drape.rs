//! Span and taut: cloth bridges the hollows round a ring and down a column.

use glam::{Vec2, Vec3};

use super::Drape;
use super::form::Frame;

/// Taut fades to nothing over this many degrees past `taut_within`.
const TAUT_FADE: f32 = 30.0;

/// A point nearer than this share of the radius to another's spoke is on it, and ends no chord.
const IN_LINE: f32 = 1e-3;

/// One ring of a grid whose columns all have the same angles.
#[derive(Debug, Clone)]
pub(super) struct Hoop {
    pub frame: Frame,
    /// In the order of the columns; none where there is no cloth.
    pub points: Vec<Option<Vec3>>,
    /// How many degrees lie open between the last column and the first.
    pub gap: f32,
    /// Whether taut's lines stop here.
    pub pinned: bool,
}

/// `off_front` is each column's angle from the front. Points only ever move outward.
pub(super) fn drape(hoops: &mut [Hoop], off_front: &[f32], settings: Drape) {
    if settings.span > 0.0 {
        for hoop in hoops.iter_mut() {
            span(hoop, settings.span, hoop.gap == 0.0 || hoop.gap < settings.span_across);
        }
    }
    for (column, degrees) in off_front.iter().enumerate() {
        let facing = (1.0 - (degrees - settings.taut_within) / TAUT_FADE).clamp(0.0, 1.0);
        if settings.taut * facing > 0.0 {
            taut(hoops, column, settings.taut * facing);
        }
    }
}

/// Moves each point toward the ring's convex outline.
fn span(hoop: &mut Hoop, amount: f32, closed: bool) {
    let frame = hoop.frame;
    let flat = |at: Vec3| {
        Vec2::new(frame.across(at).dot(frame.middle), frame.across(at).dot(frame.quarter))
    };
    let outline: Vec<(usize, Vec2)> = hoop
        .points
        .iter()
        .enumerate()
        .filter_map(|(column, at)| Some((column, flat((*at)?))))
        .collect();
    for &(column, own) in &outline {
        let (out, radius) = own.normalize_and_length();
        let aside = IN_LINE * radius;
        let before =
            outline.iter().filter(|(c, at)| at.perp_dot(out) > aside && (closed || *c < column));
        let after =
            outline.iter().filter(|(c, at)| out.perp_dot(*at) > aside && (closed || *c > column));
        let chords = before.flat_map(|a| after.clone().map(|b| (a.1, b.1)));
        let crossing = |(a, b): (Vec2, Vec2)| a.perp_dot(b) / out.perp_dot(b - a);
        let outermost = chords.map(crossing).fold(radius, f32::max);
        if let Some(at) = &mut hoop.points[column] {
            *at += (frame.middle * out.x + frame.quarter * out.y) * (outermost - radius) * amount;
        }
    }
}

/// Moves each point of a column toward the furthest out of the lines between a point above it and
/// one below.
fn taut(hoops: &mut [Hoop], column: usize, amount: f32) {
    let points: Vec<Option<Vec3>> = hoops.iter().map(|hoop| hoop.points[column]).collect();
    let stops: Vec<bool> =
        hoops.iter().zip(&points).map(|(h, at)| h.pinned || at.is_none()).collect();
    for (row, hoop) in hoops.iter_mut().enumerate().filter(|(row, _)| !stops[*row]) {
        let Some(at) = &mut hoop.points[column] else { continue };
        let first = (0..row).rfind(|&other| stops[other]).unwrap_or(0);
        let last = (row..points.len()).find(|&other| stops[other]).unwrap_or(points.len() - 1);
        let out = hoop.frame.across(*at).normalize_or_zero();
        let axis = hoop.frame.axis;
        let below = points[first..row].iter().flatten().map(|&other| other - *at);
        let above = points[row + 1..=last].iter().flatten().map(|&other| other - *at);
        let lines = below.flat_map(|a| above.clone().map(move |b| (a, b)));
        let crossing = |(a, b): (Vec3, Vec3)| {
            let from = a.dot(axis);
            let to = b.dot(axis);
            if from * to < 0.0 { a.lerp(b, from / (from - to)).dot(out) } else { 0.0 }
        };
        let furthest = lines.map(crossing).fold(0.0, f32::max);
        *at += out * furthest * amount;
    }
}
