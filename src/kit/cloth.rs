//! A piece while it is being grown: points, faces, and the tubes that they were lofted as.

use glam::{Vec2, Vec3, Vec4};

use super::form::{BodyPath, PathFrame};
use super::recipe::spec::{Along, Part};
use crate::geometry::{Triangle, point_normals};

/// The bits of a shading group that set apart the faces after a creased ring or column.
pub(super) const RING_CREASE_SHADE: u32 = 1;
pub(super) const COLUMN_CREASE_SHADE: u32 = 2;

/// The shading group of a flat cap. Fingers may pass through one, so it is never lifted.
pub(super) const FLAT_CAP_SHADE: u32 = 4;

/// One point of the cloth, which several faces share.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ClothPoint {
    /// The position in the world at rest, in metres.
    pub at: Vec3,
    /// The point's spoke: the unit direction of the ray from inside the body that found it.
    pub out: Vec3,
    /// How far the point is to stand off what is under it, in metres.
    pub ease: f32,
    /// Relief that is added once the cloth is clear, in metres.
    pub raise: f32,
    /// The index of the tube that the point belongs to.
    pub tube: usize,
    /// Whether the point is on the trunk below the hips, where cloth hangs as a skirt.
    pub hangs: bool,
    /// Whether the point is inside an armhole, and so in no ring's outline.
    pub in_armhole: bool,
}

/// A face's use of a point.
#[derive(Debug, Clone, Copy)]
pub(super) struct Corner {
    pub point: usize,
    /// In metres, on the tube's own chart.
    pub uv: Vec2,
    /// The shading group. Corners at one point share a normal if their groups are equal.
    pub shade: u32,
}

/// Where in its tube a face lies.
#[derive(Debug, Clone, Copy)]
pub(super) struct GridCell {
    /// The index of the ring before the face.
    pub stretch: usize,
    /// The angles of the columns on either side of the face.
    pub degrees: [f32; 2],
}

/// A triangle, or a quad that splits from its first corner to its third.
#[derive(Debug, Clone)]
pub(super) struct Face {
    pub corners: Vec<Corner>,
    pub colour: Vec4,
    pub tube: usize,
    /// `None` for caps, seams and trims, which are not part of a tube's grid.
    pub cell: Option<GridCell>,
}

/// One of a recipe's rings, placed on the body.
#[derive(Debug, Clone)]
pub(super) struct TubeRow {
    pub frame: PathFrame,
    /// The index of the point in each column.
    pub points: Vec<usize>,
    /// How many degrees of the ring are open.
    pub gap: f32,
    /// The ring's V coordinate on the tube's chart, in metres.
    pub v: f32,
}

/// One part of a recipe, lofted along one path. A part on the limbs gives a tube on each side.
#[derive(Debug, Clone)]
pub(super) struct Tube<'a> {
    pub part: &'a Part,
    pub path: BodyPath,
    /// The columns' angles, rising, before any `open` or `arc` moves them.
    pub angles: Vec<f32>,
    /// Whether the last column joins the first.
    pub wraps: bool,
    /// Whether faces made along the columns and then the rings would look inward.
    pub flipped: bool,
    /// The chart's width for a full turn, in metres.
    pub girth: f32,
    pub rows: Vec<TubeRow>,
}

/// The whole piece as a polygon mesh, which borrows the recipe's parts.
#[derive(Debug, Clone, Default)]
pub(super) struct Cloth<'a> {
    pub points: Vec<ClothPoint>,
    pub faces: Vec<Face>,
    pub tubes: Vec<Tube<'a>>,
}

/// An angle's distance from the middle column, from 0 to 180.
pub(super) fn off_middle(degrees: f32) -> f32 {
    180.0 - (degrees.rem_euclid(360.0) - 180.0).abs()
}

impl Face {
    /// The face as a fan of triangles from its first corner.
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
    /// How many cells lie between two neighbouring rings.
    pub fn cell_count(&self) -> usize {
        self.angles.len() - usize::from(!self.wraps)
    }

    /// A column's angle; one past the last is the first, a turn later.
    pub fn angle(&self, column: usize) -> f32 {
        self.angles.get(column).copied().unwrap_or(self.angles[0] + 360.0)
    }

    /// The corner at a ring and a column. One column past the last is the first again, but at the
    /// far edge of the chart.
    pub fn corner(&self, row: usize, column: usize) -> Corner {
        let TubeRow { points, v, .. } = &self.rows[row];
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
    /// Returns the new point's index.
    pub fn add_point(&mut self, point: ClothPoint) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    /// Adds a copy of the point `like` at another position, and returns the copy's index.
    pub fn copy_point(&mut self, like: usize, at: Vec3) -> usize {
        self.add_point(ClothPoint { at, ..self.points[like] })
    }

    /// Whether legs are sewn to a tube. Such a tube is the seat of trousers, and not a skirt.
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

    /// Each point's smooth normal. A point that is in no face gets its spoke.
    pub fn normals(&self) -> Vec<Vec3> {
        let normals = point_normals(&self.positions(), &self.triangles());
        normals
            .iter()
            .zip(&self.points)
            .map(|(normal, point)| normal.normalize_or(point.out))
            .collect()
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
