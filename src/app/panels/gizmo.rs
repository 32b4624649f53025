//! Handles in the viewport that move, turn or scale something on each of three axes.

use std::f32::consts::TAU;

use egui::{
    Color32, CursorIcon, Painter, Pos2, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2,
};
use glam::{Quat, Vec3};

use super::lens::Lens;
use crate::app::tools::GizmoMode;

/// An arm's length and a ring's radius, in points.
const SIZE: f32 = 84.0;
/// A handle is grabbed from this many points away.
const GRAB_REACH: f32 = 9.0;
/// An arm that looks shorter than this many points is aimed at the eye, where a drag could not follow it.
const MIN_ARM: f32 = 16.0;
/// An arm starts this share of the way out, which leaves the middle to the handle that scales all axes.
const ARM_START: f32 = 0.2;
/// Arms and rings have this many points, so that one is always within reach of a pointer on the line.
const ARM_POINTS: usize = 16;
const RING_POINTS: usize = 96;
/// A ring is left out where it is this share of its radius behind the middle. Its near and far
/// halves would otherwise cross, and turn opposite ways under one drag.
const RING_DEPTH: f32 = 0.3;

/// The colours and names of the body's left, up and forward.
const AXES: [(Color32, &str); 3] = [
    (Color32::from_rgb(240, 96, 96), "left"),
    (Color32::from_rgb(120, 214, 104), "up"),
    (Color32::from_rgb(96, 156, 255), "ahead"),
];

pub(super) struct Gizmo {
    pub origin: Vec3,
    pub axes: Quat,
    pub mode: GizmoMode,
}

/// What one frame of a drag does.
pub(super) struct Drag {
    /// None for all three at once.
    pub axis: Option<usize>,
    /// Metres, radians, or the logarithm of a scale.
    pub amount: f32,
}

/// A place where a handle can be held.
#[derive(Clone, Copy)]
struct Grip {
    at: Pos2,
    /// The move of the pointer that makes a [`Drag::amount`] of 1.
    per_unit: Vec2,
}

struct Handle {
    axis: Option<usize>,
    /// In order along the handle. There is at least one.
    grips: Vec<Grip>,
}

impl Gizmo {
    pub fn show(&self, ui: &Ui, lens: &Lens) -> Option<Drag> {
        let handles = self.handles(lens)?;
        let pointer = ui.ctx().pointer_latest_pos().unwrap_or(Pos2::ZERO);
        let grips =
            handles.iter().flat_map(|handle| handle.grips.iter().map(|&grip| (handle.axis, grip)));
        let nearest =
            grips.min_by(|a, b| a.1.at.distance(pointer).total_cmp(&b.1.at.distance(pointer)));
        let mut drag = None;
        for handle in &handles {
            // A handle's widget is a small square, which slides along it to meet the pointer.
            let near = nearest.filter(|(axis, grip)| {
                *axis == handle.axis && grip.at.distance(pointer) < GRAB_REACH
            });
            let grip = near.map_or(handle.grips[handle.grips.len() - 1], |(_, grip)| grip);
            let id = ui.make_persistent_id(("gizmo", handle.axis));
            let square =
                Rect::from_center_size(grip.at, Vec2::splat(2.0 * GRAB_REACH)).intersect(lens.rect);
            let response = ui.interact(square, id, Sense::DRAG).on_hover_cursor(CursorIcon::Grab);
            let name = format!(
                "{:?} handle, {}",
                self.mode,
                handle.axis.map_or("all", |axis| AXES[axis].1)
            );
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));

