//! The Pose tool: turning joints, fading to another clip, and keeping the pose that results.

use egui::{Button, TextEdit, Ui};
use glam::{Quat, Vec3};

use super::context::PanelContext;
use super::gizmo::{Drag, Gizmo};
use super::lens::Lens;
use super::widgets::{FRAMES, choose, field, note, picker, quiet_button, section, slider};
use crate::app::command::Command;
use crate::app::state::SliderValue;
use crate::app::tools::GizmoMode;
use crate::check::rounded;
use crate::kit::Slider;
use crate::outfit::{Body, Fade, HandPose, degrees_of_turn, turn_of_degrees};

/// A joint's sliders, round the body's left, up and forward.
const TURNS: [(&str, &str); 3] = [
    ("Tip", "Turns the joint forward or back."),
    ("Twist", "Turns the joint about the upright."),
    ("Lean", "Turns the joint to one side."),
];

/// A fade starts half way, where it is least like either clip.
const FIRST_SHARE: f32 = 0.5;

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let state = panel.state;
    let Some(body) = state.body() else { return };
    let mut pose = state.tools.hand_pose.clone();
    ui.spacing_mut().item_spacing.y = 3.0;
    joint(ui, panel, body, &mut pose);
    ui.add_space(4.0);
    fade(ui, body, &mut pose.fade);
    ui.add_space(4.0);
    keeping(ui, panel, &mut pose);
    if pose != state.tools.hand_pose {
        panel.send(Command::SetHandPose(pose));
    }
}

fn joint(ui: &mut Ui, panel: &mut PanelContext, body: &Body, pose: &mut HandPose) {
    let chosen =
        panel.state.tools.joint.as_ref().filter(|name| body.skeleton().find(name).is_some());
    field(ui, "Joint", |ui| {
        picker(ui, "Joint", None, chosen.map_or("click the body", String::as_str), |ui| {
            for bone in body.skeleton().bones().iter().filter(|bone| bone.is_joint) {
                if ui.selectable_label(chosen == Some(&bone.name), &bone.name).clicked() {
                    panel.send(Command::ChooseJoint(bone.name.clone()));
                }
            }
        });
    });
    let Some(name) = chosen else { return };
    let mut degrees = pose.turns.get(name).copied().unwrap_or_default();
    for (axis, (label, tip)) in TURNS.into_iter().enumerate() {
        let range = Slider { key: "", unit: "°", min: -180.0, max: 180.0, reset: 0.0, tip };
        degrees[axis] = slider(ui, label, SliderValue { slider: range, value: degrees[axis] })
            .unwrap_or(degrees[axis]);
    }
    set_turn(pose, name, degrees);
}

/// A joint that is not turned has no entry, so that the pose is its clip's again.
fn set_turn(pose: &mut HandPose, bone: &str, degrees: Vec3) {
    pose.turns.insert(bone.to_owned(), degrees);
    pose.turns.retain(|_, degrees| *degrees != Vec3::ZERO);
}

fn fade(ui: &mut Ui, body: &Body, fade: &mut Option<Fade>) {
    let clips = body.clips().iter().map(|clip| (Some(clip.name.clone()), clip.name.clone()));
    let choices = std::iter::once((None, "no other clip".to_owned())).chain(clips);
    let mut clip = fade.as_ref().map(|fade| fade.clip.clone());
    if field(ui, "Fade to", |ui| choose(ui, "Fade to", &mut clip, choices)).inner {
        *fade = clip.map(|clip| Fade { clip, frame: 0, share: FIRST_SHARE });
    }
    let Some(fade) = fade else { return };
    let last = body.clip_named(&fade.clip).map_or(0, |clip| body.frame_count(clip) - 1);
    let tip = "The frame of the other clip.";
    let frames =
        Slider { key: "", unit: FRAMES, min: 0.0, max: last.max(1) as f32, reset: 0.0, tip };
    if let Some(frame) =
        slider(ui, "Its frame", SliderValue { slider: frames, value: fade.frame as f32 })
    {
        fade.frame = (frame as usize).min(last);
    }
    let tip = "How much of the other clip there is. Each bone is blended, as an engine blends.";
    let shares = Slider { key: "", unit: "", min: 0.0, max: 1.0, reset: FIRST_SHARE, tip };
    fade.share = slider(ui, "Its share", SliderValue { slider: shares, value: fade.share })
        .unwrap_or(fade.share);
}

fn keeping(ui: &mut Ui, panel: &mut PanelContext, pose: &mut HandPose) {
    let state = panel.state;
    ui.horizontal(|ui| {
        let unused = (1..)
            .map(|number| format!("Pose {number}"))
            .find(|name| state.body().is_none_or(|body| body.clip_named(name).is_none()));
        let draft = ui.make_persistent_id("pose name");
        let mut typed: String = ui.data(|data| data.get_temp(draft)).unwrap_or_default();
        let unused = unused.unwrap_or_default();
        ui.add(TextEdit::singleline(&mut typed).hint_text(&unused).desired_width(110.0))
            .accessible_name("Name of the pose");
        let name = if typed.trim().is_empty() { unused } else { typed.clone() };
        let reason = state.why_not_keep_pose(&name);
        let keep = ui.add_enabled(reason.is_none(), Button::new("Keep the pose"));
        let keep = keep.on_hover_text("Makes it one more pose to check and fit to.");
        if keep.on_disabled_hover_text(reason.unwrap_or_default()).clicked() {
            panel.send(Command::KeepPose(name));
            typed.clear();
        }
        ui.data_mut(|data| data.insert_temp(draft, typed));
        if ui
            .add_enabled(!pose.is_plain(), Button::new("Reset"))
            .accessible_name("Reset the pose")
            .clicked()
        {
            *pose = HandPose::default();
        }
    });
    if state.document().poses.is_empty() {
        return note(ui, "The pose starts from the frame on show, and is checked as you turn.");
    }
    section(ui, "Kept poses", |_| {});
    for name in state.document().poses.keys() {
        ui.horizontal(|ui| {
            if quiet_button(ui, "×", &format!("Forget {name}")).clicked() {
                panel.send(Command::ForgetPose(name.clone()));
            }
            if ui
                .add(
                    Button::selectable(state.playhead.clip.as_ref() == Some(name), name).truncate(),
                )
                .clicked()
            {
                panel.send(Command::ChooseClip(Some(name.clone())));
            }
        });
    }
}

/// Draws the rings round the chosen joint, and sends what a drag on them does.
pub(super) fn gizmo(ui: &Ui, panel: &mut PanelContext, lens: &Lens) {
    let state = panel.state;
    let Some((name, body)) = state.tools.joint.as_ref().zip(state.body()) else { return };
    let Some(bone) = body.skeleton().find(name) else { return };
    let gizmo = Gizmo {
        origin: state.pose.position(bone),
        axes: body.axes_of_bone(&state.pose, bone),
        mode: GizmoMode::Turn,
    };
    if let Some(Drag { axis: Some(axis), amount }) = gizmo.show(ui, lens) {
        let mut pose = state.tools.hand_pose.clone();
        let turn = turn_of_degrees(pose.turns.get(name).copied().unwrap_or_default());
        let degrees = degrees_of_turn(turn * Quat::from_axis_angle(Vec3::AXES[axis], amount));
        set_turn(&mut pose, name, degrees.map(|angle| rounded(angle, 1)));
        panel.send(Command::SetHandPose(pose));
    }
}
