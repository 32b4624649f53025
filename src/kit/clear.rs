//! Lifting the facets clear of every point under them, each by no more than it needs.

use glam::Vec3;
use rayon::prelude::*;

use super::cloth::{Cloth, FLAT_CAP_SHADE, Face, Point, Tube};
use super::form::{Sample, Zones};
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

/// Cloth starts on the skin, so a lower layer's point that is outside it by this many millimetres
/// more than its own stand-off is over some other part of the body: a shin above an instep.
const LAYER_SLACK: f32 = 4.0;

/// A facet whose corners gain less height than this for each unit they move is left alone.
const MIN_GAIN: f32 = 0.4;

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

/// A place to be cleared.
pub(super) struct Asked {
    pub sample: Sample,
    /// How far from the cloth it may be and still count.
    pub reach: f32,
}

pub(super) fn clear(cloth: &mut Cloth, asked: &[Asked], wedge: f32, mm: f32) {
    let positions = cloth.positions();
    let triangles = cloth.triangles();
    let faces: Vec<&Face> = cloth.triangle_faces().collect();
    let bvh = Bvh::new(&positions, &triangles);
    let directions = lift_directions(cloth);
    let normal = |&face| area_normal(corners(&positions, face)).normalize_or_zero();
    let normals: Vec<Vec3> = triangles.iter().map(normal).collect();
    let spines: Vec<Vec<Vec3>> = cloth.tubes.iter().map(spine).collect();
    let sheets = sheets(cloth);

    let need = |&Asked { sample, reach }: &Asked, sheet: &Sheet| {
        let is_over = |face: usize| {
            sheet.zones[faces[face].tube].meets(sample.zones)
                && normals[face].dot(sample.normal) > FACING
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
        let counts = lacking > 0.0
            && (sample.stand_off == 0.0 || -height <= sample.stand_off + LAYER_SLACK * mm)
            && face.corners[0].shade != FLAT_CAP_SHADE
            && beside <= BESIDE.0 * mm + BESIDE.1 * height.abs()
            && gains.element_sum() >= MIN_GAIN
            && !sample.between.iter().any(|&at| is_in_wedge(&spines[face.tube], at, wedge));
        counts.then_some(Need { corners, gains, lacking })
    };
    let needs: Vec<Need> = (asked.par_iter())
        .flat_map_iter(|asked| {
            let over = sheets.iter().filter(|sheet| sheet.all.meets(asked.sample.zones));
            over.filter_map(|sheet| need(asked, sheet))
        })
        .collect();

    let graph = Graph::of_triangles(positions.len(), &triangles);
    let lifts = least_lifts(&needs, &positions, &graph, mm);
    for ((point, lift), direction) in cloth.points.iter_mut().zip(lifts).zip(directions) {
        point.at += direction * lift;
    }
}

/// Tubes that are sewn together. Each sample need be under only the nearest of them.
struct Sheet {
    /// The skin that each of the cloth's tubes covers; none for those of other sheets.
    zones: Vec<Zones>,
    all: Zones,
}

fn sheets(cloth: &Cloth) -> Vec<Sheet> {
    let is_cleared = |(_, tube): &(usize, &Tube)| {
        let part = tube.part;
        part.joins.is_none() && part.along != Along::Sole && !part.has_own_size()
    };
    let sheet = |(root, trunk): (usize, &Tube)| {
        let zones = |(index, tube): (usize, &Tube)| {
            let belongs = index == root || tube.part.joins.as_ref() == Some(&trunk.part.name);
            if belongs { tube.path.zones } else { Zones::default() }
        };
        let zones: Vec<Zones> = cloth.tubes.iter().enumerate().map(zones).collect();
        Sheet { all: zones.iter().fold(Zones::default(), |all, &own| all | own), zones }
    };
    cloth.tubes.iter().enumerate().filter(is_cleared).map(sheet).collect()
}

/// The centres of a tube's rings.
fn spine(tube: &Tube) -> Vec<Vec3> {
    let mut centres: Vec<Vec3> = tube.rows.iter().map(|row| row.frame.centre).collect();
    centres.dedup();
    centres
}

/// Each stretch between two rings asks about the points that lie along it, or within `wedge` of its
/// length past an end. Outside a bend these slabs spread apart, and a point between two of them is
/// asked about by neither.
fn is_in_wedge(spine: &[Vec3], at: Vec3, wedge: f32) -> bool {
    let along =
        |start: Vec3, end: Vec3| (at - start).dot(end - start) / start.distance_squared(end);
    let is_between = |rings: &[Vec3]| {
        along(rings[0], rings[1]) > 1.0 + wedge && along(rings[1], rings[2]) < -wedge
    };
    let is_asked = |rings: &[Vec3]| (-wedge..=1.0 + wedge).contains(&along(rings[0], rings[1]));
    spine.windows(3).any(is_between) && !spine.windows(2).any(is_asked)
}

/// The lowest smooth lifts that meet every need. Smoothing raises no point by more than one of its
/// own facets lacks.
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
    let mut most = vec![0.0_f32; positions.len()];
    for need in needs {
        need.corners.iter().for_each(|&corner| most[corner] = most[corner].max(need.lacking));
    }
    for _ in 0..ROUNDS {
        meet(&mut lifts, 0.5);
        let smoothed = |point: usize| {
            let (sum, total) = graph.around(point).fold((lifts[point], 1.0), |sums, near| {
                let gap = positions[point].distance(positions[near]).max(mm);
                let weight = (SWELL_WIDTH * mm / gap).powi(2);
                (sums.0 + lifts[near] * weight, sums.1 + weight)
            });
            (SWELL_KEPT * sum / total).min(most[point].max(lifts[point]))
        };
        lifts = (0..lifts.len()).map(smoothed).collect();
    }
    (0..CLOSING_ROUNDS).for_each(|_| meet(&mut lifts, 0.5));
    meet(&mut lifts, 1.0);
    lifts
}
