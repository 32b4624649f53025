//! The Brush tool: its controls, and what the pointer does with it in the viewport.

use egui::{Button, PointerButton, Pos2, Response, Ui, vec2};

use super::context::PanelContext;
use super::lens::Lens;
use super::widgets::{note, slider};
use crate::app::command::Command;
use crate::app::state::SliderValue;
use crate::app::tools::{BRUSH_RADII, BrushOptions};
use crate::findings::counted;
use crate::fit::Brush;
use crate::kit::Slider;
use crate::outfit::MM;
use crate::review::{WornKind, WornPiece};

/// A quick drag is touched this many points apart, so that it leaves no gap.
const TOUCH_EVERY: f32 = 4.0;

/// Each brush with its label and what it does, three to a row.
const BRUSHES: [(Brush, &str, &str); 9] = [
    (Brush::Push, "Push out", "Lifts the cloth off the body. Ctrl pulls it in."),
    (Brush::Pull, "Pull in", "Brings the cloth nearer the body. Ctrl pushes it out."),
    (Brush::Smooth, "Smooth", "Evens out lumps and creases in the cloth's shape."),
    (Brush::SkinWeights, "Skin's weights", "Makes the cloth move as the skin under it does."),
    (
        Brush::HideSkin,
        "Hide skin",
        "Adds skin to the piece's mask, so that the game does not draw it. Ctrl keeps it.",
    ),
    (Brush::Pin, "Pin", "Keeps the fit from changing this shape and these weights. Ctrl unpins."),
    (
        Brush::SmoothWeights,
        "Even weights",
        "Smooths the weights, for cloth that tears or spikes in a pose.",
    ),
    (Brush::KeepSkin, "Keep skin", "Takes skin out of the piece's mask. Ctrl hides it."),
    (Brush::Unpin, "Unpin", "Lets the fit change the cloth again. Ctrl pins."),
];

pub(super) fn show(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let state = panel.state;
    if !piece.takes(Brush::Push) {
        let what = if piece.kind == WornKind::Hair {
            "Hair is built to the scalp"
        } else {
            "A held piece covers nothing"
        };
        return note(ui, format!("{what}, so it is not brushed."));
    }
    let mut options = state.tools.brush;
    ui.spacing_mut().item_spacing.y = 3.0;
    for row in BRUSHES.chunks(3) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().button_padding.x = 4.0;
            let width = (ui.available_width() / 3.0 - 2.0).floor();
            for &(brush, label, tip) in row {
                let button =
                    Button::new(label).selected(options.brush == brush).min_size(vec2(width, 0.0));
                let button = ui.add_enabled(piece.takes(brush), button).on_hover_text(tip);
                if button
                    .on_disabled_hover_text("This brush can do nothing to this piece.")
                    .clicked()
                {
                    options.brush = brush;
                }
            }
        });
    }
    ui.add_space(3.0);
    let usual = BrushOptions::default();
    let (min, max) = BRUSH_RADII.into_inner();
    let radii = Slider {
        key: "",
        unit: "mm",
        min,
        max,
        reset: usual.radius,
        tip: "The keys [ and ] change it too.",
    };
    options.radius = slider(ui, "Radius", SliderValue { slider: radii, value: options.radius })
        .unwrap_or(options.radius);
    if !options.brush.is_for_skin() {
        let tip = "How much one stroke does at its middle. Another stroke does as much again.";
        let strengths =
            Slider { key: "", unit: "", min: 0.05, max: 1.0, reset: usual.strength, tip };
        let shown = SliderValue { slider: strengths, value: options.strength };
        options.strength = slider(ui, "Strength", shown).unwrap_or(options.strength);
    }
    ui.checkbox(&mut options.mirror, "Both sides")
        .on_hover_text("Repeats each stroke on the body's other side.");
    if options != state.tools.brush {
        panel.send(Command::SetBrush(options));
    }
    strokes(ui, panel, piece);
    let tip =
        BRUSHES.iter().find(|(brush, ..)| *brush == options.brush).map_or("", |&(.., tip)| tip);
    note(ui, format!("{tip} Drag on the piece in any pose; drag beside it to orbit."));
}

/// Counts the piece's strokes, and offers to clear them.
fn strokes(ui: &mut Ui, panel: &mut PanelContext, piece: &WornPiece) {
    let own =
        panel.state.document().settings.get(&piece.id).map_or(0, |settings| settings.strokes.len());
    let saved = panel.state.stored_settings(&piece.id).strokes.len();
    ui.horizontal(|ui| {
        if own > 0 && ui.button(format!("Clear {}", counted(own, "stroke"))).clicked() {
            panel.send(Command::ClearStrokes(piece.id.clone()));
        }
        let tip = "Takes them out of the wardrobe's file, which Undo does not bring back.";
        if saved > 0
            && ui
                .button(format!("Remove {}", counted(saved, "saved stroke")))
                .on_hover_text(tip)
                .clicked()
        {
            panel.send(Command::ClearSavedStrokes(piece.id.clone()));
        }
    });
}

/// What a press in the viewport has turned out to be.
#[derive(Clone, Copy)]
enum Press {
    /// It began on the piece, and has got this far.
    Stroke(Pos2),
    /// It began beside the piece, and so works the camera.
    Elsewhere,
}

/// Draws the brush's ring and sends its dabs. Returns whether the pointer is making a stroke.
pub(super) fn follow_pointer(
    ui: &Ui,
    panel: &mut PanelContext,
    response: &Response,
    lens: &Lens,
) -> bool {
    let state = panel.state;
    let modifiers = ui.input(|input| input.modifiers);
    let options = state.tools.brush;
    let touch = |at: Pos2| state.easel()?.touch(lens.ray_through(at), options.brush);
    if let Some((under, body)) = response.hover_pos().and_then(touch).zip(state.body()) {
        let radius = options.radius
            * MM
            * body.scale()
            * lens.points_per_metre(under.position).unwrap_or(0.0);
        lens.ring(&ui.painter_at(lens.rect), under.position, radius);
    }

    let memory = response.id.with("press");
    let earlier: Option<Press> = ui.data(|data| data.get_temp(memory));
    ui.data_mut(|data| data.remove::<Press>(memory));
    let is_held =
        response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down());
    let has_ended = response.clicked() || response.drag_stopped_by(PointerButton::Primary);
    let Some(pointer) = response.interact_pointer_pos().filter(|_| is_held || has_ended) else {
        return false;
    };
    let start = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
    let from = match earlier {
        Some(Press::Stroke(last)) => Some(last),
        Some(Press::Elsewhere) => None,
        None => touch(start).filter(|_| !modifiers.shift).map(|_| start),
    };
    if is_held {
        ui.data_mut(|data| {
            data.insert_temp(memory, from.map_or(Press::Elsewhere, |_| Press::Stroke(pointer)))
        });
    }
    let Some(from) = from else { return false };
    let steps = (from.distance(pointer) / TOUCH_EVERY).ceil();
    // A stroke's first frame touches where it began, and a later one only where it has moved to.
    for step in usize::from(earlier.is_some())..=steps as usize {
        let at = from.lerp(pointer, step as f32 / steps.max(1.0));
        panel.send(Command::Dab { ray: lens.ray_through(at), is_reversed: modifiers.command });
    }
    true
}
