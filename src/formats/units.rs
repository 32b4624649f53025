//! Files that are not in metres.

use std::str::FromStr;

use super::unknown;
use crate::outfit::Model;
use crate::rig::{Skeleton, Target};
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
    Decimetre,
    Centimetre,
    Millimetre,
    Inch,
    Foot,
}

const UNITS: [(Unit, &str, &str, f32); 6] = [
    (Unit::Metre, "m", "metres", 1.0),
    (Unit::Decimetre, "dm", "decimetres", 0.1),
    (Unit::Centimetre, "cm", "centimetres", 0.01),
    (Unit::Millimetre, "mm", "millimetres", 0.001),
    (Unit::Inch, "in", "inches", 0.0254),
    (Unit::Foot, "ft", "feet", 0.3048),
];

impl FromStr for Unit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace("meter", "metre");
        let found =
            UNITS.iter().find(|unit| name == unit.1 || name.len() > 3 && unit.2.starts_with(&name));
        found
            .map(|it| it.0)
            .ok_or_else(|| Error::input(unknown("unit", text, UNITS.map(|it| it.1))))
    }
}

impl TryFrom<String> for Unit {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl Unit {
    /// Brings a model in this unit to metres by scaling its root nodes. Its bones' own spaces stay
    /// as they are, so what is fitted to it still binds to the file in an engine.
    pub fn convert(self, model: &mut Model) -> Result<()> {
        let metres = UNITS[self as usize].3;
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
        model.skeleton = Skeleton::new(bones, model.skeleton.morphs().to_vec())?;
        Ok(())
    }
}

/// What to tell the user about a figure of this height, if it is hardly in metres.
pub(super) fn doubt_about(height: f32) -> Option<String> {
    let hint = match height {
        _ if height < SHORTEST => return Some(format!("is only {:.1} mm tall", height * 1000.0)),
        _ if height <= TALLEST => return None,
        ..30.0 => Unit::Decimetre,
        ..600.0 => Unit::Centimetre,
        _ => Unit::Millimetre,
    };
    let (_, flag, name, _) = UNITS[hint as usize];
    Some(format!(
        "is {height:.0} m tall, so it may be in {name}. The verdict is the same either way; \
         --unit {flag} makes the lengths true"
    ))
}
