//! A line through the body, with named landmarks, that rings are threaded on.

use glam::{Vec2, Vec3};

use super::Zones;
use crate::formats::unknown;
use crate::kit::recipe::profile::PathMark;

/// A place on a path, with the axes and the size of the body's cross-section there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PathFrame {
    pub centre: Vec3,
    /// The unit direction along the path.
    pub axis: Vec3,
    /// The unit direction toward column 0.
    pub middle: Vec3,
    /// The unit direction toward the column at 90 degrees.
    pub quarter: Vec3,
    /// How far the skin is, toward `middle` and toward `quarter`.
    pub half: Vec2,
}

impl PathFrame {
    /// The offset from the centre to an ellipse the size of the body here. Angles are the ellipse's
    /// own parameter, so that columns crowd where a flat chest turns its corners.
    pub fn spoke(&self, degrees: f32) -> Vec3 {
        let on_ellipse = Vec2::from_angle(degrees.to_radians()) * self.half;
        self.middle * on_ellipse.x + self.quarter * on_ellipse.y
    }

    /// The part of the offset to a point that is across the path.
    pub fn across(&self, point: Vec3) -> Vec3 {
        (point - self.centre).reject_from_normalized(self.axis)
    }
}

/// A named place on a path, such as the elbow. Its other fields are those of a [`PathFrame`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Landmark {
    pub name: &'static str,
    pub centre: Vec3,
    pub axis: Vec3,
    pub half: Vec2,
}

/// A line of landmarks through the trunk, the head or one limb.
#[derive(Debug, Clone)]
pub(crate) struct BodyPath {
    /// Two or more, in order.
    pub landmarks: Vec<Landmark>,
    /// Roughly where the column a quarter turn round lies, all the way along.
    pub quarter: Vec3,
    /// Whether the columns run the other way round, as one side's do to mirror the other's.
    pub mirrored: bool,
    /// The skin that a part on this path covers.
    pub zones: Zones,
    /// Skin further out than this many times the ellipse belongs to something else: an ear, or
    /// the ribs seen from the shoulder.
    pub bulge: f32,
}

impl BodyPath {
    /// How far along the path each landmark is, in metres.
    fn distances(&self) -> impl Iterator<Item = f32> + '_ {
        let steps = self.landmarks.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre));
        std::iter::once(0.0).chain(steps).scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        })
    }

    /// How far along the path a landmark is.
    pub fn distance_to(&self, name: &str) -> Option<f32> {
        let mut landmarks = self.landmarks.iter().zip(self.distances());
        landmarks.find(|(landmark, _)| landmark.name == name).map(|(_, distance)| distance)
    }

    /// The frame at the landmark of this name, if the path has one.
    pub fn landmark(&self, name: &str) -> Option<PathFrame> {
        self.distance_to(name).map(|distance| self.frame(distance))
    }

    /// How far along the path a mark is, where a recipe's millimetre is `mm` long.
    pub fn locate(&self, mark: &PathMark, mm: f32) -> Result<f32, String> {
        let Some(index) = self.landmarks.iter().position(|known| known.name == mark.landmark)
        else {
            let known = self.landmarks.iter().map(|known| known.name);
            return Err(unknown("landmark", &mark.landmark, known));
        };
        let distances: Vec<f32> = self.distances().collect();
        let stretch = if mark.share < 0.0 { index.saturating_sub(1) } else { index };
        let stretch = stretch.min(distances.len() - 2);
        let length = distances[stretch + 1] - distances[stretch];
        Ok(distances[index] + mark.share * length + mark.millimetres * mm)
    }

    /// The frame `distance` metres along the path, which runs straight on past its ends.
    pub fn frame(&self, distance: f32) -> PathFrame {
        let passed = self.distances().skip(1).take(self.landmarks.len() - 2);
        let (index, start) =
            (1..).zip(passed).filter(|&(_, start)| start <= distance).last().unwrap_or((0, 0.0));
        let from = self.landmarks[index];
        let to = self.landmarks[index + 1];
        let length = from.centre.distance(to.centre).max(f32::EPSILON);
        let share = ((distance - start) / length).clamp(0.0, 1.0);
        let axis = from.axis.lerp(to.axis, share).normalize_or(to.axis);
        let centre =
            from.centre.lerp(to.centre, share) + axis * (distance - start - share * length);
        self.frame_of(Landmark { centre, axis, half: from.half.lerp(to.half, share), ..from })
    }

    /// A landmark with its columns turned as this path turns them.
    pub fn frame_of(&self, Landmark { centre, axis, half, .. }: Landmark) -> PathFrame {
        let quarter = self.quarter.reject_from_normalized(axis);
        let quarter = quarter.normalize_or(axis.any_orthonormal_vector());
        let middle = if self.mirrored { axis.cross(quarter) } else { quarter.cross(axis) };
        PathFrame { centre, axis, middle, quarter, half }
    }
}
