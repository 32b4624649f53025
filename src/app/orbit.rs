//! The viewport's camera: moved by hand at once, and by a command in a short glide.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};

use crate::render::Camera;

/// Long enough to see where the camera went, short enough not to be waited for.
const GLIDE_SECONDS: f64 = 0.28;

/// The nearest and furthest that the eye goes, and the furthest that its target strays from the
/// figure, in metres on a 1.8 m body.
const DISTANCES: (f32, f32) = (0.08, 30.0);
const LEASH: f32 = 2.5;

#[derive(Debug, Clone)]
pub(super) struct Orbit {
    pub camera: Camera,
    /// Where a glide started and ends, and when it started.
    glide: Option<(Camera, Camera, Option<f64>)>,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { camera: Camera::framing(Vec3::Y, 1.0, 0.0, 0.0), glide: None }
    }
}

impl Orbit {
    /// Where the camera is, or is on its way to.
    pub fn goal(&self) -> Camera {
        self.glide.map_or(self.camera, |glide| glide.1)
    }

    pub fn jump_to(&mut self, camera: Camera) {
        *self = Self { camera, glide: None };
    }

    pub fn glide_to(&mut self, mut goal: Camera) {
        goal.yaw = self.camera.yaw + (goal.yaw - self.camera.yaw + PI).rem_euclid(TAU) - PI;
        self.glide = Some((self.camera, goal, None));
    }

    /// Returns whether it is still moving.
    pub fn advance(&mut self, now: f64) -> bool {
        let Some((from, to, started)) = &mut self.glide else { return false };
        let done = ((now - *started.get_or_insert(now)) / GLIDE_SECONDS).min(1.0) as f32;
        let eased = 1.0 - (1.0 - done).powi(3);
        self.camera = Camera {
            target: from.target.lerp(to.target, eased),
            yaw: egui::lerp(from.yaw..=to.yaw, eased),
            pitch: egui::lerp(from.pitch..=to.pitch, eased),
            distance: from.distance * (to.distance / from.distance).powf(eased),
            ..*to
        };
        self.glide = self.glide.filter(|_| done < 1.0);
        true
    }

    pub fn turn(&mut self, by: Vec2) {
        let pitch = (self.camera.pitch + by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.jump_to(Camera { yaw: self.camera.yaw - by.x, pitch, ..self.camera });
    }

    /// Drags the scene by a share of the picture's height, but never out of reach of `figure`.
    pub fn pan(&mut self, by: Vec2, figure: Vec3, scale: f32) {
        let across = Vec3::new(-by.x, by.y, 0.0) * 2.0 * self.camera.half_height();
        let offset = self.camera.target + self.camera.world_from_view() * across - figure;
        self.jump_to(Camera {
            target: figure + offset.clamp_length_max(LEASH * scale),
            ..self.camera
        });
    }

    pub fn zoom(&mut self, factor: f32, scale: f32) {
        let distance =
            (self.camera.distance / factor).clamp(DISTANCES.0 * scale, DISTANCES.1 * scale);
        self.jump_to(Camera { distance, ..self.camera });
    }
}
