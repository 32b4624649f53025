//! Everything that a user can set on one piece.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::Vec3;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::fit::{self, Placement, Stages, Stroke};
use crate::formats::Unit;
use crate::kit::{Recipe, SLIDERS};
use crate::outfit::{Carry, Judge, Looseness, Place, Slot, Stuff};
use crate::{Result, check};

/// A piece's settings, as the TOML file beside a wardrobe's mesh and a saved review both spell
/// them. Whatever is unset is left as the piece's file or recipe has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PieceSettings {
    /// The reader has already checked the file's format version.
    #[serde(skip_serializing)]
    pub version: IgnoredAny,

    /// The unit of the mesh's file, if it is not the metre.
    pub unit: Option<Unit>,
    /// The word in a material's name that marks the piece's own skin.
    pub skin: Option<String>,
    /// The file of the body that the mesh was made for, which it is carried over from.
    pub from: Option<PathBuf>,
    /// The mesh is thinned to at most this many triangles before it is placed.
    pub triangles: Option<usize>,
    pub stuff: Option<Stuff>,

    /// Whether an unrigged mesh is put on the body, and any mesh is corrected. Unset, it is.
    pub place: Option<bool>,
    /// The slot that the mesh is placed in, when the guess is wrong.
    pub slot: Option<String>,
    /// The places that it fills, in place of its slot's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    /// The layer of every place that it fills.
    pub layer: Option<u8>,
    /// The width, height and depth of the slot that a rigid piece was modelled round.
    pub drawn_at: Option<[f32; 3]>,
    /// A correction in millimetres, toward the body's left, up and forward.
    #[serde(rename = "move")]
    pub move_mm: Option<Vec3>,
    /// A correction in degrees, round the same three axes.
    #[serde(rename = "turn")]
    pub turn_degrees: Option<Vec3>,
    pub scale: Option<f32>,
    /// Factors for its width, height and depth.
    pub stretch: Option<Vec3>,
    pub carry: Option<Carry>,
    /// Whether its mirror image is added, as for a lone boot. Unset, it is for a paired piece.
    pub mirror: Option<bool>,

    pub judge: Option<Judge>,
    /// Whether it is see-through, and so hides nothing.
    pub sheer: Option<bool>,
    /// Patterns of bones whose skin it never hides and is never failed for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exempt_bones: Vec<String>,
    /// Patterns of the body's meshes or materials that are not drawn while it is worn.
    pub replaces: Option<Vec<String>>,
    /// Whether Muslin's wrinkles are drawn on it. Unset, they are not on a brought mesh.
    pub wrinkles: Option<bool>,
    /// Its normal maps for compression, clockwise twist and counter-clockwise twist.
    pub wrinkle_maps: Option<[PathBuf; 3]>,

    /// Whether cloth that floats is drawn in to the skin.
    pub take_in: Option<bool>,
    // The eight sliders, which `kit::SLIDERS` describes.
    pub ease: Option<f32>,
    pub taut: Option<f32>,
    pub taut_within: Option<f32>,
    pub span: Option<f32>,
    pub span_across: Option<f32>,
    pub wedge: Option<f32>,
    pub looseness: Option<Looseness>,
    pub roll: Option<f32>,

    // Whether each stage of the fit runs. Unset, it does.
    pub enclose: Option<bool>,
    pub weigh: Option<bool>,
    pub solve: Option<bool>,
    pub mask: Option<bool>,
    /// Whether the fit only makes its mask, to be judged with masks on. It is still placed first.
    pub mask_only: Option<bool>,
    /// Whether the fit cures only what the masks leave showing, to be judged with masks on.
    pub fit_masked: Option<bool>,
    /// The furthest that the solve moves a point, in millimetres on a 1.8 m body.
    pub cap: Option<f32>,
    /// The solve may split coarse faces, up to this many triangles in the piece.
    pub split: Option<usize>,
    /// The fit leaves every level of detail but this one as it is. Only a command sets it.
    #[serde(skip_deserializing)]
    pub lod: Option<u8>,

    /// What was brushed on it, in order.
    #[serde(rename = "stroke", skip_serializing_if = "Vec::is_empty")]
    pub strokes: Vec<Stroke>,
    /// In a wardrobe, the settings that differ for a body, by its name.
    #[serde(rename = "body", skip_serializing)]
    pub by_body: BTreeMap<String, PieceSettings>,
}

