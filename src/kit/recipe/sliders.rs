//! The numbers of a recipe that a reviewer drags.

use super::spec::RecipeSpec;
use crate::outfit::{Carry, Stuff};

/// One of a recipe's sliders.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Slider {
    /// The slider's key in a recipe.
    pub key: &'static str,
    /// The unit that is written after the number. Empty for a share from 0 to 1.
    pub unit: &'static str,
    /// The least value that a recipe may have.
    pub min: f32,
    /// The greatest value that a recipe may have.
    pub max: f32,
    /// The value in a recipe that does not set the key.
    pub reset: f32,
    /// What the slider does, in one line.
    pub tip: &'static str,
}

/// Every slider, in the order they are shown.
pub const SLIDERS: [Slider; 8] = [
    Slider {
        key: "ease",
        unit: "mm",
        min: -10.0,
        max: 40.0,
        reset: 6.0,
        tip: "How far the piece stands off what is under it.",
    },
    Slider {
        key: "taut",
        unit: "",
        min: 0.0,
        max: 1.0,
        reset: 0.0,
        tip: "Pulls each column straight between its rings, as from the chest to the hem.",
    },
    Slider {
        key: "taut_within",
        unit: "°",
        min: 0.0,
        max: 180.0,
        reset: 40.0,
        tip: "Taut acts on columns this far round from the front, and fades over the next 30°.",
    },
    Slider {
        key: "span",
        unit: "",
        min: 0.0,
        max: 1.0,
        reset: 0.0,
        tip: "Makes each ring its convex outline, bridging hollows such as the breastbone.",
    },
    Slider {
        key: "span_across",
        unit: "°",
        min: 0.0,
        max: 180.0,
        reset: 0.0,
        tip: "Span treats a ring open by less than this, such as a coat's front, as closed.",
    },
    Slider {
        key: "wedge",
        unit: "",
        min: 0.0,
        max: 1.0,
        reset: 0.5,
        tip: "How far past each end of a stretch to look for points to clear, outside a bend.",
    },
    Slider {
        key: "looseness",
        unit: "",
        min: 0.0,
        max: 1.0,
        reset: 0.0,
        tip: "How far the cloth billows on the side that a joint opens: 30 mm at 1.",
    },
    Slider {
        key: "roll",
        unit: "",
        min: 0.0,
        max: 1.0,
        reset: 0.0,
        tip: "Pushes sleeves or trouser legs up into folds: above the elbow or the knee at 1.",
    },
];

/// The same sliders as a brought garment has them. It has its own ease and room already, so theirs is added.
pub(crate) const BROUGHT_SLIDERS: [Slider; 8] = {
    let [ease, taut, taut_within, span, span_across, wedge, looseness, roll] = SLIDERS;
    let ease = Slider { reset: 0.0, tip: "Lets the garment out, or below 0 takes it in.", ..ease };
    let tip = "Adds room outside each bend: at the shoulders, elbows, seat and knees.";
    let wedge = Slider { reset: 0.0, tip, ..wedge };
    [ease, taut, taut_within, span, span_across, wedge, looseness, roll]
};

impl RecipeSpec {
    /// The sliders that apply to this piece. Plate has no looseness, and only what has sleeves or
    /// legs can be rolled.
    pub fn sliders(&self) -> &'static [Slider] {
        let [for_plate @ .., _, _] = &SLIDERS;
        let [for_cloth @ .., _] = &SLIDERS;
        if self.stuff != Stuff::Cloth || self.carry != Carry::Skinned {
            for_plate
        } else if self.parts.iter().all(|part| part.joins.is_none()) {
            for_cloth
        } else {
            &SLIDERS
        }
    }

    /// How far the piece stands off what is under it, in millimetres.
    pub fn ease(&self) -> f32 {
        let [ease, ..] = self.slider_values();
        ease
    }

    /// The value of each of the [`SLIDERS`].
    pub fn slider_values(&self) -> [f32; 8] {
        let set = [
            self.ease,
            self.taut,
            self.taut_within,
            self.span,
            self.span_across,
            self.wedge,
            self.looseness,
            self.roll,
        ];
        std::array::from_fn(|index| set[index].unwrap_or(SLIDERS[index].reset))
    }
}

/// How cloth is pulled over the hollows of a body: the sliders that work on any garment.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Drape {
    /// From 0 to 1: how far each column is pushed out to the straight lines between its rings.
    pub taut: f32,
    /// `taut` acts on columns within this many degrees of the front, and fades over the next 30.
    pub taut_within: f32,
    /// From 0 to 1: how far each ring is pushed out to its convex outline.
    pub span: f32,
    /// `span` treats a ring that is open by fewer degrees than this as closed.
    pub span_across: f32,
    /// From 0 to 1: how far the cloth billows. At 0 a piece keeps its own looseness.
    pub looseness: f32,
    /// From 0 to 1: how far sleeves or trouser legs are pushed up into folds.
    pub roll: f32,
}

impl Default for Drape {
    fn default() -> Self {
        let [_, taut, taut_within, span, span_across, _, looseness, roll] =
            SLIDERS.map(|slider| slider.reset);
        Self { taut, taut_within, span, span_across, looseness, roll }
    }
}

impl Drape {
    /// The field that a slider's key names, if it is one of these.
    pub(crate) fn slider(&mut self, key: &str) -> Option<&mut f32> {
        match key {
            "taut" => Some(&mut self.taut),
            "taut_within" => Some(&mut self.taut_within),
            "span" => Some(&mut self.span),
            "span_across" => Some(&mut self.span_across),
            "looseness" => Some(&mut self.looseness),
            "roll" => Some(&mut self.roll),
            _ => None,
        }
    }
}
