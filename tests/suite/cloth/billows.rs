use muslin::formats::{read_bytes, to_glb};
use muslin::glam::{Vec3, Vec4};
use muslin::outfit::{Looseness, Model, Outfit};
use muslin::pose;

use super::{assert_passes, bent, refitted, sleeved, worn_on};
use crate::check::report;
use crate::shapes::limb;

/// Each point at rest, and how many millimetres a full bend swells it.
fn swells(outfit: &Outfit) -> Vec<(Vec3, Vec3)> {
    let loose = &outfit.pieces()[0];
    let pose = bent(outfit, 90.0);
    let tight = loose.reworn(outfit.body(), |wear| wear.looseness = Looseness::default()).unwrap();
    let [from, to] = [&tight, loose].map(|piece| pose::points(piece.surface(), &pose));
    let swells = from.iter().zip(to).map(|(from, to)| (to - from) * 1000.0);
    loose.surface().points().iter().copied().zip(swells).collect()
}

fn furthest(outfit: &Outfit, counts: impl Fn(Vec3) -> bool) -> f32 {
    swells(outfit).iter().filter(|it| counts(it.0)).map(|it| it.1.length()).fold(0.0, f32::max)
}

fn paint_front(model: &mut Model) {
    let mesh = &mut model.meshes[0];
    let alpha = |at: &Vec3| Vec4::ONE.with_w(if at.z > -0.001 { 0.5 } else { 0.0 });
    mesh.colours = mesh.positions.iter().map(alpha).collect();
}

#[test]
fn the_open_side_swells_outward_as_far_as_looseness_lets_it() {
    for looseness in [0.25, 1.0] {
        let outfit = sleeved(Looseness::Even(looseness), |_| {});
        let is_elbow = |it: &&(Vec3, Vec3)| it.0.distance(Vec3::new(0.16, 0.9, 0.0)) < 1e-3;
        let swell = swells(&outfit).iter().find(is_elbow).unwrap().1;
        let outward = Vec3::new(1.0, 1.0, 0.0).normalize();
        assert!(swell.distance(outward * 30.0 * looseness) < 0.05, "{swell}");
        assert!(furthest(&outfit, |at| at.x <= 0.0) < 0.01);
    }
}

#[test]
fn inside_out_cloth_swells_outward_too() {
    let flip = |model: &mut Model| {
        for triangle in &mut model.meshes[0].triangles {
            triangle.reverse();
        }
    };
    let loose = Looseness::Even(1.0);
    assert_eq!(swells(&sleeved(loose, flip)), swells(&sleeved(loose, |_| {})));
}

#[test]
fn vertex_alpha_is_looseness_only_when_the_piece_says_so() {
    let painted = sleeved(Looseness::Painted, paint_front);
    assert!((furthest(&painted, |_| true) - 15.0).abs() < 0.05);
    assert_eq!(furthest(&painted, |at| at.z < -0.001), 0.0);
    let ordinary = sleeved(Looseness::default(), paint_front);
    assert!(ordinary.pieces()[0].meshes()[0].billow.is_none());
    assert_eq!(furthest(&sleeved(Looseness::Painted, |_| {}), |_| true), 0.0);
}

#[test]
fn vertices_billow_as_their_points_do() {
    let outfit = sleeved(Looseness::Painted, paint_front);
    let piece = &outfit.pieces()[0];
    let pose = bent(&outfit, 70.0);
    let points = pose::points(piece.surface(), &pose);
    let vertices = pose::vertices(&piece.meshes()[0], &pose);
    for (vertex, &point) in vertices.iter().zip(piece.surface().points_of_mesh(0)) {
        assert!(vertex.distance(points[point as usize]) < 1e-6);
    }
}

#[test]
fn looseness_is_written_and_read() {
    for looseness in [Looseness::Even(0.3), Looseness::Painted] {
        let bytes = to_glb(sleeved(looseness, paint_front).pieces()[0].model()).unwrap();
        assert_eq!(read_bytes("sleeve", &bytes).unwrap().wear.looseness, looseness);
    }
    for wrong in ["1.5", "-0.1", "NaN", "baggy", ""] {
        assert!(wrong.parse::<Looseness>().unwrap_err().contains("from 0 to 1"));
    }
}

#[test]
fn the_check_sees_billows_and_the_fit_does_not_lean_on_them() {
    // Weights narrower than the skin's pull the cloth in at the outside of the joint.
    let coarse = |model: &mut Model| {
        let shape = crate::shapes::Shape::tube([0.3, 1.5], [5, 24], |_, _| limb::RADIUS + 0.004);
        model.meshes = limb::piece("sleeve", &shape).meshes;
    };
    let [tight, loose] = [0.0, 1.0].map(|share| sleeved(Looseness::Even(share), coarse));
    let faults = |outfit| report(outfit).clips[1].faults;
    assert!(faults(&loose) < faults(&tight), "{} and {}", faults(&loose), faults(&tight));

    let [tight, loose] = [&tight, &loose].map(refitted);
    let [still, billowing] = [&tight, &loose].map(|it| it.outfit.pieces()[0].model().clone());
    assert_eq!(billowing.wear.looseness, Looseness::Even(1.0));
    assert_eq!(still.meshes, billowing.meshes);
    let keeps = |model: &Model| model.wear.mask.clone().unwrap().keeps;
    assert!(keeps(&still).iter().all(|point| keeps(&billowing).contains(point)));
}

#[test]
fn a_loose_shirt_passes_with_its_billows_and_without() {
    let fitted = super::grown(crate::demo::member("human"), "shirt", &[("looseness", 0.5)]);
    assert_passes(&fitted.report);
    let mut model = Model::clone(fitted.outfit.pieces()[0].model());
    assert_eq!(std::mem::take(&mut model.wear.looseness), Looseness::Even(0.5));
    assert_passes(&report(&worn_on(crate::demo::member("human").clone(), &model)));
}
