//! Plain, slow measurements that share no code with the grower.

use muslin::glam::Vec3;
use muslin::outfit::{Body, Surface};

pub fn faces(surface: &Surface) -> impl Iterator<Item = [Vec3; 3]> + '_ {
    surface.triangles().iter().map(|face| face.map(|point| surface.points()[point as usize]))
}

fn is_within([a, b, c]: [Vec3; 3], point: Vec3) -> bool {
    let normal = (b - a).cross(c - a);
    let inside = |(from, to): (Vec3, Vec3)| (to - from).cross(point - from).dot(normal);
    [(a, b), (b, c), (c, a)].map(inside).iter().all(|&side| side >= -1e-4 * normal.length_squared())
}

/// How far along a ray the furthest face within `reach` is.
pub fn outermost(surface: &Surface, from: Vec3, toward: Vec3, reach: f32) -> Option<f32> {
    let crossing = |face @ [a, b, c]: [Vec3; 3]| {
        let normal = (b - a).cross(c - a);
        let distance = (a - from).dot(normal) / toward.dot(normal);
        let hits = (0.0..reach).contains(&distance) && is_within(face, from + toward * distance);
        hits.then_some(distance)
    };
    faces(surface).filter_map(crossing).reduce(f32::max)
}

/// How far a point is from a surface, in metres. Faces more than about 25 cm away are not looked at.
pub fn distance(surface: &Surface, point: Vec3) -> f32 {
    let to_face = |face @ [a, b, c]: [Vec3; 3]| {
        if is_within(face, point) {
            return (point - a).dot((b - a).cross(c - a).normalize()).abs();
        }
        let to_side = |(from, to): (Vec3, Vec3)| {
            let share = (point - from).dot(to - from) / from.distance_squared(to);
            point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
        };
        [(a, b), (b, c), (c, a)].map(to_side).into_iter().fold(f32::MAX, f32::min)
    };
    let is_near = |face: &[Vec3; 3]| face[0].distance_squared(point) < 0.06;
    faces(surface).filter(is_near).map(to_face).fold(f32::MAX, f32::min)
}

/// The mean distance, by area and in millimetres on a 1.8 m body, from the faces of `cloth` that
/// `counts` to the nearest of `under`.
pub fn mean_stand_off(
    body: &Body,
    cloth: &Surface,
    under: &[&Surface],
    counts: impl Fn(Vec3) -> bool,
) -> f32 {
    let mut sum = 0.0;
    let mut total = 0.0;
    for [a, b, c] in faces(cloth).filter(|face| counts(face.iter().sum::<Vec3>() / 3.0)) {
        let centre = (a + b + c) / 3.0;
        let area = (b - a).cross(c - a).length();
        sum += area * under.iter().map(|&lower| distance(lower, centre)).fold(f32::MAX, f32::min);
        total += area;
    }
    sum / total * 1000.0 / body.scale()
}

/// A joint by its role, on the left where there are two.
pub fn joint(body: &Body, role: &str) -> Vec3 {
    let humanoid = body.humanoid().unwrap();
    let at = |bone| body.skeleton().rest().position(bone);
    let left = humanoid.sides[0];
    match role {
        "pelvis" => at(left.thigh).midpoint(at(humanoid.sides[1].thigh)),
        "neck" => at(humanoid.neck.unwrap()),
        "head" => at(humanoid.head),
        "shoulder" => at(left.upper_arm),
        "elbow" => at(left.forearm),
        "wrist" => at(left.hand),
        "hip" => at(left.thigh),
        "knee" => at(left.shin),
        "ankle" => at(left.foot),
        "toes" => at(left.toes.unwrap()),
        _ => panic!("no joint {role}"),
    }
}

/// A place in the trunk, from 0 at the pelvis to 1 at the neck.
pub fn in_trunk(body: &Body, share: f32) -> Vec3 {
    joint(body, "pelvis").lerp(joint(body, "neck"), share)
}

/// How far the deepest of some evenly spaced readings lies below a line between two others.
pub fn deepest_hollow(readings: &[f32]) -> f32 {
    let mut deepest = 0.0_f32;
    for first in 0..readings.len() {
        for last in first + 2..readings.len() {
            let slope = (readings[last] - readings[first]) / (last - first) as f32;
            let below = |at: usize| readings[first] + slope * (at - first) as f32 - readings[at];
            deepest = (first..last).map(below).fold(deepest, f32::max);
        }
    }
    deepest
}

/// The deepest fold down the left breast, as seen from the side, in millimetres.
pub fn fold_under_chest(body: &Body, cloth: &Surface) -> f32 {
    let humanoid = body.humanoid().unwrap();
    let low = in_trunk(body, 0.3);
    let high = in_trunk(body, 0.75);
    let front = |step: i32| {
        let from = low.lerp(high, step as f32 / 20.0) + humanoid.left * 0.07 * body.scale();
        from.dot(humanoid.forward) + outermost(cloth, from, humanoid.forward, 0.4).unwrap()
    };
    1000.0 * deepest_hollow(&(0..=20).map(front).collect::<Vec<f32>>())
}

/// The deepest hollow across the chest, as seen from above, in millimetres.
pub fn hollow_of_breastbone(body: &Body, cloth: &Surface) -> f32 {
    let humanoid = body.humanoid().unwrap();
    let across = |level: i32| {
        let front = |step: i32| {
            let from = in_trunk(body, level as f32 / 100.0)
                + humanoid.left * 0.02 * step as f32 * body.scale();
            outermost(cloth, from, humanoid.forward, 0.4).unwrap()
        };
        deepest_hollow(&(-4..=4).map(front).collect::<Vec<f32>>())
    };
    1000.0 * [62, 66, 70, 74].map(across).into_iter().fold(0.0, f32::max)
}
