//! The numbers of a piece that a reviewer drags: a recipe's sliders, the same for a brought
//! garment, and the move, turn and scale of an unrigged mesh.

use glam::Vec3;

use super::State;
use super::library::Library;
use super::plan::{Key, Plan, Work};
use crate::kit::{Drape, Recipe, SLIDERS, Slider};
use crate::outfit::{Carry, Model, Wear};
use crate::{Error, Result, fit};

/// Each placing dial's key, unit, range, value at rest and tip.
const PLACING: [(&str, &str, f32, f32, f32, &str); 7] = [
    (
        "move left",
        "mm",
        -200.0,
        200.0,
        0.0,
        "Moves it toward the body's left, from where it was placed.",
    ),
    ("move up", "mm", -200.0, 200.0, 0.0, "Moves it up or down."),
    ("move ahead", "mm", -200.0, 200.0, 0.0, "Moves it forward or back."),
    ("tip", "°", -180.0, 180.0, 0.0, "Tips it forward or back, about its own middle."),
    ("turn", "°", -180.0, 180.0, 0.0, "Turns it about the upright; 180 if it is on backwards."),
    ("lean", "°", -180.0, 180.0, 0.0, "Leans it to one side."),
    ("scale", "×", 0.5, 2.0, 1.0, "Makes it larger or smaller than placing did."),
];

/// One number of one piece, as it is now.
#[derive(Debug, Clone, Copy)]
pub(in crate::app) struct Dial {
    /// Its `reset` is the saved value.
    pub slider: Slider,
    pub value: f32,
}

/// Whether a mesh comes with nothing that says where it is worn.
pub(super) fn is_placeable(key: &Key, model: &Model) -> bool {
    let has_bones = model.skeleton.bones().iter().any(|bone| bone.is_joint);
    matches!(key, Key::File(_)) && !has_bones && model.wear == Wear::default()
}

impl Plan {
    /// The recipes of some grown pieces, with their moved dials set for the body of this name.
    pub(super) fn recipes(
        &self,
        keys: &[Key],
        library: &Library,
        body: &str,
    ) -> Result<Vec<Recipe>> {
        let with_dials = |key: &Key| {
            let saved = library
                .recipe(key)
                .ok_or_else(|| Error::input(format!("there is no recipe {}", key.name())))?;
            let mut recipe = Recipe::clone(&saved.recipe);
            for (dial, &value) in self.work.get(key).iter().flat_map(|work| &work.values) {
                if recipe.value(dial, Some(body)) != Some(value) {
                    recipe.set(dial, value, Some(body))?;
                }
            }
            Ok(recipe)
        };
        keys.iter().map(with_dials).collect()
    }
}

impl Work {
    /// The corrections to where a mesh was placed.
    pub(super) fn placement(&self) -> fit::Placement {
        let [left, up, forward, tip, turn, lean, scale] =
            PLACING.map(|dial| self.values.get(dial.0).copied().unwrap_or(dial.4));
        fit::Placement {
            move_mm: Vec3::new(left, up, forward),
            turn_degrees: Vec3::new(tip, turn, lean),
            scale,
            rigid: self.placing.is_rigid,
            mirror: self.placing.is_mirrored,
            ..Default::default()
        }
    }

    /// How a brought garment is draped, if it is at all.
    pub(super) fn drape(&self) -> Option<Drape> {
        let mut drape = Drape::default();
        for (key, &value) in &self.values {
            drape.slider(key).into_iter().for_each(|field| *field = value);
        }
        (drape != Drape::default()).then_some(drape)
    }
}

impl State {
    fn dial(&self, key: &Key, slider: Slider) -> Dial {
        let moved = self.plan.work.get(key).and_then(|work| work.values.get(slider.key));
        Dial { slider, value: moved.copied().unwrap_or(slider.reset) }
    }

    /// The dials that shape a piece's cloth.
    pub fn shape_dials(&self, key: &Key) -> Vec<Dial> {
        let Some(body) = self.body() else { return Vec::new() };
        if let Some(saved) = self.library.recipe(key) {
            let as_saved = |slider: &Slider| Slider {
                reset: saved.recipe.value(slider.key, Some(body.name())).unwrap_or(slider.reset),
                ..*slider
            };
            return saved
                .recipe
                .sliders()
                .iter()
                .map(|slider| self.dial(key, as_saved(slider)))
                .collect();
        }
        let made = self.plan.work.get(key).and_then(|work| work.made.as_ref());
        let is_garment = made.is_some_and(|made| {
            made.piece.wear.carry == Carry::Skinned
                && made.piece.meshes().iter().any(|mesh| mesh.is_skinned)
        });
        let drapes = |slider: &Slider| {
            is_garment && body.humanoid().is_ok() && Drape::default().slider(slider.key).is_some()
        };
        SLIDERS.into_iter().filter(drapes).map(|slider| self.dial(key, slider)).collect()
    }

    /// The dials that place a piece; none unless it is unrigged.
    pub fn placing_dials(&self, key: &Key) -> Vec<Dial> {
        let is_unrigged =
            self.library.model(key).is_some_and(|(model, _)| is_placeable(key, model));
        let dial = |(name, unit, min, max, reset, tip)| {
            self.dial(key, Slider { key: name, unit, min, max, reset, tip })
        };
        PLACING.into_iter().filter(|_| is_unrigged).map(dial).collect()
    }

    pub(super) fn slide(&mut self, key: Key, dial: &'static str, value: f32) {
        let gesture = Some((key.clone(), dial));
        if self.gesture != gesture {
            self.edit(format!("set {dial} of {}", key.name()), |_, _| {});
            self.gesture = gesture;
        }
        self.demo_piece.take_if(|piece| *piece == key);
        let work = self.plan.work_on(&key);
        work.values.insert(dial, value);
        work.holds_fit = false;
        self.revision += 1;
    }

    /// Whether a grown piece's dials differ from its saved recipe.
    pub fn has_moved_dials(&self, key: &Key) -> bool {
        self.shape_dials(key).iter().any(|dial| dial.value != dial.slider.reset)
    }
}
