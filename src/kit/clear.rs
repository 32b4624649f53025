//! Lifts the cloth until its faces clear every point under them, each by no more than it needs.
//!
//! Each point that is too close to the face over it gives one linear constraint on how far that
//! face's corners are lifted. The constraints are then met in small steps, with smoothing between.

use glam::Vec3;
use rayon::prelude::*;

use super::cloth::{Cloth, ClothPoint, FLAT_CAP_SHADE, Face, Tube};
use super::form::{Sample, Zones};
use super::recipe::spec::Along;
use crate::geometry::{Bvh, Graph, area_normal, corners};

/// Rounds of lifting and then smoothing, and how many after those only lift. Each lift makes up
/// half of what is lacking, so that neighbours share it evenly.
const ROUNDS: usize = 24;
const CLOSING_ROUNDS: usize = 4;

/// Smoothing blends a lift about evenly with those this many millimetres away, so that one lift
/// spreads into a gentle mound.
const SMOOTHING_WIDTH: f32 = 30.0;
/// Each smoothing keeps this share of its result, so that a lift that is no longer needed sinks.
const SMOOTHING_KEPT: f32 = 0.93;

/// A sample is under a face only if the cosine between their normals is above this.
const MIN_FACING: f32 = 0.2;

/// A sample is under a face only if it lies beside the face by no more than this many millimetres
/// plus this share of its distance below the face.
const MAX_BESIDE: f32 = 3.0;
const MAX_BESIDE_SHARE: f32 = 0.6;

/// As the cosine between a point's normal and its spoke rises from this by this much, the point
/// passes from being lifted along the normal to being lifted along the spoke.
const SPOKE_BLEND_START: f32 = 0.6;
const SPOKE_BLEND_RANGE: f32 = 0.3;

/// Cloth starts on the skin, so a lower layer's point that is outside it by this many millimetres
/// more than its own stand-off is over some other part of the body: a shin above an instep.
const LAYER_SLACK: f32 = 4.0;

/// A face whose corners gain less height than this for each unit they move is left alone, since
/// clearing it would throw them far out.
const MIN_GAIN: f32 = 0.4;

/// What one sample asks of the triangle over it: `gains · lifts >= lacking`.
struct LiftConstraint {
    /// The triangle's points.
    corners: [usize; 3],
    /// How much the triangle rises over the sample for each unit that a corner is lifted.
    gains: Vec3,
    /// How much further the triangle must rise, in metres.
    lacking: f32,
}

/// The unit direction in which each point is lifted. That is along the point's spoke where the
/// spoke is nearly square to the cloth, so that hems stay level, and otherwise along the point's
/// normal.
pub(super) fn lift_directions(cloth: &Cloth) -> Vec<Vec3> {
    let direction = |(normal, point): (Vec3, &ClothPoint)| {
        let squareness =
            ((normal.dot(point.out) - SPOKE_BLEND_START) / SPOKE_BLEND_RANGE).clamp(0.0, 1.0);
        normal.lerp(point.out, squareness).normalize_or(point.out)
    };
    cloth.normals().into_iter().zip(&cloth.points).map(direction).collect()
}

/// A place on the skin or on a lower layer that the cloth must clear.
pub(super) struct ClearanceTarget {
    pub sample: Sample,
    /// How far from the cloth the place may be and still count, in metres.
    pub reach: f32,
}

/// Lifts the cloth until it stands its ease off every target. `wedge` is the slider of that name,
/// and `mm` is a recipe's millimetre on this body, in metres.
pub(super) fn clear(cloth: &mut Cloth, targets: &[ClearanceTarget], wedge: f32, mm: f32) {
    let positions = cloth.positions();
    let triangles = cloth.triangles();
    let faces: Vec<&Face> = cloth.triangle_faces().collect();
    let bvh = Bvh::new(&positions, &triangles);
    let directions = lift_directions(cloth);
    let normal = |&face| area_normal(corners(&positions, face)).normalize_or_zero();
    let normals: Vec<Vec3> = triangles.iter().map(normal).collect();
    let spines: Vec<Vec<Vec3>> = cloth.tubes.iter().map(spine).collect();
    let sewn_groups = sewn_groups(cloth);

    // Find the triangle over each target, and what that triangle lacks.
    let constraint = |&ClearanceTarget { sample, reach }: &ClearanceTarget, group: &SewnGroup| {
        let is_over = |face: usize| {
            group.zones[faces[face].tube].meets(sample.zones)
                && normals[face].dot(sample.normal) > MIN_FACING
        };
        let hit = bvh.closest_where(sample.at, reach, is_over)?;
        let normal = normals[hit.face];
        let corners = triangles[hit.face].map(|c| c as usize);
        let height = (hit.position - sample.at).dot(normal);
        let beside = (hit.position - sample.at - normal * height).length();
        let gains =
            hit.barycentric * Vec3::from(corners.map(|c| directions[c].dot(normal).max(0.0)));
        let lacking = hit.barycentric.dot(corners.map(|c| cloth.points[c].ease).into()) - height;
        let face = faces[hit.face];
        let is_elsewhere = sample.stand_off != 0.0 && -height > sample.stand_off + LAYER_SLACK * mm;
        let counts = lacking > 0.0
            && !is_elsewhere
            && face.corners[0].shade != FLAT_CAP_SHADE
            && beside <= MAX_BESIDE * mm + MAX_BESIDE_SHARE * height.abs()
            && gains.element_sum() >= MIN_GAIN
            && !sample.between.iter().any(|&at| is_in_wedge(&spines[face.tube], at, wedge));
        counts.then_some(LiftConstraint { corners, gains, lacking })
    };
    let constraints: Vec<LiftConstraint> = (targets.par_iter())
        .flat_map_iter(|target| {
            let over = sewn_groups.iter().filter(|group| group.all.meets(target.sample.zones));
            over.filter_map(|group| constraint(target, group))
        })
        .collect();

    // Solve for the lifts, and apply them.
    let graph = Graph::of_triangles(positions.len(), &triangles);
    let lifts = least_lifts(&constraints, &positions, &graph, mm);
    for ((point, lift), direction) in cloth.points.iter_mut().zip(lifts).zip(directions) {
        point.at += direction * lift;
    }
}

