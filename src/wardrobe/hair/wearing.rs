//! Putting a look's head and hair on.

use super::Wearer;
use super::build::SetBuild;
use crate::assemble::{HairChoice, hair_of_look};
use crate::formats::{self, same_name, unknown};
use crate::kit::hair::Style;
use crate::outfit::{HairColour, Look, Outfit, Piece};
use crate::wardrobe::reviews::Reviews;
use crate::wardrobe::{BodySource, Refusal, Rule, Wardrobe};
use crate::warning::{Warning, WarningKind};
use crate::{Error, Result};

/// A look on one body, with its words for hair turned into pieces.
pub(crate) struct ResolvedLook<'a> {
    /// The names of the pieces that are fitted to the body, brought hair included.
    pub wears: Vec<String>,
    /// The hair and the beard that are grown.
    pub styles: Vec<&'a Style>,
    pub colour: Option<HairColour>,
    /// Says what the look names that is only for other bodies or heads.
    pub left_off: Vec<String>,
    wearer: Wearer<'a>,
}

impl ResolvedLook<'_> {
    /// The head that is worn, or none for the body's own.
    pub fn head(&self) -> Option<&str> {
        self.wearer.file.map(|_| self.wearer.head)
    }
}

impl Wardrobe {
    /// Fails if the look names a head, a style or a colour that the wardrobe has nowhere.
    pub(crate) fn resolve_look<'a>(
        &'a self,
        body: &'a BodySource,
        look: &Look,
    ) -> Result<ResolvedLook<'a>> {
        let own = Wearer { body, head: &body.name, file: None };
        let mut left_off = Vec::new();
        let head = look.head.as_deref().unwrap_or(own.head);
        let wearer = self.wearer(body, head);
        if wearer.is_none() {
            let known = || self.hair.heads.keys().chain(self.bodies.iter().map(|body| &body.name));
            if !known().any(|name| same_name(name, head)) {
                return Err(Error::input(unknown("head", head, known())));
            }
            left_off.push(format!("{head} is not among the heads of {}", body.name));
        }
        let wearer = wearer.unwrap_or(own);

        let hair = hair_of_look(look, &self.hair_choices(wearer))?;
        let mut wears = Vec::new();
        let mut styles = Vec::new();
        for name in look.wears.iter().cloned().chain(hair.pieces) {
            match self.style(&name) {
                None => wears.push(name),
                Some(style) if wearer.set_for(style).is_some() => styles.push(style),
                Some(_) => {
                    left_off.push(format!("the head {} wears no set with {name}", wearer.head))
                }
            }
        }
        Ok(ResolvedLook { wears, styles, colour: hair.colour, left_off, wearer })
    }

    /// The styles, and then the brought pieces, that a look's hair could name.
    fn hair_choices(&self, wearer: Wearer) -> Vec<HairChoice<'_>> {
        let mut choices: Vec<HairChoice> = self
            .styles()
            .iter()
            .map(|style| HairChoice {
                name: style.name(),
                slot: style.place().slot,
                is_offered: wearer.set_for(style).is_some(),
            })
            .collect();
        for piece in &self.pieces {
            for place in &piece.places {
                choices.push(HairChoice {
                    name: &piece.name,
                    slot: place.slot.clone(),
                    is_offered: true,
                });
            }
        }
        choices
    }

    /// Puts the head and the grown hair on a dressed body, and returns any warnings. Any body can
    /// be put in any look, so what is for other bodies is left off.
    pub(in crate::wardrobe) fn apply_hair(
        &self,
        resolved: ResolvedLook,
        outfit: &mut Outfit,
        reviews: &Reviews,
    ) -> Result<Vec<Warning>> {
        let ResolvedLook { wearer, styles, colour, left_off, .. } = resolved;
        let mut warnings: Vec<Warning> =
            left_off.iter().map(|message| Warning::new(WarningKind::LeftOff, message)).collect();
        if let Some(file) = wearer.file {
            outfit.swap_head(&formats::read(&file.path)?)?;
        }
        for set in self.sets().filter(|&set| styles.iter().any(|style| wearer.wears(set, style))) {
            let build = SetBuild::new(self, set, reviews)?;
            for style in styles.iter().filter(|style| wearer.wears(set, style)) {
                let Some(entry) =
                    build.styles.iter().find(|entry| entry.style.name() == style.name())
                else {
                    continue;
                };
                match build.inspect(entry, wearer)? {
                    Some(refusal) if refusal.rule == Rule::NotBuilt => {
                        return Err(Error::input(refusal));
                    }
                    Some(refusal) => warnings.push(refusal.as_warning()),
                    None => {}
                }
                outfit.put_on(Piece::new(outfit.body(), formats::read(&entry.path)?)?);
            }
        }
        if let Some(colour) = colour {
            outfit.dye_hair(colour.linear());
        }
        Ok(warnings)
    }

    /// A look's own body must have the head and the hair that it names.
    pub(super) fn refuse_hairdo(&self, look: &Look) -> Option<Refusal> {
        let body = self.body(&look.body).ok()?;
        let file = self.look_path(look);
        match self.resolve_look(body, look) {
            Err(error) => Some(Refusal::new(
                Rule::LookUnbuilt,
                &file,
                error,
                "correct it, or add what it names",
            )),
            Ok(resolved) => resolved.left_off.first().map(|cause| {
                let remedy = format!(
                    "take it off, or give it a row under [heads] in bodies/{}.toml",
                    body.name
                );
                Refusal::new(Rule::LookOtherBody, &file, cause, remedy)
            }),
        }
    }
}
