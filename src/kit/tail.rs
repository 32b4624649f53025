//! Letting a tail out through whatever is grown across it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::cloth::{Cloth, Face};
use super::form::Figure;
use crate::geometry::{blend, closest_shares};

/// The room left round the tail for it to swing in, in millimetres.
const ROOM: f32 = 16.0;

/// Takes out the faces that the tail passes through, and draws the hole's edge in round it.
pub(super) fn make_way(figure: &Figure, cloth: &mut Cloth) {
    if figure.tail.is_empty() {
        return;
    }
    let (positions, normals) = (cloth.positions(), cloth.normals());
    let is_crossed = |face: &mut Face| {
        face.triangles().any(|corners| {
            let at = corners.map(|corner| positions[corner.point]);
            let touches = |&(centre, radius): &(Vec3, f32)| {
                blend(&at, [0, 1, 2], closest_shares(at, centre)).distance(centre) < radius
            };
            figure.tail.iter().any(touches)
        })
    };
    let crossed: Vec<Face> = cloth.faces.extract_if(.., is_crossed).collect();
    let edge: BTreeSet<usize> = crossed.iter().flat_map(|f| &f.corners).map(|c| c.point).collect();
    for point in edge {
        let (at, normal) = (positions[point], normals[point]);
        // The ball where the tail passes through the cloth's plane here.
        let miss =
            |ball: &&(Vec3, f32)| (ball.0 - at).dot(normal).abs() + 0.3 * ball.0.distance(at);
        let Some(&(centre, radius)) = figure.tail.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)))
        else {
            continue;
        };
        let (away, distance) = (at - centre).reject_from_normalized(normal).normalize_and_length();
        cloth.points[point].at += away * (radius + ROOM * figure.mm - distance);
    }
}
