//! Choosing hair: by a look's words for it, or every built-in style in turn.

use crate::formats::{same_name, unknown};
use crate::kit::hair::Style;
use crate::outfit::{Body, HairColour, Hairdo, Landmarks, Look, Outfit, Piece, Scalp};
use crate::{Error, Result};

/// A piece that a look's hair could name.
pub(crate) struct HairChoice<'a> {
    pub name: &'a str,
    /// The slot that it fills. Only `hair` and `beard` count.
    pub slot: String,
    /// Whether the look's head can wear it, so that `auto` may pick it.
    pub is_offered: bool,
}

/// What a look's hair comes to.
#[derive(Default)]
pub(crate) struct LookHair {
    /// The names of its hair and its beard.
    pub pieces: Vec<String>,
    /// None if the look says nothing of hair.
    pub colour: Option<HairColour>,
}

/// Fails if the look names a style or a colour that is not known.
pub(crate) fn hair_of_look(look: &Look, choices: &[HairChoice]) -> Result<LookHair> {
    let in_slot = |slot: &'static str| choices.iter().filter(move |choice| choice.slot == slot);
    let offered = |slot| -> Vec<&str> {
        in_slot(slot).filter(|choice| choice.is_offered).map(|choice| choice.name).collect()
    };
    let hairdo: Hairdo = match look.hair.as_deref() {
        None => return Ok(LookHair::default()),
        Some(text) if same_name(text, "auto") => {
            Hairdo::auto(&look.name, &offered("hair"), &offered("beard"))
        }
        Some(text) => text.parse()?,
    };
    let mut pieces = Vec::new();
    for (slot, word) in [("hair", &hairdo.style), ("beard", &hairdo.beard)] {
        let Some(word) = word else { continue };
        let prefix = format!("{slot}_");
        let is_meant = |choice: &&HairChoice| {
            same_name(choice.name, word) || same_name(choice.name, &format!("{prefix}{word}"))
        };
        let words = in_slot(slot).map(|choice| choice.name.trim_start_matches(&prefix));
        let meant = in_slot(slot).find(is_meant);
        pieces.push(meant.ok_or_else(|| Error::input(unknown(slot, word, words)))?.name.to_owned());
    }
    Ok(LookHair { pieces, colour: Some(hairdo.colour) })
}

/// A body in each built-in hair style and beard, in each colour by turns.
pub(crate) fn in_each_hair_style(body: &Body) -> Result<Vec<(Style, Outfit)>> {
    let scalp = Scalp::measure(&[body], &Landmarks::new())?;
    let wearing = |(name, colour): (&str, &HairColour)| {
        let style = Style::built_in(name)?;
        let mut outfit = Outfit::new(body.clone());
        outfit.add(Piece::new(body, style.grow(&scalp)?)?);
        outfit.dye_hair(colour.linear());
        Ok((style, outfit))
    };
    Style::names().zip(HairColour::ALL.iter().cycle().skip(1)).map(wearing).collect()
}