            // A drag keeps the direction that it was grabbed with, wherever the handle goes.
            if response.dragged() {
                let per_unit: Vec2 = ui.data_mut(|data| *data.get_temp_mut_or(id, grip.per_unit));
                let amount = response.drag_delta().dot(per_unit) / per_unit.length_sq();
                drag = (amount != 0.0 && amount.is_finite())
                    .then_some(Drag { axis: handle.axis, amount });
            } else {
                ui.data_mut(|data| data.insert_temp(id, grip.per_unit));
            }
            self.paint(&ui.painter_at(lens.rect), handle, response.hovered() || response.dragged());
        }
        drag
    }

    /// None if the gizmo is behind the eye.
    fn handles(&self, lens: &Lens) -> Option<Vec<Handle>> {
        let centre = lens.on_screen(self.origin)?;
        let length = SIZE / lens.points_per_metre(self.origin)?;
        let mut handles = Vec::new();
        for axis in 0..3 {
            let direction = self.axes * Vec3::AXES[axis];
            let grips = match self.mode {
                GizmoMode::Turn => self.ring(lens, direction, length),
                GizmoMode::Move | GizmoMode::Scale => {
                    let arm = lens.on_screen(self.origin + length * direction)? - centre;
                    let per_unit = if self.mode == GizmoMode::Move { arm / length } else { arm };
                    let along =
                        |step: usize| egui::lerp(ARM_START..=1.0, step as f32 / ARM_POINTS as f32);
                    let grips = (0..=ARM_POINTS)
                        .map(|step| Grip { at: centre + along(step) * arm, per_unit });
                    grips.filter(|_| arm.length() >= MIN_ARM).collect()
                }
            };
            handles.push(Handle { axis: Some(axis), grips });
        }
        if self.mode == GizmoMode::Scale {
            handles.push(Handle {
                axis: None,
                grips: vec![Grip { at: centre, per_unit: vec2(SIZE, -SIZE) }],
            });
        }
        handles.retain(|handle| !handle.grips.is_empty());
        Some(handles)
    }

    /// The near part of the ring round an axis, from one end to the other.
    fn ring(&self, lens: &Lens, axis: Vec3, radius: f32) -> Vec<Grip> {
        let toward_eye = lens.camera.toward_eye();
        let furthest =
            (-toward_eye).reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
        let spoke = |step: usize| {
            Quat::from_axis_angle(axis, TAU * step as f32 / RING_POINTS as f32) * furthest
        };
        let grip = |step: usize| {
            let at = lens.on_screen(self.origin + radius * spoke(step))?;
            let next = lens.on_screen(self.origin + radius * spoke(step + 1))?;
            Some(Grip { at, per_unit: (next - at).normalized() * SIZE })
        };
        (0..=RING_POINTS)
            .filter(|&step| spoke(step).dot(toward_eye) > -RING_DEPTH)
            .filter_map(grip)
            .collect()
    }

    fn paint(&self, painter: &Painter, handle: &Handle, is_lit: bool) {
        let colour = handle.axis.map_or(Color32::LIGHT_GRAY, |axis| AXES[axis].0);
        let colour = if is_lit { colour.lerp_to_gamma(Color32::WHITE, 0.6) } else { colour };
        let line: Vec<Pos2> = handle.grips.iter().map(|grip| grip.at).collect();
        painter.line(line.clone(), Stroke::new(5.0, Color32::from_black_alpha(110)));
        painter.line(line, Stroke::new(2.5, colour));
        let tip = handle.grips[handle.grips.len() - 1];
        match self.mode {
            GizmoMode::Move => {
                let ahead = tip.per_unit.normalized();
                let corners = vec![
                    tip.at + 9.0 * ahead,
                    tip.at - 5.0 * ahead - 6.0 * ahead.rot90(),
                    tip.at - 5.0 * ahead + 6.0 * ahead.rot90(),
                ];
                painter.add(egui::Shape::convex_polygon(corners, colour, Stroke::NONE));
            }
            GizmoMode::Scale => {
                _ = painter.rect_filled(
                    Rect::from_center_size(tip.at, Vec2::splat(11.0)),
                    2.0,
                    colour,
                )
            }
            GizmoMode::Turn => {}
        }
    }
}
