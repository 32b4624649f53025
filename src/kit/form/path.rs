//! A line through the body, with named landmarks, that rings are threaded on.

use glam::{Vec2, Vec3};

use super::Zones;
use crate::formats::unknown;
use crate::kit::recipe::profile::Mark;

/// A place on a path.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    pub centre: Vec3,
    /// Unit directions: along the path, to the middle column, and a quarter turn from that.
    pub axis: Vec3,
    pub middle: Vec3,
    pub quarter: Vec3,
    /// How far the skin is, toward `middle` and toward `quarter`.
    pub half: Vec2,
}

impl Frame {
    /// From the centre to an ellipse the size of the body here. Angles are the ellipse's own, so
    /// that columns crowd where a flat chest turns its corners.
    pub fn spoke(&self, degrees: f32) -> Vec3 {
        let on_ellipse = Vec2::from_angle(degrees.to_radians()) * self.half;
        self.middle * on_ellipse.x + self.quarter * on_ellipse.y
    }

    /// The part of the offset to a point that is across the path.
    pub fn across(&self, point: Vec3) -> Vec3 {
        (point - self.centre).reject_from_normalized(self.axis)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Landmark {
    pub name: &'static str,
    pub centre: Vec3,
    pub axis: Vec3,
    pub half: Vec2,
}

#[derive(Debug, Clone)]
pub(crate) struct Path {
    /// Two or more, in order.
    pub landmarks: Vec<Landmark>,
    /// Roughly where the column a quarter turn round lies, all the way along.
    pub quarter: Vec3,
    /// Whether its columns run the other way round, as one side's do to mirror the other's.
    pub mirrored: bool,
    /// The skin that a part on it covers.
    pub zones: Zones,
    /// Skin further out than this many times the ellipse belongs to something else: an ear, or
    /// the ribs seen from the shoulder.
    pub bulge: f32,
}

impl Path {
    fn distances(&self) -> impl Iterator<Item = f32> + '_ {
        let steps = self.landmarks.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre));
        std::iter::once(0.0).chain(steps).scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        })
    }

    /// How far along the path a landmark is.
    pub fn distance_to(&self, name: &str) -> Option<f32> {
        self.landmarks.iter().zip(self.distances()).find(|pair| pair.0.name == name).map(|p| p.1)
    }

    pub fn landmark(&self, name: &str) -> Option<Frame> {
        self.distance_to(name).map(|distance| self.frame(distance))
    }

    /// How far along the path a mark is, where a recipe's millimetre is `mm` long.
    pub fn locate(&self, mark: &Mark, mm: f32) -> Result<f32, String> {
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

    /// The path runs straight on past its ends.
    pub fn frame(&self, distance: f32) -> Frame {
        let passed = self.distances().skip(1).take(self.landmarks.len() - 2);
        let (index, start) =
            (1..).zip(passed).filter(|p| p.1 <= distance).last().unwrap_or((0, 0.));
        let from = self.landmarks[index];
        let to = self.landmarks[index + 1];
        let length = from.centre.distance(to.centre).max(f32::EPSILON);
        let share = ((distance - start) / length).clamp(0.0, 1.0);
        let axis = from.axis.lerp(to.axis, share).normalize_or(to.axis);
        let centre =
            from.centre.lerp(to.centre, share) + axis * (distance - start - share * length);
        self.frame_of(Landmark { centre, axis, half: from.half.lerp(to.half, share), ..from })
    }

    pub fn frame_of(&self, Landmark { centre, axis, half, .. }: Landmark) -> Frame {
        let quarter = self.quarter.reject_from_normalized(axis);
        let quarter = quarter.normalize_or(axis.any_orthonormal_vector());
        let middle = if self.mirrored { axis.cross(quarter) } else { quarter.cross(axis) };
        Frame { centre, axis, middle, quarter, half }
    }
}
