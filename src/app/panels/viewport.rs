//! The 3D view, and what the mouse does in it.

use egui::{
    Align, Align2, Color32, FontId, Layout, PointerButton, Pos2, Rect, Response, Role, Sense,
    Stroke, Ui, UiBuilder, WidgetInfo, vec2,
};
use glam::{Vec2, Vec3};

use super::context::PanelContext;
use super::{overlay, widgets};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::State;
use crate::app::theme;
use crate::app::view::Side;
use crate::render::Camera;

/// Radians of orbit, and the logarithm of the zoom, for each point that the mouse or wheel moves.
const TURN_RATE: f32 = 0.008;
const ZOOM_RATE: f32 = 0.003;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let whole = ui.max_rect();
    ui.painter().rect_filled(whole, 0.0, theme::PAGE);
    if state.shown().is_none() {
        welcome(ui, panel, whole);
    }
    let sides = state.sides();
    let width = (whole.width() / sides.len() as f32).floor();
    for (index, &side) in sides.iter().enumerate() {
        let Some(scene) = state.scene(side) else { continue };
        let left = whole.left() + index as f32 * width;
        let rect = whole.with_min_x(left).with_max_x(if index + 1 == sides.len() {
            whole.right()
        } else {
            left + width - 2.0
        });
        let painter = ui.painter_at(rect);
        let viewer = &state.viewers[side as usize];
        let camera = scene.camera;
        viewer.paint(&painter, rect, scene);
        if let Some(failure) = viewer.failure() {
            widgets::text_in(
                ui,
                rect,
                Align2::CENTER_CENTER,
                &failure.to_string(),
                theme::BODY_SIZE,
                theme::FAIL,
            );
        }
        rings(&painter, state, &camera, rect);

        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Canvas,
                true,
                if side == Side::After { "Viewport" } else { "Viewport before the fit" },
            )
        });
        mouse(ui, panel, &response, &camera);
        if sides != [Side::After] {
            overlay::side_label(ui, state, side, rect);
        }
    }
    overlay::show(ui, panel, whole);

    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        ui.painter().rect_filled(whole, 0.0, theme::PAGE.gamma_multiply(0.75));
        ui.painter().rect_stroke(
            whole.shrink(14.0),
            10.0,
            (2.0, theme::ACCENT),
            egui::StrokeKind::Inside,
        );
        ui.painter().text(
            whole.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            FontId::proportional(22.0),
            theme::TEXT,
        );
    }
}

fn welcome(ui: &mut Ui, panel: &mut PanelContext, whole: Rect) {
    let middle = Rect::from_center_size(whole.center(), vec2(420.0, 190.0));
    let mut ui =
        ui.new_child(UiBuilder::new().max_rect(middle).layout(Layout::top_down(Align::Center)));
    if panel.state.is_busy() {
        ui.add_space(70.0);
        ui.weak("Opening");
        return;
    }
    if let Some(failure) = panel.state.evaluator().failure() {
        ui.heading("The body cannot be shown");
        ui.colored_label(theme::FAIL, failure.to_string());
    } else {
        ui.heading(if panel.state.document().worn.is_empty() {
            "Drop a body, its pieces and its clips here"
        } else {
            "Now drop a body to wear it"
        });
        ui.weak(
            "glTF, GLB, FBX, VRM, OBJ, BVH or VRMA, a recipe, a review, or a wardrobe's folder",
        );
    }
    ui.add_space(14.0);
    for action in [Action::Open, Action::OpenDemo] {
        panel.button(
            &mut ui,
            action,
            egui::Button::new(action.entry().label).min_size(vec2(170.0, 28.0)),
        );
    }
}

fn mouse(ui: &Ui, panel: &mut PanelContext, response: &Response, camera: &Camera) {
    let rect = response.rect;
    let moved = Vec2::new(response.drag_delta().x, response.drag_delta().y);
    let (is_shifted, scrolled, pinched) = ui
        .input(|input| (input.modifiers.shift, input.smooth_scroll_delta().y, input.zoom_delta()));
    if moved != Vec2::ZERO {
        let pans = is_shifted || response.dragged_by(PointerButton::Secondary);
        panel.send(if pans {
            Command::Pan(moved / rect.height())
        } else {
            Command::Turn(moved * TURN_RATE)
        });
    }
    let zoom = pinched * (scrolled * ZOOM_RATE).exp();
    if response.hovered() && zoom != 1.0 {
        panel.send(Command::Zoom(zoom));
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let place = (pointer - rect.center()) / (rect.size() / 2.0);
        let ray = camera.ray(Vec2::new(place.x, -place.y), rect.aspect_ratio());
        panel.send(Command::Click { ray, is_double: response.double_clicked() });
    }
}

/// Circles the spot last gone to, while its worst frame is on show, and the point last clicked.
fn rings(painter: &egui::Painter, state: &State, camera: &Camera, rect: Rect) {
    let on_screen = |point: Vec3| -> Option<Pos2> {
        let place = camera.project(point, rect.aspect_ratio())?;
        Some(rect.center() + vec2(place.x, -place.y) * rect.size() / 2.0)
    };
    let ring = |point: Option<Vec3>, radius: f32| {
        for (width, colour) in [(3.5, Color32::from_black_alpha(110)), (1.5, Color32::WHITE)] {
            point
                .and_then(on_screen)
                .map(|centre| painter.circle_stroke(centre, radius, Stroke::new(width, colour)));
        }
    };
    if let Some(spot) = &state.view.focused_spot {
        let is_now = (&spot.clip, spot.frame) == (&state.playhead.clip, state.playhead.frame);
        ring(spot.position.filter(|_| is_now && !state.view.hides_marks), 30.0);
    }
    if let Some(((_, probe), body)) = state.view.probe.as_ref().zip(state.body()) {
        ring(crate::pose::points(body.surface(), &state.pose).get(probe.point).copied(), 8.0);
    }
}
