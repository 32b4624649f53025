//! What the reviewer has in hand: the tool, and how it is set. None of it is undone or saved with the review.

use std::ops::RangeInclusive;

use crate::fit::Brush;
use crate::outfit::HandPose;

/// A brush's radius, in millimetres on a 1.8 m body: from a seam's width to a whole sleeve's.
pub(super) const BRUSH_RADII: RangeInclusive<f32> = 10.0..=300.0;
/// A key makes the brush this many times larger or smaller.
const RADIUS_STEP: f32 = 1.25;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tool {
    /// The sliders and the fit.
    #[default]
    Shape,
    Brush,
    Place,
    Pose,
}

impl Tool {
    pub const ALL: [Self; 4] = [Self::Shape, Self::Brush, Self::Place, Self::Pose];
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct BrushOptions {
    pub brush: Brush,
    /// In millimetres on a 1.8 m body.
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
    pub mirror: bool,
}

impl Default for BrushOptions {
    fn default() -> Self {
        Self { brush: Brush::Push, radius: 70.0, strength: 0.5, mirror: true }
    }
}

impl BrushOptions {
    /// Makes the brush larger by some steps, or below 0 smaller.
    pub fn resize(&mut self, steps: i32) {
        let radius = self.radius * RADIUS_STEP.powi(steps);
        self.radius = radius.round().clamp(*BRUSH_RADII.start(), *BRUSH_RADII.end());
    }

    /// The brush that is used, which `is_reversed` while Ctrl is held.
    pub fn brush_in_use(&self, is_reversed: bool) -> Brush {
        match self.brush {
            brush if !is_reversed => brush,
            Brush::Push => Brush::Pull,
            Brush::Pull => Brush::Push,
            Brush::Pin => Brush::Unpin,
            Brush::Unpin => Brush::Pin,
            Brush::HideSkin => Brush::KeepSkin,
            Brush::KeepSkin => Brush::HideSkin,
            brush => brush,
        }
    }
}

/// What a drag on the gizmo does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum GizmoMode {
    #[default]
    Move,
    Turn,
    Scale,
}

#[derive(Default)]
pub(super) struct Tools {
    pub tool: Tool,
    pub brush: BrushOptions,
    pub gizmo_mode: GizmoMode,
    /// The name of the bone that the Pose tool turns.
    pub joint: Option<String>,
    /// The fade and the turns that lie over the frame on show. Its own clip and frame are not used.
    pub hand_pose: HandPose,
    /// The name of a pose that was just kept, which is shown once the body has it.
    pub awaited_pose: Option<String>,
}

impl Tools {
    /// Goes back to the frame as its clip has it.
    pub fn drop_pose(&mut self) {
        self.hand_pose = HandPose::default();
        self.awaited_pose = None;
    }
}
