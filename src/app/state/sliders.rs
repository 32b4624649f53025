//! The numbers of a piece that a reviewer drags: the sliders of a recipe or of a
//! brought garment, and the move, turn and scale of an unrigged mesh.

use glam::Vec3;

use super::State;
use crate::assemble::PieceSettings;
use crate::fit::Placement;
use crate::kit::{BROUGHT_SLIDERS, Slider};
use crate::outfit::Carry;
use crate::review::{BodyId, PieceId, Source, WornKind, WornPiece};

/// The slots whose pieces have no trunk, sleeve or leg to bridge, billow or give room to bend.
const SMALL_SLOTS: [&str; 5] = ["head", "hair", "beard", "hands", "feet"];

const fn move_slider(key: &'static str, tip: &'static str) -> Slider {
    Slider { key, unit: "mm", min: -200.0, max: 200.0, reset: 0.0, tip }
}

const fn turn_slider(key: &'static str, tip: &'static str) -> Slider {
    Slider { key, unit: "°", min: -180.0, max: 180.0, reset: 0.0, tip }
}

const fn scale_slider(key: &'static str, tip: &'static str) -> Slider {
    Slider { key, unit: "×", min: 0.5, max: 2.0, reset: 1.0, tip }
}

/// In the order of [`placing_values`].
const PLACING_SLIDERS: [Slider; 10] = [
    move_slider("move left", "Moves it toward the body's left, from where it was placed."),
    move_slider("move up", "Moves it up or down."),
    move_slider("move ahead", "Moves it forward or back."),
    turn_slider("tip", "Tips it forward or back, about its own middle."),
    turn_slider("turn", "Turns it about the upright; 180 if it is on backwards."),
    turn_slider("lean", "Leans it to one side."),
    scale_slider("scale", "Makes it larger or smaller than placing did."),
    scale_slider("width", "Stretches it from side to side."),
    scale_slider("height", "Stretches it up and down."),
    scale_slider("depth", "Stretches it from back to front."),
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

fn placing_values(placement: &Placement) -> [f32; 10] {
    let [left, up, ahead] = placement.move_mm.to_array();
    let [tip, turn, lean] = placement.turn_degrees.to_array();
    let [width, height, depth] = placement.stretch.to_array();
    [left, up, ahead, tip, turn, lean, placement.scale, width, height, depth]
}

impl State {
    /// The settings that a piece has before the document's: those beside it in its wardrobe.
    pub fn stored_settings(&self, piece: &PieceId) -> PieceSettings {
        match self.assets().source(piece) {
            Ok(Source::StoredMesh(mesh)) => {
                let body = self.document().body.as_ref().map(BodyId::name).unwrap_or_default();
                mesh.on_body(&body).settings.clone()
            }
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

    /// Those of a piece's shape sliders that would do anything now, or that are set.
    pub fn offered_sliders(&self, piece: &WornPiece) -> Vec<SliderValue> {
        let all = self.shape_sliders(piece);
        let is_on =
            |key: &str| all.iter().any(|shown| shown.slider.key == key && shown.value > 0.0);
        let is_brought = piece.kind == WornKind::Brought;
        let places = self.places_of(&piece.id);
        let is_small = !places.is_empty()
            && places.iter().all(|place| SMALL_SLOTS.contains(&place.slot.as_str()));
        let applies = |key: &str| match key {
            "ease" => true,
            "taut_within" => is_on("taut"),
            "span_across" => is_on("span"),
            _ if is_on(key) || !is_brought => true,
            "roll" => self.shown().is_some_and(|shown| shown.rollable.contains(&piece.id)),
            _ => !is_small,
        };
        all.iter().filter(|shown| shown.is_moved() || applies(shown.slider.key)).copied().collect()
    }

    /// The corrections to where a mesh was put, as the document has them now.
    pub fn placement_of(&self, piece: &PieceId) -> Placement {
        self.document().settings_of(piece).over(&self.stored_settings(piece)).placement()
    }

    /// The sliders that correct where a mesh was put.
    pub fn placing_sliders(&self, piece: &PieceId) -> Vec<SliderValue> {
        let stored = placing_values(&self.stored_settings(piece).placement());
        let sliders =
            PLACING_SLIDERS.into_iter().zip(stored).zip(placing_values(&self.placement_of(piece)));
        sliders
            .map(|((slider, reset), value)| SliderValue {
                slider: Slider { reset, ..slider },
                value,
            })
            .collect()
    }

    /// A correction that is put back where the piece's files have it leaves no setting behind.
    pub(super) fn place(&mut self, piece: &PieceId, placement: &Placement) {
        let stored = self.stored_settings(piece).placement();
        self.edit_in_gesture(format!("place {}", piece.name()), |document| {
            document.change_settings(piece, |settings| {
                settings.move_mm =
                    Some(placement.move_mm).filter(|&offset| offset != stored.move_mm);
                settings.turn_degrees =
                    Some(placement.turn_degrees).filter(|&turn| turn != stored.turn_degrees);
                settings.scale = Some(placement.scale).filter(|&scale| scale != stored.scale);
                settings.stretch =
                    Some(placement.stretch).filter(|&stretch| stretch != stored.stretch);
            });
        });
    }

    /// A slider that is put back where its piece's files have it leaves no setting behind.
    pub(super) fn slide(&mut self, piece: &PieceId, key: &'static str, value: f32) {
        if let Some(index) = PLACING_SLIDERS.iter().position(|slider| slider.key == key) {
            let now = self.placement_of(piece);
            let mut values = placing_values(&now);
            values[index] = value;
            let [left, up, ahead, tip, turn, lean, scale, width, height, depth] = values;
            let move_mm = Vec3::new(left, up, ahead);
            let turn_degrees = Vec3::new(tip, turn, lean);
            let stretch = Vec3::new(width, height, depth);
            return self.place(piece, &Placement { move_mm, turn_degrees, scale, stretch, ..now });
        }
        let worn = self.shown().and_then(|shown| shown.evaluated.piece(piece));
        let sliders = worn.map(|worn| self.shape_sliders(worn)).unwrap_or_default();
        let Some(moved) = sliders.iter().find(|shown| shown.slider.key == key) else { return };
        let value = Some(value).filter(|&value| value != moved.slider.reset);
        self.edit_in_gesture(format!("set {key} of {}", piece.name()), |document| {
            document.change_settings(piece, |settings| settings.set_slider(key, value));
        });
    }
}
