//! Lifting the facets clear of every point under them, each by no more than it needs.

use glam::Vec3;
use rayon::prelude::*;

use super::cloth::{Cloth, FLAT_CAP_SHADE, Face, Point, Row};
use super::form::Sample;
use super::recipe::spec::Along;
use crate::geometry::{Bvh, Graph, area_normal, corners};

/// Rounds of lifting and then smoothing, and how many after those only lift. Each lift makes up
/// half of what is lacking, so that neighbours share it evenly.
const ROUNDS: usize = 24;
const CLOSING_ROUNDS: usize = 4;

/// Smoothing blends a lift with those this many millimetres away about evenly, and keeps this share
/// of the result: a lift spreads into a swell, and one that is no longer needed sinks.
const SWELL_WIDTH: f32 = 30.0;
const SWELL_KEPT: f32 = 0.93;

/// A sample is not under a face that looks away from it by more than this cosine, nor one that it
/// lies beside by more than this many millimetres and this share of its height.
const FACING: f32 = 0.2;
const BESIDE: (f32, f32) = (3.0, 0.6);

/// A facet whose corners gain less height than this for each unit they move is left alone.
const LEAST_GAIN: f32 = 0.4;

/// A sample that lies under one facet.
struct Need {
    corners: [usize; 3],
    /// How much the facet rises over the sample for each unit that a corner is lifted.
    gains: Vec3,
    lacking: f32,
}

/// The way each point is lifted: across its ring where that is nearly square to the cloth, so that
/// hems stay level, and otherwise along its normal.
pub(super) fn lift_directions(cloth: &Cloth) -> Vec<Vec3> {
    let direction = |(normal, point): (Vec3, &Point)| {
        let squareness = ((normal.dot(point.out) - 0.6) / 0.3).clamp(0.0, 1.0);
        normal.lerp(point.out, squareness).normalize_or(point.out)
    };
    cloth.normals().into_iter().zip(&cloth.points).map(direction).collect()
}

/// Each sample comes with how far from the cloth it may be and still count.
pub(super) fn clear(cloth: &mut Cloth, samples: &[(Sample, f32)], wedge: f32, mm: f32) {
    let (positions, triangles) = (cloth.positions(), cloth.triangles());
    let faces: Vec<&Face> =
        cloth.faces.iter().flat_map(|f| f.triangles().map(move |_| f)).collect();
    let (bvh, directions) = (Bvh::new(&positions, &triangles), lift_directions(cloth));
    let normals: Vec<Vec3> = triangles
        .iter()
        .map(|&t| area_normal(corners(&positions, t)).normalize_or_zero())
        .collect();
    let zones: Vec<_> = (cloth.tubes.iter())
        .map(|tube| {
            let is_shaped =
                tube.part.along == Along::Sole || tube.part.rings.iter().all(|r| r.size.is_some());
            if is_shaped { Default::default() } else { tube.path.zones }
        })
        .collect();

    let need = |sample: &Sample, reach: f32, tube: usize| {
        let is_over = |t: usize| faces[t].tube == tube && normals[t].dot(sample.normal) > FACING;
        let hit = bvh.closest_where(sample.at, reach, is_over)?;
        let (normal, corners) = (normals[hit.face], triangles[hit.face].map(|c| c as usize));
        let height = (hit.position - sample.at).dot(normal);
        let beside = (hit.position - sample.at - normal * height).length();
        let gains = hit.shares * Vec3::from(corners.map(|c| directions[c].dot(normal).max(0.0)));
        let lacking = hit.shares.dot(corners.map(|c| cloth.points[c].ease).into()) - height;
        let counts = lacking > 0.0
            && faces[hit.face].corners[0].shade != FLAT_CAP_SHADE
            && beside <= BESIDE.0 * mm + BESIDE.1 * height.abs()
            && gains.element_sum() >= LEAST_GAIN
            && is_asked_about(cloth, faces[hit.face], sample.at, wedge);
        counts.then_some(Need { corners, gains, lacking })
    };
    let needs: Vec<Need> = (samples.par_iter())
        .flat_map_iter(|(sample, reach)| {
            let tubes = (0..zones.len()).filter(|&tube| zones[tube].meets(sample.zones));
            tubes.filter_map(|tube| need(sample, *reach, tube))
        })
        .collect();

    let graph = Graph::of_triangles(positions.len(), &triangles);
    let lifts = least_lifts(&needs, &positions, &graph, mm);
    for ((point, lift), direction) in cloth.points.iter_mut().zip(lifts).zip(directions) {
        point.at += direction * lift;
    }
}

/// Whether a point lies along the face's stretch or one next to it, or within `wedge` of its
/// length past an end. Outside a bend the stretches' slabs spread apart, and leave a wedge between
/// them that belongs to neither.
fn is_asked_about(cloth: &Cloth, face: &Face, at: Vec3, wedge: f32) -> bool {
    let Some(cell) = face.cell else { return true };
    let rows = &cloth.tubes[face.tube].rows;
    let nearby = &rows[cell.stretch.saturating_sub(1)..rows.len().min(cell.stretch + 3)];
    let in_slab = |pair: &[Row]| {
        let (start, end) = (pair[0].frame.centre, pair[1].frame.centre);
        (-wedge..=1.0 + wedge)
            .contains(&((at - start).dot(end - start) / start.distance_squared(end)))
    };
    !(rows[cell.stretch].is_level && rows[cell.stretch + 1].is_level)
        || nearby.windows(2).any(in_slab)
}

/// The lowest smooth lifts that meet every need.
fn least_lifts(needs: &[Need], positions: &[Vec3], graph: &Graph, mm: f32) -> Vec<f32> {
    let mut lifts = vec![0.0_f32; positions.len()];
    let meet = |lifts: &mut [f32], share: f32| {
        let mut asked = vec![0.0_f32; lifts.len()];
        for Need { corners, gains, lacking } in needs {
            let left = lacking - gains.dot(corners.map(|corner| lifts[corner]).into());
            for (&corner, gain) in corners.iter().zip(gains.to_array()) {
                asked[corner] = asked[corner].max(left * gain / gains.length_squared());
            }
        }
        lifts.iter_mut().zip(asked).for_each(|(lift, more)| *lift += more * share);
    };
    for _ in 0..ROUNDS {
        meet(&mut lifts, 0.5);
        let smoothed = |point: usize| {
            let (sum, total) = graph.around(point).fold((lifts[point], 1.0), |sums, near| {
                let gap = positions[point].distance(positions[near]).max(mm);
                let weight = (SWELL_WIDTH * mm / gap).powi(2);
                (sums.0 + lifts[near] * weight, sums.1 + weight)
            });
            SWELL_KEPT * sum / total
        };
        lifts = (0..lifts.len()).map(smoothed).collect();
    }
    (0..CLOSING_ROUNDS).for_each(|_| meet(&mut lifts, 0.5));
    meet(&mut lifts, 1.0);
    lifts
}
