//! What the folder's TOML files say.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::VERSION;
use super::budget::Budgets;
use crate::Result;
use crate::assemble::{BodySettings, RuleSettings};
use crate::formats::{Toml, Unit, same_name, srgb_from_hex};
use crate::kit::Palette;
use crate::outfit::{DEFAULT_SLOTS, HandPose, Look, Slot};
use crate::rig::BoneMap;

/// How strongly a tint washes the skin unless the look says.
const TINT_STRENGTH: f32 = 0.5;

/// Reads a TOML file of the wardrobe; the default if there is none.
pub(super) fn read_or_default<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    if !path.exists() {
        return Ok(T::default());
    }
    let toml = Toml::read(path)?;
    toml.require_version(VERSION)?;
    toml.get()
}

/// `wardrobe.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    /// Slots beyond the default ones.
    pub slots: BTreeMap<String, OwnSlot>,
    pub limits: RuleSettings,
    pub budgets: Budgets,
    pub palette: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct OwnSlot {
    /// The default slot that an unrigged mesh filed here is placed as.
    pub like: Option<String>,
    pub drawn: Option<bool>,
}

impl Settings {
    pub fn palette(&self) -> Result<Palette> {
        let mut palette = Palette::default();
        self.palette.iter().try_for_each(|(name, colour)| palette.set(name, colour))?;
        Ok(palette)
    }

    /// A slot's own name, given any of its names.
    pub fn slot(&self, name: &str) -> Option<String> {
        let own = self.slots.keys().find(|own| same_name(own, name)).map(|own| own.to_lowercase());
        own.or_else(|| Slot::named(name).map(|slot| slot.name.to_owned()))
    }

    pub fn slot_names(&self) -> impl Iterator<Item = &str> {
        DEFAULT_SLOTS.iter().map(|slot| slot.name).chain(self.slots.keys().map(String::as_str))
    }

    fn own_slot(&self, name: &str) -> Option<&OwnSlot> {
        self.slots.iter().find(|(own, _)| same_name(own, name)).map(|(_, slot)| slot)
    }

    /// The default slot that stands for a slot on the body.
    pub fn default_slot(&self, name: &str) -> Option<&'static Slot> {
        Slot::named(self.own_slot(name).and_then(|own| own.like.as_deref()).unwrap_or(name))
    }

    pub fn is_drawn(&self, slot: &str) -> bool {
        let stated = self.own_slot(slot).and_then(|own| own.drawn);
        stated.or(self.default_slot(slot).map(|slot| slot.drawn)).unwrap_or(true)
    }
}

/// `bodies/<body>.toml`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct BodyFile {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    /// More clips for this body, by paths relative to the TOML file or to the wardrobe.
    pub clip_files: Vec<PathBuf>,
    /// Whether the built-in test clips are added.
    pub test_clips: bool,
    /// Patterns of the clips to keep.
    pub clips: Vec<String>,
    /// Poses that were made by hand, by name. Each is a clip of one frame.
    pub poses: BTreeMap<String, HandPose>,
    pub bones: BoneMap,
    pub unit: Option<Unit>,
    pub exempt_bones: Vec<String>,
    /// Patterns of pieces that are not built for it.
    pub skip: Vec<String>,
    pub heads: BTreeMap<String, super::hair::HeadRow>,
    pub sets: BTreeMap<String, super::hair::SetRow>,
    /// Corrections to the landmarks found on its heads.
    pub scalp: crate::outfit::Landmarks,
}

impl BodyFile {
    /// The settings that say how the body's model is read.
    pub fn for_reading(&self) -> BodySettings {
        BodySettings { unit: self.unit, bones: self.bones.clone(), skin: None }
    }
}

/// `looks/<look>.toml`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LookFile {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    body: Option<String>,
    head: Option<String>,
    wears: Vec<String>,
    hair: Option<String>,
    tint: Option<Colour>,
    tint_strength: Option<f32>,
    dead: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a colour as \"#rrggbb\", or as three numbers from 0 to 1")]
enum Colour {
    Hex(String),
    Shares([f32; 3]),
}

/// Reads a look's file. `only_body` is its body if it names none.
pub(crate) fn parse_look(toml: &Toml, name: String, only_body: Option<&str>) -> Result<Look> {
    toml.require_version(VERSION)?;
    let file: LookFile = toml.get()?;
    let body = file.body.or(only_body.map(str::to_owned));
    let body = body.ok_or_else(|| toml.error(None, "names no body; add body = \"...\""))?;
    let byte = |share: f32| (0.0..=1.0).contains(&share).then(|| (share * 255.0).round() as u8);
    let tint = |colour: Colour| {
        let [red, green, blue] = match colour {
            Colour::Shares([red, green, blue]) => [byte(red)?, byte(green)?, byte(blue)?],
            Colour::Hex(text) => srgb_from_hex(&text)?,
        };
        Some([red, green, blue, byte(file.tint_strength.unwrap_or(TINT_STRENGTH))?])
    };
    let cause = "write the tint as \"#rrggbb\" and its tint_strength from 0 to 1";
    let tint = file.tint.map(|colour| tint(colour).ok_or_else(|| toml.error(None, cause)));
    let LookFile { head, wears, hair, dead, .. } = file;
    Ok(Look { name, body, head, wears, hair, tint: tint.transpose()?, dead })
}
