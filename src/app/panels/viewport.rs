//! The 3D view, and what the mouse does in it.

use egui::{
    Align, Align2, FontId, Layout, PointerButton, Rect, Response, Role, Sense, Ui, UiBuilder,
    WidgetInfo, vec2,
};
use glam::Vec2;

use super::context::PanelContext;
use super::lens::Lens;
use super::{brush, overlay, placing, posing, widgets};
use crate::app::actions::Action;
use crate::app::command::Command;
use crate::app::state::State;
use crate::app::tools::Tool;
use crate::app::view::Side;
use crate::app::{desktop, theme};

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
        let lens = Lens { camera: scene.camera, rect };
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
        rings(&painter, state, &lens);

        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Canvas,
                true,
                if side == Side::After { "Viewport" } else { "Viewport before the fit" },
            )
        });
        let tool = Some(state.tools.tool).filter(|_| side == Side::After);
        let is_brushing =
            tool == Some(Tool::Brush) && brush::follow_pointer(ui, panel, &response, &lens);
        if !is_brushing {
            mouse(ui, panel, &response, &lens);
        }
        match tool {
            Some(Tool::Place) => placing::gizmo(ui, panel, &lens),
            Some(Tool::Pose) => posing::gizmo(ui, panel, &lens),
            _ => {}
        }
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
        if !desktop::takes_drops() {
            ui.colored_label(theme::WARNING, desktop::NO_DROPPING);
        }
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

fn mouse(ui: &Ui, panel: &mut PanelContext, response: &Response, lens: &Lens) {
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
        let ray = lens.ray_through(pointer);
        panel.send(Command::Click { ray, is_double: response.double_clicked() });
    }
}

/// Circles the spot last gone to, while its worst frame is on show, and the point last clicked.
fn rings(painter: &egui::Painter, state: &State, lens: &Lens) {
    let focused = state.view.focused_spot.as_ref().filter(|_| state.spot_on_show().is_some());
    if let Some(position) =
        focused.and_then(|spot| spot.position).filter(|_| !state.view.hides_marks)
    {
        lens.ring(painter, position, 30.0);
    }
    if let Some(((_, probe), body)) = state.view.probe.as_ref().zip(state.body())
        && let Some(&position) = crate::pose::points(body.surface(), &state.pose).get(probe.point)
    {
        lens.ring(painter, position, 8.0);
    }
}
