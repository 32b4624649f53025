//! Files that are not in metres.

use std::str::FromStr;

use super::unknown;
use crate::outfit::Model;
use crate::rig::Target;
use crate::warning::{Warning, WarningKind};
use crate::{Error, Result};

/// A figure taller than this, in metres, is likelier to be in another unit than to be a giant.
const TALLEST: f32 = 12.0;
const SHORTEST: f32 = 0.05;

/// The length of one unit of a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Unit {
    /// What glTF prescribes.
    #[default]
    Metre,
    /// What MakeHuman exports in.
    Decimetre,
    /// What Maya and Unreal work in.
    Centimetre,
    /// What scanners and CAD programs often give.
    Millimetre,
    /// What 3ds Max starts in.
    Inch,
    /// Twelve inches.
    Foot,
}

/// How one unit is written, and how long it is.
struct Definition {
    symbol: &'static str,
    name: &'static str,
    metres: f32,
}

impl FromStr for Unit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let typed = text.trim().to_lowercase().replace("meter", "metre");
        let is_meant = |unit: &Self| {
            typed == unit.symbol() || typed.len() > 3 && unit.definition().name.starts_with(&typed)
        };
        let meant = Self::ALL.into_iter().find(is_meant);
        meant.ok_or_else(|| Error::input(unknown("unit", text, Self::ALL.map(Self::symbol))))
    }
}

impl serde::Serialize for Unit {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.serialize_str(self.symbol())
    }
}

impl TryFrom<String> for Unit {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl Unit {
    pub(crate) const ALL: [Self; 6] =
        [Self::Metre, Self::Decimetre, Self::Centimetre, Self::Millimetre, Self::Inch, Self::Foot];

    /// What `--unit` and the TOML files call it.
    pub(crate) fn symbol(self) -> &'static str {
        self.definition().symbol
    }

    fn definition(self) -> Definition {
        match self {
            Self::Metre => Definition { symbol: "m", name: "metres", metres: 1.0 },
            Self::Decimetre => Definition { symbol: "dm", name: "decimetres", metres: 0.1 },
            Self::Centimetre => Definition { symbol: "cm", name: "centimetres", metres: 0.01 },
            Self::Millimetre => Definition { symbol: "mm", name: "millimetres", metres: 0.001 },
            Self::Inch => Definition { symbol: "in", name: "inches", metres: 0.0254 },
            Self::Foot => Definition { symbol: "ft", name: "feet", metres: 0.3048 },
        }
    }

    /// Brings a model in this unit to metres by scaling its root nodes. Its bones' own spaces stay
    /// as they are, so what is fitted to it still binds to the file in an engine.
    pub fn convert(self, model: &mut Model) -> Result<()> {
        let metres = self.definition().metres;
        if self == Self::Metre {
            return Ok(());
        }
        let mut bones = model.skeleton.bones().to_vec();
        for root in bones.iter_mut().filter(|bone| bone.parent.is_none()) {
            root.rest.translation *= metres;
            root.rest.scale *= metres;
        }
        for track in model.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            if let Target::Translation(bone) | Target::Scale(bone) = track.target
                && bones[bone].parent.is_none()
            {
                track.values.iter_mut().for_each(|value| *value *= metres);
            }
        }
        model.skeleton = model.skeleton.with_rests(bones.iter().map(|bone| bone.rest).collect());
        Ok(())
    }
}

/// The warning for a figure of this height, in metres, if its file is hardly in metres.
pub(crate) fn doubt_about_unit(model: &Model, height: f32) -> Option<Warning> {
    let likely = match height {
        ..SHORTEST => {
            let message = format!("is only {:.1} mm tall", height * 1000.0);
            return Some(model.warning(WarningKind::UnitDoubt, message));
        }
        ..=TALLEST => return None,
        ..30.0 => Unit::Decimetre,
        ..600.0 => Unit::Centimetre,
        _ => Unit::Millimetre,
    };
    let Definition { symbol, name, .. } = likely.definition();
    let message = format!(
        "is {height:.0} m tall, so it may be in {name}. The verdict is the same either way"
    );
    let warning = model.warning(WarningKind::UnitDoubt, message);
    Some(warning.with_remedy(format!("--unit {symbol} makes the lengths true")))
}