impl PieceSettings {
    /// These settings, with whatever they leave unset taken from `base`.
    pub fn over(&self, base: &Self) -> Self {
        let own = self.clone();
        let base = base.clone();
        Self {
            version: IgnoredAny,
            unit: own.unit.or(base.unit),
            skin: own.skin.or(base.skin),
            from: own.from.or(base.from),
            triangles: own.triangles.or(base.triangles),
            stuff: own.stuff.or(base.stuff),
            place: own.place.or(base.place),
            slot: own.slot.or(base.slot),
            places: if own.places.is_empty() { base.places } else { own.places },
            layer: own.layer.or(base.layer),
            drawn_at: own.drawn_at.or(base.drawn_at),
            move_mm: own.move_mm.or(base.move_mm),
            turn_degrees: own.turn_degrees.or(base.turn_degrees),
            scale: own.scale.or(base.scale),
            stretch: own.stretch.or(base.stretch),
            carry: own.carry.or(base.carry),
            mirror: own.mirror.or(base.mirror),
            judge: own.judge.or(base.judge),
            sheer: own.sheer.or(base.sheer),
            exempt_bones: [base.exempt_bones, own.exempt_bones].concat(),
            replaces: own.replaces.or(base.replaces),
            wrinkles: own.wrinkles.or(base.wrinkles),
            wrinkle_maps: own.wrinkle_maps.or(base.wrinkle_maps),
            take_in: own.take_in.or(base.take_in),
            ease: own.ease.or(base.ease),
            taut: own.taut.or(base.taut),
            taut_within: own.taut_within.or(base.taut_within),
            span: own.span.or(base.span),
            span_across: own.span_across.or(base.span_across),
            wedge: own.wedge.or(base.wedge),
            looseness: own.looseness.or(base.looseness),
            roll: own.roll.or(base.roll),
            enclose: own.enclose.or(base.enclose),
            weigh: own.weigh.or(base.weigh),
            solve: own.solve.or(base.solve),
            mask: own.mask.or(base.mask),
            mask_only: own.mask_only.or(base.mask_only),
            fit_masked: own.fit_masked.or(base.fit_masked),
            cap: own.cap.or(base.cap),
            split: own.split.or(base.split),
            lod: own.lod.or(base.lod),
            strokes: [base.strokes, own.strokes].concat(),
            by_body: base.by_body.into_iter().chain(own.by_body).collect(),
        }
    }

    /// These settings less the strokes that lie over a fit, and so play no part in making it.
    pub fn under_strokes(&self) -> Self {
        let pins = self.strokes.iter().filter(|stroke| stroke.brush.is_for_the_fit());
        Self { strokes: pins.cloned().collect(), ..self.clone() }
    }

    pub fn without_strokes(&self) -> Self {
        Self { strokes: Vec::new(), ..self.clone() }
    }

    /// Only the settings that [`locate_mesh`](super::locate_mesh) reads.
    pub fn for_locating(&self) -> Self {
        Self {
            unit: self.unit,
            skin: self.skin.clone(),
            from: self.from.clone(),
            triangles: self.triangles,
            stuff: self.stuff,
            place: self.place,
            slot: self.slot.clone(),
            places: self.places.clone(),
            drawn_at: self.drawn_at,
            ..Self::default()
        }
    }

    /// These settings, with those that only the fit reads taken from `other`.
    pub fn with_fit_settings_of(&self, other: &Self) -> Self {
        let Self { enclose, weigh, solve, mask, mask_only, fit_masked, cap, split, lod, .. } =
            *other;
        Self { enclose, weigh, solve, mask, mask_only, fit_masked, cap, split, lod, ..self.clone() }
    }

    /// These settings less the sliders and strokes that only move a garment's cloth, which its fit can follow.
    pub fn unshaped(&self) -> Self {
        Self {
            ease: None,
            taut: None,
            taut_within: None,
            span: None,
            span_across: None,
            wedge: None,
            ..self.under_strokes()
        }
    }

    /// These settings less the paths in them, for a hash that has those files' contents instead.
    pub fn without_paths(&self) -> Self {
        Self { from: None, wrinkle_maps: None, ..self.clone() }
    }

