//! The Place tool: moving, turning and scaling a mesh that came with no rig.

use egui::{Button, Ui};
use glam::{Affine3A, Quat, Vec3};

use super::context::PanelContext;
use super::gizmo::{Drag, Gizmo};
use super::lens::Lens;
use super::piece::sliders;
use super::widgets::{self, field, note, section};
use crate::app::command::Command;
use crate::app::tools::GizmoMode;
use crate::check::rounded;
use crate::fit::pivot_of;
use crate::outfit::{Body, Carry, MM, degrees_of_turn, turn_of_degrees};
use crate::review::WornPiece;
use crate::rig::{Pose, Transform};

/// A drag can make a piece at most this many times larger or smaller, so that it is never lost.
const MAX_SCALE: f32 = 10.0;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    if !piece.came_unrigged {
        return note(
            ui,
            "This piece sits where its rig or its recipe puts it. Only a mesh with no rig is placed.",
        );
    }
    let state = panel.state;
    let stored = state.stored_settings(&piece.id);
    let before = state.document().settings_of(&piece.id);
    let in_force = before.over(&stored);
    let mut settings = before.clone();
    section(ui, "Placing", |ui| {
        let tip = "This mesh has no rig. Off, it stays where its file has it.";
        widgets::switch(
            ui,
            "Place on the body",
            tip,
            &mut settings.place,
            stored.place != Some(false),
        );
    });
    if in_force.place != Some(false) {
        field(ui, "Drag to", |ui| {
            for (mode, label) in
                [(GizmoMode::Move, "Move"), (GizmoMode::Turn, "Turn"), (GizmoMode::Scale, "Scale")]
            {
                if ui.add(Button::new(label).selected(state.tools.gizmo_mode == mode)).clicked() {
                    panel.send(Command::SetGizmoMode(mode));
                }
            }
        });
        sliders(ui, panel, &piece.id, state.placing_sliders(&piece.id));
        field(ui, "", |ui| {
            let mut is_rigid = in_force.placement().rigid;
            let tip = "It rides its slot's bone, and does not bend.";
            if ui.checkbox(&mut is_rigid, "Rigid").on_hover_text(tip).changed() {
                let carry = if is_rigid { Carry::Rigid } else { Carry::Skinned };
                settings.carry = (is_rigid != stored.placement().rigid).then_some(carry);
            }
            let tip = "Adds its mirror image on the other side, as for a lone boot.";
            widgets::switch(ui, "Mirror", tip, &mut settings.mirror, stored.placement().mirror);
        });
    }
    if settings != before {
        panel.send(Command::SetSettings(piece.id.clone(), Box::new(settings)));
    }
}

/// Draws the selected piece's gizmo, and sends what a drag on it does.
pub(super) fn gizmo(ui: &Ui, panel: &mut PanelContext, lens: &Lens) {
    let state = panel.state;
    let is_placed = |piece: &&WornPiece| piece.came_unrigged && piece.settings.place != Some(false);
    let Some((piece, body)) = state.selected().filter(is_placed).zip(state.body()) else { return };
    let mut placement = state.placement_of(&piece.id);
    let mode = state.tools.gizmo_mode;
    let pivot = pivot_of(body, &piece.unfitted);
    let carried = carried_by_nearest_bone(body, &state.pose, pivot);
    let turn = turn_of_degrees(placement.turn_degrees);
    // A piece is stretched before it is turned, so the arms that stretch it turn with it.
    let own_axes = if mode == GizmoMode::Scale { turn } else { Quat::IDENTITY };
    let axes = Transform::from_affine(carried).rotation * body.axes() * own_axes;
    let gizmo = Gizmo { origin: carried.transform_point3(pivot), axes, mode };
    let Some(Drag { axis, amount }) = gizmo.show(ui, lens) else { return };

    let scaled = |size: f32| rounded((size * amount.exp()).clamp(1.0 / MAX_SCALE, MAX_SCALE), 3);
    match (mode, axis) {
        (GizmoMode::Move, Some(axis)) => {
            placement.move_mm[axis] = rounded(placement.move_mm[axis] + amount / MM, 1);
        }
        (GizmoMode::Turn, Some(axis)) => {
            let degrees = degrees_of_turn(Quat::from_axis_angle(Vec3::AXES[axis], amount) * turn);
            placement.turn_degrees = degrees.map(|angle| rounded(angle, 1));
        }
        (GizmoMode::Scale, Some(axis)) => placement.stretch[axis] = scaled(placement.stretch[axis]),
        (_, None) => placement.scale = scaled(placement.scale),
    }
    panel.send(Command::Place(piece.id.clone(), placement));
}

/// How a pose has moved the bone whose skin is nearest to a point at rest.
fn carried_by_nearest_bone(body: &Body, pose: &Pose, point: Vec3) -> Affine3A {
    let skin = body.surface();
    let Some(hit) = skin.bvh().closest(point, f32::INFINITY) else { return Affine3A::IDENTITY };
    let bone = skin.main_bone(skin.point_at(&hit));
    pose.world_from_bone[bone] * body.skeleton().rest().world_from_bone[bone].inverse()
}
