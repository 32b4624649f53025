//! Between the world and one of the viewport's pictures.

use egui::{Color32, Painter, Pos2, Rect, Stroke, vec2};
use glam::{Vec2, Vec3};

use crate::check::Ray;
use crate::render::Camera;

/// A camera, and the part of the window that its picture fills.
pub(super) struct Lens {
    pub camera: Camera,
    pub rect: Rect,
}

impl Lens {
    /// Where a point is in the window; none if it is behind the eye.
    pub fn on_screen(&self, point: Vec3) -> Option<Pos2> {
        let place = self.camera.project(point, self.rect.aspect_ratio())?;
        Some(self.rect.center() + vec2(place.x, -place.y) * self.rect.size() / 2.0)
    }

    pub fn ray_through(&self, pointer: Pos2) -> Ray {
        let place = (pointer - self.rect.center()) / (self.rect.size() / 2.0);
        self.camera.ray(Vec2::new(place.x, -place.y), self.rect.aspect_ratio())
    }

    /// How many of the window's points a metre covers, at the depth of a point in the world.
    pub fn points_per_metre(&self, point: Vec3) -> Option<f32> {
        let beside = point + self.camera.world_from_view() * Vec3::X;
        Some(self.on_screen(point)?.distance(self.on_screen(beside)?))
    }

    /// Draws a ring round a point, edged so that it shows on any colour. The radius is in the window's points.
    pub fn ring(&self, painter: &Painter, point: Vec3, radius: f32) {
        let Some(centre) = self.on_screen(point) else { return };
        for (width, colour) in [(3.5, Color32::from_black_alpha(110)), (1.5, Color32::WHITE)] {
            painter.circle_stroke(centre, radius, Stroke::new(width, colour));
        }
    }
}