    /// The other files that the settings name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.from.iter().chain(self.wrinkle_maps.iter().flatten())
    }

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.from.iter_mut().chain(self.wrinkle_maps.iter_mut().flatten())
    }

    /// The value set for one of `kit::SLIDERS`. Painted looseness is no number, so it gives none.
    pub fn slider(&self, key: &str) -> Option<f32> {
        match (key, self.looseness) {
            ("ease", _) => self.ease,
            ("taut", _) => self.taut,
            ("taut_within", _) => self.taut_within,
            ("span", _) => self.span,
            ("span_across", _) => self.span_across,
            ("wedge", _) => self.wedge,
            ("looseness", Some(Looseness::Even(share))) => Some(share),
            ("roll", _) => self.roll,
            _ => None,
        }
    }

    /// Sets or unsets one of `kit::SLIDERS`.
    pub fn set_slider(&mut self, key: &str, value: Option<f32>) {
        match key {
            "ease" => self.ease = value,
            "taut" => self.taut = value,
            "taut_within" => self.taut_within = value,
            "span" => self.span = value,
            "span_across" => self.span_across = value,
            "wedge" => self.wedge = value,
            "looseness" => self.looseness = value.map(Looseness::Even),
            "roll" => self.roll = value,
            _ => unreachable!("{key} is not among the sliders"),
        }
    }

    /// A recipe with the sliders set for the body of this name.
    pub fn apply_to_recipe(&self, recipe: &Recipe, body: &str) -> Result<Recipe> {
        let mut recipe = recipe.clone();
        for slider in &SLIDERS {
            // A value that the recipe already gives is not written, which would change its hash.
            if let Some(value) = self.slider(slider.key)
                && recipe.value(slider.key, Some(body)) != Some(value)
            {
                recipe.set(slider.key, value, Some(body))?;
            }
        }
        Ok(recipe)
    }

    /// The corrections to where a mesh was put.
    pub fn placement(&self) -> Placement {
        let is_paired_slot =
            self.slot.as_deref().and_then(Slot::named).is_some_and(|slot| slot.paired);
        let is_paired = match self.carry {
            Some(carry) => carry == Carry::Paired,
            None => self.drawn_at.is_some() && is_paired_slot,
        };
        Placement {
            slot: self.slot.clone(),
            move_mm: self.move_mm.unwrap_or_default(),
            turn_degrees: self.turn_degrees.unwrap_or_default(),
            scale: self.scale.unwrap_or(1.0),
            stretch: self.stretch.unwrap_or(Vec3::ONE),
            rigid: self.carry.is_some_and(|carry| carry != Carry::Skinned),
            mirror: self.mirror.unwrap_or(is_paired),
        }
    }

    pub fn moves_mesh(&self) -> bool {
        self.move_mm.or(self.turn_degrees).or(self.stretch).is_some() || self.scale.is_some()
    }

    pub fn is_mask_only(&self) -> bool {
        self.mask_only == Some(true)
    }

    /// How to fit the piece to a rule, once it is placed. Accepted spots play no part, so that
    /// accepting one never changes a shape.
    pub fn fit_options(&self, rule: &check::Options) -> fit::Options {
        let runs = |stage: Option<bool>| stage != Some(false);
        let mut options = fit::Options { rule: rule.clone(), ..fit::Options::default() };
        options.rule.accepted.clear();
        options.rule.masked |= self.is_mask_only() || self.fit_masked == Some(true);
        options.cap_mm = self.cap.unwrap_or(options.cap_mm);
        options.split_to = self.split;
        options.lod = self.lod;
        options.stages = if self.is_mask_only() {
            Stages::MASK_ONLY
        } else {
            Stages {
                place: false,
                enclose: runs(self.enclose),
                weigh: runs(self.weigh),
                solve: runs(self.solve),
                mask: runs(self.mask),
            }
        };
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slider_can_be_set_and_read_back_under_its_own_key() {
        for slider in &SLIDERS {
            let mut settings = PieceSettings::default();
            settings.set_slider(slider.key, Some(0.25));
            assert_eq!(settings.slider(slider.key), Some(0.25));
            assert_eq!(serde_json::to_value(&settings).unwrap()[slider.key], 0.25);
        }
    }

    #[test]
    fn a_setting_wins_over_the_base_even_when_it_switches_something_off() {
        let base = PieceSettings { sheer: Some(true), roll: Some(1.0), ..Default::default() };
        let merged = PieceSettings { sheer: Some(false), ..Default::default() }.over(&base);
        assert_eq!((merged.sheer, merged.roll), (Some(false), Some(1.0)));
    }
}
