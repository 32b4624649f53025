//! The numbers of a piece that a reviewer drags: the sliders of a recipe or of a
//! brought garment, and the move, turn and scale of an unrigged mesh.

use glam::Vec3;

use super::State;
use crate::assemble::PieceSettings;
use crate::kit::{BROUGHT_SLIDERS, Slider};
use crate::outfit::Carry;
use crate::review::{PieceId, Source, WornKind, WornPiece};

const fn move_slider(key: &'static str, tip: &'static str) -> Slider {
    Slider { key, unit: "mm", min: -200.0, max: 200.0, reset: 0.0, tip }
}

const fn turn_slider(key: &'static str, tip: &'static str) -> Slider {
    Slider { key, unit: "°", min: -180.0, max: 180.0, reset: 0.0, tip }
}

/// In the order of [`placing_values`].
const PLACING_SLIDERS: [Slider; 7] = [
    move_slider("move left", "Moves it toward the body's left, from where it was placed."),
    move_slider("move up", "Moves it up or down."),
    move_slider("move ahead", "Moves it forward or back."),
    turn_slider("tip", "Tips it forward or back, about its own middle."),
    turn_slider("turn", "Turns it about the upright; 180 if it is on backwards."),
    turn_slider("lean", "Leans it to one side."),
    Slider {
        key: "scale",
        unit: "×",
        min: 0.5,
        max: 2.0,
        reset: 1.0,
        tip: "Makes it larger or smaller than placing did.",
    },
];

/// One number of one piece, as it is now.
#[derive(Debug, Clone, Copy)]
pub(in crate::app) struct SliderValue {
    /// Its `reset` is the value that the piece's own files give.
    pub slider: Slider,
    pub value: f32,
}

impl SliderValue {
    pub fn is_moved(&self) -> bool {
        self.value != self.slider.reset
    }
}

fn placing_values(settings: &PieceSettings) -> [f32; 7] {
    let placement = settings.placement();
    let [left, up, ahead] = placement.move_mm.to_array();
    let [tip, turn, lean] = placement.turn_degrees.to_array();
    [left, up, ahead, tip, turn, lean, placement.scale]
}

impl State {
    /// The settings that a piece has before the document's: those beside it in its wardrobe.
    pub fn stored_settings(&self, piece: &PieceId) -> PieceSettings {
        match self.assets().source(piece) {
            Ok(Source::StoredMesh(mesh)) => mesh.settings.clone(),
            _ => PieceSettings::default(),
        }
    }

    /// The sliders that shape a piece's cloth.
    pub fn shape_sliders(&self, piece: &WornPiece) -> Vec<SliderValue> {
        let Some(body) = self.body() else { return Vec::new() };
        let settings = self.document().settings_of(&piece.id);
        let value_of = |slider: &Slider, stored: Option<f32>| {
            let reset = stored.unwrap_or(slider.reset);
            SliderValue {
                slider: Slider { reset, ..*slider },
                value: settings.slider(slider.key).unwrap_or(reset),
            }
        };
        if let Ok(Source::Recipe(recipe)) = self.assets().source(&piece.id) {
            let in_recipe =
                |slider: &Slider| value_of(slider, recipe.value(slider.key, Some(body.name())));
            return recipe.sliders().iter().map(in_recipe).collect();
        }
        let mesh = &piece.unfitted;
        let is_garment = piece.kind == WornKind::Brought
            && mesh.is_rigged()
            && mesh.wear.carry == Carry::Skinned
            && mesh.meshes().iter().any(|mesh| mesh.is_skinned);
        if !is_garment || body.humanoid().is_err() {
            return Vec::new();
        }
        let stored = self.stored_settings(&piece.id);
        BROUGHT_SLIDERS.iter().map(|slider| value_of(slider, stored.slider(slider.key))).collect()
    }

    /// The sliders that correct where a mesh was put.
    pub fn placing_sliders(&self, piece: &PieceId) -> Vec<SliderValue> {
        let stored = self.stored_settings(piece);
        let values = placing_values(&self.document().settings_of(piece).over(&stored));
        let sliders = PLACING_SLIDERS.into_iter().zip(placing_values(&stored)).zip(values);
        sliders
            .map(|((slider, reset), value)| SliderValue {
                slider: Slider { reset, ..slider },
                value,
            })
            .collect()
    }

    /// A slider that is put back where its piece's files have it leaves no setting behind.
    pub(super) fn slide(&mut self, piece: &PieceId, key: &'static str, value: f32) {
        let mut settings = self.document().settings_of(piece);
        if let Some(index) = PLACING_SLIDERS.iter().position(|slider| slider.key == key) {
            let stored = self.stored_settings(piece);
            let mut values = placing_values(&settings.over(&stored));
            values[index] = value;
            let stored = stored.placement();
            settings.move_mm =
                Some(Vec3::from_slice(&values[..3])).filter(|&offset| offset != stored.move_mm);
            settings.turn_degrees =
                Some(Vec3::from_slice(&values[3..6])).filter(|&turn| turn != stored.turn_degrees);
            settings.scale = Some(values[6]).filter(|&scale| scale != stored.scale);
        } else {
            let worn = self.shown().and_then(|shown| shown.evaluated.piece(piece));
            let sliders = worn.map(|worn| self.shape_sliders(worn)).unwrap_or_default();
            let Some(moved) = sliders.iter().find(|shown| shown.slider.key == key) else { return };
            settings.set_slider(key, Some(value).filter(|&value| value != moved.slider.reset));
        }
        self.edit_in_gesture(format!("set {key} of {}", piece.name()), |document| {
            document.change_settings(piece, |old| *old = settings);
        });
    }
}
