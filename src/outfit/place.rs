//! Where a piece is worn.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A slot and a layer, written `chest/0`. Layer 0 is next to the skin.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Place {
    /// The slot's name, such as one of [`DEFAULT_SLOTS`](super::DEFAULT_SLOTS).
    pub slot: String,
    /// How far out the piece is worn. A higher layer lies over a lower.
    pub layer: u8,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.slot, self.layer)
    }
}

impl FromStr for Place {
    type Err = Error;

    /// A slot alone means its layer 0.
    fn from_str(text: &str) -> Result<Self, Error> {
        let (slot, layer) = text.split_once('/').unwrap_or((text, "0"));
        match (slot.trim().to_lowercase(), layer.trim().parse()) {
            (slot, Ok(layer)) if !slot.is_empty() => Ok(Self { slot, layer }),
            _ => Err(Error::input(format!(
                "\"{text}\" is not a place; write a slot and a layer, such as \"chest/0\""
            ))),
        }
    }
}

impl TryFrom<String> for Place {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}
