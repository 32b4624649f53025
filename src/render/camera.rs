//! A camera that orbits a point, so that it cannot get lost.

use glam::camera::rh::{proj::opengl, view::look_to_mat4};
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::check::Ray;
use crate::findings::Viewpoint;

/// A camera that is read from a file is at least this many metres from its target, or it would have no picture.
const MIN_DISTANCE: f32 = 0.001;

/// A portrait lens: little distortion, and still a sense of depth.
const DEFAULT_FOV: f32 = 30_f32.to_radians();

/// The near and far planes, in multiples of the distance to the target.
const NEAR: f32 = 0.02;
const FAR: f32 = 200.0;

/// An orthographic view also shows what is behind its eye. It reaches this many times the distance
/// to the target, both ways.
const FLAT_DEPTH: f32 = 50.0;

/// Where a scene is seen from. Angles are in radians.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// The turn about Y. At 0 the eye is on the target's +Z side.
    pub yaw: f32,
    /// How far the eye is raised above the target.
    pub pitch: f32,
    /// From the eye to the target, in metres.
    pub distance: f32,
    /// The vertical field of view.
    pub fov: f32,
    /// Without perspective, and as large as the perspective view is at the target.
    pub orthographic: bool,
}

impl Camera {
    /// A camera far enough back that a ball of this radius, in metres, fills the picture's height.
    pub fn framing(target: Vec3, radius: f32, yaw: f32, pitch: f32) -> Self {
        let distance = Self::distance_to_frame(radius);
        Self { target, yaw, pitch, distance, fov: DEFAULT_FOV, orthographic: false }
    }

    /// How far from a ball the default lens must be for the ball to fill the picture's height.
    pub(super) fn distance_to_frame(radius: f32) -> f32 {
        radius / (DEFAULT_FOV / 2.0).tan()
    }

    /// Frames a ball as [`framing`](Self::framing) does, from the unit direction `toward_eye`.
    pub(crate) fn facing(target: Vec3, radius: f32, toward_eye: Vec3) -> Self {
        let pitch = toward_eye.y.clamp(-1.0, 1.0).asin();
        Self::framing(target, radius, toward_eye.x.atan2(toward_eye.z), pitch)
    }

    pub(crate) fn world_from_view(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    /// The unit direction from the target to the eye.
    pub(crate) fn toward_eye(&self) -> Vec3 {
        self.world_from_view() * Vec3::Z
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.target + self.toward_eye() * self.distance
    }

    /// Half the picture's height at the target, in metres.
    pub(crate) fn half_height(&self) -> f32 {
        self.distance * (self.fov / 2.0).tan()
    }

    /// The view and projection matrix, for a picture whose width over its height is `aspect`.
    pub(crate) fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let up = self.world_from_view() * Vec3::Y;
        let view = look_to_mat4(self.eye(), -self.toward_eye(), up);
        let projection = if self.orthographic {
            let y = self.half_height();
            let z = self.distance * FLAT_DEPTH;
            opengl::orthographic(-y * aspect, y * aspect, -y, y, -z, z)
        } else {
            opengl::perspective(self.fov, aspect, self.distance * NEAR, self.distance * FAR)
        };
        projection * view
    }

    /// Where a point of the world falls in a picture whose width over its height is `aspect`: from
    /// -1 to 1, with Y up. A point behind the eye gives `None`.
    pub fn project(&self, point: Vec3, aspect: f32) -> Option<Vec2> {
        let clip = self.clip_from_world(aspect) * point.extend(1.0);
        (clip.w > 0.0).then(|| Vec2::new(clip.x, clip.y) / clip.w)
    }

    /// The ray from the eye through a place in the picture, given from -1 to 1 with Y up.
    pub(crate) fn ray(&self, place: Vec2, aspect: f32) -> Ray {
        let across = Vec3::new(place.x * aspect, place.y, 0.0) * self.half_height();
        let across = self.world_from_view() * across;
        if self.orthographic {
            Ray { origin: self.eye() + across, direction: -self.toward_eye() }
        } else {
            Ray { origin: self.eye(), direction: (self.target + across - self.eye()).normalize() }
        }
    }
}

impl From<Viewpoint> for Camera {
    fn from(Viewpoint { target, yaw, pitch, distance, orthographic }: Viewpoint) -> Self {
        Self {
            target,
            yaw,
            pitch,
            distance: distance.max(MIN_DISTANCE),
            fov: DEFAULT_FOV,
            orthographic,
        }
    }
}

impl From<Camera> for Viewpoint {
    fn from(Camera { target, yaw, pitch, distance, orthographic, .. }: Camera) -> Self {
        Self { target, yaw, pitch, distance, orthographic }
    }
}