/// Tubes that are sewn together, such as a trunk and its sleeves. A sample need be under only the
/// nearest face among them.
struct SewnGroup {
    /// The skin that each of the cloth's tubes covers. Empty for the tubes of other groups.
    zones: Vec<Zones>,
    /// The union of `zones`.
    all: Zones,
}

/// A group for each tube that joins no other. Soles and parts with their own size are not cleared.
fn sewn_groups(cloth: &Cloth) -> Vec<SewnGroup> {
    let is_cleared = |(_, tube): &(usize, &Tube)| {
        let part = tube.part;
        part.joins.is_none() && part.along != Along::Sole && !part.has_own_size()
    };
    let group = |(root, trunk): (usize, &Tube)| {
        let zones = |(index, tube): (usize, &Tube)| {
            let belongs = index == root || tube.part.joins.as_ref() == Some(&trunk.part.name);
            if belongs { tube.path.zones } else { Zones::default() }
        };
        let zones: Vec<Zones> = cloth.tubes.iter().enumerate().map(zones).collect();
        SewnGroup { all: zones.iter().fold(Zones::default(), |all, &own| all | own), zones }
    };
    cloth.tubes.iter().enumerate().filter(is_cleared).map(group).collect()
}

/// The centres of a tube's rings.
fn spine(tube: &Tube) -> Vec<Vec3> {
    let mut centres: Vec<Vec3> = tube.rows.iter().map(|row| row.frame.centre).collect();
    centres.dedup();
    centres
}

/// Whether a position falls in the gap outside a bend, where it is not cleared.
///
/// Each stretch between two rings clears the points that lie along it, or within `wedge` of its
/// length past an end. Outside a bend these slabs spread apart, and leave a wedge that neither
/// holds.
fn is_in_wedge(spine: &[Vec3], at: Vec3, wedge: f32) -> bool {
    let along =
        |start: Vec3, end: Vec3| (at - start).dot(end - start) / start.distance_squared(end);
    let is_between = |rings: &[Vec3]| {
        along(rings[0], rings[1]) > 1.0 + wedge && along(rings[1], rings[2]) < -wedge
    };
    let is_covered = |rings: &[Vec3]| (-wedge..=1.0 + wedge).contains(&along(rings[0], rings[1]));
    spine.windows(3).any(is_between) && !spine.windows(2).any(is_covered)
}

/// The lowest smooth lift of each point, in metres, that meets every constraint. Smoothing raises
/// no point by more than one of its own triangles lacks.
fn least_lifts(
    constraints: &[LiftConstraint],
    positions: &[Vec3],
    graph: &Graph,
    mm: f32,
) -> Vec<f32> {
    let mut lifts = vec![0.0_f32; positions.len()];
    // Each constraint asks its corners for the shortest step that meets it, and a point takes a
    // share of the largest step that it is asked for.
    let lift_by_share = |lifts: &mut [f32], share: f32| {
        let mut steps = vec![0.0_f32; lifts.len()];
        for LiftConstraint { corners, gains, lacking } in constraints {
            let left = lacking - gains.dot(corners.map(|corner| lifts[corner]).into());
            for (&corner, gain) in corners.iter().zip(gains.to_array()) {
                steps[corner] = steps[corner].max(left * gain / gains.length_squared());
            }
        }
        for (lift, step) in lifts.iter_mut().zip(steps) {
            *lift += step * share;
        }
    };
    let mut ceilings = vec![0.0_f32; positions.len()];
    for constraint in constraints {
        for &corner in &constraint.corners {
            ceilings[corner] = ceilings[corner].max(constraint.lacking);
        }
    }
    for _ in 0..ROUNDS {
        lift_by_share(&mut lifts, 0.5);
        let smoothed = |point: usize| {
            let mut sum = lifts[point];
            let mut total = 1.0;
            for near in graph.around(point) {
                let gap = positions[point].distance(positions[near]).max(mm);
                let weight = (SMOOTHING_WIDTH * mm / gap).powi(2);
                sum += lifts[near] * weight;
                total += weight;
            }
            (SMOOTHING_KEPT * sum / total).min(ceilings[point].max(lifts[point]))
        };
        lifts = (0..lifts.len()).map(smoothed).collect();
    }
    // Smoothing leaves the constraints a little short, so the last rounds only lift.
    for _ in 0..CLOSING_ROUNDS {
        lift_by_share(&mut lifts, 0.5);
    }
    lift_by_share(&mut lifts, 1.0);
    lifts
}
