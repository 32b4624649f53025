//! Letting a tail or ears out through whatever is grown across it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::cloth::{Cloth, Face};
use super::form::{MeasuredBody, Zones};
use super::recipe::spec::Along;
use crate::geometry::{Bvh, blend, closest_barycentric};

/// The room left round the tail for it to swing in, in millimetres.
const ROOM: f32 = 16.0;

/// The hole's edge is drawn in by no more than this, or the faces round it would cut the seat. A
/// skirt stands clear of the seat, so it closes right up to the tail.
const MAX_DRAWN: f32 = 18.0;

/// A face this many millimetres from an ear is in its way.
const EAR_ROOM: f32 = 5.0;

/// Takes out the faces that touch any of some balls, each a centre and a radius.
fn take_crossed(cloth: &mut Cloth, balls: &[(Vec3, f32)]) -> Vec<Face> {
    let positions = cloth.positions();
    let is_crossed = |face: &mut Face| {
        face.triangles().any(|corners| {
            let at = corners.map(|corner| positions[corner.point]);
            balls.iter().any(|&(centre, radius)| {
                blend(&at, [0, 1, 2], closest_barycentric(at, centre)).distance(centre) < radius
            })
        })
    };
    cloth.faces.extract_if(.., is_crossed).collect()
}

/// Notches what is worn on the head wherever an ear meets it.
pub(super) fn for_ears(figure: &MeasuredBody, cloth: &mut Cloth) {
    if cloth.tubes.iter().all(|tube| tube.part.along == Along::Head) {
        let ball = |at| (at, EAR_ROOM * figure.mm);
        take_crossed(cloth, &figure.points_in(Zones::EAR).map(ball).collect::<Vec<_>>());
    }
}

/// Takes out the faces that the tail passes through, and draws the hole's edge in round it.
pub(super) fn for_tail(figure: &MeasuredBody, cloth: &mut Cloth) {
    if figure.tail.is_empty() {
        return;
    }
    let positions = cloth.positions();
    let normals = cloth.normals();
    let crossed = take_crossed(cloth, &figure.tail);
    let triangles = crossed.iter().flat_map(Face::triangles).map(|it| it.map(|c| c.point as u32));
    let taken = Bvh::new(&positions, &triangles.collect::<Vec<_>>());
    let is_skirt =
        cloth.points.iter().any(|point| point.hangs && !cloth.has_legs(&cloth.tubes[point.tube]));
    let edge: BTreeSet<usize> = crossed.iter().flat_map(|f| &f.corners).map(|c| c.point).collect();
    for point in edge {
        let at = positions[point];
        let normal = normals[point];
        // The ball where the tail passes through the cloth's plane here.
        let miss =
            |ball: &&(Vec3, f32)| (ball.0 - at).dot(normal).abs() + 0.3 * ball.0.distance(at);
        let Some(&(centre, radius)) = figure.tail.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)))
        else {
            continue;
        };
        let (away, distance) = (at - centre).reject_from_normalized(normal).normalize_and_length();
        let outward = radius + ROOM * figure.mm - distance;
        cloth.points[point].at = if is_skirt && outward < 0.0 {
            // Over the faces that were taken: so long a way along the tangent would stand out as a spike.
            let wanted = at + away * outward;
            taken.closest(wanted, f32::INFINITY).map_or(wanted, |hit| hit.position)
        } else {
            at + away * outward.max(-MAX_DRAWN * figure.mm)
        };
    }
}
