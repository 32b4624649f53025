//! The named colours that every recipe draws on.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use crate::formats::{srgb_from_hex, unknown};
use crate::outfit::linear_from_srgb;
use crate::{Error, Result};

const BUILT_IN: &str = include_str!("../../../assets/recipes/palette.toml");

/// Colours by name. The default is the one the built-in recipes use.
#[derive(Debug, Clone, PartialEq)]
pub struct Palette(BTreeMap<String, Vec4>);

impl Default for Palette {
    fn default() -> Self {
        let written: BTreeMap<String, String> =
            toml_edit::de::from_str(BUILT_IN).unwrap_or_default();
        Self(written.into_iter().filter_map(|(name, hex)| Some((name, linear(&hex)?))).collect())
    }
}

impl Palette {
    /// Adds or changes a colour, given as `#rrggbb` or as another's name.
    pub fn set(&mut self, name: &str, colour: &str) -> Result<()> {
        self.0.insert(name.to_lowercase(), self.colour(colour)?);
        Ok(())
    }

    /// The linear RGBA of a name or of `#rrggbb`.
    pub fn colour(&self, name: &str) -> Result<Vec4> {
        let found = self.0.get(&name.to_lowercase()).copied().or_else(|| linear(name));
        found.ok_or_else(|| Error::input(unknown("colour", name, self.0.keys())))
    }
}

/// The opaque linear colour that `#rrggbb` stands for.
fn linear(hex: &str) -> Option<Vec4> {
    Some(Vec3::from_array(srgb_from_hex(hex)?.map(linear_from_srgb)).extend(1.0))
}
