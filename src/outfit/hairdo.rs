//! What a look says about hair, and dyeing it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use glam::Vec3;

use super::{Material, Mesh, Outfit, Piece, Stuff};
use crate::Error;
use crate::rig::words;

/// The colour that a style's grey paint is multiplied by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HairColour {
    /// Nearly black, with a little blue.
    Black,
    /// Mid brown.
    #[default]
    Brown,
    /// Copper red.
    Red,
    /// Golden blond.
    Blond,
    /// Iron grey.
    Grey,
    /// Warm white.
    White,
}

impl HairColour {
    /// Every colour, in the order that pickers list them.
    pub const ALL: [Self; 6] =
        [Self::Black, Self::Brown, Self::Red, Self::Blond, Self::Grey, Self::White];

    /// The word for the colour in a look, in lower case.
    pub fn name(self) -> &'static str {
        ["black", "brown", "red", "blond", "grey", "white"][self as usize]
    }

    /// The colour in linear RGB.
    pub fn linear(self) -> Vec3 {
        Vec3::from(match self {
            Self::Black => [0.022, 0.02, 0.026],
            Self::Brown => [0.15, 0.068, 0.03],
            Self::Red => [0.44, 0.105, 0.026],
            Self::Blond => [0.74, 0.5, 0.17],
            Self::Grey => [0.27, 0.27, 0.28],
            Self::White => [0.86, 0.84, 0.8],
        })
    }
}

impl FromStr for HairColour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let word = text.trim().to_lowercase().replace("gray", "grey").replace("blonde", "blond");
        Self::ALL.into_iter().find(|colour| colour.name() == word).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::input(format!("\"{text}\" is no hair colour; they are {known}"))
        })
    }
}

/// A style, a colour and a beard, written `part/black/moustache`. The default is bald.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hairdo {
    /// The hair piece's name, with or without the `hair_` in front; none for bald.
    pub style: Option<String>,
    /// The colour of the hair, the beard and the brows.
    pub colour: HairColour,
    /// The beard piece's name, with or without the `beard_` in front; none for no beard.
    pub beard: Option<String>,
}

impl Hairdo {
    /// Picks from the styles and beards on offer by a look's name: the same on every run and
    /// machine. Half of all names get no beard.
    pub fn auto(look: &str, styles: &[&str], beards: &[&str]) -> Self {
        // Each choice is scored by itself, so a new style changes few looks and order none.
        let score = |choice: &str| *blake3::hash(format!("{look}/{choice}").as_bytes()).as_bytes();
        let pick = |names: &[&str]| {
            names.iter().max_by_key(|name| score(name)).map(|&name| name.to_owned())
        };
        Self {
            style: pick(styles),
            colour: HairColour::ALL
                .into_iter()
                .max_by_key(|colour| score(colour.name()))
                .unwrap_or_default(),
            beard: pick(beards).filter(|_| score("")[0] % 2 == 0),
        }
    }
}

impl FromStr for Hairdo {
    type Err = Error;

    /// Later parts may be left off, and `bald` or `none` stands for no style or no beard.
    fn from_str(text: &str) -> Result<Self, Error> {
        let parts: Vec<&str> = text.split('/').map(str::trim).collect();
        if parts.len() > 3 {
            let form = "write a style, a colour and a beard, such as \"part/black/moustache\"";
            return Err(Error::input(format!("\"{text}\" is not a hairdo; {form}")));
        }
        let part = |index: usize| parts.get(index).copied().filter(|part| !part.is_empty());
        let name =
            |index| part(index).filter(|part| !["bald", "none"].contains(&&*part.to_lowercase()));
        Ok(Self {
            style: name(0).map(str::to_owned),
            colour: part(1).map(str::parse).transpose()?.unwrap_or_default(),
            beard: name(2).map(str::to_owned),
        })
    }
}

impl fmt::Display for Hairdo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = self.style.as_deref().unwrap_or("bald");
        write!(
            formatter,
            "{}/{}",
            style.strip_prefix("hair_").unwrap_or(style),
            self.colour.name()
        )?;
        if let Some(beard) = &self.beard {
            write!(formatter, "/{}", beard.strip_prefix("beard_").unwrap_or(beard))?;
        }
        Ok(())
    }
}

fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.contains(&word.as_str()))
}

/// The slot that a file's name says it is hair for, if it does.
pub(super) fn hair_slot_named(name: &str) -> Option<&'static str> {
    let is_beard = has_word(name, &["beard", "moustache", "mustache", "goatee"]);
    if is_beard { Some("beard") } else { has_word(name, &["hair", "hairstyle"]).then_some("hair") }
}

impl Piece {
    /// Whether the piece is hair or a beard, and so is dyed and checked as such.
    pub(crate) fn is_hair(&self) -> bool {
        self.wear.stuff == Stuff::Hair || self.fills("hair") || self.fills("beard")
    }

    fn fills(&self, slot: &str) -> bool {
        self.wear.places.iter().any(|place| place.slot == slot)
    }
}

impl Outfit {
    /// Gives the hair and beard now worn, and the body's brows, a linear colour.
    pub fn dye_hair(&mut self, colour: Vec3) {
        let dye = |mesh: &Mesh| {
            let base_colour = colour.extend(mesh.material.base_colour.w);
            let material = Arc::new(Material { base_colour, ..(*mesh.material).clone() });
            Mesh { material, ..mesh.clone() }
        };
        for index in 0..self.pieces().len() {
            if self.pieces()[index].is_hair() {
                self.replace(index, self.pieces()[index].repainted(dye));
            }
        }
        let is_brows = |name: &str| has_word(name, &["brow", "brows", "eyebrow", "eyebrows"]);
        let dye_brows = |mesh: &Mesh| {
            if is_brows(&mesh.name) || is_brows(&mesh.material.name) {
                dye(mesh)
            } else {
                mesh.clone()
            }
        };
        self.set_body(self.whole_body().repainted(dye_brows));
    }

    /// Whether a piece is hair that is not drawn, because something is worn on the head. A beard
    /// stays.
    pub(crate) fn is_under_helmet(&self, index: usize) -> bool {
        let is_helmet = |worn: &Piece| {
            !worn.is_hair() && !worn.wear.sheer && (worn.fills("head") || worn.fills("helmet"))
        };
        self.pieces()[index].fills("hair") && self.pieces().iter().any(is_helmet)
    }
}
