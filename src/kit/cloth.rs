//! A piece while it is being grown: points, faces, and the tubes that they were lofted as.

use glam::{Vec2, Vec3, Vec4};

use super::form::{Frame, Path};
use super::recipe::spec::{Along, Part};
use crate::geometry::{Triangle, point_normals};

/// The shading group of a flat cap. Fingers may pass through one, so it is never lifted.
pub(super) const FLAT_CAP_SHADE: u32 = 4;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Point {
    pub at: Vec3,
    /// The unit direction in which it was found, from inside the body.
    pub out: Vec3,
    /// How far it is to stand off what is under it, and the relief added to that, in metres.
    pub ease: f32,
    pub raise: f32,
    pub tube: usize,
    /// Whether it is the trunk's, below the hips.
    pub hangs: bool,
    /// Whether it is inside an armhole, and so in no ring's outline.
    pub void: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Corner {
    pub point: usize,
    /// In metres, on the tube's own chart.
    pub uv: Vec2,
    /// Corners at one point are shaded smoothly together if this is equal.
    pub shade: u32,
}

/// Where in its tube a face lies.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    /// The ring before it.
    pub stretch: usize,
    /// The angles of the columns on either side.
    pub degrees: [f32; 2],
}

/// A triangle, or a quad that splits from its first corner to its third.
#[derive(Debug, Clone)]
pub(super) struct Face {
    pub corners: Vec<Corner>,
    pub colour: Vec4,
    pub tube: usize,
    pub cell: Option<Cell>,
}

#[derive(Debug, Clone)]
pub(super) struct Row {
    pub frame: Frame,
    pub points: Vec<usize>,
    /// How many degrees of it are missing.
    pub gap: f32,
    /// How far along the chart it lies.
    pub v: f32,
}

/// One part on one path.
#[derive(Debug, Clone)]
pub(super) struct Tube<'a> {
    pub part: &'a Part,
    pub path: Path,
    /// The columns' angles, rising, before any `open` or `arc` moves them.
    pub angles: Vec<f32>,
    /// Whether the last column joins the first.
    pub wraps: bool,
    /// Whether faces made along the columns and then the rings would look inward.
    pub flipped: bool,
    /// The chart's width.
    pub girth: f32,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cloth<'a> {
    pub points: Vec<Point>,
    pub faces: Vec<Face>,
    pub tubes: Vec<Tube<'a>>,
}

/// An angle's distance from the middle column, from 0 to 180.
pub(super) fn off_middle(degrees: f32) -> f32 {
    180.0 - (degrees.rem_euclid(360.0) - 180.0).abs()
}

impl Face {
    pub fn triangles(&self) -> impl Iterator<Item = [Corner; 3]> + '_ {
        self.corners[1..].windows(2).map(|pair| [self.corners[0], pair[0], pair[1]])
    }

    /// Each side, running as the face does.
    pub fn sides(&self) -> impl Iterator<Item = [Corner; 2]> + Clone + '_ {
        let count = self.corners.len();
        (0..count).map(move |index| [self.corners[index], self.corners[(index + 1) % count]])
    }
}

impl Tube<'_> {
    pub fn cell_count(&self) -> usize {
        self.angles.len() - usize::from(!self.wraps)
    }

    /// A column's angle; one past the last is the first, a turn later.
    pub fn angle(&self, column: usize) -> f32 {
        self.angles.get(column).copied().unwrap_or(self.angles[0] + 360.0)
    }

    pub fn corner(&self, row: usize, column: usize) -> Corner {
        let Row { points, v, .. } = &self.rows[row];
        let u = self.angle(column) / 360.0 * self.girth;
        let uv = Vec2::new(if self.flipped { -u } else { u }, *v);
        Corner { point: points[column % points.len()], uv, shade: 0 }
    }

    /// Winds corners listed along the columns and then the rings so that they look outward.
    pub fn wound(&self, mut corners: Vec<Corner>) -> Vec<Corner> {
        if self.flipped {
            corners[1..].reverse();
        }
        corners
    }
}

impl Cloth<'_> {
    pub fn add_point(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    /// A point like another, somewhere else.
    pub fn copy_point(&mut self, like: usize, at: Vec3) -> usize {
        self.add_point(Point { at, ..self.points[like] })
    }

    /// Whether legs are sewn to a tube, which is then a seat and no skirt.
    pub fn has_legs(&self, tube: &Tube) -> bool {
        let joins =
            |part: &Part| part.along == Along::Leg && part.joins.as_ref() == Some(&tube.part.name);
        self.tubes.iter().any(|other| joins(other.part))
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.points.iter().map(|point| point.at).collect()
    }

    pub fn triangles(&self) -> Vec<Triangle> {
        let all = self.faces.iter().flat_map(Face::triangles);
        all.map(|corners| corners.map(|corner| corner.point as u32)).collect()
    }

    /// The face that each of the [`triangles`](Self::triangles) is from.
    pub fn triangle_faces(&self) -> impl Iterator<Item = &Face> {
        self.faces.iter().flat_map(|face| face.triangles().map(move |_| face))
    }

    /// Smooth normals; for a point in no face, the way it was found.
    pub fn normals(&self) -> Vec<Vec3> {
        let normals = point_normals(&self.positions(), &self.triangles());
        normals.iter().zip(&self.points).map(|(n, point)| n.normalize_or(point.out)).collect()
    }

    /// A corner for a point of a new face that is hinged on an existing face's side, as if it were
    /// unfolded flat beside that face.
    pub fn unfolded(&self, [from, to]: [Corner; 2], point: usize, shade: u32) -> Corner {
        let [start, end, at] = [from.point, to.point, point].map(|point| self.points[point].at);
        let along = (at - start).dot(end - start) / start.distance_squared(end).max(f32::EPSILON);
        let depth = at.distance(start.lerp(end, along));
        let uv = from.uv.lerp(to.uv, along) - (to.uv - from.uv).perp().normalize_or_zero() * depth;
        Corner { point, uv, shade }
    }
}
