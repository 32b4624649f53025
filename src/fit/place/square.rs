//! Finding a piece's own axes, and the ways of standing it up along them.

use glam::{Mat3, Vec3};

use super::samples::Cloth;
use crate::geometry::{Bounds, Bvh, Triangle, area_normal, corners};

/// A plane is one of symmetry when reflections miss the surface by less than this share of its
/// size.
const MAX_ASYMMETRY: f32 = 0.012;
/// The file's axes are kept unless others are this much more symmetric, as a share of its size.
const CLEARLY_BETTER: f32 = 0.003;
/// The sine of the most that a standing piece leans to one side.
const NEARLY_LEVEL: f32 = 0.25;
/// Jacobi's method converges quadratically, so a 3 by 3 matrix is done well within this many
/// sweeps.
const JACOBI_SWEEPS: usize = 8;

/// A piece's centre and its own axes, in its file.
pub(super) struct Square {
    pub centre: Vec3,
    pub axes: Mat3,
    /// For each axis, whether the piece is symmetric across the plane that is square to it.
    pub is_symmetric: [bool; 3],
    /// Whether the piece is symmetric only the thin way, as a shirt with one arm raised is from front to back.
    pub is_only_symmetric_in_depth: bool,
    /// The file's vertical, and the level directions in which the piece is widest and narrowest.
    pub level_axes: Mat3,
}

impl Square {
    /// Chooses the axes about which the piece is most symmetric, and keeps the file's unless others
    /// are clearly better.
    pub fn find(points: &[Vec3], triangles: &[Triangle], bvh: &Bvh, samples: &[Cloth]) -> Self {
        let size = Bounds::of(points.iter().copied()).size().length();
        let (centre, spread) = moments(points, triangles);
        let asymmetry = |normal: Vec3| {
            let miss = |sample: &Cloth| {
                let reflection = centre + (sample.position - centre).reflect(normal);
                bvh.closest(reflection, size).map_or(size, |hit| hit.distance)
            };
            samples.iter().map(miss).sum::<f32>() / (size * samples.len() as f32)
        };
        let misses = |axes: &Mat3| [0, 1, 2].map(|axis| asymmetry(axes.col(axis)));
        let least = |axes: &Mat3| misses(axes).into_iter().fold(f32::INFINITY, f32::min);

        // A plane of symmetry is always square to a principal axis. Most files that are turned at
        // all are turned about the vertical, and then it is worth keeping.
        let mut level = spread;
        level.x_axis.y = 0.0;
        level.y_axis.x = 0.0;
        level.y_axis.z = 0.0;
        level.z_axis.y = 0.0;
        let mut axes = Mat3::IDENTITY;
        let level_axes = principal_axes(level);
        for other in [level_axes, principal_axes(spread)] {
            if least(&other) < MAX_ASYMMETRY && least(&other) + CLEARLY_BETTER < least(&axes) {
                axes = other;
            }
        }
        // Within the plane, the principal axes of a boot lean, and the file's vertical is the
        // better guess.
        let normal =
            (0..3).map(|axis| axes.col(axis)).min_by_key(|&axis| asymmetry(axis).to_bits());
        if let Some(normal) =
            normal.filter(|normal| axes != Mat3::IDENTITY && normal.y.abs() < NEARLY_LEVEL)
        {
            let up = Vec3::Y.reject_from(normal).normalize();
            axes = Mat3::from_cols(normal, up, normal.cross(up));
        }
        let is_symmetric = misses(&axes).map(|miss| miss < MAX_ASYMMETRY);
        let thickness = |axis: usize| axes.col(axis).dot(spread * axes.col(axis));
        let is_thinnest = |axis: usize| (0..3).all(|other| thickness(axis) <= thickness(other));
        let is_only_symmetric_in_depth = (0..3).all(|axis| is_symmetric[axis] == is_thinnest(axis));
        Self { centre, axes, is_symmetric, is_only_symmetric_in_depth, level_axes }
    }

    /// The 24 rotations that take the piece's axes to the body's, each with the index of the
    /// piece's axis that goes to X.
    pub fn turns(&self) -> impl Iterator<Item = (Mat3, usize)> + '_ {
        let signed =
            || (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| (axis, self.axes.col(axis) * sign)));
        signed().flat_map(move |(across, x)| {
            let others = signed().filter(move |&(axis, _)| axis != across);
            others.map(move |(_, y)| (Mat3::from_cols(x, y, x.cross(y)).transpose(), across))
        })
    }
}

/// The centre of the surface's area, and its covariance about that.
fn moments(points: &[Vec3], triangles: &[Triangle]) -> (Vec3, Mat3) {
    let faces = || {
        triangles
            .iter()
            .map(|&face| corners(points, face))
            .map(|face| (face, area_normal(face).length()))
    };
    let total: f32 = faces().map(|(_, area)| area).sum();
    let centre =
        faces().map(|([a, b, c], area)| (a + b + c) * (area / (3.0 * total))).sum::<Vec3>();
    let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
    // The middles of a triangle's edges integrate a quadratic exactly.
    let of_face = |([a, b, c], area): ([Vec3; 3], f32)| {
        [a.midpoint(b), b.midpoint(c), c.midpoint(a)]
            .map(|middle| outer(middle - centre) * (area / total))
    };
    (centre, faces().flat_map(of_face).sum())
}

/// The eigenvectors of a symmetric matrix, by Jacobi's rotations: the nearest such axes to the
/// file's.
fn principal_axes(spread: Mat3) -> Mat3 {
    let mut axes = Mat3::IDENTITY;
    for normal in (0..3).cycle().take(3 * JACOBI_SWEEPS) {
        let a = axes.col((normal + 1) % 3);
        let b = axes.col((normal + 2) % 3);
        let angle =
            0.5 * (2.0 * a.dot(spread * b) / (a.dot(spread * a) - b.dot(spread * b))).atan();
        if angle.is_finite() {
            axes = Mat3::from_axis_angle(axes.col(normal).normalize(), angle) * axes;
        }
    }
    axes
}
