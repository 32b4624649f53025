//! The left half of the cage that every body is subdivided from. `assets/cast/body.toml` explains
//! the notation.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::bones::Armature;
use super::parse;
use super::table::{Amounts, Proportions};
use crate::rig::Weights;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CageFile {
    part: Vec<CagePart>,
}

/// One `[[part]]` of the cage's files, which explain each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CagePart {
    extra: Option<String>,
    primitive: Primitive,
    frame: Option<String>,
    bones: Amounts,
    loops: BTreeMap<String, Loop>,
    cut: Vec<String>,
    sheets: Vec<String>,
    tubes: Vec<String>,
    faces: Vec<String>,
    weights: Vec<(String, Amounts)>,
    paint: Vec<(String, String)>,
}

/// Points listed one by one, or spaced round an oval with the half axes `u` and `v`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Loop {
    points: Vec<Vec3>,
    at: Vec3,
    u: Vec3,
    v: Vec3,
    count: usize,
    /// Degrees from `u` toward `v` at which the first point lies.
    from: f32,
    bones: Option<Amounts>,
}

impl Loop {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        let round = |step: usize| {
            let angle = self.from.to_radians() + TAU * step as f32 / self.count as f32;
            self.at + self.u * angle.cos() + self.v * angle.sin()
        };
        self.points.iter().copied().chain((0..self.count).map(round))
    }
}

/// Which mesh a face ends up in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Primitive {
    #[default]
    Body,
    Head,
    Eyes,
    Brows,
}

/// A polygon of the cage, or a quad of the subdivided mesh.
#[derive(Clone)]
pub(super) struct Face {
    pub corners: Vec<usize>,
    pub primitive: Primitive,
    /// An index into the cage's paints.
    pub paint: usize,
}

impl Face {
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let next = self.corners.iter().cycle().skip(1);
        self.corners.iter().copied().zip(next.copied())
    }
}

/// The left half of the control mesh. It is open only along x = 0, where its mirror image joins it.
#[derive(Default)]
pub(super) struct Cage {
    pub points: Vec<Vec3>,
    pub weights: Vec<Weights>,
    pub faces: Vec<Face>,
    /// The name of each paint. The first is bare skin.
    pub paints: Vec<String>,
    /// The points of each named loop.
    loops: BTreeMap<String, Range<usize>>,
}

impl Cage {
    pub fn new(armature: &Armature, proportions: &Proportions) -> Self {
        let files: [CageFile; 2] = [
            parse(include_str!("../../assets/cast/body.toml")),
            parse(include_str!("../../assets/cast/head.toml")),
        ];
        let mut cage = Self { paints: vec!["skin".to_owned()], ..Self::default() };
        for part in files.iter().flat_map(|file| &file.part) {
            if part.extra.as_ref().is_none_or(|extra| proportions.extras.contains(extra)) {
                cage.add_points(part, armature);
                cage.add_faces(part);
            }
        }
        cage.face_outward();
        cage
    }

    /// The points that a list such as `waist ribs:0-3 chest:5` names, in its order.
    pub fn select(&self, list: &str) -> Vec<usize> {
        let mut points = Vec::new();
        for word in list.split_whitespace() {
            let (name, span) = word.split_once(':').unwrap_or((word, ""));
            let all = self.loops.get(name).unwrap_or_else(|| panic!("the cage has no {name}"));
            let (first, last) = span.split_once('-').unwrap_or((span, span));
            let first = first.parse().map_or(all.start, |index: usize| all.start + index);
            let last = last.parse().map_or(all.end - 1, |index: usize| all.start + index);
            if first <= last {
                points.extend(first..=last);
            } else {
                points.extend((last..=first).rev());
            }
        }
        points
    }

    fn add_points(&mut self, part: &CagePart, armature: &Armature) {
        let frame = armature.frame(part.frame.as_deref());
        for (name, ring) in &part.loops {
            let start = self.points.len();
            self.points.extend(ring.points().map(|point| frame.place(point)));
            let weights = armature.weights(ring.bones.as_ref().unwrap_or(&part.bones));
            self.weights.resize(self.points.len(), weights);
            self.loops.insert(name.clone(), start..self.points.len());
        }
        for (list, bones) in &part.weights {
            for point in self.select(list) {
                self.weights[point] = armature.weights(bones);
            }
        }
    }

