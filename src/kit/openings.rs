//! Lets a tail or ears out through whatever is grown across them.

use std::collections::BTreeSet;

use super::cloth::{Cloth, Face};
use super::form::{Ball, MeasuredBody, Zones};
use super::recipe::spec::Along;
use crate::geometry::{Bvh, blend, closest_barycentric};

/// The room left round the tail for it to swing in, in millimetres.
const TAIL_ROOM: f32 = 16.0;

/// The hole's edge is drawn in by no more than this many millimetres, or the faces round the hole
/// would cut into the seat. A skirt stands clear of the seat, so it closes right up to the tail.
const MAX_PULL_IN: f32 = 18.0;

/// A face this many millimetres from an ear is in its way.
const EAR_ROOM: f32 = 5.0;

/// In choosing the ball that a point of the hole's edge closes toward, distance from the point
/// counts this much beside distance from the cloth's plane.
const NEARNESS_WEIGHT: f32 = 0.3;

/// Removes and returns the faces that touch any of the balls.
fn take_crossed(cloth: &mut Cloth, balls: &[Ball]) -> Vec<Face> {
    let positions = cloth.positions();
    let is_crossed = |face: &mut Face| {
        face.triangles().any(|corners| {
            let at = corners.map(|corner| positions[corner.point]);
            balls.iter().any(|&Ball { centre, radius }| {
                blend(&at, [0, 1, 2], closest_barycentric(at, centre)).distance(centre) < radius
            })
        })
    };
    cloth.faces.extract_if(.., is_crossed).collect()
}

/// Notches what is worn on the head wherever an ear meets it.
pub(super) fn for_ears(measured: &MeasuredBody, cloth: &mut Cloth) {
    if cloth.tubes.iter().all(|tube| tube.part.along == Along::Head) {
        let ball = |centre| Ball { centre, radius: EAR_ROOM * measured.mm };
        take_crossed(cloth, &measured.points_in(Zones::EAR).map(ball).collect::<Vec<_>>());
    }
}

/// Takes out the faces that the tail passes through, and draws the hole's edge in round it.
pub(super) fn for_tail(measured: &MeasuredBody, cloth: &mut Cloth) {
    if measured.tail.is_empty() {
        return;
    }
    let positions = cloth.positions();
    let normals = cloth.normals();
    let crossed = take_crossed(cloth, &measured.tail);
    let triangles = crossed
        .iter()
        .flat_map(Face::triangles)
        .map(|corners| corners.map(|corner| corner.point as u32));
    let taken = Bvh::new(&positions, &triangles.collect::<Vec<_>>());
    let is_skirt =
        cloth.points.iter().any(|point| point.hangs && !cloth.has_legs(&cloth.tubes[point.tube]));
    let edge: BTreeSet<usize> =
        crossed.iter().flat_map(|face| &face.corners).map(|corner| corner.point).collect();
    for point in edge {
        let at = positions[point];
        let normal = normals[point];
        // The ball where the tail passes through the cloth's plane here.
        let miss = |ball: &&Ball| {
            (ball.centre - at).dot(normal).abs() + NEARNESS_WEIGHT * ball.centre.distance(at)
        };
        let Some(&Ball { centre, radius }) =
            measured.tail.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)))
        else {
            continue;
        };
        let (away, distance) = (at - centre).reject_from_normalized(normal).normalize_and_length();
        let outward = radius + TAIL_ROOM * measured.mm - distance;
        cloth.points[point].at = if is_skirt && outward < 0.0 {
            // The point slides over the faces that were taken out. So long a move along the tangent
            // would stand out as a spike.
            let wanted = at + away * outward;
            taken.closest(wanted, f32::INFINITY).map_or(wanted, |hit| hit.position)
        } else {
            at + away * outward.max(-MAX_PULL_IN * measured.mm)
        };
    }
}