    /// Cuts a part's holes in what is there already, adds its faces, and paints them.
    fn add_faces(&mut self, part: &CagePart) {
        let within = |face: &Face, set: &[usize]| face.corners.iter().all(|c| set.contains(c));
        for list in &part.cut {
            let hole = self.select(list);
            self.faces.retain(|face| !within(face, &hole));
        }
        let mut added: Vec<Vec<usize>> = part.faces.iter().map(|list| self.select(list)).collect();
        let sheets = part.sheets.iter().map(|rows| (rows, false));
        for (text, is_closed) in sheets.chain(part.tubes.iter().map(|rows| (rows, true))) {
            let rows: Vec<Vec<usize>> = text.split('|').map(|row| self.select(row)).collect();
            for (near, far) in rows.iter().zip(&rows[1..]) {
                assert_eq!(near.len(), far.len(), "rows of unequal length in {text}");
                for column in 0..near.len() - usize::from(!is_closed) {
                    let next = (column + 1) % near.len();
                    added.push(vec![near[column], near[next], far[next], far[column]]);
                }
            }
        }
        let primitive = part.primitive;
        self.faces.extend(added.into_iter().map(|corners| Face { corners, primitive, paint: 0 }));
        for (paint, list) in &part.paint {
            let patch = self.select(list);
            for face in self.faces.iter_mut().filter(|face| within(face, &patch)) {
                face.paint = self.paints.len();
            }
            self.paints.push(paint.clone());
        }
    }

    /// Winds every shell one way, so that the files may list rows in either direction.
    fn face_outward(&mut self) {
        let mut faces_at: FxHashMap<(usize, usize), Vec<usize>> = FxHashMap::default();
        for (index, face) in self.faces.iter().enumerate() {
            for (a, b) in face.edges() {
                faces_at.entry((a.min(b), a.max(b))).or_default().push(index);
            }
        }
        // Flood each shell from one face, turning neighbours to agree. Then turn the whole shell if
        // it came out inside out.
        let mut reached = vec![false; self.faces.len()];
        for seed in 0..self.faces.len() {
            if std::mem::replace(&mut reached[seed], true) {
                continue;
            }
            let mut shell = vec![seed];
            let mut next = 0;
            while let Some(&face) = shell.get(next) {
                for (a, b) in self.faces[face].edges().collect::<Vec<_>>() {
                    for &beside in &faces_at[&(a.min(b), a.max(b))] {
                        if !std::mem::replace(&mut reached[beside], true) {
                            if self.faces[beside].edges().any(|edge| edge == (a, b)) {
                                self.faces[beside].corners.reverse();
                            }
                            shell.push(beside);
                        }
                    }
                }
                next += 1;
            }
            if shell.iter().map(|&face| self.cone_volume(&self.faces[face])).sum::<f32>() < 0.0 {
                for &face in &shell {
                    self.faces[face].corners.reverse();
                }
            }
        }
    }

    /// Six times the signed volume between a face and the origin, which lies on the open side.
    fn cone_volume(&self, face: &Face) -> f32 {
        let apex = self.points[face.corners[0]];
        face.edges().map(|(a, b)| apex.dot(self.points[a].cross(self.points[b]))).sum()
    }
}

/// Each point's normal on a half mesh, as it is once the other half is there.
pub(super) fn normals(points: &[Vec3], faces: &[Face]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; points.len()];
    for face in faces {
        let first = points[face.corners[0]];
        let area: Vec3 =
            face.edges().map(|(a, b)| (points[a] - first).cross(points[b] - first)).sum();
        for &corner in &face.corners {
            sums[corner] += area.normalize_or_zero();
        }
    }
    let unit = |(sum, at): (&Vec3, &Vec3)| {
        let sum = if at.x == 0.0 { sum.with_x(0.0) } else { *sum };
        sum.normalize_or_zero()
    };
    sums.iter().zip(points).map(unit).collect()
}
